//! The battle in words, for the viewer's log.

use std::fmt;

use reenact::{EventContext, Log, Narrate, Topic};

use crate::{
    Alert, Arrival, Battle, Command, Damage, DropReason, Event, How, Id, Kind, Layout, Mode, Order,
    Passage, Reason, Refusal, TargetRefusal,
};

/// An order for more units than this gives their number.
const NAMED_UNITS: usize = 3;

/// Such as `hastati #4`, or `wall #90` for one that is in no group.
pub(crate) struct Name<'a> {
    pub(crate) group: Option<&'a str>,
    pub(crate) kind: Option<Kind>,
    id: Id,
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.group.or(self.kind.map(Kind::name)).unwrap_or("unknown"))?;
        f.write_str(" #")?;
        self.id.0.fmt(f)
    }
}

impl Narrate for Battle {
    fn narrate(&self, event: &Event, context: &EventContext<'_, Self>, log: &mut Log) {
        let name = |id| self.name(id);
        // Every sentence opens with the one who acts.
        let mut say = |topic, who: Id, whom: &[Id], deed: fmt::Arguments<'_>| {
            let line = log.say(topic, format_args!("{} {deed}.", name(who)));
            line.by(self.rows(&[who])).on(self.rows(whom));
        };
        match *event {
            Event::Refused { command, reason, .. } => {
                let Some(command) = context.commands.get(command as usize) else { return };
                let (asked, why) = (self.asked(command), refusal(reason));
                let line = log.say(Topic::Refusal, format_args!("Refused: {asked}, but {why}."));
                line.by(self.rows(command.order.units()));
            }
            Event::LeftOut { command, unit, reason } => {
                let Some(command) = context.commands.get(command as usize) else { return };
                let (order, why) = (self.order(&command.order), refusal(reason));
                say(Topic::Refusal, unit, &[], format_args!("cannot {order}: {why}"));
            }
            Event::Died { id, killer } => {
                let verb = if self.unit(id).is_some() { "killed" } else { "destroyed" };
                let (victim, by) = (name(id), name(killer));
                let line = log.say(Topic::Death, format_args!("{victim} is {verb} by {by}."));
                line.by(self.rows(&[killer])).on(self.rows(&[id]));
            }
            Event::Damage(Damage { attacker, target, amount, how, .. }) => {
                let (verb, whom) = (hits(how), name(target));
                say(Topic::Blow, attacker, &[target], format_args!("{verb} {whom} for {amount}"));
            }
            Event::Healed { healer, unit, amount } => {
                say(Topic::Blow, healer, &[unit], format_args!("heals {} by {amount}", name(unit)));
            }
            Event::TargetChanged { unit, to, reason, .. } => {
                say(
                    Topic::Target,
                    unit,
                    &[to],
                    format_args!("targets {}: {}", name(to), why(reason)),
                );
            }
            Event::TargetDropped { unit, target, reason } => {
                let (whom, why) = (name(target), dropped(reason));
                say(Topic::Target, unit, &[target], format_args!("gives up on {whom}: {why}"));
            }
            Event::GateChanged { gate, passage } => {
                let deed = match passage {
                    Passage::Open => "opens",
                    Passage::Closing => "will close once it is clear",
                    Passage::Closed => "closes",
                };
                say(Topic::Other, gate, &[], format_args!("{deed}"));
            }
            Event::LayoutChanged { unit, layout } => {
                let deed = match layout {
                    Some(Layout::Forming(_)) => "begins to lock shields",
                    Some(Layout::Formed) => "has locked shields",
                    Some(Layout::Breaking(_)) => "begins to open its ranks",
                    None => "has opened its ranks",
                };
                say(Topic::Other, unit, &[], format_args!("{deed}"));
            }
            Event::MoveEnded { unit, arrival, .. } => {
                let (topic, deed) = match arrival {
                    Arrival::Arrived => (Topic::Detail, "arrives"),
                    Arrival::Crowded => (Topic::Detail, "stops beside its goal, which is taken"),
                    Arrival::Blocked => {
                        (Topic::Other, "stops short of its goal: the way is barred")
                    }
                };
                say(topic, unit, &[], format_args!("{deed}"));
            }
            Event::ChargeStarted { unit, target } => {
                say(Topic::Other, unit, &[target], format_args!("charges {}", name(target)));
            }
            Event::ChargeEnded { unit, .. } => {
                say(Topic::Detail, unit, &[], format_args!("ends its charge"))
            }
            Event::Panicked { unit } => say(Topic::Other, unit, &[], format_args!("panics")),
            Event::Roused { unit } => say(Topic::Other, unit, &[], format_args!("turns hostile")),
            Event::Calmed { unit } => say(Topic::Other, unit, &[], format_args!("calms down")),
            Event::SwitchHeldBack { unit, kept, wanted, .. } => {
                let (a, b) = (name(kept), name(wanted));
                say(
                    Topic::Detail,
                    unit,
                    &[kept, wanted],
                    format_args!("stays on {a} rather than {b}"),
                );
            }
            Event::ChaseIssued { unit, target, goal, .. } => {
                say(
                    Topic::Detail,
                    unit,
                    &[target],
                    format_args!("chases {} to {goal}", name(target)),
                );
            }
            Event::ModeChanged { unit, mode } => {
                let weapon = if mode == Mode::Melee { "melee" } else { "missiles" };
                say(Topic::Detail, unit, &[], format_args!("changes to {weapon}"));
            }
            Event::Locked { unit, with } => {
                say(
                    Topic::Detail,
                    unit,
                    &[with],
                    format_args!("is locked in melee with {}", name(with)),
                );
            }
            Event::Unlocked { unit, with } => {
                say(Topic::Detail, unit, &[with], format_args!("is free of {}", name(with)));
            }
            Event::ContactMade { unit, with, soldiers, .. } => {
                let whom = name(with);
                say(
                    Topic::Detail,
                    unit,
                    &[with],
                    format_args!("meets {whom} with a front of {soldiers}"),
                );
            }
            Event::ContactLost { unit } => {
                say(Topic::Detail, unit, &[], format_args!("loses contact"))
            }
            Event::Projectile { attacker, target, .. } => {
                say(
                    Topic::Detail,
                    attacker,
                    &[target],
                    format_args!("lets fly at {}", name(target)),
                );
            }
            Event::Alert { unit, enemy, alert, ref recruits } => {
                let cause =
                    if alert == Alert::UnderAttack { "being attacked by" } else { "sighting" };
                let (whom, count) = (name(enemy), recruits.len());
                let deed = format!("calls for help on {cause} {whom}, and gets {count}");
                say(Topic::Detail, unit, &[enemy], format_args!("{deed}"));
            }
        }
    }

    fn narrate_command(&self, command: &Command, log: &mut Log) {
        let target = match command.order {
            Order::Attack { target, .. } | Order::Charge { target, .. } => Some(target),
            Order::Guard { target, .. } => target,
            Order::SetGate { gate, .. } => Some(gate),
            _ => None,
        };
        let line = log.say(Topic::Command, format_args!("{}.", self.asked(command)));
        line.by(self.rows(command.order.units())).on(self.rows(target.as_slice()));
    }
}

