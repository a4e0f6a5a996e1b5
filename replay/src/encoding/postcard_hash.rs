//! The hash of format 1, which is taken over a state's plain postcard bytes.

use std::slice::IterMut;

use postcard::ser_flavors::{Flavor, Size};
use serde::Serialize;

use super::StateHash;

/// Leaves the encoding in `bytes`. It is quickest when they already have about the right length.
pub(super) fn hash<T: Serialize + ?Sized>(
    value: &T,
    bytes: &mut Vec<u8>,
) -> postcard::Result<StateHash> {
    fill(value, bytes).map(|()| StateHash::of(bytes))
}

fn fill<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) -> postcard::Result<()> {
    let mut expected = bytes.len();
    loop {
        if expected == 0 {
            expected = postcard::serialize_with_flavor(value, Size::default())?;
        }
        let room = expected + expected / 16 + 1;
        bytes.reserve_exact(room.saturating_sub(bytes.len()));
        bytes.resize(room, 0);
        match postcard::serialize_with_flavor(value, Room(bytes.iter_mut()))? {
            0 => expected = 0,
            spare => {
                bytes.truncate(room - spare);
                return Ok(());
            }
        }
    }
}

/// Drops what does not fit, and gives the room that is left. With no way to fail or grow, a write
/// is small enough to be inlined into every field, which halves the cost of encoding.
struct Room<'a>(IterMut<'a, u8>);

impl Flavor for Room<'_> {
    type Output = usize;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        if let Some(place) = self.0.next() {
            *place = byte;
        }
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        // Nearly every call is a short varint.
        match *bytes {
            [a] => self.try_push(a),
            [a, b] => self.try_push(a).and(self.try_push(b)),
            [a, b, c] => self.try_push(a).and(self.try_push(b)).and(self.try_push(c)),
            _ => bytes.iter().try_for_each(|&byte| self.try_push(byte)),
        }
    }

    fn finalize(self) -> postcard::Result<usize> {
        Ok(self.0.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_are_postcards_whatever_the_buffer_held() {
        let value = (7_u8, 300_u32, -70_000_i32, u64::MAX, "some text", vec![Some(1.5_f32); 20]);
        let wanted = postcard::to_allocvec(&value).unwrap();
        for length in 0..2 * wanted.len() {
            let mut bytes = vec![0xff; length];
            fill(&value, &mut bytes).unwrap();
            assert_eq!(bytes, wanted, "from {length} bytes");
            fill(&(), &mut bytes).unwrap();
            assert!(bytes.is_empty());
        }
    }
}
