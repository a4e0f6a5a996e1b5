//! Counts the facts of one case, and picks out the moments that the archive will want.

use std::ops::Range;

use super::archive::{Archive, score};
use super::chance::HashedMap;
use super::combinations::Sightings;
use super::facts::{Fact, LEVELS, Mark, NEW_WEIGHTS, mark};

/// What one case has seen of an attribute.
pub(super) struct Seen {
    pub(super) key: u64,
    pub(super) counts: [u16; LEVELS],
    /// A bit for each level that was reached.
    pub(super) levels: u32,
    /// The greatest exact size, and the first tick that had it.
    pub(super) peak: (u32, u32),
    /// The richest moment that had it, if that beats the archive's, and its level then.
    pub(super) best: Option<(usize, usize)>,
    known_levels: u32,
    /// The score that a moment has to beat.
    bar: f32,
    /// The last list in which it was met, and its place there.
    met: (u32, usize),
}

/// What one case has reached.
#[derive(Default)]
pub(super) struct Tallied {
    pub(super) seen: Vec<Seen>,
    /// The tick of each, and where `facts` has its facts.
    pub(super) moments: Vec<(u32, Range<usize>)>,
    pub(super) facts: Vec<Fact>,
    pub(super) sightings: Sightings,
    pub(super) scans: u32,
    pub(super) rows: u32,
    /// The last tick that had a fact which no earlier case has reached.
    pub(super) last_news: Option<u32>,
}

pub(super) struct Tally<'a> {
    archive: &'a Archive,
    indices: HashedMap<usize>,
    weights: Vec<&'a [f32; LEVELS]>,
    lists: u32,
    /// The share of a moment's weight that counts, given its match.
    pub(super) discount: f32,
    pub(super) tick: u32,
    pub(super) tallied: Tallied,
}

impl<'a> Tally<'a> {
    pub(super) fn new(archive: &'a Archive) -> Self {
        let room = archive.attribute_count().min(400);
        Self {
            archive,
            indices: HashedMap::with_capacity_and_hasher(room, Default::default()),
            weights: Vec::with_capacity(room),
            lists: 0,
            discount: 1.0,
            tick: 0,
            tallied: Tallied { seen: Vec::with_capacity(room), ..Tallied::default() },
        }
    }

    /// Counts the attribute `key` at `level`, which stands for exactly `size`.
    #[inline]
    pub(super) fn note(&mut self, key: u64, level: usize, size: u32) -> Fact {
        let index = match self.indices.get(&key) {
            Some(index) => *index,
            None => self.add(key),
        };
        let seen = &mut self.tallied.seen[index];
        seen.counts[level] = seen.counts[level].saturating_add(1);
        if size > seen.peak.0 {
            seen.peak = (size, self.tick);
        }
        if (seen.levels | seen.known_levels) >> level & 1 == 0 {
            self.tallied.last_news = Some(self.tick);
        }
        seen.levels |= 1 << level;
        Fact::new(index, level)
    }

    #[inline(never)]
    fn add(&mut self, key: u64) -> usize {
        let (known, index) = (self.archive.attribute(key), self.weights.len());
        self.indices.insert(key, index);
        self.weights.push(known.map_or(&NEW_WEIGHTS, |it| &it.weights));
        self.tallied.seen.push(Seen {
            key,
            counts: [0; LEVELS],
            levels: 0,
            peak: Default::default(),
            best: None,
            known_levels: known.map_or(0, |it| it.levels),
            bar: known.map_or(-1.0, |it| it.bar),
            met: (0, 0),
        });
        index
    }

    #[inline]
    pub(super) fn key(&self, fact: Fact) -> u64 {
        self.tallied.seen[fact.attribute()].key
    }

    #[inline]
    pub(super) fn weight(&self, fact: Fact) -> f32 {
        self.weights[fact.attribute()][fact.level()]
    }

    #[inline]
    pub(super) fn mark(&self, fact: Fact) -> Option<Mark> {
        mark(self.key(fact), fact.level(), self.weight(fact))
    }

    /// Offers the present moment as one that may have a new pair of these marks.
    pub(super) fn sight(&mut self, occasion: Option<u64>, marks: [&[Mark]; 2]) {
        self.tallied.sightings.offer(&self.archive.combinations, (self.tick, occasion), marks);
    }

    pub(super) fn weigh(&self, facts: &[Fact]) -> f32 {
        facts.iter().map(|fact| self.weight(*fact)).sum()
    }

    /// Leaves one fact for each attribute in `facts[start..]`, whose level `join` makes of theirs.
    pub(super) fn merge(
        &mut self,
        facts: &mut Vec<Fact>,
        start: usize,
        join: impl Fn(usize, usize) -> usize,
    ) {
        self.lists += 1;
        let mut end = start;
        for at in start..facts.len() {
            let fact = facts[at];
            let (list, place) = &mut self.tallied.seen[fact.attribute()].met;
            if *list == self.lists {
                let level = join(facts[*place].level(), fact.level());
                facts[*place] = Fact::new(fact.attribute(), level);
            } else {
                (*list, *place, facts[end]) = (self.lists, end, fact);
                end += 1;
            }
        }
        facts.truncate(end);
    }

    /// Offers the present moment to the attributes of its `own` facts. It also has the facts of
    /// `others`, and all of them together have this `weight`.
    pub(super) fn offer(&mut self, own: &[Fact], others: &[&[Fact]], weight: f32) {
        let (moment, mut is_taken) = (self.tallied.moments.len(), false);
        for &fact in own {
            let score = score(weight, self.weight(fact), self.discount);
            let seen = &mut self.tallied.seen[fact.attribute()];
            if score > seen.bar {
                (seen.bar, seen.best, is_taken) = (score, Some((moment, fact.level())), true);
            }
        }
        if is_taken {
            let Tallied { moments, facts, .. } = &mut self.tallied;
            let start = facts.len();
            others.iter().chain([&own]).for_each(|part| facts.extend_from_slice(part));
            moments.push((self.tick, start..facts.len()));
        }
    }
}
