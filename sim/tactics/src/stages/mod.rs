//! The stages of a tick. Nobody is removed before `casualties`, so a volley and the blow that
//! goes with it are worked out on the same position.

pub(crate) mod casualties;
pub(crate) mod melee;
pub(crate) mod orders;
pub(crate) mod turns;
pub(crate) mod volley;
