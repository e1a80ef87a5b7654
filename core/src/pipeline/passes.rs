//! The passes that mirx has, in the order of llc's pipeline. Nothing else lists them.

use super::descriptor::{Descriptor, Engine, Trait};
use super::wait_caveats;
use crate::explain;
use crate::ir::Function;
use crate::passes::{
    delay_alu, exec_mask, exec_mask_post_ra, hard_clauses, hazard_rec, late_branch, legalizer, mode_register, peephole,
    scheduler, sgpr_hazards, vgpr_encoding,
};
use crate::target::{Opcode, op};

static PASSES: &[Descriptor] = &[
    Descriptor {
        name: "machine-scheduler",
        banners: ["MachineSchedulerPass", "Machine Instruction Scheduler"],
        llvm_file: "GCNSchedStrategy.cpp",
        title: "Orders instructions for latency and register pressure",
        is_before_allocation: true,
        suits: |function, _| function.has_virtual_registers(),
        follows: &[],
        traits: &[Trait::Reorders],
        on_mir: &Engine { run: scheduler::run, explain: explain::schedule::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "si-optimize-exec-masking-pre-ra",
        banners: ["SIOptimizeExecMaskingPreRAPass", "SI optimize exec mask operations pre-RA"],
        llvm_file: "SIOptimizeExecMaskingPreRA.cpp",
        title: "Folds and removes code that masks lanes",
        is_before_allocation: true,
        suits: |function, _| function.has_virtual_registers(),
        follows: &["amdgpu-pre-ra-optimizations", "si-wqm"],
        traits: &[],
        on_mir: &Engine { run: exec_mask::run, explain: explain::exec_mask::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "si-optimize-exec-masking",
        banners: ["SIOptimizeExecMaskingPass", "SI optimize exec mask operations"],
        llvm_file: "SIOptimizeExecMasking.cpp",
        title: "Fuses the code that masks lanes into saveexec and v_cmpx",
        is_before_allocation: false,
        suits: |function, _| !function.has_virtual_registers() && exec_mask_post_ra::is_due(function),
        follows: &["si-form-memory-clauses", "greedy", "machine-cp", "machinelicm", "si-fix-vgpr-copies"],
        traits: &[],
        on_mir: &Engine { run: exec_mask_post_ra::run, explain: explain::exec_mask_post_ra::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "postmisched",
        banners: ["PostMachineSchedulerPass", "PostRA Machine Instruction Scheduler"],
        llvm_file: "GCNSchedStrategy.cpp",
        title: "Orders instructions again, for latency, hazards and dual issue",
        is_before_allocation: false,
        // Nothing in a function shows whether it has been scheduled.
        suits: |_, _| false,
        follows: &[
            "postra-machine-sink",
            "prologepilog",
            "machine-latecleanup",
            "branch-folder",
            "tailduplication",
            "postrapseudos",
            "si-shrink-instructions",
            "si-post-ra-bundler",
        ],
        traits: &[Trait::Reorders],
        on_mir: &Engine { run: scheduler::post_ra::run, explain: explain::schedule_post_ra::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "si-memory-legalizer",
        banners: ["SIMemoryLegalizerPass", "SI Memory Legalizer"],
        llvm_file: "SIMemoryLegalizer.cpp",
        title: "Turns fences and atomic orderings into waits and cache operations",
        is_before_allocation: false,
        suits: has_orderings_to_legalize,
        follows: &["block-placement", "gcn-create-vopd"],
        traits: &[Trait::FollowsSelection, Trait::LowersFences],
        on_mir: &Engine { run: legalizer::run, explain: explain::legalizer::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "si-insert-waitcnts",
        banners: ["SIInsertWaitcntsPass", "SI insert wait instructions"],
        llvm_file: "SIInsertWaitcnts.cpp",
        title: "Waits for results that are still in flight",
        is_before_allocation: false,
        suits: |function, previews| previews || !function.has_virtual_registers(),
        follows: &[],
        traits: &[Trait::FollowsSelection, Trait::PlacesWaits],
        on_mir: &Engine { run: wait_caveats::run_on_mir, explain: explain::waits::explain },
        on_assembly: Some((
            "Recompute waits, and compare them with those written",
            &Engine { run: wait_caveats::run_on_assembly, explain: explain::waits::explain },
        )),
    },
    Descriptor {
        name: "si-mode-register",
        banners: ["SIModeRegisterPass", "Insert required mode register values"],
        llvm_file: "SIModeRegister.cpp",
        title: "Sets the rounding mode that instructions need",
        is_before_allocation: false,
        suits: |function, _| !function.has_virtual_registers(),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: mode_register::run, explain: explain::mode_register::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "si-insert-hard-clauses",
        banners: ["SIInsertHardClausesPass", "SI Insert Hard Clauses"],
        llvm_file: "SIInsertHardClauses.cpp",
        title: "Marks runs of like memory instructions as clauses",
        is_before_allocation: false,
        suits: |function, _| is_allocated_without(function, op::S_CLAUSE),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: hard_clauses::run, explain: explain::hard_clauses::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "si-late-branch-lowering",
        banners: ["SILateBranchLoweringPass", "SI Final Branch Preparation"],
        llvm_file: "SILateBranchLowering.cpp",
        title: "Lowers early exits, chain calls and returns to an epilog",
        is_before_allocation: false,
        suits: |function, _| !function.has_virtual_registers(),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: late_branch::run, explain: explain::late_branch::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "si-pre-emit-peephole",
        banners: ["SIPreEmitPeepholePass", "SI peephole optimizations"],
        llvm_file: "SIPreEmitPeephole.cpp",
        title: "Removes and simplifies branches, and makes other last clean-ups",
        is_before_allocation: false,
        suits: |function, _| !function.has_virtual_registers(),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: peephole::run, explain: explain::peephole::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "post-RA-hazard-rec",
        banners: ["PostRAHazardRecognizerPass", "Post RA hazard recognizer"],
        llvm_file: "GCNHazardRecognizer.cpp",
        title: "Keeps apart instructions that the hardware does not",
        is_before_allocation: false,
        suits: |function, _| !function.has_virtual_registers(),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: hazard_rec::run, explain: explain::hazards::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "amdgpu-wait-sgpr-hazards",
        banners: ["AMDGPUWaitSGPRHazardsPass", "AMDGPU Insert waits for SGPR read hazards"],
        llvm_file: "AMDGPUWaitSGPRHazards.cpp",
        title: "Waits for writes of SGPRs that the VALU has read",
        is_before_allocation: false,
        suits: |function, _| !function.has_virtual_registers(),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: sgpr_hazards::run, explain: explain::hazards::sgpr::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "amdgpu-lower-vgpr-encoding",
        banners: ["AMDGPULowerVGPREncodingPass", "AMDGPU Lower VGPR Encoding"],
        llvm_file: "AMDGPULowerVGPREncoding.cpp",
        title: "Supplies the high bits of VGPRs above 255",
        is_before_allocation: false,
        suits: |function, _| is_allocated_without(function, op::S_SET_VGPR_MSB),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: vgpr_encoding::run, explain: explain::vgpr_encoding::explain },
        on_assembly: None,
    },
    Descriptor {
        name: "amdgpu-insert-delay-alu",
        banners: ["AMDGPUInsertDelayAluPass", "AMDGPU Insert Delay ALU"],
        llvm_file: "AMDGPUInsertDelayAlu.cpp",
        title: "Tells the hardware which ALU results are not yet ready",
        is_before_allocation: false,
        suits: |function, _| is_allocated_without(function, op::S_DELAY_ALU),
        follows: &[],
        traits: &[],
        on_mir: &Engine { run: delay_alu::run, explain: explain::delay_alu::explain },
        on_assembly: None,
    },
];

/// An atomic keeps its ordering once it is legalized, so only waits show that this has happened.
fn has_orderings_to_legalize(function: &Function, _: bool) -> bool {
    let insts = || function.all_insts().map(|id| &function[id]);
    let has_waits = insts().any(|inst| inst.opcode.is_soft_wait() || inst.opcode == op::S_WAITCNT);
    let has_atomics = insts().flat_map(|inst| &inst.memory).any(|memory| memory.ordering.is_some());
    insts().any(|inst| inst.opcode == op::ATOMIC_FENCE) || (has_atomics && !has_waits)
}

/// For a pass that would insert its `opcode` a second time.
fn is_allocated_without(function: &Function, opcode: Opcode) -> bool {
    !function.has_virtual_registers() && function.all_insts().all(|id| function[id].opcode != opcode)
}

/// A row of the table. Passes compare in the order of llc's pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pass(usize);

impl std::ops::Deref for Pass {
    type Target = Descriptor;

    fn deref(&self) -> &Descriptor {
        &PASSES[self.0]
    }
}

impl Pass {
    /// Those of the first release. Links and drafts that do not say were made with these, and no others run unasked.
    pub const FIRST: [&str; 4] =
        ["machine-scheduler", "si-optimize-exec-masking-pre-ra", "si-memory-legalizer", "si-insert-waitcnts"];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..PASSES.len()).map(Self)
    }

    /// From the legalizer on, mirx has each pass of llc's that changes instructions, but for branch relaxation.
    pub fn last_stages() -> impl Iterator<Item = Self> {
        Self::all().skip_while(|pass| !pass.has(Trait::LowersFences))
    }

    /// What llc runs after this pass and before `later`, and mirx lacks.
    pub fn lacking_until(self, later: Self) -> Vec<&'static str> {
        let between = Self::all().filter(|&pass| self < pass && pass <= later);
        between.flat_map(|pass| PASSES[pass.0].follows).copied().collect()
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// The pass that a log means, whichever way it names it.
    pub fn in_log(name: &str) -> Option<Self> {
        Self::all().find(|pass| pass.name == name || pass.banners.contains(&name))
    }

    /// The error lists the known passes.
    pub fn named(name: &str) -> Result<Self, String> {
        Self::all().find(|pass| pass.name == name).ok_or_else(|| {
            let known: Vec<_> = Self::all().map(Self::name).collect();
            format!("unknown pass `{name}`; the known passes are {} and none", known.join(", "))
        })
    }
}

/// How well a pass, or a stage of selection, agrees with llc, as a phrase.
pub fn agreement(name: &str) -> Option<String> {
    let mut rows = include_str!("agreement.tsv").lines().filter_map(|row| row.split_once('\t'));
    rows.find(|&(known, _)| known == name).map(|(_, figure)| figure.to_owned())
}

/// The id of a pass's `count`th run.
pub fn numbered(name: &str, count: usize) -> String {
    if count == 1 { name.to_owned() } else { format!("{name}#{count}") }
}

pub fn unnumbered(id: &str) -> &str {
    id.split('#').next().unwrap_or(id)
}
