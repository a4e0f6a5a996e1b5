//! Reads the facts of a match from the outlines of its states and events.
//!
//! A *row* is an item of a list, such as a unit. The *world* is what the state has outside its rows,
//! and how many rows have each trait. A *moment* is one row and the world, at times with an event.

mod walk;

use std::ops::Range;

use self::walk::At;
use super::chance::{HashedMap, hash_text, mix};
use super::facts::{Class, Fact, LEVELS, Mark, level_of};
use super::tally::Tally;
use crate::simulation::outline::children;
use crate::simulation::{Form, Node};

/// The numbers other than zero with which a match opened, by their row and path.
pub(super) type FirstValues = HashedMap<i32>;

/// An event with a common fact would say no more than the event alone.
const LEAST_WEIGHT_IN_PAIR: f32 = 2.0;

#[derive(Default)]
pub(super) struct Row {
    facts: Range<usize>,
    marks: Range<usize>,
    links: Range<usize>,
    weight: f32,
}

pub(super) struct Scanner<'a> {
    pub(super) tally: Tally<'a>,
    /// `None` until the match's first state has filled `opening`.
    first_values: Option<&'a FirstValues>,
    pub(super) opening: FirstValues,
    /// Of the state that was scanned last.
    rows: Vec<Row>,
    world: Row,
    rows_by_id: HashedMap<usize>,
    facts: Vec<Fact>,
    marks: Vec<Mark>,
    /// The path and the value of each id that a row holds.
    links: Vec<(u64, u64)>,
    /// Of the rows that are being walked, innermost last.
    open_facts: Vec<Fact>,
    open_links: Vec<(u64, u64)>,
    /// Each trait once for each row that has it.
    traits: Vec<Fact>,
    depth: usize,
    is_in_event: bool,
}

impl<'a> Scanner<'a> {
    /// `first_values` is `None` if the case starts the match.
    pub(super) fn new(tally: Tally<'a>, first_values: Option<&'a FirstValues>) -> Self {
        Self {
            tally,
            first_values,
            opening: FirstValues::default(),
            rows: Vec::new(),
            world: Row::default(),
            rows_by_id: HashedMap::default(),
            facts: Vec::with_capacity(256),
            marks: Vec::with_capacity(256),
            links: Vec::new(),
            open_facts: Vec::with_capacity(128),
            open_links: Vec::new(),
            traits: Vec::with_capacity(128),
            depth: 0,
            is_in_event: false,
        }
    }

    pub(super) fn state(&mut self, mut nodes: &[Node]) {
        self.rows.clear();
        self.rows_by_id.clear();
        self.facts.clear();
        self.marks.clear();
        self.links.clear();
        self.walk(&mut nodes, At::STATE);
        self.tally.merge(&mut self.traits, 0, |count, _| (count + 1).min(LEVELS - 1));
        for fact in self.traits.drain(..) {
            let (key, count) = (Class::Crowd.key(mix(self.tally.key(fact), 4)), fact.level());
            self.open_facts.push(self.tally.note(key, count, count as u32));
        }
        self.measure(Class::Age, 0, self.tally.tick);
        self.world = self.close_row(0, 0);
        self.open_facts.clear();
        self.tally.tallied.scans += 1;
        self.tally.tallied.rows += self.rows.len().max(1) as u32;

        let world = &self.facts[self.world.facts.clone()];
        let world_marks = &self.marks[self.world.marks.clone()];
        self.tally.sight(None, [world_marks, &[]]);
        for row in &self.rows {
            self.tally.sight(None, [world_marks, &self.marks[row.marks.clone()]]);
            let facts = &self.facts[row.facts.clone()];
            self.tally.offer(facts, &[world], row.weight + self.world.weight);
        }
        let richest = self.rows.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
        let (facts, weight) =
            richest.map_or((&[][..], 0.0), |row| (&self.facts[row.facts.clone()], row.weight));
        self.tally.offer(world, &[facts], weight + self.world.weight);
    }

