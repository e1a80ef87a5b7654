//! The registers that an instruction really touches. MIR also names registers only to say that they are live.

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::{Access, Place, Touch};
use crate::ir::{AddressSpace, Inst, RegOperand};
use crate::target::{Bank, Feature, PhysReg, Prop, SubReg, Subtarget};

pub fn touches(inst: &Inst, subtarget: &Subtarget) -> SmallVec<[Touch; 4]> {
    let mut touches = SmallVec::new();
    let parts = LazyCell::new(|| explicit_parts(inst));
    for (index, operand) in inst.operands.iter().enumerate() {
        let Some((operand, reg)) = operand.reg().and_then(|operand| Some((operand, real(operand)?))) else {
            continue;
        };
        let keeps_other_half = inst.has(Prop::TIED_SOURCE_NOT_READ) && inst.tied_def(index).is_some();
        if keeps_other_half || (operand.is_implicit() && only_marks_liveness(inst, reg, || &parts[..])) {
            continue;
        }
        let access = if operand.is_def() { Access::Write } else { Access::Read };
        touches.push(Touch { place: Place::Reg(reg), access });
        // On these GPUs a 16-bit load writes back the other half too, as it found it.
        let is_half = reg.bits() == 16 && subtarget.has(Feature::D16WriteVgpr32);
        if is_half && (inst.has(Prop::VALU) || operand.is_def()) {
            touches.push(Touch { place: Place::OtherHalf(reg), access });
        }
    }
    touches.extend(lds_access(inst).map(|access| Touch { place: Place::Lds, access }));
    touches
}

/// Transfers between memory and LDS are left out: those in flight together are taken to use different parts of it.
fn lds_access(inst: &Inst) -> Option<Access> {
    // An asynchronous arrival at a barrier in LDS stays behind the loads that it reports.
    let is_direct = inst.has(Prop::DS | Prop::LDSDIR) && !inst.is_gds() && !inst.has(Prop::ASYNC_CNT);
    let reaches_lds = is_direct || (inst.has(Prop::FLAT) && Reach::of(inst).lds);
    let access = if inst.may_store() { Access::Write } else { Access::Read };
    (reaches_lds && inst.has(Prop::MAY_LOAD_OR_STORE) && !inst.opcode.is_lds_dma()).then_some(access)
}

/// The explicit results, or the explicit sources.
pub fn explicit(inst: &Inst, results: bool) -> impl Iterator<Item = PhysReg> {
    inst.regs().filter(move |operand| !operand.is_implicit() && operand.is_def() == results).filter_map(real)
}

/// Whether an operand reads some of a result. The register may be a virtual one.
pub fn reads(used: &RegOperand, result: &RegOperand) -> bool {
    let lanes = |operand: &RegOperand| operand.sub.map_or(!0, SubReg::lanes);
    !used.is_undef() && used.reg.overlaps(result.reg) && lanes(used) & lanes(result) != 0
}

/// The register, if its value matters.
pub fn real(operand: &RegOperand) -> Option<PhysReg> {
    operand.reg.phys().filter(|&reg| !reg.overlaps(PhysReg::SGPR_NULL) && (operand.is_def() || !operand.is_undef()))
}

/// The explicit registers, as parts of which an implicit one may say that the whole is live. A move that is indexed by M0
/// has none, since it may touch any part of the tuple that it names.
fn explicit_parts(inst: &Inst) -> SmallVec<[PhysReg; 8]> {
    if inst.uses_phys(PhysReg::M0) {
        SmallVec::new()
    } else {
        explicit(inst, true).chain(explicit(inst, false)).collect()
    }
}

fn only_marks_liveness<'a>(inst: &Inst, reg: PhysReg, parts: impl Fn() -> &'a [PhysReg]) -> bool {
    if inst.has(Prop::CALL | Prop::RETURN) {
        return true;
    }
    if reg.bank() == Bank::Special || inst.is_inline_asm() || inst.is_unknown() {
        return false;
    }
    inst.has(Prop::MAY_LOAD_OR_STORE) || parts().iter().any(|&part| reg.contains(part))
}

/// Where an instruction of the FLAT format may go.
#[derive(Clone, Copy)]
pub struct Reach {
    pub vector: bool,
    pub lds: bool,
}

impl Reach {
    pub fn of(inst: &Inst) -> Self {
        if inst.has(Prop::SEGMENT_SPECIFIC_FLAT) || !inst.has(Prop::LGKM_CNT) {
            return Self { vector: true, lds: false };
        }
        let spaces = || inst.memory.iter().map(|memory| memory.address_space);
        let unknown = inst.memory.is_empty() || spaces().any(|space| space == AddressSpace::FLAT);
        Self {
            vector: unknown || spaces().any(|space| space != AddressSpace::LOCAL),
            lds: unknown || spaces().any(|space| space == AddressSpace::LOCAL),
        }
    }
}
