//! Files that were cut or damaged on their way.

use reenact::{Ending, Error, RecordOptions, Replay, Verdict};

use crate::tally::{self, Tally, kit, recorded, verified};

/// A plain match, and a late join that holds a desync.
fn samples() -> [Vec<u8>; 2] {
    let (mut game, mut early) = tally::start::<Tally>(RecordOptions::new());
    tally::play(&mut game, &mut early, 30);
    let mut late = RecordOptions::new()
        .starting_at(30)
        .recent_states(3, 1000)
        .start(Vec::new(), &tally::setup(), &game)
        .unwrap();
    tally::play(&mut game, &mut late, 50);
    late.report_desync("bob").unwrap();
    tally::play(&mut game, &mut late, 60);
    [recorded(70, 25), late.finish(None).unwrap().sink]
}

fn header_size(bytes: &[u8]) -> usize {
    Replay::from_bytes(bytes).unwrap().sizes().header as usize
}

#[test]
fn every_cut_is_cut_short_or_inside_the_header_refused() {
    for bytes in samples() {
        let whole = Replay::from_bytes(&bytes[..]).unwrap();
        assert_eq!(verified(&whole).verdict, Verdict::InSync);
        let mut last_tick = 0;
        for length in 0..bytes.len() {
            let opened = Replay::from_bytes(&bytes[..length]);
            if length < header_size(&bytes) {
                assert!(matches!(opened, Err(Error::NotAReplay(_))), "cut at {length}");
                continue;
            }
            let replay = opened.unwrap();
            assert_eq!(verified(&replay).verdict, Verdict::CutShort, "cut at {length}");
            assert_eq!(
                reenact::bisect(&whole, &replay, Some(&kit())).unwrap().verdict,
                Verdict::CutShort
            );
            assert!(replay.last_tick() >= last_tick);
            last_tick = replay.last_tick();
        }
        assert_eq!(last_tick, whole.last_tick());
    }
}

#[test]
fn every_flipped_bit_is_damage_or_inside_the_header_refused() {
    for bytes in samples() {
        let header = header_size(&bytes);
        for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            match Replay::from_bytes(flipped) {
                Err(Error::NotAReplay(_)) if at < header => {}
                Err(Error::Damaged { offset, .. })
                    if (header..=at).contains(&(offset as usize)) => {}
                other => panic!(
                    "bit {bit} of byte {at}: {:?}",
                    other.map(|replay| replay.ending().clone())
                ),
            }
        }
    }
}

#[test]
fn salvage_gives_what_comes_before_the_damage() {
    let mut bytes = recorded(70, 0);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    let replay = Replay::salvage(std::io::Cursor::new(bytes)).unwrap();
    assert!(matches!(replay.ending(), Ending::Damaged { .. }));
    assert!((1..70).contains(&replay.last_tick()));
    assert_eq!(replay.ticks().map(Result::unwrap).count() as u32, replay.last_tick());
    for report in [verified(&replay), reenact::bisect(&replay, &replay, None).unwrap()] {
        assert_eq!((report.verdict, report.ticks), (Verdict::Damaged, Some(replay.last_tick())));
    }
}

#[test]
fn zeros_from_any_byte_on_are_a_cut() {
    for bytes in samples() {
        for from in header_size(&bytes)..bytes.len() - 1 {
            let cut = Replay::from_bytes(&bytes[..from]).unwrap();
            for length in [bytes.len(), bytes.len() + 10_000] {
                let mut zeroed = bytes[..from].to_vec();
                zeroed.resize(length, 0);
                let zeroed = Replay::from_bytes(zeroed).unwrap();
                assert!(matches!(zeroed.ending(), Ending::CutShort), "from {from}");
                assert!(zeroed.last_tick() >= cut.last_tick());
            }
        }
    }
}

#[test]
fn zeros_do_not_hide_damage_before_them() {
    let mut bytes = recorded(70, 0);
    let length = bytes.len();
    bytes[length - 20] ^= 1;
    bytes[length - 3..].fill(0);
    assert!(matches!(Replay::from_bytes(bytes), Err(Error::Damaged { .. })));
}

#[test]
fn bytes_after_the_end_are_damage() {
    let bytes = recorded(5, 0);
    let doubled = Replay::from_bytes([&bytes[..], &bytes].concat());
    assert!(matches!(doubled, Err(Error::Damaged { offset, .. }) if offset == bytes.len() as u64));
}

#[test]
fn the_match_hash_does_not_depend_on_blocks_or_keyframes() {
    let hash = |bytes: Vec<u8>| Replay::from_bytes(bytes).unwrap().hash();
    assert_eq!(hash(recorded(70, 0)), hash(recorded(70, 4)));
    assert_ne!(hash(recorded(70, 0)), hash(recorded(71, 0)));
}

#[test]
fn sizes_add_up_and_a_tick_takes_at_most_twelve_bytes() {
    let (mut game, mut recorder) = tally::start::<Tally<true, 20>>(RecordOptions::new());
    tally::play(&mut game, &mut recorder, 12_000);
    let bytes = recorder.finish(None).unwrap().sink;
    let sizes = Replay::from_bytes(&bytes[..]).unwrap().sizes();
    let sum =
        sizes.header + sizes.shapes + sizes.commands + sizes.hashes + sizes.states + sizes.other;
    assert_eq!(sum, bytes.len() as u64);
    assert!(sizes.hashes <= 12 * 12_000, "{sizes:?}");
}
