//! A match of a C game.

use reenact::simulation::{
    FuzzedMatch, Located, Match, Node, Rewind, StageWatcher, Stored, intern, outline_stored,
};
use reenact::{
    Canvas, Error, FieldPath, FieldWriter, Findings, HashScheme, Outcome, Packed, Packer, Result,
    StateHash, Value,
};

use crate::call::Call;
use crate::ffi::{Handle, Owned, Values, Visitor};
use crate::game::Game;
use crate::io::{Io, Mode};
use crate::reader::{Misfits, Reader};

pub(crate) struct Live<'a> {
    game: &'a Game,
    /// Comes before the setup, which it may point into, so that it is destroyed first.
    owned: Owned,
    setup: Values,
    /// Lent to the step while its stages are watched.
    writer: Option<Box<StateWriter>>,
    /// For what is read, and for snapshots.
    spare: FieldWriter,
    events: Vec<String>,
}

pub(crate) struct StateWriter {
    state: Visitor,
    handle: Handle,
    writer: FieldWriter,
    packer: Packer,
}

impl StateWriter {
    fn write(&mut self) -> Result<()> {
        self.state.visit(self.handle, &mut Io::new(&mut self.writer, Mode::Write))
    }

    pub(crate) fn pack(&mut self) -> Result<Packed> {
        self.write()?;
        self.writer.pack(&mut self.packer)
    }
}

impl<'a> Live<'a> {
    pub(crate) fn start(game: &'a Game, setup: Values, state: Option<&Packed>) -> Result<Self> {
        let owned = game.0.create(&setup).map_err(|error| refused("setup", error))?;
        let (writer, packer) = (FieldWriter::new("state"), Packer::new("state"));
        let writer = StateWriter { state: game.0.state(), handle: owned.handle(), writer, packer };
        let (writer, spare) = (Some(Box::new(writer)), FieldWriter::new("state"));
        let mut this = Self { game, owned, setup, writer, spare, events: Vec::new() };
        state.map_or(Ok(()), |state| this.load(game.0.restore(), state)).map(|()| this)
    }

    fn writer(&mut self) -> &mut StateWriter {
        self.writer.as_mut().expect("the step has given it back")
    }

    fn load(&mut self, visitor: Option<Visitor>, state: &Packed) -> Result<()> {
        let mut io = Io::new(
            &mut self.spare,
            Mode::Read(Reader::new("state", state.value()?, Misfits::Refuse)),
        );
        let loaded = visitor.map_or(Ok(()), |visitor| visitor.visit(self.owned.handle(), &mut io));
        loaded.map_err(|error| refused("saved state", error))
    }
}

fn refused(what: &'static str, error: Error) -> Error {
    match error {
        Error::Panicked { panic, .. } => Error::Refused { what, cause: panic.message },
        other => other,
    }
}

/// For a method that has no error to return.
fn pass_on<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| match error {
        Error::Panicked { panic, .. } => std::panic::resume_unwind(Box::new(panic)),
        error => panic!("{error}"),
    })
}

impl Match for Live<'_> {
    fn step(
        &mut self,
        commands: Option<&Packed>,
        watcher: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>> {
        let read = |it: &Packed| {
            self.game.read(Stored::Commands, it.value()?, Misfits::Refuse, |it, _| Ok(it))
        };
        let commands = commands.map(read).transpose()?;
        let mut call =
            Call { writer: self.writer.take_if(|_| watcher.is_some()), ..Call::default() };
        let stepped = call.run(|| self.game.0.step(&self.owned, commands.as_ref()));
        (self.writer, self.events) = (self.writer.take().or(call.writer), call.events);
        if let Some(watcher) = watcher {
            for (stage, state) in call.stages {
                watcher(&stage, state?);
            }
        }
        stepped.map(|()| Some(call.refusals))
    }

    fn state(&mut self) -> Result<Packed> {
        self.writer().pack()
    }

    fn hash(&mut self, scheme: HashScheme) -> Result<StateHash> {
        if scheme != HashScheme::CURRENT {
            return Ok(self.state()?.hash_as(scheme));
        }
        self.writer().write()?;
        self.writer().writer.hash()
    }

    fn locate(&mut self, path: &FieldPath) -> Result<Option<Located>> {
        let stack_top = std::ptr::from_ref(std::hint::black_box(&path)).addr();
        let mut io = Io::new(&mut self.spare, Mode::Locate { places: Vec::new(), stack_top });
        self.game.0.state().visit(self.owned.handle(), &mut io)?;
        let Mode::Locate { places, .. } = io.mode else { unreachable!("the mode stays") };
        let indices = self.spare.pack(&mut Packer::new("state"))?.value()?;
        let is_id = path.to_string().rsplit('.').next() == Some("id");
        let ([(_, Value::Int(index))], false) = (&path.select(&indices)[..], is_id) else {
            return Ok(None);
        };
        places[*index as usize].map(Some).ok_or_else(|| {
            Error::CannotBlame(format!(
                "`{path}` is written from a copy in a local variable; pass the address of the field itself"
            ))
        })
    }

    fn save(&mut self) -> Result<Packed> {
        let Some(snapshot) = self.game.0.snapshot() else { return self.state() };
        snapshot.visit(self.owned.handle(), &mut Io::new(&mut self.spare, Mode::Write))?;
        self.spare.pack(&mut Packer::new("state"))
    }

    fn restore(&mut self, state: &Packed) -> Result<bool> {
        if !self.game.0.has_restore() || !self.game.0.allows_many_matches() {
            return Ok(false);
        }
        self.owned = self.game.0.create(&self.setup).map_err(|error| refused("setup", error))?;
        self.writer().handle = self.owned.handle();
        self.load(self.game.0.restore(), state).map(|()| true)
    }

    fn rewind(&mut self, saved: &Packed) -> Result<Rewind> {
        match self.game.0.snapshot() {
            snapshot @ Some(_) => self.load(snapshot, saved).map(|()| Rewind::Own),
            None => {
                Ok(if self.restore(saved)? { Rewind::ByRestoring } else { Rewind::Unsupported })
            }
        }
    }

    fn is_over(&mut self) -> bool {
        pass_on(self.outcome()).is_some()
    }

    fn reports_outcome(&mut self) -> Result<bool> {
        Ok(self.game.0.has_winner())
    }

    fn outcome(&mut self) -> Result<Option<Outcome>> {
        let winner = crate::call::run(|| self.game.0.winner(&self.owned))?;
        Ok(winner.map(|winner| Outcome::new(Some(winner), 0)))
    }

    fn events(&mut self) -> Result<Vec<String>> {
        Ok(self.events.iter().map(|text| Value::Text(text.clone()).to_string()).collect())
    }

    fn check(&mut self, _: u32, findings: &mut Findings) {
        let mut call = Call::default();
        pass_on(call.run(|| self.game.0.check(&self.owned)));
        if let Some((invariant, message)) = call.broken {
            findings.broken(intern(&invariant), [], message);
        }
    }

    fn observe(&mut self) {
        self.draw(&mut Canvas::default());
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let mut call = Call { canvas: Some(std::mem::take(canvas)), ..Call::default() };
        let drawn = call.run(|| self.game.0.draw(&self.owned));
        *canvas = call.canvas.unwrap_or_default();
        pass_on(drawn);
    }

    fn for_fuzzer(&mut self) -> Option<&mut dyn FuzzedMatch> {
        Some(self)
    }
}

impl FuzzedMatch for Live<'_> {
    fn outline_state(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        outline_stored(&self.state()?, nodes)
    }
}
