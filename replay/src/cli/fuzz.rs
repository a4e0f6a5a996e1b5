//! `fuzz`.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::io::Cursor;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::console::{Console, Exit, counted, progress_bar};
use super::corpus::Additions;
use super::files::{find_replays, open_replay};
use super::finds::{Explainer, SavedFind, describe, print_find};
use super::output::check_folder;
use super::problem::{About, CliResult, Problem};
use super::{Cli, args, interrupts, jobs};
use crate::error::Error;
use crate::file::Replay;
use crate::scenario::{same_name, unknown_name};
use crate::simulation::{Advice, AnyGame, Worker};
use crate::tools::fuzz::fuzzer::{FULL_RUN_CASES, Status};
use crate::tools::fuzz::shrink::{Shrinker, shrink_bytes};
use crate::tools::fuzz::supervision::Supervision;
use crate::tools::fuzz::{Find, Found, Fuzzer};

#[derive(Serialize)]
struct Searched {
    game: String,
    seed: u64,
    cases: u64,
    ticks: u64,
    /// The latest tick that a match got to.
    longest: u32,
    features: usize,
    /// Those that the search made or changed itself.
    commands: u64,
    obeyed: u64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    records: BTreeMap<&'static str, i64>,
    recordings: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    added_to_corpus: Option<usize>,
    /// For each invariant, how often each of its situations was reached.
    tested: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
    never_tested: Vec<&'static str>,
    passed: bool,
    finds: Vec<SavedFind>,
}

/// A replay to start from.
struct Recording {
    path: PathBuf,
    replay: Replay,
    is_in_corpus: bool,
}

/// The search of one game.
struct Run<'a> {
    args: &'a args::Fuzz,
    supervision: &'a dyn Supervision,
    game: &'a dyn AnyGame,
    seed: u64,
    time: Option<Duration>,
    /// Those of `--from` first.
    recordings: Vec<&'a Recording>,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Fuzz) -> CliResult {
    let supervision = cli.supervision();
    let mut games = named_games(cli, args)?;
    for folder in [&args.output].into_iter().chain(&args.corpus) {
        check_folder(folder).about(folder)?;
    }
    if let Some(path) = &args.from_bytes {
        return from_bytes(console, supervision, &games, path, &args.output);
    }
    let (recordings, problems) = read_recordings(cli, args);
    let mut worst = once(supervision, "recordings", || {
        let exits =
            problems.iter().map(|(problem, is_in_corpus)| skip(console, problem, *is_in_corpus));
        exits.max().unwrap_or(Exit::Fine)
    });
    let of_game = |game: &dyn AnyGame| -> Vec<&Recording> {
        recordings.iter().filter(|it| it.replay.header().game == game.name()).collect()
    };
    let (first, no_generator) = (games[0].name(), games[0].advice(Advice::NoGenerator));
    games.retain(|game| match args.from.is_empty() {
        true => uses_generator(*game, args) || !of_game(*game).is_empty(),
        false => of_game(*game).iter().any(|recording| !recording.is_in_corpus),
    });
    if games.is_empty() {
        return Err(Problem::new(format!(
            "`{first}` has no match to start from: name its recordings with --from PATH. It {no_generator}"
        )));
    }
    if supervision.may_restart() {
        interrupts::defer();
    }
    // Short enough to type, and to pass through a JSON reader that has only doubles.
    let seed = args
        .seed
        .unwrap_or_else(|| once(supervision, "seed", || RandomState::new().hash_one(0) >> 32));
    let time = args.seconds.map(|it| Duration::from_secs(it.get().into()) / games.len() as u32);
    for game in games.into_iter().take_while(|_| !interrupts::has_come()) {
        let run = Run { args, supervision, game, seed, time, recordings: of_game(game) };
        worst = worst.max(once(supervision, &format!("result of {}", game.name()), || {
            let exit = run.search(console).unwrap_or_else(|problem| console.problem(&problem));
            console.flush();
            exit
        }));
    }
    interrupts::resume();
    Ok(worst)
}

/// Does `work` in only the first process that gets here, since a hang or a crash starts another.
fn once<T: Serialize + DeserializeOwned>(
    supervision: &dyn Supervision,
    name: &str,
    work: impl FnOnce() -> T,
) -> T {
    supervision.recall(name).and_then(|it| postcard::from_bytes(&it).ok()).unwrap_or_else(|| {
        let result = work();
        postcard::to_allocvec(&result).into_iter().for_each(|it| supervision.remember(name, &it));
        result
    })
}

