//! Learns which commands a game refuses, so that few ticks are spent on them.
//!
//! A command has *circumstances*, such as "revive, of a being that is alive" or "attack, by a being
//! in another room than its target". A logistic regression over those gives its chance of being
//! obeyed. It uses only arithmetic that is the same on every CPU.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chance::mix;
use super::repertoire::verb_of;
use super::scanner::{Row, Scanner, id_of};
use crate::simulation::{Form, Node};

/// Circumstances share slots by their hash, which bounds the memory at the price of a few mistakes.
const SLOTS: usize = 1 << 17;
const MOST_NUMBERS: usize = 4;
const MOST_CONDITIONS: usize = 16;
const MOST_LINKS: usize = 12;

/// The circumstances of a case's commands, and how many of each tick's the game obeyed.
#[derive(Default)]
pub(super) struct Answers {
    circumstances: Vec<u64>,
    /// Where the circumstances have those of each command.
    commands: Vec<Range<usize>>,
    /// Where the commands of each tick end, and how many of them were obeyed.
    ticks: Vec<(usize, usize)>,
    /// How many commands followed another in their tick, and how many of those were obeyed.
    followers: [usize; 2],
}

impl Answers {
    pub(super) fn ask(&mut self, circumstances: &[u64]) {
        let start = self.circumstances.len();
        self.circumstances.extend_from_slice(circumstances);
        self.commands.push(start..self.circumstances.len());
    }

    pub(super) fn hear(&mut self, given: usize, refused: usize) {
        let followers = given.saturating_sub(1);
        self.followers[0] += followers;
        self.followers[1] += followers.saturating_sub(refused);
        self.ticks.push((self.commands.len(), given.saturating_sub(refused)));
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Refusals {
    /// For each slot, its weight and the sum of the squares of the errors that it had a part in.
    slots: Vec<[f32; 2]>,
    /// The sums of [`Answers::followers`].
    followers: [u64; 2],
}

impl Refusals {
    pub(super) fn learn(&mut self, answers: &Answers) {
        (0..2).for_each(|nth| self.followers[nth] += answers.followers[nth] as u64);
        let (mut start, mut chances) = (0, Vec::new());
        for &(end, obeyed) in &answers.ticks {
            let commands = answers.commands[std::mem::replace(&mut start, end)..end].iter();
            let commands = commands.map(|it| &answers.circumstances[it.clone()]);
            chances.clear();
            chances.extend(commands.clone().map(|it| self.chance_of_obeying(it)));
            let surprise = obeyed as f32 - chances.iter().sum::<f32>();
            let doubt: f32 = chances.iter().map(|it| it * (1.0 - it)).sum();
            for (circumstances, &chance) in commands.zip(&chances) {
                let error = match obeyed {
                    0 => -chance,
                    _ if obeyed == chances.len() => 1.0 - chance,
                    // Which were refused is not known, so the most doubtful take most of the blame.
                    _ => surprise * chance * (1.0 - chance) / doubt.max(f32::EPSILON),
                };
                self.correct(circumstances, error.clamp(-chance, 1.0 - chance));
            }
        }
    }

    fn correct(&mut self, circumstances: &[u64], error: f32) {
        if error.abs() < 0.05 {
            return;
        }
        self.slots.resize(SLOTS, [0.0; 2]);
        for circumstance in circumstances {
            // A new circumstance, such as who owns a unit in this setup, is learnt the fastest.
            let [weight, errors] = &mut self.slots[*circumstance as usize % SLOTS];
            *errors = (*errors + error * error).min(1000.0);
            *weight += 0.5 * error / (*errors + 0.2).sqrt();
        }
    }

    /// Whether a tick's first command mostly spoils the others, as where each one ends a turn.
    /// That is assumed at first, since a tick that is half obeyed teaches nothing.
    pub(super) fn takes_one_at_a_time(&self) -> bool {
        let [given, obeyed] = self.followers;
        3 * obeyed <= given
    }

    /// From 0 to 1.
    pub(super) fn chance_of_obeying(&self, circumstances: &[u64]) -> f32 {
        let slots = circumstances.iter().filter_map(|it| self.slots.get(*it as usize % SLOTS));
        let sum = 1.0 + slots.map(|[weight, _]| weight).sum::<f32>();
        0.5 + 0.5 * sum / (4.0 + sum * sum).sqrt()
    }
}

/// Replaces `found` with those of a command. `setup` stands for the match's setup, which may say
/// who owns what. The first is the command's variant.
pub(super) fn circumstances(
    command: &[Node],
    scanner: &Scanner<'_>,
    setup: u64,
    found: &mut Vec<u64>,
) {
    let (variant, world) = (verb_of(command), scanner.world());
    found.clear();
    found.push(variant);
    found.extend(scanner.conditions(world).take(MOST_CONDITIONS).map(|it| mix(variant, it)));
    let links = |row| scanner.links(row).iter().take(MOST_LINKS);
    let ids = command.iter().filter_map(|node| Some((node, id_of(node)?)));
    // Each id so far, with its row.
    let mut earlier: [Option<(u64, Option<&Row>)>; MOST_NUMBERS] = [None; MOST_NUMBERS];
    for (index, (node, id)) in ids.take(MOST_NUMBERS).enumerate() {
        let (place, row) = (mix(variant, index as u64), scanner.row_of(node));
        let is_small = matches!(node.form, Form::Int(0..16));
        found.push(mix(
            place,
            if row.is_some() {
                1
            } else if is_small {
                id
            } else {
                0
            },
        ));
        if row.is_none() && !is_small {
            continue;
        }
        // Most of what holds for one variant holds for the others, so each is learnt both ways.
        let mut note = |what: u64| found.extend([mix(place, what), mix(index as u64, what)]);
        note(mix(setup, id));
        // Such as the player whose turn it is.
        links(world).filter(|link| link.1 == id).for_each(|link| note(link.0));
        for (other_index, other) in (0..).zip(earlier) {
            let Some((other, other_row)) = other else { continue };
            note(if other == id { other_index } else { mix(mix(setup, other), id) });
            for &(path, held) in other_row.into_iter().flat_map(links) {
                if held == id {
                    note(mix(path, other_index));
                } else if row.into_iter().flat_map(links).any(|link| *link == (path, held)) {
                    note(mix(!path, other_index));
                }
            }
        }
        let conditions = row.into_iter().flat_map(|row| scanner.conditions(row));
        found.extend(conditions.take(MOST_CONDITIONS).map(|it| mix(place, it)));
        earlier[index] = Some((id, row));
    }
}
