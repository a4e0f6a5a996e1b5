//! The commands and their flags. The comments here are what `--help` prints.

use std::num::{NonZeroU16, NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand};

use crate::encoding::FieldPath;

const EXIT_CODES: &str = "Exit codes: 0 if all is well, 1 if a fault was found, 2 if the command \
                          could not run, and 3 if a replay is in sync but cut short.";

/// Records a deterministic game and checks that its replays play back the same. When one does not,
/// it names the tick, the stage, the field and the kind of cause.
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES, max_term_width = 100)]
pub(super) struct Args {
    #[command(subcommand)]
    pub(super) command: Command,
    /// Print the results as JSON, with one object on each line
    #[arg(long, global = true, display_order = 100)]
    pub(super) json: bool,
    /// Use this many cores [default: all]
    #[arg(long, short, global = true, value_name = "N", display_order = 101)]
    pub(super) jobs: Option<NonZeroU16>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Play a scenario and record it
    Record(Record),
    /// Play replays from their start, and check the hash of every tick
    Verify(Verify),
    /// Show a replay's header, its length and what takes up its space
    Info(Info),
    /// Print a replay's commands, events or hashes as JSON Lines
    Export(Export),
    /// Print the state at a tick as JSON
    State(State),
    /// Print each change to the given fields, with its tick and stage
    Watch(Watch),
    /// List the source lines that write a field in one tick (needs gdb and line tables)
    Blame(Blame),
    /// Find where and why peers' replays, or two builds, diverge
    Bisect(Bisect),
    /// Verify many replays, and group those that fail by their cause
    Triage(Triage),
    /// Find faults that will cause a desync later, using only this machine
    Audit(Audit),
    /// Search for panics, hangs, desyncs and broken invariants, and save each as a small replay
    Fuzz(Fuzz),
    /// Write the smallest replay that still fails in the same way
    Shrink(Shrink),
    /// Record golden replays again from their commands, after you have changed the rules
    Update(Update),
    /// Measure win rates over many seeds, and compare them with each scenario's [expect] table
    Balance(Balance),
    /// Write an HTML file that shows a match, or two replays of it side by side
    View(View),
    /// List the built-in scenarios, or print one to start from
    Scenarios(Scenarios),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Act as the other build for `--against`, which talks to it over standard input and output
    Worker,
}

impl Command {
    /// How long a step may take, if the command is one that outlives a hang or a crash.
    pub(super) fn step_timeout(&self) -> Option<Duration> {
        match self {
            Self::Verify(Verify { step_timeout, .. })
            | Self::Triage(Triage { step_timeout, .. })
            | Self::Audit(Audit { step_timeout, .. })
            | Self::Fuzz(Fuzz { step_timeout, .. })
            | Self::View(View { step_timeout, .. })
            | Self::Shrink(Shrink { step_timeout, .. }) => step_timeout.get(),
            _ => None,
        }
    }
}

const EXAMPLES: [(&str, &[&str]); 18] = [
    (
        "record",
        &[
            "record match.toml -o a.replay --seed 7",
            "record match.toml -o b.replay --commands commands.jsonl",
        ],
    ),
    ("verify", &["verify a.replay", "verify replays/ --invariants --junit report.xml"]),
    ("info", &["info a.replay"]),
    ("export", &["export a.replay > commands.jsonl", "export a.replay --events"]),
    ("state", &["state a.replay --tick 600", "state a.replay --tick 600 --path 'units[17]'"]),
    ("watch", &["watch a.replay 'units[17].health' --from 600 --to 900"]),
    ("blame", &["blame a.replay 'units[17].health' --tick 600"]),
    ("triage", &["triage playtest/"]),
    (
        "bisect",
        &["bisect alice.replay bob.replay", "bisect a.replay --against 'ssh arm-box ./game'"],
    ),
    ("audit", &["audit a.replay"]),
    (
        "fuzz",
        &[
            "fuzz --from replays/ --seconds 60",
            "fuzz --seed 7 --cases 100000 --shard 2/4 --corpus corpus/",
            "fuzz --against ./old-build",
        ],
    ),
    ("shrink", &["shrink crash.replay -o small.replay"]),
    ("update", &["update replays/ --current-content", "update replays/ --dry-run"]),
    ("balance", &["balance match.toml --seeds 100"]),
    (
        "view",
        &[
            "view a.replay -o a.html --from 600 --to 900",
            "view alice.replay bob.replay -o desync.html",
        ],
    ),
    ("scenarios", &["scenarios", "scenarios NAME > mine.toml"]),
    ("completions", &["completions bash > ~/.local/share/bash-completion/completions/NAME"]),
    ("worker", &["bisect a.replay --against ./old-build    (runs `./old-build worker`)"]),
];

