//! Reads a replay's field digests in order.

use super::Replay;
use super::block::Kind;
use super::layout::DigestsBlock;
use crate::encoding::Digester;
use crate::error::Result;

pub(crate) struct Digests<'a> {
    pub(super) replay: &'a Replay,
    /// The offsets of the next block, and of the last that has digests.
    pub(super) offsets: (u64, u64),
    /// Those of the tick that was last given.
    pub(crate) digester: Digester,
}

impl Digests<'_> {
    /// Moves on to the next tick that has digests.
    pub(crate) fn advance(&mut self) -> Result<Option<u32>> {
        while self.offsets.0 <= self.offsets.1 {
            let block = self.replay.block_at(self.offsets.0)?;
            self.offsets.0 += block.size();
            if block.kind == Kind::DIGESTS {
                let DigestsBlock { tick, changes } = block.parse()?;
                return Ok(self.digester.apply(&changes).map(|()| tick));
            }
        }
        Ok(None)
    }

    /// The digests of the first tick from `tick` on that has them, and that tick.
    pub(crate) fn from(mut self, tick: u32) -> Result<Option<(u32, Digester)>> {
        while let Some(next) = self.advance()? {
            if next >= tick {
                return Ok(Some((next, self.digester)));
            }
        }
        Ok(None)
    }
}
