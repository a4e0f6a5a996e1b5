//! What the search's matches start from: the generator's setups, and those of recordings.

use super::chance::Chance;
use super::commands::vary_setup;
use super::genes::Genes;
use super::history::{Given, History, Opening, Origin, Root, Spot, write_out};
use super::judge::{Judge, blame_generator};
use crate::encoding::Packer;
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::{AnyCase, AnyGame, AnyPlan, FuzzedGame, Stored, guard, require_generator};

/// A recorded match, with its commands in the game's types of today.
pub(super) struct Recording {
    pub(super) opening: Opening,
    pub(super) given: Vec<Given>,
    pub(super) last: u32,
}

impl Recording {
    /// Its hashes are not looked at, so a match that was recorded under other rules will do.
    pub(super) fn read(game: &dyn AnyGame, replay: &Replay) -> Result<Self> {
        replay.require_game(game.name())?;
        let (mut given, mut packer) = (Vec::new(), Packer::new("commands"));
        for step in replay.steps_after(replay.start_tick()) {
            let step = step?;
            if let Some(list) = &step.commands {
                let commands = guard(0, || game.rewrite(Stored::Commands, list, &mut packer))?;
                given.push(Given { tick: step.tick, commands, is_obeyed: false });
            }
        }
        let (setup, state) = (replay.setup().clone(), replay.start_state()?);
        let opening = Opening { setup, tick: replay.start_tick(), state };
        Ok(Self { opening, given, last: replay.final_tick() })
    }
}

pub(super) struct Openings<'a> {
    pub(super) game: &'a dyn AnyGame,
    pub(super) seed: u64,
    pub(super) recordings: Vec<Recording>,
}

impl<'a> Openings<'a> {
    pub(super) fn fuzzed(&self) -> Result<&'a dyn FuzzedGame> {
        self.game.for_fuzzer().ok_or_else(|| Error::Unsupported {
            game: self.game.name().to_owned(),
            lack: "cannot have its commands changed: implement `AnyGame::for_fuzzer`".to_owned(),
        })
    }

    /// The generator's match for some genes, unless they make none.
    pub(super) fn plan(&self, genes: &Genes) -> Result<Option<Box<dyn AnyPlan + 'a>>> {
        let (generator, bytes) = (require_generator(self.game)?, genes.bytes(self.seed));
        guard(0, || Ok(generator.generate(&bytes))).map_err(|it| blame_generator(self.game, it))
    }

    pub(super) fn of(&self, origin: &Origin) -> Result<Opening> {
        match *origin {
            Origin::Generated(ref genes) => {
                let plan = self.plan(genes)?.ok_or_else(|| Error::Unfuzzable {
                    game: self.game.name().to_owned(),
                    cause: "its generator made a match of some bytes once, and not again"
                        .to_owned(),
                })?;
                Ok(Opening { setup: guard(0, || plan.setup())?, tick: 0, state: None })
            }
            Origin::Recorded(index) => Ok(self.recordings[index].opening.clone()),
            Origin::Varied(index, case) => {
                let (game, opening) = (self.fuzzed()?, self.recordings[index].opening.clone());
                let varied = guard(0, || {
                    let mut setup = game.outline(Stored::Setup, &opening.setup)?;
                    vary_setup(&mut setup, &mut Chance::new(self.seed, case, "setup"));
                    game.pack(Stored::Setup, &setup, &mut Packer::new("setup"))
                });
                // A saved state belongs to the setup that it was saved with.
                let setup = varied.ok().filter(|_| opening.state.is_none());
                Ok(Opening { setup: setup.unwrap_or(opening.setup), ..opening })
            }
        }
    }

    pub(super) fn of_root<'r>(&self, root: &'r Root) -> Result<&'r Opening> {
        match root.opening.get() {
            Some(opening) => Ok(opening),
            None => self.of(&root.origin).map(|opening| root.opening.get_or_init(|| opening)),
        }
    }

    /// A kept match from its start up to `spot`, and a judge that starts where it does.
    pub(super) fn write_out(&self, history: &History, spot: Spot) -> Result<(Judge<'a>, AnyCase)> {
        let Opening { setup, tick, state } = self.of_root(history.root_of(spot))?;
        let case = write_out(self.game, setup, history.given_before(spot), spot.tick)?;
        Ok((Judge { start: (*tick, state.clone()), ..Judge::new(self.game, false) }, case))
    }
}
