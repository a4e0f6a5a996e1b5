use reenact::{Entity, Findings, Invariant, Invariants, Stepped};

use crate::game::{Brawl, Command, Event, Setup};

impl Invariants for Brawl {
    const INVARIANTS: &'static [Invariant] =
        &[Invariant { name: "the-dead-do-nothing", situations: &["a dead fighter told to swing"] }];
    /// Who was dead before the tick.
    type Checker = Vec<u32>;

    fn checker(_: &Setup, game: &Brawl) -> Vec<u32> {
        let dead = game.fighters.iter().filter(|fighter| fighter.health == 0);
        dead.map(|fighter| fighter.id).collect()
    }

    fn check(dead: &mut Vec<u32>, tick: &Stepped<'_, Brawl>, findings: &mut Findings) {
        for command in tick.commands {
            if matches!(command, Command::Swing { id } if dead.contains(id)) {
                findings.reached("a dead fighter told to swing");
            }
        }
        for event in tick.events {
            if let Event::Hit { by, on } = event
                && dead.contains(by)
            {
                let involved = [by, on].map(|&id| Entity::new("fighters", id));
                findings.broken("the-dead-do-nothing", involved, format!("{by} hit {on}"));
            }
        }
        *dead = Self::checker(tick.setup, tick.game);
    }
}
