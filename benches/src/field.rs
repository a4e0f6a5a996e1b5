//! Writes the text of a battle scenario, a table at a time.

use std::fmt::Write;

/// In metres.
pub type Point = [f64; 2];

pub struct Field {
    pub text: String,
    names: u32,
}

impl Field {
    /// Ten seconds on a map of this size. Owners are `o0`, `o1`, …, each with one of `bots`.
    pub fn new([width, height]: Point, bots: &[&str]) -> Self {
        let mut field = Self { text: String::from("game = 'battle'\nseconds = 10\n"), names: 0 };
        field.text += &format!("map = {{ width = {width:.0}, height = {height:.0} }}\n");
        for (nth, bot) in bots.iter().enumerate() {
            let nation = ["rome", "carthage"][nth % 2];
            field.table("owner", &format!("name = 'o{nth}'; nation = '{nation}'; bot = '{bot}'"));
        }
        field
    }

    /// `keys` are parted by semicolons.
    pub fn table(&mut self, table: &str, keys: &str) {
        let _ = writeln!(self.text, "[[{table}]]\n{}", keys.replace("; ", "\n"));
    }

    /// Gives the group's name.
    pub fn group(&mut self, table: &str, kind: &str, keys: &str) -> String {
        self.names += 1;
        let name = format!("g{}", self.names);
        self.table(table, &format!("name = '{name}'; kind = '{kind}'; {keys}"));
        name
    }

    /// A block of troops whose front rank has its middle `at`.
    pub fn troop(&mut self, owner: usize, kind: &str, count: u32, at: Point, keys: &str) -> String {
        self.group(
            "troop",
            kind,
            &format!("owner = 'o{owner}'; count = {count}; at = {at:.1?}; {keys}"),
        )
    }

    pub fn wall(&mut self, from: Point, to: Point) -> String {
        self.group("structure", "wall", &format!("from = {from:.0?}; to = {to:.0?}"))
    }

    pub fn order(&mut self, second: u32, owner: usize, order: &str) {
        self.table("order", &format!("second = {second}; owner = 'o{owner}'; {order}"));
    }
}

/// Two armies in eight ranks, which face each other across the middle of a map that just fits them.
pub struct Lines {
    pub field: Field,
    pub size: Point,
    /// The western army, and the eastern.
    pub armies: [String; 2],
}

impl Lines {
    pub fn new(units: u32, kinds: [&str; 2], gap: f64, bot: &str) -> Self {
        let size @ [width, height] = [gap + 140.0, f64::from(units / 16 * 7 + 70)];
        let mut field = Field::new(size, &[bot; 2]);
        let armies = [0, 1].map(|side| {
            let at = [(width + [-gap, gap][side]) / 2.0, height / 2.0];
            field.troop(
                side,
                kinds[side],
                units / 2,
                at,
                &format!("ranks = 8; facing = {}", 180 * side),
            )
        });
        Self { field, size, armies }
    }

    /// Sends an army to the far side of the map, with a `move` or an `attack_move`.
    pub fn send_across(&mut self, side: usize, order: &str) {
        let (army, to) =
            (&self.armies[side], [[self.size[0] - 40.0, 40.0][side], self.size[1] / 2.0]);
        self.field.order(0, side, &format!("{order} = {{ units = '{army}', to = {to:?} }}"));
    }
}