    /// The rows that it names are those of the last state.
    pub(super) fn event(&mut self, event: &[Node]) {
        let (kind, payload) = match event[0].form {
            Form::Variant(index) => (mix(2, index.into()), &event[1..]),
            _ => (2, event),
        };
        self.is_in_event = true;
        let tick = self.tally.tick;
        self.tally.note(Class::Age.key(kind), level_of(tick), tick);
        self.walk(&mut &*payload, At::event(kind));
        self.is_in_event = false;
        let (said, mut names_a_row) = (self.open_facts.len(), false);
        let first_mark = self.marks.len();
        for (index, field) in (1..).zip(children(payload).chain([payload])) {
            if let Some(&row) = id_of(&field[0]).and_then(|id| self.rows_by_id.get(&id)) {
                self.offer_event(mix(!kind, index), Some(row));
                self.open_facts.truncate(said);
                names_a_row = true;
                // It matters whether the attacker is burning, or the victim.
                for at in self.rows[row].marks.clone() {
                    self.marks.push(mix(index, self.marks[at].into()) as Mark);
                }
            }
        }
        let marks = [&self.marks[self.world.marks.clone()], &self.marks[first_mark..]];
        self.tally.sight(Some(self.rarest_trait().unwrap_or(kind)), marks);
        self.marks.truncate(first_mark);
        if !names_a_row {
            self.offer_event(kind, None);
        }
        self.open_facts.clear();
    }

    pub(super) fn situation(&mut self, name: &str) {
        self.offer_event(hash_text(name), None);
        self.open_facts.clear();
    }

    /// The row that has this id.
    #[inline]
    pub(super) fn row_of(&self, id: &Node) -> Option<&Row> {
        Some(&self.rows[*self.rows_by_id.get(&id_of(id)?)?])
    }

    pub(super) fn world(&self) -> &Row {
        &self.world
    }

    /// Hashes of those facts of a row that a rule is likely to ask about.
    pub(super) fn conditions(&self, row: &Row) -> impl Iterator<Item = u64> {
        self.facts[row.facts.clone()].iter().filter_map(|&fact| {
            let key = self.tally.key(fact);
            match (Class::of(key), fact.level()) {
                (Class::Trait, _) => Some(key),
                (Class::Size, level) => Some(key ^ level.min(3) as u64),
                (Class::Shift, level @ 29..) => Some(key ^ level as u64),
                _ => None,
            }
        })
    }

    /// The path and the value of each id that a row holds.
    pub(super) fn links(&self, row: &Row) -> &[(u64, u64)] {
        &self.links[row.links.clone()]
    }

    /// Of the event that `open_facts` describes. A blocked hit is another occasion than a plain one.
    fn rarest_trait(&self) -> Option<u64> {
        let said = self.open_facts.iter().map(|it| (self.tally.weight(*it), self.tally.key(*it)));
        let traits = said.filter(|(_, key)| Class::of(*key) == Class::Event);
        traits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, key)| key)
    }

    /// `open_facts` has what the event says.
    fn offer_event(&mut self, role: u64, row: Option<usize>) {
        let row = row.map(|row| &self.rows[row]);
        let facts = row.map_or(&[][..], |row| &self.facts[row.facts.clone()]);
        self.open_facts.push(self.tally.note(Class::Event.key(role), 1, 0));
        for &fact in facts {
            let key = self.tally.key(fact);
            if Class::of(key) != Class::Detail && self.tally.weight(fact) > LEAST_WEIGHT_IN_PAIR {
                let pair = Class::Pair.key(mix(role, key));
                self.open_facts.push(self.tally.note(pair, fact.level(), 0));
            }
        }
        let weight = self.tally.weigh(&self.open_facts) + row.map_or(0.0, |row| row.weight);
        let world = &self.facts[self.world.facts.clone()];
        self.tally.offer(&self.open_facts, &[facts, world], weight + self.world.weight);
    }
}

/// Tells the ids of two types apart, by as much of the types' names as is cheap to read.
#[inline]
pub(super) fn id_of(node: &Node) -> Option<u64> {
    let Form::Int(id) = node.form else { return None };
    Some(mix(node.type_name.len() as u64, id as u64))
}
