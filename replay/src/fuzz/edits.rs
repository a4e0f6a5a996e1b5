//! The ways to make a case smaller, tried from the boldest down until none helps.

use std::cmp::Reverse;

use crate::panics::catch;
use crate::{Case, Game, Kit};

/// Ends the search even if a game's "simpler" commands go round in a circle.
const MAX_ACCEPTED: usize = 100_000;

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
    /// The tick that the case starts at. Parts stay if that is from a saved state.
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
    pub(super) fn offer<G: Game>(&mut self, kit: &Kit<G>, best: &Case<G>) -> Option<Case<G>> {
        while self.accepted < MAX_ACCEPTED {
            if self.pending.is_empty() && std::mem::take(&mut self.progressed) {
                self.pending = self.list(kit, best);
            }
            let edit = self.pending.pop()?;
            self.offered = Some(edit);
            // A hook that cannot cope with an edit only costs that edit.
            if let Ok(Some(case)) = catch(|| apply(kit, best, edit)) {
                return Some(case);
            }
        }
        None
    }

    /// The last offer still failed, and is now `best`.
    pub(super) fn accept<G: Game>(&mut self, kit: &Kit<G>, best: &Case<G>) {
        self.pending = self.list(kit, best);
        self.pending.retain(|edit| Some(*edit) >= self.offered);
        self.progressed = true;
        self.accepted += 1;
    }

    fn list<G: Game>(&self, kit: &Kit<G>, case: &Case<G>) -> Vec<Edit> {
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
        let hooks = kit.generator.as_ref();
        let parts = hooks.filter(|_| !restored).map_or(0, |hooks| (hooks.part_count)(&case.setup));
        for (kind, count) in
            [(Kind::RemoveCommands, case.commands.len()), (Kind::RemoveParts, parts)]
        {
            for size in sizes(count.next_power_of_two()) {
                (0..count).step_by(size).for_each(|at| add(kind, size, at));
            }
        }
        let mut earliest = start_tick.saturating_add(1);
        for (at, (tick, command)) in case.commands.iter().enumerate() {
            let simpler = hooks.map_or(0, |hooks| (hooks.simpler_commands)(command).len());
            (1..=simpler).for_each(|size| add(Kind::Simplify, size, at));
            sizes(tick.saturating_sub(earliest) as usize)
                .for_each(|size| add(Kind::Hasten, size, at));
            earliest = *tick;
        }
        edits.sort_unstable_by_key(|edit| Reverse(*edit));
        edits
    }
}

fn apply<G: Game>(
    kit: &Kit<G>,
    best: &Case<G>,
    Edit { kind, size: Reverse(size), at }: Edit,
) -> Option<Case<G>> {
    let mut case = best.copy().ok()?;
    let hooks = kit.generator.as_ref();
    match kind {
        Kind::Shorten => {
            case.ticks -= size as u32;
            case.commands.retain(|(tick, _)| *tick <= case.ticks);
        }
        Kind::RemoveCommands => drop(case.commands.drain(at..(at + size).min(case.commands.len()))),
        Kind::RemoveParts => {
            let hooks = hooks?;
            let count = (hooks.part_count)(&case.setup);
            (hooks.remove_parts)(&mut case, at..(at + size).min(count));
            if (hooks.part_count)(&case.setup) >= count {
                return None;
            }
        }
        Kind::Simplify => {
            case.commands[at].1 =
                (hooks?.simpler_commands)(&case.commands[at].1).into_iter().nth_back(size - 1)?;
        }
        Kind::Hasten => case.commands[at..].iter_mut().for_each(|(tick, _)| *tick -= size as u32),
    }
    Some(case)
}
