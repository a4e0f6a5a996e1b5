//! The statistics of moves, weapons and fighters. A key ends in its unit.

mod fighters;
mod moves;
mod tuning;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use reenact::scenario::Source;
use reenact_math::{Catalog, Length, Ratio, Ticks, within};
use serde::{Deserialize, Serialize};

pub use self::fighters::{
    Charged, ComboStep, Guard, Kind, KindPatch, Preference, Weapon, WeaponPatch,
};
pub use self::moves::{Burn, Flight, HazardSpec, Move, MovePatch, ProjectileSpec, Severity};
pub use self::tuning::{Tuning, TuningPatch};

/// The most health, poise, stamina or damage that content can give.
pub(crate) const MAX_POINTS: u32 = 100_000;
pub(crate) const MAX_TICKS: u32 = 600;
pub(crate) const MAX_RANGE: Length = Length::metres(100);
/// In a tick.
const MAX_SPEED: Length = Length::metres(1);
pub(crate) const MAX_FACTOR: Ratio = Ratio(10_000);

/// Every table of statistics.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    /// One entry.
    pub tuning: Catalog<Tuning>,
    /// By [`MoveId`](crate::MoveId).
    pub moves: Catalog<Move>,
    /// By [`WeaponId`](crate::WeaponId).
    pub weapons: Catalog<Weapon>,
    /// By [`KindId`](crate::KindId).
    pub kinds: Catalog<Kind>,
}

impl Content {
    pub(crate) fn check(&self) -> Result<(), String> {
        within("the number of tunings", self.tuning.0.len(), 1..=1)?;
        self.tuning.check(Tuning::check)?;
        self.moves.check(Move::check)?;
        self.weapons.check(Weapon::check)?;
        self.kinds.check(Kind::check)
    }
}

fn points(what: &str, value: u32, least: u32) -> Result<(), String> {
    within(what, value, least..=MAX_POINTS)
}

fn ticks(what: &str, value: Ticks, least: u32) -> Result<(), String> {
    within(what, value.0, least..=MAX_TICKS)
}

fn length(what: &str, value: Length, most: Length) -> Result<(), String> {
    within(what, value.0, 0..=most.0)
}

fn ratio(what: &str, value: Ratio, most: Ratio) -> Result<(), String> {
    within(what, value.0, 0..=most.0)
}

/// The data file's tables.
pub(crate) static STOCK: LazyLock<Content> = LazyLock::new(|| {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Tables {
        tuning: BTreeMap<String, TuningPatch>,
        moves: BTreeMap<String, MovePatch>,
        weapons: BTreeMap<String, WeaponPatch>,
        kinds: BTreeMap<String, KindPatch>,
    }
    let source =
        Source::new("sim/arena/data/content.toml", include_str!("../../data/content.toml"));
    let tables: Tables = source.parse().unwrap_or_else(|error| panic!("{error}"));
    Content {
        tuning: Catalog::stock(&tables.tuning),
        moves: Catalog::stock(&tables.moves),
        weapons: Catalog::stock(&tables.weapons),
        kinds: Catalog::stock(&tables.kinds),
    }
});
