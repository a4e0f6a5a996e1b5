//! Commands take effect at once, in order. Each is judged whole before it changes anything.

use reenact::Step;

use super::enmity;
use crate::{Action, Being, BeingId, Command, Event, Mud, Refusal, Role, RoomId, Status};

const SPELL_FATIGUE: u16 = 5;

pub(crate) fn run(mud: &mut Mud, commands: &[Command], step: &mut Step<'_, Mud>) {
    for &command in commands {
        match judge(mud, command) {
            Ok(()) => obey(mud, command, step.events()),
            Err(reason) => step.refuse(Event::Refused { command, reason }),
        }
    }
}

fn need(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(otherwise)
}

/// Whether `command` would be obeyed now.
pub(crate) fn judge(mud: &Mud, Command { who, action }: Command) -> Result<(), Refusal> {
    let being = mud.state.beings.get(who.index()).ok_or(Refusal::NoSuchBeing)?;
    let spawn = &mud.setup.beings[who.index()];
    let able = match (action, being.status) {
        (Action::Reconnect | Action::Revive, _) | (Action::Go(_), Status::Ghost) => true,
        (_, status) => status == Status::Present,
    };
    need(able && !mud.is_object(who), Refusal::Unable)?;
    match action {
        Action::Kill(target) | Action::Bash(target) => {
            let other = mud.state.beings.get(target.index()).ok_or(Refusal::NoSuchBeing)?;
            need(target != who, Refusal::OwnSelf)?;
            need(being.can_fight(other), Refusal::NoTarget)?;
            match action {
                Action::Kill(_) => need(!mud.is_object(target), Refusal::NotLiving),
                _ => need(mud.is_object(target), Refusal::NotAnObject),
            }
        }
        Action::Go(to) => {
            need(mud.setup.rooms[being.room.index()].exits.contains(&to), Refusal::NoExit)?;
            need(!is_barred(mud, being.room, to), Refusal::Barred)
        }
        Action::Equip(tool) => {
            need(spawn.owns(tool), Refusal::NotCarried)?;
            need(mud.anatomy(who).fits(&mud.setup.tools[tool.index()]), Refusal::NoSlot)?;
            need(mud.setup.rival(tool, &being.equipped).is_none(), Refusal::SlotTaken)
        }
        Action::Remove(tool) => need(being.equipped.contains(&tool), Refusal::NotEquipped),
        Action::Cast => {
            need(mud.setup.kind(who).spell.is_some(), Refusal::NoSpell)?;
            need(!being.casting, Refusal::AlreadyCasting)?;
            need(being.fatigue >= SPELL_FATIGUE, Refusal::TooTired)
        }
        Action::Disconnect => need(spawn.role == Role::Player, Refusal::NotAPlayer),
        Action::Reconnect => need(being.status == Status::LinkDead, Refusal::NotLinkDead),
        Action::Revive => need(being.status == Status::Ghost, Refusal::NotAGhost),
    }
}

fn is_barred(mud: &Mud, from: RoomId, to: RoomId) -> bool {
    [(from, to), (to, from)].into_iter().any(|(room, beyond)| {
        let bars = |object: &Being| mud.setup.beings[object.id.index()].bars == Some(beyond);
        mud.occupants(room).any(|object| object.is_alive() && bars(object))
    })
}

fn obey(mud: &mut Mud, Command { who, action }: Command, events: &mut Vec<Event>) {
    let being = &mut mud.state[who];
    let event = match action {
        Action::Kill(enemy) | Action::Bash(enemy) => {
            events.push(Event::Attacked { who, enemy });
            return enmity::engage(mud, who, enemy, events);
        }
        Action::Go(to) => leave(mud, who, to),
        Action::Equip(tool) => {
            being.equipped.push(tool);
            Event::Equipped { who, tool }
        }
        Action::Remove(tool) => {
            being.equipped.retain(|&other| other != tool);
            Event::Removed { who, tool }
        }
        Action::Cast => {
            being.casting = true;
            being.fatigue -= SPELL_FATIGUE;
            Event::BeganCasting { who }
        }
        Action::Disconnect => {
            being.status = Status::LinkDead;
            being.enemy = None;
            Event::Disconnected { who }
        }
        Action::Reconnect => {
            being.status = Status::Present;
            Event::Reconnected { who }
        }
        Action::Revive => {
            being.status = Status::Present;
            being.health = mud.setup.kind(who).health.div_ceil(4);
            Event::Revived { who, health: being.health }
        }
    };
    events.push(event);
}

/// One who flees gives up its grudges against those it leaves. They keep theirs.
fn leave(mud: &mut Mud, who: BeingId, to: RoomId) -> Event {
    let mut grudges = std::mem::take(&mut mud.state[who].grudges);
    let held = grudges.len();
    grudges.retain(|&foe| !mud.state[who].can_fight(&mud.state[foe]));
    let fled = grudges.len() < held;
    let being = &mut mud.state[who];
    (being.enemy, being.grudges) = (None, grudges);
    mud.relocate(who, to);
    Event::Moved { who, to, fled }
}
