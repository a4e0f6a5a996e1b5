//! Made-up commands: mostly sensible ones, given as the battle stands, and some that are not.

use reenact::arbitrary::{Result, Unstructured};
use reenact_math::{Angle, Length, Ratio, Rng, Vec2};

use super::Theme;
use crate::figures::CLEARANCE;
use crate::{
    Battle, Bot, Command, Formation, Id, Kind, Order, OwnerId, Passage, Setup, Site, Strategy,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Attack,
    Charge,
    Move,
    AttackMove,
    Patrol,
    Formation,
    Stop,
    Hold,
    Guard,
    Run,
    Layout,
    Gate,
}

impl Verb {
    const ALL: [Self; 12] = {
        use Verb::*;
        [Attack, Charge, Move, AttackMove, Patrol, Formation, Stop, Hold, Guard, Run, Layout, Gate]
    };

    fn favourites(theme: Theme) -> &'static [Self] {
        match theme {
            Theme::Barrier => &[Self::Attack, Self::Attack, Self::Hold, Self::Charge, Self::Gate],
            Theme::Stampede => &[Self::Move, Self::Move, Self::Attack],
            Theme::Charge => &[Self::Charge, Self::Charge, Self::Charge, Self::Hold],
            Theme::Thicket => &[Self::Move, Self::Move, Self::Attack],
            Theme::Stalk => &[Self::Run],
            Theme::March => &[Self::Move; 8],
            Theme::Hunt => &[Self::Attack, Self::Attack, Self::Move],
            Theme::Field => &[Self::Guard, Self::Guard, Self::Attack, Self::Move, Self::Patrol],
            Theme::Drill => {
                &[Self::Layout, Self::Layout, Self::Layout, Self::Formation, Self::Hold]
            }
            Theme::Siege => &[Self::Attack, Self::Attack, Self::Attack, Self::Move],
            Theme::Brawl | Theme::Crowd => &[Self::Attack],
        }
    }
}

/// Gives the commands of every owner.
pub(super) struct Commander {
    theme: Theme,
    rng: Rng,
    verbs: Vec<Verb>,
    /// How many orders the first tick has.
    opening: u32,
    /// The odds of an order on each later tick, and of a gate being worked.
    haste: Ratio,
    gate_haste: Ratio,
    /// The odds that any one part of a command is picked blindly.
    folly: Ratio,
    bot: Option<Bot>,
}

impl Commander {
    pub fn new(setup: &Setup, theme: Theme, bytes: &mut Unstructured<'_>) -> Result<Self> {
        let switches = bytes.arbitrary::<u16>()? & bytes.arbitrary::<u16>()?;
        let extras = Verb::ALL.into_iter().filter(|&verb| switches >> verb as u16 & 1 == 1);
        let strategy = *bytes.choose(Strategy::ALL)?;
        Ok(Self {
            theme,
            rng: Rng::with_stream(bytes.arbitrary()?, 2),
            verbs: extras.chain(Verb::favourites(theme).iter().copied()).collect(),
            opening: bytes.int_in_range(0..=4)?
                + u32::from(matches!(
                    theme,
                    Theme::March | Theme::Drill | Theme::Thicket | Theme::Brawl
                )),
            haste: Ratio(*bytes.choose(&[0, 0, 10, 30, 100])?),
            gate_haste: Ratio(*bytes.choose(&[0, 30, 60])?),
            folly: Ratio(*bytes.choose(&[0, 0, 50, 250])?),
            bot: bytes.ratio(1, 8)?.then(|| Bot::new(OwnerId(0), strategy, setup.seed)),
        })
    }

    pub fn play(&mut self, battle: &Battle, tick: u32) -> Vec<Command> {
        let mut commands = self.bot.as_mut().map_or_else(Vec::new, |bot| bot.play(battle));
        let count = match tick {
            1 => self.opening,
            _ if self.rng.chance(self.haste) => 1 + self.rng.below(4) / 3,
            _ => 0,
        };
        // Left to chance, the riders would mostly have arrived before either order.
        if self.theme == Theme::Charge && tick == 1 {
            let hold = Command { owner: OwnerId(1), order: Order::Hold { units: vec![Id(1)] } };
            commands.extend(Some(hold).filter(|_| self.rng.below(3) > 0));
            let order = Order::Charge { units: vec![Id(0)], target: Id(1) };
            commands.push(Command { owner: OwnerId(0), order });
        }
        for _ in 0..count {
            let verb = self.rng.pick(&self.verbs).copied();
            commands.extend(verb.and_then(|verb| self.command(battle, verb)));
        }
        if self.rng.chance(self.gate_haste) {
            commands.extend(self.work_gate(battle));
        }
        commands
    }

    fn is_foolish(&mut self) -> bool {
        self.rng.chance(self.folly)
    }

