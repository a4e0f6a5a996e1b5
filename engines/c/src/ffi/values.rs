//! Setups and commands in the game's own types.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use reenact::{Error, Result};

use super::callbacks::{Handle, Visit, Visitor};
use super::memory::{Name, slice};
use crate::call;
use crate::io::Io;
use crate::status::misuse;

const MOST_BYTES: usize = 256 << 20;

/// The type of a setup or of a command. It may need an alignment of up to 16 bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Type {
    /// Its `sizeof`.
    size: usize,
    /// Writes and reads its fields. If this is null, it is stored as its bytes, so it must have no
    /// pointers and no padding.
    visit: Visit,
    /// Optional: readies the zeroed memory of a value that is about to be read.
    construct: Option<unsafe extern "C-unwind" fn(value: *mut c_void)>,
    /// Optional: frees what such a value holds.
    destruct: Option<unsafe extern "C-unwind" fn(value: *mut c_void)>,
}

/// A [`Type`] that C vouches for, with the game's `user` pointer.
#[derive(Clone, Copy)]
pub(crate) struct KnownType(pub(super) Type, pub(super) *mut c_void);

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Aligned(#[expect(dead_code, reason = "C reads it")] MaybeUninit<[u8; 16]>);

/// An array of the game's values.
pub(crate) struct Values {
    of: KnownType,
    first: *mut u8,
    count: usize,
    /// Their memory, unless that is the game's.
    memory: Option<Vec<Aligned>>,
    /// What they may point into.
    pub(crate) lent: Vec<Vec<u8>>,
}

impl KnownType {
    pub(crate) fn make(self, count: usize) -> Result<Values> {
        let bytes = self.0.size.checked_mul(count).filter(|it| *it <= MOST_BYTES);
        let bytes = bytes
            .ok_or(Error::PastLimit { what: "a setup or a tick's commands", limit: "256 MiB" })?;
        let mut memory = vec![Aligned(MaybeUninit::zeroed()); bytes.div_ceil(16).max(1)];
        let first = memory.as_mut_ptr().cast();
        let mut values =
            Values { of: self, first, count: 0, memory: Some(memory), lent: Vec::new() };
        for index in 0..count {
            if let Some(construct) = self.0.construct {
                // SAFETY: that value's memory is there, and nothing is in it yet.
                call::run(|| unsafe { construct(values.at(index).cast()) })?;
            }
            values.count += 1;
        }
        Ok(values)
    }

    /// `first` is null, or points to `count` values that outlast the result. They are only written out.
    pub(super) unsafe fn borrow(
        self,
        what: &str,
        first: *const c_void,
        count: usize,
    ) -> Result<Values> {
        if first.is_null() && count > 0 && self.0.size > 0 {
            return Err(misuse(what, "is null"));
        }
        Ok(Values {
            of: self,
            first: first.cast_mut().cast(),
            count,
            memory: None,
            lent: Vec::new(),
        })
    }
}

impl Values {
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn visit(&self, index: usize, io: &mut Io<'_>) -> Result<()> {
        let (KnownType(Type { size, visit, .. }, user), value) = (self.of, self.at(index));
        assert!(index < self.count && (self.memory.is_some() || !io.is_reading()));
        if let Some(visitor) = Visitor::new(visit, user) {
            return visitor.visit(Handle(value.cast()), io);
        }
        let is_reading = io.is_reading();
        // SAFETY: the value has `size` bytes, and no more than that are read into it.
        unsafe {
            let bytes = io.bytes(Name::NONE, || slice(value, size), (false, size))?;
            is_reading.then(|| value.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()));
        }
        Ok(())
    }

    pub(super) fn at(&self, index: usize) -> *mut u8 {
        self.first.wrapping_add(index * self.of.0.size)
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        if let (Some(destruct), Some(_)) = (self.of.0.destruct, &self.memory) {
            // SAFETY: each was constructed, and is not used again.
            (0..self.count).for_each(|index| unsafe { destruct(self.at(index).cast()) });
        }
    }
}
