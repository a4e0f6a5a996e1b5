//! Differences that are known before the first tick: rules, setup and assets.

use std::collections::BTreeMap;

use crate::diff::Diff;
use crate::{Asset, Packed, Report, Result, Value, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Game,
    Rules,
    Setup,
    /// The setups differ because today's data files were put into one.
    Content,
    Assets,
}

pub(super) struct Prelude {
    origin: Origin,
    summary: String,
    diff: Diff,
    sides: [&'static str; 2],
}

impl Prelude {
    pub(super) fn of_games(left: &str, right: &str, sides: [&'static str; 2]) -> Option<Self> {
        let named = |game: &str| under("game", Value::Text(game.to_owned()));
        let summary = format!("{} is of the game `{left}` and {} of `{right}`", sides[0], sides[1]);
        let diff = Diff::new(&named(left), &named(right));
        (left != right).then_some(Self { origin: Origin::Game, summary, diff, sides })
    }

    pub(super) fn of_rules(left: u32, right: u32, sides: [&'static str; 2]) -> Option<Self> {
        let summary = format!("{} has rules version {left} and {} has {right}", sides[0], sides[1]);
        (left != right).then_some(Self {
            origin: Origin::Rules,
            summary,
            diff: Diff::default(),
            sides,
        })
    }

    pub(super) fn of_setups(
        origin: Origin,
        left: &Packed,
        right: &Packed,
        sides: [&'static str; 2],
    ) -> Result<Option<Self>> {
        if left == right {
            return Ok(None);
        }
        let diff = Diff::new(&left.value()?, &right.value()?);
        // A setup is never hashed, so the order of a `HashMap` in it is no difference.
        let Some(first) = diff.differences.first().filter(|_| !diff.is_only_map_order()) else {
            return Ok(None);
        };
        let place =
            if first.path.is_empty() { String::new() } else { format!(" in `{}`", first.path) };
        let summary = match origin {
            Origin::Content => format!("today's data files differ from the recorded setup{place}"),
            _ => format!("the setups differ{place}"),
        };
        Ok(Some(Self { origin, summary, diff, sides }))
    }

    pub(super) fn of_assets(
        left: &[Asset],
        right: &[Asset],
        sides: [&'static str; 2],
    ) -> Option<Self> {
        let by_name = |assets: &[Asset]| -> BTreeMap<String, String> {
            assets.iter().map(|asset| (asset.name.clone(), asset.digest.clone())).collect()
        };
        let (left, right) = (by_name(left), by_name(right));
        let name =
            left.keys().chain(right.keys()).find(|name| left.get(*name) != right.get(*name))?;
        let summary =
            format!("the asset `{name}` is not the same for {} and {}", sides[0], sides[1]);
        let value = |assets: BTreeMap<String, String>| {
            let entries =
                assets.into_iter().map(|(name, digest)| (Value::Text(name), Value::Text(digest)));
            under("assets", Value::Map(entries.collect()))
        };
        Some(Self {
            origin: Origin::Assets,
            summary,
            diff: Diff::new(&value(left), &value(right)),
            sides,
        })
    }

    fn verdict(&self) -> Verdict {
        if self.origin == Origin::Rules { Verdict::RulesDiffer } else { Verdict::SetupDiffers }
    }

    /// Whether someone changed the game on purpose, so that `update` is the next step.
    pub(super) fn is_intended(&self) -> bool {
        matches!(self.origin, Origin::Rules | Origin::Content)
    }

    pub(super) fn report(&self, first_differing_tick: Option<u32>) -> Report {
        let mut report = Report::new(self.verdict(), self.summary.clone());
        if let Some(tick) = first_differing_tick {
            report.tick = Some(tick);
            report.summary += &format!("; the first tick that differs is {tick}");
        }
        if !self.diff.is_empty() {
            report.show(self.diff.clone(), self.sides);
        }
        report
    }
}

/// A struct of one field, which gives a diff its path.
pub(super) fn under(name: &str, value: Value) -> Value {
    Value::Struct(vec![(name.into(), value)])
}
