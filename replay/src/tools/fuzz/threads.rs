//! Shares a list of work among threads, and gives the results in the list's order.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// A game may count on the stack of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// Items are begun strictly in order, which a work-stealing pool does not promise, so that those
/// before a fatal one are the ones to have been played. Each thread has its own `scratch`.
pub(crate) fn map_in_order<T: Sync, S, R: Send>(
    items: &[T],
    jobs: NonZeroUsize,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let share = || {
        let (mut scratch, indices) =
            (scratch(), std::iter::repeat_with(|| next.fetch_add(1, Relaxed)));
        let taken = indices.map_while(|index| Some((index, items.get(index)?)));
        taken.map(|(index, item)| (index, work(&mut scratch, item))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // With fewer threads than were asked for, it only takes longer.
        let spawn =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, share).ok();
        let others: Vec<_> = (1..jobs.get().min(items.len())).filter_map(spawn).collect();
        let mut results = share();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
