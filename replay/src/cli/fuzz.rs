//! `fuzz` and `shrink`.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;

use super::compare::audit_replay;
use super::console::{About, Console, Exit, Problem, counted, progress_bar};
use super::files::{NewFile, open_replay};
use super::{Cli, Done, args};
use crate::scenario::{same_name, unknown_name};
use crate::{
    AnyGame, CaseSize, Ending, Error, Failure, Findings, Replay, Report, Shrunk, Verdict,
    VerifyOptions, case_bytes,
};

/// The default, and the least that must reach every situation.
const FULL_RUN_CASES: u64 = 2000;
/// A run stops only between batches, so what it finds does not depend on the number of cores.
const BATCH_CASES: u64 = 500;
/// Playing again with restores costs several plain plays, so only some cases get it.
const DESYNC_EVERY: u64 = 11;
const LISTED_COMMANDS: usize = 8;

#[derive(Serialize)]
struct Searched {
    game: &'static str,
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

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Fuzz) -> Done {
    let games = choose_games(cli, args)?;
    if let Some(path) = &args.from_bytes {
        return from_bytes(cli, console, &games, path, &args.output);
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
        worst = worst.max(match search(cli, game, seed, time, args) {
            Ok(searched) => print(console, game, &searched),
            Err(problem) => console.problem(&problem),
        });
    }
    Ok(worst)
}

fn choose_games<'a>(cli: &'a Cli, args: &args::Fuzz) -> Done<Vec<&'a dyn AnyGame>> {
    let mut games: Vec<&dyn AnyGame> = cli.games.iter().map(AsRef::as_ref).collect();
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
    if games.iter().all(|game| game.require_generator().is_err()) {
        first.require_generator()?;
    }
    games.retain(|game| game.require_generator().is_ok());
    Ok(games)
}

fn search(
    cli: &Cli,
    game: &dyn AnyGame,
    seed: u64,
    time: Option<Duration>,
    args: &args::Fuzz,
) -> Done<Searched> {
    let (shard, shards) = args.shard.unwrap_or((1, 1));
    let all_cases =
        args.cases.map_or(if time.is_some() { u64::MAX } else { FULL_RUN_CASES }, Into::into);
    let own_cases = all_cases.saturating_sub(shard - 1).div_ceil(shards);
    let began = Instant::now();
    let has_time = || time.is_none_or(|time| began.elapsed() < time);
    let bar = progress_bar(time.map_or(own_cases, |time| time.as_millis() as u64), game.name());

    let (mut cases, mut ticks, mut findings) = (0, 0, Findings::default());
    let mut failures: Vec<(u64, Failure)> = Vec::new();
    let mut next = 0;
    while next < own_cases && has_time() && (failures.is_empty() || args.keep_going) {
        let indices: Vec<u64> =
            (next..own_cases.min(next + BATCH_CASES)).map(|own| own * shards + shard - 1).collect();
        next += indices.len() as u64;
        let batch = indices.into_par_iter().with_max_len(4).filter(|_| has_time()).map(|index| {
            let fuzzed = game.fuzz_case(&case_bytes(seed, index), index % DESYNC_EVERY == 0);
            if time.is_some() {
                bar.set_position(began.elapsed().as_millis() as u64)
            } else {
                bar.inc(1)
            }
            (index, fuzzed)
        });
        for (index, fuzzed) in batch.collect::<Vec<_>>() {
            let fuzzed = fuzzed
                .map_err(|error| Problem::new(format!("case {index} of seed {seed}: {error}")))?;
            cases += u64::from(fuzzed.ticks > 0 || fuzzed.failure.is_some());
            ticks += u64::from(fuzzed.ticks);
            findings.add_counts(&fuzzed.findings);
            let is_new =
                |failure: &Failure| !failures.iter().any(|(_, known)| known.is_like(failure));
            failures.extend(fuzzed.failure.filter(is_new).map(|failure| (index, failure)));
        }
        bar.set_message(format!("{cases} cases, {} finds", failures.len()));
    }
    if cases == 0 {
        return Err(Problem::new(format!(
            "no match of `{}` was played, so nothing was checked",
            game.name()
        )));
    }

    let declared: Vec<&str> =
        game.invariants().iter().flat_map(|invariant| invariant.situations).copied().collect();
    if let Some(stray) = findings.situations().find(|name| !declared.contains(name)) {
        let unknown = unknown_name("situation", stray, &declared);
        return Err(Problem::new(format!(
            "the invariants of `{}` report an {unknown}",
            game.name()
        )));
    }

    bar.set_message("shrinking");
    let finds = failures.par_iter().map(|(index, failure)| {
        let shrunk = game.shrink_case(&case_bytes(seed, *index), matches!(failure, Failure::Desynced(_)))?;
        let vanished = || Problem::new(format!("case {index} of seed {seed} failed once ({failure}) and not again: the game is not deterministic"));
        save(cli, game, shrunk.ok_or_else(vanished)?, Some(*index), &args.output)
    });
    let finds: Vec<Find> = finds.collect::<Done<_>>()?;

    let counts = |situations: &[&'static str]| {
        situations.iter().map(|name| (*name, findings.times_reached(name))).collect()
    };
    let tested: BTreeMap<_, BTreeMap<_, _>> = game
        .invariants()
        .iter()
        .map(|invariant| (invariant.name, counts(invariant.situations)))
        .collect();
    let never_tested: Vec<&str> = tested
        .values()
        .flatten()
        .filter(|(_, count)| **count == 0)
        .map(|(name, _)| *name)
        .collect();
    let passed = finds.is_empty() && (never_tested.is_empty() || cases < FULL_RUN_CASES);
    Ok(Searched { game: game.name(), seed, cases, ticks, tested, never_tested, passed, finds })
}

