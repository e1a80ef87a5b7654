//! Finding the tools that a task needs, and installing those that are missing.
//!
//! A [`Tool`] has a test for its presence and a list of [`Source`]s, which are tried in order. If none works,
//! the error names the command to run by hand.

mod source;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::shell::{Run, command, root, which};
use source::Source;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Later releases need a newer Rust than ours.
const TRUNK: &str = "0.21.14";
const OLDEST_WASM_OPT: u32 = 116;

struct Tool<'a> {
    name: &'a str,
    present: &'a dyn Fn() -> bool,
    sources: &'a [Source<'a>],
    by_hand: &'a str,
}

impl Tool<'_> {
    fn ensure(&self) -> Result<()> {
        if (self.present)() {
            return Ok(());
        }
        for source in self.sources.iter().filter(|source| source.is_usable()) {
            eprintln!("Set-up: {} is missing; installing it {source}", self.name);
            match source.install(self.name) {
                Ok(()) if (self.present)() => return Ok(()),
                Ok(()) => eprintln!("Set-up: that did not provide {}", self.name),
                Err(error) => eprintln!("Set-up: {error:#}"),
            }
        }
        bail!("{} is missing and could not be installed. To install it:\n\n    {}\n", self.name, self.by_hand)
    }
}

/// The numbers in what `program --version` prints.
fn version(program: &str) -> Option<Vec<u32>> {
    let text = command(program).arg("--version").probe()?;
    Some(text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect())
}

/// What the npm packages ask for, oxlint above all: `^20.19.0 || >=22.12.0`.
fn is_supported_node(version: &[u32]) -> bool {
    version >= [22, 12].as_slice() || version.starts_with(&[20]) && version >= [20, 19].as_slice()
}

/// All that turns the compiled module into a page.
pub fn page_tools(is_release: bool) -> Result<()> {
    npm_packages()?;
    trunk()?;
    wasm_bindgen()?;
    if is_release { wasm_opt() } else { Ok(()) }
}

pub fn linters() -> Result<()> {
    for (component, subcommand) in [("rustfmt", "fmt"), ("clippy", "clippy")] {
        let add = format!("component add {component}");
        Tool {
            name: component,
            present: &|| command("cargo").args([subcommand, "--version"]).probe().is_some(),
            sources: &[Source::Rustup(&add)],
            by_hand: &format!("rustup {add}"),
        }
        .ensure()?;
    }
    wasm_target()?;
    npm_packages()
}

pub fn cargo_fuzz() -> Result<()> {
    Tool {
        name: "cargo-fuzz",
        present: &|| which("cargo-fuzz").is_some(),
        sources: &[Source::Cargo("cargo-fuzz --locked")],
        by_hand: "cargo install cargo-fuzz --locked",
    }
    .ensure()
}

pub fn wasm_target() -> Result<()> {
    let libraries = || command("rustc --print target-libdir --target").arg(WASM_TARGET).probe();
    let add = format!("target add {WASM_TARGET}");
    Tool {
        name: WASM_TARGET,
        present: &|| libraries().is_some_and(|dir| Path::new(&dir).is_dir()),
        sources: &[Source::Rustup(&add), Source::CondaRust],
        by_hand: &format!("rustup {add}"),
    }
    .ensure()
}

fn trunk() -> Result<()> {
    let krate = format!("trunk@{TRUNK}");
    let locked = format!("{krate} --locked");
    Tool {
        name: "trunk",
        present: &|| command("trunk --version").probe().is_some_and(|version| version.starts_with("trunk 0.21.")),
        sources: &[Source::Conda(&format!("trunk={TRUNK}")), Source::Cargo(&locked), Source::Cargo(&krate)],
        by_hand: &format!("cargo install {locked}"),
    }
    .ensure()
}

