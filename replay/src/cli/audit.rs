//! `audit`, and the processes that assist it.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::blame::Runs;
use super::compare::print;
use super::console::{Console, Exit};
use super::files::open_replay;
use super::problem::{About, CliResult};
use super::supervised::verdict;
use super::supervisor::FOLDER_VARIABLE;
use super::{Cli, args, investigation, jobs};
use crate::file::MatchHash;
use crate::simulation::Process;
use crate::tools::audit::assistance::{Assistance, Play, Played};
use crate::tools::blame::Tool;
use crate::tools::fuzz::supervision::Job;

/// Tells a process with the audit's own arguments that it is an assistant, and which of how many.
const ASSISTANT_VARIABLE: &str = "REENACT_AUDIT_ASSISTANT";
/// A quicker match is audited before another process has started.
const WORTH_ASSISTING: Duration = Duration::from_millis(10);
/// About as many as there are long plays.
const MOST_ASSISTANTS: usize = 7;

/// A line that an assistant prints.
#[derive(Serialize, Deserialize)]
struct Message {
    /// The file may have changed since the audit opened it.
    replay: MatchHash,
    played: Played,
}

struct Assistants {
    replay: MatchHash,
    processes: RefCell<Vec<Process>>,
    messages: (Sender<Message>, Receiver<Message>),
    results: RefCell<Vec<Played>>,
}

/// Which of how many assistants this process is, if it is one.
pub(super) fn assistant() -> Option<(usize, usize)> {
    serde_json::from_str(&std::env::var(ASSISTANT_VARIABLE).ok()?).ok()
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Audit) -> CliResult {
    let replay = open_replay(&args.file)?;
    let (game, investigation) = (cli.game_of(&replay, &args.file)?, investigation(&args.ignore));
    if let Some(share) = assistant() {
        let tell = |played| {
            console.json_line(&Message { replay: replay.hash(), played });
            console.flush();
        };
        return investigation
            .assist(game, &replay, share, tell)
            .about(&args.file)
            .map(|()| Exit::Fine);
    }
    let audit = || {
        let (processes, results) = Default::default();
        let assistants =
            Assistants { replay: replay.hash(), processes, messages: channel(), results };
        investigation.audit_with(game, &replay, &assistants)
    };
    let report = verdict(cli.supervision(), Job::new(&["audit"], 0), audit).about(&args.file);
    print(console, report, (&args.show, &args.ignore), &[&args.file], Runs::Of(Tool::Audit))
}

impl Assistants {
    fn spawn(&self, nth: usize, count: usize) -> io::Result<Process> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).env_remove(FOLDER_VARIABLE);
        command.env(ASSISTANT_VARIABLE, format!("[{nth},{count}]"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Process::spawn(&mut command)?;
        let lines = BufReader::new(process.child.stdout.take().expect("it is piped")).split(b'\n');
        let messages = self.messages.0.clone();
        std::thread::spawn(move || {
            // The game's `main` may print lines of its own.
            let mut read =
                lines.map_while(Result::ok).filter_map(|it| serde_json::from_slice(&it).ok());
            read.all(|message| messages.send(message).is_ok())
        });
        Ok(process)
    }
}

impl Assistance for Assistants {
    fn start(&self, one_play: Duration) {
        let count = (jobs().get() - 1).min(MOST_ASSISTANTS);
        if one_play >= WORTH_ASSISTING && count > 0 {
            // The audit makes every play that no assistant has made.
            self.processes.replace((0..=count).flat_map(|nth| self.spawn(nth, count)).collect());
        }
    }

    fn result(&self, play: &Play) -> Option<Played> {
        let mut results = self.results.borrow_mut();
        let news = self.messages.1.try_iter().filter(|message| message.replay == self.replay);
        results.extend(news.map(|message| message.played));
        results.iter().find(|played| played.play == *play).cloned()
    }

    fn wait_for(&self, play: &Play, deadline: Instant) {
        let is_awaited = || self.result(play).is_none() && Instant::now() < deadline;
        while !self.processes.borrow().is_empty() && is_awaited() {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
