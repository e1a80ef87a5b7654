//! Prints one instruction, and its operands.

use std::fmt::Write;

use super::{Printer, write_metadata, write_number};
use crate::ir::{FrameIndex, Inst, Operand, Reg, RegFlags, RegOperand, VirtReg};
use crate::syntax::asm;
use crate::syntax::mir::{inline_asm, inst, mnemonics};
use crate::target::{PhysReg, Prop, RegClass, SubReg, op};

/// The words before a register, but for `implicit` and `def`, in llc's order.
const REGISTER_FLAGS: [(&str, RegFlags); 7] = [
    ("internal ", RegFlags::INTERNAL),
    ("dead ", RegFlags::DEAD),
    ("killed ", RegFlags::KILLED),
    ("undef ", RegFlags::UNDEF),
    ("early-clobber ", RegFlags::EARLY_CLOBBER),
    ("debug-use ", RegFlags::DEBUG_USE),
    ("renamable ", RegFlags::RENAMABLE),
];

impl Printer<'_> {
    /// One instruction, with no indentation and no bundle braces.
    pub fn inst(&self, inst: &Inst, out: &mut String) {
        if self.function.assembly.is_some() {
            return out.push_str(&asm::spell(inst, self.subtarget));
        }
        let is_leading = |operand: &&Operand| operand.reg().is_some_and(|reg| reg.is_def() && !reg.is_implicit());
        let leading = inst.operands.iter().take_while(is_leading).count();
        let mut state = OperandState::new(inst, leading);
        for index in 0..leading {
            self.operand(inst, index, &mut state, out);
            out.push_str(if index + 1 == leading { " = " } else { ", " });
        }
        if !inst.flags.is_empty() {
            for (name, _) in inst::FLAGS.iter().filter(|(_, flag)| inst.flags.contains(*flag)) {
                out.extend([name, " "]);
            }
        }
        match inst.written_name() {
            Some(name) => out.push_str(name),
            None => inst.opcode.write_name(out),
        }
        let mut is_first = true;
        let mut separate =
            |out: &mut String| if std::mem::take(&mut is_first) { out.push(' ') } else { out.push_str(", ") };
        for index in leading..inst.operands.len() {
            separate(out);
            self.operand(inst, index, &mut state, out);
        }
        let attachments = inst.rare.as_ref().map_or(&[][..], |rare| &rare.attachments);
        // `cfi-type`, `deactivation-symbol` and `debug-instr-number` follow `mmra`.
        let (early, late) = attachments.split_at(attachments.partition_point(|text| !text.starts_with(['c', 'd'])));
        for (texts, keyword, node) in
            [(early, "mmra ", inst.mmra()), (late, "debug-location ", inst.debug_location.as_ref())]
        {
            for text in texts {
                separate(out);
                out.push_str(text);
            }
            if let Some(node) = node {
                separate(out);
                out.push_str(keyword);
                write_metadata(out, node);
            }
        }
        for (index, memory) in inst.memory.iter().enumerate() {
            out.push_str(if index == 0 { " :: " } else { ", " });
            self.memory_operand(memory, out);
        }
    }

    fn operand(&self, inst: &Inst, index: usize, state: &mut OperandState, out: &mut String) {
        match &inst.operands[index] {
            Operand::Reg(operand) => self.register_operand(inst, index, operand, state, out),
            Operand::Imm(value) if inst.is_inline_asm() && (index == 1 || index == state.next_asm_group) => {
                let named = self.function.dialect.named_asm_flags;
                state.next_asm_group = index + 1 + inline_asm::write_flags(out, index, *value, named);
            }
            Operand::Imm(value) => self.immediate(inst, index, *value, out),
            Operand::Block(block) => {
                out.push_str("%bb.");
                write_number(out, self.function.block_number(*block));
            }
            Operand::Frame(frame) => self.frame_index(*frame, out),
            Operand::Metadata(node) => write_metadata(out, node),
            Operand::Symbol(name) => {
                out.push(if self.function.dialect.percent_registers { '$' } else { '&' });
                inline_asm::write_symbol(out, name);
            }
            Operand::RegMask(text) | Operand::Global(text) | Operand::Mnemonic(text) | Operand::Other(text) => {
                out.push_str(text);
            }
        }
    }

    fn immediate(&self, inst: &Inst, index: usize, value: i64, out: &mut String) {
        let is_sub_register = match inst.opcode {
            op::REG_SEQUENCE => index > 1 && index.is_multiple_of(2),
            op::EXTRACT_SUBREG => index == 2,
            op::INSERT_SUBREG | op::SUBREG_TO_REG => index == 3,
            _ => false,
        };
        if let Some(sub) = is_sub_register.then(|| SubReg::from_id(value.try_into().ok()?)).flatten() {
            out.extend(["%subreg.", sub.name()]);
        } else if !mnemonics::write(out, inst.opcode, value, self.function.dialect, self.subtarget) {
            write_number(out, value);
        }
    }

    pub(super) fn frame_index(&self, index: FrameIndex, out: &mut String) {
        out.push_str(if index.fixed { "%fixed-stack." } else { "%stack." });
        write_number(out, index.id);
        if let Some(name) = self.survey.stack_names.get(&index) {
            out.extend([".", name]);
        }
    }

    #[inline]
    pub(super) fn phys(&self, reg: PhysReg, out: &mut String) {
        out.push(if self.function.dialect.percent_registers { '%' } else { '$' });
        reg.write_name(out);
    }

    /// A register with its sub-register, and nothing else: `$vgpr0` or `%5.sub1`.
    #[inline]
    pub fn register(&self, reg: Reg, sub: Option<SubReg>, out: &mut String) {
        if let (Reg::Phys(reg), Some(_)) = (reg, self.function.assembly) {
            return out.push_str(&asm::spell_register(reg));
        }
        let dialect = self.function.dialect;
        match reg {
            Reg::None if !dialect.percent_registers => out.push_str("$noreg"),
            Reg::None => out.push_str(if dialect.underscore { "_" } else { "%noreg" }),
            Reg::Phys(reg) => self.phys(reg, out),
            Reg::Virt(reg) => {
                out.push('%');
                match self.function.virts().get(reg.index()).and_then(|info| info.name.as_ref()) {
                    Some(name) => out.push_str(name),
                    None => write_number(out, reg.0),
                }
            }
        }
        if let Some(sub) = sub {
            out.extend([".", sub.name()]);
        }
    }

    fn register_operand(
        &self,
        inst: &Inst,
        index: usize,
        operand: &RegOperand,
        state: &mut OperandState,
        out: &mut String,
    ) {
        let is_leading = index < state.leading;
        match (operand.is_implicit(), operand.is_def()) {
            (true, true) => out.push_str("implicit-def "),
            (true, false) => out.push_str("implicit "),
            (false, true) if !is_leading => out.push_str("def "),
            _ => {}
        }
        let mut flags = operand.flags - RegFlags::IMPLICIT - RegFlags::DEF;
        let is_fixed = || inst.has(if operand.is_def() { Prop::FIXED_DEFS } else { Prop::FIXED_SOURCES });
        if flags.contains(RegFlags::RENAMABLE) && (operand.reg.phys().is_none() || is_fixed()) {
            flags -= RegFlags::RENAMABLE;
        }
        if !flags.is_empty() {
            for &(name, flag) in &REGISTER_FLAGS {
                if flags.contains(flag) {
                    out.push_str(name);
                }
            }
        }
        self.register(operand.reg, operand.sub, out);

        let known = |reg: VirtReg| Some((self.function.virts().get(reg.index())?, self.survey.defined[reg.index()]));
        let virt = operand.reg.virt().and_then(known);
        let is_stated = is_leading || self.states_classes && operand.is_def();
        if let Some((info, _)) = virt.filter(|(_, defined)| is_stated || !defined) {
            let class = info.class.map(RegClass::name).or(info.bank.as_deref()).or(info.ty.as_ref().map(|_| "_"));
            if let Some(class) = class {
                out.extend([":", class]);
            }
        }
        if let Some(def) = state.prints_ties.then(|| inst.tied_def(index)).flatten() {
            _ = write!(out, "(tied-def {def})");
        }
        if let Some(ty) = virt.and_then(|(info, _)| info.ty.as_ref())
            && state.prints_type(inst, index)
        {
            out.extend(["(", ty, ")"]);
        }
    }
}

