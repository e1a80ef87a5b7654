//! The kinds of instruction that the rows name. Those of the matrix units, and those that end a hazard, have files of
//! their own.

mod clearing;
mod matrix;

pub use clearing::*;
pub use matrix::*;

use crate::ir::Inst;
use crate::target::{Bank, Hwreg, Opcode, PhysReg, Prop, Role, Subtarget, op, sdwa};

#[derive(Clone, Copy, Debug)]
pub struct Class {
    /// With its article.
    pub name: &'static str,
    /// A member has one of these. If there are none, the test alone decides.
    props: Prop,
    test: Option<fn(&Inst, &Subtarget) -> bool>,
}

impl Class {
    #[inline]
    pub fn has(&self, inst: &Inst, subtarget: &Subtarget) -> bool {
        self.may_be_among(inst.opcode.props()) && self.test.is_none_or(|test| test(inst, subtarget))
    }

    /// Whether code that has only these properties can hold a member.
    #[inline]
    pub fn may_be_among(&self, props: Prop) -> bool {
        self.props.is_empty() || self.props.intersects(props)
    }
}

const fn every(name: &'static str, props: Prop) -> Class {
    Class { name, props, test: None }
}

const fn some(name: &'static str, props: Prop, test: fn(&Inst, &Subtarget) -> bool) -> Class {
    Class { name, props, test: Some(test) }
}

const NO_PROP: Prop = Prop::empty();
const MEMORY: Prop = Prop::VMEM.union(Prop::DS);

pub const ANY: Class = every("any instruction", NO_PROP);
pub const NOTHING: Class = some("nothing", NO_PROP, |_, _| false);
pub const INLINE_ASM: Class = some("inline asm", NO_PROP, |inst, _| inst.is_inline_asm());
pub const BRANCH: Class = every("a branch", Prop::BRANCH);
pub const EXPORT: Class = every("an export", Prop::EXP);
pub const ALU: Class = every("an ALU instruction", Prop::SALU.union(Prop::VALU));

// Scalar instructions.

/// The register that an `s_getreg` or `s_setreg` names.
pub fn hardware_register(inst: &Inst) -> Option<u32> {
    Some(Hwreg::decode(inst.imm(Role::Simm16)?).id)
}

fn is_getreg(inst: &Inst) -> bool {
    matches!(inst.opcode, op::S_GETREG_B32 | op::S_GETREG_B32_const)
}

pub fn is_setreg(inst: &Inst) -> bool {
    matches!(
        inst.opcode,
        op::S_SETREG_B32 | op::S_SETREG_B32_mode | op::S_SETREG_IMM32_B32 | op::S_SETREG_IMM32_B32_mode
    )
}

fn gets(inst: &Inst, registers: &[u32]) -> bool {
    is_getreg(inst) && hardware_register(inst).is_some_and(|register| registers.contains(&register))
}

pub const SALU: Class = every("a SALU instruction", Prop::SALU);
pub const SMEM: Class = every("a scalar memory instruction", Prop::SMRD);
pub const SCALAR: Class = every("a scalar instruction", Prop::SALU.union(Prop::SMRD));
pub const SMEM_BUFFER: Class = some("a scalar buffer load", Prop::SMRD, |inst, _| {
    inst.reg(Role::Sbase).and_then(|base| base.reg.phys()).is_some_and(|base| base.dwords() == 4)
});
pub const GETREG: Class = some("an s_getreg", Prop::SALU, |inst, _| is_getreg(inst));
pub const GETREG_STATUS: Class = some("an s_getreg of the wave's status or exceptions", Prop::SALU, |inst, _| {
    gets(inst, &[Hwreg::STATUS, Hwreg::STATE_PRIV, Hwreg::EXCP_FLAG_PRIV, Hwreg::EXCP_FLAG_USER])
});
pub const SETREG: Class = some("an s_setreg", Prop::SALU, |inst, _| is_setreg(inst));
pub const SETREG_MODE: Class =
    some("an s_setreg of MODE", Prop::SALU, |inst, _| is_setreg(inst) && hardware_register(inst) == Some(Hwreg::MODE));
