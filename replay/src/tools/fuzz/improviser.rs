//! Decides the commands of one case, tick by tick.
//!
//! Each case draws its own mix: an old match's commands with some dropped, repeated, moved or
//! changed, and new commands from the drafter, few or many.

use std::collections::VecDeque;

use super::chance::Chance;
use super::commands::Command;
use super::drafter::Drafter;
use super::history::{Given, History, Spot};
use super::lookout::Lookout;
use super::scanner::Scanner;
use crate::encoding::{Packed, Packer};
use crate::error::Result;
use crate::game::Pace;
use crate::simulation::outline::children;
use crate::simulation::{Form, Node, Stored};

const FIRST_EXAMPLES: usize = 8;

pub(super) struct Improviser<'a> {
    pub(super) drafter: Drafter<'a>,
    /// Old commands that are yet to be given, by tick.
    script: VecDeque<(u32, &'a Packed)>,
    /// One in this many of those is changed, or none if it is 0.
    change_every: usize,
    /// New commands in 64 ticks.
    rate: usize,
    most_per_tick: usize,
    /// The new commands of the last tick.
    made: Vec<Command>,
}

impl<'a> Improviser<'a> {
    /// One that gives nothing.
    pub(super) fn new(drafter: Drafter<'a>) -> Self {
        let (script, made) = Default::default();
        Self { drafter, script, change_every: 0, rate: 0, most_per_tick: usize::MAX, made }
    }

    /// Gives exactly these commands.
    pub(super) fn follow(&mut self, given: impl IntoIterator<Item = &'a Given>) {
        self.script = given.into_iter().map(|it| (it.tick, &it.commands)).collect();
    }

    /// Draws a mix for the `ticks` ticks after `spot`. With `repeat_until`, that is the commands
    /// which led from there to this later spot, and some new ones.
    pub(super) fn prepare(
        &mut self,
        spot: Spot,
        repeat_until: Option<Spot>,
        ticks: u32,
        pace: Pace,
    ) -> Result<()> {
        let (archive, chance) = (self.drafter.archive, &mut self.drafter.material.chance);
        let history = &archive.history;
        let elsewhere = any_spot(history, spot, chance);
        let source = match chance.below(8) {
            _ if repeat_until.is_some() => None,
            0..=2 => None,
            3 | 4 => Some(spot),
            // What led here may lead further.
            5 | 6 => Some(history.back_from(spot, chance.any_size(ticks))),
            _ => Some(elsewhere),
        };
        if let Some(source) = source {
            let old = history.given_after(source).map(|it| (it.tick - source.tick, &it.commands));
            let old = old.take_while(|(offset, _)| *offset <= ticks);
            let mut script: Vec<_> =
                old.map(|(at, it)| (spot.tick.saturating_add(at), it)).collect();
            for _ in 0..chance.below(4) {
                rearrange(&mut script, spot.tick, chance);
            }
            (self.script, self.change_every) = (script.into(), chance.among([0, 2, 4, 16]));
        }
        self.rate = match (pace, self.script.is_empty()) {
            (Pace::Turns, true) => chance.among([64, 128, 128, 192]),
            (Pace::Turns, false) => chance.among([8, 48, 128]),
            (_, true) => chance.among([4, 32, 96, 192, 384, 384]),
            (_, false) => chance.among([4, 32, 128]),
        };
        if let Some(end) = repeat_until {
            // The same commands lead to the same event, unless the new ones get in the way.
            let new_commands = chance.any_size(63) as usize;
            self.rate = (64 * new_commands).div_ceil(ticks as usize).min(256);
            self.follow(history.given_between(spot.tick, end));
        }
        if archive.refusals.takes_one_at_a_time() && !self.drafter.material.chance.one_in(16) {
            (self.rate, self.most_per_tick) = (self.rate.div_ceil(2).min(64), 1);
        }
        for _ in 0..if self.rate > 0 { FIRST_EXAMPLES } else { 0 } {
            let chance = &mut self.drafter.material.chance;
            let near = match chance.one_in(2) {
                true => history.back_from(spot, chance.any_size(256)),
                false => any_spot(history, spot, chance),
            };
            let given = &history.segments[near.segment].given;
            if let Some(given) = (0..4).find_map(|_| chance.pick(given).filter(|it| it.is_obeyed)) {
                let list = self.drafter.game.outline(Stored::Commands, &given.commands)?;
                children(&list)
                    .take(4)
                    .for_each(|command| self.drafter.material.add_example(command));
            }
        }
        Ok(())
    }

