//! The instructions that end a hazard when they lie between its producer and its consumer.

use super::{Class, LDS_ACCESS, MEMORY, NO_PROP, every, some};
use crate::hazards::link::scalar_result;
use crate::ir::Inst;
use crate::target::{Counter, DepCtr, Generation, Prop, Role, Subtarget, op};

/// Whether it is an `s_wait_alu` that waits until this field is zero.
pub fn drains(inst: &Inst, field: DepCtr) -> bool {
    inst.opcode == op::S_WAITCNT_DEPCTR && inst.first_imm().is_some_and(|immediate| field.get(immediate) == 0)
}

fn drains_counter(inst: &Inst, counter: Counter, subtarget: &Subtarget) -> bool {
    inst.guaranteed_wait(subtarget).is_some_and(|wait| wait.get(counter) == Some(0))
}

fn has_read_vmem_sources(inst: &Inst) -> bool {
    let waits_for_all = inst.opcode == op::S_WAITCNT && inst.first_imm() == Some(0);
    inst.has(Prop::VALU) || waits_for_all || drains(inst, DepCtr::VM_VSRC)
}

pub const VALU_OR_WAIT: Class = some("a VALU instruction or any s_waitcnt", NO_PROP, |inst, _| {
    inst.has(Prop::VALU)
        || matches!(inst.opcode, op::S_WAITCNT | op::S_WAIT_IDLE | op::S_WAITCNT_VSCNT | op::S_WAITCNT_VMCNT)
        || matches!(inst.opcode, op::S_WAITCNT_EXPCNT | op::S_WAITCNT_LGKMCNT)
});
pub const VALU_BUT_NOP: Class = some("a VALU instruction other than v_nop", Prop::VALU, |inst, _| {
    !matches!(inst.opcode, op::V_NOP_e32 | op::V_NOP_e64 | op::V_NOP_sdwa)
});
pub const VMEM_SGPRS_READ: Class =
    some("a VALU instruction, s_waitcnt 0 or vm_vsrc(0)", NO_PROP, |inst, _| has_read_vmem_sources(inst));
pub const VMEM_VGPRS_READ: Class =
    some("a VALU instruction, an export, s_waitcnt 0 or vm_vsrc(0)", NO_PROP, |inst, gpu| {
        let waits_itself = gpu.generation() >= Generation::Gfx12 && inst.has(Prop::LDSDIR);
        has_read_vmem_sources(inst) || inst.has(Prop::EXP) || (waits_itself && inst.imm(Role::Waitvsrc) == Some(0))
    });
pub const SMEM_SGPRS_READ: Class =
    some("lgkmcnt(0) or a SALU instruction that computes", Prop::SALU, |inst, gpu| match inst.opcode {
        op::S_WAITCNT | op::S_WAITCNT_LGKMCNT => drains_counter(inst, Counter::Ds, gpu),
        op::S_SETVSKIP | op::S_VERSION | op::S_WAITCNT_VSCNT | op::S_WAITCNT_VMCNT | op::S_WAITCNT_EXPCNT => false,
        _ => !inst.has(Prop::SOPP),
    });
pub const EXEC_READ: Class = some("sa_sdst(0), or a compare or carry of the VALU", NO_PROP, |inst, _| {
    let reads_lane = matches!(inst.opcode, op::V_READLANE_B32 | op::V_READFIRSTLANE_B32);
    (inst.has(Prop::VALU) && !reads_lane && scalar_result(inst).is_some()) || drains(inst, DepCtr::SA_SDST)
});
pub const ACCESS_OR_STORE_WAIT: Class =
    some("vscnt(0), or another LDS or vector memory access", NO_PROP, |inst, gpu| {
        let waits = inst.opcode == op::S_WAITCNT_VSCNT && drains_counter(inst, Counter::Store, gpu);
        waits || inst.has(Prop::VMEM) || LDS_ACCESS.has(inst, gpu)
    });
/// These issue only once every VALU instruction has written its VGPRs.
pub const AWAITS_VALU: Class = every("a vector memory, LDS or export instruction", MEMORY.union(Prop::EXP));
pub const VGPRS_WRITTEN: Class =
    some("va_vdst(0), or a vector memory, LDS or export instruction", NO_PROP, |inst, gpu| {
        AWAITS_VALU.has(inst, gpu) || drains(inst, DepCtr::VA_VDST)
    });
pub const SGPRS_WRITTEN: Class = some("a wait for both sa_sdst(0) and va_sdst(0)", Prop::SALU, |inst, _| {
    drains(inst, DepCtr::SA_SDST) && drains(inst, DepCtr::VA_SDST)
});

/// A memory instruction that reads SGPRs through the scalar unit waits for all writes of them.
pub fn awaits_sgpr_writes(inst: &Inst) -> bool {
    inst.has(Prop::BUFFER | Prop::IMAGE | Prop::SMRD)
}

pub const SALU_WRITES_DONE: Class =
    some("sa_sdst(0), or a scalar, buffer or image memory instruction", NO_PROP, |inst, _| {
        awaits_sgpr_writes(inst) || drains(inst, DepCtr::SA_SDST)
    });
pub const VALU_WRITES_DONE: Class =
    some("va_sdst(0), or a scalar, buffer or image memory instruction", NO_PROP, |inst, _| {
        awaits_sgpr_writes(inst) || drains(inst, DepCtr::VA_SDST)
    });
pub const VCC_WRITES_DONE: Class =
    some("va_vcc(0), or a scalar, buffer or image memory instruction", NO_PROP, |inst, _| {
        awaits_sgpr_writes(inst) || drains(inst, DepCtr::VA_VCC)
    });
