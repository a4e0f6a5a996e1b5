//! What the fuzzer asks of a Rust game.

use std::borrow::Borrow;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Kit, Live, outline};
use crate::encoding::{Packed, Packer};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::simulation::{Choices, Form, FuzzedGame, FuzzedMatch, Goal, Node, Stored};

impl<G: Game> FuzzedGame for Kit<G> {
    fn outline(&self, kind: Stored, value: &Packed) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        match kind {
            Stored::Setup => outline_typed("setup", &value.read::<G::Setup>()?, &mut nodes),
            Stored::Commands => {
                outline_typed("commands", &value.read::<Vec<G::Command>>()?, &mut nodes)
            }
            Stored::State => outline_typed("state", &value.read::<G::State>()?, &mut nodes),
        }?;
        Ok(nodes)
    }

    fn pack(&self, kind: Stored, nodes: &[Node], packer: &mut Packer) -> Result<Packed> {
        match kind {
            Stored::Setup => packer.pack(&read_outline::<G::Setup>("setup", nodes)?),
            Stored::Commands => {
                packer.pack(read_outline::<Vec<G::Command>>("commands", nodes)?.as_slice())
            }
            Stored::State => packer.pack(&read_outline::<G::State>("state", nodes)?),
        }
    }

    fn complete(&self, draft: Vec<Node>, choices: &mut dyn Choices) -> Option<Vec<Node>> {
        complete_outline::<G::Command>(draft, choices)
    }

    fn goals(&self) -> Vec<Goal> {
        self.goals.iter().map(|(goal, _)| *goal).collect()
    }
}

impl<G: Game> FuzzedMatch for Live<'_, G> {
    fn outline_state(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        outline_typed::<G::State>("state", self.game.state().borrow(), nodes)
    }

    fn outline_events(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        let list = nodes.len();
        nodes.push(Node::new("", Form::List(0)));
        let events = self.events.iter().enumerate();
        for (count, (_, event)) in (1..).zip(events.filter(|it| !self.refusals.contains(&it.0))) {
            outline_typed("event", event, nodes)?;
            nodes[list].form = Form::List(count);
        }
        Ok(())
    }

    fn measure(&mut self, goal: usize) -> i64 {
        self.kit.goals[goal].1(&self.game)
    }
}

/// Appends the outline of a serde value, which errors call `root`.
///
/// # Errors
///
/// [`Error::Unstorable`] if its `Serialize` fails.
pub fn outline_typed<T: Serialize>(root: &str, value: &T, nodes: &mut Vec<Node>) -> Result<()> {
    outline::write(value, nodes)
        .map_err(|misfit| Error::Unstorable { path: root.to_owned(), cause: misfit.to_string() })
}

/// Reads an outline that has no blanks.
///
/// # Errors
///
/// [`Error::Unreadable`] if it does not fit `T`.
pub fn read_outline<T: DeserializeOwned>(root: &str, nodes: &[Node]) -> Result<T> {
    outline::read(nodes)
        .map_err(|misfit| Error::Unreadable { path: root.to_owned(), cause: misfit.to_string() })
}

/// Fills the blanks of a draft so that it is the outline of a `T`, unless none fits it.
pub fn complete_outline<T: Serialize + DeserializeOwned>(
    draft: Vec<Node>,
    choices: &mut dyn Choices,
) -> Option<Vec<Node>> {
    let mut nodes = Vec::with_capacity(draft.len() + 8);
    let value: T = outline::complete(draft, choices)?;
    outline::write(&value, &mut nodes).ok().map(|()| nodes)
}
