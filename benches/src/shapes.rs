//! Battles on every kind of ground, each for any number of units.

use reenact_math::Rng;

use crate::field::{Field, Lines};

pub type Shape = (&'static str, fn(u32) -> Field);

const SPEARS: [&str; 2] = ["spearman"; 2];

pub const SHAPES: [Shape; 25] = [
    ("idle", |units| Lines::new(units, SPEARS, 60.0, "none").field),
    ("melee", |units| Lines::new(units, SPEARS, 16.0, "attack").field),
    ("archers", |units| Lines::new(units, ["archer"; 2], 8.0, "attack").field),
    ("engines", |units| Lines::new(units, ["catapult", "ballista"], 10.0, "attack").field),
    ("elephants", |units| Lines::new(units, ["horse_swordsman", "elephant"], 16.0, "charge").field),
    ("skirmish", |units| Lines::new(units, SPEARS, 16.0, "skirmish").field),
    ("healers", healers),
    ("animals", animals),
    ("converge", converge),
    ("stacked", stacked),
    ("straight", straight),
    ("diagonal", diagonal),
    ("towers", towers),
    ("maze", maze),
    ("maze-attack", maze_attack),
    ("streets", streets),
    ("ramparts", ramparts),
    ("gates", gates),
    ("breaches", breaches),
    ("factions", factions),
    ("highlands", highlands),
    ("longbows", longbows),
    ("escorts", escorts),
    ("drill", drill),
    ("forts", forts),
];

/// From `first`, in steps, to short of `end`.
fn every(first: f64, step: f64, end: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |nth| first + step * f64::from(nth)).take_while(move |&at| at < end)
}

/// Archers exchange arrows, with three healers behind each.
fn healers(units: u32) -> Field {
    let height = f64::from(units / 16 * 7 + 70);
    let mut field = Field::new([160.0, height], &["attack"; 2]);
    for (side, front, behind) in [(0, 76.0, 74.0), (1, 84.0, 86.0)] {
        let facing = format!("facing = {}", 180 * side);
        field.troop(
            side,
            "archer",
            units / 8,
            [front, height / 2.0],
            &format!("ranks = 2; {facing}"),
        );
        let keys = format!("ranks = 6; spacing = [7, 1]; {facing}");
        field.troop(side, "healer", units * 3 / 8, [behind, height / 2.0], &keys);
    }
    field
}

/// Plots of 20 m, each with a flock, and a pack that goes for one squad.
fn animals(units: u32) -> Field {
    let side = (units / 20).isqrt() + 1;
    let mut field = Field::new([f64::from(side * 20 + 40); 2], &["none"]);
    for plot in 0..units / 20 {
        let [x, y] = [plot % side, plot / side].map(|nth| f64::from(20 + nth * 20));
        field.group("animal", "sheep", &format!("count = 9; at = [{x}, {}]", y + 8.0));
        field.group("animal", "wolf", &format!("count = 10; at = [{x}, {y}]"));
        field.troop(0, "swordsman", 1, [x + 3.0, y], "");
    }
    field
}

/// A square of squads, all after one commander in its middle.
fn converge(units: u32) -> Field {
    let ranks = units.isqrt();
    let middle = f64::from(ranks * 4 + 50);
    let mut field = Field::new([2.0 * middle; 2], &["attack", "hold"]);
    field.table("stats", "kind = 'commander'; health = 100000000");
    let front = [middle + f64::from(ranks) * 2.5, middle];
    field.troop(0, "swordsman", units - 1, front, &format!("ranks = {ranks}"));
    field.troop(1, "commander", 1, [middle + 2.0; 2], "");
    field
}

/// Both armies on one point.
fn stacked(units: u32) -> Field {
    let mut field = Field::new([200.0; 2], &["attack"; 2]);
    for nth in 0..units as usize {
        field.troop(nth % 2, "swordsman", 1, [100.0; 2], "");
    }
    field
}

/// One wall between the armies, open only at its ends.
fn straight(units: u32) -> Field {
    let Lines { mut field, size: [width, height], .. } = Lines::new(units, SPEARS, 16.0, "attack");
    field.wall([width / 2.0, 3.0], [width / 2.0, height - 3.0]);
    field
}

/// The same, turned by 45°.
fn diagonal(units: u32) -> Field {
    let half = (f64::from(units / 16 * 7 + 70) / 8f64.sqrt()).round();
    let middle = half + 60.0;
    let mut field = Field::new([2.0 * middle; 2], &["attack"; 2]);
    field.troop(0, "spearman", units / 2, [middle - 6.0, middle + 6.0], "ranks = 8; facing = 315");
    field.troop(1, "spearman", units / 2, [middle + 6.0, middle - 6.0], "ranks = 8; facing = 135");
    field.wall([middle - half; 2], [middle + half; 2]);
    field
}

