//! Stores each state as its changes from the one before. `page/states.js` reads them.
//!
//! Finding those is several times faster than DEFLATE, and leaves it a fraction of the bytes.

use super::track::{Track, put};

/// How far apart two states are searched for a place where they agree again.
const NEAR_BYTES: usize = 32;
const FAR_BYTES: usize = 1024;
/// The page holds a chunk's states whole, so a chunk ends at this many bytes of them.
const CHUNK_BYTES: usize = 2 << 20;
const WHOLE: u8 = 0;
const CHANGES: u8 = 1;

#[derive(Default)]
pub(super) struct States {
    pub(super) track: Track,
    /// These start afresh with each chunk. There is no previous state once too much has changed.
    previous: Option<Vec<u8>>,
    chunk_bytes: usize,
}

impl States {
    pub(super) fn push(&mut self, tick: u32, state: Vec<u8>, sampled: bool) {
        let changes = self.previous.as_ref().and_then(|old| changes(old, &state));
        let goes_on = changes.is_some() || self.chunk_bytes == 0;
        let entry = changes.unwrap_or_else(|| [&[WHOLE], &state[..]].concat());
        self.chunk_bytes += state.len();
        self.previous = goes_on.then_some(state);
        if self.track.push(tick, entry, sampled) || self.chunk_bytes >= CHUNK_BYTES {
            self.track.close();
            (self.previous, self.chunk_bytes) = (None, 0);
        }
    }
}

/// The edits that turn `old` into `new`, unless they would be about as long as it.
///
/// An edit is how many bytes stay, and twice the number of new ones. If as many old ones go, the new
/// are differences from those. Otherwise that number is odd, and how many go follows it.
fn changes(mut old: &[u8], mut new: &[u8]) -> Option<Vec<u8>> {
    let (length, mut edits) = (new.len(), Vec::with_capacity(new.len() / 4));
    edits.push(CHANGES);
    while !new.is_empty() {
        let same = shared_start(old, new);
        (old, new) = (&old[same..], &new[same..]);
        let (gone, added) = next_agreement(old, new);
        put(&mut edits, same);
        put(&mut edits, 2 * added + usize::from(gone != added));
        if gone == added {
            edits.extend(new[..added].iter().zip(old).map(|(new, old)| new.wrapping_sub(*old)));
        } else {
            put(&mut edits, gone);
            edits.extend(&new[..added]);
        }
        (old, new) = (&old[gone..], &new[added..]);
        if edits.len() > (length - new.len()) / 2 + FAR_BYTES {
            return None;
        }
    }
    Some(edits)
}

fn word<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn shared_start(old: &[u8], new: &[u8]) -> usize {
    let mut same = 0;
    while let Some((old, new)) = word(old, same).zip(word(new, same)) {
        match u64::from_le_bytes(old) ^ u64::from_le_bytes(new) {
            0 => same += 8,
            differing => return same + differing.trailing_zeros() as usize / 8,
        }
    }
    same + old[same..].iter().zip(&new[same..]).take_while(|(old, new)| old == new).count()
}

/// How many bytes of each to pass over. A shift needs more evidence than a change in place does.
fn next_agreement(old: &[u8], new: &[u8]) -> (usize, usize) {
    fn agree<const N: usize>(old: &[u8], new: &[u8], (gone, added): (usize, usize)) -> bool {
        word::<N>(old, gone).is_some_and(|it| Some(it) == word(new, added))
    }
    for far in 1..=NEAR_BYTES {
        if agree::<4>(old, new, (far, far)) {
            return (far, far);
        }
        for near in (0..far).rev() {
            if let Some(found) =
                [(far, near), (near, far)].into_iter().find(|&it| agree::<8>(old, new, it))
            {
                return found;
            }
        }
    }
    let mut shifts = (0..FAR_BYTES).flat_map(|far| [(far, NEAR_BYTES), (NEAR_BYTES, far)]);
    let found = shifts.find(|&it| agree::<12>(old, new, it));
    found.unwrap_or((NEAR_BYTES.min(old.len()), NEAR_BYTES.min(new.len())))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// As `edited` in `page/states.js`.
    fn edited(mut old: &[u8], mut edits: &[u8]) -> Vec<u8> {
        fn number(bytes: &mut &[u8]) -> usize {
            let number;
            (number, *bytes) = postcard::take_from_bytes(bytes).unwrap();
            number
        }
        let mut new = Vec::new();
        while !edits.is_empty() {
            new.extend(old.split_off(..number(&mut edits)).unwrap());
            let code = number(&mut edits);
            let gone = if code.is_multiple_of(2) { code / 2 } else { number(&mut edits) };
            let (gone, added) =
                (old.split_off(..gone).unwrap(), edits.split_off(..code / 2).unwrap());
            let base = |at: usize| if code.is_multiple_of(2) { gone[at] } else { 0 };
            new.extend(added.iter().enumerate().map(|(at, byte)| byte.wrapping_add(base(at))));
        }
        new
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_few_splices_give_short_edits_that_make_the_new_state(
            old in vec(any::<u8>(), 0..2000),
            splices in vec((any::<prop::sample::Index>(), 0..30_usize, vec(any::<u8>(), 0..30)), 0..4),
        ) {
            let mut new = old.clone();
            for (place, gone, added) in splices {
                let at = place.index(new.len() + 1);
                new.splice(at..new.len().min(at + gone), added);
            }
            let edits = changes(&old, &new).unwrap();
            prop_assert!(edits.len() < 400, "{} bytes", edits.len());
            prop_assert_eq!(edited(&old, &edits[1..]), new);
        }
    }
}
