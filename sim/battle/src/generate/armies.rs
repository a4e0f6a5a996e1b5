//! Made-up troops and animals, with statistics that let much happen in few ticks.

use reenact::arbitrary::{Result, Unstructured};
use reenact_math::{Angle, Length, Ticks, Vec2};

use super::ground::{anywhere, either_side, has_room};
use super::{Theme, any_owner};
use crate::Kind::{self, *};
use crate::{GroupId, Nation, Override, OwnerId, PlacedUnit, Setup};

/// What the `nth` unit of a case is likely to be.
fn favourites(theme: Theme, nth: u32) -> &'static [Kind] {
    match (theme, nth) {
        (Theme::Brawl, _) => &[Swordsman, Spearman, Archer, Archer, Commander, Healer, HorseArcher],
        (Theme::Barrier, _) => &[Swordsman, Spearman, Spearman, Commander, HorseSpearman, Elephant],
        (Theme::Stampede, 0) => &[Elephant],
        (Theme::Stampede, _) => &[Elephant, Spearman, Archer, Builder, Sheep],
        (Theme::Charge, 0 | 3) => &[HorseSwordsman, HorseSpearman, HorseArcher],
        (Theme::Charge, 1) => &[Spearman, Spearman, Spearman, Swordsman],
        (Theme::Charge, _) => &[Spearman, Spearman, Swordsman, Builder],
        (Theme::Siege, _) => &[Catapult, Ballista, Catapult, Archer, Swordsman, Sheep],
        (Theme::Hunt, _) => &[Sheep, Sheep, Wolf, Wolf, Archer, Archer, Swordsman, Elephant],
        (Theme::Stalk, 0) => &[Wolf],
        (Theme::Stalk, _) => &[Healer, Healer, Healer, Commander],
        (Theme::March | Theme::Thicket, _) => {
            &[Swordsman, HorseSwordsman, Commander, Builder, Elephant]
        }
        (Theme::Crowd, 0) => &[Archer],
        (Theme::Crowd, _) => &[Commander],
        (Theme::Field, _) => {
            &[Swordsman, Spearman, Commander, Archer, HorseSwordsman, Elephant, Catapult]
        }
        (Theme::Drill, 0 | 1) => &[Swordsman],
        (Theme::Drill, _) => &[Swordsman, Archer, Archer, Spearman, Healer, HorseSwordsman],
    }
}

pub(super) fn raise(setup: &mut Setup, theme: Theme, bytes: &mut Unstructured<'_>) -> Result<()> {
    let count = match theme {
        Theme::Crowd => bytes.int_in_range(14..=17)?,
        Theme::March => bytes.int_in_range(1..=4)?,
        Theme::Stalk => 2,
        Theme::Charge => bytes.int_in_range(2..=4)?,
        Theme::Drill => bytes.int_in_range(3..=6)?,
        _ => bytes.int_in_range(2..=6)?,
    };
    let mut opposite = None;
    for nth in 0..count {
        let is_stray = !matches!(theme, Theme::Crowd | Theme::Stalk) && bytes.ratio(1, 6)?;
        let kind = *bytes.choose(if is_stray { Kind::ALL } else { favourites(theme, nth) })?;
        let kind = if kind.is_structure() { Swordsman } else { kind };
        let owner = match theme {
            Theme::March => OwnerId(0),
            Theme::Crowd => OwnerId((nth == 0).into()),
            _ if nth < 2 => OwnerId(nth),
            _ => any_owner(setup, bytes)?,
        };
        for _attempt in 0..3 {
            let at = match opposite.take() {
                Some(at) => at,
                None => place(setup, theme, &mut opposite, bytes)?,
            };
            if has_room(setup, at) {
                let facing = Angle::degrees(45 * bytes.int_in_range(0..=7)?);
                let (owner, group) = (kind.is_troop().then_some(owner), Some(GroupId(0)));
                setup.units.push(PlacedUnit { kind, owner, group, at, facing });
                break;
            }
        }
    }
    // Only Carthage has every kind.
    for unit in &setup.units {
        if let Some(owner) = unit.owner.map(|id| &mut setup.owners[id.index()])
            && setup.content.get(Some(owner.nation), unit.kind).is_none()
        {
            owner.nation = Nation::Carthage;
        }
    }
    if !bytes.ratio(1, 8)? {
        retune(setup, theme, bytes)?;
    }
    Ok(())
}

