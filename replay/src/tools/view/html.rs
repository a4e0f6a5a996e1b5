//! Puts the data, the styles and the scripts into one file.

use std::sync::LazyLock;

use super::track::Deflated;

/// Each after those that it imports. They share one scope, so their names must not clash.
const SCRIPTS: &[&str] = &[
    include_str!("page/dom.js"),
    include_str!("page/track.js"),
    include_str!("page/values.js"),
    include_str!("page/states.js"),
    include_str!("page/diff.js"),
    include_str!("page/frames.js"),
    include_str!("page/story.js"),
    include_str!("page/match.js"),
    include_str!("page/camera.js"),
    include_str!("page/follow.js"),
    include_str!("page/pens.js"),
    include_str!("page/badges.js"),
    include_str!("page/painter.js"),
    include_str!("page/field.js"),
    include_str!("page/timeline.js"),
    include_str!("page/plot.js"),
    include_str!("page/tree.js"),
    include_str!("page/log.js"),
    include_str!("page/evidence.js"),
    include_str!("page/panes.js"),
    include_str!("page/panel.js"),
    include_str!("page/address.js"),
    include_str!("page/controls.js"),
    include_str!("page/main.js"),
];

static DEFLATED_SCRIPTS: LazyLock<Deflated> = LazyLock::new(|| {
    Deflated::new(SCRIPTS.iter().map(|script| bare(script)).collect::<String>().as_bytes())
});

/// The page for `json`, which is the only part of it that holds text from a file.
pub(super) fn assemble(json: &str) -> String {
    // Data cannot hold its own hash, so no file can name the nonce, and pages stay reproducible.
    let nonce = blake3::hash(json.as_bytes()).to_hex();
    let frame = bare(include_str!("page/index.html"))
        .replace("{nonce}", &nonce[..32])
        .replace("{style}", &bare(include_str!("page/style.css")))
        .replace("{loader}", &bare(include_str!("page/loader.js")))
        .replace("{scripts}", DEFLATED_SCRIPTS.as_str());
    let (before, after) = frame.split_once("{data}").expect("the page has a place for its data");
    // Only `<` can end the data's element.
    [before, &json.replace('<', "\\u003c"), after].concat()
}

/// A source without its indentation, its imports, and the lines that are only comments.
fn bare(source: &str) -> String {
    let is_comment = |line: &str| {
        let is_whole =
            line.starts_with("/*") && line.find("*/").is_none_or(|at| at + 2 == line.len());
        is_whole || line.starts_with("//") || line.starts_with("* ") || ["*", "*/"].contains(&line)
    };
    let lines = source.lines().map(str::trim_start);
    let code = lines.filter(|it| !it.is_empty() && !it.starts_with("import ") && !is_comment(it));
    code.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}
