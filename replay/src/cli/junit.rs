//! The results of `verify` as JUnit XML, which CI systems display.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::console::Exit;
use super::verify::Verified;
use crate::diagnosis::report::printable;

const SUITE: &str = "reenact verify";

pub(super) fn document(results: &[Verified], time: Duration) -> String {
    let mut suite = TestSuite::new(SUITE);
    suite.set_time(time).add_test_cases(results.iter().map(case));
    let mut report = quick_junit::Report::new(SUITE);
    report.set_time(time).add_test_suite(suite);
    report.to_string().expect("writing to memory cannot fail")
}

fn case(Verified { path, result, time }: &Verified) -> TestCase {
    let (exit, kind, message, text) = match result {
        Ok(it) => (Exit::of(it), it.verdict.to_string(), it.summary.clone(), it.to_string()),
        Err(problem) => {
            (Exit::CouldNotRun, "could-not-run".to_owned(), problem.to_string(), String::new())
        }
    };
    let mut status = match exit {
        Exit::Fine => TestCaseStatus::success(),
        Exit::Finding => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Exit::CutShort | Exit::CouldNotRun => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    // XML cannot hold most control characters even as entities, so those are spelt out.
    status.set_type(kind).set_message(printable(&message)).set_description(text);
    let mut case = TestCase::new(printable(&path.display().to_string()), status);
    case.set_classname("verify").set_time(*time);
    case
}

/// Whether `path` is an earlier report of ours. Leaving that in place would show an old result.
pub(super) fn is_report(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file()
        && File::open(path).and_then(|it| it.take(512).read_to_end(&mut start)).is_ok();
    let start = String::from_utf8_lossy(&start);
    is_read && start.starts_with("<?xml") && start.contains(&format!("<testsuite name=\"{SUITE}\""))
}