pub const SETREG_TRAPSTS: Class = some("an s_setreg of TRAPSTS", Prop::SALU, |inst, _| {
    is_setreg(inst) && hardware_register(inst) == Some(Hwreg::TRAPSTS)
});
pub const SETS_VSKIP: Class = some("an s_setreg of MODE's VSKIP bit", Prop::SALU, |inst, _| {
    const VSKIP: u32 = 28;
    let has_vskip = |Hwreg { id, offset, size }| id == Hwreg::MODE && (offset..offset + size).contains(&VSKIP);
    is_setreg(inst) && inst.imm(Role::Simm16).map(Hwreg::decode).is_some_and(has_vskip)
});
pub const SETVSKIP: Class = some("an s_setvskip", Prop::SALU, |inst, _| inst.opcode == op::S_SETVSKIP);
pub const GETREG_MODE: Class = some("an s_getreg of MODE", Prop::SALU, |inst, _| gets(inst, &[Hwreg::MODE]));
pub const RFE: Class = some("an s_rfe", Prop::SALU, |inst, _| inst.opcode == op::S_RFE_B64);
pub const DENORM_MODE: Class = some("an s_denorm_mode", Prop::SALU, |inst, _| inst.opcode == op::S_DENORM_MODE);
pub const SCRATCH_BASE_LO_READER: Class = some("a read of the scratch base's low half", NO_PROP, |inst, _| {
    inst.uses_phys(PhysReg::SRC_FLAT_SCRATCH_BASE_LO) || gets(inst, &[Hwreg::FLAT_SCR_LO])
});
pub const SCRATCH_BASE_HI_READER: Class = some("a read of the scratch base's high half", NO_PROP, |inst, _| {
    inst.uses_phys(PhysReg::SRC_FLAT_SCRATCH_BASE_HI) || gets(inst, &[Hwreg::FLAT_SCR_HI])
});

// Readers of `$m0`.

pub const MESSAGE_OR_GDS: Class = some("a message or a GDS instruction", Prop::SALU.union(Prop::DS), |inst, _| {
    matches!(inst.opcode, op::S_SENDMSG | op::S_SENDMSGHALT | op::S_TTRACEDATA) || inst.is_gds()
});
pub const INDEXED_BY_M0: Class =
    some("an s_movrel, an interpolation or an LDS access that M0 addresses", NO_PROP, |inst, _| {
        matches!(inst.opcode, op::S_MOVRELS_B32 | op::S_MOVRELS_B64 | op::S_MOVRELD_B32 | op::S_MOVRELD_B64)
            || matches!(inst.opcode, op::DS_WRITE_ADDTID_B32 | op::DS_READ_ADDTID_B32)
            || inst.has(Prop::VINTRP)
            || inst.opcode.is_lds_dma()
            || inst.uses_phys(PhysReg::LDS_DIRECT)
    });

// Vector memory and LDS.

fn is_wide_store(inst: &Inst) -> bool {
    inst.may_store() && inst.reg(Role::Vdata).and_then(|data| data.reg.phys()).is_some_and(|data| data.bits() > 64)
}

pub const VMEM: Class = every("a vector memory instruction", Prop::VMEM);
pub const VMEM_OR_DS: Class = every("a vector memory or LDS instruction", MEMORY);
pub const VMEM_BUT_DMA: Class = some("a vector memory instruction", Prop::VMEM, |inst, _| !inst.opcode.is_lds_dma());
pub const LDS_ACCESS: Class =
    some("an LDS access", MEMORY.union(Prop::TENSOR_CNT), |inst, _| inst.has(Prop::DS) || inst.opcode.is_lds_dma());
pub const LDS_DIRECT: Class = every("an LDS parameter or direct load", Prop::LDSDIR);
pub const ASYNC_BARRIER_ARRIVE: Class = some("a ds_atomic_async_barrier_arrive_b64", Prop::DS, |inst, _| {
    inst.opcode == op::DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64
});
pub const FP_ATOMIC: Class = some("a floating-point atomic on memory", Prop::FP_ATOMIC, |inst, _| inst.has(Prop::VMEM));
/// A buffer store with a register for `soffset` has time to read its data.
pub const WIDE_STORE: Class = some("a store of more than 64 bits", Prop::BUFFER.union(Prop::FLAT), |inst, _| {
    is_wide_store(inst) && inst.reg(Role::Soffset).is_none()
});
pub const WIDE_STORE_WITH_SOFFSET: Class =
    some("a buffer store of more than 64 bits with a register for soffset", Prop::BUFFER, |inst, _| {
        is_wide_store(inst) && inst.reg(Role::Soffset).is_some()
    });
pub const LONG_NSA_IMAGE: Class =
    some("an image instruction with six or more separate addresses", Prop::MIMG, |inst, _| {
        inst.position(Role::Vaddr5).is_some()
    });
