//! Changes a real replay and mends every checksum, hash and chain, so that the change gets past
//! them. Written from `docs/format.md`, as someone who forges a file would.

use std::sync::LazyLock;

use arbitrary::{Arbitrary, Unstructured};
use reenact::{Game, Generate, Header, Kit, Replay, StateHash, Verdict};
use serde::{Deserialize, Serialize};

use crate::loose::{self, Loose};

const PREAMBLE_BYTES: usize = 14;
const MATCHES_A_GAME: usize = 8;
const TICKS: u32 = 60;

/// Which replay to start from, and what to change.
#[derive(Arbitrary, Debug)]
pub struct Forgery {
    base: u8,
    /// Starts from the last state rather than the setup, so that state reaches `restore`.
    restored: bool,
    is_format_1: bool,
    /// Ends in a journal, as after a crash.
    has_journal: bool,
    /// Runs the whole diagnosis, which is slow.
    diagnose: [bool; 3],
    edits: Vec<(Part, Edit)>,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Part {
    SetupShape,
    Setup,
    StateShape,
    State,
    CommandShape,
    Commands(u8),
    /// The payload of a finished block.
    Block(u8),
}

#[derive(Arbitrary, Debug)]
struct Edit {
    at: u16,
    remove: u8,
    insert: Vec<u8>,
}

impl Edit {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let start = usize::from(self.at) % (bytes.len() + 1);
        let end = (start + usize::from(self.remove % 8)).min(bytes.len());
        bytes.splice(start..end, self.insert.iter().copied());
    }
}

#[derive(Serialize, Deserialize)]
enum Squeezed {
    Plain(Vec<u8>),
    Deflated(u32, Vec<u8>),
}

impl Squeezed {
    fn open(self) -> Vec<u8> {
        match self {
            Self::Plain(bytes) => bytes,
            Self::Deflated(_, stream) => {
                miniz_oxide::inflate::decompress_to_vec(&stream).expect("it is real")
            }
        }
    }
}

/// A replay, taken apart.
#[derive(Clone)]
struct Parts {
    header: Header,
    setup_shape: Vec<u8>,
    setup: Vec<u8>,
    state_shape: Vec<u8>,
    state: Vec<u8>,
    command_shape: Vec<u8>,
    ticks: Vec<(StateHash, Vec<u8>)>,
}

type Play = fn(&Replay, bool);

static BASES: LazyLock<Vec<(Parts, Play)>> = LazyLock::new(|| {
    fn of<G: Generate>() -> impl Iterator<Item = (Parts, Play)> {
        (0..MATCHES_A_GAME as u64).map(|index| (Parts::generate::<G>(index), play::<G> as Play))
    }
    let games = of::<reenact_battle::Battle>().chain(of::<reenact_arena::Arena>());
    let games = games.chain(of::<reenact_tactics::Tactics>()).chain(of::<reenact_mud::Mud>());
    let loose = Parts::record::<Loose>(&Loose::default(), |_, tick| loose::orders(tick));
    games.chain(std::iter::repeat_n((loose, play::<Loose> as Play), MATCHES_A_GAME)).collect()
});

impl Forgery {
    /// Makes the file, and does with it what the commands would.
    pub fn open_and_play(&self) {
        let (parts, play) = &BASES[usize::from(self.base) % BASES.len()];
        let mut parts = parts.clone();
        for (part, edit) in &self.edits {
            match *part {
                Part::SetupShape => edit.apply(&mut parts.setup_shape),
                Part::Setup => edit.apply(&mut parts.setup),
                Part::StateShape => edit.apply(&mut parts.state_shape),
                Part::State => edit.apply(&mut parts.state),
                Part::CommandShape => edit.apply(&mut parts.command_shape),
                Part::Commands(nth) => {
                    let mut given =
                        parts.ticks.iter_mut().filter(|(_, commands)| !commands.is_empty());
                    given
                        .nth(usize::from(nth % 8))
                        .into_iter()
                        .for_each(|(_, commands)| edit.apply(commands));
                }
                Part::Block(_) => {}
            }
        }
        let mut blocks = parts.into_blocks(self);
        for (part, edit) in &self.edits {
            if let Part::Block(nth) = *part {
                let nth = usize::from(nth) % blocks.len();
                edit.apply(&mut blocks[nth].1);
            }
        }
        match Replay::from_bytes(seal(self.is_format_1, &blocks)) {
            Ok(replay) => {
                let last_tick = TICKS + u32::from(self.has_journal);
                assert!(
                    !self.edits.is_empty() || replay.last_tick() == last_tick,
                    "the journal is lost"
                );
                play(&replay, self.diagnose == [true; 3]);
            }
            Err(error) => {
                assert!(!self.edits.is_empty(), "the forger and the format disagree: {error}")
            }
        }
    }
}

