//! Burns, recovery, and every lifetime that runs out.

use super::actions;
use super::damage::{self, Damage};
use crate::{Action, Arena, Burning, Event, Fighter, FighterId, Kind, Path};

pub(crate) fn run(game: &mut Arena, events: &mut Vec<Event>) {
    for who in game.ids() {
        burn(game, who, events);
        if game.state[who].is_alive() {
            recover(&mut game.state[who], game.setup.kind(who));
        }
    }
    let state = &mut game.state;
    state.attacks.iter_mut().for_each(|attack| attack.left.count_down());
    actions::end_attacks(&mut state.attacks, events, |attack| attack.left.is_zero());
    state.hazards.iter_mut().for_each(|hazard| hazard.left.count_down());
    let spent = state.hazards.extract_if(.., |hazard| hazard.left.is_zero());
    events.extend(spent.map(|hazard| Event::HazardEnded { id: hazard.id }));
}

fn burn(game: &mut Arena, who: FighterId, events: &mut Vec<Event>) {
    let Some(Burning { source, cause, mut left }) = game.state[who].burning else { return };
    let spec = game.setup.figures(cause.r#move).burn.expect("only such a move burns");
    left.count_down();
    game.state[who].burning = (!left.is_zero()).then_some(Burning { source, cause, left });
    if left.0 % spec.every_ticks.0 == 0 && left < spec.every_ticks * u32::from(spec.times) {
        let origin = game.state[who].at;
        damage::deal(game, Damage { source, path: Path::Burn, cause, origin }, who, events);
    }
}

fn recover(fighter: &mut Fighter, kind: &Kind) {
    fighter.invincible.count_down();
    fighter.poise_rest.count_down();
    if fighter.poise_rest.is_zero() {
        fighter.poise = kind.poise;
    }
    // It counts only once the token is back, so that even a short pause gives another its turn.
    if !fighter.claim.is_some_and(|claim| claim.token) {
        fighter.cooldown.count_down();
    }
    let resting = !matches!(fighter.action, Action::Blocking(_));
    if resting && fighter.stamina < kind.stamina && !kind.stamina_every_ticks.is_zero() {
        fighter.stamina_rest.count_down();
        if fighter.stamina_rest.is_zero() {
            fighter.stamina += 1;
            fighter.stamina_rest = kind.stamina_every_ticks;
        }
    }
}
