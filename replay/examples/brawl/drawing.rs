use reenact::{Canvas, Draw, Entity, Paint};

use crate::game::{Brawl, Event, Fighter};

/// Ten units of the canvas to a pace, and a lane for each fighter.
fn place(fighter: &Fighter) -> [i32; 2] {
    [i32::from(fighter.x) * 10, fighter.id as i32 * 10]
}

impl Draw for Brawl {
    fn draw(&self, canvas: &mut Canvas) {
        for fighter in &self.fighters {
            canvas
                .circle(place(fighter), 3, Paint::Team(fighter.id as u16))
                .row(Entity::new("fighters", fighter.id))
                .health(fighter.health.into(), 100)
                .faint(fighter.health == 0);
        }
    }

    fn draw_event(&self, event: &Event, canvas: &mut Canvas) {
        let Event::Hit { by, on } = *event else { return };
        let (striker, victim) = (&self.fighters[by as usize], &self.fighters[on as usize]);
        canvas.blow(place(striker), place(victim));
        if victim.health == 0 {
            canvas.death(place(victim));
        }
    }
}
