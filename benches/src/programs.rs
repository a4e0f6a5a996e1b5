//! Runs the real binary and this one as children, and prints the table.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;
use crate::battles::Fight;

/// What a figure must be.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

pub struct Run {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
    pub out: String,
}

pub struct Bench {
    folder: tempfile::TempDir,
    pub this_program: PathBuf,
    pub fights: BTreeMap<String, Fight>,
}

impl Bench {
    pub fn new() -> Result<Self> {
        Ok(Self {
            folder: tempfile::tempdir()?,
            this_program: std::env::current_exe()?,
            fights: BTreeMap::new(),
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The `reenact` binary, with `line` split at spaces.
    pub fn reenact(&self, line: &str) -> Command {
        self.command(self.this_program.with_file_name("reenact"), line)
    }

    pub fn child(&self, line: &str) -> Command {
        self.command(self.this_program.clone(), line)
    }

    pub fn command(&self, program: PathBuf, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split(' ')).current_dir(self.folder.path());
        command
    }

    pub fn row(&self, work: &str, measured: f64, unit: &str, target: Target) {
        let decimals = if measured < 30.0 { 2 } else { 0 };
        let (met, bound, limit) = match target {
            Target::AtMost(limit) => (measured <= limit, "at most", limit),
            Target::AtLeast(limit) => (measured >= limit, "at least", limit),
            Target::None => return println!("| {work} | {measured:.decimals$}{unit} | | |"),
        };
        println!(
            "| {work} | {measured:.decimals$}{unit} | {bound} {limit} | {} |",
            if met { "met" } else { "missed" }
        );
    }

    pub fn print_fights(&self) {
        println!(
            "\n| Battle | Units | Ticks | Blows | Arrows | Deaths |\n|---|---|---|---|---|---|"
        );
        for (name, Fight { units, ticks, blows, arrows, deaths }) in &self.fights {
            println!("| {name} | {units} | {ticks} | {blows} | {arrows} | {deaths} |");
        }
    }
}

/// Runs a command that must exit with `code`.
pub fn run_expecting(code: i32, mut command: Command) -> Result<Run> {
    let began = Instant::now();
    let mut child =
        command.stdout(Stdio::piped()).spawn().map_err(|error| format!("{command:?}: {error}"))?;
    let mut out = String::new();
    child.stdout.take().ok_or("it is piped")?.read_to_string(&mut out)?;
    let used = child.wait4()?;
    if used.status.code() != Some(code) {
        return Err(format!("{command:?}: {}\n{out}", used.status).into());
    }
    Ok(Run {
        seconds: began.elapsed().as_secs_f64(),
        cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak_megabytes: used.rusage.maxrss as f64 / 1e6,
        out,
    })
}

pub fn run(command: Command) -> Result<Run> {
    run_expecting(0, command)
}

/// The median of `rounds` ratios, each from runs made back to back, as a shared machine's speed
/// drifts by more than the margins.
pub fn time_ratio(rounds: usize, pair: impl Fn() -> [Command; 2]) -> Result<f64> {
    let round = |[over, under]: [Command; 2]| Ok(run(over)?.seconds / run(under)?.seconds);
    Ok(median((0..rounds).map(|_| round(pair())).collect::<Result<_>>()?))
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
