//! Gives a stored value to a `visit` function, field by field and by name.

use std::collections::VecDeque;
use std::sync::Arc;

use reenact::simulation::{Choices, Form, Node, complete_outline, intern};
use reenact::{Error, FieldName, Result, Value};

use crate::ffi::{Name, Numeric};

/// Ends a draft that never stops asking for more.
const MOST_MADE_LISTS: usize = 64;

/// What is done with a field that is absent, or that does not fit.
pub(crate) enum Misfits<'a> {
    Refuse,
    /// The fuzzer has changed the value: a number is clamped, and a list cut short.
    Bend,
    /// The same, and what is absent is made up.
    Make(&'a mut dyn Choices),
}

pub(crate) struct Reader<'a> {
    open: Vec<Open>,
    misfits: Misfits<'a>,
    made_lists: usize,
    /// The texts and bytes that the game has been given pointers to, each with a zero after it.
    pub(crate) lent: Vec<Vec<u8>>,
}

struct Open {
    name: Arc<str>,
    parts: Parts,
}

enum Parts {
    /// The last first, as they are mostly asked for in their order.
    Fields(Vec<(Arc<str>, Value)>),
    Items(VecDeque<Value>),
}

impl<'a> Reader<'a> {
    /// [`Value::Unit`] stands for what is absent.
    pub(crate) fn new(root: &str, value: Value, misfits: Misfits<'a>) -> Self {
        let open = vec![Open { name: root.into(), parts: Parts::Items([value].into()) }];
        Self { open, misfits, made_lists: 0, lent: Vec::new() }
    }

    pub(crate) fn has(&self, name: Name<'_>) -> bool {
        match self.open.last().map(|open| &open.parts) {
            Some(Parts::Fields(fields)) => fields.iter().any(|it| Ok(&*it.0) == name.text()),
            _ => false,
        }
    }

    pub(crate) fn number<T: Numeric>(&mut self, name: Name<'_>) -> Result<T> {
        let (name, stored) = self.take(name)?;
        let exact = T::read(&stored, false);
        let number = match (exact, &mut self.misfits) {
            (Some(_), _) | (_, Misfits::Refuse) => exact,
            (None, Misfits::Bend) => T::read(&stored, true),
            (None, Misfits::Make(choices)) => T::read(&stored, true)
                .or_else(|| T::read(&make_number::<T>(&name, *choices)?, true)),
        };
        number.ok_or_else(|| self.misfit(&name, &stored, T::NAME))
    }

    /// At most `most` bytes, which last as long as this reader and have a zero after them.
    pub(crate) fn bytes(&mut self, name: Name<'_>, is_text: bool, most: usize) -> Result<&[u8]> {
        let (name, stored) = self.take(name)?;
        let mut bytes = match (stored, &mut self.misfits) {
            (Value::Text(text), _) => text.into_bytes(),
            (Value::Bytes(bytes), _) => bytes,
            (_, Misfits::Make(choices)) if is_text => {
                ["", "a", "0", "é ß"][choices.below(4)].into()
            }
            (_, Misfits::Make(choices)) => {
                let length = if most <= 256 { most } else { choices.below(9) };
                let mut byte = || if choices.below(2) == 0 { 0 } else { choices.below(256) as u8 };
                (0..length).map(|_| byte()).collect()
            }
            (stored, _) => return Err(self.misfit(&name, &stored, "a text or some bytes")),
        };
        if bytes.len() > most && matches!(self.misfits, Misfits::Refuse) {
            return Err(
                self.error(&name, format!("it has {} bytes, and room for {most}", bytes.len()))
            );
        }
        bytes.truncate(most);
        bytes.push(0);
        self.lent.push(bytes);
        Ok(self.lent.last().and_then(|it| it.split_last()).map_or(&[], |it| it.1))
    }

