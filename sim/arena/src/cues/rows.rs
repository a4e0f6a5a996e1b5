//! Effect rows, as the data file gives them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use reenact::scenario::Source;
use reenact_math::{Ratio, Ticks};
use serde::Deserialize;

/// One channel of an effect, with only its own figures.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum EffectLayer {
    /// A burst of particles.
    Particles {
        /// Which.
        name: String,
        /// Whether it moves with the target, or stays in the world.
        #[serde(default)]
        attached: bool,
    },
    /// A sound, by name.
    Sound(String),
    /// A shake of the target's camera and the instigator's, of this strength.
    Shake(Ratio),
    /// A request to the [`Clock`](super::Clock).
    HitStop {
        /// For how many frames, at an intensity of 1.
        ticks: Ticks,
        /// The speed of time meanwhile.
        scale_permille: Ratio,
    },
    /// A push of the instigator's camera.
    Impulse(Ratio),
    /// A flash of the instigator's screen.
    Flash(Ratio),
    /// So many frozen copies of the target.
    Echo(u8),
}

/// An effect: the layers that it uses.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// Played together.
    pub layers: Vec<EffectLayer>,
    /// Says that having no sound is meant.
    #[serde(default)]
    pub expected_silent: bool,
}

/// Every row, and which is that of an impact.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Effects {
    /// By tag.
    pub rows: BTreeMap<String, Row>,
    /// Tags, by the weapon's material and the victim's surface.
    pub impacts: BTreeMap<String, BTreeMap<String, String>>,
}

impl Effects {
    /// Those of the data file.
    pub fn stock() -> &'static Self {
        static STOCK: LazyLock<Effects> = LazyLock::new(|| {
            let text = include_str!("../../data/effects.toml");
            let parsed = Source::new("sim/arena/data/effects.toml", text).parse();
            parsed.unwrap_or_else(|error| panic!("{error}"))
        });
        &STOCK
    }

    pub(super) fn impact(&self, material: Option<&str>, surface: &str) -> &str {
        let tag = material.and_then(|material| self.impacts.get(material)?.get(surface));
        tag.map_or("impact", String::as_str)
    }
}
