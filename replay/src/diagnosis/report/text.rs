//! A report as lines for people.

use std::fmt;

use super::{CheckResult, Guessed, Report};
use crate::diff::MAX_PRINTED;
use crate::encoding::Value;

const MAX_VALUE_CHARS: usize = 160;

/// What a line is, for choosing its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Verdict,
    Plain,
    Left,
    Right,
    Heading,
}

/// Escapes whatever could move the cursor, start a new line or reorder text on a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders || matches!(c, '\u{fffe}' | '\u{ffff}') {
            // This form is also JSON's, so a JSON line can pass through here unharmed.
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

pub(crate) fn clipped(text: String) -> String {
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

pub(crate) fn shown(value: Option<&Value>) -> String {
    value.map_or("(absent)".to_owned(), |value| clipped(value.to_string()))
}

fn shown_path(path: &str) -> &str {
    if path.is_empty() { "(the whole)" } else { path }
}

impl Report {
    /// The verdict, the evidence and the notes. The text is not yet [`printable`].
    pub(crate) fn lines(&self) -> Vec<(Tone, String)> {
        let mut lines = vec![(Tone::Verdict, format!("{}: {}", self.verdict, self.summary))];
        let mut section = |body: Vec<(Tone, String)>| {
            if !body.is_empty() {
                lines.push((Tone::Plain, String::new()));
                lines.extend(body.into_iter().map(|(tone, line)| (tone, format!("  {line}"))));
            }
        };
        section(self.field_lines());
        let counts = self
            .counts
            .iter()
            .take(MAX_PRINTED)
            .map(|(field, count)| format!("{count} in {}", shown_path(field)));
        let more = if self.counts.len() > MAX_PRINTED { ", and more fields" } else { "" };
        let counts = format!("differences: {}{more}", Vec::from_iter(counts).join(", "));
        section(Vec::from_iter((!self.counts.is_empty()).then_some((Tone::Plain, counts))));
        section(self.difference_lines());
        section(self.command_lines());
        if self.commands.is_none() {
            section(self.unified_lines());
        }
        let guesses = self.rollback.iter().flat_map(|it| &it.guesses).take(MAX_PRINTED);
        let guess = |it: &Guessed| {
            format!(
                "guessed for tick {}: {}",
                it.tick,
                shown(Some(&Value::List(it.commands.clone())))
            )
        };
        section(guesses.map(|it| (Tone::Plain, guess(it))).collect());
        section(self.check_lines());
        section(self.notes.iter().map(|note| (Tone::Plain, note.clone())).collect());
        if let Some((blame, sides)) = self.blame.as_ref().zip(self.sides.as_ref()) {
            for (write, side) in [&blame.left, &blame.right].into_iter().zip(sides) {
                section(
                    write
                        .as_ref()
                        .map_or(Vec::new(), |it| it.lines(&format!("{side}: {} ", blame.path))),
                );
            }
        }
        lines
    }

    fn field_lines(&self) -> Vec<(Tone, String)> {
        let Some(tick) = self.fields_tick else { return Vec::new() };
        let mut lines = vec![(Tone::Heading, format!("fields that differ at tick {tick}"))];
        lines.extend(
            self.fields
                .iter()
                .take(MAX_PRINTED)
                .map(|path| (Tone::Plain, shown_path(path).to_owned())),
        );
        let more = self.fields.len().saturating_sub(MAX_PRINTED);
        lines.extend((more > 0).then(|| (Tone::Plain, format!("and {more} more"))));
        lines
    }

    fn difference_lines(&self) -> Vec<(Tone, String)> {
        let Some([left, right]) = self.sides.as_ref().filter(|_| !self.differences.is_empty())
        else {
            return Vec::new();
        };
        let when = match (self.differences_tick, &self.stage) {
            (Some(tick), _) => format!(" at tick {tick}"),
            (None, Some(stage)) => format!(" after stage `{stage}`"),
            (None, None) => String::new(),
        };
        let mut lines = vec![(Tone::Heading, format!("{left} | {right}{when}"))];
        for difference in self.differences.iter().take(MAX_PRINTED) {
            let (left, right) = (shown(difference.left.as_ref()), shown(difference.right.as_ref()));
            let note = difference.note.as_ref().map_or(String::new(), |note| format!("  ({note})"));
            let path = shown_path(&difference.path);
            lines.push((Tone::Plain, format!("{path}: {left} | {right}{note}")));
        }
        let more = self.differences.len().saturating_sub(MAX_PRINTED) + self.more_differences;
        if more > 0 {
            lines.push((Tone::Plain, format!("and {more} more")));
        }
        lines
    }

    fn command_lines(&self) -> Vec<(Tone, String)> {
        let Some(pair) = &self.commands else { return Vec::new() };
        let mut lines = Vec::new();
        for (tone, name, own, other) in [
            (Tone::Left, "- left ", &pair.left, &pair.right),
            (Tone::Right, "+ right", &pair.right, &pair.left),
        ] {
            let unmatched = own.iter().take(4096).filter(|command| !other.contains(command));
            lines.extend(
                unmatched
                    .take(MAX_PRINTED)
                    .map(|command| (tone, format!("{name} {}", shown(Some(command))))),
            );
        }
        lines
    }

    fn unified_lines(&self) -> Vec<(Tone, String)> {
        let unified = self.diff.unified();
        let Some([left, right]) = self.sides.as_ref().filter(|_| !unified.is_empty()) else {
            return Vec::new();
        };
        let body = unified.iter().map(|line| {
            let tone = match line.chars().next() {
                Some('-') => Tone::Left,
                Some('+') => Tone::Right,
                Some('@') => Tone::Heading,
                _ => Tone::Plain,
            };
            (tone, clipped(line.clone()))
        });
        let head = [(Tone::Left, format!("--- {left}")), (Tone::Right, format!("+++ {right}"))];
        head.into_iter().chain(body).collect()
    }

    fn check_lines(&self) -> Vec<(Tone, String)> {
        let lines = self.checks.iter().map(|check| {
            let (tone, result) = match check.result {
                CheckResult::Passed => (Tone::Plain, "passed"),
                CheckResult::Failed => (Tone::Heading, "FAILED"),
                CheckResult::NotRun => (Tone::Plain, "not run"),
            };
            (tone, format!("{result:<8} {:<14} {}", check.name, check.detail))
        });
        lines.collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.lines().iter().map(|(_, line)| printable(line)).collect();
        f.write_str(&lines.join("\n"))
    }
}
