//! Finds the commands and events of a tick that name a row.
//!
//! A value names a row if it equals the row's id and has the id's type. Only a game that gives
//! outlines has types, and without them the value alone decides.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::value::RawValue;

use crate::encoding::{Packed, Segment};
use crate::error::Result;
use crate::file::command_values;
use crate::simulation::outline::children;
use crate::simulation::{AnyGame, Form, Node, Run, Stored};

/// The type of the ids of each list or map that has been seen with a row in it.
#[derive(Default)]
pub(super) struct IdTypes(BTreeMap<Vec<Segment>, Option<&'static str>>);

impl IdTypes {
    pub(super) fn of(
        &mut self,
        list: &[Segment],
        run: &mut Run<'_>,
    ) -> Result<Option<&'static str>> {
        if let Some(known) = self.0.get(list) {
            return Ok(*known);
        }
        let mut state = Vec::new();
        run.with(|live| live.for_fuzzer().map_or(Ok(()), |it| it.outline_state(&mut state)))?;
        let rows = list.iter().try_fold(&state[..], |value, segment| match segment {
            Segment::Field(name) => field(value, name),
            _ => None,
        });
        let id = match rows.map(inside).map(|rows| (rows, children(rows).next())) {
            // Its last row has just gone, so the next one is asked again.
            Some(([_], None)) => return Ok(None),
            Some(([Node { form: Form::Map(_), .. }, ..], key)) => key,
            Some((_, row)) => row.and_then(|row| field(row, "id")),
            None => None,
        };
        let id_type = id.map(|id| id[0].type_name).filter(|name| !name.is_empty());
        Ok(*self.0.entry(list.to_vec()).or_insert(id_type))
    }
}

fn inside(mut value: &[Node]) -> &[Node] {
    while let [Node { form: Form::Some, .. }, inner @ ..] = value {
        value = inner;
    }
    value
}

fn field<'a>(value: &'a [Node], name: &str) -> Option<&'a [Node]> {
    children(inside(value)).find(|child| child[0].name == name)
}

/// A tick's commands, or its events.
pub(super) struct Mentions {
    /// Each as JSON.
    items: Vec<String>,
    /// An item's index and a range of it, in the order of the values there.
    values: Vec<(usize, Range<usize>)>,
    /// The outline of the list, and where each item is in it. Both are empty if it is not known.
    outline: Vec<Node>,
    places: Vec<Range<usize>>,
}

impl Mentions {
    pub(super) fn in_commands(game: &dyn AnyGame, commands: Option<&Packed>) -> Result<Self> {
        let outline =
            game.for_fuzzer().zip(commands).map(|(game, it)| game.outline(Stored::Commands, it));
        let items = command_values(commands)?.iter().map(ToString::to_string).collect();
        Ok(Self::new(items, outline.transpose()?.unwrap_or_default()))
    }

    pub(super) fn in_events(run: &mut Run<'_>) -> Result<Self> {
        run.with(|live| {
            let mut outline = Vec::new();
            live.for_fuzzer().map_or(Ok(()), |it| it.outline_events(&mut outline))?;
            Ok(Self::new(live.events()?, outline))
        })
    }

    fn new(items: Vec<String>, outline: Vec<Node>) -> Self {
        let ranges = items.iter().enumerate();
        let mut values =
            Vec::from_iter(ranges.flat_map(|(index, it)| leaves(it).map(move |it| (index, it))));
        values.sort_by_key(|(index, range)| &items[*index][range.clone()]);
        let mut end = 1;
        let place = |item: &[Node]| {
            end += item.len();
            end - item.len()..end
        };
        Self { items, values, places: children(&outline).map(place).collect(), outline }
    }

    /// Those that name the row with this label, whose id is of this type.
    pub(super) fn of(&self, label: &str, id_type: Option<&str>) -> Vec<Box<RawValue>> {
        let text = |(index, range): &(usize, Range<usize>)| &self.items[*index][range.clone()];
        let from = self.values.partition_point(|value| text(value) < label);
        let holders = self.values[from..].iter().take_while(|value| text(value) == label);
        let names_it = |item: &usize| {
            let typed = self.places.get(*item).zip(id_type).zip(label.parse().ok());
            typed.is_none_or(|((place, id_type), id)| {
                let mut nodes = self.outline[place.clone()].iter();
                nodes.any(|node| node.form == Form::Int(id) && can_be_id(node, id_type))
            })
        };
        let holders =
            BTreeSet::from_iter(holders.map(|value| value.0)).into_iter().filter(names_it);
        holders.filter_map(|it| RawValue::from_string(self.items[it].clone()).ok()).collect()
    }
}

/// A command may give an id as a plain number, in a field whose name says so.
fn can_be_id(node: &Node, id_type: &str) -> bool {
    let is_plain = !node.type_name.contains(char::is_uppercase);
    let is_called_id =
        ["id", "ids", "target"].iter().any(|it| node.name.rsplit('_').next() == Some(it));
    node.type_name == id_type || (is_plain && is_called_id)
}

/// Where the numbers, texts and constants of compact JSON are. Keys are passed over.
fn leaves(json: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (json.as_bytes(), 0);
    let is_mark = |byte: &u8| b"{}[],:".contains(byte);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes.get(at..)?.iter().position(|byte| !is_mark(byte))?;
            at = start + 1;
            let is_text = bytes[start] == b'"';
            while let Some(byte) =
                bytes.get(at).filter(|it| if is_text { **it != b'"' } else { !is_mark(it) })
            {
                at += 1 + usize::from(*byte == b'\\');
            }
            at = (at + usize::from(is_text)).min(bytes.len());
            if bytes.get(at) != Some(&b':') {
                return Some(start..at);
            }
        }
    })
}
