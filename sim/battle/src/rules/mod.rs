//! The rules that more than one stage relies on. Each is written once, here.

mod answer;
mod assignment;
mod chase;
mod damage;
mod engagement;
mod exchange;
mod guard;
mod modifiers;
mod reach;
mod target;

pub(crate) use self::answer::{Call, Policy};
pub(crate) use self::damage::Hit;
pub use self::exchange::{Beat, EXCHANGE, Swing};
pub use self::target::Intent;
