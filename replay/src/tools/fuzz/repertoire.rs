//! The kinds of command that the search knows, each with a few that the game has obeyed.
//!
//! Commands that are merely like the last obeyed ones drift towards those that are always obeyed,
//! such as ending a turn. So the search first draws a kind, and then looks for a way to give it.

use serde::{Deserialize, Serialize};

use super::chance::{Chance, hash_text, mix};
use super::commands::Command;
use crate::simulation::{Form, Node};

/// Bounds the memory for commands that begin with free text.
const MOST_VERBS: usize = 256;
const MOST_EXAMPLES: usize = 8;
/// Past this many drafts, the older ones count for half.
const RECENT_DRAFTS: f32 = 2000.0;
/// A verb that can seldom be given is drawn up to the root of this many times as often.
const MOST_DRAFTS_PER_USE: f32 = 16.0;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Repertoire {
    pub(super) verbs: Vec<Verb>,
}

/// One variant of the command type.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Verb {
    pub(super) key: u64,
    /// The latest that were obeyed, or else one that was not.
    pub(super) examples: Vec<Command>,
    obeyed: usize,
    drafts: f32,
    /// How many of the drafts were given and expected to be obeyed.
    uses: f32,
}

/// Stands for a command's outermost variant.
pub(super) fn verb_of(command: &[Node]) -> u64 {
    let variant = command.iter().find_map(|node| match &node.form {
        Form::Variant(index) => Some(u64::from(*index)),
        Form::Text(tag) => Some(hash_text(tag)),
        _ => None,
    });
    mix(1, variant.unwrap_or(0))
}

impl Repertoire {
    /// `used` is the draft's chance of being obeyed, or 0 if it is not given.
    pub(super) fn add_draft(&mut self, command: &[Node], used: f32) {
        if let Some(verb) = self.verb(command) {
            (verb.drafts, verb.uses) = (verb.drafts + 1.0, verb.uses + used);
        }
    }

    pub(super) fn add_obeyed(&mut self, command: &[Node]) {
        let Some(verb) = self.verb(command) else { return };
        match verb.examples.get_mut(verb.obeyed % MOST_EXAMPLES) {
            Some(old) => command.clone_into(old),
            None => verb.examples.push(command.to_vec()),
        }
        verb.obeyed += 1;
    }

    /// Takes one example of each verb from a case, so that its own are of several matches.
    pub(super) fn learn(&mut self, case: &Self) {
        for Verb { examples, obeyed, drafts, uses, .. } in &case.verbs {
            let example = &examples[examples.len() - 1];
            if *obeyed > 0 {
                self.add_obeyed(example);
            }
            let Some(verb) = self.verb(example) else { continue };
            let kept = if verb.drafts > RECENT_DRAFTS { 0.5 } else { 1.0 };
            (verb.drafts, verb.uses) = (kept * verb.drafts + drafts, kept * verb.uses + uses);
        }
    }

    /// One case's odds of each verb, added to those before it. Most cases favour a few verbs,
    /// since some undo the work of others.
    pub(super) fn any_odds(&self, chance: &mut Chance) -> Vec<f32> {
        let (bias, mut sum) = (chance.below(5), 0.0);
        let add = |verb: &Verb| {
            let liking: f32 = std::iter::repeat_n(chance.fraction() + 0.01, bias).product();
            let drafts_per_use = (verb.drafts + 10.0) / (verb.uses + 10.0);
            sum += liking * drafts_per_use.min(MOST_DRAFTS_PER_USE).sqrt();
            sum
        };
        self.verbs.iter().map(add).collect()
    }

    /// That of a command, unless it is new and there is no room.
    fn verb(&mut self, command: &[Node]) -> Option<&mut Verb> {
        let key = verb_of(command);
        let index = self.verbs.iter().position(|it| it.key == key).unwrap_or(self.verbs.len());
        if index == self.verbs.len() && index < MOST_VERBS {
            self.verbs.push(Verb { key, examples: vec![command.to_vec()], ..Verb::default() });
        }
        self.verbs.get_mut(index)
    }
}
