//! Pairs the instructions that a later pass can merge into one `V_DUAL_*`, as in `GCNVOPDUtils.cpp`.
//!
//! Each instruction takes the first free one below it that fits. The pair becomes a cluster.

use smallvec::SmallVec;

use super::ScheduleDag;
use crate::ir::{Inst, Operand, Reg};
use crate::passes::scheduler::reason::Dependence;
use crate::target::inline::{Float, INLINE_INTEGERS, INLINE_REALS};
use crate::target::{Feature, Generation, Opcode, PhysReg, Prop, Role, Subtarget, op};

/// Literals and scalar registers that the two halves may read together.
const SCALAR_BUS_WIDTH: usize = 2;
/// The only source modifier that the long encoding has.
const NEG: i64 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Vopd,
    /// gfx1250's long encoding: more opcodes and `neg`, but no literal.
    Vopd3,
}

impl Encoding {
    /// The VGPR banks of the result and of each source. The two halves must not share one.
    fn banks(self) -> [Option<u32>; 4] {
        match self {
            Self::Vopd => [Some(2), Some(4), Some(4), Some(2)],
            Self::Vopd3 => [None, Some(4), Some(4), Some(4)],
        }
    }
}

/// The halves that an opcode can be. Whatever can be the first can also be the second, but for 64-bit operations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Halves {
    Both,
    First,
    Second,
}

fn halves(opcode: Opcode, encoding: Encoding, subtarget: &Subtarget) -> Option<Halves> {
    let is_gfx1250 = subtarget.has(Feature::Gfx1250Insts);
    let (short, long) = match opcode {
        op::V_MOV_B32_e32
        | op::V_FMAC_F32_e32
        | op::V_MUL_F32_e32
        | op::V_ADD_F32_e32
        | op::V_SUB_F32_e32
        | op::V_SUBREV_F32_e32
        | op::V_MUL_LEGACY_F32_e32
        | op::V_CNDMASK_B32_e32
        | op::V_MAX_F32_e32
        | op::V_MIN_F32_e32
        | op::V_DOT2C_F32_F16_e32 => (Some(Halves::Both), Some(Halves::Both)),
        op::V_FMAAK_F32 | op::V_FMAMK_F32 => (Some(Halves::Both), None),
        op::V_ADD_U32_e32 | op::V_LSHLREV_B32_e32 | op::V_DOT2C_F32_BF16_e32 => {
            (Some(Halves::Second), Some(Halves::Both))
        }
        op::V_AND_B32_e32 => ((!is_gfx1250).then_some(Halves::Second), Some(Halves::Second)),
        op::V_SUB_U32_e32 | op::V_LSHRREV_B32_e32 | op::V_ASHRREV_I32_e32 => {
            (is_gfx1250.then_some(Halves::Second), Some(Halves::Both))
        }
        op::V_MAX_I32_e32 | op::V_MIN_I32_e32 => (is_gfx1250.then_some(Halves::Second), Some(Halves::Second)),
        op::V_FMA_F32_e64
        | op::V_FMAC_F32_e64
        | op::V_MUL_F32_e64
        | op::V_ADD_F32_e64
        | op::V_SUB_F32_e64
        | op::V_SUBREV_F32_e64
        | op::V_MUL_LEGACY_F32_e64
        | op::V_CNDMASK_B32_e64
        | op::V_MAX_F32_e64
        | op::V_MIN_F32_e64
        | op::V_DOT2C_F32_F16_e64
        | op::V_DOT2C_F32_BF16_e64
        | op::V_ADD_U32_e64
        | op::V_SUB_U32_e64
        | op::V_LSHLREV_B32_e64
        | op::V_LSHRREV_B32_e64
        | op::V_ASHRREV_I32_e64
        | op::V_AND_B32_e64 => (None, Some(Halves::Both)),
        op::V_OR_B32_e32
        | op::V_XOR_B32_e32
        | op::V_XNOR_B32_e32
        | op::V_BITOP3_B32_e64
        | op::V_MAX_I32_e64
        | op::V_MIN_I32_e64 => (None, Some(Halves::Second)),
        _ => (None, is_double(opcode).then_some(Halves::First)),
    };
    match encoding {
        Encoding::Vopd => short,
        Encoding::Vopd3 if is_gfx1250 => long,
        Encoding::Vopd3 => None,
    }
}

