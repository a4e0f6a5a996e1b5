//! Names what a match reaches, from its states and events alone.
//!
//! A *row* is a struct in a list, or the state itself. Its *traits* are the few-valued facts about
//! it: its variants, its flags, which of its numbers are zero, and how long its lists are. Only
//! *unusual* traits are combined, which are those that most rows lack when a match opens.

use std::ops::Range;

use super::archive::Archive;
use super::chance::{HashedMap, HashedSet, hash_text, mix};
use crate::simulation::outline::{children, subtree};
use crate::simulation::{Form, Node};

/// Combinations grow with the square and the cube of these.
const MOST_IN_PAIRS: usize = 12;
const MOST_IN_TRIPLES: usize = 6;

/// The kinds of feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A situation, a kind of event, a number's range, or how many rows have a trait.
    Single,
    /// Two traits of one row. An event counts as a trait of the rows that it names.
    Pair,
    /// Three of them.
    Triple,
    /// The greatest size of a number.
    Peak,
    /// The most rows with a trait, or the greatest length of a list.
    Crowd,
    /// The latest tick of a kind of event, or of any match.
    Age,
}

impl Class {
    pub(super) fn of(feature: u64) -> Self {
        use Class::{Age, Crowd, Pair, Peak, Single, Triple};
        [Single, Pair, Triple, Peak, Crowd, Age][(feature & 7) as usize]
    }

    fn feature(self, hash: u64) -> u64 {
        hash & !7 | self as u64
    }
}

/// What one case has seen of a number.
#[derive(Default)]
pub(super) struct Gauge {
    ranges: u128,
    pub(super) peak: u32,
    pub(super) peak_tick: u32,
}

struct Row {
    signature: u64,
    traits: Range<usize>,
    unusual: Range<usize>,
}

