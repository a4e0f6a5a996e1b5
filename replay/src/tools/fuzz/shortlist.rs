//! The most promising of many candidates, each of which loses promise as it is tried.

use serde::{Deserialize, Serialize};

const LENGTH: usize = 96;

/// What tries do to a candidate.
#[derive(Clone, Copy)]
pub(super) struct Wear {
    /// The share of its promise that each leaves.
    pub(super) kept: f32,
    /// After this many it is dropped, so that a list which gets no more runs out.
    pub(super) most_tries: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Shortlist<T>(Vec<Entry<T>>);

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    candidate: T,
    promise: f32,
    tries: u32,
}

impl<T> Default for Shortlist<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Shortlist<T> {
    pub(super) fn add(&mut self, promise: f32, candidate: T) {
        self.0.push(Entry { candidate, promise, tries: 0 });
        if self.0.len() > LENGTH + LENGTH / 4 {
            self.0.sort_by(|a, b| b.promise.total_cmp(&a.promise));
            self.0.truncate(LENGTH);
        }
    }

    /// The one whose promise times its `favour` is the greatest.
    pub(super) fn draw(&mut self, wear: Wear, favour: impl Fn(&T) -> f32) -> Option<T> {
        let worths = self.0.iter().map(|it| it.promise * favour(&it.candidate));
        let (index, _) = worths.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let best = &mut self.0[index];
        (best.promise, best.tries) = (best.promise * wear.kept, best.tries + 1);
        Some(if best.tries == wear.most_tries {
            self.0.remove(index).candidate
        } else {
            best.candidate.clone()
        })
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|it| &mut it.candidate)
    }
}
