//! Whatever has an event changes exactly when that event says so.

use super::TELLING;
use crate::invariants::terms::Doing;
use crate::invariants::{Report, Tick};
use crate::{Event, Id, Layout, Mode, Reason, Special, Unit};

/// What the events of a tick tell of a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Told {
    target: Option<(Id, Reason)>,
    is_locked: bool,
    mode: Mode,
    has_front: bool,
    is_charging: bool,
    is_in_a_temper: bool,
    layout: Option<std::mem::Discriminant<Layout>>,
}

impl Told {
    fn of(unit: &Unit) -> Self {
        let (is_charging, is_in_a_temper) = match unit.special {
            Special::Rider { charging, .. } => (charging, false),
            Special::Elephant(it) => (it.charge.0 > 0, it.panic.0 > 0),
            Special::Wolf { hostile } => (false, hostile.0 > 0),
            Special::Plain | Special::Engine { .. } => (false, false),
        };
        Self {
            target: unit.target.map(|it| (it.id, it.reason)),
            is_locked: unit.has_lock(),
            mode: unit.mode,
            has_front: unit.front > 0,
            is_charging,
            is_in_a_temper,
            layout: unit.layout.as_ref().map(std::mem::discriminant),
        }
    }

    /// Takes an event in, and says whether it was news.
    fn hear(&mut self, event: &Event) -> bool {
        let old = *self;
        let had = old.target.map(|it| it.0);
        match *event {
            Event::TargetChanged { from, to, reason, .. } => {
                self.target = Some((to, reason));
                return from == had;
            }
            Event::TargetDropped { target, .. } => {
                self.target = self.target.filter(|it| it.0 != target)
            }
            Event::Locked { with, .. } => self.is_locked |= had == Some(with),
            Event::Unlocked { with, .. } => self.is_locked &= had != Some(with),
            Event::ModeChanged { mode, .. } => self.mode = mode,
            Event::ContactMade { .. } => self.has_front = true,
            Event::ContactLost { .. } => self.has_front = false,
            Event::ChargeStarted { .. } => self.is_charging = true,
            Event::ChargeEnded { .. } => self.is_charging = false,
            // One that is healed over the mark and hurt again can panic anew.
            Event::Panicked { .. } => {
                self.is_in_a_temper = true;
                return true;
            }
            Event::Roused { .. } => self.is_in_a_temper = true,
            Event::Calmed { .. } => self.is_in_a_temper = false,
            Event::LayoutChanged { layout, .. } => {
                self.layout = layout.as_ref().map(std::mem::discriminant)
            }
            _ => {}
        }
        *self != old
    }
}

pub(super) fn check(tick: &Tick<'_>, report: &mut Report<'_>) {
    let mut told: Vec<_> = tick.before.state.units.iter().map(Told::of).collect();
    let mut passages: Vec<_> = tick.before.state.structures.iter().map(|it| it.passage).collect();
    for event in tick.events {
        let (id, is_news) = match *event {
            Event::GateChanged { gate, passage } => (
                gate,
                std::mem::replace(&mut passages[gate.index() - told.len()], passage) != passage,
            ),
            Event::TargetChanged { unit, .. }
            | Event::TargetDropped { unit, .. }
            | Event::Locked { unit, .. }
            | Event::Unlocked { unit, .. }
            | Event::ModeChanged { unit, .. }
            | Event::ContactMade { unit, .. }
            | Event::ContactLost { unit }
            | Event::ChargeStarted { unit, .. }
            | Event::ChargeEnded { unit, .. }
            | Event::Panicked { unit }
            | Event::Roused { unit }
            | Event::Calmed { unit }
            | Event::LayoutChanged { unit, .. } => {
                (unit, told.get_mut(unit.index()).is_none_or(|it| it.hear(event)))
            }
            _ => continue,
        };
        report.reached_if(matches!(event, Event::ContactLost { .. }), "front lost");
        if !is_news {
            report.broken(
                TELLING,
                &[id],
                format!("{event:?} does not fit {}", tick.after.name(id)),
            );
        }
    }
    for unit in tick.after.living() {
        let (real, told) = (Told::of(unit), told[unit.id.index()]);
        if real != told {
            let message = format!(
                "{} is {real:?}, and its events leave it {told:?}",
                tick.after.name(unit.id)
            );
            report.broken(TELLING, &[unit.id], message);
        }
    }
    for (gate, _) in
        tick.after.state.structures.iter().zip(passages).filter(|(it, told)| it.passage != *told)
    {
        report.broken(
            TELLING,
            &[gate.id],
            format!("{} opens or closes unannounced", tick.after.name(gate.id)),
        );
    }
}
