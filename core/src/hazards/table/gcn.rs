//! The wait states of ordinary instructions. Nearly all are those of gfx6 to gfx9, which have few interlocks.

use super::{ACO, EXEC, ISA_WAIT_STATES, M0, ROW, VCC, case, link};
use crate::hazards::Distance::{ByCase, Fixed};
use crate::hazards::File::{Any, Scalar, Vector, Vgpr};
use crate::hazards::Part::{Inputs, Operands, Results, Source, Sources, Writes};
use crate::hazards::class::*;
use crate::hazards::gpus::*;
use crate::hazards::{Hazard, Pattern};
use crate::target::Role;

pub static ROWS: &[Hazard] = &[
    // Memory.
    Hazard {
        name: "smem-clause",
        gpus: XNACK,
        producer: SMEM,
        consumer: SMEM,
        distance: Fixed(1),
        pattern: Pattern::Clause,
        source: "checkSoftClauseHazards",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "vmem-clause",
        gpus: GFX8_TO_9_XNACK,
        producer: VMEM,
        consumer: VMEM,
        distance: Fixed(1),
        pattern: Pattern::Clause,
        source: "checkSoftClauseHazards",
        ..ROW
    },
    Hazard {
        name: "valu-sgpr-smem",
        gpus: GFX6,
        producer: VALU,
        consumer: SMEM,
        shared: &[link(Writes, Inputs, Any)],
        distance: Fixed(4),
        source: "checkSMRDHazards",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "salu-sgpr-smem-buffer",
        gpus: GFX6,
        producer: SALU,
        consumer: SMEM_BUFFER,
        shared: &[link(Writes, Inputs, Any)],
        distance: Fixed(4),
        source: "checkSMRDHazards",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "valu-sgpr-vmem",
        gpus: GFX8_TO_9,
        producer: VALU,
        consumer: VMEM,
        shared: &[link(Writes, Inputs, Scalar)],
        distance: Fixed(5),
        source: "checkVMEMHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "store-data",
        gpus: GFX7_TO_9,
        producer: WIDE_STORE,
        consumer: VALU_OR_ASM,
        shared: &[link(Source(&[Role::Vdata]), Results, Vector)],
        distance: ByCase(&[case(GFX942_TO_950, ANY, ANY, [2; 4]), case(GFX7_TO_9, ANY, ANY, [1; 4])]),
        source: "checkVALUHazardsHelper",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "nsa-buffer",
        gpus: NSA_TO_VMEM_BUG,
        producer: LONG_NSA_IMAGE,
        consumer: BUFFER_WITH_ODD_OFFSET,
        distance: Fixed(1),
        source: "checkNSAtoVMEMHazard",
        ..ROW
    },
    Hazard {
        name: "atomic-denorm-mode",
        gpus: GFX10,
        producer: FP_ATOMIC,
        consumer: DENORM_MODE,
        distance: Fixed(3),
        cleared_by: VALU_OR_WAIT,
        source: "checkFPAtomicToDenormModeHazard",
        ..ROW
    },
    // Hardware registers and M0.
    Hazard {
        name: "setreg-getreg",
        gpus: GFX6_TO_9,
        producer: SETREG,
        consumer: GETREG,
        distance: Fixed(2),
        pattern: Pattern::SameHardwareRegister,
        source: "checkGetRegHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "setreg-setreg",
        gpus: GFX6_TO_9,
        producer: SETREG,
        consumer: SETREG,
        distance: ByCase(&[case(GFX6_TO_7, ANY, ANY, [1; 4]), case(GFX8_TO_9, ANY, ANY, [2; 4])]),
        pattern: Pattern::SameHardwareRegister,
        source: "checkSetRegHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "setreg-rfe",
        gpus: GFX8_TO_9,
        producer: SETREG_TRAPSTS,
        consumer: RFE,
        distance: Fixed(1),
        source: "checkRFEHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "m0-message",
        gpus: GFX8_TO_9,
        producer: SALU,
        consumer: MESSAGE_OR_GDS,
        shared: M0,
        distance: Fixed(1),
        source: "checkReadM0Hazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "m0-index",
        gpus: GFX9,
        producer: SALU,
        consumer: INDEXED_BY_M0,
        shared: M0,
        distance: Fixed(1),
        source: "checkReadM0Hazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    // Across lanes.
    Hazard {
        name: "vgpr-dpp",
        gpus: GFX6_TO_9,
        producer: ANY,
        consumer: DPP,
        shared: &[link(Writes, Inputs, Vgpr)],
        distance: Fixed(2),
        source: "checkDPPHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "exec-dpp",
        gpus: GFX6_TO_9,
        producer: VALU,
        consumer: DPP,
        shared: EXEC,
        distance: Fixed(5),
        source: "checkDPPHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "vcc-div-fmas",
        gpus: GFX6_TO_9,
        producer: VALU,
        consumer: DIV_FMAS,
        shared: VCC,
        distance: Fixed(4),
        source: "checkDivFMasHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "lane-select",
        gpus: GFX6_TO_9,
        producer: VALU,
        consumer: LANE_SELECT,
        shared: &[link(Writes, Source(&[Role::Src1]), Scalar)],
        distance: Fixed(4),
        source: "checkRWLaneHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "vgpr-readlane",
        gpus: GFX942_TO_950,
        producer: VALU,
        consumer: READLANE,
        shared: &[link(Writes, Source(&[Role::Src0]), Any)],
        distance: Fixed(1),
        source: "checkVALUHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "exec-lane",
        gpus: GFX942_TO_950,
        producer: VALU,
        consumer: LANE_ACCESS,
        shared: EXEC,
        distance: Fixed(4),
        source: "checkVALUHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "vgpr-permlane",
        gpus: GFX950,
        producer: VALU,
        consumer: PERMLANE,
        shared: &[link(Writes, Sources, Vgpr)],
        distance: Fixed(2),
        source: "checkPermlaneHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "exec-permlane",
        gpus: GFX950,
        producer: VCMPX,
        consumer: PERMLANE,
        shared: EXEC,
        distance: Fixed(4),
        source: "checkPermlaneHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    // Forwarding within the VALU.
    Hazard {
        name: "valu-sgpr-valu",
        gpus: GFX942_TO_950,
        producer: VALU,
        consumer: VALU,
        shared: &[link(Writes, Sources, Scalar)],
        distance: Fixed(2),
        source: "checkVALUHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "valu-vcc-valu",
        gpus: GFX942_TO_950,
        producer: VALU,
        consumer: VCC_READER,
        shared: VCC,
        distance: Fixed(2),
        source: "checkVALUHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "trans-forwarding",
        gpus: GFX942_TO_950,
        producer: TRANS,
        consumer: VALU_BUT_TRANS,
        shared: &[link(Results, Sources, Any)],
        distance: Fixed(1),
        source: "checkVALUHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    Hazard {
        name: "dst-sel-forwarding",
        gpus: GFX942_TO_950,
        producer: PARTIAL_WRITE,
        consumer: VALU_OR_ASM,
        shared: &[link(Results, Operands, Vector)],
        distance: Fixed(1),
        source: "checkVALUHazards",
        confirmed_by: ISA_WAIT_STATES,
        ..ROW
    },
    // Inline asm may hold an instruction that shifts its result.
    Hazard {
        name: "asm-forwarding",
        gpus: GFX942_TO_950,
        producer: INLINE_ASM,
        consumer: VALU_OR_ASM,
        shared: &[link(Writes, Operands, Any)],
        distance: Fixed(1),
        source: "checkVALUHazards",
        ..ROW
    },
];
