//! reenact's command line for a game that lives in `bevy_ecs`. Try `record meadow -o a.replay`.

mod boundary;
mod world;

use std::process::ExitCode;

use reenact::cli::Cli;
use reenact::scenario::{Scenario, ScenarioError, Source, Variation};
use reenact::{Kit, Plan, Scenarios};

use crate::boundary::{Pinball, Throw};

const MEADOW: &str = "# A ball every half second, for twenty seconds.\nlevel = \"meadow\"\n";

impl Scenarios for Pinball {
    fn load(source: &Source, variation: Variation) -> Result<Scenario<Self>, ScenarioError> {
        let spin = (variation.seed.unwrap_or(1) % 100) as f32 / 10.0;
        let thrower = move |_: &Pinball, tick: u32| {
            let velocity = [(tick % 7) as f32 + spin, 4.0 - (tick % 11) as f32];
            tick.is_multiple_of(30)
                .then_some(Throw { from: [3.5, 3.5], velocity })
                .into_iter()
                .collect()
        };
        Ok(Scenario::new(Plan::new(source.parse()?, 1200, thrower)))
    }
}

fn kit() -> Kit<Pinball> {
    Kit::new().with_scenarios()
}

fn main() -> ExitCode {
    Cli::new().game(kit()).stock_scenarios(&[("meadow", MEADOW)]).run()
}

#[test]
fn a_world_records_seeks_and_passes_an_audit() {
    let scenario = kit().load(&Source::new("meadow", MEADOW), Variation::default()).unwrap();
    let replay = scenario.plan.record().unwrap();
    assert_eq!(replay.header().assets[0].name, "meadow.level");

    // Some balls have been despawned and some have not, so storage order has been disturbed.
    let last = replay.stored_state(1200).unwrap().unwrap().value().unwrap();
    assert!((2..40).contains(&last.field("balls").unwrap().clone().into_items().len()));
    let report = kit().assert_audit(&replay);
    assert!(
        report
            .checks
            .iter()
            .any(|check| check.name == "restore" && check.result == reenact::CheckResult::Passed)
    );
    reenact::Player::<Pinball>::new(&replay).unwrap().seek(777).unwrap();
}
