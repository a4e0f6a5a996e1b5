//! Compares the shapes of two builds' states.

use std::collections::BTreeMap;

use super::FieldPath;
use super::shape::{Node, NodeId, Shape};

impl Shape {
    /// The paths, such as `units[].mana`, of struct fields that only one of two shapes has.
    pub(crate) fn unshared_fields(&self, other: &Self) -> Vec<FieldPath> {
        let mut unshared = self.own_fields(other).concat();
        unshared.sort();
        unshared
    }

    /// Those that only this shape has, and those that only the other has.
    pub(crate) fn own_fields(&self, other: &Self) -> [Vec<FieldPath>; 2] {
        let mut own = [Vec::new(), Vec::new()];
        let mut pending = vec![(FieldPath::default(), 0, 0)];
        while let Some((path, ours, theirs)) = pending.pop() {
            let within = |name: &str| path.field(name);
            match (self.node(ours), other.node(theirs)) {
                (Node::Option(a), Node::Option(b)) => pending.push((path, *a, *b)),
                (Node::List(a) | Node::HashSet(a), Node::List(b) | Node::HashSet(b))
                | (Node::Map(_, a) | Node::HashMap(_, a), Node::Map(_, b) | Node::HashMap(_, b)) => {
                    pending.push((path.every_row(), *a, *b));
                }
                (Node::Tuple(a), Node::Tuple(b)) => {
                    let items = a.iter().zip(b).enumerate();
                    pending.extend(items.map(|(index, (a, b))| (path.row(index), *a, *b)));
                }
                (Node::Enum(a), Node::Enum(b)) => pending.extend(a.iter().filter_map(|a| {
                    let b = b.iter().find(|b| b.name == a.name)?;
                    Some((within(&a.name), a.payload, b.payload))
                })),
                (Node::Struct(a), Node::Struct(b)) => {
                    let mut only_theirs: BTreeMap<&str, NodeId> =
                        b.iter().map(|(name, id)| (&**name, *id)).collect();
                    for (name, ours) in a {
                        match only_theirs.remove(&**name) {
                            Some(theirs) => pending.push((within(name), *ours, theirs)),
                            None => own[0].push(within(name)),
                        }
                    }
                    own[1].extend(only_theirs.into_keys().map(within));
                }
                _ => {}
            }
        }
        own
    }
}
