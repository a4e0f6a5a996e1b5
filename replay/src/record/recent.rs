//! The last few states, kept in case a peer turns out to disagree about one of them.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::Serialize;

use crate::encoding::{FieldWriter, Hashed, Kept, Layouts, Leaves, StateHash};
use crate::error::Result;

pub(super) struct RecentState {
    pub(super) tick: u32,
    pub(super) state: Kept,
    /// Whether the file has it.
    pub(super) saved: bool,
}

pub(super) struct Recent {
    states: VecDeque<RecentState>,
    last_tick: u32,
    /// Counts capacity, which is what takes the memory.
    held_bytes: usize,
    max_ticks: usize,
    max_bytes: usize,
    layouts: Arc<Layouts>,
    /// Buffers that have fallen out, so that a steady match allocates nothing.
    #[expect(clippy::vec_box, reason = "each goes back into a `Kept`")]
    spare: Vec<Box<Hashed>>,
    last_size: usize,
}

impl Recent {
    /// The file has the state of `start_tick`.
    pub(super) fn new(start_tick: u32, max_ticks: u32, max_bytes: usize) -> Self {
        Self {
            states: VecDeque::new(),
            last_tick: start_tick,
            held_bytes: 0,
            max_ticks: max_ticks as usize,
            max_bytes,
            layouts: Arc::default(),
            spare: Vec::new(),
            last_size: 0,
        }
    }

    /// Hashes a state. The buffer that was hashed is also all that is needed to keep it.
    #[inline]
    pub(super) fn hash<T: Serialize>(&mut self, state: &T) -> Result<(StateHash, Kept)> {
        let room = Hashed::room(self.spare.pop(), self.last_size, &self.layouts);
        let (hash, kept) = Kept::hash(state, room, &mut self.layouts)?;
        self.last_size = kept.leaves().map_or(0, Leaves::size);
        Ok((hash, kept))
    }

    pub(super) fn take(&mut self, state: &mut FieldWriter) -> Result<(StateHash, Kept)> {
        state.take(self.spare.pop())
    }

    #[inline]
    pub(super) fn recycle(&mut self, state: Option<Kept>) {
        const MOST_SPARE: usize = 16;
        if let Some(Kept::Hashed(room)) = state
            && self.spare.len() < MOST_SPARE
        {
            self.spare.push(room);
        }
    }

    #[inline]
    pub(super) fn push(&mut self, tick: u32, state: Kept) {
        if std::mem::replace(&mut self.last_tick, tick) == tick {
            return;
        }
        self.held_bytes += state.capacity();
        self.states.push_back(RecentState { tick, state, saved: false });
        while self.states.len() > 1
            && (self.states.len() > self.max_ticks || self.held_bytes > self.max_bytes)
        {
            let oldest = self.states.pop_front().expect("there is more than one");
            self.held_bytes -= oldest.state.capacity();
            self.recycle(Some(oldest.state));
        }
    }

    pub(super) fn last(&self) -> Option<&Kept> {
        self.states.back().map(|last| &last.state)
    }

    pub(super) fn unsaved_since(&mut self, tick: u32) -> impl Iterator<Item = &mut RecentState> {
        self.states.iter_mut().filter(move |state| state.tick >= tick && !state.saved)
    }
}
