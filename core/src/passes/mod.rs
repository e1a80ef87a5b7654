//! LLVM's passes. Each has a `run` function and a `Reason` type, and none uses another.

pub mod delay_alu;
pub mod exec_mask;
pub mod exec_mask_post_ra;
pub mod hard_clauses;
pub mod hazard_rec;
mod instr_info;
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

impl<'a> Context<'a> {
    /// Whether the function is `optnone`, so that passes which only optimize leave it alone.
    pub fn skips_optimization(&self, function: &Function) -> bool {
        self.ir.function(&function.name).is_some_and(|function| function.has_keyword("optnone"))
    }

    /// The value of one of the function's string attributes in the IR.
    fn attribute(&self, function: &Function, key: &str) -> Option<&'a str> {
        self.ir.function(&function.name)?.attribute(key)
    }

    /// `None` for the C convention.
    fn calling_convention(&self, function: &Function) -> Option<&'a str> {
        self.ir.function(&function.name)?.calling_convention()
    }

    /// A field of `SIMachineFunctionInfo`. A `machineFunctionInfo` replaces what the attributes say, also where it
    /// leaves the field out.
    fn function_info(&self, function: &'a Function, field: &str, attribute: &str) -> Option<&'a str> {
        match function.properties.has_under("machineFunctionInfo.") {
            true => function.properties.get(field),
            false => self.attribute(function, attribute),
        }
    }

    /// The most dwords that one cluster of accesses may move.
    fn max_cluster_dwords(&self, function: &Function) -> u32 {
        const DEFAULT: u32 = 8;
        let field = "machineFunctionInfo.maxMemoryClusterDWords";
        let written = self.function_info(function, field, "amdgpu-max-memory-cluster-dwords");
        written.and_then(|dwords| dwords.trim().parse().ok()).unwrap_or(DEFAULT)
    }
}
