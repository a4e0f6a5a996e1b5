//! What a state's hash is taken over: its leaves at fixed width. This runs every tick.
//!
//! Names and kinds are not written with each leaf. They are folded into the number of a *layout*,
//! which is written only where a value can be one of several things. `docs/format.md` specifies it.

mod appending;

use twox_hash::XxHash3_64;

use super::StateHash;
use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName, mix, mix_name};

/// The head of a run of items with one layout: their count, and the layout.
const RUN_HEAD_BYTES: usize = 8;
/// The end of a buffer, which has room for any one number and is never part of a value.
const SLACK_BYTES: usize = 16;
/// Set in a run's count if another run follows.
pub(super) const MORE_RUNS: u32 = 1 << 31;

/// The leaves of one value, in buffers that can be used again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Leaves {
    /// All of it is room to write in, and the value is what comes before `end`.
    room: Vec<u8>,
    end: usize,
    /// The entries of hash containers, which are hashed one by one. Each container has its sum,
    /// its size as a `u32`, and its runs.
    pub(super) unordered: Vec<u8>,
}

/// The number by which a layout is written. Its first byte is never the 0 of a `None`.
#[inline(always)]
pub(super) fn short_id(layout: u64) -> u32 {
    (layout >> 32) as u32 | 1
}

/// The layout of a value with no parts, or with none so far.
#[inline(always)]
pub(super) fn empty_layout(kind: Kind) -> u64 {
    mix(0, kind as u64)
}

#[inline(always)]
pub(super) fn with_field(layout: u64, name: &str, field: u64) -> u64 {
    mix(layout, mix_name(field, name))
}

#[inline(always)]
pub(super) fn variant_layout(name: &str, payload: u64) -> u64 {
    mix(mix_name(Kind::Enum as u64, name), payload)
}

/// Is told the layouts of a value as it is written. The defaults ignore them.
pub(super) trait Watcher {
    /// Whether the entries of hash containers must be kept.
    const KEEPS_ENTRIES: bool = false;

    /// The buffer has this number, so it cannot be read without that layout.
    #[inline(always)]
    fn written(&mut self, _id: u32) {}
    /// A layout that has no parts, or whose parts have their own numbers in the buffer.
    #[inline(always)]
    fn simple(&mut self, _layout: u64, _kind: Kind) {}
    /// One part of the struct, tuple or entry that will be told next.
    #[inline(always)]
    fn part(&mut self, _name: &str, _layout: u64) {}
    #[inline(always)]
    fn compound(&mut self, _layout: u64, _kind: Kind, _parts: usize) {}
    #[inline(always)]
    fn variant(&mut self, _layout: u64, _variant: VariantName<'_>, _payload: u64) {}
}

impl Watcher for () {}

impl Leaves {
    /// Replaces the contents with the leaves of `value`, and gives their hash.
    pub(super) fn fill<W: Watcher>(
        &mut self,
        value: &impl Source,
        mut watcher: W,
    ) -> Sunk<(StateHash, W)> {
        loop {
            self.unordered.clear();
            let mut writer =
                Writer { room: &mut self.room, end: 0, unordered: &mut self.unordered, watcher };
            writer.put([0; 4]);
            let layout = value.write_to(&mut writer, ())?;
            writer.put_layout(0, layout);
            (self.end, watcher) = (writer.end, writer.watcher);
            if self.end + SLACK_BYTES <= self.room.len() {
                return Ok((StateHash(XxHash3_64::oneshot(self.bytes())), watcher));
            }
            self.reserve(self.end);
        }
    }

    /// Makes room for about this many bytes, which saves a pass to measure them.
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: usize) {
        if self.room.len() < bytes + SLACK_BYTES {
            self.room = vec![0; bytes + bytes / 8 + SLACK_BYTES];
        }
    }

    /// The most that the last value took at any one time.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.end + self.unordered.len()
    }

    /// The memory that it holds.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.room.len() + self.unordered.capacity()
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.room[..self.end]
    }
}

/// Drops what does not fit, and goes on counting. With no way to fail or grow, a write is small
/// enough to be inlined into every field.
pub(super) struct Writer<'a, W> {
    room: &'a mut [u8],
    end: usize,
    unordered: &'a mut Vec<u8>,
    watcher: W,
}

