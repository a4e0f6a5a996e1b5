//! Writes a value's postcard bytes, and grows its shape to cover it. Shapes are learnt from values,
//! so types need no derive but serde's.

use super::shape::{MAX_DEPTH, Node, NodeId, Shape, Variant};
use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName};
use super::value_error::ValueError;

/// Gives the bytes of `value`, and says whether `shape` grew. After an error it is unusable.
pub(super) fn pack(
    shape: &mut Shape,
    value: &impl Source,
    expected_bytes: usize,
) -> Sunk<(Vec<u8>, bool)> {
    let bytes = Vec::with_capacity(expected_bytes);
    let mut packing =
        Packing { nodes: &mut shape.nodes, bytes, starts: Vec::new(), grew: false, is_stale: true };
    while std::mem::take(&mut packing.is_stale) {
        packing.bytes.clear();
        value.write_to(&mut packing, Place { id: 0, depth: 0 })?;
    }
    Ok((packing.bytes, packing.grew))
}

struct Packing<'a> {
    nodes: &'a mut Vec<Node>,
    bytes: Vec<u8>,
    /// Where each entry starts, in the hash containers that are being written.
    starts: Vec<usize>,
    grew: bool,
    /// A place has been loosened, so what was written there before is missing its marks.
    is_stale: bool,
}

#[derive(Clone, Copy)]
struct Place {
    id: NodeId,
    depth: u32,
}

impl Place {
    #[inline]
    fn child(self, id: NodeId) -> Self {
        Self { id, depth: self.depth + 1 }
    }
}

struct Fields {
    at: Place,
    count: usize,
    /// The first value at a place lays its fields down, and later ones must match or loosen it.
    is_first: bool,
}

struct Items {
    key: Place,
    value: Place,
    count: usize,
    /// Where the length was written, and what it was expected to be.
    length: (usize, usize),
    /// For a hash container, how many of `starts` are not its own.
    outer_starts: Option<usize>,
}

