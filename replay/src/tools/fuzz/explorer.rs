//! Plays one case of the search: a new match, or a kept one that goes on in a new way.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::archive::{Archive, Reached};
use super::chance::Chance;
use super::chooser::Aim;
use super::drafter::Drafter;
use super::failure::Failure;
use super::history::{Branch, Given, Opening, Origin, Spot};
use super::improviser::Improviser;
use super::judge::{blame_generator, first_stray};
use super::lookout::Lookout;
use super::openings::Openings;
use super::supervision::Fatality;
use crate::encoding::{HashScheme, Packed, Packer, StateHash};
use crate::error::{Error, Result};
use crate::game::{Findings, Pace};
use crate::simulation::{AnyPlan, Run, Start};
use crate::tools::recorded_run::drive;

/// Playing again with restores costs several plain plays, so only some cases get it.
const DESYNC_EVERY: u64 = 11;
/// Past this, a state is played to each time that it is needed.
const MOST_STATE_BYTES: usize = 512 << 20;
/// About what a saved state's shape takes.
const SHAPE_BYTES: usize = 8 << 10;

/// Where a case starts.
pub(super) enum Outset {
    New(Origin),
    Kept(Spot, Aim),
}

/// What came of a case.
pub(super) struct Explored {
    pub(super) branch: Branch,
    pub(super) reached: Reached,
    pub(super) findings: Findings,
    pub(super) failure: Option<Failure>,
    pub(super) commands: u64,
    pub(super) refusals: u64,
}

pub(super) struct Explorer<'a> {
    pub(super) openings: &'a Openings<'a>,
    pub(super) archive: &'a Archive,
    pub(super) state_bytes: &'a AtomicUsize,
}

/// Who gives a case's commands.
enum Player<'a> {
    Improviser(Box<Improviser<'a>>),
    /// The generator's driver, which plays its match as it was planned.
    Planned,
    /// That driver, asked for `haste` of its ticks at a time, of which `asked` have gone by.
    Hurried {
        asked: u32,
        haste: u32,
    },
}

/// Who plays a case, and for how long.
struct Players<'a> {
    player: Player<'a>,
    /// The case ends at the first, or while it reaches new things, at the second.
    last_ticks: [u32; 2],
}

impl<'a> Explorer<'a> {
    /// `None` if the outset makes no match. A case that was `fatal` stops short of that tick.
    pub(super) fn explore(
        &self,
        case: u64,
        outset: &Outset,
        fatal: Option<&Fatality>,
        packer: &mut Packer,
    ) -> Result<Option<Explored>> {
        let (history, mut chance) =
            (&self.archive.history, Chance::new(self.openings.seed, case, "case"));
        let (back, ticks, is_driven) = self.shape(outset, &mut chance);
        let (origin, spot) = match *outset {
            Outset::New(ref origin) => (origin, None),
            Outset::Kept(spot, _) => {
                (&history.root_of(spot).origin, Some(history.back_from(spot, back)))
            }
        };
        let plan = match origin {
            Origin::Generated(genes) if is_driven => {
                let Some(plan) = self.openings.plan(genes)? else { return Ok(None) };
                Some(plan)
            }
            _ => None,
        };
        let opening = match (spot, &plan) {
            (None, None) => Some(self.openings.of(origin)?),
            _ => None,
        };
        let start = || match (spot, &plan, &opening) {
            (Some(spot), ..) => self.arrive(spot, plan.as_deref()),
            (None, Some(plan), _) => Run::of_plan(&**plan),
            (None, None, opening) => self.open(opening.as_ref().expect("it was made above")),
        };
        let after = spot.map(|it| it.tick).or(opening.as_ref().map(|it| it.tick)).unwrap_or(0);
        let parent = spot.map(|spot| spot.segment);
        let mut explored = Explored {
            branch: Branch {
                origin: origin.clone(),
                parent,
                after,
                last: after,
                given: Vec::new(),
            },
            reached: Reached::default(),
            findings: Findings::default(),
            failure: None,
            commands: 0,
            refusals: 0,
        };
        let desync_every = if spot.is_some() { 4 * DESYNC_EVERY } else { DESYNC_EVERY };
        let mut hashes = case.is_multiple_of(desync_every).then(Vec::new);
        let played = match (start(), spot, origin) {
            (Err(Error::Refused { .. }), None, Origin::Varied(..)) => return Ok(None),
            // It has been played up to there before, so restoring must have changed it.
            (Err(Error::Refused { .. } | Error::Panicked { .. }), Some(_), _) => {
                return Ok(Some(Explored { failure: Some(Failure::Desynced(after)), ..explored }));
            }
            (run, ..) => run.and_then(|mut run| {
                run.stop_before(fatal.map(|fatal| fatal.call.tick));
                let players =
                    self.players(&mut run, outset, spot, plan.as_deref(), ticks, chance)?;
                self.play(run, players, &mut explored, hashes.as_mut(), packer)
            }),
        };
        let Explored { branch, findings, .. } = &explored;
        explored.failure = match (played, fatal) {
            (Err(Error::Panicked { tick, .. }), Some(fatal)) if tick == fatal.call.tick => {
                Some(fatal.failure())
            }
            (Err(Error::Panicked { tick, panic }), _) => Some(Failure::Panicked(tick, panic)),
            (Err(error), _) => return Err(error),
            (Ok(()), _) => match (findings.violation(), hashes) {
                (Some(violation), _) => Some(Failure::Broken(branch.last, violation.clone())),
                (None, Some(hashes)) => {
                    first_stray(start(), after, &mut feed(&branch.given), &hashes)?
                        .map(Failure::Desynced)
                }
                (None, None) => None,
            },
        };
        Ok(Some(explored))
    }

