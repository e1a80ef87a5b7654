//! What a function keeps of the form in which it was written.

use crate::target::{Families, Gpu};

/// The spellings that changed between LLVM releases. The default is LLVM 22's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// `%vcc` for `$vcc`, as up to LLVM 6.
    pub percent_registers: bool,
    /// `_` for `%noreg`.
    pub underscore: bool,
    /// `S_WAITCNT .Lgkmcnt_0` for `S_WAITCNT 49279`, as after LLVM 22.
    pub named_waits: bool,
    /// `INLINEASM &"", sideeffect attdialect, regdef:VGPR_32`, as after LLVM 22.
    pub named_asm_flags: bool,
}

/// What the text says of the GPU, for a function that was read from assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assembly {
    /// By a directive.
    pub declared: Option<Gpu>,
    /// By a comment, or by the prose round the code.
    pub mentioned: Option<Gpu>,
    /// Those that have its mnemonics.
    pub families: Families,
    pub is_wave64: bool,
    /// Whether XNACK is on, if the target directive says.
    pub xnack: Option<bool>,
    pub distances: Distances,
    /// Unless its descriptor switches `MEM_ORDERED` off. llc never does, so MIR has no field for it.
    pub is_memory_ordered: bool,
    /// It is called, but neither waits on entry nor returns as LLVM's calling convention has it.
    pub has_other_convention: bool,
}

/// How the jumps of assembly say where they lead. An inserted line makes a number wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distances {
    /// By labels, or by a listing's addresses.
    Named,
    /// Some by a number, each of which has been followed to its target.
    Counted,
    /// Some by a number that has not.
    Unknown,
}
