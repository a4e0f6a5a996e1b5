//! The rules of `arena`. Each test reads: these fighters, these orders, this result.

mod attacks;
mod cues;
mod deaths;
mod files;
mod projectiles;
mod reactions;
mod ring;
mod targeting;

use std::borrow::Borrow;

use reenact::scenario::{ScenarioError, Source, Variation};
use reenact::{Game, Plan, Scenarios};
use reenact_arena::{Arena, Event, Fighter, FighterId, Hit, Refusal, State};

/// A `dummy` takes orders and a lot of damage. Its `jab` is out for the tick of its order only.
const FIELD: &str = r#"
game = "arena"
map = { width = 40, height = 40 }
moves.jab = { like = "bite", windup_ticks = 1, active_ticks = 1, duration_ticks = 1, damage = 10, poise_damage = 0 }
kinds.dummy = { like = "skirmisher", health = 1000, poise = 1000, moves = ["jab", "x"] }
"#;

struct Match {
    /// After each tick, from tick 0.
    games: Vec<Arena>,
    events: Vec<(u32, Event)>,
}

fn load(text: &str) -> Result<Plan<Arena>, ScenarioError> {
    Ok(Arena::load(&Source::new("test.toml", text), Variation::default())?.plan)
}

fn run(mut plan: Plan<Arena>) -> Match {
    let mut game = Arena::new(&plan.setup).unwrap();
    let mut played = Match { games: vec![game.clone()], events: Vec::new() };
    for tick in 1..=plan.ticks {
        let commands = (plan.driver)(&game, tick);
        played.events.extend(reenact::step(&mut game, &commands).into_iter().map(|it| (tick, it)));
        played.games.push(game.clone());
        if game.is_over() {
            break;
        }
    }
    played
}

/// Fighters are `NAME KIND X Y FACING [keys]`. A name's first letter makes it a player with a
/// sword (`p`), an enemy that takes orders (`e`), one that the rules play (`a`) or neutral.
/// Orders are `TICK NAME keys`. `content` may define the move `x`.
fn scenario(seconds: u32, content: &str, fighters: &[&str], orders: &[&str]) -> String {
    let spare = if content.contains("moves.x ") { "" } else { "moves.x = { like = 'bite' }" };
    let mut text = format!("seconds = {seconds}{FIELD}{spare}\n{content}\nfighter = [\n");
    for fighter in fighters {
        let words: Vec<_> = fighter.splitn(6, ' ').collect();
        let [name, kind, x, y, facing, ref keys @ ..] = words[..] else { panic!("{fighter}") };
        let role = match &name[..1] {
            "p" => "'players', right = 'sword'",
            "e" => "'enemies', ai = false",
            "a" => "'enemies'",
            _ => "'neutral'",
        };
        let keys = keys.first().map_or(String::new(), |keys| format!(", {keys}"));
        text += &format!(
            "{{ name = '{name}', kind = '{kind}', at = [{x}, {y}], facing = {facing}, faction = {role}{keys} }},\n"
        );
    }
    let orders = orders.iter().map(|order| {
        let (tick, rest) = order.split_once(' ').unwrap();
        let (who, keys) = rest.split_once(' ').unwrap();
        format!("{{ tick = {tick}, who = '{who}', {keys} }},\n")
    });
    format!("{text}]\norder = [\n{}]", String::from_iter(orders))
}

fn play(seconds: u32, content: &str, fighters: &[&str], orders: &[&str]) -> Match {
    run(load(&scenario(seconds, content, fighters, orders)).unwrap())
}

/// The move `x`: a jab with other `keys`.
fn jab(keys: &str) -> String {
    format!("moves.x = {{ like = 'bite', windup_ticks = 1, duration_ticks = 1, {keys} }}\n")
}

impl Match {
    fn at(&self, tick: usize, index: usize) -> &Fighter {
        &self.games[tick].fighters()[index]
    }

    fn end(&self, index: usize) -> &Fighter {
        self.at(self.games.len() - 1, index)
    }

    fn state(&self, tick: usize) -> State {
        self.games[tick].state().borrow().clone()
    }

    fn each<T>(&self, pick: impl Fn(Event) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(|&(_, event)| pick(event)).collect()
    }

    /// The ticks of the events whose `Debug` form starts with `start`.
    fn when(&self, start: &str) -> Vec<u32> {
        let found = self.events.iter().filter(|it| format!("{:?}", it.1).starts_with(start));
        found.map(|it| it.0).collect()
    }

    fn hits_on(&self, victim: u16) -> Vec<Hit> {
        self.each(|event| match event {
            Event::Hit(hit) if hit.victim == FighterId(victim) => Some(hit),
            _ => None,
        })
    }

    fn damage_to(&self, victim: u16) -> Vec<u32> {
        self.hits_on(victim).iter().map(|hit| hit.damage).collect()
    }

    fn refusals(&self) -> Vec<Refusal> {
        self.each(|it| if let Event::Refused { reason, .. } = it { Some(reason) } else { None })
    }
}
