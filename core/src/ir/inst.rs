//! One machine instruction.

use std::sync::Arc;

use thin_vec::ThinVec;

use super::{InstId, MemOperand, Metadata, Operand, Origin, RegFlags, RegOperand, SourceLocation, Text};
use crate::target::{Opcode, PhysReg, Prop, Role, op};

bitflags::bitflags! {
    /// The words before an opcode, in the order in which llc prints them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstFlags: u32 {
        const FRAME_SETUP = 1;
        const FRAME_DESTROY = 1 << 1;
        const NNAN = 1 << 2;
        const NINF = 1 << 3;
        const NSZ = 1 << 4;
        const ARCP = 1 << 5;
        const CONTRACT = 1 << 6;
        const AFN = 1 << 7;
        const REASSOC = 1 << 8;
        const NUW = 1 << 9;
        const NSW = 1 << 10;
        const EXACT = 1 << 11;
        const NO_FP_EXCEPT = 1 << 12;
        const NO_MERGE = 1 << 13;
        const UNPREDICTABLE = 1 << 14;
        const NO_CONVERGENT = 1 << 15;
        const NNEG = 1 << 16;
        const DISJOINT = 1 << 17;
        const NUSW = 1 << 18;
        const SAME_SIGN = 1 << 19;
        const IN_BOUNDS = 1 << 20;
        /// On a copy that splits a live range. MIR spells it only after LLVM 22.
        const LR_SPLIT = 1 << 21;
    }
}

/// What one operand is for, in an operand list that is not LLVM 22's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Role(Role),
    /// One bit of the cache policy, from the time when `glc`, `slc` and `dlc` were operands of their own.
    CacheBit(u8),
    /// Nothing that a pass asks for.
    Other,
}

/// A constant that assembly wrote as `lit(1)` or `lit64(1)`, so that it is a literal even if it could be inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForcedLiteral {
    /// The position of the operand.
    pub operand: usize,
    pub width: LiteralWidth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralWidth {
    Bits32,
    Bits64,
}

/// What assembly, or the comment in a dump, says of some instructions besides their operands and their spelling.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// The immediate of the wait that [`Inst::spelling`] shows. Once a pass changes it, the spelling is stale.
    pub spelled_count: Option<i64>,
    /// For assembly that a macro, an include or a repetition gave. [`Inst::line`] is then the outermost use of a macro
    /// or an include.
    pub expansion: Option<Origin>,
    /// For assembly, from `.loc`.
    pub location: Option<SourceLocation>,
}

/// What few instructions have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rare {
    /// The opcode as written, where LLVM 22 does not know it or calls it something else.
    pub name: Option<Text>,
    /// The purpose of each operand, by position, where that differs from the opcode's table.
    pub slots: Option<Vec<Slot>>,
    pub forced_literals: Vec<ForcedLiteral>,
    pub mmra: Option<Metadata>,
    /// The other trailing items (`pcsections !1`, `debug-instr-number 2`), as written, in llc's order.
    pub attachments: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    pub flags: InstFlags,
    /// Definitions first, implicit operands last.
    pub operands: Vec<Operand>,
    pub memory: ThinVec<MemOperand>,
    pub debug_location: Option<Metadata>,
    /// Whether this is bundled with the instruction before it. False for a bundle's first instruction.
    pub in_bundle: bool,
    /// The line of the input, from 1. An inserted instruction has the line that it came from.
    pub line: u32,
    /// The instruction on whose account a pass inserted this one.
    pub origin: Option<InstId>,
    /// The whole instruction as written, for assembly. Without it, it is printed from its operands.
    pub spelling: Option<Text>,
    pub written: Option<Box<Written>>,
    pub rare: Option<Arc<Rare>>,
}

impl Inst {
    /// Bits of the second operand of inline asm, which states its effects.
    pub const ASM_SIDE_EFFECTS: i64 = 1;
    pub const ASM_MAY_LOAD: i64 = 8;
    pub const ASM_MAY_STORE: i64 = 16;

