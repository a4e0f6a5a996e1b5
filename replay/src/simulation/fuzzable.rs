//! What the fuzzer asks of a game, to learn from its matches and to make new commands.

use super::{Node, Stored};
use crate::encoding::{Packed, Packer};
use crate::error::Result;

/// A game whose values the fuzzer can take apart and change. Without this, `fuzz` only plays the
/// generator's matches.
pub trait FuzzedGame {
    /// The outline of a stored value.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`](crate::Error::Unreadable) if it does not fit the game's type.
    fn outline(&self, kind: Stored, value: &Packed) -> Result<Vec<Node>>;

    /// The value that an outline with no blanks stands for.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`](crate::Error::Unreadable) if it does not fit the game's type.
    fn pack(&self, kind: Stored, outline: &[Node], packer: &mut Packer) -> Result<Packed>;

    /// Makes one command of a draft by filling its blanks, unless no command fits the draft.
    fn complete(&self, draft: Vec<Node>, choices: &mut dyn Choices) -> Option<Vec<Node>>;

    /// What the search is to push, in the order of [`FuzzedMatch::measure`].
    fn goals(&self) -> Vec<Goal> {
        Vec::new()
    }
}

/// A match that the fuzzer learns from. Each outline is appended to `nodes`.
pub trait FuzzedMatch {
    /// Outlines the present state.
    fn outline_state(&mut self, nodes: &mut Vec<Node>) -> Result<()>;

    /// Outlines the events of the last step, as a list. Those that only refuse a command are best
    /// left out, or the search will take refusals for something worth having.
    fn outline_events(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        let _ = nodes;
        Ok(())
    }

    /// The present value of the quantity at this index of [`FuzzedGame::goals`].
    fn measure(&mut self, goal: usize) -> i64 {
        let _ = goal;
        0
    }
}

/// A quantity that the search pushes as far as it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    /// Its name in the results.
    pub name: &'static str,
    /// Whether higher values are wanted, rather than lower ones.
    pub is_upward: bool,
}

/// Decides what goes into a blank. All chance comes from here, so that a seed repeats.
pub trait Choices {
    /// A number from 0 to `bound - 1`, or 0 if `bound` is 0.
    fn below(&mut self, bound: usize) -> usize;

    /// A value from the match for a field of this name and type, such as a living unit's id.
    /// `is_needed` says that the type alone does not tell how to make one.
    fn sample(&mut self, name: &str, type_name: &str, is_needed: bool) -> Option<Vec<Node>>;
}
