//! Follows some fields through a match, stage by stage.

mod mentions;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, RangeInclusive};

use serde::Serialize;
use serde_json::value::RawValue;

use self::mentions::{IdTypes, Mentions};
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
    /// Those of the tick that name the row.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) commands: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) events: Vec<Box<RawValue>>,
}

struct Watched<'a> {
    paths: &'a [FieldPath],
    unmatched: BTreeSet<&'a FieldPath>,
    state: Packed,
    value: Value,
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
    let mut watched =
        Watched { paths, unmatched: paths.iter().collect(), value: state.value()?, state };
    watched.note_matches();
    let mut id_types = IdTypes::default();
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
        let commands = Mentions::in_commands(game, tick.commands.as_ref())?;
        let events = Mentions::in_events(&mut playback.run)?;
        for (stage, (path, old, new)) in changes {
            let (commands, events) = match path.first_row() {
                Some((list, label)) => {
                    let id_type = id_types.of(list, &mut playback.run)?;
                    (commands.of(label, id_type), events.of(label, id_type))
                }
                None => Default::default(),
            };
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
    fn select(&self, value: &Value) -> BTreeMap<FieldPath, Value> {
        self.paths.iter().flat_map(|path| path.select(value)).collect()
    }

    fn note_matches(&mut self) {
        self.unmatched.retain(|path| path.select(&self.value).is_empty());
    }

    fn move_to(&mut self, state: Packed) -> Result<Vec<Changed>> {
        if state == self.state {
            return Ok(Vec::new());
        }
        let (value, mut changes) = (state.value()?, BTreeMap::new());
        let [mut old, new] = without_equal_rows(&self.value, &value).map(|it| self.select(&it));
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
        (self.state, self.value) = (state, value);
        self.note_matches();
        Ok(changes.into_iter().map(|(path, (old, new))| (path, old, new)).collect())
    }
}

/// Copies of two values, less the rows that have not changed. Only rows with rising ids are left
/// out, as the others keep their names without them.
fn without_equal_rows(old: &Value, new: &Value) -> [Value; 2] {
    let has_rising_ids = |rows: &[Value]| {
        rows.iter().map(|row| row.field("id")).is_sorted_by(|a, b| a.is_some() && a < b)
            && rows.last().is_none_or(|row| row.field("id").is_some())
    };
    match (old, new) {
        (Value::Struct(old), Value::Struct(new))
            if old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)) =>
        {
            let fields = old.iter().zip(new).map(|((name, old), (_, new))| {
                let [old, new] = without_equal_rows(old, new);
                ((name.clone(), old), (name.clone(), new))
            });
            let (old, new) = fields.unzip();
            [old, new].map(Value::Struct)
        }
        (Value::List(old), Value::List(new)) if has_rising_ids(old) && has_rising_ids(new) => {
            let (mut old, mut new, mut kept) = (&old[..], &new[..], [Vec::new(), Vec::new()]);
            while let (Some(was), Some(is)) = (old.first(), new.first()) {
                if was == is {
                    (old, new) = (&old[1..], &new[1..]);
                    continue;
                }
                let order = was.field("id").cmp(&is.field("id"));
                if order != Ordering::Greater {
                    kept[0].extend(old.split_off_first().cloned());
                }
                if order != Ordering::Less {
                    kept[1].extend(new.split_off_first().cloned());
                }
            }
            kept[0].extend_from_slice(old);
            kept[1].extend_from_slice(new);
            kept.map(Value::List)
        }
        _ => [old.clone(), new.clone()],
    }
}
