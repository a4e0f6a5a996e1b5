//! A match of up to an hour, and the work that uses both cores.

use std::fs::{self, File};

use reenact::{Game, Recorder, Replay};
use reenact_battle::{Battle, Command, Id, Order, OwnerId};
use reenact_math::{Rng, Vec2};

use crate::Result;
use crate::battles::{self, stock};
use crate::programs::{Bench, Target, run, time_ratio};

const TICKS_A_MINUTE: u32 = 3600;
const SQUADS_AN_ORDER: u32 = 10;
/// From here the two commanders, who stand apart, are told to fight.
const DUEL_TICK: u32 = 8 * TICKS_A_MINUTE;

/// Added to `massed-1000`: health to last an hour, and the commanders.
const EXTRAS: &str = r#"
[[troop]]
name = "consul"
owner = "rome"
kind = "commander"
at = [370, 252]

[[troop]]
name = "suffete"
owner = "carthage"
kind = "commander"
at = [395, 252]

[[stats]]
kind = "archer"
health = 400000

[[stats]]
kind = "spearman"
health = 400000
"#;

/// Records the march as a game's own loop would, with the recorder's defaults. Five times a
/// second, ten squads are sent somewhere, half of the time fighting on the way.
pub fn record(minutes: u32, file: &str) -> Result {
    let setup =
        battles::plan(&(stock("massed-1000")?.replace("width = 160", "width = 400") + EXTRAS))?
            .setup;
    let (mut battle, mut rng, mut events) = (Battle::new(&setup)?, Rng::new(1), Vec::new());
    let mut recorder = Recorder::start(File::create_new(file)?, &setup, &battle)?;
    for tick in 1..=minutes * TICKS_A_MINUTE {
        let mut commands = Vec::new();
        if tick == DUEL_TICK {
            let order = Order::Attack { units: vec![Id(1000)], target: Id(1001), chase: true };
            commands.push(Command { owner: OwnerId(0), order });
        } else if tick % 12 == 0 {
            let first = rng.below(1000 / SQUADS_AN_ORDER) * SQUADS_AN_ORDER;
            let units = (first..first + SQUADS_AN_ORDER).map(Id).collect();
            let to = Vec2::metres(20 + rng.below(120) as i32, 20 + rng.below(465) as i32);
            let order = if tick % 24 == 0 {
                Order::Move { units, to }
            } else {
                Order::AttackMove { units, to }
            };
            commands.push(Command { owner: OwnerId(first / 500), order });
        }
        events.clear();
        recorder.step(&mut battle, &commands, &mut events)?;
    }
    recorder.finish(battle.outcome())?;
    Ok(())
}

pub fn hour(bench: &mut Bench) -> Result {
    let [short, long] =
        [6, 60].map(|minutes| run(bench.child(&format!("march {minutes} march-{minutes}.replay"))));
    let growth = long?.peak_megabytes / short?.peak_megabytes;
    bench.row("Memory when recording an hour, over six minutes", growth, "×", Target::AtMost(1.2));

    let sizes = Replay::open(bench.path("march-60.replay"))?.sizes();
    let bytes = fs::metadata(bench.path("march-60.replay"))?.len();
    let per_tick = (bytes - sizes.commands - sizes.states) as f64 / f64::from(60 * TICKS_A_MINUTE);
    bench.row(
        "File size a tick, beside commands and keyframes",
        per_tick,
        " bytes",
        Target::AtMost(12.0),
    );
    bench.row(
        "File size of an hour of 1,000 units",
        bytes as f64 / 1e6,
        " MB",
        Target::AtMost(6.0),
    );

    battles::play_and_count(bench, "march-60")?;
    let [short, long] =
        [6, 60].map(|minutes| run(bench.reenact(&format!("verify march-{minutes}.replay"))));
    let (short, long) = (short?, long?);
    bench.row(
        "Memory when verifying an hour, over six minutes",
        long.peak_megabytes / short.peak_megabytes,
        "×",
        Target::AtMost(1.2),
    );
    bench.row(
        "`verify` of that hour on two cores, over the bare simulation",
        time_ratio(3, || {
            [bench.reenact("verify march-60.replay"), bench.child("bare march-60.replay")]
        })?,
        "×",
        Target::AtMost(1.2),
    );

    // The tick before a keyframe is the farthest from one.
    let keyframes: Vec<u32> =
        Replay::open(bench.path("march-60.replay"))?.stored_ticks(1..).collect();
    let seek =
        |tick: u32| bench.reenact(&format!("state march-60.replay --json --tick {}", tick - 1));
    let seeks = keyframes
        .into_iter()
        .map(|tick| Ok((run(seek(tick))?.seconds, tick)))
        .collect::<Result<Vec<_>>>()?;
    let (_, slowest) =
        seeks.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("there are keyframes")?;
    let ratio =
        time_ratio(3, || [bench.reenact("verify march-60.replay --jobs 1"), seek(slowest)])?;
    bench.row(
        "Playing that hour through on one core, over the slowest seek",
        ratio,
        "×",
        Target::AtLeast(50.0),
    );
    Ok(())
}

pub fn page(bench: &mut Bench) -> Result {
    run(bench.child("march 10 to-view.replay"))?;
    run(bench.reenact("view to-view.replay -o page.html"))?;
    let megabytes = fs::metadata(bench.path("page.html"))?.len() as f64 / 1e6;
    bench.row("The viewer's page for ten minutes", megabytes, " MB", Target::AtMost(25.0));
    Ok(())
}

pub fn two_cores(bench: &mut Bench) -> Result {
    battles::record(bench, "massed-1000", &stock("massed-1000")?)?;
    fs::create_dir(bench.path("folder"))?;
    for copy in 0..12 {
        fs::copy(bench.path("massed-1000.replay"), bench.path(&format!("folder/{copy}.replay")))?;
    }
    for (work, line) in [
        ("`verify` of a folder", "verify folder"),
        ("`fuzz`", "fuzz --game battle --seed 1 --cases 1500"),
        ("`balance`", "balance rome-meets-carthage --seeds 100"),
    ] {
        let pair = || [1, 2].map(|jobs| bench.reenact(&format!("{line} --jobs {jobs}")));
        bench.row(
            &format!("Speed of {work} on two cores, over one"),
            time_ratio(9, pair)?,
            "×",
            Target::AtLeast(1.8),
        );
    }
    Ok(())
}
