//! Made-up matches for the fuzzer: a few units at close quarters, mostly for a second or two.

mod armies;
mod ground;
mod orders;
mod shrink;

use std::ops::Range;

use reenact::arbitrary::{Result, Unstructured};
use reenact::{Case, Generate, Plan};
use reenact_math::{Length, Vec2};

use self::orders::Commander;
use crate::{Battle, Command, Content, Nation, Owner, OwnerId, Setup, TeamId};

/// What a case is mostly about. Left to chance, each of these would be rare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Theme {
    Brawl,
    /// Enemies on either side of a wall or a gate.
    Barrier,
    /// Elephants among friends, foes and sheep.
    Stampede,
    /// Riders with a run-up to infantry.
    Charge,
    /// Engines and towers.
    Siege,
    Hunt,
    /// A wolf too slow to bite, for as long as its temper lasts.
    Stalk,
    /// One team, finding its way.
    March,
    /// More allies than one alert may recruit.
    Crowd,
    /// Room for leashes, guards' reaches and long ways round, mostly with squads at full size.
    Field,
    /// Layouts, armies, hills and healers, for long enough that they count.
    Drill,
    /// So many corners that a route takes a long search.
    Thicket,
}

impl Theme {
    /// Each with its share of the cases.
    const MIX: [(Self, usize); 12] = [
        (Self::Brawl, 7),
        (Self::Barrier, 7),
        (Self::Stampede, 4),
        (Self::Charge, 4),
        (Self::Siege, 3),
        (Self::Hunt, 3),
        (Self::Stalk, 2),
        (Self::March, 4),
        (Self::Crowd, 1),
        (Self::Field, 4),
        (Self::Drill, 3),
        (Self::Thicket, 1),
    ];

    fn choose(bytes: &mut Unstructured<'_>) -> Result<Self> {
        let shares = Self::MIX.iter().flat_map(|&(theme, share)| std::iter::repeat_n(theme, share));
        bytes.choose(&shares.collect::<Vec<_>>()).copied()
    }
}

impl Generate for Battle {
    fn generate(bytes: &mut Unstructured<'_>) -> Result<Plan<Self>> {
        let (seed, theme) = (bytes.arbitrary()?, Theme::choose(bytes)?);
        let sides: &[i32] = if matches!(theme, Theme::Field | Theme::Thicket) {
            &[32, 24, 48]
        } else {
            &[12, 8, 12, 16, 24]
        };
        let mut side = || Ok(Length::metres(*bytes.choose(sides)?));
        let mut setup = Setup {
            seed,
            map: Vec2::new(side()?, side()?),
            teams: ["red", "blue", "green"].map(String::from).into(),
            owners: owners(bytes)?,
            groups: vec!["some".to_owned()],
            units: Vec::new(),
            structures: Vec::new(),
            hills: Vec::new(),
            content: Content::current(),
            overrides: Vec::new(),
        };
        // An elephant's panic and a long way round outlast a short case.
        let is_long = bytes.ratio(1, 50)?;
        let ticks = match theme {
            Theme::Crowd => 45,
            Theme::Stalk => 600,
            _ if is_long => 720,
            Theme::Drill => bytes.int_in_range(200..=300)?,
            Theme::Siege | Theme::March | Theme::Field | Theme::Thicket => {
                bytes.int_in_range(140..=240)?
            }
            _ => bytes.int_in_range(50..=130)?,
        };
        ground::build(&mut setup, theme, bytes)?;
        armies::raise(&mut setup, theme, bytes)?;
        let mut commander = Commander::new(&setup, theme, bytes)?;
        Ok(Plan::new(setup, ticks, move |battle: &Self, tick| commander.play(battle, tick)))
    }

    fn part_count(setup: &Setup) -> usize {
        shrink::part_count(setup)
    }

    fn remove_parts(case: &mut Case<Self>, parts: Range<usize>) {
        shrink::remove_parts(case, &parts);
    }

    fn simpler_commands(command: &Command) -> Vec<Command> {
        let simpler = shrink::simpler_orders(&command.order).into_iter();
        simpler.map(|order| Command { owner: command.owner, order }).collect()
    }
}

/// The first two are enemies, and any others side with one of them or with neither.
fn owners(bytes: &mut Unstructured<'_>) -> Result<Vec<Owner>> {
    let nations = [Nation::Carthage, Nation::Carthage, Nation::Rome, Nation::Rome, Nation::Undead];
    let count = *bytes.choose(&[2, 2, 3, 3, 4])?;
    let owner = |index: u32| {
        Ok(Owner {
            name: format!("owner{index}"),
            nation: *bytes.choose(&nations)?,
            team: TeamId(if index < 2 { index } else { bytes.int_in_range(0..=2)? }),
            ai: bytes.arbitrary()?,
        })
    };
    (0..count).map(owner).collect()
}

fn any_owner(setup: &Setup, bytes: &mut Unstructured<'_>) -> Result<OwnerId> {
    bytes.choose_index(setup.owners.len()).map(OwnerId::at)
}
