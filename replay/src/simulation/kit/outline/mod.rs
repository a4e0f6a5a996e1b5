//! Between a game's serde types and outlines.

mod fill;
mod read;
mod write;

use std::fmt::Display;

pub(super) use self::fill::complete;
pub(super) use self::read::read;
pub(super) use self::write::write;

/// Why a value and an outline do not fit. The first two say enough to mend a draft.
#[derive(Debug, thiserror::Error)]
pub(super) enum Misfit {
    #[error("unknown variant `{0}`")]
    UnknownVariant(String, &'static [&'static str]),
    #[error("missing field `{0}`")]
    MissingField(&'static str),
    #[error("{0}")]
    Other(String),
}

impl serde::ser::Error for Misfit {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }
}

impl serde::de::Error for Misfit {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn unknown_variant(given: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownVariant(given.to_owned(), known)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::MissingField(field)
    }
}

/// The compiler's name, since serde's own is lost to `#[serde(transparent)]`.
#[inline]
fn name_of<T: ?Sized>() -> &'static str {
    let name = std::any::type_name::<T>();
    name.strip_prefix('&').unwrap_or(name)
}

#[cfg(test)]
mod tests;
