//! A guard's post, its reach, and its way home.

use reenact_math::{Length, Ticks, Vec2};

use crate::figures::GUARD_REACH;
use crate::{Battle, Id, Mode, Purpose, Reason, Stance};

/// A guard this near its place is at home.
const AT_HOME: Length = Length::metres(1);
/// A walk that has made no headway for this long does not count as moving.
const STUCK: Ticks = Ticks(20);

impl Battle {
    /// Whether a unit may go after `enemy` without leaving its post; true if it guards nothing.
    /// Under fire, the reach grows by the range of the weapon that is firing.
    #[inline]
    pub(crate) fn is_within_guard_reach(&self, id: Id, enemy: Id, reason: Reason) -> bool {
        let Stance::Guard(guard) = self.state.units[id].stance else { return true };
        let fire = self.range(enemy, Mode::Ranged).filter(|_| reason == Reason::Retaliation);
        let reach = GUARD_REACH + fire.map_or(Length::ZERO, |range| range.max);
        let centre = guard.centre.unwrap_or(guard.post);
        centre.is_within(reach, self.aim(centre, enemy))
    }

    /// Only while it really moves, so that a guard who cannot get home still fights.
    pub(crate) fn is_returning_to_post(&self, id: Id) -> bool {
        let unit = &self.state.units[id];
        unit.speed > Length::ZERO
            && (unit.motion.as_ref())
                .is_some_and(|motion| motion.purpose == Purpose::Return && motion.stalled < STUCK)
    }

    /// Keeps a guard's post on its ward, for as long as that lives.
    pub(crate) fn follow_ward(&mut self, id: Id) {
        let Stance::Guard(mut guard) = self.state.units[id].stance else { return };
        guard.ward = guard.ward.filter(|&ward| self.is_alive(ward));
        guard.post = guard.ward.map_or(guard.post, |ward| self.centre(ward));
        self.state.units[id].stance = Stance::Guard(guard);
    }

    /// The only place that sends a guard to its post.
    pub(crate) fn send_guard_home(&mut self, id: Id) {
        let unit = &self.state.units[id];
        let Stance::Guard(guard) = unit.stance else { return };
        let wanted = (guard.post + guard.offset).clamped(Vec2::ZERO, self.setup.map);
        let home = if self.obstacles.is_walkable(guard.post) {
            Some(self.obstacles.walk_toward(guard.post, wanted))
        } else {
            self.obstacles.walkable_near(wanted, unit.position)
        };
        let heading = unit.motion.as_ref().map_or(unit.position, |motion| motion.goal);
        if let Some(home) = home.filter(|&home| !heading.is_within(AT_HOME, home)) {
            let is_escort = guard.ward.is_some_and(|ward| self.unit(ward).is_some());
            self.set_off(id, home, if is_escort { Purpose::Follow } else { Purpose::Return });
        }
    }
}
