//! What the evidence leaves open when no experiment shows the cause.

use super::evidence::{Divergence, Source};
use crate::file::Replay;

const MAX_LABELS: usize = 6;

/// Notes that list each possible cause, and what the files say of their builds.
pub(super) fn open_causes(divergence: &Divergence<'_>) -> Vec<String> {
    let mut files: Vec<&Replay> = divergence.recordings().chain(divergence.peer).collect();
    if files.is_empty() {
        files.extend(divergence.sides.iter().map(|side| &side.script().replay));
    }
    if divergence.peer.is_some() && matches!(divergence.sides[0].source, Source::Run(..)) {
        files.reverse();
    }
    let tick = divergence.tick();
    let starting = files.iter().find(|file| file.start_tick() == tick);
    let causes: &[&str] = match starting.map(|file| file.header().restored) {
        Some(false) => &[
            "a recorder that started after the game was changed; start it first, or use `RecordOptions::starting_at`",
            "a setup field that is lost in serialisation, as one with `#[serde(skip)]` is",
            "a local setting or the state of the machine, read by `Game::new`",
        ],
        Some(true) => &[
            "a saved state that lost something on its way to the peer that joined",
            "a tick given to `RecordOptions::starting_at` that is not the state's own",
        ],
        None => &[
            "a local setting or the state of the machine that the step reads: a preference, the locale, the environment, a file or a clock",
            "a command or setup field that is lost in serialisation, as one with `#[serde(skip)]` is",
            "a rollback or a load that did not put everything back",
            "a change to the state from outside the step",
        ],
    };
    let mut notes = vec!["The evidence leaves these causes open:".to_owned()];
    notes.extend(causes.iter().map(|cause| format!("- {cause};")));
    notes.push("- another build, which `bisect --against` would show.".to_owned());
    notes.extend(origins(&files));
    notes
}

/// Labels often name a commit or a peer, which is all that a file knows of its game's build.
fn origins(files: &[&Replay]) -> Vec<String> {
    let facts = |file: &Replay| -> Vec<String> {
        let header = file.header();
        let build = [header.build.target.clone(), format!("reenact {}", header.build.version)];
        let labels = header.labels.iter().take(MAX_LABELS).map(|(key, it)| format!("{key} = {it}"));
        build.into_iter().chain(labels).collect()
    };
    let (first, second) = match files {
        [first, second] => (facts(first), facts(second)),
        _ => {
            return Vec::from_iter(
                files.first().map(|it| format!("It was recorded with: {}.", facts(it).join(", "))),
            );
        }
    };
    let of = |own: &[String], other: &[String], shared: bool| -> Vec<String> {
        own.iter().filter(|fact| other.contains(fact) == shared).cloned().collect()
    };
    let mut notes = Vec::new();
    if let shared @ [_, ..] = &of(&first, &second, true)[..] {
        let is_labelled = files[0]
            .header()
            .labels
            .iter()
            .any(|(key, it)| files[1].header().labels.get(key) == Some(it));
        let inference = if is_labelled {
            " If that identifies the build, both peers ran the same one."
        } else {
            ""
        };
        notes.push(format!("Both were recorded with: {}.{inference}", shared.join(", ")));
    }
    for (own, other, name) in [(&first, &second, "left"), (&second, &first, "right")] {
        if let own @ [_, ..] = &of(own, other, false)[..] {
            notes.push(format!("The {name} file was recorded with: {}.", own.join(", ")));
        }
    }
    notes
}
