//! The lints, the Rust tests and the browser tests.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::build::{self, Profile};
use crate::setup;
use crate::shell::{Run, command, root};

#[derive(clap::Args)]
pub struct Options {
    /// Run only this part
    part: Option<Part>,
    /// Run only the browser tests whose file name contains this
    file: Option<String>,
    #[command(flatten)]
    build: build::ProfileFlag,
    /// Fail, rather than leave out its tests, if Firefox is missing and cannot be installed
    #[arg(long)]
    need_firefox: bool,
}

const FIREFOX_TESTS: &str = "web/build/tests/firefox.test.js";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Lint,
    Rust,
    Browser,
}

pub fn run(options: &Options) -> Result<()> {
    let wanted = |part| options.part.is_none_or(|only| only == part);
    if wanted(Part::Lint) {
        lint()?;
    }
    if wanted(Part::Rust) {
        command("cargo test --workspace").run()?;
    }
    if wanted(Part::Browser) {
        browser(options)?;
    }
    Ok(())
}

fn lint() -> Result<()> {
    setup::linters()?;
    command("cargo fmt --all --check").run()?;
    command("cargo clippy --workspace --all-targets -- -D warnings").run()?;
    command("npm run --silent --prefix web lint").run()
}

fn browser(options: &Options) -> Result<()> {
    setup::npm_packages()?;
    let chromium = setup::chromium()?;
    build::page(options.build.profile_or(Profile::Web))?;

    let mut files = Vec::new();
    for entry in root().join("web/tests").read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let stem = name.strip_suffix(".test.ts").filter(|stem| stem.contains(options.file.as_deref().unwrap_or("")));
        files.extend(stem.map(|stem| format!("web/build/tests/{stem}.test.js")));
    }
    anyhow::ensure!(!files.is_empty(), "no file in web/tests matches");
    files.sort();

    let mut node = node("--test --test-reporter=spec", &chromium)?;
    let mut left_out = None;
    if let Some(at) = files.iter().position(|file| file == FIREFOX_TESTS) {
        match setup::firefox() {
            Ok(firefox) => _ = node.env("FIREFOX", firefox),
            Err(error) if options.need_firefox || files.len() == 1 => return Err(error),
            Err(error) => {
                files.remove(at);
                left_out = Some(error);
            }
        }
    }
    node.args(files).run()?;
    if let Some(error) = left_out {
        eprintln!("\nThe tests in Firefox were left out: {error}");
    }
    Ok(())
}

/// Runs a script of web/tests that takes pictures of the page.
pub fn photograph(script: &str, arguments: &[String]) -> Result<()> {
    setup::npm_packages()?;
    let chromium = setup::chromium()?;
    if !root().join("dist/index.html").exists() {
        build::page(Profile::Web)?;
    }
    node(&format!("web/build/tests/{script}.js"), &chromium)?.args(arguments).run()
}

/// Bundles web/tests into web/build/tests, and returns a Node command for what is there.
pub fn node(arguments: &str, chromium: &Path) -> Result<Command> {
    command("npm run --silent --prefix web bundle-tests").run()?;
    let mut node = command(&format!("node {arguments}"));
    node.env("CHROMIUM", chromium);
    Ok(node)
}
