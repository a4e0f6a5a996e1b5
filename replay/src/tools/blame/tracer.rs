//! Watches a field through each run of a tick, in the process that is under gdb.

use std::sync::{Mutex, MutexGuard};

use serde_json::Value as Json;

use super::debugger::{Debugger, Hit, MOST_WRITES};
use super::{Request, Traced, cannot, lines, to_json};
use crate::diagnosis::Tracer;
use crate::diagnosis::report::Write;
use crate::diff::every_difference;
use crate::encoding::{FieldPath, Located, Number, Value};
use crate::error::{Error, Result};
use crate::locks::lock;
use crate::simulation::Run;

/// A processor watches four words, and a field may need to be watched in two places.
const MOST_BYTES: usize = 24;
const MOST_BYTES_IF_MOVED: usize = 8;
const LOST: &str =
    "The field was removed, or could not be followed as it moved, so its writes are not known.";

pub(super) struct Watchman {
    debugger: Debugger,
    request: Request,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    runs: Vec<Traced>,
    /// The state that the first run ended in.
    first_result: Option<Value>,
    /// Of the run under way: the state before the step, and where the field was.
    before: Option<Value>,
    start: Option<Located>,
}

impl Tracer for Watchman {
    fn before_step(&self, tick: u32, run: &mut Run<'_>) {
        if tick == self.request.tick
            && let Err(error) = self.begin(run)
        {
            self.end(Some(error));
        }
    }

    fn after_step(&self, tick: u32, run: &mut Run<'_>) {
        match (tick == self.request.tick).then(|| self.finish(run)) {
            None | Some(Ok(false)) => {}
            Some(done) => self.end(done.err()),
        }
    }
}

impl Watchman {
    pub(super) fn new(debugger: Debugger, request: &Request) -> Self {
        Self { debugger, request: request.clone(), progress: Mutex::default() }
    }

    pub(super) fn end(&self, error: Option<Error>) -> ! {
        let runs = std::mem::take(&mut self.progress().runs);
        let error = error.unwrap_or_else(|| cannot("that tick could not be played again"));
        self.debugger.answer(&if runs.is_empty() { Err(error.to_string()) } else { Ok(runs) })
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        lock(&self.progress)
    }

    fn begin(&self, run: &mut Run<'_>) -> Result<()> {
        let before = run.with(|live| live.state())?.value()?;
        let (_, start) = look(run, &before, &self.request.path)?;
        let mut progress = self.progress();
        (progress.before, progress.start) = (Some(before), start);
        self.debugger.watch(start.as_slice())
    }

    /// Says whether all runs that are wanted have been seen.
    fn finish(&self, run: &mut Run<'_>) -> Result<bool> {
        self.debugger.stop_watching()?;
        let (Progress { runs, first_result, before, start }, errand) =
            (&mut *self.progress(), self.debugger.errand()?);
        let (before, after) =
            (before.as_ref().unwrap_or(&Value::Unit), run.with(|live| live.state())?.value()?);
        let is_second_try = errand.is_some();
        let (path, watched) = errand.unwrap_or((self.request.path.clone(), Vec::from_iter(*start)));
        let (hits, is_other_field) = (self.debugger.hits(&watched)?, path != self.request.path);
        let (old, (new, end)) =
            (value_at(before, &path)?.unwrap_or_default(), look(run, &after, &path)?);
        let stays = end.map(|it| it.address) == start.map(|it| it.address);
        if let (false, false, Some(end @ Located { size: ..=MOST_BYTES_IF_MOVED, .. })) =
            (stays, is_second_try, end)
        {
            self.debugger.go_back(&(path.clone(), [&watched[..], &[end]].concat()))?;
        }
        let mut traced =
            Traced { tick: self.request.tick, path, old, new, writes: Vec::new(), note: None };
        match end {
            None if start.is_none() && self.request.tool.is_none() => {
                return Err(Error::UnmatchedPath { path: traced.path });
            }
            None if start.is_none() => {}
            Some(end) if watched.last().is_some_and(|it| it.address == end.address) => {
                let has_moved = if is_other_field {
                    hits.iter().any(|it| lines::resolve(&it.stack).is_copy)
                } else {
                    !stays
                };
                describe(&mut traced, &hits, end, has_moved.then_some(watched.len() - 1))?;
            }
            _ => traced.note = Some(LOST.to_owned()),
        }
        if is_other_field {
            runs[0] = Traced { new: traced.old.clone(), writes: Vec::new(), ..traced.clone() };
        }
        let values = |run: &Traced| {
            (
                run.old.clone(),
                run.new.clone(),
                Vec::from_iter(run.writes.iter().map(|it| it.new.clone())),
            )
        };
        if runs.first().is_none_or(|first| values(first) != values(&traced)) {
            runs.push(traced);
        } else if let Some(first) =
            first_result.as_ref().filter(|_| self.request.is_unsteady && !is_second_try)
        {
            // These runs may differ in other fields than the report's did: in one that only this wrote.
            for (path, was, _) in
                every_difference(&FieldPath::default(), first, &after).into_iter().take(16)
            {
                let path = path.to_string();
                if let (true, Ok((_, Some(place)))) = (
                    value_at(before, &path)? == was.as_ref().map(to_json),
                    look(run, &after, &path),
                ) {
                    self.debugger.go_back(&(path, vec![place]))?;
                }
            }
        }
        first_result.get_or_insert(after);
        Ok(runs.len() == if self.request.tool.is_some() { 2 } else { 1 })
    }
}