pub(super) struct Fields {
    kind: Kind,
    layout: u64,
    count: usize,
}

#[derive(Debug)]
pub(super) struct Items {
    kind: Kind,
    /// Where the container, its last run and its last item start.
    start: usize,
    run_start: usize,
    item_start: usize,
    run_layout: u64,
    run_count: u32,
    key: u64,
    sum: u64,
}

impl<W: Watcher> Writer<'_, W> {
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.put_at(self.end, bytes);
        self.end = self.end.wrapping_add(N);
    }

    #[inline(always)]
    fn put_at<const N: usize>(&mut self, at: usize, bytes: [u8; N]) {
        // Taken out and put back, so that the compiler need not read it again after each write.
        let room = std::mem::take(&mut self.room);
        // What does not fit lands in the slack, which takes no branch.
        if let Some(last) = room.len().checked_sub(SLACK_BYTES) {
            room[at.min(last)..][..N].copy_from_slice(&bytes);
        }
        self.room = room;
    }

    #[inline]
    fn put_slice(&mut self, bytes: &[u8]) {
        self.put((bytes.len() as u32).to_le_bytes());
        let start = self.end;
        self.end = start.wrapping_add(bytes.len());
        if let Some(place) = self.room.get_mut(start..self.end) {
            place.copy_from_slice(bytes);
        }
    }

    #[inline(always)]
    fn put_layout(&mut self, at: usize, layout: u64) {
        self.put_at(at, short_id(layout).to_le_bytes());
        self.watcher.written(short_id(layout));
    }

    #[inline(always)]
    fn simple(&mut self, kind: Kind) -> u64 {
        let layout = empty_layout(kind);
        self.watcher.simple(layout, kind);
        layout
    }

    /// Ends the run at `run_start`, and makes the item that has just been written the first of
    /// the next.
    #[cold]
    fn start_run(&mut self, run_start: usize, run_count: u32, item_start: usize) {
        self.put_at(run_start, (run_count | MORE_RUNS).to_le_bytes());
        if self.end + RUN_HEAD_BYTES <= self.room.len() {
            self.room.copy_within(item_start..self.end, item_start + RUN_HEAD_BYTES);
        }
        self.end += RUN_HEAD_BYTES;
    }

    /// Puts a hash container's sum in the place of its entries.
    fn set_aside(&mut self, start: usize, sum: u64) {
        let fits = self.end + SLACK_BYTES <= self.room.len();
        let Some(runs) = self.room.get(start..self.end).filter(|_| fits) else { return };
        if W::KEEPS_ENTRIES {
            self.unordered
                .extend(sum.to_le_bytes().into_iter().chain((runs.len() as u32).to_le_bytes()));
            self.unordered.extend_from_slice(runs);
        }
        self.end = start;
        self.put(sum.to_le_bytes());
    }
}

