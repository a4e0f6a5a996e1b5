//! Locks that outlive a game's panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in a game is caught and reported, so the lock that it poisoned must still open.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
