use reenact::scenario::{Scenario, ScenarioError, Source, Variation};
use reenact::{Plan, Scenarios};

use crate::game::{Brawl, Command};

impl Scenarios for Brawl {
    fn load(source: &Source, _: Variation) -> Result<Scenario<Self>, ScenarioError> {
        let bot = |_: &Brawl, tick: u32| vec![Command::Swing { id: tick % 3 }];
        Ok(Scenario::new(Plan::new(source.parse()?, 600, bot)))
    }
}
