//! Makes one case's new commands, mostly such as the game will obey, and notes what it says to them.

use super::archive::Archive;
use super::chance::{Chance, HashedMap, mix};
use super::commands::{Command, Material};
use super::refusals::{Answers, circumstances};
use super::repertoire::Repertoire;
use super::scanner::Scanner;
use crate::simulation::{Form, FuzzedGame, Node};

/// How many commands are made in search of one that will be obeyed, and with how many other ids.
const MOST_DRAFTS: usize = 3;
const MOST_IDS_PER_DRAFT: usize = 5;
/// The chances of being obeyed at which no more ids are tried, a draft is always given, and an
/// old command is given again.
const GOOD_CHANCE: f32 = 0.65;
const FAIR_CHANCE: f32 = 0.55;
const LEAST_CHANCE_OF_OLD: f32 = 0.3;
/// These pass regardless, as refusing has bugs too, and what was learnt may be wrong.
const BLIND_SHARE: f32 = 0.02;
/// A game says only how many commands of a tick it refused, which tells little about many.
const MOST_COMMANDS_PER_ANSWER: usize = 3;

pub(super) struct Drafter<'a> {
    pub(super) game: &'a dyn FuzzedGame,
    pub(super) archive: &'a Archive,
    pub(super) material: Material,
    /// Stands for the match's setup.
    setup: u64,
    /// See [`Repertoire::any_odds`].
    odds: Vec<f32>,
    /// The commands that this case gives again and again, and how many of them it wants.
    habits: (Vec<Command>, usize),
    circumstances: Vec<u64>,
    /// Whether the game obeyed each command, by its hash, the last time that this case gave it.
    last_answers: HashedMap<bool>,
    pub(super) answers: Answers,
    pub(super) repertoire: Repertoire,
}

impl<'a> Drafter<'a> {
    pub(super) fn new(
        game: &'a dyn FuzzedGame,
        archive: &'a Archive,
        setup: u64,
        mut chance: Chance,
    ) -> Self {
        let habits = if chance.one_in(4) { chance.among([1, 2, 3, 5]) } else { 0 };
        Self {
            game,
            archive,
            setup,
            odds: archive.repertoire.any_odds(&mut chance),
            material: Material::new(chance),
            habits: (Vec::new(), habits),
            circumstances: Vec::new(),
            last_answers: HashedMap::default(),
            answers: Answers::default(),
            repertoire: Repertoire::default(),
        }
    }

    pub(super) fn new_command(&mut self, scanner: &Scanner<'_>) -> Option<Command> {
        self.habit(scanner).or_else(|| {
            let command = (0..MOST_DRAFTS).find_map(|_| self.draft(scanner))?;
            if self.habits.0.len() < self.habits.1 {
                self.habits.0.push(command.clone());
            }
            Some(command)
        })
    }

    pub(super) fn is_worth_repeating(&mut self, command: &[Node], scanner: &Scanner<'_>) -> bool {
        self.chance_of_obeying(command, scanner) > LEAST_CHANCE_OF_OLD
    }

    /// Notes the circumstances of the commands that the next step is given.
    pub(super) fn ask(&mut self, commands: &[Command], scanner: &Scanner<'_>) {
        for command in commands.iter().filter(|_| commands.len() <= MOST_COMMANDS_PER_ANSWER) {
            self.describe(command, scanner);
            self.answers.ask(&self.circumstances);
        }
    }

    /// Hears how many of those commands the game refused.
    pub(super) fn hear(&mut self, commands: &[Command], refusals: u32) {
        self.answers.hear(commands.len(), refusals as usize);
        for command in commands.iter().filter(|_| refusals == 0 || commands.len() == 1) {
            self.last_answers.insert(hash_of(command), refusals == 0);
            if refusals == 0 {
                self.material.add_example(command);
                self.repertoire.add_obeyed(command);
            }
        }
    }

    fn habit(&mut self, scanner: &Scanner<'_>) -> Option<Command> {
        let ((habits, wanted), chance) = (&self.habits, &mut self.material.chance);
        if *wanted == 0 || habits.len() < *wanted || chance.one_in(8) {
            return None;
        }
        let index = chance.below(habits.len());
        let habit = habits[index].clone();
        let is_likely = self.is_worth_repeating(&habit, scanner);
        // Habits that are no longer obeyed make way for others.
        if !is_likely && self.material.chance.one_in(4) {
            self.habits.0.swap_remove(index);
        }
        is_likely.then_some(habit)
    }

    /// A command of some verb with the best ids that were tried, unless it is likely to be refused.
    fn draft(&mut self, scanner: &Scanner<'_>) -> Option<Command> {
        let chance = &mut self.material.chance;
        let point = chance.fraction() * self.odds.last().copied().unwrap_or(0.0);
        let verb = self.archive.repertoire.verbs.get(self.odds.partition_point(|it| *it < point));
        let mut command = match verb.filter(|_| !chance.one_in(16)) {
            Some(verb) => self.material.command_of(self.game, verb),
            None => self.material.any_command(self.game),
        }?;
        let mut likelihood = self.chance_of_obeying(&command, scanner);
        for _ in 0..MOST_IDS_PER_DRAFT {
            if likelihood > GOOD_CHANCE {
                break;
            }
            let Some((at, old)) = self.material.change_an_id(&mut command) else { break };
            // Two ids may have to change together, so a change that loses a little stays.
            match self.chance_of_obeying(&command, scanner) {
                now if now >= 0.8 * likelihood => likelihood = now,
                _ => command[at].form = old,
            }
        }
        let odds = likelihood / FAIR_CHANCE;
        let is_given = self.material.chance.fraction() < odds * odds + BLIND_SHARE;
        self.repertoire.add_draft(&command, if is_given { likelihood } else { 0.0 });
        is_given.then_some(command)
    }

    fn chance_of_obeying(&mut self, command: &[Node], scanner: &Scanner<'_>) -> f32 {
        self.describe(command, scanner);
        self.archive.refusals.chance_of_obeying(&self.circumstances)
    }

    fn describe(&mut self, command: &[Node], scanner: &Scanner<'_>) {
        circumstances(command, scanner, self.setup, &mut self.circumstances);
        // What the game said to the very same command tells of what the search cannot see, such as a wall.
        let (verb, answer) = (self.circumstances[0], self.last_answers.get(&hash_of(command)));
        self.circumstances.extend(answer.map(|is_obeyed| mix(!verb, (*is_obeyed).into())));
    }
}

fn hash_of(command: &[Node]) -> u64 {
    command.iter().fold(0, |hash, node| match node.form {
        Form::Int(int) => mix(hash, int as u64),
        Form::Variant(index) => mix(hash, index.into()),
        Form::Bool(flag) => mix(hash, flag.into()),
        _ => hash,
    })
}
