//! The few shapes that a game draws itself with.

use std::fmt::{Display, Write};
use std::ops::Range;

use crate::game::Game;

/// A game that the viewer can show as a picture. [`Kit::with_drawing`](crate::Kit::with_drawing)
/// turns it on.
pub trait Draw: Game {
    /// Draws the present state. The page is smallest when shapes keep their order from tick to
    /// tick.
    fn draw(&self, canvas: &mut Canvas);

    /// Draws an event of the tick that has just ended, such as a blow or a death. These shapes
    /// go on top, and stay for a moment: see [`Figure::lasting`].
    fn draw_event(&self, event: &Self::Event, canvas: &mut Canvas) {
        let _ = (event, canvas);
    }
}

/// What a shape stands for. The page picks colours and outlines that all readers can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Paint {
    /// A side, counted from 0. [`Canvas::team`] names it.
    Team(u16),
    /// Something that is on no side, such as an animal.
    Neutral,
    /// Ground: a hill, a room, a grid.
    Terrain,
    /// An obstacle.
    Stone,
    /// A blow, a blast or a hazard.
    Harm,
    /// Healing or protection.
    Help,
}

impl Paint {
    /// Its index in the page's `PAINTS`, where teams come last.
    fn code(self) -> i32 {
        match self {
            Self::Terrain => 0,
            Self::Stone => 1,
            Self::Neutral => 2,
            Self::Harm => 3,
            Self::Help => 4,
            Self::Team(team) => 5 + i32::from(team),
        }
    }
}

/// In the order of the page's `KINDS`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Field,
    Team,
    Circle,
    Rect,
    Line,
    Arrow,
    Text,
    Caption,
    Death,
    Blow,
    FatalBlow,
    Key,
}

/// One shape. A number that is optional is stored plus one, so that 0 is none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    pub(crate) kind: Kind,
    pub(crate) paint: i32,
    pub(crate) faint: bool,
    pub(crate) at: [i32; 2],
    /// Half sizes, or the way to a line's other end.
    pub(crate) size: [i32; 2],
    pub(crate) facing: i32,
    pub(crate) health: i32,
    pub(crate) members: [u8; 2],
    pub(crate) lasts: u16,
    /// Ranges of the canvas's text.
    pub(crate) names: [Range<usize>; 4],
}

impl Item {
    pub(crate) const ROW: usize = 0;
    const TARGET: usize = 1;
    pub(crate) const LABEL: usize = 2;
    const GLYPH: usize = 3;
}

/// Shapes that were drawn once, and what they were drawn from.
#[derive(Debug, Default)]
struct Scenery {
    inputs: Vec<u32>,
    canvas: Canvas,
}

/// What [`Draw`] draws on. Points are `[x, y]` in any unit of the game's, with y upward.
#[derive(Debug, Default)]
pub struct Canvas {
    pub(crate) items: Vec<Item>,
    /// One buffer for all names, so that drawing allocates nothing once it is warm.
    pub(crate) text: String,
    /// By call of [`Canvas::scenery`], and how many of those this picture has made.
    scenery: Vec<Scenery>,
    scenery_calls: usize,
    /// How many of the first items are known to be those of the picture before.
    pub(crate) unchanged: usize,
    /// Whether the picture before, and this one, start with scenery.
    starts_with_scenery: [bool; 2],
}

impl Canvas {
    /// Gives the ground's corners. Without them the page fits its view to the shapes.
    pub fn field(&mut self, min: [i32; 2], max: [i32; 2]) {
        self.add(Kind::Field, Paint::Terrain, min, between(min, max));
    }

    /// Names a [`Paint::Team`] in the legend.
    pub fn team(&mut self, team: u16, name: impl Display) {
        self.add(Kind::Team, Paint::Team(team), [0; 2], [0; 2]).label(name);
    }

    /// Explains a [`glyph`](Figure::glyph) in the legend.
    pub fn key(&mut self, glyph: impl Display, meaning: impl Display) {
        self.add(Kind::Key, Paint::Neutral, [0; 2], [0; 2]).glyph(glyph).label(meaning);
    }

    /// Draws shapes that seldom change, such as walls, and is faster than drawing them each time.
    /// `inputs` are all the numbers of the state that they depend on: while those stay the same
    /// from picture to picture, `draw` is not called again.
    pub fn scenery(&mut self, inputs: impl IntoIterator<Item = u32>, draw: impl FnOnce(&mut Self)) {
        let is_new = self.scenery_calls == self.scenery.len();
        if is_new {
            self.scenery.push(Scenery::default());
        }
        let mut now = Vec::with_capacity(self.scenery[self.scenery_calls].inputs.len());
        inputs.into_iter().for_each(|input| now.push(input));
        let Scenery { inputs, canvas } = &mut self.scenery[self.scenery_calls];
        let leads = self.scenery_calls == 0 && self.items.is_empty();
        self.scenery_calls += 1;
        self.starts_with_scenery[1] |= leads;
        if is_new || now != *inputs {
            *inputs = now;
            draw(canvas.cleared());
        } else if leads && self.starts_with_scenery[0] {
            self.unchanged = canvas.items.len();
        }
        let (first, shift) = (self.items.len(), self.text.len());
        self.items.extend_from_slice(&canvas.items);
        self.text.push_str(&canvas.text);
        let moved = if shift > 0 { &mut self.items[first..] } else { &mut [] };
        for name in moved.iter_mut().flat_map(|item| &mut item.names) {
            *name = name.start + shift..name.end + shift;
        }
    }

