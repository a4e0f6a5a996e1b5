//! Makes new commands of old ones and of the live state.

use super::chance::Chance;
use super::repertoire::{Verb, verb_of};
use crate::simulation::outline::{children, replace, subtree};
use crate::simulation::{Choices, Form, FuzzedGame, Node};

/// A value with more nodes than this is a row or a table, and not an id or a place.
const LARGEST_SAMPLE: usize = 16;
const MOST_EXAMPLES: usize = 32;
const MOST_IDS: usize = 3;

/// One command.
pub(super) type Command = Vec<Node>;

/// What commands are made of in one case.
pub(super) struct Material {
    pub(super) chance: Chance,
    /// The outline of a recent state, while commands are being made.
    pub(super) state: Vec<Node>,
    /// Commands that the game has obeyed.
    examples: Vec<Command>,
    /// The command that is being changed. A new variant of it keeps the fields that it can.
    original: Command,
    /// Where the state has each type that was asked for, as of when it had this many nodes.
    places: (usize, Vec<(String, Vec<usize>)>),
}

impl Material {
    pub(super) fn new(chance: Chance) -> Self {
        let (state, examples, original) = Default::default();
        Self { chance, state, examples, original, places: Default::default() }
    }

    pub(super) fn add_example(&mut self, command: &[Node]) {
        if self.examples.len() == MOST_EXAMPLES {
            self.examples.swap_remove(self.chance.below(MOST_EXAMPLES));
        }
        self.examples.push(command.to_vec());
    }

    /// A command that may be of any variant, though most are like one that was obeyed.
    pub(super) fn any_command(&mut self, game: &dyn FuzzedGame) -> Option<Command> {
        match self.chance.pick(&self.examples).cloned().filter(|_| !self.chance.one_in(8)) {
            Some(example) if self.chance.one_in(4) => Some(example),
            Some(example) => self.changed(game, example),
            None => game.complete(vec![Node::new("", Form::Blank)], self),
        }
    }

    /// A command of this verb, which is mostly like one of this match's.
    pub(super) fn command_of(&mut self, game: &dyn FuzzedGame, verb: &Verb) -> Option<Command> {
        let (before, after) = self.examples.split_at(self.chance.below(self.examples.len()));
        let own = after.iter().chain(before).find(|it| verb_of(it) == verb.key);
        let own = own.filter(|_| !self.chance.one_in(4));
        let mut command = own.or_else(|| self.chance.pick(&verb.examples))?.clone();
        if self.chance.below(5) < 3 {
            self.change_an_id(&mut command);
        }
        match self.chance.one_in(2) {
            true => self.reworked(game, command, None),
            false => Some(command),
        }
    }

    /// The command with one or two of its parts changed, which is often its variant.
    pub(super) fn changed(&mut self, game: &dyn FuzzedGame, command: Command) -> Option<Command> {
        let variant = command.iter().position(|node| matches!(node.form, Form::Variant(_)));
        let variant = variant.filter(|_| self.chance.one_in(2));
        self.reworked(game, command, variant)
    }

    /// Changes the `first` place if there is one, and otherwise any, and at times another.
    fn reworked(
        &mut self,
        game: &dyn FuzzedGame,
        command: Command,
        mut first: Option<usize>,
    ) -> Option<Command> {
        let mut draft = command.clone();
        for _ in 0..self.chance.among([1, 1, 1, 2]) {
            let any = (1 + self.chance.below(draft.len() - 1)).min(draft.len() - 1);
            change(&mut draft, first.take().unwrap_or(any), &mut self.chance);
        }
        self.original = command;
        let changed = game.complete(draft, self);
        self.original.clear();
        changed
    }

    /// Changes one of a command's first numbers to one that could be an id, and gives its place
    /// and what it was. This is far cheaper than making another command.
    pub(super) fn change_an_id(&mut self, command: &mut [Node]) -> Option<(usize, Form)> {
        let is_number = |at: &usize| matches!(command[*at].form, Form::Int(_));
        let places = || (0..command.len()).filter(is_number).take(MOST_IDS);
        let at = places().nth(self.chance.below(places().count()))?;
        let Node { name, type_name, form } = &mut command[at];
        let sample = self.place_in_state(name, type_name).map(|at| &self.state[at].form);
        let id = match sample {
            Some(sample @ Form::Int(_)) if !self.chance.one_in(4) => sample.clone(),
            _ => Form::Int(self.chance.below(4) as i128),
        };
        Some((at, std::mem::replace(form, id)))
    }

    /// Where the state has a value of this type. A plain number says too little, so its name must agree.
    fn place_in_state(&mut self, name: &str, type_name: &str) -> Option<usize> {
        let is_primitive = !type_name.contains("::");
        let wanted = if is_primitive { name } else { type_name };
        let (length, places) = &mut self.places;
        if std::mem::replace(length, self.state.len()) != self.state.len() {
            places.clear();
        }
        let fits = |node: &Node| node.type_name == type_name;
        let index = places.iter().position(|(known, _)| known == wanted).unwrap_or_else(|| {
            let named = |name: &str| {
                let all = self.state.iter().enumerate();
                let fitting = all.filter(|(_, it)| fits(it) && (!is_primitive || it.name == name));
                fitting.map(|(at, _)| at).collect::<Vec<usize>>()
            };
            let mut found = named(name);
            if found.is_empty() && is_primitive {
                found = named("id");
            }
            places.push((wanted.to_owned(), found));
            places.len() - 1
        });
        self.chance.pick(&places[index].1).copied().filter(|at| fits(&self.state[*at]))
    }
}

