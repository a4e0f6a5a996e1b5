//! Effect rows and hit stop.

use reenact_arena::FighterId;
use reenact_arena::cues::{Clock, Context, Cue, EffectLayer, Effects, Machine, Presenter};
use reenact_math::{Ratio, Ticks, Vec2};

use crate::{Match, play};

fn presenter(machine: Machine, local: &[u16]) -> Presenter<'static> {
    Presenter::new(Effects::stock(), machine, local.iter().copied().map(FighterId).collect())
}

fn show(fight: &Match, presenter: &mut Presenter<'static>) -> Vec<Cue<'static>> {
    let ticks = (0..).zip(&fight.games).flat_map(|(tick, game)| {
        let events = fight.events.iter().filter(|it| it.0 == tick).map(|it| it.1);
        presenter.tick(game, &Vec::from_iter(events))
    });
    ticks.collect()
}

/// Each cue as `row:Channel`.
fn names(fight: &Match, machine: Machine, local: &[u16]) -> String {
    let cues = show(fight, &mut presenter(machine, local)).into_iter().map(|cue| {
        let layer = format!("{:?}", cue.layer);
        format!("{}:{}", cue.row, layer.split([' ', '(']).next().unwrap())
    });
    Vec::from_iter(cues).join(" ")
}

fn slash(content: &str, victim: &str) -> Match {
    play(
        1,
        content,
        &["p hero 10 10 0", &format!("e {victim} 11.5 10 0")],
        &["1 p press = 'attack'"],
    )
}

#[test]
fn an_impact_takes_its_row_from_the_weapon_and_the_surface() {
    let row =
        |content, victim| show(&slash(content, victim), &mut presenter(Machine::Alone, &[]))[0].row;
    assert_eq!([row("", "dummy"), row("", "brute")], ["cut", "clang"]);
    assert_eq!(row("weapons.sword.material = 'glass'", "dummy"), "impact");
}

#[test]
fn each_layer_has_its_own_rule_of_locality() {
    let fight = slash("", "dummy");
    let seen = "cut:Particles cut:Sound";
    assert_eq!(names(&fight, Machine::Alone, &[]), seen);
    assert_eq!(names(&fight, Machine::Alone, &[1]), format!("{seen} cut:Shake"));
    assert_eq!(
        names(&fight, Machine::Alone, &[0, 1]),
        format!("{seen} cut:Shake cut:Shake cut:HitStop")
    );
    assert_eq!(names(&fight, Machine::Host, &[0]), format!("{seen} cut:Shake"));
    assert_eq!(names(&fight, Machine::Dedicated, &[]), "");
}

#[test]
fn a_breaking_hit_leaves_the_frame_to_the_break() {
    let fight = slash("moves.slash.poise_damage = 9999", "dummy");
    let expected =
        "sunder:Particles sunder:Sound sunder:Shake sunder:Flash sunder:Echo sunder:HitStop";
    assert_eq!(names(&fight, Machine::Alone, &[0]), expected);
    assert!(!names(&fight, Machine::Alone, &[1]).contains("Flash"));
}

#[test]
fn an_attacks_intensity_scales_its_hit_stop() {
    let mut presenter = presenter(Machine::Alone, &[0]);
    show(&slash("moves.slash.hit_stop_permille = 2000", "dummy"), &mut presenter);
    assert_eq!((0..20).filter(|_| presenter.clock.frame() == Ratio(100)).count(), 8);
}

#[test]
fn overlapping_hit_stops_keep_the_longest_the_strongest_and_the_baseline() {
    let mut clock = Clock::new(false);
    clock.set_baseline(Ratio(500));
    clock.request(Ticks(4), Ratio(400));
    assert_eq!(clock.frame(), Ratio(200));
    clock.request(Ticks(1), Ratio(100));
    clock.request(Ticks(2), Ratio(900));
    assert_eq!([(); 4].map(|()| clock.frame().0), [50, 50, 50, 500]);
}

#[test]
fn one_channel_of_a_row_can_be_played_alone_and_a_camera_shakes_once() {
    let own = FighterId(0);
    let context = Context { instigator: own, target: own, at: Vec2::ZERO, intensity: Ratio::ONE };
    let is_shake = |layer: &EffectLayer| matches!(layer, EffectLayer::Shake(_));
    assert_eq!(presenter(Machine::Alone, &[0]).play("sunder", context, is_shake).len(), 1);
}

#[test]
fn a_projectile_is_heard_once_by_a_local_player_that_it_passes() {
    let fighters = ["e caster 10 10 0", "p hero 18 14 0", "p2 hero 18 16 0"];
    let fight = play(3, "", &fighters, &["1 e ability = 'arrow'"]);
    assert_eq!([0, 1, 2].map(|it| names(&fight, Machine::Alone, &[it])), ["", "flyby:Sound", ""]);
}

#[test]
fn every_row_has_a_sound_or_says_that_it_has_none() {
    let effects = Effects::stock();
    for (tag, row) in &effects.rows {
        let sounds = row.layers.iter().any(|layer| matches!(layer, EffectLayer::Sound(_)));
        assert_ne!(sounds, row.expected_silent, "{tag}");
    }
    let mut tags = effects.impacts.values().flat_map(|surfaces| surfaces.values());
    assert!(tags.all(|tag| effects.rows.contains_key(tag)));
}
