//! Bytes together with their shape.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::by_name::ByName;
use super::cursor::Cursor;
use super::value_error::ValueError;
use super::{Shape, StateHash, Value, encode_into};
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
    pub fn new<T: Serialize + ?Sized>(root: &'static str, value: &T) -> Result<Self> {
        Packer::new(root).pack(value)
    }

    /// Its postcard bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The hash of those bytes.
    pub fn hash(&self) -> StateHash {
        StateHash::of(&self.bytes)
    }

    /// Reads it without knowing its type.
    pub fn value(&self) -> Result<Value> {
        let mut cursor = Cursor::new(&self.bytes);
        let value = Value::decode(&self.shape, 0, &mut cursor);
        value
            .and_then(|value| cursor.finish().map(|()| value))
            .map_err(|error| self.unreadable(error))
    }

    /// Reads it as `T` by the names of fields and variants, so `T` may have changed since.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        let mut cursor = Cursor::new(&self.bytes);
        let reader = ByName { shape: &self.shape, cursor: &mut cursor, id: 0 };
        let value = T::deserialize(reader).and_then(|value| cursor.finish().map(|()| value));
        value.map_err(|error| self.unreadable(error))
    }

    /// Makes sure, before it is stored, that it can be read as `T` again.
    pub(crate) fn read_back<T: DeserializeOwned>(self) -> Result<Self> {
        match self.read::<T>() {
            Ok(_) => Ok(self),
            Err(Error::Unreadable { path, cause }) => Err(Error::Unstorable { path, cause }),
            Err(other) => Err(other),
        }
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
}

impl Packer {
    /// A packer of values that errors call `root`.
    pub fn new(root: &'static str) -> Self {
        Self { root, growing: Shape::default(), shared: Arc::default() }
    }

    /// Packs the next value.
    ///
    /// # Errors
    ///
    /// [`Error::Unstorable`], with the field.
    pub fn pack<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Packed> {
        self.learn(value)?;
        let mut bytes = Vec::new();
        encode_into(self.root, value, &mut bytes)?;
        Ok(self.wrap(bytes))
    }

    pub(crate) fn learn<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        match self.growing.trace(self.root, value) {
            Ok(true) => self.shared = Arc::new(self.growing.clone()),
            Ok(false) => {}
            Err(error) => {
                self.growing = Shape::clone(&self.shared);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Goes on from the shape of `value`, which covers all that this has packed.
    pub(crate) fn adopt(&mut self, value: &Packed) {
        if !Arc::ptr_eq(&self.shared, &value.shape) {
            (self.growing, self.shared) = (Shape::clone(&value.shape), value.shape.clone());
        }
    }

    #[cfg(feature = "harness")]
    pub(crate) fn shape(&self) -> &Arc<Shape> {
        &self.shared
    }

    /// Pairs the bytes of a value that was learnt with the shape so far.
    pub(crate) fn wrap(&self, bytes: Vec<u8>) -> Packed {
        Packed { root: self.root, shape: self.shared.clone(), bytes }
    }
}
