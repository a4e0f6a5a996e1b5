//! Wrong files get a clear error and cost nothing; files as people save them just work.

use crate::folder::{Folder, scenario_text};

#[test]
fn a_wrong_scenario_gets_its_line_and_cause_and_no_file() {
    let good = scenario_text("curtain-wall");
    for (right, wrong, cause) in [
        ("facing = 180", "facng = 180", "did you mean `facing`"),
        ("kind = \"spearman\"", "kind = \"spearmen\"", "did you mean `spearman`"),
        ("game = \"battle\"", "game = \"batle\"", "did you mean `battle`"),
        ("at = [29.8, 32]", "at = [32, 32]", "inside"),
        ("at = [29.8, 32]", "at = [70, 32]", "off the map"),
        ("at = [29.8, 32]", "at = [29,8, 32]", "two numbers"),
        ("facing = 180", "count = -3", "count"),
        ("facing = 180", "count = 4000000000", "limit is 1 to 200000"),
        ("width = 64", "width = 9000", "8192"),
        ("seconds = 15", "seconds = nan", "`seconds`"),
        ("seconds = 15", "seconds = ", ""),
    ] {
        let folder = Folder::new();
        folder.write("bad.toml", good.replacen(right, wrong, 1));
        let line = good.lines().position(|line| line == right).unwrap() + 1;
        folder.run("record bad.toml -o a.replay").is_error(&[&format!("bad.toml:{line}:"), cause]);
        assert!(!folder.path("a.replay").exists(), "{wrong}");
    }
}

#[test]
fn files_that_are_no_scenario_are_refused() {
    let folder = Folder::new();
    folder.write("latin1.toml", b"game = \"battle\"\n# v\xe9lites\n");
    folder.run("record latin1.toml -o a.replay").is_error(&["latin1.toml:2:4", "UTF-8"]);
    folder.write("huge.toml", vec![b'#'; (16 << 20) + 1]);
    folder.run("record huge.toml -o a.replay").is_error(&["huge.toml", "16 MiB"]);
    folder.write("empty.toml", "");
    folder.run("record empty.toml -o a.replay").is_error(&["empty.toml:1:1", "missing key `game`"]);
    folder.run("record missing.toml -o a.replay").is_error(&["missing.toml"]);
    folder.run("record boarder-clash -o a.replay").is_error(&["did you mean `border-clash`"]);
}

#[test]
fn files_saved_on_windows_give_the_same_match() {
    let folder = Folder::new();
    let clean = folder.record("hunt -o a.replay");
    let commands = folder.run("export a.replay").out;
    let windows = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for encode in [String::into_bytes, utf16] {
        folder.write("hunt.toml", encode(windows(&scenario_text("hunt"))));
        folder.write("commands.jsonl", encode(windows(&commands)));
        assert_eq!(folder.record("hunt.toml -o b.replay --force"), clean);
        assert_eq!(folder.record("hunt.toml -o b.replay --force --commands commands.jsonl"), clean);
    }
}

#[test]
fn nothing_is_overwritten_without_force_nor_by_a_run_that_fails() {
    let folder = Folder::new();
    folder.write("a.replay", "precious");
    folder.run("record hunt -o a.replay").is_error(&["a.replay", "--force"]);
    let bad_line = "\n{\"tick\": 5, \"command\": {\"owner\": 0, \"order\": {\"dance\": {}}}}";
    folder
        .pipe(bad_line, "record hunt -o a.replay --force --commands -")
        .is_error(&["standard input:2:", "`dance`"]);
    folder.record("hunt -o good.replay --ticks 1");
    folder.run("verify good.replay --junit a.replay").is_error(&["--force"]);
    assert_eq!(folder.read("a.replay"), b"precious");

    folder.write("hunt.toml", scenario_text("hunt"));
    folder.run("record hunt.toml -o ./hunt.toml --force").is_error(&["also an input"]);
}

#[test]
fn commands_past_the_end_are_not_dropped_in_silence() {
    let late = r#"{"tick": 99, "command": {"owner": 0, "order": {"stop": {"units": [0]}}}}"#;
    let ran = Folder::new().pipe(late, "record hunt -o a.replay --ticks 10 --commands -");
    assert!(ran.code == 0 && ran.err.contains("not played"), "{}", ran.err);
    let ran = Folder::new().run("record hunt -o a.replay --ticks 10 --commands -");
    assert!(ran.code == 0 && ran.err.contains("has no commands"), "{}", ran.err);
}

