//! The process that plays the game under a supervisor: it notes its jobs, and ends itself if one hangs.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use super::supervisor::{FOLDER_VARIABLE, LEDGER_FILE, Ledger, SLOT_BYTES, SLOTS_FILE, Slot};
use crate::diagnosis::report::{Report, Verdict};
use crate::error::Result;
use crate::locks::lock;
use crate::simulation::Worker;
use crate::simulation::pulse::{Call, Pulse, with_pulse};
use crate::tools::fuzz::supervision::{Fatality, Isolated, Job, Supervision};

/// The watchdog counts its own looks and not the clock, so a suspended process has not hung.
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// All hangs count as one find, so once one is known the rest need not be waited out.
const IMPATIENCE: u32 = 20;
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(250);

pub(super) struct Supervised {
    folder: PathBuf,
    ledger: Ledger,
    timeout: Duration,
    slots: Arc<Mutex<Slots>>,
    /// A suspect holds this alone, so that a crash is its own.
    turn: RwLock<()>,
    /// The suspects that have now run to their end.
    cleared: Mutex<Vec<Job>>,
}

struct Slots {
    file: File,
    jobs: Vec<Option<Watched>>,
}

struct Watched {
    job: Job,
    pulse: Arc<Pulse>,
    timeout: Duration,
    /// The call that the watchdog saw last, and for how long it has seen it.
    stuck: (u64, Duration),
}

impl Slots {
    fn write(&mut self, index: usize, slot: Option<Slot>) {
        let mut bytes = [0; SLOT_BYTES];
        postcard::to_slice(&slot, &mut bytes).expect("a slot has room for its largest numbers");
        // With the disk full, a crash is reported as the loss of the process.
        let at = SeekFrom::Start((index * SLOT_BYTES) as u64);
        let _ = self.file.seek(at).and_then(|_| self.file.write_all(&bytes));
    }
}

impl Supervised {
    /// `None` unless a supervisor started this process.
    pub(super) fn new(timeout: Duration) -> Option<io::Result<Self>> {
        let folder = PathBuf::from(std::env::var_os(FOLDER_VARIABLE)?);
        Some(File::create(folder.join(SLOTS_FILE)).map(|file| {
            let ledger = fs::read(folder.join(LEDGER_FILE)).ok();
            let ledger = ledger.and_then(|it| postcard::from_bytes(&it).ok()).unwrap_or_default();
            let slots = Arc::new(Mutex::new(Slots { file, jobs: Vec::new() }));
            let (watched, own_folder) = (slots.clone(), folder.clone());
            std::thread::spawn(move || watchdog(&watched, &own_folder));
            Self {
                folder,
                ledger,
                timeout,
                slots,
                turn: RwLock::default(),
                cleared: Mutex::default(),
            }
        }))
    }

    /// The first job that was under way when the last process ended.
    pub(super) fn first_interrupted(&self) -> Option<u64> {
        self.ledger.interrupted.iter().map(|job| job.number).min()
    }

    fn timeout(&self, is_impatient: bool) -> Duration {
        let shorter = (self.timeout / IMPATIENCE).max(SHORTEST_TIMEOUT).min(self.timeout);
        if is_impatient { shorter } else { self.timeout }
    }

    fn run_in_slot(&self, job: Job, is_traced: bool, work: &mut dyn FnMut()) {
        /// Frees the slot even after a panic of our own, which is not the game's crash.
        struct Taken<'a>(&'a Mutex<Slots>, usize);
        impl Drop for Taken<'_> {
            fn drop(&mut self) {
                let mut slots = lock(self.0);
                slots.jobs[self.1] = None;
                slots.write(self.1, None);
            }
        }
        let mut slots = lock(&self.slots);
        let index = slots.jobs.iter().position(Option::is_none).unwrap_or(slots.jobs.len());
        let slot = move |call| Some(Slot { job, call, is_hung: false });
        let shared = self.slots.clone();
        let trace = move |call| lock(&shared).write(index, slot(Some(call)));
        let pulse = Arc::new(if is_traced { Pulse::traced(trace) } else { Pulse::default() });
        let is_known_hang = |(known, fatality): &(Job, Fatality)| {
            known.series == job.series && known.number < job.number && fatality.crash.is_none()
        };
        let is_impatient = job.is_one_of_many && self.ledger.fatalities.iter().any(is_known_hang);
        let (timeout, stuck) = (self.timeout(is_impatient), Default::default());
        let length = slots.jobs.len().max(index + 1);
        slots.jobs.resize_with(length, || None);
        slots.jobs[index] = Some(Watched { job, pulse: pulse.clone(), timeout, stuck });
        slots.write(index, slot(is_traced.then(Call::default)));
        drop(slots);
        let _taken = Taken(&self.slots, index);
        with_pulse(Some(pulse), work);
    }

    fn note_path(&self, name: &str) -> PathBuf {
        self.folder.join(&blake3::hash(name.as_bytes()).to_hex()[..16])
    }
}

