//! One stage of a tick, and how a row that is due is compared with the real one.

use std::cell::{OnceCell, RefCell};

use reenact_math::{Length, Vec2};

use super::{ALERTS, DAMAGE, REACH, TIMING};
use crate::invariants::atlas::Tags;
use crate::invariants::scene::Scene;
use crate::invariants::{Report, Tick};
use crate::{Damage, Event, How, Id, Route, Setup, Unit};

/// What the contracts have to report.
#[derive(Default)]
pub(super) struct Notes {
    reached: RefCell<Vec<&'static str>>,
    broken: OnceCell<(&'static str, Id, String)>,
}

impl Notes {
    pub fn hand_over(self, report: &mut Report<'_>) {
        self.reached.into_inner().into_iter().for_each(|situation| report.reached(situation));
        if let Some((invariant, id, message)) = self.broken.into_inner() {
            report.broken(invariant, &[id], message);
        }
    }
}

pub(super) struct Stage<'a> {
    name: &'static str,
    pub tick: u32,
    pub setup: &'a Setup,
    pub old: Scene<'a>,
    pub new: Scene<'a>,
    pub events: &'a [Event],
    pub is_piled: bool,
    /// Whether a wolf turned hostile, so that who is fair game depends on the moment.
    pub has_roused: bool,
    /// Whether a structure began or ceased to block.
    pub has_new_ground: bool,
    /// The events that contracts ask about, sorted by whom they concern.
    index: Vec<(Id, &'a Event)>,
    notes: &'a Notes,
}

/// Whose doing a hit is. Riders bring braced spears on themselves.
fn doer(hit: &Damage) -> Id {
    if hit.how == How::BracedSpears { hit.target } else { hit.attacker }
}

impl<'a> Stage<'a> {
    pub fn new(
        (name, tick, notes): (&'static str, &Tick<'a>, &'a Notes),
        [old, new]: [Scene<'a>; 2],
        events: &'a [Event],
        is_piled: bool,
    ) -> Self {
        let (mut index, mut has_roused, mut has_new_ground) = (Vec::new(), false, false);
        for event in events {
            match *event {
                Event::Damage(hit) => index.extend([(hit.attacker, event), (hit.target, event)]),
                Event::TargetDropped { unit, .. }
                | Event::MoveEnded { unit, .. }
                | Event::ChargeEnded { unit, .. }
                | Event::Healed { healer: unit, .. } => index.push((unit, event)),
                Event::Roused { .. } => has_roused = true,
                Event::Died { id, .. } | Event::GateChanged { gate: id, .. } => {
                    has_new_ground |=
                        old.unit(id).is_none() && old.is_barrier(id) != new.is_barrier(id);
                }
                _ => {}
            }
        }
        index.sort_by_key(|it| it.0);
        let (setup, tick) = (tick.setup, tick.number);
        Self {
            name,
            tick,
            setup,
            old,
            new,
            events,
            is_piled,
            has_roused,
            has_new_ground,
            index,
            notes,
        }
    }

    pub fn reached(&self, situation: &'static str) {
        self.notes.reached.borrow_mut().push(situation);
    }

    pub fn reached_if(&self, holds: bool, situation: &'static str) {
        if holds {
            self.reached(situation);
        }
    }

    #[cold]
    pub fn broken(&self, invariant: &'static str, id: Id, fault: &str) {
        let message = || format!("in `{}`, {} {fault}", self.name, self.new.name(id));
        self.notes.broken.get_or_init(|| (invariant, id, message()));
    }

    /// Requires that something about `id` is what it should be.
    pub fn expect<T: PartialEq + std::fmt::Debug>(
        &self,
        invariant: &'static str,
        (id, what): (Id, &str),
        real: T,
        due: T,
    ) {
        if real != due {
            self.broken(invariant, id, &format!("has {what} {real:?}, and should have {due:?}"));
        }
    }

    pub fn about(&self, id: Id) -> impl Iterator<Item = &'a Event> {
        let rest = &self.index[self.index.partition_point(|it| it.0 < id)..];
        rest.iter().take_while(move |it| it.0 == id).map(|it| it.1)
    }

    pub fn hits(&self, id: Id) -> impl Iterator<Item = &'a Damage> {
        self.about(id).filter_map(|it| if let Event::Damage(hit) = it { Some(hit) } else { None })
    }

    pub fn hits_by(&self, id: Id) -> impl Iterator<Item = &'a Damage> {
        self.hits(id).filter(move |hit| doer(hit) == id)
    }

    /// Requires that `id` deals this one hit, or none.
    pub fn expect_hit(&self, invariant: &'static str, id: Id, due: Option<(Id, How)>) {
        let real = || self.hits_by(id).map(|hit| (hit.target, hit.how));
        if !real().eq(due) {
            self.expect(invariant, (id, "the hits"), real().collect(), Vec::from_iter(due));
        }
    }

    /// Whether this is the tick, in each `period`, that the seed picked for `id`.
    pub fn is_turn(&self, id: Id, period: u32, ticks_ago: u32) -> bool {
        (self.tick - ticks_ago).wrapping_add(self.old.role(id).lot).is_multiple_of(period)
    }

    /// The living units within a circle that are `wanted`, nearest first.
    pub fn nearest_first(
        &self,
        scene: Scene<'_>,
        circle @ (centre, _): (Vec2, Length),
        tags: Tags,
        wanted: impl Fn(Id) -> bool,
    ) -> Option<impl Iterator<Item = Id>> {
        if self.is_piled {
            return None;
        }
        let mut found = Vec::new();
        scene.each_near(circle, tags, |it| {
            found.extend(wanted(it.id).then(|| ((it.position - centre).length_squared(), it.id)));
        });
        found.sort_unstable();
        Some(found.into_iter().map(|it| it.1))
    }

    /// Holds every living unit to the row that `contract` makes of its old one.
    pub fn each(&self, invariant: &'static str, mut contract: impl FnMut(&mut Unit) -> Option<()>) {
        for unit in self.old.living() {
            let mut due = unit.clone();
            if contract(&mut due).is_some() {
                self.compare(invariant, &mut due);
            }
        }
    }

    pub fn compare(&self, invariant: &'static str, due: &mut Unit) {
        if let Some(motion) = due.motion.as_mut().filter(|_| self.has_new_ground) {
            self.reached("ground changed under a walker");
            motion.route = Route::Wanted;
        }
        let real = &self.new.state.units[due.id];
        if real != due {
            self.name_difference(invariant, real, due);
        }
    }

    #[cold]
    fn name_difference(&self, invariant: &'static str, real: &Unit, due: &Unit) {
        let id = due.id;
        macro_rules! fields {
            ($invariant:expr => $($field:ident),*) => {$(
                let what = (id, concat!("`", stringify!($field), "`"));
                self.expect($invariant, what, &real.$field, &due.$field);
            )*};
        }
        if let Some((real, due)) =
            real.target.zip(due.target).filter(|(real, due)| real.id == due.id)
        {
            self.expect(DAMAGE, (id, "the beat"), real.beat, due.beat);
            self.expect(REACH, (id, "as its lock"), real.locked, due.locked);
        }
        fields!(invariant => target, task, stance, position, motion, phase, mode, special);
        fields!(invariant => health, wound, facing, speed, running, front, layout, army);
        fields!(if self.name == "healing" { invariant } else { TIMING } => cooldown, swing);
        fields!(ALERTS => alert_cooldown, sighting_cooldown);
        fields!(DAMAGE => reaction);
        self.expect(invariant, (id, "the row"), real, due);
    }
}