/// Collects the features of one case.
pub(super) struct Scanner<'a> {
    archive: &'a Archive,
    seen: HashedSet,
    /// Each feature with the tick that first had it.
    pub(super) reached: Vec<(u64, u32)>,
    pub(super) gauges: HashedMap<Gauge>,
    /// If the case starts a match, each row's path and traits then.
    pub(super) opening: Vec<u64>,
    pub(super) is_opening: bool,
    pub(super) tick: u32,
    /// The last tick that had a single which no earlier case has reached.
    pub(super) last_news: u32,
    /// Of the state that was scanned last. The state's own row is the last.
    rows: Vec<Row>,
    row_traits: Vec<u64>,
    rows_by_id: HashedMap<usize>,
    /// How many of those rows have each unusual trait.
    counts: Vec<u64>,
    /// Where `unusual` has the traits of each row that has been seen, by its signature.
    signatures: HashedMap<Range<usize>>,
    unusual: Vec<u64>,
    /// Of the rows that are being walked, innermost last.
    open_traits: Vec<u64>,
    is_in_event: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(archive: &'a Archive, is_opening: bool) -> Self {
        Self {
            archive,
            seen: HashedSet::with_capacity_and_hasher(1500, Default::default()),
            reached: Vec::with_capacity(1024),
            gauges: HashedMap::with_capacity_and_hasher(128, Default::default()),
            opening: Vec::new(),
            is_opening,
            tick: 0,
            last_news: 0,
            rows: Vec::new(),
            row_traits: Vec::new(),
            rows_by_id: HashedMap::default(),
            counts: Vec::new(),
            signatures: HashedMap::default(),
            unusual: Vec::new(),
            open_traits: Vec::new(),
            is_in_event: false,
        }
    }

    pub(super) fn situation(&mut self, name: &str) {
        self.note(Class::Single, hash_text(name));
    }

    pub(super) fn state(&mut self, mut nodes: &[Node]) {
        let whole = |rows: &[Row]| rows.iter().fold(0, |sum, it| it.signature.wrapping_add(sum));
        let before = whole(&self.rows);
        self.rows.clear();
        self.row_traits.clear();
        self.rows_by_id.clear();
        self.row(&mut nodes, 1, None);
        self.is_opening = false;
        self.measure(Class::Age, 0, self.tick.into());
        if whole(&self.rows) == before {
            return;
        }
        let unusual = self.rows.iter().flat_map(|row| &self.unusual[row.unusual.clone()]);
        let mut traits: Vec<u64> = unusual.copied().collect();
        traits.sort_unstable();
        self.counts.clear();
        for alike in traits.chunk_by(u64::eq) {
            self.measure(Class::Crowd, alike[0], alike.len() as i128);
            self.counts.push(mix(alike[0], alike.len().min(3) as u64));
        }
    }

    /// `nodes` is a list. The rows that its events name are those of the last state.
    pub(super) fn events(&mut self, nodes: &[Node]) {
        let mut rest = &nodes[1..];
        self.is_in_event = true;
        while let Some(first) = rest.first() {
            let event = rest;
            self.walk(&mut rest, 2, false);
            let kind = self.open_traits.drain(..).fold(2, mix);
            let (head, payload) = match first.form {
                Form::Variant(index) => (mix(3, index.into()), &event[1..]),
                _ => (kind, event),
            };
            self.note(Class::Single, kind);
            self.measure(Class::Age, head, self.tick.into());
            for (index, field) in (1..).zip(children(payload).chain([payload])) {
                if let Some(&row) = id_of(&field[0]).and_then(|id| self.rows_by_id.get(&id)) {
                    self.event_with_row(mix(kind, index), row);
                }
            }
            if self.seen.insert(self.counts.iter().fold(head, |sum, it| sum.wrapping_add(*it))) {
                for index in 0..self.counts.len() {
                    self.note(Class::Pair, mix(head, self.counts[index]));
                }
            }
        }
        self.is_in_event = false;
    }

    /// All traits of the row that has this id.
    pub(super) fn traits_of(&self, id: &Node) -> Option<&[u64]> {
        let row = &self.rows[*self.rows_by_id.get(&id_of(id)?)?];
        Some(&self.row_traits[row.traits.clone()])
    }

    pub(super) fn traits_of_state(&self) -> &[u64] {
        self.rows.last().map_or(&[], |row| &self.row_traits[row.traits.clone()])
    }

    #[inline]
    fn note(&mut self, class: Class, hash: u64) {
        let feature = class.feature(hash);
        if self.seen.insert(feature) {
            self.reached.push((feature, self.tick));
            if class == Class::Single && !self.archive.knows(feature) {
                self.last_news = self.tick;
            }
        }
    }

    #[inline]
    fn measure(&mut self, class: Class, path: u64, number: i128) {
        // Numbers past 32 bits are random generators and hashes.
        let Ok(size) = u32::try_from(number.unsigned_abs()) else { return };
        let range = 2 * range_of(size, 0) + u32::from(number < 0);
        let gauge = self.gauges.entry(class.feature(mix(path, 3))).or_default();
        if size > gauge.peak {
            (gauge.peak, gauge.peak_tick) = (size, self.tick);
        }
        if gauge.ranges >> range & 1 == 0 {
            gauge.ranges |= 1 << range;
            self.note(Class::Single, mix(!path, range.into()));
        }
    }

    /// Takes one value off the front of `nodes`. `is_plain` while it is in no variant or option.
    fn walk(&mut self, nodes: &mut &[Node], path: u64, is_plain: bool) {
        let Some((node, rest)) = nodes.split_first() else { return };
        *nodes = rest;
        match &node.form {
            Form::Blank | Form::Unit | Form::Bytes(_) => {}
            Form::Bool(flag) => self.open_traits.push(mix(path, (*flag).into())),
            Form::Int(int) => self.number(path, *int, is_plain && node.name != "id"),
            Form::Float(float) if float.is_nan() => self.open_traits.push(mix(path, 2)),
            Form::Float(float) => self.number(path, (float * 4.0) as i128, is_plain),
            // Text with digits was most likely formatted, and would be new every time.
            Form::Text(text) if text.bytes().any(|byte| byte.is_ascii_digit()) => {}
            Form::Text(text) => self.open_traits.push(mix(path, hash_text(text))),
            Form::None => self.open_traits.push(mix(path, 0)),
            Form::Some => self.choice(nodes, mix(path, 1)),
            Form::Variant(index) => self.choice(nodes, mix(path, (*index).into())),
            Form::Tuple(count) if *count > 8 => self.list(nodes, path, *count, false),
            Form::Struct(count) | Form::Tuple(count) => {
                (0..*count as u64).for_each(|index| self.walk(nodes, mix(path, index), is_plain));
            }
            Form::List(count) => self.list(nodes, path, *count, false),
            Form::Map(count) => self.list(nodes, path, *count, true),
        }
    }

    #[inline]
    fn number(&mut self, path: u64, number: i128, is_trait: bool) {
        // What an event says of a number is mostly in the state too.
        if !self.is_in_event {
            self.measure(Class::Peak, path, number);
        }
        if is_trait {
            self.open_traits.push(mix(path, (number == 0).into()));
        }
    }

    fn choice(&mut self, nodes: &mut &[Node], path: u64) {
        self.open_traits.push(path);
        self.walk(nodes, path, false);
    }

    fn list(&mut self, nodes: &mut &[Node], path: u64, count: usize, is_map: bool) {
        self.measure(Class::Crowd, path, count as i128);
        self.open_traits.push(mix(path, range_of(count as u32, 0).into()));
        for _ in 0..count {
            let key = nodes.first().filter(|_| is_map);
            if is_map {
                *nodes = &nodes[subtree(nodes).len()..];
            }
            match (key.map(|key| &key.form), nodes.first().map(|node| &node.form)) {
                (None, Some(Form::Int(_))) => self.walk(nodes, !path, false),
                // A struct with a flattened field is written as a map.
                (Some(Form::Text(name)), Some(form)) if !matches!(form, Form::Struct(_)) => {
                    self.walk(nodes, mix(path, hash_text(name)), true);
                }
                _ if self.is_in_event => *nodes = &nodes[subtree(nodes).len()..],
                _ => self.row(nodes, !path, key),
            }
        }
    }

    fn row(&mut self, nodes: &mut &[Node], path: u64, key: Option<&Node>) {
        let id = key.or(nodes.get(1).filter(|first| first.name == "id")).and_then(id_of);
        let open = self.open_traits.len();
        self.walk(nodes, path, true);
        let start = self.row_traits.len();
        self.row_traits.extend(self.open_traits.drain(open..));
        let traits = start..self.row_traits.len();
        if self.is_opening {
            self.opening.extend(self.row_traits[start..].iter().chain([&path]));
        }
        let signature = self.row_traits[start..].iter().copied().fold(path, mix);
        let unusual = self.signatures.get(&signature).cloned().unwrap_or_else(|| {
            let first = self.unusual.len();
            let is_usual =
                |it| self.archive.is_usual(it, path).unwrap_or_else(|| self.opening.contains(&it));
            self.unusual.extend(self.row_traits[start..].iter().filter(|it| !is_usual(**it)));
            let unusual = first..self.unusual.len();
            for at in unusual.clone().take(MOST_IN_PAIRS) {
                self.combine(self.unusual[at], at + 1..unusual.end);
            }
            self.signatures.insert(signature, unusual.clone());
            unusual
        });
        self.rows_by_id.extend(id.map(|id| (id, self.rows.len())));
        self.rows.push(Row { signature, traits, unusual });
    }

    fn event_with_row(&mut self, role: u64, row: usize) {
        if self.seen.insert(mix(role, self.rows[row].signature)) {
            self.combine(role, self.rows[row].unusual.clone());
        }
    }

    /// Notes `first` with each one, and each two, of these unusual traits.
    fn combine(&mut self, first: u64, others: Range<usize>) {
        for second in others.clone().take(MOST_IN_PAIRS) {
            let pair = mix(first, self.unusual[second]);
            self.note(Class::Pair, pair);
            for third in second + 1..others.end.min(others.start + MOST_IN_TRIPLES) {
                self.note(Class::Triple, mix(pair, self.unusual[third]));
            }
        }
    }
}

/// Tells the ids of two types apart, by as much of the types' names as is cheap to read.
#[inline]
fn id_of(node: &Node) -> Option<u64> {
    let Form::Int(id) = node.form else { return None };
    Some(mix(node.type_name.len() as u64, id as u64))
}

/// Numbers the ranges of sizes. Small sizes are exact, and each doubling has `2^detail` ranges.
#[inline]
pub(super) fn range_of(size: u32, detail: u32) -> u32 {
    const EXACT: u32 = 16;
    if size < EXACT {
        return size;
    }
    let dropped = size.ilog2() - detail;
    EXACT + ((size.ilog2() - EXACT.ilog2()) << detail) + (size >> dropped) - (1 << detail)
}