/// Names a find by its contents, so that it never takes the place of another.
fn save(
    cli: &Cli,
    game: &dyn AnyGame,
    shrunk: Shrunk,
    case: Option<u64>,
    folder: &Path,
) -> Done<Find> {
    let what = match &shrunk.failure {
        Failure::Broken(_, violation) => violation.invariant,
        Failure::Panicked(..) => "panic",
        Failure::Desynced(_) => "desync",
    };
    let name = format!("{}-{what}-{}", game.name(), &blake3::hash(&shrunk.replay).to_hex()[..8]);
    let file = folder.join(name.replace(|c: char| !c.is_alphanumeric(), "-") + ".replay");
    if std::fs::read(&file).ok().as_ref() != Some(&shrunk.replay) {
        std::fs::create_dir_all(folder).about(folder)?;
        NewFile::new(&file, false, &[])?.write_whole(&shrunk.replay)?;
    }
    explain(cli, game, shrunk, case, file)
}

/// Takes the report from the saved file, so it is what a user who opens that file will see.
fn explain(
    cli: &Cli,
    game: &dyn AnyGame,
    shrunk: Shrunk,
    case: Option<u64>,
    file: PathBuf,
) -> Done<Find> {
    let replay = Replay::from_bytes(shrunk.replay)?;
    let options =
        VerifyOptions { invariants: !game.invariants().is_empty(), ..VerifyOptions::default() };
    let (report, next) = match shrunk.failure {
        Failure::Desynced(_) => (audit_replay(cli, &replay), "audit {file}"),
        _ => (crate::verify(game, &replay, options), "view {file} -o find.html"),
    };
    let mut report = report.about(&file)?;
    if report.is_clean() {
        let summary = format!("{}, but not when the saved file is played", shrunk.failure);
        report = Report::at(Verdict::Diverged, shrunk.failure.tick(), summary);
    }
    let (before, after, commands) = (shrunk.before, shrunk.after, first_commands(&replay)?);
    Ok(Find { file, case, before, after, commands, report: report.then(next) })
}

fn first_commands(replay: &Replay) -> crate::Result<Vec<String>> {
    let fatal = match replay.ending() {
        Ending::Unfinished { tick, commands, .. } => Some(Ok((*tick, commands.clone()))),
        _ => None,
    };
    let mut lines = Vec::new();
    for tick in replay.ticks().map(|tick| tick.map(|it| (it.number, it.commands))).chain(fatal) {
        let (tick, Some(commands)) = tick? else { continue };
        let commands = commands.value()?.into_items().into_iter();
        let listed = commands.take(LISTED_COMMANDS - lines.len());
        lines.extend(listed.map(|command| format!("  tick {tick}: {command}")));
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
    for invariant in game.invariants().iter().filter(|_| searched.finds.is_empty()) {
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
        format!("{ticks}, {commands} and {}", counted(size.parts, "part"))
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
    cli: &Cli,
    console: &mut Console,
    games: &[&dyn AnyGame],
    path: &Path,
    folder: &Path,
) -> Done {
    let [game] = games else {
        return Err(Problem::new("say with --game which game's generator the bytes are for"));
    };
    let bytes = std::fs::read(path).about(path)?;
    let passes =
        Error::Invalid(format!("the `{}` match that these bytes make does not fail", game.name()));
    let shrunk =
        game.shrink_case(&bytes, true).and_then(|shrunk| shrunk.ok_or(passes)).about(path)?;
    print_find(console, &save(cli, *game, shrunk, None, folder)?);
    Ok(Exit::Finding)
}

pub(super) fn shrink(cli: &Cli, console: &mut Console, args: &args::Shrink) -> Done {
    let replay = open_replay(&args.file)?;
    let output = NewFile::of(&args.output, &[&args.file])?;
    let game = cli.game_of(&replay).about(&args.file)?;
    let passes = "its commands break no invariant and cause no panic or desync in this build, so there is nothing to shrink";
    let shrunk = game
        .shrink_replay(&replay)
        .and_then(|shrunk| shrunk.ok_or(Error::Invalid(passes.to_owned())));
    let shrunk = shrunk.about(&args.file)?;
    output.write_whole(&shrunk.replay)?;
    print_find(console, &explain(cli, game, shrunk, None, args.output.path.clone())?);
    Ok(Exit::Fine)
}
