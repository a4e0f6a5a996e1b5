//! No command loses a file or leaves half of one.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use crate::folder::Folder;

fn with_a_replay() -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    folder.record("hunt -o a.replay --ticks 400");
    let bytes = folder.read("a.replay");
    (folder, bytes)
}

/// A recording that has played some ticks, and waits for more commands.
fn waiting_recording(folder: &Folder, output: &str) -> Child {
    let record = Command::new(env!("CARGO_BIN_EXE_reenact"))
        .args(["record", "hunt", "--ticks", "9000", "--commands", "-", "--force", "-o", output])
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    // More than any pipe and buffer hold, so the write ends only once the first ticks are played.
    for tick in 1..=500 {
        let order = r#"{"owner": 0, "order": {"stop": {"units": [0]}}}"#;
        let line = format!("{:2000}{{\"tick\": {tick}, \"command\": {order}}}\n", "");
        record.stdin.as_ref().unwrap().write_all(line.as_bytes()).unwrap();
    }
    record
}

fn interrupt(mut child: Child) {
    let input = child.stdin.take();
    Command::new("sh").args(["-c", &format!("kill -s TERM {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    drop(input);
}

#[test]
fn an_interrupted_recording_keeps_the_old_file_or_leaves_a_readable_new_one() {
    let (folder, old) = with_a_replay();
    interrupt(waiting_recording(&folder, "a.replay"));
    assert_eq!(folder.read("a.replay"), old);
    assert_eq!(folder.names(), ["a.replay"]);

    interrupt(waiting_recording(&folder, "new.replay"));
    assert!(folder.run("verify new.replay --json").json(3)["ticks"].as_u64().unwrap() > 200);
}

#[test]
fn of_two_recordings_at_once_the_last_stands_whole() {
    for output in ["a.replay", "new.replay"] {
        let (folder, _) = with_a_replay();
        let mut slow = waiting_recording(&folder, output);
        folder.record(&format!("border-clash --ticks 900 --force -o {output}"));
        assert!(slow.wait().unwrap().success());
        assert_eq!(folder.run(&format!("verify {output}")).code, 0);
    }
}

#[test]
fn a_full_disk_spoils_no_old_file_and_leaves_no_partial_one() {
    let (folder, old) = with_a_replay();
    for name in ["old.html", "old.xml"] {
        folder.write(name, "precious");
    }
    let many = ["a.replay"; 20].join(" ");
    for command in [
        "record border-clash --ticks 900 --force -o a.replay".to_owned(),
        "view a.replay --force -o old.html".to_owned(),
        "view a.replay -o new.html".to_owned(),
        format!("verify {many} --force --junit old.xml"),
        format!("verify {many} --junit new.xml"),
    ] {
        folder
            .shell(&format!("trap '' XFSZ; ulimit -f 1; reenact {command}"))
            .is_error(&["too large"]);
        assert_eq!(folder.names(), ["a.replay", "old.html", "old.xml"], "{command}");
        assert_eq!(folder.read("a.replay"), old);
        assert_eq!([folder.read("old.html"), folder.read("old.xml")], [b"precious"; 2]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_place_that_cannot_be_written_is_refused_before_any_work() {
    let (folder, _) = with_a_replay();
    let ran = folder.run("verify a.replay --junit /proc/report.xml");
    ran.is_error(&["/proc/report.xml"]);
    assert_eq!(ran.out, "");
    folder.run("fuzz --game mud --cases 1 -o /proc/finds").is_error(&["/proc/finds"]);
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    let (folder, _) = with_a_replay();
    let ran = folder.shell(
        "umask 022; chmod 640 a.replay; ln -s a.replay link.replay; \
         reenact record hunt --ticks 7 --force -o link.replay >&2; \
         reenact view a.replay -o a.html >&2; ls -l a.html a.replay link.replay | cut -c 1-10",
    );
    assert!(ran.out.starts_with("-rw-r--r--\n-rw-r-----\nl"), "{}", ran.out);
    assert_eq!(folder.run("info a.replay --json").json(0)["ticks"], 7);
}

#[test]
fn a_report_or_a_page_never_replaces_a_replay() {
    let (folder, old) = with_a_replay();
    for name in ["b.replay", "renamed.bin"] {
        folder.write(name, &old);
        for command in ["verify a.replay --force --junit", "view a.replay --force -o"] {
            folder.run(&format!("{command} {name}")).is_error(&[name, "replay"]);
            assert_eq!(folder.read(name), old);
        }
    }
}

#[test]
fn no_output_replaces_standard_input() {
    let (folder, _) = with_a_replay();
    let commands = folder.run("export a.replay").out;
    folder.write("c.jsonl", &commands);
    for command in ["record hunt --commands - -o", "view a.replay -o", "verify a.replay --junit"] {
        folder.shell(&format!("reenact {command} c.jsonl --force < c.jsonl")).is_error(&["input"]);
        assert_eq!(folder.read("c.jsonl"), commands.as_bytes());
    }
}

#[test]
fn an_output_may_be_standard_output() {
    let (folder, _) = with_a_replay();
    let ran = folder.shell("reenact view a.replay --force -o /dev/stdout 2> log");
    assert!(ran.code == 0 && ran.out.contains("</html>") && folder.read("log").is_empty());
}

#[test]
fn a_second_run_replaces_its_own_junit_report() {
    let (folder, old) = with_a_replay();
    let report = || String::from_utf8(folder.read("report.xml")).unwrap();
    assert_eq!(folder.run("verify . --junit report.xml").code, 0);
    assert!(report().contains(r#"errors="0""#) && report().contains(" time=\""), "{}", report());
    folder.write("a.replay", &old[..old.len() - 1]);
    assert_eq!(folder.run("verify . --junit report.xml").code, 3);
    assert!(report().contains(r#"errors="1""#), "{}", report());
}

#[test]
fn what_is_no_replay_does_not_spoil_a_folder() {
    let (folder, _) = with_a_replay();
    folder.write("._a.replay", b"\0\x05\x16\x07\0\x02\0\0Mac OS X");
    folder
        .shell("ln -s nowhere notes.txt; ln -s nowhere .#a.replay; ln -s . loop; ln -s self self");
    assert_eq!(folder.run("verify . --json").json(0)["verdict"], "in-sync");
    folder.shell("ln -s nowhere lost.replay");
    folder.run("verify .").is_error(&["lost.replay"]);
}