fn uses_generator(game: &dyn AnyGame, args: &args::Fuzz) -> bool {
    game.generator().is_some() && !args.no_generator
}

fn named_games<'a>(cli: &'a Cli, args: &args::Fuzz) -> CliResult<Vec<&'a dyn AnyGame>> {
    let mut games: Vec<&dyn AnyGame> = cli.games();
    games.retain(|game| args.game.as_ref().is_none_or(|name| same_name(game.name(), name)));
    let name = args.game.as_deref().unwrap_or_default();
    match games.is_empty() {
        true => Err(Problem::new(unknown_name("game", name, &cli.game_names()))),
        false => Ok(games),
    }
}

/// Those that can be read, and the problems of the rest, each with whether it is in the corpus.
fn read_recordings(cli: &Cli, args: &args::Fuzz) -> (Vec<Recording>, Vec<(Problem, bool)>) {
    // The list is made once, as this run and other shards add to the corpus.
    let corpus: Vec<std::ffi::OsString> = once(cli.supervision(), "corpus", || {
        let folders = Vec::from_iter(args.corpus.clone().filter(|folder| folder.is_dir()));
        find_replays(&folders).into_iter().flatten().map(Into::into).collect()
    });
    let named = find_replays(&args.from).into_iter().map(|path| (path, false));
    let (mut recordings, mut problems) = (Vec::new(), Vec::new());
    for (path, is_in_corpus) in named.chain(corpus.into_iter().map(|it| (Ok(it.into()), true))) {
        let read = path.and_then(|path| {
            cli.game_of(&open_replay(&path)?, &path)?;
            // In memory, since a process may keep only so many files open.
            let replay = Replay::salvage(Cursor::new(std::fs::read(&path).about(&path)?));
            Ok(Recording { replay: replay.about(&path)?, path, is_in_corpus })
        });
        match read {
            Ok(recording) => recordings.push(recording),
            Err(problem) => problems.push((problem, is_in_corpus)),
        }
    }
    (recordings, problems)
}

/// A corpus outlives changes to the game, so a stale file in it does not fail the run.
fn skip(console: &mut Console, problem: &Problem, is_in_corpus: bool) -> Exit {
    if is_in_corpus {
        console.remark("skipped", problem);
        return Exit::Fine;
    }
    let exit = console.problem(problem);
    console.flush();
    exit
}

