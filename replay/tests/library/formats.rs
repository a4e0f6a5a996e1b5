//! Files of every format still play, verify and compare.

use std::time::Duration;

use reenact::{
    Checksum, Culprit, Error, FORMAT_VERSION, Game, Investigation, Kit, Player, Recorder, Replay,
    Verdict,
};

use crate::frozen::{Frozen, TICKS, record};

fn sample(version: u16) -> Replay {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/formats");
    Replay::open(format!("{folder}/{version}-frozen.replay")).unwrap()
}

fn tools() -> Investigation {
    Investigation::new().with_stall(Duration::ZERO)
}

/// The samples' match in today's format, with a cart that is moved from outside for some ticks.
fn meddled(from: u32, to: u32) -> Replay {
    let bytes = record(|tick, game| match tick {
        _ if tick == from => game.carts[1].mark = 'x',
        _ if tick == to => game.carts[1].mark = 'é',
        _ => {}
    });
    Replay::from_bytes(bytes).unwrap()
}

#[test]
fn the_sample_of_every_format_plays_seeks_and_passes_an_audit() {
    for replay in (1..=FORMAT_VERSION).map(sample) {
        let mut player = Player::<Frozen>::new(&replay).unwrap();
        for tick in [TICKS, 45, 3] {
            player.seek(tick).unwrap();
            assert_eq!(player.game().tick, tick);
        }
        let kit = Kit::<Frozen>::new();
        let report = tools().verify(&kit, &replay, Default::default()).unwrap();
        assert_eq!((report.verdict, report.ticks), (Verdict::InSync, Some(TICKS)));
        assert_eq!(tools().audit(&kit, &replay).unwrap().verdict, Verdict::InSync);
    }
}

#[test]
fn todays_recorder_gives_the_hashes_of_todays_sample() {
    assert_eq!(meddled(0, 0).hash(), sample(FORMAT_VERSION).hash());
}

#[test]
fn the_sample_of_a_crashed_rollback_game_keeps_its_journal_and_its_rollbacks() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/formats/2-rollback-crash.replay");
    let replay = Replay::open(file).unwrap();
    assert_eq!((replay.last_tick(), replay.rollbacks().count), (27, 4));
    assert!(matches!(
        replay.ending(),
        reenact::Ending::Unfinished { tick: 28, commands: Some(_), .. }
    ));
}

#[test]
fn a_game_links_the_hashes_of_two_formats() {
    let kit = Kit::<Frozen>::new();
    let report = tools().bisect(&sample(1), &meddled(0, 0), Some(&kit)).unwrap();
    assert_eq!((report.verdict, report.ticks), (Verdict::InSync, Some(TICKS)));
    let (old, new) = (sample(1), meddled(23, 50));
    for (files, culprit) in [([&old, &new], Culprit::Right), ([&new, &old], Culprit::Left)] {
        let report = tools().bisect(files[0], files[1], Some(&kit)).unwrap();
        assert_eq!((report.verdict, report.tick), (Verdict::Diverged, Some(23)), "{report}");
        assert_eq!((report.culprit, report.healed_at), (Some(culprit), Some(50)));
        assert_eq!(report.differences[0].path, "carts[1].mark");
    }
}

#[test]
fn with_no_game_two_formats_are_compared_by_their_stored_states_alone() {
    let error = tools().bisect(&sample(1), &meddled(50, 60), None).unwrap_err();
    assert!(matches!(error, Error::Incomparable { first: 1, .. }), "{error}");
    let report = tools().bisect(&sample(1), &meddled(23, 50), None).unwrap();
    assert_eq!((report.verdict, report.tick), (Verdict::Diverged, Some(40)));
    assert!(report.summary.contains("or earlier"), "{report}");
}

#[test]
fn checksums_of_two_schemes_are_never_compared() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Released(u32, u32, u64, u64, Option<u32>);
    let mut recorder = Recorder::start(Vec::new(), &3, &Frozen::new(&3).unwrap()).unwrap();
    assert!(postcard::from_bytes::<Released>(&recorder.checksum().to_bytes()).is_err());

    let old = postcard::to_allocvec(&Released(0, 0, 7, 7, None)).unwrap();
    let mut receive = || recorder.receive("old", Checksum::from_bytes(&old).unwrap());
    assert!(matches!(receive(), Err(Error::OtherHashScheme { .. })));
    receive().unwrap();
    assert_eq!((recorder.desyncs(), recorder.agreed_tick("old")), (&[][..], None));
}

#[test]
fn digests_name_the_fields_of_a_fault_that_no_stored_state_shows() {
    let (sound, faulty) = (meddled(0, 0), meddled(43, 70));
    let alone = tools().verify(&Kit::<Frozen>::new(), &faulty, Default::default()).unwrap();
    for report in [alone, tools().bisect(&sound, &faulty, None).unwrap()] {
        assert_eq!((report.tick, report.fields_tick), (Some(43), Some(45)));
        assert_eq!(report.fields, ["carts[].mark"]);
        assert!(report.to_string().contains("carts[].mark"));
    }
    let ignoring = tools().ignoring(["carts[].mark".parse().unwrap()]);
    assert!(ignoring.bisect(&sound, &faulty, None).is_err());
}

#[test]
fn a_later_state_shows_only_the_fields_that_differed_first() {
    let bytes = record(|tick, game| match tick {
        43 => game.carts[1].mark = 'x',
        60 => game.carts[2].load += 1,
        _ => {}
    });
    let replay = Replay::from_bytes(bytes).unwrap();
    let report = tools().verify(&Kit::<Frozen>::new(), &replay, Default::default()).unwrap();
    let paths: Vec<&str> = report.differences.iter().map(|it| &*it.path).collect();
    assert_eq!((paths, report.differences_tick), (vec!["carts[1].mark"], Some(80)));
}
