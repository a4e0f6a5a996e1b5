//! Runs a command in a second process, and starts that again when the game hangs or ends it.
//!
//! The second process notes which jobs it has under way. After a crash those are suspects, and the
//! next process runs each alone and notes its every call, so a sound game pays for none of that.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::simulation::pulse::Call;
use crate::tools::fuzz::supervision::{Fatality, Job};

/// Holds the folder through which the two processes talk.
pub(super) const FOLDER_VARIABLE: &str = "REENACT_SUPERVISOR";
pub(super) const LEDGER_FILE: &str = "ledger";
/// Has one slot for each job under way.
pub(super) const SLOTS_FILE: &str = "slots";
pub(super) const SLOT_BYTES: usize = 32;

/// What the earlier processes have shown.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub(super) fatalities: Vec<(Job, Fatality)>,
    pub(super) crashes: Vec<Crash>,
    /// The jobs that were under way when the last process ended.
    pub(super) interrupted: Vec<Job>,
}

/// An end of a process that cannot be laid to one job.
#[derive(Serialize, Deserialize)]
pub(super) struct Crash {
    pub(super) cause: String,
    pub(super) suspects: Vec<Job>,
}

/// A job under way.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Slot {
    pub(super) job: Job,
    /// Known only of a suspect, or of a job that has hung.
    pub(super) call: Option<Call>,
    pub(super) is_hung: bool,
}

impl Ledger {
    fn add(&mut self, slots: &[Slot], status: ExitStatus) {
        self.interrupted = slots.iter().map(|slot| slot.job).collect();
        let culprit =
            slots.iter().find(|slot| slot.is_hung).or(slots.iter().find(|it| it.call.is_some()));
        let Some(&Slot { job, call, is_hung }) = culprit else {
            let suspects = self.interrupted.clone();
            return self.crashes.push(Crash { cause: status.to_string(), suspects });
        };
        match self.fatalities.iter_mut().find(|(known, _)| *known == job) {
            Some((_, known)) => known.is_unavoidable = true,
            None => {
                let (call, crash) =
                    (call.unwrap_or_default(), (!is_hung).then(|| status.to_string()));
                self.fatalities.push((job, Fatality { call, crash, is_unavoidable: false }));
            }
        }
    }
}

/// Gives the command's exit code. It fails only if no process was started, so that the caller can
/// do the work itself.
pub(super) fn supervise(could_not_run: u8) -> io::Result<u8> {
    let folder = tempfile::Builder::new().prefix("reenact-").tempdir()?;
    let (child_id, signal) = (Arc::new(AtomicI32::new(0)), Arc::new(AtomicI32::new(0)));
    let mut child = start(folder.path())?;
    await_start(&mut child, folder.path())?;
    pass_on_signals(child_id.clone(), signal.clone());
    let mut ledger = Ledger::default();
    let ended = loop {
        child_id.store(child.id().cast_signed(), SeqCst);
        let waited = child.wait();
        child_id.store(0, SeqCst);
        let Ok(status) = waited else { break waited };
        let slots = read_slots(folder.path());
        if slots.is_empty() || signal.load(SeqCst) != 0 || is_interrupted(status) {
            break Ok(status);
        }
        ledger.add(&slots, status);
        match restart(folder.path(), &ledger) {
            Ok(next) => child = next,
            Err(error) => break Err(error),
        }
    };
    drop(folder);
    let code = ended.as_ref().ok().and_then(ExitStatus::code).and_then(|it| u8::try_from(it).ok());
    if let Some(code) = code {
        return Ok(code);
    }
    let killed_by = ended.as_ref().ok().and_then(|status| signal_of(*status));
    if let Some(signal) = Some(signal.load(SeqCst)).filter(|it| *it != 0).or(killed_by) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let cause = ended.map_or_else(|error| error.to_string(), |status| status.to_string());
    eprintln!("error: the process that plays the game was lost ({cause})");
    Ok(could_not_run)
}

/// Under an emulator such as qemu, starting this program seems to work, and then ends with the
/// code of a command that cannot be run.
fn await_start(child: &mut Child, folder: &Path) -> io::Result<()> {
    const CANNOT_RUN: Option<i32> = Some(127);
    let has_started = || folder.join(SLOTS_FILE).exists();
    while !has_started() && child.try_wait()?.is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    if !has_started() && child.try_wait()?.and_then(|status| status.code()) == CANNOT_RUN {
        return Err(io::Error::other("this program cannot start itself here"));
    }
    Ok(())
}

fn start(folder: &Path) -> io::Result<Child> {
    let (mut command, mut words) = (Command::new(std::env::current_exe()?), std::env::args_os());
    let started_as = words.next().unwrap_or_default();
    #[cfg(unix)]
    std::os::unix::process::CommandExt::arg0(&mut command, &started_as);
    drop(started_as);
    command.args(words).env(FOLDER_VARIABLE, folder).spawn()
}

fn restart(folder: &Path, ledger: &Ledger) -> io::Result<Child> {
    fs::write(folder.join(LEDGER_FILE), postcard::to_allocvec(ledger).map_err(io::Error::other)?)?;
    fs::remove_file(folder.join(SLOTS_FILE))?;
    start(folder)
}

fn read_slots(folder: &Path) -> Vec<Slot> {
    let bytes = fs::read(folder.join(SLOTS_FILE)).unwrap_or_default();
    let read = |slot| postcard::from_bytes::<Option<Slot>>(slot).ok().flatten();
    bytes.chunks(SLOT_BYTES).filter_map(read).collect()
}

/// Ctrl-C reaches both processes, in either order.
fn is_interrupted(status: ExitStatus) -> bool {
    matches!(signal_of(status), Some(SIGINT | SIGTERM))
}

#[cfg(unix)]
fn signal_of(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(unix))]
fn signal_of(_: ExitStatus) -> Option<i32> {
    None
}

/// The first signal lets the command end in its own way, and a second one ends it at once.
#[cfg(unix)]
fn pass_on_signals(child_id: Arc<AtomicI32>, first: Arc<AtomicI32>) {
    use rustix::process::{Pid, Signal, kill_process};

    // If this fails, a signal ends only this process, and the other notices.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let passed = match (first.swap(signal, SeqCst), signal) {
                (0, SIGINT) => Signal::INT,
                (0, _) => Signal::TERM,
                _ => Signal::KILL,
            };
            let _ = Pid::from_raw(child_id.load(SeqCst)).map(|child| kill_process(child, passed));
        }
    });
}

/// The console sends Ctrl-C to both processes, so this one only has to wait for the other.
#[cfg(not(unix))]
fn pass_on_signals(_: Arc<AtomicI32>, _: Arc<AtomicI32>) {
    let has_come = Arc::new(std::sync::atomic::AtomicBool::new(false));
    let _ = signal_hook::flag::register_conditional_default(SIGINT, has_come.clone());
    let _ = signal_hook::flag::register(SIGINT, has_come);
}
