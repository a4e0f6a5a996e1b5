//! Compares two recordings of one match. The game is needed only to say which of them went wrong.

use super::examine::{Effort, Examined, examine, unsteady_report};
use super::local::Manner;
use super::prelude::{Origin, Prelude, under};
use super::run::{Script, Seen, state_of};
use super::verify::{note_healing, show_states};
use crate::diff::Diff;
use crate::{
    AnyGame, CommandPair, Culprit, Ending, Error, Packed, Replay, Report, Result, Tick, Value,
    Verdict,
};

const SIDES: [&str; 2] = ["left", "right"];
/// How far to look for a command that one peer got late.
const LATE_TICKS: usize = 600;

/// Where two recordings part, over the ticks that both have.
#[derive(Default)]
struct Walked {
    first_state: Option<u32>,
    /// Only if no state differed before it.
    first_commands: Option<(u32, CommandPair)>,
    healed_at: Option<u32>,
}

/// Finds the first tick at which two recordings differ, and what can be said of the cause.
pub fn bisect(left: &Replay, right: &Replay, game: Option<&dyn AnyGame>) -> Result<Report> {
    left.clone().undamaged().and(right.clone().undamaged())?;
    let (a, b) = (left.header(), right.header());
    if let Some(prelude) = Prelude::of_games(&a.game, &b.game, SIDES) {
        return Ok(prelude.report(None));
    }
    let prelude = Prelude::of_rules(a.rules_version, b.rules_version, SIDES)
        .or(Prelude::of_setups(Origin::Setup, left.setup(), right.setup(), SIDES)?)
        .or(Prelude::of_assets(&a.assets, &b.assets, SIDES));
    let (first, last) =
        (a.start_tick.max(b.start_tick), confirmed_tick(left).min(confirmed_tick(right)));
    if first > last {
        let span = |replay: &Replay| format!("{} to {}", replay.start_tick(), replay.last_tick());
        let apart =
            format!("they share no tick: one has {}, the other {}", span(left), span(right));
        return prelude.map(|prelude| prelude.report(None)).ok_or(Error::Invalid(apart));
    }

    let walked = walk(left, right, first, last)?;
    if let Some(prelude) = prelude {
        let tick = walked.first_commands.map(|(tick, _)| tick).or(walked.first_state);
        let mut report = prelude.report(tick);
        if tick.is_none() {
            report.note(format!("All the same, ticks {first} to {last} agree."));
        } else if let (Some(tick), true) = (walked.first_state, report.differences.is_empty()) {
            compare_states([left, right], tick, last, None, &mut report)?;
        }
        return Ok(report.then("info {other}"));
    }
    if let Some((tick, commands)) = walked.first_commands {
        return commands_report([left, right], tick, commands, walked.first_state);
    }
    let Some(tick) = walked.first_state else {
        return Ok(agreement_report([left, right], first, last));
    };

    let summary = format!("the states differ from tick {tick}, after the same commands");
    let mut report = Report::at(Verdict::Diverged, tick, summary).then("audit {file}");
    if tick == first && (a.restored || b.restored) {
        report.summary =
            format!("the states already differ at tick {tick}, the first that both files have");
    }
    let game = game.filter(|game| game.name() == a.game);
    let mut stand_in = None;
    match game.map(|game| replay_both(game, [left, right], tick, &mut report)) {
        Some(Ok(Replayed::Explained(explained))) => return Ok(*explained),
        Some(Ok(Replayed::Follows(file))) => stand_in = game.map(|game| (game, file)),
        Some(Ok(Replayed::Neither)) => {}
        Some(Err(error @ (Error::Damaged { .. } | Error::Io(_)))) => return Err(error),
        Some(Err(error)) => report.note(format!("This build cannot replay them: {error}.")),
        None => report.note(
            "A build that has this game could replay both, and say which of them went wrong.",
        ),
    }
    compare_states([left, right], tick, last, stand_in, &mut report)?;
    note_healing(&mut report, walked.healed_at);
    Ok(report)
}

