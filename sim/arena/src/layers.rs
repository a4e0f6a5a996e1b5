//! Which sorts of body can touch which.

/// The sort of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// What never moves.
    Wall,
    /// A projectile that the world stops.
    Moving,
    /// A living fighter.
    Character,
    /// A fighter's area of interest.
    Interest,
    /// What hurts: an attack's sensor, a hazard, or any projectile.
    Combat,
}

impl Layer {
    /// The one filter that every contact passes, whichever of the two asks.
    pub fn collides_with(self, other: Self) -> bool {
        let one_way = |pair| {
            matches!(
                pair,
                (Self::Moving, Self::Wall)
                    | (
                        Self::Character,
                        Self::Wall | Self::Character | Self::Interest | Self::Combat
                    )
            )
        };
        one_way((self, other)) || one_way((other, self))
    }
}
