//! Installs the library as a user does, and builds C and C++ against it outside the checkout.
//! These need CMake, pkg-config, g++, Box2D, gdb and valgrind.
#![cfg(target_os = "linux")]

mod boxes;
mod globals;
#[path = "../../../../tests/guide/guide.rs"]
mod guide;
mod interface;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// A home folder with `reenact` installed in it, and the examples built in `examples`.
static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let (scratch, home) = (
        Path::new(env!("CARGO_TARGET_TMPDIR")),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-home"),
    );
    let _ = std::fs::remove_dir_all(&home);
    std::fs::create_dir_all(&home).unwrap();
    sh(&home, &format!(
        "cmake -S '{HERE}' -B library -DREENACT_CARGO_PROFILE=dev '-DREENACT_CARGO_TARGET_DIR={}/..' &&
         cmake --build library && cmake --install library --prefix reenact &&
         cmake -S '{HERE}/examples' -B examples -DCMAKE_PREFIX_PATH=$PWD/reenact -DCMAKE_BUILD_TYPE=RelWithDebInfo &&
         cmake --build examples",
        scratch.display()
    ));
    home
});

fn sh(folder: &Path, line: &str) -> String {
    let output = Command::new("sh").args(["-c", line]).current_dir(folder).output().unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "`{line}`:\n{out}{errors}");
    out.into_owned()
}

/// An empty folder, in which the examples are on the path.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn output(&self, line: &str) -> Output {
        let path = format!("{}/examples:{}", HOME.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.0).env("PATH", path);
        command.env("PKG_CONFIG_PATH", HOME.join("reenact/lib/pkgconfig"));
        command.env("LD_LIBRARY_PATH", HOME.join("reenact/lib")).output().unwrap()
    }

    fn run(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(output.status.success(), "`{line}`: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The first line of what it prints with `--json`.
    fn json(&self, line: &str) -> Value {
        let output = self.output(&format!("{line} --json"));
        let first = output.stdout.split(|byte| *byte == b'\n').next().unwrap();
        serde_json::from_slice(first).unwrap_or_else(|_| panic!("`{line}`: {output:?}"))
    }

    fn assert_clean_under_valgrind(&self, line: &str) {
        self.run(&format!("valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite {line}"));
    }
}

fn failed_check(report: &Value) -> &str {
    let failed = report["checks"].as_array().unwrap().iter().find(|it| it["result"] == "failed");
    failed.unwrap_or_else(|| panic!("{report}"))["name"].as_str().unwrap()
}

#[test]
fn the_guide_goes_from_an_empty_folder_to_a_named_desync() {
    let (text, folder) = (include_str!("../../../../docs/c.md"), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("CMakeLists.txt"), guide::blocks(text, "cmake")[0]).unwrap();
    std::fs::write(folder.path().join("main.c"), guide::blocks(text, "c").join("\n")).unwrap();
    guide::follow(guide::blocks(text, "console")[0], folder.path(), |shell| {
        shell.env("HOME", &*HOME);
    });
}
