//! The square root behind every distance. It takes one division, where `u64::isqrt` takes several.

/// For each number, 32 times the root of the next, rounded up.
static CEILINGS: [u16; 1024] = {
    let (mut table, mut index) = ([0; 1024], 0);
    while index < table.len() {
        table[index] = (((index + 1) << 10).isqrt() + 1) as u16;
        index += 1;
    }
    table
};

/// The square root of a squared length, rounded down.
#[inline(always)]
pub(crate) fn root(square: i64) -> i64 {
    let square = square.cast_unsigned();
    let half_shift = (square >> 8 | 1).ilog2() / 2;
    let ceiling = u64::from(CEILINGS[(square >> (2 * half_shift)) as usize]);
    let mut guess = ceiling << half_shift >> 5;
    // Newton's steps from above never pass the root.
    while guess * guess > square {
        guess = (guess + square / guess) / 2;
    }
    guess.cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_standard_root() {
        let sides = (1..70_000).chain((1..3_037_000_499).step_by(9973));
        let near_squares =
            sides.flat_map(|side| [side * side - 1, side * side, side * side + side]);
        for square in (0..70_000).chain(near_squares).chain([i64::MAX]) {
            assert_eq!(root(square), square.isqrt(), "{square}");
        }
    }
}
