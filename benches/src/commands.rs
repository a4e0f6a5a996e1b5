//! What the other commands cost beside `verify`, as a user waits for them.

use std::fs;

use crate::Result;
use crate::programs::{Bench, Target, median, run, run_expecting};

const PAIRS: usize = 3;
/// One pause of 1.01 seconds, and six of a twentieth of that.
const AUDIT_WAITS_SECONDS: f64 = 1.01 * 1.3;

/// The median of the first command's time, less its waits, over that of the second.
fn ratio(bench: &Bench, [line, base]: [&str; 2], code: i32, waits: f64) -> Result<f64> {
    let pair = |_| {
        let mut command = bench.reenact(line);
        command.stderr(std::process::Stdio::null());
        Ok((run_expecting(code, command)?.seconds - waits) / run(bench.reenact(base))?.seconds)
    };
    Ok(median((0..PAIRS).map(pair).collect::<Result<_>>()?))
}

pub fn beside_verify(bench: &mut Bench) -> Result {
    for name in ["siege", "massed-1000"] {
        run(bench.reenact(&format!("record {name} -o a.replay --force")))?;
        run(bench.reenact(&format!("record {name} -o dense.replay --keyframe-every 1 --force")))?;
        let over = |line, code, waits| ratio(bench, [line, "verify a.replay"], code, waits);
        let row = |work: &str, ratio, target| {
            bench.row(&format!("{work} of `{name}`, over `verify`"), ratio, "×", target);
        };
        let audit = over("audit a.replay", 0, AUDIT_WAITS_SECONDS)?;
        row("`audit`, beside its pauses,", audit, Target::AtMost(12.0));
        let invariants = over("verify a.replay --invariants", 0, 0.0)? - 1.0;
        let view = over("view a.replay -o a.html --force", 0, 0.0)? - invariants;
        row("`view`, beside its invariants,", view, Target::AtMost(6.0));
        for line in ["watch a.replay units[17].health", "watch a.replay units[].health"] {
            row(&format!("`{line}`"), over(line, 0, 0.0)?, Target::AtMost(2.0));
        }
        let shrink = over("shrink a.replay -o b.replay", 2, 0.0)?;
        row("`shrink`, with nothing to find,", shrink, Target::None);
        row(
            "`verify`, with a state at every tick,",
            over("verify dense.replay", 0, 0.0)?,
            Target::None,
        );
    }

    fs::create_dir(bench.path("peers"))?;
    for file in 0..200 {
        let seed = file / 4;
        let record = format!("record border-clash --seed {seed} --label match={seed}");
        run(bench.reenact(&format!("{record} -o peers/{file}.replay")))?;
    }
    let triage = ratio(bench, ["triage peers", "verify peers"], 0, 0.0)?;
    bench.row("`triage` of 50 matches of 4 peers, over `verify`", triage, "×", Target::AtMost(2.0));
    Ok(())
}
