//! The far end of `bisect --against`: answers requests on standard input and output.

use std::fs::File;
use std::io::{self, BufRead, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use serde::Serialize;

use super::protocol::{Hello, Offered, PROTOCOL_VERSION, Question, Reply, Request, Sent};
use crate::diff::Mask;
use crate::encoding::{HashScheme, Packed};
use crate::error::{Error, Result};
use crate::file::Build;
use crate::game::Findings;
use crate::simulation::stdout::take_stdout;
use crate::simulation::{AnyGame, Match, Rewind, Run, Start};

/// How long the last requests may take once nobody is left to send more.
const GRACE: Duration = Duration::from_secs(5);

/// Serves these games until standard input closes. From this call on, whatever else the process
/// prints to standard output goes to standard error.
///
/// # Errors
///
/// [`Error::Io`] from either stream.
pub fn serve(games: &[&dyn AnyGame]) -> Result<()> {
    let mut out = take_stdout()?;
    let offered = games.iter().map(|game| Offered {
        name: game.name().to_owned(),
        rules_version: game.rules_version(),
        pace: Some(game.pace()),
        hashes: Vec::from_iter(
            game.knows_hash(HashScheme::Leaves).then(|| Offered::LEAVES.to_owned()),
        ),
    });
    let hello =
        Hello { reenact_worker: PROTOCOL_VERSION, build: Build::this(), games: offered.collect() };
    say(&mut out, &hello)?;

    let (lines, requests) = channel();
    let (_serving, served) = channel::<()>();
    std::thread::spawn(move || {
        io::stdin().lock().lines().try_for_each(|line| lines.send(line)).ok();
        drop(lines);
        // Over ssh nobody can kill a game that is stuck in its step, so it ends itself.
        if served.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout) {
            std::process::exit(2);
        }
    });

    let mut server = Server { games, run: None, mask: None, scheme: None };
    for line in requests {
        let request = serde_json::from_str(&line?)
            .map_err(|error| Error::Worker(format!("bad request: {error}")));
        let mut reply = Reply::default();
        match request.and_then(|request| server.answer(request, &mut reply)) {
            Ok(()) => {}
            Err(Error::Panicked { panic, .. }) => reply.panic = Some(panic),
            Err(Error::Unsupported { .. }) => reply.cannot_restore = true,
            Err(error) => {
                reply.error = Some(error.to_string());
                match error {
                    Error::Refused { what: "setup", cause } => reply.refused_setup = Some(cause),
                    Error::Refused { cause, .. } => reply.refused_state = Some(cause),
                    _ => {}
                }
            }
        }
        say(&mut out, &reply)?;
    }
    Ok(())
}

struct Server<'a> {
    games: &'a [&'a dyn AnyGame],
    run: Option<Run<'a>>,
    mask: Option<Mask>,
    /// An asker that names none knows only format 1.
    scheme: Option<HashScheme>,
}

impl Server<'_> {
    fn answer(&mut self, request: Request, reply: &mut Reply) -> Result<()> {
        if let Request::Start { game: name, setup, tick, state, ignore, hash } = request {
            (self.run, self.scheme) = (None, hash);
            let scheme = hash.unwrap_or(HashScheme::Postcard);
            let game = self.games.iter().find(|game| game.name() == name);
            let game = game.ok_or_else(|| Error::Worker(format!("it has no game `{name}`")))?;
            let paths = ignore.map(|paths| paths.iter().map(|path| path.parse()).collect());
            self.mask = paths.transpose()?.map(Mask::new);
            let (setup, state) = (setup.unpack("setup"), state.map(|state| state.unpack("state")));
            let start = Start {
                setup: &setup,
                tick,
                state: state.as_ref(),
                mask: self.mask.as_ref(),
                scheme,
            };
            let run = self.run.insert(Run::start(*game, start)?);
            reply.assets = run.ask(|live| live.assets())?;
            return add_hashes(run, scheme, self.mask.as_ref(), reply);
        }
        let run = self.run.as_mut().ok_or_else(|| Error::Worker("no match was started".into()))?;
        let (scheme, has_format_2) =
            (self.scheme.unwrap_or(HashScheme::Postcard), self.scheme.is_some());
        if let Request::Ask(question) = request {
            let has_rewound = run.with(|live| answer_question(live, question, reply))?;
            return if has_rewound {
                add_hashes(run, scheme, self.mask.as_ref(), reply)
            } else {
                Ok(())
            };
        }
        let by_stages = matches!(request, Request::Stages(_));
        if let Request::Run(batch) | Request::Stages(batch) = request {
            for commands in batch.unpack() {
                let mut watcher = |name: &str, state: Packed| {
                    reply.stages.push((name.to_owned(), Sent::new(state, has_format_2)));
                };
                reply.refusals = run.step(commands.as_ref(), by_stages.then_some(&mut watcher))?;
                add_hashes(run, scheme, self.mask.as_ref(), reply)?;
            }
            if !by_stages {
                return Ok(());
            }
        } else {
            reply.reports_outcome = run.with(|live| live.reports_outcome())?;
            reply.outcome = run.with(|live| live.outcome())?;
        }
        reply.state = Some(Sent::new(run.with(|live| live.state())?, has_format_2));
        Ok(())
    }
}

/// Says whether the match has gone back to another state.
fn answer_question(live: &mut dyn Match, question: Question, reply: &mut Reply) -> Result<bool> {
    match question {
        Question::Save => reply.state = Some(Sent::new(live.save()?, true)),
        Question::Rewind(saved) => {
            reply.cannot_restore = live.rewind(&saved.unpack("state"))? != Rewind::Own;
            return Ok(!reply.cannot_restore);
        }
        Question::IsOver => reply.is_over = live.is_over(),
        Question::Events => reply.events = live.events()?,
        Question::StartChecking => live.start_checking(),
        Question::Check(tick) => {
            let mut findings = Findings::default();
            live.check(tick, &mut findings);
            reply.broken = findings.violation().map(|it| (it.invariant.into(), it.message.clone()));
        }
        Question::Observe => live.observe(),
    }
    Ok(false)
}

fn add_hashes(
    run: &mut Run<'_>,
    scheme: HashScheme,
    mask: Option<&Mask>,
    reply: &mut Reply,
) -> Result<()> {
    let hash = run.with(|live| live.hash(scheme))?;
    reply
        .masked_hashes
        .extend(mask.map(|mask| run.with(|live| live.masked_hash(mask))).transpose()?);
    reply.hashes.push(hash);
    Ok(())
}

fn say(out: &mut File, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    out.write_all(&line)
}
