//! The one rule that says who may attack what.

use crate::{Battle, Id, Reason, Special, TargetRefusal, TeamId};

/// Who chose a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// A command named it.
    Ordered,
    /// The rules picked it.
    AutoAcquired,
}

impl Reason {
    /// The intent that a target held for this reason is judged by.
    pub const fn intent(self) -> Intent {
        match self {
            Self::Order | Self::OrderResumed => Intent::Ordered,
            _ => Intent::AutoAcquired,
        }
    }
}

impl Battle {
    /// Whether anyone of `team` may attack `target`. Wildlife, which has none, is one side.
    #[inline]
    pub(crate) fn judge_target(
        &self,
        team: Option<TeamId>,
        target: Id,
        intent: Intent,
        allow_structures: bool,
    ) -> Result<(), TargetRefusal> {
        let profile = self.roster.profiles.get(target.index()).ok_or(TargetRefusal::Unknown)?;
        if !self.is_alive(target) {
            return Err(TargetRefusal::Dead);
        }
        if profile.team == team {
            return Err(TargetRefusal::Friendly);
        }
        if !allow_structures && profile.kind.is_structure() {
            return Err(TargetRefusal::Structure);
        }
        if profile.team.is_some() || intent == Intent::Ordered {
            return Ok(());
        }
        match self.unit(target).map(|animal| animal.special) {
            Some(Special::Wolf { hostile }) if !hostile.is_zero() => Ok(()),
            Some(_) => Err(TargetRefusal::PassiveWildlife),
            None => Err(TargetRefusal::Neutral),
        }
    }

    /// The rule for a target that `attacker` holds, or is about to.
    #[inline]
    pub(crate) fn judge(&self, attacker: Id, target: Id, why: Reason) -> Result<(), TargetRefusal> {
        self.judge_target(self.roster.profiles[attacker].team, target, why.intent(), true)
    }

    /// Whether `other` is a unit that `attacker` may turn on unbidden.
    #[inline]
    pub(crate) fn is_fair_game(&self, attacker: Id, other: Id) -> bool {
        let team = self.roster.profiles[attacker].team;
        self.judge_target(team, other, Intent::AutoAcquired, false).is_ok()
    }

    /// Whether both belong to one team.
    #[inline]
    pub(crate) fn are_allies(&self, one: Id, other: Id) -> bool {
        let team = self.roster.profiles[one].team;
        team.is_some() && team == self.roster.profiles[other].team
    }
}
