//! From a scenario file to a setup and its players.

mod file;

use std::collections::BTreeMap;
use std::ops::Range;

use reenact::scenario::{Decimal, Scenario, ScenarioError, Source, Spanned, Variation, same_name};
use reenact::{Plan, Scenarios};
use reenact_math::{Angle, Catalog, Figures, Length, Ratio, Rng, Vec2, require, within};

use self::file::{Button, FighterRow, File, Name, Number, Order, Pair};
use crate::bot::Bot;
use crate::content::STOCK;
use crate::game::SIDES;
use crate::setup::{MAX_FIGHTERS, MAX_SIDE, MAX_WALLS};
use crate::{
    Arena, Command, Content, Faction, FighterId, Input, Kind, KindId, Move, Setup, Spawn, Stick,
    Tuning, Wall, Weapon, WeaponId,
};

const TICKS_PER_SECOND: u32 = 60;

type Loaded<T> = Result<T, ScenarioError>;

impl Scenarios for Arena {
    fn load(source: &Source, variation: Variation) -> Loaded<Scenario<Self>> {
        let file: File = source.parse()?;
        let reader = Reader { source, swapped: variation.swap_sides };
        let seed = variation.seed.or(file.seed).unwrap_or(1);
        let setup = reader.setup(&file, seed)?;
        let mut script = BTreeMap::<u32, Vec<Command>>::new();
        for order in &file.order {
            script.entry(reader.tick(order)?).or_default().extend(reader.commands(&setup, order)?);
        }
        let bots: Vec<Bot> = reader.fighters(&file).iter().map(|row| row.bot).collect();
        let mut rng = Rng::with_stream(seed, 1);
        let plan = Plan::new(setup, reader.ticks(&file.seconds)?, move |game: &Self, tick| {
            let mut commands = script.remove(&tick).unwrap_or_default();
            for (bot, own) in bots.iter().zip(game.fighters()) {
                let inputs = bot.play(game, own, &mut rng).into_iter();
                commands.extend(inputs.map(|input| Command { who: own.id, input }));
            }
            commands
        });
        let sides = SIDES.map(|(_, name)| name.to_owned()).into();
        Ok(Scenario { plan, seed, sides, expect: file.expect })
    }

    fn order_ticks(source: &Source) -> Loaded<Vec<Spanned<u32>>> {
        let reader = Reader { source, swapped: false };
        let place = |order: &Order| Ok(Spanned::new(order.who.span(), reader.tick(order)?));
        source.parse::<File>()?.order.iter().map(place).collect()
    }

    fn use_current_content(setup: &mut Setup) {
        setup.content.tuning.refresh(&STOCK.tuning);
        setup.content.moves.refresh(&STOCK.moves);
        setup.content.weapons.refresh(&STOCK.weapons);
        setup.content.kinds.refresh(&STOCK.kinds);
    }
}

/// With sides swapped, it turns the field half round and reverses the list of fighters.
struct Reader<'a> {
    source: &'a Source,
    swapped: bool,
}

