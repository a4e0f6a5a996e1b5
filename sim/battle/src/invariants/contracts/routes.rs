//! A walk that wants a route gets one that is open, or is rightly told that there is none.

use reenact_math::Length;

use super::ROUTES;
use super::stage::Stage;
use crate::{Motion, Route, Unit};

/// Every tick's budget covers this many short searches, for goals that are this near.
const SURE_SEARCHES: usize = 4;
const NEAR: Length = Length::metres(255);

fn waits(route: Route) -> bool {
    matches!(route, Route::Wanted | Route::Queued)
}

impl Stage<'_> {
    pub fn check_routes(&self) {
        let walks = || self.old.living().filter_map(|unit| Some((unit, unit.motion.as_ref()?)));
        let wanted = || walks().filter(|it| it.1.route == Route::Wanted);
        let is_quiet = wanted().count() <= SURE_SEARCHES
            && wanted().all(|(unit, motion)| unit.position.is_within(NEAR, motion.goal));
        let searcher = self.old.state.search.as_ref().map(|search| search.unit);
        let mut is_any_answered = false;
        self.each(ROUTES, |unit| {
            let (id, real) = (unit.id, self.new.unit(unit.id)?.motion.as_ref());
            if let Some((due, real)) = unit.motion.as_mut().filter(|it| waits(it.route)).zip(real) {
                is_any_answered |= !waits(real.route) || real.route != due.route;
                (due.route, due.via) = (real.route, real.via.clone());
                if searcher != Some(id) {
                    self.check_answer(unit, real, is_quiet);
                }
            }
            Some(())
        });
        match (&self.old.state.search, &self.new.state.search) {
            (Some(old), Some(new)) if old == new => {
                self.broken(ROUTES, old.unit, "has a search that stands still")
            }
            (None, None) if !is_any_answered && !self.setup.structures.is_empty() => {
                if let Some((unit, _)) = walks().find(|it| waits(it.1.route)) {
                    self.broken(ROUTES, unit.id, "waits for a route, and nothing is searched");
                }
            }
            _ => {}
        }
    }

    fn check_answer(&self, unit: &Unit, real: &Motion, is_quiet: bool) {
        let (from, map) = (unit.position, self.setup.map);
        let fault = match real.route {
            Route::Wanted if is_quiet && !self.setup.structures.is_empty() => {
                "gets no search for its route"
            }
            Route::Found => {
                self.reached_if(!real.via.is_empty(), "route round a corner");
                self.reached_if(
                    !real.via.is_empty() && self.setup.structures.len() > 12,
                    "route among many structures",
                );
                let starts = real.via.iter().chain([&from]);
                let mut legs = starts.zip([&real.goal].into_iter().chain(&real.via));
                if legs.all(|(&a, &b)| self.old.is_walk_open(a, b, Length::ZERO) != Some(false)) {
                    return;
                }
                "has a route through a structure"
            }
            Route::Missing
                if self.old.has_way(map, (from, real.goal), (map.x + map.y) * 2) == Some(true) =>
            {
                "finds no route, and there is one"
            }
            Route::Halted | Route::Drifted(_) => "has a route that no search gives",
            _ => return self.reached_if(real.route == Route::Missing, "search found no route"),
        };
        self.broken(ROUTES, unit.id, fault);
    }
}
