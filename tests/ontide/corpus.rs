//! Every public model goes through the binary. The readers' own tests compare the counts with the corpus's tables.

use std::{fs, path::Path};

use crate::support::*;

fn models(folder: &Path, found: &mut Vec<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            models(&path, found);
        } else if path.extension().is_some_and(|extension| extension != "tsv" && extension != "md") {
            found.push(path.to_str().unwrap().into());
        }
    }
}

#[test]
fn a_model_either_runs_or_is_told_why_not_and_nothing_panics() {
    let Some(corpus) = corpus() else { return };
    let mut files = Vec::new();
    ["bpmn/miwg", "bpmn/apps", "xpdl"].iter().for_each(|folder| models(&corpus.join(folder), &mut files));
    let checked = finish(command(&["check", "--json"]).args(&files), "");
    let reports = checked.json_lines();
    assert_eq!((items(&reports).len(), checked.err.as_str()), (files.len(), ""));
    let mut completed = 0;
    for report in items(&reports) {
        if report["executable"] == false {
            assert!(!items(&report["findings"]).is_empty(), "no reason is given: {report}");
            continue;
        }
        let ran = ontide(&["run", "--auto", "--json", text(&report["file"])]);
        let result = ran.json();
        assert!(!ran.err.contains("panicked"), "{report}: {}", ran.err);
        assert!(result["state"] == "completed" || result["reason"].is_string(), "{report}: {result}");
        completed += usize::from(result["state"] == "completed");
    }
    assert!(completed > 0);
}