impl Parts {
    fn generate<G: Generate>(index: u64) -> Self {
        let bytes = reenact::case_bytes(0, index);
        let plan = G::generate(&mut Unstructured::new(&bytes)).expect("there are bytes enough");
        Self::record(&plan.setup, plan.driver)
    }

    fn record<G: Game>(
        setup: &G::Setup,
        mut driver: impl FnMut(&G, u32) -> Vec<G::Command>,
    ) -> Self {
        let mut game = G::new(setup).expect("it was generated");
        let mut recorder =
            reenact::Recorder::start(Vec::new(), setup, &game).expect("it can be stored");
        for tick in 1..=TICKS {
            let commands = driver(&game, tick);
            recorder.step(&mut game, &commands, &mut Vec::new()).expect("it can be stored");
        }
        Self::of(&recorder.finish(None).expect("it is in memory").sink).expect("it is real")
    }

    fn of(file: &[u8]) -> Result<Self, reenact::GameError> {
        let replay = Replay::from_bytes(file)?;
        let (mut setup_shape, mut command_shape, mut state_shape) =
            (Vec::new(), vec![1, 0], Vec::new());
        let mut rest = &file[PREAMBLE_BYTES..];
        while let [kind, a, b, c, d, _, _, _, _, after @ ..] = rest {
            let (payload, after) = after.split_at(u32::from_le_bytes([*a, *b, *c, *d]) as usize);
            let squeezed =
                |bytes| postcard::from_bytes::<Squeezed>(bytes).expect("it is real").open();
            match kind {
                1 => {
                    setup_shape = squeezed(
                        postcard::take_from_bytes::<Header>(payload).expect("it is real").1,
                    )
                }
                2 => command_shape = squeezed(payload),
                3 => state_shape = squeezed(payload),
                _ => {}
            }
            rest = &after[8..];
        }
        let ticks = replay.ticks().map(|tick| {
            tick.map(|tick| {
                (tick.hash, tick.commands.map_or(Vec::new(), |list| list.bytes().to_vec()))
            })
        });
        Ok(Self {
            header: replay.header().clone(),
            setup_shape,
            setup: replay.setup().bytes().to_vec(),
            state_shape,
            state: replay.stored_state(TICKS)?.ok_or("the last state is stored")?.bytes().to_vec(),
            command_shape,
            ticks: ticks.collect::<Result<_, _>>()?,
        })
    }

    /// The reader hashes the state for us, once that is passed off as a setup.
    fn state_hash(&self, is_format_1: bool) -> StateHash {
        let state = [&self.state_shape, &self.state].map(|bytes| Squeezed::Plain(bytes.clone()));
        let file = Replay::from_bytes(seal(is_format_1, &[(1, encode(&(&self.header, state)))]));
        file.map_or(StateHash(0), |file| file.setup().hash_as(file.hash_scheme()))
    }

