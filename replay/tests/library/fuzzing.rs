//! Finding a broken invariant, and shrinking it.

use std::panic::catch_unwind;

use reenact::{CaseSize, CheckResult, Failure, Kit, Plan, Replay, Verdict, VerifyOptions};

use crate::tally::{self, Command, Setup, Tally, kit};

fn long_match(sloppy: bool, last_commands: Vec<Command>) -> Replay {
    let setup = Setup { ids: (0..40).collect(), sloppy };
    let driver = move |_: &Tally, tick: u32| match tick {
        900 => last_commands.clone(),
        ..900 => vec![Command::Add { id: tick % 40, amount: if tick == 337 { 600 } else { 1 } }],
        _ => vec![],
    };
    Plan::new(setup, 1000, driver).record().unwrap()
}

fn with_invariants(replay: &Replay) -> reenact::Report {
    reenact::verify(&kit(), replay, VerifyOptions { invariants: true, ..Default::default() })
        .unwrap()
}

#[test]
fn a_broken_invariant_is_named_and_shrunk_to_its_essence() {
    let replay = long_match(true, vec![Command::Double(17)]);
    assert_eq!(tally::verified(&replay).verdict, Verdict::InSync);
    let report = with_invariants(&replay);
    assert_eq!((report.verdict, report.tick), (Verdict::InvariantBroken, Some(900)));
    assert_eq!(report.violation.unwrap().entities[0].to_string(), "counters[17]");

    let shrunk = kit().shrink(&replay).unwrap().unwrap();
    assert_eq!(shrunk.before, CaseSize { ticks: 900, commands: 900, parts: 40 });
    assert_eq!(shrunk.after, CaseSize { ticks: 1, commands: 2, parts: 1 });
    assert_eq!(
        with_invariants(&Replay::from_bytes(shrunk.replay).unwrap()).verdict,
        Verdict::InvariantBroken
    );
}

#[test]
fn a_panic_shrinks_even_with_no_generator() {
    let shrunk = Kit::<Tally>::new()
        .shrink(&long_match(false, vec![Command::Double(1), Command::Crash]))
        .unwrap()
        .unwrap();
    assert!(matches!(shrunk.failure, Failure::Panicked(1, _)));
    assert_eq!(shrunk.after, CaseSize { ticks: 1, commands: 1, parts: 0 });
    assert_eq!(
        tally::verified(&Replay::from_bytes(shrunk.replay).unwrap()).verdict,
        Verdict::Panicked
    );
}

#[test]
fn a_sound_match_has_nothing_to_shrink() {
    assert!(kit().shrink(&long_match(false, vec![Command::Double(17)])).unwrap().is_none());
}

fn panic_text(work: fn()) -> String {
    *catch_unwind(work).unwrap_err().downcast::<String>().unwrap()
}

#[test]
fn proptest_finds_the_bug_and_shrinks_the_match() {
    let text = panic_text(|| kit().assert_cases(1, 200));
    assert!(text.contains("`capped` breaks at tick 1"), "{text}");
    assert!(text.matches("\"add\"").count() + text.matches("\"double\"").count() <= 4, "{text}");
}

#[test]
fn a_fuzz_target_panics_on_the_bug() {
    let text = panic_text(|| {
        (0..200).for_each(|index| kit().assert_invariants(&reenact::case_bytes(1, index)))
    });
    assert!(text.contains("`capped` breaks"), "{text}");
}

#[test]
fn a_missing_part_is_named() {
    let options = VerifyOptions { invariants: true, ..Default::default() };
    let error =
        reenact::verify(&Kit::<Tally>::new(), &long_match(false, vec![]), options).unwrap_err();
    assert!(error.to_string().contains("Kit::with_invariants"), "{error}");
}

#[test]
fn an_audit_is_one_call_and_lists_what_it_could_not_run() {
    let replay = long_match(false, vec![]);
    let not_run = |report: reenact::Report| -> Vec<&str> {
        report
            .checks
            .iter()
            .filter(|check| check.result == CheckResult::NotRun)
            .map(|check| check.name)
            .collect()
    };
    // A runner that keeps tests on the main thread does not say which one this is.
    let unnamed = std::thread::current().name() == Some("main");
    let has_dates = cfg!(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"));
    let skipped = if unnamed { 0 } else { 1 + usize::from(has_dates) };
    assert_eq!(
        not_run(kit().assert_audit(&replay)),
        ["fresh-process", "other-dates", "rollback"][skipped..]
    );
    let bare = reenact::audit(&Kit::<Tally<false>>::new(), &replay, None).unwrap();
    assert_eq!(not_run(bare), ["fresh-process", "other-dates", "observers", "restore", "rollback"]);
}

/// As the test runner does, from another thread, once a test has run for a minute.
#[test]
fn an_audit_in_a_test_survives_what_the_process_prints() {
    struct Noisy;
    impl reenact::Game for Noisy {
        const NAME: &'static str = "noisy";
        type Setup = ();
        type Command = ();
        type Event = ();
        type State = ();

        fn new((): &()) -> Result<Self, reenact::GameError> {
            Ok(Self)
        }

        fn step(&mut self, _: &[()], _: &mut reenact::Step<'_, Self>) {
            if std::env::var_os("REENACT_AUDIT_WORKER").is_some() {
                std::io::Write::write_all(&mut std::io::stdout(), b"{ is still running\n").unwrap();
            }
        }

        fn state(&self) -> impl std::borrow::Borrow<()> {}
    }
    let replay = Plan::<Noisy>::new((), 1, |_, _| Vec::new()).record().unwrap();
    assert_eq!(Kit::<Noisy>::new().assert_audit(&replay).verdict, Verdict::InSync);
}
