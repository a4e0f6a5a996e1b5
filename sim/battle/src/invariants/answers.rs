//! Command validation, the interface's queries and the bots all agree with the table of targets.

use super::agenda::target_of;
use super::targets::invariant_for;
use super::terms::Doing;
use super::truth::Standing;
use super::{Report, Tick};
use crate::{Battle, Bot, Command, Event, Id, Intent, Order, OwnerId, Refusal, Strategy};

/// Bots keep nothing that a rule could change, so fresh ones are asked, this many ticks apart.
const BOT_PERIOD: u32 = 100;
/// More owners than this take turns at being asked about every target.
const OWNERS_PER_TICK: usize = 4;
/// Turns in which a bot goes through all that it does.
const REPERTOIRES: [(Strategy, u32); 3] =
    [(Strategy::Attack, 1), (Strategy::Charge, 1), (Strategy::Skirmish, 1170)];

/// Compares what `who` says of an owner's target with the table.
fn compare(
    tick: &Tick<'_>,
    who: &str,
    (owner, target, standing): (OwnerId, Id, Standing),
    is_ordered: bool,
    answer: Result<(), Refusal>,
    report: &mut Report<'_>,
) {
    if answer != standing.verdict(is_ordered).map_err(Refusal::Target) {
        let (name, what) = (tick.after.name(target), standing.describe());
        let verb = if answer.is_ok() { "allows" } else { "wrongly refuses" };
        let how = if is_ordered { "an order" } else { "an unbidden attack" };
        let message = format!("{who} {verb} {how} of owner {} on {name}, {what}", owner.0);
        let culprit = Some(target).filter(|_| standing != Standing::Unknown);
        report.broken(invariant_for(standing), culprit.as_slice(), message);
    }
}

pub(super) fn check_validation(tick: &Tick<'_>, report: &mut Report<'_>) {
    let accepted = tick.agenda.obeyed.iter().map(|(command, _)| (*command, Ok(())));
    let refused = tick.events.iter().filter_map(|event| match *event {
        Event::Refused { command, reason: reason @ Refusal::Target(_), .. } => {
            Some((&tick.commands[command as usize], Err(reason)))
        }
        _ => None,
    });
    for (&Command { owner, ref order }, answer) in accepted.chain(refused) {
        if let Some(target) = target_of(order) {
            let team = tick.setup.owners.get(owner.index()).map(|it| it.team);
            let standing = Standing::of(tick.before, target, team);
            report.reached_if(standing.verdict(true).is_err(), "order on an illegal target");
            compare(tick, "validation", (owner, target, standing), true, answer, report);
        }
    }
}

pub(super) fn check_queries(tick: &Tick<'_>, game: &Battle, report: &mut Report<'_>) {
    let scene = tick.after;
    // One past the last, which is nobody's.
    let ids = scene.cast.roles.len() + 1;
    let periods = tick.setup.owners.len().div_ceil(OWNERS_PER_TICK).max(1);
    let owners = tick.setup.owners.iter().enumerate();
    for (index, player) in owners.skip(tick.number as usize % periods).step_by(periods) {
        let owner = OwnerId::at(index);
        let about = |target| (owner, target, Standing::of(scene, target, Some(player.team)));
        for question @ (_, target, _) in (0..ids).map(Id::at).map(about) {
            let ask = |intent| game.may_attack(owner, target, intent);
            compare(tick, "`may_attack`", question, true, ask(Intent::Ordered), report);
            compare(tick, "`may_attack`", question, false, ask(Intent::AutoAcquired), report);
        }
        // Whole commands are dearer to ask about, so their targets take turns.
        let able = scene.living().find(|unit| {
            let role = scene.role(unit.id);
            role.owner == Some(owner) && role.is_armed() && !unit.runs_wild()
        });
        if let Some(unit) = able {
            let target = Id::at(tick.number as usize / periods % ids);
            let order = Order::Attack { units: vec![unit.id], target, chase: true };
            let answer = game.would_obey(&Command { owner, order }).map(drop);
            compare(tick, "`would_obey`", about(target), true, answer, report);
        }
    }
}

pub(super) fn check_bots(tick: &Tick<'_>, game: &Battle, report: &mut Report<'_>) {
    if tick.number % BOT_PERIOD != BOT_PERIOD / 2 {
        return;
    }
    let owners = &tick.setup.owners;
    let turn = u64::from(tick.number / BOT_PERIOD).wrapping_add(tick.setup.seed);
    let Some(index) = turn.checked_rem(owners.len() as u64) else { return };
    let (owner, team) = (OwnerId(index as u32), owners[index as usize].team);
    for (strategy, turns) in REPERTOIRES {
        let mut bot = Bot::new(owner, strategy, turn);
        for target in (0..turns).flat_map(|_| bot.play(game)).filter_map(|it| target_of(&it.order))
        {
            report.reached("bot chose a target");
            // Only the skirmisher hunts and demolishes on purpose.
            let is_ordered = strategy == Strategy::Skirmish;
            let question = (owner, target, Standing::of(tick.after, target, Some(team)));
            compare(tick, "a bot", question, is_ordered, Ok(()), report);
        }
    }
}
