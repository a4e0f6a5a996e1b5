//! The whole command line, for any set of games.

mod args;
mod balance;
mod compare;
mod console;
mod files;
mod fuzz;
mod inspect;
mod junit;
mod record;
mod scenarios;
mod update;
mod verify;
mod view;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use self::args::{Args, Command};
use self::console::{Console, Exit, Problem};
use crate::{AnyGame, Error, Game, Kit, Replay};

/// A program with every command, for the games that it is given.
///
/// Its `main` is one line: `Cli::new().game(Kit::<MyGame>::new()).run()`.
#[derive(Default)]
#[must_use]
pub struct Cli {
    games: Vec<Box<dyn AnyGame>>,
    /// Names and texts.
    stock: Vec<(&'static str, &'static str)>,
}

/// What a command returns.
type Done<T = Exit> = Result<T, Problem>;

impl Cli {
    /// A program with no games. It can still inspect and bisect any game's replays.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game.
    pub fn game<G: Game>(mut self, kit: Kit<G>) -> Self {
        self.games.push(Box::new(kit));
        self
    }

    /// Builds scenarios in, as names and TOML texts, so that they can be recorded by name.
    pub fn stock_scenarios(mut self, scenarios: &[(&'static str, &'static str)]) -> Self {
        self.stock.extend(scenarios);
        self
    }

    /// Runs the command in the process's arguments.
    pub fn run(self) -> ExitCode {
        let started_as = std::env::args_os().next().unwrap_or_default();
        let name = Path::new(&started_as).file_stem().unwrap_or("reenact".as_ref());
        let name = name.to_string_lossy().into_owned();
        let mut parser = args::with_examples(Args::command().name(name.clone()), &name);
        let args =
            Args::from_arg_matches(&parser.get_matches_mut()).unwrap_or_else(|error| error.exit());
        // A game may count on the stack of a main thread. Building fails only if the host program
        // made the pool first, and then its choice stands.
        let threads = args.jobs.map_or(0, |jobs| jobs.get().into());
        let _ =
            rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build_global();

        let mut console = Console::new(started_as.to_string_lossy().into_owned(), args.json);
        let done = match args.command {
            Command::Record(args) => record::run(&self, &mut console, &args),
            Command::Verify(args) => verify::run(&self, &mut console, &args),
            Command::Info(args) => inspect::info(&mut console, &args),
            Command::Export(args) => inspect::export(&self, &mut console, &args),
            Command::State(args) => inspect::state(&self, &mut console, &args),
            Command::Bisect(args) => compare::bisect(&self, &mut console, &args),
            Command::Audit(args) => compare::audit(&self, &mut console, &args),
            Command::Fuzz(args) => fuzz::run(&self, &mut console, &args),
            Command::Shrink(args) => fuzz::shrink(&self, &mut console, &args),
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
            Command::Worker => {
                let games: Vec<&dyn AnyGame> = self.games.iter().map(AsRef::as_ref).collect();
                crate::serve(&games).map(|()| Exit::Fine).map_err(Problem::from)
            }
        };
        console.finish(done)
    }

    fn game_names(&self) -> Vec<&'static str> {
        self.games.iter().map(|game| game.name()).collect()
    }

    fn find_game(&self, name: &str) -> Option<&dyn AnyGame> {
        self.games.iter().find(|game| game.name() == name).map(AsRef::as_ref)
    }

    /// The game that can play `replay`.
    fn game_of(&self, replay: &Replay) -> crate::Result<&dyn AnyGame> {
        let name = &replay.header().game;
        self.find_game(name).ok_or_else(|| {
            Error::Invalid(format!(
                "it is a replay of `{name}`, which this program cannot play (it has: {}); `info`, \
                 `export`, `view`, `bisect A B` and `state` at a stored tick work without the game",
                self.game_names().join(", ")
            ))
        })
    }
}
