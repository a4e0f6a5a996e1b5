//! The whole command line, for any set of games.

mod args;
mod audit;
mod balance;
mod blame;
mod compare;
mod console;
mod corpus;
mod files;
mod finds;
mod fuzz;
mod inspect;
mod interrupts;
mod junit;
mod output;
mod problem;
mod record;
mod scenarios;
mod shrink;
mod supervised;
mod supervisor;
mod triage;
mod update;
mod verify;
mod view;
mod watch;

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches};

use self::args::{Args, Command};
use self::console::{Console, Exit, GIT_SKIP};
use self::problem::{CliResult, Problem};
use self::supervised::Supervised;
use crate::file::Replay;
use crate::simulation::{AnyGame, OneMatchAProcess, Worker, serve, take_stdout};
use crate::tools::Investigation;
use crate::tools::blame::{BLAME_VARIABLE, serve_if_asked};
use crate::tools::fuzz::supervision::{Supervision, Unsupervised};

/// A program with every command, for the games that it is given.
///
/// Its `main` is one line: `Cli::new().game(Kit::<MyGame>::new()).run()`.
#[derive(Default)]
#[must_use]
pub struct Cli {
    games: Vec<Box<dyn AnyGame>>,
    /// Names and texts.
    stock: Vec<(&'static str, &'static str)>,
    supervised: Option<Supervised>,
}

impl Cli {
    /// A program with no games. It can still inspect and bisect any game's replays.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game: a [`Kit`](crate::Kit), or any other [`AnyGame`].
    pub fn game(self, game: impl AnyGame + 'static) -> Self {
        self.boxed_game(Box::new(game))
    }

    /// The same for a game whose type is not known.
    pub fn boxed_game(mut self, game: Box<dyn AnyGame>) -> Self {
        self.games.push(game);
        self
    }

    /// Adds a game that lives in globals, and so allows one match in a process. Every match after
    /// the first is played by a new process of this program, and is not drawn.
    ///
    /// The game's own matches are never asked to start another, so their `restore` returns `false`.
    pub fn game_in_globals(self, game: impl AnyGame + 'static) -> Self {
        // The command's own watchdog notices a hang.
        self.game(OneMatchAProcess::new(game, || {
            Worker::start(&mut as_worker()?, Duration::from_secs(u32::MAX.into()))
        }))
    }

    /// Builds scenarios in, as names and TOML texts, so that they can be recorded by name.
    pub fn stock_scenarios(mut self, scenarios: &[(&'static str, &'static str)]) -> Self {
        self.stock.extend(scenarios);
        self
    }

    /// Whether the process's first argument is one of the commands. A game's own `main` asks this to
    /// choose between [`Cli::run`] and playing.
    pub fn is_asked() -> bool {
        let mut parser = Args::command();
        parser.build();
        std::env::args_os().nth(1).is_some_and(|first| parser.find_subcommand(first).is_some())
    }

    /// Runs the command in the process's arguments. From this call on, whatever else the process
    /// prints to standard output goes to standard error, so that games cannot spoil the results.
    ///
    /// `verify`, `triage`, `audit`, `fuzz`, `shrink` and `view` start the program again with the
    /// same arguments and play there, so that they outlive a hang or a crash. What `main` does
    /// before this call is thus done more than once.
    pub fn run(self) -> ExitCode {
        ExitCode::from(self.run_for_code())
    }

