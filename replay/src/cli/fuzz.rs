//! `fuzz` and `shrink`.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::console::{Console, Exit, counted, progress_bar};
use super::files::open_replay;
use super::output::{Content, Output, check_folder};
use super::problem::{About, CliResult, Problem};
use super::{Cli, args, investigation};
use crate::diagnosis::report::{Report, Verdict};
use crate::error::Result;
use crate::file::Replay;
use crate::scenario::{same_name, unknown_name};
use crate::simulation::{AnyGame, require_generator};
use crate::tools::VerifyOptions;
use crate::tools::fuzz::search::{Budget, FULL_RUN_CASES, Search, shrink_bytes};
use crate::tools::fuzz::{CaseSize, Failure, Shrunk};

const LISTED_COMMANDS: usize = 8;

#[derive(Serialize)]
struct Searched {
    game: String,
    seed: u64,
    cases: u64,
    ticks: u64,
    /// For each invariant, how often each of its situations was reached.
    tested: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
    never_tested: Vec<&'static str>,
    passed: bool,
    finds: Vec<Find>,
}

#[derive(Serialize)]
struct Find {
    file: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<u64>,
    before: CaseSize,
    after: CaseSize,
    /// The first few, each with its tick.
    #[serde(skip)]
    commands: Vec<String>,
    #[serde(flatten)]
    report: Report,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Fuzz) -> CliResult {
    let games = choose_games(cli, args)?;
    check_folder(&args.output).about(&args.output)?;
    if let Some(path) = &args.from_bytes {
        return from_bytes(console, &games, path, &args.output);
    }
    // Short enough to type, and to pass through a JSON reader that has only doubles.
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32);
    let time =
        args.seconds.map(|seconds| Duration::from_secs(seconds.get().into()) / games.len() as u32);
    let mut worst = Exit::Fine;
    for game in games {
        // First, so that a run which hangs or is killed can still be repeated.
        match console.json {
            true if args.seed.is_none() => console.remark("seed", seed),
            true => {}
            false => console.line(format!("fuzzing {} with --seed {seed}", game.name())),
        }
        console.flush();
        worst = worst.max(match search(game, seed, time, args) {
            Ok(searched) => print(console, game, &searched),
            Err(problem) => console.problem(&problem),
        });
    }
    Ok(worst)
}

fn choose_games<'a>(cli: &'a Cli, args: &args::Fuzz) -> CliResult<Vec<&'a dyn AnyGame>> {
    let mut games: Vec<&dyn AnyGame> = cli.games();
    if let Some(name) = &args.game {
        games.retain(|game| same_name(game.name(), name));
    }
    let Some(first) = games.first() else {
        return Err(Problem::new(unknown_name(
            "game",
            args.game.as_deref().unwrap_or_default(),
            &cli.game_names(),
        )));
    };
    if games.iter().all(|game| game.generator().is_none()) {
        require_generator(*first)?;
    }
    games.retain(|game| game.generator().is_some());
    Ok(games)
}

fn search(
    game: &dyn AnyGame,
    seed: u64,
    time: Option<Duration>,
    args: &args::Fuzz,
) -> CliResult<Searched> {
    let cases = args.cases.map_or(FULL_RUN_CASES, Into::into);
    let budget = time.map_or(Budget::Cases(cases), Budget::Time);
    let search = Search {
        game,
        seed,
        budget,
        shard: args.shard.unwrap_or((1, 1)),
        keep_going: args.keep_going,
    };
    let bar = progress_bar(1000, game.name());
    let found = search.run(&|share, status| {
        bar.set_position((1000.0 * share) as u64);
        bar.set_message(status.to_owned());
    })?;
    let save = |(case, shrunk)| save(game, shrunk, Some(case), &args.output);
    let (cases, ticks, tested, never_tested) =
        (found.cases, found.ticks, found.tested, found.never_tested);
    let finds: Vec<Find> = found.finds.into_par_iter().map(save).collect::<CliResult<_>>()?;
    let passed = finds.is_empty() && (never_tested.is_empty() || cases < FULL_RUN_CASES);
    Ok(Searched {
        game: game.name().to_owned(),
        seed,
        cases,
        ticks,
        tested,
        never_tested,
        passed,
        finds,
    })
}

/// Names a find by its contents, so that it never takes the place of another.
fn save(game: &dyn AnyGame, shrunk: Shrunk, case: Option<u64>, folder: &Path) -> CliResult<Find> {
    let what = match &shrunk.failure {
        Failure::Broken(_, violation) => violation.invariant,
        Failure::Panicked(..) => "panic",
        Failure::Desynced(_) => "desync",
    };
    let name = format!("{}-{what}-{}", game.name(), &blake3::hash(&shrunk.replay).to_hex()[..8]);
    let file = folder.join(name.replace(|c: char| !c.is_alphanumeric(), "-") + ".replay");
    if std::fs::read(&file).ok().as_ref() != Some(&shrunk.replay) {
        std::fs::create_dir_all(folder).about(folder)?;
        Output::new(&file, false, Content::Replay, &[])?.write_whole(&shrunk.replay)?;
    }
    explain(game, shrunk, case, file)
}

