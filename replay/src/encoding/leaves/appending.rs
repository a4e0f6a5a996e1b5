//! Adds to a buffer of leaves piece by piece, growing it, for a value that cannot be written twice.

use super::{Items, Leaves, MORE_RUNS, RUN_HEAD_BYTES, SLACK_BYTES, Writer};
use crate::encoding::sink::{Leaf, Sink, Sunk};

impl Leaves {
    pub(in crate::encoding) fn start(&mut self) {
        self.unordered.clear();
        self.end = 0;
        self.append(4, |writer| {
            writer.put([0; 4]);
            Ok(())
        });
    }

    pub(in crate::encoding) fn finish(&mut self, layout: u64) {
        self.writer().put_layout(0, layout);
    }

    /// Lets `write` add at most `bytes`.
    #[inline(always)]
    pub(in crate::encoding) fn append<T>(
        &mut self,
        bytes: usize,
        write: impl FnOnce(&mut Writer<'_, ()>) -> Sunk<T>,
    ) -> T {
        if self.room.len() < self.end + bytes + SLACK_BYTES {
            self.grow(bytes);
        }
        let mut writer = self.writer();
        let Ok(written) = write(&mut writer) else { unreachable!("this sink has no errors") };
        self.end = writer.end;
        written
    }

    /// Adds nothing, and says so, if the leaf is no number or the buffer has to grow.
    #[inline(always)]
    pub(in crate::encoding) fn put_number(&mut self, leaf: Leaf<'_>) -> bool {
        let is_number = !matches!(leaf, Leaf::Text(_) | Leaf::Bytes(_));
        let room = self.room.get_mut(self.end..).and_then(|it| it.first_chunk_mut::<SLACK_BYTES>());
        let Some(room) = room.filter(|_| is_number) else { return false };
        let mut writer = Writer { room, end: 0, unordered: &mut self.unordered, watcher: () };
        let is_written = writer.leaf((), leaf).is_ok();
        self.end = self.end.wrapping_add(writer.end);
        is_written
    }

    #[inline]
    pub(in crate::encoding) fn begin_item(&mut self, list: &mut Items) {
        self.writer().item(list);
    }

    #[inline]
    pub(in crate::encoding) fn end_item(&mut self, list: &mut Items, layout: u64) {
        self.append(RUN_HEAD_BYTES, |writer| {
            writer.end_item(list, layout);
            Ok(())
        });
    }

    /// Makes room for more items like the last, and says how many bytes they take.
    pub(in crate::encoding) fn repeat_item(
        &mut self,
        list: &mut Items,
        count: usize,
    ) -> Option<usize> {
        // The item was moved to make room for the head of its run, if it began one.
        let start = list.item_start.max(list.run_start + RUN_HEAD_BYTES);
        let bytes = (self.end.checked_sub(start)?).checked_mul(count)?;
        let total = list.run_count.checked_add(count.try_into().ok()?)?;
        if list.run_count == 0 || total >= MORE_RUNS || u32::try_from(bytes).is_err() {
            return None;
        }
        self.append(bytes, |writer| {
            writer.end += bytes;
            Ok(())
        });
        (list.run_count, list.item_start) = (total, start + bytes);
        Some(bytes)
    }

    pub(in crate::encoding) fn last_bytes(&mut self, count: usize) -> &mut [u8] {
        &mut self.room[self.end - count..self.end]
    }

    #[inline(always)]
    fn writer(&mut self) -> Writer<'_, ()> {
        Writer { room: &mut self.room, end: self.end, unordered: &mut self.unordered, watcher: () }
    }

    #[cold]
    fn grow(&mut self, bytes: usize) {
        let needed = self.end + bytes + SLACK_BYTES;
        self.room.resize(needed + needed / 4, 0);
    }
}
