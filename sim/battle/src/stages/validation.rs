//! Whether a command may enter the battle, and for which of its units. It changes nothing.

use crate::{Battle, Command, Id, Intent, Kind, Order, Refusal, Special, Unit};

/// An accepted command's units, in the order of their ids.
pub(crate) struct Selection {
    pub able: Vec<Id>,
    pub left_out: Vec<(Id, Refusal)>,
}

fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(otherwise)
}

impl Battle {
    pub(crate) fn validate(&self, command: &Command) -> Result<Selection, Refusal> {
        let owner = self.setup.owners.get(command.owner.index()).ok_or(Refusal::UnknownOwner)?;
        let mut selection = Selection { able: Vec::new(), left_out: Vec::new() };
        if let Order::SetGate { gate, .. } = command.order {
            require(self.kind(gate) == Some(Kind::Gate), Refusal::NotAGate)?;
            require(self.team(gate) == Some(owner.team), Refusal::NotOwned)?;
            return require(self.is_alive(gate), Refusal::Dead).map(|()| selection);
        }
        let mut units = command.order.units().to_vec();
        units.sort_unstable();
        units.dedup();
        for id in units {
            match self.check_subject(command, id) {
                Ok(()) => selection.able.push(id),
                Err(reason) => selection.left_out.push((id, reason)),
            }
        }
        if selection.able.is_empty() {
            return Err(selection.left_out.first().map_or(Refusal::NoUnits, |&(_, why)| why));
        }
        match command.order {
            Order::Attack { target, .. } | Order::Charge { target, .. } => {
                self.may_attack(command.owner, target, Intent::Ordered)?;
            }
            Order::Guard { target: Some(ward), at, .. } => {
                require(self.kind(ward).is_some(), Refusal::UnknownUnit)?;
                require(self.team(ward) == Some(owner.team), Refusal::CannotGuardThat)?;
                require(self.is_alive(ward), Refusal::Dead)?;
                require(at.is_none_or(|at| self.setup.contains(at)), Refusal::OffMap)?;
            }
            Order::Move { to, .. }
            | Order::AttackMove { to, .. }
            | Order::Patrol { to, .. }
            | Order::Guard { at: Some(to), .. } => {
                require(self.setup.contains(to), Refusal::OffMap)?;
            }
            Order::Formation { to, .. } => {
                require(self.setup.contains(to), Refusal::OffMap)?;
                require(selection.able.len() > 1, Refusal::TooFewUnits)?;
            }
            _ => {}
        }
        Ok(selection)
    }

    fn check_subject(&self, command: &Command, id: Id) -> Result<(), Refusal> {
        let profile = self.roster.profiles.get(id.index()).ok_or(Refusal::UnknownUnit)?;
        require(profile.owner == Some(command.owner), Refusal::NotOwned)?;
        let unit = self.unit(id).ok_or(Refusal::NotAUnit)?;
        require(unit.is_alive(), Refusal::Dead)?;
        require(!unit.is_panicking(), Refusal::Panicking)?;
        match command.order {
            Order::Attack { .. } => require(profile.kind.is_armed(), Refusal::CannotAttack),
            Order::Charge { .. } => check_charge(unit),
            Order::Guard { target, .. } => require(target != Some(id), Refusal::CannotGuardThat),
            Order::DefensiveLayout { .. } => {
                require(profile.stats.layout.is_some(), Refusal::NoLayout)
            }
            _ => Ok(()),
        }
    }
}

fn check_charge(unit: &Unit) -> Result<(), Refusal> {
    require(unit.layout.is_none(), Refusal::InDefensiveLayout)?;
    let Special::Rider { rest, .. } = unit.special else { return Err(Refusal::NotMounted) };
    require(!unit.stands_fast(), Refusal::Holding)?;
    require(rest.is_zero(), Refusal::Winded)
}
