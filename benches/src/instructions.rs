//! Instruction counts, which do not depend on what else the machine is doing.

use std::process::{Command, ExitCode};

use crate::Result;
use crate::battles::{self, stock};
use crate::programs::{Bench, Target, run};

/// Instructions per unit and tick on x86_64, when last accepted.
const ACCEPTED_STEP: f64 = 1160.0;
const ACCEPTED_WALLED_STEP: f64 = 2409.0;
const ACCEPTED_INVARIANTS: f64 = 5917.0;

/// The total of each part that callgrind dumps. It follows no child process, so `verify` needs
/// `--step-timeout 0`.
fn count_parts(bench: &Bench, flags: &str, program: &Command) -> Result<Vec<f64>> {
    let mut valgrind = bench.command(
        "valgrind".into(),
        &format!(
            "-q --tool=callgrind --combine-dumps=yes --callgrind-out-file=callgrind.out {flags}"
        ),
    );
    valgrind.arg(program.get_program()).args(program.get_args());
    run(valgrind)?;
    let profile = std::fs::read_to_string(bench.path("callgrind.out"))?;
    let mut parts = Vec::new();
    for total in profile.lines().filter_map(|line| line.strip_prefix("summary: ")) {
        parts.extend(Some(total.parse()?).filter(|&total: &f64| total > 0.0));
    }
    if parts.is_empty() { Err("callgrind counted nothing".into()) } else { Ok(parts) }
}

pub fn count(bench: &Bench, flags: &str, program: &Command) -> Result<f64> {
    Ok(count_parts(bench, flags, program)?.iter().sum())
}

/// The instructions of each step of `NAME.replay`.
pub fn tick_instructions(bench: &Bench, name: &str) -> Result<Vec<f64>> {
    // The option for dumps takes no wildcard.
    let flags = "--toggle-collect=*counted_step* --dump-before=benchmarks::battles::counted_step";
    let ticks = count_parts(bench, flags, &bench.child(&format!("bare {name}.replay")))?;
    let is_whole = ticks.len() as u64 == bench.fights[name].ticks;
    if is_whole { Ok(ticks) } else { Err("callgrind did not count each tick".into()) }
}

fn step_per_unit(bench: &mut Bench, name: &str, text: &str) -> Result<f64> {
    let fight = battles::record(bench, name, text)?;
    let total = count(
        bench,
        "--toggle-collect=*counted_step*",
        &bench.child(&format!("bare {name}.replay")),
    )?;
    Ok(total / (fight.units * fight.ticks) as f64)
}

pub fn step(bench: &mut Bench) -> Result {
    let step = step_per_unit(bench, "massed-1000", &stock("massed-1000")?)?;
    bench.row("A step of `massed-1000`, per unit", step, " instructions", Target::AtMost(1200.0));
    let fight = bench.fights["massed-1000"];
    let total = count(
        bench,
        "--collect-atstart=yes",
        &bench.reenact("verify massed-1000.replay --jobs 1 --step-timeout 0"),
    )?;
    let per_unit = total / (fight.units * fight.ticks) as f64;
    bench.row(
        "The whole of `verify`, per unit and tick",
        per_unit,
        " instructions",
        Target::AtMost(2000.0),
    );
    Ok(())
}

fn growth(bench: &mut Bench, name: &str, text: &str, units: &str) -> Result {
    let ratio = step_per_unit(bench, name, text)?
        / step_per_unit(bench, "massed-1000", &stock("massed-1000")?)?;
    bench.row(
        &format!("Instructions per unit at {units} units, over those at 1,000"),
        ratio,
        "×",
        Target::AtMost(1.25),
    );
    Ok(())
}

pub fn scaling(bench: &mut Bench) -> Result {
    growth(bench, "massed-10000", &stock("massed-10000")?, "10,000")?;
    let verify = run(bench.reenact("verify massed-10000.replay"))?;
    bench.row(
        "Peak memory of `verify` at 10,000 units",
        verify.peak_megabytes,
        " MB",
        Target::AtMost(100.0),
    );
    Ok(())
}

pub fn huge(bench: &mut Bench) -> Result {
    growth(bench, "massed-100000", &battles::massed_100000()?, "100,000")
}

pub fn check() -> Result<ExitCode> {
    let bench = &mut Bench::new()?;
    let step = step_per_unit(bench, "massed-1000", &stock("massed-1000")?)?;
    // In its first seconds every unit wants a route.
    let maze = crate::shapes::maze_attack(1000).text.replace("seconds = 10", "seconds = 5");
    let walled = step_per_unit(bench, "maze", &maze)?;
    let streets = crate::shapes::streets(500).text;
    let fight = battles::record(bench, "streets", &streets)?;
    let verify = bench.reenact("verify streets.replay --invariants --jobs 1 --step-timeout 0");
    let checked =
        count(bench, "--collect-atstart=yes", &verify)? / (fight.units * fight.ticks) as f64;
    let mut code = ExitCode::SUCCESS;
    for (work, measured, accepted) in [
        ("a step in the open", step, ACCEPTED_STEP),
        ("a step among walls", walled, ACCEPTED_WALLED_STEP),
        ("`verify --invariants`", checked, ACCEPTED_INVARIANTS),
    ] {
        println!("{work} takes {measured:.0} instructions per unit; {accepted} were accepted");
        if measured > 1.1 * accepted {
            println!("that is over 10% more: find the cause, or accept the count in {}", file!());
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}
