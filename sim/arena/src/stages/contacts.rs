//! Finds what touches what, once, and tells every listener. Each picks out the layers it cares for.

use reenact_math::{Length, Segment, Vec2};

use super::damage::{self, Damage};
use super::movement;
use crate::space::Set;
use crate::{Arena, Ending, EntityId, Event, Fighter, FighterId, Layer, Path, Stamps};

/// The most that one body pushes another in a tick.
const PUSH: Length = Length(60);

#[derive(Clone, Copy)]
enum Owner {
    Body(FighterId),
    Sight(FighterId),
    /// By id, because a hit can end attacks.
    Attack(EntityId),
    Projectile(usize),
    Hazard(usize),
}

/// A disc, swept along its way through this tick.
#[derive(Clone, Copy)]
struct Body {
    owner: Owner,
    layer: Layer,
    path: Segment,
    radius: Length,
}

trait Listener {
    /// `body` touches these living fighters. Nothing has changed yet. Of two fighters who touch,
    /// only the one with the lower id is reported as the `body`.
    fn contact(&mut self, game: &Arena, body: &Body, touched: Set);

    /// Acts on all that it has heard.
    fn finish(&mut self, game: &mut Arena, events: &mut Vec<Event>);
}

pub(crate) fn run(game: &mut Arena, events: &mut Vec<Event>) {
    game.space.sight.catch_up(&game.state);
    let mut interest = Interest(vec![Set::default(); game.fighters().len()]);
    let mut crowd = Crowd(vec![Vec2::ZERO; game.fighters().len()]);
    dispatch(game, &mut [&mut Combat(Vec::new()), &mut interest, &mut crowd], events);
}

fn dispatch(game: &mut Arena, listeners: &mut [&mut dyn Listener], events: &mut Vec<Event>) {
    let (space, [living]) = (&game.space, Set::sorting(game.fighters(), |it| [it.is_alive()]));
    let mut later = living;
    for body in bodies(game).filter(|body| body.layer.collides_with(Layer::Character)) {
        let near = || space.fighters_near(body.path, body.radius + space.largest_radius);
        let (sure, doubtful) = match body.owner {
            Owner::Sight(who) => space.sight.views[who.index()].sure_and_doubtful(),
            Owner::Body(who) => {
                later.put(who.index(), false);
                (Set::default(), near() & later)
            }
            _ => (Set::default(), near() & living),
        };
        let touched = sure | space.touched(doubtful, body.path, body.radius);
        listeners.iter_mut().for_each(|it| it.contact(game, &body, touched));
    }
    listeners.iter_mut().for_each(|listener| listener.finish(game, events));
}

