//! Goes through an outline, and says which facts each value in it stands for.

use std::ops::Range;

use super::{Row, Scanner, id_of};
use crate::simulation::outline::subtree;
use crate::simulation::{Form, Node};
use crate::tools::fuzz::chance::{hash_text, mix};
use crate::tools::fuzz::facts::{Class, Fact, LEVELS, level_of};

/// Every setup that is kept has its own, and a huge one would take more memory than it is worth.
const MOST_FIRST_VALUES: usize = 4096;

/// Where a value is.
#[derive(Clone, Copy)]
pub(super) struct At {
    path: u64,
    /// Tells its row from the others, and is the same at every tick.
    row: u64,
    /// Whether every such row has it, as it is within no variant or option.
    is_plain: bool,
}

impl At {
    pub(super) const STATE: Self = Self { path: 1, row: 0, is_plain: true };

    pub(super) fn event(kind: u64) -> Self {
        Self { path: kind, row: 0, is_plain: false }
    }

    #[inline]
    fn field(self, index: u64) -> Self {
        Self { path: mix(self.path, index), ..self }
    }
}

impl Scanner<'_> {
    /// Takes one value off the front of `nodes`.
    pub(super) fn walk(&mut self, nodes: &mut &[Node], at: At) {
        let Some((node, rest)) = nodes.split_first() else { return };
        if let Some(count) = place_length(nodes) {
            *nodes = &rest[count..];
            return self.place(&rest[..count], at);
        }
        *nodes = rest;
        match &node.form {
            Form::Blank | Form::Unit | Form::Bytes(_) => {}
            // That something is missing is only worth saying if it was there at first.
            Form::None | Form::Bool(false) => {
                if at.is_plain && self.first_value(0, at) != 0 {
                    self.has_trait(at.field(0).path);
                }
            }
            Form::Bool(true) | Form::Some => {
                if at.is_plain && self.is_opening() {
                    self.first_value(1, at);
                }
                self.has_trait(at.field(1).path);
                if node.form == Form::Some {
                    self.walk(nodes, At { is_plain: false, ..at.field(1) });
                }
            }
            Form::Int(_) if node.name == "id" && at.is_plain => {}
            Form::Int(int) => {
                let is_id = node.name == "id" || node.type_name.ends_with("Id");
                if is_id && !self.is_in_event {
                    self.open_links.extend(id_of(node).map(|id| (at.path, id)));
                }
                if at.is_plain || !is_id {
                    self.number(*int, at);
                }
            }
            Form::Float(float) if float.is_nan() => self.has_trait(at.path),
            Form::Float(float) => self.number((float * 4.0) as i128, at),
            // Text with digits was most likely formatted, and would be new every time.
            Form::Text(text) if text.bytes().any(|byte| byte.is_ascii_digit()) => {}
            Form::Text(text) => self.has_trait(mix(at.path, hash_text(text))),
            Form::Variant(index) => {
                let at = At { is_plain: false, ..at.field((*index).into()) };
                self.has_trait(at.path);
                self.walk(nodes, at);
            }
            Form::Tuple(count) if *count > 8 => self.list(nodes, at, *count, false),
            Form::Struct(count) | Form::Tuple(count) => {
                (0..*count as u64).for_each(|index| self.walk(nodes, at.field(index)));
            }
            Form::List(count) => self.list(nodes, at, *count, false),
            Form::Map(count) => self.list(nodes, at, *count, true),
        }
    }

    #[inline]
    fn has_trait(&mut self, path: u64) {
        let class = if self.is_in_event { Class::Event } else { Class::Trait };
        let fact = self.tally.note(class.key(path), 1, 0);
        self.open_facts.push(fact);
        if self.depth > 0 {
            self.traits.push(fact);
        }
    }

    #[inline]
    pub(super) fn measure(&mut self, class: Class, path: u64, size: u32) -> Fact {
        let fact = self.tally.note(class.key(mix(path, 3)), level_of(size), size);
        self.open_facts.push(fact);
        fact
    }

    #[inline]
    fn is_opening(&self) -> bool {
        self.first_values.is_none() && self.tally.tallied.scans == 0
    }

    /// What a plain number was when the match opened, which is 0 for a row that came later.
    #[inline]
    fn first_value(&mut self, now: i32, at: At) -> i32 {
        let key = mix(at.row, at.path);
        if self.is_opening() && now != 0 && self.opening.len() < MOST_FIRST_VALUES {
            self.opening.insert(key, now);
        }
        self.first_values.unwrap_or(&self.opening).get(&key).copied().unwrap_or(0)
    }

    #[inline]
    fn number(&mut self, number: i128, at: At) {
        // Numbers past 32 bits are random generators and hashes.
        let Ok(number) = i32::try_from(number) else { return };
        let size = number.unsigned_abs();
        if !at.is_plain {
            self.measure(Class::Detail, at.path, size);
            return;
        }
        let first = self.first_value(number, at);
        if number == first {
            return;
        } else if first != 0 {
            self.measure(Class::Shift, at.path, number.abs_diff(first));
        }
        if number == 0 || (number < 0 && first >= 0) {
            self.has_trait(mix(at.path, (number < 0).into()));
        }
        if size > first.unsigned_abs() {
            let fact = self.measure(Class::Size, at.path, size);
            if self.depth > 0 {
                self.traits.push(Fact::new(fact.attribute(), 1));
            }
        } else if size > 0 {
            // The nearer it is to zero, the higher the level.
            let level = LEVELS - 1 - level_of(size);
            self.open_facts.push(self.tally.note(Class::Shift.key(at.path), level, !size));
        }
    }

    /// Places change all the time, so each gives only one fact: how far it is from where it was.
    fn place(&mut self, coordinates: &[Node], at: At) {
        let mut distance = 0_u32;
        for (index, node) in (0..).zip(coordinates).filter(|_| at.is_plain) {
            let now = match node.form {
                Form::Int(int) => int as i32,
                Form::Float(float) => (float * 4.0) as i32,
                _ => 0,
            };
            distance =
                distance.saturating_add(now.abs_diff(self.first_value(now, at.field(index))));
        }
        if distance > 0 {
            self.measure(Class::Shift, at.path, distance);
        }
    }

    fn list(&mut self, nodes: &mut &[Node], at: At, count: usize, is_map: bool) {
        self.number(count as i128, at);
        for index in 0..count {
            let key = nodes.first().filter(|_| is_map);
            if is_map {
                *nodes = &nodes[subtree(nodes).len()..];
            }
            let item = At { path: !at.path, is_plain: false, ..at };
            match (key.map(|key| &key.form), nodes.first().map(|node| &node.form)) {
                (None, Some(Form::Int(_) | Form::Float(_))) => self.walk(nodes, item),
                // A struct with a flattened field is written as a map.
                (Some(Form::Text(name)), Some(form)) if !matches!(form, Form::Struct(_)) => {
                    self.walk(nodes, at.field(hash_text(name)));
                }
                _ if self.is_in_event || (!at.is_plain && place_length(nodes).is_some()) => {
                    *nodes = &nodes[subtree(nodes).len()..];
                }
                _ => self.row(nodes, item, key, index),
            }
        }
    }

    fn row(&mut self, nodes: &mut &[Node], at: At, key: Option<&Node>, index: usize) {
        let id = key.or(nodes.get(1).filter(|first| first.name == "id")).and_then(id_of);
        let (facts, links) = (self.open_facts.len(), self.open_links.len());
        self.depth += 1;
        self.walk(nodes, At { row: mix(at.row, id.unwrap_or(index as u64)), is_plain: true, ..at });
        self.depth -= 1;
        let row = self.close_row(facts, links);
        self.rows_by_id.extend(id.map(|id| (id, self.rows.len())));
        self.rows.push(row);
        // What holds for a row within a row, such as a soldier of a squad, holds for the outer too.
        if self.depth == 0 {
            self.open_facts.truncate(facts);
        }
    }

    /// Makes a row of the open facts and links from these places on.
    pub(super) fn close_row(&mut self, facts: usize, links: usize) -> Row {
        self.tally.merge(&mut self.open_facts, facts, usize::max);
        let own = &self.open_facts[facts..];
        Row {
            facts: append(&mut self.facts, own.iter().copied()),
            marks: append(&mut self.marks, own.iter().filter_map(|it| self.tally.mark(*it))),
            links: append(&mut self.links, self.open_links.drain(links..)),
            weight: self.tally.weigh(own),
        }
    }
}

/// Says where the items are in the list.
#[inline]
fn append<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<usize> {
    let start = list.len();
    list.extend(items);
    start..list.len()
}

/// How many coordinates the first value of `nodes` has, if it is a point or a vector.
#[inline]
fn place_length(nodes: &[Node]) -> Option<usize> {
    let count = match nodes.first()?.form {
        Form::Struct(count @ 2..=3) if nodes.get(1)?.name == "x" => count,
        Form::Tuple(count @ 2..=3) if nodes[0].type_name.contains("Vec") => count,
        _ => return None,
    };
    let is_number = |node: &Node| matches!(node.form, Form::Int(_) | Form::Float(_));
    nodes.get(1..=count)?.iter().all(is_number).then_some(count)
}