    pub(crate) fn choice(&mut self, name: Name<'_>, names: &[Name<'_>]) -> Result<i32> {
        let (name, stored) = self.take(name)?;
        let index = match (&stored, &mut self.misfits) {
            (Value::Variant(chosen, _), _) => names.iter().position(|it| it.text() == Ok(chosen)),
            (Value::Int(_), Misfits::Refuse) => {
                return i32::read(&stored, false).ok_or_else(|| self.misfit(&name, &stored, "int"));
            }
            (_, Misfits::Make(choices)) if !names.is_empty() => Some(choices.below(names.len())),
            _ => None,
        };
        index.map(|it| it as i32).ok_or_else(|| self.misfit(&name, &stored, "one of its choices"))
    }

    pub(crate) fn begin_struct(&mut self, name: Name<'_>) -> Result<()> {
        let (name, stored) = self.take(name)?;
        let mut fields = match (stored, &self.misfits) {
            (Value::Struct(fields), _) => fields,
            (_, Misfits::Make(_)) => Vec::new(),
            (stored, _) => return Err(self.misfit(&name, &stored, "a struct")),
        };
        fields.reverse();
        self.open.push(Open { name, parts: Parts::Fields(fields) });
        Ok(())
    }

    /// The length of the list that is to be read next under this name. One that the fuzzer wants is
    /// made now, and put back for that.
    pub(crate) fn count(&mut self, name: Name<'_>) -> usize {
        let Ok((name, stored)) = self.take(name) else { return 0 };
        let list = self.as_list(stored);
        let count = if let Value::List(items) = &list { items.len() } else { 0 };
        match self.open.last_mut().map(|open| &mut open.parts) {
            Some(Parts::Fields(fields)) => fields.push((name, list)),
            Some(Parts::Items(items)) => items.push_front(list),
            None => {}
        }
        count
    }

    /// Gives a [`Value::List`] if it can.
    fn as_list(&mut self, stored: Value) -> Value {
        match (stored, &mut self.misfits) {
            (list @ (Value::List(_) | Value::Tuple(_) | Value::Bytes(_)), _) => {
                Value::List(list.into_items())
            }
            (_, Misfits::Make(choices)) if self.made_lists < MOST_MADE_LISTS => {
                self.made_lists += 1;
                Value::List(vec![Value::Unit; [1, 1, 1, 2, 2, 3, 0][choices.below(7)]])
            }
            (other, _) => other,
        }
    }

    pub(crate) fn begin_list(&mut self, name: Name<'_>, most: usize) -> Result<usize> {
        let (name, stored) = self.take(name)?;
        let mut items = match self.as_list(stored) {
            Value::List(items) => items,
            other => return Err(self.misfit(&name, &other, "a list")),
        };
        if items.len() > most && matches!(self.misfits, Misfits::Refuse) {
            return Err(
                self.error(&name, format!("it has {} items, and room for {most}", items.len()))
            );
        }
        items.truncate(most);
        let count = items.len();
        self.open.push(Open { name, parts: Parts::Items(items.into()) });
        Ok(count)
    }

    pub(crate) fn end(&mut self) {
        self.open.pop();
    }

    /// An item has the name of its list.
    fn take(&mut self, name: Name<'_>) -> Result<(Arc<str>, Value)> {
        let Open { name: outer, parts } = self.open.last_mut().expect("the root is never ended");
        let fields = match parts {
            Parts::Items(items) => {
                return Ok((outer.clone(), items.pop_front().unwrap_or(Value::Unit)));
            }
            Parts::Fields(fields) => fields,
        };
        let name =
            name.text().map_err(|cause| Error::Misuse(format!("the name of a field {cause}")))?;
        let index = fields.iter().rposition(|it| *it.0 == *name);
        Ok(index.map_or_else(|| (name.into(), Value::Unit), |index| fields.remove(index)))
    }

    #[cold]
    fn misfit(&self, name: &str, stored: &Value, wanted: &str) -> Error {
        let shown: String = stored.to_string().chars().take(60).collect();
        self.error(
            name,
            match stored {
                Value::Unit => "it is not stored".to_owned(),
                _ => format!("it was stored as `{shown}`, and is now {wanted}"),
            },
        )
    }

    fn error(&self, name: &str, cause: String) -> Error {
        let inner_names = self.open.iter().skip(1).map(|it| &*it.name).chain([name]);
        let mut path = String::new();
        for (index, (open, inner)) in self.open.iter().zip(inner_names).enumerate() {
            path += &match open.parts {
                _ if index == 0 => open.name.to_string(),
                Parts::Fields(_) => format!(".{inner}"),
                Parts::Items(_) => "[]".to_owned(),
            };
        }
        Error::Unreadable { path, cause }
    }
}

/// As for a Rust game: from a field of that name in the match where it can be, and else by chance.
fn make_number<T: Numeric>(name: &str, choices: &mut dyn Choices) -> Option<Value> {
    use reenact::simulation::Number;

    let blank = vec![Node { name: intern(name), type_name: "", form: Form::Blank }];
    let made = match T::NUMBER {
        Number::Bool => complete_outline::<bool>(blank, choices),
        Number::Float => complete_outline::<f64>(blank, choices),
        Number::Signed | Number::Unsigned => complete_outline::<i64>(blank, choices),
    };
    Some(crate::outlines::value_of(&mut made?.as_slice()))
}
