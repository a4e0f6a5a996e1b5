//! Those with no enemy get a point of fatigue back.

use crate::{Mud, Status};

pub(crate) fn run(mud: &mut Mud) {
    for being in &mut mud.state.beings {
        let resting = being.status == Status::Present && being.enemy.is_none();
        if resting && being.fatigue < mud.setup.kind(being.id).fatigue {
            being.fatigue += 1;
        }
    }
}
