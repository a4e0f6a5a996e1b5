//! Records the matches of a running app.

use std::any::TypeId;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use bevy::log::{error, warn};
use bevy::prelude::*;
use reenact::{AnyRecorder, Error, Origin, Packed, Packer, RecordOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::NoSetup;
use crate::builder::Settings;
use crate::state::{Ids, States};
use crate::stepping::Stepping;

/// What a replay stores of how its match was made.
#[derive(Serialize, Deserialize)]
pub(crate) struct Setup<T, S> {
    pub(crate) timing: T,
    pub(crate) resource: S,
}

/// The recording of the match under way. Its errors are logged, and never stop the game.
#[derive(Resource, Default)]
pub struct Recording {
    recorder: Option<AnyRecorder<File>>,
    path: Option<PathBuf>,
    options: RecordOptions,
    commands: Option<Packer>,
    /// The last tick whose inputs are all known.
    final_tick: u32,
    /// Whether this match has been started on, so that it is not started again midway.
    has_begun: bool,
    /// Whether an error has been logged, after which each step could log another.
    has_failed: bool,
    warnings: Vec<String>,
}

impl Recording {
    /// Sets the options of the matches that start from now on, such as their `match_id`.
    pub fn set_options(&mut self, options: RecordOptions) {
        self.options = options;
    }

    /// The file of the present match, or of the last.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The types that are rolled back and not recorded, or the reverse. Each is also logged.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The recorder, for checksums to send to peers and for the desyncs that they show.
    pub fn recorder(&mut self) -> Option<&mut AnyRecorder<File>> {
        self.recorder.as_mut()
    }

    /// Takes one of the session's events. At a desync, the recent states go into the file.
    #[cfg(feature = "ggrs")]
    pub fn notice<C: bevy_ggrs::ggrs::Config>(&mut self, event: &bevy_ggrs::ggrs::GgrsEvent<C>) {
        if let bevy_ggrs::ggrs::GgrsEvent::DesyncDetected { frame, addr, .. } = event {
            self.with(|it| it.report_desync(&format!("{addr:?}"), frame.unsigned_abs()));
        }
    }

    /// Ends the file. That also happens when the match or the app ends.
    pub fn finish(&mut self) {
        self.confirm_final_ticks();
        if let Some(Err(error)) = self.recorder.take().map(|recorder| recorder.finish(None)) {
            self.fail(&error);
        }
    }

    fn confirm_final_ticks(&mut self) {
        let final_tick = self.final_tick;
        self.with(|recorder| recorder.confirm(final_tick));
    }

    fn with<T>(
        &mut self,
        work: impl FnOnce(&mut AnyRecorder<File>) -> reenact::Result<T>,
    ) -> Option<T> {
        work(self.recorder.as_mut()?).inspect_err(|error| self.fail(error)).ok()
    }

    fn fail(&mut self, error: &Error) {
        if !std::mem::replace(&mut self.has_failed, true) {
            let path = self.path.as_deref().unwrap_or(Path::new("")).display();
            error!("the match is not recorded in full: {path}: {error}");
        }
    }

    fn start<K: Stepping, S: Resource + Serialize + DeserializeOwned>(
        &mut self,
        world: &mut World,
        settings: &Settings,
        states: &dyn States,
    ) -> reenact::Result<()> {
        self.finish();
        (self.has_begun, self.has_failed, self.final_tick) = (true, false, 0);
        self.commands = Some(Packer::new("commands"));
        let path = self.path.insert(settings.folder.join(file_name(settings.name)));
        world.insert_resource(Ids::starting::<K>(world));
        self.warnings = K::warnings(world, settings);
        self.warnings.iter().for_each(|warning| warn!("{warning}"));

        let setup = pack_setup::<K, S>(world)?;
        setup.read::<Setup<K::Timing, S>>()?;
        let origin = Origin {
            game: settings.name,
            rules_version: settings.rules_version,
            pace: K::pace(world),
            assets: Vec::new(),
            setup,
            state: states.pack(world, &mut Packer::new("state"))?,
        };
        std::fs::create_dir_all(&settings.folder)?;
        self.recorder = Some(K::label(world, self.options.clone()).create_any(path, origin)?);
        Ok(())
    }

    fn before_step<K: Stepping>(&mut self, world: &World) {
        let (commands, Some(packer)) = (K::commands(world), &mut self.commands) else { return };
        let packed = (!commands.is_empty()).then(|| packer.pack(commands.as_slice())).transpose();
        self.with(|recorder| match (packed, K::predicted_tick(world)) {
            (Err(error), _) => Err(recorder.stop(error)),
            (Ok(commands), Some(tick)) => recorder.before_prediction(tick, commands),
            (Ok(commands), None) => recorder.before_step(commands),
        });
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // In a panic, the recorder's own `drop` keeps the step that was under way.
        if std::thread::panicking() { self.confirm_final_ticks() } else { self.finish() }
    }
}

pub(crate) fn add_recording<K: Stepping, S: Resource + Serialize + DeserializeOwned>(
    app: &mut App,
    settings: Arc<Settings>,
    states: Arc<dyn States>,
) {
    K::follow_entities(app.world_mut(), &settings);
    app.init_resource::<Recording>().add_systems(Last, end_if_over::<K>);
    let before = {
        let (settings, states) = (settings.clone(), states.clone());
        move |world: &mut World, recording: &mut Recording| {
            let confirmed = recording.recorder.as_ref().map_or(0, AnyRecorder::tick);
            // A session can be replaced within one frame.
            let is_new = K::predicted_tick(world) == Some(1) && confirmed > 0;
            if (is_new || !recording.has_begun)
                && let Err(error) = recording.start::<K, S>(world, &settings, &*states)
            {
                recording.fail(&error);
            }
            recording.before_step::<K>(world);
        }
    };
    let after = move |world: &mut World, recording: &mut Recording| {
        let hash = recording.with(|recorder| states.record(world, recorder));
        if let Some(tick) = K::settled_tick(world) {
            recording.with(|recorder| recorder.confirm(tick));
        }
        // A peer whose file has failed must still give the others its hash.
        K::share_hash(world, |world| hash.or_else(|| states.hash(world).ok()));
    };
    K::around_step(app, &settings, while_running::<K>(before), while_running::<K>(after));
}

fn while_running<K: Stepping>(
    work: impl Fn(&mut World, &mut Recording) + Send + Sync + 'static,
) -> Box<dyn Fn(&mut World) + Send + Sync> {
    Box::new(move |world| {
        if K::is_running(world) {
            world.resource_scope(|world, mut it: Mut<Recording>| work(world, &mut it));
        }
    })
}

/// ggrs's count of confirmed frames holds only once all of a frame's rollback is over.
pub(crate) fn note_final_tick<K: Stepping>(world: &mut World) {
    if let Some(tick) = K::final_tick(world) {
        world.resource_mut::<Recording>().final_tick = tick;
    }
}

fn end_if_over<K: Stepping>(world: &mut World) {
    note_final_tick::<K>(world);
    let is_running = K::is_running(world);
    let is_exiting = world.get_resource::<Messages<AppExit>>().is_some_and(|it| !it.is_empty());
    let mut recording = world.resource_mut::<Recording>();
    if is_exiting || !is_running {
        recording.finish();
        recording.has_begun &= is_running;
    }
}

fn pack_setup<K: Stepping, S: Resource + Serialize>(world: &World) -> reenact::Result<Packed> {
    let timing = K::timing(world);
    match world.get_resource::<S>() {
        Some(resource) => Packed::new("setup", &Setup { timing, resource }),
        None if TypeId::of::<S>() == TypeId::of::<NoSetup>() => {
            Packed::new("setup", &Setup { timing, resource: NoSetup })
        }
        None => Err(Error::Unstorable {
            path: "setup.resource".to_owned(),
            cause: format!("the app has no `{}` as the match starts", std::any::type_name::<S>()),
        }),
    }
}

/// No two matches get the same, so none is written over.
fn file_name(game: &str) -> String {
    static MATCHES: AtomicU32 = AtomicU32::new(0);
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let game = game.replace(|letter: char| !letter.is_alphanumeric(), "-");
    format!("{game}-{seconds}-{}-{}.replay", std::process::id(), MATCHES.fetch_add(1, Relaxed))
}
