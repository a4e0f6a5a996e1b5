//! Takes stored lists apart and puts them together, without their type.

use std::borrow::Cow;
use std::sync::Arc;

use super::cursor::Cursor;
use super::shape::{Node, Shape};
use super::value_error::ValueError;
use super::{Packed, Packer, Value};
use crate::error::Result;

impl Packed {
    /// A list of one item for each item of this list.
    pub(crate) fn split(&self) -> Result<Vec<Self>> {
        let split = || {
            let &Node::List(item) = self.shape.node(0) else { return Err(ValueError::unseen()) };
            let mut cursor = Cursor::new(&self.bytes);
            let items = (0..cursor.length()?).map(|_| {
                let before = cursor.rest();
                Value::decode(&self.shape, item, &mut cursor)?;
                let bytes = [&[1], &before[..before.len() - cursor.rest().len()]].concat();
                Ok(Self { root: self.root, shape: self.shape.clone(), bytes })
            });
            items.collect()
        };
        split().map_err(|error| self.unreadable(error))
    }

    /// One list of all items of `lists`, unless there are none. `shape` must be the last that
    /// their packer had.
    pub(crate) fn join<'a>(
        lists: impl IntoIterator<Item = &'a Self>,
        shape: &Arc<Shape>,
    ) -> Result<Option<Self>> {
        let (mut count, mut items, mut root) = (0, Vec::new(), None);
        for list in lists {
            let bytes = list.bytes_under(shape)?;
            let mut cursor = Cursor::new(&bytes);
            count += cursor.take::<u64>().map_err(|error| list.unreadable(error))?;
            root = Some(list.root);
            items.extend(cursor.rest());
        }
        Ok(root.map(|root| {
            let count = postcard::to_allocvec(&count).expect("a number always encodes");
            Self { root, shape: shape.clone(), bytes: [count, items].concat() }
        }))
    }

    /// Its bytes as a later shape of the same packer reads them.
    pub(crate) fn bytes_under(&self, later: &Arc<Shape>) -> Result<Cow<'_, [u8]>> {
        if Arc::ptr_eq(&self.shape, later) || self.shape.loose_places() == later.loose_places() {
            return Ok(Cow::Borrowed(&self.bytes));
        }
        let mut packer = Packer::new(self.root);
        packer.adopt(&Self { root: self.root, shape: later.clone(), bytes: Vec::new() });
        Ok(Cow::Owned(packer.repack(self)?.bytes))
    }
}
