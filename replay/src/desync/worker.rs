//! The far end of `bisect --against`: answers requests on standard input and output.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use serde::Serialize;

use super::local::Manner;
use super::protocol::{Hello, Offered, PROTOCOL_VERSION, Reply, Request, Side};
use crate::{AnyGame, Build, Error, Result};

/// How long the last requests may take once nobody is left to send more.
const GRACE: Duration = Duration::from_secs(5);

/// Serves these games until standard input closes.
pub fn serve(games: &[&dyn AnyGame]) -> Result<()> {
    let offered = games
        .iter()
        .map(|game| Offered { name: game.name().to_owned(), rules_version: game.rules_version() });
    say(&Hello {
        reenact_worker: PROTOCOL_VERSION,
        build: Build::this(),
        games: offered.collect(),
    })?;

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

    let mut side: Option<Box<dyn Side>> = None;
    for line in requests {
        let request = serde_json::from_str(&line?)
            .map_err(|error| Error::Invalid(format!("bad request: {error}")));
        let reply = request.and_then(|request: Request| {
            if let Request::Start { game: name, .. } = &request {
                side = games
                    .iter()
                    .find(|game| game.name() == name)
                    .map(|game| game.side(Manner::Plain));
            }
            side.as_mut()
                .ok_or_else(|| Error::Invalid("no known game was started".to_owned()))?
                .ask(request)
        });
        say(&reply
            .unwrap_or_else(|error| Reply { error: Some(error.to_string()), ..Reply::default() }))?;
    }
    Ok(())
}

fn say(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&line)?;
    stdout.flush()
}
