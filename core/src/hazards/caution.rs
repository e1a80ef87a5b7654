//! Where a row asks for more than the hardware is known to need. `docs/hazards.md` has the evidence.

use super::class::{MASK_READER, awaits_sgpr_writes};
use super::{Hazard, Part, Pattern, Remedy, is_vcc};
use crate::ir::Inst;
use crate::target::{Bank, DepCtr, Generation, PhysReg, Prop, Role, Subtarget, op};

/// Why the sources do not agree on a pair of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caution {
    /// The register is a carry or a condition. The ISA asks for no wait state before a carry-in.
    LaneMask,
    /// A SALU instruction has overwritten the VALU's result since.
    Overwritten,
    /// Only LLVM states the rule, and MIOpen's kernels break it.
    BrokenByMiopen,
    /// The ISA has this rule for other kinds of instruction only.
    NotInIsa,
    /// Mesa's ACO takes the hazard to be over.
    OverForAco,
    /// LLVM has the rule only after release 22.
    AfterLlvm22,
}

/// After this many SALU instructions ACO no longer waits for a SALU write on gfx12.0, and one later before the VALU.
const SALU_WRITE_DONE: u32 = 10;

/// Whether `part` of the consumer names some of the producer's register.
fn names(consumer: &Inst, part: Part, reg: Option<PhysReg>) -> bool {
    part.registers(consumer).any(|operand| reg.is_some_and(|reg| reg.overlaps(operand)))
}

/// Whether the row has the pair only because LLVM takes all operands alike. `reg` is the producer's.
pub fn is_needless(hazard: &Hazard, consumer: &Inst, reg: Option<PhysReg>) -> bool {
    match hazard.name {
        // DPP moves only its first source between lanes.
        "vgpr-dpp" => !names(consumer, Part::Source(&[Role::Src0]), reg),
        // The mask of active lanes is no operand.
        "valu-sgpr-vmem" => !names(consumer, Part::Sources, reg) && reg.is_some_and(|reg| reg.overlaps(PhysReg::EXEC)),
        _ => false,
    }
}

/// `reg` is the producer's, and `distance` counts SALU instructions for `salu-sgpr-read`.
pub fn of_pair(
    hazard: &Hazard,
    (producer, consumer): (&Inst, &Inst),
    reg: Option<PhysReg>,
    distance: u32,
    subtarget: &Subtarget,
) -> Option<Caution> {
    let is_in = |part: Part| names(consumer, part, reg);
    let (applies, caution) = match hazard.name {
        "valu-sgpr-valu" | "valu-vcc-valu" => {
            let is_only_mask = is_in(Part::LaneMask) && !is_in(Part::Source(&[Role::Src0, Role::Src1]));
            (MASK_READER.has(consumer, subtarget) && is_only_mask, Caution::LaneMask)
        }
        "vgpr-dpp" => (!producer.has(Prop::VALU), Caution::NotInIsa),
        "acc-read-memory" => (true, Caution::BrokenByMiopen),
        "salu-sgpr-read" if consumer.opcode.is_vccz_branch() => (true, Caution::OverForAco),
        "salu-sgpr-read" => (distance >= SALU_WRITE_DONE + u32::from(consumer.has(Prop::VALU)), Caution::OverForAco),
        "soffset-store-data" | "expert-valu-load" => (true, Caution::AfterLlvm22),
        _ => return None,
    };
    applies.then_some(caution)
}

/// The caution that `inst` brings when it lies between the two. `reg` is the producer's.
pub fn of_between(hazard: &Hazard, inst: &Inst, reg: Option<PhysReg>, subtarget: &Subtarget) -> Option<Caution> {
    if hazard.remedy != Remedy::Nop {
        return is_over_for_aco(hazard, inst, subtarget).then_some(Caution::OverForAco);
    }
    let is_overwritten = inst.has(Prop::SALU) && reg.is_some_and(|reg| inst.defines_reg(reg));
    (is_overwritten && !hazard.producer.has(inst, subtarget)).then_some(Caution::Overwritten)
}

/// Whether ACO takes the hazard to be over once `inst` issues, though LLVM does not.
fn is_over_for_aco(hazard: &Hazard, inst: &Inst, subtarget: &Subtarget) -> bool {
    match hazard.name {
        "vmem-scalar-write" | "vmem-lds-direct" | "vmem-ds-direct" => {
            inst.guaranteed_wait(subtarget).is_some_and(|wait| wait.iter().any(|(_, count)| count == 0))
        }
        "vcmpx-permlane" => subtarget.generation() >= Generation::Gfx11 && inst.opcode == op::V_NOP_e32,
        _ if matches!(hazard.pattern, Pattern::AfterValuRead | Pattern::NotRewritten) => {
            hazard.remedy.fields().iter().all(|&field| waits_by_itself(inst, field))
        }
        _ => false,
    }
}

/// Whether, by ACO's account, the instruction issues only once this counter of scalar writes is zero.
fn waits_by_itself(inst: &Inst, field: DepCtr) -> bool {
    let is_numbered = |reg: PhysReg| reg.bank() == Bank::Sgpr;
    let computes = || inst.has(Prop::SALU) && !inst.has(Prop::SOPP);
    inst.has(Prop::FLAT)
        || awaits_sgpr_writes(inst)
        || match field {
            DepCtr::SA_SDST => {
                let writes_sgpr = || Part::Writes.registers(inst).any(|reg| is_numbered(reg) || is_vcc(reg));
                matches!(inst.opcode, op::S_CBRANCH_SCC0 | op::S_CBRANCH_SCC1)
                    || inst.opcode.is_vccz_branch()
                    || (inst.has(Prop::VALU) && writes_sgpr())
            }
            DepCtr::VA_SDST => computes() && Part::Operands.registers(inst).any(is_numbered),
            _ => inst.opcode.is_vccz_branch() || (computes() && Part::Operands.registers(inst).any(is_vcc)),
        }
}
