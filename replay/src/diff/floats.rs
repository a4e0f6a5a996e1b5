//! How far apart two floats are.

use crate::encoding::Value;

/// A note on two unequal floats of one width.
pub(super) fn distance(left: &Value, right: &Value) -> Option<String> {
    let (left, right, width, nan): (u64, u64, usize, bool) = match (left, right) {
        (&Value::F32(a), &Value::F32(b)) => {
            (a.into(), b.into(), 32, f32::from_bits(a).is_nan() || f32::from_bits(b).is_nan())
        }
        (&Value::F64(a), &Value::F64(b)) => {
            (a, b, 64, f64::from_bits(a).is_nan() || f64::from_bits(b).is_nan())
        }
        _ => return None,
    };
    if nan {
        return Some(format!("NaN: bits {left:#0w$x} and {right:#0w$x}", w = width / 4 + 2));
    }
    // Floats of one sign are ordered as their bits are.
    let sign = 1 << (width - 1);
    let rank =
        |bits: u64| if bits & sign == 0 { i128::from(bits) } else { -i128::from(bits ^ sign) };
    Some(match rank(left).abs_diff(rank(right)) {
        0 => "zeros of opposite sign".to_owned(),
        1 => "1 ULP apart".to_owned(),
        ulps => format!("{ulps} ULPs apart"),
    })
}
