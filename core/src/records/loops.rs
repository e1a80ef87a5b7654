//! What loops cost in the model of time, which `docs/loops.md` describes.

use serde::{Deserialize, Serialize};

use super::{Diagnostic, RowRef, Text};

/// The cycles that the model of time assumes. The defaults are round figures, not measurements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Latencies {
    /// For a plain instruction to issue: one cycle of LLVM's machine model. `None` is 4 before gfx10, and 1 from then on.
    pub issue: Option<u16>,
    /// From the issue of a global, buffer, image or scratch access to its end.
    pub vector_memory: u16,
    /// The same for a scalar load.
    pub scalar_memory: u16,
    /// The same for an access to LDS.
    pub lds: u16,
}

impl Default for Latencies {
    fn default() -> Self {
        Self { issue: None, vector_memory: 400, scalar_memory: 80, lds: 40 }
    }
}

/// The loops of every function of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileLoops {
    /// In the order of the text. One with an error is left out.
    pub functions: Vec<FunctionLoops>,
    /// Those of reading and of the passes.
    pub diagnostics: Vec<Diagnostic>,
}

/// One function's resources and loops.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionLoops {
    /// The function's name.
    pub name: String,
    /// The GPU that it was timed for.
    pub gpu: String,
    /// What [`Latencies::issue`] came to.
    pub issue: u16,
    /// `None` while it has virtual registers.
    pub resources: Option<Resources>,
    /// Costliest first.
    pub loops: Vec<Loop>,
    /// Whether all of its code was read, and each of its loops timed.
    pub complete: bool,
    /// Sentences on what the figures rest on, or leave out.
    pub notes: Vec<String>,
}

/// What a function takes of a compute unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resources {
    /// Up to the highest that its instructions name.
    pub vgprs: u32,
    /// The same.
    pub agprs: u32,
    /// The same, without `vcc` and its like.
    pub sgprs: u32,
    /// Of each work-group, without what is added at launch. `None` if the text does not say.
    pub lds_bytes: Option<u32>,
    /// The most waves that fit on one SIMD.
    pub occupancy: u32,
    /// What the GPU allows.
    pub max_occupancy: u32,
    /// What keeps it below that: `LDS`, `VGPRs`, `SGPRs` or `the work-group size`.
    pub limited_by: Option<String>,
}

/// Prints as `108 VGPRs, 14 SGPRs, 32768 bytes of LDS. Occupancy: 2 of 8 waves for each SIMD, limited by LDS.`
impl std::fmt::Display for Resources {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} VGPRs, ", self.vgprs)?;
        if self.agprs > 0 {
            write!(out, "{} AGPRs, ", self.agprs)?;
        }
        write!(out, "{} SGPRs, ", self.sgprs)?;
        match self.lds_bytes {
            Some(bytes) => write!(out, "{bytes} bytes of LDS. Occupancy: ")?,
            None => write!(out, "LDS not stated. Occupancy: at most ")?,
        }
        write!(out, "{} of {} waves for each SIMD", self.occupancy, self.max_occupancy)?;
        self.limited_by.iter().try_for_each(|limit| write!(out, ", limited by {limit}"))?;
        write!(out, ".")
    }
}

/// One trip of a loop in the steady state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loop {
    /// The label that it starts at, with the source line of its branch back.
    pub header: RowRef,
    /// For one trip, in which each inner loop runs once.
    pub cycles: u64,
    /// Where those cycles go, in a fixed order. Each is rounded, and may be 0.
    pub time: Vec<Share>,
    /// How many instructions of each kind it runs, most first.
    pub mix: Vec<Share>,
    /// Its waits and nops, and any other instruction that stalls for memory. Longest stall first.
    pub waits: Vec<LoopWait>,
    /// Sentences on what the trip leaves out.
    pub notes: Vec<String>,
}

/// A part of a total.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Share {
    /// What it is of.
    pub name: String,
    /// In cycles or in instructions.
    pub amount: u64,
}

/// A place in a [`Loop`] where the wave may stand still.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoopWait {
    /// The instruction. One that a pass inserted has the line that it came from.
    pub row: RowRef,
    /// Its mnemonic, with what it waits for.
    pub text: String,
    /// In cycles for each trip.
    pub stall: u64,
    /// Why it is there.
    pub cause: Text,
    /// What to try in the source code, if that can remove the cause.
    pub advice: Option<Text>,
}
