//! Works out what a heartbeat owes by the rule book, with the same dice, and compares each event and
//! the state with that. So a rule is broken as much by what does not happen as by what does.

use std::slice::Iter;

use reenact::{Findings, Stepped};

use super::{COMMANDS, Checker, FATIGUE, SIGHT, rows};
use crate::{
    Action, Anatomy, BeingId, Body, Command, Event, Mud, Refusal, Role, RoomId, Setup, State,
    Status,
};

/// A match of more beings than this is refereed on one heartbeat of each period.
const SMALL: usize = 50;
const PERIOD: u32 = 7;
const SPELL_FATIGUE: u16 = 5;

pub(super) struct Referee<'a> {
    pub setup: &'a Setup,
    /// By kind.
    pub bodies: &'a [Anatomy],
    pub due: State,
    events: Iter<'a, Event>,
    pub findings: &'a mut Findings,
}

pub(super) fn check(checker: &Checker, tick: &Stepped<'_, Mud>, findings: &mut Findings) {
    let count = checker.before.beings.len();
    if count > SMALL && !tick.tick.is_multiple_of(PERIOD) {
        return;
    }
    let (due, events) = (checker.before.clone(), tick.events.iter());
    let mut referee = Referee { setup: tick.setup, bodies: &checker.bodies, due, events, findings };
    for &command in tick.commands {
        match referee.refusal(command) {
            Some(reason) => referee.expect(COMMANDS, Event::Refused { command, reason }),
            None => referee.obey(command),
        }
    }
    referee.compare(COMMANDS, &checker.commanded);
    for who in (0..count).map(BeingId::at) {
        if let Some(enemy) = referee.oldest_foe(who).filter(|_| referee.is_idle(who)) {
            referee.take_on(SIGHT, Event::AttackedOnSight { who, enemy }, who, enemy);
        }
    }
    referee.compare(SIGHT, &checker.met);
    let first = referee.due.rng.below(count as u32) as usize;
    (0..count).for_each(|nth| referee.round(BeingId::at((first + nth) % count)));
    for who in (0..count).map(BeingId::at) {
        let is_rested = referee.due[who].fatigue >= tick.setup.kind(who).fatigue;
        referee.due[who].fatigue += u16::from(referee.is_idle(who) && !is_rested);
    }
    if let Some(extra) = referee.events.next() {
        referee.findings.broken(super::ROUND, [], format!("{extra:?} is not due"));
    }
    referee.compare(FATIGUE, &tick.game.state);
}

