//! A Rust game's scenarios, generator and cases.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use arbitrary::Unstructured;

use super::{Kit, Live};
use crate::encoding::{Packed, Packer};
use crate::error::{Result, ScenarioError};
use crate::game::{Case, Driver, Game, Generate, Plan, create};
use crate::scenario::{CommandLine, Scenario, Scenarios, Source, Spanned, Variation};
use crate::simulation::{AnyCase, AnyGenerator, AnyPlan, AnyScenario, AnyScenarios, Match};

pub(super) struct ScenarioHooks<G: Game> {
    pub(super) load: fn(&Source, Variation) -> Result<Scenario<G>, ScenarioError>,
    order_ticks: fn(&Source) -> Result<Vec<Spanned<u32>>, ScenarioError>,
    use_current_content: fn(&mut G::Setup),
}

impl<G: Scenarios> ScenarioHooks<G> {
    pub(super) fn new() -> Self {
        Self {
            load: G::load,
            order_ticks: G::order_ticks,
            use_current_content: G::use_current_content,
        }
    }
}

pub(super) struct GeneratorHooks<G: Game> {
    generate: fn(&mut Unstructured<'_>) -> arbitrary::Result<Plan<G>>,
    part_count: fn(&G::Setup) -> usize,
    remove_parts: fn(&mut Case<G>, Range<usize>),
    simpler_commands: fn(&G::Command) -> Vec<G::Command>,
}

impl<G: Generate> GeneratorHooks<G> {
    pub(super) fn new() -> Self {
        Self {
            generate: G::generate,
            part_count: G::part_count,
            remove_parts: G::remove_parts,
            simpler_commands: G::simpler_commands,
        }
    }
}

struct Planned<'a, G: Game> {
    kit: &'a Kit<G>,
    setup: Rc<G::Setup>,
    ticks: u32,
    driver: RefCell<Driver<G>>,
}

impl<G: Game> Kit<G> {
    pub(crate) fn plan(&self, Plan { setup, ticks, driver }: Plan<G>) -> Box<dyn AnyPlan + '_> {
        Box::new(Planned { kit: self, setup: Rc::new(setup), ticks, driver: RefCell::new(driver) })
    }
}

impl<G: Game> AnyPlan for Planned<'_, G> {
    fn ticks(&self) -> u32 {
        self.ticks
    }

    fn setup(&self) -> Result<Packed> {
        Packed::new::<G::Setup>("setup", &self.setup)
    }

    fn start(&self) -> Result<Box<dyn Match + '_>> {
        let game = create(&*self.setup)?;
        Ok(Box::new(Live::new(self.kit, self.setup.clone(), game, Some(&self.driver))))
    }
}

impl<G: Game> AnyScenarios for Kit<G> {
    fn load(&self, source: &Source, variation: Variation) -> Result<AnyScenario<'_>> {
        let Scenario { plan, seed, sides, expect } = Kit::load(self, source, variation)?;
        Ok(AnyScenario { plan: self.plan(plan), seed, sides, expect })
    }

    fn order_ticks(&self, source: &Source) -> Result<Vec<Spanned<u32>>> {
        Ok(self.scenarios.as_ref().map_or(Ok(Vec::new()), |hooks| (hooks.order_ticks)(source))?)
    }

    fn with_current_content(&self, setup: &Packed) -> Result<Packed> {
        let mut setup: G::Setup = setup.read()?;
        self.scenarios.iter().for_each(|hooks| (hooks.use_current_content)(&mut setup));
        Packed::new("setup", &setup)
    }

    fn read_command(&self, line: &CommandLine<'_>, packer: &mut Packer) -> Result<(u32, Packed)> {
        let (tick, command) = line.read::<G::Command>()?;
        Ok((tick, pack_one::<G>(packer, &command)?))
    }
}

impl<G: Game> AnyGenerator for Kit<G> {
    fn generate(&self, bytes: &[u8]) -> Option<Box<dyn AnyPlan + '_>> {
        let plan = (self.generator.as_ref()?.generate)(&mut Unstructured::new(bytes));
        plan.ok().map(|plan| self.plan(plan))
    }

    fn part_count(&self, setup: &Packed) -> Result<usize> {
        let setup: G::Setup = setup.read()?;
        Ok(self.generator.as_ref().map_or(0, |hooks| (hooks.part_count)(&setup)))
    }

    fn remove_parts(&self, case: &AnyCase, parts: Range<usize>) -> Result<AnyCase> {
        let mut case = case.typed::<G>()?;
        if let Some(hooks) = &self.generator {
            (hooks.remove_parts)(&mut case, parts);
        }
        AnyCase::of(&case)
    }

    fn simpler_commands(&self, command: &Packed, packer: &mut Packer) -> Result<Vec<Packed>> {
        let commands: Vec<G::Command> = command.read()?;
        let both = self.generator.as_ref().zip(commands.first());
        let simpler = both.map_or(Vec::new(), |(hooks, command)| (hooks.simpler_commands)(command));
        simpler.iter().map(|command| pack_one::<G>(packer, command)).collect()
    }
}

impl AnyCase {
    pub(crate) fn of<G: Game>(case: &Case<G>) -> Result<Self> {
        let mut packer = Packer::new("commands");
        let commands =
            case.commands.iter().map(|(tick, it)| Ok((*tick, pack_one::<G>(&mut packer, it)?)));
        let commands = commands.collect::<Result<_>>()?;
        Ok(Self { setup: Packed::new("setup", &case.setup)?, ticks: case.ticks, commands, packer })
    }

    pub(crate) fn typed<G: Game>(&self) -> Result<Case<G>> {
        let mut commands = Vec::new();
        for (tick, list) in &self.commands {
            commands.extend(list.read::<Vec<G::Command>>()?.into_iter().map(|it| (*tick, it)));
        }
        Ok(Case { setup: self.setup.read()?, ticks: self.ticks, commands })
    }
}

fn pack_one<G: Game>(packer: &mut Packer, command: &G::Command) -> Result<Packed> {
    packer.pack(std::slice::from_ref(command))
}
