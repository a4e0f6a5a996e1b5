//! Why a command could not run, and which file that is about.

use std::fmt;
use std::path::Path;

use super::console::Exit;
use crate::diagnosis::report::Report;
use crate::error::Error;

/// What a command returns.
pub(super) type CliResult<T = Exit> = Result<T, Problem>;

#[derive(Debug)]
pub(super) struct Problem {
    pub(super) file: Option<String>,
    /// The library's error, unless the problem is the command line's own.
    error: Option<Box<Error>>,
    message: String,
}

impl Problem {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { file: None, error: None, message: message.into() }
    }

    pub(super) fn at(file: &Path, message: impl Into<String>) -> Self {
        Self { file: Some(file.display().to_string()), ..Self::new(message) }
    }

    pub(super) fn and(mut self, more: String) -> Self {
        self.message += &format!("; {more}");
        self
    }

    /// Whether it is the game that is at fault.
    pub(super) fn is_finding(&self) -> bool {
        matches!(self.error.as_deref(), Some(Error::Diverged { .. } | Error::Panicked { .. }))
    }

    /// Damage has a verdict of its own, so commands that give verdicts report it as one.
    pub(super) fn into_report(self) -> CliResult<Report> {
        match self.error.as_deref() {
            Some(Error::Damaged { offset, cause }) => Ok(Report::damaged(*offset, cause)),
            _ => Err(self),
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let advice =
            if matches!(error, Error::Diverged { .. }) { "; `verify` says why" } else { "" };
        Self { file: None, message: format!("{error}{advice}"), error: Some(Box::new(error)) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.error.as_deref()) {
            (None, _) | (_, Some(Error::Scenario(_))) => f.write_str(&self.message),
            (Some(file), _) => write!(f, "{file}: {}", self.message),
        }
    }
}

/// Names the file in an error.
pub(super) trait About<T> {
    fn about(self, file: &Path) -> CliResult<T>;
}

impl<T, E: Into<Error>> About<T> for Result<T, E> {
    fn about(self, file: &Path) -> CliResult<T> {
        self.map_err(|error| Problem {
            file: Some(file.display().to_string()),
            ..Problem::from(error.into())
        })
    }
}
