//! Two peers in one process, played by bots, with a link between them that loses and delays packets.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_ggrs::ggrs::{DesyncDetection, Message, NonBlockingSocket};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount};
use reenact_bevy::Recording;

use crate::rules::{Bug, Config, Lobby, add_rules};

const LOSS_PERCENT: u64 = 15;
const LONGEST_DELAY_FRAMES: u64 = 5;

#[derive(Default)]
struct Link {
    now: u64,
    sent: u64,
    /// Only once the match has begun, as ggrs waits by the clock to greet again.
    is_lossy: bool,
    /// When each packet arrives, and at whom.
    packets: Vec<(u64, usize, Message)>,
}

struct Socket {
    link: Arc<Mutex<Link>>,
    player: usize,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let mut link = self.link.lock().expect("no thread shares it");
        link.sent += 1;
        let chance = FixedHasher.hash_one(link.sent);
        if !link.is_lossy || chance % 100 >= LOSS_PERCENT {
            let due = link.now + 2 + (chance >> 32) % (LONGEST_DELAY_FRAMES - 1);
            link.packets.push((due, *to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Link { now, packets, .. } = &mut *self.link.lock().expect("no thread shares it");
        let arrived = packets.extract_if(.., |(due, to, _)| *due <= *now && *to == self.player);
        arrived.map(|(_, _, message)| (1 - self.player, message)).collect()
    }
}

/// A match under way.
pub struct Peers {
    pub apps: Vec<App>,
    link: Arc<Mutex<Link>>,
}

impl Peers {
    pub fn new(seed: u32, bug: Option<Bug>, folder: &Path) -> Self {
        let link = Arc::new(Mutex::new(Link { sent: u64::from(seed) << 32, ..Link::default() }));
        let apps = [0, 1].map(|player| {
            let mut app = App::new();
            add_rules(&mut app, bug, player == 1);
            app.add_plugins((TimePlugin, crate::reenact(bug, folder)))
                .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(16_667)))
                .insert_resource(Lobby { seed })
                .insert_resource(session(Socket { link: link.clone(), player }))
                .add_systems(ReadInputs, bot);
            // Peers differ in what else they have spawned, and so in their `Entity` values.
            app.world_mut().spawn_batch((0..7 * player).map(|_| Transform::default()));
            app
        });
        Self { apps: apps.into(), link }
    }

    /// Plays until every peer has reached `frame`.
    pub fn play_until(&mut self, frame: i32) {
        let frame_of = |app: &App| app.world().resource::<RollbackFrameCount>().0;
        while let Some(slowest) = self.apps.iter().map(frame_of).min().filter(|it| *it < frame) {
            self.apps.iter_mut().for_each(App::update);
            let mut link = self.link.lock().expect("no thread shares it");
            (link.now, link.is_lossy) = (link.now + 1, slowest > 0);
        }
    }

    /// The second peer quits. The first predicts for a while, and then gives it up and plays on
    /// alone. Gives the second's replay.
    pub fn disconnect(&mut self) -> PathBuf {
        let left = finish(self.apps.remove(1));
        (0..15).for_each(|_| self.apps[0].update());
        if let Session::P2P(session) =
            &mut *self.apps[0].world_mut().resource_mut::<Session<Config>>()
        {
            session.disconnect_player(1).expect("it was connected");
        }
        left
    }

    /// Gives each peer's replay.
    pub fn finish(self) -> Vec<PathBuf> {
        self.apps.into_iter().map(finish).collect()
    }
}

fn finish(app: App) -> PathBuf {
    app.world().resource::<Recording>().path().expect("a frame was played").to_owned()
}

fn session(socket: Socket) -> Session<Config> {
    let (own, other) = (socket.player, 1 - socket.player);
    let session = SessionBuilder::<Config>::new()
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
        // bevy_ggrs 0.22 keeps one snapshot too few for a rollback over the whole window.
        .with_max_prediction_window(40)
        // A busy machine must not end the match.
        .with_disconnect_timeout(Duration::from_secs(600))
        .add_player(PlayerType::Local, own)
        .and_then(|it| it.add_player(PlayerType::Remote(other), other))
        .and_then(|it| it.start_p2p_session(socket));
    Session::P2P(session.expect("it has two players"))
}

/// Holds some keys for seven frames at a time.
fn bot(
    mut commands: Commands,
    players: Res<LocalPlayers>,
    frame: Res<RollbackFrameCount>,
    lobby: Res<Lobby>,
) {
    let keys = |player: usize| FixedHasher.hash_one((lobby.seed, player, frame.0 / 7)) as u8 % 32;
    commands.insert_resource(LocalInputs::<Config>(
        players.0.iter().map(|&it| (it, keys(it))).collect(),
    ));
}
