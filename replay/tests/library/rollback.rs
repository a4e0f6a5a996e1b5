//! Recording a game that mispredicts.

use std::panic::{AssertUnwindSafe, catch_unwind};

use reenact::{Game, RecordOptions, Recorder, Replay, Verdict};

use crate::recorder::Disk;
use crate::tally::{self, Command, Tally, commands, recorded, setup, verified};

#[test]
fn only_confirmed_ticks_reach_the_file() {
    let (mut game, recorder) = tally::start::<Tally>(RecordOptions::new().keyframe_every(25));
    let mut recorder = recorder.with_rollback();
    for tick in 1..=60 {
        let saved = game.clone();
        for guessed in tick..tick + 3 {
            recorder
                .step(guessed, &mut game, &[Command::Add { id: 1, amount: 99 }], &mut Vec::new())
                .unwrap();
        }
        game = saved;
        recorder.step(tick, &mut game, &commands(tick), &mut Vec::new()).unwrap();
        recorder.confirm(tick.saturating_sub(4)).unwrap();
    }
    let replay = Replay::from_bytes(recorder.finish(None).unwrap().sink).unwrap();
    assert_eq!(replay.hash(), Replay::from_bytes(recorded(56, 25)).unwrap().hash());
    assert_eq!(verified(&replay).verdict, Verdict::InSync);
}

#[test]
fn a_confirmed_tick_cannot_be_played_again_nor_one_be_skipped() {
    let (mut game, recorder) = tally::start::<Tally>(RecordOptions::new());
    let mut recorder = recorder.with_rollback();
    recorder.step(1, &mut game, &[], &mut Vec::new()).unwrap();
    recorder.confirm(1).unwrap();
    for tick in [0, 1, 3] {
        assert!(
            recorder
                .before_step(tick, &[])
                .unwrap_err()
                .to_string()
                .contains("cannot be played now")
        );
    }
}

#[test]
fn a_panic_in_a_prediction_is_reproduced_and_the_predictions_are_not_compared() {
    let (mut game, disk) = (<Tally>::new(&setup()).unwrap(), Disk::new(usize::MAX));
    let mut recorder = Recorder::start(disk.clone(), &setup(), &game).unwrap().with_rollback();
    let crash = AssertUnwindSafe(move || {
        for tick in 1..=10 {
            recorder.step(tick, &mut game, &commands(tick), &mut Vec::new()).unwrap();
        }
        recorder.confirm(10).unwrap();
        recorder.step(11, &mut game, &[Command::Double(3)], &mut Vec::new()).unwrap();
        recorder.step(12, &mut game, &[Command::Crash], &mut Vec::new())
    });
    catch_unwind(crash).unwrap_err();
    let report = verified(&disk.replay());
    assert_eq!((report.verdict, report.tick), (Verdict::Panicked, Some(12)));
    let survivor = Replay::from_bytes(recorded(30, 0)).unwrap();
    let report = reenact::bisect(&survivor, &disk.replay(), None).unwrap();
    assert_eq!((report.verdict, report.ticks), (Verdict::Panicked, Some(10)));
}

#[test]
fn a_reported_desync_waits_for_its_tick_to_be_confirmed() {
    let (mut game, recorder) = tally::start::<Tally>(RecordOptions::new());
    let mut recorder = recorder.with_rollback();
    for tick in 1..=20 {
        recorder.step(tick, &mut game, &commands(tick), &mut Vec::new()).unwrap();
    }
    recorder.confirm(5).unwrap();
    recorder.report_desync("bob", 10).unwrap();
    recorder.confirm(12).unwrap();
    recorder.confirm(20).unwrap();
    let replay = Replay::from_bytes(recorder.finish(None).unwrap().sink).unwrap();
    assert_eq!(replay.stored_ticks(9..20).collect::<Vec<_>>(), [9, 10, 11, 12]);
}

#[test]
fn rollback_in_the_background_writes_the_same_bytes() {
    macro_rules! mispredict {
        ($adapt:expr) => {{
            let (mut game, recorder) =
                tally::start::<Tally>(RecordOptions::new().keyframe_every(25));
            let mut recorder = $adapt(recorder);
            for tick in 1..=60 {
                let saved = game.clone();
                recorder.step(tick, &mut game, &[Command::Double(2)], &mut Vec::new()).unwrap();
                game = saved;
                recorder.step(tick, &mut game, &commands(tick), &mut Vec::new()).unwrap();
                recorder.confirm(tick.saturating_sub(4)).unwrap();
            }
            recorder.report_desync("bob", 58).unwrap();
            recorder.confirm(60).unwrap();
            recorder.finish(None).unwrap().sink
        }};
    }
    type Plain = Recorder<Tally, Vec<u8>>;
    let bytes = mispredict!(Plain::with_rollback);
    assert_eq!(mispredict!(|it: Plain| it.with_rollback().in_background().unwrap()), bytes);
    assert_eq!(mispredict!(|it: Plain| it.in_background().unwrap().with_rollback()), bytes);
    assert_eq!(
        Replay::from_bytes(bytes).unwrap().hash(),
        Replay::from_bytes(recorded(60, 25)).unwrap().hash()
    );
}
