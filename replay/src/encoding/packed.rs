//! Bytes together with their shape.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cursor::Cursor;
use super::from_serde::Typed;
use super::pack::pack;
use super::sink::Source;
use super::value_error::ValueError;
use super::{HashScheme, Kept, Leaves, Shape, StateHash, Value, by_name};
use crate::error::{Error, Result};

/// A setup, a state or a tick's commands as stored: readable with or without the game's types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    /// What errors call the value: `setup`, `state` or `commands`.
    pub(crate) root: &'static str,
    pub(crate) shape: Arc<Shape>,
    pub(crate) bytes: Vec<u8>,
}

impl Packed {
    /// Packs a value, which errors call `root`.
    ///
    /// # Errors
    ///
    /// As [`Packer::pack`].
    pub fn new<T: Serialize + ?Sized>(root: &'static str, value: &T) -> Result<Self> {
        Packer::new(root).pack(value)
    }

    /// Its postcard bytes, with marks added where its type writes more than one layout.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The hash that a recorder would store for the value.
    pub fn hash(&self) -> StateHash {
        self.hash_as(HashScheme::CURRENT)
    }

    /// The hash of the value in a scheme of choice. Bytes that do not fit their shape are hashed as
    /// they are, so they match no value.
    pub fn hash_as(&self, scheme: HashScheme) -> StateHash {
        let mut leaves = Leaves::default();
        let filled = (scheme == HashScheme::Leaves).then(|| {
            leaves.reserve(4 * self.bytes.len());
            leaves.fill(self, ())
        });
        filled.and_then(Result::ok).map_or_else(|| StateHash::of(&self.bytes), |(hash, ())| hash)
    }

    /// Reads it without knowing its type.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] if its bytes do not fit its shape.
    pub fn value(&self) -> Result<Value> {
        let mut cursor = Cursor::new(&self.bytes);
        let value = Value::decode(&self.shape, 0, &mut cursor);
        value
            .and_then(|value| cursor.finish().map(|()| value))
            .map_err(|error| self.unreadable(error))
    }

    /// Reads it as `T` by the names of fields and variants, so `T` may have changed since.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`], with the field that does not fit.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        by_name::read(&self.shape, &self.bytes).map_err(|error| self.unreadable(error))
    }

    /// Makes sure, before it is stored, that it can be read as `T` again.
    pub(crate) fn read_back<T: DeserializeOwned>(self) -> Result<Self> {
        self.read_own::<T>().map(|_| self)
    }

    /// Reads it as the very type that wrote it, so that a failure is that type's fault.
    pub(crate) fn read_own<T: DeserializeOwned>(&self) -> Result<T> {
        self.read().map_err(|error| match error {
            Error::Unreadable { path, cause } => Error::Unstorable { path, cause },
            other => other,
        })
    }

    pub(super) fn unreadable(&self, error: ValueError) -> Error {
        let (path, cause) = error.locate(self.root);
        Error::Unreadable { path, cause }
    }
}

/// Packs a series of values of one type under one shape, which only ever grows.
#[derive(Clone, Debug)]
pub struct Packer {
    root: &'static str,
    growing: Shape,
    /// Replaced only on growth, so comparing pointers tells whether a file needs a new shape.
    shared: Arc<Shape>,
    last_size: usize,
}

impl Packer {
    /// A packer of values that errors call `root`.
    pub fn new(root: &'static str) -> Self {
        Self { root, growing: Shape::default(), shared: Arc::default(), last_size: 0 }
    }

    /// Packs the next value.
    ///
    /// # Errors
    ///
    /// [`Error::Unstorable`], with the field, if its `Serialize` fails or it nests too deeply.
    pub fn pack<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Packed> {
        self.pack_source(&Typed(value))
    }

    /// Packs a value again, under this packer's shape.
    ///
    /// # Errors
    ///
    /// [`Error::Unstorable`] if its bytes do not fit its own shape.
    pub fn repack(&mut self, value: &Packed) -> Result<Packed> {
        if Arc::ptr_eq(&self.shared, &value.shape) {
            Ok(value.clone())
        } else {
            self.pack_source(value)
        }
    }

    pub(crate) fn pack_kept(&mut self, state: &Kept) -> Result<Packed> {
        self.pack_source(state)
    }

    /// Goes on from the shape of `value`.
    #[cfg(feature = "harness")]
    pub(crate) fn adopt(&mut self, value: &Packed) {
        if !Arc::ptr_eq(&self.shared, &value.shape) {
            (self.growing, self.shared) = (Shape::clone(&value.shape), value.shape.clone());
        }
    }

    /// Bytes that are known to fit the shape as it is.
    #[cfg(feature = "harness")]
    pub(super) fn with_shape(&self, bytes: Vec<u8>) -> Packed {
        Packed { root: self.root, shape: self.shared.clone(), bytes }
    }

    pub(crate) fn shape(&self) -> &Arc<Shape> {
        &self.shared
    }

    pub(super) fn pack_source(&mut self, value: &impl Source) -> Result<Packed> {
        let packed = pack(&mut self.growing, value, self.last_size + self.last_size / 16);
        self.finish(packed)
    }

    fn finish(&mut self, packed: Result<(Vec<u8>, bool), ValueError>) -> Result<Packed> {
        let (bytes, grew) = packed.map_err(|error| {
            self.growing = Shape::clone(&self.shared);
            let (path, cause) = error.locate(self.root);
            Error::Unstorable { path, cause }
        })?;
        if grew {
            self.shared = Arc::new(self.growing.clone());
        }
        self.last_size = bytes.len();
        Ok(Packed { root: self.root, shape: self.shared.clone(), bytes })
    }
}

/// Hashing keeps no path, and packing meets the same error with one.
#[cold]
pub(super) fn name_field<T: Serialize + ?Sized>(state: &T, error: impl ToString) -> Error {
    let unnamed = Error::Unstorable { path: "state".to_owned(), cause: error.to_string() };
    Packed::new("state", state).err().unwrap_or(unnamed)
}
