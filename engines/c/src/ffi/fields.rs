//! The calls that a `visit` function makes.

use std::ffi::{c_char, c_int, c_void};

use reenact::Result;

use super::memory::{Name, Numeric, Place, Truth, slice};
use super::rows::{Column, Rows};
use crate::io::Io;
use crate::status::{Status, misuse, report};

/// Runs one call with the name that it was given.
unsafe fn field<'a>(
    io: Option<&mut Io<'a>>,
    name: *const c_char,
    work: impl FnOnce(&mut Io<'a>, Name<'_>) -> Result<()>,
) -> Status {
    let Some(io) = io else { return report(&misuse("io", "is null")) };
    // SAFETY: C vouches for the name.
    io.attempt(|io| work(io, unsafe { Name::new(name) }))
}

/// This runs for every field of every tick, so all else is a tail call.
#[inline(always)]
unsafe fn number<T: Numeric>(
    mut io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut T,
) -> Status {
    #[inline(never)]
    unsafe extern "C" fn other<T: Numeric>(
        io: Option<&mut Io<'_>>,
        name: *const c_char,
        value: *mut T,
    ) -> Status {
        // SAFETY: C vouches for both.
        unsafe { field(io, name, |io, name| io.number(name, io.present(name, Place::new(value))?)) }
    }
    // SAFETY: C vouches for both.
    unsafe {
        if let (Some(io), Some(place)) = (&mut io, Place::new(value))
            && io.is_plain
            && io.writer.expected_leaf(Name::new(name), place.get().leaf())
        {
            return Status::ReenactOk;
        }
        other(io, name, value)
    }
}

/// Whether the fields are being read into the game, rather than written from it.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_is_reading(io: Option<&Io<'_>>) -> bool {
    io.is_some_and(Io::is_reading)
}

/// Whether a field can be visited: false only if it is being read and is not stored. It lets a new
/// field keep its default in old files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_has(io: Option<&Io<'_>>, name: *const c_char) -> bool {
    // SAFETY: C vouches for the name.
    io.is_some_and(|io| io.has(unsafe { Name::new(name) }))
}

/// How many items the list of this name has if it is about to be read, so that room can be made for
/// them. When writing, this returns `own`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_stored_count(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    own: usize,
) -> usize {
    // SAFETY: C vouches for the name.
    io.and_then(|io| io.stored_count(unsafe { Name::new(name) })).unwrap_or(own)
}

/// Writes or reads a `bool`. In a list, this and every other name is not looked at and may be null.
/// A name is known by its address until the callback returns, so its text must not change until then.
/// After an error every call gives that error again, so only the last need be checked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_bool(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut bool,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value.cast::<Truth>()) }
}

/// Writes or reads an `int8_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_i8(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut i8,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads an `int16_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_i16(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut i16,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads an `int32_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_i32(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut i32,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads an `int64_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_i64(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut i64,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads a `uint8_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_u8(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut u8,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads a `uint16_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_u16(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut u16,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads a `uint32_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_u32(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut u32,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads a `uint64_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_u64(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut u64,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads a `float`, bit for bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_f32(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut f32,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads a `double`, bit for bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_f64(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut f64,
) -> Status {
    // SAFETY: C vouches for both.
    unsafe { number(io, name, value) }
}

/// Writes or reads an enum, as the one of `count` names at its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_choice(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    value: *mut c_int,
    names: *const *const c_char,
    count: usize,
) -> Status {
    // SAFETY: C vouches for the pointers, and a `Name` is just one.
    unsafe {
        let both = Place::new(value).zip(slice(names.cast::<Name<'_>>(), count));
        field(io, name, |io, name| {
            io.present(name, both).and_then(|it| io.choice(name, it.0, it.1))
        })
    }
}

/// Writes or reads a text in a buffer of `size` bytes, up to its first zero. One that is read always
/// ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_chars(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    buffer: *mut c_char,
    size: usize,
) -> Status {
    // SAFETY: the buffer has `size` bytes, which is more than a text that is read has.
    unsafe {
        field(io, name, |io, name| {
            let buffer =
                io.present(name, Some(buffer.cast::<u8>()).filter(|it| !it.is_null() && size > 0))?;
            let own = || slice(buffer, (0..size).take_while(|at| *buffer.add(*at) != 0).count());
            let is_reading = io.is_reading();
            let text = io.bytes(name, own, (true, size - 1))?;
            if is_reading {
                buffer.copy_from_nonoverlapping(text.as_ptr(), text.len());
                buffer.add(text.len()).write(0);
            }
            Ok(())
        })
    }
}

unsafe fn lent(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    data: *mut *const u8,
    size: *mut usize,
    is_text: bool,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        field(io, name, |io, name| {
            let (data, size) = io.present(name, Place::new(data).zip(Place::new(size)))?;
            let is_reading = io.is_reading();
            let bytes = io.bytes(name, || slice(data.get(), size.get()), (is_text, usize::MAX))?;
            if is_reading {
                data.set(bytes.as_ptr());
                size.set(bytes.len());
            }
            Ok(())
        })
    }
}

/// Writes the `*size` bytes of text at `*text`, or points both at the text that is read. That has a
/// zero after it. In a setup it lasts for the match, in a command for the step, and in a state for
/// the callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_text(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    text: *mut *const c_char,
    size: *mut usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { lent(io, name, text.cast(), size, true) }
}

/// The same for bytes, such as the game's own saved blob.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_bytes(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    data: *mut *const c_void,
    size: *mut usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { lent(io, name, data.cast(), size, false) }
}

/// Begins a struct. The rows of a list go by their field `id` in paths, if they have one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_struct(io: Option<&mut Io<'_>>, name: *const c_char) -> Status {
    // SAFETY: C vouches for the name.
    unsafe { field(io, name, Io::begin_struct) }
}

/// Begins a list of `*count` items, and at most `capacity`. Reading sets `*count`, to 0 on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_list(
    io: Option<&mut Io<'_>>,
    name: *const c_char,
    count: *mut usize,
    capacity: usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        let (count, is_reading) =
            (Place::new(count), io.as_ref().is_some_and(|io| io.is_reading()));
        count.filter(|_| is_reading).inspect(|count| count.set(0));
        field(io, name, |io, name| {
            let count = io.present(name, count)?;
            let items = io.begin_list(name, count.get(), capacity)?;
            is_reading.then(|| count.set(items));
            Ok(())
        })
    }
}

/// Ends the innermost struct or list.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_end(io: Option<&mut Io<'_>>) -> Status {
    // SAFETY: the name is null.
    unsafe { field(io, std::ptr::null(), |io, _| io.end()) }
}

/// Writes or reads a whole list of structs that are `stride` bytes apart. It gives what a call for
/// each number would, several times faster. One column with a null name makes a list of plain numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_table(
    mut io: Option<&mut Io<'_>>,
    name: *const c_char,
    rows: *mut c_void,
    count: *mut usize,
    capacity: usize,
    stride: usize,
    columns: *const Column,
    column_count: usize,
) -> Status {
    // SAFETY: C vouches for the pointers, and the list has at most `capacity` rows.
    unsafe {
        reenact_list(io.as_deref_mut(), name, count, capacity);
        field(io, name, |io, name| {
            let count = io.present(name, Place::new(count))?.get();
            let columns = io.present(
                name,
                slice(columns, column_count).filter(|_| count == 0 || !rows.is_null()),
            )?;
            let rows = Rows::new(rows, stride, columns).map_err(|cause| io.writer.misuse(cause))?;
            io.rows(&rows, count)?;
            io.end()
        })
    }
}
