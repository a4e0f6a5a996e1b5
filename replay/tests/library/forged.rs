//! Files whose checks pass, made by hand from `docs/format.md`.

use reenact::{Error, Replay, Verdict};

use crate::tally::{kit, recorded, verified};

const PREAMBLE: usize = 14;

fn split(bytes: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let mut rest = &bytes[PREAMBLE..];
    let mut blocks = Vec::new();
    while !rest.is_empty() {
        let length = u32::from_le_bytes(rest[1..5].try_into().unwrap()) as usize;
        blocks.push((rest[0], rest[9..9 + length].to_vec()));
        rest = &rest[9 + length + 8..];
    }
    blocks
}

fn head(kind: u8, length: u32) -> Vec<u8> {
    let mut head = [&[kind][..], &length.to_le_bytes()].concat();
    head.extend(&blake3::hash(&head).as_bytes()[..4]);
    head
}

fn join(blocks: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = b"\x89reenact\r\n\x1a\n\x02\x00".to_vec();
    for (kind, payload) in blocks {
        let block = [head(*kind, payload.len() as u32), payload.clone()].concat();
        bytes.extend(&block);
        bytes.extend(&blake3::hash(&block).as_bytes()[..8]);
    }
    bytes
}

fn error_of(blocks: &[(u8, Vec<u8>)]) -> String {
    let replay = Replay::from_bytes(join(blocks));
    replay
        .and_then(|replay| reenact::verify(&kit(), &replay, Default::default()))
        .unwrap_err()
        .to_string()
}

fn position(blocks: &[(u8, Vec<u8>)], kind: u8) -> usize {
    blocks.iter().rposition(|(known, _)| *known == kind).unwrap()
}

#[test]
fn the_framing_is_as_documented() {
    let bytes = recorded(40, 10);
    assert_eq!(join(&split(&bytes)), bytes);
}

#[test]
fn unknown_blocks_are_skipped_only_if_optional() {
    let mut blocks = split(&recorded(40, 10));
    blocks.insert(3, (0xf0, b"from the future".to_vec()));
    assert_eq!(verified(&Replay::from_bytes(join(&blocks)).unwrap()).verdict, Verdict::InSync);
    blocks[3].0 = 0x70;
    assert!(error_of(&blocks).contains("needs a newer reenact"));
}

#[test]
fn a_missing_or_repeated_block_of_ticks_is_damage() {
    let blocks = split(&recorded(60, 0));
    let ticks = position(&blocks, 4);
    let (mut missing, mut repeated) = (blocks.clone(), blocks.clone());
    missing.remove(position(&blocks[..ticks], 4));
    repeated.insert(ticks, blocks[ticks].clone());
    for blocks in [missing, repeated] {
        assert!(error_of(&blocks).contains("do not continue"));
    }
}

#[test]
fn a_keyframe_that_never_happened_is_damage() {
    let mut blocks = split(&recorded(40, 10));
    let state = position(&blocks, 5);
    *blocks[state].1.last_mut().unwrap() ^= 1;
    assert!(error_of(&blocks).contains("does not have the hash of tick 40"));
}

#[test]
fn sizes_past_the_limit_are_refused_before_they_are_allocated() {
    let mut blocks = split(&recorded(5, 0));
    let huge_block = [join(&blocks[..1]), head(4, u32::MAX)].concat();
    assert!(
        matches!(Replay::from_bytes(huge_block), Err(Error::Damaged { cause, .. }) if cause.contains("256 MiB"))
    );
    let state = position(&blocks, 5);
    // Tick 5, deflated, 4 GiB, an empty stream.
    blocks[state].1 = vec![5, 1, 0xff, 0xff, 0xff, 0xff, 0x0f, 0];
    assert!(error_of(&blocks).contains("256 MiB"));
}

