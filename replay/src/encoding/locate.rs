//! Finds where in memory a field of a live value is. serde hands each field over by reference.

use std::any::type_name;
use std::borrow::Borrow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

use super::Value;
use super::from_serde::Typed;
use super::path::{FieldPath, Segment};
use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName};
use crate::error::{Error, Result};

/// Where a field is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Located {
    /// Its address.
    pub address: usize,
    /// Its size in bytes.
    pub size: usize,
    /// How to read those bytes, if they are one plain number.
    pub number: Option<Number>,
}

/// A sort of number in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Number {
    /// An integer with no sign.
    Unsigned,
    /// An integer in two's complement.
    Signed,
    /// An `f32` or an `f64`.
    Float,
    /// A `bool`.
    Bool,
}

#[derive(Default)]
struct Part {
    span: (usize, usize),
    /// A number's sort and width, and any leaf's value.
    number: Option<(Number, usize)>,
    leaf: Option<Value>,
    parts: Vec<(Segment, usize)>,
    is_list: bool,
}

/// Every part of a value. Each is written to the one that its parent made for it.
struct Locator(Vec<Part>, Option<File>);

/// Where the field at `path` is in the state that `state` gives, for a match's `locate`.
///
/// # Errors
///
/// [`Error::CannotBlame`] if the field is in a copy that is made on the spot.
pub fn locate<T: Serialize, B: Borrow<T>>(
    state: impl Fn() -> B,
    path: &FieldPath,
) -> Result<Option<Located>> {
    /// A copy is at another address when it is made again, deeper in the stack.
    #[inline(never)]
    fn deeper(find: &dyn Fn() -> Option<Located>) -> Option<Located> {
        let depth = std::hint::black_box([0_u8; 4096]);
        let found = std::hint::black_box(find)();
        std::hint::black_box(&depth);
        found
    }
    let first = state();
    let found = find_in(first.borrow(), path);
    if found != deeper(&|| find_in(state().borrow(), path)) {
        return Err(Error::CannotBlame(format!(
            "`{path}` is in a copy that is made on the spot, by `Game::state` or by a `Serialize` of \
             its own; return a reference to the live state, and derive `Serialize`"
        )));
    }
    Ok(found.filter(|it| it.size > 0))
}

/// `None` if `path` does not name one part of `value`. Its size is 0 if serde hides where it is.
fn find_in<T: Serialize>(value: &T, path: &FieldPath) -> Option<Located> {
    let mut locator = Locator(vec![Part::default()], File::open("/proc/self/mem").ok());
    Typed(value).write_to(&mut locator, 0).ok()?;
    let part = path.0.iter().try_fold(0, |at, segment| locator.child(at, segment))?;
    let Part { span: (address, size), number, .. } = locator.0[part];
    Some(Located { address, size, number: number.filter(|it| it.1 == size).map(|it| it.0) })
}

/// The size of a primitive, by its name.
fn width(name: &str) -> Option<usize> {
    match name {
        "bool" => Some(1),
        "usize" | "isize" => Some(size_of::<usize>()),
        _ => Some(name.strip_prefix(['u', 'i', 'f'])?.parse::<usize>().ok()? / 8),
    }
}

impl Locator {
    /// Reading this process's memory as a file takes no `unsafe`.
    fn read_pointer(&mut self, address: usize) -> Option<usize> {
        let (memory, mut bytes) = (self.1.as_mut()?, [0; size_of::<usize>()]);
        memory
            .seek(SeekFrom::Start(address as u64))
            .and_then(|_| memory.read_exact(&mut bytes))
            .ok()?;
        Some(usize::from_ne_bytes(bytes))
    }

    fn add(&mut self, parent: usize, segment: Segment) -> usize {
        let child = self.0.len();
        self.0.push(Part { span: self.0[parent].span, ..Part::default() });
        self.0[parent].parts.push((segment, child));
        child
    }

    fn add_row(&mut self, parent: usize) -> usize {
        self.add(parent, Segment::Row(self.0[parent].parts.len().to_string()))
    }

