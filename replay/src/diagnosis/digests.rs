//! Which fields differ soon after the first bad tick, where a file has digests and no state.

use crate::diff::Mask;
use crate::encoding::{Digester, FieldPath, Kept, Packed, Segment};
use crate::error::Result;
use crate::file::Replay;

/// What two sets of digests show.
#[derive(Clone)]
pub(crate) struct Digested {
    pub(super) tick: u32,
    pub(super) differing: Vec<FieldPath>,
    agreeing: Vec<FieldPath>,
}

impl Digested {
    /// Compares a state with a file's digests of its tick.
    pub(super) fn of_state(
        (tick, recorded): &(u32, Digester),
        state: Packed,
        mask: Option<&Mask>,
    ) -> Result<Option<Self>> {
        // Starting from the file's fields, it folds the same ones together if there are too many.
        let mut played = recorded.clone();
        played.digest(&Kept::from(state))?;
        Ok(Self::compare(*tick, [recorded, &played], mask))
    }

    /// Compares two files at the first tick from `tick` on that has digests.
    pub(crate) fn of_files(
        [left, right]: [&Replay; 2],
        tick: u32,
        mask: Option<&Mask>,
    ) -> Result<Option<Self>> {
        let both = left.digests().from(tick)?.zip(right.digests().from(tick)?);
        let both = both
            .filter(|(left, right)| left.0 == right.0 && !left.1.is_full() && !right.1.is_full());
        Ok(both.and_then(|((tick, left), (_, right))| Self::compare(tick, [&left, &right], mask)))
    }

    fn compare(tick: u32, sides: [&Digester; 2], mask: Option<&Mask>) -> Option<Self> {
        let [left, right] = sides.map(Digester::by_path);
        let paths = left.keys().chain(right.keys().filter(|path| !left.contains_key(path)));
        let (agreeing, mut differing): (Vec<FieldPath>, Vec<FieldPath>) =
            paths.cloned().partition(|path| left.get(path) == right.get(path));
        // A digest covers every row, so it says nothing of a field that is ignored in some.
        let ignored = mask.map_or(&[][..], Mask::paths);
        differing.retain(|path| !ignored.iter().any(|it| it.covers(path) || path.covers(it)));
        (!differing.is_empty()).then_some(Self { tick, differing, agreeing })
    }

    /// Leaves out of a later state the fields that still agreed, but for the ids that name its rows.
    pub(super) fn later_effects(&self, mask: Option<&Mask>) -> Mask {
        let is_id =
            |path: &FieldPath| matches!(path.0.last(), Some(Segment::Field(name)) if name == "id");
        let is_effect =
            |path: &&FieldPath| !is_id(path) && !self.differing.iter().any(|it| path.covers(it));
        let ignored = mask.map_or(&[][..], Mask::paths);
        Mask::new(
            self.agreeing.iter().filter(is_effect).chain(ignored).cloned().collect::<Vec<_>>(),
        )
    }
}
