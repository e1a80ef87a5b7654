//! The instructions of the matrix units, and those that must keep their distance from them.

use super::{Class, MEMORY, every, some};
use crate::hazards::passes;
use crate::ir::Inst;
use crate::target::{Feature, Prop, op};

const WMMA_OR_SWMMAC: Prop = Prop::WMMA.union(Prop::SWMMAC);
const MEMORY_OR_EXPORT: Prop = MEMORY.union(Prop::EXP);

fn moves_agpr(inst: &Inst) -> bool {
    matches!(inst.opcode, op::V_ACCVGPR_READ_B32_e64 | op::V_ACCVGPR_WRITE_B32_e64)
}

pub fn is_mfma(inst: &Inst) -> bool {
    inst.has(Prop::MAI) && !moves_agpr(inst)
}

pub const MFMA: Class = some("an MFMA", Prop::MAI, |inst, _| is_mfma(inst));
pub const DGEMM: Class = every("a double-precision MFMA", Prop::DGEMM);
/// Before gfx942, every MFMA but those of double precision runs on the XDL unit.
pub const XDL: Class = some("an XDL MFMA", Prop::MAI, |inst, gpu| {
    is_mfma(inst) && !inst.has(Prop::DGEMM) && (inst.has(Prop::GFX940_XDL) || !gpu.has(Feature::Gfx940Insts))
});
pub const NOT_XDL: Class =
    some("an MFMA outside the XDL unit", Prop::MAI, |inst, gpu| is_mfma(inst) && !XDL.has(inst, gpu));
pub const ACC_READ: Class = some("a v_accvgpr_read", Prop::MAI, |inst, _| inst.opcode == op::V_ACCVGPR_READ_B32_e64);
pub const ACC_WRITE: Class = some("a v_accvgpr_write", Prop::MAI, |inst, _| inst.opcode == op::V_ACCVGPR_WRITE_B32_e64);
pub const ACC_MOVE: Class = some("a v_accvgpr_read or v_accvgpr_write", Prop::MAI, |inst, _| moves_agpr(inst));
pub const MFMA_OR_ACC_WRITE: Class =
    some("an MFMA or a v_accvgpr_write", Prop::MAI, |inst, _| inst.opcode != op::V_ACCVGPR_READ_B32_e64);
pub const DOT: Class = every("a dot product", Prop::DOT);
pub const FMA_F64: Class = some("a v_fma_f64 or v_fmac_f64", Prop::VALU, |inst, _| {
    matches!(inst.opcode, op::V_FMA_F64_e64 | op::V_FMAC_F64_e32 | op::V_FMAC_F64_e64 | op::V_FMAC_F64_dpp)
});
pub const VALU_BUT_MAI: Class = some("an ordinary VALU instruction", Prop::VALU, |inst, _| !inst.has(Prop::MAI));
pub const VALU_BUT_MFMA: Class = some("a VALU instruction that is no MFMA", Prop::VALU, |inst, _| !is_mfma(inst));
pub const VALU_BUT_MFMA_OR_DOT: Class =
    some("a VALU instruction that is no MFMA or dot product", Prop::VALU, |inst, _| {
        !is_mfma(inst) && !inst.has(Prop::DOT)
    });
pub const VMEM_DS_OR_EXPORT: Class = every("a memory instruction or an export", MEMORY_OR_EXPORT);
pub const VECTOR_BUT_MFMA: Class =
    some("a vector instruction that is no MFMA", MEMORY_OR_EXPORT.union(Prop::VALU), |inst, _| !is_mfma(inst));

pub const WMMA: Class = every("a WMMA", WMMA_OR_SWMMAC);
pub const XDL_WMMA: Class = some("an XDL WMMA", WMMA_OR_SWMMAC, |inst, _| inst.has(Prop::WMMA_XDL));
pub const DENSE_8_PASS: Class = some("a dense WMMA of 8 passes", Prop::WMMA, |inst, gpu| passes(inst, gpu) == 8);
pub const DENSE_16_PASS: Class = some("a dense WMMA of 16 passes", Prop::WMMA, |inst, gpu| passes(inst, gpu) == 16);
pub const SPARSE_8_PASS: Class = some("a sparse WMMA of 8 passes", Prop::SWMMAC, |inst, gpu| passes(inst, gpu) == 8);
pub const SPARSE_16_PASS: Class = some("a sparse WMMA of 16 passes", Prop::SWMMAC, |inst, gpu| passes(inst, gpu) == 16);
/// What can run beside a WMMA.
pub const COEXECUTING_VALU: Class =
    some("an ordinary VALU instruction", Prop::VALU, |inst, _| !inst.has(WMMA_OR_SWMMAC | Prop::TRANS));
