//! The rhythm of a melee: eight beats that add up to eight plain blows.

use reenact_math::{Ratio, Ticks};

use crate::{Battle, Id, ReactionKind};

/// How a swing turns out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swing {
    /// It lands.
    Clean,
    /// A shield takes most of it.
    Blocked,
    /// It misses.
    Evaded,
    /// It lands hard.
    Heavy,
}

/// One beat of the [`EXCHANGE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beat {
    /// How it turns out.
    pub swing: Swing,
    /// Its damage, as a share of a plain blow's.
    pub damage: Ratio,
    /// The time to the next, as a share of the weapon's cooldown.
    pub interval: Ratio,
}

const fn beat(swing: Swing, damage: i32, interval: i32) -> Beat {
    Beat { swing, damage: Ratio(damage), interval: Ratio(interval) }
}

/// The beats in order. Damage and intervals each sum to 8.
pub const EXCHANGE: [Beat; 8] = [
    beat(Swing::Clean, 1375, 800),
    beat(Swing::Blocked, 400, 750),
    beat(Swing::Clean, 1375, 1000),
    beat(Swing::Clean, 1375, 700),
    beat(Swing::Evaded, 0, 700),
    beat(Swing::Heavy, 1700, 1750),
    beat(Swing::Blocked, 400, 800),
    beat(Swing::Clean, 1375, 1500),
];

/// Where a fight starts in the exchange. It is the same for both, so that no id has an edge.
pub(super) fn first_beat(attacker: Id, target: Id) -> u8 {
    ((attacker.index() + target.index()) % EXCHANGE.len()) as u8
}

impl Beat {
    /// The time from beat `index` to the next. Running totals are rounded, not single intervals,
    /// so a cycle takes exactly eight cooldowns.
    pub(crate) fn interval_after(index: u8, cooldown: Ticks) -> Ticks {
        let until = |end: u8| {
            let beats = &EXCHANGE[..usize::from(end)];
            cooldown * beats.iter().fold(Ratio::ZERO, |sum, beat| sum + beat.interval)
        };
        until(index + 1) - until(index)
    }
}

impl Battle {
    /// Whether a blow follows the exchange, and is not a plain one.
    pub(crate) fn is_exchange(&self, attacker: Id, target: Id) -> bool {
        let Some(defender) = self.unit(target) else { return false };
        let [own, theirs] = [attacker, target].map(|id| self.roster.profiles[id].kind);
        let is_staggered = defender.reaction.is_some_and(|it| it.kind == ReactionKind::Stagger);
        theirs.is_armed()
            && !theirs.is_engine()
            && !(own.is_elephant() || theirs.is_elephant() || is_staggered)
    }
}
