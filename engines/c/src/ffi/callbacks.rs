//! The table of a game's callbacks, and the command line that plays through it.

use std::ffi::{c_char, c_int, c_void};

use reenact::cli::Cli;
use reenact::{Pace, Result};

use super::memory::Name;
use super::values::{KnownType, Type, Values};
use crate::call;
use crate::game::Game;
use crate::io::Io;
use crate::status::{misuse, shielded};

/// Calls `reenact_i32` and the like for each field of `value`.
pub type Visit =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, io: *mut Io<'_>, value: *mut c_void)>;

/// A game. Start from one that is all zeros. Recording needs `name`, `state` and the two types, and
/// `reenact_main` also needs `create` and `step`. Any callback may call `reenact_fail`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Table {
    /// Names the game in its replays.
    name: *const c_char,
    /// Raise it when the same setup and commands start to give other states. 0 counts as 1.
    rules_version: u32,
    /// 0 for a game of turns.
    ticks_per_second: u32,
    /// Is passed to every callback.
    user: *mut c_void,
    /// All that a match starts from.
    setup: Type,
    /// The only way to influence a match.
    command: Type,
    /// Writes all of a match that peers must agree on. Write a pointer as an id.
    state: Visit,
    /// Makes tick 0, and returns what the other callbacks get as the match. That may be null, as for
    /// a game that lives in globals. The setup outlasts the match.
    create:
        Option<unsafe extern "C-unwind" fn(user: *mut c_void, setup: *const c_void) -> *mut c_void>,
    /// Plays one tick, with an array of commands.
    step: Option<
        unsafe extern "C-unwind" fn(
            user: *mut c_void,
            match_: *mut c_void,
            commands: *const c_void,
            count: usize,
        ),
    >,
    /// Optional: frees a match.
    destroy: Option<unsafe extern "C-unwind" fn(user: *mut c_void, match_: *mut c_void)>,
    /// Whether several matches may exist in one process, and be played on several threads at once.
    /// If not, each match is played in a process of its own.
    many_matches: bool,
    /// Optional: reads what `state` wrote into a match that has just been created. It may be the
    /// same function. It lets late joins be played, and `audit` checks that it loses nothing.
    restore: Visit,
    /// Optional: the game's own rollback. It writes a snapshot, which may be one blob, and later
    /// reads that into the same match. `audit` checks that nothing outlives it.
    snapshot: Visit,
    /// Optional: calls `reenact_broken` if a rule does not hold after a tick.
    check: Option<unsafe extern "C-unwind" fn(user: *mut c_void, match_: *mut c_void)>,
    /// Optional: calls the `reenact_draw_` functions, for `view`.
    draw: Option<unsafe extern "C-unwind" fn(user: *mut c_void, match_: *mut c_void)>,
    /// Optional: the name of the side that has won, or null while the match goes on.
    winner: Option<
        unsafe extern "C-unwind" fn(user: *mut c_void, match_: *mut c_void) -> *const c_char,
    >,
}

/// A table that has been checked, and that C vouches for.
pub(crate) struct Callbacks {
    pub(crate) name: String,
    table: Table,
}

// SAFETY: matches are on several threads only if the game says that they may be. Otherwise only
// the `visit` functions of setups and commands are, each on values of its own.
unsafe impl Send for Callbacks {}
// SAFETY: as above.
unsafe impl Sync for Callbacks {}

/// What a [`Visitor`] takes.
#[derive(Clone, Copy)]
pub(crate) struct Handle(pub(super) *mut c_void);

#[derive(Clone, Copy)]
pub(crate) struct Visitor(Visit, *mut c_void);

/// A match that `create` made.
pub(crate) struct Owned(Handle, Table);

impl Visitor {
    pub(super) fn new(visit: Visit, user: *mut c_void) -> Option<Self> {
        visit.map(|_| Self(visit, user))
    }

    pub(crate) fn visit(self, value: Handle, io: &mut Io<'_>) -> Result<()> {
        // SAFETY: the callback is given its own pointers, and an `io` that nothing else uses meanwhile.
        io.visit(|io| self.0.map_or((), |visit| unsafe { visit(self.1, io, value.0) }))
    }
}

impl Callbacks {
    /// The table's callbacks must be what the header says.
    pub(super) unsafe fn new(table: Option<&Table>) -> Result<Self> {
        let table = *table.ok_or_else(|| misuse("game", "is null"))?;
        // SAFETY: C vouches for the name.
        let name = unsafe { Name::new(table.name) }.lossy().filter(|it| !it.is_empty());
        let name = name.ok_or_else(|| misuse("game->name", "is null or empty"))?;
        table.state.map(|_| Self { name, table }).ok_or_else(|| misuse("game->state", "is null"))
    }

