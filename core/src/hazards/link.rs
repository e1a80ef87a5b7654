//! What a producer and a consumer share: a register that one of each one's operands names.

use crate::ir::{Inst, RegOperand};
use crate::target::{Bank, PhysReg, Prop, Role, op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub producer: Part,
    pub consumer: Part,
    pub file: File,
}

/// A link, and the consumer's register in it.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    pub link: &'static Link,
    pub reg: PhysReg,
}

/// Some of an instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// All that it writes, implicitly too.
    Writes,
    /// All that it reads, implicitly too.
    Reads,
    Operands,
    /// What it writes explicitly.
    Results,
    /// The result that is called `vdst`.
    Destination,
    /// A result, unless the other instruction names exactly that tuple.
    UnequalResult,
    /// What it reads explicitly.
    Sources,
    /// All but its results.
    Inputs,
    /// The sources with these roles.
    Source(&'static [Role]),
    SourcesBut(Role),
    /// A WMMA's matrices A and B, and the index of a sparse one.
    Factors,
    /// The scalar register that a VALU instruction writes.
    ScalarResult,
    /// Its first result that could later be a lane mask.
    MaskResult,
    /// The carry or condition that a VALU instruction reads for each lane.
    LaneMask,
    /// A register that it depends on, whether or not an operand names it.
    Needs(PhysReg),
    NeedsSgpr(u32),
    /// A register of which it writes some part.
    Overwrites(PhysReg),
}

/// The registers for which a link holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Any,
    /// Also `$vcc`, `$exec` and their like.
    Scalar,
    ScalarButVcc,
    Vcc,
    Vgpr,
    Agpr,
    Vector,
}

impl Link {
    /// The producer's registers through which it can hold.
    pub fn produced(&self, producer: &Inst) -> impl Iterator<Item = PhysReg> {
        self.producer.registers(producer).filter(|&reg| match self.consumer {
            Part::Needs(needed) | Part::Overwrites(needed) => needed.overlaps(reg),
            Part::NeedsSgpr(index) => PhysReg::sgpr(index).is_some_and(|needed| needed.overlaps(reg)),
            _ => self.file.has(reg),
        })
    }

    /// Visits the consumer's registers through which it can hold.
    pub fn for_each_register(&self, consumer: &Inst, mut visit: impl FnMut(PhysReg)) {
        match self.consumer {
            Part::Needs(reg) | Part::Overwrites(reg) => visit(reg),
            Part::NeedsSgpr(index) => PhysReg::sgpr(index).into_iter().for_each(visit),
            part => part.registers(consumer).filter(|&reg| self.file.has(reg)).for_each(visit),
        }
    }
}

impl Shared {
    pub fn is_touched_by(&self, producer: &Inst) -> bool {
        match self.link.producer {
            Part::Writes => producer.modifies_reg(self.reg),
            Part::UnequalResult => Part::Results.names(producer, |reg| reg != self.reg && reg.overlaps(self.reg)),
            part => part.names(producer, |reg| reg.overlaps(self.reg)),
        }
    }
}

impl Part {
    pub fn is_written(self) -> bool {
        matches!(self, Self::Writes | Self::Results | Self::Destination | Self::UnequalResult)
            || matches!(self, Self::ScalarResult | Self::MaskResult | Self::Overwrites(_))
    }

    pub fn registers(self, inst: &Inst) -> impl Iterator<Item = PhysReg> {
        inst.operands.iter().enumerate().filter_map(move |(index, operand)| {
            let operand = operand.reg()?;
            if self.selects(inst, index, operand) { operand.reg.phys() } else { None }
        })
    }

    /// Whether any of its registers is wanted. Few are, so that is asked before what role an operand has.
    fn names(self, inst: &Inst, is_wanted: impl Fn(PhysReg) -> bool) -> bool {
        inst.operands.iter().enumerate().any(|(index, operand)| {
            operand.reg().is_some_and(|it| it.reg.phys().is_some_and(&is_wanted) && self.selects(inst, index, it))
        })
    }

