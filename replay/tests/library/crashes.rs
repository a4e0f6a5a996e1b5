//! What a recording to a path holds at each moment, which is what the end of the process leaves.

use std::cell::Cell;
use std::io::Write;
use std::path::Path;

use reenact::{Ending, Error, Game, Kit, RecordOptions, Recorder, Replay, Verdict, verify};
use serde::{Deserialize, Serialize, Serializer};

use crate::holder::Holder;
use crate::tally::{Command, Setup, Tally};

fn setup() -> Setup {
    Setup { ids: vec![1, 2], sloppy: false }
}

fn commands(tick: u32) -> Vec<Command> {
    match tick % 5 {
        0 => vec![],
        _ if tick > 20 => vec![Command::Double(1), Command::Add { id: 2, amount: tick.into() }],
        _ => vec![Command::Add { id: 1, amount: tick.into() }],
    }
}

fn left_behind(path: &Path) -> Replay {
    Replay::from_bytes(std::fs::read(path).unwrap()).unwrap()
}

fn fatal_step(replay: &Replay) -> Option<(u32, Vec<Command>)> {
    let Ending::Unfinished { tick, commands, .. } = replay.ending() else { return None };
    Some((*tick, commands.as_ref().map_or(Vec::new(), |it| it.read().unwrap())))
}

fn assert_panics_at(replay: &Replay, tick: u32) {
    let report = verify(&Kit::<Tally>::new(), replay, Default::default()).unwrap();
    assert_eq!((report.verdict, report.tick), (Verdict::Panicked, Some(tick)), "{report}");
}

#[test]
fn at_every_moment_the_file_has_each_finished_tick_and_the_commands_under_way() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut game = <Tally>::new(&setup()).unwrap();
    let options = RecordOptions::new().keyframe_every(25);
    let mut to_memory = options.clone().start(Vec::new(), &setup(), &game).unwrap();
    let mut recorder = options.create(&path, &setup(), &game).unwrap();
    for tick in 1..=70 {
        recorder.before_step(&commands(tick)).unwrap();
        let during = left_behind(&path);
        assert_eq!(
            (during.last_tick(), fatal_step(&during)),
            (tick - 1, Some((tick, commands(tick))))
        );
        let report = verify(&Kit::<Tally>::new(), &during, Default::default()).unwrap();
        assert!(during.was_left_open() && report.verdict == Verdict::CutShort, "{report}");

        reenact::step(&mut game, &commands(tick));
        recorder.after_step(&game).unwrap();
        to_memory.before_step(&commands(tick)).unwrap();
        to_memory.after_step(&game).unwrap();
        if tick == 40 {
            recorder.report_desync("peer").and(to_memory.report_desync("peer")).unwrap();
        }
        let after = left_behind(&path);
        assert!(matches!(after.ending(), Ending::CutShort));
        assert_eq!(after.hash(), Replay::from_bytes(to_memory.to_bytes().unwrap()).unwrap().hash());
        assert_eq!(after.ticks().map(Result::unwrap).count(), tick as usize);
    }
    recorder.finish(None).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), to_memory.finish(None).unwrap().sink);
}

#[test]
fn a_journal_that_is_cut_anywhere_keeps_the_entries_before() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut game = <Tally>::new(&setup()).unwrap();
    let mut recorder = Recorder::create(&path, &setup(), &game).unwrap();
    let start = std::fs::metadata(&path).unwrap().len() as usize;
    for tick in 1..=19 {
        recorder.step(&mut game, &commands(tick), &mut Vec::new()).unwrap();
    }
    let bytes = std::fs::read(&path).unwrap();
    let last_ticks =
        (start..=bytes.len()).map(|end| Replay::from_bytes(&bytes[..end]).unwrap().last_tick());
    let last_ticks: Vec<u32> = last_ticks.collect();
    assert!(last_ticks.is_sorted() && last_ticks.ends_with(&[19]));
}

#[test]
fn a_kill_while_blocks_replace_the_journal_loses_no_tick() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut game = <Tally>::new(&setup()).unwrap();
    let mut recorder =
        RecordOptions::new().keyframe_every(9).create(&path, &setup(), &game).unwrap();
    let mut files = (1..=9).map(|tick| {
        recorder.step(&mut game, &commands(tick), &mut Vec::new()).unwrap();
        std::fs::read(&path).unwrap()
    });
    let (old, new) = (files.nth(7).unwrap(), files.next().unwrap());
    let start = old.iter().zip(&new).position(|(old, new)| old != new).unwrap();
    let place = [start, new.len() - start].map(|it| (it as u64).to_le_bytes()).concat();
    let mut file = old;
    file.resize(file.len().max(new.len()), 0);
    file.extend([&new[start..], &place, &blake3::hash(&place).as_bytes()[..8]].concat());
    for written in start..new.len() {
        file[written] = new[written];
        assert_eq!(Replay::from_bytes(file.clone()).unwrap().last_tick(), 9);
    }
}

