//! The geometry of the battlefield. It knows nothing of teams, orders or damage.

mod grid;
mod neighbours;
mod obstacles;
mod places;
mod routes;
mod slots;
mod tiles;

pub(crate) use self::grid::Grid;
pub(crate) use self::neighbours::Neighbours;
pub(crate) use self::obstacles::Obstacles;
pub(crate) use self::places::{arrange, mean};
pub use self::slots::{Body, Shape};
