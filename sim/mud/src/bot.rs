//! Players for scenarios. They read the game and give commands, with random numbers of their own.

use reenact_math::{Ratio, Rng};
use serde::Deserialize;

use crate::stages::commands::judge;
use crate::{Action, Being, Command, Mud, Status};

/// How a being plays by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bot {
    /// It only fights back.
    #[default]
    None,
    /// It attacks other sides in its room, and casts its spell.
    Guard,
    /// It also roams, and bashes what is in its way.
    Hunter,
    /// A hunter that may flee when badly hurt.
    Coward,
}

impl Bot {
    pub(crate) fn play(self, mud: &Mud, being: &Being, rng: &mut Rng) -> Option<Command> {
        if self == Self::None || being.status != Status::Present {
            return None;
        }
        let who = being.id;
        let pick = |rng: &mut Rng, actions: Vec<Action>| {
            let commands = actions.into_iter().map(|action| Command { who, action });
            let legal: Vec<_> = commands.filter(|&command| judge(mud, command).is_ok()).collect();
            rng.pick(&legal).copied()
        };
        let exits = mud.setup.rooms[being.room.index()].exits.iter().map(|&to| Action::Go(to));
        let side = |other: &Being| &mud.setup.beings[other.id.index()].side;
        if being.enemy.is_some_and(|enemy| !mud.is_object(enemy)) {
            let hurt = being.health < mud.setup.kind(who).health / 3;
            let flees = self == Self::Coward && hurt && rng.chance(Ratio(500));
            let casts = rng.chance(Ratio(400)).then_some(Action::Cast);
            return pick(rng, if flees { exits.collect() } else { Vec::from_iter(casts) });
        }
        let strangers = mud.occupants(being.room).filter(|other| side(other) != side(being));
        let foes = strangers.filter(|other| side(other).is_some());
        let attack = pick(rng, foes.map(|foe| Action::Kill(foe.id)).collect());
        if attack.is_some() || self == Self::Guard || being.enemy.is_some() {
            return attack;
        }
        let doors =
            mud.occupants(being.room).filter(|it| mud.setup.beings[it.id.index()].bars.is_some());
        // Pausing now and then keeps two hunters from passing each other for ever.
        let roams = rng.chance(Ratio(700));
        pick(rng, exits.chain(doors.map(|door| Action::Bash(door.id))).filter(|_| roams).collect())
    }
}