    fn into_blocks(mut self, forgery: &Forgery) -> Vec<(u8, Vec<u8>)> {
        let Forgery { restored, is_format_1, has_journal, .. } = *forgery;
        let state_hash = self.state_hash(is_format_1);
        let state_tick = if restored { 0 } else { TICKS };
        *if restored {
            &mut self.header.start_hash
        } else {
            &mut self.ticks[TICKS as usize - 1].0
        } = state_hash;
        self.header.restored = restored;

        let mut chained =
            [&0_u32.to_le_bytes()[..], &self.header.start_hash.0.to_be_bytes()].concat();
        let mut entries = Vec::new();
        for (index, (hash, commands)) in (0_u32..).zip(&self.ticks) {
            let (hash, length) = (hash.0.to_be_bytes(), (commands.len() as u32).to_le_bytes());
            chained = match is_format_1 {
                true => [blake3::hash(&chained).as_bytes(), &hash[..], commands].concat(),
                false => [&chained, &hash[..], &length, commands].concat(),
            };
            if !commands.is_empty() {
                entries.extend(encode(&(index, None::<u32>, commands)));
            }
        }
        let hashes: Vec<StateHash> = self.ticks.iter().map(|(hash, _)| *hash).collect();
        let chain = blake3::hash(&chained);
        let fatal = self.ticks.iter().map(|(_, commands)| commands).find(|it| !it.is_empty());
        let begun = |tick: u32| (0_u8, tick, Some(self.command_shape.clone()), fatal);
        let journal = [
            encode(&begun(TICKS + 1)),
            encode(&(2_u8, state_hash, None::<u32>)),
            encode(&begun(TICKS + 2)),
        ];
        let digests =
            (TICKS, vec![(0_u32, "units"), (1, "")], vec![0b110_u8], vec![[1_u8, 2], [3, 4]]);
        let mut blocks = vec![
            (
                1,
                encode(&(
                    self.header,
                    Squeezed::Plain(self.setup_shape),
                    Squeezed::Plain(self.setup),
                )),
            ),
            (2, encode(&Squeezed::Plain(self.command_shape))),
            (3, encode(&Squeezed::Plain(self.state_shape))),
            (4, encode(&(1_u32, hashes, Squeezed::Plain(entries), chain.as_bytes()))),
            (5, encode(&(state_tick, Squeezed::Plain(self.state)))),
            (0x85, encode(&digests)),
        ];
        let start = encode(&(seal(is_format_1, &blocks).len() as u64));
        match has_journal {
            true => blocks.extend(journal.map(|entry| (8, [&start[..], &entry].concat()))),
            false => blocks.push((7, encode(&(TICKS, chain.as_bytes(), None::<String>)))),
        }
        blocks
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data encodes")
}

fn seal(is_format_1: bool, blocks: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut file = [&b"\x89reenact\r\n\x1a\n"[..], &[if is_format_1 { 1 } else { 2 }, 0]].concat();
    for (kind, payload) in blocks {
        let mut block = [&[*kind][..], &(payload.len() as u32).to_le_bytes()].concat();
        block.extend(&blake3::hash(&block).as_bytes()[..4]);
        block.extend(payload);
        block.extend(&blake3::hash(&block).as_bytes()[..8]);
        file.extend(block);
    }
    file
}

fn play<G: Game>(replay: &Replay, diagnose: bool) {
    // Errors are the right answer to most of these files. Only a panic or a hang is a find.
    let _ = play_unchecked::<G>(replay);
    let _ = replay.setup().value().map(|setup| setup.to_string());
    let quick = reenact::Investigation::new().with_stall(std::time::Duration::ZERO);
    if diagnose && let Ok(report) = quick.verify(&Kit::<G>::new(), replay, Default::default()) {
        assert_ne!(report.verdict, Verdict::Panicked, "{report}");
    }
}

/// A forger can make the hashes fit whatever the game does, so they are not looked at.
fn play_unchecked<G: Game>(replay: &Replay) -> Result<(), reenact::GameError> {
    let setup: G::Setup = replay.setup().read()?;
    let mut game = match replay.stored_state(replay.start_tick())? {
        Some(state) => {
            state.value()?.to_string();
            G::restore(&setup, state.read()?)?
        }
        None => G::new(&setup)?,
    };
    for tick in replay.ticks() {
        reenact::step(&mut game, &tick?.read_commands()?);
    }
    game.outcome();
    Ok(())
}
