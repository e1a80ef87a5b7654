//! The hazards that llc 22's hazard passes do not mend. Its wait pass mends the first two of expert scheduling mode.

use super::{EXEC, ISA_WAIT_STATES, ROW, VCC, link};
use crate::hazards::Distance::Fixed;
use crate::hazards::File::{Vector, Vgpr};
use crate::hazards::Part::{Operands, Results, Source, Sources};
use crate::hazards::Remedy::WaitAlu;
use crate::hazards::class::*;
use crate::hazards::gpus::*;
use crate::hazards::{Hazard, Pattern};
use crate::target::{DepCtr, Role};

pub static ROWS: &[Hazard] = &[
    // Of instructions and operands that LLVM does not generate.
    Hazard {
        name: "vcc-vccz",
        gpus: GFX6_TO_9,
        producer: VALU,
        consumer: VCCZ_READER,
        shared: VCC,
        distance: Fixed(5),
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "exec-execz",
        gpus: GFX6_TO_9,
        producer: VALU,
        consumer: EXECZ_READER,
        shared: EXEC,
        distance: Fixed(5),
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "vskip-getreg",
        gpus: GFX6_TO_9,
        producer: SETVSKIP,
        consumer: GETREG_MODE,
        distance: Fixed(2),
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "vskip-vector",
        gpus: GFX6_TO_9,
        producer: SETS_VSKIP,
        consumer: VECTOR,
        distance: Fixed(2),
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "soffset-store-data",
        gpus: GFX942_TO_950,
        producer: WIDE_STORE_WITH_SOFFSET,
        consumer: VALU,
        shared: &[link(Source(&[Role::Vdata]), Results, Vector)],
        distance: Fixed(1),
        confirmed_by: "LLVM's pull request 197267",
        ..ROW
    },
    // Each distance is as much as the counter holds.
    Hazard {
        name: "expert-valu-memory",
        gpus: GFX12_ON,
        producer: VALU_BUT_DMA,
        consumer: VMEM_DS_OR_EXPORT,
        shared: &[link(Results, Operands, Vgpr)],
        pattern: Pattern::ExpertMode,
        distance: Fixed(15),
        remedy: WaitAlu(&[DepCtr::VA_VDST]),
        source: "SIInsertWaitcnts",
        ..ROW
    },
    Hazard {
        name: "expert-memory-write",
        gpus: GFX12_ON,
        producer: VMEM_OR_DS,
        consumer: VECTOR,
        shared: &[link(Sources, Results, Vgpr)],
        pattern: Pattern::ExpertMode,
        distance: Fixed(7),
        remedy: WaitAlu(&[DepCtr::VM_VSRC]),
        source: "SIInsertWaitcnts",
        ..ROW
    },
    Hazard {
        name: "expert-valu-load",
        gpus: GFX12_ON,
        producer: VALU_BUT_DMA,
        consumer: VMEM_OR_DS,
        shared: &[link(Sources, Results, Vgpr)],
        pattern: Pattern::ExpertMode,
        distance: Fixed(15),
        remedy: WaitAlu(&[DepCtr::VA_VDST]),
        confirmed_by: "LLVM's pull request 201619",
        ..ROW
    },
];
