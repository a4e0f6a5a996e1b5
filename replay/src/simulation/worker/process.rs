//! Starts a worker and talks to it. Whatever it does, it cannot hang or outlive us.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::protocol::{Hello, Offered, PROTOCOL_VERSION, Reply, Request};
use crate::error::{Error, Result};
use crate::locks::lock;

/// A program may print this much before it greets, so one that is no worker is soon found out.
const MAX_HELLO_BYTES: usize = 64 << 10;
const MAX_REPLY_BYTES: u64 = 1 << 30;
const HELLO_START: &[u8] = br#"{"reenact_worker""#;

/// A running `worker` process. Dropping it ends the process and all that it started.
pub struct Worker {
    connection: Mutex<Connection>,
    pub(super) games: Vec<Offered>,
    /// A library that stays open for the processes which the worker may start.
    #[cfg(target_os = "linux")]
    pub(super) preloaded: Option<std::fs::File>,
}

struct Connection {
    process: Process,
    requests: Sender<Request>,
    lines: Receiver<io::Result<Vec<u8>>>,
    timeout: Duration,
    /// How the process ended, once that has cost an answer.
    last_words: Option<String>,
}

impl Worker {
    /// How long a worker may take over one reply, unless the caller says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// Runs `COMMAND worker` in the system's shell.
    ///
    /// # Errors
    ///
    /// As [`Worker::start`].
    pub fn from_shell(command: &str, timeout: Duration) -> Result<Self> {
        Self::start(&mut shell(&format!("{command} worker")), timeout)
    }

    /// Runs a command that speaks the worker protocol.
    ///
    /// # Errors
    ///
    /// [`Error::Worker`] if it cannot be started, or does not greet in time and in this version.
    pub fn start(command: &mut Command, timeout: Duration) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            reenact_worker: u32,
        }
        let mut connection = Connection::spawn(command, timeout)?;
        let greeting = connection.greeting()?;
        let Version { reenact_worker: version } = parse(&greeting)?;
        if version != PROTOCOL_VERSION {
            return Err(Error::Worker(format!(
                "the worker speaks protocol version {version} and this build speaks {PROTOCOL_VERSION}; \
                 build both with the same reenact"
            )));
        }
        let Hello { games, .. } = parse(&greeting)?;
        Ok(Self {
            connection: Mutex::new(connection),
            games,
            #[cfg(target_os = "linux")]
            preloaded: None,
        })
    }

    pub(super) fn ask(&self, request: Request) -> Result<Reply> {
        self.send(request)?.unless_error()
    }

    /// Fails only if no reply comes.
    pub(super) fn send(&self, request: Request) -> Result<Reply> {
        let mut connection = self.connection();
        // If the pipe has closed, reading finds out why.
        let _ = connection.requests.send(request);
        connection.reply()
    }

    /// How its process ended, if it has.
    #[cfg(feature = "cli")]
    pub(super) fn exit_status(&self) -> Option<std::process::ExitStatus> {
        self.connection().process.child.try_wait().ok().flatten()
    }

    #[cfg(target_os = "linux")]
    pub(super) fn process_id(&self) -> u32 {
        self.connection().process.child.id()
    }

    /// How its process ended, if it did so instead of answering.
    pub(crate) fn last_words(&self) -> Option<String> {
        self.connection().last_words.clone()
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        lock(&self.connection)
    }
}

/// Runs `line` in the system's shell.
#[cfg(not(windows))]
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(line);
    command
}

/// `cmd` does not know the backslashes with which `arg` would escape quotes. With `/S` it takes off
/// just the outer pair.
#[cfg(windows)]
pub(crate) fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

impl Connection {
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
            for limit in
                std::iter::once(MAX_HELLO_BYTES as u64).chain(std::iter::repeat(MAX_REPLY_BYTES))
            {
                let mut line = Vec::new();
                let result = stdout.by_ref().take(limit).read_until(b'\n', &mut line);
                if matches!(result, Ok(0)) || read.send(result.map(|_| line)).is_err() {
                    break;
                }
            }
        });
        Ok(Self { process, requests, lines, timeout, last_words: None })
    }

    /// Passes over a banner, or what a test runner says first.
    fn greeting(&mut self) -> Result<Vec<u8>> {
        let (began, mut printed) = (Instant::now(), Vec::new());
        while printed.len() < MAX_HELLO_BYTES {
            let mut line = match self.line(began) {
                Err(error) if !printed.trim_ascii().is_empty() => {
                    return Err(Error::Worker(format!(
                        "{}, and then {error}",
                        not_protocol(&printed)
                    )));
                }
                line => line?,
            };
            match line.windows(HELLO_START.len()).position(|part| part == HELLO_START) {
                Some(start) => return Ok(line.split_off(start)),
                None => printed.extend(line),
            }
        }
        Err(not_protocol(&printed))
    }

    /// A shell or a tunnel between us and the worker may print lines of its own.
    fn reply(&mut self) -> Result<Reply> {
        let (began, mut printed) = (Instant::now(), Vec::new());
        while printed.len() < MAX_HELLO_BYTES {
            match self.line(began)? {
                line if line.starts_with(b"{") => return parse(&line),
                line => printed.extend(line),
            }
        }
        Err(not_protocol(&printed))
    }

    fn line(&mut self, asked_at: Instant) -> Result<Vec<u8>> {
        match self.lines.recv_timeout(self.timeout.saturating_sub(asked_at.elapsed())) {
            Ok(line) => {
                line.map_err(|error| Error::Worker(format!("the worker cannot be read: {error}")))
            }
            Err(RecvTimeoutError::Timeout) => Err(Error::Worker(format!(
                "the worker did not answer within {:?}; if it is only slow, raise `--timeout`",
                self.timeout
            ))),
            Err(RecvTimeoutError::Disconnected) => Err(Error::Worker(format!(
                "the worker ended without an answer ({})",
                self.last_words.insert(self.process.last_words())
            ))),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T> {
    serde_json::from_slice(line).map_err(|_| not_protocol(line))
}

fn not_protocol(printed: &[u8]) -> Error {
    let start = String::from_utf8_lossy(&printed[..printed.len().min(120)]);
    Error::Worker(format!(
        "the worker printed `{}`, which is not the worker protocol",
        start.trim()
    ))
}

/// A child, and on Unix a guard in its process group that kills the group once our end of a pipe
/// closes. That also happens when we are killed, which no handler of ours would see.
pub(crate) struct Process {
    pub(crate) child: Child,
    guard: Option<Child>,
}

impl Process {
    #[cfg(unix)]
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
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
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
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
