//! Hit locations, armour and tools.

use reenact_mud::BeingId;

use crate::{load, play, scenario};

const KILL: [&str; 1] = ["1 A kill = 'B'"];
const DEFT: &str = "kinds.human = { dexterity = 900, health = 60000, fatigue = 9000 }";

#[test]
fn hits_fall_on_locations_by_their_chances() {
    let kind = "kinds.dragon = { health = 60000, attacks = [] }";
    let fight = play(1000, kind, &["A brute", "B dragon"], &KILL);
    assert!((160..240).contains(&fight.count("B's belly")));
    assert_eq!(fight.count("B's belly") + fight.count("B's back"), 1000);
}

#[test]
fn armour_counts_by_damage_type() {
    let damage = |armour: &str| {
        let kind = format!(
            "kinds.x = {{ like = 'dragon', health = 9000, locations = [{{ name = 'shell', \
             hit_percent = 100, armour = {armour} }}] }}"
        );
        play(200, &kind, &["A brute", "B x"], &KILL).damage()
    };
    assert_eq!(damage("{ impale = 20 }"), (5, 10));
    assert_eq!(damage("{ all = 2 }"), (3, 9));
    assert_eq!(damage("{ all = 2, slash = 20 }"), (0, 0));
}

#[test]
fn armours_add_up_on_each_location_that_they_cover() {
    let content = "kinds.human = { health = 60000, fatigue = 900 }
        tools.mail = { armour = { all = 10 } }
        tools.shield = { armour = { all = 10 } }";
    let fight = play(600, content, &["A brute", "B human, equipped = ['mail', 'shield']"], &KILL);
    for (part, proof) in [("torso", true), ("left arm", true), ("right arm", false)] {
        let harmless = fight.count(&format!("B's {part} harmlessly"));
        assert!(harmless > 0, "{part}");
        assert_eq!(harmless == fight.count(&format!("B's {part}")), proof, "{part}");
    }
    assert_eq!(fight.count("B's head harmlessly"), 0);
}

#[test]
fn a_weapon_aids_the_attacks_of_all_its_slots_and_no_others() {
    let sword = play(200, DEFT, &["A human, equipped = ['sword']", "B dummy"], &KILL);
    assert_eq!((sword.count("right hand"), sword.damage().1), (0, 22));
    assert!(sword.count("left hand") > 0);
    let axe = play(200, DEFT, &["A human, equipped = ['greataxe']", "B dummy"], &KILL);
    assert_eq!(axe.count("hand"), 0);
    assert!(axe.count("foot") > 0);
}

#[test]
fn a_weapon_may_work_only_one_time_in_three() {
    let fight = play(900, DEFT, &["A human, equipped = ['flail']", "B dummy"], &KILL);
    let (failed, swung) = (fight.count("fails to strike"), fight.count("flail"));
    assert!((60..74).contains(&(failed * 100 / swung)), "{failed} of {swung}");
}

#[test]
fn weight_makes_its_bearer_miss() {
    let fight =
        play(50, "tools.helm.weight = 400", &["A orc, equipped = ['helm']", "B dummy"], &KILL);
    assert!(fight.count("A hits") == 0 && fight.count("A misses") > 0);
}

#[test]
fn weapons_and_armour_compete_for_slots() {
    let orders = ["1 A equip = 'shield'", "2 A remove = 'greataxe'", "2 A equip = 'shield'"];
    let fight = play(2, "", &["A human, equipped = ['greataxe'], carried = ['shield']"], &orders);
    assert_eq!((fight.when("SlotTaken"), fight.when("takes up the shield")), (vec![1], vec![2]));
}

#[test]
fn a_monster_adds_to_the_humanoid_sets() {
    let tail = "kinds.orc.locations = [{ name = 'tail', hit_percent = 7 }]";
    let fight = play(0, tail, &["A orc"], &[]);
    let anatomy = fight.mud.anatomy(BeingId(0));
    assert_eq!((anatomy.attacks.len(), anatomy.locations.len()), (5, 6));
    assert_eq!(anatomy.locations.iter().map(|part| part.hit_percent).sum::<u16>(), 100);
}

#[test]
fn impossible_bodies_are_refused() {
    let attack =
        "{ name = 'a', to_hit = 1, penetration = 1, damage_type = 'slash', use_percent = 1 },";
    let attacks = format!("kinds.orc.attacks = [{}]", attack.repeat(7));
    let parts = format!("kinds.orc.locations = [{}]", "{ name = 'a', hit_percent = 1 },".repeat(6));
    for (content, being, cause) in [
        ("", "A orc, role = 'player'", "no added attacks"),
        ("", "A orc, role = 'emulator'", "no added attacks"),
        ("", "A human, equipped = ['knife', 'sword']", "`knife` and `sword` need the same slot"),
        (&attacks, "A orc", "attacks is 11; the limit is 0 to 10"),
        (&parts, "A orc", "locations is 11; the limit is 1 to 10"),
        ("kinds.door.locations = [{ name = 'a', hit_percent = 99 }]", "A door", "sum to 99"),
    ] {
        let error = load(&scenario(1, content, &[being], &[])).err().unwrap();
        assert!(error.message.contains(cause), "{error}");
    }
}
