//! A folder in which builds of the game are run.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_desync-kinds");

pub struct Workshop(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }

    /// Asserts the exit code, and that the JSON has each of these keys with these values.
    #[track_caller]
    pub fn is(&self, code: i32, expected: Value) -> Value {
        let found = self.json();
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(
                found.pointer(&format!("/{key}")).unwrap_or(&Value::Null),
                value,
                "`{key}` of {found:#}"
            );
        }
        assert_eq!(self.code, code, "{found:#}");
        found
    }

    #[track_caller]
    pub fn is_clean(&self) {
        self.is(0, json!({"verdict": "in-sync", "tick": null, "differences": null}));
    }
}

impl Workshop {
    pub fn new() -> Self {
        Self::of_size(64, 400)
    }

    pub fn of_size(units: u32, ticks: u32) -> Self {
        let workshop = Self(tempfile::tempdir().unwrap());
        std::fs::write(workshop.path("raid.toml"), format!("units = {units}\nticks = {ticks}"))
            .unwrap();
        workshop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, fault: &str, args: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(args).env("FAULT", fault).current_dir(self.0.path());
        command
    }

    pub fn text(&self, fault: &str, args: &[&str]) -> Ran {
        let output = self.command(fault, args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn run(&self, fault: &str, args: &[&str]) -> Ran {
        self.text(fault, &[args, &["--json"]].concat())
    }

    pub fn record(&self, fault: &str, file: &str, commands: &[(u32, Value)]) -> Ran {
        let lines: Vec<String> = commands
            .iter()
            .map(|(tick, command)| json!({"tick": tick, "command": command}).to_string())
            .collect();
        std::fs::write(self.path("commands.jsonl"), lines.join("\n")).unwrap();
        self.run(
            fault,
            &["record", "raid.toml", "--commands", "commands.jsonl", "-o", file, "--force"],
        )
    }

    /// The sound build against one with `fault`.
    pub fn against(&self, fault: &str, file: &str, more: &[&str]) -> Ran {
        let other = format!("FAULT={fault} '{PROGRAM}'");
        self.run("", &[&["bisect", file, "--against", &other], more].concat())
    }
}
