//! Watches a field through each run of a tick, in the process that is under gdb.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value as Json;

use super::debugger::{Debugger, Hit, MOST_WRITES};
use super::{Request, Traced, cannot, lines, to_json};
use crate::diagnosis::Tracer;
use crate::diagnosis::report::Write;
use crate::encoding::{FieldPath, Located, Number, Value};
use crate::error::{Error, Result};
use crate::simulation::Run;

/// A processor watches four words, and a field may need to be watched in two places.
const MOST_BYTES: usize = 24;
const MOST_BYTES_IF_MOVED: usize = 8;

pub(super) struct Watchman {
    debugger: Debugger,
    request: Request,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    runs: Vec<Traced>,
    /// Of the run under way: the field's first value, and where that was.
    old: Json,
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
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self, run: &mut Run<'_>) -> Result<(Json, Option<Located>)> {
        let path: FieldPath = self.request.path.parse()?;
        let value = match &path.select(&run.with(|live| live.state())?.value()?)[..] {
            [] => return Ok((Json::Null, None)),
            [(found, value)] if *found == path => to_json(value),
            [(first, _), ..] => {
                return Err(cannot(format!(
                    "`{path}` is not one field; name one row, as in `{first}`"
                )));
            }
        };
        match run.with(|live| live.locate(&path))? {
            Some(place) if (1..=MOST_BYTES).contains(&place.size) => Ok((value, Some(place))),
            Some(_) => Err(cannot(format!(
                "`{path}` is too large for a processor to watch; name a field within it"
            ))),
            None => Err(cannot(format!(
                "`{path}` has no place of its own in memory; name the field that holds it"
            ))),
        }
    }

    fn begin(&self, run: &mut Run<'_>) -> Result<()> {
        let (old, start) = self.look(run)?;
        let mut progress = self.progress();
        (progress.old, progress.start) = (old, start);
        self.debugger.watch(start.as_slice())
    }

    /// Says whether all runs that are wanted have been seen.
    fn finish(&self, run: &mut Run<'_>) -> Result<bool> {
        self.debugger.stop_watching()?;
        let (old, start) = {
            let it = self.progress();
            (it.old.clone(), it.start)
        };
        let moved = self.debugger.moved_place()?;
        let watched: Vec<Located> = [start, moved].into_iter().flatten().collect();
        let hits = self.debugger.hits(&watched)?;
        let (new, end) = self.look(run)?;
        let stays = end.map(|it| it.address) == start.map(|it| it.address);
        if let (false, None, Some(end @ Located { size: ..=MOST_BYTES_IF_MOVED, .. })) =
            (stays, moved, end)
        {
            self.debugger.go_back(&Vec::from_iter(start.into_iter().chain([end])))?;
        }
        let path = self.request.path.clone();
        let mut traced =
            Traced { tick: self.request.tick, path, old, new, writes: Vec::new(), note: None };
        match end {
            None if start.is_none() && self.request.tool.is_none() => return Err(Error::UnmatchedPath { path: traced.path }),
            None if start.is_none() => {}
            Some(end) if stays || moved == Some(end) => describe(&mut traced, &hits, end, (!stays).then_some(watched.len() - 1))?,
            _ => traced.note = Some("The field was removed, or moved to where it could not be followed, so its writes are not known.".to_owned()),
        }
        let runs = &mut self.progress().runs;
        let values = |run: &Traced| {
            (
                run.old.clone(),
                run.new.clone(),
                Vec::from_iter(run.writes.iter().map(|it| it.new.clone())),
            )
        };
        if runs.first().is_none_or(|first| values(first) != values(&traced)) {
            runs.push(traced);
        }
        Ok(runs.len() == if self.request.tool.is_some() { 2 } else { 1 })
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
