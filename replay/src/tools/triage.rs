//! Sorts many recordings by their faults, and the peers of one match into camps that agree.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Investigation;
use crate::diagnosis::report::{Report, Verdict};
use crate::encoding::FieldPath;
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::AnyGame;

/// What is known of one file. With a peer, the report is of the two, in that order.
pub(crate) struct Judged {
    pub(crate) report: Report,
    pub(crate) peer: Option<usize>,
}

/// Files with one fault, by their indices.
#[derive(Serialize)]
pub(crate) struct Group {
    pub(crate) verdict: Verdict,
    pub(crate) signature: String,
    pub(crate) files: Vec<usize>,
    pub(crate) example: usize,
}

/// What a fault has in common from match to match.
fn signature(report: &Report) -> String {
    if let Some(panic) = &report.panic {
        return if panic.location.is_empty() {
            panic.message.clone()
        } else {
            panic.location.clone()
        };
    } else if let Some(violation) = &report.violation {
        return violation.invariant.to_owned();
    } else if matches!(report.verdict, Verdict::CommandsDiffer | Verdict::RulesDiffer) {
        return String::new();
    }
    let differing = report.differences.iter().filter_map(|it| it.path.parse().ok());
    // Digests list their fields by name, so the rest must too.
    let field = report
        .fields
        .first()
        .cloned()
        .or(differing.map(|it: FieldPath| it.folded()).min().map(|it| it.to_string()));
    Vec::from_iter(report.stage.iter().cloned().chain(field)).join(": ")
}

/// The largest group of faults comes first, and the files with none come last.
pub(crate) fn group(files: &BTreeMap<usize, Judged>) -> Vec<Group> {
    let mut groups: BTreeMap<(String, String), Group> = BTreeMap::new();
    // The best example shows the fields of the very tick, and soon.
    let rank = |file: usize| {
        let report = &files[&file].report;
        (report.differences.is_empty(), report.differences_tick.is_some(), report.tick)
    };
    for (&file, Judged { report, .. }) in files {
        let (verdict, signature) = (report.verdict, signature(report));
        let group = groups.entry((verdict.to_string(), signature.clone()));
        let group = group.or_insert(Group { verdict, signature, files: Vec::new(), example: file });
        group.files.push(file);
        group.example = std::cmp::min_by_key(group.example, file, |&it| rank(it));
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_by_key(|it| {
        (
            it.verdict == Verdict::InSync,
            it.verdict == Verdict::CutShort,
            std::cmp::Reverse(it.files.len()),
        )
    });
    groups
}

/// Several peers' files of one match, compared.
pub(crate) struct Camps {
    /// The files that agree with one another, the largest camp first.
    pub(crate) camps: Vec<Vec<usize>>,
    /// The two files that the report is of.
    pub(crate) compared: [usize; 2],
    pub(crate) report: Report,
}

impl Investigation {
    /// What a peer's file adds to what `alone` says of a file by itself.
    pub(crate) fn with_peer(
        &self,
        game: &dyn AnyGame,
        [file, peer]: [&Replay; 2],
        alone: &Report,
    ) -> Result<Option<Report>> {
        let lacks_fields = alone.differences.is_empty() || alone.differences_tick.is_some();
        if !(alone.is_clean() || alone.verdict == Verdict::Diverged && lacks_fields) {
            return Ok(None);
        }
        // The game has been tried on each file already, and is needed only to link two formats.
        match self.bisect(
            file,
            peer,
            Some(game).filter(|_| file.hash_scheme() != peer.hash_scheme()),
        ) {
            Ok(report) if report.is_clean() || (!alone.is_clean() && report.tick != alone.tick) => {
                Ok(None)
            }
            Err(Error::NothingToCheck { .. }) => Ok(None),
            report => report.map(Some),
        }
    }

    /// Compares two or more files, and reports on the earliest difference from the largest camp.
    pub(crate) fn bisect_many(
        &self,
        files: &[Replay],
        game: Option<&dyn AnyGame>,
    ) -> Result<Camps> {
        let mut quick = BTreeMap::new();
        for right in 1..files.len() {
            for left in 0..right {
                let link = game.filter(|_| files[left].hash_scheme() != files[right].hash_scheme());
                match self.bisect(&files[left], &files[right], link) {
                    Err(Error::NothingToCheck { .. }) => {}
                    report => drop(quick.insert([left, right], report?)),
                }
            }
        }
        // Files cover different ticks, so one must be seen to agree with some, and with all that it meets.
        let mut camps: Vec<Vec<usize>> = Vec::new();
        for file in 0..files.len() {
            let fits = |camp: &&mut Vec<usize>| {
                let mut reports =
                    camp.iter().filter_map(|&other| quick.get(&[other, file])).peekable();
                reports.peek().is_some() && reports.all(Report::is_clean)
            };
            match camps.iter_mut().find(fits) {
                Some(camp) => camp.push(file),
                None => camps.push(vec![file]),
            }
        }
        camps.sort_by_key(|camp| std::cmp::Reverse(camp.len()));
        let is_outside = |file: usize| !camps[0].contains(&file);
        let telling = quick.iter().min_by_key(|(pair, it)| {
            (
                it.is_clean(),
                it.verdict == Verdict::InSync,
                pair.map(is_outside) == [true; 2],
                it.tick,
                it.ticks,
            )
        });
        let telling = telling.filter(|(_, report)| camps.len() == 1 || !report.is_clean());
        let reason = "some of the files share no tick with the rest".to_owned();
        let mut compared = *telling.ok_or(Error::NothingToCheck { reason })?.0;
        compared.sort_by_key(|&file| is_outside(file));
        Ok(Camps {
            report: self.bisect(&files[compared[0]], &files[compared[1]], game)?,
            camps,
            compared,
        })
    }
}
