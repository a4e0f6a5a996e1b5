//! A short digest of each field of a state, with the rows of its lists folded together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::Kept;
#[cfg(feature = "harness")]
use super::path::{FieldPath, Segment};
use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName, mix, mix_name};
use crate::error::{Error, Result};

/// Past any of these limits, what lies within a field counts as that field.
const MAX_FIELDS: usize = 4096;
const MAX_DEPTH: u8 = 12;
const MAX_NAME_BYTES: usize = 256;

/// The fields that have been seen in a series of states, and their digests in the last.
/// Field 0 is the whole state.
#[derive(Clone, Debug)]
pub(crate) struct Digester {
    fields: Vec<Field>,
    /// By a field's parent and its name, mixed.
    by_name: BTreeMap<u64, usize>,
    /// A digest is the top of a sum. That of a field which the state lacks is 0.
    sums: Vec<u64>,
    /// The field that a flattened struct's last key named.
    keyed: Option<usize>,
}

#[derive(Clone, Debug, Default)]
struct Field {
    parent: usize,
    /// Empty for the rows of a list, a tuple or a map.
    name: Box<str>,
    name_hash: u64,
    depth: u8,
    /// Each with the address of its name in the state that is being digested, which is quicker to
    /// compare than the name.
    children: Vec<(usize, usize)>,
}

/// How one state's digests differ from those of the one before. Most fields never change.
#[derive(Serialize, Deserialize)]
pub(crate) struct DigestChanges {
    /// The parent and the name of each new field.
    fields: Vec<(u32, String)>,
    /// A bit for each field, and a digest for each bit that is set.
    changed: Vec<u8>,
    digests: Vec<[u8; 2]>,
}

impl Default for Digester {
    fn default() -> Self {
        Self {
            fields: vec![Field::default()],
            by_name: BTreeMap::new(),
            sums: vec![0],
            keyed: None,
        }
    }
}

impl Digester {
    /// Moves on to the digests of `state`.
    pub(crate) fn digest(&mut self, state: &Kept) -> Result<DigestChanges> {
        let before = std::mem::replace(&mut self.sums, vec![0; self.fields.len()]);
        self.fields.iter_mut().flat_map(|field| &mut field.children).for_each(|child| child.1 = 0);
        let written = state.write_to(self, Place::new(0, 0));
        written.map_err(|error| Error::Unstorable {
            path: "state".to_owned(),
            cause: error.to_string(),
        })?;
        let named =
            self.fields[before.len()..].iter().map(|it| (it.parent as u32, it.name.to_string()));
        let mut changes = DigestChanges {
            fields: named.collect(),
            changed: vec![0; self.sums.len().div_ceil(8)],
            digests: Vec::new(),
        };
        for (field, &sum) in self.sums.iter().enumerate() {
            if top(sum) != before.get(field).map_or(0, |&sum| top(sum)) {
                changes.changed[field / 8] |= 1 << (field % 8);
                changes.digests.push(top(sum).to_le_bytes());
            }
        }
        Ok(changes)
    }

    /// Follows a file. `None` if the changes do not fit.
    pub(crate) fn apply(&mut self, changes: &DigestChanges) -> Option<()> {
        for (parent, name) in &changes.fields {
            let (parent, next) = (*parent as usize, self.fields.len());
            (parent < next && self.find_child(parent, name) == next).then_some(())?;
        }
        (changes.changed.len() == self.sums.len().div_ceil(8)).then_some(())?;
        let mut digests = changes.digests.iter();
        for (field, sum) in self.sums.iter_mut().enumerate() {
            if changes.changed[field / 8] >> (field % 8) & 1 == 1 {
                *sum = u64::from(u16::from_le_bytes(*digests.next()?)) << 48;
            }
        }
        digests.next().is_none().then_some(())
    }

    /// Each field that the state has, with its digest.
    #[cfg(feature = "harness")]
    pub(crate) fn by_path(&self) -> BTreeMap<FieldPath, u16> {
        self.all().filter(|it| it.1 != 0).collect()
    }

    /// The fields that both have seen at some time, and whose digests now differ.
    #[cfg(feature = "cli")]
    pub(crate) fn differing_shared_fields(&self, other: &Self) -> Vec<FieldPath> {
        let theirs: BTreeMap<FieldPath, u16> = other.all().collect();
        self.all()
            .filter(|(path, ours)| theirs.get(path).is_some_and(|it| it != ours))
            .map(|it| it.0)
            .collect()
    }