    /// As [`Cli::run`], with the exit code as a number, for a `main` in another language.
    pub fn run_for_code(mut self) -> u8 {
        serve_if_asked(&self.games());
        let started_as = std::env::args_os().next().unwrap_or_default();
        let name = Path::new(&started_as).file_stem().unwrap_or("reenact".as_ref());
        let name = name.to_string_lossy().into_owned();
        let mut parser = args::with_examples(Args::command().name(name.clone()), &name);
        // Git takes every exit code but one for a verdict on the commit, a usage error's too.
        let is_for_git = std::env::args_os().any(|word| word == "--git-bisect");
        let could_not_run = if is_for_git { GIT_SKIP } else { 2 };
        let matches = parser.try_get_matches_from_mut(std::env::args_os());
        let args = match matches.and_then(|matches| Args::from_arg_matches(&matches)) {
            Ok(args) => args,
            Err(error) if error.print().is_ok() && !error.use_stderr() => return 0,
            Err(_) => return could_not_run,
        };
        if let Some(timeout) = args.command.step_timeout().filter(|_| audit::assistant().is_none())
        {
            let supervised = match Supervised::new(timeout) {
                Some(supervised) => supervised,
                None => match supervisor::supervise(could_not_run) {
                    Ok(code) => return code,
                    Err(error) => Err(error),
                },
            };
            let warn =
                |error: &_| eprintln!("warning: a hang or a crash will not be caught: {error}");
            self.supervised = supervised.inspect_err(warn).ok();
        }
        // A game may count on the stack of a main thread. Building fails only if the host program
        // made the pool first, and then its choice stands.
        let threads = args.jobs.map_or(0, |jobs| jobs.get().into());
        let _ =
            rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build_global();

        let stdout = match args.command {
            Command::Worker => serve(&self.games()).map(|()| None),
            _ => take_stdout().and_then(output::keep_stdout).map(Some).map_err(Into::into),
        };
        let mut console = match stdout {
            Ok(Some(stdout)) => Console::new(
                started_as.to_string_lossy().into_owned(),
                stdout,
                args.json,
                is_for_git,
            ),
            Ok(None) => return 0,
            Err(error) => {
                eprintln!("error: standard output: {error}");
                return could_not_run;
            }
        };
        let done = match args.command {
            Command::Record(args) => record::run(&self, &mut console, &args),
            Command::Verify(args) => verify::run(&self, &mut console, &args),
            Command::Info(args) => inspect::info(&mut console, &args),
            Command::Export(args) => inspect::export(&self, &mut console, &args),
            Command::State(args) => inspect::state(&self, &mut console, &args),
            Command::Bisect(args) => compare::bisect(&self, &mut console, &args),
            Command::Watch(args) => watch::run(&self, &mut console, &args),
            Command::Blame(args) => blame::run(&self, &mut console, &args),
            Command::Triage(args) => triage::run(&self, &mut console, &args),
            Command::Audit(args) => audit::run(&self, &mut console, &args),
            Command::Fuzz(args) => fuzz::run(&self, &mut console, &args),
            Command::Shrink(args) => shrink::run(&self, &mut console, &args),
            Command::Update(args) => update::run(&self, &mut console, &args),
            Command::Balance(args) => balance::run(&self, &mut console, &args),
            Command::View(args) => view::run(&self, &mut console, &args),
            Command::Scenarios(args) => scenarios::run(&self, &mut console, &args),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut parser, name, &mut script);
                console.verbatim(&String::from_utf8_lossy(&script));
                Ok(Exit::Fine)
            }
            Command::Worker => unreachable!("it has been served"),
        };
        console.finish(done)
    }

    fn supervision(&self) -> &dyn Supervision {
        self.supervised.as_ref().map_or(&Unsupervised, |supervised| supervised)
    }

    fn games(&self) -> Vec<&dyn AnyGame> {
        self.games.iter().map(AsRef::as_ref).collect()
    }

    fn game_names(&self) -> Vec<&str> {
        self.games.iter().map(|game| game.name()).collect()
    }

    fn find_game(&self, name: &str) -> Option<&dyn AnyGame> {
        self.games().into_iter().find(|game| game.name() == name)
    }

    /// The game that can play `replay`, which was read from `path`.
    fn game_of(&self, replay: &Replay, path: &Path) -> CliResult<&dyn AnyGame> {
        let (name, names) = (&replay.header().game, self.game_names().join(", "));
        self.find_game(name).ok_or_else(|| {
            Problem::at(path, format!(
                "it is a replay of `{name}`, which this program cannot play (it has: {names}); `info`, \
                 `export`, `view`, `bisect A B` and `state` at a stored tick work without the game"
            ))
        })
    }
}

/// What `--jobs` says, or the number of cores.
fn jobs() -> NonZeroUsize {
    NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN)
}

/// The experiments may start this program again.
fn investigation(ignore: &args::Ignore) -> Investigation {
    let mut investigation = Investigation::new().ignoring(ignore.paths.clone());
    investigation.lab.use_program(as_worker);
    investigation
}

fn as_worker() -> std::io::Result<std::process::Command> {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    command.arg("worker").env_remove(BLAME_VARIABLE);
    Ok(command)
}
