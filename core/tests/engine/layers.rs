//! Each module of the engine uses only those that `lib.rs` declares above it.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// The code of a file, without its comments and its tests, which may use anything.
fn code(file: &Path) -> String {
    if file.iter().any(|part| part.to_string_lossy().trim_end_matches(".rs").ends_with("tests")) {
        return String::new();
    }
    let text = fs::read_to_string(file).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The first name of each path that starts with `prefix`.
fn names_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn no_module_uses_a_later_one() {
    let lib = code(&root().join("lib.rs"));
    let layers: Vec<_> = names_after(&lib, "mod ").collect();
    assert!(layers.starts_with(&["progress", "target", "ir"]) && layers.ends_with(&["explore"]), "{layers:?}");
    let mut faults = Vec::new();
    for (at, layer) in layers.iter().enumerate() {
        for file in sources(&root().join(layer)) {
            let code = code(&file);
            let later = names_after(&code, "crate::").filter(|used| layers[at + 1..].contains(used));
            faults.extend(later.map(|used| format!("{} uses {used}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_pass_uses_another() {
    for file in sources(&root().join("passes")) {
        let own = file.strip_prefix(root().join("passes")).unwrap().iter().next().unwrap().to_string_lossy();
        let code = code(&file);
        let mut used = names_after(&code, "passes::").filter(|used| root().join("passes").join(used).is_dir());
        assert_eq!(used.find(|used| !used.is_empty() && *used != own), None, "in {}", file.display());
    }
}
