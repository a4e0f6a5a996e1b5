//! Records a C game from its own loop.

use std::fs::File;
use std::path::Path;

use reenact::{AnyRecorder, Error, FieldWriter, Origin, Packed, Packer, RecordOptions, Result};

use crate::ffi::{Callbacks, Handle, Name, Values, Visitor};
use crate::io::{Io, Mode};

/// Writes one match to a file.
pub struct Recorder {
    pub(crate) inner: AnyRecorder<File>,
    pub(crate) callbacks: Callbacks,
    state: Visitor,
    state_writer: FieldWriter,
    command_writer: FieldWriter,
    command_packer: Packer,
}

impl Recorder {
    pub(crate) fn create(
        callbacks: Callbacks,
        path: &Path,
        (setup, handle): (&Values, Handle),
        options: RecordOptions,
    ) -> Result<Self> {
        let (mut setup_writer, mut state_writer) =
            (FieldWriter::new("setup"), FieldWriter::new("state"));
        setup.visit(0, &mut Io::new(&mut setup_writer, Mode::Write))?;
        let state = callbacks.state();
        state.visit(handle, &mut Io::new(&mut state_writer, Mode::Write))?;
        let origin = Origin {
            game: &callbacks.name,
            rules_version: callbacks.rules_version(),
            pace: callbacks.pace(),
            assets: Vec::new(),
            setup: setup_writer.pack(&mut Packer::new("setup"))?,
            state: state_writer.pack(&mut Packer::new("state"))?,
        };
        let inner = options.create_any(path, origin).map_err(|error| match error {
            Error::Io(error) => {
                std::io::Error::other(format!("{}: {error}", path.display())).into()
            }
            other => other,
        })?;
        let (command_writer, command_packer) =
            (FieldWriter::new("commands"), Packer::new("commands"));
        Ok(Self { inner, callbacks, state, state_writer, command_writer, command_packer })
    }

    /// A step whose commands cannot be written ends the file, and still counts for the checksums.
    pub(crate) fn before_step(
        &mut self,
        tick: Option<u32>,
        commands: Result<Values>,
    ) -> Result<()> {
        let (commands, packed) = match commands.and_then(|it| self.pack(&it)) {
            Ok(commands) => (commands, Ok(())),
            Err(error) => (None, Err(self.inner.stop(error))),
        };
        packed.and(match tick {
            Some(tick) => self.inner.before_prediction(tick, commands),
            None => self.inner.before_step(commands),
        })
    }

    pub(crate) fn after_step(&mut self, handle: Handle) -> Result<()> {
        let written = self.state.visit(handle, &mut Io::new(&mut self.state_writer, Mode::Write));
        let written = written.map_err(|error| self.inner.stop(error));
        written.and(self.inner.after_written_step(&mut self.state_writer).map(drop))
    }

    fn pack(&mut self, commands: &Values) -> Result<Option<Packed>> {
        if commands.count() == 0 {
            return Ok(None);
        }
        let mut io = Io::new(&mut self.command_writer, Mode::Write);
        io.begin_list(Name::NONE, 0, 0)?;
        (0..commands.count()).try_for_each(|index| commands.visit(index, &mut io))?;
        io.end()?;
        self.command_writer.pack(&mut self.command_packer).map(Some)
    }
}