/// Ends each command's help with examples, under the name that the program really has.
pub(super) fn with_examples(parser: clap::Command, program: &str) -> clap::Command {
    parser.mut_subcommands(|command| {
        let examples = EXAMPLES.iter().filter(|(name, _)| *name == command.get_name());
        let lines: String = examples
            .flat_map(|(_, lines)| *lines)
            .map(|line| format!("\n  {program} {line}"))
            .collect();
        command.after_help(format!("Examples:{lines}"))
    })
}

#[derive(clap::Args)]
pub(super) struct OutputFile {
    /// The file to write
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    pub(super) path: PathBuf,
    /// Overwrite the file if it exists
    #[arg(long)]
    pub(super) force: bool,
}

#[derive(clap::Args, Default)]
pub(super) struct Ignore {
    /// Leave a part of the state out of every comparison, such as 'units[].animation'
    #[arg(long = "ignore", value_name = "PATH", id = "ignore")]
    pub(super) paths: Vec<FieldPath>,
}

#[derive(clap::Args)]
pub(super) struct Show {
    /// List only the differences in this part of the state. The rest are still compared and counted
    #[arg(long = "show", value_name = "PATH", id = "show")]
    pub(super) paths: Vec<FieldPath>,
    /// Name the source line of the first write that differs (needs gdb and line tables)
    #[arg(long)]
    pub(super) blame: bool,
}

#[derive(clap::Args)]
pub(super) struct Rules {
    /// Play the replay's commands under this build's rules, even if the match then goes differently
    #[arg(long)]
    pub(super) current_rules: bool,
}

#[derive(clap::Args)]
pub(super) struct StepTimeout {
    /// Report a hang if a step takes longer than this. With 0, neither hangs nor crashes are caught,
    /// which is what a debugger needs
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    step_timeout: Duration,
}

impl StepTimeout {
    pub(super) fn get(&self) -> Option<Duration> {
        Some(self.step_timeout).filter(|timeout| !timeout.is_zero())
    }
}

#[derive(clap::Args)]
pub(super) struct Record {
    /// A TOML file, or the name of a built-in scenario
    pub(super) scenario: PathBuf,
    #[command(flatten)]
    pub(super) output: OutputFile,
    /// Use this seed instead of the scenario's
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Play this many ticks instead of the scenario's length. The match still stops once it is over
    #[arg(long, value_name = "N")]
    pub(super) ticks: Option<u32>,
    /// Play the commands in this file instead of the scenario's bots and orders. It holds JSON Lines
    /// as `export` prints them, and `-` means standard input
    #[arg(long, value_name = "FILE")]
    pub(super) commands: Option<PathBuf>,
    /// Swap the sides' places and order, as `balance` does in every second match
    #[arg(long)]
    pub(super) swap_sides: bool,
    /// Store a label in the replay's header
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    pub(super) label: Vec<(String, String)>,
    /// Store the whole state every N ticks, for seeking [default: every minute, or every 64 turns]
    #[arg(long, value_name = "N")]
    pub(super) keyframe_every: Option<u32>,
}

#[derive(clap::Args)]
pub(super) struct Verify {
    /// Replays, and folders to search for *.replay
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Also check the game's invariants after every tick
    #[arg(long)]
    pub(super) invariants: bool,
    /// Play with this build's data files instead of the statistics stored in the replay
    #[arg(long)]
    pub(super) current_content: bool,
    #[command(flatten)]
    pub(super) ignore: Ignore,
    #[command(flatten)]
    pub(super) step_timeout: StepTimeout,
    #[command(flatten)]
    pub(super) show: Show,
    /// Use the exit codes of `git bisect run`: 0 for good, 1 for bad and 125 for cannot tell
    #[arg(long)]
    pub(super) git_bisect: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// Overwrite the JUnit file even if it is not an earlier report
    #[arg(long)]
    pub(super) force: bool,
}

