//! The game at four ages, for the changes that are to types and constants.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Command;

/// What differs between ages.
pub trait Edition: Clone + 'static {
    /// Its rules version.
    const RULES_VERSION: u32 = 1;
    /// A change of rules.
    const DAMAGE_BONUS: i32 = 0;
    /// Its commands.
    type Command: Copy + Into<Command> + Serialize + DeserializeOwned;
    /// Part of its state.
    type Extra: Clone + Default + Send + Serialize + DeserializeOwned;

    /// The command to loot, if it has one.
    fn loot(_gold: u64) -> Option<Self::Command> {
        None
    }
}

/// The game as released.
#[derive(Clone)]
pub struct First;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Banner {
    colour: u8,
    height: u8,
    stripes: [u8; 16],
}

impl Edition for First {
    type Command = Command;
    type Extra = Banner;

    fn loot(gold: u64) -> Option<Command> {
        Some(Command::Loot(gold))
    }
}

/// Blows are harder, and the version says so.
#[derive(Clone)]
pub struct NewRules;

impl Edition for NewRules {
    const RULES_VERSION: u32 = 2;
    const DAMAGE_BONUS: i32 = 5;
    type Command = Command;
    type Extra = Banner;
}

/// The state has a new field, wider ones and another order.
#[derive(Clone)]
pub struct NewFields;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NewBanner {
    height: u64,
    motto: String,
    stripes: [u16; 16],
    colour: u8,
}

impl Edition for NewFields {
    type Command = NewCommand;
    type Extra = NewBanner;
}

/// Only the commands have changed.
#[derive(Clone)]
pub struct NewCommands;

impl Edition for NewCommands {
    type Command = NewCommand;
    type Extra = Banner;
}

/// A new first variant moves every index.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NewCommand {
    Salute,
    March,
    Gate {
        #[serde(default)]
        slam: bool,
        open: bool,
    },
    Strike,
}

impl From<NewCommand> for Command {
    fn from(command: NewCommand) -> Self {
        match command {
            NewCommand::Salute => Self::Loot(0),
            NewCommand::March => Self::March,
            NewCommand::Gate { open, .. } => Self::Gate { open },
            NewCommand::Strike => Self::Strike,
        }
    }
}
