//! Gives every command and event of a tick its line, in the game's words if it has any.

use serde::Serialize;

use crate::encoding::Packed;
use crate::game::{EventContext, Game, Log, Narrate, Topic};

pub(super) struct Narration<G: Game> {
    event: fn(&G, &G::Event, &EventContext<'_, G>, &mut Log),
    command: fn(&G, &G::Command, &mut Log),
}

impl<G: Game> Narration<G> {
    pub(super) fn wordless() -> Self {
        Self { event: |_, _, _, _| {}, command: |_, _, _| {} }
    }

    pub(super) fn of_game() -> Self
    where
        G: Narrate,
    {
        Self { event: G::narrate, command: G::narrate_command }
    }

    /// `refusals` are the places in `events` of those that refuse a command.
    pub(super) fn tell(
        &self,
        game: &G,
        commands: &[G::Command],
        (events, refusals): (&[G::Event], &[usize]),
        log: &mut Log,
    ) {
        for command in commands {
            let start = log.lines.len();
            (self.command)(game, command, log);
            // An empty line holds the command's place, and whoever reads the log fills it.
            log.say(Topic::Command, "");
            log.lines.truncate(start + 1);
            log.lines[start].topic = Topic::Command;
        }
        for (index, event) in events.iter().enumerate() {
            let (start, before, after) = (log.lines.len(), &events[..index], &events[index + 1..]);
            (self.event)(game, event, &EventContext { commands, before, after }, log);
            if log.lines.len() > start {
                continue;
            }
            match refusals.binary_search(&index) {
                // A step does not say which command it refuses, unless that is all of them.
                Ok(nth) if refusals.len() == commands.len() => log.say(
                    Topic::Refusal,
                    format_args!("{} is refused: {}", Json(&commands[nth]), Json(event)),
                ),
                Ok(_) => log.say(
                    Topic::Refusal,
                    format_args!("A command of this tick is refused: {}", Json(event)),
                ),
                Err(_) => log.say(Topic::Other, Json(event)),
            };
        }
    }
}

struct Json<'a, T>(&'a T);

impl<T: Serialize> std::fmt::Display for Json<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Packing also takes what JSON has no form for, such as a map with tuples for keys.
        let packed = || Packed::new("event", self.0)?.value().map(|value| value.to_string());
        let text = serde_json::to_string(self.0).or_else(|_| packed());
        f.write_str(&text.unwrap_or_else(|error| error.to_string()))
    }
}