impl Supervision for Supervised {
    fn fatality(&self, job: Job) -> Option<Fatality> {
        self.ledger.fatalities.iter().find(|(known, _)| *known == job).map(|it| it.1.clone())
    }

    fn watch(&self, job: Job, work: &mut dyn FnMut()) -> Option<String> {
        let mut crashes = self.ledger.crashes.iter().filter(|it| it.suspects.contains(&job));
        if crashes.clone().next().is_none() {
            let _shared = self.turn.read();
            self.run_in_slot(job, false, work);
            return None;
        }
        let _alone = self.turn.write();
        self.run_in_slot(job, true, work);
        let mut cleared = lock(&self.cleared);
        cleared.push(job);
        let is_innocent = |job: &Job| cleared.contains(job) && self.fatality(*job).is_none();
        let unrepeated = crashes.find(|crash| crash.suspects.iter().all(is_innocent))?;
        Some(match unrepeated.suspects.len() {
            1 => unrepeated.cause.clone(),
            count => format!("{}, in this match or another of {count} under way", unrepeated.cause),
        })
    }

    fn has_reached(&self, job: Job) -> bool {
        let suspects = self.ledger.crashes.iter().flat_map(|crash| &crash.suspects);
        let fatal = self.ledger.fatalities.iter().map(|(job, _)| job).chain(suspects);
        let last = fatal.filter(|it| it.series == job.series).map(|it| it.number).max();
        last >= Some(job.number)
    }

    fn isolate(&self, is_impatient: bool) -> Option<Result<Isolated>> {
        let start = || {
            let mut command = Command::new(std::env::current_exe()?);
            // Shrinking a crash would print its last words hundreds of times.
            command.arg("worker").env_remove(FOLDER_VARIABLE).stderr(Stdio::null());
            // The timeout is also that for starting, which a busy machine may miss.
            let mut timeout = self.timeout(is_impatient);
            loop {
                match Worker::start(&mut command, timeout) {
                    Err(_) if timeout < Worker::DEFAULT_TIMEOUT => timeout *= 2,
                    started => return started.map(|worker| Isolated { worker, timeout }),
                }
            }
        };
        Some(start())
    }

    fn may_restart(&self) -> bool {
        true
    }

    fn remember(&self, name: &str, bytes: &[u8]) {
        // Without it, the next process does the work again.
        let (path, draft) = (self.note_path(name), self.folder.join("draft"));
        let _ = fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path));
    }

    fn recall(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.note_path(name)).ok()
    }
}

fn watchdog(slots: &Mutex<Slots>, folder: &Path) {
    let supervisor = parent_id();
    loop {
        std::thread::sleep(LOOK_EVERY);
        if parent_id() != supervisor {
            let _ = fs::remove_dir_all(folder);
            super::interrupts::uninterrupted(|| std::process::exit(2));
        }
        let mut slots = lock(slots);
        let hung = slots.jobs.iter_mut().enumerate().find_map(|(index, watched)| {
            let Watched { job, pulse, timeout, stuck } = watched.as_mut()?;
            let (beat, call) = pulse.read()?;
            *stuck = (beat, if beat == stuck.0 { stuck.1 + LOOK_EVERY } else { Duration::ZERO });
            (stuck.1 >= *timeout)
                .then_some((index, Slot { job: *job, call: Some(call), is_hung: true }))
        });
        if let Some((index, slot)) = hung {
            slots.write(index, Some(slot));
            // It keeps the lock, so the slots stay as they are.
            super::interrupts::uninterrupted(|| std::process::exit(2));
        }
    }
}

#[cfg(unix)]
fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
}

#[cfg(not(unix))]
fn parent_id() -> u32 {
    0
}

/// Gives the verdict of `check` on one file, or says how checking it ended a process.
pub(super) fn verdict<E>(
    supervision: &dyn Supervision,
    job: Job,
    check: impl FnOnce() -> Result<Report, E>,
) -> Result<Report, E> {
    if let Some(fatality) = supervision.fatality(job) {
        return Ok(fatal_report(&fatality).then("shrink {file} -o shrunk.replay"));
    }
    match supervision.run(job, check) {
        (Ok(report), Some(cause)) if report.is_clean() => {
            let summary = format!(
                "the process crashed once ({cause}), but not when the match was played again"
            );
            Ok(Report::new(Verdict::Nondeterministic, summary))
        }
        (report, _) => report,
    }
}

pub(super) fn fatal_report(fatality: &Fatality) -> Report {
    let verdict = if fatality.crash.is_some() { Verdict::Crashed } else { Verdict::Hung };
    let mut report = Report::at(verdict, fatality.call.tick, fatality.failure().to_string());
    if !fatality.call.is_step {
        report.note("That was not in the step, but in other code: starting, restoring, an invariant or an observer.");
    }
    if verdict == Verdict::Hung {
        report.note("If the game is only slow, raise `--step-timeout`.");
    }
    report
}
