//! Every tool gives the right verdict on each quirk, and a pass means that it was checked.

use std::time::Duration;

use reenact::{
    CheckResult, Culprit, Ending, Error, Game, Investigation, Kit, Plan, RecordOptions, Recorder,
    Replay, Report, Verdict, VerifyOptions,
};

use crate::quirks::{
    AT, Market, PAUSE, Quirk, TABLE, TICKS, Trade, idle, kit, play, record, reloaded,
};
use crate::tally::{self, Tally};

fn tools() -> Investigation {
    Investigation::new().with_stall(Duration::ZERO)
}

fn ignoring(path: &str) -> Investigation {
    tools().ignoring([path.parse().unwrap()])
}

fn verify(replay: &Replay) -> Report {
    tools().verify(&kit::<0>(), replay, VerifyOptions::default()).unwrap()
}

fn bisect(left: &Replay, right: &Replay) -> Report {
    tools().bisect(left, right, Some(&kit::<0>())).unwrap()
}

fn against(replay: &Replay) -> Report {
    tools().bisect_against(&kit::<0>(), &kit::<1>(), replay).unwrap()
}

fn audit(replay: &Replay) -> Report {
    tools().audit(&kit::<0>(), replay).unwrap()
}

#[track_caller]
fn assert_finds(report: &Report, verdict: Verdict, tick: u32, field: &str) {
    let found =
        (report.verdict, report.tick, report.differences.first().map(|it| it.path.as_str()));
    assert_eq!(found, (verdict, Some(tick), Some(field)), "{report}");
}

#[track_caller]
fn assert_says(report: &Report, words: &str) {
    assert!(report.to_string().contains(words), "{report}");
}

fn trading_at(at: u32, trade: Trade) -> impl FnMut(&mut Market) -> Vec<Trade> {
    move |market| Vec::from_iter((market.tick + 1 == at).then_some(trade))
}

fn rollback_check(report: &Report) -> (CheckResult, &str) {
    let check = report.checks.iter().find(|check| check.name == "rollback").unwrap();
    (check.result, &check.detail)
}

#[test]
fn a_sound_game_raises_no_alarm() {
    let replay = play(Quirk::None, trading_at(AT, Trade::Buy));
    for report in [verify(&replay), bisect(&replay, &replay), against(&replay), audit(&replay)] {
        assert_eq!((report.verdict, report.ticks), (Verdict::InSync, Some(TICKS)), "{report}");
    }
}

#[test]
fn another_winner_after_the_same_states() {
    let (ours, theirs) = (play::<0>(Quirk::LocalWinner, idle), play::<1>(Quirk::LocalWinner, idle));
    let unsaved = play::<0>(Quirk::UnsavedWinner, idle);
    let both_disagree = tools().bisect_against(&kit::<0>(), &kit::<2>(), &theirs).unwrap();
    for report in [
        verify(&theirs),
        bisect(&ours, &theirs),
        against(&ours),
        audit(&theirs),
        audit(&unsaved),
        both_disagree,
    ] {
        assert_finds(&report, Verdict::OutcomeDiffers, TICKS, "outcome.winner");
    }
    assert_eq!(bisect(&ours, &theirs).culprit, Some(Culprit::Right));
    assert_eq!(tools().bisect(&ours, &theirs, None).unwrap().verdict, Verdict::OutcomeDiffers);
}

#[test]
fn an_outcome_that_the_game_does_not_give_is_not_compared() {
    let (mut game, mut recorder) = tally::start::<Tally>(RecordOptions::new());
    tally::play(&mut game, &mut recorder, 5);
    let bytes =
        recorder.finish(Some(reenact::Outcome::new(Some("lobby".to_owned()), 0))).unwrap().sink;
    let report = tally::verified(&Replay::from_bytes(bytes).unwrap());
    assert_eq!(report.verdict, Verdict::InSync);
    assert_says(&report, "The outcome was not compared");
}