pub const BUFFER_WITH_ODD_OFFSET: Class =
    some("a buffer instruction with bit 1 or 2 of its offset set", Prop::BUFFER, |inst, _| {
        inst.imm(Role::Offset).is_some_and(|offset| offset & 0b110 != 0)
    });

// Vector ALU.

pub const VALU: Class = every("a VALU instruction", Prop::VALU);
/// LLVM also files the loads into LDS under the VALU.
pub const VALU_BUT_DMA: Class = some("a VALU instruction", Prop::VALU, |inst, _| !inst.has(MEMORY));
pub const VECTOR: Class = every("a vector instruction", MEMORY.union(Prop::VALU).union(Prop::EXP));
pub const VCCZ_READER: Class =
    some("a VALU instruction that has VCCZ as a source", Prop::VALU, |inst, _| inst.uses_phys(PhysReg::SRC_VCCZ));
pub const EXECZ_READER: Class =
    some("a VALU instruction that has EXECZ as a source", Prop::VALU, |inst, _| inst.uses_phys(PhysReg::SRC_EXECZ));
pub const NOT_VALU: Class = some("an instruction outside the VALU", NO_PROP, |inst, _| !inst.has(Prop::VALU));
pub const VALU_OR_ASM: Class =
    some("a VALU instruction or inline asm", NO_PROP, |inst, _| inst.has(Prop::VALU) || inst.is_inline_asm());
pub const TRANS: Class = every("a transcendental", Prop::TRANS);
pub const VALU_BUT_TRANS: Class =
    some("a VALU instruction that is no transcendental", Prop::VALU, |inst, _| !inst.has(Prop::TRANS));
pub const DPP: Class = every("a DPP instruction", Prop::DPP);
pub const DIV_FMAS: Class =
    some("a v_div_fmas", Prop::VALU, |inst, _| matches!(inst.opcode, op::V_DIV_FMAS_F32_e64 | op::V_DIV_FMAS_F64_e64));
pub const VCC_READER: Class = some("a VALU instruction", Prop::VALU, |inst, _| inst.uses_phys(PhysReg::VCC));
pub const EXEC_WRITER: Class = some("a VALU instruction", Prop::VALU, |inst, _| inst.defines_phys(PhysReg::EXEC));
pub const VCMPX: Class = some("a v_cmpx", Prop::VALU, |inst, _| {
    let compares = inst.has(Prop::VOPC) || (inst.has(Prop::COMPARE) && inst.has(Prop::VOP3 | Prop::SDWA));
    compares && inst.defines_phys(PhysReg::EXEC)
});
pub const READLANE: Class = some("a v_readlane or v_readfirstlane", Prop::VALU, |inst, _| {
    matches!(inst.opcode, op::V_READLANE_B32 | op::V_READFIRSTLANE_B32)
});
pub const LANE_SELECT: Class = some("a v_readlane or v_writelane", Prop::VALU, |inst, _| {
    matches!(inst.opcode, op::V_READLANE_B32 | op::V_WRITELANE_B32)
});
pub const LANE_ACCESS: Class = some("a v_readlane, v_readfirstlane or v_writelane", Prop::VALU, |inst, _| {
    matches!(inst.opcode, op::V_READLANE_B32 | op::V_READFIRSTLANE_B32 | op::V_WRITELANE_B32)
});
pub const PERMLANE: Class = some("a v_permlane", Prop::VALU, |inst, _| {
    matches!(inst.opcode, op::V_PERMLANE16_B32_e64 | op::V_PERMLANEX16_B32_e64 | op::V_PERMLANE64_B32)
        || matches!(inst.opcode, op::V_PERMLANE16_VAR_B32_e64 | op::V_PERMLANEX16_VAR_B32_e64)
        || matches!(inst.opcode, op::V_PERMLANE16_SWAP_B32_e32 | op::V_PERMLANE16_SWAP_B32_e64)
        || matches!(inst.opcode, op::V_PERMLANE32_SWAP_B32_e32 | op::V_PERMLANE32_SWAP_B32_e64)
        || matches!(inst.opcode, op::V_PERMLANE_UP_B32_e64 | op::V_PERMLANE_DOWN_B32_e64 | op::V_PERMLANE_XOR_B32_e64)
        || matches!(inst.opcode, op::V_PERMLANE_BCAST_B32_e64 | op::V_PERMLANE_IDX_GEN_B32_e64)
});
pub const MASK_READER: Class = some("a v_cndmask, a v_div_fmas or an addition with carry", Prop::VALU, |inst, gpu| {
    const FORMS: [[Opcode; 4]; 6] = [
        [op::V_ADDC_U32_e32, op::V_ADDC_U32_dpp, op::V_ADDC_U32_e64, op::V_ADDC_U32_e64_dpp],
        [op::V_SUBB_U32_e32, op::V_SUBB_U32_dpp, op::V_SUBB_U32_e64, op::V_SUBB_U32_e64_dpp],
        [op::V_SUBBREV_U32_e32, op::V_SUBBREV_U32_dpp, op::V_SUBBREV_U32_e64, op::V_SUBBREV_U32_e64_dpp],
        [op::V_CNDMASK_B32_e32, op::V_CNDMASK_B32_dpp, op::V_CNDMASK_B32_e64, op::V_CNDMASK_B32_e64_dpp],
        [
            op::V_CNDMASK_B16_t16_e32,
            op::V_CNDMASK_B16_t16_dpp,
            op::V_CNDMASK_B16_t16_e64,
            op::V_CNDMASK_B16_t16_e64_dpp,
        ],
        [
            op::V_CNDMASK_B16_fake16_e32,
            op::V_CNDMASK_B16_fake16_dpp,
            op::V_CNDMASK_B16_fake16_e64,
            op::V_CNDMASK_B16_fake16_e64_dpp,
        ],
    ];
    FORMS.as_flattened().contains(&inst.opcode) || DIV_FMAS.has(inst, gpu)
});
pub const PARTIAL_WRITE: Class =
    some("a VALU instruction that shifts its result within the register", Prop::VALU, |inst, _| shifts_result(inst));
