//! What `fuzz/mutate` adds to its copy of a game: the switch between mutants, and a search.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use reenact::{Failure, Fuzzer, HashScheme, StateHasher};
use serde::Serialize;

/// 0 for the true rules.
static MUTANT: AtomicU32 = AtomicU32::new(0);
/// The search is deterministic, so two mutants have one sum if they play every case alike.
static SUM: AtomicU64 = AtomicU64::new(0);
static HASHER: Mutex<Option<StateHasher>> = Mutex::new(None);

#[inline]
pub fn is(number: u32) -> bool {
    MUTANT.load(Relaxed) == number
}

/// Called at the end of each step.
pub fn note(state: &impl Serialize, events: &Vec<impl Serialize>) {
    let mut hasher = HASHER.lock().unwrap();
    let hash = hasher.get_or_insert_default().hash(&(state, events), HashScheme::CURRENT);
    SUM.fetch_add(hash.unwrap().0, Relaxed);
}

/// Gives two bodies of a function that returns `impl Iterator` one type.
pub enum Either<A, B> {
    A(A),
    B(B),
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Either<A, B> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        match self {
            Self::A(it) => it.next(),
            Self::B(it) => it.next(),
        }
    }
}

/// Takes the mutant, the seed and the number of cases.
pub fn main() {
    let numbers: Vec<u64> = std::env::args().skip(1).map(|it| it.parse().unwrap()).collect();
    MUTANT.store(numbers[0] as u32, Relaxed);
    let kit = crate::kit();
    let fuzzer = Fuzzer::new(&kit).seed(numbers[1]).cases(numbers[2]).jobs(NonZeroUsize::MIN);
    let found = match fuzzer.run() {
        Ok(found) => found,
        Err(error) => return println!("error: {error}"),
    };
    let finds = found.finds.iter().map(|it| &it.shrunk.failure);
    match finds.min_by_key(|it| !matches!(it, Failure::Broken(..) | Failure::Panicked(..))) {
        Some(Failure::Broken(_, it)) => println!("invariant {}", it.invariant),
        Some(Failure::Panicked(..)) => println!("panic"),
        Some(other) => println!("{other}"),
        None => println!("nothing {}", SUM.load(Relaxed)),
    }
}