impl Battle {
    pub(crate) fn name(&self, id: Id) -> Name<'_> {
        let group = match self.structure_index(id) {
            Some(index) => self.setup.structures.get(index).and_then(|placed| placed.group),
            None => self.setup.units[id.index()].group,
        };
        let group = group.and_then(|group| self.setup.groups.get(group.index()));
        Name { group: group.map(String::as_str), kind: self.kind(id), id }
    }

    fn rows(&self, ids: &[Id]) -> impl Iterator<Item = reenact::Entity> {
        ids.iter().filter(|&&id| self.kind(id).is_some()).map(|&id| self.row(id))
    }

    fn asked(&self, Command { owner, order }: &Command) -> String {
        let owner = self.setup.owners.get(owner.index()).map_or("an unknown owner", |it| &it.name);
        let whom = match order.units() {
            [] if matches!(order, Order::SetGate { .. }) => "the guards".to_owned(),
            [] => "nobody".to_owned(),
            many if many.len() > NAMED_UNITS => format!("{} units", many.len()),
            few => Vec::from_iter(few.iter().map(|&id| self.name(id).to_string())).join(", "),
        };
        format!("{owner} orders {whom} to {}", self.order(order))
    }

    fn order(&self, order: &Order) -> String {
        match *order {
            Order::Move { to, .. } => format!("move to {to}"),
            Order::AttackMove { to, .. } => format!("attack-move to {to}"),
            Order::Attack { target, chase: true, .. } => format!("attack {}", self.name(target)),
            Order::Attack { target, .. } => format!("attack {} without chasing", self.name(target)),
            Order::Charge { target, .. } => format!("charge {}", self.name(target)),
            Order::Stop { .. } => "stop".to_owned(),
            Order::Hold { .. } => "hold".to_owned(),
            Order::Guard { target: Some(target), .. } => format!("guard {}", self.name(target)),
            Order::Guard { at: Some(at), .. } => format!("guard {at}"),
            Order::Guard { .. } => "stand guard".to_owned(),
            Order::Patrol { to, .. } => format!("patrol to {to}"),
            Order::Run { on, .. } => if on { "run" } else { "walk" }.to_owned(),
            Order::DefensiveLayout { on, .. } => {
                if on { "lock shields" } else { "open ranks" }.to_owned()
            }
            Order::Formation { to, shape, .. } => format!("form a {} at {to}", shape.name()),
            Order::SetGate { gate, open: true } => format!("open {}", self.name(gate)),
            Order::SetGate { gate, .. } => format!("close {}", self.name(gate)),
        }
    }
}

