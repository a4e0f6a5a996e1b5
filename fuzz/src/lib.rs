//! What the targets for the readers do. The games' targets are one call into the library.

mod forgery;
mod loose;

use reenact::scenario::{CommandLines, Source, Variation};
use reenact::{Error, Game, Kit};

pub use self::forgery::Forgery;

const TICKS: u32 = 20;

/// Gives `text` to every game as a scenario.
pub fn read_scenario(text: &str) {
    let source = Source::new("fuzz.toml", text);
    play_scenario(&reenact_battle::kit(), &source);
    play_scenario(&reenact_arena::kit(), &source);
    play_scenario(&reenact_tactics::kit(), &source);
    play_scenario(&reenact_mud::kit(), &source);
}

fn play_scenario<G: Game>(kit: &Kit<G>, source: &Source) {
    for swap_sides in [false, true] {
        let mut plan = match kit.load(source, Variation { seed: None, swap_sides }) {
            Ok(scenario) => scenario.plan,
            Err(Error::Scenario(_)) => return,
            Err(other) => panic!("an error with no line: {other}"),
        };
        let mut game = G::new(&plan.setup).expect("a wrong scenario must be refused with its line");
        for tick in 1..=plan.ticks.min(TICKS) {
            let commands = (plan.driver)(&game, tick);
            reenact::step(&mut game, &commands);
        }
    }
}

/// Gives `bytes` to a battle as JSON Lines.
pub fn read_commands(mut bytes: &[u8]) {
    let Ok(ticks) = (CommandLines { name: "fuzz.jsonl", text: &mut bytes }).read() else { return };
    let source = Source::new("siege", include_str!("../../corpus/scenarios/siege.toml"));
    let scenario =
        reenact_battle::kit().load(&source, Variation::default()).expect("it is a stock scenario");
    let mut battle =
        reenact_battle::Battle::new(&scenario.plan.setup).expect("it is a stock scenario");
    for commands in ticks.values().map(Vec::as_slice).chain([&[][..]; TICKS as usize]) {
        reenact::step(&mut battle, commands);
    }
}
