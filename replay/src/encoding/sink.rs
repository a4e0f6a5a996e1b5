//! A value as a stream of parts. Game types, stored bytes and hashed leaves can each be written to
//! any sink, so packing, hashing and digests are written once and cannot disagree about a value.

use super::value_error::ValueError;

pub(super) type Sunk<T> = Result<T, ValueError>;

/// A longer tuple is a column of like things, and is treated as a list.
pub(super) const LONGEST_TUPLE: usize = 32;

/// A value with no parts. Each variant is the Rust type of its name.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Leaf<'a> {
    Unit,
    Bool(bool),
    U8(u8),
    U16(u16),
    U32(u32),
    U64(u64),
    U128(u128),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    I128(i128),
    F32(f32),
    F64(f64),
    Char(char),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// What sort of value is at a place. The numbers are part of the hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unit = 1,
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Char,
    Text,
    Bytes,
    Option,
    List,
    Tuple,
    Map,
    Struct,
    Enum,
    /// A list whose order means nothing.
    HashSet,
    /// A map whose order means nothing.
    HashMap,
    /// The map that `#[serde(flatten)]` writes. It hides whether its parts have an order, so it is
    /// stored in the order that it came in, and hashed as if it had none.
    Flattened,
}

impl Kind {
    /// Those whose layout says nothing of what is in them.
    pub(super) const WITHOUT_PARTS: [Self; 19] = [
        Self::Unit,
        Self::Bool,
        Self::U8,
        Self::U16,
        Self::U32,
        Self::U64,
        Self::U128,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::I128,
        Self::F32,
        Self::F64,
        Self::Char,
        Self::Text,
        Self::Bytes,
        Self::List,
        Self::Enum,
    ];

    #[inline(always)]
    pub(super) fn is_unordered(self) -> bool {
        matches!(self, Self::HashSet | Self::HashMap | Self::Flattened)
    }

    #[inline(always)]
    pub(super) fn is_map(self) -> bool {
        matches!(self, Self::Map | Self::HashMap | Self::Flattened)
    }
}

impl Leaf<'_> {
    #[inline(always)]
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Unit => Kind::Unit,
            Self::Bool(_) => Kind::Bool,
            Self::U8(_) => Kind::U8,
            Self::U16(_) => Kind::U16,
            Self::U32(_) => Kind::U32,
            Self::U64(_) => Kind::U64,
            Self::U128(_) => Kind::U128,
            Self::I8(_) => Kind::I8,
            Self::I16(_) => Kind::I16,
            Self::I32(_) => Kind::I32,
            Self::I64(_) => Kind::I64,
            Self::I128(_) => Kind::I128,
            Self::F32(_) => Kind::F32,
            Self::F64(_) => Kind::F64,
            Self::Char(_) => Kind::Char,
            Self::Text(_) => Kind::Text,
            Self::Bytes(_) => Kind::Bytes,
        }
    }
}

/// A variant's index and name.
pub(super) type VariantName<'a> = (u32, &'a str);

/// Takes a value part by part. Each part is written at a `Place` that its parent gave, and gives
/// its parent a `Written`.
pub(super) trait Sink {
    /// Whether errors are worth their path. Without, the code for each field is smaller.
    const NAMES_ERRORS: bool = false;

    type Place: Copy;
    type Written: Copy;
    /// What is kept while the inside of an option or a variant is written.
    type Wrapper;
    /// The same for a struct or a tuple, and for a list or a map.
    type Fields;
    type Items;

    /// Whether a field's value need not be written, nor the field be ended. Only a game's own types
    /// are written to a sink that says so.
    #[inline(always)]
    fn is_left_out(_: Self::Place) -> bool {
        false
    }

    /// Is told where in memory a game's own value is, before that is written.
    #[inline(always)]
    fn found_at<T: ?Sized>(&mut self, _: Self::Place, _: &T) {}

    fn leaf(&mut self, at: Self::Place, leaf: Leaf<'_>) -> Sunk<Self::Written>;
    fn none(&mut self, at: Self::Place) -> Sunk<Self::Written>;

    /// Starts a variant, or else a `Some`.
    fn wrap(
        &mut self,
        at: Self::Place,
        variant: Option<VariantName<'_>>,
    ) -> Sunk<(Self::Wrapper, Self::Place)>;
    fn end_wrap(
        &mut self,
        wrapper: Self::Wrapper,
        variant: Option<VariantName<'_>>,
        inner: Self::Written,
    ) -> Self::Written;

    /// Starts a struct, or a tuple, whose fields are all named "".
    fn fields(&mut self, at: Self::Place, kind: Kind) -> Sunk<Self::Fields>;
    fn field(&mut self, fields: &mut Self::Fields, name: &str) -> Sunk<Self::Place>;
    fn end_field(&mut self, fields: &mut Self::Fields, name: &str, field: Self::Written);
    fn end_fields(&mut self, fields: Self::Fields) -> Self::Written;

    /// Starts a list or a map. The length is only a hint.
    fn items(&mut self, at: Self::Place, kind: Kind, length: usize) -> Sunk<Self::Items>;
    /// Starts an item, or an entry's key.
    fn item(&mut self, items: &mut Self::Items) -> Self::Place;
    /// Ends an entry's key, and starts its value.
    fn value(&mut self, items: &mut Self::Items, key: Self::Written) -> Self::Place;
    fn end_item(&mut self, items: &mut Self::Items, item: Self::Written);
    fn end_items(&mut self, items: Self::Items) -> Self::Written;
}

/// A value that can be written to any sink.
pub(super) trait Source {
    fn write_to<S: Sink>(&self, sink: &mut S, at: S::Place) -> Sunk<S::Written>;
}

/// Spreads the bits of `value` into `state`. It folds away where both are constants.
#[inline(always)]
pub(super) fn mix(state: u64, value: u64) -> u64 {
    (state ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_add(value)
}

/// Mixes a name in: its length, then each 8 bytes as a little-endian number, the last padded
/// with zeros.
#[inline(always)]
pub(super) fn mix_name(state: u64, name: &str) -> u64 {
    let (mut state, mut rest) = (mix(state, name.len() as u64), name.as_bytes());
    while let Some((word, after)) = rest.split_first_chunk() {
        (state, rest) = (mix(state, u64::from_le_bytes(*word)), after);
    }
    // Two reads that overlap, since a copy of unknown length stalls the processor.
    let last = match (rest.first_chunk(), rest.last_chunk(), rest) {
        (Some(low), Some(high), _) => {
            u64::from(u32::from_le_bytes(*low))
                | u64::from(u32::from_le_bytes(*high)) << (8 * (rest.len() - 4))
        }
        (.., &[a, b, c]) => u32::from_le_bytes([a, b, c, 0]).into(),
        (.., &[a, b]) => u16::from_le_bytes([a, b]).into(),
        (.., &[a]) => a.into(),
        _ => 0,
    };
    mix(state, last)
}