/// The command must be of the very version of the library in Cargo.lock.
fn wasm_bindgen() -> Result<()> {
    let lock = fs::read_to_string(root().join("Cargo.lock"))?;
    let entry = lock.split_once("name = \"wasm-bindgen\"\nversion = \"").and_then(|(_, rest)| rest.split_once('"'));
    let (version, _) = entry.context("Cargo.lock does not list wasm-bindgen")?;
    // The default features are TLS, for a test runner that we do not use.
    let krate = format!("wasm-bindgen-cli@{version} --bin wasm-bindgen --no-default-features");
    Tool {
        name: "wasm-bindgen",
        present: &|| {
            command("wasm-bindgen --version").probe().is_some_and(|text| text.split(' ').any(|w| w == version))
        },
        sources: &[Source::Cargo(&krate)],
        by_hand: &format!("cargo install {krate}"),
    }
    .ensure()
}

fn wasm_opt() -> Result<()> {
    Tool {
        name: "wasm-opt",
        present: &|| version("wasm-opt") >= Some(vec![OLDEST_WASM_OPT]),
        sources: &[Source::Conda("binaryen"), Source::Cargo("wasm-opt")],
        by_hand: "cargo install wasm-opt    (needs a C++ compiler; or install your system's binaryen package)",
    }
    .ensure()
}

/// Reports a command's peak memory.
pub fn gnu_time() -> Result<()> {
    Tool {
        name: "time",
        present: &|| command("time --version").probe().is_some(),
        sources: &[Source::Apt("time")],
        by_hand: "sudo apt-get install time",
    }
    .ensure()
}

/// Node, and web/node_modules as web/package-lock.json describes it.
pub fn npm_packages() -> Result<()> {
    Tool {
        name: "node",
        present: &|| version("node").is_some_and(|version| is_supported_node(&version)) && which("npm").is_some(),
        sources: &[Source::Conda("nodejs=22"), Source::NodeRelease("v22.12.0")],
        by_hand: "brew install node    (or see https://nodejs.org; it must be 20.19, or 22.12 or later)",
    }
    .ensure()?;

    let lock = fs::read(root().join("web/package-lock.json"))?;
    let installed_from = root().join("web/node_modules/.installed-from");
    if fs::read(&installed_from).ok().as_ref() != Some(&lock) {
        eprintln!("Set-up: installing the npm packages into web/node_modules");
        command("npm ci --prefix web --ignore-scripts").run()?;
        fs::write(installed_from, lock)?;
    }
    Ok(())
}

/// The second browser for the tests: `$FIREFOX`, or the system's.
pub fn firefox() -> Result<PathBuf> {
    let on_macos = Path::new("/Applications/Firefox.app/Contents/MacOS/firefox");
    let find = || {
        (env::var_os("FIREFOX").map(PathBuf::from))
            .or_else(|| ["firefox-esr", "firefox"].into_iter().find_map(which))
            .or_else(|| on_macos.is_file().then(|| on_macos.to_owned()))
    };
    Tool {
        name: "firefox",
        present: &|| find().is_some(),
        sources: &[Source::Apt("firefox-esr")],
        by_hand: "sudo apt-get install firefox-esr    (or set FIREFOX to the path of Firefox)",
    }
    .ensure()?;
    find().context("Firefox has gone")
}

/// The browser for the tests: `$CHROMIUM`, the system's, or else Playwright's own.
pub fn chromium() -> Result<PathBuf> {
    let playwrights = || {
        let script = "require('playwright-core').chromium.executablePath()";
        command("node --print").arg(script).current_dir(root().join("web")).probe().map(PathBuf::from)
    };
    let find = || {
        (env::var_os("CHROMIUM").map(PathBuf::from))
            .or_else(|| ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(which))
            .or_else(|| playwrights().filter(|path| path.is_file()))
    };
    Tool {
        name: "chromium",
        present: &|| find().is_some(),
        sources: &[Source::Apt("chromium"), Source::Playwright],
        by_hand: "sudo apt-get install chromium    (or set CHROMIUM to the path of Chromium or Chrome)",
    }
    .ensure()?;
    find().context("Chromium has gone")
}