/// The last tick that is not a rollback game's guess.
fn confirmed_tick(replay: &Replay) -> u32 {
    match replay.ending() {
        Ending::Unfinished { confirmed_tick, .. } => *confirmed_tick,
        _ => replay.last_tick(),
    }
}

/// Compares every tick in order. Lone hashes cannot be bisected, as a difference can heal, and
/// the files' chains cannot, as a late joiner's starts elsewhere.
fn walk(left: &Replay, right: &Replay, first: u32, last: u32) -> Result<Walked> {
    let mut walked = Walked::default();
    if left.hash_at(first)? != right.hash_at(first)? {
        walked.first_state = Some(first);
    }
    for (a, b) in
        left.ticks_after(first).zip(right.ticks_after(first)).take((last - first) as usize)
    {
        let (a, b) = (a?, b?);
        if walked.first_state.is_none()
            && walked.first_commands.is_none()
            && a.commands != b.commands
        {
            // Unequal bytes or shapes can still be the same commands, from builds of two ages.
            let pair = CommandPair { left: a.command_values()?, right: b.command_values()? };
            let diff = diff_commands(&pair);
            if !diff.is_empty() && !diff.is_only_map_order() {
                walked.first_commands = Some((a.number, pair));
            }
        }
        if a.hash != b.hash {
            walked.first_state.get_or_insert(a.number);
            walked.healed_at = None;
        } else if walked.first_state.is_some() {
            walked.healed_at.get_or_insert(a.number);
        }
    }
    Ok(walked)
}

fn diff_commands(pair: &CommandPair) -> Diff {
    let list = |commands: &[Value]| under("commands", Value::List(commands.to_vec()));
    Diff::new(&list(&pair.left), &list(&pair.right))
}

fn commands_report(
    files: [&Replay; 2],
    tick: u32,
    pair: CommandPair,
    first_state: Option<u32>,
) -> Result<Report> {
    let summary = format!(
        "the two were given different commands at tick {tick}, so look at the netcode, not the rules"
    );
    let mut report = Report::at(Verdict::CommandsDiffer, tick, summary).then("export {other}");
    report.show(diff_commands(&pair), SIDES);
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
                let (side, late) = (SIDES[lacking], there.number - tick);
                report.note(format!(
                    "The {side} file has that command at tick {}, {late} late.",
                    there.number
                ));
                break;
            }
        }
    }
    report.note(match first_state {
        Some(tick) => format!("The states differ from tick {tick}."),
        None => "The states never differ.".to_owned(),
    });
    report.commands = Some(pair);
    Ok(report)
}

fn agreement_report(files: [&Replay; 2], first: u32, last: u32) -> Report {
    let agreed = format!("ticks {first} to {last} have the same commands and hashes");
    let mut report = Report::new(Verdict::InSync, agreed.clone());
    for (file, side) in files.iter().zip(SIDES) {
        match file.ending() {
            Ending::Complete { .. } => {}
            Ending::Unfinished { tick, .. } => {
                let summary = format!("{agreed}, but the {side} game died in tick {tick}");
                report = Report::at(Verdict::Panicked, *tick, summary);
                report.next = Some(
                    if side == SIDES[0] { "verify {file}" } else { "verify {other}" }.to_owned(),
                );
            }
            _ if report.verdict == Verdict::InSync => {
                report = Report::new(
                    Verdict::CutShort,
                    format!("{agreed}, but the {side} file has no ending"),
                );
            }
            _ => {}
        }
    }
    report.ticks = Some(last - first);
    for (file, side) in files.iter().zip(SIDES) {
        if (file.start_tick(), file.last_tick()) != (first, last) {
            let (start, end) = (file.start_tick(), file.last_tick());
            report.note(format!(
                "The {side} file has ticks {start} to {end}; only the shared ones were compared."
            ));
        }
        if let Some(desync) = file.desyncs().first() {
            report.note(format!(
                "The {side} file notes a desync with `{}`; try the other peers' files.",
                desync.peer
            ));
        }
    }
    report
}

