//! Compares two recordings of one match whose states are of two types, from the files alone.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::diff::{Diff, Mask};
use crate::encoding::FieldPath;
use crate::error::Result;
use crate::file::Replay;

#[derive(Serialize)]
pub(crate) struct SharedFields {
    /// The fields that only the new state has, and only the old.
    pub(crate) new_fields: Vec<String>,
    pub(crate) removed_fields: Vec<String>,
    /// How many ticks had digests or a state to compare, up to any difference.
    pub(crate) ticks_compared: u32,
    pub(crate) first_difference: Option<SharedDifference>,
}

#[derive(Serialize)]
pub(crate) struct SharedDifference {
    /// The last tick that was seen to agree, and the first that was seen not to.
    pub(crate) after_tick: Option<u32>,
    pub(crate) tick: u32,
    pub(crate) fields: Vec<String>,
}

/// `None` if the stored states show no change of type.
pub(super) fn compare(old: &Replay, new: &Replay) -> Result<Option<SharedFields>> {
    let (mut only, mut agreed, mut first) =
        ([BTreeSet::new(), BTreeSet::new()], BTreeSet::new(), None);
    for tick in old.stored_ticks(..) {
        let Some((was, is)) = old.stored_state(tick)?.zip(new.stored_state(tick)?) else {
            continue;
        };
        for (only, fields) in only.iter_mut().zip(was.shape.own_fields(&is.shape)) {
            only.extend(fields);
        }
        let mask = Mask::new(only.iter().flatten().cloned().collect());
        let diff = Diff::new(&mask.apply(was.value()?), &mask.apply(is.value()?));
        if !diff.is_empty() {
            first = Some((tick, diff.fields().cloned().collect()));
            break;
        }
        agreed.insert(tick);
    }
    if only.iter().all(BTreeSet::is_empty) {
        return Ok(None);
    }
    let (mut was, mut is) = (old.digests(), new.digests());
    while let (Some(tick), Some(other)) = (was.advance()?, is.advance()?)
        && tick == other
        && first.as_ref().is_none_or(|(stored, _)| tick < *stored)
        && !was.digester.is_full()
        && !is.digester.is_full()
    {
        let differing: Vec<FieldPath> = was.digester.differing_shared_fields(&is.digester);
        if differing.is_empty() {
            agreed.insert(tick);
        } else {
            first = Some((tick, differing));
        }
    }
    agreed.retain(|&tick| first.as_ref().is_none_or(|(first, _)| tick < *first));
    let [removed_fields, new_fields] =
        only.map(|paths| paths.iter().map(ToString::to_string).collect());
    let first_difference = first.map(|(tick, fields)| SharedDifference {
        after_tick: agreed.last().copied(),
        tick,
        fields: fields.iter().map(ToString::to_string).collect(),
    });
    Ok(Some(SharedFields {
        new_fields,
        removed_fields,
        ticks_compared: agreed.len() as u32,
        first_difference,
    }))
}
