//! Imports only go down.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;

/// From the bottom up. Modules on one line do not import each other.
const LAYERS: [&[&str]; 8] = [
    &["base"],
    &["platform"],
    &["formats"],
    &["engine"],
    &["identity"],
    &["club", "supporter"],
    &["transfer"],
    &["subjects"],
];

/// Source text by module path, such as `club::money::plans`.
type Sources = BTreeMap<String, String>;

fn read(folder: &Path, module: &str, sources: &mut Sources) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = if name == "mod" { module.to_owned() } else { format!("{module}::{name}") };
        if path.is_dir() {
            read(&path, &inner, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") && name != "lib" {
            sources.insert(inner[2..].to_owned(), std::fs::read_to_string(path).unwrap());
        }
    }
}

fn sources() -> Sources {
    let mut sources = Sources::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/src"), "", &mut sources);
    sources
}

/// Every path that starts at `crate` or `super`, with braces multiplied out, as seen from the crate's root.
fn paths_in(module: &str, source: &str) -> Vec<Vec<String>> {
    let code = Regex::new(r"//.*|pub\([^)]*\)").unwrap().replace_all(source, "");
    let mut paths = Vec::new();
    let mut open: Vec<Vec<String>> = Vec::new();
    let mut path: Option<Vec<String>> = None;
    let mut previous = "";
    for token in Regex::new(r"\w+|::|\S").unwrap().find_iter(&code).map(|token| token.as_str()) {
        let is_name = token.starts_with(|c: char| c.is_alphabetic());
        match (token, &mut path) {
            ("crate", None) => path = Some(Vec::new()),
            ("super", None) => path = Some(module.split("::").map(str::to_owned).collect()),
            ("::", Some(_)) => {}
            ("{", Some(start)) if previous == "::" => open.push(start.clone()),
            (name, Some(path)) if is_name && matches!(previous, "::" | "{" | ",") => path.push(name.to_owned()),
            _ => {
                paths.extend(path.take());
                if token == "}" {
                    open.pop();
                }
                path = open.last().filter(|_| token == ",").cloned();
            }
        }
        if token == "super" {
            path.iter_mut().for_each(|path| path.truncate(path.len() - if previous == "::" { 2 } else { 1 }));
        }
        previous = token;
    }
    // The roster's methods on the reader need no import.
    if code.contains(".roster()") {
        paths.push(vec!["club".to_owned(), "roster".to_owned()]);
    }
    paths
}

fn layer(name: &str) -> usize {
    let name = match name {
        "App" => "engine",
        "Error" | "Result" | "id_type" | "words" => "base",
        name => name,
    };
    LAYERS.iter().position(|layer| layer.contains(&name)).unwrap_or_else(|| panic!("{name} is in no layer"))
}

fn faults(sources: &Sources) -> BTreeSet<String> {
    let mut faults = BTreeSet::new();
    let mut among_subjects = BTreeSet::new();
    for (module, source) in sources {
        let own = Vec::from_iter(module.split("::"));
        for path in paths_in(module, source).into_iter().filter(|path| !path.is_empty()) {
            let is_own =
                path[0] == own[0] || (layer(&path[0]) == layer(own[0]) && !LAYERS[layer(own[0])].contains(&&*path[0]));
            if !is_own && layer(&path[0]) >= layer(own[0]) {
                faults.insert(format!("{module} imports {}", path[0]));
            }
            if let (["club", from, ..], [root, to, ..]) = (&own[..], &path[..])
                && root == "club"
                && from != to
            {
                among_subjects.insert((from.to_string(), to.clone()));
            }
        }
    }
    // What is left once the ends of all chains are taken off is a cycle.
    let is_end = |imports: &BTreeSet<(String, String)>, (from, to): &(String, String)| {
        imports.iter().all(|(other, _)| other != to) || imports.iter().all(|(_, other)| other != from)
    };
    while let Some(end) = among_subjects.iter().find(|import| is_end(&among_subjects, import)).cloned() {
        among_subjects.remove(&end);
    }
    faults.extend(among_subjects.iter().map(|(from, to)| format!("in a cycle, {from} imports {to}")));
    faults
}

#[test]
fn no_module_imports_one_above_or_beside_it_and_subjects_form_no_cycle() {
    assert_eq!(faults(&sources()), BTreeSet::new());
}

#[test]
fn such_an_import_is_found_however_it_is_written() {
    for (module, line, fault) in [
        ("engine::app", "use crate::club::roster::Member;", "engine::app imports club"),
        ("base::text", "use crate::{Error, App};", "base::text imports App"),
        ("engine::app", "use crate::{base::{id, text}, identity::keys};", "engine::app imports identity"),
        ("platform::mail", "use super::super::engine;", "platform::mail imports engine"),
        ("supporter::club", "fn f() { crate::club::groups::by_name(); }", "supporter::club imports club"),
        ("identity::keys", "fn f() { reader.roster(); }", "identity::keys imports club"),
        ("club::members", "use super::classes::Choice;", "in a cycle, members imports classes"),
    ] {
        let mut sources =
            Sources::from_iter(sources().into_iter().filter(|(name, _)| name.starts_with("club::classes")));
        sources.insert(module.to_owned(), line.to_owned());
        assert!(faults(&sources).contains(fault), "{line}: {:?}", faults(&sources));
    }
}
