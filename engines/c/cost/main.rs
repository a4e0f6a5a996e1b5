//! What it costs to record the same state from C and from Rust. Each round runs all three in turn.
//!
//! `cargo build --release -p reenact-c && cargo run --release -p reenact-c --example cost`

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use reenact::{Game, GameError, Recorder, Replay, Step};
use serde::{Deserialize, Serialize};

const TICKS: u32 = 3000;
const ROUNDS: usize = 9;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Unit {
    id: u32,
    owner: u8,
    kind: u8,
    alive: bool,
    x: i32,
    y: i32,
    speed_x: f32,
    speed_y: f32,
    facing: u16,
    health: i32,
    armour: i16,
    morale: i16,
    target: u32,
    goal_x: i32,
    goal_y: i32,
    cooldown: u16,
    ammunition: u16,
    kills: u32,
    flags: u64,
    born: u32,
}

#[derive(Serialize, Deserialize)]
struct Units {
    units: Vec<Unit>,
}

impl Game for Units {
    const NAME: &str = "units";
    type Setup = u32;
    type Command = ();
    type Event = ();
    type State = Self;

    fn new(count: &u32) -> Result<Self, GameError> {
        Ok(Self { units: (0..*count).map(|id| Unit { id, ..Unit::default() }).collect() })
    }

    fn step(&mut self, _: &[()], _: &mut Step<'_, Self>) {}

    fn state(&self) -> impl std::borrow::Borrow<Self> {
        self
    }
}

fn main() -> Result<(), GameError> {
    if let [_, count, file] = &Vec::from_iter(std::env::args())[..] {
        return record(count.parse()?, Path::new(file));
    }
    let (folder, this) = (tempfile::tempdir()?, std::env::current_exe()?);
    let (here, program) = (Path::new(env!("CARGO_MANIFEST_DIR")), folder.path().join("units"));
    let mut cc = Command::new("cc");
    cc.args(["-O2", "-I"]).args([here.join("include"), here.join("cost/units.c")]);
    run(cc.arg(this.with_file_name("../libreenact_c.a")).args(["-lm", "-o"]).arg(&program))?;

    println!("units  from Rust  from C, by table  from C, a call for each field");
    for count in ["10", "1000", "10000"] {
        let files = ["rust", "table", "calls"].map(|way| folder.path().join(way));
        let mut times = [(); 3].map(|()| Vec::new());
        for _ in 0..ROUNDS {
            times[0].push(run(Command::new(&this).arg(count).arg(&files[0]))?);
            for (index, way) in [(1, "table"), (2, "calls")] {
                let mut c = Command::new(&program);
                times[index]
                    .push(run(c.args([way, count, &TICKS.to_string()]).arg(&files[index]))?);
            }
        }
        let last = |file| Replay::open(file)?.hash_at(TICKS);
        assert!(
            files
                .iter()
                .map(last)
                .collect::<Result<Vec<_>, _>>()?
                .windows(2)
                .all(|it| it[0] == it[1])
        );
        let [rust, table, calls] =
            times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1 as f64 / 1e3);
        println!(
            "{count:>5}  {rust:>6.1} µs  {table:>6.1} µs ({:.2}x)  {calls:>6.1} µs ({:.2}x)",
            table / rust,
            calls / rust
        );
    }
    Ok(())
}

/// The number that a program prints, if any.
fn run(command: &mut Command) -> Result<u64, GameError> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().parse().unwrap_or(0))
}

fn record(count: u32, file: &Path) -> Result<(), GameError> {
    let mut game = Units::new(&count)?;
    let (mut recorder, began) = (Recorder::create(file, &count, &game)?, Instant::now());
    for tick in 0..TICKS {
        recorder.before_step(&[])?;
        game.units[(tick % count) as usize].x += tick.cast_signed();
        recorder.after_step(&game)?;
    }
    println!("{}", (began.elapsed() / TICKS).as_nanos());
    Ok(recorder.finish(None).map(drop)?)
}
