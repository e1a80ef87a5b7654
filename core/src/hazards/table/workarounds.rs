//! The hazards that `s_nop` does not mend. All but one are those of gfx10 and later.

use super::{ACO, EXEC, ROW, case, link};
use crate::hazards::Distance::{ByCase, Fixed};
use crate::hazards::File::{Any, Scalar, ScalarButVcc, Vcc, Vgpr};
use crate::hazards::Part::*;
use crate::hazards::Remedy::*;
use crate::hazards::class::*;
use crate::hazards::gpus::*;
use crate::hazards::{Hazard, Pattern, Unit};
use crate::target::{DepCtr, PhysReg};

pub static ROWS: &[Hazard] = &[
    // gfx10.1.
    Hazard {
        name: "vmem-scalar-write",
        gpus: VMEM_TO_SCALAR_WRITE,
        producer: VMEM_OR_DS,
        consumer: SCALAR,
        shared: &[link(Reads, Results, Any)],
        cleared_by: VMEM_SGPRS_READ,
        remedy: WaitAlu(&[DepCtr::VM_VSRC]),
        source: "fixVMEMtoScalarWriteHazards",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "vcmpx-permlane",
        gpus: VCMPX_PERMLANE,
        producer: VCMPX,
        consumer: PERMLANE,
        shared: EXEC,
        cleared_by: VALU_BUT_NOP,
        remedy: VMov,
        source: "fixVcmpxPermlaneHazards",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "smem-vector-write",
        gpus: SMEM_TO_VECTOR_WRITE,
        producer: SMEM,
        consumer: VALU,
        shared: &[link(Reads, ScalarResult, Any)],
        cleared_by: SMEM_SGPRS_READ,
        remedy: SMovNull,
        source: "fixSMEMtoVectorWriteHazards",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "exec-read-vcmpx",
        gpus: VCMPX_EXEC_WAR,
        producer: NOT_VALU,
        consumer: EXEC_WRITER,
        shared: &[link(Reads, Overwrites(PhysReg::EXEC), Any)],
        cleared_by: EXEC_READ,
        remedy: WaitAlu(&[DepCtr::SA_SDST]),
        source: "fixVcmpxExecWARHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "lds-branch-vmem",
        gpus: LDS_BRANCH_VMEM_WAR,
        producer: LDS_ACCESS,
        consumer: VMEM_BUT_DMA,
        pattern: Pattern::Across(BRANCH),
        cleared_by: ACCESS_OR_STORE_WAIT,
        remedy: WaitStores,
        source: "fixLdsBranchVmemWARHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "vmem-branch-lds",
        gpus: LDS_BRANCH_VMEM_WAR,
        producer: VMEM_BUT_DMA,
        consumer: LDS_ACCESS,
        pattern: Pattern::Across(BRANCH),
        cleared_by: ACCESS_OR_STORE_WAIT,
        remedy: WaitStores,
        source: "fixLdsBranchVmemWARHazard",
        confirmed_by: ACO,
        ..ROW
    },
    // Direct loads from LDS.
    Hazard {
        name: "valu-lds-direct",
        gpus: GFX11_ON,
        producer: VALU,
        consumer: LDS_DIRECT,
        shared: &[link(Operands, Results, Any)],
        distance: Fixed(15),
        unit: Unit::Valus,
        cleared_by: AWAITS_VALU,
        remedy: OwnWaitVdst,
        source: "fixLdsDirectVALUHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "vmem-lds-direct",
        gpus: GFX11,
        producer: VMEM_OR_DS,
        consumer: LDS_DIRECT,
        shared: &[link(Operands, Results, Any)],
        cleared_by: VMEM_VGPRS_READ,
        remedy: WaitAlu(&[DepCtr::VM_VSRC]),
        source: "fixLdsDirectVMEMHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "vmem-ds-direct",
        gpus: GFX12_ON,
        producer: VMEM_OR_DS,
        consumer: LDS_DIRECT,
        shared: &[link(Operands, Results, Any)],
        cleared_by: VMEM_VGPRS_READ,
        remedy: OwnWaitVsrc,
        source: "fixLdsDirectVMEMHazard",
        confirmed_by: ACO,
        ..ROW
    },
    // Results of the VALU.
    Hazard {
        name: "partial-forwarding",
        gpus: GFX11_WAVE64,
        producer: VALU,
        consumer: VALU,
        shared: &[link(Writes, Sources, Vgpr)],
        pattern: Pattern::PartialForwarding,
        cleared_by: VGPRS_WRITTEN,
        remedy: WaitAlu(&[DepCtr::VA_VDST]),
        source: "fixVALUPartialForwardingHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "trans-use",
        gpus: VALU_TRANS_USE,
        producer: TRANS,
        consumer: VALU,
        shared: &[link(Writes, Sources, Vgpr)],
        distance: Fixed(6),
        unit: Unit::Valus,
        pattern: Pattern::FewerTranscendentals(2),
        cleared_by: VGPRS_WRITTEN,
        remedy: WaitAlu(&[DepCtr::VA_VDST]),
        source: "fixVALUTransUseHazard",
        confirmed_by: ACO,
    },
    Hazard {
        name: "trans-coexecution",
        gpus: GFX125X,
        producer: TRANS,
        consumer: VALU_BUT_TRANS,
        shared: &[link(Destination, Sources, Any), link(Sources, Destination, Any)],
        distance: Fixed(1),
        unit: Unit::Valus,
        remedy: VNop,
        source: "fixVALUTransCoexecutionHazards",
        ..ROW
    },
    Hazard {
        name: "wmma-wmma",
        gpus: GFX11_ON,
        producer: WMMA,
        consumer: WMMA,
        shared: &[link(Destination, Factors, Any)],
        distance: Fixed(1),
        unit: Unit::Valus,
        remedy: VNop,
        source: "fixWMMAHazards",
        ..ROW
    },
    Hazard {
        name: "wmma-coexecution-wmma",
        gpus: GFX125X,
        producer: XDL_WMMA,
        consumer: XDL_WMMA,
        shared: &[link(Destination, Factors, Any)],
        distance: ByCase(&[
            case(GFX125X, DENSE_8_PASS, ANY, [5; 4]),
            case(GFX125X, DENSE_16_PASS, ANY, [9; 4]),
            case(GFX125X, SPARSE_8_PASS, ANY, [3; 4]),
            case(GFX125X, SPARSE_16_PASS, ANY, [5; 4]),
        ]),
        unit: Unit::Valus,
        remedy: VNop,
        source: "checkWMMACoexecutionHazards",
        ..ROW
    },
    Hazard {
        name: "wmma-coexecution-valu",
        gpus: GFX125X,
        producer: XDL_WMMA,
        consumer: COEXECUTING_VALU,
        shared: &[
            link(Destination, Sources, Any),
            link(Destination, Destination, Any),
            link(Factors, Destination, Any),
        ],
        distance: ByCase(&[
            case(GFX125X, DENSE_8_PASS, ANY, [4; 4]),
            case(GFX125X, DENSE_16_PASS, ANY, [8; 4]),
            case(GFX125X, SPARSE_8_PASS, ANY, [2; 4]),
            case(GFX125X, SPARSE_16_PASS, ANY, [4; 4]),
        ]),
        unit: Unit::Valus,
        remedy: VNop,
        source: "checkWMMACoexecutionHazards",
        ..ROW
    },
    Hazard {
        name: "shift64-amount",
        gpus: GFX90A,
        consumer: SHIFT64_BY_LAST_VGPR,
        pattern: Pattern::Alone,
        remedy: MoveShiftAmount,
        source: "fixShift64HighRegBug",
        ..ROW
    },
    // A lane mask that is overwritten. The wait protects whatever reads the new value.
    Hazard {
        name: "mask-salu-write",
        gpus: GFX11_WAVE64,
        producer: MASK_READER,
        consumer: SALU,
        shared: &[link(LaneMask, MaskResult, Any)],
        pattern: Pattern::NotRewritten,
        remedy: WaitAluAfter(DepCtr::SA_SDST),
        source: "fixVALUMaskWriteHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "mask-valu-write",
        gpus: GFX11_WAVE64,
        producer: MASK_READER,
        consumer: VALU,
        shared: &[link(LaneMask, MaskResult, ScalarButVcc)],
        pattern: Pattern::NotRewritten,
        remedy: WaitAluAfter(DepCtr::VA_SDST),
        source: "fixVALUMaskWriteHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "mask-vcc-write",
        gpus: GFX11_WAVE64,
        producer: MASK_READER,
        consumer: VALU,
        shared: &[link(LaneMask, MaskResult, Vcc)],
        pattern: Pattern::NotRewritten,
        remedy: WaitAluAfter(DepCtr::VA_VCC),
        source: "fixVALUMaskWriteHazard",
        confirmed_by: ACO,
        ..ROW
    },
    Hazard {
        name: "export-priority",
        gpus: EXPORT_PRIORITY,
        consumer: EXPORT,
        pattern: Pattern::Alone,
        remedy: ExportPriority,
        source: "fixRequiredExportPriority",
        ..ROW
    },
    // gfx12.5.
    Hazard {
        name: "getreg-idle",
        gpus: GFX125X,
        consumer: GETREG_STATUS,
        pattern: Pattern::Alone,
        remedy: WaitIdle,
        source: "fixGetRegWaitIdle",
        ..ROW
    },
    Hazard {
        name: "async-barrier-arrive",
        gpus: GFX125X,
        consumer: ASYNC_BARRIER_ARRIVE,
        pattern: Pattern::Alone,
        remedy: WaitAluAround(DepCtr::VM_VSRC),
        source: "fixDsAtomicAsyncBarrierArriveB64",
        ..ROW
    },
    Hazard {
        name: "scratch-base-lo",
        gpus: GFX125X,
        producer: ANY,
        consumer: SCRATCH_BASE_LO_READER,
        shared: &[link(Writes, NeedsSgpr(102), Any)],
        distance: Fixed(10),
        unit: Unit::SgprWrites,
        cleared_by: SGPRS_WRITTEN,
        remedy: WaitAlu(&[DepCtr::SA_SDST, DepCtr::VA_SDST]),
        source: "fixScratchBaseForwardingHazard",
        ..ROW
    },
    Hazard {
        name: "scratch-base-hi",
        gpus: GFX125X,
        producer: ANY,
        consumer: SCRATCH_BASE_HI_READER,
        shared: &[link(Writes, NeedsSgpr(103), Any)],
        distance: Fixed(10),
        unit: Unit::SgprWrites,
        cleared_by: SGPRS_WRITTEN,
        remedy: WaitAlu(&[DepCtr::SA_SDST, DepCtr::VA_SDST]),
        source: "fixScratchBaseForwardingHazard",
        ..ROW
    },
    Hazard {
        name: "setreg-mode",
        gpus: GFX125X,
        consumer: SETREG_MODE,
        distance: Fixed(2),
        pattern: Pattern::Alone,
        unit: Unit::Valus,
        remedy: VNop,
        source: "fixSetRegMode",
        ..ROW
    },
    SALU_SGPR_READ,
    VALU_SGPR_READ,
    VALU_VCC_READ,
];

