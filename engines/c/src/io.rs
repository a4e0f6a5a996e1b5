//! What a game's `visit` function talks to. The same calls write a value, read one, or show where
//! its fields are in memory.

use reenact::simulation::{Located, Number};
use reenact::{Error, FieldName, FieldWriter, Leaf, Result};

use crate::ffi::{Name, Numeric, Place, Rows};
use crate::reader::Reader;
use crate::status::{Status, report, shielded};

/// Takes the fields of one value, or gives them. It is valid only in the callback that it is passed to.
pub struct Io<'a> {
    pub(crate) writer: &'a mut FieldWriter,
    /// Whether it only writes, and has met no error.
    pub(crate) is_plain: bool,
    pub(crate) mode: Mode<'a>,
    /// The first error, which every later call gives again.
    error: Option<Error>,
    /// How many structs and lists are not the callback's to end.
    floor: usize,
}

pub(crate) enum Mode<'a> {
    Write,
    /// Writes each number as its index in this list, where a copy on the stack is `None`.
    Locate {
        places: Vec<Option<Located>>,
        stack_top: usize,
    },
    /// What is read is also written, which gives it in the game's types of today.
    Read(Reader<'a>),
}

impl<'a> Io<'a> {
    pub(crate) fn new(writer: &'a mut FieldWriter, mode: Mode<'a>) -> Self {
        writer.start();
        Self { writer, is_plain: matches!(mode, Mode::Write), mode, error: None, floor: 0 }
    }

    /// Lets a callback visit the fields of one struct.
    pub(crate) fn visit(&mut self, callback: impl FnOnce(&mut Self)) -> Result<()> {
        self.begin_struct(Name::NONE)?;
        self.floor = self.writer.depth();
        let called = crate::call::run(|| callback(self));
        self.error.take().map_or(called, Err)?;
        if self.writer.depth() > std::mem::take(&mut self.floor) {
            return Err(self.writer.misuse("it is not ended: a call of `reenact_end` is missing"));
        }
        self.end()
    }

    /// Runs one call from C.
    pub(crate) fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Status {
        if self.error.is_none() {
            self.error = shielded(|| work(self)).err();
        }
        self.is_plain &= self.error.is_none();
        self.error.as_ref().map_or(Status::ReenactOk, report)
    }

    pub(crate) fn is_reading(&self) -> bool {
        matches!(self.mode, Mode::Read(_))
    }

    pub(crate) fn has(&self, name: Name<'_>) -> bool {
        if let Mode::Read(reader) = &self.mode { reader.has(name) } else { true }
    }

    pub(crate) fn stored_count(&mut self, name: Name<'_>) -> Option<usize> {
        if let Mode::Read(reader) = &mut self.mode { Some(reader.count(name)) } else { None }
    }

    pub(crate) fn present<T>(&self, name: Name<'_>, pointer: Option<T>) -> Result<T> {
        let name = name.text().unwrap_or("an item");
        pointer.ok_or_else(|| self.writer.misuse(&format!("a pointer for `{name}` is null")))
    }

    pub(crate) fn number<T: Numeric>(&mut self, name: Name<'_>, place: Place<'_, T>) -> Result<()> {
        match &mut self.mode {
            Mode::Read(reader) => place.set(reader.number(name)?),
            // Rows go by their ids, so those stay.
            Mode::Locate { places, stack_top } if name.text() != Ok("id") => {
                let (address, here) = (place.address(), std::ptr::from_ref(&name).addr());
                let number: Option<Number> = Some(T::NUMBER);
                let is_copy = (here..*stack_top).contains(&address);
                places.push((!is_copy).then_some(Located {
                    address,
                    size: size_of::<T>(),
                    number,
                }));
                return self.writer.leaf(name, Leaf::U64(places.len() as u64 - 1));
            }
            _ => {}
        }
        self.writer.leaf(name, place.get().leaf())
    }

    /// Writes `own`, or gives what is stored in its place. A text that is not UTF-8 is kept as bytes.
    pub(crate) fn bytes<'s>(
        &'s mut self,
        name: Name<'_>,
        own: impl FnOnce() -> Option<&'s [u8]>,
        (is_text, most): (bool, usize),
    ) -> Result<&'s [u8]> {
        let bytes = match &mut self.mode {
            Mode::Read(reader) => reader.bytes(name, is_text, most)?,
            _ => own().ok_or_else(|| self.writer.misuse("a text or some bytes are null"))?,
        };
        let text = str::from_utf8(bytes).ok().filter(|_| is_text);
        self.writer.leaf(name, text.map_or(Leaf::Bytes(bytes), Leaf::Text)).map(|()| bytes)
    }

    /// A value that has no name is written as a number, as it may be the very fault.
    pub(crate) fn choice(
        &mut self,
        name: Name<'_>,
        place: Place<'_, i32>,
        names: &[Name<'_>],
    ) -> Result<()> {
        if let Mode::Read(reader) = &mut self.mode {
            place.set(reader.choice(name, names)?);
        }
        match usize::try_from(place.get()).ok().and_then(|index| names.get(index)) {
            Some(chosen) if !matches!(self.mode, Mode::Locate { .. }) => {
                let wrong = |cause| self.writer.misuse(&format!("the name of a choice {cause}"));
                self.writer.variant(
                    name,
                    place.get().cast_unsigned(),
                    chosen.text().map_err(wrong)?,
                )
            }
            _ if self.is_reading() => self.writer.leaf(name, Leaf::I32(place.get())),
            _ => self.number(name, place),
        }
    }

    pub(crate) fn begin_struct(&mut self, name: Name<'_>) -> Result<()> {
        if let Mode::Read(reader) = &mut self.mode {
            reader.begin_struct(name)?;
        }
        self.writer.begin_struct(name)
    }

    /// Gives the number of items, which is `count` unless it reads.
    pub(crate) fn begin_list(
        &mut self,
        name: Name<'_>,
        count: usize,
        most: usize,
    ) -> Result<usize> {
        let count = match &mut self.mode {
            Mode::Read(reader) => reader.begin_list(name, most)?,
            _ => count,
        };
        self.writer.begin_list(name)?;
        if count > most {
            return Err(self.writer.misuse(&format!("it has {count} items, and room for {most}")));
        }
        Ok(count)
    }

    pub(crate) fn end(&mut self) -> Result<()> {
        if self.writer.depth() <= self.floor {
            return Err(self.writer.misuse("`reenact_end` was called with nothing to end"));
        }
        if let Mode::Read(reader) = &mut self.mode {
            reader.end();
        }
        self.writer.end()
    }

    /// The items of a list that has been begun. All after the first are copied in one go.
    pub(crate) fn rows(&mut self, rows: &Rows<'_>, count: usize) -> Result<()> {
        let is_copied = self.is_plain && cfg!(target_endian = "little") && count > 1;
        for row in 0..if is_copied { 1 } else { count } {
            let is_struct = rows.has_names();
            if is_struct {
                self.begin_struct(Name::NONE)?;
            }
            rows.visit(row, self)?;
            if is_struct {
                self.end()?;
            }
        }
        if is_copied {
            rows.copy(1..count, self.writer.repeat_item(count - 1)?);
        }
        Ok(())
    }
}
