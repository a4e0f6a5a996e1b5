//! The arena as the viewer shows it.

use reenact::{Canvas, Draw, Entity, Paint};
use reenact_math::{Length, Vec2};

use crate::game::SIDES;
use crate::{Action, Arena, Cause, Event, Fighter, FighterId, Life, Move};

const WORD_HEIGHT: Length = Length(350);
/// How long a number or a word stays over a fighter, in ticks.
const WORD_TICKS: u32 = 30;

impl Draw for Arena {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.field([0, 0], xy(self.setup.size));
        (0..).zip(SIDES).for_each(|(team, (_, name))| canvas.team(team, name));
        for wall in &self.setup.walls {
            canvas.rect(xy(wall.at), xy(wall.half), Paint::Stone);
        }
        for fighter in self.fighters().iter().filter(|fighter| fighter.life != Life::Removed) {
            self.draw_fighter(fighter, canvas);
        }
        for hazard in &self.state.hazards {
            let radius = self.made_by(hazard.cause).hazard.map_or(0, |spec| spec.radius_mm.0);
            let row = Entity::new("hazards", hazard.id.0);
            canvas.circle(xy(hazard.at), radius, Paint::Harm).row(row).label("hazard").faint(true);
        }
        for attack in &self.state.attacks {
            let radius = self.made_by(attack.cause).radius_mm.0;
            let row = Entity::new("attacks", attack.id.0);
            canvas.circle(xy(attack.at), radius, Paint::Harm).row(row).label("attack").faint(true);
        }
        for shot in &self.state.projectiles {
            let radius = self.made_by(shot.cause).projectile.map_or(0, |spec| spec.radius_mm.0);
            canvas
                .circle(xy(shot.at), radius, self.paint(shot.cause.instigator))
                .row(Entity::new("projectiles", shot.id.0))
                .label("projectile")
                .facing(shot.heading.signed_tenths() / 10);
        }
    }

    fn draw_event(&self, event: &Event, canvas: &mut Canvas) {
        let at = |who: FighterId| self.state[who].at;
        let mut say = |who: FighterId, word: &str| {
            let above = Vec2::new(Length::ZERO, self.setup.kind(who).radius_mm + WORD_HEIGHT * 2);
            canvas.text(xy(at(who) + above), WORD_HEIGHT.0, word).lasting(WORD_TICKS);
        };
        match *event {
            Event::Hit(hit) => {
                say(
                    hit.victim,
                    &format!("{}{}", if hit.blocked { "blocked " } else { "-" }, hit.damage),
                );
                let by = hit.cause.instigator;
                canvas
                    .blow(xy(at(by)), xy(at(hit.victim)))
                    .row(row(by))
                    .target(Some(row(hit.victim)));
            }
            Event::Evaded { victim, .. } => say(victim, "evaded"),
            Event::Detonated { cause, at, .. } => {
                let blast = self.made_by(cause).projectile.and_then(|spec| spec.explosion_mm);
                canvas.circle(xy(at), blast.unwrap_or_default().0, Paint::Harm).faint(true);
            }
            Event::Died { who, killer } => {
                let blow = canvas.fatal_blow(xy(at(killer)), xy(at(who)));
                blow.row(row(killer)).target(Some(row(who))).lasting(2 * WORD_TICKS);
                canvas.death(xy(at(who))).lasting(2 * WORD_TICKS);
            }
            _ => {}
        }
    }
}

impl Arena {
    fn draw_fighter(&self, fighter: &Fighter, canvas: &mut Canvas) {
        let (kind, name) =
            (self.setup.kind(fighter.id), &self.setup.fighters[fighter.id.index()].name);
        let target = fighter.lock.or(fighter.claim.map(|claim| claim.target));
        canvas
            .circle(xy(fighter.at), kind.radius_mm.0, self.paint(fighter.id))
            .row(row(fighter.id))
            .label(name)
            .facing(fighter.facing.signed_tenths() / 10)
            .health(fighter.health, kind.health)
            .target(target.map(row))
            .faint(!fighter.is_alive());
        let below = Vec2::new(Length::ZERO, kind.radius_mm + WORD_HEIGHT);
        canvas.text(xy(fighter.at - below), WORD_HEIGHT.0 * 3 / 4, name);
        if let Action::Blocking(_) = fighter.action {
            let front = fighter.facing.vector(kind.radius_mm + kind.radius_mm / 2);
            let (middle, half) = (fighter.at + front, front.left().scaled(2, 3));
            canvas.line(xy(middle - half), xy(middle + half), Paint::Help);
        }
    }

    fn made_by(&self, cause: Cause) -> &Move {
        self.setup.figures(cause.r#move)
    }

    fn paint(&self, who: FighterId) -> Paint {
        let team = SIDES.iter().position(|(faction, _)| *faction == self.setup.faction(who));
        team.map_or(Paint::Neutral, |team| Paint::Team(team as u16))
    }
}

pub(crate) fn row(who: FighterId) -> Entity {
    Entity::new("fighters", who.0)
}

fn xy(point: Vec2) -> [i32; 2] {
    [point.x.0, point.y.0]
}
