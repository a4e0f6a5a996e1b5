//! The ways to make a case smaller, tried from the boldest down until none helps.

use std::cmp::Reverse;

use crate::encoding::{Packed, Packer};
use crate::error::Result;
use crate::simulation::{AnyCase, AnyGame, Form, Stored, guard};

/// Ends the search even if a game's "simpler" commands go round in a circle.
const MAX_ACCEPTED: usize = 100_000;
/// Keeps a command with a long list of numbers from costing the square of its length.
const MOST_SIMPLER: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Ends the match `size` ticks sooner.
    Shorten,
    RemoveCommands,
    RemoveParts,
    /// Takes a command's simpler version number `size`, counted from the last.
    Simplify,
    /// Takes `size` idle ticks out from before a command.
    Hasten,
}

/// Ordered as they are tried. Sizes are powers of two, so an edit keeps its place in the order
/// while the case shrinks under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Edit {
    kind: Kind,
    size: Reverse<usize>,
    at: usize,
}

/// Offers smaller and smaller versions of a failing case.
pub(super) struct Edits {
    /// The tick that the case starts at. The setup stays whole if that is from a saved state.
    start: (u32, bool),
    /// For when nobody says at which tick the case fails.
    shorten: bool,
    /// What is left of this round, last first.
    pending: Vec<Edit>,
    offered: Option<Edit>,
    progressed: bool,
    accepted: usize,
}

impl Edits {
    pub(super) fn new(start_tick: u32, restored: bool, shorten: bool) -> Self {
        Self {
            start: (start_tick, restored),
            shorten,
            pending: Vec::new(),
            offered: None,
            progressed: true,
            accepted: 0,
        }
    }

    /// The next smaller version of `best`, or `None` after a whole round without progress.
    pub(super) fn offer(&mut self, game: &dyn AnyGame, best: &AnyCase) -> Option<AnyCase> {
        while self.accepted < MAX_ACCEPTED {
            if self.pending.is_empty() && std::mem::take(&mut self.progressed) {
                self.pending = self.list(game, best);
            }
            let edit = self.pending.pop()?;
            self.offered = Some(edit);
            // A hook that cannot cope with an edit only costs that edit.
            if let Ok(Some(case)) = guard(0, || apply(game, best, edit)) {
                return Some(case);
            }
        }
        None
    }

    /// The last offer still failed, and is now `best`.
    pub(super) fn accept(&mut self, game: &dyn AnyGame, best: &AnyCase) {
        self.pending = self.list(game, best);
        self.pending.retain(|edit| Some(*edit) >= self.offered);
        self.progressed = true;
        self.accepted += 1;
    }

    fn list(&self, game: &dyn AnyGame, case: &AnyCase) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut add =
            |kind: Kind, size: usize, at: usize| edits.push(Edit { kind, size: Reverse(size), at });
        let sizes = |most: usize| {
            (0..usize::BITS).map(|power| 1 << power).take_while(move |size| *size <= most)
        };
        let (start_tick, restored) = self.start;
        if self.shorten {
            sizes((case.ticks - start_tick) as usize).for_each(|size| add(Kind::Shorten, size, 0));
        }
        let parts = if restored { 0 } else { part_count(game, &case.setup) };
        for (kind, count) in
            [(Kind::RemoveCommands, case.commands.len()), (Kind::RemoveParts, parts)]
        {
            for size in sizes(count.next_power_of_two()) {
                (0..count).step_by(size).for_each(|at| add(kind, size, at));
            }
        }
        let mut packer = case.packer.clone();
        let mut earliest = start_tick.saturating_add(1);
        for (at, (tick, command)) in case.commands.iter().enumerate() {
            let simpler = guard(0, || simpler_commands(game, command, &mut packer));
            let simpler = simpler.map_or(0, |simpler| simpler.len());
            (1..=simpler).for_each(|size| add(Kind::Simplify, size, at));
            sizes(tick.saturating_sub(earliest) as usize)
                .for_each(|size| add(Kind::Hasten, size, at));
            earliest = *tick;
        }
        edits.sort_unstable_by_key(|edit| Reverse(*edit));
        edits
    }
}

pub(super) fn part_count(game: &dyn AnyGame, setup: &Packed) -> usize {
    game.generator().and_then(|it| guard(0, || it.part_count(setup)).ok()).unwrap_or(0)
}

/// Without a generator to ask, they are the command with one of its numbers at 0 or 1. An id that
/// took many commands to make can then give way to one that is there from the start.
fn simpler_commands(
    game: &dyn AnyGame,
    command: &Packed,
    packer: &mut Packer,
) -> Result<Vec<Packed>> {
    if let Some(generator) = game.generator() {
        return generator.simpler_commands(command, packer);
    }
    let Some(game) = game.for_fuzzer() else { return Ok(Vec::new()) };
    let (mut outline, mut simpler) = (game.outline(Stored::Commands, command)?, Vec::new());
    for at in 0..outline.len() {
        let Form::Int(number) = outline[at].form else { continue };
        if simpler.len() >= MOST_SIMPLER {
            break;
        }
        for smaller in [0, 1].into_iter().filter(|it| *it < number.saturating_abs()) {
            outline[at].form = Form::Int(smaller);
            // Its type may not take that number.
            simpler.extend(game.pack(Stored::Commands, &outline, packer).ok());
        }
        outline[at].form = Form::Int(number);
    }
    Ok(simpler)
}

fn apply(
    game: &dyn AnyGame,
    best: &AnyCase,
    Edit { kind, size: Reverse(size), at }: Edit,
) -> Result<Option<AnyCase>> {
    let mut case = best.clone();
    match (kind, game.generator()) {
        (Kind::Shorten, _) => {
            case.ticks -= size as u32;
            case.commands.retain(|(tick, _)| *tick <= case.ticks);
        }
        (Kind::RemoveCommands, _) => {
            drop(case.commands.drain(at..(at + size).min(case.commands.len())))
        }
        (Kind::Hasten, _) => {
            case.commands[at..].iter_mut().for_each(|(tick, _)| *tick -= size as u32)
        }
        (Kind::RemoveParts, Some(generator)) => {
            let count = generator.part_count(&case.setup)?;
            case = generator.remove_parts(&case, at..(at + size).min(count))?;
            return Ok((generator.part_count(&case.setup)? < count).then_some(case));
        }
        (Kind::Simplify, _) => {
            let simpler = simpler_commands(game, &case.commands[at].1, &mut case.packer)?;
            let Some(simpler) = simpler.into_iter().nth_back(size - 1) else { return Ok(None) };
            case.commands[at].1 = simpler;
        }
        (Kind::RemoveParts, None) => return Ok(None),
    }
    Ok(Some(case))
}
