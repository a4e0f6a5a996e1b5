//! Follows some fields through a match, stage by stage.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, RangeInclusive};

use serde::Serialize;
use serde_json::Value as Json;

use super::inspect::ticks_from;
use crate::diff::every_difference;
use crate::encoding::{FieldPath, Packed, Value};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::AnyGame;

#[derive(Serialize)]
pub(crate) struct Change {
    pub(crate) tick: u32,
    /// `None` if no stage mark follows the change.
    pub(crate) stage: Option<String>,
    pub(crate) path: String,
    /// `None` while the row or the field is absent.
    pub(crate) old: Option<Value>,
    pub(crate) new: Option<Value>,
    /// Those of the tick that hold the row's id or key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) commands: Vec<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) events: Vec<Json>,
}

struct Watched<'a> {
    paths: &'a [FieldPath],
    unmatched: BTreeSet<&'a FieldPath>,
    state: Packed,
    parts: BTreeMap<FieldPath, Value>,
}

/// Gives `each` every change that the steps of `ticks` make to `paths`.
pub(crate) fn watch(
    game: &dyn AnyGame,
    replay: &Replay,
    paths: &[FieldPath],
    ticks: RangeInclusive<u32>,
    mut each: impl FnMut(Change) -> ControlFlow<()>,
) -> Result<()> {
    let before = ticks.start().saturating_sub(1).max(replay.start_tick());
    let mut playback = ticks_from(game, replay, before)?;
    playback.run.ask(|live| live.narrow(paths))?;
    let state = playback.run.with(|live| live.state())?;
    let mut watched = Watched {
        paths,
        unmatched: paths.iter().collect(),
        state: state.clone(),
        parts: BTreeMap::new(),
    };
    watched.parts = watched.select(&state)?;
    while playback.run.tick() < *ticks.end() {
        let mut states = Vec::new();
        let mut watcher = |stage: &str, state: Packed| {
            let last = states.last().map_or(&watched.state, |(_, last)| last);
            states.extend((state != *last).then(|| (Some(stage.to_owned()), state)));
        };
        let Some(tick) = playback.step_watched(Some(&mut watcher))? else { break };
        states.push((None, playback.run.with(|live| live.state())?));
        let mut changes = Vec::new();
        for (stage, state) in states {
            changes
                .extend(watched.move_to(state)?.into_iter().map(|change| (stage.clone(), change)));
        }
        if changes.is_empty() {
            continue;
        }
        let commands = Mentions::new(tick.command_values()?.iter().map(Value::to_string));
        let events = Mentions::new(playback.run.with(|live| live.events())?);
        for (stage, (path, old, new)) in changes {
            let (commands, events) = (commands.of(&path), events.of(&path));
            if each(Change {
                tick: tick.number,
                stage,
                path: path.to_string(),
                old,
                new,
                commands,
                events,
            })
            .is_break()
            {
                return Ok(());
            }
        }
    }
    watched
        .unmatched
        .first()
        .map_or(Ok(()), |path| Err(Error::UnmatchedPath { path: path.to_string() }))
}

type Changed = (FieldPath, Option<Value>, Option<Value>);

impl Watched<'_> {
    fn select(&mut self, state: &Packed) -> Result<BTreeMap<FieldPath, Value>> {
        let (value, mut parts) = (state.value()?, BTreeMap::new());
        for path in self.paths {
            let selected = path.select(&value);
            if !selected.is_empty() {
                self.unmatched.remove(path);
            }
            parts.extend(selected);
        }
        Ok(parts)
    }

    fn move_to(&mut self, state: Packed) -> Result<Vec<Changed>> {
        if state == self.state {
            return Ok(Vec::new());
        }
        let (new, mut changes) = (self.select(&state)?, BTreeMap::new());
        let mut old = std::mem::take(&mut self.parts);
        for (path, value) in &new {
            match old.remove(path) {
                Some(was) if was == *value => {}
                Some(was) => changes.extend(
                    every_difference(path, &was, value).into_iter().map(|it| (it.0, (it.1, it.2))),
                ),
                None => changes.extend([(path.clone(), (None, Some(value.clone())))]),
            }
        }
        changes.extend(old.into_iter().map(|(path, was)| (path, (Some(was), None))));
        (self.state, self.parts) = (state, new);
        Ok(changes.into_iter().map(|(path, (old, new))| (path, old, new)).collect())
    }
}

/// A tick's commands or events, and which of them hold each number or text.
struct Mentions(Vec<Json>, BTreeMap<String, BTreeSet<usize>>);

impl Mentions {
    fn new(texts: impl IntoIterator<Item = String>) -> Self {
        let items: Vec<Json> =
            texts.into_iter().filter_map(|it| serde_json::from_str(&it).ok()).collect();
        let mut holders: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        let mut pending: Vec<(usize, &Json)> = items.iter().enumerate().collect();
        while let Some((index, part)) = pending.pop() {
            match part {
                Json::Array(parts) => pending.extend(parts.iter().map(|part| (index, part))),
                Json::Object(parts) => pending.extend(parts.values().map(|part| (index, part))),
                leaf => drop(holders.entry(leaf.to_string()).or_default().insert(index)),
            }
        }
        Self(items, holders)
    }

    fn of(&self, path: &FieldPath) -> Vec<Json> {
        let holders = path.first_row().and_then(|label| self.1.get(label));
        holders.into_iter().flatten().map(|&index| self.0[index].clone()).collect()
    }
}
