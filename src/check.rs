//! `ontide check`

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use ontide_model::{Code, Finding, Kind, Package, Position, Severity};
use serde_json::json;

use crate::{
    files,
    output::{Output, counted},
};

pub(crate) fn check(paths: &[PathBuf], output: Output) -> Result<bool> {
    let mut is_clean = true;
    for path in paths {
        let read = read(path);
        let package = read.as_ref().ok();
        let findings =
            read.as_ref().map_or_else(|finding| std::slice::from_ref(&**finding), |package| &package.findings);
        is_clean &= findings.iter().all(|finding| finding.severity != Severity::Error);
        let topics = package.map(topics).unwrap_or_default();
        let json = json!({
            "file": path.to_string_lossy(),
            "readable": package.is_some(),
            "counts": package.map(|package| package.counts),
            "executable": package.is_some_and(Package::is_executable),
            "topics": topics,
            "soundness": "unknown",
            "findings": findings,
        });
        let mut lines: Vec<_> = findings.iter().map(|finding| finding.describe(path.display())).collect();
        lines.push(format!("{}: {}", path.display(), package.map_or_else(|| "cannot be read".into(), summary)));
        if !topics.is_empty() {
            lines.push(format!("  needs workers for: {}", Vec::from_iter(topics).join(", ")));
        }
        output.result(&json, lines.join("\n"))?;
    }
    Ok(is_clean)
}

fn read(path: &Path) -> Result<Package, Box<Finding>> {
    let start = Position { line: 1, column: 1 };
    let unreadable =
        |cause| Finding::error(Code::Unreadable, start, format!("{cause}"), "name a file that can be read");
    ontide_formats::read(&files::read(path).map_err(unreadable)?)
}

fn summary(package: &Package) -> String {
    let counts = package.counts;
    let verdict = match package.errors().count() {
        0 if package.is_executable() => "can run".into(),
        0 => "has nothing to run".into(),
        errors => format!("cannot run ({})", counted(errors, "error", "errors")),
    };
    let sizes = [
        counted(counts.processes, "process", "processes"),
        counted(counts.activities, "activity", "activities"),
        counted(counts.flows, "flow", "flows"),
    ];
    format!("{verdict}; {}", sizes.join(", "))
}

/// A topic that is worked out at run time stands as its expression.
fn topics(package: &Package) -> BTreeSet<String> {
    let nodes = package.processes.iter().filter(|process| process.executable).flat_map(|process| process.graph.nodes());
    let topics =
        nodes.filter_map(|(_, node)| if let Kind::ExternalTask(task) = &node.kind { Some(&task.topic) } else { None });
    topics.map(|topic| topic.as_constant().map_or_else(|| topic.source().into(), ToString::to_string)).collect()
}
