//! Measures reenact against its performance targets. `benches/run` builds and starts it.

mod battles;
mod commands;
mod field;
mod instructions;
mod long_match;
mod other_build;
mod other_games;
mod programs;
mod recording;
mod shapes;
mod terrain;
mod ticks;

use std::process::ExitCode;

use self::programs::Bench;

type Result<T = ()> = std::result::Result<T, reenact::GameError>;

type Group = (&'static str, fn(&mut Bench) -> Result);

const GROUPS: [Group; 12] = [
    ("step", instructions::step),
    ("scaling", instructions::scaling),
    ("paths", ticks::slowest),
    ("games", other_games::growth),
    ("recorder", recording::beside_tickwise),
    ("commands", commands::beside_verify),
    ("cores", long_match::two_cores),
    ("hour", long_match::hour),
    ("bisect", other_build::bisect),
    ("viewer", long_match::page),
    ("huge", instructions::huge),
    ("shapes", terrain::shapes),
];

fn main() -> Result<ExitCode> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--check"] => return instructions::check(),
        ["--print", name, units] => {
            let shape = shapes::SHAPES.iter().find(|it| it.0 == name);
            print!("{}", shape.ok_or("there is no such shape")?.1(units.parse()?).text);
        }
        // The next four are this program as its own child.
        ["bare", file] => battles::play_bare(file)?,
        ["play", file] => other_games::play(file)?,
        ["march", minutes, file] => long_match::record(minutes.parse()?, file)?,
        ["worker"] => other_build::serve()?,
        ref wanted => {
            if let Some(unknown) =
                wanted.iter().find(|name| GROUPS.iter().all(|(known, _)| known != *name))
            {
                return Err(format!("there is no group `{unknown}`").into());
            }
            let mut bench = Bench::new()?;
            println!("| Work | Measured | Target | |\n|---|---|---|---|");
            for (_, run) in
                GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.contains(name))
            {
                run(&mut bench)?;
            }
            bench.print_fights();
        }
    }
    Ok(ExitCode::SUCCESS)
}