#[test]
fn a_scenarios_order_past_the_end_is_named_by_its_line() {
    for (name, order) in [
        ("hunt", "second = 9000\nowner = \"OWNER\"\nstop = { units = \"TROOP\" }"),
        ("arena-pack", "who = \"hero\"\nsecond = 9000\nblock = true"),
        ("tactics-field-battle", "tick = 900000\nside = \"living\"\nend_turn = true"),
        ("mud-duel", "heartbeat = 900000\nwho = \"BEING\"\ncast = true"),
    ] {
        let (folder, text) = (Folder::new(), scenario_text(name));
        let first = |table: &str| {
            let rest = text.split_once(&format!("[[{table}]]")).map_or("", |(_, rest)| rest);
            rest.split("name = \"").nth(1).and_then(|rest| rest.split('"').next()).unwrap_or("")
        };
        let order = ["owner", "troop", "being"].iter().fold(order.to_owned(), |order, table| {
            order.replace(&table.to_uppercase(), first(table))
        });
        assert_eq!(folder.run(&format!("record {name} -o quiet.replay")).err, "");
        folder.write("late.toml", format!("{text}[[order]]\n{order}"));
        let ran = folder.run("record late.toml -o a.replay");
        let place = format!("warning: late.toml:{}:", text.lines().count() + 2);
        assert!(ran.code == 0 && ran.err.contains(&place), "{name}: {}", ran.err);
    }
}

#[test]
fn an_error_in_a_command_file_has_its_column_and_leaves_no_file() {
    let folder = Folder::new();
    let good = r#"{"tick": 200, "command": {"owner": 0, "order": {"stop": {"units": [0]}}}}"#;
    let bad = good.replace("200", "300").replace("[0]", r#"[0, "é", 1]"#);
    let column = bad.find("\"é").unwrap() + 1;
    folder
        .pipe(format!("{good}\n{good}\n{bad}"), "record hunt -o a.replay --commands -")
        .is_error(&[&format!("standard input:3:{column}: ")]);
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn command_lines_in_any_order_give_the_same_match() {
    let folder = Folder::new();
    let recorded = folder.record("border-clash -o a.replay --ticks 900");
    let mut lines = folder.run("export a.replay").lines(0);
    lines.sort_by_key(|line| std::cmp::Reverse(line["tick"].as_u64()));
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    folder.write("c.jsonl", &text);
    let record = "border-clash --ticks 900 --commands";
    assert_eq!(folder.record(&format!("{record} c.jsonl -o b.replay")), recorded);
    assert_eq!(
        folder.pipe(text, &format!("record {record} - -o c.replay --json")).json(0),
        recorded
    );
    assert_eq!(folder.read("c.replay"), folder.read("a.replay"));
}

#[test]
fn a_scenario_that_would_exhaust_memory_is_refused() {
    let folder = Folder::new();
    for (row, what) in [("{a=1},", "tables"), ("{a.a.a.a.a.a=1},", "tables"), ("[[[1]]],", "lists")]
    {
        let count = 6_600_000 / row.len();
        folder.write("a.toml", format!("game = 'battle'\nx = [{}]", row.repeat(count)));
        folder.run("record a.toml -o a.replay").is_error(&["a.toml:2:", "limit", what]);
    }
    let army = "game = 'battle'\nseconds = 1\n[map]\nwidth = 2000\nheight = 2000\n\
                [[owner]]\nname = 'a'\nnation = 'rome'\n[[troop]]\nname = 'A'\nowner = 'a'\n\
                kind = 'spearman'\ncount = 10000\nranks = 100\nat = [1000, 1000]\n";
    let order = "[[order]]\nsecond = 0\nowner = 'a'\nstop = { units = 'A' }\n";
    folder.write("a.toml", format!("{army}{}", order.repeat(4000)));
    folder.run("record a.toml -o a.replay").is_error(&["a.toml:", "limit", "one tick"]);
}

#[test]
fn checking_nothing_is_an_error() {
    let folder = Folder::new();
    folder.run("verify .").is_error(&["nothing was checked"]);
    folder.run("verify missing.replay").is_error(&["missing.replay"]);
    folder.run("info .").is_error(&["folder"]);
}
