//! Another process as one side of a comparison. Whatever it does, it cannot hang or outlive us.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::thread;
use std::time::Duration;

use serde::Deserialize;

use super::protocol::{Hello, PROTOCOL_VERSION, Reply, Request, Side};
use crate::{Error, Result};

/// The greeting is short, so a program that is no worker is found out at once.
const MAX_HELLO_BYTES: u64 = 64 << 10;
const MAX_REPLY_BYTES: u64 = 1 << 30;
const HELLO_START: &[u8] = br#"{"reenact_worker""#;

/// A running `worker` process. Dropping it ends the process and all that it started.
pub struct Worker {
    process: Process,
    requests: Sender<Request>,
    lines: Receiver<io::Result<Vec<u8>>>,
    timeout: Duration,
    hello: Option<Hello>,
}

impl Worker {
    /// How long a worker may take over one reply, unless the caller says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// Runs `COMMAND worker` in the system's shell.
    pub fn from_shell(command: &str, timeout: Duration) -> Result<Self> {
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        Self::start(Command::new(shell).arg(flag).arg(format!("{command} worker")), timeout)
    }

    /// Runs a command that speaks the worker protocol.
    pub fn start(command: &mut Command, timeout: Duration) -> Result<Self> {
        let mut worker = Self::spawn(command, timeout)?;
        let greeting = worker.line()?;
        worker.greeted(&greeting)
    }

    /// Runs the calling test again with `variable` set. `None` if its name is not known.
    pub(super) fn this_test(variable: &str, value: &str) -> Result<Option<Self>> {
        let this_thread = thread::current();
        let Some(test) = this_thread.name().filter(|name| *name != "main") else { return Ok(None) };
        let mut command = Command::new(std::env::current_exe()?);
        command.args([test, "--exact", "--include-ignored"]).env(variable, value);
        let mut worker = Self::spawn(&mut command, 10 * Self::DEFAULT_TIMEOUT)?;
        // The test runner has its say first. If it ends without a greeting, this was no test.
        while let Ok(line) = worker.line() {
            if let Some(start) =
                line.windows(HELLO_START.len()).position(|part| part == HELLO_START)
            {
                return worker.greeted(&line[start..]).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn rules_version(&self, game: &str) -> Result<u32> {
        let mut offered = self.hello.iter().flat_map(|hello| &hello.games);
        let found =
            offered.find(|offered| offered.name == game).map(|offered| offered.rules_version);
        found.ok_or_else(|| Error::Worker(format!("the worker does not have the game `{game}`")))
    }

    fn spawn(command: &mut Command, timeout: Duration) -> Result<Self> {
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))
            .map_err(|error| Error::Worker(format!("the worker could not be started: {error}")))?;
        let mut stdin = process.child.stdin.take().expect("it is piped");
        let mut stdout = BufReader::new(process.child.stdout.take().expect("it is piped"));

        // Both pipes get a thread, as either blocks for ever on a worker that has stopped.
        let (requests, unsent) = channel::<Request>();
        thread::spawn(move || -> io::Result<()> {
            for request in unsent {
                let mut line = serde_json::to_vec(&request)?;
                line.push(b'\n');
                stdin.write_all(&line)?;
            }
            Ok(())
        });
        let (read, lines) = sync_channel(0);
        thread::spawn(move || {
            for limit in std::iter::once(MAX_HELLO_BYTES).chain(std::iter::repeat(MAX_REPLY_BYTES))
            {
                let mut line = Vec::new();
                let result = stdout.by_ref().take(limit).read_until(b'\n', &mut line);
                if matches!(result, Ok(0)) || read.send(result.map(|_| line)).is_err() {
                    break;
                }
            }
        });
        Ok(Self { process, requests, lines, timeout, hello: None })
    }

    fn greeted(mut self, line: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            reenact_worker: u32,
        }
        let Version { reenact_worker: version } = parse(line)?;
        if version != PROTOCOL_VERSION {
            return Err(Error::Worker(format!(
                "the worker speaks protocol version {version} and this build speaks {PROTOCOL_VERSION}; \
                 build both with the same reenact"
            )));
        }
        self.hello = Some(parse(line)?);
        Ok(self)
    }

    fn line(&mut self) -> Result<Vec<u8>> {
        match self.lines.recv_timeout(self.timeout) {
            Ok(line) => {
                line.map_err(|error| Error::Worker(format!("the worker cannot be read: {error}")))
            }
            Err(RecvTimeoutError::Timeout) => Err(Error::Worker(format!(
                "the worker did not answer within {:?}; if it is only slow, raise `--timeout`",
                self.timeout
            ))),
            Err(RecvTimeoutError::Disconnected) => Err(Error::Worker(format!(
                "the worker ended without an answer ({})",
                self.process.last_words()
            ))),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T> {
    serde_json::from_slice(line).map_err(|_| {
        let start = String::from_utf8_lossy(&line[..line.len().min(120)]);
        Error::Worker(format!(
            "the worker printed `{}`, which is not the worker protocol; a game must print to standard error only",
            start.trim_end()
        ))
    })
}

impl Side for Worker {
    fn send(&mut self, request: Request) {
        // If the pipe has closed, `receive` finds out why.
        let _ = self.requests.send(request);
    }

    fn receive(&mut self) -> Result<Reply> {
        let mut reply: Reply = parse(&self.line()?)?;
        match reply.error.take() {
            Some(error) => Err(Error::Worker(format!("the worker says: {error}"))),
            None => Ok(reply),
        }
    }
}

/// A child, and on Unix a guard in its process group that kills the group once our end of a pipe
/// closes. That also happens when we are killed, which no handler of ours would see.
struct Process {
    child: Child,
    guard: Option<Child>,
}

impl Process {
    #[cfg(unix)]
    fn spawn(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "read -r _; kill -s KILL 0"]).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut guard = guard.process_group(0).spawn()?;
        match command.process_group(guard.id().cast_signed()).spawn() {
            Ok(child) => Ok(Self { child, guard: Some(guard) }),
            Err(error) => guard.wait().and(Err(error)),
        }
    }

    #[cfg(not(unix))]
    fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.spawn()?, guard: None })
    }

    /// How it ended. A process closes its pipes a moment before it can be waited for.
    fn last_words(&mut self) -> String {
        for _ in 0..100 {
            if let Ok(Some(status)) = self.child.try_wait() {
                return status.to_string();
            }
            thread::sleep(Duration::from_millis(10));
        }
        "it closed its output".to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Errors here mean that it has gone already. `wait` closes the guard's pipe first.
        let _ = self.guard.as_mut().map(Child::wait);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