impl Run<'_> {
    fn search(&self, console: &mut Console) -> CliResult {
        let Self { args, supervision, game, seed, .. } = *self;
        // First, so that a run which is killed can still be repeated.
        let began = once(supervision, &format!("start of {}", game.name()), || {
            match console.json {
                true if args.seed.is_none() => console.remark("seed", seed),
                true => {}
                false => console.line(format!("fuzzing {} with --seed {seed}", game.name())),
            }
            console.flush();
            SystemTime::now()
        });
        let timeout = args.step_timeout.get().unwrap_or(Worker::DEFAULT_TIMEOUT);
        let start =
            args.against.as_ref().map(|command| move || Worker::from_shell(command, timeout));
        let other_build = start.as_ref().map(|start| start as _);
        let corpus = args.corpus.as_ref().map(|it| Additions::new(it, game.name(), supervision));
        let mut found = self.find(began, other_build, corpus.as_ref()).map_err(|error| {
            match (error, &args.against) {
                (Error::Worker(cause), Some(command)) => {
                    Problem::new(format!("`{command} worker`: {cause}"))
                }
                (error, _) => error.into(),
            }
        })?;

        let explainer = Explainer { game, supervision, other_build };
        let save = |Find { case, shrunk }| {
            explainer.save(shrunk, &args.output).map(|mut saved| {
                saved.case = case;
                saved
            })
        };
        let finds: Vec<SavedFind> = found.finds.drain(..).map(save).collect::<CliResult<_>>()?;
        let saved = corpus.map_or(Ok(()), |corpus| corpus.replace(&found.corpus));
        let mut exit = saved.map_or_else(|problem| console.problem(&problem), |()| Exit::Fine);
        for (index, cause) in &found.unplayable {
            let Recording { path, is_in_corpus, .. } = self.recordings[*index];
            exit = exit.max(skip(console, &Problem::at(path, cause), *is_in_corpus));
        }
        Ok(exit.max(print(console, game, &self.summary(found, finds))))
    }

    fn find(
        &self,
        began: SystemTime,
        other_build: Option<&(dyn Fn() -> Result<Worker, Error> + Sync)>,
        corpus: Option<&Additions<'_>>,
    ) -> Result<Found, Error> {
        let (args, bar) = (self.args, progress_bar(1000, self.game.name()));
        let show = |status| {
            bar.set_message(match status {
                Status::Searching { share, cases, finds } => {
                    bar.set_position((1000.0 * share) as u64);
                    format!("{cases} cases, {}", counted(finds, "find"))
                }
                Status::Shrinking(size) => format!("shrinking: {}", describe(size)),
            });
            if interrupts::has_come() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let replays = |is_in_corpus| {
            let recordings =
                self.recordings.iter().filter(move |it| it.is_in_corpus == is_in_corpus);
            recordings.map(|recording| recording.replay.clone())
        };
        // A problem that lasts is reported when the search ends.
        let save = |replays: &[Vec<u8>]| drop(corpus.map(|corpus| corpus.replace(replays)));
        let (shard, shards) = args.shard.unwrap_or((1, 1));
        let mut fuzzer = Fuzzer::new(self.game)
            .seed(self.seed)
            .cases(args.cases.map_or(FULL_RUN_CASES, Into::into))
            .shard(shard, shards)
            .keep_going(args.keep_going)
            .jobs(jobs())
            .starting_from(replays(false));
        if let Some(time) = self.time {
            fuzzer = fuzzer.time(time.saturating_sub(began.elapsed().unwrap_or_default()));
        }
        if corpus.is_some() {
            fuzzer = fuzzer.with_corpus(replays(true));
            fuzzer.on_corpus = Some(&save);
        }
        if args.no_generator {
            fuzzer = fuzzer.without_generator();
        }
        if let Some(start) = other_build {
            fuzzer = fuzzer.against(start);
        }
        (fuzzer.supervision, fuzzer.on_status) = (self.supervision, &show);
        fuzzer.run()
    }

    fn summary(&self, found: Found, finds: Vec<SavedFind>) -> Searched {
        // Recordings need not hold what a situation takes, so only a generator answers for them all.
        let must_reach_all = uses_generator(self.game, self.args) && found.cases >= FULL_RUN_CASES;
        Searched {
            game: self.game.name().to_owned(),
            seed: self.seed,
            cases: found.cases,
            ticks: found.ticks,
            longest: found.longest,
            features: found.features,
            commands: found.commands,
            obeyed: found.obeyed,
            records: found.records,
            recordings: self.recordings.len() - found.unplayable.len(),
            added_to_corpus: self.args.corpus.as_ref().map(|_| found.corpus.len()),
            passed: finds.is_empty() && (found.never_tested.is_empty() || !must_reach_all),
            tested: found.tested,
            never_tested: found.never_tested,
            finds,
        }
    }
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
        (finds, _) => counted(finds, "find"),
    };
    let Searched { cases, ticks, longest, features, commands, obeyed, .. } = searched;
    console.headline(exit, format!("{}: {cases} cases, {ticks} ticks: {found}", searched.game));
    console.line(format!(
        "  Reached {features} features and tick {longest}. The game obeyed {obeyed} of {commands} new commands."
    ));
    for (name, value) in &searched.records {
        console.line(format!("  Pushed {name} to {value}."));
    }
    if let Some(added) = searched.added_to_corpus {
        console.line(format!("  Added {} to the corpus.", counted(added, "replay")));
    }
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
        console.line(format!(
            "  With a generator, a situation at 0 fails a run of {FULL_RUN_CASES} cases or more."
        ));
    }
    for find in &searched.finds {
        console.line("");
        print_find(console, find);
    }
    exit
}

fn from_bytes(
    console: &mut Console,
    supervision: &dyn Supervision,
    games: &[&dyn AnyGame],
    path: &Path,
    folder: &Path,
) -> CliResult {
    let generating: Vec<_> = games.iter().filter(|game| game.generator().is_some()).collect();
    let game = match generating[..] {
        [] => games[0],
        [game] => *game,
        _ => return Err(Problem::new("say with --game which game's generator the bytes are for")),
    };
    let bytes = std::fs::read(path).about(path)?;
    let passes = format!("the `{}` match that these bytes make does not fail", game.name());
    let shrunk = shrink_bytes(Shrinker::new(supervision), game, &bytes).about(path)?;
    let explainer = Explainer { game, supervision, other_build: None };
    print_find(console, &explainer.save(shrunk.ok_or(Problem::at(path, passes))?, folder)?);
    Ok(Exit::Finding)
}