/// Half of the number are towers, which shoot at an army that crosses them to a far corner.
fn towers(units: u32) -> Field {
    let height = f64::from(units / 16 * 7 + 70);
    let mut field = Field::new([160.0, height], &["none", "attack"]);
    field.troop(0, "builder", 1, [2.0; 2], "");
    field.troop(1, "spearman", units / 2, [88.0, height / 2.0], "ranks = 8; facing = 180");
    for nth in 0..units / 2 {
        let at = [80 - nth % 8 * 5, 35 + nth / 8 * 7];
        field.group("structure", "tower", &format!("owner = 'o0'; at = {at:?}"));
    }
    field
}

/// Twelve rows of walls between the armies, with gaps that never line up.
fn baffles(units: u32, bot: &str) -> Lines {
    let mut lines = Lines::new(units, SPEARS, 140.0, bot);
    for (row, x) in every(80.0, 10.0, 200.0).enumerate() {
        for y in every([2.0, 16.0][row % 2], 28.0, lines.size[1] - 24.0) {
            lines.field.wall([x, y], [x, y + 24.0]);
        }
    }
    lines
}

/// Each army makes for one point beyond the baffles.
fn maze(units: u32) -> Field {
    let mut lines = baffles(units, "none");
    (0..2).for_each(|side| lines.send_across(side, "attack_move"));
    lines.field
}

/// Each unit goes for an enemy of its own beyond the baffles.
pub fn maze_attack(units: u32) -> Field {
    baffles(units, "attack").field
}

/// The armies meet in a town of houses that stand out of line.
pub fn streets(units: u32) -> Field {
    let Lines { mut field, size: [_, height], .. } = Lines::new(units, SPEARS, 40.0, "attack");
    let mut rng = Rng::new(1);
    for (x, y) in
        every(5.0, 8.0, height - 5.0).flat_map(|y| every(78.0, 8.0, 103.0).map(move |x| (x, y)))
    {
        let at = [x, y].map(|it| it + f64::from(rng.range(-10..=10)) / 10.0);
        field.group("structure", "house", &format!("at = {at:.1?}"));
    }
    field
}

/// Idle armies see each other across a zigzag wall, and keep asking whether it is in the way.
fn ramparts(units: u32) -> Field {
    let Lines { mut field, size: [width, height], .. } = Lines::new(units, SPEARS, 10.0, "none");
    for (nth, y) in every(0.0, 4.0, height - 4.0).enumerate() {
        let sway = [-2.0, 2.0][nth % 2];
        field.wall([width / 2.0 + sway, y], [width / 2.0 - sway, y + 4.0]);
    }
    field
}

/// An army marches through a wall whose gates, 60 m apart, open and close in turn each second.
fn gates(units: u32) -> Field {
    let mut lines = Lines::new(units, ["spearman", "builder"], 40.0, "none");
    lines.send_across(0, "move");
    for (nth, y) in (0..).zip(every(0.0, 60.0, lines.size[1] - 60.0)) {
        lines.field.wall([80.0, y], [80.0, y + 54.0]);
        let keys = format!("owner = 'o0'; from = [80, {}]; to = [80, {}]", y + 54.0, y + 60.0);
        let gate = lines.field.group("structure", "gate", &keys);
        for second in 0..10 {
            let open = (second + nth) % 2 == 0;
            lines.field.order(
                second,
                0,
                &format!("set_gate = {{ gate = '{gate}', open = {open} }}"),
            );
        }
    }
    lines.field
}

/// Engines bring down a weak wall piece by piece, while an army looks for a way through it.
fn breaches(units: u32) -> Field {
    let height = f64::from(units / 16 * 7 + 70);
    let mut field = Field::new([200.0, height], &["attack", "none", "none"]);
    field.table("stats", "kind = 'wall'; health = 70");
    field.troop(0, "swordsman", units / 2, [50.0, height / 2.0], "ranks = 8");
    field.troop(1, "builder", units * 7 / 16, [150.0, height / 2.0], "ranks = 7; facing = 180");
    field.troop(2, "ballista", units / 16, [110.0, height / 2.0], "facing = 180");
    let keys = format!("owner = 'o1'; from = [95, 0]; to = [95, {height}]");
    field.group("structure", "wall", &keys);
    field
}

/// Sixteen teams in blocks, each against all.
fn factions(units: u32) -> Field {
    let ranks = (units / 16).isqrt();
    let plot = f64::from(ranks * 5 + 20);
    let mut field = Field::new([4.0 * plot; 2], &["attack"; 16]);
    for team in 0..16u8 {
        let at = [f64::from(team % 4 + 1) * plot - 5.0, (f64::from(team / 4) + 0.5) * plot];
        let kind = ["swordsman", "archer", "horse_spearman"][usize::from(team % 3)];
        field.troop(
            team.into(),
            kind,
            units / 16,
            at,
            &format!("ranks = {ranks}; spacing = [5, 5]"),
        );
    }
    field
}

/// Archers against spearmen, on ground that has a hill for every ten units.
fn highlands(units: u32) -> Field {
    let Lines { mut field, size: [width, height], .. } =
        Lines::new(units, ["archer", "spearman"], 8.0, "attack");
    let mut rng = Rng::new(2);
    for y in every(1.0, height / f64::from(units / 10), height) {
        let at = [width / 2.0 + f64::from(rng.range(-30..=30)), y];
        field.table("hill", &format!("at = {at:.1?}; radius = 15; height = 3"));
    }
    field
}