impl<W: Watcher> Sink for Writer<'_, W> {
    type Place = ();
    /// The value's layout.
    type Written = u64;
    /// Where the number of the inner layout goes.
    type Wrapper = usize;
    type Fields = Fields;
    type Items = Items;

    #[inline(always)]
    fn leaf(&mut self, (): (), leaf: Leaf<'_>) -> Sunk<u64> {
        match leaf {
            Leaf::Unit => {}
            Leaf::Bool(truth) => self.put([truth.into()]),
            Leaf::U8(number) => self.put([number]),
            Leaf::U16(number) => self.put(number.to_le_bytes()),
            Leaf::U32(number) => self.put(number.to_le_bytes()),
            Leaf::U64(number) => self.put(number.to_le_bytes()),
            Leaf::U128(number) => self.put(number.to_le_bytes()),
            Leaf::I8(number) => self.put(number.to_le_bytes()),
            Leaf::I16(number) => self.put(number.to_le_bytes()),
            Leaf::I32(number) => self.put(number.to_le_bytes()),
            Leaf::I64(number) => self.put(number.to_le_bytes()),
            Leaf::I128(number) => self.put(number.to_le_bytes()),
            Leaf::F32(number) => self.put(number.to_le_bytes()),
            Leaf::F64(number) => self.put(number.to_le_bytes()),
            Leaf::Char(letter) => self.put(u32::from(letter).to_le_bytes()),
            Leaf::Text(text) => self.put_slice(text.as_bytes()),
            Leaf::Bytes(bytes) => self.put_slice(bytes),
        }
        Ok(self.simple(leaf.kind()))
    }

    #[inline(always)]
    fn none(&mut self, (): ()) -> Sunk<u64> {
        self.put([0]);
        Ok(self.simple(Kind::Option))
    }

    #[inline(always)]
    fn wrap(&mut self, (): (), _: Option<VariantName<'_>>) -> Sunk<(usize, ())> {
        let at = self.end;
        self.end = at.wrapping_add(4);
        Ok((at, ()))
    }

    #[inline(always)]
    fn end_wrap(&mut self, at: usize, variant: Option<VariantName<'_>>, inner: u64) -> u64 {
        let Some(variant) = variant else {
            self.put_layout(at, inner);
            return self.simple(Kind::Option);
        };
        let layout = variant_layout(variant.1, inner);
        self.watcher.variant(layout, variant, inner);
        self.put_layout(at, layout);
        self.simple(Kind::Enum)
    }

    #[inline(always)]
    fn fields(&mut self, (): (), kind: Kind) -> Sunk<Fields> {
        Ok(Fields { kind, layout: empty_layout(kind), count: 0 })
    }

    #[inline(always)]
    fn field(&mut self, _: &mut Fields, _: &str) -> Sunk<()> {
        Ok(())
    }

    #[inline(always)]
    fn end_field(&mut self, fields: &mut Fields, name: &str, field: u64) {
        fields.layout = with_field(fields.layout, name, field);
        fields.count = fields.count.wrapping_add(1);
        self.watcher.part(name, field);
    }

    #[inline(always)]
    fn end_fields(&mut self, fields: Fields) -> u64 {
        self.watcher.compound(fields.layout, fields.kind, fields.count);
        fields.layout
    }

    #[inline(always)]
    fn items(&mut self, (): (), kind: Kind, _: usize) -> Sunk<Items> {
        let start = self.end;
        self.end = start.wrapping_add(RUN_HEAD_BYTES);
        Ok(Items {
            kind,
            start,
            run_start: start,
            item_start: start,
            run_layout: 0,
            run_count: 0,
            key: 0,
            sum: 0,
        })
    }

    #[inline(always)]
    fn item(&mut self, items: &mut Items) {
        items.item_start = self.end;
    }

    #[inline(always)]
    fn value(&mut self, items: &mut Items, key: u64) {
        items.key = key;
    }

    #[inline(always)]
    fn end_item(&mut self, items: &mut Items, mut layout: u64) {
        if items.kind.is_map() {
            let mut entry =
                Fields { kind: Kind::Tuple, layout: empty_layout(Kind::Tuple), count: 0 };
            self.end_field(&mut entry, "", items.key);
            self.end_field(&mut entry, "", layout);
            layout = self.end_fields(entry);
        }
        if items.kind.is_unordered() {
            let entry = self.room.get(items.item_start..self.end).unwrap_or_default();
            items.sum =
                items.sum.wrapping_add(mix(XxHash3_64::oneshot(entry), short_id(layout).into()));
        }
        if layout != items.run_layout {
            if items.run_count > 0 {
                self.start_run(items.run_start, items.run_count, items.item_start);
                (items.run_start, items.run_count) = (items.item_start, 0);
            }
            items.run_layout = layout;
            self.put_layout(items.run_start.wrapping_add(4), layout);
        }
        items.run_count = items.run_count.wrapping_add(1);
    }

    #[inline(always)]
    fn end_items(&mut self, items: Items) -> u64 {
        self.put_at(items.run_start, items.run_count.to_le_bytes());
        if items.run_count == 0 {
            self.end = items.start.wrapping_add(4);
        }
        if items.kind.is_unordered() {
            self.set_aside(items.start, items.sum);
        }
        self.simple(items.kind)
    }
}
