//! The rules of `tactics`. Each test reads: these formations, these orders, this result.

mod files;
mod melee;
mod movement;
mod ranged;

use reenact::scenario::{ScenarioError, Source, Variation};
use reenact::{Game, Plan, Scenarios};
use reenact_tactics::{Event, Formation, Line, Refusal, Tactics};

/// `wall` never falls and never strikes; `bow` and `bolt` never miss.
const FIELD: &str = r#"
game = "tactics"
map = { width = 12, height = 12 }
side = [{ name = "red" }, { name = "blue" }]
kinds.wall = { like = "knight", health = 1000, attack = {} }
kinds.bow = { like = "archer", extra_attacks = 9, missile = { flight = "arcing", range = 4, hit_percent = 100, damage = { pierce = 1 } } }
kinds.bolt = { like = "archer", extra_attacks = 9, missile = { flight = "direct", range = 9, hit_percent = 100, damage = { pierce = 1 } } }
"#;

/// A name whose first letter is that of its side, a south-west cell, and rows apart by `/`.
type Placed<'a> = (&'a str, [i32; 2], &'a str);

struct Match {
    game: Tactics,
    events: Vec<Event>,
}

fn load(text: &str) -> Result<Plan<Tactics>, ScenarioError> {
    Ok(Tactics::load(&Source::new("test.toml", text), Variation::default())?.plan)
}

fn run(mut plan: Plan<Tactics>) -> Match {
    let (mut game, mut events) = (Tactics::new(&plan.setup).unwrap(), Vec::new());
    for tick in 1..=plan.ticks {
        let commands = (plan.driver)(&game, tick);
        events.extend(reenact::step(&mut game, &commands));
    }
    Match { game, events }
}

/// One order a tick, each `FORMATION keys`; an empty one lets a tick pass.
fn scenario(content: &str, formations: &[Placed], orders: &[&str]) -> String {
    let formations = formations.iter().map(|(name, at, rows)| {
        let side = if name.starts_with('r') { "red" } else { "blue" };
        let rows: Vec<_> = rows.split('/').collect();
        format!("{{ name = '{name}', side = '{side}', at = {at:?}, rows = {rows:?} }},\n")
    });
    let scripted = (1..).zip(orders).filter_map(|(tick, order)| {
        let (name, keys) = order.split_once(' ')?;
        Some(format!("{{ tick = {tick}, formation = '{name}', {keys} }},\n"))
    });
    let (formations, scripted) = (String::from_iter(formations), String::from_iter(scripted));
    let ticks = orders.len();
    format!("ticks = {ticks}{FIELD}{content}\nformation = [\n{formations}]\norder = [\n{scripted}]")
}

fn play(content: &str, formations: &[Placed], orders: &[&str]) -> Match {
    run(load(&scenario(content, formations, orders)).unwrap())
}

impl Match {
    fn formation(&self, index: usize) -> &Formation {
        &self.game.formations()[index]
    }

    fn cells(&self, index: usize) -> Vec<[i32; 2]> {
        self.formation(index).units.iter().map(|unit| [unit.cell.x, unit.cell.y]).collect()
    }

    /// How many units a formation has left, and the defence of one of its lines.
    fn standing(&self, index: usize, line: Line) -> (usize, u32) {
        (self.formation(index).units.len(), self.formation(index).defence(line))
    }

    fn refusals(&self) -> Vec<Refusal> {
        let reason = |event: &Event| match event {
            Event::Refused { reason, .. } => Some(*reason),
            _ => None,
        };
        self.events.iter().filter_map(reason).collect()
    }
}
