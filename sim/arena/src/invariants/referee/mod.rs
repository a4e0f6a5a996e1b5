//! Works out what each stage owes by the rule book, with the same dice, and compares each event and
//! the state with that. So a rule is broken as much by what does not happen as by what does.
//!
//! It tries every fighter and every wall, and uses neither the stages nor their indexes.

mod aiming;
mod blows;
mod enemies;
mod flights;
mod inputs;
mod motion;

use std::slice::Iter;

use reenact::scenario::same_name;
use reenact::{Findings, Stepped};
use reenact_math::{Angle, Ticks};

use super::{AIM, BLOWS, DEATH, ENEMIES, FLIGHTS, INPUTS, MOTION, MOVES, RING, UPKEEP, row};
use crate::{Arena, EntityId, Event, Fighter, FighterId, Guard, MoveId, Setup, State};

/// A match of more fighters than this is refereed on one tick of each period.
const SMALL: usize = 16;
const PERIOD: u32 = 37;

/// The state after each stage of a tick that is refereed.
#[derive(Default)]
pub(super) struct Snapshots {
    taken: Vec<State>,
    count: usize,
    ticks: u32,
}

struct Referee<'a> {
    setup: &'a Setup,
    due: State,
    events: Iter<'a, Event>,
    /// The one that the present stage stands for.
    invariant: &'static str,
    findings: &'a mut Findings,
}

type Stage<'a> = &'a dyn Fn(&mut Referee<'_>);

impl Snapshots {
    pub fn take(&mut self, state: &State) {
        if state.fighters.len() <= SMALL || self.ticks.is_multiple_of(PERIOD) {
            match self.taken.get_mut(self.count) {
                Some(old) => old.clone_from(state),
                None => self.taken.push(state.clone()),
            }
            self.count += 1;
        }
    }

    pub fn check(&mut self, before: &State, tick: &Stepped<'_, Arena>, findings: &mut Findings) {
        self.ticks = tick.tick;
        let taken = &self.taken[..std::mem::take(&mut self.count)];
        if taken.is_empty() {
            return;
        }
        let (due, events) = (before.clone(), tick.events.iter());
        let mut referee = Referee { setup: tick.setup, due, events, invariant: DEATH, findings };
        let stages: [(_, Stage<'_>); 12] = [
            (DEATH, &|it| it.announce_deaths()),
            (INPUTS, &|it| it.take_inputs(tick.commands)),
            (RING, &|it| it.share_rings()),
            (ENEMIES, &|it| it.play_enemies()),
            (MOVES, &|it| it.advance_moves()),
            (MOTION, &|it| it.move_bodies()),
            (FLIGHTS, &|it| it.fly()),
            (BLOWS, &|it| it.touch()),
            (FLIGHTS, &|it| it.end_flights()),
            (UPKEEP, &|it| it.keep_up()),
            (DEATH, &|it| it.remove_bodies()),
            (AIM, &|it| it.keep_locks()),
        ];
        for (((invariant, stage), real), name) in stages.into_iter().zip(taken).zip(tick.stages) {
            referee.invariant = invariant;
            stage(&mut referee);
            if *real != referee.due {
                return referee.name_difference(name, real);
            }
        }
        if let Some(extra) = referee.events.next() {
            referee.findings.broken(MOVES, [], format!("{extra:?} is not due"));
        }
    }
}

/// Counts a timer down, and says whether it has run out.
fn count_down(timer: &mut Ticks) -> bool {
    timer.0 = timer.0.saturating_sub(1);
    timer.0 == 0
}

impl Referee<'_> {
    fn expect(&mut self, due: Event) {
        let real = self.events.next();
        if real != Some(&due) {
            self.findings.broken(self.invariant, [], format!("{due:?} is due, and not {real:?}"));
        }
    }

    fn name_difference(&mut self, stage: &str, real: &State) {
        let rest = |it: &State| format!("{:?}", State { fighters: Vec::new(), ..it.clone() });
        let (who, real, due) =
            match real.fighters.iter().zip(&self.due.fighters).find(|it| it.0 != it.1) {
                Some((real, due)) => (Some(row(due.id)), format!("{real:?}"), format!("{due:?}")),
                None => (None, rest(real), rest(&self.due)),
            };
        let mut fields = real.split(", ").zip(due.split(", "));
        let (real, due) = fields.find(|it| it.0 != it.1).unwrap_or((&real, &due));
        self.findings.broken(
            self.invariant,
            who,
            format!("after `{stage}` there is `{real}`, and `{due}` is due"),
        );
    }

    fn everyone(&self) -> impl Iterator<Item = FighterId> + use<> {
        (0..self.due.fighters.len()).map(FighterId::at)
    }

    fn living(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.due.fighters.iter().filter(|it| it.health > 0)
    }

    fn is_played_by_rules(&self, who: FighterId) -> bool {
        self.setup.fighters[who.index()].ai
    }

    fn direction(&self, from: FighterId, to: FighterId) -> Angle {
        Angle::of(self.due[to].at - self.due[from].at)
    }

    fn named(&self, name: &str) -> MoveId {
        let names = || self.setup.content.moves.0.iter().map(|it| &it.name);
        let found = names()
            .position(|it| it == name)
            .or_else(|| names().position(|it| same_name(it, name)));
        MoveId::at(found.expect("the game took it"))
    }

    /// The left hand's, the right's or the kind's.
    fn guard_of(&self, who: FighterId) -> Option<Guard> {
        let [right, left] =
            self.due[who].hands.map(|it| self.setup.content.weapons[it?.index()].guard);
        left.or(right).or(self.setup.kind(who).guard)
    }

    fn new_id(&mut self) -> EntityId {
        let id = self.due.next_id;
        self.due.next_id = EntityId(id.0.wrapping_add(1));
        id
    }
}
