//! The sentences in which a game says what happened.

use std::fmt::Display;

use serde::Serialize;

use crate::game::Game;

/// A game that puts its events into words, for the viewer's log and its units' histories.
/// [`Kit::with_narration`](crate::Kit::with_narration) turns it on.
///
/// Both methods are called once the tick has ended. Whatever they say nothing of is shown as JSON.
pub trait Narrate: Game {
    /// Says what an event of the tick was.
    fn narrate(&self, event: &Self::Event, context: &EventContext<'_, Self>, log: &mut Log);

    /// Says in one line what a command of the tick asked for. It may have been refused, so its ids
    /// may name nothing.
    fn narrate_command(&self, command: &Self::Command, log: &mut Log) {
        let _ = (command, log);
    }
}

/// The rest of the tick that an event is from.
#[non_exhaustive]
pub struct EventContext<'a, G: Game> {
    /// The commands that the step took.
    pub commands: &'a [G::Command],
    /// The tick's events before this one.
    pub before: &'a [G::Event],
    /// Those after it.
    pub after: &'a [G::Event],
}

/// What a line is about. Readers filter by it, and a log that is too long for its page gives up
/// whole topics, the last large one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    /// The end of the rows that it is [`on`](LogLine::on).
    Death,
    /// A command that was not carried out, and why.
    Refusal,
    /// A command. Only [`Narrate::narrate_command`] says these.
    Command,
    /// An attack that landed or missed, or healing.
    Blow,
    /// The choice or the loss of a target.
    Target,
    /// Anything else of note.
    Other,
    /// What happens all the time, and is hidden until a reader asks for it.
    Detail,
}

impl Topic {
    pub(crate) const ALL: [Self; 7] = [
        Self::Death,
        Self::Refusal,
        Self::Command,
        Self::Blow,
        Self::Target,
        Self::Other,
        Self::Detail,
    ];
}

#[derive(Debug)]
pub(crate) struct Sentence {
    pub(crate) topic: Topic,
    pub(crate) text: String,
    pub(crate) by: Vec<String>,
    pub(crate) on: Vec<String>,
}

/// What [`Narrate`] writes to: the lines of one tick.
#[derive(Debug, Default)]
pub struct Log {
    /// The nth with [`Topic::Command`] is about the tick's nth command.
    pub(crate) lines: Vec<Sentence>,
    /// By topic. Lines that will not be kept stay empty, which saves formatting them.
    pub(crate) muted: [bool; Topic::ALL.len()],
}

impl Log {
    /// Adds a line. Where it holds the [`label`](crate::Figure::label) of one of its rows, up to any
    /// bracket in that, those words become a link.
    pub fn say(&mut self, topic: Topic, sentence: impl Display) -> LogLine<'_> {
        let is_kept = !self.muted[topic as usize];
        let text = if is_kept { sentence.to_string() } else { String::new() };
        self.lines.push(Sentence { topic, text, by: Vec::new(), on: Vec::new() });
        LogLine(self.lines.last_mut().filter(|_| is_kept))
    }
}

/// A line that has just been said, and can be tied to rows of the state. It is then part of their
/// histories. A row is an [`Entity`](crate::Entity), or a path such as `armies[2].units[17]`.
#[derive(Debug)]
pub struct LogLine<'a>(Option<&'a mut Sentence>);

impl LogLine<'_> {
    /// Adds those who did it, such as an attacker or a killer.
    pub fn by(mut self, rows: impl IntoIterator<Item: Display>) -> Self {
        if let Some(line) = &mut self.0 {
            line.by.extend(rows.into_iter().map(|row| row.to_string()));
        }
        self
    }

    /// Adds those to whom it was done, such as a victim.
    pub fn on(mut self, rows: impl IntoIterator<Item: Display>) -> Self {
        if let Some(line) = &mut self.0 {
            line.on.extend(rows.into_iter().map(|row| row.to_string()));
        }
        self
    }
}
