//! mirx in a terminal.

mod audit;
mod diagnostics;
mod diff;
mod draw;
mod expand;
mod files;
mod flags;
mod llc;
mod loops;
mod repro;
mod run;
mod share;
mod status;
mod subject;
mod test;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use mirx_core::explore::{Severity, UsageError, passes};

/// With the system's allocator, a third of a large run goes to allocating and to page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "mirx", version, about, no_binary_name = true, bin_name = "mirx")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print what llc prints
    #[command(after_help = flags::help(), override_usage = "mirx run [FLAGS] [FILE] [-o OUTPUT]")]
    Run {
        /// llc's flags, and the input. No file, or `-`, is standard input
        #[arg(value_name = "FLAGS", allow_hyphen_values = true, trailing_var_arg = true)]
        words: Vec<String>,
    },
    /// Show what the passes do to each instruction, and why
    Diff(diff::Args),
    /// Print a link that opens the same diff in the page
    Share(share::Args),
    /// Run the RUN lines of LLVM tests, with the built-in FileCheck
    Test(test::Args),
    /// Check whether the waits are enough; with -run-pass, those that the passes leave
    Audit(audit::Args),
    /// Show what one trip of each loop costs in a model, where it stalls, and what to try
    Loops(loops::Args),
    /// Shrink the input while the wait, change or finding at one line remains
    Reduce(repro::ReduceArgs),
    /// Print the input as a test for LLVM's suite, with a RUN line and CHECK lines
    Lit(repro::LitArgs),
    /// List the passes with their stages, for the benchmarks
    #[command(hide = true)]
    Passes,
    /// Print assembly with its macros, conditionals and includes expanded, as llvm-mc does
    #[command(after_help = flags::help(), override_usage = "mirx expand [FLAGS] [FILE] [-o OUTPUT]")]
    Expand {
        /// The flags, and the input. No file, or `-`, is standard input
        #[arg(value_name = "FLAGS", allow_hyphen_values = true, trailing_var_arg = true)]
        words: Vec<String>,
    },
}

/// Why a subcommand did not succeed.
pub enum Failure {
    /// Exit code 2.
    Usage(String),
    /// Exit code 1.
    Input(String),
    /// Exit code 1, for what has been said already: an error in the input, a failed test or an audit error.
    Reported,
}

impl From<UsageError> for Failure {
    fn from(error: UsageError) -> Self {
        Self::Usage(error.to_string())
    }
}

pub type Outcome = Result<(), Failure>;

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let is_llc =
        arguments.next().is_some_and(|program| Path::new(&program).file_stem().is_some_and(|name| name == "llc"));
    let words = is_llc.then(|| "run".to_owned()).into_iter().chain(arguments).collect();
    let outcome = match Cli::parse_from(flags::wrap(&Cli::command(), words)).command {
        Command::Run { words } => run::run(&words),
        Command::Diff(args) => diff::run(&args),
        Command::Share(args) => share::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Reduce(args) => repro::reduce(&args),
        Command::Lit(args) => repro::lit(&args),
        Command::Passes => list_passes(),
        Command::Audit(args) => audit::run(&args),
        Command::Loops(args) => loops::run(&args),
        Command::Expand { words } => expand::run(&words),
    };
    if let Err(Failure::Usage(message) | Failure::Input(message)) = &outcome {
        diagnostics::show(Severity::Error, message, None);
    }
    status::end();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Input(_) | Failure::Reported) => ExitCode::from(1),
        Err(Failure::Usage(_)) => ExitCode::from(2),
    }
}

fn list_passes() -> Outcome {
    files::print(|out| {
        passes().iter().try_for_each(|pass| {
            writeln!(out, "{} {}-allocation", pass.name, if pass.is_before_allocation { "before" } else { "after" })
        })
    })
}
