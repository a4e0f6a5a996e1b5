//! Decides the commands of one case, tick by tick.
//!
//! Each case draws its own mix: an old match's commands with some dropped, repeated, moved or
//! changed; new commands, few or many; a handful given again and again; or the generator's driver.

use std::collections::VecDeque;

use super::chance::{Chance, HashedMap, mix};
use super::commands::{Command, Material};
use super::history::{Given, History, Spot};
use super::lookout::Lookout;
use super::refusals::{Answers, Refusals, circumstances};
use super::scanner::Scanner;
use crate::encoding::{Packed, Packer};
use crate::error::Result;
use crate::game::Pace;
use crate::simulation::outline::children;
use crate::simulation::{Form, FuzzedGame, Node, Stored};

const FIRST_EXAMPLES: usize = 8;
/// How many commands are made in search of one that will be obeyed, and with how many sets of ids.
const MOST_DRAFTS: usize = 4;
const MOST_IDS_PER_DRAFT: usize = 5;
/// The chance of being obeyed that a new command must have, and an old one that is given with others.
const LEAST_CHANCE_OF_NEW: f32 = 0.45;
const LEAST_CHANCE_OF_OLD: f32 = 0.3;

pub(super) struct Improviser<'a> {
    game: &'a dyn FuzzedGame,
    material: Material,
    /// Old commands that are yet to be given, by tick.
    script: VecDeque<(u32, &'a Packed)>,
    /// One in this many of those is changed, or none if it is 0.
    change_every: usize,
    /// New commands in 64 ticks.
    rate: usize,
    most_per_tick: usize,
    /// The commands that this case gives again and again, and how many of them it wants.
    habits: (Vec<Command>, usize),
    /// The new commands of the last tick.
    made: Vec<Command>,
    refusals: &'a Refusals,
    /// Stands for the match's setup.
    setup: u64,
    /// Of the last tick's first command. The others met a state that it may have changed.
    circumstances: Vec<u64>,
    pub(super) answers: Answers,
    /// Whether the game obeyed each command, by its hash, the last time that this case gave it.
    last_answers: HashedMap<bool>,
}

impl<'a> Improviser<'a> {
    /// One that gives nothing.
    pub(super) fn new(
        game: &'a dyn FuzzedGame,
        refusals: &'a Refusals,
        setup: u64,
        chance: Chance,
    ) -> Self {
        Self {
            game,
            material: Material::new(chance),
            script: VecDeque::new(),
            change_every: 0,
            rate: 0,
            most_per_tick: usize::MAX,
            habits: (Vec::new(), 0),
            made: Vec::new(),
            refusals,
            setup,
            circumstances: Vec::new(),
            answers: Answers::default(),
            last_answers: HashedMap::default(),
        }
    }

    /// Gives exactly these commands.
    pub(super) fn follow(&mut self, given: impl IntoIterator<Item = &'a Given>) {
        self.script = given.into_iter().map(|it| (it.tick, &it.commands)).collect();
    }

