//! Building and serving the page. Trunk does the work, as Trunk.toml and index.html describe it.

use std::process::Command;

use anyhow::Result;

use crate::setup;
use crate::shell::{Run, command};

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Profile {
    /// Build only the page, unoptimised: quick to compile, slow on large inputs
    #[arg(long)]
    dev: bool,
}

impl Profile {
    fn trunk(self, subcommand: &str) -> Result<Command> {
        setup::page(!self.dev)?;
        let mut trunk = command("trunk");
        trunk.arg(subcommand).args((!self.dev).then_some("--release"));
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
    if profile.dev { Ok(()) } else { cli() }
}

pub fn cli() -> Result<()> {
    command("cargo build --release --package mirx").run()
}

pub fn serve(profile: Profile, port: u16) -> Result<()> {
    let mut trunk = profile.trunk("serve")?;
    eprintln!("Building the page; it will be at http://127.0.0.1:{port}/");
    trunk.args(["--port", &port.to_string()]).run()
}
