//! An error inside a value, which gains its path on the way out.

use std::fmt;

use super::path::{FieldPath, Segment};

/// Boxed, as every one of the many small functions that serde generates returns one.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.cause)]
pub(super) struct ValueError(Box<Details>);

#[derive(Debug)]
struct Details {
    path: FieldPath,
    cause: String,
}

impl ValueError {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { path: FieldPath::default(), cause: cause.into() }))
    }

    pub(super) fn unseen() -> Self {
        Self::new("its shape was never recorded")
    }

    /// The whole path from `root`, and the cause.
    pub(super) fn locate(self, root: &str) -> (String, String) {
        let Details { path, cause } = *self.in_field(root).0;
        (path.to_string(), cause)
    }

    /// Passes on the result for a field or a variant of this name.
    pub(super) fn under<T>(name: &str, result: Result<T, Self>) -> Result<T, Self> {
        match result {
            Err(error) => Err(error.in_field(name)),
            done => done,
        }
    }

    pub(super) fn in_field(self, name: &str) -> Self {
        self.within(Segment::Field(name.to_owned()))
    }

    pub(super) fn at_index(self, index: usize) -> Self {
        self.within(Segment::Row(index.to_string()))
    }

    pub(super) fn in_any_row(self) -> Self {
        self.within(Segment::EveryRow)
    }

    fn within(mut self, segment: Segment) -> Self {
        self.0.path.0.insert(0, segment);
        self
    }
}

impl serde::ser::Error for ValueError {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::new(cause.to_string())
    }
}

impl serde::de::Error for ValueError {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::new(cause.to_string())
    }
}
