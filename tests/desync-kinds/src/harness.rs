//! The game's scenarios, its one invariant and its generator.

use reenact::arbitrary::{self, Unstructured};
use reenact::scenario::{Scenario, ScenarioError, Source, Variation};
use reenact::{Entity, Findings, Generate, Invariant, Invariants, Plan, Scenarios, Stepped};
use serde::Deserialize;

use crate::{Command, Edition, Raid, Setup, has_fault};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    units: u32,
    ticks: u32,
    /// Looted at tick 1.
    gold: Option<u64>,
}

fn damage_in_the_data_files() -> i32 {
    if has_fault("changed-statistic") { 9 } else { 7 }
}

/// A scenario has no bots: tests give the commands.
impl<E: Edition> Scenarios for Raid<E> {
    fn load(source: &Source, _: Variation) -> Result<Scenario<Self>, ScenarioError> {
        let File { units, ticks, gold } = source.parse()?;
        let plan = Plan::new(
            Setup { units, damage: damage_in_the_data_files() },
            ticks,
            move |raid: &Self, tick| {
                // As a game's main loop draws between ticks.
                raid.draw();
                gold.filter(|_| tick == 1).and_then(E::loot).into_iter().collect()
            },
        );
        Ok(Scenario::new(plan))
    }

    fn use_current_content(setup: &mut Setup) {
        setup.damage = damage_in_the_data_files();
    }
}

impl Invariants for Raid {
    const INVARIANTS: &'static [Invariant] =
        &[Invariant { name: "no-overheal", situations: &["healed"] }];
    type Checker = ();

    fn checker(_: &Setup, raid: &Self) {
        raid.panic_if_unlucky("panic-in-checker");
    }

    fn check((): &mut (), tick: &Stepped<'_, Self>, findings: &mut Findings) {
        let heals = tick.commands.iter().any(|command| matches!(command, Command::Heal(_)));
        if heals && !has_fault("unreachable-situation") {
            findings.reached(if has_fault("misspelt-situation") { "heald" } else { "healed" });
        }
        for unit in tick.game.units.iter().filter(|unit| unit.health > 100) {
            findings.broken(
                "no-overheal",
                [Entity::new("units", unit.id)],
                format!("it has {} health", unit.health),
            );
        }
    }
}

impl Generate for Raid {
    fn generate(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Plan<Self>> {
        let setup = Setup { units: bytes.int_in_range(1..=6)?, damage: 7 };
        let mut commands = Vec::new();
        for _ in 0..20 {
            let heal = if has_fault("timid-generator") {
                Command::Roll
            } else {
                Command::Heal(bytes.int_in_range(0..=6)?)
            };
            commands.push(*bytes.choose(&[
                Command::Strike,
                heal,
                Command::March,
                Command::Gate { open: false },
            ])?);
        }
        Ok(Plan::new(setup, 30, move |_, _| commands.pop().into_iter().collect()))
    }

    fn part_count(setup: &Setup) -> usize {
        setup.units as usize
    }

    fn remove_parts(case: &mut reenact::Case<Self>, parts: std::ops::Range<usize>) {
        case.setup.units -= parts.len() as u32;
    }
}
