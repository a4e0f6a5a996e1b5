//! The code in the docs is code that compiles, their commands work and their links lead somewhere.

use crate::folder::project;

fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

#[test]
fn each_file_in_the_tutorial_is_the_examples() {
    let tutorial = read("docs/your-game.md");
    // The tutorial adds the stage marks in a later step.
    let unmarked = |code: &str| {
        code.lines().filter(|line| !line.contains("step.mark(")).collect::<Vec<_>>().join("\n")
    };
    for file in std::fs::read_dir(project("replay/examples/brawl"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let code = std::fs::read_to_string(&file).unwrap();
        let code = if file.ends_with("main.rs") {
            code[code.find("#[test]").unwrap()..].to_owned()
        } else {
            code
        };
        assert!(unmarked(&tutorial).contains(&unmarked(&code)), "{} has changed", file.display());
    }
}

#[cfg(unix)]
#[test]
fn the_commands_in_the_readme_work() {
    let readme = read("README.md");
    let listed = readme.split("```sh\n").skip(1).flat_map(|it| it.split("```").next());
    let quoted = readme.split('`').filter(|it| it.starts_with("reenact "));
    // That command is what runs this test.
    let commands: Vec<_> =
        listed.flat_map(str::lines).chain(quoted).filter(|&it| it != "cargo test").collect();
    assert!(commands.len() >= 5, "{commands:?}");
    for command in commands {
        let script = command.replace("cargo run --release --", "reenact");
        assert!(!script.contains("cargo"), "this test cannot run `{command}`");
        let ran = crate::folder::Folder::new().shell(&script);
        assert_eq!(ran.code, 0, "`{command}`: {}{}", ran.out, ran.err);
    }
}

#[test]
fn links_lead_to_files() {
    let pages = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut links = 0;
    for page in pages
        .filter(|page| page.extension().is_some_and(|end| end == "md"))
        .chain([project("README.md")])
    {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            if !target.starts_with("http") {
                assert!(
                    page.parent().unwrap().join(target).exists(),
                    "{}: {target}",
                    page.display()
                );
                links += 1;
            }
        }
    }
    assert!(links > 10);
}

/// The modules that a file of the library imports. One that comes through the crate root is named
/// by its item, and so is in no layer.
fn imports(source: &str) -> Vec<&str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    paths
        .map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap())
        .collect()
}

fn rust_files(path: &std::path::Path) -> Vec<std::path::PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter(path.extension().filter(|end| *end == "rs").map(|_| path.to_owned()))
        }
    }
}

#[test]
fn the_table_of_layers_is_true() {
    let page = read("docs/architecture.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| Layer ")).skip(2);
    let layers: Vec<Vec<&str>> = table
        .take_while(|line| line.starts_with('|'))
        .map(|line| line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).collect())
        .collect();
    let modules: Vec<&str> = layers.concat();
    let root = project("replay/src");
    for file in rust_files(&root).iter().filter(|file| !file.ends_with("src/lib.rs")) {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
        let own = modules.iter().position(|module| *module == top.trim_end_matches(".rs"));
        // The table runs from the top down.
        let allowed = &modules[own.unwrap_or_else(|| panic!("`{top}` is in no layer"))..];
        for import in imports(&std::fs::read_to_string(file).unwrap()) {
            assert!(allowed.contains(&import), "{} imports `crate::{import}`", file.display());
        }
    }
}
