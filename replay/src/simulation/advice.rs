//! The sentences of a report that depend on the language or the engine of the game.

/// What [`AnyGame::advice`](super::AnyGame::advice) is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// It cannot continue from a saved state. This and the next five complete "the game …".
    NoRestore,
    /// It has no code of its own for rollbacks.
    NoRewind,
    /// It has no code that only looks at it.
    NoObservers,
    /// It has no invariants.
    NoInvariants,
    /// It cannot make up matches.
    NoGenerator,
    /// It reads no scenario files.
    NoScenarios,
    /// Where to look for what outlives a rollback. This and the next two are whole sentences.
    OutlivesRollback,
    /// Where to look for what a restored state lacks.
    UnsavedState,
    /// Where to look if two runs of the same tick differ.
    Unsteady,
}

impl Advice {
    /// The advice for a Rust [`Game`](crate::Game).
    pub fn for_rust(self) -> &'static str {
        match self {
            Self::NoRestore => "does not implement `Game::restore`",
            Self::NoRewind => "has no `Game::rewind` of its own",
            Self::NoObservers => "has no observers: add them with `Kit::with_observer`",
            Self::NoInvariants => {
                "has no invariants: implement `reenact::Invariants` and call `Kit::with_invariants`"
            }
            Self::NoGenerator => {
                "has no generator: implement `reenact::Generate` and call `Kit::with_generator`"
            }
            Self::NoScenarios => {
                "has no scenarios: implement `reenact::Scenarios` and call `Kit::with_scenarios`"
            }
            Self::OutlivesRollback => {
                "Something outlives a rollback. Look for a field, a cache or a static that \
                 `Game::rewind` keeps from the ticks that were thrown away."
            }
            Self::Unsteady => {
                "Look for iteration over a `HashMap` or `HashSet`, a clock, a thread, an address, or a \
                 static that outlives a match."
            }
            Self::UnsavedState => {
                "Something that the rules read is not in the state: look for `#[serde(skip)]`, a \
                 cache that is not rebuilt alike, or a container that restores in another order."
            }
        }
    }
}
