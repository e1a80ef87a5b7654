//! Running other programs, with our own tools first on their PATH.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// Where set-up installs tools. They outlive `cargo clean`, and all checkouts share them.
pub fn tools_dir() -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    cache.unwrap_or_else(|| root().join("target")).join("mirx")
}

/// The `bin` folder of each installed tool, then the user's own PATH.
fn search_path() -> OsString {
    let tools = tools_dir().read_dir().into_iter().flatten().flatten().map(|tool| tool.path().join("bin"));
    let inherited = env::var_os("PATH").unwrap_or_default();
    env::join_paths(tools.chain(env::split_paths(&inherited))).unwrap_or(inherited)
}

pub fn which(program: &str) -> Option<PathBuf> {
    env::split_paths(&search_path()).map(|dir| dir.join(program)).find(|path| path.is_file())
}

/// A command that runs in the root of the checkout. `line` is split at spaces; pass paths with [`Command::arg`].
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root()).env("PATH", search_path());
    // `cargo run` describes xtask's own package in these. Build scripts that watch them would rerun for nothing.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

pub trait Run {
    /// Shows the command, runs it, and fails if it does.
    fn run(&mut self) -> Result<()>;
    /// What the command prints, if it exists and succeeds.
    fn probe(&mut self) -> Option<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let words: Vec<_> =
            [self.get_program()].into_iter().chain(self.get_args()).map(|w| w.to_string_lossy()).collect();
        let line = words.join(" ");
        eprintln!("$ {line}");
        let status = self.status().with_context(|| format!("cannot start `{line}`"))?;
        ensure!(status.success(), "`{line}` failed ({status})");
        Ok(())
    }

    fn probe(&mut self) -> Option<String> {
        let output = self.stderr(Stdio::null()).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
