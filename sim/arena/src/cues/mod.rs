//! What one machine should show and play for a tick's events.
//!
//! Cues read the game and never change it, so they can differ between peers with no desync.

mod rows;
mod time;

use reenact_math::{Ratio, Segment, Vec2};

pub use self::rows::{EffectLayer, Effects, Row};
pub use self::time::Clock;
use crate::{Arena, EntityId, Event, FighterId, Hit, Path};

/// What a machine is to the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    /// A client, or a host with nobody connected.
    Alone,
    /// A player's machine that serves clients, whom its hit stop would slow too.
    Host,
    /// A server with no screen.
    Dedicated,
}

/// Who and where an effect is about. It is worked out once for all of a row's layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    /// Who caused it.
    pub instigator: FighterId,
    /// Whom it happened to.
    pub target: FighterId,
    /// Where.
    pub at: Vec2,
    /// Scales the length of a hit stop.
    pub intensity: Ratio,
}

/// A layer that this machine should play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cue<'a> {
    /// The tag of its row.
    pub row: &'a str,
    /// What to play.
    pub layer: &'a EffectLayer,
    /// Who and where.
    pub context: Context,
    /// The local player whose camera or screen it is for, if it is for one.
    pub viewer: Option<FighterId>,
}

/// Turns events into cues for one machine.
#[derive(Clone, Debug)]
pub struct Presenter<'a> {
    /// The speed of this machine's time.
    pub clock: Clock,
    effects: &'a Effects,
    machine: Machine,
    local: Vec<FighterId>,
    flown_by: Vec<EntityId>,
}

impl<'a> Presenter<'a> {
    /// `local` are the fighters whose players sit at this machine.
    pub fn new(effects: &'a Effects, machine: Machine, local: Vec<FighterId>) -> Self {
        let clock = Clock::new(machine != Machine::Alone);
        Self { clock, effects, machine, local, flown_by: Vec::new() }
    }

    /// The cues of the tick that has just given `events`.
    pub fn tick(&mut self, game: &Arena, events: &[Event]) -> Vec<Cue<'a>> {
        let mut rows: Vec<_> = events.iter().filter_map(|it| self.row_of(game, it)).collect();
        rows.extend(self.flybys(game).into_iter().map(|context| ("flyby", context)));
        rows.into_iter().flat_map(|(tag, context)| self.play(tag, context, |_| true)).collect()
    }

    /// Plays those layers of the row `tag` that are `wanted`, each by its own rule of locality.
    pub fn play(
        &mut self,
        tag: &str,
        context: Context,
        wanted: impl Fn(&EffectLayer) -> bool,
    ) -> Vec<Cue<'a>> {
        let found = self.effects.rows.get_key_value(tag);
        let Some((row, Row { layers, .. })) = found.filter(|_| self.machine != Machine::Dedicated)
        else {
            return Vec::new();
        };
        let mut cues = Vec::new();
        for layer in layers.iter().filter(|layer| wanted(layer)) {
            let viewers = self.viewers(layer, context).into_iter();
            cues.extend(viewers.map(|viewer| Cue { row, layer, context, viewer }));
        }
        cues
    }

    fn viewers(&mut self, layer: &EffectLayer, context: Context) -> Vec<Option<FighterId>> {
        let among = |parties: &[FighterId]| -> Vec<_> {
            self.local.iter().filter(|it| parties.contains(it)).map(|&it| Some(it)).collect()
        };
        match *layer {
            EffectLayer::Particles { .. } | EffectLayer::Sound(_) | EffectLayer::Echo(_) => {
                vec![None]
            }
            EffectLayer::Shake(_) => among(&[context.target, context.instigator]),
            EffectLayer::Impulse(_) | EffectLayer::Flash(_) => among(&[context.instigator]),
            EffectLayer::HitStop { ticks, scale_permille } => {
                let mut viewers = among(&[context.instigator]);
                viewers.retain(|_| self.clock.request(ticks * context.intensity, scale_permille));
                viewers
            }
        }
    }

    fn row_of(&self, game: &Arena, event: &Event) -> Option<(&'a str, Context)> {
        let about = |instigator, target: FighterId| Context {
            instigator,
            target,
            at: game.state[target].at,
            intensity: Ratio::ONE,
        };
        match *event {
            // A breaking hit leaves the frame to the row of the break.
            Event::Hit(
                Hit { broke_poise: true, .. } | Hit { path: Path::Hazard | Path::Burn, .. },
            ) => None,
            Event::Hit(Hit { cause, victim, path, blocked, hit_stop, .. }) => {
                let weapon = game.weapon(cause.instigator).filter(|_| path == Path::Melee);
                let material = weapon.map(|it| &*game.setup.content.weapons[it.index()].material);
                let impact = self.effects.impact(material, &game.setup.kind(victim).surface);
                let context = Context { intensity: hit_stop, ..about(cause.instigator, victim) };
                Some((if blocked { "block" } else { impact }, context))
            }
            Event::PoiseBroke { who, by } => Some(("sunder", about(by, who))),
            Event::Detonated { cause, at, .. } => {
                Some(("blast", Context { at, ..about(cause.instigator, cause.instigator) }))
            }
            Event::Died { who, killer } => Some(("death", about(killer, who))),
            Event::Dodged { who } => Some(("dodge", about(who, who))),
            _ => None,
        }
    }

    /// Others' projectiles that come near a local player for the first time.
    fn flybys(&mut self, game: &Arena) -> Vec<Context> {
        let flying = &game.state.projectiles;
        self.flown_by.retain(|&id| flying.iter().any(|shot| shot.id == id));
        let mut contexts = Vec::new();
        for shot in flying {
            let (instigator, range) = (shot.cause.instigator, shot.spec(&game.setup).flyby_mm);
            let mut players = game.living().filter(|it| self.local.contains(&it.id));
            let hearer = players.find(|it| {
                let nearest = Segment::new(shot.from, shot.at).nearest(it.at);
                it.id != instigator && nearest.is_within(range, it.at)
            });
            if let Some(hearer) = hearer.filter(|_| !self.flown_by.contains(&shot.id)) {
                self.flown_by.push(shot.id);
                let (target, at) = (hearer.id, shot.at);
                contexts.push(Context { instigator, target, at, intensity: Ratio::ONE });
            }
        }
        contexts
    }
}
