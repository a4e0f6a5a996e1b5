//! Tells whether a game has made hash containers, whose order is other in each play.

use std::hash::{BuildHasher, RandomState};

/// A count of the `HashMap`s and `HashSet`s that this thread has made with std's default hasher.
pub(super) struct HashSeeds(Option<u64>);

impl HashSeeds {
    /// std gives each container the key of the one before plus 1, and shows keys only in `Debug`.
    pub(super) fn count() -> Self {
        let hasher = format!("{:?}", RandomState::new().build_hasher());
        let key = hasher.split_once("k0: ").and_then(|(_, rest)| rest.split(',').next());
        Self(key.and_then(|key| key.parse().ok()))
    }

    /// Whether any has been made since, or may have been.
    pub(super) fn has_risen(&self) -> bool {
        self.0.zip(Self::count().0).is_none_or(|(then, now)| now != then.wrapping_add(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_rises_only_when_a_container_is_made() {
        assert!(!HashSeeds::count().has_risen());
        let before = HashSeeds::count();
        std::hint::black_box(std::collections::HashSet::<u8>::new());
        assert!(before.has_risen());
    }
}
