//! The code in the docs is code that compiles, and their links lead somewhere.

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