impl Referee<'_> {
    pub fn expect(&mut self, invariant: &'static str, due: Event) {
        let real = self.events.next();
        if real != Some(&due) {
            self.findings.broken(invariant, [], format!("{due:?} is due, and not {real:?}"));
        }
    }

    fn compare(&mut self, invariant: &'static str, real: &State) {
        if let Some((real, due)) = real.beings.iter().zip(&self.due.beings).find(|it| it.0 != it.1)
        {
            self.findings.broken(
                invariant,
                rows([due.id]),
                format!("is {real:?}, and should be {due:?}"),
            );
        } else if real.rng != self.due.rng {
            self.findings.broken(
                invariant,
                [],
                "the dice were thrown more or less often than is due",
            );
        }
    }

    pub fn is_thing(&self, who: BeingId) -> bool {
        self.setup.kind(who).body == Body::Object
    }

    fn is_idle(&self, who: BeingId) -> bool {
        self.due[who].status == Status::Present && self.due[who].enemy.is_none()
    }

    pub fn is_at_hand(&self, who: BeingId, other: BeingId) -> bool {
        self.due[other].status == Status::Present && self.due[other].room == self.due[who].room
    }

    pub fn oldest_foe(&self, who: BeingId) -> Option<BeingId> {
        self.due[who].grudges.iter().copied().find(|&foe| self.is_at_hand(who, foe))
    }

    pub fn take_on(&mut self, invariant: &'static str, event: Event, who: BeingId, enemy: BeingId) {
        self.expect(invariant, event);
        self.due[who].enemy = Some(enemy);
        self.bear_grudge(who, enemy);
        self.answer(enemy, who);
    }

    /// Anyone who is attacked holds a grudge, and fights back unless busy.
    pub fn answer(&mut self, who: BeingId, enemy: BeingId) {
        if !self.is_thing(who) {
            self.bear_grudge(who, enemy);
            if self.due[who].enemy.is_none() {
                self.due[who].enemy = Some(enemy);
                self.expect(SIGHT, Event::FoughtBack { who, enemy });
            }
        }
    }

    fn bear_grudge(&mut self, who: BeingId, foe: BeingId) {
        let grudges = &mut self.due[who].grudges;
        grudges.extend((!grudges.contains(&foe)).then_some(foe));
    }

    /// The first reason in the table that applies.
    fn refusal(&mut self, Command { who, action }: Command) -> Option<Refusal> {
        use Refusal::*;
        let Some(being) = self.due.beings.get(who.index()) else { return Some(NoSuchBeing) };
        let (spawn, status) = (&self.setup.beings[who.index()], being.status);
        let first = |reasons: &[(bool, Refusal)]| reasons.iter().find(|it| it.0).map(|it| it.1);
        let is_able = match action {
            Action::Reconnect | Action::Revive => true,
            Action::Go(_) => matches!(status, Status::Present | Status::Ghost),
            _ => status == Status::Present,
        };
        let reason = match action {
            _ if !is_able || self.is_thing(who) => Some(Unable),
            Action::Kill(it) | Action::Bash(it) if it.index() >= self.due.beings.len() => {
                Some(NoSuchBeing)
            }
            Action::Kill(it) | Action::Bash(it) => first(&[
                (it == who, OwnSelf),
                (!self.is_at_hand(who, it), NoTarget),
                (action == Action::Kill(it) && self.is_thing(it), NotLiving),
                (action == Action::Bash(it) && !self.is_thing(it), NotAnObject),
            ]),
            Action::Go(to) => first(&[
                (!self.setup.rooms[being.room.index()].exits.contains(&to), NoExit),
                (self.is_shut([being.room, to]), Barred),
            ]),
            Action::Equip(it) if !spawn.carried.contains(&it) && !spawn.equipped.contains(&it) => {
                Some(NotCarried)
            }
            Action::Equip(tool) => {
                let (own, needed) =
                    (&self.bodies[spawn.kind.index()].slots, &self.setup.tools[tool.index()].slots);
                let mut held =
                    being.equipped.iter().flat_map(|it| &self.setup.tools[it.index()].slots);
                first(&[
                    (needed.iter().any(|it| !own.contains(it)), NoSlot),
                    (held.any(|it| needed.contains(it)), SlotTaken),
                ])
            }
            Action::Remove(tool) => first(&[(!being.equipped.contains(&tool), NotEquipped)]),
            Action::Cast => first(&[
                (self.setup.kind(who).spell.is_none(), NoSpell),
                (being.casting, AlreadyCasting),
                (being.fatigue < SPELL_FATIGUE, TooTired),
            ]),
            Action::Disconnect => first(&[(spawn.role != Role::Player, NotAPlayer)]),
            Action::Reconnect => first(&[(status != Status::LinkDead, NotLinkDead)]),
            Action::Revive => first(&[(status != Status::Ghost, NotAGhost)]),
        };
        if reason == Some(Barred) {
            self.findings.reached("way barred");
        }
        reason
    }

    /// An unbroken object on either side shuts a way.
    fn is_shut(&self, [one, other]: [RoomId; 2]) -> bool {
        self.setup.beings.iter().zip(&self.due.beings).any(|(spawn, it)| {
            it.health > 0
                && [(one, Some(other)), (other, Some(one))].contains(&(it.room, spawn.bars))
        })
    }

    fn obey(&mut self, Command { who, action }: Command) {
        let mut being = self.due[who].clone();
        let event = match action {
            Action::Kill(enemy) | Action::Bash(enemy) => {
                return self.take_on(COMMANDS, Event::Attacked { who, enemy }, who, enemy);
            }
            Action::Go(to) => {
                being.grudges.retain(|&foe| !self.is_at_hand(who, foe));
                (being.room, being.enemy) = (to, None);
                Event::Moved { who, to, fled: self.oldest_foe(who).is_some() }
            }
            Action::Equip(tool) => {
                being.equipped.push(tool);
                Event::Equipped { who, tool }
            }
            Action::Remove(tool) => {
                being.equipped.retain(|&it| it != tool);
                Event::Removed { who, tool }
            }
            Action::Cast => {
                (being.casting, being.fatigue) = (true, being.fatigue - SPELL_FATIGUE);
                Event::BeganCasting { who }
            }
            Action::Disconnect => {
                (being.status, being.enemy) = (Status::LinkDead, None);
                Event::Disconnected { who }
            }
            Action::Reconnect => {
                being.status = Status::Present;
                Event::Reconnected { who }
            }
            Action::Revive => {
                (being.status, being.health) =
                    (Status::Present, self.setup.kind(who).health.div_ceil(4));
                Event::Revived { who, health: being.health }
            }
        };
        self.due[who] = being;
        self.expect(COMMANDS, event);
    }
}