/// Archers without orders, who see and shoot as far as the limits allow.
fn longbows(units: u32) -> Field {
    let Lines { mut field, .. } = Lines::new(units, ["archer"; 2], 80.0, "none");
    field.table("stats", "kind = 'archer'; vision = 100; ranged_range = 100");
    field
}

/// Commanders patrol between rows of houses, each with nine guards who follow it.
fn escorts(units: u32) -> Field {
    let side = (units / 10 - 1).isqrt() + 1;
    let mut field = Field::new([f64::from(side * 30 + 40); 2], &["none"]);
    for plot in 0..units / 10 {
        let [x, y] = [plot % side, plot / side].map(|nth| f64::from(20 + nth * 30));
        let lord = field.troop(0, "commander", 1, [x + 4.0, y], "");
        let guards = field.troop(0, "swordsman", 9, [x, y], "ranks = 3; spacing = [4, 4]");
        for at in [[x + 11.0, y + 2.0], [x + 12.0, y - 7.0]] {
            field.group("structure", "house", &format!("at = {at:?}"));
        }
        field.order(0, 0, &format!("patrol = {{ units = '{lord}', to = {:?} }}", [x + 20.0, y]));
        field.order(0, 0, &format!("guard = {{ units = '{guards}', target = '{lord}' }}"));
    }
    field
}

/// Companies of fifty are told every second to take another formation, facing another way.
fn drill(units: u32) -> Field {
    let side = (units / 50 - 1).isqrt() + 1;
    let mut field = Field::new([f64::from(side * 60 + 100); 2], &["none"]);
    for plot in 0..units / 50 {
        let at = [plot % side, plot / side].map(|nth| f64::from(80 + nth * 60));
        let company = field.troop(0, "spearman", 50, at, "ranks = 5; spacing = [4, 4]");
        field.group("structure", "house", &format!("at = {:?}", [at[0] + 8.0, at[1]]));
        for (second, shape) in (0..10).zip(["line", "wedge", "square", "column"].iter().cycle()) {
            let keys = format!("to = {at:?}, facing = {}, shape = '{shape}'", second * 35);
            field.order(second, 0, &format!("formation = {{ units = '{company}', {keys} }}"));
        }
    }
    field
}

/// Round forts with no way in, each with a garrison of ten and with forty who are sent against it.
fn forts(units: u32) -> Field {
    let side = (units / 50 - 1).isqrt() + 1;
    let mut field = Field::new([f64::from(side * 80 + 40); 2], &["none"; 2]);
    for plot in 0..units / 50 {
        let [x, y] = [plot % side, plot / side].map(|nth| f64::from(70 + nth * 80));
        let post = |nth: u32| {
            let (sin, cos) = (f64::from(nth % 24) * 15.0).to_radians().sin_cos();
            [x + 14.0 * cos, y + 14.0 * sin]
        };
        (0..24).for_each(|nth| _ = field.wall(post(nth), post(nth + 1)));
        let garrison = field.troop(1, "archer", 10, [x + 2.0, y], "ranks = 2; spacing = [4, 4]");
        let host = field.troop(0, "swordsman", 40, [x - 20.0, y], "ranks = 4; spacing = [4, 4]");
        field.order(0, 0, &format!("attack = {{ units = '{host}', target = '{garrison}' }}"));
    }
    field
}

/// One commander crosses a maze of 55 by 55 cells, with one way between any two.
pub fn labyrinth() -> Field {
    const CELLS: i32 = 55;
    let side = f64::from(CELLS * 5);
    let mut field = Field::new([side; 2], &["none"]);
    let rider = field.troop(0, "commander", 1, [2.5; 2], "");
    field.order(0, 0, &format!("move = {{ units = '{rider}', to = {:?} }}", [side - 2.5; 2]));
    // In half cells, so that the wall between two cells has a place too.
    let (mut rng, mut trail) = (Rng::new(1), vec![(1, 1)]);
    let mut dug = std::collections::BTreeSet::from([(1, 1)]);
    while let Some(&(x, y)) = trail.last() {
        let mut next = vec![(x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)];
        next.retain(|it| it.0.min(it.1) > 0 && it.0.max(it.1) < 2 * CELLS && !dug.contains(it));
        match rng.pick(&next) {
            Some(&cell) => {
                dug.extend([cell, ((x + cell.0) / 2, (y + cell.1) / 2)]);
                trail.push(cell);
            }
            None => _ = trail.pop(),
        }
    }
    for (x, y) in (1..2 * CELLS).flat_map(|x| (1..2 * CELLS).map(move |y| (x, y))) {
        if (x + y) % 2 == 1 && !dug.contains(&(x, y)) {
            let end =
                |sign: i32| [x + sign * (x % 2), y + sign * (y % 2)].map(|it| f64::from(it) * 2.5);
            field.wall(end(-1), end(1));
        }
    }
    field
}