    /// Draws a mix for the `ticks` ticks after `spot`. With `repeat_until`, that is the commands
    /// which led from there to this later spot, and some new ones.
    pub(super) fn prepare(
        &mut self,
        history: &'a History,
        spot: Spot,
        repeat_until: Option<Spot>,
        ticks: u32,
        pace: Pace,
    ) -> Result<()> {
        let chance = &mut self.material.chance;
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
        self.habits.1 = chance.among([0, 0, 0, 1, 2, 3, 5]);
        if let Some(end) = repeat_until {
            // The same commands lead to the same event, unless the new ones get in the way.
            let new_commands = chance.any_size(63) as usize;
            (self.rate, self.habits.1) = ((64 * new_commands).div_ceil(ticks as usize).min(256), 0);
            self.follow(history.given_between(spot.tick, end));
        }
        if self.refusals.takes_one_at_a_time() && !self.material.chance.one_in(16) {
            (self.rate, self.most_per_tick) = (self.rate.div_ceil(2).min(64), 1);
        }
        for _ in 0..if self.rate > 0 { FIRST_EXAMPLES } else { 0 } {
            let chance = &mut self.material.chance;
            let near = match chance.one_in(2) {
                true => history.back_from(spot, chance.any_size(256)),
                false => any_spot(history, spot, chance),
            };
            let given = &history.segments[near.segment].given;
            if let Some(given) = (0..4).find_map(|_| chance.pick(given).filter(|it| it.is_obeyed)) {
                let list = self.game.outline(Stored::Commands, &given.commands)?;
                children(&list).take(4).for_each(|command| self.material.add_example(command));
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
        std::mem::swap(state, &mut self.material.state);
        let commands = self.compose(tick, scanner, packer);
        std::mem::swap(state, &mut self.material.state);
        commands
    }

    fn compose(
        &mut self,
        tick: u32,
        scanner: &Scanner<'_>,
        packer: &mut Packer,
    ) -> Result<Option<Packed>> {
        self.made.clear();
        let chance = &mut self.material.chance;
        for _ in 0..(self.rate + chance.below(64)) / 64 {
            let command = self.likely_command(scanner);
            self.made.extend(command);
        }
        while let Some(&(_, old)) = self.script.front().filter(|(at, _)| *at <= tick) {
            self.script.pop_front();
            let is_changed =
                self.change_every > 0 && self.material.chance.one_in(self.change_every);
            let is_alone = self.made.is_empty() && self.script.front().is_none_or(|it| it.0 > tick);
            if is_alone && !is_changed {
                return Ok(Some(old.clone()));
            }
            let list = self.game.outline(Stored::Commands, old)?;
            let changed = is_changed.then(|| self.material.chance.below(list[0].child_count()));
            for (index, command) in children(&list).map(<[Node]>::to_vec).enumerate() {
                let command = match changed == Some(index) {
                    true => self.material.changed(self.game, command),
                    false => Some(command),
                };
                let likely =
                    command.filter(|it| self.chance_of_obeying(it, scanner) > LEAST_CHANCE_OF_OLD);
                self.made.extend(likely);
            }
        }
        self.made.truncate(self.most_per_tick);
        let Some(first) = self.made.first() else { return Ok(None) };
        circumstances(first, scanner, self.setup, &mut self.circumstances);
        add_last_answer(first, &self.last_answers, &mut self.circumstances);
        let mut list = vec![Node::new("", Form::List(self.made.len()))];
        list.extend(self.made.iter().flatten().cloned());
        // A type may refuse to read what it wrote, and then there is no such command.
        Ok(self.game.pack(Stored::Commands, &list, packer).ok())
    }

    /// Hears how many of the last tick's commands the game refused, and says how many it made.
    pub(super) fn hear(&mut self, refusals: u32) -> u64 {
        if !self.made.is_empty() && (refusals == 0 || refusals as usize >= self.made.len()) {
            self.answers.add(&self.circumstances, refusals == 0);
            self.last_answers.insert(hash_of(&self.made[0]), refusals == 0);
        }
        let followers = self.made.len().saturating_sub(1) as u32;
        self.answers.followers[0] += followers;
        self.answers.followers[1] += followers.saturating_sub(refusals);
        if refusals == 0 {
            self.made.iter().for_each(|command| self.material.add_example(command));
        } else if refusals as usize >= self.made.len() && self.material.chance.one_in(2) {
            self.habits.0.retain(|habit| !self.made.contains(habit));
        }
        self.made.len() as u64
    }

    fn likely_command(&mut self, scanner: &Scanner<'_>) -> Option<Command> {
        // A few commands pass regardless, as refusing has bugs too, and what was learnt may be wrong.
        let is_any = self.material.chance.one_in(16);
        for _ in 0..MOST_DRAFTS {
            let mut command = self.new_command()?;
            for _ in 0..MOST_IDS_PER_DRAFT {
                if is_any || self.chance_of_obeying(&command, scanner) > LEAST_CHANCE_OF_NEW {
                    return Some(command);
                } else if self.material.change_an_id(&mut command).is_none() {
                    break;
                }
            }
        }
        // Habits that are no longer obeyed make way for others.
        self.habits.0.pop();
        None
    }

    fn chance_of_obeying(&mut self, command: &[Node], scanner: &Scanner<'_>) -> f32 {
        circumstances(command, scanner, self.setup, &mut self.circumstances);
        add_last_answer(command, &self.last_answers, &mut self.circumstances);
        self.refusals.chance_of_obeying(&self.circumstances)
    }

    fn new_command(&mut self) -> Option<Command> {
        let (habits, wanted) = &mut self.habits;
        if *wanted == 0 || self.material.chance.one_in(8) {
            return self.material.any_command(self.game);
        } else if habits.len() < *wanted {
            habits.push(self.material.any_command(self.game)?);
            return habits.last().cloned();
        }
        self.material.chance.pick(habits).cloned()
    }
}

/// What the game said to the very same command tells of what the search cannot see, such as a wall.
fn add_last_answer(command: &[Node], answers: &HashedMap<bool>, circumstances: &mut Vec<u64>) {
    let (variant, answer) = (circumstances[0], answers.get(&hash_of(command)));
    circumstances.extend(answer.map(|is_obeyed| mix(!variant, (*is_obeyed).into())));
}

fn hash_of(command: &[Node]) -> u64 {
    command.iter().fold(0, |hash, node| match node.form {
        Form::Int(int) => mix(hash, int as u64),
        Form::Variant(index) => mix(hash, index.into()),
        Form::Bool(flag) => mix(hash, flag.into()),
        _ => hash,
    })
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
