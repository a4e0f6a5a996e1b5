//! A page's log and its result.

use std::sync::atomic::{AtomicU32, Ordering};

use reenact::{
    AnyGame, Entity, EventContext, Kit, Log, Narrate, Replay, Topic, Verdict, ViewOptions,
};
use serde_json::{Value, json};

use crate::tally::{self, Command, Tally, recorded};
use crate::view::{inflated, page, scripted};

/// Commands for counters with these ids, which do not exist, are refused with: no words, a panic,
/// a thousand lines, and a count of the calls.
const UNSAID: u32 = 50;
const UNSAYABLE: u32 = 51;
const WORDY: u32 = 52;
const WATCHED: u32 = 53;
static WATCHED_CALLS: AtomicU32 = AtomicU32::new(0);

impl Narrate for Tally {
    fn narrate(&self, &id: &u32, context: &EventContext<'_, Self>, log: &mut Log) {
        match id {
            UNSAID => return,
            UNSAYABLE => panic!("lost for words"),
            WORDY => (0..1000).for_each(|nth| _ = log.say(Topic::Blow, nth)),
            WATCHED => _ = WATCHED_CALLS.fetch_add(1, Ordering::Relaxed),
            _ => {}
        }
        let counts = [context.commands.len(), context.before.len(), context.after.len()];
        log.say(Topic::Refusal, format_args!("no {id} {counts:?}"))
            .on([Entity::new("counters", id)]);
    }

    fn narrate_command(&self, command: &Command, log: &mut Log) {
        if let Command::Double(id) = *command {
            log.say(Topic::Command, format_args!("double {id}")).by([Entity::new("counters", id)]);
        }
    }
}

fn kit() -> Kit<Tally> {
    tally::kit().with_narration()
}

fn side(game: Option<&dyn AnyGame>, replay: &Replay, options: ViewOptions) -> Value {
    page(game, &[replay], options).1["sides"][0].take()
}

/// Whether the topic is whole, and its lines.
fn told(side: &Value, topic: &str) -> (bool, Vec<Value>) {
    let stored = side["log"].as_array().unwrap().iter().find(|it| it["topic"] == topic).unwrap();
    let blocks = stored["blocks"].as_array().unwrap().iter();
    (
        stored["whole"] == true,
        blocks.flat_map(|it| inflated(it).as_array().unwrap().clone()).collect(),
    )
}

#[test]
fn each_command_and_event_has_the_games_words_or_else_its_json() {
    let add = Command::Add { id: 1, amount: 5 };
    let script = [(2, add), (2, Command::Double(9)), (2, Command::Double(UNSAID))];
    let side = side(Some(&kit()), &scripted(&[1], 3, &script), ViewOptions::default());
    let commands = json!([
        [2, 0, r#"{"add":{"id":1,"amount":5}}"#, [], []],
        [2, 1, "double 9", ["counters[9]"], []],
        [2, 2, "double 50", ["counters[50]"], []],
    ]);
    assert_eq!(json!(told(&side, "command").1), commands);
    let refusals = json!([
        [2, 3, "no 9 [3, 0, 1]", [], ["counters[9]"]],
        [2, 4, "A command of this tick is refused: 50", [], []],
    ]);
    assert_eq!(json!(told(&side, "refusal").1), refusals);
}

#[test]
fn a_log_that_is_too_long_gives_up_whole_topics_outside_the_ticks_asked_for() {
    let script = Vec::from_iter((1..=320).map(|tick| (tick, Command::Double(WORDY))));
    let options = ViewOptions { from: Some(319), to: Some(319) };
    let side = side(Some(&kit()), &scripted(&[1], 320, &script), options);
    let ((has_all_blows, blows), (has_all, refusals)) =
        (told(&side, "blow"), told(&side, "refusal"));
    assert_eq!((has_all_blows, blows.len(), has_all, refusals.len()), (false, 1000, true, 320));
    assert!(blows.iter().all(|line| line[0] == 319 && line[2] != ""));
}

#[test]
fn narration_that_panics_costs_only_the_later_events() {
    let script = [9, UNSAYABLE, 9].map(Command::Double);
    let replay = scripted(&[1], 4, &Vec::from_iter((1..).zip(script)));
    let (page, data) = page(Some(&kit()), &[&replay], ViewOptions::default());
    assert_eq!((page.states, page.report.unwrap().verdict), (5, Verdict::InSync));
    let side = &data["sides"][0];
    assert_eq!(["refusal", "command"].map(|topic| told(side, topic).1.len()), [1, 3]);
    assert!(side["narration_fault"].as_str().unwrap().contains("from tick 2 on"));
}

#[test]
fn an_audit_runs_the_narration() {
    let replay = scripted(&[1], 5, &[(2, Command::Double(WATCHED))]);
    Kit::<Tally>::new().with_narration().assert_audit(&replay);
    assert!(WATCHED_CALLS.load(Ordering::Relaxed) > 0);
}

#[test]
fn a_result_claims_only_what_the_file_or_the_game_says() {
    let whole = recorded(45, 20);
    let words = |game, bytes: &[u8]| {
        side(game, &Replay::from_bytes(bytes).unwrap(), ViewOptions::default())["result"]["words"]
            .take()
    };
    let kit = kit();
    assert_eq!(words(Some(&kit), &whole), "undecided");
    assert_eq!(words(None, &whole), "no result recorded");
    assert_eq!(words(Some(&kit), &whole[..whole.len() - 3]), "cut short");
}
