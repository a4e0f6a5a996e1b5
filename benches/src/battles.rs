//! The battles that are measured, and the proof that each was a real fight.

use std::fmt::Write;

use reenact::scenario::{Source, Variation};
use reenact::{Game, Plan, Replay, Step};
use reenact_battle::{Battle, Command, Event, Setup};
use serde_json::json;

use crate::Result;
use crate::programs::{Bench, run};

/// The text of a scenario in the corpus.
pub fn stock(name: &str) -> Result<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/scenarios");
    Ok(std::fs::read_to_string(format!("{folder}/{name}.toml"))?)
}

#[derive(Clone, Copy, Default)]
pub struct Fight {
    pub units: u64,
    pub ticks: u64,
    pub blows: u64,
    pub arrows: u64,
    pub deaths: u64,
}

/// A recording with its commands read, so that playing it is nothing but steps.
pub struct Loaded {
    pub setup: Setup,
    pub ticks: Vec<Vec<Command>>,
}

impl Loaded {
    pub fn open(file: impl AsRef<std::path::Path>) -> Result<Self> {
        let replay = Replay::open(file)?;
        let ticks =
            replay.ticks().map(|tick| tick?.read_commands()).collect::<reenact::Result<_>>()?;
        Ok(Self { setup: replay.setup().read()?, ticks })
    }
}

pub fn plan(text: &str) -> Result<Plan<Battle>> {
    Ok(reenact_battle::kit().load(&Source::new("benchmark", text), Variation::default())?.plan)
}

/// Records a scenario as `NAME.replay`, unless that was done.
pub fn record(bench: &mut Bench, name: &str, text: &str) -> Result<Fight> {
    if !bench.fights.contains_key(name) {
        std::fs::write(bench.path(&format!("{name}.toml")), text)?;
        run(bench.reenact(&format!("record {name}.toml -o {name}.replay")))?;
        play_and_count(bench, name)?;
    }
    Ok(bench.fights[name])
}

/// Plays `NAME.replay` with no hashing, and notes its fight.
pub fn play_and_count(bench: &mut Bench, name: &str) -> Result {
    let bare = run(bench.child(&format!("bare {name}.replay")))?;
    let [units, ticks, blows, arrows, deaths] = serde_json::from_str(&bare.out)?;
    bench.fights.insert(name.to_owned(), Fight { units, ticks, blows, arrows, deaths });
    Ok(())
}

pub fn play_bare(file: &str) -> Result {
    let Loaded { setup, ticks } = Loaded::open(file)?;
    let mut battle = Battle::new(&setup)?;
    let (mut events, mut fight) = (Vec::new(), Fight::default());
    for commands in &ticks {
        counted_step(&mut battle, commands, &mut events);
        for event in &events {
            match event {
                Event::Damage(damage) if damage.how.is_missile() => fight.arrows += 1,
                Event::Damage(_) => fight.blows += 1,
                Event::Died { .. } => fight.deaths += 1,
                _ => {}
            }
        }
    }
    println!(
        "{}",
        json!([setup.units.len(), ticks.len(), fight.blows, fight.arrows, fight.deaths])
    );
    Ok(())
}

/// callgrind counts what runs inside this function.
#[inline(never)]
pub fn counted_step(battle: &mut Battle, commands: &[Command], events: &mut Vec<Event>) {
    events.clear();
    battle.step(commands, &mut Step::new(events));
}

/// `massed-10000` ten times over, each 160 m further east.
pub fn massed_100000() -> Result<String> {
    let one = stock("massed-10000")?;
    let (head, troops) = one.split_at(one.find("[[troop]]").ok_or("it has troops")?);
    let mut text = head.replace("width = 160", "width = 1600");
    for (copy, line) in (0..10).flat_map(|copy| troops.lines().map(move |line| (copy, line))) {
        match (
            line.strip_prefix("at = [").and_then(|at| at.split_once(',')),
            line.strip_prefix("name = \""),
        ) {
            (Some((x, rest)), _) => {
                writeln!(text, "at = [{},{rest}", x.parse::<u32>()? + 160 * copy)?
            }
            (_, Some(name)) => writeln!(text, "name = \"{copy}-{name}")?,
            _ => writeln!(text, "{line}")?,
        }
    }
    Ok(text)
}

/// 1,000 squads outside a walled town of 36 houses, with a commander inside, and one order.
pub fn town(gate_open: bool, order: &str) -> Result<String> {
    let mut text = format!(
        r#"game = "battle"
        seconds = 120
        map = {{ width = 560, height = 400 }}
        owner = [{{ name = "rome", nation = "rome" }}, {{ name = "carthage", nation = "carthage" }}]
        troop = [
            {{ name = "host", owner = "rome", kind = "spearman", count = 1000, ranks = 25, at = [220, 200] }},
            {{ name = "lord", owner = "carthage", kind = "commander", at = [520, 330] }},
        ]
        order = [{{ second = 1, owner = "rome", {order} }}]
        structure = [
            {{ kind = "gate", from = [240, 196], to = [240, 204], open = {gate_open} }},
        "#
    );
    let corners = [[240, 204], [240, 350], [540, 350], [540, 50], [240, 50], [240, 196]];
    for side in corners.windows(2) {
        writeln!(text, "{{ kind = \"wall\", from = {:?}, to = {:?} }},", side[0], side[1])?;
    }
    for house in 0..36 {
        writeln!(
            text,
            "{{ kind = \"house\", at = [{}, {}] }},",
            270 + house % 6 * 45,
            80 + house / 6 * 45
        )?;
    }
    Ok(text + "]")
}
