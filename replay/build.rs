//! Compiles the small library with which `audit` plays a match on other dates.

use std::env::{var, var_os};
use std::path::PathBuf;
use std::process::Command;

const SOURCE: &str = "src/simulation/worker/other_dates/calendar.rs";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let library = PathBuf::from(var_os("OUT_DIR").ok_or("no OUT_DIR")?).join("calendar.so");
    // An empty library makes `audit` list that check as not run.
    std::fs::write(&library, [])?;
    let is_wanted = var_os("CARGO_FEATURE_HARNESS").is_some()
        && var("TARGET")?.ends_with("-linux-gnu")
        && var("CARGO_CFG_TARGET_POINTER_WIDTH")? == "64";
    if !is_wanted {
        return Ok(());
    }
    let mut rustc = Command::new(var("RUSTC")?);
    rustc.args([SOURCE, "--edition=2024", "--crate-type=cdylib", "--target", &var("TARGET")?]);
    rustc.args(["-O", "-Cpanic=abort", "-Cstrip=symbols", "-o"]).arg(&library);
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    // `cargo check` for another CPU needs no linker, so it must not fail for want of one.
    if !rustc.status()?.success() {
        std::fs::write(&library, [])?;
        println!("cargo::warning=`audit` will not have its check `other-dates` in this build");
    }
    Ok(())
}
