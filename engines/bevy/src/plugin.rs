//! The plugin, in which the game's types are erased.

use std::sync::Arc;

use bevy::prelude::*;
use reenact::cli::Cli;
use reenact::simulation::AnyGame;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::builder::Settings;
use crate::playback::{Headless, Rules};
use crate::recording::add_recording;
use crate::state::{Layout, Parts, States};
use crate::stepping::Stepping;

/// Records each match of the app that it is added to. [`Reenact`](crate::Reenact) makes one.
#[derive(Clone)]
pub struct ReenactPlugin(Arc<dyn Erased>);

trait Erased: Send + Sync {
    fn build(&self, app: &mut App);
    fn game(&self) -> Box<dyn AnyGame>;
}

impl<K: Stepping, S: Resource + Serialize + DeserializeOwned> Erased for Headless<K, S> {
    fn build(&self, app: &mut App) {
        add_recording::<K, S>(app, self.settings.clone(), self.states.clone());
    }

    fn game(&self) -> Box<dyn AnyGame> {
        Box::new(self.clone())
    }
}

impl ReenactPlugin {
    pub(crate) fn new<K: Stepping, P: Parts, S: Resource + Serialize + DeserializeOwned>(
        settings: Arc<Settings>,
        parts: P,
        rules: Rules,
    ) -> Self {
        let states: Arc<dyn States> = Arc::new(Layout { parts, settings: settings.clone() });
        Self(Arc::new(Headless::<K, S>::new(settings, states, rules)))
    }

    /// If the program's first argument is one of reenact's commands, such as `verify`, runs that
    /// and ends the process. Call it before the app is made.
    pub fn run_command_if_asked(&self) {
        if Cli::is_asked() {
            std::process::exit(Cli::new().boxed_game(self.game()).run_for_code().into());
        }
    }

    /// The game without a window, for [`reenact::verify`] and the other tools in a test.
    pub fn game(&self) -> Box<dyn AnyGame> {
        self.0.game()
    }
}

impl Plugin for ReenactPlugin {
    fn build(&self, app: &mut App) {
        self.0.build(app);
    }
}
