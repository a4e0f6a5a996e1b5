//! Read-only questions for a user interface or a bot. Each goes through the rule that the step
//! itself uses, so a cursor never promises what a command is then refused.

use reenact_math::Length;

use crate::{
    Battle, Body, Command, Id, Intent, Kind, Mode, OwnerId, Refusal, Setup, State, Stats,
    Structure, TeamId, Unit,
};

/// How far a weapon reaches at present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// The edge of its dead zone.
    pub min: Length,
    /// With any bonus for holding.
    pub max: Length,
}

impl Battle {
    /// What the match started from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The current state.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The unit with this id.
    #[inline]
    pub fn unit(&self, id: Id) -> Option<&Unit> {
        self.state.units.get(id.index())
    }

    /// The structure with this id.
    #[inline]
    pub fn structure(&self, id: Id) -> Option<&Structure> {
        self.state.structures.get(self.structure_index(id)?)
    }

    /// What a unit or a structure is.
    pub fn kind(&self, id: Id) -> Option<Kind> {
        Some(self.roster.profiles.get(id.index())?.kind)
    }

    /// Its statistics, overrides included.
    pub fn stats(&self, id: Id) -> Option<&Stats> {
        Some(&self.roster.profiles.get(id.index())?.stats)
    }

    /// Its team, unless it is wild or neutral.
    pub fn team(&self, id: Id) -> Option<TeamId> {
        self.roster.profiles.get(id.index())?.team
    }

    /// Whether it exists and has health left.
    #[inline]
    pub fn is_alive(&self, id: Id) -> bool {
        match self.unit(id) {
            Some(unit) => unit.is_alive(),
            None => self.structure(id).is_some_and(|structure| structure.health > 0),
        }
    }

    /// Where a unit's soldiers stand.
    pub fn body(&self, id: Id) -> Option<Body> {
        self.unit(id).map(|_| self.body_of(id))
    }

    /// Whether `owner` may attack `target`, and if not, why.
    pub fn may_attack(&self, owner: OwnerId, target: Id, intent: Intent) -> Result<(), Refusal> {
        let owner = self.setup.owners.get(owner.index()).ok_or(Refusal::UnknownOwner)?;
        self.judge_target(Some(owner.team), target, intent, true).map_err(Refusal::Target)
    }

    /// The units that would obey `command` now, or why it would be refused.
    pub fn would_obey(&self, command: &Command) -> Result<Vec<Id>, Refusal> {
        self.validate(command).map(|selection| selection.able)
    }

    /// The reach of one of a unit's or a tower's weapons, if it has that one.
    pub fn effective_range(&self, id: Id, mode: Mode) -> Option<Range> {
        self.kind(id).and_then(|_| self.range(id, mode))
    }
}
