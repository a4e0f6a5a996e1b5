//! What recording costs a game, beside the `tickwise` crate hashing the same state every tick.

use std::io;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use reenact::{Game, Recorder, Replay};
use reenact_battle::{Battle, Command, State};
use tickwise::serde_probe::SerdeProbe;

use crate::Result;
use crate::battles::{self, Loaded, counted_step, stock};
use crate::programs::{Bench, Target, median};

/// Plays the match, and gives the time spent in `record`, which is called after each step.
fn time_in(
    loaded: &Loaded,
    mut record: impl FnMut(u64, &[Command], &State) -> Result,
) -> Result<Duration> {
    let (mut battle, mut events, mut spent) =
        (Battle::new(&loaded.setup)?, Vec::new(), Duration::ZERO);
    for (tick, commands) in (0..).zip(&loaded.ticks) {
        counted_step(&mut battle, commands, &mut events);
        let began = Instant::now();
        record(tick, commands, battle.state())?;
        spent += began.elapsed();
    }
    Ok(spent)
}

fn tickwise(loaded: &Loaded) -> Result<Duration> {
    // Its light hash is then the whole state, and a full one on top would count that twice.
    let config = tickwise::RecorderConfig { full_hash_interval: 0, ..Default::default() };
    let mut recorder = tickwise::Recorder::new(io::sink(), config)?;
    time_in(loaded, |tick, commands, state| {
        Ok(recorder.record_tick_typed(tick, commands, &SerdeProbe::new(state))?)
    })
}

fn on_one_thread(
    loaded: &Loaded,
    mut recorder: Recorder<Battle, impl io::Write>,
) -> Result<Duration> {
    time_in(loaded, |_, commands, state| {
        Ok(recorder.before_step(commands).and(recorder.after_step(state).map(drop))?)
    })
}

/// The time on the game's thread, and the CPU time on the other.
fn in_background(loaded: &Loaded) -> Result<(Duration, Duration)> {
    let mut recorder = Recorder::start(io::sink(), &loaded.setup, &Battle::new(&loaded.setup)?)?
        .in_background()?;
    let (process, this_thread) = (ProcessTime::now(), ThreadTime::now());
    let own = time_in(loaded, |_, commands, state| {
        recorder.before_step(commands);
        Ok(recorder.after_step(state)?)
    })?;
    recorder.finish(None)?;
    Ok((own, process.elapsed().saturating_sub(this_thread.elapsed())))
}

pub fn beside_tickwise(bench: &mut Bench) -> Result {
    for (name, text, units) in [
        ("massed-1000", &stock("massed-1000")?, "1,000"),
        ("massed-10000", &stock("massed-10000")?, "10,000"),
    ] {
        battles::record(bench, name, text)?;
        let loaded = Loaded::open(bench.path(&format!("{name}.replay")))?;
        let (battle, mut ratios) = (Battle::new(&loaded.setup)?, [const { Vec::new() }; 3]);
        for _ in 0..9 {
            let theirs = tickwise(&loaded)?;
            let plain =
                on_one_thread(&loaded, Recorder::start(io::sink(), &loaded.setup, &battle)?)?;
            let (own, other) = in_background(&loaded)?;
            for (ratios, ours) in ratios.iter_mut().zip([plain, own, own + other]) {
                ratios.push(ours.div_duration_f64(theirs));
            }
        }
        let ways = [
            ("on one thread", 0.4),
            ("in the background, the game's thread", 0.18),
            ("in the background, all CPU", 0.7),
        ];
        for ((way, target), ratios) in ways.into_iter().zip(ratios) {
            bench.row(
                &format!("Recording {units} units, over tickwise: {way}"),
                median(ratios),
                "×",
                Target::AtMost(target),
            );
        }
        let replay = Replay::open(bench.path(&format!("{name}.replay")))?;
        let bytes = replay.sizes().hashes as f64 / f64::from(replay.last_tick());
        bench.row(
            &format!("Hashes and digests of {units} units, a tick"),
            bytes,
            " bytes",
            Target::AtMost(12.0),
        );
    }
    Ok(())
}
