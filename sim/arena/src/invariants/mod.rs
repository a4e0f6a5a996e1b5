//! What must hold after every tick, judged from events and from the states between stages.

mod field;
mod hits;
mod referee;

use std::collections::BTreeSet;

use reenact::{Entity, Findings, Invariant, Invariants, Stepped};

use crate::{Arena, EntityId, Event, FighterId, Setup, State};

const ONCE: &str = "attacks-hit-each-victim-once";
const FRIENDLY: &str = "enemies-spare-enemies";
const HEALTH: &str = "health-follows-hits";
const DEATH: &str = "death-is-announced-once";
const KNOCKBACK: &str = "knockback-follows-its-hit";
const BLAST: &str = "explosives-hurt-only-by-their-blast";
const RING: &str = "the-ring-keeps-its-order";
const LOCK: &str = "locks-hold-living-foes";
const GROUND: &str = "bodies-stay-on-open-ground";
const REFUSAL: &str = "refusals-change-nothing";
const INPUTS: &str = "inputs-are-carried-out";
const MOVES: &str = "moves-keep-their-time";
const AIM: &str = "aims-and-locks-follow-the-table";
const ENEMIES: &str = "enemies-block-attack-and-steer";
const MOTION: &str = "bodies-keep-their-pace";
const FLIGHTS: &str = "projectiles-fly-as-made";
const BLOWS: &str = "what-touches-takes-effect";
const UPKEEP: &str = "burns-and-recovery-keep-time";

/// The state before the tick and after three of its stages, and who has been hit by what.
pub struct Checker {
    before: State,
    announced: State,
    commanded: State,
    moved: State,
    struck: BTreeSet<(EntityId, FighterId)>,
    snapshots: referee::Snapshots,
}

impl Invariants for Arena {
    const INVARIANTS: &'static [Invariant] = &[
        Invariant {
            name: ONCE,
            situations: &[
                "sensor stayed on a victim",
                "two attacks of one fighter",
                "died in mid-attack",
            ],
        },
        Invariant {
            name: FRIENDLY,
            situations: &[
                "ally under a blow",
                "ally under a blast",
                "ally on a hazard",
                "opted in",
            ],
        },
        Invariant { name: HEALTH, situations: &["hit blocked", "hit evaded"] },
        Invariant { name: DEATH, situations: &["announced a tick late", "announced at removal"] },
        Invariant {
            name: KNOCKBACK,
            situations: &["own distance", "hyper armour held", "hyper armour yielded"],
        },
        Invariant {
            name: BLAST,
            situations: &["explosive struck", "explosive stopped", "explosive expired"],
        },
        Invariant { name: RING, situations: &["ring overflowed", "budget spent"] },
        Invariant { name: LOCK, situations: &["locked target died", "sticky lock held"] },
        Invariant { name: GROUND, situations: &["thrown near a wall"] },
        Invariant { name: REFUSAL, situations: &["every command refused"] },
        Invariant { name: INPUTS, situations: &["press buffered"] },
        Invariant { name: MOVES, situations: &["charged attack released"] },
        Invariant { name: AIM, situations: &["free aim", "lock followed the cursor"] },
        Invariant { name: ENEMIES, situations: &["enemy raised its guard", "enemy strafed"] },
        Invariant { name: MOTION, situations: &["bodies pushed apart"] },
        Invariant { name: FLIGHTS, situations: &["projectile homed"] },
        Invariant { name: BLOWS, situations: &["poise broke", "enemy countered"] },
        Invariant { name: UPKEEP, situations: &["burn hurt", "stamina came back"] },
    ];

    type Checker = Checker;

    fn checker(_: &Setup, game: &Self) -> Checker {
        let [before, announced, commanded, moved] = [(); 4].map(|()| game.state.clone());
        Checker {
            before,
            announced,
            commanded,
            moved,
            struck: BTreeSet::new(),
            snapshots: referee::Snapshots::default(),
        }
    }

    fn after_stage(checker: &mut Checker, stage: &'static str, game: &Self) {
        checker.snapshots.take(&game.state);
        let copy = match stage {
            "deaths" => &mut checker.announced,
            "commands" => &mut checker.commanded,
            "movement" => &mut checker.moved,
            _ => return,
        };
        copy.clone_from(&game.state);
    }

    fn check(checker: &mut Checker, tick: &Stepped<'_, Self>, findings: &mut Findings) {
        let refused = tick.events.iter().filter(|it| matches!(it, Event::Refused { .. })).count();
        if refused > 0 && refused == tick.commands.len() {
            findings.reached("every command refused");
            if checker.commanded != checker.announced {
                findings.broken(REFUSAL, [], "refused commands changed the state");
            }
        }
        hits::once(checker, tick, findings);
        hits::friendly_fire(tick, findings);
        hits::health_and_death(checker, tick, findings);
        hits::knockback(checker, tick, findings);
        hits::explosives(checker, tick, findings);
        field::ring(checker, tick, findings);
        field::locks(checker, tick, findings);
        field::ground(checker, tick, findings);
        checker.snapshots.check(&checker.before, tick, findings);
        checker.before.clone_from(&tick.game.state);
    }
}

fn row(id: FighterId) -> Entity {
    Entity::new("fighters", id.0)
}
