//! The audit as a call in a `#[test]`, which starts that test again where it needs a new process.

use std::process::Command;

use crate::diagnosis::report::Report;
use crate::file::Replay;
use crate::game::Game;
use crate::simulation::{Kit, serve};
use crate::tools::Investigation;

/// Tells a test that it was started to be a worker, and for which game.
const WORKER_VARIABLE: &str = "REENACT_AUDIT_WORKER";

impl<G: Game> Kit<G> {
    /// Runs [`audit`](super::audit) from a `#[test]`, and panics with the report if it finds
    /// anything.
    ///
    /// For the checks in a new process, the test is started again and stops at this call.
    #[track_caller]
    pub fn assert_audit(&self, replay: &Replay) -> Report {
        let this_game = std::any::type_name::<G>();
        let test = match std::env::var(WORKER_VARIABLE) {
            Ok(game) if game == this_game => std::process::exit(serve(&[self]).is_err().into()),
            Ok(_) => None,
            Err(_) => this_test(),
        };
        let mut investigation = Investigation::new();
        if let Some(test) = test {
            investigation.lab.use_program(move || {
                let mut command = Command::new(std::env::current_exe()?);
                command.args([&test, "--exact", "--include-ignored"]);
                command.env(WORKER_VARIABLE, this_game);
                Ok(command)
            });
            // Under another test runner, the test may not start that way.
            let fresh = investigation.lab.fresh.take().and_then(|start| start().ok());
            investigation.lab.use_worker(fresh);
        }
        match investigation.audit(self, replay) {
            Ok(report) if report.is_clean() => report,
            Ok(report) => panic!("{report}"),
            Err(error) => panic!("the audit could not run: {error}"),
        }
    }
}

/// The name of the calling test. `None` if this is no test, or its name is not known.
fn this_test() -> Option<String> {
    std::thread::current().name().filter(|name| *name != "main").map(str::to_owned)
}
