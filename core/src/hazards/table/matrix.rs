//! The wait states of the matrix units of gfx908 to gfx950. An MFMA computes D = A × B + C, where C is `src2`.
//!
//! Four numbers in brackets are for a producer of 2, 4, 8 and 16 passes.

use super::{EXEC, ISA_MATRIX, ROW, case, link, only};
use crate::hazards::Distance::{ByCase, Fixed};
use crate::hazards::File::{Agpr, Any, Vector, Vgpr};
use crate::hazards::Part::{Results, Source, Sources, SourcesBut, UnequalResult, Writes};
use crate::hazards::When::{OtherOpcode, SameTuple};
use crate::hazards::class::*;
use crate::hazards::gpus::*;
use crate::hazards::{Case, Hazard, Part, Pattern};
use crate::target::Role;

const SRC_C: Part = Source(&[Role::Src2]);
const SRC_A_OR_B: Part = SourcesBut(Role::Src2);

pub static ROWS: &[Hazard] = &[
    // gfx908, whose MFMAs accumulate in AGPRs alone.
    Hazard {
        name: "exec-mai",
        gpus: GFX908,
        producer: VALU_OR_ASM,
        consumer: MFMA_OR_ACC_WRITE,
        shared: EXEC,
        distance: Fixed(4),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "vgpr-mai",
        gpus: GFX908,
        producer: VALU_OR_ASM,
        consumer: MFMA_OR_ACC_WRITE,
        shared: &[link(Writes, Sources, Vgpr)],
        distance: Fixed(2),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "mfma-agpr-src-c",
        gpus: GFX908,
        producer: MFMA,
        consumer: MFMA,
        shared: &[link(UnequalResult, SRC_C, Agpr)],
        distance: Fixed(2),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "mfma-agpr-src-ab",
        gpus: GFX908,
        producer: MFMA,
        consumer: MFMA,
        shared: &[link(Results, SRC_A_OR_B, Agpr)],
        distance: Fixed(4),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "mfma-acc-read",
        gpus: GFX908,
        producer: MFMA,
        consumer: ACC_READ,
        shared: &[link(Results, Sources, Agpr)],
        distance: ByCase(&[case(GFX908, MFMA, ACC_READ, [4, 18, 10, 18])]),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "mfma-acc-write",
        gpus: GFX908,
        producer: MFMA,
        consumer: ACC_WRITE,
        shared: &[link(Results, Results, Agpr)],
        distance: ByCase(&[case(GFX908, MFMA, ACC_WRITE, [1, 15, 7, 15])]),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "src-c-acc-write",
        gpus: GFX908,
        producer: MFMA,
        consumer: ACC_WRITE,
        shared: &[link(SRC_C, Results, Agpr)],
        distance: ByCase(&[case(GFX908, MFMA, ACC_WRITE, [0, 13, 5, 13])]),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "acc-write-src-c",
        gpus: GFX908,
        producer: ACC_WRITE,
        consumer: MFMA,
        shared: &[link(Results, SRC_C, Agpr)],
        distance: Fixed(1),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "acc-write-src-ab",
        gpus: GFX908,
        producer: ACC_WRITE,
        consumer: MFMA,
        shared: &[link(Results, SRC_A_OR_B, Agpr)],
        distance: Fixed(3),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "acc-write-acc-move",
        gpus: GFX908,
        producer: ACC_WRITE,
        consumer: ACC_MOVE,
        shared: &[link(Results, Sources, Agpr), link(Results, Results, Agpr)],
        distance: Fixed(3),
        source: "checkMAIHazards908",
        ..ROW
    },
    Hazard {
        name: "acc-read-memory",
        gpus: GFX908,
        producer: ACC_READ,
        consumer: VMEM_OR_DS,
        shared: &[link(Writes, Sources, Vgpr)],
        distance: Fixed(2),
        source: "checkMAILdStHazards",
        ..ROW
    },
    Hazard {
        name: "valu-acc-move-memory",
        gpus: GFX908,
        producer: VALU_BUT_MAI,
        consumer: VMEM_OR_DS,
        shared: &[link(Writes, Sources, Vgpr)],
        distance: Fixed(2),
        pattern: Pattern::Across(ACC_MOVE),
        source: "checkMAILdStHazards",
        ..ROW
    },
    // From gfx90a on: before an MFMA.
    Hazard {
        name: "exec-mfma",
        gpus: GFX90A_TO_950,
        producer: VALU_BUT_MFMA,
        consumer: MFMA,
        shared: EXEC,
        distance: Fixed(4),
        source: "checkMAIHazards90A",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    Hazard {
        name: "valu-mfma",
        gpus: GFX90A_TO_950,
        producer: VALU_BUT_MFMA_OR_DOT,
        consumer: MFMA,
        shared: &[link(Writes, Sources, Any)],
        distance: Fixed(2),
        source: "checkMAIHazards90A",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    Hazard {
        name: "mfma-src-c",
        gpus: GFX90A_TO_950,
        producer: MFMA,
        consumer: MFMA,
        shared: &[link(Results, SRC_C, Vector)],
        distance: ByCase(RESULT_TO_SRC_C),
        source: "checkMAIHazards90A",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    Hazard {
        name: "mfma-src-ab",
        gpus: GFX90A_TO_950,
        producer: MFMA,
        consumer: MFMA,
        shared: &[link(Results, SRC_A_OR_B, Vector)],
        distance: ByCase(RESULT_TO_SRC_A_OR_B),
        source: "checkMAIHazards90A",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    // After an MFMA.
    Hazard {
        name: "mfma-read",
        gpus: GFX90A_TO_950,
        producer: MFMA,
        consumer: VECTOR_BUT_MFMA,
        shared: &[link(Results, Sources, Vector)],
        distance: ByCase(RESULT_TO_READ),
        source: "checkMAIVALUHazards",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    Hazard {
        name: "mfma-write",
        gpus: GFX90A_TO_950,
        producer: MFMA,
        consumer: VECTOR_BUT_MFMA,
        shared: &[link(Results, Results, Vector)],
        distance: ByCase(RESULT_TO_WRITE),
        source: "checkMAIVALUHazards",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    Hazard {
        name: "src-c-write",
        gpus: GFX90A_TO_950,
        producer: XDL,
        consumer: VECTOR_BUT_MFMA,
        shared: &[link(SRC_C, Results, Vector)],
        distance: ByCase(&[case(GFX90A_TO_950, XDL, ANY, [1, 3, 7, 15])]),
        source: "checkMAIVALUHazards",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    Hazard {
        name: "dgemm-fma",
        gpus: GFX90A_TO_950,
        producer: DGEMM,
        consumer: FMA_F64,
        distance: Fixed(2),
        source: "checkMAIVALUHazards",
        ..ROW
    },
    Hazard {
        name: "valu-dgemm-memory",
        gpus: GFX90A,
        producer: VALU,
        consumer: VMEM_OR_DS,
        shared: &[link(Writes, Sources, Vector)],
        distance: Fixed(2),
        pattern: Pattern::Across(DGEMM),
        source: "checkMAIVALUHazards",
        ..ROW
    },
    // After a dot product. Only the same opcode can take its result at once, and only to accumulate.
    Hazard {
        name: "dot-read",
        gpus: GFX90A_TO_950,
        producer: DOT,
        consumer: VECTOR_BUT_MFMA,
        shared: &[link(Results, SRC_A_OR_B, Vector)],
        distance: Fixed(3),
        source: "checkMAIVALUHazards",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
    Hazard {
        name: "dot-accumulate",
        gpus: GFX90A_TO_950,
        producer: DOT,
        consumer: VECTOR_BUT_MFMA,
        shared: &[link(Results, SRC_C, Vector), link(Results, Results, Vector)],
        distance: ByCase(&[only(OtherOpcode, case(GFX90A_TO_950, DOT, ANY, [3; 4]))]),
        source: "checkMAIVALUHazards",
        confirmed_by: ISA_MATRIX,
        ..ROW
    },
];

// A double-precision MFMA takes 4 passes if it is 4×4. If it is 16×16 it takes 8, and 16 on gfx950.

const RESULT_TO_SRC_C: &[Case] = &[
    only(SameTuple, case(GFX90A_TO_950, DGEMM, DGEMM, [0, 4, 0, 0])),
    only(SameTuple, case(GFX942_TO_950, MFMA, MFMA, [2, 0, 0, 0])),
    only(SameTuple, case(GFX90A, MFMA, MFMA, [0; 4])),
    case(GFX90A_TO_950, DGEMM, NOT_XDL, [0, 4, 9, 17]),
    case(GFX950, XDL, XDL, [4, 6, 10, 18]),
    case(GFX950, XDL, NOT_XDL, [3, 6, 10, 18]),
    case(GFX942_TO_950, XDL, MFMA, [3, 5, 9, 17]),
    case(GFX942_TO_950, NOT_XDL, NOT_XDL, [2, 4, 8, 16]),
    case(GFX90A, XDL, DGEMM, [3, 5, 9, 17]),
    case(GFX90A, XDL, XDL, [2, 4, 8, 16]),
];

const RESULT_TO_SRC_A_OR_B: &[Case] = &[
    case(GFX90A_TO_950, DGEMM, MFMA, [0, 6, 11, 19]),
    case(GFX950, XDL, MFMA, [5, 8, 12, 20]),
    case(GFX90A_TO_950, XDL, MFMA, [5, 7, 11, 19]),
    case(GFX942_TO_950, NOT_XDL, MFMA, [4, 6, 10, 18]),
];

const RESULT_TO_READ: &[Case] = &[
    case(GFX90A_TO_950, DGEMM, VMEM_DS_OR_EXPORT, [0, 9, 18, 18]),
    case(GFX90A_TO_950, DGEMM, VALU, [0, 6, 11, 19]),
    case(GFX950, XDL, ANY, [5, 8, 12, 20]),
    case(GFX90A_TO_950, XDL, ANY, [5, 7, 11, 19]),
    case(GFX942_TO_950, NOT_XDL, ANY, [4, 6, 10, 18]),
];

const RESULT_TO_WRITE: &[Case] = &[
    case(GFX90A_TO_950, DGEMM, ANY, [0, 6, 11, 11]),
    case(GFX950, XDL, ANY, [5, 8, 12, 20]),
    case(GFX90A_TO_950, XDL, ANY, [5, 7, 11, 19]),
    case(GFX942_TO_950, NOT_XDL, ANY, [4, 6, 10, 18]),
];
