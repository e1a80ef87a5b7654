//! The address of a memory instruction as `getMemOperandsWithOffsetWidth` gives it: bases and an offset.

use smallvec::SmallVec;

use crate::ir::{Function, Inst, Operand, Reg, RegOperand};
use crate::target::{Prop, Role, SubReg, op};

#[derive(Clone, Debug)]
pub struct Address {
    pub bases: SmallVec<[Base; 2]>,
    pub offset: i64,
    /// The size of its data registers.
    pub bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Reg(Reg, Option<SubReg>),
    /// Fixed objects count down from -1.
    Frame(i64),
    Constant(i64),
}

impl Base {
    fn of(operand: &Operand) -> Option<Self> {
        match operand {
            Operand::Reg(reg) => Some(Self::Reg(reg.reg, reg.sub)),
            Operand::Frame(index) if index.fixed => Some(Self::Frame(-1 - i64::from(index.id))),
            Operand::Frame(index) => Some(Self::Frame(index.id.into())),
            _ => operand.imm().map(Self::Constant),
        }
    }

    /// Sorts as LLVM's numbers for registers do: single ones before tuples, and virtual ones last.
    pub fn rank(&self) -> (u8, i64) {
        match *self {
            Self::Reg(Reg::None, _) => (0, 0),
            Self::Reg(Reg::Phys(reg), _) => {
                let kind = 1 + 2 * u8::from(reg.dwords() > 1) + u8::from(reg.is_vector());
                (kind, i64::from(reg.dwords()) << 16 | i64::from(reg.index()))
            }
            Self::Reg(Reg::Virt(reg), _) => (5, reg.0.into()),
            Self::Constant(value) => (6, value),
            Self::Frame(index) => (7, index),
        }
    }
}

impl Address {
    /// `None` for what moves no data, or has no address of this form.
    pub fn of(function: &Function, inst: &Inst) -> Option<Self> {
        if !inst.has(Prop::MAY_LOAD_OR_STORE) {
            return None;
        }
        let base = |role| inst.operand(role).and_then(Base::of);
        let size = |role| inst.reg(role).map(|data| bytes_of(function, data));
        let data = || size(Role::Vdst).or_else(|| size(Role::Vdata));
        let mut offset = inst.imm(Role::Offset).unwrap_or(0);
        let mut bases = SmallVec::new();
        let bytes = if inst.has(Prop::DS) {
            bases.push(base(Role::Addr)?);
            let bytes = size(Role::Vdst).or_else(|| size(Role::Data0));
            if inst.opcode == op::DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 {
                64
            } else if inst.imm(Role::Offset).is_some() {
                bytes.unwrap_or(0)
            } else {
                let bytes = size(Role::Vdst).or_else(|| Some(bytes? + size(Role::Data1)?))?;
                offset = adjacent_pair(inst)? * i64::from(bytes / 2);
                bytes
            }
        } else if inst.has(Prop::BUFFER) {
            bases.push(base(Role::Srsrc)?);
            bases.extend(base(Role::Vaddr).filter(|base| !matches!(base, Base::Frame(_))));
            match base(Role::Soffset) {
                Some(Base::Constant(more)) => offset = offset.wrapping_add(more),
                other => bases.extend(other),
            }
            data()?
        } else if inst.has(Prop::IMAGE) {
            let resource = inst.position(Role::Srsrc).or_else(|| inst.position(Role::Rsrc))?;
            let first = inst.position(Role::Vaddr0).or_else(|| inst.position(Role::Vaddr))?;
            bases.push(Base::of(&inst.operands[resource])?);
            bases.extend(inst.operands.get(first..resource)?.iter().filter_map(Base::of));
            size(Role::Vdata)?
        } else if inst.has(Prop::SMRD) {
            bases.push(base(Role::Sbase)?);
            size(Role::Sdst)?
        } else if inst.has(Prop::FLAT) {
            bases.extend([Role::Vaddr, Role::Saddr].into_iter().filter_map(base));
            data()?
        } else {
            return None;
        };
        Some(Self { bases, offset, bytes })
    }
}

/// For an LDS instruction with two offsets: the first one, in elements, if the second is next to it.
fn adjacent_pair(inst: &Inst) -> Option<i64> {
    let (first, second) = (inst.imm(Role::Offset0)? & 0xff, inst.imm(Role::Offset1)? & 0xff);
    let is_strided = matches!(
        inst.opcode,
        op::DS_READ2ST64_B32 | op::DS_READ2ST64_B64 | op::DS_WRITE2ST64_B32 | op::DS_WRITE2ST64_B64
    );
    (first + 1 == second).then_some(if is_strided { first * 64 } else { first })
}

/// The size of what a register operand names.
pub fn bytes_of(function: &Function, operand: &RegOperand) -> u32 {
    let bits = match (operand.sub, operand.reg) {
        (Some(sub), _) => sub.bits(),
        (None, Reg::Phys(reg)) => reg.bits(),
        (None, Reg::Virt(reg)) => function[reg].class.map_or(0, |class| class.bits()),
        (None, Reg::None) => 0,
    };
    bits / 8
}