fn value_at(state: &Value, path: &str) -> Result<Option<Json>> {
    let path: FieldPath = path.parse()?;
    match &path.select(state)[..] {
        [] => Ok(None),
        [(found, value)] if *found == path => Ok(Some(to_json(value))),
        [(first, _), ..] => {
            Err(cannot(format!("`{path}` is not one field; name one row, as in `{first}`")))
        }
    }
}

/// A field of the present `state`, and where it is.
fn look(run: &mut Run<'_>, state: &Value, path: &str) -> Result<(Json, Option<Located>)> {
    let Some(value) = value_at(state, path)? else { return Ok((Json::Null, None)) };
    match run.with(|live| live.locate(&path.parse()?))? {
        Some(place) if place.size <= MOST_BYTES => Ok((value, Some(place))),
        Some(_) => Err(cannot(format!(
            "`{path}` is too large for a processor to watch; name a field within it"
        ))),
        None => Err(cannot(format!(
            "serde does not show where `{path}` is in memory; name a field within it, or the one that holds it"
        ))),
    }
}

/// Lists the writes that are known to be to the field. `moved_to` is the place where it ends up, if
/// it did not start there: what was written there before it came was to something else.
fn describe(
    traced: &mut Traced,
    hits: &[Hit],
    mut field: Located,
    moved_to: Option<usize>,
) -> Result<()> {
    let mut writes: Vec<(&Hit, lines::Stack)> =
        hits.iter().map(|it| (it, lines::resolve(&it.stack))).collect();
    if writes.len() >= MOST_WRITES {
        traced.note = Some(format!("Only the first {MOST_WRITES} writes were watched."));
    }
    let is_cut = traced.note.is_some();
    let mut old = traced.old.clone();
    // A `Serialize` of the game's own may write something other than the field's bytes.
    let last = hits.iter().rfind(|it| it.place == moved_to.unwrap_or(0));
    if !is_cut && last.is_some_and(|it| read(field, &it.bytes) != traced.new) {
        field.number = None;
    }
    if let Some(place) = moved_to {
        let is_there = |it: &(&Hit, lines::Stack)| it.0.place == place;
        let arrival = writes
            .iter()
            .rposition(|it| is_there(it) && it.1.is_copy)
            .or(writes.iter().rposition(is_there));
        let mut there = writes.split_off(arrival.filter(|_| !is_cut).unwrap_or(writes.len()));
        there.retain(is_there);
        writes.retain(|it| !is_there(it));
        writes.truncate(writes.iter().position(|it| it.1.is_copy).unwrap_or(writes.len()));
        let left_as = writes.last().map_or(old.clone(), |it| read(field, &it.0.bytes));
        if there.first().is_some_and(|it| {
            it.1.is_copy && !left_as.is_null() && read(field, &it.0.bytes) == left_as
        }) {
            there.remove(0);
        } else {
            // The trail is broken, so only what came after it is sure.
            writes.clear();
            traced.note = (!old.is_null() || there.is_empty()).then(|| {
                "The field moved in memory, so its earlier writes may be missing.".to_owned()
            });
            old = Json::Null;
        }
        writes.append(&mut there);
    }
    for (hit, stack) in writes {
        let mut lines = stack.lines.into_iter();
        let at = lines.next().ok_or_else(|| cannot("the game was built without line tables; put `debug = \"line-tables-only\"` in its Cargo profile, and do not strip it"))?;
        let new = read(field, &hit.bytes);
        traced.writes.push(Write {
            at,
            old: std::mem::replace(&mut old, new.clone()),
            new,
            callers: lines.collect(),
        });
    }
    match traced.writes.last_mut() {
        Some(last) if field.number.is_none() && !is_cut => last.new = traced.new.clone(),
        None if traced.old != traced.new && traced.note.is_none() => {
            traced.note = Some("It changed through a pointer; name a part within it.".to_owned());
        }
        _ => {}
    }
    Ok(())
}

/// The value in a field's bytes, or null if they are not one number.
fn read(field: Located, bytes: &[u8]) -> Json {
    let mut word = [0; 8];
    let Some(number) = field.number else { return Json::Null };
    let spare = 8 - bytes.len();
    word[if cfg!(target_endian = "big") { spare } else { 0 }..][..bytes.len()]
        .copy_from_slice(bytes);
    let bits = u64::from_ne_bytes(word);
    to_json(&match number {
        Number::Unsigned => Value::Int(bits.into()),
        Number::Signed => Value::Int((((bits << (8 * spare)) as i64) >> (8 * spare)).into()),
        Number::Float if spare == 0 => Value::F64(bits),
        Number::Float => Value::F32(bits as u32),
        Number::Bool => Value::Bool(bits != 0),
    })
}
