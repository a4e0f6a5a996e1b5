//! Writes a stored value to a sink, without its type.

use super::Packed;
use super::cursor::Cursor;
use super::shape::{Node, NodeId, Shape};
use super::sink::{Kind, LONGEST_TUPLE, Leaf, Sink, Source, Sunk};

impl Source for Packed {
    fn write_to<S: Sink>(&self, sink: &mut S, at: S::Place) -> Sunk<S::Written> {
        let mut cursor = Cursor::new(&self.bytes);
        let written = write(&self.shape, 0, &mut cursor, sink, at)?;
        cursor.finish().map(|()| written)
    }
}

/// Most values are leaves, and take no call.
#[inline(always)]
fn write<S: Sink>(
    shape: &Shape,
    id: NodeId,
    cursor: &mut Cursor<'_>,
    sink: &mut S,
    at: S::Place,
) -> Sunk<S::Written> {
    match cursor.node(shape, id)? {
        Node::Bool => sink.leaf(at, Leaf::Bool(cursor.take()?)),
        Node::U32 => sink.leaf(at, Leaf::U32(cursor.take()?)),
        Node::I32 => sink.leaf(at, Leaf::I32(cursor.take()?)),
        Node::Unit => sink.leaf(at, Leaf::Unit),
        Node::Option(_) if !cursor.take::<bool>()? => sink.none(at),
        node => write_rest(shape, node, cursor, sink, at),
    }
}

/// An option here is known to be `Some`.
fn write_rest<S: Sink>(
    shape: &Shape,
    node: &Node,
    cursor: &mut Cursor<'_>,
    sink: &mut S,
    at: S::Place,
) -> Sunk<S::Written> {
    match node {
        Node::Option(inner) => {
            let (wrapper, at) = sink.wrap(at, None)?;
            let inner = write(shape, *inner, cursor, sink, at)?;
            Ok(sink.end_wrap(wrapper, None, inner))
        }
        Node::Enum(variants) => {
            let variant = cursor.variant(variants)?;
            let name = Some((variant.index, &*variant.name));
            let (wrapper, at) = sink.wrap(at, name)?;
            let payload = write(shape, variant.payload, cursor, sink, at)?;
            Ok(sink.end_wrap(wrapper, name, payload))
        }
        Node::Map(key, value) | Node::HashMap(key, value) | Node::Flattened(key, value) => {
            let length = cursor.length()?;
            let mut entries = sink.items(at, node.kind()?, length)?;
            for _ in 0..length {
                let at = sink.item(&mut entries);
                let key = write(shape, *key, cursor, sink, at)?;
                let at = sink.value(&mut entries, key);
                let value = write(shape, *value, cursor, sink, at)?;
                sink.end_item(&mut entries, value);
            }
            Ok(sink.end_items(entries))
        }
        Node::List(_)
        | Node::HashSet(_)
        | Node::Tuple(_)
        | Node::Struct(_)
        | Node::LooseTuple(_)
        | Node::LooseStruct(_) => {
            let mut parts = cursor.parts(shape, node)?;
            let is_long = matches!(node, Node::Tuple(items) if items.len() > LONGEST_TUPLE);
            let kind = if is_long { Kind::List } else { node.kind()? };
            if matches!(kind, Kind::List | Kind::HashSet) {
                let mut items = sink.items(at, kind, parts.left().unwrap_or(0))?;
                while let Some((_, id)) = parts.next(cursor)? {
                    let at = sink.item(&mut items);
                    let item = write(shape, id, cursor, sink, at)?;
                    sink.end_item(&mut items, item);
                }
                return Ok(sink.end_items(items));
            }
            let mut fields = sink.fields(at, kind)?;
            while let Some((name, id)) = parts.next(cursor)? {
                let name = name.map_or("", |name| name);
                let at = sink.field(&mut fields, name)?;
                let field = write(shape, id, cursor, sink, at)?;
                sink.end_field(&mut fields, name, field);
            }
            Ok(sink.end_fields(fields))
        }
        _ => sink.leaf(at, cursor.leaf(node)?),
    }
}
