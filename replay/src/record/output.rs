//! Where a recording's bytes go: to any sink block by block, or to a file by way of a journal.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use crate::encoding::Packed;
use crate::error::Result;
use crate::file::{Journal, Writer};
use crate::locks::lock;

pub(super) struct Output<W> {
    /// Taken when the recording is finished.
    pub(super) sink: Option<W>,
    pub(super) journal: Option<SharedJournal>,
    /// Stays set if the sink fails or panics, after which nobody knows how much it has taken.
    is_writing: bool,
}

impl<W: Write> Output<W> {
    pub(super) fn new(sink: W) -> Self {
        Self { sink: Some(sink), journal: None, is_writing: false }
    }

    pub(super) fn keep_journal(
        &mut self,
        file_of: impl FnOnce(&W) -> Option<&File>,
        tick: u32,
    ) -> Result<()> {
        // A pipe or a device cannot be written over.
        if let Some(file) = self.sink.as_ref().and_then(file_of)
            && file.metadata()?.is_file()
        {
            let journal = Journal::new(file.try_clone()?, tick)?;
            self.journal = Some(SharedJournal(Arc::new(Mutex::new(Some(journal)))));
        }
        Ok(())
    }

    /// Writes the writer's whole blocks, and what the journal has been told.
    pub(super) fn drain(&mut self, writer: &mut Writer) -> Result<()> {
        let (tick, blocks) = (writer.closed_tick(), &mut writer.out);
        match (&self.journal, &mut self.sink) {
            (Some(journal), _) if blocks.is_empty() => journal.with(Journal::flush),
            (Some(journal), _) => journal.with(|it| it.add_blocks(std::mem::take(blocks), tick)),
            (None, Some(sink)) if !blocks.is_empty() => {
                if std::mem::replace(&mut self.is_writing, true) {
                    return Err(io::Error::other("the sink has failed before").into());
                }
                let written = sink.write_all(blocks);
                blocks.clear();
                written?;
                sink.flush()?;
                self.is_writing = false;
                Ok(())
            }
            (None, _) => Ok(()),
        }
    }

    /// From here on, blocks go straight to the sink.
    pub(super) fn end_journal(&mut self) -> Result<()> {
        self.journal.take().and_then(|journal| lock(&journal.0).take()).map_or(Ok(()), Journal::end)
    }
}

/// A journal that the game's thread and the recorder's both write.
#[derive(Clone)]
pub(super) struct SharedJournal(Arc<Mutex<Option<Journal>>>);

impl SharedJournal {
    /// Writes that a step begins, and passes its commands on. Only a prediction names its tick.
    pub(super) fn begin(
        &self,
        tick: Option<u32>,
        commands: Result<Option<Packed>>,
    ) -> Result<Option<Packed>> {
        let commands = commands?;
        self.with(|it| {
            it.begin(tick.unwrap_or(it.next_tick()), commands.as_ref()).and(it.flush())
        })?;
        Ok(commands)
    }

    pub(super) fn returned(&self) -> Result<()> {
        self.with(|it| it.returned().and(it.flush()))
    }

    pub(super) fn with(&self, write: impl FnOnce(&mut Journal) -> Result<()>) -> Result<()> {
        lock(&self.0).as_mut().map_or(Ok(()), write)
    }
}