fn is_double(opcode: Opcode) -> bool {
    matches!(opcode, op::V_FMA_F64_e64 | op::V_ADD_F64_pseudo_e32 | op::V_ADD_F64_pseudo_e64)
        || matches!(opcode, op::V_MUL_F64_pseudo_e32 | op::V_MUL_F64_pseudo_e64)
        || matches!(opcode, op::V_MAX_NUM_F64_e32 | op::V_MAX_NUM_F64_e64)
        || matches!(opcode, op::V_MIN_NUM_F64_e32 | op::V_MIN_NUM_F64_e64)
}

fn is_inline(opcode: Opcode, constant: &Operand) -> bool {
    let Some(value) = constant.imm() else { return false };
    let float = match opcode {
        op::V_DOT2C_F32_F16_e32 | op::V_DOT2C_F32_F16_e64 => Float::F16,
        op::V_DOT2C_F32_BF16_e32 | op::V_DOT2C_F32_BF16_e64 => Float::Bf16,
        _ if is_double(opcode) => Float::F64,
        _ => Float::F32,
    };
    let (integer, bits) =
        if float == Float::F64 { (value, value as u64) } else { ((value as i32).into(), (value as u32).into()) };
    INLINE_INTEGERS.contains(&integer) || INLINE_REALS.iter().any(|(_, own)| own[float as usize] == bits)
}

/// An instruction as one half of a pair.
struct Component<'a> {
    inst: &'a Inst,
    halves: Halves,
    /// The result and the three sources, where they are VGPRs.
    vgprs: [Option<PhysReg>; 4],
    literals: SmallVec<[&'a Operand; 2]>,
    /// Its first source, if that is a scalar register. The other half may share it.
    scalar: Option<Reg>,
    /// The lane mask of a select, which LLVM counts even if it is read already.
    mask: Option<Reg>,
}

impl<'a> Component<'a> {
    fn new(inst: &'a Inst, encoding: Encoding, subtarget: &Subtarget) -> Option<Self> {
        let halves = halves(inst.opcode, encoding, subtarget)?;
        let vgpr = |role| inst.reg(role)?.reg.phys().filter(|reg| reg.is_vector());
        let mut vgprs = [Role::Vdst, Role::Src0, Role::Src1, Role::Src2].map(vgpr);
        let mut mask = None;
        match inst.opcode {
            op::V_FMAMK_F32 => vgprs.swap(2, 3),
            op::V_CNDMASK_B32_e32 => mask = Some(PhysReg::VCC_LO.into()),
            op::V_CNDMASK_B32_e64 => mask = inst.reg(Role::Src2).map(|mask| mask.reg),
            _ => {}
        }
        let first = inst.operand(Role::Src0)?;
        let scalar = if vgprs[1].is_none() { first.reg().map(|first| first.reg) } else { None };
        let literal = (first.reg().is_none() && !is_inline(inst.opcode, first)).then_some(first);
        let literals: SmallVec<_> = literal.into_iter().chain(inst.operand(Role::Imm)).collect();
        let fits = encoding == Encoding::Vopd || literals.is_empty() && fits_long_encoding(inst);
        fits.then_some(Self { inst, halves, vgprs, literals, scalar, mask })
    }

    /// `checkVOPDRegConstraints`.
    fn pairs_with(&self, later: &Self, encoding: Encoding, subtarget: &Subtarget) -> bool {
        (self.halves == Halves::Both || self.halves != later.halves)
            && self.has_free_ports(later, encoding, subtarget)
            && self.fits_scalar_bus(later)
            && !later.depends_on(self)
    }

    /// LLVM counts every operand after the result, so an implicit definition too.
    fn depends_on(&self, earlier: &Self) -> bool {
        let operands = self.inst.regs().filter(|operand| operand.is_use() || operand.is_implicit());
        operands.filter_map(|operand| operand.reg.phys()).any(|reg| earlier.inst.defines_phys(reg))
    }