impl Choices for Material {
    fn below(&mut self, bound: usize) -> usize {
        self.chance.below(bound)
    }

    fn sample(&mut self, name: &str, type_name: &str, is_needed: bool) -> Option<Vec<Node>> {
        let is_like = |node: &Node| match is_needed {
            true if type_name.starts_with("serde") => node.name == name,
            true => node.type_name == type_name,
            false => node.type_name == type_name && (node.name == name || type_name.contains("::")),
        };
        let within = |command: &[Node], chance: &mut Chance| {
            let fitting = || (0..command.len()).filter(|at| is_like(&command[*at]));
            let at = fitting().nth(chance.below(fitting().count()))?;
            Some(subtree(&command[at..]).to_vec())
        };
        // Variants are left to the type, which knows those that have never been seen.
        let is_usable = |sample: &Vec<Node>| {
            let has_variant = sample.iter().any(|node| matches!(node.form, Form::Variant(_)));
            is_needed || (sample.len() <= LARGEST_SAMPLE && !has_variant)
        };
        let first = self.chance.among([0, 0, 1, 1, 1, 1, 2, 3]);
        for source in if is_needed { 0 } else { first }..3 {
            let sample = match source {
                0 => within(&self.original, &mut self.chance),
                1 => (self.place_in_state(name, type_name))
                    .map(|at| subtree(&self.state[at..]).to_vec()),
                _ => {
                    (0..3).find_map(|_| within(self.chance.pick(&self.examples)?, &mut self.chance))
                }
            };
            if let Some(mut sample) = sample.filter(is_usable) {
                // A place in the state is where something is, and beside it is as good a place.
                if source == 1 && matches!(sample[0].form, Form::Struct(_)) && self.chance.one_in(2)
                {
                    sample.iter_mut().for_each(|node| nudge(&mut node.form, &mut self.chance));
                }
                return Some(sample);
            }
        }
        None
    }
}

/// Changes one place of a draft, or makes it blank.
fn change(draft: &mut Vec<Node>, at: usize, chance: &mut Chance) {
    let blank = Node::new(draft[at].name, Form::Blank);
    match &mut draft[at].form {
        Form::Bool(flag) => *flag = !*flag,
        Form::Int(_) | Form::Float(_) if chance.one_in(3) => nudge(&mut draft[at].form, chance),
        // If this is a tag, the error that it causes lists the enum's variants.
        Form::Text(text) if chance.one_in(2) => *text = "?".into(),
        Form::List(count) if chance.one_in(2) => {
            *count += 1;
            draft.insert(at + 1, blank);
        }
        Form::List(2..) => {
            let items: Vec<&[Node]> = children(&draft[at..]).collect();
            let first = chance.below(items.len());
            let kept = &items[first..][..chance.any_size((items.len() - first) as u32) as usize];
            let list =
                [&[Node::new("", Form::List(kept.len()))], kept.concat().as_slice()].concat();
            replace(draft, at, &list);
        }
        _ => replace(draft, at, &[blank]),
    }
}

/// Moves a number by anything from 1 to about its own size.
fn nudge(form: &mut Form, chance: &mut Chance) {
    let sign = chance.among([1, -1]);
    match form {
        Form::Int(int) => {
            let size = u32::try_from(int.unsigned_abs()).unwrap_or(u32::MAX).min(1 << 30);
            *int = int.saturating_add(i128::from(sign) * i128::from(chance.any_size(size)));
        }
        Form::Float(float) => {
            *float += f64::from(sign) * float.abs().max(1.0) / f64::from(chance.any_size(64));
        }
        _ => {}
    }
}

/// Gives a few rows of a setup a field of another row, such as its kind, its owner or its place.
pub(super) fn vary_setup(setup: &mut Vec<Node>, chance: &mut Chance) {
    for _ in 0..chance.any_size(8) {
        // Only the setup's own lists are changed: those further down hold its statistics.
        let lists = fields(setup, 0).filter(|&at| matches!(setup[at].form, Form::List(2..)));
        let rows: Vec<Vec<usize>> = lists.map(|list| fields(setup, list).collect()).collect();
        let Some(rows) = chance.pick(&rows) else { return };
        let [row, other] = [(); 2].map(|()| rows[chance.below(rows.len())]);
        let field = chance.below(setup[row].child_count());
        let (at, from) = (fields(setup, row).nth(field), fields(setup, other).nth(field));
        if let Some((at, from)) = at.zip(from).filter(|(at, _)| setup[*at].name != "id") {
            let mut value = subtree(&setup[from..]).to_vec();
            if matches!(value[0].form, Form::Struct(_)) {
                value.iter_mut().for_each(|node| nudge(&mut node.form, chance));
            }
            replace(setup, at, &value);
        }
    }
}

/// Where the children of the node at `parent` start.
fn fields(nodes: &[Node], parent: usize) -> impl Iterator<Item = usize> {
    children(&nodes[parent..])
        .scan(parent + 1, |next, child| Some(std::mem::replace(next, *next + child.len())))
}
