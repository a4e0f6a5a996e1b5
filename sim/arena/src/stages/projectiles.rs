//! Projectiles: their launch, their flight, and what happens however it ends.

use reenact_math::{Angle, Length, Segment, Ticks, Vec2};

use super::actions;
use super::damage::{self, Damage};
use crate::content::MAX_RANGE;
use crate::{
    Arena, Cause, Ending, Event, FighterId, Flight, Layer, Path, Projectile, ProjectileSpec, Setup,
};

const FLIGHT_HEIGHT: Length = Length(1000);
const FIGHTER_HEIGHT: Length = Length(1800);
const WALL_HEIGHT: Length = Length(2000);
/// In how many parts a step is cut to find where a wall stops it.
const PARTS: i64 = 16;

impl Projectile {
    /// Its figures.
    pub fn spec(&self, setup: &Setup) -> ProjectileSpec {
        setup.figures(self.cause.r#move).projectile.expect("only such a move launches one")
    }

    /// Above the ground. An arc that the world does not stop goes on below it.
    pub fn height(&self, spec: &ProjectileSpec) -> Length {
        if spec.flight == Flight::Arc {
            let flown = i64::from(self.flown(spec, self.age).0);
            let span = i64::from(self.span.0);
            let height = 4 * i64::from(spec.apex_mm.0) * flown * (span - flown) / (span * span);
            Length(height.max(-i64::from(MAX_RANGE.0)) as i32)
        } else if self.is_hovering(spec) {
            let phase = Angle::tenths((3600 * self.age.0 / spec.bob_ticks.0).cast_signed());
            FLIGHT_HEIGHT + phase.vector(spec.bob_mm).y
        } else {
            FLIGHT_HEIGHT
        }
    }

    /// Whether it can touch a fighter.
    pub(super) fn is_live(&self, spec: &ProjectileSpec) -> bool {
        !self.is_hovering(spec) && (Length::ZERO..=FIGHTER_HEIGHT).contains(&self.height(spec))
    }

    fn is_hovering(&self, spec: &ProjectileSpec) -> bool {
        spec.flight == Flight::DelayedHoming && self.age <= spec.hover_ticks
    }

    /// How far along its arc it is at `age`.
    fn flown(&self, spec: &ProjectileSpec, age: Ticks) -> Length {
        let flown = spec.speed_mm * age.0.cast_signed();
        if spec.collides_with_world { flown.min(self.span) } else { flown }
    }

    /// Turns it toward where its target is, and gives this tick's distance.
    fn steer(&mut self, spec: &ProjectileSpec, goal: Option<Angle>) -> Length {
        let turn = Angle::degrees(spec.turn_degrees.into());
        let launched = self.age.saturating_sub(spec.hover_ticks);
        match spec.flight {
            Flight::Straight => {}
            Flight::Arc => {
                return self.flown(spec, self.age) - self.flown(spec, self.age - Ticks(1));
            }
            Flight::DelayedHoming if launched.is_zero() => {
                self.heading = goal.unwrap_or(self.heading);
                return Length::ZERO;
            }
            Flight::DelayedHoming if launched <= spec.accelerate_ticks => {
                return spec.speed_mm * launched.0.cast_signed()
                    / spec.accelerate_ticks.0.cast_signed();
            }
            Flight::Homing | Flight::DelayedHoming => {
                let limit = Angle::degrees(spec.break_degrees.into());
                let keeps = |goal: &Angle| {
                    spec.flight == Flight::Homing || self.heading.between(*goal) <= limit
                };
                match goal.filter(keeps) {
                    Some(goal) => self.heading = self.heading.turned_toward(goal, turn),
                    None => self.target = None,
                }
            }
        }
        spec.speed_mm
    }
}

pub(super) fn launch(
    game: &mut Arena,
    cause: Cause,
    target: Option<FighterId>,
    events: &mut Vec<Event>,
) {
    let (id, shooter) = (game.state.fresh_id(), &game.state[cause.instigator]);
    let (at, range) = (shooter.at, game.setup.figures(cause.r#move).range_mm);
    let span = target.map_or(range, |target| at.distance(game.state[target].at));
    let heading = target.map_or(shooter.facing, |target| game.bearing(cause.instigator, target));
    let (span, age) = (span.clamp(Length(1), MAX_RANGE), Ticks::ZERO);
    let shot = Projectile { id, cause, from: at, at, heading, target, age, span, ending: None };
    game.state.projectiles.push(shot);
    events.push(Event::Launched { id, cause });
}

pub(crate) fn fly(game: &mut Arena) {
    let Arena { setup, state, space, .. } = game;
    for shot in &mut state.projectiles {
        let spec = shot.spec(setup);
        let target = shot.target.map(|id| &state.fighters[id.index()]).filter(|it| it.is_alive());
        shot.age += Ticks(1);
        let distance = shot.steer(&spec, target.map(|target| Angle::of(target.at - shot.at)));
        let (from, step) = (shot.at, shot.heading.vector(distance));

        let low = shot.height(&spec) <= WALL_HEIGHT;
        let layer = if spec.collides_with_world && low { Layer::Moving } else { Layer::Combat };
        let open = |to: &Vec2| {
            setup.is_on_map(*to)
                && !space.is_walled(setup, layer, Segment::new(from, *to), Length::ZERO)
        };
        let reached = (0..=PARTS).rev().map(|part| from + step.scaled(part, PARTS)).find(open);
        (shot.from, shot.at) = (from, reached.unwrap_or(from));

        let barred = reached != Some(from + step);
        let landed = spec.flight == Flight::Arc && shot.flown(&spec, shot.age) == shot.span;
        if spec.collides_with_world && (barred || landed) {
            shot.ending = Some(Ending::Stopped);
        } else if barred || shot.age >= spec.lifetime_ticks {
            shot.ending = Some(Ending::Expired);
        }
    }
}

pub(crate) fn land(game: &mut Arena, events: &mut Vec<Event>) {
    let ended: Vec<_> = game.state.projectiles.extract_if(.., |it| it.ending.is_some()).collect();
    for (shot, ending) in ended.into_iter().filter_map(|shot| Some((shot, shot.ending?))) {
        let (Projectile { id, cause, at, .. }, spec) = (shot, shot.spec(&game.setup));
        events.push(Event::FlightEnded { id, ending });
        let struck = if let Ending::Struck(victim) = ending { Some(victim) } else { None };
        let blast = Damage { source: id, path: Path::Blast, cause, origin: at };
        if let Some(radius) = spec.explosion_mm {
            damage::blast(game, blast, radius, struck, events);
        } else if let Some(victim) = struck {
            let origin = game.state[victim].at - shot.heading.vector(Length::metres(1));
            damage::deal(game, Damage { path: Path::Projectile, origin, ..blast }, victim, events);
        }
        if spec.collides_with_world && ending != Ending::Expired {
            actions::leave_hazard(game, cause, at, events);
        }
    }
}
