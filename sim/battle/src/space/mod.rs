//! The geometry of the battlefield. It knows nothing of teams, orders or damage.

mod clusters;
mod corners;
mod grid;
mod hills;
mod hulls;
mod neighbours;
mod obstacles;
mod pathfinder;
mod places;
mod routes;
mod sectors;
mod slots;
mod tiles;

pub(crate) use self::grid::{Grid, Sorts};
pub(crate) use self::hills::Hills;
pub(crate) use self::neighbours::Neighbours;
pub(crate) use self::obstacles::Obstacles;
pub(crate) use self::pathfinder::{Pathfinder, Progress};
pub(crate) use self::places::{arrange, mean};
pub(crate) use self::routes::Way;
pub use self::slots::{Body, Shape};
