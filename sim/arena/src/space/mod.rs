//! What is near what. It is all worked out from the setup and the state, and only ever spares the
//! rules a test whose answer is sure, so a restored match plays the same.

mod routes;
mod sight;
mod strips;

use reenact_math::{Length, Rect, Segment, Vec2};

pub(crate) use self::routes::{has_room, next_waypoint};
pub(crate) use self::sight::Sight;
pub(crate) use self::strips::Set;
use self::strips::Strips;
use crate::{Arena, Fighter, Layer, Setup, State};

#[derive(Clone, Debug)]
pub(crate) struct Space {
    walls: Strips,
    /// By their centres, dead or alive.
    fighters: Strips,
    pub(crate) largest_radius: Length,
    pub(crate) sight: Sight,
}

impl Space {
    pub(crate) fn new(setup: &Setup, state: &State) -> Self {
        let mut walls = Strips::default();
        for (index, wall) in setup.walls.iter().enumerate() {
            walls.insert(index, Segment::new(wall.at - wall.half, wall.at + wall.half));
        }
        let radii = state.fighters.iter().map(|it| setup.kind(it.id).radius_mm);
        let (largest_radius, sight) = (radii.max().unwrap_or_default(), Sight::new(setup, state));
        let mut space = Self { walls, fighters: Strips::default(), largest_radius, sight };
        for fighter in &state.fighters {
            space.fighters.toggle(fighter.id.index(), fighter.at);
        }
        space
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
        self.fighters.toggle(fighter.id.index(), std::mem::replace(&mut fighter.at, at));
        self.fighters.toggle(fighter.id.index(), at);
    }
}

impl crate::Wall {
    /// Where the centre of a body cannot be. Against walls, bodies are squares.
    pub(crate) fn grown(&self, radius: Length) -> Rect {
        Rect::upright(self.at, self.half + Vec2::new(radius, radius))
    }
}

impl Arena {
    /// The living members of `set`, by id.
    pub(crate) fn living_in(&self, set: Set) -> impl Iterator<Item = &Fighter> + Clone {
        set.map(|index| &self.state.fighters[index]).filter(|fighter| fighter.is_alive())
    }
}
