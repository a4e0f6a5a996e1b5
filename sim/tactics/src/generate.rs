//! Made-up matches for the fuzzer: ragged formations packed onto a small map, most of them touching.

use std::ops::Range;

use reenact::arbitrary::{Result, Unstructured};
use reenact::{Case, Generate, Plan};
use reenact_math::{Catalog, Rng};

use crate::bot::Bot;
use crate::{
    Action, Buff, Cell, Command, Damage, Deployment, Direction, Flight, FormationId, Kind, KindId,
    Missile, Recruit, Setup, SideId, Spin, Tactics, UnitId,
};

const KINDS: u16 = 3;

impl Generate for Tactics {
    fn generate(bytes: &mut Unstructured<'_>) -> Result<Plan<Self>> {
        let seed = bytes.arbitrary()?;
        let (ticks, noise) = (bytes.int_in_range(6..=40)?, bytes.int_in_range(1..=3)?);
        let sides: u16 = bytes.int_in_range(2..=3)?;
        let [ranged, buffed, gaps]: [bool; 3] = bytes.arbitrary()?;
        let kinds = (0..KINDS).map(|_| kind(bytes, ranged, buffed)).collect::<Result<_>>()?;

        // Plots in two columns and two rows, with little or no room between them.
        let mut span = || bytes.int_in_range(1..=3);
        let (widths, heights) = ([span()?, span()?], [span()?, span()?]);
        let (margin, apart) = (bytes.int_in_range(0..=2)?, bytes.int_in_range(0..=2)? / 2);
        let mut formations = Vec::new();
        for index in 0..bytes.int_in_range(2..=4_u16)? {
            let (column, row) = (usize::from(index % 2), usize::from(index / 2));
            let west = margin + column as i32 * (widths[0] + apart);
            let south = margin + row as i32 * (heights[0] + apart);
            let mut units = Vec::new();
            for place in 0..widths[column] * heights[row] {
                let cell =
                    Cell { x: west + place % widths[column], y: south + place / widths[column] };
                let roll: u8 = bytes.arbitrary()?;
                if !gaps || roll < 150 {
                    units.push(Recruit { kind: KindId(u16::from(roll) % KINDS), cell });
                }
            }
            let side = SideId((index + index / 2) % sides);
            formations.push(Deployment { name: format!("formation{index}"), side, units });
        }
        let setup = Setup {
            seed,
            width: 2 * margin + apart + widths[0] + widths[1],
            height: 2 * margin + apart + heights[0] + heights[1],
            kinds: Catalog::made_up("kind", kinds),
            sides: (0..sides).map(|side| format!("side{side}")).collect(),
            formations,
        };
        let mut rng = Rng::with_stream(seed, 1);
        Ok(Plan::new(setup, ticks, move |game: &Self, _| {
            let commands = (0..rng.range(1..=3)).filter_map(|_| {
                let wild = rng.below(4) < noise;
                if wild {
                    any_command(game, &mut rng)
                } else {
                    Bot::Attack.play(game, to_play(game), &mut rng)
                }
            });
            commands.collect()
        }))
    }

    fn part_count(setup: &Setup) -> usize {
        setup.formations.iter().map(|formation| formation.units.len()).sum()
    }

    /// Formations stay, even empty, so their ids do. A `choose` does not name its formation, so
    /// it keeps its number.
    fn remove_parts(case: &mut Case<Self>, parts: Range<usize>) {
        let mut indices = 0..;
        for formation in &mut case.setup.formations {
            formation.units.retain(|_| indices.next().is_some_and(|it| !parts.contains(&it)));
        }
    }

    fn simpler_commands(&Command { side, action }: &Command) -> Vec<Command> {
        let Action::Choose { unit } = action else { return Vec::new() };
        let earlier = (0..unit.0.min(16)).map(|unit| Action::Choose { unit: UnitId(unit) });
        earlier.map(|action| Command { side, action }).collect()
    }
}

fn to_play(game: &Tactics) -> SideId {
    game.state.choice.map_or(game.state.active, |choice| game.setup.side(choice.formation))
}

fn any_command(game: &Tactics, rng: &mut Rng) -> Option<Command> {
    let side = if rng.below(8) == 0 { SideId(rng.below(4) as u16) } else { to_play(game) };
    let mut id = || FormationId(rng.below(game.formations().len() as u32 * 4 + 1) as u16 / 4);
    let (formation, target) = (id(), id());
    let choose = Action::Choose { unit: UnitId(rng.below(9) as u16) };
    let actions = [
        Action::Move { formation, direction: *rng.pick(&Direction::ALL)? },
        Action::Rotate { formation, spin: *rng.pick(&[Spin::Clockwise, Spin::Anticlockwise])? },
        Action::Melee { formation, target },
        Action::Shoot { formation, target },
        Action::EndTurn,
        choose,
    ];
    let answers = game.state.choice.is_some() && rng.below(2) == 0;
    Some(Command { side, action: if answers { choose } else { *rng.pick(&actions)? } })
}

fn damage(bytes: &mut Unstructured<'_>, most: u32) -> Result<Damage> {
    let mut points = || Ok(bytes.int_in_range(0..=most * 2)?.saturating_sub(most));
    Ok(Damage { melee: points()?, pierce: 0, fire: points()? })
}

fn buff(bytes: &mut Unstructured<'_>, on: bool) -> Result<Buff> {
    if !on || bytes.arbitrary()? {
        return Ok(Buff::default());
    }
    let (range, movement) = (bytes.int_in_range(0..=1)?, bytes.int_in_range(0..=1)?);
    Ok(Buff { attack: damage(bytes, 2)?, cancel: damage(bytes, 1)?, range, movement })
}

fn kind(bytes: &mut Unstructured<'_>, ranged: bool, buffed: bool) -> Result<Kind> {
    let missile = Missile {
        flight: *bytes.choose(&[Flight::Arcing, Flight::Direct])?,
        range: bytes.int_in_range(1..=6)?,
        hit_percent: *bytes.choose(&[100, 60])?,
        damage: Damage { pierce: bytes.int_in_range(0..=3)?, ..damage(bytes, 2)? },
        splash: damage(bytes, 1)?,
    };
    Ok(Kind {
        health: bytes.int_in_range(1..=6)?,
        movement: bytes.int_in_range(1..=5)?,
        attack: damage(bytes, 6)?,
        extra_attacks: bytes.int_in_range(0..=2)? / 2,
        cancel: damage(bytes, 2)?,
        weakness: damage(bytes, 2)?,
        missile: (ranged && bytes.arbitrary()?).then_some(missile),
        to_neighbours: buff(bytes, buffed)?,
        to_formation: buff(bytes, buffed)?,
    })
}