impl Packing<'_> {
    #[inline]
    fn varint(&mut self, number: u64) {
        match u8::try_from(number) {
            Ok(byte @ ..0x80) => self.bytes.push(byte),
            _ => self.long_varint(number),
        }
    }

    fn long_varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn primitive(&mut self, value: impl serde::Serialize) {
        let bytes = postcard::to_extend(&value, std::mem::take(&mut self.bytes));
        self.bytes = bytes.expect("a primitive always encodes");
    }

    fn add_node(&mut self, parent: Place) -> Sunk<NodeId> {
        if parent.depth as usize == MAX_DEPTH {
            return Err(ValueError::new(format!("it nests past the limit of {MAX_DEPTH}")));
        }
        Ok(self.push_node(Node::Unseen))
    }

    fn push_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.grew = true;
        (self.nodes.len() - 1) as NodeId
    }

    /// The node for a value of this kind at a place, and whether it is the first such value.
    #[inline]
    fn node_for(&mut self, at: Place, kind: Kind) -> Sunk<(Place, bool)> {
        if self.nodes[at.id as usize].is(kind) { Ok((at, false)) } else { self.find_node(at, kind) }
    }

    fn find_node(&mut self, at: Place, kind: Kind) -> Sunk<(Place, bool)> {
        let place = at.id as usize;
        if !matches!(self.nodes[place], Node::Unseen | Node::OneOf(_)) {
            let only = std::mem::replace(&mut self.nodes[place], Node::Unseen);
            (self.nodes[place], self.is_stale) = (Node::OneOf(vec![self.push_node(only)]), true);
        }
        let mut id = at.id;
        if let Node::OneOf(known) = &self.nodes[place] {
            let found = known.iter().position(|&id| self.nodes[id as usize].is(kind));
            let (index, known) = (found.unwrap_or(known.len()), found.map(|index| known[index]));
            self.varint(index as u64);
            if let Some(id) = known {
                return Ok((Place { id, ..at }, false));
            }
            id = self.push_node(Node::Unseen);
            if let Node::OneOf(known) = &mut self.nodes[place] {
                known.push(id);
            }
        }
        (self.nodes[id as usize], self.grew) = (Node::new(kind, || self.add_node(at))?, true);
        Ok((Place { id, ..at }, true))
    }

    /// A variant goes by its name. It keeps serde's index unless another has that already.
    fn variant(&mut self, at: Place, (index, name): VariantName<'_>) -> Sunk<NodeId> {
        let Node::Enum(variants) = &self.nodes[at.id as usize] else {
            unreachable!("its kind was checked")
        };
        let place = variants.binary_search_by_key(&index, |variant| variant.index);
        let by_index = place.ok().map(|place| &variants[place]);
        if let Some(known) = by_index.into_iter().chain(variants).find(|it| *it.name == *name) {
            let payload = known.payload;
            self.varint(known.index.into());
            return Ok(payload);
        }
        let is_free = |index: &u32| variants.binary_search_by_key(index, |it| it.index).is_err();
        let index = (index..=u32::MAX).chain(0..index).find(is_free).unwrap_or_default();
        let payload = self.add_node(at)?;
        if let Node::Enum(variants) = &mut self.nodes[at.id as usize] {
            let place = variants.partition_point(|variant| variant.index < index);
            variants.insert(place, Variant { index, name: name.into(), payload });
        }
        self.varint(index.into());
        Ok(payload)
    }

    /// A field that is not simply the next of those that every value has.
    fn find_field(&mut self, fields: &Fields, name: &str) -> Sunk<NodeId> {
        let place = fields.at.id as usize;
        if !fields.is_first {
            self.is_stale |= self.nodes[place].loosen();
        }
        let (count, known) = match &self.nodes[place] {
            Node::LooseStruct(known) => (
                known.len(),
                known.iter().position(|it| *it.0 == *name).map(|at| (at, known[at].1)),
            ),
            Node::LooseTuple(known) => {
                (known.len(), known.get(fields.count).map(|&id| (fields.count, id)))
            }
            _ => (0, None),
        };
        if !fields.is_first {
            self.varint(known.map_or(count, |(index, _)| index) as u64 + 1);
        }
        if let Some((_, id)) = known {
            return Ok(id);
        }
        let id = self.add_node(fields.at)?;
        match &mut self.nodes[place] {
            Node::Struct(known) | Node::LooseStruct(known) => known.push((name.into(), id)),
            Node::Tuple(known) | Node::LooseTuple(known) => known.push(id),
            _ => unreachable!("its kind was checked"),
        }
        Ok(id)
    }

    /// Puts a hash container's entries in the order of their bytes.
    fn sort_entries(&mut self, outer_starts: usize) {
        let starts = self.starts.split_off(outer_starts);
        let Some(&first) = starts.first() else { return };
        let unsorted = self.bytes.split_off(first);
        let ends = starts[1..].iter().map(|end| end - first).chain([unsorted.len()]);
        let mut entries: Vec<&[u8]> =
            starts.iter().zip(ends).map(|(start, end)| &unsorted[start - first..end]).collect();
        entries.sort_unstable();
        entries.into_iter().for_each(|entry| self.bytes.extend(entry));
    }

    fn correct_length(&mut self, (at, expected): (usize, usize), count: usize) {
        let encoded = |length: usize| {
            postcard::to_allocvec(&(length as u64)).expect("a number always encodes")
        };
        self.bytes.splice(at..at + encoded(expected).len(), encoded(count));
    }
}

