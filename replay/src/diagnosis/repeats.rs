//! The first experiment: does a build agree with itself?

use super::condition::{Condition, When};
use super::evidence::Probe;
use super::experiments::Bench;
use super::playthrough::Playthrough;
use crate::error::{Error, Result};

/// How often a build must agree with itself before anything else is blamed.
pub(super) const REPEATS: usize = 32;
/// State bytes times ticks: a few seconds' worth of playing from the start.
const QUICK_WORK: u64 = 1 << 29;

/// What repeating a tick from the restored state before it gave.
enum Repeats {
    Impossible,
    Steady(Box<Probe>),
    Unsteady(Box<[Probe; 2]>),
}

impl Bench<'_> {
    /// The tick in detail, if plain runs keep giving what `first` gave. If not, that is noted.
    pub(super) fn repeat_plainly(&mut self, first: &Probe) -> Result<Option<Probe>> {
        let (mut known, mut restored) = (first.clone(), None);
        for run in 1..=REPEATS {
            let probe = self.probe_plainly(first.tick)?;
            if probe.tick < first.tick {
                known = Probe::expected(self.script, probe.tick)?;
            }
            if probe.seen != known.seen {
                return self.note_unsteady([known, probe]).map(|()| None);
            }
            known = probe;
            // Repeats from a restored state are cheap, and enough if they agree with a plain run.
            match if run == 1 { self.repeat_restored(&known)? } else { Repeats::Impossible } {
                Repeats::Unsteady(probes) => {
                    self.note(Condition::Plain, *probes, true);
                    return Ok(None);
                }
                Repeats::Steady(same) if same.seen == known.seen => break,
                Repeats::Steady(other) => restored = Some(*other),
                Repeats::Impossible => {}
            }
            // A few runs are enough to find a fault, but not to say that two builds differ.
            if run >= self.quick_runs(&known) && !self.divergence.is_two_builds {
                break;
            }
        }
        if let Some(other) = restored {
            self.compare(&known, Condition::Restored(When::At(known.tick - 1)), other)?;
        }
        Ok(Some(known))
    }

    /// Notes that one build gave both of these, having tried to catch each again in detail.
    pub(super) fn note_unsteady(&mut self, mut probes: [Probe; 2]) -> Result<()> {
        let start = self.script.replay.start_tick();
        let is_detailed =
            |it: &Probe| it.before.is_some() || (it.tick == start && it.state.is_some());
        for run in 0..self.quick_runs(&probes[1]) + 3 {
            if probes.iter().all(is_detailed) {
                break;
            }
            let tick = probes[1].tick;
            // Only a new process can still play as the first run did, if that left something behind.
            let wants_fresh = run == 2 && !self.divergence.is_two_builds;
            let fresh = wants_fresh.then(|| self.probe(&Condition::InFreshProcess, tick));
            let probe =
                fresh.transpose()?.flatten().map_or_else(|| self.probe_plainly(tick), Ok)?;
            if probe.tick < tick {
                probes = [Probe::expected(self.script, probe.tick)?, probe];
                continue;
            }
            if let Repeats::Unsteady(pair) = self.repeat_restored(&probe)? {
                probes = *pair;
                break;
            }
            let like = probes.iter().position(|known| known.seen == probe.seen);
            let slot = like.unwrap_or(usize::from(is_detailed(&probes[0])));
            probes[slot] = probe;
        }
        self.note(Condition::Plain, probes, true);
        Ok(())
    }

    /// How many plays from the start to this tick are quick.
    pub(super) fn quick_runs(&self, probe: &Probe) -> usize {
        let state = probe.state.as_ref().or(probe.before.as_ref());
        let bytes = state.map_or(0, |state| state.bytes().len()).max(1024) as u64;
        let work = bytes * u64::from(probe.tick - self.script.replay.start_tick()).max(1);
        (QUICK_WORK / work).clamp(1, REPEATS as u64) as usize
    }

    fn probe_plainly(&self, tick: u32) -> Result<Probe> {
        Playthrough::start(self.game, self.script, &Condition::Plain)?.probe(tick)
    }

    fn repeat_restored(&self, plain: &Probe) -> Result<Repeats> {
        let Some(before) = &plain.before else { return Ok(Repeats::Impossible) };
        let repeat = |in_detail: bool| -> Result<Option<Probe>> {
            let tick = plain.tick;
            let mut play = match Playthrough::start_at(
                self.game,
                self.script,
                &Condition::Plain,
                tick - 1,
                Some(before),
            ) {
                Err(Error::Unsupported { .. } | Error::Refused { .. }) => return Ok(None),
                play => play?,
            };
            if play.whole.is_none() {
                return Ok(None);
            } else if in_detail {
                return play.probe_next().map(Some);
            }
            play.advance(tick)?;
            Ok(Some(match play.seen == plain.seen {
                true => Probe::of(tick, play.seen.clone()),
                false => play.glance(),
            }))
        };
        let Some(first) = repeat(true)? else { return Ok(Repeats::Impossible) };
        let mut other = None;
        for _ in 1..REPEATS {
            // Stages cost many states each, so they are asked for only once there is a reason.
            if let Some(differing) = repeat(other.is_some())?.filter(|it| it.seen != first.seen)
                && other.replace(differing).is_some()
            {
                break;
            }
        }
        Ok(match other {
            Some(other) if other.seen == plain.seen => {
                Repeats::Unsteady(Box::new([plain.clone(), first]))
            }
            Some(other) => Repeats::Unsteady(Box::new([first, other])),
            None => Repeats::Steady(Box::new(first)),
        })
    }
}
