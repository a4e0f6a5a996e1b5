//! The height of the ground, from only those hills that are near.

use reenact_math::{Length, Vec2, div_round};

use crate::Hill;

/// The map is cut into at most this many columns, and as many rows.
const STRIPS: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct Hills {
    all: Vec<Hill>,
    /// A strip is 2 to this power millimetres wide.
    strip_bits: u32,
    /// For each column and for each row, a bit for each hill that reaches into it.
    strips: [Vec<u64>; 2],
}

impl Hills {
    pub fn new(map: Vec2, all: &[Hill]) -> Self {
        let strip_bits = (map.x.max(map.y).0.cast_unsigned() / STRIPS as u32).max(1).ilog2() + 1;
        let words = all.len().div_ceil(64);
        let mut strips = [(); 2].map(|()| vec![0; STRIPS * words]);
        for (index, hill) in all.iter().enumerate() {
            for (strips, middle) in strips.iter_mut().zip([hill.at.x, hill.at.y]) {
                let [first, last] = [middle - hill.radius, middle + hill.radius]
                    .map(|end| (end.0.max(0) as usize >> strip_bits).min(STRIPS - 1));
                for strip in first..=last {
                    strips[strip * words + index / 64] |= 1 << (index % 64);
                }
            }
        }
        Self { all: all.to_vec(), strip_bits, strips }
    }

    /// The height of the highest hill at a point on the map.
    pub fn height_at(&self, point: Vec2) -> Length {
        let words = self.all.len().div_ceil(64);
        let [column, row] = [(0, point.x), (1, point.y)].map(|(axis, along)| {
            &self.strips[axis][(along.0 as usize >> self.strip_bits) * words..][..words]
        });
        let mut highest = Length::ZERO;
        for ((in_column, in_row), hills) in column.iter().zip(row).zip(self.all.chunks(64)) {
            let mut near = in_column & in_row;
            while near != 0 {
                highest = highest.max(hills[near.trailing_zeros() as usize].height_at(point));
                near &= near - 1;
            }
        }
        highest
    }
}

impl Hill {
    #[inline]
    fn height_at(&self, point: Vec2) -> Length {
        if !self.at.is_within(self.radius, point) {
            return Length::ZERO;
        }
        let inward = i64::from((self.radius - self.at.distance(point)).0);
        Length(div_round(i64::from(self.height.0) * inward, self.radius.0.into()) as i32)
    }
}

#[cfg(test)]
mod tests {
    use reenact_math::Rng;

    use super::*;

    #[test]
    fn it_misses_no_hill() {
        let mut rng = Rng::new(5);
        for map in [Vec2::metres(1, 1), Vec2::mm(131_072, 9000), Vec2::metres(300, 8192)] {
            let point = |rng: &mut Rng| Vec2::mm(rng.range(0..=map.x.0), rng.range(0..=map.y.0));
            let hill = |_| Hill {
                at: point(&mut rng),
                radius: Length(rng.range(1..=map.x.0 / 5)),
                height: Length(rng.range(0..=900_000)),
            };
            let all: Vec<_> = (0..150).map(hill).collect();
            let hills = Hills::new(map, &all);
            for at in (0..3000).map(|_| point(&mut rng)).chain([Vec2::ZERO, map]) {
                assert_eq!(Some(hills.height_at(at)), all.iter().map(|it| it.height_at(at)).max());
            }
        }
    }
}
