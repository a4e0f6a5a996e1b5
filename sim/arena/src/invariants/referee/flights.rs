//! The table of flights, and what comes of their ends.

use reenact_math::{Angle, Length, Segment, Ticks};

use super::Referee;
use crate::content::MAX_RANGE;
use crate::{Cause, Ending, Event, FighterId, Flight, Path, Projectile, ProjectileSpec};

const FIGHTER_HEIGHT: i64 = 1800;
const WALL_HEIGHT: i64 = 2000;

/// How far along its arc a projectile is at `age`.
fn covered(shot: &Projectile, spec: &ProjectileSpec, age: u32) -> i64 {
    let most = if spec.collides_with_world { shot.span.0.into() } else { i64::MAX };
    most.min(i64::from(spec.speed_mm.0) * i64::from(age))
}

fn hovers(shot: &Projectile, spec: &ProjectileSpec) -> bool {
    spec.flight == Flight::DelayedHoming && shot.age <= spec.hover_ticks
}

/// In millimetres. An arc is a parabola, and all else flies a metre up.
fn height(shot: &Projectile, spec: &ProjectileSpec) -> i64 {
    let (flown, span) = (covered(shot, spec, shot.age.0), i64::from(shot.span.0));
    match spec.flight {
        Flight::Arc => 4 * i64::from(spec.apex_mm.0) * flown * (span - flown) / span.pow(2),
        _ if hovers(shot, spec) => {
            let phase = Angle::tenths((3600 * shot.age.0 / spec.bob_ticks.0) as i32);
            1000 + i64::from(phase.vector(spec.bob_mm).y.0)
        }
        _ => 1000,
    }
}

impl Referee<'_> {
    fn spec(&self, shot: &Projectile) -> ProjectileSpec {
        self.setup.figures(shot.cause.r#move).projectile.unwrap_or_default()
    }

    pub(super) fn launch(&mut self, cause: Cause, target: Option<FighterId>) {
        let (id, shooter) = (self.new_id(), &self.due[cause.instigator]);
        let (heading, span) = match target.map(|it| self.due[it].at - shooter.at) {
            Some(way) => (Angle::of(way), way.length()),
            None => (shooter.facing, self.setup.figures(cause.r#move).range_mm),
        };
        let (at, span) = (shooter.at, span.clamp(Length(1), MAX_RANGE));
        self.due.projectiles.push(Projectile {
            id,
            cause,
            from: at,
            at,
            heading,
            target,
            age: Ticks::ZERO,
            span,
            ending: None,
        });
        self.expect(Event::Launched { id, cause });
    }

    pub(super) fn fly(&mut self) {
        for index in 0..self.due.projectiles.len() {
            let mut shot = self.due.projectiles[index];
            let (spec, from) = (self.spec(&shot), shot.at);
            shot.age.0 += 1;
            let distance = self.steer(&mut shot, &spec);
            let step = shot.heading.vector(distance);
            // It gets as far as the last sixteenth of its step that is open.
            let is_solid = spec.collides_with_world && height(&shot, &spec) <= WALL_HEIGHT;
            let is_open = |to| {
                self.setup.is_on_map(to)
                    && !(is_solid && self.meets_wall(Segment::new(from, to), Length::ZERO))
            };
            let end =
                (0..=16).rev().map(|part| from + step.scaled(part, 16)).find(|&it| is_open(it));
            let is_barred = end != Some(from + step);
            let has_landed = spec.flight == Flight::Arc
                && covered(&shot, &spec, shot.age.0) == i64::from(shot.span.0);
            if spec.collides_with_world && (is_barred || has_landed) {
                shot.ending = Some(Ending::Stopped);
            } else if is_barred || shot.age >= spec.lifetime_ticks {
                shot.ending = Some(Ending::Expired);
            }
            self.due.projectiles[index] = Projectile { from, at: end.unwrap_or(from), ..shot };
        }
    }

    /// Turns a projectile, and gives how far it flies in this tick.
    fn steer(&mut self, shot: &mut Projectile, spec: &ProjectileSpec) -> Length {
        let target = shot.target.map(|it| &self.due[it]).filter(|it| it.health > 0);
        let goal = target.map(|it| Angle::of(it.at - shot.at));
        let (is_delayed, since) =
            (spec.flight == Flight::DelayedHoming, shot.age.0.saturating_sub(spec.hover_ticks.0));
        if spec.flight == Flight::Arc {
            return Length(
                (covered(shot, spec, shot.age.0) - covered(shot, spec, shot.age.0 - 1)) as i32,
            );
        } else if hovers(shot, spec) {
            shot.heading = goal.unwrap_or(shot.heading);
            return Length::ZERO;
        } else if is_delayed && since <= spec.accelerate_ticks.0 {
            return spec.speed_mm * since as i32 / spec.accelerate_ticks.0 as i32;
        } else if spec.flight != Flight::Straight {
            let is_lost = |it: Angle| {
                is_delayed
                    && u16::from(it.between(shot.heading)) > 10 * u16::from(spec.break_degrees)
            };
            match goal.filter(|&it| !is_lost(it)) {
                Some(goal) => {
                    shot.heading =
                        shot.heading.turned_toward(goal, Angle::degrees(spec.turn_degrees.into()))
                }
                None => shot.target = None,
            }
            self.findings.reached("projectile homed");
        }
        spec.speed_mm
    }

    pub(super) fn flown_through(&self, shot: &Projectile) -> Vec<FighterId> {
        let spec = self.spec(shot);
        let is_harmless =
            hovers(shot, &spec) || !(0..=FIGHTER_HEIGHT).contains(&height(shot, &spec));
        if is_harmless {
            Vec::new()
        } else {
            self.touched(Segment::new(shot.from, shot.at), spec.radius_mm)
        }
    }

    /// A projectile ends on the first fighter whom it can hurt.
    pub(super) fn stop_flight(&mut self, index: usize, touched: Vec<FighterId>) {
        let shot = self.due.projectiles[index];
        let exposed = touched.into_iter().filter(|&it| self.is_exposed(shot.cause, it));
        if let Some(victim) =
            exposed.min_by_key(|&it| (self.due[it].at - shot.from).length_squared())
        {
            let at = Segment::new(shot.from, shot.at).nearest(self.due[victim].at);
            self.due.projectiles[index] =
                Projectile { at, ending: Some(Ending::Struck(victim)), ..shot };
        }
    }

    pub(super) fn end_flights(&mut self) {
        for shot in std::mem::take(&mut self.due.projectiles) {
            let (Projectile { id, cause, at, .. }, spec) = (shot, self.spec(&shot));
            let Some(ending) = shot.ending else {
                self.due.projectiles.push(shot);
                continue;
            };
            self.expect(Event::FlightEnded { id, ending });
            let struck = self.everyone().find(|&it| ending == Ending::Struck(it));
            if let Some(radius) = spec.explosion_mm {
                self.explode((id, cause), (at, radius), struck);
            } else if let Some(victim) = struck {
                let behind = self.due[victim].at - shot.heading.vector(Length::metres(1));
                self.hurt((id, Path::Projectile, cause), behind, victim);
            }
            if spec.collides_with_world && ending != Ending::Expired {
                self.lay_hazard(cause, at);
            }
        }
    }
}
