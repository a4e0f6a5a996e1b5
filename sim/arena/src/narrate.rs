//! The fight in words, for the viewer's log.

use reenact::{Entity, EventContext, Log, Narrate, Topic};

use crate::draw::row;
use crate::{
    Arena, Command, Ending, EntityId, Event, FighterId, Hand, Hit, Input, LockChange, MoveId, Path,
    Refusal, Side, Stick, WeaponId,
};

impl Narrate for Arena {
    fn narrate(&self, event: &Event, _: &EventContext<'_, Self>, log: &mut Log) {
        let name = |who| self.name(who);
        let mut of_thing = |what: &str, list, id: EntityId, deed: &str| {
            let line = log.say(Topic::Detail, format_args!("{what} {} {deed}.", id.0));
            line.by([Entity::new(list, id.0)]);
        };
        // Every other sentence opens with the fighter who acts.
        let (topic, who, whom, deed) = match *event {
            Event::AttackEnded { id } => return of_thing("Attack", "attacks", id, "ends"),
            Event::HazardBegan { id, at } => {
                return of_thing("Hazard", "hazards", id, &format!("appears at {at}"));
            }
            Event::HazardEnded { id } => return of_thing("Hazard", "hazards", id, "runs out"),
            Event::FlightEnded { id, ending } => {
                let deed = match ending {
                    Ending::Struck(whom) => &format!("strikes {}", name(whom)),
                    Ending::Stopped => "is stopped",
                    Ending::Expired => "runs out in the air",
                };
                return of_thing("Projectile", "projectiles", id, deed);
            }
            Event::Died { who, killer } => {
                let sentence = format!("{} is killed by {}.", name(who), name(killer));
                log.say(Topic::Death, sentence).by([row(killer)]).on([row(who)]);
                return;
            }
            Event::Refused { command: Command { who, input }, reason } => (
                Topic::Refusal,
                who,
                None,
                format!("cannot {}: {}", self.input(input), refusal(reason)),
            ),
            Event::Hit(hit) => (Topic::Blow, hit.cause.instigator, Some(hit.victim), self.hit(hit)),
            Event::Evaded { victim, path } => {
                (Topic::Blow, victim, None, format!("evades {}", harm(path)))
            }
            Event::Spared { victim, path } => {
                (Topic::Detail, victim, None, format!("is spared {} by an ally", harm(path)))
            }
            Event::Detonated { cause, at, .. } => {
                let deed = format!("sets off the {} at {at}", self.move_name(cause.r#move));
                (Topic::Other, cause.instigator, None, deed)
            }
            Event::MoveBegan { who, r#move, target, .. } => {
                let aim = target.map_or(String::new(), |whom| format!(" at {}", name(whom)));
                (Topic::Other, who, target, format!("begins the {}{aim}", self.move_name(r#move)))
            }
            Event::LockChanged { who, target, why } => {
                let deed = match (target, why) {
                    (Some(whom), _) => format!("locks on {}", name(whom)),
                    (None, LockChange::TargetDied) => "loses the lock: the target is dead".into(),
                    (None, LockChange::OutOfRange) => {
                        "loses the lock: the target is too far".into()
                    }
                    (None, _) => "drops the lock".into(),
                };
                (Topic::Target, who, target, deed)
            }
            Event::SlotClaimed { who, target, slot, .. } => (
                Topic::Target,
                who,
                Some(target),
                format!("goes for {}, from place {slot}", name(target)),
            ),
            Event::SlotReleased { who } => (Topic::Target, who, None, "gives up its place".into()),
            Event::GuardBroke { who } => (Topic::Other, who, None, "is too tired to guard".into()),
            Event::Dodged { who } => (Topic::Other, who, None, "dodges".into()),
            Event::Countered { who } => (Topic::Other, who, None, "counters".into()),
            Event::PoiseBroke { who, by } => {
                (Topic::Other, by, Some(who), format!("breaks the poise of {}", name(who)))
            }
            Event::KnockedBack { who, distance, .. } => {
                (Topic::Other, who, None, format!("is knocked back {distance}"))
            }
            Event::Equipped { who, hand, weapon } => {
                (Topic::Other, who, None, format!("now has {}", self.holding(hand, weapon)))
            }
            Event::GuardChanged { who, raised } => {
                (Topic::Detail, who, None, if raised { "guards" } else { "stops guarding" }.into())
            }
            Event::Buffered { who } => (Topic::Detail, who, None, "queues a move".into()),
            Event::ChargeBegan { who } => (Topic::Detail, who, None, "charges an attack".into()),
            Event::Flinched { who } => (Topic::Detail, who, None, "flinches".into()),
            Event::Removed { who } => (Topic::Detail, who, None, "is taken off the field".into()),
            Event::Noticed { who, other } => {
                (Topic::Detail, who, Some(other), format!("notices {}", name(other)))
            }
            Event::LostSight { who, other } => {
                (Topic::Detail, who, Some(other), format!("loses sight of {}", name(other)))
            }
            Event::TokenChanged { who, held } => {
                (Topic::Detail, who, None, if held { "may attack" } else { "must wait" }.into())
            }
            Event::AttackBegan { cause, .. } => (
                Topic::Detail,
                cause.instigator,
                None,
                format!("swings the {}", self.move_name(cause.r#move)),
            ),
            Event::Launched { cause, .. } => (
                Topic::Detail,
                cause.instigator,
                None,
                format!("launches the {}", self.move_name(cause.r#move)),
            ),
        };
        log.say(topic, format_args!("{} {deed}.", name(who))).by(self.known(who)).on(whom.map(row));
    }

    fn narrate_command(&self, &Command { who, input }: &Command, log: &mut Log) {
        let sentence = format!("{} is told to {}.", self.name(who), self.input(input));
        log.say(Topic::Command, sentence).by(self.known(who));
    }
}

impl Arena {
    fn name(&self, who: FighterId) -> &str {
        self.setup.fighters.get(who.index()).map_or("An unknown fighter", |spawn| &spawn.name)
    }

    fn known(&self, who: FighterId) -> Option<Entity> {
        self.setup.fighters.get(who.index()).map(|_| row(who))
    }

    fn move_name(&self, id: MoveId) -> &str {
        &self.setup.content.moves.0[id.index()].name
    }

    fn holding(&self, hand: Hand, weapon: Option<WeaponId>) -> String {
        let entry = |id: WeaponId| self.setup.content.weapons.0.get(id.index());
        let what = match weapon.map(entry) {
            Some(Some(entry)) => &format!("the {}", entry.name),
            Some(None) => "an unknown weapon",
            None => "nothing",
        };
        format!("{what} in the {} hand", if hand == Hand::Right { "right" } else { "left" })
    }

    fn hit(&self, Hit { path, cause, victim, damage, side, blocked, .. }: Hit) -> String {
        let verb = match path {
            Path::Melee | Path::Projectile => "hits",
            Path::Blast => "blasts",
            Path::Hazard => "hurts",
            Path::Burn => "burns",
        };
        let how = match (blocked, side, path) {
            (true, ..) => " through the guard",
            (_, Side::Back, Path::Melee | Path::Projectile) => " from behind",
            _ => "",
        };
        format!(
            "{verb} {}{how} with the {} for {damage}",
            self.name(victim),
            self.move_name(cause.r#move)
        )
    }

    fn input(&self, input: Input) -> String {
        let tilt = |Stick { right, up, .. }| format!("[{right}, {up}]");
        match input {
            Input::Walk(Stick { right: 0, up: 0, .. }) => "stand still".into(),
            Input::Walk(stick) => format!("walk toward {}", tilt(stick)),
            Input::Aim(stick) => format!("aim toward {}", tilt(stick)),
            Input::Point(at) => format!("point at {at}"),
            Input::Attack => "attack".into(),
            Input::Ability(number) => format!("use ability {number}"),
            Input::Charge => "charge an attack".into(),
            Input::Release => "release the attack".into(),
            Input::Block(true) => "raise the guard".into(),
            Input::Block(false) => "lower the guard".into(),
            Input::Dodge => "dodge".into(),
            Input::ToggleLock => "take or drop the lock".into(),
            Input::CycleTarget => "lock on the next foe".into(),
            Input::Equip { hand, weapon } => format!("hold {}", self.holding(hand, weapon)),
        }
    }
}

fn harm(path: Path) -> &'static str {
    match path {
        Path::Melee => "a blow",
        Path::Projectile => "a shot",
        Path::Blast => "a blast",
        Path::Hazard => "a hazard",
        Path::Burn => "a burn",
    }
}

fn refusal(reason: Refusal) -> &'static str {
    match reason {
        Refusal::NotControllable => "no player controls it",
        Refusal::Dead => "it is dead",
        Refusal::Busy => "it is busy",
        Refusal::OutsideWindow => "its move takes no input now",
        Refusal::NoMove => "it has no such attack",
        Refusal::NoGuard => "it has nothing to block with",
        Refusal::NotCharging => "it is not charging",
        Refusal::NotBlocking => "the guard is down",
        Refusal::NoTarget => "there is nobody to lock on",
        Refusal::NotLocked => "it has no lock",
        Refusal::NoSuchWeapon => "there is no such weapon",
        Refusal::TooFar => "that is far off the map",
    }
}
