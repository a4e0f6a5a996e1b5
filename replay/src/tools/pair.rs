//! What two recordings of one match show between them.

use crate::diagnosis::report::{CommandPair, Culprit, Report, Verdict};
use crate::diagnosis::{
    Condition, Digested, Divergence, Ended, KnownDifference, Playthrough, Script, Unchecked,
    Witness, compare_outcomes, first_pass, note_damage, note_desyncs,
};
use crate::diff::Diff;
use crate::encoding::StateHash;
use crate::error::Result;
use crate::file::{Ending, Replay, Tick};
use crate::game::Outcome;
use crate::simulation::AnyGame;

pub(super) const SIDES: [&str; 2] = ["left", "right"];
pub(super) const FILES: [&str; 2] = ["the left file", "the right file"];
pub(super) const CULPRITS: [Culprit; 2] = [Culprit::Left, Culprit::Right];
/// How far to look for a command that one peer got late.
const LATE_TICKS: usize = 600;

/// Two recordings, compared over the ticks that both have.
pub(super) struct Pair {
    pub(super) scripts: [Script; 2],
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) first_state: Option<u32>,
    /// Only if no state differed before them.
    pub(super) commands: Option<KnownDifference>,
    healed_at: Option<u32>,
    pub(super) unchecked: Unchecked,
}

impl Pair {
    /// Compares every tick in order. Lone hashes cannot be bisected, as a difference can heal, and
    /// the files' chains cannot, as a late joiner's starts elsewhere.
    pub(super) fn walk(scripts: [Script; 2], game: Option<&dyn AnyGame>) -> Result<Option<Self>> {
        let [left, right] = scripts.each_ref().map(|script| script.replay.clone());
        let first = left.start_tick().max(right.start_tick());
        let last = confirmed_tick(&left).min(confirmed_tick(&right));
        if first > last {
            return Ok(None);
        }
        let mut pair = Self {
            scripts,
            first,
            last,
            first_state: None,
            commands: None,
            healed_at: None,
            unchecked: Unchecked::default(),
        };
        let (script, scheme) = (Script::new(&left, None), right.hash_scheme());
        let has_two_schemes = left.hash_scheme() != scheme;
        let mut link = game
            .filter(|_| has_two_schemes)
            .and_then(|game| Playthrough::start(game, &script, &Condition::Plain).ok());
        // Hashes of two schemes are each compared with those of a run that gives both.
        let mut is_same = |tick: u32, [left, right]: [StateHash; 2]| {
            let Some(play) = &mut link else { return (!has_two_schemes).then_some(left == right) };
            while play.advance(tick).ok()? {}
            let played = play.ask(|run| run.with(|live| live.hash(scheme))).ok()??;
            let follows = [play.whole == Some(left), played == right];
            (play.tick == tick && follows != [false; 2]).then_some(follows == [true; 2])
        };
        pair.compare_states(first, is_same(first, [left.hash_at(first)?, right.hash_at(first)?]))?;
        for (a, b) in
            left.ticks_after(first).zip(right.ticks_after(first)).take((last - first) as usize)
        {
            let (a, b) = (a?, b?);
            if pair.first_state.is_none() && pair.commands.is_none() && a.commands != b.commands {
                let commands =
                    CommandPair { left: a.command_values()?, right: b.command_values()? };
                pair.commands = KnownDifference::of_commands(a.number, commands, SIDES);
            }
            pair.compare_states(a.number, is_same(a.number, [a.hash, b.hash]))?;
        }
        Ok(Some(pair))
    }

    /// `is_same` is `None` where the hashes cannot tell.
    fn compare_states(&mut self, tick: u32, is_same: Option<bool>) -> Result<()> {
        if is_same == Some(true) {
            self.healed_at = self.healed_at.or(self.first_state.map(|_| tick));
            return Ok(());
        }
        self.healed_at = None;
        if self.first_state.is_some() {
            return Ok(());
        }
        self.unchecked.has_two_schemes |= is_same.is_none();
        let is_open = is_same.is_none() || self.scripts[0].mask.is_some();
        match is_open.then(|| self.stored_difference(tick)).transpose()? {
            Some(Stored::Missing) => self.unchecked.add(tick),
            Some(Stored::Same) => {}
            Some(Stored::Different(_)) | None => self.first_state = Some(tick),
        }
        Ok(())
    }

    fn stored_difference(&self, tick: u32) -> Result<Stored> {
        let [left, right] = self.files();
        if [left, right].iter().any(|file| file.stored_ticks(tick..=tick).next().is_none()) {
            return Ok(Stored::Missing);
        }
        let Some(states) = left.stored_state(tick)?.zip(right.stored_state(tick)?) else {
            return Ok(Stored::Missing);
        };
        let [script, other] = &self.scripts;
        let is_same = match script.scheme == other.scheme || script.mask.is_some() {
            true => script.hash_of(&states.0)? == script.hash_of(&states.1)?,
            false => Diff::new(&states.0.value()?, &states.1.value()?).is_empty(),
        };
        Ok(match is_same {
            true => Stored::Same,
            false => Stored::Different(Witness { tick, states: states.into(), names: SIDES }),
        })
    }

