//! The project's chores, run as `cargo xtask COMMAND`.

mod agreement;
mod bench;
mod build;
mod compress;
mod differential;
mod fuzz;
mod instructions;
mod macros;
mod oracle;
mod setup;
mod shell;
mod tables;
mod test;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use build::Profile;
use shell::Run;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Chores of mirx. Each first sets up the tools that it needs.")]
enum Task {
    /// Build the page and serve it on loopback, rebuilding when a file changes
    Serve {
        #[command(flatten)]
        flag: build::ProfileFlag,
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Run the lints, the Rust tests and the browser tests
    Test(test::Options),
    /// Write dist/ and target/release/mirx
    Build {
        #[command(flatten)]
        flag: build::ProfileFlag,
    },
    /// Measure speed, memory and the download, beside llc
    Bench(bench::Options),
    /// Write the scores of the conformance suites into docs/fidelity.md and the engine
    Agreement(agreement::Options),
    /// A step of the page's build
    #[command(hide = true)]
    Compress(compress::Options),
    /// Compare mirx with llc on random functions, and shrink those on which they differ
    Differential(differential::Options),
    /// Compare `mirx expand` with llvm-mc on random macro programs
    Macros(macros::Options),
    /// Compare the reading and printing of random instructions with llvm-mc
    Instructions(instructions::Options),
    /// Fuzz the readers, and all that lies behind them
    Fuzz(fuzz::Options),
    /// Have llc 20's machine verifier judge what mirx makes of random LLVM IR
    Verify(verify::Options),
    /// Compare our FileCheck with FileCheck-22 on the MIR tests in these folders
    Filecheck {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Regenerate core/tables from the installed LLVM 22
    Tables {
        /// Change nothing, and fail if a table is stale
        #[arg(long)]
        check: bool,
    },
    /// Photograph the page in dist/, by default into target/screenshot.png
    Screenshot {
        /// [FILE] [--dark] [--size WIDTHxHEIGHT] [--link '#FRAGMENT'] [--input FILE]
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Record the page in dist/ playing its diff, by default into docs/animation.webp
    Record {
        /// [FILE.webp | FILE.gif] [--dark] [--size WIDTHxHEIGHT] [--link '#FRAGMENT'] [--input FILE]
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Serve { flag, port } => build::serve(flag.profile_or(Profile::Serve), port),
        Task::Test(options) => test::run(&options),
        Task::Build { flag } => build::all(flag.profile_or(Profile::Web)),
        Task::Bench(options) => bench::run(&options),
        Task::Agreement(options) => agreement::run(&options),
        Task::Compress(options) => compress::run(&options),
        Task::Differential(options) => differential::run(&options),
        Task::Macros(options) => macros::run(&options),
        Task::Instructions(options) => instructions::run(&options),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Verify(options) => verify::run(&options),
        Task::Filecheck { folders } => {
            let folders = folders.iter().map(|folder| folder.canonicalize()).collect::<Result<Vec<_>, _>>()?;
            shell::command("cargo run --profile quick --package mirx-core --example filecheck").args(folders).run()
        }
        Task::Tables { check } => tables::run(check),
        Task::Screenshot { arguments } => test::photograph("screenshot", &arguments),
        Task::Record { arguments } => test::photograph("record", &arguments),
    }
}

#[test]
fn the_flags_of_all_tasks_fit_together() {
    <Task as clap::CommandFactory>::command().debug_assert();
}
