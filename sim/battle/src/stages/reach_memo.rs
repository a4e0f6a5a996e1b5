//! Remembers what each unit last found about its reach. In a standing fight little changes from
//! tick to tick, and the test for contact is the dearest thing that a unit does.

use reenact_math::{Angle, Length, Vec2};

use crate::{Battle, Id, Mode, Stance, Target};

/// All that [`Battle::choose_mode`] reads and that can change. The answer is a function of it,
/// so an empty memory gives the same results as a full one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Question {
    positions: [Vec2; 2],
    facings: [Angle; 2],
    soldiers: [u8; 2],
    target: Id,
    obstacles: u32,
    /// Whether it is locked, holds, and is in a defensive layout, a bit each.
    bearing: u8,
}

#[derive(Clone, Debug)]
pub(super) struct ReachMemo(Vec<Option<(Question, (Mode, bool))>>);

impl ReachMemo {
    pub fn new(units: usize) -> Self {
        Self(vec![None; units])
    }
}

impl Battle {
    /// [`Battle::choose_mode`] for a unit's own target.
    #[inline]
    pub(super) fn recall_mode(&mut self, id: Id, target: Target) -> (Mode, bool) {
        let own = &self.state.units[id];
        // A walker never asks the same question twice.
        let Some(theirs) = self.unit(target.id).filter(|_| own.speed == Length::ZERO) else {
            return self.choose_mode(id, target.id, target.locked);
        };
        let question = Question {
            positions: [own.position, theirs.position],
            facings: [own.facing, theirs.facing],
            soldiers: [id, target.id].map(|id| self.roster.profiles[id].shape.soldiers()),
            target: target.id,
            obstacles: self.obstacles.revision(),
            bearing: u8::from(target.locked)
                | u8::from(own.stance == Stance::Hold) << 1
                | u8::from(own.is_formed()) << 2,
        };
        if let Some((asked, answer)) = &self.scratch.reach_memo.0[id.index()]
            && *asked == question
        {
            return *answer;
        }
        let answer = self.choose_mode(id, target.id, target.locked);
        self.scratch.reach_memo.0[id.index()] = Some((question, answer));
        answer
    }
}