/// What printing one operand needs to know of the others.
struct OperandState {
    /// How many definitions stand before `=`.
    leading: usize,
    /// Ties are printed only if some tie is not implied by the opcode.
    prints_ties: bool,
    /// One bit for each of a generic opcode's type variables that has been printed.
    printed_types: u32,
    /// The position of inline asm's next flag word.
    next_asm_group: usize,
}

impl OperandState {
    fn new(inst: &Inst, leading: usize) -> Self {
        let is_unusual = |(index, operand): (usize, &Operand)| {
            let tied = operand.reg().and_then(|reg| reg.tied);
            tied.is_some() && tied != inst.opcode.operands().get(index).and_then(|info| info.tied_to).map(u16::from)
        };
        Self {
            leading,
            prints_ties: inst.operands.iter().enumerate().any(is_unusual),
            printed_types: 0,
            next_asm_group: 2,
        }
    }

    fn prints_type(&mut self, inst: &Inst, index: usize) -> bool {
        let variable = inst.opcode.operands().get(index).and_then(|info| info.generic_type);
        let (Some(variable), false) = (variable, inst.has(Prop::VARIADIC)) else { return true };
        let is_first = self.printed_types & (1 << variable) == 0;
        self.printed_types |= 1 << variable;
        is_first
    }
}