fn bodies(game: &Arena) -> impl Iterator<Item = Body> {
    let (setup, state) = (&game.setup, &game.state);
    let disc = |owner, layer, at, radius| Body { owner, layer, path: Segment::new(at, at), radius };
    let fighters = game.living().flat_map(move |it| {
        let kind = setup.kind(it.id);
        let sight = disc(Owner::Sight(it.id), Layer::Interest, it.at, kind.sight_mm);
        [disc(Owner::Body(it.id), Layer::Character, it.at, kind.radius_mm), sight]
    });
    let attacks = state.attacks.iter().map(move |it| {
        disc(Owner::Attack(it.id), Layer::Combat, it.at, setup.figures(it.cause.r#move).radius_mm)
    });
    let projectiles = state.projectiles.iter().enumerate().filter_map(move |(index, it)| {
        let (spec, path) = (it.spec(setup), Segment::new(it.from, it.at));
        let (owner, radius) = (Owner::Projectile(index), spec.radius_mm);
        it.is_live(&spec).then_some(Body { owner, layer: Layer::Combat, path, radius })
    });
    let hazards = state.hazards.iter().enumerate().filter_map(move |(index, it)| {
        let spec = setup.figures(it.cause.r#move).hazard?;
        let pulses = it.left.0 % spec.every_ticks.0 == 1 % spec.every_ticks.0;
        pulses.then_some(disc(Owner::Hazard(index), Layer::Combat, it.at, spec.radius_mm))
    });
    fighters.chain(attacks).chain(projectiles).chain(hazards)
}

/// Turns contacts into damage.
struct Combat(Vec<(Owner, Set)>);

impl Listener for Combat {
    fn contact(&mut self, _: &Arena, body: &Body, touched: Set) {
        if body.layer == Layer::Combat && touched != Set::default() {
            self.0.push((body.owner, touched));
        }
    }

    fn finish(&mut self, game: &mut Arena, events: &mut Vec<Event>) {
        for &(owner, touched) in &self.0 {
            let touched = touched.map(FighterId::at);
            match owner {
                Owner::Attack(id) => touched.for_each(|victim| strike(game, id, victim, events)),
                Owner::Projectile(index) => stop(game, index, touched),
                Owner::Hazard(index) => {
                    let crate::Hazard { id, cause, at, .. } = game.state.hazards[index];
                    let damage = Damage { source: id, path: Path::Hazard, cause, origin: at };
                    touched.for_each(|victim| damage::deal(game, damage, victim, events));
                }
                Owner::Body(_) | Owner::Sight(_) => {}
            }
        }
    }
}

fn strike(game: &mut Arena, id: EntityId, victim: FighterId, events: &mut Vec<Event>) {
    let Some(attack) = game.state.attacks.iter_mut().find(|attack| attack.id == id) else { return };
    if attack.victims.contains(&victim) {
        return;
    }
    attack.victims.push(victim);
    let (cause, figures) = (attack.cause, game.setup.figures(attack.cause.r#move));
    game.state[victim].stamps =
        Stamps { knockback: figures.knockback_mm, hit_stop: figures.hit_stop_permille };
    let origin = game.state[cause.instigator].at;
    damage::deal(game, Damage { source: id, path: Path::Melee, cause, origin }, victim, events);
}

/// Ends a projectile on the first fighter whom it could hurt. It flies through the others.
fn stop(game: &mut Arena, index: usize, touched: impl Iterator<Item = FighterId>) {
    let shot = game.state.projectiles[index];
    let exposed = touched.filter(|&it| damage::shelter(game, shot.cause, it).is_none());
    let first = exposed.min_by_key(|&it| ((game.state[it].at - shot.from).length_squared(), it));
    if let Some(victim) = first {
        let at = Segment::new(shot.from, shot.at).nearest(game.state[victim].at);
        let shot = &mut game.state.projectiles[index];
        (shot.at, shot.ending) = (at, Some(Ending::Struck(victim)));
    }
}

/// Keeps each fighter's list of who is near.
struct Interest(Vec<Set>);

impl Listener for Interest {
    fn contact(&mut self, _: &Arena, body: &Body, touched: Set) {
        if let Owner::Sight(who) = body.owner {
            self.0[who.index()] = touched;
        }
    }

    fn finish(&mut self, game: &mut Arena, events: &mut Vec<Event>) {
        let fighters = game.state.fighters.iter_mut().zip(&mut game.space.sight.views);
        for ((Fighter { id, nearby, .. }, view), &now) in fighters.zip(&self.0) {
            let (who, before) = (*id, std::mem::replace(&mut view.nearby, now));
            for other in ((before ^ now) & now).map(FighterId::at) {
                nearby.insert(nearby.partition_point(|&it| it < other), other);
                events.push(Event::Noticed { who, other });
            }
            for other in ((before ^ now) & before).map(FighterId::at) {
                nearby.remove(nearby.partition_point(|&it| it < other));
                events.push(Event::LostSight { who, other });
            }
        }
    }
}

/// Pushes overlapping bodies apart.
struct Crowd(Vec<Vec2>);

impl Listener for Crowd {
    fn contact(&mut self, game: &Arena, body: &Body, touched: Set) {
        let Owner::Body(who) = body.owner else { return };
        touched.for_each(|other| {
            let apart = game.space.centre(other) - body.path.from;
            let radius = game.setup.kind(FighterId::at(other)).radius_mm;
            let overlap = body.radius + radius - apart.length();
            // Two on one spot part by their ids.
            let away = if apart == Vec2::ZERO { Vec2::mm(1, 0) } else { apart };
            let push = away.with_length((overlap / 2).min(PUSH));
            self.0[other] += push;
            self.0[who.index()] -= push;
        });
    }

    fn finish(&mut self, game: &mut Arena, _: &mut Vec<Event>) {
        for (who, &push) in game.ids().zip(&self.0) {
            movement::shove(game, who, push);
        }
    }
}
