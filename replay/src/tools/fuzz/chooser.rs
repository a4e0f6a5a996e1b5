//! Chooses the kept moment from which a case goes on.

use super::archive::{Archive, Attribute, Lead, Novel, Record};
use super::chance::Chance;
use super::facts::Class;
use super::history::Spot;
use super::shortlist::Wear;

/// The share of the cases that go on from new combinations. The others go on from rare facts.
const NOVEL_SHARE: f32 = 0.6;
const NOVEL_WEAR: Wear = Wear { kept: 0.7, most_tries: 8 };
/// How many leads are drawn in search of one that is cheap enough to play.
const MOST_DRAWS: usize = 16;
/// Any case costs about as much as one whose state has this many nodes more.
const OVERHEAD_NODES: usize = 400;
/// An attribute's odds are halved by this many tries.
const HALVING_TRIES: f32 = 10.0;
/// The share of the cases that each class gets, in the order of [`Class::ALL`].
const SHARES: [usize; Class::ALL.len()] = [4, 4, 3, 1, 6, 6, 4, 2];

/// What a case is to do at the spot that it is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// Try something new in that state.
    GoOn,
    /// Play up to it again with more commands, so that its event may have other facts.
    Repeat,
    /// Make the match older.
    Last,
}

/// The odds of the attributes, for one round of cases.
pub(super) struct Chooser {
    /// For each class, its attributes, each with the sum of the odds up to it.
    odds: [Vec<(usize, f32)>; Class::ALL.len()],
    fewest_nodes: usize,
}

impl Chooser {
    pub(super) fn new(archive: &Archive) -> Self {
        let mut odds: [Vec<(usize, f32)>; Class::ALL.len()] = Default::default();
        for (index, it) in archive.attributes.iter().enumerate() {
            let class = Class::of(it.key);
            let rarity = 1.0 + it.weights[it.levels.ilog2() as usize] / class.factor();
            let odds = &mut odds[class as usize];
            let before = odds.last().map_or(0.0, |it| it.1);
            odds.push((index, before + rarity * rarity / (it.tries + HALVING_TRIES)));
        }
        let nodes = archive.moments.iter().map(|it| it.lead.nodes);
        Self { odds, fewest_nodes: nodes.min().unwrap_or(0) }
    }

    /// `None` if nothing has been kept.
    pub(super) fn choose(&self, archive: &mut Archive, chance: &mut Chance) -> Option<(Spot, Aim)> {
        if let Some(Record { spots, .. }) =
            chance.pick(&archive.records).filter(|_| chance.one_in(4))
            && !spots.is_empty()
        {
            // The record itself gets half, and those before it the rest, in case it is a dead end.
            let back = if chance.one_in(2) { 1 } else { chance.any_size(spots.len() as u32) };
            let spot = spots[spots.len() - back as usize];
            return Some((spot, Aim::GoOn));
        }
        let novel = (chance.fraction() < NOVEL_SHARE).then(|| any_novel(archive, chance));
        let (spot, aim) = novel.flatten().or_else(|| self.any_rare(archive, chance))?;
        archive.count_try(spot);
        Some((spot, aim))
    }

    fn any_rare(&self, archive: &mut Archive, chance: &mut Chance) -> Option<(Spot, Aim)> {
        let mut drawn = None;
        for _ in 0..MOST_DRAWS {
            let Some(draw @ (_, _, lead)) = self.draw(any_class(chance), archive, chance) else {
                continue;
            };
            if drawn.is_none_or(|(_, _, known): (_, _, Lead)| lead.nodes < known.nodes) {
                drawn = Some(draw);
            }
            // Each match is to get as much time, and not as many cases.
            if chance.below(lead.nodes + OVERHEAD_NODES) < self.fewest_nodes + OVERHEAD_NODES {
                drawn = Some(draw);
                break;
            }
        }
        // Every match has an age, if nothing else.
        let (attribute, moment, lead) = drawn.or_else(|| self.draw(Class::Age, archive, chance))?;
        archive.attributes[attribute].tries += 1.0;
        if let Some(moment) = moment {
            archive.moments[moment].tries += 1;
            archive.appraise(moment);
        }
        let aim = match Class::of(archive.attributes[attribute].key) {
            Class::Age => Aim::Last,
            Class::Event | Class::Pair if chance.one_in(4) => Aim::Repeat,
            _ if chance.one_in(10) => Aim::Repeat,
            _ => Aim::GoOn,
        };
        Some((lead.spot, aim))
    }

    /// An attribute of this class, and its peak or one of its moments.
    fn draw(
        &self,
        class: Class,
        archive: &Archive,
        chance: &mut Chance,
    ) -> Option<(usize, Option<usize>, Lead)> {
        let odds = &self.odds[class as usize];
        let point = chance.fraction() * odds.last()?.1;
        let &(index, _) = odds.get(odds.partition_point(|it| it.1 <= point))?;
        let Attribute { peak, richest, weights, .. } = &archive.attributes[index];
        // The peak rises by steps that are too small to show in a level.
        let peak_share = if class == Class::Age { 0.7 } else { 0.25 };
        if let Some((lead, _)) =
            peak.filter(|_| richest.is_empty() || chance.fraction() < peak_share)
        {
            return Some((index, None, lead));
        }
        let scored = richest.iter().map(|it| (archive.moments[it.0].score(weights[it.1]), it.0));
        let (_, moment) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((index, Some(moment), archive.moments[moment].lead))
    }
}

fn any_novel(archive: &mut Archive, chance: &mut Chance) -> Option<(Spot, Aim)> {
    let Archive { novel_moments, history, tries, .. } = archive;
    // One setup must not take over the search, as a bug may need another.
    let favour = |it: &Novel| 1.0 / (1.0 + 8.0 * history.root_of(it.spot).share_of(*tries));
    let Novel { spot, is_event } = novel_moments.draw(NOVEL_WEAR, favour)?;
    Some((spot, if is_event && !chance.one_in(3) { Aim::Repeat } else { Aim::GoOn }))
}

fn any_class(chance: &mut Chance) -> Class {
    let mut left = chance.below(SHARES.iter().sum());
    for (class, share) in Class::ALL.into_iter().zip(SHARES) {
        let Some(rest) = left.checked_sub(share) else { return class };
        left = rest;
    }
    Class::Age
}
