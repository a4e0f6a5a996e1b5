//! Plays a scenario that is written a line to a table.
//!
//! | Line | Is |
//! |---|---|
//! | `rome archer a at=[5,5]` | A group: owner (`nobody` for none), kind, name, other keys |
//! | `2.5 rome attack units=a target=b` | An order: second, owner, command, its keys |
//! | `hill …`, `stats …` | Those tables |
//!
//! The map is 100 m square. `ally` is a bot-owned Roman on the team of `rome`; `carthage` and `undead` are not.

use reenact::scenario::{Source, Variation};
use reenact::{Findings, Game, Invariants, Plan, Scenarios, Step, Stepped};
use reenact_battle::{Battle, Damage, Event, Id, Kind, Reason, STAGES, State, Unit};
use reenact_math::{Length, Vec2};

const HEADER: &str = r#"game = "battle"
map = { width = 100, height = 100 }
owner = [
  { name = "rome", nation = "rome" },
  { name = "carthage", nation = "carthage" },
  { name = "ally", nation = "rome", team = "rome", ai = true }, { name = "undead", nation = "undead" },
]
"#;

fn keys(words: &[&str], separator: &str) -> String {
    let key = |word: &&str| match word.split_once('=').expect("key=value") {
        (_, "true" | "false") => word.to_string(),
        (key, name) if name.starts_with(char::is_alphabetic) => format!("{key}=\"{name}\""),
        _ => word.to_string(),
    };
    words.iter().map(key).collect::<Vec<_>>().join(separator)
}

fn table(line: &str) -> String {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [name @ ("hill" | "stats"), ref rest @ ..] => format!("[[{name}]]\n{}\n", keys(rest, "\n")),
        [second, owner, command, ref rest @ ..] if second.starts_with(char::is_numeric) => {
            let rest = keys(rest, ",");
            format!("[[order]]\nsecond={second}\nowner=\"{owner}\"\n{command}={{{rest}}}\n")
        }
        [owner, kind, name, ref rest @ ..] => {
            let table = match Kind::ALL.iter().find(|known| known.name() == kind) {
                Some(kind) if kind.is_structure() => "structure",
                Some(kind) if kind.is_animal() => "animal",
                _ => "troop",
            };
            let owner =
                if owner == "nobody" { String::new() } else { format!("owner=\"{owner}\"") };
            format!(
                "[[{table}]]\nname=\"{name}\"\nkind=\"{kind}\"\n{owner}\n{}\n",
                keys(rest, "\n")
            )
        }
        _ => panic!("cannot read `{line}`"),
    }
}

pub fn source(seconds: u32, lines: &str) -> Source {
    let tables: String = lines.split(['\n', ';']).map(table).collect();
    Source::new("test.toml", &format!("seconds = {seconds}\n{HEADER}{tables}"))
}

pub fn load(source: &Source, seed: Option<u64>) -> Plan<Battle> {
    Battle::load(source, Variation { seed, swap_sides: false }).unwrap().plan
}

pub fn play(seconds: u32, lines: &str) -> Played {
    Played::new(load(&source(seconds, lines), None))
}

/// The same, and requires that the match keeps every invariant.
pub fn play_checked(seconds: u32, lines: &str) -> Played {
    let mut plan = load(&source(seconds, lines), None);
    let (setup, mut battle) = (&plan.setup, Battle::new(&plan.setup).unwrap());
    let (mut checker, mut findings) = (Battle::checker(setup, &battle), Findings::default());
    for tick in 1..=plan.ticks {
        let (commands, mut events) = (&(plan.driver)(&battle, tick), Vec::new());
        let mut mark = |stage, battle: &Battle| Battle::after_stage(&mut checker, stage, battle);
        battle.step(commands, &mut Step::watched(&mut events, &mut mark));
        let stepped =
            Stepped { tick, setup, game: &battle, commands, events: &events, stages: STAGES };
        Battle::check(&mut checker, &stepped, &mut findings);
        assert_eq!(findings.violation(), None, "at tick {tick}");
    }
    play(seconds, lines)
}

pub struct Played {
    pub battle: Battle,
    pub events: Vec<(u32, Event)>,
    /// From tick 0.
    pub states: Vec<State>,
}

impl Played {
    pub fn new(mut plan: Plan<Battle>) -> Self {
        let mut battle = Battle::new(&plan.setup).unwrap();
        let (mut events, mut states) = (Vec::new(), vec![battle.state().clone()]);
        for tick in 1..=plan.ticks {
            let commands = (plan.driver)(&battle, tick);
            events.extend(reenact::step(&mut battle, &commands).into_iter().map(|it| (tick, it)));
            states.push(battle.state().clone());
        }
        Self { battle, events, states }
    }

    pub fn ids(&self, name: &str) -> Vec<Id> {
        let setup = self.battle.setup();
        let group = setup.groups.iter().position(|group| group == name).expect("no such group");
        let all = setup.memberships().enumerate();
        all.filter(|it| it.1.is_some_and(|id| id.index() == group)).map(|it| Id::at(it.0)).collect()
    }

    pub fn id(&self, name: &str) -> Id {
        self.ids(name)[0]
    }

    pub fn at(&self, tick: u32, name: &str) -> &Unit {
        &self.states[tick as usize].units[self.id(name)]
    }

    pub fn last(&self, name: &str) -> &Unit {
        &self.battle.state().units[self.id(name)]
    }

    pub fn is_near(&self, name: &str, x: i32, y: i32) -> bool {
        self.last(name).position.is_within(Length(1100), Vec2::metres(x, y))
    }

    /// The farthest that a unit ever was from its start, in millimetres.
    pub fn strayed(&self, name: &str) -> i32 {
        let (id, start) = (self.id(name), self.at(0, name).position);
        self.states.iter().map(|it| it.units[id].position.distance(start).0).max().unwrap()
    }

    /// The hits that a group dealt, with their ticks.
    pub fn hits(&self, name: &str) -> Vec<(u32, Damage)> {
        let ids = self.ids(name);
        self.find(|event| match event {
            Event::Damage(hit) if ids.contains(&hit.attacker) => Some(*hit),
            _ => None,
        })
    }

    pub fn first_hit(&self, name: &str) -> Damage {
        self.hits(name).first().expect("no hit").1
    }

    /// The targets that a unit took, with their ticks.
    pub fn targets(&self, name: &str) -> Vec<(u32, (Id, Reason))> {
        let id = self.id(name);
        self.find(|event| match *event {
            Event::TargetChanged { unit, to, reason, .. } if unit == id => Some((to, reason)),
            _ => None,
        })
    }

    pub fn reasons(&self, name: &str) -> Vec<Reason> {
        self.targets(name).into_iter().map(|(_, (_, reason))| reason).collect()
    }

    pub fn find<T>(&self, pick: impl Fn(&Event) -> Option<T>) -> Vec<(u32, T)> {
        self.events.iter().filter_map(|(tick, event)| Some((*tick, pick(event)?))).collect()
    }

    pub fn ticks(&self, is_it: impl Fn(&Event) -> bool) -> Vec<u32> {
        self.events.iter().filter(|it| is_it(&it.1)).map(|it| it.0).collect()
    }
}

/// The ticks of the events that match a pattern.
macro_rules! when {
    ($played:expr, $($pattern:tt)*) => {
        $played.ticks(|event| matches!(*event, $($pattern)*))
    };
}
pub(crate) use when;
