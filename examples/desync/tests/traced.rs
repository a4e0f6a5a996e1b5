//! The command that the README and `docs/desyncs.md` show prints the reports that they show.

const COMMAND: &str = "$ cargo run -q --manifest-path examples/Cargo.toml -p desync\n";

/// Leaves out what the bug makes different in every run: which creeps are hit, and in which run.
fn without_chance(report: &str) -> String {
    let is_varying =
        |line: &str| ["creeps[", "id: ", "health: "].iter().any(|it| line.contains(it));
    let line = |line: &str| match line.split_once(" at ") {
        _ if !is_varying(line) => line.to_owned(),
        Some((write, place)) => {
            let write = write.replace(char::is_numeric, "").replace("another run", "one run");
            format!("{write} at {place}")
        }
        None => line.replace(char::is_numeric, ""),
    };
    // This note comes only if the runs under the debugger hit other creeps than the first two did.
    let lines = report.lines().filter(|line| !line.contains("Played twice more"));
    lines.map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_reports_in_the_docs_are_what_the_example_prints() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_desync"));
    let output =
        command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).output().unwrap();
    let printed = without_chance(&String::from_utf8(output.stdout).unwrap());
    for page in [include_str!("../../../README.md"), include_str!("../../../docs/desyncs.md")] {
        let (_, shown) = page.split_once(COMMAND).expect("the page shows the command");
        let mut rest = &*printed;
        for part in without_chance(shown.split("```").next().unwrap()).split('…').map(str::trim) {
            let found = rest.split_once(part);
            rest = found.unwrap_or_else(|| panic!("no {part:?} in:\n{printed}")).1;
        }
    }
}

#[test]
fn the_faulty_line_in_the_docs_is_the_examples() {
    let page = include_str!("../../../docs/desyncs.md");
    let quoted = page.lines().find(|line| line.contains("by_id.into_values()")).unwrap();
    assert!(include_str!("../src/game.rs").contains(quoted));
}
