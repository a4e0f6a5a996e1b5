//! Three ggrs peers on a bad network, one of whom leaves. Each records only confirmed frames.
//!
//! `rollback play DIR` writes their replays, and `rollback play DIR --fault` plants a fault on
//! Bob's machine. Any other arguments are reenact's commands.

mod game;
mod link;
mod peer;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use ggrs::SessionState;
use reenact::cli::Cli;
use reenact::{GameError, Kit};

use crate::game::Sumo;
use crate::link::Link;
use crate::peer::{NAMES, Peer};

const FAULT_TICK: u32 = 123;
const CAROL_LEAVES_AT: u32 = 300;
const LAST_TICK: u32 = 600;

/// Returns each peer's file, and how often they rolled back in all.
fn play<W: Write>(files: [W; 3], fault: bool) -> Result<(Vec<W>, u32), GameError> {
    let link = Link::default();
    let peers = files
        .into_iter()
        .enumerate()
        .map(|(player, file)| Peer::new(player, link.socket(player), file));
    let mut peers: Vec<Peer<W>> = peers.collect::<Result<_, _>>()?;
    peers[1].fault_at = fault.then_some(FAULT_TICK);

    // Carol stops playing, and stays only until her last inputs have reached the others.
    run_until(&link, &mut peers, CAROL_LEAVES_AT)?;
    let carol = peers.remove(2);
    for peer in &mut peers {
        peer.session.disconnect_player(carol.player)?;
    }
    run_until(&link, &mut peers, LAST_TICK)?;

    peers.push(carol);
    let last_ticks = [LAST_TICK, LAST_TICK, CAROL_LEAVES_AT];
    let rollbacks = peers.iter().map(|peer| peer.rollbacks).sum();
    let files = peers.into_iter().zip(last_ticks).map(|(peer, tick)| peer.finish(tick));
    Ok((files.collect::<Result<_, _>>()?, rollbacks))
}

/// Runs until everyone has all inputs up to `tick`. The last peer gives none after that.
fn run_until<W: Write>(link: &Link, peers: &mut [Peer<W>], tick: u32) -> Result<(), GameError> {
    let last = peers.len() - 1;
    while peers.iter().any(|peer| peer.confirmed_tick() < tick) {
        link.advance_one_frame();
        peers.iter_mut().for_each(|peer| peer.session.poll_remote_clients());
        // As in a lobby, nobody starts before all are connected.
        if peers.iter().all(|peer| peer.session.current_state() == SessionState::Running) {
            for peer in &mut *peers {
                let frame = peer.session.current_frame() as u32;
                if peer.player != last || frame < tick {
                    // The stick turns often, so repeating the last input is often a wrong guess.
                    peer.play_frame((frame / (5 + 3 * peer.player as u32) % 3) as i8 - 1)?;
                }
            }
        }
        // ggrs resends lost packets by the clock.
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

fn main() -> Result<ExitCode, GameError> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (folder, fault) = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["play", folder] => (Path::new(folder), false),
        ["play", folder, "--fault"] => (Path::new(folder), true),
        _ => return Ok(Cli::new().game(Kit::<Sumo>::new()).run()),
    };
    fs::create_dir_all(folder)?;
    let [alice, bob, carol] =
        NAMES.map(|name| File::create_new(folder.join(format!("{name}.replay"))));
    let (_, rollbacks) = play([alice?, bob?, carol?], fault)?;
    println!("wrote three replays to {}, after {rollbacks} rollbacks", folder.display());
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use reenact::{Culprit, Replay, Verdict};

    use super::*;

    fn replays(fault: bool) -> Vec<Replay> {
        let (files, rollbacks) = play([vec![], vec![], vec![]], fault).unwrap();
        assert!(rollbacks > 50, "only {rollbacks} predictions failed");
        files.into_iter().map(|file| Replay::from_bytes(file).unwrap()).collect()
    }

    #[test]
    fn mispredictions_and_a_disconnect_are_in_sync() {
        let (replays, kit) = (replays(false), Kit::<Sumo>::new());
        for replay in &replays {
            assert_eq!(
                reenact::verify(&kit, replay, Default::default()).unwrap().verdict,
                Verdict::InSync
            );
            assert_eq!(
                reenact::bisect(&replays[0], replay, None).unwrap().verdict,
                Verdict::InSync
            );
            assert!(replay.desyncs().is_empty() && replay.rollbacks().count > 5);
        }
        let last_ticks: Vec<u32> = replays.iter().map(Replay::last_tick).collect();
        assert_eq!(last_ticks, [LAST_TICK, LAST_TICK, CAROL_LEAVES_AT]);
        let connected = |tick| {
            replays[0]
                .ticks_after(tick - 1)
                .next()
                .unwrap()
                .unwrap()
                .read_commands::<game::Input>()
                .unwrap()[2]
                .connected
        };
        assert!(connected(CAROL_LEAVES_AT) && !connected(CAROL_LEAVES_AT + 1));
    }

    #[test]
    fn a_fault_on_one_peer_is_named() {
        let replays = replays(true);
        let report = reenact::bisect(&replays[0], &replays[1], None).unwrap();
        assert_eq!(
            (report.verdict, report.tick, report.differences_tick),
            (Verdict::Diverged, Some(FAULT_TICK), None)
        );
        assert_eq!(
            report.differences.iter().map(|one| &one.path).collect::<Vec<_>>(),
            ["wrestlers[2].x"]
        );
        let report = reenact::bisect(&replays[0], &replays[1], Some(&Kit::<Sumo>::new())).unwrap();
        assert_eq!(report.culprit, Some(Culprit::Right));
    }
}
