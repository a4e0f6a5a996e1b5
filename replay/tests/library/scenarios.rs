//! Reading TOML and JSON Lines as people write them.

use reenact::scenario::{CommandLines, Decimal, Source, Spanned};
use serde::Deserialize;

use crate::tally::Command;

#[derive(Debug, Deserialize)]
struct File {
    troop: Vec<Troop>,
}

#[derive(Debug, Deserialize)]
struct Troop {
    kind: Spanned<String>,
    at: [Decimal; 2],
}

/// The kind's index and the place in millimetres.
fn read(text: &str) -> Result<(usize, [i64; 2]), String> {
    let source = Source::new("a.toml", text);
    let read = || {
        let file: File = source.parse()?;
        let troop = &file.troop[0];
        let kind = source.choose("kind", &troop.kind, ["archer", "vélite"])?;
        Ok((kind, troop.at.map(|metres| metres.scaled(1000))))
    };
    read().map_err(|error: reenact::scenario::ScenarioError| error.to_string())
}

#[test]
fn the_same_file_saved_otherwise_reads_the_same() {
    for text in [
        "[[troop]]\nkind = \"vélite\"\nat = [29.8, -0.0005]\n",
        "\u{feff}\r\n[[troop]]\r\n\r\nkind = \"vélite\"\r\nat = [29.8, -0.0005]",
        "Game = \"any\"\n[[Troop]]\nKIND = \"VÉLITE\"\nAt = [29.8, -0.0005]\n",
        "[[troop]]\nkind = \"ve\u{301}lite \"\nat = [2.98e1, -0.0005]\n",
    ] {
        assert_eq!(read(text), Ok((1, [29_800, -1])), "{text}");
    }
}

#[test]
fn errors_have_a_file_a_line_and_a_cause() {
    for (text, start) in [
        (
            "[[troop]]\nat = [1, 2]\nknid = \"archer\"",
            "a.toml:3:1: unknown key `knid`; did you mean `kind`?",
        ),
        (
            "[[troop]]\r\nat = [1, 2]\r\nkind = \"acher\"",
            "a.toml:3:8: unknown kind `acher`; did you mean `archer`?",
        ),
        ("\n[[troop]]\nat = [1, 2]", "a.toml:2:1: missing key `kind`"),
        ("[[troop]]\nkind = \"archer\"\nat = [1, nan]", "a.toml:3:10: `at`: NaN is past the limit"),
        (
            "[[troop]]\nkind = \"archer\"\nat = [1, 2, 3]",
            "a.toml:3:13: `at`: expected the list to end, found `3`",
        ),
        (
            "[[troop]]\nkind = \"archer\"\nKind = \"archer\"\nat = [1, 2]",
            "a.toml:1:1: `kind` is written twice",
        ),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(start), "{error}");
    }
}

fn commands(text: &str) -> Result<Vec<(u32, Vec<Command>)>, String> {
    let read = CommandLines { name: "a.jsonl", text: &mut text.as_bytes() }.read();
    read.map(Vec::from_iter).map_err(|error| error.to_string())
}

#[test]
fn command_lines_may_come_in_any_order_with_blank_lines() {
    let text = "{\"tick\":9,\"command\":{\"double\":1}}\r\n \r\n{\"Command\":\"CRASH\",\"tick\":2.0}\n{\"tick\":9,\"command\":\"crash\"}";
    assert_eq!(
        commands(text).unwrap(),
        [(2, vec![Command::Crash]), (9, vec![Command::Double(1), Command::Crash])]
    );
}

#[test]
fn a_wrong_command_line_is_named() {
    for (line, place, cause) in [
        (r#"{"tick":0,"command":"crash"}"#, "0", "commands start at tick 1"),
        (
            r#"{"tick":1,"command":"crsh"}"#,
            "\"crsh",
            "unknown command `crsh`; did you mean `crash`?",
        ),
        (
            r#"{"tick":1,"command":{"add":{"id":1,"amount":2,"amuont":3}}}"#,
            "\"amuont",
            "unknown key `amuont`; did you mean `amount`?",
        ),
        (r#"{"tick":1,"event":7}"#, "\"event", "unknown key `event`"),
        (r#"{"tick":1,"command":"double"}"#, "\"double", "`double` needs a value"),
        (r#"{"tick":1,"command":"crash"} {"#, "{", "trailing characters"),
    ] {
        let error = commands(&format!("\n{line}")).unwrap_err();
        let column = 1 + line.rfind(place).unwrap();
        assert!(
            error.starts_with(&format!("a.jsonl:2:{column}: ")) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_users_own_types_read_as_serde_has_them() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Id(u32);
    #[derive(Debug, PartialEq, Deserialize)]
    enum Zone {
        Line(i32, i32),
    }
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Flag(bool),
        Whole(i64),
        Part(f64),
        Table { of: Id },
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Level {
        id: Id,
        zone: Zone,
        loose: Vec<Loose>,
    }
    let text = "id = 7\nzone = { Line = [1, -2] }\nloose = [true, 3, 0.5, { of = 4 }]";
    let loose =
        vec![Loose::Flag(true), Loose::Whole(3), Loose::Part(0.5), Loose::Table { of: Id(4) }];
    assert_eq!(
        Source::new("a.toml", text).parse::<Level>().unwrap(),
        Level { id: Id(7), zone: Zone::Line(1, -2), loose }
    );
}
