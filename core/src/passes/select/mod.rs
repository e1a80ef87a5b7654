//! Compiles a subset of LLVM IR to MIR, as llc 20 does up to `finalize-isel`.
//!
//! Three stages rewrite the IR, and keep each instruction's id. The fourth selects instructions.
//!
//! | Module | Job | In LLVM |
//! |---|---|---|
//! | [`atomics`] | Replaces the atomics that the GPU lacks | `AtomicExpandPass.cpp`, `InferAddressSpaces.cpp` |
//! | [`early_cse`] | Folds, shares and sinks what that leaves | `EarlyCSE.cpp`, `Sink.cpp` |
//! | [`flow`] | Turns branches into operations on the lane mask | `StructurizeCFG.cpp`, `SIAnnotateControlFlow.cpp` |
//! | [`machine`] | Selects instructions | `SelectionDAGISel.cpp`, `SIISelLowering.cpp` |

mod atomics;
mod early_cse;
mod flow;
mod graph;
mod llc20;
mod machine;
mod simplify;
#[cfg(test)]
mod tests;

pub use machine::{Purpose, fields, select};

use crate::ir::{BlockId, Diagnostic, Span};
use crate::llvm_ir::{Function, Nodes, Value, ValueId};
use crate::target::{Feature, Subtarget};

/// The stages that rewrite the IR, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Atomics,
    EarlyCse,
    Flow,
}

/// Why an atomic becomes a loop round a compare-and-swap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    /// The GPU's atomics have 32 or 64 bits.
    Width,
    Operation,
    /// The memory may be across PCIe, which has no minimum or maximum.
    Bus,
}

/// Why a stage changed an instruction. The instructions that were made for it name it as their origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The flat address was cast from a known address space.
    KnownSpace,
    /// It changes nothing and releases nothing, so it is a load.
    Idempotent,
    /// It changes nothing but must release, so it adds 0, which PCIe can do.
    AddsZero,
    /// A narrow `and`, `or` or `xor` is done on its whole word.
    Widened,
    SwapLoop(Lack),
    NarrowSwap,
    /// A flat address may be in scratch memory, where this atomic does not work.
    MayBePrivate,

    Equals(Value),
    Unused,
    Unreachable,
    /// A store of the value that was just loaded from there.
    WritesBack,
    ConstantBranch,
    EmptyBlock,
    Sunk(BlockId),

    OneReturn,
    Cases,
    /// A branch that now leads through a new block, where all its lanes meet.
    Rerouted,
    /// A value on its way through such a block.
    Carried,
    /// Which lanes go on to this block.
    Steers(BlockId),
    Negated,
    /// A value that leaves a loop or a branch.
    Escapes,
    Uniform,
    If,
    Else,
    Break,
    Loop,
    Rejoin,
}

pub type Log = Vec<(ValueId, Reason)>;

fn error(line: u32, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Span::line(line), message)
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Atomics, Self::EarlyCse, Self::Flow];

    /// The llc pass that does most of its work.
    pub fn name(self) -> &'static str {
        match self {
            Self::Atomics => "atomic-expand",
            Self::EarlyCse => "early-cse",
            Self::Flow => "structurizecfg",
        }
    }

    /// `nodes` takes any new metadata. Each stage needs those before it.
    pub fn run(self, function: &mut Function, nodes: &mut Nodes, subtarget: &Subtarget) -> Result<Log, Diagnostic> {
        let mut log = Log::new();
        match self {
            Self::Atomics if subtarget.has(Feature::Gfx1250Insts) => {
                let message =
                    format!("LLVM IR is compiled as by llc 20, which lacks {}; start from MIR", subtarget.gpu());
                return Err(error(function.line, message));
            }
            Self::Atomics => graph::verify(function).map(|()| atomics::run(function, nodes, &mut log))?,
            Self::EarlyCse => early_cse::run(function, nodes, &mut log),
            Self::Flow => flow::run(function, nodes, subtarget, &mut log)?,
        }
        Ok(log)
    }
}
