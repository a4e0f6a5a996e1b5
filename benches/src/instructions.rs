//! Instruction counts, which do not depend on what else the machine is doing.

use std::process::{Command, ExitCode};

use crate::Result;
use crate::battles::{self, stock};
use crate::programs::{Bench, Target, run};

/// The step's instructions per unit per tick on `massed-1000`, on x86_64, when last accepted.
const ACCEPTED_STEP: f64 = 1160.0;

fn count(bench: &Bench, flags: &str, program: &Command) -> Result<f64> {
    let mut valgrind = bench.command(
        "valgrind".into(),
        &format!("-q --tool=callgrind --callgrind-out-file=callgrind.out {flags}"),
    );
    valgrind.arg(program.get_program()).args(program.get_args());
    run(valgrind)?;
    let profile = std::fs::read_to_string(bench.path("callgrind.out"))?;
    let total: f64 = profile
        .lines()
        .find_map(|line| line.strip_prefix("summary: "))
        .ok_or("callgrind gave no total")?
        .parse()?;
    if total > 0.0 { Ok(total) } else { Err("callgrind counted nothing".into()) }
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
        &bench.reenact("verify massed-1000.replay --jobs 1"),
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
    let step = step_per_unit(&mut Bench::new()?, "massed-1000", &stock("massed-1000")?)?;
    println!("a battle step takes {step:.0} instructions per unit; {ACCEPTED_STEP} were accepted");
    if step <= 1.1 * ACCEPTED_STEP {
        return Ok(ExitCode::SUCCESS);
    }
    println!("that is over 10% more: find the cause, or raise ACCEPTED_STEP in {}", file!());
    Ok(ExitCode::FAILURE)
}