    /// The commands of `tick`, which follows the last one that was asked for.
    pub(super) fn next(
        &mut self,
        tick: u32,
        Lookout { state, scanner, .. }: &mut Lookout<'_>,
        packer: &mut Packer,
    ) -> Result<Option<Packed>> {
        std::mem::swap(state, &mut self.drafter.material.state);
        let commands = self.compose(tick, scanner, packer);
        std::mem::swap(state, &mut self.drafter.material.state);
        commands
    }

    fn compose(
        &mut self,
        tick: u32,
        scanner: &Scanner<'_>,
        packer: &mut Packer,
    ) -> Result<Option<Packed>> {
        self.made.clear();
        let chance = &mut self.drafter.material.chance;
        for _ in 0..(self.rate + chance.below(64)) / 64 {
            let command = self.drafter.new_command(scanner);
            self.made.extend(command);
        }
        while let Some(&(_, old)) = self.script.front().filter(|(at, _)| *at <= tick) {
            self.script.pop_front();
            let is_changed =
                self.change_every > 0 && self.drafter.material.chance.one_in(self.change_every);
            let is_alone = self.made.is_empty() && self.script.front().is_none_or(|it| it.0 > tick);
            if is_alone && !is_changed {
                return Ok(Some(old.clone()));
            }
            let list = self.drafter.game.outline(Stored::Commands, old)?;
            let changed =
                is_changed.then(|| self.drafter.material.chance.below(list[0].child_count()));
            for (index, command) in children(&list).map(<[Node]>::to_vec).enumerate() {
                let command = match changed == Some(index) {
                    true => self.drafter.material.changed(self.drafter.game, command),
                    false => Some(command),
                };
                self.made.extend(command.filter(|it| self.drafter.is_worth_repeating(it, scanner)));
            }
        }
        self.made.truncate(self.most_per_tick);
        if self.made.is_empty() {
            return Ok(None);
        }
        let mut list = vec![Node::new("", Form::List(self.made.len()))];
        list.extend(self.made.iter().flatten().cloned());
        // A type may refuse to read what it wrote, and then there is no such command.
        let packed = self.drafter.game.pack(Stored::Commands, &list, packer).ok();
        match packed {
            Some(_) => self.drafter.ask(&self.made, scanner),
            None => self.made.clear(),
        }
        Ok(packed)
    }

    /// Hears how many of the last tick's commands the game refused, and says how many it made.
    pub(super) fn hear(&mut self, refusals: u32) -> u64 {
        self.drafter.hear(&self.made, refusals);
        self.made.len() as u64
    }
}

/// The start of some segment, mostly one of the first match from the same setup as `spot`.
fn any_spot(history: &History, spot: Spot, chance: &mut Chance) -> Spot {
    let all = 0..history.segments.len();
    let among = if chance.one_in(4) { &all } else { &history.root_of(spot).segments };
    let segment = among.start + chance.below(among.len());
    Spot { segment, tick: history.segments[segment].after }
}

/// Drops, repeats or moves a run of commands, or brings all that follow it forward.
fn rearrange(script: &mut Vec<(u32, &Packed)>, after: u32, chance: &mut Chance) {
    let Some(&(last, _)) = script.last() else { return };
    let first = chance.below(script.len());
    let run = first..first + chance.any_size((script.len() - first) as u32) as usize;
    let (ticks, earliest) = (chance.any_size(last - after), after.saturating_add(1));
    let later = |(tick, commands): &(u32, _)| (tick.saturating_add(ticks), *commands);
    let sooner = |it: &mut (u32, _)| it.0 = it.0.saturating_sub(ticks).max(earliest);
    match chance.below(5) {
        0 => drop(script.drain(run)),
        1 => script.extend(script[run].iter().map(later).collect::<Vec<_>>()),
        2 => script[run].iter_mut().for_each(|it| *it = later(it)),
        3 => script[run].iter_mut().for_each(sooner),
        _ => script[first..].iter_mut().for_each(sooner),
    }
    script.sort_by_key(|(tick, _)| *tick);
}
