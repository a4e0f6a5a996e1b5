//! An error inside a value, which gains its path on the way out.

use std::fmt;

/// Boxed, as every one of the many small functions that serde generates returns one.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.cause)]
pub(super) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    path: String,
    cause: String,
}

impl Fault {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { path: String::new(), cause: cause.into() }))
    }

    pub(super) fn unseen() -> Self {
        Self::new("its shape was never recorded")
    }

    /// The whole path from `root`, and the cause.
    pub(super) fn locate(self, root: &str) -> (String, String) {
        (root.to_owned() + &self.0.path, self.0.cause)
    }

    /// Passes on the result for a field or a variant of this name.
    pub(super) fn under<T>(name: &str, result: Result<T, Self>) -> Result<T, Self> {
        match result {
            Err(fault) => Err(fault.in_field(name)),
            done => done,
        }
    }

    pub(super) fn in_field(self, name: &str) -> Self {
        self.within(&format!(".{name}"))
    }

    pub(super) fn at_index(self, index: usize) -> Self {
        self.within(&format!("[{index}]"))
    }

    pub(super) fn in_any_row(self) -> Self {
        self.within("[]")
    }

    fn within(mut self, step: &str) -> Self {
        self.0.path.insert_str(0, step);
        self
    }
}

impl serde::ser::Error for Fault {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::new(cause.to_string())
    }
}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::new(cause.to_string())
    }
}
