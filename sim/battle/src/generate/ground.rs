//! Made-up structures and hills, and the tight places among them.

use reenact::arbitrary::{Result, Unstructured};
use reenact_math::{Angle, Length, Segment, Vec2};

use super::{Theme, any_owner};
use crate::figures::CLEARANCE;
use crate::{GroupId, Hill, PlacedStructure, Setup, Site, limits};

pub(super) fn build(setup: &mut Setup, theme: Theme, bytes: &mut Unstructured<'_>) -> Result<()> {
    // Out of four: how often there are walls, and how often buildings.
    let (walls, buildings) = match theme {
        Theme::Barrier => (4, 1),
        Theme::March => (4, 2),
        Theme::Siege => (2, 4),
        Theme::Stampede => (2, 1),
        Theme::Field | Theme::Thicket => (3, 1),
        Theme::Brawl | Theme::Charge | Theme::Hunt => (1, 1),
        Theme::Stalk | Theme::Crowd | Theme::Drill => (0, 0),
    };
    if bytes.int_in_range(0..=3)? < walls {
        wall(setup, setup.map.scaled(1, 2), theme, bytes)?;
        if bytes.ratio(1, if theme == Theme::March { 2 } else { 6 })? {
            wall(setup, anywhere(setup, bytes)?, theme, bytes)?;
        }
    }
    if theme == Theme::Thicket {
        thicket(setup, bytes)?;
    }
    if bytes.int_in_range(0..=3)? < buildings {
        for _ in 0..bytes.int_in_range(1..=2)? {
            let sites: [fn(Vec2) -> Site; 3] = [Site::Tower, Site::Tower, Site::House];
            let site = bytes.choose(&sites)?;
            add(setup, site(anywhere(setup, bytes)?), bytes)?;
        }
    }
    if bytes.ratio(1, if theme == Theme::Drill { 2 } else { 6 })? {
        let (radius, height) = (Length::metres(bytes.int_in_range(1..=12)?), Length::metres(3));
        setup.hills.push(Hill { at: anywhere(setup, bytes)?, radius, height });
    }
    Ok(())
}

fn add(setup: &mut Setup, site: Site, bytes: &mut Unstructured<'_>) -> Result<()> {
    let is_neutral = bytes.ratio(1, if matches!(site, Site::Gate { .. }) { 16 } else { 4 })?;
    let owner = Some(any_owner(setup, bytes)?).filter(|_| !is_neutral);
    if limits::check_site(setup.map, site).is_ok() {
        setup.structures.push(PlacedStructure { site, owner, group: Some(GroupId(0)) });
    }
    Ok(())
}

/// Segments, gates and gaps end to end: straight, bent, or closed into a pen.
fn wall(setup: &mut Setup, middle: Vec2, theme: Theme, bytes: &mut Unstructured<'_>) -> Result<()> {
    let slant = bytes.int_in_range(0..=3599)?;
    let mut heading = Angle::tenths(*bytes.choose(&[900, 0, 900, 0, 450, slant])?);
    let lengths: &[i32] = match theme {
        Theme::Field => &[4000, 6000, 8000],
        _ => &[2000, 2000, 4000, 4000, 3000, 1000, 200],
    };
    let length = Length(*bytes.choose(lengths)?);
    let is_pen = bytes.ratio(1, 6)?;
    let pieces = if is_pen { 4 } else { bytes.int_in_range(1..=4)? };
    let back = if is_pen { length / 2 } else { length * pieces / 2 };
    let mut from = (middle - heading.vector(back)).clamped(Vec2::ZERO, setup.map);
    for _ in 0..pieces {
        let to = (from + heading.vector(length)).clamped(Vec2::ZERO, setup.map);
        let spine = Segment::new(from, to);
        match bytes.int_in_range(0..=9)? {
            0..=4 => add(setup, Site::Wall(spine), bytes)?,
            5..=8 => add(setup, Site::Gate { spine, open: bytes.arbitrary()? }, bytes)?,
            _ => {}
        }
        let bend = if is_pen { 90 } else { *bytes.choose(&[0, 0, 0, 0, 0, 90, -45, 135])? };
        (from, heading) = (to, heading + Angle::degrees(bend));
    }
    Ok(())
}

/// A zigzag across the map, with a gate or a gap in it or neither.
fn thicket(setup: &mut Setup, bytes: &mut Unstructured<'_>) -> Result<()> {
    let (pieces, map) = (setup.map.y.0 / 1500, setup.map);
    let (way_through, is_gate) = (bytes.int_in_range(0..=pieces)?, bytes.arbitrary()?);
    let corner = |nth: i32| Vec2::new(map.x / 3 + Length(2500 * (nth % 2)), map.y * nth / pieces);
    for nth in 0..pieces {
        let spine = Segment::new(corner(nth), corner(nth + 1));
        if nth / 3 != way_through / 3 {
            add(setup, Site::Wall(spine), bytes)?;
        } else if is_gate {
            add(setup, Site::Gate { spine, open: nth != way_through }, bytes)?;
        }
    }
    Ok(())
}

/// Mostly on whole metres, for equal distances and the map's edges.
pub(super) fn anywhere(setup: &Setup, bytes: &mut Unstructured<'_>) -> Result<Vec2> {
    let grain = *bytes.choose(&[1000, 1000, 500, 1])?;
    let mut along = |side: Length| Ok(grain * bytes.int_in_range(0..=side.0 / grain)?);
    Ok(Vec2::mm(along(setup.map.x)?, along(setup.map.y)?))
}

/// Two places that face each other across a structure: at its middle, an end, a joint or a corner.
pub(super) fn either_side(site: Site, bytes: &mut Unstructured<'_>) -> Result<[Vec2; 2]> {
    let spare = Length(*bytes.choose(&[0, 0, 6, 100, 500, 1500])?);
    let corners = site.grown(CLEARANCE + spare).corners();
    let (near, far) = (Segment::new(corners[0], corners[1]), Segment::new(corners[3], corners[2]));
    let pivot = match site {
        Site::Wall(spine) | Site::Gate { spine, .. } => {
            *bytes.choose(&[site.centre(), site.centre(), spine.from, spine.to])?
        }
        Site::House(_) | Site::Tower(_) => *bytes.choose(&site.footprint().corners())?,
    };
    let shift = (near.to - near.from).with_length(Length(*bytes.choose(&[0, 0, 1, 400, -400])?));
    Ok(match site {
        Site::Wall(_) | Site::Gate { .. } => {
            [near.nearest(pivot) + shift, far.nearest(pivot) - shift]
        }
        Site::House(at) | Site::Tower(at) => {
            let across = (pivot - at).left().with_length(Length(750) + spare);
            [pivot + across + shift, pivot - across]
        }
    })
}

pub(super) fn has_room(setup: &Setup, at: Vec2) -> bool {
    let covers = |site: Site| !site.starts_open() && site.grown(CLEARANCE - Length(1)).contains(at);
    setup.contains(at) && !setup.structures.iter().any(|it| covers(it.site))
}