    /// How many ticks before its spot a case starts, how many it plays, and whether the generator's
    /// driver plays them if there is one. That knows the game, which counts for more over many ticks.
    fn shape(&self, outset: &Outset, chance: &mut Chance) -> (u32, u32, bool) {
        let span = self.span();
        // In real time, much comes only of letting a fight run its course.
        let is_real_time = self.openings.game.pace() != Pace::Turns;
        let long = span * chance.among(if is_real_time { [3, 6, 6, 12] } else { [2, 4, 4, 8] });
        let back = chance.any_size(span / 6);
        let maybe_back = if chance.below(5) < 2 { back } else { 0 };
        match outset {
            Outset::New(_) => (0, long, true),
            Outset::Kept(_, Aim::Last) => (maybe_back, long, chance.one_in(2)),
            Outset::Kept(_, Aim::Repeat) => (back, back + chance.any_size(span / 4), false),
            Outset::Kept(_, Aim::GoOn) if is_real_time && chance.one_in(3) => {
                (maybe_back, long, chance.one_in(2))
            }
            Outset::Kept(_, Aim::GoOn) => {
                (maybe_back, span * chance.among([1, 2, 3, 6]) / 4, chance.below(5) < 3)
            }
        }
    }

    /// The ticks of a typical case.
    fn span(&self) -> u32 {
        match self.openings.game.pace() {
            Pace::TicksPerSecond(rate) => rate.clamp(32, 64),
            Pace::Turns => 32,
        }
    }

