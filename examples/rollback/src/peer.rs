//! One player's machine: a ggrs session, the game and the recorder. This is the part to copy.

use std::io::Write;
use std::time::Duration;

use ggrs::{
    DesyncDetection, GgrsEvent, GgrsRequest, InputStatus, P2PSession, PlayerType,
    PredictRepeatLast, SessionBuilder,
};
use reenact::{Game, GameError, RecordOptions, RollbackRecorder, StateHash};

use crate::game::{Input, Sumo};
use crate::link::Socket;

pub const NAMES: [&str; 3] = ["alice", "bob", "carol"];

pub struct Config;

impl ggrs::Config for Config {
    type Input = i8;
    type InputPredictor = PredictRepeatLast;
    type State = (Sumo, StateHash);
    type Address = usize;
}

pub struct Peer<W: Write> {
    pub player: usize,
    pub session: P2PSession<Config>,
    pub rollbacks: u32,
    /// Changes the game from outside its step, just before this tick.
    pub fault_at: Option<u32>,
    game: Sumo,
    hash: StateHash,
    recorder: RollbackRecorder<Sumo, W>,
}

impl<W: Write> Peer<W> {
    pub fn new(player: usize, socket: Socket, file: W) -> Result<Self, GameError> {
        let mut session = SessionBuilder::new()
            .with_num_players(NAMES.len())?
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .with_disconnect_timeout(Duration::from_secs(60));
        for other in 0..NAMES.len() {
            let kind = if other == player { PlayerType::Local } else { PlayerType::Remote(other) };
            session = session.add_player(kind, other)?;
        }
        let setup = NAMES.len() as u8;
        let game = Sumo::new(&setup)?;
        let recorder =
            RecordOptions::new().label("peer", NAMES[player]).start(file, &setup, &game)?;
        let (session, hash) = (session.start_p2p_session(socket)?, recorder.hash());
        Ok(Self {
            player,
            session,
            rollbacks: 0,
            fault_at: None,
            game,
            hash,
            recorder: recorder.with_rollback(),
        })
    }

    pub fn play_frame(&mut self, push: i8) -> Result<(), GameError> {
        self.session.add_local_input(self.player, push)?;
        for request in self.session.advance_frame()? {
            self.handle(request)?;
        }
        // A disconnect can take ggrs back behind its confirmed frame, but never out of its window.
        let out_of_reach = self.game.tick.saturating_sub(self.session.max_prediction() as u32 + 1);
        self.recorder.confirm(self.confirmed_tick().min(out_of_reach))?;
        for event in self.session.events() {
            if let GgrsEvent::DesyncDetected { frame, addr, .. } = event {
                self.recorder.report_desync(NAMES[addr], frame.try_into()?)?;
            }
        }
        Ok(())
    }

    /// ggrs numbers a frame by the state that it starts from, so its frame 0 makes our tick 1.
    pub fn confirmed_tick(&self) -> u32 {
        (self.session.confirmed_frame() + 1) as u32
    }

    /// Call it once all inputs up to `last_tick` have arrived.
    pub fn finish(mut self, last_tick: u32) -> Result<W, GameError> {
        // One more frame lets ggrs correct its last predictions. After that, the ticks that were
        // held back are final, and without them the file would lack the end of the match.
        self.play_frame(0)?;
        self.recorder.confirm(last_tick)?;
        Ok(self.recorder.finish(self.game.outcome())?.sink)
    }

    fn handle(&mut self, request: GgrsRequest<Config>) -> Result<(), GameError> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some((self.game.clone(), self.hash)), Some(self.hash.0.into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                let (state, hash) =
                    cell.load().ok_or("ggrs asked for a frame that was not saved")?;
                self.game.rewind(&(NAMES.len() as u8), state)?;
                (self.hash, self.rollbacks) = (hash, self.rollbacks + 1);
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let input = |&(push, status)| Input {
                    push,
                    connected: status != InputStatus::Disconnected,
                };
                let inputs: Vec<Input> = inputs.iter().map(input).collect();
                let tick = self.game.tick + 1;
                if self.fault_at == Some(tick) {
                    self.game.wrestlers[2].x += 1;
                }
                self.hash = self.recorder.step(tick, &mut self.game, &inputs, &mut Vec::new())?;
            }
        }
        Ok(())
    }
}
