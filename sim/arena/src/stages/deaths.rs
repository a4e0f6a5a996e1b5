//! Death. It is announced in the tick after the fatal hit, so that what it sets off never runs
//! inside that hit; or when the body is removed, if that is sooner.

use super::actions;
use super::damage::{self, Damage};
use crate::{Action, Arena, Cause, Event, FighterId, Life, Path};

/// What the fatal hit itself does.
pub(super) fn fall(game: &mut Arena, who: FighterId, killer: FighterId, events: &mut Vec<Event>) {
    let fighter = &mut game.state[who];
    (fighter.life, fighter.action) = (Life::Dying(killer), Action::Idle);
    (fighter.lock, fighter.knockback, fighter.burning) = (None, None, None);
    actions::end_attacks(&mut game.state.attacks, events, |it| it.cause.instigator == who);
}

pub(crate) fn announce_all(game: &mut Arena, events: &mut Vec<Event>) {
    // Listed first: those whom these deaths kill wait for the next tick.
    let dying = game.fighters().iter().filter(|it| matches!(it.life, Life::Dying(_)));
    for who in dying.map(|fighter| fighter.id).collect::<Vec<_>>() {
        announce(game, who, events);
    }
}

pub(crate) fn remove_bodies(game: &mut Arena, events: &mut Vec<Event>) {
    for who in game.ids() {
        if game.setup.kind(who).corpse_ticks.is_zero() {
            announce(game, who, events);
        }
        let Life::Corpse(left) = &mut game.state[who].life else { continue };
        left.count_down();
        if left.is_zero() {
            game.state[who].life = Life::Removed;
            events.push(Event::Removed { who });
        }
    }
}

/// Does nothing unless `who` is waiting for it.
fn announce(game: &mut Arena, who: FighterId, events: &mut Vec<Event>) {
    let Life::Dying(killer) = game.state[who].life else { return };
    game.state[who].life = Life::Corpse(game.setup.kind(who).corpse_ticks);
    events.push(Event::Died { who, killer });
    if let Some(r#move) = game.moves_of(who).on_death {
        let (figures, origin) = (game.setup.figures(r#move), game.state[who].at);
        let cause = Cause { instigator: who, r#move, damage: figures.damage };
        let blast = Damage { source: game.state.fresh_id(), path: Path::Blast, cause, origin };
        damage::blast(game, blast, figures.radius_mm, None, events);
        actions::leave_hazard(game, cause, origin, events);
    }
}
