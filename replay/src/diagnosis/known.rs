//! Differences in what two runs were given: game, rules, setup, assets, commands or first state.

use std::collections::BTreeMap;

use super::report::{CommandPair, Report, Verdict};
use crate::diff::Diff;
use crate::encoding::{Packed, Value};
use crate::error::Result;
use crate::game::Asset;
use crate::simulation::Advice;

#[derive(Clone, PartialEq)]
pub(crate) enum Cause {
    Game,
    Rules,
    Setup,
    /// The setups differ because today's data files were put into one.
    Content,
    Assets,
    Commands(u32, CommandPair),
    /// One run starts from the saved state of this tick.
    Restored(u32),
}

#[derive(Clone)]
pub(crate) struct KnownDifference {
    pub(crate) cause: Cause,
    pub(crate) summary: String,
    diff: Diff,
    sides: [&'static str; 2],
}

impl KnownDifference {
    pub(crate) fn of_games(left: &str, right: &str, sides: [&'static str; 2]) -> Option<Self> {
        let named = |game: &str| under("game", Value::Text(game.to_owned()));
        let summary = format!("{} is of the game `{left}` and {} of `{right}`", sides[0], sides[1]);
        let diff = Diff::new(&named(left), &named(right));
        (left != right).then_some(Self { cause: Cause::Game, summary, diff, sides })
    }

    pub(crate) fn of_rules(left: u32, right: u32, sides: [&'static str; 2]) -> Option<Self> {
        let summary = format!("{} has rules version {left} and {} has {right}", sides[0], sides[1]);
        (left != right).then_some(Self {
            cause: Cause::Rules,
            summary,
            diff: Diff::default(),
            sides,
        })
    }

    pub(crate) fn of_setups(
        cause: Cause,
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
        let summary = match cause {
            Cause::Content => format!("today's data files differ from the recorded setup{place}"),
            _ => format!("the setups differ{place}"),
        };
        Ok(Some(Self { cause, summary, diff, sides }))
    }

    pub(crate) fn of_assets(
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
        let diff = Diff::new(&value(left), &value(right));
        Some(Self { cause: Cause::Assets, summary, diff, sides })
    }

    pub(crate) fn of_commands(
        tick: u32,
        pair: CommandPair,
        sides: [&'static str; 2],
    ) -> Option<Self> {
        let list = |commands: &[Value]| under("commands", Value::List(commands.to_vec()));
        let diff = Diff::new(&list(&pair.left), &list(&pair.right));
        let summary = format!("the two were given different commands at tick {tick}");
        // Unequal bytes or shapes can still be the same commands, from builds of two ages.
        let differ = !diff.is_empty() && !diff.is_only_map_order();
        differ.then_some(Self { cause: Cause::Commands(tick, pair), summary, diff, sides })
    }

    pub(crate) fn of_restoring(tick: u32, sides: [&'static str; 2]) -> Self {
        let summary = format!("the state saved at tick {tick}, once restored, diverges");
        Self { cause: Cause::Restored(tick), summary, diff: Diff::default(), sides }
    }

    /// Whether someone changed the game on purpose, so that `update` is the next step.
    pub(crate) fn is_intended(&self) -> bool {
        matches!(self.cause, Cause::Rules | Cause::Content)
    }

    /// The report if this is all that is wrong, or is the cause of states that differ from `tick`.
    pub(crate) fn report(&self, tick: Option<u32>) -> Report {
        let verdict = match self.cause {
            Cause::Rules => Verdict::RulesDiffer,
            Cause::Commands(..) => Verdict::CommandsDiffer,
            Cause::Restored(_) => Verdict::SnapshotIncomplete,
            _ => Verdict::SetupDiffers,
        };
        let mut report = Report::new(verdict, self.summary.clone());
        report.tick = tick;
        match (&self.cause, tick) {
            (Cause::Commands(first, pair), _) => {
                (report.tick, report.commands) = (Some(*first), Some(pair.clone()));
                report.note(match tick {
                    Some(tick) => format!("The states differ from tick {tick}."),
                    None => "The states never differ.".to_owned(),
                });
            }
            (Cause::Restored(at), Some(tick)) => {
                report.restored_at = Some(*at);
                report.summary += &format!(" at tick {tick}");
                report.note(Advice::UnsavedState.for_rust());
            }
            (_, Some(tick)) => {
                report.summary += &format!("; the first tick that differs is {tick}")
            }
            (_, None) => {}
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
