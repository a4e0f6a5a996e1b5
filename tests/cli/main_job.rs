//! Record a battle, replay it, look inside, and bisect two recordings.

use serde_json::{Value, json};

use crate::folder::{Folder, scenario_text};

fn damage(recorded: &Value, group: &str) -> u64 {
    recorded["outcome"]["groups"][group]["damage_taken"].as_u64().unwrap()
}

#[test]
fn border_clash_is_a_fight_that_depends_on_its_seed_alone() {
    let folder = Folder::new();
    let first = folder.record("border-clash -o a.replay");
    assert!(damage(&first, "legion") > 0 && damage(&first, "phalanx") > 0);
    assert_eq!(folder.record("border-clash -o b.replay"), first);
    assert_eq!(folder.read("a.replay"), folder.read("b.replay"));
    assert_ne!(folder.record("border-clash -o c.replay --seed 8")["hash"], first["hash"]);

    let verified = folder.run("verify a.replay --json").json(0);
    assert_eq!(
        [&verified["file"], &verified["verdict"], &verified["ticks"]],
        [&json!("a.replay"), &json!("in-sync"), &first["ticks"]]
    );
    let info = folder.run("info a.replay --json").json(0);
    assert_eq!(
        [&info["hash"], &info["outcome"], &info["complete"]],
        [&first["hash"], &first["outcome"], &json!(true)]
    );
    assert_eq!(info["bytes"], folder.read("a.replay").len());

    let seeds = folder.run("bisect a.replay c.replay --json").json(1);
    assert_eq!(seeds["verdict"], "setup-differs");
    assert_eq!(seeds["differences"][0], json!({"path": "seed", "left": 7, "right": 8}));
}

#[test]
fn a_curtain_wall_stops_spears_and_without_it_they_strike_from_where_they_stand() {
    let folder = Folder::new();
    let walled = folder.record("curtain-wall -o a.replay");
    assert_eq!((damage(&walled, "attackers"), damage(&walled, "defenders")), (0, 0));

    let text = scenario_text("curtain-wall");
    folder.write(
        "open.toml",
        [&text[..text.find("[[structure]]").unwrap()], &text[text.find("[[order]]").unwrap()..]]
            .concat(),
    );
    folder.record("open.toml -o b.replay");
    let events = folder.run("export b.replay --events").lines(0);
    let first_blow =
        &events.iter().find(|line| line["event"]["damage"]["attacker"] == 0).unwrap()["tick"];
    let place = |tick: &Value| {
        folder.run(&format!("state b.replay --tick {tick} --json")).json(0)["units"][0]["position"]
            .clone()
    };
    assert_eq!(place(first_blow), place(&json!(0)));
}

#[test]
fn only_the_sheep_that_was_ordered_is_hunted() {
    let recorded = Folder::new().record("hunt -o a.replay");
    assert!(damage(&recorded, "quarry") > 0);
    assert_eq!(damage(&recorded, "bystander"), 0);
}

#[test]
fn exported_commands_record_the_same_match_in_every_game() {
    for scenario in ["border-clash", "arena-pack", "tactics-field-battle", "mud-orc-cave"] {
        let folder = Folder::new();
        let first = folder.record(&format!("{scenario} -o a.replay"));
        let commands = folder.run("export a.replay").out;
        assert!(commands.lines().count() > 3, "{scenario}");
        let again =
            folder.pipe(commands, &format!("record {scenario} -o b.replay --commands - --json"));
        assert_eq!(again.json(0), first);
        assert_eq!(folder.run("bisect a.replay b.replay --json").json(0)["verdict"], "in-sync");
    }
}

#[test]
fn one_missing_command_is_named_and_shown() {
    let folder = Folder::new();
    folder.record("border-clash -o a.replay --ticks 1500");
    let mut commands = folder.run("export a.replay").lines(0);
    let dropped = commands.remove(commands.len() / 2);
    let lines: Vec<String> = commands.iter().map(Value::to_string).collect();
    assert_eq!(
        folder
            .pipe(lines.join("\n"), "record border-clash -o b.replay --ticks 1500 --commands -")
            .code,
        0
    );

    let found = folder.run("bisect a.replay b.replay --json").json(1);
    assert_eq!([&found["verdict"], &found["tick"]], [&json!("commands-differ"), &dropped["tick"]]);
    assert_eq!(found["differences"][0]["left"], dropped["command"]);
    let text = folder.run("bisect a.replay b.replay").out;
    assert!(text.starts_with("commands-differ: ") && text.contains(r#"{"owner":"#), "{text}");
    assert!(text.lines().last().unwrap().starts_with("next: "), "{text}");
}

#[test]
fn state_by_seeking_equals_playing_from_the_start() {
    let folder = Folder::new();
    folder.record("border-clash -o seek.replay --ticks 1500 --keyframe-every 97");
    folder.record("border-clash -o play.replay --ticks 1500 --keyframe-every 0");
    let config = proptest::test_runner::Config {
        cases: 12,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest::proptest!(config, |(tick in 0..=1500_u32)| {
        let state = |file: &str| folder.run(&format!("state {file} --tick {tick} --json")).json(0);
        let sought = state("seek.replay");
        assert_eq!(sought["tick"], tick);
        assert_eq!(sought, state("play.replay"));
    });
    folder.run("state seek.replay --tick 1501").is_error(&["seek.replay", "ticks 0 to 1500"]);
}

#[test]
fn hashes_are_exported_from_tick_0() {
    let folder = Folder::new();
    folder.record("hunt -o a.replay --ticks 5");
    let lines = folder.run("export a.replay --hashes").lines(0);
    assert_eq!(
        lines.iter().map(|line| line["tick"].as_u64().unwrap()).collect::<Vec<_>>(),
        [0, 1, 2, 3, 4, 5]
    );
    assert_eq!(lines[0]["hash"].as_str().unwrap().len(), 16);
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let folder = Folder::new();
    folder.record("hunt -o good.replay --ticks 400");
    let mut bytes = folder.read("good.replay");
    folder.write("cut.replay", &bytes[..bytes.len() - 900]);
    let last = bytes.len() - 1;
    bytes[last] ^= 1;
    folder.write("flipped.REPLAY", bytes);
    folder.write("text.replay", "hello");

    assert_eq!(folder.run("verify good.replay cut.replay").code, 3);
    let lines = folder.run("verify . --json --junit report.xml").lines(2);
    let verdicts: Vec<&str> =
        lines.iter().map(|line| line["verdict"].as_str().unwrap_or("error")).collect();
    assert_eq!(verdicts, ["cut-short", "damaged", "in-sync", "error"]);
    assert!(lines[1]["offset"].as_u64().unwrap() < last as u64);
    assert!(
        String::from_utf8(folder.read("report.xml"))
            .unwrap()
            .contains(r#"failures="0" errors="3""#)
    );
    assert_eq!(
        folder.run("bisect good.replay flipped.REPLAY --json").json(2)["verdict"],
        "damaged"
    );
    assert_eq!(folder.run("bisect good.replay cut.replay --json").json(3)["verdict"], "cut-short");
    assert_eq!(folder.run("info flipped.REPLAY --json").json(2)["ending"], "damaged");
}
