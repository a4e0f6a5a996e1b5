//! What is near what. It is all worked out from the setup and the state, and only ever spares the
//! rules a test whose answer is sure, so a restored match plays the same.

mod routes;
mod sight;
mod strips;

use reenact_math::{Length, Rect, Segment, Vec2, squared_gap};

pub(crate) use self::routes::{has_room, next_waypoint};
pub(crate) use self::sight::Sight;
pub(crate) use self::strips::Set;
use self::strips::Strips;
use crate::setup::MAX_FIGHTERS;
use crate::{Faction, Fighter, Layer, Setup, State};

/// A fighter's body.
#[derive(Clone, Copy, Debug, Default)]
struct Disc {
    at: Vec2,
    radius: Length,
}

#[derive(Clone, Debug)]
pub(crate) struct Space {
    walls: Strips,
    /// By their centres, dead or alive.
    fighters: Strips,
    discs: Box<[Disc; MAX_FIGHTERS]>,
    /// The members of each [`Faction`].
    factions: [Set; 3],
    pub(crate) largest_radius: Length,
    pub(crate) sight: Sight,
}

impl Space {
    pub(crate) fn new(setup: &Setup, state: &State) -> Self {
        let mut walls = Strips::default();
        for (index, wall) in setup.walls.iter().enumerate() {
            walls.insert(index, Segment::new(wall.at - wall.half, wall.at + wall.half));
        }
        let (mut fighters, mut discs) =
            (Strips::default(), Box::new([Disc::default(); MAX_FIGHTERS]));
        let mut factions = [Set::default(); 3];
        for (index, fighter) in state.fighters.iter().enumerate() {
            discs[index] = Disc { at: fighter.at, radius: setup.kind(fighter.id).radius_mm };
            fighters.toggle(index, fighter.at);
            factions[setup.faction(fighter.id) as usize].put(index, true);
        }
        let radii = discs[..state.fighters.len()].iter().map(|disc| disc.radius);
        let radii = [radii.clone().min(), radii.max()].map(Option::unwrap_or_default);
        let sight = Sight::new(setup, state, radii);
        let mut space = Self { walls, fighters, discs, factions, largest_radius: radii[1], sight };
        space.follow(state);
        space
    }

    /// Takes in any state of the same match.
    pub(crate) fn follow(&mut self, state: &State) {
        for (index, fighter) in state.fighters.iter().enumerate() {
            self.shift(index, fighter.at);
            let nearby = &mut self.sight.views[index].nearby;
            *nearby = Set::default();
            fighter.nearby.iter().for_each(|other| nearby.put(other.index(), true));
        }
    }

    pub(crate) fn members(&self, faction: Faction) -> Set {
        self.factions[faction as usize]
    }

    /// Where a fighter is. In a loop over many, this is cheaper than its row of the state.
    #[inline]
    pub(crate) fn centre(&self, index: usize) -> Vec2 {
        self.discs[index % MAX_FIGHTERS].at
    }

    /// Those of `among` whom a disc of this radius touches as it sweeps along `path`.
    #[inline]
    pub(crate) fn touched(&self, among: Set, path: Segment, radius: Length) -> Set {
        let touches = |index: usize, nearest: Vec2| {
            let disc = &self.discs[index % MAX_FIGHTERS];
            squared_gap(nearest, disc.at) <= Length(radius.0.wrapping_add(disc.radius.0)).squared()
        };
        if path.from == path.to {
            among.keeping(|index| touches(index, path.from))
        } else {
            among.keeping(|index| touches(index, path.nearest(self.centre(index))))
        }
    }

    /// The fighters whose centres may be within `range` of `path`.
    pub(crate) fn fighters_near(&self, path: Segment, range: Length) -> Set {
        self.fighters.near(path, range)
    }

    /// The first wall that a square of this half side meets on `path`.
    pub(crate) fn wall_on(&self, setup: &Setup, path: Segment, radius: Length) -> Option<usize> {
        self.walls.near(path, radius).find(|&index| setup.walls[index].grown(radius).meets(path))
    }

    /// Whether a wall stops a body of `layer` on `path`.
    pub(crate) fn is_walled(
        &self,
        setup: &Setup,
        layer: Layer,
        path: Segment,
        radius: Length,
    ) -> bool {
        layer.collides_with(Layer::Wall) && self.wall_on(setup, path, radius).is_some()
    }

    /// The one way to move a fighter.
    pub(crate) fn place(&mut self, fighter: &mut Fighter, at: Vec2) {
        fighter.at = at;
        self.shift(fighter.id.index(), at);
    }

    #[inline]
    fn shift(&mut self, index: usize, at: Vec2) {
        self.fighters.toggle(index, std::mem::replace(&mut self.discs[index].at, at));
        self.fighters.toggle(index, at);
    }
}

impl crate::Wall {
    /// Where the centre of a body cannot be. Against walls, bodies are squares.
    pub(crate) fn grown(&self, radius: Length) -> Rect {
        Rect::upright(self.at, self.half + Vec2::new(radius, radius))
    }
}
