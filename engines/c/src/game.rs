//! A table of callbacks as a game that the tools can play.

use std::cell::RefCell;

use reenact::simulation::{Advice, AnyGame, FuzzedGame, Match, Start, Stored};
use reenact::{Error, FieldWriter, Invariant, Pace, Packed, Packer, Result, Value};

use crate::ffi::{Callbacks, Name, Values};
use crate::io::{Io, Mode};
use crate::live::Live;
use crate::reader::{Misfits, Reader};

pub(crate) struct Game(pub(crate) Callbacks);

thread_local! {
    /// For commands and for setups. A writer is costly to make, and learns as it goes.
    static WRITERS: RefCell<[Option<FieldWriter>; 2]> = const { RefCell::new([None, None]) };
}

impl Game {
    /// Makes the game's own values of a setup or of a list of commands.
    pub(crate) fn read<T>(
        &self,
        kind: Stored,
        value: Value,
        misfits: Misfits<'_>,
        then: impl FnOnce(Values, &FieldWriter) -> Result<T>,
    ) -> Result<T> {
        let is_list = kind == Stored::Commands;
        let (root, its_type) =
            if is_list { ("commands", self.0.command()) } else { ("setup", self.0.setup()) };
        let spare = WRITERS.with_borrow_mut(|all| all[usize::from(is_list)].take());
        let mut writer = spare.unwrap_or_else(|| FieldWriter::new(root));
        #[expect(clippy::needless_match, reason = "it makes the lifetime as short as the writer's")]
        let misfits = match misfits {
            Misfits::Refuse => Misfits::Refuse,
            Misfits::Bend => Misfits::Bend,
            Misfits::Make(choices) => Misfits::Make(choices),
        };
        let mut io = Io::new(&mut writer, Mode::Read(Reader::new(root, value, misfits)));
        let count = if is_list { io.begin_list(Name::NONE, 0, usize::MAX)? } else { 1 };
        let mut values = its_type.make(count)?;
        (0..count).try_for_each(|index| values.visit(index, &mut io))?;
        if is_list {
            io.end()?;
        }
        if let Mode::Read(reader) = io.mode {
            values.lent = reader.lent;
        }
        let result = then(values, &writer);
        WRITERS.with_borrow_mut(|all| all[usize::from(is_list)] = Some(writer));
        result
    }

    pub(crate) fn read_and_pack(
        &self,
        kind: Stored,
        value: Value,
        misfits: Misfits<'_>,
        packer: &mut Packer,
    ) -> Result<Packed> {
        self.read(kind, value, misfits, |_, writer| writer.pack(packer))
    }
}

impl AnyGame for Game {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn rules_version(&self) -> u32 {
        self.0.rules_version()
    }

    fn pace(&self) -> Pace {
        self.0.pace()
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Match + '_>> {
        if start.state.is_some() && !self.0.has_restore() {
            let lack = self.advice(Advice::NoRestore).to_owned();
            return Err(Error::Unsupported { game: self.0.name.clone(), lack });
        }
        let setup =
            self.read(Stored::Setup, start.setup.value()?, Misfits::Refuse, |it, _| Ok(it))?;
        Ok(Box::new(Live::start(self, setup, start.state)?))
    }

    fn rewrite(&self, kind: Stored, value: &Packed, packer: &mut Packer) -> Result<Packed> {
        match kind {
            Stored::State => packer.repack(value),
            _ => self.read_and_pack(kind, value.value()?, Misfits::Refuse, packer),
        }
    }

    fn invariants(&self) -> Option<&[Invariant]> {
        self.0.has_check().then_some(&[])
    }

    fn has_observers(&self) -> bool {
        self.draws()
    }

    fn draws(&self) -> bool {
        self.0.has_draw()
    }

    fn for_fuzzer(&self) -> Option<&dyn FuzzedGame> {
        Some(self)
    }

    fn advice(&self, advice: Advice) -> &str {
        match advice {
            Advice::NoRestore => "has no `restore` callback",
            Advice::NoRewind => "has no `snapshot` callback",
            Advice::NoObservers => "has no `draw` or `check` callback",
            Advice::NoInvariants => "has no `check` callback",
            Advice::NoGenerator => "cannot make up matches",
            Advice::NoScenarios => "reads no scenarios: play it to record a match",
            Advice::OutlivesRollback => {
                "Something outlives a rollback. Look for a field, a cache or a global that \
                 `snapshot` leaves out."
            }
            Advice::UnsavedState => {
                "Something that the rules read is not in the state, or `restore` does not put it \
                 back: look for a field that is left out, a cache such as a physics engine's \
                 contacts, or a container that is filled in another order."
            }
            Advice::Unsteady => {
                "Look for memory that is never initialised, an order by address, a clock, a thread, \
                 or a static that outlives a match."
            }
            _ => advice.for_rust(),
        }
    }
}
