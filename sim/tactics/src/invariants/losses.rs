//! What an attack owes: every shot, the blow, and the casualties that follow.

use reenact::Findings;
use reenact_math::Ticks;

use super::attacks::{bonus, may_aim, tally};
use super::referee::{Referee, WAYS, is_on, rectangle};
use super::{MELEE, POOLS, SHOTS, TURNS};
use crate::{
    Bounds, Cell, Choice, Damage, Event, Formation, FormationId, Line, Unit, UnitId, Wound,
};

const CHOICE_TICKS: Ticks = Ticks(3);
const TYPES: [fn(&Damage) -> u32; 3] = [|it| it.melee, |it| it.pierce, |it| it.fire];

fn health_on(formation: &Formation, line: Line) -> u32 {
    formation.units.iter().filter(|it| is_on(line, it.cell)).map(|it| it.health).sum()
}

impl Referee<'_> {
    /// The cells that a unit can aim at, row by row from the south-west.
    pub fn marks(&self, formation: FormationId, unit: &Unit, target: FormationId) -> Vec<Cell> {
        let (ours, theirs) = (&self.due[formation], &self.due[target]);
        let Some(Bounds { min, max }) = rectangle(theirs) else { return Vec::new() };
        let cells = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| Cell { x, y }));
        let unseen = &mut Findings::default();
        cells
            .filter(|&at| may_aim(self.setup, &self.due, (ours, unit), theirs, at, unseen))
            .collect()
    }

    pub fn volley(&mut self, formation: FormationId, target: FormationId) {
        let units = self.due[formation].units.clone();
        let ranges = units.iter().map(|unit| self.setup.kind(formation, unit.id)).flat_map(|it| {
            [it.missile.map_or(0, |it| it.range), it.to_formation.range, it.to_neighbours.range]
        });
        // A formation that has no range at all uses no dice.
        if ranges.max() == Some(0) {
            return;
        }
        for unit in units {
            let kind = self.setup.kind(formation, unit.id);
            let Some(missile) = kind.missile else { continue };
            let marks = self.marks(formation, &unit, target);
            for _ in 0..1 + kind.extra_attacks {
                let Some(&at) = self.due.rng.pick(&marks) else { break };
                let landed = self.due.rng.below(100) < u32::from(missile.hit_percent);
                self.expect(SHOTS, Event::Shot { formation, unit: unit.id, target, at, landed });
                if landed {
                    self.hurt(at, missile.damage, false);
                    for (_, x, y) in WAYS {
                        self.hurt(Cell { x: at.x + x, y: at.y + y }, missile.splash, true);
                    }
                }
            }
        }
    }

    fn hurt(&mut self, at: Cell, missile: Damage, splash: bool) {
        let mut enemies =
            self.due.formations.iter().filter(|it| self.setup.side(it.id) != self.due.active);
        let found =
            enemies.find_map(|it| Some((it, it.units.iter().position(|unit| unit.cell == at)?)));
        let Some((theirs, index)) = found.filter(|_| TYPES.iter().any(|of| of(&missile) > 0))
        else {
            return;
        };
        let (formation, unit) = (theirs.id, theirs.units[index]);
        let kind = self.setup.kind(formation, unit.id);
        let dealt = TYPES.map(|of| {
            let cancel = of(&kind.cancel) + bonus(self.setup, theirs, &unit, |it| of(&it.cancel));
            if of(&missile) > cancel { of(&missile) - cancel + of(&kind.weakness) } else { 0 }
        });
        let damage = unit.health.min(dealt.iter().sum());
        self.due[formation].units[index].health -= damage;
        self.expect(SHOTS, Event::Hurt { formation, unit: unit.id, damage, splash });
    }

    pub fn strike(&mut self, formation: FormationId, target: FormationId) {
        let (ours, theirs) = (&self.due[formation], &self.due[target]);
        let mut pairs = ours.units.iter().flat_map(|own| WAYS.map(|way| (own.cell, way)));
        let is_held = |x, y| theirs.units.iter().any(|it| it.cell == Cell { x, y });
        let Some((from, (way, x, y))) =
            pairs.find(|&(from, (_, x, y))| is_held(from.x + x, from.y + y))
        else {
            return;
        };
        let [front, line] = [0, 1].map(|depth| {
            if x == 0 { Line::Row(from.y + y * depth) } else { Line::Column(from.x + x * depth) }
        });
        let [melee, pierce, fire] = TYPES.map(|of| {
            let blows = ours.units.iter().filter(|it| is_on(front, it.cell)).map(|unit| {
                let kind = self.setup.kind(formation, unit.id);
                let times = if TYPES.iter().any(|of| of(&kind.attack) > 0) {
                    1 + kind.extra_attacks
                } else {
                    0
                };
                (of(&kind.attack) + bonus(self.setup, ours, unit, |it| of(&it.attack)))
                    * u32::from(times)
            });
            blows.sum()
        });
        let damage = tally(self.setup, ours, theirs, line, &mut Findings::default()).unwrap_or(0);
        self.due[formation].facing = Some(way);
        let wounds = &mut self.due[target].wounds;
        if damage > 0 && wounds.iter().all(|it| it.line != line) {
            wounds.push(Wound { line, damage: 0 });
        }
        wounds.iter_mut().filter(|it| it.line == line).for_each(|it| it.damage += damage);
        self.expect(
            MELEE,
            Event::Struck {
                formation,
                target,
                line,
                attack: Damage { melee, pierce, fire },
                damage,
            },
        );
    }

    pub fn first_spent(&self) -> Option<(FormationId, Line)> {
        let mut wounds = self
            .due
            .formations
            .iter()
            .flat_map(|it| it.wounds.iter().map(move |wound| (it, wound)));
        wounds
            .find(|(it, wound)| wound.damage >= health_on(it, wound.line))
            .map(|(it, wound)| (it.id, wound.line))
    }

    /// Those who were shot fall first. Then each spent line loses a unit, or waits for a choice.
    pub fn take_casualties(&mut self) {
        let units = self
            .due
            .formations
            .iter()
            .flat_map(|it| it.units.iter().map(move |unit| (it.id, *unit)));
        for (formation, unit) in units.filter(|it| it.1.health == 0).collect::<Vec<_>>() {
            self.lose(formation, unit.id, None);
        }
        let mut has_lapsed = false;
        if let Some(choice) = self.due.choice.take() {
            if choice.ticks_left.0 > 1 {
                self.due.choice =
                    Some(Choice { ticks_left: Ticks(choice.ticks_left.0 - 1), ..choice });
                return;
            }
            self.findings.reached("choice lapsed");
            self.expect(TURNS, Event::ChoiceLapsed { formation: choice.formation });
            has_lapsed = true;
        }
        while let Some((formation, line)) = self.first_spent() {
            let mut standing = self.due[formation].units.iter().filter(|it| is_on(line, it.cell));
            let (Some(&first), has_choice) = (standing.next(), standing.next().is_some()) else {
                return;
            };
            if has_choice && !has_lapsed {
                self.due.choice = Some(Choice { formation, line, ticks_left: CHOICE_TICKS });
                return self.expect(TURNS, Event::CasualtyOwed { formation, line });
            }
            has_lapsed &= !has_choice;
            self.lose(formation, first.id, Some(line));
        }
    }

    pub fn lose(&mut self, formation: FormationId, unit: UnitId, line: Option<Line>) {
        let before = self.due[formation].clone();
        let left = &mut self.due[formation];
        left.units.retain(|it| it.id != unit);
        left.wounds.retain_mut(|wound| {
            wound.damage -= if Some(wound.line) == line {
                health_on(&before, wound.line).min(wound.damage)
            } else {
                0
            };
            wound.damage > 0 && left.units.iter().any(|it| is_on(wound.line, it.cell))
        });
        let bounds = rectangle(left);
        self.expect(POOLS, Event::Fell { formation, unit, line });
        if bounds != rectangle(&before) {
            self.expect(
                POOLS,
                bounds.map_or(Event::Destroyed { formation }, |bounds| Event::Shrank {
                    formation,
                    bounds,
                }),
            );
        }
    }
}
