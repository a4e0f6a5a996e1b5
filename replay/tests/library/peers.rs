//! Live detection between peers.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reenact::{Checksum, Culprit, RecordOptions, Recorder, Verdict};

use crate::tally::{self, Tally, finished, kit};

struct Peer {
    game: Tally,
    recorder: Recorder<Tally, Vec<u8>>,
}

impl Peer {
    fn new(options: RecordOptions) -> Self {
        let (game, recorder) = tally::start(options);
        Self { game, recorder }
    }

    fn joining(host: &Peer) -> Self {
        let options = RecordOptions::new().starting_at(host.game.tick);
        Self {
            game: host.game.clone(),
            recorder: options.start(Vec::new(), &tally::setup(), &host.game).unwrap(),
        }
    }

    fn play_to(&mut self, tick: u32) -> Checksum {
        tally::play(&mut self.game, &mut self.recorder, tick);
        Checksum::from_bytes(&self.recorder.checksum().to_bytes()).unwrap()
    }

    /// Ticks `first` to `last` get a wrong value, which then goes away.
    fn glitch(&mut self, first: u32, last: u32) {
        self.play_to(first - 1);
        self.game.sloppy = true;
        self.play_to(last);
        self.game.sloppy = false;
    }

    fn hear(&mut self, name: &str, checksum: Checksum) -> bool {
        self.recorder.receive(name, checksum).unwrap();
        !self.recorder.desyncs().is_empty()
    }
}

fn pair() -> (Peer, Peer) {
    (Peer::new(RecordOptions::new()), Peer::new(RecordOptions::new()))
}

#[test]
fn a_healed_difference_is_caught_by_a_later_message_and_shown_from_the_files_alone() {
    let (mut alice, mut bob) = pair();
    alice.play_to(30);
    assert!(!alice.hear("bob", bob.play_to(10)));
    assert_eq!(alice.recorder.agreed_tick("bob"), Some(10));
    bob.glitch(14, 16);
    assert!(alice.hear("bob", bob.play_to(25)));
    assert_eq!(alice.recorder.desyncs()[0].earliest_tick, 11);
    // Alice is ahead, so her message waits until Bob has played its tick.
    assert!(!bob.hear("alice", alice.play_to(30)));
    bob.play_to(30);
    assert_eq!(bob.recorder.desyncs().len(), 1);

    let (alice, bob) = (finished(alice.recorder), finished(bob.recorder));
    assert_eq!(alice.stored_ticks(1..).next(), Some(11));
    let report = reenact::bisect(&alice, &bob, None).unwrap();
    assert_eq!(
        (report.verdict, report.tick, report.healed_at),
        (Verdict::Diverged, Some(14), Some(17))
    );
    assert_eq!(
        (report.differences[0].path.as_str(), report.differences_tick, report.culprit),
        ("sloppy", None, None)
    );
    assert_eq!(reenact::bisect(&alice, &bob, Some(&kit())).unwrap().culprit, Some(Culprit::Right));
    assert_eq!(reenact::bisect(&bob, &alice, Some(&kit())).unwrap().culprit, Some(Culprit::Left));
}

#[test]
fn a_third_peer_saves_its_states_when_told_of_a_desync() {
    let ((mut alice, mut bob), mut carol) = (pair(), Peer::new(RecordOptions::new()));
    bob.glitch(5, 5);
    alice.play_to(9);
    carol.play_to(12);
    assert!(alice.hear("bob", bob.play_to(9)));
    assert!(carol.hear("alice", alice.play_to(10)));
    assert!(finished(carol.recorder).stored_state(5).unwrap().is_some());
}

#[test]
fn the_report_says_when_the_first_bad_tick_had_gone() {
    let short_memory = || Peer::new(RecordOptions::new().recent_states(4, usize::MAX));
    let (mut alice, mut bob) = (short_memory(), short_memory());
    bob.glitch(5, 40);
    assert!(bob.hear("alice", alice.play_to(40)));
    assert!(alice.hear("bob", bob.play_to(40)));
    let report = reenact::bisect(&finished(alice.recorder), &finished(bob.recorder), None).unwrap();
    assert_eq!((report.tick, report.differences_tick), (Some(5), Some(37)));
    assert!(report.notes.iter().any(|note| note.contains("Tick 5 had gone")), "{report}");
}

