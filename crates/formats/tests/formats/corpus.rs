//! Public files from many tools. They keep their own licences, so they lie beside the workspace and are read in place.

use std::fs;
use std::path::{Path, PathBuf};

use ontide_model::{Code, Counts, Finding, Package};

use crate::support::assert_well_spoken;

fn corpus(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(folder);
    if !path.is_dir() {
        assert!(std::env::var_os("CI").is_none(), "the corpus is missing: {}", path.display());
        eprintln!("skipped, because there is no corpus at {}", path.display());
        return None;
    }
    Some(path)
}

fn rows(table: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(table).unwrap();
    let rows: Vec<_> = text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect();
    assert!(!rows.is_empty());
    rows
}

fn numbers(cells: &[String]) -> Vec<usize> {
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

fn read(path: &Path) -> Result<Package, Box<Finding>> {
    let outcome = ontide_formats::read(&fs::read(path).unwrap());
    outcome.iter().flat_map(|package| &package.findings).for_each(assert_well_spoken);
    outcome
}

fn readable(path: &Path) -> Package {
    read(path).unwrap_or_else(|refusal| panic!("{}", refusal.describe(path.display())))
}

fn bpmn_counts(package: &Package) -> Vec<usize> {
    let Counts { processes, activities, gateways, events, flows } = package.counts;
    vec![processes, activities, gateways, events, flows]
}

fn assert_only_unsupported(package: &Package, path: &Path) {
    for error in package.errors() {
        assert_eq!(error.code, Code::Unsupported, "{}", error.describe(path.display()));
    }
}

#[test]
fn interchange_models_have_their_counts() {
    let Some(folder) = corpus("bpmn/miwg") else { return };
    for row in rows(&folder.join("counts.tsv")) {
        let path = folder.join(&row[0]);
        if row[2] == "ok" {
            assert_eq!(bpmn_counts(&readable(&path)), numbers(&row[3..]), "{}", row[0]);
        } else if str::from_utf8(&fs::read(&path).unwrap()).is_err() {
            assert_eq!(read(&path).unwrap_err().code, Code::Encoding, "{}", row[0]);
        }
    }
}

/// Counts start tags in the raw text, by how their names end, so as to share nothing with the reader.
fn count_tags(text: &str) -> Vec<usize> {
    let uncommented: String =
        text.split("<!--").map(|part| part.split_once("-->").map_or(part, |(_, rest)| rest)).collect();
    let tags: Vec<_> =
        uncommented.split('<').filter_map(|tag| tag.split([' ', '\t', '\r', '\n', '/', '>']).next()).collect();
    let prefix = tags.iter().find_map(|tag| tag.strip_suffix("definitions")).unwrap();
    let names: Vec<_> =
        tags.iter().filter_map(|tag| tag.strip_prefix(prefix)).filter(|name| !name.contains(':')).collect();
    let activities = ["task", "Task", "callActivity", "ubProcess", "transaction"];
    let endings: [&[&str]; 5] = [&["process"], &activities, &["Gateway"], &["Event"], &["sequenceFlow"]];
    endings
        .map(|endings| names.iter().filter(|name| endings.iter().any(|ending| name.ends_with(ending))).count())
        .into()
}

#[test]
fn application_models_have_no_fault_but_what_cannot_run() {
    let Some(folder) = corpus("bpmn/apps") else { return };
    for row in rows(&folder.join("index.tsv")) {
        let path = folder.join(&row[0]);
        let package = readable(&path);
        assert_eq!(
            bpmn_counts(&package),
            count_tags(&String::from_utf8_lossy(&fs::read(&path).unwrap())),
            "{}",
            row[0]
        );
        assert_only_unsupported(&package, &path);
    }
}

#[test]
fn xpdl_packages_have_their_counts() {
    let Some(folder) = corpus("xpdl") else { return };
    for row in rows(&folder.join("counts.tsv")) {
        let path = folder.join(&row[0]);
        let package = read(&path).unwrap_or_else(|refusal| {
            assert_eq!(refusal.code, Code::Dtd, "{}", refusal.describe(&row[0]));
            // Doing what the finding suggests must be enough.
            let text = fs::read_to_string(&path).unwrap();
            let (before, doctype) = text.split_once("<!DOCTYPE").unwrap();
            crate::support::read(&format!("{before}{}", doctype.split_once('>').unwrap().1))
        });
        let Counts { processes, activities, flows, .. } = package.counts;
        assert_eq!(vec![processes, activities, flows], numbers(&row[6..]), "{}", row[0]);
    }
}

#[test]
fn models_that_operaton_deploys_have_no_fault_but_what_cannot_run() {
    let Some(folder) = corpus("scenarios") else { return };
    let invalid = fs::read_to_string(folder.join("invalid-models.json")).unwrap();
    let mut pending = vec![folder.join("models")];
    while let Some(path) = pending.pop() {
        let name = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if invalid.contains(&format!("/{name}\"")) {
            assert!(!readable(&path).is_executable(), "{name}");
        } else if name.contains(".bpmn") {
            assert_only_unsupported(&readable(&path), &path);
        }
    }
}
