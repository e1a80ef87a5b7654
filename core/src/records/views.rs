//! Other ways to look at a run, and the grading of a lesson's task.

use serde::{Deserialize, Serialize};

use super::{Counts, RowKey, Token};

/// The result of the same passes on two GPUs, lined up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuComparison {
    pub gpus: [String; 2],
    /// How many rows differ, listed or not.
    pub differences: u32,
    /// How many instructions llvm-mc would refuse on each GPU, listed or not.
    pub refused: [u32; 2],
    /// The rows that differ or are refused, and a few round each. A long list is cut short.
    pub rows: Vec<PairedRow>,
    /// How many rows follow the last that is listed.
    pub omitted: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PairedRow {
    /// How many rows are left out just before this one.
    pub skipped: u32,
    pub differs: bool,
    pub sides: [Option<Side>; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Side {
    pub tokens: Vec<Token>,
    /// A wait's immediate, decoded.
    pub wait: Option<String>,
    pub is_inserted: bool,
    /// llvm-mc would refuse it on this GPU.
    pub is_missing: bool,
    /// What is wrong with its operands, if the GPU does have an instruction of that name.
    pub fault: Option<String>,
}

/// The control-flow graph of the passes' result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Graph {
    /// In layout order. A long list is cut short, with the edges that lead past its end.
    pub blocks: Vec<GraphBlock>,
    pub omitted: u32,
    /// With virtual registers, only the youngest operation of each kind is known to be in flight.
    pub is_approximate: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GraphBlock {
    pub row: RowKey,
    pub name: String,
    pub instructions: u32,
    /// How many loops it is in.
    pub depth: u32,
    pub is_loop_header: bool,
    pub changes: Counts,
    /// Indices into [`Graph::blocks`].
    pub successors: Vec<u32>,
    /// What may be in flight on each edge out of it: a counter, and its operations by register or opcode.
    pub in_flight: Vec<(String, Vec<String>)>,
}

/// One goal of a task, judged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mark {
    pub is_met: bool,
    /// What is asked, or what is wrong. Backquotes mark code.
    pub words: String,
}