#[test]
fn no_mask_hides_that_both_builds_leave_the_recording() {
    let replay = play::<2>(Quirk::LocalPrice, idle);
    let report = ignoring("frames").bisect_against(&kit::<0>(), &kit::<0>(), &replay).unwrap();
    assert_finds(&report, Verdict::Diverged, AT, "gold");
}

#[test]
fn a_path_that_matches_nothing_is_an_error() {
    let (replay, game, tools) = (play::<0>(Quirk::None, idle), kit::<0>(), ignoring("glod"));
    for result in [
        tools.verify(&game, &replay, VerifyOptions::default()),
        tools.bisect(&replay, &replay, None),
        tools.bisect_against(&game, &game, &replay),
        tools.audit(&game, &replay),
    ] {
        assert!(matches!(result, Err(Error::UnmatchedPath { .. })));
    }
}

#[test]
fn ignoring_a_harmless_field_shows_the_real_difference_and_claims_no_more() {
    let (ours, theirs) = (play::<0>(Quirk::LocalFrames, idle), play::<1>(Quirk::LocalFrames, idle));
    let (tools, game) = (ignoring("frames"), kit::<0>());
    assert_finds(&bisect(&ours, &theirs), Verdict::Diverged, 3, "gold");
    assert_finds(
        &tools.bisect_against(&game, &kit::<1>(), &ours).unwrap(),
        Verdict::BuildsDiffer,
        AT,
        "gold",
    );
    for report in
        [tools.bisect(&ours, &theirs, None), tools.verify(&game, &theirs, VerifyOptions::default())]
    {
        assert_finds(report.as_ref().unwrap(), Verdict::Diverged, TICKS, "gold");
        assert_says(&report.unwrap(), "as early as tick 3");
    }

    let tools = tools.ignoring(["gold".parse().unwrap()]);
    assert!(matches!(
        tools.bisect(&ours, &theirs, None),
        Err(Error::Inconclusive { first: 3, .. })
    ));
    assert!(matches!(tools.audit(&game, &theirs), Err(Error::Inconclusive { first: 3, .. })));
    let every_state = RecordOptions::new().keyframe_every(1);
    let theirs = record(every_state, Market::<1>::new(&Quirk::LocalFrames).unwrap(), idle);
    assert_eq!(tools.audit(&game, &theirs).unwrap().verdict, Verdict::InSync);
}

#[test]
fn zero_ticks_are_nothing_to_check() {
    let (replay, game) = (Replay::from_bytes(tally::recorded(0, 0)).unwrap(), tally::kit());
    for result in [
        tools().verify(&game, &replay, VerifyOptions::default()),
        tools().bisect(&replay, &replay, None),
        tools().bisect_against(&game, &game, &replay),
        tools().audit(&game, &replay),
    ] {
        assert!(matches!(result, Err(Error::NothingToCheck { .. })));
    }
}

#[test]
fn the_rollback_check_says_what_it_tried() {
    let report = audit(&play::<0>(Quirk::None, idle));
    assert!(
        matches!(rollback_check(&report), (CheckResult::Passed, it) if it.contains("real commands only"))
    );
    let report = tools()
        .audit(&Kit::<Tally>::new(), &Replay::from_bytes(tally::recorded(30, 0)).unwrap())
        .unwrap();
    assert!(
        matches!(rollback_check(&report), (CheckResult::NotRun, it) if it.contains("no `Game::rewind`"))
    );
}

#[test]
fn a_rewind_that_goes_wrong_once_is_caught_at_any_tick() {
    for at in 1..=TICKS {
        let report = audit(&play::<0>(Quirk::RewindOver(at), idle));
        assert_finds(&report, Verdict::SnapshotIncomplete, at, "is_open");
        assert_says(&report, "Game::rewind");
        let report = audit(&play(Quirk::FeeOutlivesRewind, trading_at(at, Trade::Buy)));
        assert_eq!(rollback_check(&report).0, CheckResult::Failed);
    }
}