    /// A disc.
    pub fn circle(&mut self, centre: [i32; 2], radius: i32, paint: Paint) -> Figure<'_> {
        self.add(Kind::Circle, paint, centre, [radius; 2])
    }

    /// A rectangle. `half` is half its size along its facing, or else along x, and half across.
    pub fn rect(&mut self, centre: [i32; 2], half: [i32; 2], paint: Paint) -> Figure<'_> {
        self.add(Kind::Rect, paint, centre, half)
    }

    /// A thin line.
    pub fn line(&mut self, from: [i32; 2], to: [i32; 2], paint: Paint) -> Figure<'_> {
        self.add(Kind::Line, paint, from, between(from, to))
    }

    /// A line with a head. Drawn for an event, it flies from end to end while it lasts.
    pub fn arrow(&mut self, from: [i32; 2], to: [i32; 2], paint: Paint) -> Figure<'_> {
        self.add(Kind::Arrow, paint, from, between(from, to))
    }

    /// For an event, an arrow from an attacker to its victim. Given the attacker's
    /// [`row`](Figure::row) and the victim as its [`target`](Figure::target), it stays with them, and
    /// stands out when either is picked.
    pub fn blow(&mut self, from: [i32; 2], to: [i32; 2]) -> Figure<'_> {
        self.add(Kind::Blow, Paint::Harm, from, between(from, to))
    }

    /// A [`blow`](Self::blow) that killed. It is bolder, and a sampled page keeps every one.
    pub fn fatal_blow(&mut self, from: [i32; 2], to: [i32; 2]) -> Figure<'_> {
        self.add(Kind::FatalBlow, Paint::Harm, from, between(from, to))
    }

    /// Words on the ground, whose letters are `height` tall.
    pub fn text(&mut self, centre: [i32; 2], height: i32, text: impl Display) -> Figure<'_> {
        self.add(Kind::Text, Paint::Neutral, centre, [height; 2]).label(text)
    }

    /// A line of words in the picture's corner, such as whose turn it is.
    pub fn caption(&mut self, text: impl Display) -> Figure<'_> {
        self.add(Kind::Caption, Paint::Neutral, [0; 2], [0; 2]).label(text)
    }

    /// Drawn for an event, a mark on the timeline; and a cross at the place. With `None`, the cross
    /// is where its [`row`](Figure::row) was last drawn, if it is given one.
    pub fn death(&mut self, at: impl Into<Option<[i32; 2]>>) -> Figure<'_> {
        let at = at.into();
        self.add(Kind::Death, Paint::Harm, at.unwrap_or_default(), [at.is_some().into(); 2])
    }

    pub(crate) fn cleared(&mut self) -> &mut Self {
        self.items.clear();
        self.text.clear();
        (self.scenery_calls, self.unchanged) = (0, 0);
        self.starts_with_scenery = [self.starts_with_scenery[1], false];
        self
    }

    fn add(&mut self, kind: Kind, paint: Paint, at: [i32; 2], size: [i32; 2]) -> Figure<'_> {
        self.items.push(Item { kind, paint: paint.code(), at, size, ..Item::default() });
        Figure { item: self.items.last_mut().expect("it was just pushed"), text: &mut self.text }
    }
}

fn between(from: [i32; 2], to: [i32; 2]) -> [i32; 2] {
    [to[0].saturating_sub(from[0]), to[1].saturating_sub(from[1])]
}

/// A shape that has just been drawn, and can be told more.
#[derive(Debug)]
pub struct Figure<'a> {
    item: &'a mut Item,
    text: &'a mut String,
}

impl Figure<'_> {
    /// Ties it to a row of the state: an [`Entity`](crate::Entity), or a path such as
    /// `armies[2].units[17]`. A click then shows that row, and a finding about it rings it.
    pub fn row(mut self, path: impl Display) -> Self {
        self.item.names[Item::ROW] = self.write(&path);
        self
    }

    /// Draws a line from it to the shape of another [`row`](Self::row), if there is one.
    pub fn target(mut self, path: Option<impl Display>) -> Self {
        self.item.names[Item::TARGET] = path.map_or(0..0, |path| self.write(&path));
        self
    }

    /// Its name, which is shown when it is pointed at or picked.
    pub fn label(mut self, name: impl Display) -> Self {
        self.item.names[Item::LABEL] = self.write(&name);
        self
    }

    /// A letter or two to write on it, such as its kind's.
    pub fn glyph(mut self, letters: impl Display) -> Self {
        self.item.names[Item::GLYPH] = self.write(&letters);
        self
    }

    /// Turns it anticlockwise from the x axis. A circle or a team's rectangle also gets a nose.
    pub fn facing(self, degrees: i32) -> Self {
        self.item.facing = degrees.rem_euclid(360) + 1;
        self
    }

    /// Gives it a health bar.
    pub fn health(self, left: u32, full: u32) -> Self {
        let percent = (u64::from(left) * 100).div_ceil(full.max(1).into());
        self.item.health = percent.min(100) as i32 + 1;
        self
    }

    /// Makes a rectangle a squad, which is see-through and has a badge that no other covers. Its
    /// members are seen in their ranks from close by.
    pub fn members(self, count: u8, per_rank: u8) -> Self {
        self.item.members = [count, per_rank.clamp(1, count.max(1))];
        self
    }

    /// Makes it see-through if `faint`, as suits the dead, an open gate or an area.
    pub fn faint(self, faint: bool) -> Self {
        self.item.faint = faint;
        self
    }

    /// How many ticks an event's shape stays. Without it, a fifth of a second or one turn.
    pub fn lasting(self, ticks: u32) -> Self {
        self.item.lasts = ticks.try_into().unwrap_or(u16::MAX);
        self
    }

    fn write(&mut self, text: &dyn Display) -> Range<usize> {
        let start = self.text.len();
        // A name that fails to format is only shorter.
        let _ = write!(self.text, "{text}");
        start..self.text.len()
    }
}