    fn selects(self, inst: &Inst, index: usize, operand: &RegOperand) -> bool {
        let is_result = operand.is_def() && (!operand.is_implicit() || inst.is_inline_asm());
        let is_source = operand.is_use() && !operand.is_implicit();
        match self {
            Self::Writes => operand.is_def(),
            Self::Reads => operand.is_use(),
            Self::Operands => true,
            Self::Results | Self::UnequalResult => is_result,
            Self::Destination => is_result && inst.position(Role::Vdst) == Some(index),
            Self::Factors => {
                let is = |role| inst.position(role) == Some(index);
                is(Role::Src0) || is(Role::Src1) || (inst.has(Prop::SWMMAC) && is(Role::Src2))
            }
            Self::Sources => is_source,
            Self::Inputs => !is_result,
            Self::Source(roles) => roles.iter().any(|&role| inst.position(role) == Some(index)),
            Self::SourcesBut(role) => is_source && inst.position(role) != Some(index),
            Self::ScalarResult => operand.is_def() && scalar_result(inst) == Some(index),
            Self::MaskResult => operand.is_def() && first_def(inst, is_mask_candidate) == Some(index),
            Self::LaneMask => match inst.position(Role::Src2) {
                Some(mask) if !matches!(inst.opcode, op::V_DIV_FMAS_F32_e64 | op::V_DIV_FMAS_F64_e64) => index == mask,
                _ => operand.is_use() && operand.is_implicit() && operand.reg.phys().is_some_and(is_vcc),
            },
            Self::Needs(_) | Self::NeedsSgpr(_) | Self::Overwrites(_) => false,
        }
    }
}

impl File {
    fn has(self, reg: PhysReg) -> bool {
        match self {
            Self::Any => true,
            Self::Scalar => is_sgpr(reg),
            Self::ScalarButVcc => is_sgpr(reg) && !is_vcc(reg),
            Self::Vcc => is_vcc(reg),
            Self::Vgpr => reg.bank() == Bank::Vgpr,
            Self::Agpr => reg.bank() == Bank::Agpr,
            Self::Vector => reg.is_vector(),
        }
    }
}

fn first_def(inst: &Inst, test: impl Fn(&RegOperand) -> bool) -> Option<usize> {
    inst.operands.iter().position(|operand| operand.reg().is_some_and(|operand| operand.is_def() && test(operand)))
}

pub(super) fn scalar_result(inst: &Inst) -> Option<usize> {
    let reads_lane = matches!(inst.opcode, op::V_READLANE_B32 | op::V_READFIRSTLANE_B32);
    let explicit = inst.position(if reads_lane { Role::Vdst } else { Role::Sdst });
    explicit.or_else(|| first_def(inst, |def| def.is_implicit() && def.reg.phys().is_some_and(is_sgpr)))
}

/// Whether it is in one of LLVM's scalar classes, as `$vcc`, `$exec` and `$scc` are.
pub fn is_sgpr(reg: PhysReg) -> bool {
    const IN_NO_FILE: [PhysReg; 5] =
        [PhysReg::MODE, PhysReg::LDS_DIRECT, PhysReg::ASYNCCNT, PhysReg::TENSORCNT, PhysReg::PC_REG];
    !reg.is_vector() && !IN_NO_FILE.contains(&reg)
}

pub fn is_vcc(reg: PhysReg) -> bool {
    reg.overlaps(PhysReg::VCC)
}

/// Whether the operand is `$vcc`, or names a scalar register that can hold a lane mask.
pub fn is_mask_candidate(operand: &RegOperand) -> bool {
    const NEVER: [PhysReg; 4] = [PhysReg::EXEC, PhysReg::M0, PhysReg::SGPR_NULL, PhysReg::SCC];
    let Some(reg) = operand.reg.phys() else { return false };
    is_vcc(reg) || (!operand.is_implicit() && is_sgpr(reg) && !NEVER.iter().any(|never| never.overlaps(reg)))
}
