//! The ticks that a rollback game has played and not yet confirmed.

use std::collections::VecDeque;

use super::recording::StepResult;
use crate::encoding::{Kept, Packed, StateHash};
use crate::file::{Detour, Discarded};

/// One try at a tick.
pub(super) struct Try {
    pub(super) tick: u32,
    /// What was played and taken back since the try that this follows.
    pub(super) detour: Detour,
    /// The hash of the state that it started from.
    pub(super) previous: StateHash,
    pub(super) commands: Option<Packed>,
    pub(super) result: StepResult,
    pub(super) state: Option<Kept>,
    pub(super) hash: StateHash,
}

impl Try {
    /// Whether it was given all that `other` was given, and came out otherwise.
    pub(super) fn contradicts(&self, other: &Self) -> bool {
        self.hash != other.hash
            && self.previous == other.previous
            && self.commands.as_ref().map(Packed::hash) == other.commands.as_ref().map(Packed::hash)
    }
}

#[derive(Default)]
pub(super) struct Predictions {
    /// The last try at each tick after the confirmed one.
    tries: VecDeque<Try>,
    /// How many of them stand. The rest were rolled back, and wait to be compared with the next.
    standing: usize,
    /// That of the next try.
    detour: Detour,
}

impl Predictions {
    pub(super) fn count(&self) -> u32 {
        self.standing as u32
    }

    pub(super) fn last(&self) -> Option<&Try> {
        self.tries.get(self.standing.checked_sub(1)?)
    }

    #[inline]
    pub(super) fn roll_back_to(&mut self, count: u32) {
        if count < self.count() {
            self.take_back(count as usize);
        }
    }

    fn take_back(&mut self, kept: usize) {
        let mut detour = Detour::new();
        for taken_back in self.tries.range_mut(kept..self.standing) {
            detour.append(&mut taken_back.detour);
            detour.push(Discarded { tick: taken_back.tick, commands: taken_back.commands.clone() });
        }
        detour.append(&mut self.detour);
        (self.standing, self.detour) = (kept, detour);
    }

    pub(super) fn take_detour(&mut self) -> Detour {
        std::mem::take(&mut self.detour)
    }

    /// The try that the next one will replace.
    pub(super) fn rolled_back(&self) -> Option<&Try> {
        self.tries.get(self.standing)
    }

    /// Gives back the try that it replaces.
    pub(super) fn push(&mut self, new: Try) -> Option<Try> {
        self.standing += 1;
        if let Some(old) = self.tries.get_mut(self.standing - 1) {
            return Some(std::mem::replace(old, new));
        }
        self.tries.push_back(new);
        None
    }

    pub(super) fn confirm_next(&mut self) -> Option<Try> {
        self.standing = self.standing.checked_sub(1)?;
        self.tries.pop_front()
    }
}
