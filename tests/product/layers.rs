//! The architecture's rules that the compiler does not check.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    process::Command,
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const CRATES: [&str; 7] =
    [".", "workflows", "backends/cloud", "games", "backends/core", "circuits", "support"];

/// Each top-level module of a crate, and those that it uses.
type Uses = BTreeMap<String, BTreeSet<String>>;

fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return path
            .read_dir()
            .unwrap()
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect();
    }
    let name = path.file_name().unwrap().to_str().unwrap();
    if name.ends_with(".rs") && name != "tests.rs" { vec![path.to_owned()] } else { Vec::new() }
}

/// A file without its comments and tests.
fn code_of(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The first name of each path in `a::b` or `{a::{b, c}, d}`, at the start of some text.
fn first_names(text: &str) -> Vec<&str> {
    if !text.starts_with('{') {
        return vec![first_word(text)];
    }
    let mut names = Vec::new();
    let mut depth = 0;
    for (place, c) in text.char_indices() {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
        if depth == 1 && matches!(c, '{' | ',') {
            names.push(first_word(&text[place + 1..]));
        }
    }
    names
}

fn uses_in(folder: &Path) -> Uses {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if !["lib", "main"].contains(&name.as_str()) {
            files.insert(name, sources(&path));
        }
    }

    // `crate::Name` may be a module, or something that `lib.rs` takes from one.
    let mut homes: BTreeMap<String, String> = BTreeMap::new();
    for statement in code_of(&folder.join("lib.rs")).split("use ").skip(1) {
        let Some((module, names)) = statement.split_once("::") else { continue };
        if files.contains_key(module) {
            homes.extend(first_names(names).into_iter().map(|name| (name.into(), module.into())));
        }
    }
    homes.remove("");
    homes.extend(files.keys().map(|module| (module.clone(), module.clone())));

    let mut uses = Uses::new();
    for (module, paths) in &files {
        let used = uses.entry(module.clone()).or_default();
        for path in paths {
            for rest in code_of(path).split("crate::").skip(1) {
                used.extend(first_names(rest).iter().filter_map(|name| homes.get(*name)).cloned());
            }
        }
        used.remove(module);
    }
    uses
}

/// What is left after taking away, over and over, each module that is at the top or the bottom.
fn circles(mut uses: Uses) -> Uses {
    loop {
        let is_used = |module| uses.values().any(|used| used.contains(module));
        let Some(end) = uses.keys().find(|&module| uses[module].is_empty() || !is_used(module))
        else {
            return uses;
        };
        let end = end.clone();
        uses.remove(&end);
        for used in uses.values_mut() {
            used.remove(&end);
        }
    }
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let mut found = BTreeMap::new();
    for name in CRATES {
        let uses = uses_in(&Path::new(ROOT).join(name).join("src"));
        assert!(uses.values().any(|used| !used.is_empty()), "no uses were read in {name}");
        found.insert(name, circles(uses));
    }
    found.retain(|_, circle| !circle.is_empty());
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for (name, code) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::{First, Second};"),
        ("a.rs", "use crate::{b::{self, Third}, c};"),
        ("b.rs", "fn make() -> crate::Second {}"),
        ("c.rs", "// Nothing of crate::a."),
    ] {
        std::fs::write(folder.path().join(name), code).unwrap();
    }
    assert_eq!(Vec::from_iter(circles(uses_in(folder.path())).into_keys()), ["a", "b"]);
}

#[test]
fn only_the_cloud_feature_brings_tls_aws_and_sqlite() {
    let dependencies = |flags: &[&str]| {
        let output = Command::new(env!("CARGO"))
            .args(["tree", "--frozen", "--package", "ketboard", "--edges", "normal,build"])
            .args(flags)
            .current_dir(ROOT)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let with = dependencies(&[]);
    let without = dependencies(&["--no-default-features"]);
    for word in ["tls", "aws", "sqlite"] {
        assert!(with.contains(word) && !without.contains(word), "{word}");
    }
}
