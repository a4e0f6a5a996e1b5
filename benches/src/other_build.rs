//! Traces a one-point change of damage that first matters late in a long battle.

use std::borrow::Borrow;

use reenact::{Game, GameError, Kit, Step};
use reenact_battle::{Battle, Command, Event, Kind, Setup, State};
use ref_cast::RefCast;
use serde_json::Value;

use crate::Result;
use crate::battles;
use crate::programs::{Bench, Target, run, run_expecting};

/// The battle as a build would play it in which commanders deal one point more.
#[derive(RefCast)]
#[repr(transparent)]
struct Changed(Battle);

fn changed(setup: &Setup) -> Setup {
    let mut setup = setup.clone();
    let commanders = setup.content.0.iter_mut().filter(|entry| entry.kind == Kind::Commander);
    commanders.filter_map(|entry| entry.stats.melee.as_mut()).for_each(|weapon| weapon.damage += 1);
    setup
}

impl Game for Changed {
    const NAME: &'static str = Battle::NAME;
    const RULES_VERSION: u32 = Battle::RULES_VERSION;
    type Setup = Setup;
    type Command = Command;
    type Event = Event;
    type State = State;

    fn new(setup: &Setup) -> std::result::Result<Self, GameError> {
        Battle::new(&changed(setup)).map(Self)
    }

    fn restore(setup: &Setup, state: State) -> std::result::Result<Self, GameError> {
        Battle::restore(&changed(setup), state).map(Self)
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        let mut mark = |stage, battle: &Battle| step.mark(stage, Self::ref_cast(battle));
        self.0.step(commands, &mut Step::watched(&mut Vec::new(), &mut mark));
    }

    fn state(&self) -> impl Borrow<State> {
        self.0.state()
    }
}

pub fn serve() -> Result {
    Ok(reenact::serve(&[&Kit::<Changed>::new()])?)
}

pub fn bisect(bench: &mut Bench) -> Result {
    run(bench.child("march 10 march-10.replay"))?;
    battles::play_and_count(bench, "march-10")?;
    let verify = run(bench.reenact("verify march-10.replay"))?.seconds;
    let against = |program: &str| {
        let mut command = bench.reenact("bisect march-10.replay --json --against");
        command.arg(format!("'{}'", bench.this_program.with_file_name(program).display()));
        command
    };
    // With no difference to find, the search for the tick runs to the very end.
    let search = run(against("reenact"))?.seconds;
    bench.row(
        "`bisect --against` searching all of ten minutes, over `verify`",
        search / verify,
        "×",
        Target::AtMost(2.0),
    );

    let diagnosis = run_expecting(1, against("benchmarks"))?;
    let report: Value = serde_json::from_str(&diagnosis.out)?;
    let text = |pointer: &str| {
        report.pointer(pointer).and_then(Value::as_str).ok_or(diagnosis.out.as_str())
    };
    let found = format!(
        "`{}` at tick {} in `{}`, `{}`",
        text("/verdict")?,
        report["tick"],
        text("/stage")?,
        text("/differences/0/path")?
    );
    bench.row(
        &format!("The whole diagnosis ({found}), over `verify`"),
        diagnosis.seconds / verify,
        "×",
        Target::AtMost(4.0),
    );
    Ok(())
}
