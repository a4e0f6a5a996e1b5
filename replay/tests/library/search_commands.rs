//! Which commands the search gives.

use std::borrow::Borrow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use reenact::arbitrary::{self, Unstructured};
use reenact::{Fuzzer, Game, GameError, Generate, Kit, Pace, Plan, Step};
use serde::{Deserialize, Serialize};

static PASSES: AtomicU32 = AtomicU32::new(0);
static SALES: AtomicU32 = AtomicU32::new(0);

/// Five offers in six are refused, for a reason that the search cannot learn.
#[derive(Serialize, Deserialize)]
struct Market {
    luck: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Deal {
    Pass,
    Offer,
}

impl Game for Market {
    const NAME: &'static str = "market";
    const PACE: Pace = Pace::Turns;
    type Setup = ();
    type Command = Deal;
    type Event = ();
    type State = Self;

    fn new((): &()) -> Result<Self, GameError> {
        Ok(Self { luck: u64::MAX })
    }

    fn step(&mut self, deals: &[Deal], step: &mut Step<'_, Self>) {
        for deal in deals {
            self.luck = self.luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            match deal {
                Deal::Pass => _ = PASSES.fetch_add(1, Relaxed),
                Deal::Offer if self.luck < u64::MAX / 6 => _ = SALES.fetch_add(1, Relaxed),
                Deal::Offer => step.refuse(()),
            }
        }
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore((): &(), state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

#[test]
fn a_variant_that_is_mostly_refused_is_not_crowded_out() {
    let (kit, idle) = (Kit::<Market>::new(), Plan::<Market>::new((), 3, |_, _| Vec::new()));
    let fuzzer = Fuzzer::new(&kit).starting_from([idle.record().unwrap()]);
    let found = fuzzer.seed(1).cases(500).run().unwrap();
    let (passes, sales) = (PASSES.load(Relaxed), SALES.load(Relaxed));
    assert!(50 * sales > passes, "{sales} sales and {passes} passes");
    assert!(2 * found.obeyed > found.commands, "{found:?}");
}

/// Bursts if a tick's commands count from 1 to 24, which its generator takes as many ticks to do.
#[derive(Clone, Serialize, Deserialize)]
struct Dam {
    are_open: [bool; 4],
}

impl Game for Dam {
    const NAME: &'static str = "dam";
    const PACE: Pace = Pace::Turns;
    type Setup = Self;
    type Command = u32;
    type Event = ();
    type State = Self;

    fn new(setup: &Self) -> Result<Self, GameError> {
        Ok(setup.clone())
    }

    fn step(&mut self, waves: &[u32], _: &mut Step<'_, Self>) {
        assert!(!waves.iter().copied().eq(1..=24), "it has burst");
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }
}

impl Generate for Dam {
    fn generate(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Plan<Self>> {
        let script = Vec::from_iter(0..=30);
        let setup = Self { are_open: bytes.arbitrary()? };
        Ok(Plan::new(setup, 30, move |_, tick| vec![script[tick as usize]]))
    }
}

#[test]
fn a_driver_is_hurried_and_is_not_blamed_for_running_out() {
    let found = Fuzzer::new(&Kit::<Dam>::new().with_generator()).seed(1).cases(300).run().unwrap();
    assert!(found.finds[0].shrunk.failure.to_string().contains("it has burst"), "{found:?}");
}
