//! `balance` itself. Whether the fixtures hold is each game's test.

use serde_json::json;

use crate::folder::{Folder, scenario_text};

fn expecting(table: &str) -> Folder {
    let (folder, text) = (Folder::new(), scenario_text("spears-hold-cavalry"));
    folder.write(
        "a.toml",
        format!("{}[expect]\n{table}", &text[..text.find("\n[expect]").unwrap() + 1]),
    );
    folder
}

#[test]
fn a_missed_expectation_is_a_finding() {
    let folder = expecting("winner = \"Horse\"\nwin_rate = [0.9, 1]");
    let table = folder.run("balance a.toml --seeds 3 --json").json(1);
    assert_eq!(
        [&table["passed"], &table["winner"], &table["matches"]],
        [&json!(false), &json!("horse"), &json!(6)]
    );
    assert!(folder.run("balance a.toml --seeds 3").out.contains("record a.toml --seed "));
}

#[test]
fn any_of_its_matches_can_be_recorded() {
    let folder = expecting("winner = \"foot\"");
    let table = folder.run("balance a.toml --seeds 2 --matches --json").json(0);
    let results = table["results"].as_array().unwrap();
    assert_eq!(results.iter().filter(|one| one["swapped"] == true).count(), 2);
    for one in results {
        let swap = if one["swapped"] == true { " --swap-sides" } else { "" };
        let recorded =
            folder.record(&format!("a.toml -o a.replay --force --seed {}{swap}", one["seed"]));
        assert_eq!(
            [&recorded["ticks"], &recorded["outcome"]["winner"]],
            [&one["ticks"], &one["winner"]]
        );
    }
}

#[test]
fn running_out_of_time_is_counted_and_can_miss() {
    let folder = expecting("max_timeout_rate = 0.5");
    folder.write(
        "a.toml",
        String::from_utf8(folder.read("a.toml")).unwrap().replace("seconds = 120", "seconds = 1"),
    );
    assert_eq!(folder.run("balance a.toml --seeds 8 --json").json(1)["timeout_rate"], 1.0);
}

#[test]
fn a_wrong_expectation_is_an_error_with_its_line() {
    expecting("winner = \"fot\"")
        .run("balance a.toml")
        .is_error(&["a.toml:", "did you mean `foot`"]);
    expecting("win_rate = [60, 100]").run("balance a.toml").is_error(&["a.toml:", "from 0 to 1"]);
    Folder::new().run("balance hunt").is_error(&["only one side"]);
}

/// `mud-duel` is a mirror match. With seeds counted from `seed`, it starts with `seeds` of them.
fn mirror(seed: u32, seeds: u32) -> Folder {
    let (folder, text) = (Folder::new(), scenario_text("mud-duel"));
    let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with("seed")).collect();
    folder.write(
        "a.toml",
        format!("seed = {seed}\n{}\nseeds = {seeds}\nfrom_either_end = true", lines.join("\n")),
    );
    folder
}

#[test]
fn a_miss_needs_evidence() {
    let mut unsure = 0;
    for seed in (0..8).map(|start| start * 1000) {
        let folder = mirror(seed, 8);
        let fixed = folder.run("balance a.toml --seeds 8");
        assert!(fixed.out.contains("95% interval"), "{}", fixed.out);
        if fixed.code != 0 {
            assert!(fixed.code == 2 && fixed.out.contains("8 seeds are too few"), "{}", fixed.out);
            unsure += 1;
        }
        let table = folder.run("balance a.toml --json").json(0);
        assert_eq!(table["seeds"].as_u64().unwrap() > 8, fixed.code != 0);
        let bound = |end: usize| table["win_rate_interval"][end].as_f64().unwrap();
        assert!((bound(0)..bound(1)).contains(&table["win_rate"].as_f64().unwrap()));
    }
    assert!(unsure > 0);
}