    #[cfg(feature = "harness")]
    fn all(&self) -> impl Iterator<Item = (FieldPath, u16)> {
        let mut paths = vec![FieldPath::default()];
        for Field { parent, name, .. } in &self.fields[1..] {
            let mut path = paths[*parent].clone();
            path.0.push(if name.is_empty() {
                Segment::EveryRow
            } else {
                Segment::Field(name.to_string())
            });
            paths.push(path);
        }
        paths.into_iter().zip(self.sums.iter().map(|&sum| top(sum)))
    }

    /// Whether it has had to leave fields unnamed. Which ones depends on the states before.
    pub(crate) fn is_full(&self) -> bool {
        self.fields.len() == MAX_FIELDS
    }

    /// Sums do not depend on order, so hash containers need no sorting. The row ties a value to
    /// its position or key instead.
    #[inline]
    fn add(&mut self, at: Place, value: u64) -> u64 {
        let sum = &mut self.sums[at.field()];
        *sum = sum.wrapping_add(mix(mix(mix(at.row, 1), value), 2));
        value
    }

    /// `hint` is where among its siblings the field is likely to be.
    #[inline(always)]
    fn child(&mut self, parent: usize, name: &str, hint: usize) -> usize {
        match self.fields[parent].children.get(hint) {
            Some(&(child, address)) if address == name.as_ptr().addr() => child,
            _ => self.child_by_name(parent, name),
        }
    }

    /// Fields are found in the order that they were first seen, and few have many siblings.
    fn child_by_name(&mut self, parent: usize, name: &str) -> usize {
        let (address, children) = (name.as_ptr().addr(), &self.fields[parent].children);
        if let Some(child) = children.iter().take(8).find(|child| child.1 == address) {
            return child.0;
        }
        let child = self.find_child(parent, name);
        let children = &mut self.fields[parent].children;
        if let Ok(index) = children.binary_search_by_key(&child, |child| child.0) {
            children[index].1 = address;
        }
        child
    }

    fn find_child(&mut self, parent: usize, name: &str) -> usize {
        let (key, child, depth) = (
            mix_name(mix(0, parent as u64), name),
            self.fields.len(),
            self.fields[parent].depth + 1,
        );
        if let Some(&known) = self.by_name.get(&key) {
            return known;
        } else if self.is_full() || depth > MAX_DEPTH || name.len() > MAX_NAME_BYTES {
            return parent;
        }
        self.by_name.insert(key, child);
        self.fields[parent].children.push((child, 0));
        self.fields.push(Field {
            parent,
            name: name.into(),
            name_hash: mix_name(0, name),
            depth,
            ..Field::default()
        });
        self.sums.push(0);
        child
    }
}

fn top(sum: u64) -> u16 {
    (sum >> 48) as u16
}

/// Set in a place where text names a field of a flattened struct.
const IS_NAME: usize = 1 << 31;

/// Two words, so that it is passed in registers.
#[derive(Clone, Copy)]
pub(super) struct Place {
    flagged_field: usize,
    /// Stands for the positions and keys on the way here.
    row: u64,
}

impl Place {
    #[inline]
    fn new(flagged_field: usize, row: u64) -> Self {
        Self { flagged_field, row }
    }

    #[inline]
    fn field(self) -> usize {
        self.flagged_field & !IS_NAME
    }
}

pub(super) struct Parts {
    at: Place,
    kind: Kind,
    count: u64,
    /// For a list or a map, the field of its rows.
    rows: usize,
    contents: u64,
}

impl Sink for Digester {
    type Place = Place;
    /// A hash of the value, for when it is a map's key.
    type Written = u64;
    /// The hash of a variant's name.
    type Wrapper = u64;
    type Fields = Parts;
    type Items = Parts;

