//! A game's generator as a proptest strategy, which shrinks matches rather than bytes.

use std::fmt;
use std::sync::Arc;

use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};

use super::edits::Edits;
use super::judge::{Generated, Judge};
use crate::game::{Case, Game};
use crate::simulation::{AnyCase, Kit, case_bytes};

struct Cases<G: Game>(Arc<Kit<G>>);

impl<G: Game> Kit<G> {
    /// The generator's matches, for properties of your own.
    pub fn cases(self) -> impl Strategy<Value = Case<G>> {
        Cases(Arc::new(self))
    }

    /// A whole proptest run for a `#[test]`: `count` matches from `seed`, each through
    /// [`Kit::check`]. Panics with the smallest failing match.
    #[track_caller]
    pub fn assert_cases(self, seed: u64, count: u32) {
        let config = Config {
            cases: count,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            max_shrink_iters: 20_000,
            ..Config::default()
        };
        let kit = Arc::new(self);
        let result =
            TestRunner::new(config).run(&Cases(kit.clone()), |case| match kit.check(&case) {
                Ok(None) => Ok(()),
                Ok(Some(failure)) => Err(TestCaseError::fail(failure.to_string())),
                Err(error) => Err(TestCaseError::fail(error.to_string())),
            });
        if let Err(error) = result {
            panic!("{error}");
        }
    }
}

impl<G: Game> fmt::Debug for Cases<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "matches of `{}`", G::NAME)
    }
}

impl<G: Game> Strategy for Cases<G> {
    type Tree = Tree<G>;
    type Value = Case<G>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        loop {
            // A driver looks at the game to choose its commands, so making a case plays it.
            let seed = any::<u64>().new_tree(runner)?.current();
            let made = Judge::new(&*self.0, false).try_bytes(&case_bytes(seed, 0));
            let made = made.and_then(|made| made.map(Generated::into_case).transpose());
            match made.map_err(|error| error.to_string())? {
                Some(best) => {
                    return Ok(Tree {
                        kit: self.0.clone(),
                        best,
                        offer: None,
                        edits: Edits::new(0, false, true),
                    });
                }
                None => runner.reject_local("the generator made nothing of the bytes")?,
            }
        }
    }
}

struct Tree<G: Game> {
    kit: Arc<Kit<G>>,
    best: AnyCase,
    offer: Option<AnyCase>,
    edits: Edits,
}

impl<G: Game> Tree<G> {
    fn offer_next(&mut self) -> bool {
        let mut offers = std::iter::from_fn(|| self.edits.offer(&*self.kit, &self.best));
        self.offer = offers.find(|case| Judge::new(&*self.kit, false).start(&case.setup).is_ok());
        self.offer.is_some()
    }
}

impl<G: Game> ValueTree for Tree<G> {
    type Value = Case<G>;

    fn current(&self) -> Case<G> {
        self.offer.as_ref().unwrap_or(&self.best).typed().expect("a case must survive its encoding")
    }

    /// Called when the current case failed.
    fn simplify(&mut self) -> bool {
        if let Some(accepted) = self.offer.take() {
            self.best = accepted;
            self.edits.accept(&*self.kit, &self.best);
        }
        self.offer_next()
    }

    /// Called when it passed. After the last offer this goes back to the best case.
    fn complicate(&mut self) -> bool {
        if self.offer.is_none() {
            return false;
        }
        self.offer_next();
        true
    }
}
