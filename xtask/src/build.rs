//! Building and serving the page. Trunk does the work, as Trunk.toml and index.html describe it.

use std::process::Command;
use std::thread;

use anyhow::Result;

use crate::setup::{self, WASM_TARGET};
use crate::shell::{Run, command};

/// How the page is compiled. Each has its profile in Cargo.toml.
#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Serve,
    /// As small as it can be made, for publishing.
    Web,
}

#[derive(Clone, Copy, clap::Args)]
pub struct ProfileFlag {
    /// Build only the page, unoptimised: quick to compile, slow on large inputs
    #[arg(long)]
    dev: bool,
}

impl ProfileFlag {
    pub fn profile_or(self, usual: Profile) -> Profile {
        if self.dev { Profile::Dev } else { usual }
    }
}

impl Profile {
    fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Serve => "serve",
            Self::Web => "web",
        }
    }

    fn trunk(self, subcommand: &str) -> Result<Command> {
        let is_release = self == Self::Web;
        setup::wasm_target()?;
        // The engine mostly compiles on one core, which leaves another for the tools that are missing.
        let compile = format!("cargo build -p mirx-web --bin page --target {WASM_TARGET} --profile {}", self.name());
        let compiling = thread::spawn(move || command(&compile).run());
        let tools = setup::page_tools(is_release);
        // Trunk asks Cargo again. It reports an error in the code, and a server goes on watching for the cure.
        _ = compiling.join();
        tools?;

        let mut trunk = command("trunk");
        trunk.args([subcommand, "--cargo-profile", self.name()]).args(is_release.then_some("--release"));
        // For web/bundle.js. Through Cargo it would have to wait for any other build.
        trunk.env("XTASK", std::env::current_exe()?);
        Ok(trunk)
    }
}

pub fn page(profile: Profile) -> Result<()> {
    profile.trunk("build")?.run()
}

pub fn all(profile: Profile) -> Result<()> {
    page(profile)?;
    if profile == Profile::Dev { Ok(()) } else { cli() }
}

pub fn cli() -> Result<()> {
    command("cargo build --release --package mirx").run()
}

/// Leaves dist/ alone, so that what is there stays fit for publishing.
pub fn serve(profile: Profile, port: u16) -> Result<()> {
    eprintln!("Building the page; it will be at http://127.0.0.1:{port}/");
    profile.trunk("serve")?.args(["--dist", "target/served", "--port", &port.to_string()]).run()
}
