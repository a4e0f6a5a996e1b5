//! The table of refusals: who is left out of a command, and when all of it is refused.

use reenact_math::Vec2;

use super::stage::Stage;
use crate::invariants::terms::Doing;
use crate::invariants::truth::Standing;
use crate::{Command, Id, Kind, Order, Refusal, Special};

/// The first reason in the list that applies.
fn first<const N: usize>(reasons: [(bool, Refusal); N]) -> Option<Refusal> {
    reasons.into_iter().find(|it| it.0).map(|it| it.1)
}

impl Stage<'_> {
    /// Why a unit cannot obey.
    pub fn excuse(&self, command: &Command, id: Id) -> Option<Refusal> {
        let Some(role) = self.old.cast.roles.get(id.index()) else {
            return Some(Refusal::UnknownUnit);
        };
        if role.owner != Some(command.owner) {
            return Some(Refusal::NotOwned);
        }
        let Some(unit) = self.old.unit(id) else { return Some(Refusal::NotAUnit) };
        let is_winded = matches!(unit.special, Special::Rider { rest, .. } if rest.0 > 0);
        let unable =
            first([(unit.health == 0, Refusal::Dead), (unit.runs_wild(), Refusal::Panicking)]);
        unable.or(match command.order {
            Order::Attack { .. } => first([(!role.is_armed(), Refusal::CannotAttack)]),
            Order::Charge { .. } => first([
                (unit.layout.is_some(), Refusal::InDefensiveLayout),
                (!role.is_cavalry(), Refusal::NotMounted),
                (unit.never_chases(), Refusal::Holding),
                (is_winded, Refusal::Winded),
            ]),
            Order::Guard { target, .. } => first([(target == Some(id), Refusal::CannotGuardThat)]),
            Order::DefensiveLayout { .. } => {
                first([(role.stats.layout.is_none(), Refusal::NoLayout)])
            }
            _ => None,
        })
    }

    /// Why a command is refused. Its `units` are in order, and `able` of them have no excuse.
    pub fn refusal(&self, command: &Command, units: &[Id], able: usize) -> Option<Refusal> {
        let Some(owner) = self.setup.owners.get(command.owner.index()) else {
            return Some(Refusal::UnknownOwner);
        };
        let standing = |id| Standing::of(self.old, id, Some(owner.team));
        let role = |id: Id| self.old.cast.roles.get(id.index());
        let is_foreign = |id| role(id).is_none_or(|it| it.team != Some(owner.team));
        let off_map = |to: Vec2| (to.clamped(Vec2::ZERO, self.setup.map) != to, Refusal::OffMap);
        match command.order {
            Order::SetGate { gate, .. } => first([
                (role(gate).is_none_or(|it| it.kind != Kind::Gate), Refusal::NotAGate),
                (is_foreign(gate), Refusal::NotOwned),
                (standing(gate) == Standing::Dead, Refusal::Dead),
            ]),
            _ if able == 0 => {
                units.first().map_or(Some(Refusal::NoUnits), |&id| self.excuse(command, id))
            }
            Order::Attack { target, .. } | Order::Charge { target, .. } => {
                standing(target).verdict(true).err().map(Refusal::Target)
            }
            Order::Guard { target: Some(ward), at, .. } => first([
                (role(ward).is_none(), Refusal::UnknownUnit),
                (is_foreign(ward), Refusal::CannotGuardThat),
                (standing(ward) == Standing::Dead, Refusal::Dead),
                off_map(at.unwrap_or_default()),
            ]),
            Order::Move { to, .. }
            | Order::AttackMove { to, .. }
            | Order::Patrol { to, .. }
            | Order::Guard { at: Some(to), .. } => first([off_map(to)]),
            Order::Formation { to, .. } => first([off_map(to), (able < 2, Refusal::TooFewUnits)]),
            _ => None,
        }
    }
}
