//! What must hold after every tick, judged from the commands, the events and the public state.
//!
//! Nothing here calls `rules`, `stages` or `space`: the checks have their own words (`terms`),
//! geometry (`ground`, `soldiers`, `scene`, `reach`, `detours`), index (`atlas`) and table of targets
//! (`truth`), and share only the figures. `contracts` holds each stage to what it must do.

mod agenda;
mod answers;
mod atlas;
mod bounds;
mod causes;
mod churn;
mod contracts;
mod detours;
mod ground;
mod ledger;
mod marches;
mod pursuits;
mod reach;
mod scene;
mod soldiers;
mod strikes;
mod targets;
mod terms;
mod truth;
mod walls;

use reenact::{Entity, Findings, Invariant, Invariants, Stepped};

use self::agenda::Agenda;
use self::atlas::Atlas;
use self::ledger::Ledger;
use self::scene::{Cast, Scene};
use self::terms::Doing;
use crate::{Battle, Command, Event, Id, Setup, State};

const WALLS: &str = "no-melee-through-walls";
const TARGETS: &str = "one-target-rule";
const WILDLIFE: &str = "wildlife-takes-an-order";
const CHURN: &str = "no-churn";
const CAUSES: &str = "no-change-without-cause";
const BOUNDS: &str = "steps-keep-their-bounds";
const LIVENESS: &str = "units-strike-and-arrive";

/// What the checks remember from stage to stage, and from tick to tick.
pub struct Checker {
    cast: Cast,
    /// Where the units stood before the tick, and after `movement`.
    atlases: [Atlas; 2],
    before: State,
    commanded: State,
    moved: State,
    /// Whether each unit was locked when the attacks began.
    kept_locks: Vec<bool>,
    ledger: Ledger,
    tempers: targets::Tempers,
    rings: churn::Rings,
    tallies: bounds::Tallies,
    waits: strikes::Waits,
    marches: marches::Marches,
    pursuits: pursuits::Pursuits,
    snapshots: contracts::Snapshots,
}

/// The tick that is being judged.
struct Tick<'a> {
    number: u32,
    setup: &'a Setup,
    commands: &'a [Command],
    agenda: Agenda<'a>,
    events: &'a [Event],
    before: Scene<'a>,
    /// After the `commands` stage.
    commanded: Scene<'a>,
    /// After the `movement` stage.
    moved: Scene<'a>,
    after: Scene<'a>,
}

impl Tick<'_> {
    fn obeying(&self) -> impl Iterator<Item = (&Command, Id)> {
        self.agenda
            .obeyed
            .iter()
            .flat_map(|(command, units)| units.iter().map(move |&id| (*command, id)))
    }
}

/// Where the checks report to, naming the culprits by their ids.
struct Report<'a> {
    findings: &'a mut Findings,
    units: usize,
}

impl Report<'_> {
    fn reached(&mut self, situation: &'static str) {
        self.findings.reached(situation);
    }

    fn reached_if(&mut self, holds: bool, situation: &'static str) {
        if holds {
            self.reached(situation);
        }
    }

    fn broken(&mut self, invariant: &'static str, culprits: &[Id], message: String) {
        let list = |id: &Id| if id.index() < self.units { "units" } else { "structures" };
        let entities = culprits.iter().map(|id| Entity::new(list(id), id.0));
        self.findings.broken(invariant, entities, message);
    }
}

impl Scene<'_> {
    /// Such as "archer 3".
    fn name(self, id: Id) -> String {
        format!("{} {}", self.cast.roles.get(id.index()).map_or("id", |it| it.kind.name()), id.0)
    }
}