fn hits(how: How) -> &'static str {
    match how {
        How::Melee => "hits",
        How::Arrow | How::Bolt => "shoots",
        How::Stone => "bombards",
        How::Trample => "tramples",
        How::Charge => "crashes into",
        How::BracedSpears => "impales",
    }
}

fn why(reason: Reason) -> &'static str {
    match reason {
        Reason::Order => "it was ordered to",
        Reason::OrderResumed => "it goes back to its order",
        Reason::Opportunity => "it came in sight",
        Reason::Patrol => "it was seen on patrol",
        Reason::Retaliation => "it hits back",
        Reason::Alert => "an ally called for help",
        Reason::AssistedAlly => "an ally is fighting it",
        Reason::InReach => "it is in reach",
        Reason::MeleeLock => "it made contact first",
    }
}

fn dropped(reason: DropReason) -> &'static str {
    match reason {
        DropReason::Invalid(reason) => bad_target(reason),
        DropReason::Order => "it has a new order",
        DropReason::OutOfReach => "the target is out of reach",
        DropReason::TooFar => "the target is too far away",
        DropReason::WalledOff => "the target is walled off",
        DropReason::Temper => "its temper has changed",
    }
}

fn refusal(reason: Refusal) -> &'static str {
    match reason {
        Refusal::UnknownOwner => "there is no such owner",
        Refusal::NoUnits => "the order names no unit",
        Refusal::UnknownUnit => "there is no such unit",
        Refusal::NotOwned => "it belongs to someone else",
        Refusal::Dead => "it is dead",
        Refusal::NotAUnit => "structures take no orders",
        Refusal::Panicking => "it is panicking",
        Refusal::CannotAttack => "it has no weapon",
        Refusal::Target(reason) => bad_target(reason),
        Refusal::OffMap => "that is off the map",
        Refusal::CannotGuardThat => "only others of its team can be guarded",
        Refusal::NoLayout => "it has no defensive layout",
        Refusal::InDefensiveLayout => "it is in a defensive layout",
        Refusal::Holding => "it is holding",
        Refusal::NotMounted => "only cavalry charges",
        Refusal::Winded => "its horses are winded",
        Refusal::TooFewUnits => "a formation takes two able units",
        Refusal::NotAGate => "that is not a gate",
    }
}

fn bad_target(reason: TargetRefusal) -> &'static str {
    match reason {
        TargetRefusal::Unknown => "there is no such target",
        TargetRefusal::Dead => "the target is dead",
        TargetRefusal::Friendly => "the target is a friend",
        TargetRefusal::Structure => "the target is a structure",
        TargetRefusal::PassiveWildlife => "the target is a passive animal",
        TargetRefusal::Neutral => "the target is neutral",
    }
}
