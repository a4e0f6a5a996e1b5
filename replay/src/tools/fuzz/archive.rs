//! What the search has reached, and the moments from which it is worth going on.
//!
//! A deep bug needs several rare facts at once. So each attribute keeps the *richest* moments that
//! had it, whose facts weigh the most together. Going on from those piles up rare facts, and as
//! these become common they lose their weight to others.

use serde::{Deserialize, Serialize};

use super::chance::HashedMap;
use super::combinations::Combinations;
use super::facts::{Class, Fact, LEVELS, NEW_WEIGHTS, weights};
use super::genes::Genes;
use super::history::{Branch, History, Origin, Root, Spot};
use super::refusals::{Answers, Refusals};
use super::repertoire::Repertoire;
use super::scanner::FirstValues;
use super::shortlist::Shortlist;
use super::tally::{Seen, Tallied};

const SPOTS_PER_GOAL: usize = 32;
const FEW_SEGMENTS: usize = 256;
/// One moment may be a dead end, so an attribute keeps a few.
const MOMENTS_PER_ATTRIBUTE: usize = 4;
/// A moment's score is halved by this many tries, and by a state of this many nodes.
const HALVING_TRIES: f32 = 14.0;
const HALVING_NODES: f32 = 4000.0;
/// New combinations count for half in a state of this many nodes.
const NOVEL_HALVING_NODES: f32 = 600.0;
const MOST_CASES_PER_REVIEW: u64 = 200;
/// The share of every count that a review leaves, so that what is no longer tried is rare again.
const FADING: f32 = 0.97;
/// Bounds the memory for a state that has no end of names or texts.
const MOST_ATTRIBUTES: usize = 1 << 16;

/// A place from which a case may go on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Lead {
    pub(super) spot: Spot,
    /// The size of the state's outline, which stands for what a tick costs.
    pub(super) nodes: usize,
}

/// A moment that had new combinations of facts.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Novel {
    pub(super) spot: Spot,
    pub(super) is_event: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Moment {
    pub(super) lead: Lead,
    facts: Vec<Fact>,
    /// The cases that have started from it.
    pub(super) tries: u32,
    /// That of its facts together.
    weight: f32,
    /// The share of that which counts.
    discount: f32,
}

impl Moment {
    /// Its worth to an attribute whose level in it has this weight.
    pub(super) fn score(&self, own_weight: f32) -> f32 {
        score(self.weight, own_weight, self.discount)
    }
}

/// An attribute counts its own level three times, as that is what it is there to push.
#[inline]
pub(super) fn score(weight: f32, own_weight: f32, discount: f32) -> f32 {
    (weight + 2.0 * own_weight) * discount
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Attribute {
    pub(super) key: u64,
    /// How often each level was seen, with recent cases counting for more.
    counts: [f32; LEVELS],
    pub(super) weights: [f32; LEVELS],
    /// A bit for each level that has been reached.
    pub(super) levels: u32,
    /// Where it had its greatest exact size, and that size.
    pub(super) peak: Option<(Lead, u32)>,
    /// Its richest moments, each with its level there.
    pub(super) richest: Vec<(usize, usize)>,
    /// The score that a moment has to beat to join those.
    pub(super) bar: f32,
    /// The cases that were started for it. A new top level forgives some.
    pub(super) tries: f32,
}

/// How far a goal's quantity has been pushed. A falling one has its bits flipped, so that it rises.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) best: Option<i64>,
    is_in_corpus: bool,
    /// The latest is the last.
    pub(super) spots: Vec<Spot>,
}