    fn open(&self, Opening { setup, tick, state }: &Opening) -> Result<Run<'a>> {
        Run::start(self.openings.game, Start::at(setup, *tick, state.as_ref()))
    }

    /// Plays to `spot` from the nearest saved state. It restores at the start of every segment,
    /// saved or not, so that the result does not depend on which case came here first.
    pub(super) fn arrive<'r>(&self, spot: Spot, plan: Option<&'r dyn AnyPlan>) -> Result<Run<'r>>
    where
        'a: 'r,
    {
        let history = &self.archive.history;
        let saved = |spot: &Spot| history.segments[spot.segment].state.get();
        let unsaved = history.lineage(spot).take_while(|spot| saved(spot).is_none()).count();
        let way: Vec<Spot> = history.lineage(spot).take(unsaved + 1).collect();
        let (first, opening) = (&way[way.len() - 1], self.openings.of_root(history.root_of(spot))?);
        let after = history.segments[first.segment].after;
        let state = saved(first).or(opening.state.as_ref());
        let mut run = match plan {
            Some(plan) => {
                let mut run = Run::of_plan(plan)?;
                state.map(|state| run.load(after, state)).transpose()?;
                run
            }
            None => Run::start(self.openings.game, Start::at(&opening.setup, after, state))?,
        };
        let mut can_restore = true;
        for (index, &spot) in way.iter().rev().enumerate() {
            if index > 0 && can_restore {
                let state = run.with(|live| live.state())?;
                can_restore = run.load(run.tick(), &state)?;
                let bytes = bytes_of(&state);
                if can_restore && self.state_bytes.load(Relaxed) < MOST_STATE_BYTES {
                    self.state_bytes.fetch_add(bytes, Relaxed);
                    history.segments[spot.segment].state.get_or_init(|| state);
                }
            }
            let mut given = history.given_until(spot).iter().peekable();
            while run.tick() < spot.tick {
                let due = given.next_if(|it| it.tick == run.tick() + 1);
                run.step(due.map(|it| &it.commands), None)?;
            }
        }
        Ok(run)
    }

    fn players(
        &self,
        run: &mut Run<'_>,
        outset: &Outset,
        spot: Option<Spot>,
        plan: Option<&dyn AnyPlan>,
        ticks: u32,
        mut chance: Chance,
    ) -> Result<Players<'a>> {
        let (game, now) = (self.openings.game, run.tick());
        let mut last_ticks =
            [ticks, ticks + 2 * self.span()].map(|ticks| now.saturating_add(ticks));
        if let Some(plan) = plan {
            // Many commands in a tick bring many events, and cost little beside the tick itself.
            let haste = if chance.one_in(4) { 1 } else { 4 * chance.any_size(7) };
            let (player, last_ticks) = match outset {
                Outset::New(Origin::Generated(genes)) if haste > 1 && genes.is_bred() => {
                    (Player::Hurried { asked: 0, haste }, [plan.ticks(); 2])
                }
                Outset::New(_) => (Player::Planned, [plan.ticks(); 2]),
                Outset::Kept(..) => {
                    // A driver starts alike every time, so it is first run ahead by chance.
                    let asked = chance.below(16) as u32;
                    let _ = run.with(|live| live.drive(1..=asked));
                    (Player::Hurried { asked, haste }, last_ticks)
                }
            };
            return Ok(Players { player, last_ticks });
        }
        let setup = spot.map_or(0, |spot| self.archive.history.root_of(spot).origin.number());
        let drafter = Drafter::new(self.openings.fuzzed()?, self.archive, setup, chance);
        let mut improviser = Box::new(Improviser::new(drafter));
        match (spot, outset) {
            (Some(spot), &Outset::Kept(end, aim)) => {
                let repeat_until = (aim == Aim::Repeat).then_some(end);
                improviser.prepare(spot, repeat_until, ticks, game.pace())?;
            }
            (_, Outset::New(origin @ (Origin::Recorded(index) | Origin::Varied(index, _)))) => {
                let recording = &self.openings.recordings[*index];
                improviser.follow(&recording.given);
                let is_whole = matches!(origin, Origin::Recorded(_));
                last_ticks = if is_whole { [recording.last; 2] } else { last_ticks };
            }
            _ => {}
        }
        Ok(Players { player: Player::Improviser(improviser), last_ticks })
    }

    fn play(
        &self,
        mut run: Run<'_>,
        mut players: Players<'_>,
        explored: &mut Explored,
        mut hashes: Option<&mut Vec<StateHash>>,
        packer: &mut Packer,
    ) -> Result<()> {
        let spot = explored.branch.parent.map(|segment| Spot { segment, tick: run.tick() });
        let mut lookout = Lookout::new(self.openings.game, self.archive, spot, &mut run)?;
        let Explored { branch, findings, .. } = explored;
        run.ask(|live| live.start_checking())?;
        let mut is_over = false;
        while findings.violation().is_none() {
            let [last, latest] = players.last_ticks;
            is_over = run.ask(|live| live.is_over())?;
            let is_due = run.tick() >= if lookout.has_recent_news() { latest } else { last };
            if is_due || (is_over && !branch.is_recording()) {
                break;
            }
            let commands = match &mut players.player {
                Player::Improviser(improviser) => {
                    let tick = run.tick() + 1;
                    run.with(|_| improviser.next(tick, &mut lookout, packer))?
                }
                Player::Planned => {
                    drive(&mut run).map_err(|error| blame_generator(self.openings.game, error))?
                }
                Player::Hurried { asked, haste } => {
                    let ticks = asked.saturating_add(1)..=asked.saturating_add(*haste);
                    *asked = *ticks.end();
                    // A driver need not cope with a match that is not played as it was planned.
                    let Ok(commands) = run.with(|live| live.drive(ticks)) else { break };
                    commands
                }
            };
            branch.last += 1;
            let tick = branch.last;
            branch.given.extend(commands.map(|commands| Given {
                tick,
                commands,
                is_obeyed: false,
            }));
            let mut given = branch.given.last_mut().filter(|given| given.tick == tick);
            let refusals = run.step(given.as_ref().map(|it| &it.commands), None)?.unwrap_or(0);
            if let Some(given) = &mut given {
                given.is_obeyed = refusals == 0;
            }
            if let Player::Improviser(improviser) = &mut players.player {
                let made = improviser.hear(refusals);
                explored.commands += made;
                explored.refusals += made.min(refusals.into());
            }
            run.ask(|live| live.check(tick, findings))?;
            lookout.look(&mut run, findings)?;
            if let Some(hashes) = &mut hashes {
                hashes.push(run.with(|live| live.hash(HashScheme::CURRENT))?);
                run.ask(|live| live.observe())?;
            }
        }
        // Nothing can be played from the tick that decided the match.
        explored.reached =
            lookout.finish(branch.after.max(branch.last.saturating_sub(is_over.into())));
        if let Player::Improviser(improviser) = players.player {
            let Drafter { answers, repertoire, .. } = improviser.drafter;
            (explored.reached.answers, explored.reached.repertoire) = (answers, repertoire);
        }
        Ok(())
    }
}

/// About how much memory a saved state takes.
pub(super) fn bytes_of(state: &Packed) -> usize {
    state.bytes().len() + SHAPE_BYTES
}

fn feed(given: &[Given]) -> impl FnMut(&mut Run<'_>) -> Result<Option<Packed>> {
    let mut given = given.iter().peekable();
    move |run| Ok(given.next_if(|it| it.tick == run.tick() + 1).map(|it| it.commands.clone()))
}
