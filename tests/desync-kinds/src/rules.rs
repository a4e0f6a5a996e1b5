//! The rules, each beside its faulty twin.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime};

use reenact::Step;

use crate::{Arrows, Bounties, Command, Edition, Raid, Unit, has_fault};

impl<E: Edition> Raid<E> {
    pub(crate) fn obey(&mut self, commands: &[Command]) {
        for command in commands {
            match *command {
                Command::PostBounties => {
                    let bounties = self.units.iter().map(|unit| (unit.id, 5));
                    match &mut self.bounties {
                        Bounties::Sorted(map) => map.extend(bounties),
                        Bounties::Hashed(map) => map.extend(bounties),
                    }
                }
                Command::Loot(gold) if has_fault("word-size") => {
                    self.gold = (self.gold as u32).wrapping_add(gold as u32).into();
                }
                Command::Loot(gold) => self.gold = self.gold.wrapping_add(gold),
                Command::LightFuse if has_fault("unsaved-timer") => {
                    self.unsaved_fuse = Some(self.tick + 200)
                }
                Command::LightFuse => self.fuse = Some(self.tick + 200),
                Command::Gate { open } => {
                    self.gate_open = open;
                    self.cached_route = self.cached_route.filter(|_| has_fault("stale-cache"));
                }
                Command::Roll => self.gold = self.gold.wrapping_add(self.random() % 1000),
                Command::Recruit => self.recruit(),
                Command::Think => self.think(),
                Command::Pray => self.pray(),
                Command::Freeze if !self.gate_open => freeze_behind_the_gate(),
                _ => {}
            }
        }
    }

    pub(crate) fn march(&mut self, commands: &[Command]) {
        if commands.contains(&Command::March) {
            let open = self.gate_open;
            self.units[0].x += *self.cached_route.get_or_insert(if open { 10 } else { 3 });
        }
    }

    pub(crate) fn attack(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        for command in commands {
            match (*command, &mut self.arrows) {
                (Command::Strike, _) => {
                    let target = self.healthiest();
                    self.units[target].health -=
                        self.damage + E::DAMAGE_BONUS + i32::from(has_fault("one-more-damage"));
                }
                (Command::Heal(id), _) => match self.units.iter_mut().find(|unit| unit.id == id) {
                    Some(unit) if unit.health < 100 && has_fault("overheal") => unit.health += 10,
                    Some(unit) if unit.health == 100 && has_fault("strict-healing") => {
                        step.refuse("unhurt")
                    }
                    Some(unit) => unit.health = (unit.health + 10).min(100),
                    None if has_fault("panic") => panic!("no unit {id}"),
                    None => step.refuse("no such unit"),
                },
                (Command::Shoot, Arrows::Listed(arrows)) if has_fault("arrow-order") => {
                    for archer in self.units.iter().map(|unit| unit.id).collect::<HashSet<u32>>() {
                        arrows.push(archer);
                    }
                }
                (Command::Shoot, Arrows::Listed(arrows)) => arrows.push(self.tick),
                (Command::Shoot, Arrows::Slots(arrows)) => drop(arrows.insert(self.tick)),
                (Command::LandArrow(nth), Arrows::Listed(arrows)) if nth < arrows.len() => {
                    arrows.remove(nth);
                }
                (Command::LandArrow(nth), Arrows::Slots(arrows)) => {
                    let key = arrows.keys().nth(nth);
                    key.and_then(|key| arrows.remove(key));
                }
                _ => {}
            }
        }
        if [self.fuse, self.unsaved_fuse].contains(&Some(self.tick)) {
            self.units[0].health -= 50;
        }
    }

    pub(crate) fn keep_up(&mut self, commands: &[Command]) {
        let heat = &mut self.units[0].heat;
        if commands.contains(&Command::Warm) {
            *heat =
                if has_fault("mul-add") { heat.mul_add(1.3, -0.12) } else { *heat * 1.3 - 0.12 };
        }
        if commands.contains(&Command::Freeze) {
            *heat = if has_fault("nan-sign") { -f32::NAN } else { f32::NAN };
        }
    }

    /// Picks the sparkle for a frame.
    pub fn draw(&self) {
        let sparkle = if has_fault("drawing-rolls") && self.gold > 0 {
            self.random()
        } else {
            self.rng.get()
        };
        std::hint::black_box(sparkle);
    }

    /// Panics only in a raid of 13, so that other files in a folder are sound.
    pub(crate) fn panic_if_unlucky(&self, fault: &str) {
        assert!(self.units.len() != 13 || !has_fault(fault), "unlucky");
    }

    fn random(&self) -> u64 {
        self.rng.set(self.rng.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        self.rng.get() >> 33
    }

    fn healthiest(&self) -> usize {
        let healths = self.units.iter().map(|unit| unit.health).enumerate();
        let best = if has_fault("hash-order") {
            healths.collect::<HashMap<usize, i32>>().into_iter().max_by_key(|(_, health)| *health)
        } else if has_fault("sort-ties") {
            healths.max_by_key(|(_, health)| *health)
        } else {
            healths.min_by_key(|(index, health)| (-health, *index))
        };
        best.map_or(0, |(index, _)| index)
    }

    fn recruit(&mut self) {
        static RECRUITED: AtomicU32 = AtomicU32::new(0);
        let earlier =
            if has_fault("static-counter") { RECRUITED.fetch_add(1, Ordering::Relaxed) } else { 0 };
        self.units.push(Unit {
            id: self.units.len() as u32,
            x: earlier as i32,
            health: 100,
            heat: 0.0,
        });
    }

    fn think(&mut self) {
        let (began, mut plans) = (Instant::now(), 0);
        while if has_fault("clock-budget") {
            began.elapsed() < Duration::from_millis(2)
        } else {
            plans < 100
        } {
            plans += 1;
        }
        if has_fault("clock-seconds") {
            // Seconds since the first thought, so that every process starts alike.
            static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
            plans += FIRST.elapsed().as_secs();
        }
        if has_fault("date") {
            // A year, so that no test runs across a change of it.
            let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            plans += since_1970.as_secs() / (365 * 24 * 60 * 60);
        }
        if has_fault("only-in-an-assistant") && crate::is_assistant() {
            plans += u64::from(std::fs::write("assisted", "").is_ok());
        }
        self.gold = self.gold.wrapping_add(plans);
    }

    /// Only the very first prayer of a process is answered.
    fn pray(&mut self) {
        static ANSWERED: AtomicBool = AtomicBool::new(false);
        let answered = has_fault("static-flag") && ANSWERED.swap(true, Ordering::Relaxed);
        self.gold = self.gold.wrapping_add(u64::from(!answered));
    }
}

/// No generator gives this command, so only a search that makes its own gets here.
fn freeze_behind_the_gate() {
    static HAS_FROZEN: AtomicBool = AtomicBool::new(false);
    if has_fault("hang") {
        std::thread::sleep(Duration::MAX);
    } else if has_fault("abort")
        || (has_fault("abort-once") && std::fs::File::create_new("aborted").is_ok())
    {
        std::process::abort();
    } else if has_fault("exit") {
        std::process::exit(0);
    } else if has_fault("stack-overflow") {
        std::hint::black_box(descend(0));
    }
    assert!(!has_fault("panic-once") || HAS_FROZEN.swap(true, Ordering::Relaxed), "first frost");
}

fn descend(depth: u64) -> u64 {
    if depth == u64::MAX { 0 } else { std::hint::black_box(descend(depth + 1)) + 1 }
}
