//! The combat log as the viewer shows it: with commands, figures and killers.

use reenact::{Entity, EventContext, Log, Narrate, Topic};

use crate::draw::row;
use crate::{Action, BeingId, Command, Event, Mud, Refusal, describe};

impl Narrate for Mud {
    fn narrate(&self, event: &Event, context: &EventContext<'_, Self>, log: &mut Log) {
        let plain = describe(self, event);
        let open = plain.trim_end_matches('.');
        let (topic, by, on, sentence) = match *event {
            Event::Refused { command: Command { who, action }, reason } => {
                let (asked, why) = (self.action(action), refusal(reason));
                (
                    Topic::Refusal,
                    Some(who),
                    None,
                    format!("{} cannot {asked}: {why}.", self.name(who)),
                )
            }
            Event::Hit { who, victim, damage, .. } => {
                (Topic::Blow, Some(who), Some(victim), format!("{open}, for {damage}."))
            }
            Event::Missed { who, victim, .. } => (Topic::Blow, Some(who), Some(victim), plain),
            Event::Exhausted { who } => (Topic::Blow, None, Some(who), plain),
            Event::Died { who } => match context.after.first() {
                Some(&Event::YouKilled { who: killer, victim }) if victim == who => {
                    let verb = if self.is_object(who) { "broken" } else { "killed" };
                    let sentence =
                        format!("{} is {verb} by {}.", self.name(who), self.name(killer));
                    (Topic::Death, Some(killer), Some(who), sentence)
                }
                _ => (Topic::Death, None, Some(who), plain),
            },
            Event::YouKilled { who, victim } => (Topic::Detail, Some(who), Some(victim), plain),
            Event::Attacked { who, enemy }
            | Event::FoughtBack { who, enemy }
            | Event::AttackedOnSight { who, enemy }
            | Event::Switched { who, enemy }
            | Event::EnemyGone { who, enemy } => (Topic::Target, Some(who), Some(enemy), plain),
            Event::Moved { who, .. }
            | Event::Equipped { who, .. }
            | Event::Removed { who, .. }
            | Event::BeganCasting { who }
            | Event::Disconnected { who }
            | Event::Reconnected { who }
            | Event::Revived { who, .. }
            | Event::Delayed { who } => (Topic::Other, Some(who), None, plain),
        };
        log.say(topic, sentence).by(self.known(by)).on(self.known(on));
    }

    fn narrate_command(&self, &Command { who, action }: &Command, log: &mut Log) {
        let whom =
            if let Action::Kill(whom) | Action::Bash(whom) = action { Some(whom) } else { None };
        let sentence = format!("{} is told to {}.", self.name(who), self.action(action));
        log.say(Topic::Command, sentence).by(self.known(Some(who))).on(self.known(whom));
    }
}

impl Mud {
    fn name(&self, who: BeingId) -> &str {
        self.setup.beings.get(who.index()).map_or("nobody", |spawn| &spawn.name)
    }

    fn known(&self, who: Option<BeingId>) -> Option<Entity> {
        who.filter(|who| who.index() < self.setup.beings.len()).map(row)
    }

    fn action(&self, action: Action) -> String {
        let tool =
            |index: usize| self.setup.tools.0.get(index).map_or("unknown tool", |it| &it.name);
        match action {
            Action::Kill(whom) => format!("kill {}", self.name(whom)),
            Action::Bash(what) => format!("bash {}", self.name(what)),
            Action::Go(room) => {
                let room = self.setup.rooms.get(room.index()).map_or("unknown room", |it| &it.name);
                format!("go to the {room}")
            }
            Action::Equip(id) => format!("take up the {}", tool(id.index())),
            Action::Remove(id) => format!("put away the {}", tool(id.index())),
            Action::Cast => "cast a spell".into(),
            Action::Disconnect => "disconnect".into(),
            Action::Reconnect => "reconnect".into(),
            Action::Revive => "return to life".into(),
        }
    }
}

fn refusal(reason: Refusal) -> &'static str {
    match reason {
        Refusal::NoSuchBeing => "there is no such being",
        Refusal::Unable => "objects, ghosts, the dead and the link-dead cannot",
        Refusal::OwnSelf => "nobody fights themselves",
        Refusal::NoTarget => "the target is elsewhere, dead or link-dead",
        Refusal::NotLiving => "the target is an object",
        Refusal::NotAnObject => "the target is alive",
        Refusal::NoExit => "no exit leads there",
        Refusal::Barred => "the way is barred",
        Refusal::NotCarried => "it is not carried",
        Refusal::NoSlot => "the body has no place for it",
        Refusal::SlotTaken => "another tool has its place",
        Refusal::NotEquipped => "it is not in use",
        Refusal::NoSpell => "this kind has no spell",
        Refusal::AlreadyCasting => "a spell is ready already",
        Refusal::TooTired => "there is too little fatigue left",
        Refusal::NotAPlayer => "only players have a link",
        Refusal::NotLinkDead => "the link is up",
        Refusal::NotAGhost => "only a ghost can",
    }
}