/// What one case reached.
#[derive(Default)]
pub(super) struct Reached {
    pub(super) tallied: Tallied,
    /// For each goal, its best value and the first tick that had it.
    pub(super) records: Vec<Option<(i64, u32)>>,
    /// Only if the case started a match.
    pub(super) first_values: FirstValues,
    pub(super) answers: Answers,
    pub(super) repertoire: Repertoire,
    pub(super) nodes: usize,
    /// The last tick from which the match can go on.
    pub(super) last: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Archive {
    pub(super) history: History,
    pub(super) refusals: Refusals,
    pub(super) repertoire: Repertoire,
    pub(super) attributes: Vec<Attribute>,
    indices: HashedMap<usize>,
    pub(super) moments: Vec<Moment>,
    pub(super) combinations: Combinations,
    /// The moments that had the most new combinations, and the generated matches that had.
    pub(super) novel_moments: Shortlist<Novel>,
    pub(super) novel_setups: Shortlist<Genes>,
    pub(super) records: Vec<Record>,
    /// The ends of the matches that first reached a fact.
    firsts: Vec<Spot>,
    /// How many states and rows the attributes' counts are out of.
    scans: f32,
    rows: f32,
    /// The sum of the roots' tries.
    pub(super) tries: f32,
    /// The cases that it has learnt from, and at how many of them it is next reviewed.
    cases: u64,
    next_review: u64,
    /// As of when the history was last tidied.
    segments_in_use: usize,
}

impl Archive {
    #[inline]
    pub(super) fn attribute(&self, key: u64) -> Option<&Attribute> {
        self.indices.get(&key).map(|index| &self.attributes[*index])
    }

    pub(super) fn attribute_count(&self) -> usize {
        self.attributes.len()
    }

    pub(super) fn fact_count(&self) -> usize {
        self.attributes.iter().map(|it| it.levels.count_ones() as usize).sum()
    }

    /// The share of a moment's weight that counts. A large state has more facts only by being
    /// large, and one setup must not take over the search, as a bug may need another.
    pub(super) fn discount(&self, root: Option<&Root>, nodes: usize) -> f32 {
        let share = root.map_or(0.0, |root| root.share_of(self.tries));
        1.0 / ((1.0 + nodes as f32 / HALVING_NODES) * (1.0 + 2.0 * share))
    }

    /// Counts a case against the setup of the match that it goes on from.
    pub(super) fn count_try(&mut self, spot: Spot) {
        let root = self.history.segments[spot.segment].root;
        self.history.roots[root].tries += 1.0;
        self.tries += 1.0;
    }

