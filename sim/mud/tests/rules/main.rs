//! The rules of `mud`. Each test reads: these beings, these orders, this log.

mod bodies;
mod enemies;
mod files;
mod rounds;

use reenact::scenario::{ScenarioError, Source, Variation};
use reenact::{Game, Plan, Scenarios};
use reenact_mud::{Being, Event, Mud, describe};

/// Two rooms, a `brute` whose one attack always lands, and a `dummy` that has none.
const WORLD: &str = r#"
game = "mud"
room = [{ name = "hall", exits = ["yard"] }, { name = "yard" }, { name = "vault" }]
kinds.brute = { like = "dragon", health = 9000, attacks = [{ name = "fist", to_hit = 900, penetration = 10, damage_type = "slash", use_percent = 100 }], locations = [{ name = "hide", hit_percent = 100 }] }
kinds.dummy = { like = "dragon", health = 60000, attacks = [], locations = [{ name = "hide", hit_percent = 100 }] }
"#;

struct Match {
    mud: Mud,
    events: Vec<(u32, Event)>,
}

fn load(text: &str) -> Result<Plan<Mud>, ScenarioError> {
    Ok(Mud::load(&Source::new("test.toml", text), Variation::default())?.plan)
}

fn run(mut plan: Plan<Mud>) -> Match {
    let mut played = Match { mud: Mud::new(&plan.setup).unwrap(), events: Vec::new() };
    for tick in 1..=plan.ticks {
        let commands = (plan.driver)(&played.mud, tick);
        let events = reenact::step(&mut played.mud, &commands);
        played.events.extend(events.into_iter().map(|event| (tick, event)));
    }
    played
}

/// `beings` are `NAME KIND [, more keys]`, and `orders` are `HEARTBEAT WHO key = value`.
fn scenario(heartbeats: u32, content: &str, beings: &[&str], orders: &[&str]) -> String {
    let mut text = format!("heartbeats = {heartbeats}{WORLD}{content}\nbeing = [\n");
    for being in beings {
        let (head, rest) = being.split_at(being.find(',').unwrap_or(being.len()));
        let (name, kind) = head.split_once(' ').unwrap();
        text += &format!("{{ name = '{name}', kind = '{kind}'{rest} }},\n");
    }
    text += "]\norder = [\n";
    for order in orders {
        let [heartbeat, who, rest] = order.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!() };
        text += &format!("{{ heartbeat = {heartbeat}, who = '{who}', {rest} }},\n");
    }
    text + "]\n"
}

fn play(heartbeats: u32, content: &str, beings: &[&str], orders: &[&str]) -> Match {
    run(load(&scenario(heartbeats, content, beings, orders)).unwrap())
}

impl Match {
    /// The heartbeat of each line of the log that contains `words`.
    fn when(&self, words: &str) -> Vec<u32> {
        let lines = self.events.iter().filter(|(_, it)| describe(&self.mud, it).contains(words));
        lines.map(|(heartbeat, _)| *heartbeat).collect()
    }

    fn count(&self, words: &str) -> usize {
        self.when(words).len()
    }

    fn being(&self, index: usize) -> &Being {
        &self.mud.beings()[index]
    }

    /// The least and the most damage of any hit by the first being.
    fn damage(&self) -> (u16, u16) {
        let dealt = self.events.iter().filter_map(|(_, event)| match event {
            Event::Hit { who, damage, .. } if who.0 == 0 => Some(*damage),
            _ => None,
        });
        (dealt.clone().min().unwrap(), dealt.max().unwrap())
    }
}