impl Invariants for Battle {
    const INVARIANTS: &'static [Invariant] = &[
        Invariant { name: WALLS, situations: walls::SITUATIONS },
        Invariant { name: TARGETS, situations: targets::SITUATIONS },
        Invariant { name: WILDLIFE, situations: targets::WILDLIFE_SITUATIONS },
        Invariant { name: CHURN, situations: churn::SITUATIONS },
        Invariant { name: CAUSES, situations: causes::SITUATIONS },
        Invariant { name: BOUNDS, situations: bounds::SITUATIONS },
        Invariant {
            name: LIVENESS,
            situations: &[
                "idle unit had an enemy in reach",
                "idle tower had an enemy in range",
                "idle unit struck",
                "move arrived",
                "move arrived round a structure",
                "move arrived past a friend",
                "move had no route",
                "ordered chase arrived round a structure",
            ],
        },
        Invariant {
            name: contracts::ORDERS,
            situations: &[
                "held with a target",
                "group drew up on open ground",
                "layout completed",
                "order resumed",
            ],
        },
        Invariant {
            name: contracts::GUARDS,
            situations: &[
                "guard went home",
                "guard followed its ward",
                "enemy past a guard's reach",
            ],
        },
        Invariant {
            name: contracts::ROUTES,
            situations: &[
                "route round a corner",
                "search found no route",
                "route among many structures",
                "ground changed under a walker",
            ],
        },
        Invariant {
            name: contracts::WALKS,
            situations: &[
                "walker filed through a friend",
                "walker stopped beside its goal",
                "chaser waited at a wall",
            ],
        },
        Invariant { name: contracts::REACH, situations: &["lock came apart", "weapon changed"] },
        Invariant {
            name: contracts::TIMING,
            situations: &[
                "swing missed",
                "beat no longer than a wind-up",
                "walking unloaded an engine",
            ],
        },
        Invariant {
            name: contracts::DAMAGE,
            situations: &[
                "hit with a counter",
                "hit on a slope",
                "hit from hold",
                "hit from a layout",
                "hit on a layout",
                "hit on an army",
            ],
        },
        Invariant {
            name: contracts::CHASES,
            situations: &[
                "target past a leash",
                "target out of reach given up",
                "another enemy came in reach",
                "bypass issued again",
                "approach to a structure",
                "chase to an engagement slot",
            ],
        },
        Invariant {
            name: contracts::CHOICES,
            situations: &[
                "way round within 8 m",
                "way round past 8 m",
                "way round to answer within 16 m",
                "way round to answer past 16 m",
                "ally's fight to join",
            ],
        },
        Invariant {
            name: contracts::ANSWERS,
            situations: &[
                "retaliated",
                "hit while it had an order",
                "hit while it fought another unit",
                "first contact with no lock",
            ],
        },
        Invariant {
            name: contracts::ALERTS,
            situations: &["killing hit raised an alert", "attacked within a second of a sighting"],
        },
        Invariant {
            name: contracts::CHARGES,
            situations: &[
                "charge struck home",
                "charge met braced spears",
                "charge spent without an impact",
            ],
        },
        Invariant {
            name: contracts::ELEPHANTS,
            situations: &["elephant charged", "elephant panicked"],
        },
        Invariant { name: contracts::HEALING, situations: &["wounded ally near a healer"] },
        Invariant { name: contracts::TELLING, situations: &["front lost"] },
    ];

    type Checker = Checker;

    fn checker(setup: &Setup, game: &Self) -> Checker {
        let (state, cast) = (game.state(), Cast::new(setup));
        let mut atlases = <[Atlas; 2]>::default();
        cast.locate(state, &mut atlases[0]);
        Checker {
            before: state.clone(),
            commanded: state.clone(),
            moved: state.clone(),
            kept_locks: Vec::new(),
            ledger: Ledger::new(state),
            tempers: targets::Tempers::new(state),
            rings: churn::Rings::new(state),
            tallies: bounds::Tallies::new(state),
            waits: strikes::Waits::new(cast.roles.len()),
            marches: marches::Marches::new(state),
            pursuits: pursuits::Pursuits::new(state),
            snapshots: contracts::Snapshots::default(),
            cast,
            atlases,
        }
    }

    fn after_stage(checker: &mut Checker, stage: &'static str, game: &Self) {
        checker.snapshots.take(game);
        match stage {
            "commands" => checker.commanded.clone_from(game.state()),
            "movement" => checker.moved.clone_from(game.state()),
            "combat_state" => {
                checker.kept_locks.clear();
                checker.kept_locks.extend(game.state().units.iter().map(|it| it.has_lock()));
            }
            _ => {}
        }
    }

    fn check(checker: &mut Checker, stepped: &Stepped<'_, Self>, findings: &mut Findings) {
        let Checker { cast, atlases, ledger, tempers, rings, tallies, waits, marches, .. } =
            checker;
        let state = stepped.game.state();
        cast.locate(&checker.moved, &mut atlases[1]);
        let [old, new] = &*atlases;
        let before = Scene { cast, units: old, state: &checker.before };
        let moved = Scene { cast, units: new, state: &checker.moved };
        let tick = &Tick {
            number: state.tick.0,
            setup: stepped.setup,
            commands: stepped.commands,
            agenda: Agenda::new(
                stepped.commands,
                stepped.events,
                [before, moved],
                &checker.kept_locks,
            ),
            events: stepped.events,
            before,
            commanded: Scene { cast, units: old, state: &checker.commanded },
            moved,
            after: Scene { cast, units: new, state },
        };
        let report = &mut Report { findings, units: state.units.len() };

        bounds::check_stages(tick, stepped.stages, report);
        causes::check_commands(tick, report);
        answers::check_validation(tick, report);
        ledger.begin(tick);
        for together in tick.events.chunk_by(ledger::land_together) {
            for event in together {
                causes::check_actor(tick, ledger, event, report);
                walls::check_event(ledger.scene(tick), event, report);
                targets::check_event(tick, ledger, event, report);
                churn::check_event(tick, ledger, event, report);
                rings.check_event(tick, event, report);
                tallies.check_event(tick, ledger, event, report);
            }
            for event in together {
                let lost = ledger.apply(tick.number, event);
                causes::check_amount(tick, event, lost, report);
            }
        }
        causes::check_state(tick, ledger, report);
        walls::check_state(tick, report);
        targets::check_state(tick, ledger, report);
        tempers.check(tick, report);
        answers::check_queries(tick, stepped.game, report);
        answers::check_bots(tick, stepped.game, report);
        churn::check_state(tick, ledger, report);
        rings.count(tick, report);
        bounds::check_places(tick, report);
        waits.check(tick, ledger, report);
        marches.check(tick, report);
        if contracts::is_small(state) {
            checker.pursuits.check(tick, report);
        }
        checker.snapshots.check(tick, stepped.stages, report);

        checker.before.clone_from(state);
        checker.atlases.swap(0, 1);
    }
}
