//! Builds the scenarios in `corpus/scenarios/` into the binary.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=corpus/scenarios");
    let mut files: Vec<PathBuf> = fs::read_dir("corpus/scenarios")?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();
    let mut list = String::from("&[\n");
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        list += &format!("({name:?}, {:?}),\n", fs::read_to_string(&file)?);
    }
    let out_dir = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&out_dir).join("stock_scenarios.rs"), list + "]")
}
