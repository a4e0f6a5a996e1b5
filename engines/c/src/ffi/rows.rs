//! An array of structs, described by a table of its members.

use std::ffi::{c_char, c_void};
use std::ops::Range;

use reenact::Result;

use super::memory::{Name, Numeric, Place, Truth};
use crate::io::Io;

/// A column of `bool`.
pub const REENACT_BOOL: u32 = 1;
/// A column of `int8_t`.
pub const REENACT_I8: u32 = 2;
/// A column of `int16_t`.
pub const REENACT_I16: u32 = 3;
/// A column of `int32_t`.
pub const REENACT_I32: u32 = 4;
/// A column of `int64_t`.
pub const REENACT_I64: u32 = 5;
/// A column of `uint8_t`.
pub const REENACT_U8: u32 = 6;
/// A column of `uint16_t`.
pub const REENACT_U16: u32 = 7;
/// A column of `uint32_t`.
pub const REENACT_U32: u32 = 8;
/// A column of `uint64_t`.
pub const REENACT_U64: u32 = 9;
/// A column of `float`.
pub const REENACT_F32: u32 = 10;
/// A column of `double`.
pub const REENACT_F64: u32 = 11;

/// One number in each row of a table.
#[repr(C)]
pub struct Column {
    /// Its name as a field.
    name: *const c_char,
    /// Its type, such as `REENACT_I32`.
    number: u32,
    /// Where it is in the row.
    offset: usize,
}

pub(crate) struct Rows<'a> {
    first: *mut u8,
    stride: usize,
    columns: &'a [Column],
    /// The bytes of a row that are written, with neighbours joined.
    spans: Vec<Range<usize>>,
    /// Where the `bool`s are among those bytes.
    truths: Vec<usize>,
}

/// Calls a function for the type of a column.
macro_rules! for_type {
    ($column:expr, $then:ident $arguments:tt, $unknown:expr) => {
        match $column.number {
            REENACT_BOOL => $then::<Truth>$arguments,
            REENACT_I8 => $then::<i8>$arguments,
            REENACT_I16 => $then::<i16>$arguments,
            REENACT_I32 => $then::<i32>$arguments,
            REENACT_I64 => $then::<i64>$arguments,
            REENACT_U8 => $then::<u8>$arguments,
            REENACT_U16 => $then::<u16>$arguments,
            REENACT_U32 => $then::<u32>$arguments,
            REENACT_U64 => $then::<u64>$arguments,
            REENACT_F32 => $then::<f32>$arguments,
            REENACT_F64 => $then::<f64>$arguments,
            _ => $unknown,
        }
    };
}

impl<'a> Rows<'a> {
    /// Each row that is asked for must be there, and each column's name be valid.
    pub(super) unsafe fn new(
        first: *mut c_void,
        stride: usize,
        columns: &'a [Column],
    ) -> Result<Self, &'static str> {
        let (mut spans, mut truths, mut width) = (Vec::<Range<usize>>::new(), Vec::new(), 0);
        for column in columns {
            let size = for_type!(
                column,
                size_of(),
                return Err("a column's type is none of `REENACT_BOOL` to `REENACT_F64`")
            );
            let end = column.offset.checked_add(size).filter(|end| *end <= stride);
            let end = end.ok_or("a column reaches past the end of its row")?;
            match spans.last_mut() {
                Some(last) if last.end == column.offset => last.end = end,
                _ => spans.push(column.offset..end),
            }
            truths.extend((column.number == REENACT_BOOL).then_some(width));
            width += size;
        }
        if columns.is_empty() {
            return Err("it has no columns");
        }
        Ok(Self { first: first.cast(), stride, columns, spans, truths })
    }

    pub(crate) fn has_names(&self) -> bool {
        !matches!(self.columns, [only] if only.name.is_null())
    }

    pub(crate) fn visit(&self, row: usize, io: &mut Io<'_>) -> Result<()> {
        fn visit<T: Numeric>(
            rows: &Rows<'_>,
            row: usize,
            column: &Column,
            io: &mut Io<'_>,
        ) -> Result<()> {
            // SAFETY: `new` vouches for the row and the name, and has checked the offset.
            let (name, place) = unsafe {
                (
                    Name::new(column.name),
                    Place::<T>::new(rows.first.add(row * rows.stride + column.offset).cast()),
                )
            };
            io.number(name, io.present(name, place)?)
        }
        self.columns.iter().try_for_each(|it| for_type!(it, visit(self, row, it, io), Ok(())))
    }

    /// Fills `out` with the columns of these rows, one after the other.
    pub(crate) fn copy(&self, rows: Range<usize>, out: &mut [u8]) {
        let width: usize = self.spans.iter().map(Range::len).sum();
        // SAFETY: `new` vouches for the rows, and each span is within one and covers no padding.
        let bytes = |row: usize, span: Range<usize>| unsafe {
            std::slice::from_raw_parts(self.first.add(row * self.stride + span.start), span.len())
        };
        if self.spans.len() == 1 && width == self.stride {
            out.copy_from_slice(bytes(rows.start, 0..out.len()));
        } else {
            for (row, mut out) in rows.zip(out.chunks_exact_mut(width)) {
                for span in &self.spans {
                    let place =
                        out.split_off_mut(..span.len()).expect("the spans add up to the width");
                    place.copy_from_slice(bytes(row, span.clone()));
                }
            }
        }
        for truth in &self.truths {
            out.chunks_exact_mut(width).for_each(|row| row[*truth] = row[*truth].min(1));
        }
    }
}
