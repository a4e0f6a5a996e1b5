//! What goes into a page. `tests/viewer` opens pages in a browser, among them those of `pages/`.

use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use reenact::{
    AnyGame, Canvas, Draw, Entity, Game, GameError, Kit, Page, Paint, RecordOptions, Recorder,
    Replay, Step, Verdict, ViewOptions, view,
};
use serde_json::{Value, json};

use crate::tally::{self, Command, Counter, Setup, Tally, finished, recorded};

/// A counter with this id cannot be drawn once it is above 0.
const UNDRAWABLE: u32 = 13;
/// A counter with this id is drawn as a cloud of random shapes, which does not compress.
const NOISY: u32 = 14;
/// How often a counter with this id was drawn.
const WATCHED: u32 = 15;
static WATCHED_DRAWINGS: AtomicU32 = AtomicU32::new(0);
/// How often the wall of a counter with this id was drawn.
const SCENIC: u32 = 16;
static SCENERY_DRAWINGS: AtomicU32 = AtomicU32::new(0);

impl<const RESTORES: bool> Draw for Tally<RESTORES> {
    fn draw(&self, canvas: &mut Canvas) {
        for Counter { id, value, .. } in &self.counters {
            let at = [*value as i32, *id as i32 * 100];
            canvas.circle(at, 20, Paint::Team(0)).row(Entity::new("counters", *id));
            match *id {
                UNDRAWABLE => assert_eq!(*value, 0, "too high to draw"),
                WATCHED => drop(WATCHED_DRAWINGS.fetch_add(1, Ordering::Relaxed)),
                SCENIC => canvas.scenery([*value as u32], |canvas| {
                    SCENERY_DRAWINGS.fetch_add(1, Ordering::Relaxed);
                    let wall = canvas.rect(at, [1, 9], Paint::Stone).row("walls[0]");
                    wall.label(format_args!("wall {value}"));
                }),
                NOISY => {
                    let mut noise = u64::from(self.tick);
                    for _ in 0..300 {
                        noise = (noise ^ (noise >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 1;
                        canvas.circle([noise as i32, (noise >> 32) as i32], 1, Paint::Neutral);
                    }
                }
                _ => {}
            }
        }
    }

    /// The only event is a refusal.
    fn draw_event(&self, _: &u32, canvas: &mut Canvas) {
        canvas.death(None);
    }
}

fn kit() -> Kit<Tally> {
    tally::kit().with_drawing()
}

pub fn page(
    game: Option<&dyn AnyGame>,
    replays: &[&Replay],
    options: ViewOptions,
) -> (Page, Value) {
    let files: Vec<_> = ["alice", "bob"].into_iter().zip(replays.iter().copied()).collect();
    let page = view(game, &files, options).unwrap();
    let (_, data) = page.html.split_once(r#"type="application/json">"#).unwrap();
    let data = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    (page, data)
}

fn drawn(replays: &[&Replay]) -> (Page, Value) {
    page(Some(&kit()), replays, ViewOptions::default())
}

fn ticks(runs: &Value) -> Vec<u32> {
    let runs: Vec<[u32; 3]> = serde_json::from_value(runs.clone()).unwrap();
    runs.iter()
        .flat_map(|&[first, step, count]| (0..count).map(move |n| first + step * n))
        .collect()
}

pub fn inflated(base64: &Value) -> Value {
    let deflated = BASE64_STANDARD.decode(base64.as_str().unwrap()).unwrap();
    serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_zlib(&deflated).unwrap())
        .unwrap()
}

fn kept(data: &Value, side: usize, track: &str) -> Vec<u32> {
    ticks(&data["sides"][side][track]["ticks"])
}

fn verdict(page: &Page) -> (Verdict, u32) {
    (page.report.as_ref().unwrap().verdict, page.tick)
}

pub fn scripted(ids: &[u32], ticks: u32, script: &[(u32, Command)]) -> Replay {
    let setup = Setup { ids: ids.to_vec(), sloppy: true };
    let mut game: Tally = Game::new(&setup).unwrap();
    let mut recorder = Recorder::start(Vec::new(), &setup, &game).unwrap();
    for tick in 1..=ticks {
        let due: Vec<_> = script.iter().filter(|it| it.0 == tick).map(|it| it.1.clone()).collect();
        recorder.step(&mut game, &due, &mut Vec::new()).unwrap();
    }
    finished(recorder)
}

fn past_the_cap(at: u32) -> [(u32, Command); 2] {
    [(3, Command::Add { id: 2, amount: 600 }), (at, Command::Double(2))]
}

/// A recording whose state was changed from outside just before tick 25.
fn tampered(keyframe_every: u32) -> Replay {
    let options = RecordOptions::new().keyframe_every(keyframe_every);
    let (mut game, mut recorder) = tally::start::<Tally>(options);
    tally::play(&mut game, &mut recorder, 24);
    game.counters[2].value += 100;
    tally::play(&mut game, &mut recorder, 60);
    finished(recorder)
}

/// Keeps the data that the browser's tests use the same as what this build makes.
pub fn check_fixture(name: &str, mut data: Value) {
    for side in data["sides"].as_array_mut().unwrap() {
        side["header"]["build"] = json!({"version": "any", "target": "any"});
    }
    for finding in data["findings"].as_array_mut().unwrap() {
        let notes = finding["notes"].as_array_mut().unwrap();
        notes.retain(|note| !note.as_str().unwrap().contains(std::env::consts::ARCH));
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library/pages").join(name);
    if std::env::var_os("UPDATE_PAGES").is_some() {
        std::fs::write(&path, format!("{data}\n")).unwrap();
    }
    let stored: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(stored, data, "if the change is intended, run this again with UPDATE_PAGES=1");
}

#[test]
fn a_short_match_keeps_every_tick_and_gives_the_same_page_again() {
    let replay = Replay::from_bytes(recorded(200, 50)).unwrap();
    let (page, data) = drawn(&[&replay]);
    assert_eq!((verdict(&page), page.frames, page.states), ((Verdict::InSync, 0), 201, 201));
    let commanded = (1..=200).filter(|&tick| !tally::commands(tick).is_empty());
    assert_eq!(kept(&data, 0, "commands"), commanded.collect::<Vec<_>>());
    let refused = (1..=200).filter(|tick| tick % 7 == 3 && tick % 4 == 0);
    assert_eq!(ticks(&data["sides"][0]["deaths"]), refused.collect::<Vec<_>>());
    assert_eq!(page.html, drawn(&[&replay]).0.html);
}

#[test]
fn a_broken_invariant_opens_at_its_tick_with_its_culprits() {
    let (page, data) = drawn(&[&scripted(&[1, 2, 3], 30, &past_the_cap(17))]);
    assert_eq!(verdict(&page), (Verdict::InvariantBroken, 17));
    assert_eq!(data["findings"][0]["culprits"], json!(["counters[2]"]));
    check_fixture("invariant.json", data);
}

#[test]
fn two_replays_open_where_they_part() {
    let (page, data) = drawn(&[&Replay::from_bytes(recorded(60, 40)).unwrap(), &tampered(40)]);
    assert_eq!(verdict(&page), (Verdict::Diverged, 25));
    assert_eq!(data["findings"][0]["differences"]["listed"][0][0], "counters[3].value");
    assert_eq!(data["findings"][0]["fields"], json!(["counters[].value"]));
    assert_eq!(data["unequal"], json!([[25, 60]]));
    check_fixture("desync.json", data);
}

#[test]
fn a_finding_has_the_differences_that_its_report_does_not_list() {
    let setup = Setup { ids: (100..400).collect(), sloppy: false };
    let [left, right] = [false, true].map(|is_tampered| {
        let mut game: Tally = Game::new(&setup).unwrap();
        let mut recorder = Recorder::start(Vec::new(), &setup, &game).unwrap();
        for counter in game.counters.iter_mut().filter(|_| is_tampered) {
            counter.value = 1;
            counter.last = (counter.id < 300).then_some(Command::Crash);
        }
        recorder.step(&mut game, &[], &mut Vec::new()).unwrap();
        finished(recorder)
    });
    let (_, data) = page(None, &[&left, &right], ViewOptions::default());
    let differences = &data["findings"][0]["differences"];
    let lengths = [&differences["listed"], &inflated(&differences["unlisted"])];
    assert_eq!(lengths.map(|list| list.as_array().unwrap().len()), [200, 200]);
    assert_eq!(differences["count"], 500);
    check_fixture("crowd.json", data);
}

#[test]
fn past_a_divergence_only_stored_states_and_what_follows_from_them_are_kept() {
    let (page, data) = drawn(&[&tampered(40)]);
    assert_eq!(verdict(&page), (Verdict::Diverged, 25));
    assert_eq!(data["sides"][0]["gaps"], json!([[25, 39]]));
    for track in ["frames", "states"] {
        assert_eq!(kept(&data, 0, track), (0..25).chain(40..=60).collect::<Vec<_>>());
    }

    let cannot_restore = Kit::<Tally<false>>::new().with_drawing();
    let (_, data) = self::page(Some(&cannot_restore), &[&tampered(40)], ViewOptions::default());
    assert_eq!(kept(&data, 0, "frames"), (0..25).collect::<Vec<_>>());
    assert_eq!(kept(&data, 0, "states")[24..26], [24, 40]);
}

#[test]
fn a_game_that_does_not_draw_or_is_missing_still_has_states() {
    let replay = Replay::from_bytes(recorded(60, 20)).unwrap();
    let (plain, data) = page(Some(&tally::kit()), &[&replay], ViewOptions::default());
    assert_eq!((plain.frames, plain.states), (0, 61));
    check_fixture("undrawn.json", data);

    let (missing, data) = page(None, &[&replay], ViewOptions::default());
    assert!(missing.report.is_none());
    assert_eq!(kept(&data, 0, "states"), replay.stored_ticks(..).collect::<Vec<_>>());
    assert_eq!(kept(&data, 0, "commands")[..2], [3, 10]);
}

/// Its state has the types that the counters lack, for the page's own reader of postcard.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Zoo {
    floats: (f32, f64, f32),
    extremes: (i8, u8, i64, u128),
    texts: (char, String),
    map: BTreeMap<String, Option<Result<bool, ()>>>,
    bytes: Vec<u8>,
    loose: Loose,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Loose {
    parts: Vec<Part>,
    set: HashSet<u32>,
    #[serde(flatten)]
    rest: BTreeMap<String, HashMap<u8, bool>>,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
enum Part {
    Pair(u8, u8),
    Triple(u8, u8, u8),
    Named {
        #[serde(skip_serializing_if = "Option::is_none")]
        hurt: Option<u8>,
        age: u8,
    },
}

impl Game for Zoo {
    const NAME: &'static str = "zoo";
    type Setup = Self;
    type Command = ();
    type Event = ();
    type State = Self;

    fn new(setup: &Self) -> Result<Self, GameError> {
        Ok(setup.clone())
    }

    fn step(&mut self, _: &[()], _: &mut Step<'_, Self>) {}

    fn state(&self) -> impl Borrow<Self> {
        self
    }
}

#[test]
fn a_value_of_any_type_goes_into_a_page() {
    let zoo = Zoo {
        floats: (0.1, -2.5e-9, -0.0),
        extremes: (i8::MIN, u8::MAX, i64::MIN, u128::MAX),
        texts: ('é', "日本".to_owned()),
        map: [("a".to_owned(), None), ("b".to_owned(), Some(Ok(true)))].into(),
        bytes: vec![0, 200],
        loose: Loose {
            parts: vec![
                Part::Pair(1, 2),
                Part::Triple(3, 4, 5),
                Part::Named { hurt: None, age: 6 },
                Part::Named { hurt: Some(7), age: 8 },
            ],
            set: [300, 2, 129].into(),
            rest: [("pens".to_owned(), [(10, true), (9, false)].into())].into(),
        },
    };
    let replay = finished(Recorder::start(Vec::new(), &zoo, &zoo).unwrap());
    check_fixture("zoo.json", page(None, &[&replay], ViewOptions::default()).1);
}

#[test]
fn a_panic_opens_at_the_fatal_tick_with_its_commands() {
    let (mut file, mut game) = (Vec::new(), Game::new(&tally::setup()).unwrap());
    let mut recorder = Recorder::<Tally, _>::start(&mut file, &tally::setup(), &game).unwrap();
    tally::play(&mut game, &mut recorder, 8);
    recorder.before_step(&[Command::Crash]).unwrap();
    drop(recorder);
    let replay = Replay::from_bytes(file).unwrap();
    for game in [Some(&kit() as &dyn AnyGame), None] {
        let (page, data) = page(game, &[&replay], ViewOptions::default());
        assert_eq!(verdict(&page), (Verdict::Panicked, 9));
        assert_eq!(kept(&data, 0, "commands"), [3, 9]);
    }
}

#[test]
fn a_file_cut_at_any_byte_is_shown_as_far_as_it_goes() {
    let whole = recorded(45, 20);
    let cuts =
        (0..whole.len()).step_by(37).filter_map(|end| Replay::from_bytes(&whole[..end]).ok());
    let shown = cuts.map(|replay| {
        let (page, _) = drawn(&[&replay]);
        assert_eq!(verdict(&page).0, Verdict::CutShort);
        assert_eq!(page.frames, u64::from(replay.last_tick()) + 1);
    });
    assert!(shown.count() > 5);
}

#[test]
fn a_late_join_is_shown_from_its_own_first_tick() {
    let (mut game, mut host) = tally::start::<Tally>(RecordOptions::new());
    tally::play(&mut game, &mut host, 30);
    let mut joined = game.clone();
    let options = RecordOptions::new().starting_at(30);
    let mut guest = options.start(Vec::new(), &tally::setup(), &joined).unwrap();
    tally::play(&mut game, &mut host, 50);
    tally::play(&mut joined, &mut guest, 50);
    let (page, data) = drawn(&[&finished(host), &finished(guest)]);
    assert_eq!((verdict(&page), page.frames), ((Verdict::InSync, 0), 51));
    assert_eq!(kept(&data, 1, "frames"), (30..=50).collect::<Vec<_>>());
}

#[test]
fn a_long_match_is_sampled_except_where_asked_and_around_its_finding() {
    // Every frame would take over 100 MB.
    let replay = scripted(&[2, NOISY], 40_000, &past_the_cap(30_000));
    let options = ViewOptions { from: Some(5000), to: Some(5100) };
    let (page, data) = page(Some(&kit()), &[&replay], options);
    assert!(page.html.len() < 25_000_000, "{} bytes", page.html.len());
    assert!((1000..10_000).contains(&page.frames), "{} frames", page.frames);
    for track in ["frames", "states"] {
        let kept = kept(&data, 0, track);
        let mut wanted = (5000..=5100).chain(29_880..=30_120).chain([0, 40_000]);
        assert_eq!(wanted.find(|tick| kept.binary_search(tick).is_err()), None, "{track}");
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] < 60), "{track} are uneven");
    }
}

#[test]
fn a_drawing_that_panics_costs_only_the_pictures() {
    let replay = scripted(&[UNDRAWABLE], 9, &[(5, Command::Add { id: UNDRAWABLE, amount: 1 })]);
    let (page, data) = drawn(&[&replay]);
    assert_eq!((page.frames, page.states), (5, 10));
    assert!(data["sides"][0]["drawing_fault"].as_str().unwrap().contains("panics at tick 5"));
}

#[test]
fn scenery_is_drawn_again_only_when_its_inputs_change() {
    let (_, data) =
        drawn(&[&scripted(&[SCENIC], 20, &[(5, Command::Add { id: SCENIC, amount: 1 })])]);
    assert_eq!(SCENERY_DRAWINGS.load(Ordering::Relaxed), 2);
    assert_eq!(inflated(&data["sides"][0]["tables"])[1], json!({"walls[0]": "wall 1"}));
}

#[test]
fn an_audit_runs_the_drawing() {
    Kit::<Tally>::new().with_drawing().assert_audit(&scripted(&[WATCHED], 20, &[]));
    assert!(WATCHED_DRAWINGS.load(Ordering::Relaxed) >= 20);
}

#[test]
fn a_name_cannot_end_the_data_or_stand_for_a_placeholder() {
    let name = "</script><!--{scripts}{data}{nonce}";
    let replay = Replay::from_bytes(recorded(5, 5)).unwrap();
    let html = view(None, &[(name, &replay)], ViewOptions::default()).unwrap().html;
    assert_eq!(html.matches("</script>").count(), 2);
    assert!(html.contains(&name.replace('<', "\\u003c")));
}

#[test]
fn a_range_that_misses_the_match_is_refused() {
    let replay = Replay::from_bytes(recorded(20, 5)).unwrap();
    let refusal = |from, to| view(None, &[("a", &replay)], ViewOptions { from, to }).unwrap_err();
    assert!(refusal(Some(21), None).to_string().contains("ticks 0 to 20"));
    assert!(refusal(Some(9), Some(8)).to_string().contains("--from 9 is after --to 8"));
    assert!(view(None, &[], ViewOptions::default()).is_err());
}