#[test]
fn a_panic_on_mispredicted_input_names_those_commands() {
    let trades = |market: &mut Market| match market.tick {
        10 => vec![Trade::Buy],
        20 => vec![Trade::Sell],
        _ => vec![],
    };
    let report = audit(&play(Quirk::SellingNothingPanics, trades));
    assert_eq!(report.verdict, Verdict::Panicked, "{report}");
    assert_eq!(report.commands.unwrap().right[0].to_string(), "\"Sell\"");
}

#[test]
fn a_late_joiner_is_not_blamed_for_unsaved_state() {
    let mut saved = None;
    let host = play(Quirk::UnsavedDebt, |market| {
        saved = saved.take().or((market.tick == 15).then(|| reloaded(market)));
        Vec::new()
    });
    let guest = record(RecordOptions::new().starting_at(15), saved.unwrap(), idle);
    for report in [bisect(&host, &guest), bisect(&guest, &host), audit(&host)] {
        assert_finds(&report, Verdict::SnapshotIncomplete, AT, "gold");
        assert_eq!((report.stage.as_deref(), report.culprit), (Some("earning"), None));
    }
}

#[test]
fn a_peer_that_loaded_a_save_in_mid_match() {
    let loaded = play(Quirk::UnsavedDebt, |market| {
        *market = if market.tick == 15 { reloaded(market) } else { market.clone() };
        Vec::new()
    });
    assert_finds(&verify(&loaded), Verdict::SnapshotIncomplete, AT, "gold");
}

#[test]
fn with_no_cause_in_sight_every_open_one_is_listed_with_the_labels() {
    let report = bisect(&play::<1>(Quirk::LocalPrice, idle), &play::<0>(Quirk::LocalPrice, idle));
    assert_finds(&report, Verdict::Diverged, AT, "gold");
    assert_eq!(report.culprit, Some(Culprit::Left));
    for words in [
        "local setting",
        "serialisation",
        "rollback",
        "commit = c0ffee",
        "left file was recorded with: peer = 1",
    ] {
        assert_says(&report, words);
    }
}

/// Plays tick `AT` twice from a copy that shares its gold, and once more from a sound one if `mends`.
fn rolled_back(mends: bool) -> Replay {
    let mut market = Market::<0>::new(&Quirk::None).unwrap();
    let mut recorder = Recorder::start(Vec::new(), &Quirk::None, &market).unwrap().with_rollback();
    for tick in 1..=TICKS {
        let copies = [market.clone(), reloaded(&market)];
        recorder.step(tick, &mut market, &[], &mut Vec::new()).unwrap();
        for copy in copies.into_iter().take(1 + usize::from(mends)).filter(|_| tick == AT) {
            market = copy;
            recorder.step(tick, &mut market, &[], &mut Vec::new()).unwrap();
        }
    }
    assert_eq!(recorder.confirmed().unrepeatable_tick(), Some(AT));
    recorder.confirm(TICKS).unwrap();
    Replay::from_bytes(recorder.finish(market.outcome()).unwrap().sink).unwrap()
}

#[test]
fn a_tick_that_the_recorder_saw_give_two_results() {
    let sound = play::<0>(Quirk::None, idle);
    for replay in [rolled_back(false), rolled_back(true)] {
        for report in [verify(&replay), bisect(&sound, &replay), against(&replay), audit(&replay)] {
            assert_finds(&report, Verdict::SnapshotIncomplete, AT, "gold");
            assert_says(&report, "rolled back");
        }
        assert_eq!(bisect(&sound, &replay).culprit, Some(Culprit::Right));
    }
}

