//! Fills the blanks of a draft, from the match where it can and by chance where it cannot.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use super::Misfit;
use super::read::read_with;
use crate::simulation::outline::subtree;
use crate::simulation::{Choices, Form, Node};

/// Each try mends one misfit, and a variant needs one for each of its fields.
const MOST_TRIES: usize = 24;
/// Ends a recursive type before it ends the stack.
const MOST_BLANKS: usize = 200;

/// What a type asks of its deserializer.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    /// An untagged or internally tagged enum does not say.
    Anything,
    Unit,
    Bool,
    /// From the least to the most.
    Int(i128, i128),
    Float,
    Char,
    Text,
    Bytes,
    Option,
    List,
    Tuple(usize),
    Map,
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

pub(super) struct Filler<'a> {
    choices: Option<&'a mut dyn Choices>,
    filled: usize,
}

/// A value made of `draft`, if one fits.
pub(in crate::simulation::kit) fn complete<T: DeserializeOwned>(
    mut draft: Vec<Node>,
    choices: &mut dyn Choices,
) -> Option<T> {
    // A tagged enum is read through a buffer, so only its errors tell of its variants and fields.
    let mut tagged = 0;
    for _ in 0..MOST_TRIES {
        let mut filler = Filler { choices: Some(choices), filled: 0 };
        match read_with(PhantomData, &draft, &mut filler) {
            Ok(value) => return Some(value),
            Err(Misfit::UnknownVariant(given, known)) => {
                let given = Form::Text(given.into());
                let Some(tag) = draft.iter().position(|node| node.form == given) else { continue };
                draft[tag].form = Form::Text((*known.get(choices.below(known.len()))?).into());
                tagged = (0..tag).rfind(|&at| at + subtree(&draft[at..]).len() > tag)?;
            }
            Err(Misfit::MissingField(name)) => add_blank_field(&mut draft, tagged, name),
            Err(Misfit::Other(_)) if filler.filled > 0 => {}
            Err(Misfit::Other(_)) => return None,
        }
    }
    None
}

fn add_blank_field(draft: &mut Vec<Node>, parent: usize, name: &'static str) {
    let end = parent + subtree(&draft[parent..]).len();
    match &mut draft[parent].form {
        Form::Struct(count) => *count += 1,
        Form::Map(count) => {
            *count += 1;
            let entry = [Form::Text(name.into()), Form::Blank].map(|form| Node::new(name, form));
            return drop(draft.splice(end..end, entry));
        }
        _ => return,
    }
    draft.insert(end, Node::new(name, Form::Blank));
}

impl Filler<'_> {
    pub(super) fn none() -> Self {
        Self { choices: None, filled: 0 }
    }

    pub(super) fn sample(&mut self, name: &'static str, type_name: &str) -> Option<Vec<Node>> {
        self.filled += 1;
        self.choices.as_mut()?.sample(name, type_name, false)
    }

    /// One level of a new value, whose children are blank in their turn.
    pub(super) fn make(
        &mut self,
        wanted: Wanted,
        name: &'static str,
        type_name: &str,
    ) -> Result<Vec<Node>, Misfit> {
        self.filled += 1;
        let choices = self.choices.as_deref_mut().filter(|_| self.filled < MOST_BLANKS);
        let choices = choices.ok_or_else(|| Misfit::Other("a blank was not filled".to_owned()))?;
        if matches!(wanted, Wanted::Anything | Wanted::Map)
            && choices.below(8) > 0
            && let Some(sample) = choices.sample(name, type_name, true)
        {
            return Ok(sample);
        }
        let blank = |name| Node::new(name, Form::Blank);
        let form = match wanted {
            Wanted::Struct(fields) => {
                let parent = Node::new(name, Form::Struct(fields.len()));
                return Ok([parent].into_iter().chain(fields.iter().copied().map(blank)).collect());
            }
            Wanted::Enum(variants) => {
                let index = choices.below(variants.len());
                let variant = variants.get(index).copied().unwrap_or_default();
                return Ok(vec![Node::new(name, Form::Variant(index as u32)), blank(variant)]);
            }
            _ => new_form(wanted, choices),
        };
        let mut nodes = vec![Node::new(name, form)];
        nodes.resize(1 + nodes[0].child_count(), blank(name));
        Ok(nodes)
    }
}

fn new_form(wanted: Wanted, choices: &mut dyn Choices) -> Form {
    match wanted {
        Wanted::Anything => {
            let int = Wanted::Int(0, u8::MAX.into());
            let guesses = [int, int, int, Wanted::Bool, Wanted::Text, Wanted::List, Wanted::Unit];
            new_form(guesses[choices.below(guesses.len())], choices)
        }
        Wanted::Unit | Wanted::Struct(_) | Wanted::Enum(_) => Form::Unit,
        Wanted::Bool => Form::Bool(choices.below(2) == 0),
        Wanted::Int(least, most) => Form::Int(new_int(least, most, choices)),
        Wanted::Float => Form::Float(new_int(-1 << 20, 1 << 20, choices) as f64 / 4.0),
        Wanted::Char => Form::Text(char::from(b' ' + choices.below(95) as u8).to_string().into()),
        Wanted::Text => Form::Text(["", "a", "0", "é ß"][choices.below(4)].into()),
        Wanted::Bytes => {
            Form::Bytes((0..choices.below(9)).map(|_| choices.below(256) as u8).collect())
        }
        Wanted::Option if choices.below(3) == 0 => Form::None,
        Wanted::Option => Form::Some,
        Wanted::List => Form::List([1, 1, 1, 1, 2, 2, 3, 0][choices.below(8)]),
        Wanted::Tuple(length) => Form::Tuple(length),
        Wanted::Map => Form::Map(choices.below(3)),
    }
}

/// Mostly small, as ids and indices are; at times of any size, or at the type's limits.
fn new_int(least: i128, most: i128, choices: &mut dyn Choices) -> i128 {
    let size = match choices.below(16) {
        0 => return [least, most][choices.below(2)],
        1..=4 => {
            let bits = 1 + choices.below(most.ilog2().min(20) as usize);
            choices.below(1 << bits)
        }
        5..=8 => choices.below(8),
        _ => choices.below(3),
    } as i128;
    if least < 0 && choices.below(3) == 0 { -size } else { size }
}
