//! Bodies that overlap are parted, and the rule book says who gives way.

use std::cmp::Ordering;

use reenact_math::{Length, Vec2};

use super::stage::Stage;
use super::walks::Step;
use crate::invariants::atlas::Tags;
use crate::invariants::terms::{Doing, leads_to_target};
use crate::{Id, Phase, Unit};

/// With more units than this close by, the rules may leave some pairs out.
const MOST_NEIGHBOURS: usize = 10;

/// What the bodies around it do to a unit.
#[derive(Default)]
pub(super) struct Push {
    pub offset: Vec2,
    pub gives_way: bool,
    /// Whether it walks into an enemy.
    pub is_opposed: bool,
}

impl Stage<'_> {
    pub fn core(&self, id: Id) -> Length {
        self.old.role(id).radius() + self.old.soldiers(id).half_depth()
    }

    /// How far apart two units' centres stay. An elephant wades into an enemy squad.
    pub fn spacing(&self, one: Id, other: Id) -> Length {
        let [own, theirs] = [one, other].map(|id| self.old.role(id));
        let wades = own.team != theirs.team
            && ((own.is_elephant() && theirs.is_squad())
                || (theirs.is_elephant() && own.is_squad()));
        (self.core(one) + self.core(other)) / if wades { 3 } else { 1 }
    }

    /// Whoever gives way moves out by half of the overlap, or by a quarter if both do. A walker
    /// who heads into the other also goes a whole step aside.
    pub fn push(&self, unit: &Unit, steps: &[Option<Step>]) -> Option<Push> {
        let (own, widest) = (steps[unit.id.index()].as_ref()?, self.old.cast.largest_core);
        let mut near = 0;
        let is_dense = steps.len() > MOST_NEIGHBOURS + 1
            && (self.old.first_near((unit.position, widest * 6), Tags::MAX, |_| {
                near += 1;
                near > MOST_NEIGHBOURS
            }))
            .is_some();
        if is_dense {
            return None;
        }
        let mut push = Push::default();
        let mut part = |other: &Unit| {
            let away = unit.position - other.position;
            let overlap = self.spacing(unit.id, other.id) - away.length();
            if other.id == unit.id || overlap <= Length::ZERO {
                return Some(());
            }
            let pair = [(unit, own), (other, steps[other.id.index()].as_ref()?)];
            if self.files_past(pair) || self.files_past([pair[1], pair[0]]) {
                self.reached("walker filed through a friend");
                return Some(());
            }
            // Two on one spot part in a direction that the seed picks.
            let apart = Some(i64::from(away.length().0)).filter(|&it| it > 0)?;
            let depth = match self.right_of_way(pair) {
                Ordering::Greater => return Some(()),
                Ordering::Equal => overlap / 4,
                Ordering::Less => overlap / 2,
            };
            push.gives_way = true;
            push.offset += away.scaled(i64::from(depth.0) + 1, apart);
            if own.offset.dot(away) < 0 {
                let side = if away.cross(own.offset) < 0 { -away } else { away };
                push.offset += side.left().scaled(own.length.0.into(), apart);
                push.is_opposed |= self.old.role(unit.id).team != self.old.role(other.id).team;
            }
            Some(())
        };
        let doubt =
            self.old.first_near((unit.position, widest * 2), Tags::MAX, |it| part(it).is_none());
        doubt.is_none().then_some(push)
    }

    /// A walker who has been held up passes a standing friend, but no chaser passes one who fights.
    fn files_past(&self, [(unit, step), (friend, theirs)]: [(&Unit, &Step); 2]) -> bool {
        unit.motion.as_ref().is_some_and(|motion| {
            motion.squeeze > Length::ZERO
                && step.walks()
                && !theirs.walks()
                && self.old.are_allies(unit.id, friend.id)
                && !(leads_to_target(motion.purpose) && friend.phase == Phase::Engaged)
        })
    }

    /// Troops go before animals, and those who stand before those who walk. Then come those who
    /// stand fast, or of two friends who walk, the one with less way left.
    fn right_of_way(&self, pair: [(&Unit, &Step); 2]) -> Ordering {
        let [own, theirs] = pair.map(|(unit, _)| self.old.role(unit.id).team);
        let [first, second] = pair.map(|(unit, step)| {
            let way_left = (step.walks() && own == theirs).then_some((step.way_left, unit.id));
            let stands_fast = !step.walks() && unit.never_chases();
            (
                self.old.role(unit.id).is_troop(),
                !step.walks(),
                stands_fast,
                std::cmp::Reverse(way_left),
            )
        });
        first.cmp(&second)
    }
}
