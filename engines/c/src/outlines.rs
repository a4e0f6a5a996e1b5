//! Lets the fuzzer change commands, and make new ones, through the game's own `visit` function.

use reenact::simulation::{Choices, Form, FuzzedGame, Node, Stored, outline_stored};
use reenact::{Packed, Packer, Result, Value};

use crate::game::Game;
use crate::reader::Misfits;

impl FuzzedGame for Game {
    fn outline(&self, _: Stored, value: &Packed) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        outline_stored(value, &mut nodes).map(|()| nodes)
    }

    fn pack(&self, kind: Stored, mut outline: &[Node], packer: &mut Packer) -> Result<Packed> {
        self.read_and_pack(kind, value_of(&mut outline), Misfits::Bend, packer)
    }

    fn complete(&self, draft: Vec<Node>, choices: &mut dyn Choices) -> Option<Vec<Node>> {
        let (list, packer) =
            (Value::List(vec![value_of(&mut &*draft)]), &mut Packer::new("commands"));
        let list =
            self.read_and_pack(Stored::Commands, list, Misfits::Make(choices), packer).ok()?;
        Some(self.outline(Stored::Commands, &list).ok()?.split_off(1))
    }
}

/// Takes one value off the front of an outline. A blank is [`Value::Unit`].
pub(crate) fn value_of(nodes: &mut &[Node]) -> Value {
    let Some(node) = nodes.split_off_first() else { return Value::Unit };
    let mut named = || (nodes.first().map_or("", |it| it.name).into(), value_of(nodes));
    match &node.form {
        Form::Bool(truth) => Value::Bool(*truth),
        Form::Int(int) => Value::Int(*int),
        Form::Float(float) => Value::F64(float.to_bits()),
        Form::Text(text) => Value::Text(text.to_string()),
        Form::Bytes(bytes) => Value::Bytes(bytes.to_vec()),
        Form::Struct(count) => Value::Struct((0..*count).map(|_| named()).collect()),
        Form::List(count) | Form::Tuple(count) => {
            Value::List((0..*count).map(|_| named().1).collect())
        }
        Form::Variant(_) => {
            let (name, payload) = named();
            Value::Variant(name, Box::new(payload))
        }
        // C writes none of the others.
        Form::Blank | Form::Unit | Form::None | Form::Some | Form::Map(_) => Value::Unit,
    }
}