    /// Rows go by their ids where each has its own, as they do in a diff.
    fn child(&self, at: usize, segment: &Segment) -> Option<usize> {
        let Part { parts, is_list, .. } = &self.0[at];
        // What is in an option has no name of its own.
        if let [(Segment::EveryRow, inner)] = parts[..] {
            return self.child(inner, segment);
        }
        let id = |&(_, row): &(Segment, usize)| {
            let id = self.child(row, &Segment::Field("id".to_owned()))?;
            Some((Segment::Row(self.0[id].leaf.as_ref()?.to_string()), row))
        };
        let by_id: Option<std::collections::BTreeMap<Segment, usize>> =
            is_list.then(|| parts.iter().map(id).collect()).flatten();
        match by_id.filter(|ids| ids.len() == parts.len()) {
            Some(ids) => ids.get(segment).copied(),
            None => parts.iter().find(|it| it.0 == *segment).map(|it| it.1),
        }
    }
}

impl Sink for Locator {
    type Place = usize;
    type Written = usize;
    type Wrapper = usize;
    type Fields = usize;
    type Items = (usize, Kind);

    /// A collection hands its items over by a reference to a reference, which is on the stack.
    fn found_at<T: ?Sized>(&mut self, at: usize, value: &T) {
        let address = std::ptr::from_ref(std::hint::black_box(value)).expose_provenance();
        self.0[at].span = match type_name::<T>().strip_prefix('&') {
            None => (address, size_of_val(value)),
            Some(item) => width(item)
                .and_then(|size| Some((self.read_pointer(address)?, size)))
                .unwrap_or_default(),
        };
    }

    fn leaf(&mut self, at: usize, leaf: Leaf<'_>) -> Sunk<usize> {
        let kind = leaf.kind() as usize;
        self.0[at].number = match leaf {
            Leaf::Bool(_) => Some((Number::Bool, 1)),
            Leaf::U8(_) | Leaf::U16(_) | Leaf::U32(_) | Leaf::U64(_) => {
                Some((Number::Unsigned, 1 << (kind - Kind::U8 as usize)))
            }
            Leaf::I8(_) | Leaf::I16(_) | Leaf::I32(_) | Leaf::I64(_) => {
                Some((Number::Signed, 1 << (kind - Kind::I8 as usize)))
            }
            Leaf::F32(_) => Some((Number::Float, 4)),
            Leaf::F64(_) => Some((Number::Float, 8)),
            _ => None,
        };
        self.0[at].leaf = Some(Value::of_leaf(leaf));
        Ok(at)
    }

    fn none(&mut self, at: usize) -> Sunk<usize> {
        Ok(at)
    }

    fn wrap(&mut self, at: usize, variant: Option<VariantName<'_>>) -> Sunk<(usize, usize)> {
        Ok((
            at,
            self.add(at, variant.map_or(Segment::EveryRow, |it| Segment::Field(it.1.to_owned()))),
        ))
    }

    fn end_wrap(&mut self, at: usize, _: Option<VariantName<'_>>, _: usize) -> usize {
        at
    }

    fn fields(&mut self, at: usize, _: Kind) -> Sunk<usize> {
        Ok(at)
    }

    fn field(&mut self, at: &mut usize, name: &str) -> Sunk<usize> {
        Ok(if name.is_empty() {
            self.add_row(*at)
        } else {
            self.add(*at, Segment::Field(name.to_owned()))
        })
    }

    fn end_field(&mut self, _: &mut usize, _: &str, _: usize) {}

    fn end_fields(&mut self, at: usize) -> usize {
        at
    }

    fn items(&mut self, at: usize, kind: Kind, _: usize) -> Sunk<(usize, Kind)> {
        self.0[at].is_list = kind == Kind::List;
        Ok((at, kind))
    }

    /// Keys, and the items of a hash set, have no path.
    fn item(&mut self, &mut (at, kind): &mut (usize, Kind)) -> usize {
        if kind == Kind::List {
            return self.add_row(at);
        }
        self.0.push(Part::default());
        self.0.len() - 1
    }

    fn value(&mut self, &mut (at, kind): &mut (usize, Kind), key: usize) -> usize {
        let segment = match (self.0[key].leaf.clone(), kind) {
            (Some(Value::Text(name)), Kind::Flattened) => Segment::Field(name),
            (key, _) => Segment::Row(key.map(|it| it.to_string()).unwrap_or_default()),
        };
        self.add(at, segment)
    }

    fn end_item(&mut self, _: &mut (usize, Kind), _: usize) {}

    fn end_items(&mut self, (at, _): (usize, Kind)) -> usize {
        at
    }
}