#[test]
fn a_shape_that_loops_or_nests_too_deeply_is_refused() {
    const OPTION: u8 = 18;
    let varint = |number: usize| postcard::to_allocvec(&number).unwrap();
    let chain = |depth: usize| {
        let nodes = (1..=depth).flat_map(|next| [vec![OPTION], varint(next)].concat());
        [varint(depth + 1), nodes.collect(), vec![0]].concat()
    };
    let opens = |shape: Vec<u8>| {
        let mut blocks = split(&recorded(0, 0));
        blocks.insert(1, (2, [vec![0], varint(shape.len()), shape].concat()));
        Replay::from_bytes(join(&blocks)).is_ok()
    };
    assert!(opens(chain(128)));
    assert!(!opens(chain(129)));
    assert!(!opens(vec![1, OPTION, 0]));
    assert!(!opens(vec![1, OPTION, 9]));
}

#[test]
fn shapes_of_many_eras_share_one_limit() {
    const ONE_OF: u8 = 24;
    let varint = |number: usize| postcard::to_allocvec(&number).unwrap();
    let shape = |is_loose: bool| {
        let root = if is_loose { vec![ONE_OF, 1, 1] } else { vec![18, 1] };
        let named = [vec![22, 1], varint(6 << 20), vec![b'a'; 6 << 20], vec![2]].concat();
        let nodes = [vec![3], root, named, vec![1]].concat();
        (3, [vec![0], varint(nodes.len()), nodes].concat())
    };
    let opens = |eras: [bool; 3]| {
        let header = split(&recorded(0, 0)).swap_remove(0);
        Replay::from_bytes(join(&[&[header][..], &eras.map(shape)].concat())).map(drop)
    };
    opens([false, true, true]).unwrap();
    assert!(opens([false, true, false]).unwrap_err().to_string().contains("16 MiB"));
}

#[test]
fn digests_that_do_not_continue_are_damage() {
    let mut blocks = split(&recorded(40, 0));
    blocks.remove(blocks.iter().position(|(kind, _)| *kind == 0x85).unwrap());
    assert!(error_of(&blocks).contains("its digests do not continue"));
}

#[test]
fn no_change_behind_the_checks_panics() {
    let blocks = split(&recorded(40, 10));
    let whole = Replay::from_bytes(join(&blocks)).unwrap();
    let mut opened = 0;
    for (block, (_, payload)) in blocks.iter().enumerate() {
        for (at, byte) in
            (0..payload.len()).flat_map(|at| [0, 1, 0x7f, 0xff].map(|byte| (at, byte)))
        {
            let mut changed = blocks.clone();
            changed[block].1[at] = byte;
            if let Ok(replay) = Replay::from_bytes(join(&changed)) {
                opened += 1;
                let _ = reenact::verify(&kit(), &replay, Default::default())
                    .map(|report| report.to_string());
                let _ = reenact::bisect(&whole, &replay, None).map(|report| report.to_string());
            }
        }
    }
    assert!(opened > 100, "only {opened} changes got past the reader");
}

#[test]
fn a_states_hash_is_as_documented() {
    use twox_hash::XxHash3_64;
    #[derive(serde::Serialize)]
    enum Job {
        Dig(i16),
    }
    #[derive(serde::Serialize)]
    struct Mine {
        jobs: Vec<Option<Job>>,
        veins_seen: std::collections::HashSet<u8>,
    }
    let mix = |s: u64, v: u64| {
        (s ^ v).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_add(v)
    };
    let name = |s: u64, text: &str| {
        let padded = [text.as_bytes(), &[0; 8]].concat();
        let words = padded.chunks_exact(8).map(|it| u64::from_le_bytes(it.try_into().unwrap()));
        words.fold(mix(s, text.len() as u64), mix)
    };
    let id = |layout: u64| (layout >> 32) as u32 | 1;
    let layout = mix(mix(mix(0, 22), name(mix(0, 19), "jobs")), name(mix(0, 24), "veins_seen"));
    let item = |byte: u8| mix(XxHash3_64::oneshot(&[byte]), id(mix(0, 3)).into());
    let words =
        [id(layout), 2, id(mix(0, 18)), id(mix(0, 23)), id(mix(name(23, "Dig"), mix(0, 9)))];
    let mut bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    bytes.extend([0xfe, 0xff, 0].into_iter().chain(item(4).wrapping_add(item(7)).to_le_bytes()));

    let mine = Mine { jobs: vec![Some(Job::Dig(-2)), None], veins_seen: [4, 7].into() };
    assert_eq!(reenact::hash_state(&mine).unwrap().0, XxHash3_64::oneshot(&bytes));
}