    /// An instruction with exactly these operands.
    pub fn bare(opcode: Opcode, operands: Vec<Operand>) -> Self {
        Self {
            opcode,
            flags: InstFlags::empty(),
            operands,
            memory: ThinVec::new(),
            debug_location: None,
            in_bundle: false,
            line: 0,
            origin: None,
            spelling: None,
            written: None,
            rare: None,
        }
    }

    /// An instruction with these operands, followed by the implicit ones of its opcode.
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        let implicit = |flags| move |&reg: &PhysReg| Operand::Reg(RegOperand::new(reg, RegFlags::IMPLICIT | flags));
        let defs = opcode.implicit_defs().iter().map(implicit(RegFlags::DEF));
        let uses = opcode.implicit_uses().iter().map(implicit(RegFlags::empty()));
        Self::bare(opcode, operands.into_iter().chain(defs).chain(uses).collect())
    }

    /// Records that this comes from `source`, whose line and debug location it takes.
    pub fn derived_from(mut self, id: InstId, source: &Inst) -> Self {
        self.origin = Some(id);
        self.line = source.line;
        self.debug_location = source.debug_location.clone();
        self
    }

    /// Changes the opcode, and keeps the operands as they are.
    pub fn set_opcode(&mut self, opcode: Opcode) {
        self.opcode = opcode;
        if let Some(rare) = self.rare_if_any_mut() {
            (rare.name, rare.slots) = (None, None);
        }
    }

    /// Becomes what [`Self::new`] makes, and keeps only its place in the input, in the source and in a bundle.
    pub fn rebuild(&mut self, opcode: Opcode, operands: impl IntoIterator<Item = Operand>) {
        let Self { in_bundle, line, origin, .. } = *self;
        let debug_location = self.debug_location.take();
        let location = self.written.take().and_then(|written| written.location);
        let written = location.is_some().then(|| Box::new(Written { location, ..Written::default() }));
        *self = Self { debug_location, in_bundle, line, origin, written, ..Self::new(opcode, operands) };
    }

    /// Where in a macro or an included file it is written, if it comes from one.
    pub fn expansion(&self) -> Option<&Origin> {
        self.written.as_ref()?.expansion.as_ref()
    }

    /// Says which immediate the spelling of a wait stands for.
    pub fn set_spelled_count(&mut self, count: Option<i64>) {
        self.written.get_or_insert_default().spelled_count = count;
    }

    /// The opcode as written, where LLVM 22 does not know it or calls it something else.
    pub fn written_name(&self) -> Option<&str> {
        self.rare.as_ref()?.name.as_deref()
    }

    pub fn without_liveness(&self) -> Self {
        let mut inst = self.clone();
        inst.regs_mut().for_each(|operand| operand.flags -= RegFlags::LIVENESS);
        inst
    }

    pub fn rare_mut(&mut self) -> &mut Rare {
        Arc::make_mut(self.rare.get_or_insert_default())
    }

    pub fn rare_if_any_mut(&mut self) -> Option<&mut Rare> {
        self.rare.as_mut().map(Arc::make_mut)
    }

    pub fn mmra(&self) -> Option<&Metadata> {
        self.rare.as_ref()?.mmra.as_ref()
    }

    fn slots(&self) -> Option<&[Slot]> {
        self.rare.as_ref()?.slots.as_deref()
    }

    /// Where the operand with this role is, if the instruction has one.
    pub fn position(&self, role: Role) -> Option<usize> {
        let index = match self.slots() {
            Some(slots) => slots.iter().position(|slot| *slot == Slot::Role(role)),
            None => self.opcode.operand_index(role),
        };
        index.filter(|&index| self.operands.get(index).is_some_and(|operand| !operand.is_implicit()))
    }

    pub fn operand(&self, role: Role) -> Option<&Operand> {
        self.operands.get(self.position(role)?)
    }

    pub fn reg(&self, role: Role) -> Option<&RegOperand> {
        self.operand(role)?.reg()
    }

    /// The immediate with this role. One that the opcode has today, but the input's dialect lacks, is 0.
    pub fn imm(&self, role: Role) -> Option<i64> {
        if let Some(operand) = self.operand(role) {
            return operand.imm();
        }
        self.opcode.operand_index(role)?;
        let bit = |(slot, operand): (&Slot, &Operand)| match (slot, operand) {
            (Slot::CacheBit(mask), Operand::Imm(set)) if role == Role::Cpol && *set != 0 => i64::from(*mask),
            _ => 0,
        };
        Some(self.slots().unwrap_or_default().iter().zip(&self.operands).map(bit).fold(0, |all, bit| all | bit))
    }

    /// Sets the immediate with this role, in the input's dialect, as far as that can express it.
    pub fn set_imm(&mut self, role: Role, value: i64) {
        if let Some(index) = self.position(role) {
            self.operands[index] = Operand::Imm(value);
        } else if let (Role::Cpol, Some(Rare { slots: Some(slots), .. })) = (role, self.rare.as_deref()) {
            for (slot, operand) in slots.iter().zip(&mut self.operands) {
                if let Slot::CacheBit(mask) = slot {
                    *operand = Operand::Imm(i64::from(value & i64::from(*mask) != 0));
                }
            }
        }
    }

    /// Every register operand, explicit or implicit.
    pub fn regs(&self) -> impl DoubleEndedIterator<Item = &RegOperand> {
        self.operands.iter().filter_map(Operand::reg)
    }

    pub fn regs_mut(&mut self) -> impl Iterator<Item = &mut RegOperand> {
        self.operands.iter_mut().filter_map(Operand::reg_mut)
    }

    pub fn defs(&self) -> impl DoubleEndedIterator<Item = &RegOperand> {
        self.regs().filter(|reg| reg.is_def())
    }

    pub fn uses(&self) -> impl DoubleEndedIterator<Item = &RegOperand> {
        self.regs().filter(|reg| reg.is_use())
    }

    /// Whether any part of `reg` is named as a use, `undef` or not.
    pub fn uses_phys(&self, reg: PhysReg) -> bool {
        self.uses().rev().any(|operand| operand.reg.phys().is_some_and(|used| used.overlaps(reg)))
    }

    /// Whether any part of `reg` is named as a definition. Register masks do not count.
    pub fn defines_phys(&self, reg: PhysReg) -> bool {
        self.defs().any(|operand| operand.reg.phys().is_some_and(|defined| defined.overlaps(reg)))
    }

    /// The position of the definition that the use at `index` is tied to.
    pub fn tied_def(&self, index: usize) -> Option<usize> {
        let operand = self.operands.get(index)?.reg().filter(|reg| reg.is_use())?;
        if let Some(tied) = operand.tied {
            return Some(tied.into());
        }
        let index = match self.slots().map(|slots| slots.get(index)) {
            None if !operand.is_implicit() => index,
            Some(Some(Slot::Role(role))) => self.opcode.operand_index(*role)?,
            _ => return None,
        };
        self.opcode.operands().get(index)?.tied_to.map(usize::from)
    }

    /// Whether the opcode has any of these properties.
    pub fn has(&self, props: Prop) -> bool {
        self.opcode.has(props)
    }

    pub fn is_debug(&self) -> bool {
        matches!(self.opcode, op::DBG_VALUE | op::DBG_VALUE_LIST | op::DBG_LABEL | op::DBG_INSTR_REF | op::DBG_PHI)
    }

    pub fn is_inline_asm(&self) -> bool {
        matches!(self.opcode, op::INLINEASM | op::INLINEASM_BR)
    }

    fn asm_declares(&self, bit: i64) -> bool {
        self.is_inline_asm() && self.operands.get(1).and_then(Operand::imm).is_some_and(|effects| effects & bit != 0)
    }

    /// Of this instruction alone: a `BUNDLE` does not answer for what it holds.
    pub fn may_load(&self) -> bool {
        self.has(Prop::MAY_LOAD) || self.asm_declares(Self::ASM_MAY_LOAD)
    }

    pub fn may_store(&self) -> bool {
        self.has(Prop::MAY_STORE) || self.asm_declares(Self::ASM_MAY_STORE)
    }

    pub fn has_side_effects(&self) -> bool {
        self.has(Prop::SIDE_EFFECTS) || self.asm_declares(Self::ASM_SIDE_EFFECTS)
    }
}