    /// A living id that `fits`; in folly any at all, or one that is nobody's.
    fn id(&mut self, battle: &Battle, fits: impl Fn(Id, Kind) -> bool) -> Option<Id> {
        let count = (battle.state().units.len() + battle.state().structures.len()) as u32;
        if self.is_foolish() {
            let any = self.rng.below(count + 2);
            return Some(Id(if any > count { u32::MAX } else { any }));
        }
        let fits = |&id: &Id| battle.is_alive(id) && battle.kind(id).is_some_and(|it| fits(id, it));
        self.rng.pick(&(0..count).map(Id).filter(fits).collect::<Vec<_>>()).copied()
    }

    fn owner(&mut self, battle: &Battle, of: Id) -> OwnerId {
        let setup = battle.setup();
        let units = setup.units.iter().map(|it| it.owner);
        let owner = units.chain(setup.structures.iter().map(|it| it.owner)).nth(of.index());
        let any = OwnerId(self.rng.below(setup.owners.len() as u32 + 1));
        owner.flatten().filter(|_| !self.is_foolish()).unwrap_or(any)
    }

    fn point(&mut self, battle: &Battle) -> Vec2 {
        let (setup, map) = (battle.setup(), battle.setup().map);
        if self.is_foolish() {
            let beyond = [Vec2::mm(-1, 0), map + Vec2::mm(0, 1), Vec2::mm(i32::MIN, i32::MAX)];
            return beyond[self.rng.below(3) as usize];
        }
        let any = Vec2::mm(self.rng.range(0..=map.x.0), self.rng.range(0..=map.y.0));
        let site = self.rng.pick(&setup.structures).map(|it| it.site);
        let corner = |site: Site| site.grown(CLEARANCE + Length(100)).corners();
        let tight = match self.rng.below(8) {
            0 => self.rng.pick(&battle.state().units).map(|unit| unit.position),
            1 => site.map(Site::centre),
            2 | 3 => site.and_then(|site| self.rng.pick(&corner(site)).copied()),
            4 => Some(any + any - map.scaled(1, 2)),
            _ => None,
        };
        tight.unwrap_or(any).clamped(Vec2::ZERO, map)
    }

    fn work_gate(&mut self, battle: &Battle) -> Option<Command> {
        let gate = self.id(battle, |_, kind| kind == Kind::Gate)?;
        let is_open = battle.structure(gate).is_some_and(|it| it.passage == Passage::Open);
        let order = Order::SetGate { gate, open: is_open == self.is_foolish() };
        Some(Command { owner: self.owner(battle, gate), order })
    }

    fn command(&mut self, battle: &Battle, verb: Verb) -> Option<Command> {
        let first = self.id(battle, |id, kind| match verb {
            Verb::Charge => kind.is_cavalry(),
            Verb::Layout => battle.stats(id).is_some_and(|stats| stats.layout.is_some()),
            _ => kind.is_troop(),
        })?;
        let (owner, team) = (self.owner(battle, first), battle.team(first));
        let mut units = vec![first];
        if verb == Verb::Formation || self.rng.below(3) == 0 {
            // The dead and an ally's units too, who are left out.
            let allies = battle.unit_ids().filter(|&id| id != first && battle.team(id) == team);
            units.extend(allies.filter(|_| self.rng.below(4) > 0));
        }
        if self.is_foolish() {
            units = (0..self.rng.below(3)).filter_map(|_| self.id(battle, |_, _| true)).collect();
        }
        let (to, mostly) = (self.point(battle), self.rng.below(4) > 0);
        let is_foe = |id, kind: Kind| battle.team(id) != team && !(mostly && kind.is_structure());
        let order = match verb {
            Verb::Attack => Order::Attack {
                units,
                target: self.id(battle, is_foe)?,
                chase: self.rng.below(4) > 0,
            },
            Verb::Charge => Order::Charge { units, target: self.id(battle, is_foe)? },
            Verb::Move => Order::Move { units, to },
            Verb::AttackMove => Order::AttackMove { units, to },
            Verb::Patrol => Order::Patrol { units, to },
            Verb::Formation => {
                let facing = Angle::degrees(45 * self.rng.range(0..=7));
                Order::Formation { units, to, facing, shape: *self.rng.pick(Formation::ALL)? }
            }
            Verb::Stop => Order::Stop { units },
            Verb::Hold => Order::Hold { units },
            Verb::Guard => {
                let ward = self.id(battle, |id, _| battle.team(id) == team);
                let target = ward.filter(|_| self.rng.below(3) == 0);
                Order::Guard { units, at: Some(to).filter(|_| mostly == target.is_none()), target }
            }
            Verb::Run => Order::Run { units, on: mostly },
            Verb::Layout => Order::DefensiveLayout { units, on: mostly },
            Verb::Gate => return self.work_gate(battle),
        };
        Some(Command { owner, order })
    }
}
