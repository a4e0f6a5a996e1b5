//! What the search has reached, and from where it should go on.
//!
//! It goes on from the feature that the fewest cases have reached or started from. A new feature
//! is thus tried until it is as common as the rest, and effort flows to the edge of what is known.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::chance::{Chance, HashedMap};
use super::features::{Class, range_of};
use super::history::{Branch, History, Origin, Spot};
use super::refusals::Refusals;

/// One place may be a dead end, so a feature keeps a few.
const SPOTS_PER_FEATURE: usize = 4;
const SPOTS_PER_GOAL: usize = 32;
/// These bound the memory of a long run. Past one, only new singles and records are kept.
const MOST_FEATURES: usize = 1 << 20;
const MOST_SEGMENTS: usize = 1 << 18;

#[derive(Default, Serialize, Deserialize)]
struct Feature {
    /// The cases that were started from it, and those that have reached it.
    visits: u32,
    /// What a tick costs in the cheapest match that has it.
    cost: u32,
    /// Only of a peak, a crowd or an age.
    height: u32,
    spots: Vec<Spot>,
}

impl Feature {
    fn wear(&self) -> u64 {
        u64::from(self.visits) * u64::from(self.cost)
    }
}

/// How far a goal's quantity has been pushed. A falling one has its bits flipped, so that it rises.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) best: Option<i64>,
    is_in_corpus: bool,
    /// The latest is the last.
    spots: Vec<Spot>,
}

/// What one case reached.
#[derive(Default)]
pub(super) struct Reached {
    /// Each with its first tick.
    pub(super) features: Vec<(u64, u32)>,
    /// Each with its height and its tick.
    pub(super) peaks: Vec<(u64, u32, u32)>,
    /// For each goal, its best value and the first tick that had it.
    pub(super) records: Vec<Option<(i64, u32)>>,
    /// If the case started a match, each row's path and traits then.
    pub(super) opening: Vec<u64>,
    /// The circumstances of its new commands, each with whether the game obeyed.
    pub(super) answers: Vec<(u64, bool)>,
    /// What a tick of this match takes, compared with the smallest.
    pub(super) cost: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Archive {
    pub(super) history: History,
    pub(super) refusals: Refusals,
    features: HashedMap<Feature>,
    /// For each class, its features by their wear. An entry is brought up to date when it is on top.
    queues: [BinaryHeap<Reverse<(u64, u64)>>; 6],
    /// How many rows have had each path, and each trait, when a match opened.
    openings: HashedMap<u64>,
    pub(super) records: Vec<Record>,
    /// The ends of the matches that first reached a single, and of those that first reached a pair.
    firsts: [Vec<Spot>; 2],
}

impl Archive {
    pub(super) fn knows(&self, feature: u64) -> bool {
        self.features.contains_key(&feature)
    }

    pub(super) fn feature_count(&self) -> usize {
        self.features.len()
    }

    /// Whether most rows at `path` have a trait when a match opens. `None` before any has opened.
    pub(super) fn is_usual(&self, its_trait: u64, path: u64) -> Option<bool> {
        let count = |key| self.openings.get(&key).copied().unwrap_or(0);
        (!self.openings.is_empty()).then(|| 2 * count(its_trait) > count(path))
    }

    /// Counts what a case reached, and keeps its branch as far as that is worth going on from.
    pub(super) fn learn(&mut self, branch: Branch, reached: &Reached, is_in_corpus: bool) {
        self.refusals.learn(&reached.answers);
        reached.opening.iter().for_each(|key| *self.openings.entry(*key).or_default() += 1);
        let (held, last_firsts) = self.count(reached);
        self.records.resize(self.records.len().max(reached.records.len()), Record::default());
        let broken: Vec<(usize, i64, u32)> = (reached.records.iter().enumerate())
            .filter_map(|(goal, it)| it.map(|(value, tick)| (goal, value, tick)))
            .filter(|&(goal, value, _)| Some(value) > self.records[goal].best)
            .collect();

        // A recording's later commands are worth having even where they reach nothing new.
        let is_recording = matches!((branch.origin, branch.parent), (Origin::Recorded(_), None));
        let ticks = held.iter().map(|it| it.1).chain(broken.iter().map(|it| it.2));
        let Some(last) = ticks.chain(is_recording.then_some(branch.last)).max() else { return };
        let segments = self.history.add(branch, last);
        for (key, tick) in held {
            let Some(Feature { spots, .. }) = self.features.get_mut(&key) else { continue };
            spots.drain(..spots.len().saturating_sub(SPOTS_PER_FEATURE - 1));
            spots.push(self.history.spot(&segments, tick));
        }
        for (goal, value, tick) in broken {
            let record = &mut self.records[goal];
            (record.best, record.is_in_corpus) = (Some(value), is_in_corpus);
            record.spots.drain(..record.spots.len().saturating_sub(SPOTS_PER_GOAL - 1));
            record.spots.push(self.history.spot(&segments, tick));
        }
        for (firsts, tick) in self.firsts.iter_mut().zip(last_firsts).filter(|_| !is_in_corpus) {
            firsts.extend(tick.map(|tick| self.history.spot(&segments, tick)));
        }
    }

