//! The rooms as the viewer shows them. A MUD has no geometry, so they are laid out on a grid, and
//! each being has a seat of its own on a ring in whichever room it is in.

use std::collections::BTreeSet;

use reenact::{Canvas, Draw, Entity, Paint};
use reenact_math::{Angle, Length, Vec2};

use crate::{BeingId, Event, Mud, RoomId, Status};

/// From one room's centre to the next one's.
const PITCH: i32 = 13_000;
const ROOM_HALF: i32 = 5000;
const RING: Length = Length(3200);
const LETTERS: i32 = 550;

impl Draw for Mud {
    fn draw(&self, canvas: &mut Canvas) {
        let named = self.setup.beings.iter().filter_map(|spawn| spawn.side.as_deref());
        let sides: Vec<&str> = named.collect::<BTreeSet<_>>().into_iter().collect();
        (0..).zip(&sides).for_each(|(team, name)| canvas.team(team, name));
        for (index, room) in self.setup.rooms.iter().enumerate() {
            let here = self.room_centre(RoomId::at(index));
            canvas.rect(xy(here), [ROOM_HALF; 2], Paint::Terrain);
            canvas.text(xy(here + Vec2::mm(0, ROOM_HALF - LETTERS)), LETTERS, &room.name);
            for there in room.exits.iter().map(|&exit| self.room_centre(exit)) {
                let way = there - here;
                let longer = way.x.abs().max(way.y.abs()).0.max(1);
                let door = way.scaled(ROOM_HALF.into(), longer.into());
                canvas.arrow(xy(here + door), xy(there - door), Paint::Stone);
            }
        }
        // Seats shrink to fit the ring.
        let radius = (RING.0 * 2 / self.state.beings.len().max(1) as i32).clamp(1, 650);
        for (being, spawn) in self.state.beings.iter().zip(&self.setup.beings) {
            let team = spawn.side.as_deref().and_then(|side| sides.binary_search(&side).ok());
            let paint = team.map_or(Paint::Neutral, |team| Paint::Team(team as u16));
            let seat = self.seat(being.id);
            canvas
                .circle(xy(seat), radius, paint)
                .row(row(being.id))
                .label(&spawn.name)
                .glyph(format_args!("{:.2}", spawn.name))
                .health(being.health.into(), self.setup.kind(being.id).health.into())
                .target(being.enemy.map(row))
                .faint(being.status != Status::Present);
            canvas.text(xy(seat - Vec2::mm(0, radius * 3 / 2)), radius * 3 / 5, &spawn.name);
        }
    }

    fn draw_event(&self, event: &Event, canvas: &mut Canvas) {
        let seat = |who: BeingId| xy(self.seat(who));
        match *event {
            Event::Hit { who, victim, .. } => {
                canvas.blow(seat(who), seat(victim)).row(row(who)).target(Some(row(victim)))
            }
            Event::YouKilled { who, victim } => {
                canvas.fatal_blow(seat(who), seat(victim)).row(row(who)).target(Some(row(victim)))
            }
            Event::Died { who } => canvas.death(seat(who)),
            _ => return,
        };
    }
}

impl Mud {
    /// Rows run to and fro, so that rooms which follow each other are neighbours.
    fn room_centre(&self, room: RoomId) -> Vec2 {
        let across = (2 * self.setup.rooms.len() as i32).isqrt();
        let (row, nth) = (i32::from(room.0) / across, i32::from(room.0) % across);
        Vec2::mm(PITCH * if row % 2 == 0 { nth } else { across - 1 - nth }, -PITCH * row)
    }

    fn seat(&self, who: BeingId) -> Vec2 {
        let turn = Angle::tenths(3600 * i32::from(who.0) / self.state.beings.len() as i32);
        self.room_centre(self.state[who].room) + turn.vector(RING)
    }
}

pub(crate) fn row(who: BeingId) -> Entity {
    Entity::new("beings", who.0)
}

fn xy(point: Vec2) -> [i32; 2] {
    [point.x.0, point.y.0]
}
