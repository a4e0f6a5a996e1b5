//! A kind's whole lists of attacks, hit locations and tool slots.

use reenact_math::{require, within};

use crate::{Armour, Attack, Body, DamageType, Kind, Location, Slot, Tool};

const MAX_LIST: usize = 10;

/// Name, slot, penetration and chance of use.
const HUMANOID_ATTACKS: [(&str, Slot, u16, u16); 4] = [
    ("right hand", Slot::RightHand, 6, 80),
    ("left hand", Slot::LeftHand, 5, 40),
    ("right foot", Slot::RightFoot, 7, 10),
    ("left foot", Slot::LeftFoot, 7, 10),
];
const HUMANOID_TO_HIT: u16 = 10;
const HUMANOID_LOCATIONS: [(&str, u16); 5] =
    [("torso", 45), ("head", 15), ("right arm", 10), ("left arm", 10), ("legs", 20)];

/// What a body brings, followed by what its kind adds. Events give positions in these lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Anatomy {
    /// At most 10.
    pub attacks: Vec<Attack>,
    /// From 1 to 10, whose chances sum to 100.
    pub locations: Vec<Location>,
    /// Where tools can go.
    pub slots: Vec<Slot>,
}

impl Anatomy {
    pub(crate) fn of(kind: &Kind) -> Result<Self, String> {
        let added: u64 = kind.locations.iter().map(|part| u64::from(part.hit_percent)).sum();
        let mut anatomy = if kind.body == Body::Humanoid {
            within("the sum of hit_percent", added, 0..=100)?;
            Self::humanoid(100 - added as u16)
        } else if added == 100 {
            Self::default()
        } else {
            return Err(format!("the hit_percent of its locations sum to {added}, not 100"));
        };
        let (attacks, locations) = (anatomy.attacks.len(), anatomy.locations.len());
        within("the number of attacks", attacks + kind.attacks.len(), 0..=MAX_LIST)?;
        within("the number of hit locations", locations + kind.locations.len(), 1..=MAX_LIST)?;
        require(kind.body != Body::Object || kind.attacks.is_empty(), "an object has no attacks")?;
        anatomy.attacks.extend_from_slice(&kind.attacks);
        anatomy.locations.extend_from_slice(&kind.locations);
        anatomy.slots.extend(&kind.slots);
        anatomy.slots.extend(anatomy.attacks.iter().filter_map(|attack| attack.slot));
        Ok(anatomy)
    }

    /// The predefined sets, with hit locations that share `percent` between them.
    fn humanoid(percent: u16) -> Self {
        let attacks = HUMANOID_ATTACKS.map(|(name, slot, penetration, use_percent)| Attack {
            name: name.to_owned(),
            to_hit: HUMANOID_TO_HIT,
            penetration,
            damage_type: DamageType::Bludgeon,
            use_percent,
            slot: Some(slot),
        });
        let mut locations = HUMANOID_LOCATIONS.map(|(name, share)| Location {
            name: name.to_owned(),
            hit_percent: share * percent / 100,
            armour: Armour::default(),
        });
        let shared: u16 = locations.iter().map(|part| part.hit_percent).sum();
        locations[0].hit_percent += percent - shared;
        let slots = vec![Slot::Head, Slot::Torso, Slot::Legs];
        Self { attacks: attacks.into(), locations: locations.into(), slots }
    }

    /// Whether this body has every slot that `tool` needs.
    pub(crate) fn fits(&self, tool: &Tool) -> bool {
        tool.slots.iter().all(|slot| self.slots.contains(slot))
    }

    /// The location that a roll from 0 to 99 lands on.
    pub(crate) fn location_at(&self, roll: u32) -> usize {
        let mut reached = 0;
        let passes = |part: &Location| {
            reached += u32::from(part.hit_percent);
            roll < reached
        };
        self.locations.iter().position(passes).expect("the chances sum to 100")
    }
}
