//! An error inside a value, which gains its path on the way out.

use std::fmt;

use super::path::{FieldPath, Segment};
use super::sink::VariantName;

/// Boxed, as every one of the many small functions that serde generates returns one.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.cause)]
pub(super) struct ValueError(Box<Details>);

#[derive(Debug)]
struct Details {
    path: FieldPath,
    cause: String,
    /// A visitor was given something of a type that it does not take.
    is_wrong_type: bool,
}

impl ValueError {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            path: FieldPath::default(),
            cause: cause.into(),
            is_wrong_type: false,
        }))
    }

    #[cold]
    pub(super) fn unseen() -> Self {
        Self::new("its shape was never recorded")
    }

    /// The whole path from `root`, and the cause.
    pub(super) fn locate(self, root: &str) -> (String, String) {
        let Details { path, cause, .. } = *self.in_field(root).0;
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

    pub(super) fn in_variant(self, variant: Option<VariantName<'_>>) -> Self {
        variant.into_iter().fold(self, |error, (_, name)| error.in_field(name))
    }

    /// In a field of a struct, or of a tuple if it has no name.
    pub(super) fn in_part(
        self,
        name: &str,
        index: usize,
        variant: Option<VariantName<'_>>,
    ) -> Self {
        if name.is_empty() { self.at_index(index) } else { self.in_field(name) }.in_variant(variant)
    }

    /// Whether the value itself, and not a part of it, was of the wrong type.
    pub(super) fn is_wrong_type(&self) -> bool {
        self.0.is_wrong_type && self.0.path.is_empty()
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
    fn invalid_type(found: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Self {
        let mut error = Self::new(format!("it was stored as {found}, and is now {expected}"));
        error.0.is_wrong_type = true;
        error
    }

    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::new(cause.to_string())
    }
}