    /// Gives the features that the case is to hold a spot for, and the last ticks of its `firsts`.
    fn count(&mut self, reached: &Reached) -> (Vec<(u64, u32)>, [Option<u32>; 2]) {
        let has_room =
            self.features.len() < MOST_FEATURES && self.history.segments.len() < MOST_SEGMENTS;
        let (mut held, mut last_firsts, cost) = (Vec::new(), [None; 2], reached.cost);
        for &(key, tick) in &reached.features {
            let class = Class::of(key);
            let may_add = class == Class::Single && self.features.len() < 2 * MOST_FEATURES;
            if let Some(feature) = self.features.get_mut(&key) {
                feature.visits = feature.visits.saturating_add(1);
                if has_room && 2 * cost <= feature.cost {
                    feature.cost = cost;
                    feature.spots.clear();
                    held.push((key, tick));
                } else if has_room && feature.visits.is_power_of_two() && cost < 2 * feature.cost {
                    held.push((key, tick));
                }
            } else if has_room || may_add {
                self.features.insert(key, Feature { visits: 1, cost, ..Feature::default() });
                self.queues[class as usize].push(Reverse((cost.into(), key)));
                last_firsts.get_mut(class as usize).into_iter().for_each(|it| *it = Some(tick));
                held.push((key, tick));
            }
        }
        for &(key, height, tick) in reached.peaks.iter().filter(|_| has_room) {
            let peak = self.features.entry(key).or_default();
            // A peak that is still rising fast is tried first, and one that many cases reach last.
            let (range, best_range) = (range_of(height, 3), range_of(peak.height, 3));
            peak.visits = peak.visits.saturating_add((range == best_range).into());
            if range > best_range {
                (peak.visits, peak.cost) = (1, cost);
                self.queues[Class::of(key) as usize].push(Reverse((cost.into(), key)));
            }
            if height > peak.height {
                peak.height = height;
                held.push((key, tick));
            }
        }
        (held, last_firsts)
    }

    /// Where the next case should start, and the class of feature that it is for, unless nothing
    /// has been kept.
    pub(super) fn choose(&mut self, chance: &mut Chance) -> Option<(Spot, Class)> {
        use Class::{Age, Crowd, Pair, Peak, Single, Triple};
        let class =
            chance.among([Single, Pair, Pair, Pair, Triple, Triple, Peak, Crowd, Crowd, Age]);
        let spots = match chance.pick(&self.records).filter(|_| chance.one_in(4)) {
            // The record itself gets half, and those before it the rest, in case it is a dead end.
            Some(Record { spots, .. }) if !spots.is_empty() => {
                &spots[if chance.one_in(2) { spots.len() - 1 } else { 0 }..]
            }
            _ => {
                let key = self.least_worn(class).or_else(|| self.least_worn(Single))?;
                &self.features[&key].spots[..]
            }
        };
        // The later spots are the likelier.
        Some((*spots.iter().nth_back(chance.any_size(spots.len() as u32) as usize - 1)?, class))
    }

    fn least_worn(&mut self, class: Class) -> Option<u64> {
        loop {
            let mut top = self.queues[class as usize].peek_mut()?;
            let Reverse((wear, key)) = &mut *top;
            let feature = self.features.get_mut(key)?;
            let is_current = feature.wear() <= *wear;
            feature.visits = feature.visits.saturating_add(is_current.into());
            *wear = feature.wear();
            if is_current {
                return Some(*key);
            }
        }
    }

    /// Up to `most` matches that between them hold the records and what was reached first here.
    pub(super) fn worth_keeping(&self, most: usize) -> Vec<Spot> {
        let records = self.records.iter().filter(|it| !it.is_in_corpus);
        // The later a feature was reached, the harder it is to reach again.
        let firsts = self.firsts.iter().flat_map(|spots| spots.iter().rev());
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