#[test]
fn recent_states_are_capped_in_bytes_too() {
    let mut peer = Peer::new(RecordOptions::new().recent_states(1000, 400));
    peer.play_to(90);
    peer.recorder.report_desync("bob").unwrap();
    let replay = finished(peer.recorder);
    let sizes: Vec<usize> = replay
        .stored_ticks(1..)
        .map(|tick| replay.stored_state(tick).unwrap().unwrap().bytes().len())
        .collect();
    assert!(sizes.len() > 1 && sizes.iter().sum::<usize>() <= 400, "{sizes:?}");
}

#[test]
fn a_late_joiner_is_checked_from_its_first_tick() {
    for glitch in [false, true] {
        let mut host = Peer::new(RecordOptions::new());
        host.play_to(50);
        let mut guest = Peer::joining(&host);
        if glitch {
            guest.glitch(52, 52);
        }
        let from_guest = guest.play_to(60);
        host.play_to(60);
        assert_eq!(host.hear("guest", from_guest), glitch);
        assert_eq!(guest.hear("host", host.play_to(60)), glitch);
    }
}

#[test]
fn a_peer_that_joins_again_is_no_desync() {
    let (mut host, mut guest) = pair();
    host.play_to(20);
    let stale = guest.play_to(10);
    assert!(!host.hear("guest", stale));
    let again = Peer::joining(&host).play_to(25);
    host.play_to(30);
    assert!(!host.hear("guest", again) && !host.hear("guest", stale));
    assert_eq!(host.recorder.agreed_tick("guest"), Some(25));
}

#[test]
fn rubbish_is_no_checksum() {
    assert_eq!(Checksum::from_bytes(b""), None);
    assert_eq!(Checksum::from_bytes(&[0; 40]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each message is sent at one tick and arrives at any other, or never.
    #[test]
    fn any_message_from_after_a_glitch_finds_it_and_none_else_does(
        glitch in prop::option::of(1..60_u32),
        messages in prop::collection::vec((0..=60_u32, 0..=60_u32), 0..10),
    ) {
        let (mut alice, mut bob) = pair();
        let sent: Vec<Checksum> = (0..=60).map(|tick| {
            if glitch == Some(tick) {
                bob.glitch(tick, tick);
            }
            bob.play_to(tick)
        }).collect();
        for tick in 0..=60 {
            alice.play_to(tick);
            for (sent_at, _) in messages.iter().filter(|(_, arrives)| *arrives == tick) {
                alice.hear("bob", sent[*sent_at as usize]);
            }
        }
        let told = glitch.filter(|glitch| messages.iter().any(|(sent_at, _)| sent_at >= glitch));
        prop_assert_eq!(alice.recorder.desyncs().len(), usize::from(told.is_some()));
        if let Some(glitch) = told {
            prop_assert!(finished(alice.recorder).stored_state(glitch).unwrap().is_some());
        }
    }
}

#[test]
fn a_peer_that_passes_a_desync_on_is_told_from_the_one_that_caused_it() {
    let ((mut alice, mut bob), (mut carol, mut dave)) = (pair(), pair());
    let listed = |desyncs: &[reenact::Desync]| -> Vec<(String, bool)> {
        desyncs.iter().map(|desync| (desync.peer.clone(), desync.relayed)).collect()
    };
    bob.glitch(5, 5);
    let from_bob = bob.play_to(9);
    for peer in [&mut alice, &mut carol, &mut dave] {
        peer.play_to(9);
    }
    alice.hear("bob", from_bob);
    dave.hear("bob", from_bob);
    dave.hear("alice", alice.play_to(9));
    assert_eq!(listed(dave.recorder.desyncs()), [("bob".to_owned(), false)]);

    // Whoever has passed one on is still checked.
    carol.hear("alice", alice.play_to(9));
    alice.glitch(12, 12);
    carol.play_to(15);
    carol.hear("alice", alice.play_to(15));
    let expected = [("alice".to_owned(), true), ("alice".to_owned(), false)];
    assert_eq!(listed(carol.recorder.desyncs()), expected);
    assert_eq!(listed(finished(carol.recorder).desyncs()), expected);
}
