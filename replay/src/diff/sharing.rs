//! Chooses which of very many differences to list, so that no one field crowds out the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::{Diff, Difference, DifferenceKind};
use crate::encoding::FieldPath;

/// How many differences a diff lists, and how many of those a report prints as text.
pub(super) const MAX_LISTED: usize = 200;
pub(crate) const MAX_PRINTED: usize = 12;

impl Diff {
    /// The fields that differ, with rows folded together.
    pub fn fields(&self) -> impl Iterator<Item = &FieldPath> {
        self.counts.keys()
    }

    /// How many differences there are in each top-level field.
    pub fn counts(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for (field, count) in &self.counts {
            *counts.entry(field.top_level().to_string()).or_default() += count;
        }
        counts
    }

    /// The differences that are known and not listed.
    pub(crate) fn unlisted(&self) -> impl Iterator<Item = &Difference> {
        let listed: BTreeSet<&str> = self.differences.iter().map(|it| it.path.as_str()).collect();
        self.kept.iter().map(|(_, it)| it).filter(move |it| !listed.contains(it.path.as_str()))
    }

    /// Lists only the differences within `paths`, or all if there are none. Top-level fields take
    /// turns, and maps that are merely reordered come last.
    pub fn list(&mut self, paths: &[FieldPath]) {
        let is_wanted = |path: &FieldPath| {
            paths.is_empty() || paths.iter().any(|it| it.covers(path) || path.covers(it))
        };
        let mut taken: BTreeMap<FieldPath, usize> = BTreeMap::new();
        let wanted = self.kept.iter().enumerate().filter(|(_, (path, _))| is_wanted(path));
        let turns = wanted.map(|(index, (path, difference))| {
            let turn = taken.entry(path.top_level()).or_default();
            *turn += 1;
            (difference.kind == DifferenceKind::MapOrder, *turn, index)
        });
        let mut turns: Vec<(bool, usize, usize)> = turns.collect();
        turns.sort_unstable();
        turns.truncate(MAX_LISTED);
        let printed = turns.len().min(MAX_PRINTED);
        let (first, rest) = turns.split_at_mut(printed);
        [first, rest]
            .into_iter()
            .for_each(|part| part.sort_unstable_by_key(|&(is_last, _, index)| (is_last, index)));
        self.differences = turns.iter().map(|&(.., index)| self.kept[index].1.clone()).collect();
        self.entities.retain(|(path, ..)| is_wanted(path));
    }
}
