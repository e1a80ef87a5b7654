//! The places that a tool can be installed from.

use std::env::consts::{ARCH, OS};
use std::{fmt, fs};

use anyhow::Result;

use crate::shell::{Run, command, tools_dir, which};

pub enum Source<'a> {
    /// Arguments of `rustup`.
    Rustup(&'a str),
    /// Packages of conda-forge. They are prebuilt, so this is the quickest way.
    Conda(&'a str),
    /// A whole Rust tool chain with the WebAssembly target, for where rustup cannot add the target.
    CondaRust,
    /// Arguments of `cargo install`.
    Cargo(&'a str),
    /// A Debian package. We never ask for a password, so this is only for root.
    Apt(&'a str),
    /// A version of Node's own binary release.
    NodeRelease(&'a str),
    /// The Chromium build that Playwright downloads.
    Playwright,
}

impl Source<'_> {
    pub fn is_usable(&self) -> bool {
        let has = |program| which(program).is_some();
        match self {
            Self::Rustup(_) => has("rustup"),
            Self::Conda(_) | Self::CondaRust => has("micromamba"),
            Self::Apt(_) => has("apt-get") && command("id -u").probe().as_deref() == Some("0"),
            Self::NodeRelease(_) => has("curl") && has("tar"),
            Self::Cargo(_) | Self::Playwright => true,
        }
    }

    pub fn install(&self, tool: &str) -> Result<()> {
        let prefix = tools_dir().join(tool);
        match self {
            Self::Rustup(arguments) => command(&format!("rustup {arguments}")).run(),
            Self::Conda(packages) => {
                command(&format!("micromamba create -y -q -c conda-forge {packages} --prefix")).arg(prefix).run()
            }
            Self::CondaRust => Self::Conda("rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0").install(tool),
            // Unoptimised, these tools build several times sooner and are still quick enough.
            Self::Cargo(arguments) => command(&format!("cargo install {arguments} --debug --root"))
                .arg(prefix)
                .env("CARGO_PROFILE_DEV_DEBUG", "false")
                .run(),
            Self::Apt(package) => {
                command("apt-get update").run()?;
                command("apt-get install -y --no-install-recommends").arg(package).run()
            }
            Self::NodeRelease(version) => {
                let os = if OS == "macos" { "darwin" } else { OS };
                let arch = if ARCH == "aarch64" { "arm64" } else { "x64" };
                let url = format!("https://nodejs.org/dist/{version}/node-{version}-{os}-{arch}.tar.gz");
                fs::create_dir_all(&prefix)?;
                command("curl --fail --location --output node.tar.gz").arg(url).current_dir(&prefix).run()?;
                command("tar -xzf node.tar.gz --strip-components=1").current_dir(&prefix).run()?;
                Ok(fs::remove_file(prefix.join("node.tar.gz"))?)
            }
            Self::Playwright => {
                command("node web/node_modules/playwright-core/cli.js install --no-shell chromium").run()
            }
        }
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools = tools_dir();
        let tools = tools.display();
        match self {
            Self::Rustup(_) => write!(f, "with rustup"),
            Self::Conda(_) => write!(f, "from conda-forge into {tools}"),
            Self::CondaRust => write!(f, "with a matching Rust from conda-forge into {tools}"),
            Self::Cargo(_) => write!(f, "from source into {tools}, which takes some minutes"),
            Self::Apt(_) => write!(f, "with apt-get"),
            Self::NodeRelease(_) => write!(f, "from nodejs.org into {tools}"),
            Self::Playwright => write!(f, "with Playwright"),
        }
    }
}
