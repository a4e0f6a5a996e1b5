//! The kinds of thing on a battlefield, and the classes that the rules speak of.

use serde::{Deserialize, Serialize};

/// Declares an enum whose variants have one spelling, in scenarios and in JSON alike.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How scenarios and JSON spell it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}
pub(crate) use named;

named! {
    /// Decides which troops an owner can field, and their statistics.
    Nation {
        /// Its swordsmen form the testudo.
        Rome = "rome",
        /// Has elephants; its swordsmen form the shield wall.
        Carthage = "carthage",
        /// Swordsmen and archers only, who begin as guards of where they stand.
        Undead = "undead",
    }
}

named! {
    /// How a squad locks its shields.
    LayoutKind {
        /// Slow, and nearly proof against missiles from the front.
        Testudo = "testudo",
        /// Quicker to form, with a wider front.
        ShieldWall = "shield_wall",
    }
}

named! {
    /// What a unit or a structure is.
    Kind {
        /// Line infantry.
        Swordsman = "swordsman",
        /// Infantry with a long reach, which counters cavalry.
        Spearman = "spearman",
        /// Infantry with bows, which counters elephants.
        Archer = "archer",
        /// Cavalry with swords.
        HorseSwordsman = "horse_swordsman",
        /// Cavalry with lances.
        HorseSpearman = "horse_spearman",
        /// Cavalry with bows.
        HorseArcher = "horse_archer",
        /// Charges, tramples and panics.
        Elephant = "elephant",
        /// A siege engine that throws stones.
        Catapult = "catapult",
        /// A siege engine that shoots bolts.
        Ballista = "ballista",
        /// Unarmed; heals allies.
        Healer = "healer",
        /// Unarmed.
        Builder = "builder",
        /// A single champion on foot.
        Commander = "commander",
        /// Always passive.
        Sheep = "sheep",
        /// Passive until roused.
        Wolf = "wolf",
        /// One segment of a wall.
        Wall = "wall",
        /// A wall that its team can open.
        Gate = "gate",
        /// An obstacle.
        House = "house",
        /// An obstacle that shoots.
        Tower = "tower",
    }
}

impl Kind {
    /// A unit that has an owner.
    pub const fn is_troop(self) -> bool {
        !self.is_animal() && !self.is_structure()
    }

    /// A troop on foot.
    pub const fn is_infantry(self) -> bool {
        self.is_troop() && !self.is_cavalry() && !self.is_engine() && !self.is_elephant()
    }

    /// A troop on horseback.
    pub const fn is_cavalry(self) -> bool {
        matches!(self, Self::HorseSwordsman | Self::HorseSpearman | Self::HorseArcher)
    }

    /// A siege engine.
    pub const fn is_engine(self) -> bool {
        matches!(self, Self::Catapult | Self::Ballista)
    }

    /// An elephant.
    pub const fn is_elephant(self) -> bool {
        matches!(self, Self::Elephant)
    }

    /// Wildlife.
    pub const fn is_animal(self) -> bool {
        matches!(self, Self::Sheep | Self::Wolf)
    }

    /// Anything built.
    pub const fn is_structure(self) -> bool {
        matches!(self, Self::Wall | Self::Gate | Self::House | Self::Tower)
    }

    /// Whether it has a weapon.
    pub const fn is_armed(self) -> bool {
        use Kind::{Builder, Gate, Healer, House, Sheep, Wall};
        !matches!(self, Healer | Builder | Sheep | Wall | Gate | House)
    }
}
