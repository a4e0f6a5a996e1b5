//! How the cost of `arena`, `tactics` and `mud` grows with the size of a match.

use std::fmt::Write;

use reenact::scenario::{Source, Variation};
use reenact::{Game, Kit, Step};

use crate::Result;
use crate::instructions::count;
use crate::programs::{Bench, Target, run};
use crate::terrain::invariants_ratio;

type Match = (&'static str, [u32; 2], fn(u32) -> String);

const MATCHES: [Match; 6] = [
    ("arena-brutes", [25, 250], |fighters| arena(fighters, "brute")),
    ("arena-casters", [25, 250], |fighters| arena(fighters, "caster")),
    ("tactics-knights", [192, 2048], |units| tactics(units, "knight")),
    ("tactics-crossbows", [192, 2048], |units| tactics(units, "crossbowman")),
    ("mud-one-room", [100, 1000], |beings| mud(beings, 1)),
    ("mud-many-rooms", [100, 1000], |beings| mud(beings, beings)),
];

/// Fighters 2 m apart, every fourth a bot, and as many pillars beside them. Nobody dies.
fn arena(fighters: u32, foe: &str) -> String {
    let files = (fighters - 1).isqrt() + 1;
    let side = 2 * files + 20;
    let mut text = format!(
        "game = 'arena'\nseconds = 30\nmap = {{ width = {side}, height = {side} }}
        kinds.hero = {{ health = 100000 }}\nkinds.foe = {{ like = '{foe}', health = 100000 }}\n"
    );
    for nth in 0..fighters {
        let role = match nth % 4 {
            0 => "kind = 'hero'\nfaction = 'players'\nright = 'sword'\nbot = 'brawler'",
            _ => "kind = 'foe'\nfaction = 'enemies'",
        };
        let at = [nth % files, nth / files].map(|it| 10 + 2 * it);
        let pillar = [nth % (side - 2), nth / (side - 2)].map(|it| it + 1);
        let _ = writeln!(text, "[[fighter]]\nname = 'f{nth}'\nat = {at:?}\n{role}");
        let _ = writeln!(text, "[[wall]]\nat = {pillar:?}\nsize = [0.5, 0.5]");
    }
    text
}

/// Pairs of formations of 32 that march on each other.
fn tactics(units: u32, kind: &str) -> String {
    let mut text = format!(
        "game = 'tactics'\nticks = 2000\nmap = {{ width = 60, height = {} }}
        side = [{{ name = 's0', bot = 'attack' }}, {{ name = 's1', bot = 'attack' }}]
        kinds.{kind} = {{ health = 1000 }}\n",
        units / 8
    );
    let rows = vec![[kind; 8].join(" "); 4];
    for nth in 0..units / 32 {
        let (side, at) = (nth % 2, [16 + nth % 2 * 16, nth / 2 * 8]);
        let _ = writeln!(
            text,
            "[[formation]]\nname = 'f{nth}'\nside = 's{side}'\nat = {at:?}\nrows = {rows:?}"
        );
    }
    text
}

/// Hunters of two sides, in a row of rooms.
fn mud(beings: u32, rooms: u32) -> String {
    let mut text = String::from(
        "game = 'mud'\nheartbeats = 500\nkinds.human = { health = 10000, fatigue = 1000 }\n",
    );
    for room in 0..rooms {
        let exits = Vec::from_iter((room + 1 < rooms).then(|| format!("r{}", room + 1)));
        let _ = writeln!(text, "[[room]]\nname = 'r{room}'\nexits = {exits:?}");
    }
    for nth in 0..beings {
        let (side, room) = (nth % 2, nth % rooms);
        let _ = writeln!(text, "[[being]]\nname = 'b{nth}'\nside = 's{side}'\nroom = 'r{room}'");
        text += "kind = 'human'\nequipped = ['sword']\nbot = 'hunter'\n";
    }
    text
}

/// callgrind counts what runs inside this function.
#[inline(never)]
fn counted_match<G: Game>(game: &mut G, mut plan: reenact::Plan<G>) -> u32 {
    let (mut events, mut tick) = (Vec::new(), 0);
    while tick < plan.ticks && !game.is_over() {
        tick += 1;
        let commands = (plan.driver)(game, tick);
        events.clear();
        game.step(&commands, &mut Step::new(&mut events));
    }
    tick
}

/// Plays a scenario with its bots and no hashing, and prints how many ticks it took.
pub fn play(file: &str) -> Result {
    fn with<G: Game>(kit: Kit<G>, file: &str) -> Result<u32> {
        let source = Source::new(file, &std::fs::read_to_string(file)?);
        let plan = kit.load(&source, Variation::default())?.plan;
        Ok(counted_match(&mut G::new(&plan.setup)?, plan))
    }
    let ticks = match file.split('-').next() {
        Some("arena") => with(reenact_arena::kit(), file)?,
        Some("tactics") => with(reenact_tactics::kit(), file)?,
        _ => with(reenact_mud::kit(), file)?,
    };
    println!("{ticks}");
    Ok(())
}

pub fn growth(bench: &mut Bench) -> Result {
    for (name, sizes, write) in MATCHES {
        let (mut costs, mut checked) = (Vec::new(), 0.0f64);
        for size in sizes {
            let stem = format!("{name}-{size}");
            std::fs::write(bench.path(&format!("{stem}.toml")), write(size))?;
            let play = || bench.child(&format!("play {stem}.toml"));
            let ticks: f64 = run(play())?.out.trim().parse()?;
            let total = count(bench, "--toggle-collect=*counted_match*", &play())?;
            costs.push(total / ticks / f64::from(size));
            run(bench.reenact(&format!("record {stem}.toml -o {stem}.replay")))?;
            checked = checked.max(invariants_ratio(bench, &stem)?);
        }
        let ([small, large], [few, many]) = ([costs[0], costs[1]], sizes);
        let work =
            format!("`{name}`: {large:.0} instructions each at {many}, over {small:.0} at {few}");
        bench.row(&work, large / small, "×", Target::AtMost(1.3));
        bench.row(
            &format!("`{name}`: invariants, over `verify`"),
            checked,
            "×",
            Target::AtMost(5.0),
        );
    }
    Ok(())
}