/// Takes the report from the saved file, so it is what a user who opens that file will see.
fn explain(
    game: &dyn AnyGame,
    shrunk: Shrunk,
    case: Option<u64>,
    file: PathBuf,
) -> CliResult<Find> {
    let replay = Replay::from_bytes(shrunk.replay)?;
    let options =
        VerifyOptions { invariants: game.invariants().is_some(), ..VerifyOptions::default() };
    let investigation = investigation(&args::Ignore::default());
    let (report, next) = match shrunk.failure {
        Failure::Desynced(_) => (investigation.audit(game, &replay), "audit {file}"),
        _ => (investigation.verify(game, &replay, options), "view {file} -o find.html"),
    };
    let mut report = report.about(&file)?;
    if report.is_clean() {
        let summary = format!("{}, but not when the saved file is played", shrunk.failure);
        report = Report::at(Verdict::Diverged, shrunk.failure.tick(), summary);
    }
    let (before, after, commands) = (shrunk.before, shrunk.after, first_commands(&replay)?);
    Ok(Find { file, case, before, after, commands, report: report.then(next) })
}

fn first_commands(replay: &Replay) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for step in replay.steps_after(replay.start_tick()) {
        let step = step?;
        let Some(commands) = step.commands else { continue };
        let listed = commands.value()?.into_items().into_iter().take(LISTED_COMMANDS - lines.len());
        lines.extend(listed.map(|command| format!("  tick {}: {command}", step.tick)));
    }
    Ok(lines)
}

fn print(console: &mut Console, game: &dyn AnyGame, searched: &Searched) -> Exit {
    let exit = if searched.passed { Exit::Fine } else { Exit::Finding };
    if console.json {
        console.json_line(searched);
        return exit;
    }
    let found = match (searched.finds.len(), searched.passed) {
        (0, true) => "nothing found".to_owned(),
        (0, false) => format!("never put to the test: {}", searched.never_tested.join("; ")),
        (1, _) => "1 find".to_owned(),
        (finds, _) => format!("{finds} finds"),
    };
    console.headline(
        exit,
        format!("{}: {} cases, {} ticks: {found}", searched.game, searched.cases, searched.ticks),
    );
    for invariant in
        game.invariants().unwrap_or_default().iter().filter(|_| searched.finds.is_empty())
    {
        console.line(format!("  {}", invariant.name));
        for situation in invariant.situations {
            console
                .line(format!("  {:>12}  {situation}", searched.tested[invariant.name][situation]));
        }
    }
    if searched.passed && !searched.never_tested.is_empty() {
        console.line(format!("  A situation at 0 fails a run of {FULL_RUN_CASES} cases or more."));
    }
    for find in &searched.finds {
        console.line("");
        print_find(console, find);
    }
    exit
}

fn print_find(console: &mut Console, find: &Find) {
    if console.json {
        return console.json_line(find);
    }
    let size = |size: CaseSize| {
        let (ticks, commands) = (counted(size.ticks, "tick"), counted(size.commands, "command"));
        format!("{ticks}, {commands} and {}", counted(size.parts, "setup item"))
    };
    let mut report = find.report.clone();
    let case = find.case.map_or("Shrunk".to_owned(), |case| format!("Case {case}, shrunk"));
    report.note(format!("{case} from {} to {}.", size(find.before), size(find.after)));
    report.notes.extend(find.commands.iter().cloned());
    if find.after.commands > LISTED_COMMANDS {
        report.note("  and more, which `export` prints");
    }
    console.report(&report, &[&find.file]);
}

fn from_bytes(
    console: &mut Console,
    games: &[&dyn AnyGame],
    path: &Path,
    folder: &Path,
) -> CliResult {
    let [game] = games else {
        return Err(Problem::new("say with --game which game's generator the bytes are for"));
    };
    let bytes = std::fs::read(path).about(path)?;
    let passes = format!("the `{}` match that these bytes make does not fail", game.name());
    let shrunk = shrink_bytes(*game, &bytes, true).about(path)?.ok_or(Problem::at(path, passes))?;
    print_find(console, &save(*game, shrunk, None, folder)?);
    Ok(Exit::Finding)
}

pub(super) fn shrink(cli: &Cli, console: &mut Console, args: &args::Shrink) -> CliResult {
    let replay = open_replay(&args.file)?;
    let output = Output::of(&args.output, Content::Replay, &[&args.file])?;
    let game = cli.game_of(&replay, &args.file)?;
    let passes = "its commands break no invariant and cause no panic or desync in this build, so there is nothing to shrink";
    let shrunk = crate::tools::fuzz::shrink(game, &replay).about(&args.file)?;
    let shrunk = shrunk.ok_or(Problem::at(&args.file, passes))?;
    output.write_whole(&shrunk.replay)?;
    print_find(console, &explain(game, shrunk, None, args.output.path.clone())?);
    Ok(Exit::Fine)
}
