//! Gates open at once, and close when nobody stands in them.

use std::collections::BTreeSet;

use crate::{Battle, Event, Id, Passage};

pub(super) fn run(battle: &mut Battle) {
    let is_closing = |&gate: &Id| {
        battle.structure(gate).is_some_and(|it| it.health > 0 && it.passage == Passage::Closing)
    };
    let mut closing: BTreeSet<Id> =
        battle.roster.gates.iter().copied().filter(is_closing).collect();
    if closing.is_empty() {
        return;
    }
    for unit in battle.state.units.iter().filter(|unit| unit.is_alive()) {
        battle.obstacles.under(unit.position, |index| {
            closing.remove(&battle.setup.structure_id(index));
        });
    }
    for gate in closing {
        battle.change_passage(gate, Passage::Closed);
    }
}

impl Battle {
    pub(super) fn set_gate(&mut self, gate: Id, open: bool) {
        match (self.structure_mut(gate).passage, open) {
            (Passage::Closed | Passage::Closing, true) => self.change_passage(gate, Passage::Open),
            (Passage::Open, false) => self.change_passage(gate, Passage::Closing),
            _ => {}
        }
    }

    fn change_passage(&mut self, gate: Id, passage: Passage) {
        let old = std::mem::replace(&mut self.structure_mut(gate).passage, passage);
        self.emit(Event::GateChanged { gate, passage });
        if old == Passage::Closed || passage == Passage::Closed {
            self.follow_structure(gate);
        }
    }

    /// Follows a structure that has fallen, opened or closed.
    pub(crate) fn follow_structure(&mut self, id: Id) {
        let Some(index) = self.structure_index(id) else { return };
        let blocks = self.state.structures[index].blocks();
        if self.obstacles.blocks(index) != blocks {
            self.obstacles.set_blocking(index, blocks);
            self.doubt_routes(id);
        }
    }
}
