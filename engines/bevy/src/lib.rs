//! Records a Bevy game's matches, and gives its own program all of reenact's commands.
//!
//! Name the components and resources that peers must agree on, and the function that adds the
//! game's rules to an app. The game's systems stay as they are.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! # use reenact_bevy::Reenact;
//! # type Config = bevy_ggrs::GgrsConfig<u8>;
//! # #[derive(Component, Reflect)] struct Hull(u32);
//! # #[derive(Resource, serde::Serialize)] struct Score(u32);
//! # fn rules(_: &mut App) {}
//! let reenact = Reenact::ggrs::<Config>("ships")
//!     .component::<Transform>()
//!     .reflected_component::<Hull>()
//!     .resource::<Score>()
//!     .rules(rules);
//! reenact.run_command_if_asked();
//! App::new().add_plugins((MinimalPlugins, rules, reenact)).run();
//! ```
//!
//! Each match is then saved in `replays/`, and `ships verify replays` checks them without a window.
//! `docs/bevy.md` in the repository is the guide.

mod builder;
mod playback;
mod plugin;
mod recording;
mod state;
mod stepping;

pub use reenact;

pub use self::builder::{NoSetup, Reenact};
pub use self::plugin::ReenactPlugin;
pub use self::recording::Recording;
pub use self::state::entity_id;
pub use self::stepping::FixedTimestep;
#[cfg(feature = "ggrs")]
pub use self::stepping::Ggrs;
