//! Learns which commands a game refuses, so that few cases are spent on them.
//!
//! A command has *circumstances*: its variant together with a trait of a row that it names, such as
//! "revive, of a being that is alive". One under which nearly all were refused rules a command out.

use serde::{Deserialize, Serialize};

use super::chance::{hash_text, mix};
use super::features::Scanner;
use crate::simulation::{Form, Node};

/// Circumstances share slots by their hash, which bounds the memory at the price of a few mistakes.
const SLOTS: usize = 1 << 19;
const LEAST_TRIES: u8 = 4;
const MOST_NUMBERS: usize = 4;
const MOST_TRAITS: usize = 24;

/// For each slot, how many commands were tried and how many of them obeyed.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Refusals(Vec<[u8; 2]>);

impl Refusals {
    pub(super) fn learn(&mut self, answers: &[(u64, bool)]) {
        if !answers.is_empty() {
            self.0.resize(SLOTS, [0; 2]);
        }
        for &(circumstance, is_obeyed) in answers {
            let [tried, obeyed] = &mut self.0[circumstance as usize % SLOTS];
            if *tried == u8::MAX {
                (*tried, *obeyed) = (*tried / 2, *obeyed / 2);
            }
            (*tried, *obeyed) = (*tried + 1, *obeyed + u8::from(is_obeyed));
        }
    }

    pub(super) fn rule_out(&self, circumstances: &[u64]) -> bool {
        let mut counts = circumstances.iter().filter_map(|it| self.0.get(*it as usize % SLOTS));
        counts.any(|&[tried, obeyed]| tried >= LEAST_TRIES && obeyed <= tried / 24)
    }
}

/// Replaces `found` with those of a command. `setup` stands for the match's setup, which may say
/// who owns what.
pub(super) fn circumstances(
    command: &[Node],
    scanner: &Scanner<'_>,
    setup: u64,
    found: &mut Vec<u64>,
) {
    let variant = command.iter().find_map(|node| match &node.form {
        Form::Variant(index) => Some(u64::from(*index)),
        Form::Text(tag) => Some(hash_text(tag)),
        _ => None,
    });
    let variant = mix(1, variant.unwrap_or(0));
    let whole_state = scanner.traits_of_state().iter().take(MOST_TRAITS);
    let numbers = command.iter().filter_map(|node| match node.form {
        Form::Int(number) => Some((node, number as u64)),
        _ => None,
    });
    found.clear();
    let mut first = None;
    for (index, (node, number)) in (0..).zip(numbers.take(MOST_NUMBERS)) {
        let (place, row) = (mix(variant, index), scanner.traits_of(node));
        found.push(mix(place, row.is_some().into()));
        found.extend(row.unwrap_or_default().iter().take(MOST_TRAITS).map(|it| mix(place, *it)));
        if row.is_some() || number < 16 {
            found.push(mix(mix(place, setup), number));
            if let Some(first) = first {
                found.push(mix(!place, u64::from(first == number)));
                found.push(mix(
                    mix(mix(index, setup), first),
                    mix(number, node.type_name.len() as u64),
                ));
            } else if row.is_none() {
                // Such as the player whose turn it is.
                found.extend(whole_state.clone().map(|it| mix(mix(place, number), *it)));
            }
        }
        first = first.or(Some(number));
    }
    found.extend(whole_state.map(|it| mix(variant, *it)));
}
