//! Who surely sees whom. Sight reaches so far that trying every pair in it would be most of a
//! tick, so a pair is only tried while it is near the edge.

use reenact_math::{Length, Vec2};

use super::Set;
use crate::{Setup, State};

/// How far a fighter may move before its pairs are sorted again.
const LEEWAY: Length = Length(500);

/// What is known of one fighter's sight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct View {
    /// Where it stood when its pairs were sorted, if it was alive.
    anchor: Option<Vec2>,
    /// Its sight plus the other's radius is the distance within which it sees.
    sight: Length,
    radius: Length,
    /// Those whom it surely sees.
    pub(crate) sure: Set,
    /// Those whom it may see.
    pub(crate) doubtful: Set,
    /// Its [`nearby`](crate::Fighter::nearby), as a set.
    pub(crate) nearby: Set,
}

/// By fighter.
#[derive(Clone, Debug)]
pub(crate) struct Sight(pub(crate) Vec<View>);

impl View {
    #[inline]
    fn sort(&mut self, other: usize, radius: Length, squared: i64) {
        let (reach, slack) = (i64::from(self.sight.0 + radius.0), 2 * i64::from(LEEWAY.0));
        let is_sure = reach >= slack && squared <= (reach - slack) * (reach - slack);
        self.sure.put(other, is_sure);
        self.doubtful.put(other, !is_sure && squared <= (reach + slack) * (reach + slack));
    }
}

impl Sight {
    pub(super) fn new(setup: &Setup, state: &State) -> Self {
        let views = state.fighters.iter().map(|fighter| {
            let kind = setup.kind(fighter.id);
            let mut view = View { sight: kind.sight_mm, radius: kind.radius_mm, ..View::default() };
            fighter.nearby.iter().for_each(|other| view.nearby.put(other.index(), true));
            view
        });
        Self(views.collect())
    }

    /// Sorts the pairs of those who have moved too far, or have died.
    pub(crate) fn catch_up(&mut self, state: &State) {
        for (index, fighter) in state.fighters.iter().enumerate() {
            let (mut own, place) = (self.0[index], fighter.is_alive().then_some(fighter.at));
            let has_stayed = |(anchor, at): (Vec2, Vec2)| anchor.is_within(LEEWAY, at);
            if own.anchor == place || own.anchor.zip(place).is_some_and(has_stayed) {
                continue;
            }
            own.anchor = place;
            for (other, theirs) in self.0.iter_mut().enumerate() {
                let pair = place.zip(theirs.anchor).filter(|_| other != index);
                let squared =
                    pair.map_or(i64::MAX, |(here, there)| (here - there).length_squared());
                own.sort(other, theirs.radius, squared);
                theirs.sort(index, own.radius, squared);
            }
            self.0[index] = own;
        }
    }
}
