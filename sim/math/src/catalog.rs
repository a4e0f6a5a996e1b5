//! Statistics from a game's data file, with what a scenario changed kept apart from the rest.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// One row of statistics. [`figures!`](crate::figures) implements it.
pub trait Figures: Clone + Default {
    /// The same fields, each optional: what a data file or a scenario writes.
    type Patch: Clone + std::fmt::Debug + PartialEq + Serialize + DeserializeOwned;

    /// These figures, with those that `patch` gives in their place.
    #[must_use]
    fn patched(self, patch: &Self::Patch) -> Self;

    /// The stock entry that `patch` starts from, if it makes a new one.
    fn like(patch: &Self::Patch) -> Option<&str>;
}

/// Declares a struct of statistics, and the [`Figures::Patch`] that overrides them.
#[macro_export]
macro_rules! figures {
    ($(#[$doc:meta])* $name:ident, $patch:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        #[doc = concat!("Changes to a [`", stringify!($name), "`].")]
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $patch {
            /// The stock entry that a new one starts from.
            pub like: Option<String>,
            $($(#[$field_doc])* pub $field: Option<$type>,)*
        }

        impl $crate::Figures for $name {
            type Patch = $patch;

            fn patched(self, patch: &$patch) -> Self {
                Self { $($field: patch.$field.clone().unwrap_or(self.$field),)* }
            }

            fn like(patch: &$patch) -> Option<&str> {
                patch.like.as_deref()
            }
        }
    };
}

/// Named figures, and where they came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<T: Figures> {
    /// What scenarios call it.
    pub name: String,
    /// What the rules use.
    pub figures: T,
    /// The data file's entry that it comes from; none for made-up figures.
    pub stock: Option<String>,
    /// What the scenario changed.
    pub overrides: Option<T::Patch>,
}

/// The entries of one table. Their positions are their ids, and never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Catalog<T: Figures>(pub Vec<Entry<T>>);

impl<T: Figures> Catalog<T> {
    /// A data file's table.
    pub fn stock(table: &BTreeMap<String, T::Patch>) -> Self {
        let entry = |(name, patch): (&String, _)| Entry {
            name: name.clone(),
            figures: T::default().patched(patch),
            stock: Some(name.clone()),
            overrides: None,
        };
        Self(table.iter().map(entry).collect())
    }

    /// Figures that no data file has, named `prefix0`, `prefix1` and so on.
    pub fn made_up(prefix: &str, rows: Vec<T>) -> Self {
        let entry = |(index, figures)| Entry {
            name: format!("{prefix}{index}"),
            figures,
            stock: None,
            overrides: None,
        };
        Self(rows.into_iter().enumerate().map(entry).collect())
    }

    /// In order of id.
    pub fn names(&self) -> Vec<&str> {
        self.0.iter().map(|entry| entry.name.as_str()).collect()
    }

    /// This stock table with a scenario's `rows`, each a place in the file, a name and a patch.
    /// A row overrides the entry of its name or, if it says what it is like, adds one.
    ///
    /// `find` gives the position of a name among others, and `refuse` makes an error at a place.
    pub fn amended<'a, At: Clone, E>(
        &self,
        rows: impl Iterator<Item = (At, &'a str, &'a T::Patch)>,
        find: impl Fn(At, &str, Vec<&str>) -> Result<usize, E>,
        check: impl Fn(&T) -> Result<(), String>,
        refuse: impl Fn(At, String) -> E,
    ) -> Result<Self, E>
    where
        T::Patch: 'a,
    {
        let mut amended = self.clone();
        for (at, name, patch) in rows {
            let base = &self.0[find(at.clone(), T::like(patch).unwrap_or(name), self.names())?];
            let index = find(at.clone(), name, amended.names()).unwrap_or_else(|_| {
                amended.0.push(Entry { name: name.trim().to_owned(), ..base.clone() });
                amended.0.len() - 1
            });
            let entry = &mut amended.0[index];
            entry.figures = base.figures.clone().patched(patch);
            entry.stock = Some(base.name.clone());
            entry.overrides = Some(patch.clone());
            check(&entry.figures)
                .and_then(|()| amended.check_length())
                .map_err(|cause| refuse(at, format!("`{name}`: {cause}")))?;
        }
        Ok(amended)
    }

    fn check_length(&self) -> Result<(), String> {
        crate::within("the number of entries in a table", self.0.len(), 0..=1024)
    }

    /// Takes the figures of `today` and lays the overrides on them again.
    pub fn refresh(&mut self, today: &Self) {
        for entry in &mut self.0 {
            if let Some(base) = today.0.iter().find(|base| base.stock == entry.stock) {
                entry.figures = entry.overrides.iter().fold(base.figures.clone(), T::patched);
            }
        }
        // Today's figures may name entries that are newer than the replay.
        for base in &today.0 {
            if self.0.iter().all(|entry| entry.name != base.name) {
                self.0.push(base.clone());
            }
        }
    }

    /// Runs `check` on every entry, and names the one that fails.
    pub fn check(&self, check: impl Fn(&T) -> Result<(), String>) -> Result<(), String> {
        self.check_length()?;
        self.0.iter().try_for_each(|entry| {
            check(&entry.figures).map_err(|cause| format!("`{}`: {cause}", entry.name))
        })
    }
}

impl<T: Figures> std::ops::Index<usize> for Catalog<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index].figures
    }
}