    /// An integer's width makes no difference, so that builds of two ages can be compared.
    #[inline(always)]
    fn leaf(&mut self, at: Place, leaf: Leaf<'_>) -> Sunk<u64> {
        let wide =
            |number: i128| (number as u64) ^ mix(0, ((number >> 64) ^ (number >> 127)) as u64);
        let value = match leaf {
            Leaf::Unit => return Ok(0),
            Leaf::Bool(truth) => truth.into(),
            Leaf::U8(number) => number.into(),
            Leaf::U16(number) => number.into(),
            Leaf::U32(number) => number.into(),
            Leaf::U64(number) => number,
            Leaf::U128(number) => wide(number as i128),
            Leaf::I8(number) => number as u64,
            Leaf::I16(number) => number as u64,
            Leaf::I32(number) => number as u64,
            Leaf::I64(number) => number as u64,
            Leaf::I128(number) => wide(number),
            Leaf::F32(number) => number.to_bits().into(),
            Leaf::F64(number) => number.to_bits(),
            Leaf::Char(letter) => letter.into(),
            Leaf::Text(name) if at.flagged_field & IS_NAME != 0 => {
                self.keyed = Some(self.find_child(at.field(), name));
                return Ok(mix_name(0, name));
            }
            Leaf::Text(text) => XxHash3_64::oneshot(text.as_bytes()),
            Leaf::Bytes(bytes) => XxHash3_64::oneshot(bytes),
        };
        Ok(self.add(at, value))
    }

    #[inline]
    fn none(&mut self, at: Place) -> Sunk<u64> {
        Ok(self.add(at, mix(0, Kind::Option as u64)))
    }

    #[inline(always)]
    fn wrap(&mut self, at: Place, variant: Option<VariantName<'_>>) -> Sunk<(u64, Place)> {
        let Some((index, name)) = variant else {
            return Ok((0, Place::new(at.field(), mix(at.row, 3))));
        };
        let field = self.child(at.field(), name, index as usize);
        let name =
            if field == at.field() { mix_name(0, name) } else { self.fields[field].name_hash };
        Ok((self.add(at, name), Place::new(field, at.row)))
    }

    #[inline]
    fn end_wrap(&mut self, name: u64, _: Option<VariantName<'_>>, inner: u64) -> u64 {
        mix(mix(name, 7), inner)
    }

    #[inline]
    fn fields(&mut self, at: Place, kind: Kind) -> Sunk<Parts> {
        Ok(Parts { at, kind, count: 0, rows: at.field(), contents: 0 })
    }

    #[inline(always)]
    fn field(&mut self, fields: &mut Parts, name: &str) -> Sunk<Place> {
        let (field, row) = (fields.at.field(), fields.at.row);
        Ok(match fields.kind {
            Kind::Tuple => Place::new(self.child(field, "", 0), mix(row, fields.count + 4)),
            _ => Place::new(self.child(field, name, fields.count as usize), row),
        })
    }

    #[inline]
    fn end_field(&mut self, fields: &mut Parts, _: &str, field: u64) {
        (fields.count, fields.contents) = (fields.count + 1, mix(fields.contents, field));
    }

    fn end_fields(&mut self, fields: Parts) -> u64 {
        fields.contents
    }

    fn items(&mut self, at: Place, kind: Kind, _: usize) -> Sunk<Parts> {
        let rows = if kind == Kind::Flattened { at.field() } else { self.child(at.field(), "", 0) };
        Ok(Parts { at, kind, count: 0, rows, contents: 0 })
    }

    /// A map's keys count towards the map itself, as its length does.
    #[inline]
    fn item(&mut self, items: &mut Parts) -> Place {
        let position = if items.kind == Kind::List { items.count + 4 } else { 4 };
        let field = if items.kind.is_map() { items.at.field() } else { items.rows };
        let is_name = if items.kind == Kind::Flattened { IS_NAME } else { 0 };
        Place::new(field | is_name, mix(items.at.row, position))
    }

    #[inline]
    fn value(&mut self, items: &mut Parts, key: u64) -> Place {
        Place::new(self.keyed.take().unwrap_or(items.rows), mix(mix(items.at.row, 5), key))
    }

    #[inline]
    fn end_item(&mut self, items: &mut Parts, item: u64) {
        (items.count, items.contents) =
            (items.count + 1, items.contents.wrapping_add(mix(item, 6)));
    }

    fn end_items(&mut self, items: Parts) -> u64 {
        if items.kind != Kind::Flattened {
            self.add(items.at, items.count);
        }
        items.contents
    }
}
