//! The battlefield as the viewer shows it.

use std::fmt;

use reenact::{Canvas, Draw, Entity, Figure, Paint};
use reenact_math::{Angle, Length, Vec2};

use crate::figures::{TICKS_PER_SECOND, WALL_THICKNESS};
use crate::narrate::Name;
use crate::{Battle, Body, Event, How, Id, Kind, Site, Structure, Unit};

/// A hill is drawn as this many contour lines.
const CONTOURS: i32 = 3;

impl Draw for Battle {
    fn draw(&self, canvas: &mut Canvas) {
        let standing = self.state.structures.iter().flat_map(|structure| {
            let target = structure.target.map_or(u32::MAX, |id| id.index() as u32);
            [structure.health, structure.blocks().into(), target]
        });
        canvas.scenery(standing, |canvas| self.draw_ground(canvas));
        for (unit, placed) in self.state.units.iter().zip(&self.setup.units) {
            self.draw_unit(unit, placed.kind, canvas);
        }
    }

    fn draw_event(&self, event: &Event, canvas: &mut Canvas) {
        match *event {
            Event::Projectile { attacker, line, flight, .. } => {
                canvas.arrow(xy(line.from), xy(line.to), self.paint(attacker)).lasting(flight.0);
            }
            Event::Damage(hit) if !hit.how.is_missile() => {
                let blow = canvas.blow(xy(hit.line.from), xy(hit.line.to));
                self.between(blow, hit.attacker, hit.target);
                if matches!(hit.how, How::Trample | How::Charge) {
                    canvas.circle(xy(hit.line.to), Length::metres(1).0, Paint::Harm).faint(true);
                }
            }
            Event::Healed { healer, unit, .. } => {
                canvas.arrow(xy(self.centre(healer)), xy(self.centre(unit)), Paint::Help);
            }
            Event::Died { id, killer } => {
                // A missile has done its damage before it is seen to arrive.
                let blow = canvas.fatal_blow(xy(self.centre(killer)), xy(self.centre(id)));
                self.between(blow, killer, id).lasting(TICKS_PER_SECOND);
                canvas.death(xy(self.centre(id))).lasting(TICKS_PER_SECOND);
            }
            _ => {}
        }
    }
}

impl Battle {
    fn draw_ground(&self, canvas: &mut Canvas) {
        let setup = self.setup();
        canvas.field([0, 0], xy(setup.map));
        (0..).zip(&setup.teams).for_each(|(team, name)| canvas.team(team, name));
        for hill in &setup.hills {
            for contour in 1..=CONTOURS {
                let radius = hill.radius.0 * contour / CONTOURS;
                canvas.circle(xy(hill.at), radius, Paint::Terrain).faint(true);
            }
        }
        for (structure, placed) in self.state.structures.iter().zip(&setup.structures) {
            self.draw_structure(structure, placed.site, canvas);
        }
    }

    fn draw_unit(&self, unit: &Unit, kind: Kind, canvas: &mut Canvas) {
        let (stats, paint) = (&self.roster.profiles[unit.id].stats, self.paint(unit.id));
        let body = self.body_of(unit.id);
        let figure = if stats.soldiers > 1 {
            // The first slot is the front left corner's.
            let upright = Body { centre: Vec2::ZERO, facing: Angle::degrees(0), ..body };
            let corner = upright.slots().next().unwrap_or(Vec2::ZERO);
            let half = xy(corner).map(|side| side + body.shape.radius.0);
            let per_rank = stats.soldiers_per_row.try_into().unwrap_or(u8::MAX);
            canvas.rect(xy(unit.position), half, paint).members(body.shape.soldiers(), per_rank)
        } else {
            canvas.circle(xy(unit.position), body.shape.radius.0, paint)
        };
        let target = unit.target.filter(|_| unit.is_alive()).map(|target| self.row(target.id));
        figure
            .row(self.row(unit.id))
            .label(Label(self.name(unit.id)))
            .glyph(glyph(kind))
            .facing(unit.facing.signed_tenths() / 10)
            .health(unit.health, stats.health)
            .target(target)
            .faint(!unit.is_alive());
    }

    fn draw_structure(&self, structure: &Structure, site: Site, canvas: &mut Canvas) {
        let (centre, kind) = (site.centre(), site.kind());
        let figure = match site {
            Site::Wall(spine) | Site::Gate { spine, .. } => {
                let along = spine.to - spine.from;
                let half = [along.length().0 / 2, WALL_THICKNESS.0 / 2];
                let turn = Angle::of(along).signed_tenths() / 10;
                canvas.rect(xy(centre), half, Paint::Stone).facing(turn)
            }
            Site::House(_) | Site::Tower(_) => {
                let paint =
                    if kind == Kind::Tower { self.paint(structure.id) } else { Paint::Stone };
                canvas.rect(xy(centre), xy(site.footprint().bounds().1 - centre), paint)
            }
        };
        let full = self.roster.profiles[structure.id].stats.health;
        let figure = figure
            .row(self.row(structure.id))
            .label(Label(self.name(structure.id)))
            .glyph(glyph(kind))
            .target(structure.target.filter(|_| structure.health > 0).map(|id| self.row(id)))
            .faint(!structure.blocks());
        // A bar on every segment would hide the wall.
        if structure.health < full {
            figure.health(structure.health, full);
        }
    }

    fn between<'a>(&self, blow: Figure<'a>, attacker: Id, victim: Id) -> Figure<'a> {
        // A structure is too long for its middle to stand for it.
        let victim = self.unit(victim).map(|_| self.row(victim));
        blow.row(self.row(attacker)).target(victim)
    }

    pub(crate) fn row(&self, id: Id) -> Entity {
        Entity::new(if self.unit(id).is_some() { "units" } else { "structures" }, id.0)
    }

    fn paint(&self, id: Id) -> Paint {
        self.team(id).map_or(Paint::Neutral, |team| Paint::Team(team.0 as u16))
    }
}

/// A name, and the kind if the name does not say it.
struct Label<'a>(Name<'a>);

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        match (self.0.group, self.0.kind) {
            (Some(_), Some(kind)) => {
                [" (", kind.name(), ")"].iter().try_for_each(|it| f.write_str(it))
            }
            _ => Ok(()),
        }
    }
}

fn xy(point: Vec2) -> [i32; 2] {
    [point.x.0, point.y.0]
}

fn glyph(kind: Kind) -> &'static str {
    match kind {
        Kind::Swordsman => "Sw",
        Kind::Spearman => "Sp",
        Kind::Archer => "Ar",
        Kind::HorseSwordsman => "HSw",
        Kind::HorseSpearman => "HSp",
        Kind::HorseArcher => "HAr",
        Kind::Elephant => "El",
        Kind::Catapult => "Ca",
        Kind::Ballista => "Ba",
        Kind::Healer => "+",
        Kind::Builder => "Bu",
        Kind::Commander => "C",
        Kind::Sheep => "s",
        Kind::Wolf => "w",
        Kind::Wall => "",
        Kind::Gate => "gate",
        Kind::House => "house",
        Kind::Tower => "T",
    }
}