impl Reader<'_> {
    fn at<T>(&self, span: Range<usize>, checked: Result<T, String>) -> Loaded<T> {
        checked.map_err(|cause| self.source.error(span, cause))
    }

    fn find(&self, what: &str, span: Range<usize>, name: &str, known: Vec<&str>) -> Loaded<usize> {
        self.source.choose(what, &Spanned::new(span, name.to_owned()), known)
    }

    fn table<T: Figures>(
        &self,
        what: &str,
        stock: &Catalog<T>,
        rows: &BTreeMap<Name, T::Patch>,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> Loaded<Catalog<T>> {
        stock.amended(
            rows.iter().map(|(name, patch)| (name.span(), &**name.get_ref(), patch)),
            |span, name, known| self.find(what, span, name, known),
            check,
            |span, cause| self.source.error(span, cause),
        )
    }

    fn content(&self, file: &File) -> Loaded<Content> {
        let tuning = file.tuning.iter().map(|patch| {
            (Spanned::new(patch.span(), "default".to_owned()), patch.get_ref().clone())
        });
        let moves = self.table("move", &STOCK.moves, &file.moves, Move::check)?;
        let known = |names: &mut dyn Iterator<Item = &String>| {
            let found =
                names.map(|it| self.find("move", 0..0, it, moves.names())).find_map(Result::err);
            found.map_or(Ok(()), |error| Err(error.message))
        };
        Ok(Content {
            tuning: self.table("tuning", &STOCK.tuning, &tuning.collect(), Tuning::check)?,
            weapons: self.table("weapon", &STOCK.weapons, &file.weapons, |weapon: &Weapon| {
                weapon.check().and_then(|()| known(&mut weapon.move_names()))
            })?,
            kinds: self.table("kind", &STOCK.kinds, &file.kinds, |kind: &Kind| {
                kind.check().and_then(|()| known(&mut kind.move_names()))
            })?,
            moves,
        })
    }

    fn setup(&self, file: &File, seed: u64) -> Loaded<Setup> {
        let side = |number: &Number| {
            let length = self.length(number.span(), *number.get_ref())?;
            self.at(number.span(), within("a side of the map", length, Length(1)..=MAX_SIDE))?;
            Ok(length)
        };
        let size = Vec2::new(side(&file.map.width)?, side(&file.map.height)?);
        let content = self.content(file)?;
        let mut setup = Setup { seed, size, content, walls: Vec::new(), fighters: Vec::new() };
        for row in &file.wall {
            let wall =
                Wall { at: self.place(size, &row.at)?, half: self.offset(&row.size)?.scaled(1, 2) };
            setup.walls.push(wall);
            let counted = within("the number of walls", setup.walls.len(), 0..=MAX_WALLS);
            self.at(row.at.span(), counted.and(setup.check_wall(&wall)))?;
        }
        for row in self.fighters(file) {
            let spawn = self.spawn(&setup, row)?;
            setup.fighters.push(spawn);
        }
        Ok(setup)
    }

    fn fighters<'a>(&self, file: &'a File) -> Vec<&'a FighterRow> {
        if self.swapped {
            file.fighter.iter().rev().collect()
        } else {
            file.fighter.iter().collect()
        }
    }

    fn spawn(&self, setup: &Setup, row: &FighterRow) -> Loaded<Spawn> {
        let spawn = Spawn {
            name: row.name.get_ref().trim().to_owned(),
            faction: row.faction,
            kind: KindId::at(self.source.choose("kind", &row.kind, setup.content.kinds.names())?),
            ai: row.ai.unwrap_or(row.faction == Faction::Enemies && row.bot == Bot::None),
            at: self.place(setup.size, &row.at)?,
            facing: self.angle(row.facing),
            hands: [self.weapon(setup, &row.right)?, self.weapon(setup, &row.left)?],
        };
        let unique = !setup.fighters.iter().any(|other| same_name(&other.name, &spawn.name));
        let checked = within("the number of fighters", setup.fighters.len() + 1, 0..=MAX_FIGHTERS)
            .and(require(unique, "another fighter has this name"))
            .and(require(!spawn.ai || row.bot == Bot::None, "it cannot have both `ai` and a bot"))
            .and(setup.check_spawn(&spawn));
        self.at(row.name.span(), checked.map(|()| spawn))
    }

    fn weapon(&self, setup: &Setup, name: &Option<Name>) -> Loaded<Option<WeaponId>> {
        let find = |name| self.source.choose("weapon", name, setup.content.weapons.names());
        Ok(name.as_ref().map(find).transpose()?.map(WeaponId::at))
    }

    fn length(&self, span: Range<usize>, metres: Decimal) -> Loaded<Length> {
        let most = MAX_SIDE.0 / Length::PER_METRE.cast_signed();
        self.at(span, within("a length", metres, Decimal::whole(-most)..=Decimal::whole(most)))?;
        Ok(Length(metres.scaled(Length::PER_METRE) as i32))
    }

    fn offset(&self, pair: &Pair) -> Loaded<Vec2> {
        let [x, y] = pair.get_ref().map(|part| self.length(pair.span(), part));
        Ok(Vec2::new(x?, y?))
    }

    fn place(&self, size: Vec2, pair: &Pair) -> Loaded<Vec2> {
        self.offset(pair).map(|point| if self.swapped { size - point } else { point })
    }

    fn angle(&self, degrees: Decimal) -> Angle {
        let angle = Angle::tenths((degrees.scaled(10) % 3600) as i32);
        if self.swapped { angle + Angle::HALF } else { angle }
    }

    fn ticks(&self, seconds: &Number) -> Loaded<u32> {
        let ticks = seconds.get_ref().scaled(TICKS_PER_SECOND);
        self.at(seconds.span(), within("the time in ticks", ticks, 0..=i64::from(u32::MAX - 1)))?;
        Ok(ticks as u32)
    }

    fn tick(&self, order: &Order) -> Loaded<u32> {
        match (&order.second, order.tick) {
            (Some(second), None) => Ok(self.ticks(second)? + 1),
            (None, Some(tick)) => Ok(tick.get()),
            _ => Err(self.source.error(order.who.span(), "an order takes `second` or `tick`")),
        }
    }

    fn stick(&self, pair: &Pair, camera: Decimal) -> Loaded<Stick> {
        let [right, up] = pair.get_ref().map(|part| {
            let checked = within("a stick's axis", part, Decimal::whole(-1)..=Decimal::whole(1));
            self.at(pair.span(), checked.map(|()| part.scaled(Ratio::ONE.0.cast_unsigned()) as i16))
        });
        Ok(Stick { right: right?, up: up?, camera: self.angle(camera) })
    }

    fn commands(&self, setup: &Setup, order: &Order) -> Loaded<Vec<Command>> {
        let names = setup.fighters.iter().map(|spawn| spawn.name.as_str());
        let who = FighterId::at(self.source.choose("fighter", &order.who, names)?);
        let abilities = || setup.kind(who).moves.iter().map(String::as_str);
        let inputs = [
            order.equip.as_ref().map(|equip| {
                Ok(Input::Equip { hand: equip.hand, weapon: self.weapon(setup, &equip.weapon)? })
            }),
            order.walk.as_ref().map(|pair| self.stick(pair, order.camera).map(Input::Walk)),
            order.aim.as_ref().map(|pair| self.stick(pair, order.camera).map(Input::Aim)),
            order.point.as_ref().map(|pair| self.place(setup.size, pair).map(Input::Point)),
            order.block.map(|raised| Ok(Input::Block(raised))),
            order.ability.as_ref().map(|name| {
                Ok(Input::Ability(self.source.choose("ability", name, abilities())? as u8))
            }),
            order.press.map(|button| {
                Ok(match button {
                    Button::Attack => Input::Attack,
                    Button::Charge => Input::Charge,
                    Button::Release => Input::Release,
                    Button::Dodge => Input::Dodge,
                    Button::ToggleLock => Input::ToggleLock,
                    Button::CycleTarget => Input::CycleTarget,
                })
            }),
        ];
        let keys = "an order needs equip, walk, aim, point, block, ability or press";
        self.at(order.who.span(), require(inputs.iter().any(Option::is_some), keys))?;
        inputs.into_iter().flatten().map(|input| Ok(Command { who, input: input? })).collect()
    }
}
