//! Positions in the lists of a setup, as types that cannot be mixed up.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::Unit;
use crate::roster::Profile;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of the row at `index`.
            pub const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            /// The row that it stands for.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// A unit or a structure. Units count from 0 in the setup's order, and structures follow on.
    Id
}
id! {
    /// A row of [`Setup::owners`](crate::Setup::owners).
    OwnerId
}
id! {
    /// A row of [`Setup::teams`](crate::Setup::teams).
    TeamId
}
id! {
    /// A row of [`Setup::groups`](crate::Setup::groups).
    GroupId
}

macro_rules! indexed_by_id {
    ($($row:ty),*) => {$(
        impl Index<Id> for Vec<$row> {
            type Output = $row;
            #[inline]
            fn index(&self, id: Id) -> &$row {
                &self[id.index()]
            }
        }

        impl IndexMut<Id> for Vec<$row> {
            #[inline]
            fn index_mut(&mut self, id: Id) -> &mut $row {
                &mut self[id.index()]
            }
        }
    )*};
}

indexed_by_id!(Unit, Profile);
