//! The grid as the viewer shows it.

use reenact::{Canvas, Draw, Entity, Paint};

use crate::{Bounds, Cell, Direction, Event, Formation, FormationId, Tactics, UnitId};

/// A cell's side on the canvas.
const CELL: i32 = 100;
const UNIT_RADIUS: i32 = 32;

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
        canvas.caption(format_args!("To move: {}", self.setup.sides[self.state.active.index()]));
        for formation in &self.state.formations {
            self.draw_formation(formation, canvas);
        }
    }

    fn draw_event(&self, event: &Event, canvas: &mut Canvas) {
        let name = |id: FormationId| &self.setup.formations[id.index()].name;
        match *event {
            Event::Shot { formation, unit, at, landed, .. } => {
                if let Some(from) = self.cell_of(formation, unit) {
                    canvas.arrow(centre(from), centre(at), self.paint(formation)).faint(!landed);
                }
            }
            Event::Struck { formation, target, damage, .. } => {
                let ends = self.state[formation].bounds().zip(self.state[target].bounds());
                if let Some((from, to)) = ends {
                    canvas.arrow(middle(from), middle(to), Paint::Harm);
                }
                canvas.caption(format_args!(
                    "{} strikes {} for {damage}",
                    name(formation),
                    name(target)
                ));
            }
            Event::Fell { formation, .. } => {
                // The fallen have no cell any more.
                canvas.death(None);
                canvas.caption(format_args!("{} loses a unit", name(formation)));
            }
            Event::Destroyed { formation } => {
                canvas.caption(format_args!("{} is destroyed", name(formation)));
            }
            _ => {}
        }
    }
}

impl Tactics {
    fn draw_formation(&self, formation: &Formation, canvas: &mut Canvas) {
        let Some(bounds @ Bounds { min, max }) = formation.bounds() else { return };
        let (row, paint) = (Entity::new("formations", formation.id.0), self.paint(formation.id));
        let deployment = &self.setup.formations[formation.id.index()];
        let half = [max.x - min.x, max.y - min.y].map(|cells| (cells + 1) * CELL / 2 - CELL / 25);
        canvas.rect(middle(bounds), half, paint).row(&row).label(&deployment.name).faint(true);
        for unit in &formation.units {
            let kind = &self.setup.kinds.0[deployment.units[unit.id.index()].kind.index()];
            let figure = canvas
                .circle(centre(unit.cell), UNIT_RADIUS, paint)
                .row(format_args!("{row}.units[{}]", unit.id.0))
                .label(format_args!("{} ({})", deployment.name, kind.name))
                .glyph(format_args!("{:.2}", kind.name))
                .health(unit.health, kind.figures.health);
            if let Some(direction) = formation.facing {
                figure.facing(degrees(direction));
            }
        }
    }

    fn cell_of(&self, formation: FormationId, id: UnitId) -> Option<Cell> {
        self.state[formation].units.iter().find(|unit| unit.id == id).map(|unit| unit.cell)
    }

    fn paint(&self, formation: FormationId) -> Paint {
        Paint::Team(self.setup.side(formation).0)
    }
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
