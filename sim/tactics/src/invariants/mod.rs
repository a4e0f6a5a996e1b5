//! What must hold after every tick, worked out cell by cell from the states between stages.

mod attacks;
mod losses;
mod pools;
mod referee;

use std::collections::BTreeSet;

use reenact::{Entity, Findings, Invariant, Invariants, Stepped};

use crate::{Action, Event, Formation, FormationId, Refusal, Setup, State, Tactics};

const APART: &str = "formations-keep-apart";
const RIGID: &str = "moves-are-rigid-and-paid";
const MELEE: &str = "melee-follows-the-tally";
const SHOTS: &str = "shots-keep-to-range-and-sight";
const POOLS: &str = "defence-is-accounted-for";
const REFUSAL: &str = "refusals-change-nothing";
const ORDERS: &str = "orders-are-carried-out";
const TURNS: &str = "turns-and-choices-come-in-order";

/// The state before the tick, and after its orders.
pub struct Checker {
    before: State,
    ordered: State,
    ledger: pools::Ledger,
}

impl Invariants for Tactics {
    const INVARIANTS: &'static [Invariant] = &[
        Invariant { name: APART, situations: &["move without room", "formation shrank"] },
        Invariant { name: RIGID, situations: &["wounded formation turned", "move without points"] },
        Invariant {
            name: MELEE,
            situations: &["only gaps faced", "weakness met", "weakness cancelled out"],
        },
        Invariant { name: SHOTS, situations: &["direct shot", "shot at a gap", "splash"] },
        Invariant { name: POOLS, situations: &["damage carried over", "corner cascade"] },
        Invariant { name: REFUSAL, situations: &["every command refused"] },
        Invariant { name: ORDERS, situations: &["casualty chosen"] },
        Invariant { name: TURNS, situations: &["choice lapsed", "turn passed"] },
    ];

    type Checker = Checker;

    fn checker(_: &Setup, game: &Self) -> Checker {
        let ledger = pools::Ledger::open(&game.state);
        Checker { before: game.state.clone(), ordered: game.state.clone(), ledger }
    }

    fn after_stage(checker: &mut Checker, stage: &'static str, game: &Self) {
        if stage == "orders" {
            checker.ordered.clone_from(&game.state);
        }
    }

    fn check(checker: &mut Checker, tick: &Stepped<'_, Self>, findings: &mut Findings) {
        refusals(checker, tick, findings);
        apart(tick, findings);
        moves(checker, tick, findings);
        attacks::check(&checker.ordered, tick, findings);
        checker.ledger.check(&checker.before, &checker.ordered, tick, findings);
        referee::check(checker, tick, findings);
        checker.before.clone_from(&tick.game.state);
    }
}

fn row(id: FormationId) -> Entity {
    Entity::new("formations", id.0)
}

/// Every cell of a formation's rectangle.
fn area(formation: &Formation) -> impl Iterator<Item = (i32, i32)> {
    let span = |part: fn(&crate::Unit) -> i32| {
        let values = formation.units.iter().map(part);
        values.clone().min().unwrap_or(1)..=values.max().unwrap_or(0)
    };
    let rows = span(|unit| unit.cell.y);
    span(|unit| unit.cell.x).flat_map(move |x| rows.clone().map(move |y| (x, y)))
}

fn refusals(checker: &Checker, tick: &Stepped<'_, Tactics>, findings: &mut Findings) {
    let mut refused = 0;
    for event in tick.events {
        let Event::Refused { command, reason } = event else { continue };
        refused += 1;
        match (reason, command.action) {
            (Refusal::NoRoom, _) => findings.reached("move without room"),
            (Refusal::NoPoints, _) => findings.reached("move without points"),
            (Refusal::NoContact, Action::Melee { formation, target }) => {
                let [ours, theirs] =
                    [formation, target].map(|id| BTreeSet::from_iter(area(&checker.ordered[id])));
                let beside =
                    |&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
                if ours.iter().flat_map(beside).any(|cell| theirs.contains(&cell)) {
                    findings.reached("only gaps faced");
                }
            }
            _ => {}
        }
    }
    if refused > 0 && refused == tick.commands.len() {
        findings.reached("every command refused");
        if checker.ordered != checker.before {
            findings.broken(REFUSAL, [], "refused commands changed the state");
        }
    }
}

fn apart(tick: &Stepped<'_, Tactics>, findings: &mut Findings) {
    if tick.events.iter().any(|event| matches!(event, Event::Shrank { .. })) {
        findings.reached("formation shrank");
    }
    let (width, height) = (tick.setup.width, tick.setup.height);
    let mut taken = vec![false; (width * height) as usize];
    for formation in tick.game.formations() {
        for (x, y) in area(formation) {
            let on_map = (0..width).contains(&x) && (0..height).contains(&y);
            if !on_map || std::mem::replace(&mut taken[(y * width + x) as usize], true) {
                let message = format!("covers [{x}, {y}], which is another's or off the map");
                findings.broken(APART, [row(formation.id)], message);
            }
        }
    }
}

fn moves(checker: &Checker, tick: &Stepped<'_, Tactics>, findings: &mut Findings) {
    for (old, new) in checker.before.formations.iter().zip(&checker.ordered.formations) {
        let (mut steps, mut quarters, mut cost) = (0, 0, 0);
        for event in tick.events {
            match *event {
                Event::Moved { formation, .. } if formation == old.id => steps += 1,
                Event::Rotated { formation, spin } if formation == old.id => {
                    quarters += if spin == crate::Spin::Anticlockwise { 1 } else { 3 };
                    cost += 2;
                }
                _ => {}
            }
        }
        if steps + cost == 0 && old == new {
            continue;
        }
        if cost > 0 && !old.wounds.is_empty() {
            findings.reached("wounded formation turned");
        }
        // After the turns, every unit must have shifted alike, and by no more than the steps.
        let shifts = new.units.iter().filter_map(|unit| {
            let from = old.units.iter().find(|was| was.id == unit.id)?.cell;
            let (x, y) = (0..quarters % 4).fold((from.x, from.y), |(x, y), _| (-y, x));
            Some((unit.cell.x - x, unit.cell.y - y))
        });
        let shifts: BTreeSet<_> = shifts.collect();
        let too_far = cost == 0 && shifts.iter().any(|(x, y)| x.abs() + y.abs() > steps);
        cost += steps;
        let may_move = tick.setup.side(old.id) == checker.before.active && !old.attacked;
        let paid = i32::from(old.points) - cost == i32::from(new.points);
        if shifts.len() > 1 || too_far || !paid || (cost > 0 && !may_move) {
            findings.broken(RIGID, [row(old.id)], "moved out of shape, out of turn or unpaid");
        }
    }
}
