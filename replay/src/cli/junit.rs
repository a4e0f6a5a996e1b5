//! The results of `verify` as JUnit XML, which CI systems display.

use std::path::PathBuf;

use super::Done;
use super::console::Exit;
use crate::Report;
use crate::report::printable;

pub(super) fn document(results: &[(PathBuf, Done<Report>)]) -> String {
    let (mut cases, mut failures, mut errors) = (String::new(), 0, 0);
    for (path, result) in results {
        let fault = match result {
            Ok(report) if Exit::of(report) == Exit::Fine => None,
            Ok(report) => {
                let tag = if Exit::of(report) == Exit::Finding { "failure" } else { "error" };
                Some((tag, report.verdict.to_string(), report.summary.clone(), report.to_string()))
            }
            Err(problem) => {
                Some(("error", "could-not-run".to_owned(), problem.to_string(), String::new()))
            }
        };
        let name = escaped(&path.display().to_string());
        cases += &format!("    <testcase classname=\"verify\" name=\"{name}\">\n");
        if let Some((tag, kind, message, text)) = fault {
            *(if tag == "failure" { &mut failures } else { &mut errors }) += 1;
            let text: Vec<String> = text.lines().map(escaped).collect();
            let (message, text) = (escaped(&message), text.join("\n"));
            cases +=
                &format!("      <{tag} type=\"{kind}\" message=\"{message}\">{text}</{tag}>\n");
        }
        cases += "    </testcase>\n";
    }
    let counts = format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\"", results.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  \
         <testsuite name=\"reenact verify\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

/// XML cannot hold most control characters even as entities, so those are spelt out first.
fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
