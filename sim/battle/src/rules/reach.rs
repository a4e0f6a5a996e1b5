//! How far weapons reach, which one a unit uses, and the one test for melee contact.

use reenact_math::{Length, Ratio, Segment, Vec2};

use crate::figures::{HOLD_ARCHER_RANGE, HOLD_SPEAR_RANGE, LARGE_RADIUS, LOCK_SLACK};
use crate::{Battle, Id, Kind, Mode, Range, Site, Stance};

/// Blows aim just inside a structure, since its very edge may also be its neighbour's.
const BITE: Length = Length(50);

impl Battle {
    #[inline]
    pub(crate) fn is_holding(&self, id: Id) -> bool {
        self.unit(id).is_some_and(|unit| matches!(unit.stance, Stance::Hold))
    }

    /// A weapon's range, with the bonus for holding.
    #[inline]
    pub(crate) fn range(&self, id: Id, mode: Mode) -> Option<Range> {
        let profile = &self.roster.profiles[id];
        let plain = profile.weapon(mode)?.range;
        let held = |bonus: Ratio| if self.is_holding(id) { plain * bonus } else { plain };
        let max = match (profile.kind, mode) {
            (Kind::Archer, Mode::Ranged) => held(HOLD_ARCHER_RANGE),
            (Kind::Spearman, Mode::Melee) => held(HOLD_SPEAR_RANGE),
            _ => plain,
        };
        let min = if mode == Mode::Ranged { profile.stats.dead_zone } else { Length::ZERO };
        Some(Range { min, max })
    }

    /// What someone at `from` aims at: a unit's centre, or the nearest of a structure.
    #[inline(always)]
    pub(crate) fn aim(&self, from: Vec2, target: Id) -> Vec2 {
        match self.site(target) {
            Some(site) => site.grown(-BITE).nearest(from),
            None => self.centre(target),
        }
    }

    /// Whether a structure other than the target lies between a unit and its target.
    pub(crate) fn is_separated(&self, id: Id, target: Id) -> bool {
        let (from, aimed_at) = (self.centre(id), self.structure_index(target));
        self.obstacles.separate_but_for(
            from,
            self.aim(from, target),
            aimed_at.unwrap_or(usize::MAX),
        )
    }

    /// The flight of a missile, if the target is in range. Structures do not stop it.
    #[inline]
    pub(crate) fn shot(&self, id: Id, target: Id) -> Option<Segment> {
        let Range { min, max } = self.range(id, Mode::Ranged)?;
        let from = self.centre(id);
        let to = self.aim(from, target);
        let squared = (to - from).length_squared();
        (min.squared() <= squared && squared <= max.squared()).then_some(Segment::new(from, to))
    }

    /// Whether an elephant must wade into this target before it strikes.
    #[inline]
    pub(crate) fn wades_into(&self, id: Id, target: Id) -> bool {
        let (own, theirs) = (&self.roster.profiles[id], &self.roster.profiles[target]);
        own.kind.is_elephant() && theirs.is_squad() && own.team != theirs.team
    }

    /// How near the centres of two soldiers must be for a blow from `id` at the unit `target`.
    #[inline(always)]
    pub(crate) fn strike_distance(&self, id: Id, target: Id) -> Option<Length> {
        let weapon = if self.wades_into(id, target) && !self.state.units[id].stands_fast() {
            Length::ZERO
        } else {
            self.range(id, Mode::Melee)?.max
        };
        Some(
            weapon
                + self.roster.profiles[id].shape.radius
                + self.roster.profiles[target].shape.radius,
        )
    }

    /// The line of a blow, if the unit is in melee contact with its target. Everything that asks
    /// that question asks it here.
    #[inline(always)]
    pub(crate) fn contact(&self, id: Id, target: Id) -> Option<Segment> {
        if let Some(site) = self.site(target) {
            return self.contact_with_structure(id, target, site);
        }
        let reach = self.strike_distance(id, target)?;
        self.body_of(id).touch(self.body_of(target), reach, &self.obstacles)
    }

    #[inline(never)]
    fn contact_with_structure(&self, id: Id, target: Id, site: Site) -> Option<Segment> {
        let body = self.body_of(id);
        let reach = self.range(id, Mode::Melee)?.max + body.shape.radius + BITE;
        let (face, index) = (site.grown(-BITE), self.structure_index(target)?);
        let is_near = body.centre.is_within(reach + body.shape.extent, face.nearest(body.centre));
        if !is_near || self.is_separated(id, target) {
            return None;
        }
        // The centre stands in for a squad pressed so close that every slot is in the wall.
        let mut soldiers = std::iter::once(body.centre).chain(body.slots());
        soldiers.find_map(|from| {
            let to = face.nearest(from);
            let reaches = from.is_within(reach, to)
                && !self.obstacles.separate(body.centre, from)
                && !self.obstacles.separate_but_for(from, to, index);
            reaches.then_some(Segment::new(from, to))
        })
    }

    /// Whether two units are still near enough for a melee lock.
    pub(crate) fn lock_holds(&self, id: Id, partner: Id) -> bool {
        let longer = self.strike_distance(id, partner).max(self.strike_distance(partner, id));
        let reach = longer.unwrap_or_default() + LOCK_SLACK;
        self.body_of(id).touch(self.body_of(partner), reach, &self.obstacles).is_some()
    }

    /// Whether a unit meets this enemy with its melee weapon. Shooters keep to their bows against
    /// structures, and against elephants, which tower over the ranks.
    #[inline]
    pub(crate) fn closes_with(&self, id: Id, enemy: Id) -> bool {
        let (stats, kind) = (&self.roster.profiles[id].stats, self.roster.profiles[enemy].kind);
        stats.melee.is_some()
            && (stats.ranged.is_none() || !(kind.is_structure() || kind.is_elephant()))
    }

    /// The weapon that a unit uses on a target, and whether it reaches. Only a unit with two
    /// weapons has anything to decide.
    #[inline(always)]
    pub(crate) fn choose_mode(&self, id: Id, target: Id, locked: bool) -> (Mode, bool) {
        let stats = &self.roster.profiles[id].stats;
        if stats.ranged.is_none() {
            return (Mode::Melee, self.contact(id, target).is_some());
        }
        if self.closes_with(id, target) {
            let touches = self.contact(id, target).is_some();
            if touches || (locked && !self.state.units[id].stands_fast()) {
                return (Mode::Melee, touches);
            }
        }
        (Mode::Ranged, self.shot(id, target).is_some())
    }

    /// Whether a unit could strike or shoot at `target` from where it stands.
    pub(crate) fn can_reach(&self, id: Id, target: Id) -> bool {
        self.choose_mode(id, target, false).1
    }

    /// No unit whose centre is farther off than this can be reached with this weapon.
    pub(crate) fn horizon(&self, id: Id, mode: Mode) -> Length {
        let range = self.range(id, mode).map_or(Length::ZERO, |range| range.max);
        let bodies = self.roster.profiles[id].shape.extent + self.roster.largest_extent;
        if mode == Mode::Melee { range + bodies + LARGE_RADIUS * 2 } else { range }
    }

    /// How far apart two units' centres stay.
    #[inline]
    pub(crate) fn spacing(&self, one: Id, other: Id) -> Length {
        let cores = self.roster.profiles[one].shape.core + self.roster.profiles[other].shape.core;
        if self.wades_into(one, other) || self.wades_into(other, one) { cores / 3 } else { cores }
    }
}