// Scalar registers on gfx12.0, which have a pass of their own.

pub const SALU_SGPR_READ: Hazard = Hazard {
    name: "salu-sgpr-read",
    gpus: GFX120X,
    producer: SALU,
    consumer: ALU,
    shared: &[link(Writes, Reads, Scalar)],
    pattern: Pattern::AfterValuRead,
    cleared_by: SALU_WRITES_DONE,
    remedy: WaitAlu(&[DepCtr::SA_SDST]),
    source: "AMDGPUWaitSGPRHazards",
    confirmed_by: ACO,
    ..ROW
};

pub const VALU_SGPR_READ: Hazard = Hazard {
    name: "valu-sgpr-read",
    gpus: GFX120X,
    producer: VALU,
    consumer: VALU,
    shared: &[link(Writes, Reads, ScalarButVcc)],
    pattern: Pattern::AfterValuRead,
    cleared_by: VALU_WRITES_DONE,
    remedy: WaitAlu(&[DepCtr::VA_SDST]),
    source: "AMDGPUWaitSGPRHazards",
    confirmed_by: ACO,
    ..ROW
};

pub const VALU_VCC_READ: Hazard = Hazard {
    name: "valu-vcc-read",
    gpus: GFX120X,
    producer: VALU,
    consumer: VALU,
    shared: &[link(Writes, Reads, Vcc)],
    pattern: Pattern::AfterValuRead,
    cleared_by: VCC_WRITES_DONE,
    remedy: WaitAlu(&[DepCtr::VA_VCC]),
    source: "AMDGPUWaitSGPRHazards",
    confirmed_by: ACO,
    ..ROW
};