#[derive(clap::Args)]
pub(super) struct Info {
    /// A replay of any game
    pub(super) file: PathBuf,
    /// Print only the match's setup, as JSON
    #[arg(long)]
    pub(super) setup: bool,
}

#[derive(clap::Args)]
pub(super) struct Export {
    /// A replay
    pub(super) file: PathBuf,
    /// Play the replay, and print its events instead of its commands
    #[arg(long, conflicts_with = "hashes")]
    pub(super) events: bool,
    /// Print the hash of every tick instead of the commands
    #[arg(long)]
    pub(super) hashes: bool,
    #[command(flatten)]
    pub(super) rules: Rules,
}

#[derive(clap::Args)]
pub(super) struct State {
    /// A replay
    pub(super) file: PathBuf,
    /// The tick to print. Tick 0 is the state made from the setup, and tick N follows N steps
    #[arg(long, value_name = "N")]
    pub(super) tick: u32,
    /// Print only this part of the state. A path such as 'units[].health' gives an object with one
    /// key for each row
    #[arg(long, value_name = "PATH")]
    pub(super) path: Option<FieldPath>,
    #[command(flatten)]
    pub(super) rules: Rules,
}

#[derive(clap::Args)]
pub(super) struct Watch {
    /// A replay
    pub(super) file: PathBuf,
    /// Parts of the state, such as 'units[17].health' or 'units[].target'
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<FieldPath>,
    /// Start with the changes made in this tick
    #[arg(long, value_name = "N")]
    pub(super) from: Option<u32>,
    /// Stop after this tick
    #[arg(long, value_name = "N")]
    pub(super) to: Option<u32>,
    #[command(flatten)]
    pub(super) rules: Rules,
}

#[derive(clap::Args)]
pub(super) struct Blame {
    /// A replay
    pub(super) file: PathBuf,
    /// One field of the state, such as 'units[17].health'
    pub(super) path: FieldPath,
    /// The tick in which to look for writes
    #[arg(long, value_name = "N")]
    pub(super) tick: u32,
    #[command(flatten)]
    pub(super) rules: Rules,
}

#[derive(clap::Args)]
pub(super) struct Triage {
    /// Replays, and folders to search for *.replay
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Also check the game's invariants after every tick
    #[arg(long)]
    pub(super) invariants: bool,
    #[command(flatten)]
    pub(super) ignore: Ignore,
    #[command(flatten)]
    pub(super) step_timeout: StepTimeout,
}

#[derive(clap::Args)]
pub(super) struct Bisect {
    /// A replay. With --against, it can also be a folder to search for *.replay
    pub(super) file: PathBuf,
    /// Other peers' replays of the same match
    #[arg(conflicts_with_all = ["against", "timeout"], value_name = "OTHER")]
    pub(super) others: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) show: Show,
    /// Play FILE on this build and on another one, which the shell starts as `COMMAND worker`
    #[arg(long, value_name = "COMMAND")]
    pub(super) against: Option<String>,
    #[command(flatten)]
    pub(super) ignore: Ignore,
    /// How long to wait for each answer from the other build
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    pub(super) timeout: NonZeroU32,
}

#[derive(clap::Args)]
pub(super) struct Audit {
    /// A replay that passes `verify` on this build
    pub(super) file: PathBuf,
    #[command(flatten)]
    pub(super) show: Show,
    #[command(flatten)]
    pub(super) step_timeout: StepTimeout,
    #[command(flatten)]
    pub(super) ignore: Ignore,
}