    /// Counts what a case reached, and keeps its branch as far as that is worth going on from.
    pub(super) fn learn(&mut self, branch: Branch, mut reached: Reached, is_in_corpus: bool) {
        let first_values = std::mem::take(&mut reached.first_values);
        let Reached { tallied, nodes, last, .. } = &reached;
        self.refusals.learn(&reached.answers);
        self.repertoire.learn(&reached.repertoire);
        self.cases += 1;
        self.scans += tallied.scans as f32;
        self.rows += tallied.rows as f32;
        // An earlier case of the same round may have had the same news.
        let mut has_news = false;
        let indices: Vec<_> = tallied.seen.iter().map(|it| self.count(it, &mut has_news)).collect();
        let known = || tallied.seen.iter().zip(&indices).filter_map(|(it, at)| Some((it, (*at)?)));

        self.records.resize(self.records.len().max(reached.records.len()), Record::default());
        let broken: Vec<(usize, i64, u32)> = (reached.records.iter().enumerate())
            .filter_map(|(goal, it)| it.map(|(value, tick)| (goal, value, tick)))
            .filter(|&(goal, value, _)| Some(value) > self.records[goal].best)
            .collect();
        let is_peak = |&(seen, index): &(&Seen, usize)| {
            let Some((lead, size)) = self.attributes[index].peak else { return seen.peak.0 > 0 };
            seen.peak.0 > size || (seen.peak.0 == size && 2 * nodes <= lead.nodes)
        };
        let peaks: Vec<_> = known().filter(is_peak).collect();
        let news = tallied.last_news.filter(|_| has_news);
        let novelty = self.combinations.learn(&tallied.sightings);
        // New pairs get scarcer as the search goes on, and a large state is slow to play.
        let worth =
            self.cases as f32 * self.cases as f32 / (1.0 + *nodes as f32 / NOVEL_HALVING_NODES);
        if let (Origin::Generated(genes), None) = (&branch.origin, branch.parent)
            && novelty.pairs > 0
        {
            let promise = worth * novelty.pairs as f32 / (tallied.scans as f32 + 20.0);
            self.novel_setups.add(promise, genes.clone());
        }
        // A recording's later commands are worth having even where they reach nothing new.
        let ticks = (known().filter_map(|(seen, _)| Some(tallied.moments[seen.best?.0].0)))
            .chain(peaks.iter().map(|(seen, _)| seen.peak.1))
            .chain(broken.iter().map(|it| it.2))
            .chain(novelty.best.map(|(sighting, _)| sighting.tick))
            .chain(news);
        let end = ticks.max().map(|tick| tick.min(*last));
        let Some(end) = branch.is_recording().then_some(branch.last).or(end) else { return };

        let segments = self.history.add(branch, end, first_values);
        let spot = |tick: u32| self.history.spot(&segments, tick.min(*last));
        let lead = |tick| Lead { spot: spot(tick), nodes: *nodes };
        for (seen, index) in peaks {
            self.attributes[index].peak = Some((lead(seen.peak.1), seen.peak.0));
        }
        if let Some((sighting, pairs)) = novelty.best {
            let novel = Novel { spot: spot(sighting.tick), is_event: sighting.occasion.is_some() };
            self.novel_moments.add(worth * (pairs as f32 + 0.25 * novelty.pairs as f32), novel);
        }
        for (goal, value, tick) in broken {
            let record = &mut self.records[goal];
            (record.best, record.is_in_corpus) = (Some(value), is_in_corpus);
            record.spots.drain(..record.spots.len().saturating_sub(SPOTS_PER_GOAL - 1));
            record.spots.push(spot(tick));
        }
        self.firsts.extend(news.filter(|_| !is_in_corpus).map(spot));
        let leads: Vec<Lead> = tallied.moments.iter().map(|it| lead(it.0)).collect();
        let mut kept = vec![None; leads.len()];
        for (seen, index) in known() {
            let Some((at, level)) = seen.best else { continue };
            let moment = *kept[at].get_or_insert_with(|| {
                let facts = tallied.facts[tallied.moments[at].1.clone()].iter();
                let facts =
                    facts.filter_map(|it| Some(Fact::new(indices[it.attribute()]?, it.level())));
                let (lead, facts) = (leads[at], facts.collect());
                self.moments.push(Moment { lead, facts, tries: 0, weight: 0.0, discount: 0.0 });
                self.appraise(self.moments.len() - 1);
                self.moments.len() - 1
            });
            self.attributes[index].richest.push((moment, level));
            self.trim(index);
        }
    }

    /// Gives the attribute's index, unless it is new and there is no room.
    fn count(&mut self, seen: &Seen, has_news: &mut bool) -> Option<usize> {
        let index = self.indices.get(&seen.key).copied().or_else(|| {
            let index = Some(self.attributes.len()).filter(|it| *it < MOST_ATTRIBUTES)?;
            self.indices.insert(seen.key, index);
            let weights = NEW_WEIGHTS;
            self.attributes.push(Attribute {
                key: seen.key,
                bar: -1.0,
                weights,
                ..Attribute::default()
            });
            Some(index)
        })?;
        let attribute = &mut self.attributes[index];
        let top = seen.levels.ilog2() as usize;
        for level in seen.levels.trailing_zeros() as usize..=top {
            attribute.counts[level] += f32::from(seen.counts[level]);
        }
        if attribute.levels >> top == 0 {
            attribute.tries /= 4.0;
        }
        *has_news |= seen.levels & !attribute.levels != 0;
        attribute.levels |= seen.levels;
        Some(index)
    }

    /// Brings a moment's weight and discount up to date.
    pub(super) fn appraise(&mut self, index: usize) {
        let Moment { lead, facts, tries, .. } = &self.moments[index];
        let weight =
            facts.iter().map(|it| self.attributes[it.attribute()].weights[it.level()]).sum();
        let discount = self.discount(Some(self.history.root_of(lead.spot)), lead.nodes);
        let discount = discount / (1.0 + *tries as f32 / HALVING_TRIES);
        (self.moments[index].weight, self.moments[index].discount) = (weight, discount);
    }

