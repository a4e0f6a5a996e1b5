//! What the fuzzer asks of a Rust game.

use std::borrow::Borrow;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Kit, Live, outline};
use crate::encoding::{Packed, Packer};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::simulation::{Choices, FuzzedGame, FuzzedMatch, Goal, Node, Stored};

impl<G: Game> FuzzedGame for Kit<G> {
    fn outline(&self, kind: Stored, value: &Packed) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        match kind {
            Stored::Setup => write("setup", &value.read::<G::Setup>()?, &mut nodes),
            Stored::Commands => write("commands", &value.read::<Vec<G::Command>>()?, &mut nodes),
            Stored::State => write("state", &value.read::<G::State>()?, &mut nodes),
        }?;
        Ok(nodes)
    }

    fn pack(&self, kind: Stored, nodes: &[Node], packer: &mut Packer) -> Result<Packed> {
        match kind {
            Stored::Setup => packer.pack(&read::<G::Setup>("setup", nodes)?),
            Stored::Commands => packer.pack(read::<Vec<G::Command>>("commands", nodes)?.as_slice()),
            Stored::State => packer.pack(&read::<G::State>("state", nodes)?),
        }
    }

    fn complete(&self, draft: Vec<Node>, choices: &mut dyn Choices) -> Option<Vec<Node>> {
        let mut nodes = Vec::with_capacity(draft.len() + 8);
        let command: G::Command = outline::complete(draft, choices)?;
        outline::write(&command, &mut nodes).ok().map(|()| nodes)
    }

    fn goals(&self) -> Vec<Goal> {
        self.goals.iter().map(|(goal, _)| *goal).collect()
    }
}

impl<G: Game> FuzzedMatch for Live<'_, G> {
    fn outline_state(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        write::<G::State>("state", self.game.state().borrow(), nodes)
    }

    fn outline_events(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        write("event", &self.events, nodes)
    }

    fn measure(&mut self, goal: usize) -> i64 {
        self.kit.goals[goal].1(&self.game)
    }
}

fn write<T: Serialize>(root: &str, value: &T, nodes: &mut Vec<Node>) -> Result<()> {
    outline::write(value, nodes)
        .map_err(|misfit| Error::Unstorable { path: root.to_owned(), cause: misfit.to_string() })
}

fn read<T: DeserializeOwned>(root: &str, nodes: &[Node]) -> Result<T> {
    outline::read(nodes)
        .map_err(|misfit| Error::Unreadable { path: root.to_owned(), cause: misfit.to_string() })
}