/// A place for a unit, and perhaps one `opposite` it for the next.
fn place(
    setup: &Setup,
    theme: Theme,
    opposite: &mut Option<Vec2>,
    bytes: &mut Unstructured<'_>,
) -> Result<Vec2> {
    if theme == Theme::Crowd {
        // A huddle in a corner, and one enemy who shoots at it.
        let across = if setup.units.is_empty() { 6..=8 } else { 0..=2 };
        return Ok(Vec2::metres(bytes.int_in_range(across)?, bytes.int_in_range(0..=6)?));
    }
    let choice = bytes.int_in_range(0..=7)?;
    let by_structures = if theme == Theme::Barrier { 6 } else { 3 };
    if choice < by_structures && !setup.structures.is_empty() {
        let [near, far] = either_side(bytes.choose(&setup.structures)?.site, bytes)?;
        *opposite = Some(far);
        return Ok(near);
    }
    if choice == 7 || setup.units.is_empty() {
        return anywhere(setup, bytes);
    }
    let distances: &[i32] = match theme {
        Theme::Charge => &[6000, 7000, 8000],
        Theme::Stalk => &[3000, 4000],
        Theme::Field | Theme::Thicket => &[3000, 5000, 8000, 9000, 10_000, 12_000, 15_000],
        _ => &[2000, 1000, 3000, 3000, 4000, 6000, 0],
    };
    let distance = Length(*bytes.choose(distances)?);
    let offset = Angle::degrees(45 * bytes.int_in_range(0..=7)?).vector(distance);
    let other = bytes.choose(&setup.units)?.at;
    if bytes.ratio(1, 4)? {
        *opposite = Some(other - offset);
    }
    Ok((other + offset).clamped(Vec2::ZERO, setup.map))
}

/// One of `values`, or now and then the stock figure.
fn mostly<T: Copy>(values: &[T], bytes: &mut Unstructured<'_>) -> Result<Option<T>> {
    Ok(Some(*bytes.choose(values)?).filter(|_| bytes.ratio(3, 4).unwrap_or(false)))
}

fn retune(setup: &mut Setup, theme: Theme, bytes: &mut Unstructured<'_>) -> Result<()> {
    let structures = setup.structures.iter().map(|it| it.site.kind());
    let mut kinds: Vec<_> = setup.units.iter().map(|it| it.kind).chain(structures).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let is_deadly =
        bytes.ratio(1, if matches!(theme, Theme::Brawl | Theme::Stampede) { 2 } else { 3 })?;
    for kind in kinds {
        let Some(&stock) = setup.content.get(Some(Nation::Carthage), kind) else { continue };
        let (melee, ranged) = (stock.melee.is_some(), stock.ranged.is_some());
        let cooldowns = [6, 7, 10, 15, 24, 90, 150].map(Ticks);
        let speeds: &[i32] = match theme {
            Theme::March | Theme::Thicket => &[6000, 4000, 9000, 14_000, 30_000],
            Theme::Charge => &[6000, 4000, 9000, 2600],
            _ => &[4000, 6000, 6000, 9000, 30_000, 300, 0],
        };
        let (soldiers, soldiers_per_row) = match stock.soldiers {
            1 => (None, None),
            _ if matches!(theme, Theme::Field | Theme::Charge) => (None, None),
            _ => mostly(&[(4, 2), (1, 1), (2, 2), (3, 1), (5, 3), (6, 6)], bytes)?.unzip(),
        };
        let mut change = Override {
            nation: None,
            kind,
            cost: None,
            health: mostly(if is_deadly { &[40, 1, 15, 150] } else { &[3000, 400] }, bytes)?,
            speed: mostly(speeds, bytes)?.map(Length).filter(|_| !kind.is_structure()),
            vision: *bytes.choose(&[None, None, None, Some(Length(3000)), Some(Length::ZERO)])?,
            melee_range: mostly(&[1000, 1700, 2600, 4000], bytes)?.map(Length).filter(|_| melee),
            melee_damage: mostly(&[7, 1, 23, 0], bytes)?.filter(|_| melee && !is_deadly),
            melee_cooldown: mostly(&cooldowns, bytes)?.filter(|_| melee),
            ranged_range: mostly(&[4000, 5000, 8000], bytes)?.map(Length).filter(|_| ranged),
            ranged_damage: None,
            ranged_cooldown: mostly(&cooldowns, bytes)?.filter(|_| ranged),
            dead_zone: Some(Length(2000)).filter(|_| ranged && bytes.ratio(1, 8).unwrap_or(false)),
            soldiers,
            soldiers_per_row,
            layout: None,
        };
        match (theme, kind) {
            (Theme::Stalk, Wolf) => (change.speed, change.vision) = (Some(Length(30)), None),
            // Those who see the enemy for themselves are not left for an alert to recruit.
            (Theme::Crowd, Commander) => change.vision = Some(Length::ZERO),
            (Theme::Crowd, _) => {
                (change.ranged_cooldown, change.ranged_range) = (Some(Ticks(6)), None)
            }
            _ => {}
        }
        setup.overrides.push(change);
    }
    Ok(())
}
