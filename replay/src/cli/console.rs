//! Everything that the command line prints goes through here, so text from files stays text.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};

use super::problem::{CliResult, Problem};
use crate::diagnosis::report::{Report, Tone, Verdict, printable};

/// What `git bisect run` takes for "cannot tell".
pub(super) const GIT_SKIP: u8 = 125;

/// How a command went. Of several files' results, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Exit {
    Fine,
    CutShort,
    CouldNotRun,
    Finding,
}

impl Exit {
    pub(super) fn of(report: &Report) -> Self {
        match report.verdict {
            Verdict::InSync => Self::Fine,
            Verdict::CutShort => Self::CutShort,
            Verdict::Damaged => Self::CouldNotRun,
            _ => Self::Finding,
        }
    }
}

/// `value` as JSON, after a key `file`.
#[derive(Serialize)]
pub(super) struct WithFile<T> {
    pub(super) file: String,
    #[serde(flatten)]
    pub(super) value: T,
}

pub(super) struct Console {
    pub(super) json: bool,
    /// As it was typed, so that a suggested command can be pasted.
    program: String,
    /// Drops the colours unless it is a terminal that wants them.
    out: BufWriter<AutoStream<File>>,
    /// Whether `git bisect run` reads the exit code.
    is_for_git: bool,
    failure: Option<io::Error>,
}

impl Console {
    pub(super) fn new(program: String, stdout: File, json: bool, is_for_git: bool) -> Self {
        let out = BufWriter::new(AutoStream::auto(stdout));
        Self { json, program, out, is_for_git, failure: None }
    }

    /// Whether anybody is still reading.
    pub(super) fn is_open(&self) -> bool {
        self.failure.is_none()
    }

    pub(super) fn line(&mut self, text: impl Display) {
        self.styled(Style::new(), &text.to_string());
    }

    /// A line that leads a result.
    pub(super) fn headline(&mut self, exit: Exit, text: impl Display) {
        let colour = match exit {
            Exit::Fine => AnsiColor::Green,
            Exit::CutShort => AnsiColor::Yellow,
            _ => AnsiColor::Red,
        };
        self.styled(colour.on_default().bold(), &text.to_string());
    }

    /// The program's own text, with its line ends.
    pub(super) fn verbatim(&mut self, text: &str) {
        if self.is_open() {
            self.failure = self.out.write_all(text.as_bytes()).err();
        }
    }

    pub(super) fn json_line(&mut self, value: &impl Serialize) {
        self.line(serde_json::to_string(value).expect("results are valid JSON"));
    }

    /// JSON that is indented for people unless `--json` is given.
    pub(super) fn json_document(&mut self, value: &impl Serialize) {
        if self.json {
            return self.json_line(value);
        }
        let text = serde_json::to_string_pretty(value).expect("results are valid JSON");
        text.lines().for_each(|line| self.line(line));
    }

    /// Prints a report on one file, or on two that were compared.
    pub(super) fn report(&mut self, report: &Report, files: &[&Path]) -> Exit {
        let exit = Exit::of(report);
        let name = |index: usize| {
            files.get(index).map_or(String::new(), |file| file.display().to_string())
        };
        if self.json {
            match files {
                [_] => self.json_line(&WithFile { file: name(0), value: report }),
                _ => self.json_line(report),
            }
            return exit;
        }
        for (tone, line) in report.lines() {
            match tone {
                Tone::Verdict if files.len() == 1 => {
                    self.headline(exit, format!("{}: {line}", name(0)))
                }
                Tone::Verdict => self.headline(exit, line),
                Tone::Plain => self.line(line),
                Tone::Heading => self.styled(Style::new().bold(), &line),
                Tone::Left => self.styled(AnsiColor::Magenta.on_default(), &line),
                Tone::Right => self.styled(AnsiColor::Cyan.on_default(), &line),
            }
        }
        if let Some(next) = &report.next {
            let words = next.split(' ').map(|word| match word {
                "{file}" => quoted(&name(0)),
                "{other}" => quoted(&name(1)),
                _ => word.to_owned(),
            });
            self.next(&words.collect::<Vec<String>>().join(" "));
        }
        exit
    }

    /// Suggests a command. Its arguments must be [`quoted`].
    pub(super) fn next(&mut self, arguments: &str) {
        self.line("");
        self.line(format!("next: {}", self.command(arguments)));
    }

    /// This program with these arguments, which must be [`quoted`].
    pub(super) fn command(&self, arguments: &str) -> String {
        format!("{} {arguments}", quoted(&self.program))
    }

    /// A remark on standard error, where it stays out of a pipe.
    pub(super) fn remark(&mut self, label: &str, text: impl Display) {
        self.flush();
        // With standard error closed too, the exit code is all that is left.
        let _ = writeln!(io::stderr(), "{label}: {}", printable(&text.to_string()));
    }

    pub(super) fn problem(&mut self, problem: &Problem) -> Exit {
        if self.json {
            let mut object = serde_json::json!({ "error": problem.to_string() });
            if let Some(file) = &problem.file {
                object["file"] = file.as_str().into();
            }
            self.json_line(&object);
        }
        self.remark("error", problem);
        if problem.is_finding() { Exit::Finding } else { Exit::CouldNotRun }
    }

    pub(super) fn flush(&mut self) {
        if self.is_open() {
            self.failure = self.out.flush().err();
        }
    }

    pub(super) fn finish(mut self, done: CliResult) -> u8 {
        let mut exit = done.unwrap_or_else(|problem| self.problem(&problem));
        self.flush();
        // `| head` is no failure, but a full disk is.
        if let Some(error) =
            self.failure.as_ref().filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            self.remark("error", format!("standard output: {error}"));
            exit = exit.max(Exit::CouldNotRun);
        }
        match exit {
            Exit::Fine => 0,
            Exit::Finding => 1,
            Exit::CouldNotRun if self.is_for_git => GIT_SKIP,
            Exit::CouldNotRun => 2,
            Exit::CutShort => 3,
        }
    }

    fn styled(&mut self, style: Style, text: &str) {
        self.verbatim(&format!("{style}{}{style:#}\n", printable(text)));
    }
}

/// One word for a POSIX shell, which no program can take for a flag.
pub(super) fn quoted(word: &str) -> String {
    let word = if word.starts_with('-') { format!("./{word}") } else { word.to_owned() };
    shlex::try_quote(&word).map_or_else(|_| "''".to_owned(), Into::into)
}

/// Drawn on standard error, and only if that is a terminal.
pub(super) fn progress_bar(length: u64, label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent}% {msg}")
        .expect("the template is valid");
    let bar = ProgressBar::new(length).with_style(style).with_prefix(printable(label));
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

/// Like [`progress_bar`], for work whose end is not known.
pub(super) fn spinner(label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {spinner} {elapsed} {wide_msg}");
    progress_bar(0, label).with_style(style.expect("the template is valid"))
}

/// Such as `1 tick` or `2 ticks`.
pub(super) fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
