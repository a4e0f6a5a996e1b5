//! The moves that weapons and kinds name, looked up once.

use reenact::scenario::same_name;

use crate::{Content, MoveId};

#[derive(Clone, Debug)]
pub(crate) struct WeaponMoves {
    pub(crate) combo: Vec<MoveId>,
    pub(crate) charged: Option<MoveId>,
}

#[derive(Clone, Debug)]
pub(crate) struct KindMoves {
    pub(crate) abilities: Vec<MoveId>,
    pub(crate) counter: Option<MoveId>,
    pub(crate) on_death: Option<MoveId>,
}

/// In the order of the content's tables.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    pub(crate) weapons: Vec<WeaponMoves>,
    pub(crate) kinds: Vec<KindMoves>,
}

impl Roster {
    pub(crate) fn new(content: &Content) -> Result<Self, String> {
        let names = content.moves.names();
        let find = |name: &String| {
            let exact = names.iter().position(|known| known == name);
            let found = exact.or_else(|| names.iter().position(|known| same_name(known, name)));
            found.map(MoveId::at).ok_or_else(|| format!("there is no move `{name}`"))
        };
        let mut roster = Self { weapons: Vec::new(), kinds: Vec::new() };
        for weapon in content.weapons.0.iter().map(|entry| &entry.figures) {
            roster.weapons.push(WeaponMoves {
                combo: weapon.combo.iter().map(|it| find(&it.r#move)).collect::<Result<_, _>>()?,
                charged: weapon.charged.as_ref().map(|it| find(&it.r#move)).transpose()?,
            });
        }
        for kind in content.kinds.0.iter().map(|entry| &entry.figures) {
            roster.kinds.push(KindMoves {
                abilities: kind.moves.iter().map(find).collect::<Result<_, _>>()?,
                counter: kind.counter.as_ref().map(find).transpose()?,
                on_death: kind.on_death.as_ref().map(find).transpose()?,
            });
        }
        Ok(roster)
    }
}
