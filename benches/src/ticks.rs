//! The slowest tick when a whole army asks for a route at once.

use std::time::Instant;

use reenact::Game;
use reenact_battle::Battle;

use crate::Result;
use crate::battles::{self, Loaded, counted_step, stock};
use crate::programs::{Bench, Target};

/// Each tick's least time over several plays, so that no interruption counts as a slow tick.
fn tick_seconds(bench: &mut Bench, name: &str, text: &str) -> Result<(Vec<f64>, Battle)> {
    battles::record(bench, name, text)?;
    let Loaded { setup, ticks } = Loaded::open(bench.path(&format!("{name}.replay")))?;
    let (mut least, mut events) = (vec![f64::MAX; ticks.len()], Vec::new());
    let mut battle = Battle::new(&setup)?;
    for _ in 0..3 {
        battle = Battle::new(&setup)?;
        for (commands, least) in ticks.iter().zip(&mut least) {
            let began = Instant::now();
            counted_step(&mut battle, commands, &mut events);
            *least = least.min(began.elapsed().as_secs_f64());
        }
    }
    Ok((least, battle))
}

pub fn slowest(bench: &mut Bench) -> Result {
    let (massed, _) = tick_seconds(bench, "massed-1000", &stock("massed-1000")?)?;
    let mean = massed.iter().sum::<f64>() / massed.len() as f64;
    for (name, work, open, order) in [
        ("gate", "through one gate", true, r#"move = { units = "host", to = [390, 200] }"#),
        (
            "unreachable",
            "to an unreachable target",
            false,
            r#"attack = { units = "host", target = "lord" }"#,
        ),
    ] {
        let (seconds, battle) = tick_seconds(bench, name, &battles::town(open, order)?)?;
        let slowest = seconds.into_iter().fold(0.0, f64::max);
        let units = &battle.state().units[..1000];
        let inside =
            units.iter().filter(|unit| unit.position.x > reenact_math::Length(240_000)).count();
        let work = format!(
            "Slowest tick of 1,000 units ordered {work} ({inside} got in), over `massed-1000`'s mean"
        );
        bench.row(&work, slowest / mean, "×", Target::AtMost(10.0));
    }
    Ok(())
}