#[test]
fn a_match_that_is_decided_in_an_unconfirmed_tick_is_not_complete() {
    let finish = |last_tick: u32, confirmed: u32| {
        let mut market = Market::<0>::new(&Quirk::None).unwrap();
        let mut recorder =
            Recorder::start(Vec::new(), &Quirk::None, &market).unwrap().with_rollback();
        (1..=last_tick)
            .for_each(|tick| drop(recorder.step(tick, &mut market, &[], &mut Vec::new())));
        recorder.confirm(confirmed).unwrap();
        Replay::from_bytes(recorder.finish(market.outcome()).unwrap().sink).unwrap()
    };
    assert_eq!(verify(&finish(TICKS, TICKS - 9)).verdict, Verdict::CutShort);
    let played_on = finish(TICKS + 9, TICKS);
    assert!(matches!(played_on.ending(), Ending::Complete { outcome: Some(_) }));
    assert_says(&verify(&played_on), "9 more ticks unconfirmed");
}

#[test]
fn a_harmless_command_does_not_hide_the_real_difference() {
    let chatting = |quirk| play(quirk, trading_at(4, Trade::Chat));
    let report = bisect(&play::<0>(Quirk::Random, idle), &chatting(Quirk::Random));
    assert_finds(&report, Verdict::Nondeterministic, AT, "gold");
    let report = bisect(&play::<1>(Quirk::LocalPrice, idle), &chatting(Quirk::LocalPrice));
    assert_finds(&report, Verdict::Diverged, AT, "gold");
    assert_says(&report, "different commands at tick 4");
}

#[test]
fn looking_that_changes_the_game_has_a_field_and_no_stage() {
    let checked = play::<0>(Quirk::CheckerTouches, idle);
    let with_invariants = VerifyOptions { invariants: true, ..VerifyOptions::default() };
    let turned = play::<0>(Quirk::CameraTouches, |market| {
        (market.tick + 1 == AT).then(|| market.turn_camera());
        Vec::new()
    });
    let still = play::<0>(Quirk::CameraTouches, idle);
    for (report, tick) in [
        (tools().verify(&kit::<0>(), &checked, with_invariants).unwrap(), AT),
        (audit(&checked), AT),
        (verify(&turned), AT),
        (bisect(&still, &turned), AT),
        (against(&turned), AT),
        (audit(&still), 1),
    ] {
        assert_finds(&report, Verdict::ObserverEffect, tick, "frames");
        assert_eq!(report.stage, None);
    }
    assert_eq!(audit(&play::<0>(Quirk::CameraPanics, idle)).verdict, Verdict::Panicked);
}

#[test]
fn a_static_that_is_set_after_the_bad_tick() {
    let (first, second) = (play::<0>(Quirk::LateTable, idle), play::<0>(Quirk::LateTable, idle));
    for tool in [&(|| verify(&second)) as &dyn Fn() -> Report, &|| bisect(&first, &second), &|| {
        bisect(&second, &first)
    }] {
        TABLE.set(0);
        assert_finds(&tool(), Verdict::Nondeterministic, AT, "gold");
    }
}

#[test]
fn a_step_that_reads_the_time_since_the_last() {
    let (tools, game) = (Investigation::new().with_stall(PAUSE), kit::<0>());
    let stalled = play::<0>(Quirk::Clock, |market| {
        (market.tick + 1 == AT).then(|| std::thread::sleep(PAUSE));
        Vec::new()
    });
    let report = tools.verify(&game, &stalled, VerifyOptions::default()).unwrap();
    assert_finds(&report, Verdict::Nondeterministic, AT, "gold");
    assert_says(&report, "clock");
    let smooth = Plan::<Market>::new(Quirk::Clock, TICKS, |_, _| Vec::new()).record().unwrap();
    assert_eq!(tools.audit(&game, &smooth).unwrap().verdict, Verdict::Nondeterministic);
}

#[test]
fn two_builds_that_differ_in_unsaved_state() {
    let report = against(&play::<0>(Quirk::LocalUnsavedDebt, idle));
    assert_finds(&report, Verdict::BuildsDiffer, AT, "gold");
    assert_says(&report, "not in the state");
    assert_says(&report, "`audit`");
}
