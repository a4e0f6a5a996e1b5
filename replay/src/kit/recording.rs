//! Plays scenarios, and records them or old replays' commands.

use std::collections::BTreeMap;
use std::io::Write;

use super::Kit;
use crate::game::create;
use crate::panics::catch;
use crate::player::begin;
use crate::scenario::{CommandLines, Scenario, Source, Variation};
use crate::{
    Ending, Error, Game, MatchHash, Outcome, Panic, Plan, RecordOptions, Replay, Result, Step, Tick,
};

/// What `record` was asked for.
pub(crate) struct RecordJob<'a> {
    pub(crate) source: &'a Source,
    pub(crate) variation: Variation,
    pub(crate) ticks: Option<u32>,
    /// Played instead of the scenario's bots and orders.
    pub(crate) commands: Option<CommandLines<'a>>,
    pub(crate) options: RecordOptions,
}

/// How a match went.
#[derive(Default)]
pub(crate) struct Played {
    /// The last tick that was finished.
    pub(crate) ticks: u32,
    /// Whether it was decided, rather than out of time.
    pub(crate) over: bool,
    pub(crate) outcome: Option<Outcome>,
    /// Only if it was recorded to its end.
    pub(crate) hash: Option<MatchHash>,
    pub(crate) panic: Option<Panic>,
    /// Given commands whose ticks come after the end.
    pub(crate) unplayed_commands: usize,
    pub(crate) given_commands: usize,
    pub(crate) refusals: u64,
}

/// How a replay's commands play under today's rules.
#[derive(Default)]
pub(crate) struct Rerecorded {
    pub(crate) first_changed_tick: Option<u32>,
    /// The ticks with more refusals than they had.
    pub(crate) newly_refused: Vec<Tick>,
}

impl<G: Game> Kit<G> {
    /// Reads a scenario.
    pub fn load(&self, source: &Source, variation: Variation) -> Result<Scenario<G>> {
        Ok((self.scenario_hooks()?.load)(source, variation)?)
    }

    pub(super) fn play_scenario(&self, source: &Source, variation: Variation) -> Result<Played> {
        let mut plan = self.load(source, variation)?.plan;
        let mut game: G = create(&plan.setup)?;
        drive(&mut plan, &mut game, |game, commands, events| {
            game.step(commands, &mut Step::new(events));
            Ok(())
        })
    }

    pub(super) fn record_scenario(
        &self,
        job: RecordJob<'_>,
        sink: &mut dyn Write,
    ) -> Result<Played> {
        let mut plan = self.load(job.source, job.variation)?.plan;
        plan.ticks = job.ticks.unwrap_or(plan.ticks);
        let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
        if let Some(lines) = job.commands {
            let mut commands = lines.read::<G::Command>()?;
            counts = commands.iter().map(|(tick, commands)| (*tick, commands.len())).collect();
            plan.driver = Box::new(move |_, tick| commands.remove(&tick).unwrap_or_default());
        }
        let mut played = record_plan(&mut plan, job.options, sink)?;
        played.given_commands = counts.values().sum();
        played.unplayed_commands =
            counts.iter().filter(|(tick, _)| **tick > played.ticks).map(|(_, count)| count).sum();
        Ok(played)
    }
}

impl<G: Game> Plan<G> {
    /// Plays the match and returns its replay, in memory. If a step panics, the replay ends with
    /// that tick's commands.
    pub fn record(mut self) -> Result<Replay> {
        let mut bytes = Vec::new();
        record_plan(&mut self, RecordOptions::new(), &mut bytes)?;
        Replay::from_bytes(bytes)
    }
}

fn record_plan<G: Game>(
    plan: &mut Plan<G>,
    options: RecordOptions,
    sink: &mut dyn Write,
) -> Result<Played> {
    let mut game: G = create(&plan.setup)?;
    // With no peers there is no desync to keep states for.
    let mut recorder = options.recent_states(0, 0).start(sink, &plan.setup, &game)?;
    let mut refusals = 0;
    let mut played = drive(plan, &mut game, |game, commands, events| {
        recorder.before_step(commands)?;
        let mut step = Step::new(events);
        game.step(commands, &mut step);
        refusals += u64::from(step.refusals());
        recorder.after_counted_step(game, step.refusals()).map(drop)
    })?;
    played.refusals = refusals;
    match played.panic {
        Some(_) => recorder.abandon()?,
        None => played.hash = Some(recorder.finish(played.outcome.clone())?.hash),
    }
    Ok(played)
}

fn drive<G: Game>(
    plan: &mut Plan<G>,
    game: &mut G,
    mut step: impl FnMut(&mut G, &[G::Command], &mut Vec<G::Event>) -> Result<()>,
) -> Result<Played> {
    let mut played = Played::default();
    let mut events = Vec::new();
    let run = catch(|| -> Result<()> {
        while played.ticks < plan.ticks && !game.is_over() {
            let commands = (plan.driver)(game, played.ticks + 1);
            events.clear();
            step(game, &commands, &mut events)?;
            played.ticks += 1;
        }
        (played.over, played.outcome) = (game.is_over(), game.outcome());
        Ok(())
    });
    match run {
        Ok(result) => result?,
        Err(panic) => played.panic = Some(panic),
    }
    Ok(played)
}

/// Records the replay's commands afresh, a fatal tick's included.
pub(super) fn rerecord<G: Game>(replay: &Replay, sink: &mut dyn Write) -> Result<Rerecorded> {
    let setup: G::Setup = replay.setup().read()?;
    let mut game: G = begin(&setup, replay.start_state()?.as_ref())?;
    let mut recorder = RecordOptions::like(replay.header()).start(sink, &setup, &game)?;
    let mut result = Rerecorded::default();
    if recorder.hash() != replay.header().start_hash {
        result.first_changed_tick = Some(replay.start_tick());
    }
    let mut events = Vec::new();
    let mut play = |number: u32, commands: &[G::Command]| {
        events.clear();
        recorder.before_step(commands)?;
        let mut step = Step::new(&mut events);
        catch(|| game.step(commands, &mut step)).map_err(|panic| {
            Error::Invalid(format!("the game panics at tick {number}: {panic}"))
        })?;
        let hash = recorder.after_counted_step(&game, step.refusals())?;
        Ok::<_, Error>((hash, step.refusals()))
    };
    for tick in replay.ticks() {
        let tick = tick?;
        let (hash, refusals) = play(tick.number, &tick.read_commands()?)?;
        if hash != tick.hash {
            result.first_changed_tick.get_or_insert(tick.number);
        }
        if tick.refusals.is_some_and(|before| refusals > before) {
            result.newly_refused.push(tick);
        }
    }
    if let Ending::Unfinished { tick, commands, .. } = replay.ending() {
        play(*tick, &crate::file::read_commands(commands.as_ref())?)?;
    }
    recorder.finish(game.outcome())?;
    Ok(result)
}
