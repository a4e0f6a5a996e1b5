//! How the binary behaves in a terminal and in a pipe.

use std::process::{Command, Stdio};

use crate::folder::{Folder, scenario_text};

#[test]
fn every_command_has_an_example_in_its_help() {
    let folder = Folder::new();
    let help = folder.run("--help").out;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() > 12);
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(
            folder.run(&format!("{command} --help")).out.contains("Examples:\n  reenact "),
            "{command}"
        );
    }
    assert!(folder.run("completions bash").out.contains("--current-content"));
}

#[test]
fn stock_scenarios_are_listed_and_printed() {
    let folder = Folder::new();
    let listed = folder.run("scenarios --json").lines(0);
    assert!(listed.iter().all(|line| !line["about"].as_str().unwrap().is_empty()));
    assert!(listed.iter().any(|line| line["name"] == "hunt" && line["game"] == "battle"));
    assert_eq!(folder.run("scenarios Hunt").out, scenario_text("hunt"));
}

#[test]
fn text_from_a_file_stays_text() {
    let folder = Folder::new();
    let hostile = "a\u{1b}[2J\u{9b}\u{202e}\nin-sync <b>&";
    let recorded = folder.run_with(
        "",
        &[
            "record",
            "hunt",
            "-o",
            "a.replay",
            "--ticks",
            "1",
            "--label",
            &format!("peer={hostile}"),
        ],
    );
    assert_eq!(recorded.code, 0);
    assert!(
        folder
            .run("info a.replay")
            .out
            .contains(r"peer = a\u001b[2J\u009b\u202e\u000ain-sync <b>&")
    );
    let json = folder.run("info a.replay --json");
    assert!(json.out.is_ascii());
    assert_eq!(json.json(0)["labels"]["peer"], hostile);
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_one_word_in_a_suggested_command_and_text_in_xml() {
    let (folder, name) = (Folder::new(), "<a> & $(b)\".replay");
    folder.record("hunt -o a.replay --ticks 1");
    folder.write(name, [folder.read("a.replay"), vec![0]].concat());
    let ran = folder.run_with("", &["verify", name, "--junit", "report.xml"]);
    assert!(ran.out.ends_with(&format!(" info '{name}'\n")), "{}", ran.out);
    assert!(
        String::from_utf8(folder.read("report.xml"))
            .unwrap()
            .contains("&lt;a&gt; &amp; $(b)&quot;.replay")
    );
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let folder = Folder::new();
    folder.record("hunt -o a.replay --ticks 1");
    let coloured = |variables: &[(&str, &str)]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
        command
            .arg("verify")
            .arg(folder.path("a.replay"))
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        command.envs(variables.iter().copied()).output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::new();
    folder.record("hunt -o a.replay");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
    let output = command
        .args(["export", "--hashes"])
        .arg(folder.path("a.replay"))
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    Folder::new().run("record hunt -o /dev/full --force").is_error(&["/dev/full", "No space"]);
}