    pub(crate) fn rules_version(&self) -> u32 {
        self.table.rules_version.max(1)
    }

    pub(crate) fn pace(&self) -> Pace {
        Some(self.table.ticks_per_second)
            .filter(|it| *it > 0)
            .map_or(Pace::Turns, Pace::TicksPerSecond)
    }

    pub(crate) fn allows_many_matches(&self) -> bool {
        self.table.many_matches
    }

    pub(crate) fn has_restore(&self) -> bool {
        self.table.restore.is_some()
    }

    pub(crate) fn has_check(&self) -> bool {
        self.table.check.is_some()
    }

    pub(crate) fn has_draw(&self) -> bool {
        self.table.draw.is_some()
    }

    pub(crate) fn has_winner(&self) -> bool {
        self.table.winner.is_some()
    }

    pub(crate) fn setup(&self) -> KnownType {
        KnownType(self.table.setup, self.table.user)
    }

    pub(crate) fn command(&self) -> KnownType {
        KnownType(self.table.command, self.table.user)
    }

    pub(crate) fn state(&self) -> Visitor {
        Visitor(self.table.state, self.table.user)
    }

    pub(crate) fn restore(&self) -> Option<Visitor> {
        Visitor::new(self.table.restore, self.table.user)
    }

    pub(crate) fn snapshot(&self) -> Option<Visitor> {
        Visitor::new(self.table.snapshot, self.table.user)
    }

    pub(crate) fn create(&self, setup: &Values) -> Result<Owned> {
        let create = self.table.create.ok_or_else(|| misuse("game->create", "is null"))?;
        // SAFETY: the setup is of the game's type.
        let handle = call::run(|| unsafe { create(self.table.user, setup.at(0).cast()) })?;
        Ok(Owned(Handle(handle), self.table))
    }

    pub(crate) fn step(&self, owned: &Owned, commands: Option<&Values>) {
        let (first, count) =
            commands.map_or((std::ptr::null_mut(), 0), |it| (it.at(0), it.count()));
        // SAFETY: the match and the commands are the game's own.
        self.table
            .step
            .inspect(|step| unsafe { step(self.table.user, owned.0.0, first.cast(), count) });
    }

    pub(crate) fn check(&self, owned: &Owned) {
        // SAFETY: the match is the game's own.
        self.table.check.inspect(|check| unsafe { check(self.table.user, owned.0.0) });
    }

    pub(crate) fn draw(&self, owned: &Owned) {
        // SAFETY: the match is the game's own.
        self.table.draw.inspect(|draw| unsafe { draw(self.table.user, owned.0.0) });
    }

    pub(crate) fn winner(&self, owned: &Owned) -> Option<String> {
        // SAFETY: the match is the game's own, and the name is copied at once.
        self.table
            .winner
            .and_then(|it| unsafe { Name::new(it(self.table.user, owned.0.0)) }.lossy())
    }
}

impl Owned {
    pub(crate) fn handle(&self) -> Handle {
        self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the match is the game's own, and is not used again.
        self.1.destroy.inspect(|destroy| unsafe { destroy(self.1.user, self.0.0) });
    }
}

/// Whether the program's first argument is one of reenact's commands, such as `verify`.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_is_command() -> bool {
    shielded(|| Ok(Cli::is_asked())).unwrap_or(false)
}

/// Runs the command in the program's arguments, and returns the exit code. Some commands start the
/// program again, so call it before anything else in `main`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_main(game: Option<&Table>) -> c_int {
    let ran = shielded(|| {
        // SAFETY: C vouches for the table.
        let callbacks = unsafe { Callbacks::new(game) }?;
        callbacks.table.create.ok_or_else(|| misuse("game->create", "is null"))?;
        callbacks.table.step.ok_or_else(|| misuse("game->step", "is null"))?;
        // SAFETY: no handler is set. Rust's own `main` does this, so that a closed pipe is an error.
        #[cfg(unix)]
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_IGN)
        };
        let cli = match callbacks.allows_many_matches() {
            true => Cli::new().game(Game(callbacks)),
            false => Cli::new().game_in_globals(Game(callbacks)),
        };
        Ok(cli.run_for_code())
    });
    ran.inspect_err(|error| eprintln!("error: {error}")).map_or(2, c_int::from)
}