#[derive(clap::Args)]
pub(super) struct Fuzz {
    /// The game to fuzz [default: every game that has a generator, or a replay in --from]
    #[arg(long, value_name = "G")]
    pub(super) game: Option<String>,
    /// Start from these replays, and from the *.replay files in these folders
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub(super) from: Vec<PathBuf>,
    /// Resume from the replays in this folder, and add each match that reaches something new
    #[arg(long, value_name = "DIR")]
    pub(super) corpus: Option<PathBuf>,
    /// Also play each match on another build, which the shell starts as `COMMAND worker`
    #[arg(long, value_name = "COMMAND")]
    pub(super) against: Option<String>,
    /// Do not use the game's generator, and only make changes to the given replays
    #[arg(long)]
    pub(super) no_generator: bool,
    /// The seed of the search, with which you can repeat an earlier run [default: a new seed, which is printed]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// How many matches to try for each game [default: 2000]
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    pub(super) cases: Option<NonZeroU64>,
    /// How many seconds to search for, in total over all games
    #[arg(long, value_name = "N")]
    pub(super) seconds: Option<NonZeroU32>,
    /// Do the Kth of N shares of the search, so that CI jobs with the same seed can split it
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub(super) shard: Option<(u64, u64)>,
    /// Keep searching after the first failure
    #[arg(long)]
    pub(super) keep_going: bool,
    /// Try only the match that the generator makes from this file, such as a cargo-fuzz crash file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "cases", "seconds", "shard", "from", "corpus", "against", "no_generator"])]
    pub(super) from_bytes: Option<PathBuf>,
    /// The folder in which to save the matches that fail
    #[arg(long, short, value_name = "DIR", default_value = "fuzz-finds")]
    pub(super) output: PathBuf,
    #[command(flatten)]
    pub(super) step_timeout: StepTimeout,
}

#[derive(clap::Args)]
pub(super) struct Shrink {
    /// A replay that breaks an invariant, panics, desyncs, hangs or crashes
    pub(super) file: PathBuf,
    #[command(flatten)]
    pub(super) step_timeout: StepTimeout,
    #[command(flatten)]
    pub(super) output: OutputFile,
}

#[derive(clap::Args)]
pub(super) struct Update {
    /// Replays, and folders to search for *.replay
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Also replace the stored statistics with those in this build's data files
    #[arg(long)]
    pub(super) current_content: bool,
    /// Also replace replays that are cut short, end in a panic or hold a desync. Use this once their
    /// bug is fixed
    #[arg(long)]
    pub(super) discard_evidence: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

#[derive(clap::Args)]
pub(super) struct Balance {
    /// TOML files, or names of built-in scenarios
    #[arg(required = true, value_name = "SCENARIO")]
    pub(super) scenarios: Vec<PathBuf>,
    /// Play exactly this many seeds, each also with the sides swapped [default: the scenario's
    /// number or 32, and more while a win rate is too close to its limit to judge]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub(super) seeds: Option<u32>,
    /// List every match, with the flags that make `record` play it
    #[arg(long)]
    pub(super) matches: bool,
}

#[derive(clap::Args)]
pub(super) struct View {
    /// A replay
    pub(super) file: PathBuf,
    /// Another replay of the same match, to show beside the first
    pub(super) other: Option<PathBuf>,
    #[command(flatten)]
    pub(super) output: OutputFile,
    /// Include every tick from this one on. Otherwise, only some ticks of a long match are included
    #[arg(long, value_name = "N")]
    pub(super) from: Option<u32>,
    /// Include every tick up to this one
    #[arg(long, value_name = "N")]
    pub(super) to: Option<u32>,
    /// Also show the source line of the first write that differs (needs gdb and line tables)
    #[arg(long, conflicts_with = "current_rules")]
    pub(super) blame: bool,
    #[command(flatten)]
    pub(super) rules: Rules,
    #[command(flatten)]
    pub(super) step_timeout: StepTimeout,
}

#[derive(clap::Args)]
pub(super) struct Scenarios {
    /// The scenario to print
    pub(super) name: Option<String>,
}

fn label(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    const A_YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| (0.0..=A_YEAR).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("write it as seconds, such as 30 or 0.5")
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let parse = |number: &str| number.trim().parse::<u32>().ok().map(u64::from);
    let numbers = text.split_once('/').and_then(|(k, n)| parse(k).zip(parse(n)));
    numbers
        .filter(|(k, n)| (1..=*n).contains(k))
        .ok_or("write it as K/N with K from 1 to N, such as 2/4")
}
