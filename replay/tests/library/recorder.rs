//! What the recorder promises when things go wrong.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use reenact::{Ending, Error, Game, RecordOptions, Recorder, Replay, Verdict};

use crate::tally::{self, Command, Tally, commands, recorded, setup, verified};

/// A file that can be looked at while it is written, on a disk with `room` bytes.
#[derive(Clone)]
pub struct Disk {
    bytes: Arc<Mutex<Vec<u8>>>,
    room: usize,
}

impl Disk {
    pub fn new(room: usize) -> Self {
        Self { bytes: Arc::default(), room }
    }

    pub fn replay(&self) -> Replay {
        Replay::from_bytes(self.bytes.lock().unwrap().clone()).unwrap()
    }
}

impl Write for Disk {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.lock().unwrap();
        let fits = more.len().min(self.room - bytes.len());
        bytes.extend(&more[..fits]);
        if fits == 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(fits) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn on_disk<G: Game<Setup = tally::Setup>>(room: usize) -> (G, Recorder<G, Disk>, Disk) {
    let (game, disk) = (G::new(&setup()).unwrap(), Disk::new(room));
    let recorder =
        RecordOptions::new().keyframe_every(25).start(disk.clone(), &setup(), &game).unwrap();
    (game, recorder, disk)
}

fn assert_reproduces_the_crash(replay: &Replay, tick: u32) {
    let report = verified(replay);
    assert_eq!((report.verdict, report.tick), (Verdict::Panicked, Some(tick)));
    assert_eq!(report.panic.unwrap().message, "crashed on purpose");
}

#[test]
fn a_panic_loses_nothing() {
    let (mut game, mut recorder, disk) = on_disk::<Tally>(usize::MAX);
    let crash = AssertUnwindSafe(move || {
        tally::play(&mut game, &mut recorder, 33);
        recorder.step(&mut game, &[Command::Crash], &mut Vec::new())
    });
    catch_unwind(crash).unwrap_err();
    assert_reproduces_the_crash(&disk.replay(), 34);
}

#[test]
fn a_panic_outside_the_step_keeps_every_tick_and_claims_no_ending() {
    let (mut game, mut recorder, disk) = on_disk::<Tally>(usize::MAX);
    let crash = AssertUnwindSafe(move || {
        tally::play(&mut game, &mut recorder, 33);
        panic!("the renderer crashed");
    });
    catch_unwind(crash).unwrap_err();
    let report = verified(&disk.replay());
    assert_eq!((report.verdict, report.ticks), (Verdict::CutShort, Some(33)));
}

#[test]
fn dropping_between_ticks_ends_the_file() {
    let (mut game, mut recorder, disk) = on_disk::<Tally>(usize::MAX);
    tally::play(&mut game, &mut recorder, 33);
    drop(recorder);
    assert_eq!(*disk.bytes.lock().unwrap(), recorded(33, 25));
}

#[test]
fn the_sink_is_never_two_seconds_or_one_turn_behind() {
    fn worst_lag<const RATE: u32>(background: bool) -> u32 {
        let (mut game, disk) = (Tally::<true, RATE>::new(&setup()).unwrap(), Disk::new(usize::MAX));
        let recorder = Recorder::start(disk.clone(), &setup(), &game).unwrap();
        let mut step: Box<dyn FnMut(u32)> = if background {
            let mut recorder = recorder.in_background().unwrap();
            Box::new(move |tick| {
                recorder.step(&mut game, &commands(tick), &mut Vec::new()).unwrap()
            })
        } else {
            let mut recorder = recorder;
            Box::new(move |tick| tally::play(&mut game, &mut recorder, tick))
        };
        let lags = (1..200).map(|tick| {
            step(tick);
            tick - disk.replay().last_tick()
        });
        lags.max().unwrap()
    }
    for background in [false, true] {
        assert!(worst_lag::<24>(background) <= 48);
        assert!(worst_lag::<10>(background) <= 20);
        assert!(worst_lag::<1>(background) <= 2);
        assert_eq!(worst_lag::<0>(background), 0);
    }
}

#[test]
fn a_full_disk_is_reported_once_and_the_game_goes_on() {
    let (mut game, mut recorder, disk) = on_disk::<Tally>(900);
    let results: Vec<_> =
        (1..=200).map(|tick| recorder.step(&mut game, &commands(tick), &mut Vec::new())).collect();
    assert_eq!(results.iter().filter(|result| matches!(result, Err(Error::Io(_)))).count(), 1);
    assert_eq!((game.tick, recorder.tick()), (200, 200));
    assert_eq!(recorder.hash(), reenact::hash_state(&game).unwrap());
    assert!(recorder.finish(None).err().unwrap().to_string().contains("stopped early"));
    let report = verified(&disk.replay());
    assert_eq!(report.verdict, Verdict::CutShort);
    assert!(report.ticks > Some(0));
}

#[test]
fn a_games_own_loop_gives_the_same_match() {
    let (mut game, mut recorder) = tally::start::<Tally>(RecordOptions::new());
    for tick in 1..=60 {
        recorder.before_step(&commands(tick)).unwrap();
        reenact::step(&mut game, &commands(tick));
        recorder.after_step(&game).unwrap();
    }
    assert_eq!(
        recorder.finish(None).unwrap().hash,
        Replay::from_bytes(recorded(60, 0)).unwrap().hash()
    );
}

#[test]
fn calls_out_of_order_stop_the_recording_rather_than_spoil_it() {
    let (mut game, mut recorder, disk) = on_disk::<Tally>(usize::MAX);
    tally::play(&mut game, &mut recorder, 7);
    reenact::step(&mut game, &[Command::Double(1)]);
    assert!(recorder.after_step(&game).unwrap_err().to_string().contains("no `before_step`"));
    tally::play(&mut game, &mut recorder, 50);
    drop(recorder);
    let report = verified(&disk.replay());
    assert_eq!((report.verdict, report.ticks), (Verdict::CutShort, Some(7)));
}

#[test]
fn the_last_tick_that_fits_is_the_last_recorded() {
    let (mut game, mut recorder) =
        tally::start::<Tally>(RecordOptions::new().starting_at(u32::MAX - 1));
    recorder.step(&mut game, &[], &mut Vec::new()).unwrap();
    assert!(
        recorder
            .step(&mut game, &[], &mut Vec::new())
            .unwrap_err()
            .to_string()
            .contains("2^32 - 1")
    );
    let replay = Replay::from_bytes(recorder.to_bytes().unwrap()).unwrap();
    assert_eq!((replay.last_tick(), verified(&replay).ticks), (u32::MAX, Some(1)));
}

#[test]
fn a_whole_file_can_be_taken_at_any_moment() {
    let (mut game, mut recorder) = tally::start::<Tally>(RecordOptions::new().keyframe_every(25));
    for tick in 1..=40 {
        tally::play(&mut game, &mut recorder, tick);
        let report = verified(&Replay::from_bytes(recorder.to_bytes().unwrap()).unwrap());
        assert_eq!((report.verdict, report.ticks), (Verdict::InSync, Some(tick)));
    }
    assert_eq!(recorder.finish(None).unwrap().sink, recorded(40, 25));
}

#[test]
fn the_background_recorder_writes_the_same_bytes() {
    let (mut game, recorder) = tally::start::<Tally>(RecordOptions::new().keyframe_every(25));
    let mut recorder = recorder.in_background().unwrap();
    for tick in 1..=501 {
        recorder.step(&mut game, &commands(tick), &mut Vec::new()).unwrap();
    }
    assert_eq!(recorder.finish(None).unwrap().sink, recorded(501, 25));
}

#[test]
fn the_background_recorder_keeps_a_panic_and_reports_a_full_disk() {
    let (mut game, recorder, disk) = on_disk::<Tally>(usize::MAX);
    let mut recorder = recorder.in_background().unwrap();
    let crash = AssertUnwindSafe(move || {
        for tick in 1..=34 {
            let commands = if tick == 34 { vec![Command::Crash] } else { commands(tick) };
            recorder.step(&mut game, &commands, &mut Vec::new()).unwrap();
        }
    });
    catch_unwind(crash).unwrap_err();
    assert!(matches!(disk.replay().ending(), Ending::Unfinished { tick: 34, .. }));
    assert_reproduces_the_crash(&disk.replay(), 34);

    let (mut game, recorder, _) = on_disk::<Tally>(900);
    let mut recorder = recorder.in_background().unwrap();
    let errors = (1..=200)
        .filter(|&tick| recorder.step(&mut game, &commands(tick), &mut Vec::new()).is_err());
    assert_eq!(errors.count(), 1);
    assert!(recorder.finish(None).is_err());
}
