//! Rings, locks and where bodies are.

use reenact::{Findings, Stepped};
use reenact_math::Length;

use super::{Checker, GROUND, LOCK, RING, row};
use crate::{Aim, Arena, Event, Faction};

pub(super) fn ring(checker: &Checker, tick: &Stepped<'_, Arena>, findings: &mut Findings) {
    let (fighters, tuning) = (tick.game.fighters(), tick.setup.tuning());
    let mut rings = vec![Vec::new(); fighters.len()];
    fighters.iter().filter_map(|it| it.claim).for_each(|it| rings[it.target.index()].push(it));
    for (who, claim) in fighters.iter().filter_map(|it| Some((it.id, it.claim?))) {
        let ring = rings[claim.target.index()].iter();
        let owners = ring.clone().filter(|it| !it.shared);
        let tokens = ring.filter(|it| it.token).count();
        if claim.shared {
            findings.reached("ring overflowed");
        }
        if !claim.token && tokens == usize::from(tuning.attack_budget) {
            findings.reached("budget spent");
        }
        let old = checker.before[who].claim.filter(|old| old.target == claim.target && !old.shared);
        let fault = if owners.clone().filter(|it| it.slot == claim.slot).count() != 1 {
            "its slot does not have one owner"
        } else if claim.shared && owners.count() < tuning.slots.into() {
            "it shares a slot while one is free"
        } else if tokens > tuning.attack_budget.into() {
            "more attack its target than the budget allows"
        } else if old.is_some_and(|old| old.slot != claim.slot) {
            "its slot moved"
        } else if checker.commanded[who].health == 0 || checker.commanded[claim.target].health == 0
        {
            "its claim outlived a death"
        } else {
            continue;
        };
        findings.broken(RING, [row(who), row(claim.target)], fault);
    }
    for (index, event) in tick.events.iter().enumerate() {
        let &Event::MoveBegan { who, .. } = event else { continue };
        let counters = tick.events[..index].last() == Some(&Event::Countered { who });
        let allowed = fighters[who.index()].claim.is_some_and(|claim| claim.token);
        if tick.setup.fighters[who.index()].ai && !counters && !allowed {
            findings.broken(RING, [row(who)], "it attacked with no token");
        }
    }
}

pub(super) fn locks(checker: &Checker, tick: &Stepped<'_, Arena>, findings: &mut Findings) {
    let (state, range) = (&tick.game.state, tick.setup.tuning().lock_range_mm);
    for fighter in &state.fighters {
        let is_foe = |other: &crate::Fighter| {
            let pair = [fighter.id, other.id].map(|it| tick.setup.faction(it));
            other.health > 0 && pair.contains(&Faction::Players) && pair.contains(&Faction::Enemies)
        };
        let near =
            |other: &crate::Fighter| (other.at - fighter.at).length_squared() <= range.squared();
        let mut sound = fighter.lock.is_none_or(|lock| fighter.health > 0 && is_foe(&state[lock]));
        match checker.commanded[fighter.id].lock.map(|lock| &state[lock]) {
            Some(_) if fighter.health == 0 => {}
            Some(old) if old.health == 0 => {
                findings.reached("locked target died");
                sound &= fighter.lock.is_some()
                    == state.fighters.iter().any(|it| is_foe(it) && near(it));
            }
            Some(old) if near(old) && matches!(fighter.aim, Aim::Stick(_)) => {
                findings.reached("sticky lock held");
                sound &= fighter.lock == Some(old.id);
            }
            _ => {}
        }
        if !sound {
            let message = format!("its lock should not be {:?}", fighter.lock);
            findings.broken(LOCK, [row(fighter.id)], message);
        }
    }
}

pub(super) fn ground(checker: &Checker, tick: &Stepped<'_, Arena>, findings: &mut Findings) {
    for fighter in tick.game.fighters() {
        let (at, radius) = (fighter.at, tick.setup.kind(fighter.id).radius_mm);
        let gaps = tick.setup.walls.iter().map(|wall| {
            let (x, y) = ((at.x - wall.at.x).abs(), (at.y - wall.at.y).abs());
            (x - wall.half.x).max(y - wall.half.y) - radius
        });
        let gap = gaps.min().unwrap_or(Length(i32::MAX));
        if gap < Length(300) && checker.before[fighter.id].knockback.is_some() {
            findings.reached("thrown near a wall");
        }
        let size = tick.setup.size;
        if gap <= Length::ZERO || at.x.0 < 0 || at.y.0 < 0 || at.x > size.x || at.y > size.y {
            findings.broken(GROUND, [row(fighter.id)], format!("is at {at}, off open ground"));
        }
    }
}