#[test]
fn the_background_recorder_has_the_fatal_commands_before_its_thread_has_caught_up() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    for fatal in 40..45 {
        let mut game = Tally::<true, 60>::new(&setup()).unwrap();
        let mut recorder =
            Recorder::create(&path, &setup(), &game).unwrap().in_background().unwrap();
        for tick in 1..fatal {
            recorder.step(&mut game, &commands(tick), &mut Vec::new()).unwrap();
        }
        recorder.before_step(&[Command::Crash]);
        assert_panics_at(&left_behind(&path), fatal);
    }
}

#[test]
fn a_rollback_game_leaves_the_predictions_that_led_to_the_fatal_step() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut game = <Tally>::new(&setup()).unwrap();
    let mut recorder = Recorder::create(&path, &setup(), &game).unwrap().with_rollback();
    for tick in 1..=18 {
        let saved = game.clone();
        recorder.step(tick, &mut game, &[Command::Double(2)], &mut Vec::new()).unwrap();
        game = saved;
        recorder.step(tick, &mut game, &commands(tick), &mut Vec::new()).unwrap();
        recorder.confirm(tick.saturating_sub(3)).unwrap();
        let between = left_behind(&path);
        assert_eq!((between.last_tick(), fatal_step(&between)), (tick.saturating_sub(3), None));
    }
    recorder.before_step(18, &[Command::Crash]).unwrap();
    assert_panics_at(&left_behind(&path), 18);
}

/// Cannot be written while it is 13, and panics while it is 14.
#[derive(Clone, Deserialize)]
struct Fussy(u32);

impl Serialize for Fussy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        assert_ne!(self.0, 14);
        if self.0 == 13 {
            Err(serde::ser::Error::custom("unlucky"))
        } else {
            self.0.serialize(serializer)
        }
    }
}

fn fussy(number: u32) -> Holder<Fussy> {
    Holder { field: Fussy(number) }
}

#[test]
fn a_failed_recording_is_not_complete_and_its_checksums_go_on() {
    let mut files = [Vec::new(), Vec::new()];
    let [mut a, mut b] =
        files.each_mut().map(|it| Recorder::start(it, &Fussy(0), &fussy(0)).unwrap());
    for (tick, number) in (1..).zip([1, 13, 2, 3]) {
        for recorder in [&mut a, &mut b] {
            // The last tick but one lacks its `before_step`.
            (tick != 3).then(|| recorder.before_step(&[]).unwrap());
            assert_eq!(recorder.after_step(&fussy(number)).is_err(), matches!(tick, 2 | 3));
        }
        a.receive("b", b.checksum()).unwrap();
        assert_eq!(a.agreed_tick("b"), Some(tick));
    }
    for (recorder, number) in [(&mut a, 5), (&mut b, 6)] {
        recorder.before_step(&[]).and(recorder.after_step(&fussy(number))).unwrap();
    }
    a.receive("b", b.checksum()).unwrap();
    assert_eq!(a.desyncs()[0].earliest_tick, 5);
    assert!(matches!(a.finish(None), Err(Error::Io(_))));
    drop(b);
    for replay in files.map(|it| Replay::from_bytes(it).unwrap()) {
        assert!(matches!(replay.ending(), Ending::CutShort) && replay.last_tick() == 1);
    }
}

#[test]
fn a_panic_in_the_state_or_the_sink_that_is_caught_leaves_no_complete_file() {
    struct Brittle<'a>(&'a mut Vec<u8>, &'a Cell<bool>);
    impl Write for Brittle<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            assert!(!self.1.take());
            self.0.write(bytes)
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    for (last, sink_breaks) in [(14, false), (3, true)] {
        let (mut file, breaks) = (Vec::new(), Cell::new(false));
        let mut recorder =
            Recorder::start(Brittle(&mut file, &breaks), &Fussy(0), &fussy(0)).unwrap();
        breaks.set(sink_breaks);
        let played = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            [1, 2, last]
                .map(|it| recorder.before_step(&[]).and(recorder.after_step(&fussy(it))).unwrap())
        }));
        drop(recorder);
        let replay = Replay::from_bytes(file).unwrap();
        assert!(played.is_err() && !matches!(replay.ending(), Ending::Complete { .. }));
    }
}
