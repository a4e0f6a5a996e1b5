//! The last few states, kept in case a peer turns out to disagree about one of them.

use std::collections::VecDeque;

pub(super) struct RecentState {
    pub(super) tick: u32,
    pub(super) bytes: Vec<u8>,
    /// Whether the file has it.
    pub(super) saved: bool,
}

pub(super) struct Recent {
    states: VecDeque<RecentState>,
    /// Counts capacity, which is what takes the memory.
    held_bytes: usize,
    max_ticks: usize,
    max_bytes: usize,
    /// The last buffer to fall out, so that a steady match allocates nothing.
    spare: Vec<u8>,
}

impl Recent {
    pub(super) fn new(max_ticks: u32, max_bytes: usize) -> Self {
        let max_ticks = max_ticks as usize;
        Self { states: VecDeque::new(), held_bytes: 0, max_ticks, max_bytes, spare: Vec::new() }
    }

    /// A buffer to encode the next state into.
    pub(super) fn buffer(&mut self) -> Vec<u8> {
        let mut buffer = std::mem::take(&mut self.spare);
        if buffer.is_empty() {
            buffer.resize(self.states.back().map_or(0, |state| state.bytes.len()), 0);
        }
        buffer
    }

    pub(super) fn push(&mut self, tick: u32, bytes: Vec<u8>) {
        self.held_bytes += bytes.capacity();
        self.states.push_back(RecentState { tick, bytes, saved: false });
        while self.states.len() > 1
            && (self.states.len() > self.max_ticks || self.held_bytes > self.max_bytes)
        {
            let oldest = self.states.pop_front().expect("there is more than one");
            self.held_bytes -= oldest.bytes.capacity();
            self.spare = oldest.bytes;
        }
    }

    pub(super) fn unsaved_since(&mut self, tick: u32) -> impl Iterator<Item = &mut RecentState> {
        self.states.iter_mut().filter(move |state| state.tick >= tick && !state.saved)
    }
}
