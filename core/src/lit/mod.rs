//! LLVM's test format: RUN lines, FileCheck, and the writing of CHECK lines.
//!
//! A RUN line is interpreted, never given to a shell. Its files live in memory, and its llc is a function.

mod command;
pub mod expected;
pub mod filecheck;
pub mod generate;
mod interpreter;
pub mod prefixes;
mod script;
pub mod test;

pub use interpreter::{Interpreter, Llc, LlcOutput, Outcome, Ran};
pub use script::{Run, Script};

/// Why a RUN line cannot be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    /// Such as `||`, or a quote that is not closed.
    Syntax(&'static str),
    Program(String),
    /// A file that is not the test, and that no RUN line has written.
    File(String),
    /// llc's flags ask for what mirx lacks, which the sentence names.
    Llc(String),
    /// It expects llc to crash, or its verifier to object.
    Verifier,
    /// The check at this line is about a directive or a comment of llc's assembly.
    Unprinted(usize),
    /// FileCheck would have an answer, but ours has none.
    Pattern,
}