enum Replayed {
    Explained(Box<Report>),
    /// This build plays the tick as this file has it.
    Follows(usize),
    Neither,
}

/// Replays up to the first bad tick, to see which file is on the path that this build takes.
fn replay_both(
    game: &dyn AnyGame,
    files: [&Replay; 2],
    tick: u32,
    report: &mut Report,
) -> Result<Replayed> {
    let earlier = usize::from(files[1].start_tick() < files[0].start_tick());
    let script = Script::new(files[earlier]);
    let mut side = game.side(Manner::Plain);
    let stray = script.first_stray(&mut *side, tick)?;
    let (at, seen) = stray.unwrap_or((tick, Seen::State(files[earlier].hash_at(tick)?)));
    if let Examined::Unsteady { tick, probes } =
        examine(&script, &mut *side, at, &seen, Effort::Quick)?
    {
        return Ok(Replayed::Explained(Box::new(unsteady_report(
            &script,
            "this build",
            tick,
            &probes,
        )?)));
    }
    if at < tick {
        report.note(format!(
            "This build leaves both files at tick {at}, so it cannot say which of them went wrong."
        ));
        return Ok(Replayed::Neither);
    }
    for (follows, culprit, placeholder) in
        [(0, Culprit::Right, "{other}"), (1, Culprit::Left, "{file}")]
    {
        if seen == Seen::State(files[follows].hash_at(tick)?) {
            report.culprit = Some(culprit);
            report.summary +=
                &format!(", and it is the {} file that left the replayed path", SIDES[1 - follows]);
            report.note("That peer ran another build, or something changed its state from outside the step.");
            report.next = Some(format!("bisect {placeholder} --against 'THAT-PEERS-BUILD'"));
            return Ok(Replayed::Follows(follows));
        }
    }
    report.culprit = Some(Culprit::Both);
    report.note("This build plays that tick in a third way, so both files left the replayed path.");
    Ok(Replayed::Neither)
}

/// Shows the fields at the first differing tick for which both states can be had. A game that
/// follows one of the files can supply that file's state at any tick.
fn compare_states(
    files: [&Replay; 2],
    tick: u32,
    last: u32,
    mut stand_in: Option<(&dyn AnyGame, usize)>,
    report: &mut Report,
) -> Result<()> {
    let mut candidates: Vec<u32> =
        files.iter().flat_map(|file| file.stored_ticks(tick..=last)).collect();
    candidates.sort_unstable();
    candidates.dedup();
    for at in candidates {
        if files[0].hash_at(at)? == files[1].hash_at(at)? {
            continue;
        }
        let mut states: [Option<Packed>; 2] =
            [files[0].stored_state(at)?, files[1].stored_state(at)?];
        if let Some((game, file)) = stand_in.take_if(|(_, file)| states[*file].is_none()) {
            let mut side = game.side(Manner::Plain);
            if Script::new(files[file]).first_stray(&mut *side, at)?.is_none() {
                states[file] = Some(state_of(&mut *side)?);
            }
        }
        if let [Some(left), Some(right)] = &states {
            show_states(report, at, [left, right], SIDES)?;
            break;
        }
    }
    if report.differences.is_empty() {
        report.note("The files store no states from while they differ, so no fields can be shown.");
    }
    if report.differences.is_empty() || report.differences_tick.is_some() {
        report.note(if files.iter().any(|file| !file.desyncs().is_empty()) {
            format!("Tick {tick} had gone from a recorder's memory when the desync was noticed: send checksums more often, or raise `RecordOptions::recent_states`.")
        } else {
            "Peers that exchange `Recorder::checksum` save the states of the very tick.".to_owned()
        });
    }
    Ok(())
}