impl Sink for Packing<'_> {
    const NAMES_ERRORS: bool = true;

    type Place = Place;
    type Written = ();
    type Wrapper = ();
    type Fields = Fields;
    type Items = Items;

    #[inline]
    fn leaf(&mut self, at: Place, leaf: Leaf<'_>) -> Sunk<()> {
        self.node_for(at, leaf.kind())?;
        let zigzag = |number: i64| ((number << 1) ^ (number >> 63)) as u64;
        match leaf {
            Leaf::Unit => {}
            Leaf::Bool(truth) => self.bytes.push(truth.into()),
            Leaf::U8(byte) => self.bytes.push(byte),
            Leaf::I8(byte) => self.bytes.push(byte as u8),
            Leaf::U16(number) => self.varint(number.into()),
            Leaf::U32(number) => self.varint(number.into()),
            Leaf::U64(number) => self.varint(number),
            Leaf::I16(number) => self.varint(zigzag(number.into())),
            Leaf::I32(number) => self.varint(zigzag(number.into())),
            Leaf::I64(number) => self.varint(zigzag(number)),
            Leaf::U128(number) => self.primitive(number),
            Leaf::I128(number) => self.primitive(number),
            Leaf::F32(number) => self.bytes.extend(number.to_le_bytes()),
            Leaf::F64(number) => self.bytes.extend(number.to_le_bytes()),
            Leaf::Char(letter) => self.primitive(letter),
            Leaf::Text(text) => self.primitive(text),
            Leaf::Bytes(bytes) => {
                self.varint(bytes.len() as u64);
                self.bytes.extend(bytes);
            }
        }
        Ok(())
    }

    #[inline]
    fn none(&mut self, at: Place) -> Sunk<()> {
        self.node_for(at, Kind::Option).map(|_| self.bytes.push(0))
    }

    fn wrap(&mut self, at: Place, variant: Option<VariantName<'_>>) -> Sunk<((), Place)> {
        let (at, _) =
            self.node_for(at, if variant.is_some() { Kind::Enum } else { Kind::Option })?;
        let inner = match (variant, &self.nodes[at.id as usize]) {
            (Some(variant), _) => self.variant(at, variant)?,
            (None, &Node::Option(inner)) => {
                self.bytes.push(1);
                inner
            }
            _ => unreachable!("its kind was checked"),
        };
        Ok(((), at.child(inner)))
    }

    #[inline]
    fn end_wrap(&mut self, (): (), _: Option<VariantName<'_>>, (): ()) {}

    #[inline]
    fn fields(&mut self, at: Place, kind: Kind) -> Sunk<Fields> {
        self.node_for(at, kind).map(|(at, is_first)| Fields { at, count: 0, is_first })
    }

    #[inline]
    fn field(&mut self, fields: &mut Fields, name: &str) -> Sunk<Place> {
        let next = match &self.nodes[fields.at.id as usize] {
            Node::Struct(known) => {
                known.get(fields.count).filter(|it| *it.0 == *name).map(|it| it.1)
            }
            Node::Tuple(known) => known.get(fields.count).copied(),
            _ => None,
        };
        Ok(fields.at.child(next.map_or_else(|| self.find_field(fields, name), Ok)?))
    }

    #[inline]
    fn end_field(&mut self, fields: &mut Fields, _: &str, (): ()) {
        fields.count += 1;
    }

    #[inline]
    fn end_fields(&mut self, fields: Fields) {
        match &mut self.nodes[fields.at.id as usize] {
            Node::Struct(known) if known.len() == fields.count => {}
            Node::Tuple(known) if known.len() == fields.count => {}
            node => {
                self.is_stale |= node.loosen();
                self.bytes.push(0);
            }
        }
        self.grew |= self.is_stale;
    }

    fn items(&mut self, at: Place, kind: Kind, expected: usize) -> Sunk<Items> {
        let (at, _) = self.node_for(at, kind)?;
        let (key, value) = match self.nodes[at.id as usize] {
            Node::List(item) | Node::HashSet(item) => (item, item),
            Node::Map(key, value) | Node::HashMap(key, value) | Node::Flattened(key, value) => {
                (key, value)
            }
            _ => unreachable!("its kind was checked"),
        };
        let (length, outer_starts) = (
            (self.bytes.len(), expected),
            matches!(kind, Kind::HashSet | Kind::HashMap).then_some(self.starts.len()),
        );
        self.varint(expected as u64);
        Ok(Items { key: at.child(key), value: at.child(value), count: 0, length, outer_starts })
    }

    #[inline]
    fn item(&mut self, items: &mut Items) -> Place {
        if items.outer_starts.is_some() {
            self.starts.push(self.bytes.len());
        }
        items.key
    }

    #[inline]
    fn value(&mut self, items: &mut Items, (): ()) -> Place {
        items.value
    }

    #[inline]
    fn end_item(&mut self, items: &mut Items, (): ()) {
        items.count += 1;
    }

    fn end_items(&mut self, items: Items) {
        if let Some(outer_starts) = items.outer_starts {
            self.sort_entries(outer_starts);
        }
        if items.count != items.length.1 {
            self.correct_length(items.length, items.count);
        }
    }
}