    fn fits_scalar_bus(&self, later: &Self) -> bool {
        let mut literals = self.literals.iter().chain(&later.literals);
        let literal = literals.next();
        let is_shared = later.scalar == self.scalar || later.scalar == self.mask;
        let scalars = [self.scalar, self.mask, if is_shared { None } else { later.scalar }, later.mask];
        literals.all(|other| Some(other) == literal)
            && scalars.iter().flatten().count() + usize::from(literal.is_some()) <= SCALAR_BUS_WIDTH
    }

    fn has_free_ports(&self, later: &Self, encoding: Encoding, subtarget: &Subtarget) -> bool {
        // From gfx12 on the second of two moves reads through the port of the third source.
        let has_spare_port = subtarget.generation() >= Generation::Gfx12
            && [self, later].iter().all(|half| half.inst.opcode == op::V_MOV_B32_e32);
        encoding.banks().into_iter().enumerate().all(|(port, banks)| {
            let Some((one, other)) = self.vgprs[port].zip(later.vgprs[port]) else { return true };
            let share_bank = banks.is_some_and(|banks| one.shares_bank_with(other, banks));
            let is_read_once = one == other && subtarget.has(Feature::Gfx1250Insts);
            let is_free = if port == 0 {
                !share_bank && !one.overlaps(other)
            } else {
                !share_bank || has_spare_port || is_read_once
            };
            is_free && one.vgpr_msb() == other.vgpr_msb()
        })
    }
}

fn fits_long_encoding(inst: &Inst) -> bool {
    let is_vgpr =
        |role| inst.operand(role).is_none_or(|source| source.reg().and_then(|it| it.reg.phys()?.vgpr_msb()).is_some());
    let has_only = |allowed: i64| move |role| inst.imm(role).unwrap_or(0) & !allowed == 0;
    let third_fits = match inst.opcode {
        op::V_BITOP3_B32_e64 => inst.imm(Role::Src2) == Some(0),
        op::V_CNDMASK_B32_e64 => true,
        _ => is_vgpr(Role::Src2),
    };
    is_vgpr(Role::Src1)
        && third_fits
        && [Role::Clamp, Role::Omod, Role::OpSel].into_iter().all(has_only(0))
        && [Role::Src0Modifiers, Role::Src1Modifiers, Role::Src2Modifiers].into_iter().all(has_only(NEG))
}

impl ScheduleDag<'_> {
    pub fn dual_partner(&self, node: usize) -> Option<usize> {
        let mut edges = self.preds(node).chain(self.succs(node));
        let edge = edges.find(|edge| edge.kind == Dependence::Cluster)?;
        let is_arithmetic = !self.nodes[node].inst.has(Prop::MAY_LOAD_OR_STORE | Prop::EXP);
        is_arithmetic.then_some(if edge.from == node { edge.to } else { edge.from })
    }

    pub(super) fn pair_for_dual_issue(&mut self, subtarget: &Subtarget) {
        const ENCODINGS: [Encoding; 2] = [Encoding::Vopd, Encoding::Vopd3];
        if !subtarget.has(Feature::Vopd) || !subtarget.is_wave32() {
            return;
        }
        let insts = self.nodes[..self.exit].iter().map(|node| node.inst).enumerate();
        let candidates: Vec<_> = insts
            .filter(|(_, inst)| inst.has(Prop::VALU))
            .map(|(node, inst)| (node, ENCODINGS.map(|encoding| Component::new(inst, encoding, subtarget))))
            .filter(|(_, components)| components.iter().any(Option::is_some))
            .collect();
        for (at, (first, own)) in candidates.iter().enumerate() {
            for (second, other) in &candidates[at + 1..] {
                if self.clusters[*first].is_some() {
                    break;
                }
                let fits = |encoding: Encoding| {
                    let pair = own[encoding as usize].as_ref().zip(other[encoding as usize].as_ref());
                    pair.is_some_and(|(own, other)| own.pairs_with(other, encoding, subtarget))
                };
                if self.clusters[*second].is_none() && ENCODINGS.into_iter().any(fits) {
                    self.fuse(*first, *second);
                }
            }
        }
    }
}
