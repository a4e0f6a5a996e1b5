//! Workers that misbehave.
#![cfg(unix)]

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::workshop::{PROGRAM, Workshop};

const HELLO: &str = r#"{"reenact_worker":1,"build":{"version":"0","target":"x"},"games":[{"name":"raid","rules_version":1}]}"#;
/// Starts a process that would stay for an hour, and notes its id.
const STRAGGLER: &str = "sleep 3600 >/dev/null 2>&1 & echo $! > pid.new; mv pid.new pid";

fn with_script(script: &str) -> Workshop {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[]);
    std::fs::write(shop.path("worker.sh"), format!("{STRAGGLER}\n{script}")).unwrap();
    shop
}

#[track_caller]
fn assert_no_process_is_left(shop: &Workshop) {
    let pid = std::fs::read_to_string(shop.path("pid")).unwrap();
    let is_gone = |_| {
        std::thread::sleep(Duration::from_millis(10));
        let state =
            Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
        // A zombie is only waiting for init to notice it.
        matches!(state.trim_ascii().first(), None | Some(b'Z'))
    };
    assert!((0..1000).any(is_gone));
}

#[test]
fn each_failure_has_its_own_error_and_leaves_no_process() {
    for (script, timeout, cause) in [
        ("exit 7".to_owned(), "60", "ended without an answer (exit status: 7)"),
        (format!("echo '{HELLO}'; read request; kill -s KILL $$"), "60", "ended without an answer"),
        ("sleep 3600".to_owned(), "1", "did not answer within 1s"),
        (format!("echo '{HELLO}'; sleep 3600"), "1", "did not answer within 1s"),
        (
            r"printf 'Welcome to \033[2Jhost\n'".to_owned(),
            "60",
            r"printed `Welcome to \u001b[2Jhost`",
        ),
        ("yes | tr -d '\\n'".to_owned(), "60", "printed `yyyy"),
        (format!("echo '{HELLO}'; yes '{{}}'"), "60", "lacks the hash"),
        (
            r#"echo '{"reenact_worker":99}'"#.to_owned(),
            "60",
            "protocol version 99 and this build speaks 1",
        ),
        (
            format!("echo '{}'", HELLO.replace("raid", "chess")),
            "60",
            "does not have the game `raid`",
        ),
    ] {
        let shop = with_script(&script);
        let ran = shop
            .text("", &["bisect", "a.replay", "--against", "sh worker.sh", "--timeout", timeout]);
        assert!(
            ran.code == 2 && ran.err.contains(cause) && ran.out.is_empty(),
            "{script}: {}",
            ran.err
        );
        assert_no_process_is_left(&shop);
    }
}

#[test]
fn a_worker_that_answers_leaves_no_process_either() {
    let shop = with_script(&format!("exec '{PROGRAM}' worker"));
    shop.run("", &["bisect", "a.replay", "--against", "sh worker.sh"]).is_clean();
    assert_no_process_is_left(&shop);
}

#[test]
fn killing_the_bisect_ends_its_worker() {
    let shop = with_script("sleep 3600");
    let mut bisect = shop
        .command("", &["bisect", "a.replay", "--against", "sh worker.sh"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !shop.path("pid").exists() {
        assert!(bisect.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    bisect.kill().unwrap();
    bisect.wait().unwrap();
    assert_no_process_is_left(&shop);
}