/// VGPRs are allocated in blocks of eight. The hazard is real only if the next block is not allocated.
pub const SHIFT64_BY_LAST_VGPR: Class =
    some("a 64-bit shift whose amount is in the last VGPR of a block of eight", Prop::VALU, |inst, _| {
        let is_last = |reg: PhysReg| reg.bank() == Bank::Vgpr && reg.index() % 8 == 7;
        matches!(inst.opcode, op::V_LSHLREV_B64_e64 | op::V_LSHRREV_B64_e64 | op::V_ASHRREV_I64_e64)
            && inst.reg(Role::Src0).and_then(|amount| amount.reg.phys()).is_some_and(is_last)
    });

/// Whether SDWA's `dst_sel`, or `op_sel`, puts the result anywhere but at bit 0 of a whole register.
fn shifts_result(inst: &Inst) -> bool {
    const OP_SEL_0: i64 = 1 << 2;
    const DST_OP_SEL: i64 = 1 << 3;
    let has_bit = |role, bit| inst.position(Role::OpSel).is_some() && inst.imm(role).unwrap_or(0) & bit != 0;
    match inst.opcode {
        op::V_CVT_SCALEF32_SR_PK_FP4_F16_e64
        | op::V_CVT_SCALEF32_SR_PK_FP4_BF16_e64
        | op::V_CVT_SCALEF32_SR_PK_FP4_F32_e64 => true,
        // These write one byte, and a second bit helps to choose it.
        op::V_CVT_SR_FP8_F32_e64
        | op::V_CVT_SR_BF8_F32_e64
        | op::V_CVT_SCALEF32_SR_FP8_F16_e64
        | op::V_CVT_SCALEF32_SR_FP8_BF16_e64
        | op::V_CVT_SCALEF32_SR_FP8_F32_e64
        | op::V_CVT_SCALEF32_SR_BF8_F16_e64
        | op::V_CVT_SCALEF32_SR_BF8_BF16_e64
        | op::V_CVT_SCALEF32_SR_BF8_F32_e64
        | op::V_CVT_SCALEF32_PK_FP4_F16_e64
        | op::V_CVT_SCALEF32_PK_FP4_BF16_e64
        | op::V_CVT_SCALEF32_PK_FP4_F32_e64 => {
            has_bit(Role::Src0Modifiers, DST_OP_SEL) || has_bit(Role::Src2Modifiers, OP_SEL_0)
        }
        _ if inst.has(Prop::SDWA) => inst.imm(Role::DstSel).is_some_and(|select| select != sdwa::DWORD),
        _ => has_bit(Role::Src0Modifiers, DST_OP_SEL),
    }
}
