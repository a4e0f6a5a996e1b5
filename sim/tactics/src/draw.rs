//! The grid as the viewer shows it.

use std::collections::BTreeSet;

use reenact::{Canvas, Draw, Entity, Game, Paint};

use crate::{Bounds, Cell, Direction, Event, Formation, FormationId, Line, Tactics, UnitId};

/// A cell's side on the canvas.
const CELL: i32 = 100;
const UNIT_RADIUS: i32 = 35;
const NAME_HEIGHT: i32 = 45;

impl Draw for Tactics {
    fn draw(&self, canvas: &mut Canvas) {
        let (width, height) = (self.setup.width * CELL, self.setup.height * CELL);
        canvas.field([0, 0], [width, height]);
        (0..).zip(&self.setup.sides).for_each(|(side, name)| canvas.team(side, name));
        for x in 1..self.setup.width {
            canvas.line([x * CELL, 0], [x * CELL, height], Paint::Terrain).faint(true);
        }
        for y in 1..self.setup.height {
            canvas.line([0, y * CELL], [width, y * CELL], Paint::Terrain).faint(true);
        }
        let recruits = self.setup.formations.iter().flat_map(|formation| &formation.units);
        for kind in recruits.map(|recruit| recruit.kind.index()).collect::<BTreeSet<_>>() {
            let name = &self.setup.kinds.0[kind].name;
            canvas.key(self.glyph(name), name);
        }
        if !self.is_over() {
            canvas
                .caption(format_args!("To move: {}", self.setup.sides[self.state.active.index()]));
        }
        for formation in &self.state.formations {
            self.draw_formation(formation, canvas);
        }
    }

    fn draw_event(&self, event: &Event, canvas: &mut Canvas) {
        match *event {
            Event::Shot { formation, unit, at, landed, .. } => {
                if let Some(from) = self.cell_of(formation, unit) {
                    canvas.arrow(centre(from), centre(at), self.paint(formation)).faint(!landed);
                }
            }
            Event::Struck { formation, target, line, .. } => {
                // A formation that the blow has destroyed was on the line that was struck.
                let Some(from) = self.state[formation].bounds().map(middle) else { return };
                let on_the_line = match line {
                    Line::Row(y) => [from[0], centre(Cell { x: 0, y })[1]],
                    Line::Column(x) => [centre(Cell { x, y: 0 })[0], from[1]],
                };
                let to = self.state[target].bounds().map_or(on_the_line, middle);
                canvas.blow(from, to).row(row(formation)).target(Some(row(target)));
            }
            Event::Fell { formation, unit, .. } => {
                // The fallen have no cell any more.
                canvas.death(None).row(unit_row(formation, unit));
            }
            _ => {}
        }
    }
}

impl Tactics {
    fn draw_formation(&self, formation: &Formation, canvas: &mut Canvas) {
        let Some(bounds @ Bounds { min, max }) = formation.bounds() else { return };
        let paint = self.paint(formation.id);
        let deployment = &self.setup.formations[formation.id.index()];
        let half = [max.x - min.x, max.y - min.y].map(|cells| (cells + 1) * CELL / 2 - CELL / 25);
        canvas
            .rect(middle(bounds), half, paint)
            .row(row(formation.id))
            .label(&deployment.name)
            .faint(true);
        let [x, y] = middle(bounds);
        canvas.text([x, y + half[1] + NAME_HEIGHT * 2 / 3], NAME_HEIGHT, &deployment.name);
        for unit in &formation.units {
            let kind = &self.setup.kinds.0[deployment.units[unit.id.index()].kind.index()];
            let figure = canvas
                .circle(centre(unit.cell), UNIT_RADIUS, paint)
                .row(unit_row(formation.id, unit.id))
                .label(format_args!(
                    "{} ({})",
                    self.unit_name(formation.id, unit.id),
                    deployment.name
                ))
                .glyph(self.glyph(&kind.name))
                .health(unit.health, kind.figures.health);
            if let Some(direction) = formation.facing {
                figure.facing(degrees(direction));
            }
        }
    }

    /// The first letter of a kind's name, and the first that tells it from every earlier
    /// kind: `py` is a pyroknight, and `pm` a pyromancer.
    fn glyph(&self, name: &str) -> String {
        let earlier = self.setup.kinds.0.iter().take_while(|kind| kind.name != name);
        let shared =
            |other: &str| other.chars().zip(name.chars()).take_while(|(a, b)| a == b).count();
        let second = earlier.map(|kind| shared(&kind.name)).fold(1, usize::max);
        name.chars().take(1).chain(name.chars().nth(second)).collect()
    }

    fn cell_of(&self, formation: FormationId, id: UnitId) -> Option<Cell> {
        self.state[formation].units.iter().find(|unit| unit.id == id).map(|unit| unit.cell)
    }

    fn paint(&self, formation: FormationId) -> Paint {
        Paint::Team(self.setup.side(formation).0)
    }
}

pub(crate) fn row(formation: FormationId) -> Entity {
    Entity::new("formations", formation.0)
}

pub(crate) fn unit_row(formation: FormationId, unit: UnitId) -> String {
    format!("{}.units[{}]", row(formation), unit.0)
}

fn centre(cell: Cell) -> [i32; 2] {
    middle(Bounds { min: cell, max: cell })
}

fn middle(Bounds { min, max }: Bounds) -> [i32; 2] {
    [min.x + max.x, min.y + max.y].map(|sum| (sum + 1) * CELL / 2)
}

fn degrees(direction: Direction) -> i32 {
    match direction {
        Direction::East => 0,
        Direction::North => 90,
        Direction::West => 180,
        Direction::South => 270,
    }
}
