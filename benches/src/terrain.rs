//! What each of the battle's shapes costs, beside the open field of `massed-1000`.

use crate::Result;
use crate::battles::{self, stock};
use crate::instructions::tick_instructions;
use crate::programs::{Bench, median, run};
use crate::shapes::{SHAPES, labyrinth};

const SIZES: [u32; 2] = [1000, 10_000];

/// The CPU time of `verify --invariants` over that of `verify`, for `NAME.replay`.
pub fn invariants_ratio(bench: &Bench, name: &str) -> Result<f64> {
    let verify = |flag| run(bench.reenact(&format!("verify {name}.replay{flag}")));
    let round = |_| Ok(verify(" --invariants")?.cpu_seconds / verify("")?.cpu_seconds);
    Ok(median((0..3).map(round).collect::<Result<_>>()?))
}

struct Costs {
    /// Instructions in a tick.
    mean: f64,
    slowest: f64,
    units: f64,
    invariants: f64,
}

impl Costs {
    fn measure(bench: &mut Bench, name: &str, text: &str) -> Result<Self> {
        let units = battles::record(bench, name, text)?.units as f64;
        let ticks = tick_instructions(bench, name)?;
        Ok(Self {
            mean: ticks.iter().sum::<f64>() / ticks.len() as f64,
            slowest: ticks.iter().copied().fold(0.0, f64::max),
            units,
            invariants: invariants_ratio(bench, name)?,
        })
    }
}

fn judged(figure: f64, most: f64) -> String {
    format!("{figure:.2}×{}", if figure <= most { "" } else { " (missed)" })
}

/// Prints a table of its own. `SHAPES=maze,towers` picks its rows.
pub fn shapes(bench: &mut Bench) -> Result {
    let wanted = std::env::var("SHAPES").ok();
    let is_wanted = |name| wanted.as_ref().is_none_or(|list| list.split(',').any(|it| it == name));
    let massed = Costs::measure(bench, "massed-1000", &stock("massed-1000")?)?;
    println!("\n| Shape | 1,000 units | 10,000 units | Growth | Slowest tick | Invariants |");
    println!("|---|---|---|---|---|---|");
    for (name, shape) in SHAPES.into_iter().filter(|it| is_wanted(it.0)) {
        let [small, large] =
            SIZES.map(|size| Costs::measure(bench, &format!("{name}-{size}"), &shape(size).text));
        let both = [small?, large?];
        let [small, large] =
            both.each_ref().map(|it| it.mean / it.units / massed.mean * massed.units);
        let worse = |figure: fn(&Costs) -> f64| both.iter().map(figure).fold(0.0, f64::max);
        let most = if name == "stacked" { 6.0 } else { 3.0 };
        let cells = [
            judged(small, most),
            judged(large, most),
            judged(large / small, 1.3),
            judged(worse(|it| it.slowest / it.mean), 10.0),
            judged(worse(|it| it.invariants), 5.0),
        ];
        println!("| `{name}` | {} |", cells.join(" | "));
    }
    if is_wanted("labyrinth") {
        let Costs { slowest, invariants, .. } =
            Costs::measure(bench, "labyrinth", &labyrinth().text)?;
        let [slowest, invariants] = [judged(slowest / massed.mean, 10.0), judged(invariants, 5.0)];
        println!(
            "| `labyrinth`, over `massed-1000`'s mean tick | | | | {slowest} | {invariants} |"
        );
    }
    println!();
    Ok(())
}
