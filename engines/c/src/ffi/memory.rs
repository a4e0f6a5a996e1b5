//! Texts and numbers in the game's memory.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::ptr::NonNull;

use reenact::simulation::Number;
use reenact::{FieldName, Leaf, Value};

/// A C string that may be null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Name<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Name<'a> {
    pub(crate) const NONE: Self = Self(std::ptr::null(), PhantomData);

    /// `text` is null, or ends in a zero and lasts for `'a`.
    pub(super) unsafe fn new(text: *const c_char) -> Self {
        Self(text, PhantomData)
    }

    pub(super) fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: it is not null, and `new` vouches for the rest.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(super) fn lossy(self) -> Option<String> {
        self.bytes().map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }
}

impl FieldName for Name<'_> {
    #[inline(always)]
    fn key(self) -> usize {
        self.0.addr()
    }

    fn text(&self) -> Result<&str, &'static str> {
        str::from_utf8(self.bytes().ok_or("is null")?).map_err(|_| "is not UTF-8")
    }
}

/// `count` values at `first`, or `None` if there should be some and it is null.
pub(super) unsafe fn slice<'a, T>(first: *const T, count: usize) -> Option<&'a [T]> {
    match (count, first.is_null()) {
        (0, _) => Some(&[]),
        (_, true) => None,
        // SAFETY: the caller vouches for a pointer that is not null.
        _ => Some(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// A number of the game's. It may be unaligned, as in a packed struct, and is set only on reading.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a, T>(NonNull<T>, PhantomData<&'a mut T>);

impl<T: Copy> Place<'_, T> {
    /// `pointer` is null, or points to a `T` for which any bits are valid.
    #[inline(always)]
    pub(super) unsafe fn new(pointer: *mut T) -> Option<Self> {
        Some(Self(NonNull::new(pointer)?, PhantomData))
    }

    #[inline(always)]
    pub(crate) fn get(self) -> T {
        // SAFETY: `new` vouches for it.
        unsafe { self.0.read_unaligned() }
    }

    pub(crate) fn set(self, value: T) {
        // SAFETY: `new` vouches for it, and a game that reads passes memory that can be written.
        unsafe { self.0.write_unaligned(value) }
    }

    pub(crate) fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }
}

/// One of C's numbers.
pub(crate) trait Numeric: Copy {
    const NAME: &str;
    const NUMBER: Number;

    fn leaf(self) -> Leaf<'static>;
    /// With `bends`, the nearest number will do.
    fn read(value: &Value, bends: bool) -> Option<Self>;
}

/// A `bool` whose byte may be anything, as that of one that was never set is.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Truth(u8);

macro_rules! numerics {
    ($($type:ty: $name:literal, $number:ident, |$own:ident| $leaf:expr, |$value:ident, $bends:ident| $read:expr;)*) => {$(
        impl Numeric for $type {
            const NAME: &str = $name;
            const NUMBER: Number = Number::$number;

            #[inline(always)]
            fn leaf(self) -> Leaf<'static> {
                let $own = self;
                $leaf
            }

            fn read($value: &Value, $bends: bool) -> Option<Self> {
                $read
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty: $name:literal, $number:ident, $leaf:ident;)*) => {numerics! {$(
        $type: $name, $number, |it| Leaf::$leaf(it), |value, bends| match *value {
            Value::Int(int) if bends => int.clamp(Self::MIN.into(), Self::MAX.into()).try_into().ok(),
            Value::Int(int) => int.try_into().ok(),
            _ => None,
        };
    )*}};
}

integers! {
    i8: "int8_t", Signed, I8;
    i16: "int16_t", Signed, I16;
    i32: "int32_t", Signed, I32;
    i64: "int64_t", Signed, I64;
    u8: "uint8_t", Unsigned, U8;
    u16: "uint16_t", Unsigned, U16;
    u32: "uint32_t", Unsigned, U32;
    u64: "uint64_t", Unsigned, U64;
}

numerics! {
    Truth: "bool", Bool, |it| Leaf::Bool(it.0 != 0), |value, _bends| match *value {
        Value::Bool(truth) => Some(Self(truth.into())),
        _ => None,
    };
    f32: "float", Float, |it| Leaf::F32(it), |value, bends| match *value {
        Value::F32(bits) => Some(Self::from_bits(bits)),
        Value::F64(bits) if bends => Some(f64::from_bits(bits) as Self),
        _ => None,
    };
    f64: "double", Float, |it| Leaf::F64(it), |value, _bends| match *value {
        Value::F32(bits) => Some(f32::from_bits(bits).into()),
        Value::F64(bits) => Some(Self::from_bits(bits)),
        _ => None,
    };
}
