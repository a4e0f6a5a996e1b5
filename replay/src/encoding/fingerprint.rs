//! A number that changes when a value does, and costs less than any other look at it.
//!
//! It is never stored or sent. A change to one leaf always changes it.

use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName, mix, mix_name};

struct Fingerprint;

/// `None` if the value cannot be written.
pub(super) fn fingerprint(value: &impl Source) -> Option<u64> {
    value.write_to(&mut Fingerprint, ()).ok()
}

/// One step that can be undone for either argument, so that no single change is lost.
#[inline(always)]
fn add(state: u64, value: u64) -> u64 {
    (state.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn add_bytes(bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes)
}

impl Sink for Fingerprint {
    type Place = ();
    type Written = u64;
    type Wrapper = ();
    type Fields = u64;
    type Items = u64;

    #[inline(always)]
    fn leaf(&mut self, (): (), leaf: Leaf<'_>) -> Sunk<u64> {
        let bits = match leaf {
            Leaf::Unit => 0,
            Leaf::Bool(truth) => truth.into(),
            Leaf::U8(number) => number.into(),
            Leaf::U16(number) => number.into(),
            Leaf::U32(number) => number.into(),
            Leaf::U64(number) => number,
            Leaf::U128(number) => add_bytes(&number.to_le_bytes()),
            Leaf::I8(number) => number as u64,
            Leaf::I16(number) => number as u64,
            Leaf::I32(number) => number as u64,
            Leaf::I64(number) => number as u64,
            Leaf::I128(number) => add_bytes(&number.to_le_bytes()),
            Leaf::F32(number) => number.to_bits().into(),
            Leaf::F64(number) => number.to_bits(),
            Leaf::Char(letter) => letter.into(),
            Leaf::Text(text) => add_bytes(text.as_bytes()),
            Leaf::Bytes(bytes) => add_bytes(bytes),
        };
        Ok(bits ^ mix(0, leaf.kind() as u64))
    }

    #[inline(always)]
    fn none(&mut self, (): ()) -> Sunk<u64> {
        Ok(mix(0, Kind::Option as u64))
    }

    #[inline(always)]
    fn wrap(&mut self, (): (), _: Option<VariantName<'_>>) -> Sunk<((), ())> {
        Ok(((), ()))
    }

    #[inline(always)]
    fn end_wrap(&mut self, (): (), variant: Option<VariantName<'_>>, inner: u64) -> u64 {
        add(mix_name(1, variant.map_or("", |it| it.1)), inner)
    }

    #[inline(always)]
    fn fields(&mut self, (): (), kind: Kind) -> Sunk<u64> {
        Ok(mix(0, kind as u64))
    }

    #[inline(always)]
    fn field(&mut self, _: &mut u64, _: &str) -> Sunk<()> {
        Ok(())
    }

    #[inline(always)]
    fn end_field(&mut self, fields: &mut u64, name: &str, field: u64) {
        *fields = add(*fields, field ^ mix_name(0, name));
    }

    #[inline(always)]
    fn end_fields(&mut self, fields: u64) -> u64 {
        fields
    }

    #[inline(always)]
    fn items(&mut self, (): (), kind: Kind, _: usize) -> Sunk<u64> {
        Ok(mix(0, kind as u64))
    }

    #[inline(always)]
    fn item(&mut self, _: &mut u64) {}

    #[inline(always)]
    fn value(&mut self, items: &mut u64, key: u64) {
        *items = add(*items, key);
    }

    #[inline(always)]
    fn end_item(&mut self, items: &mut u64, item: u64) {
        *items = add(*items, item);
    }

    #[inline(always)]
    fn end_items(&mut self, items: u64) -> u64 {
        items
    }
}