    pub(super) fn files(&self) -> [&Replay; 2] {
        self.scripts.each_ref().map(|script| &script.replay)
    }

    /// Adds what the two files show between them.
    pub(super) fn completed<'a>(&self, mut divergence: Divergence<'a>) -> Result<Divergence<'a>> {
        divergence.healed_at = self.healed_at;
        let first = self.first_state.unwrap_or(self.first);
        divergence.digested =
            Digested::of_files(self.files(), first, self.scripts[0].mask.as_ref())?;
        for tick in self.files()[0].stored_ticks(first..=self.last) {
            if let Stored::Different(witness) = self.stored_difference(tick)? {
                divergence.witness = Some(witness);
                break;
            }
        }
        Ok(divergence)
    }

    /// Of files that stop at different ticks, only two winners can be compared.
    pub(super) fn outcomes(&self) -> [Ended; 2] {
        let files = self.files();
        if files[0].last_tick() == files[1].last_tick() {
            return files.map(Ended::of_file);
        }
        files.map(|file| match file.outcome().and_then(|outcome| outcome.winner.clone()) {
            None => Ended::Silently,
            winner => Ended::With(Some(Outcome::new(winner, 0))),
        })
    }

    /// Which file's outcome is not the one that this build gives.
    pub(super) fn who_misjudged(&self, game: &dyn AnyGame) -> Option<Culprit> {
        let is_wrong = |script: &Script| {
            let last = script.replay.last_tick();
            let ended = first_pass(game, script, &Condition::Plain, last, false).ok()?.ended?;
            let is_told = matches!(ended, Ended::With(_));
            is_told.then(|| {
                compare_outcomes(last, [&Ended::of_file(&script.replay), &ended], SIDES).is_some()
            })
        };
        match [is_wrong(&self.scripts[0])?, is_wrong(&self.scripts[1])?] {
            [true, true] => Some(Culprit::Both),
            wrong => wrong.iter().position(|&wrong| wrong).map(|side| CULPRITS[side]),
        }
    }

    /// Adds what only a pair of files can tell.
    pub(super) fn advise(&self, report: &mut Report) -> Result<()> {
        let files = self.files();
        if let (Some(commands), Some(tick), Verdict::CommandsDiffer) =
            (&report.commands, report.tick, report.verdict)
        {
            let late = late_commands(files, tick, commands)?;
            report.notes.splice(..0, late);
            report.next = Some("export {other}".to_owned());
        } else if matches!(report.verdict, Verdict::RulesDiffer | Verdict::SetupDiffers) {
            report.next = Some("info {other}".to_owned());
        } else if let (Verdict::Diverged, Some(tick)) = (report.verdict, report.tick) {
            report.next.get_or_insert("audit {file}".to_owned());
            if report.differences.is_empty() || report.differences_tick.is_some() {
                report.note(match files.iter().any(|file| !file.desyncs().is_empty()) {
                    true => format!("Tick {tick} had gone from a recorder's memory when the desync was noticed: send checksums more often, or raise `RecordOptions::recent_states`."),
                    false => "Peers that exchange `Recorder::checksum` save the states of the very tick.".to_owned(),
                });
            }
        }
        for (file, name) in files.iter().zip(FILES) {
            note_desyncs(report, file, name);
            note_damage(report, file, name);
        }
        Ok(())
    }
}

/// What two files store for one tick.
enum Stored {
    Missing,
    Same,
    Different(Witness),
}

/// The last tick that is not a rollback game's guess.
fn confirmed_tick(replay: &Replay) -> u32 {
    match replay.ending() {
        Ending::Unfinished { confirmed_tick, .. } => *confirmed_tick,
        _ => replay.last_tick(),
    }
}

/// A note for each file that has, at a later tick, a command that it lacks at `tick`.
fn late_commands(files: [&Replay; 2], tick: u32, pair: &CommandPair) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for (own, other, lacking) in [(&pair.left, &pair.right, 1), (&pair.right, &pair.left, 0)] {
        let Some(missing) = own.iter().take(4096).find(|command| !other.contains(command)) else {
            continue;
        };
        // The same command in both files at a later tick is a repeat, not a late arrival.
        let later = files[lacking].ticks_after(tick).zip(files[1 - lacking].ticks_after(tick));
        for (there, here) in later.take(LATE_TICKS) {
            let has =
                |tick: &Tick| tick.command_values().map(|commands| commands.contains(missing));
            let there = there?;
            if has(&there)? && !has(&here?)? {
                let (side, at, late) = (SIDES[lacking], there.number, there.number - tick);
                notes.push(format!("The {side} file has that command at tick {at}, {late} late."));
                break;
            }
        }
    }
    Ok(notes)
}
