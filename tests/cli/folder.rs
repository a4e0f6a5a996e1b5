//! An empty folder to run the binary in.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// Standard output as JSON Lines, after checking the exit code.
    #[track_caller]
    pub fn lines(&self, code: i32) -> Vec<Value> {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        let [only] = <[Value; 1]>::try_from(self.lines(code)).unwrap();
        only
    }

    #[track_caller]
    pub fn is_error(&self, parts: &[&str]) {
        assert!(
            self.code == 2 && parts.iter().all(|part| self.err.contains(part)),
            "{}: {}",
            self.code,
            self.err
        );
    }
}

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn scenario_text(name: &str) -> String {
    std::fs::read_to_string(project(&format!("corpus/scenarios/{name}.toml"))).unwrap()
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Runs the binary with `line` split at spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.pipe("", line)
    }

    pub fn pipe(&self, input: impl Into<Vec<u8>>, line: &str) -> Ran {
        self.run_with(input, &line.split(' ').collect::<Vec<_>>())
    }

    pub fn run_with(&self, input: impl Into<Vec<u8>>, args: &[&str]) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
        self.finish(command.args(args).write_stdin(input))
    }

    /// Runs a shell script in which `reenact` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let script = format!(r#"reenact() {{ "$0" "$@"; }}; {script}"#);
        self.finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_reenact")]))
    }

    /// The names of everything in the folder, hidden files included.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn finish(&self, command: &mut Command) -> Ran {
        let output =
            command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// Records, and returns what `--json` printed.
    #[track_caller]
    pub fn record(&self, arguments: &str) -> Value {
        self.run(&format!("record {arguments} --json")).json(0)
    }
}
