//! Puts the data, the styles and the scripts into one file.

/// Each after those that it imports. They share one scope, so their names must not clash.
const SCRIPTS: [&str; 12] = [
    include_str!("page/dom.js"),
    include_str!("page/track.js"),
    include_str!("page/values.js"),
    include_str!("page/frames.js"),
    include_str!("page/match.js"),
    include_str!("page/camera.js"),
    include_str!("page/painter.js"),
    include_str!("page/field.js"),
    include_str!("page/timeline.js"),
    include_str!("page/tree.js"),
    include_str!("page/panel.js"),
    include_str!("page/main.js"),
];

/// The page for `json`, which is the only part of it that holds text from a file.
pub(super) fn assemble(json: &str) -> String {
    // Data cannot hold its own hash, so no file can name the nonce, and pages stay reproducible.
    let nonce = blake3::hash(json.as_bytes()).to_hex();
    let lines = SCRIPTS.iter().flat_map(|script| script.lines());
    let script: Vec<&str> = lines.filter(|line| !line.starts_with("import ")).collect();
    include_str!("page/index.html")
        .replace("{nonce}", &nonce[..32])
        .replace("/* style */", include_str!("page/style.css"))
        .replace("/* script */", &script.join("\n"))
        // Last, so that nothing in it is taken for a placeholder. Only `<` can end its element.
        .replacen("/* data */", &json.replace('<', "\\u003c"), 1)
}