    /// Drops an attribute's poorest moment if it has too many, and sets its bar.
    fn trim(&mut self, index: usize) {
        let Attribute { richest, weights, bar, .. } = &mut self.attributes[index];
        if richest.len() >= MOMENTS_PER_ATTRIBUTE {
            let score = |it: &(usize, usize)| self.moments[it.0].score(weights[it.1]);
            richest.sort_by(|a, b| score(b).total_cmp(&score(a)));
            richest.truncate(MOMENTS_PER_ATTRIBUTE);
            *bar = score(&richest[MOMENTS_PER_ATTRIBUTE - 1]);
        }
    }

    /// Now and then, weighs every fact anew and forgets the moments that no attribute holds.
    pub(super) fn review(&mut self) {
        if self.cases < self.next_review {
            return;
        }
        self.next_review = self.cases + (self.cases / 16).min(MOST_CASES_PER_REVIEW);
        // Not down to the subnormal numbers, which are slow.
        let fade = |count: f32| if count > 1e-3 { count * FADING } else { 0.0 };
        for Attribute { key, counts, weights: its_weights, .. } in &mut self.attributes {
            let class = Class::of(*key);
            let chances = match class {
                Class::Trait | Class::Size | Class::Shift => self.rows,
                Class::Crowd | Class::Event | Class::Pair => self.scans,
                Class::Detail | Class::Age => counts.iter().sum(),
            };
            *its_weights = weights(class, counts, chances);
            *counts = counts.map(fade);
        }
        [self.scans, self.rows, self.tries] = [self.scans, self.rows, self.tries].map(fade);
        self.history.roots.iter_mut().for_each(|root| root.tries = fade(root.tries));

        // A moment that has been moved leaves its new index behind.
        let mut old: Vec<_> = self.moments.drain(..).map(Ok::<Moment, usize>).collect();
        for (moment, _) in self.attributes.iter_mut().flat_map(|it| &mut it.richest) {
            let new = old[*moment].as_ref().err().copied().unwrap_or(self.moments.len());
            self.moments.extend(std::mem::replace(&mut old[*moment], Err(new)));
            *moment = new;
        }
        (0..self.moments.len()).for_each(|index| self.appraise(index));
        (0..self.attributes.len()).for_each(|index| self.trim(index));
    }

    /// Now and then, forgets the matches that neither it nor `others` hold a spot in, so that a long
    /// search does not fill the memory. Returns whether it did.
    pub(super) fn tidy<'s>(&mut self, others: impl Iterator<Item = &'s mut Spot>) -> bool {
        if self.history.segments.len() < 2 * self.segments_in_use.max(FEW_SEGMENTS) {
            return false;
        }
        let mut spots: Vec<&mut Spot> = others.collect();
        spots.extend(
            self.attributes.iter_mut().filter_map(|it| Some(&mut it.peak.as_mut()?.0.spot)),
        );
        spots.extend(self.moments.iter_mut().map(|it| &mut it.lead.spot));
        spots.extend(self.records.iter_mut().flat_map(|it| &mut it.spots));
        spots.extend(self.novel_moments.iter_mut().map(|it| &mut it.spot));
        spots.extend(&mut self.firsts);
        self.history.keep_only(spots);
        self.segments_in_use = self.history.segments.len();
        true
    }

    /// Up to `most` matches that between them hold the records and what was reached first here.
    pub(super) fn worth_keeping(&self, most: usize) -> Vec<Spot> {
        let records = self.records.iter().filter(|it| !it.is_in_corpus);
        // The later a fact was reached, the harder it is to reach again.
        let firsts = self.firsts.iter().rev();
        let (mut kept, mut covered) = (Vec::new(), vec![None; self.history.segments.len()]);
        for &spot in records.filter_map(|record| record.spots.last()).chain(firsts) {
            if kept.len() < most && covered[spot.segment] < Some(spot.tick) {
                for Spot { segment, tick } in self.history.lineage(spot) {
                    covered[segment] = covered[segment].max(Some(tick));
                }
                kept.push(spot);
            }
        }
        kept
    }
}
