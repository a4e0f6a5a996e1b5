//! A game that is no `Game` gets the tools by implementing the public interface.

use reenact::simulation::{AnyGame, Match, StageWatcher, Start};
use reenact::{CheckResult, Game, Investigation, Pace, Packed, Packer, Replay, Result, Verdict};

use crate::tally::{Command, Tally, kit, recorded};

/// Plays the counters through packed values alone, with one tick wrong if it has `odd_tick`.
struct Foreign {
    odd_tick: Option<u32>,
}

struct ForeignMatch(Tally, Packer, Option<u32>);

impl AnyGame for Foreign {
    fn name(&self) -> &str {
        "tally"
    }

    fn rules_version(&self) -> u32 {
        1
    }

    fn pace(&self) -> Pace {
        Pace::Turns
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Match + '_>> {
        let game = match start.state {
            Some(state) => state.read()?,
            None => Tally::new(&start.setup.read()?).unwrap(),
        };
        Ok(Box::new(ForeignMatch(game, Packer::new("state"), self.odd_tick)))
    }
}

impl Match for ForeignMatch {
    fn step(
        &mut self,
        commands: Option<&Packed>,
        stages: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>> {
        let commands: Vec<Command> = commands.map_or(Ok(Vec::new()), Packed::read)?;
        reenact::step(&mut self.0, &commands);
        self.0.counters[0].value += i64::from(self.2 == Some(self.0.tick));
        if let Some(watcher) = stages {
            watcher("commands", self.state()?);
        }
        Ok(None)
    }

    fn state(&mut self) -> Result<Packed> {
        self.1.pack(&self.0)
    }
}

#[test]
fn two_required_methods_give_verify_audit_bisect_and_view() {
    let (replay, sound) =
        (Replay::from_bytes(recorded(40, 10)).unwrap(), Foreign { odd_tick: None });
    let quick = Investigation::new().with_stall(std::time::Duration::ZERO);
    let audited = quick.audit(&sound, &replay).unwrap();
    let passed = audited.checks.iter().filter(|check| check.result == CheckResult::Passed);
    assert_eq!(
        passed.map(|check| check.name).collect::<Vec<_>>(),
        ["replay", "twice", "another-match"]
    );
    assert_eq!(
        reenact::view(Some(&sound), &[("a", &replay)], Default::default()).unwrap().states,
        41
    );

    let report = quick.bisect_against(&kit(), &Foreign { odd_tick: Some(17) }, &replay).unwrap();
    assert_eq!(
        (report.verdict, report.tick, report.stage.as_deref()),
        (Verdict::BuildsDiffer, Some(17), Some("commands"))
    );
    assert_eq!(report.differences[0].path, "counters[1].value");
}
