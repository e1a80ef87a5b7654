//! LLVM's passes. Each has a `run` function and a `Reason` type, and none uses another.

pub mod delay_alu;
pub mod exec_mask;
pub mod exec_mask_post_ra;
pub mod hard_clauses;
pub mod hazard_rec;
pub mod late_branch;
pub mod legalizer;
pub mod mode_register;
pub mod peephole;
pub mod scheduler;
pub mod select;
pub mod sgpr_hazards;
pub mod vgpr_encoding;
pub mod waitcnt;

use crate::ir::Function;
use crate::llvm_ir::Facts;
use crate::target::Subtarget;

/// What a pass knows besides the function that it edits.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub subtarget: &'a Subtarget,
    /// The embedded IR module; empty if there is none.
    pub ir: &'a Facts,
    /// Treat each virtual register as a physical register of its own when placing waits.
    pub preview_virtual: bool,
    /// Use the alias information that llc's whole pipeline has and `-run-pass` lacks.
    pub alias_info: bool,
    /// llc's `-amdgpu-expert-scheduling-mode`, which overrides the attribute of that name.
    pub expert_scheduling: Option<bool>,
}

impl Context<'_> {
    /// Whether the function is `optnone`, so that passes which only optimize leave it alone.
    pub fn skips_optimization(&self, function: &Function) -> bool {
        self.ir.function(&function.name).is_some_and(|function| function.has_keyword("optnone"))
    }
}
