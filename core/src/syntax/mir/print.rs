//! Prints a function's body as llc does, in the dialect that it came in. Single rows of assembly print as assembly.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{inline_asm, inst, mnemonics, successors};
use crate::ir::{BlockId, FrameIndex, Function, Inst, Metadata, Operand, Reg, RegFlags, RegOperand, Text, VirtReg};
use crate::syntax::asm;
use crate::target::{LaneMask, PhysReg, Prop, RegClass, SubReg, Subtarget, op};

pub struct Printer<'a> {
    function: &'a Function,
    subtarget: &'a Subtarget,
    survey: Cow<'a, Survey>,
    /// Leave out the successors that a reader would guess, as `-simplify-mir` does.
    pub simplify: bool,
    /// State the class at definitions after the opcode too, so that the text needs no `registers` list.
    pub states_classes: bool,
}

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

pub(super) fn write_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// `0x`, then `width` of the 16 `digits`.
fn write_hex(out: &mut String, value: u64, width: usize, digits: &[u8; 16]) {
    let significant = (u64::BITS - value.leading_zeros()).div_ceil(4) as usize;
    let zeros_end = out.len() + 2 + width - significant;
    out.push_str("0x0000000000000000");
    out.truncate(zeros_end);
    for place in (0..significant).rev() {
        // The mask tells the compiler that the character is one byte long.
        out.push(char::from(digits[(value >> (4 * place)) as usize & 15] & 0x7f));
    }
}

pub(super) fn write_metadata(out: &mut String, node: &Metadata) {
    match node {
        Metadata::Numbered(number) => {
            out.push('!');
            write_number(out, *number);
        }
        Metadata::Inline(text) => out.push_str(text),
    }
}

/// What printing one instruction needs to know of the whole function. Keep it to make many printers cheaply.
#[derive(Clone)]
pub struct Survey {
    /// Whether each virtual register has a definition. Its class is printed there, or else at every use.
    defined: Vec<bool>,
    stack_names: FxHashMap<FrameIndex, Text>,
}

impl Survey {
    pub fn new(function: &Function) -> Self {
        let mut defined = vec![false; function.virts.len()];
        if !defined.is_empty() {
            for reg in function.all_insts().flat_map(|id| function[id].defs()).filter_map(|def| def.reg.virt()) {
                defined[reg.index()] = true;
            }
        }
        let named = function.stack.iter().filter_map(|object| Some((object.index, object.name.clone()?)));
        Self { defined, stack_names: named.collect() }
    }
}

impl<'a> Printer<'a> {
    pub fn new(function: &'a Function, subtarget: &'a Subtarget) -> Self {
        Self { function, subtarget, survey: Cow::Owned(Survey::new(function)), simplify: false, states_classes: false }
    }

    pub fn with(function: &'a Function, subtarget: &'a Subtarget, survey: &'a Survey) -> Self {
        Self { function, subtarget, survey: Cow::Borrowed(survey), simplify: false, states_classes: false }
    }

    /// The whole YAML document. `fields` are those that go before the body.
    pub fn document(&self, fields: &str, out: &mut String) {
        out.extend(["---\n", fields, "body:             |\n"]);
        for block in self.function.blocks() {
            out.push_str(if block == BlockId::ENTRY { "  " } else { "  \n  " });
            self.label(block, out);
            out.push('\n');
            let after_label = out.len();
            if let Some(successors) = self.successors(block) {
                out.extend(["    ", &successors, "\n"]);
            }
            if !self.function[block].live_ins.is_empty() {
                out.push_str("    ");
                self.live_ins(block, out);
                out.push('\n');
            }
            if out.len() > after_label && self.function.first(block).is_some() {
                out.push_str("  \n");
            }
            for id in self.function.insts(block) {
                let inst = &self.function[id];
                out.push_str("    ");
                if inst.in_bundle {
                    out.push_str("  ");
                }
                self.inst(inst, out);
                let continues = self.function.next(id).is_some_and(|next| self.function[next].in_bundle);
                match (inst.in_bundle, continues) {
                    (false, true) => out.push_str(" {\n"),
                    (true, false) => out.push_str("\n    }\n"),
                    _ => out.push('\n'),
                }
            }
        }
        out.push_str("...\n");
    }

    /// `bb.1.name (align 4):`
    pub fn label(&self, id: BlockId, out: &mut String) {
        if self.function.assembly.is_some() {
            return out.push_str(&asm::label(self.function, id));
        }
        let block = &self.function[id];
        out.push_str("bb.");
        write_number(out, self.function.block_number(id));
        if let Some(name) = &block.name {
            out.extend([".", name]);
        }
        if !block.attributes.is_empty() {
            out.extend([" (", &block.attributes.join(", "), ")"]);
        }
        out.push(':');
    }

    /// The `successors:` line, if llc prints one.
    pub fn successors(&self, block: BlockId) -> Option<String> {
        let listed = &self.function[block].successors;
        let even = listed.first().is_none_or(|first| listed.iter().all(|next| next.probability == first.probability));
        // Equal shares that needed rounding do not count as even.
        let implied = listed.is_empty() || self.simplify && even && listed.len().is_power_of_two();
        if implied && self.function.successors(block).eq(successors::guess(self.function, block)) {
            return None;
        }
        let mut line = String::with_capacity(16 + 24 * listed.len());
        line.push_str("successors:");
        for (index, probability) in self.function[block].probabilities().enumerate() {
            line.push_str(if index == 0 { " %bb." } else { ", %bb." });
            write_number(&mut line, self.function.block_number(listed[index].block));
            if !implied {
                line.push('(');
                write_hex(&mut line, probability.into(), 8, b"0123456789abcdef");
                line.push(')');
            }
        }
        Some(line)
    }

    /// The `liveins:` line of a block that has some.
    pub fn live_ins(&self, block: BlockId, out: &mut String) {
        out.push_str("liveins:");
        for live_in in &self.function[block].live_ins {
            out.push(' ');
            self.phys(live_in.reg, out);
            if live_in.lanes != LaneMask::MAX {
                out.push(':');
                write_hex(out, live_in.lanes, 16, b"0123456789ABCDEF");
            }
            out.push(',');
        }
        out.pop();
    }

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
    fn phys(&self, reg: PhysReg, out: &mut String) {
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
                match self.function.virts.get(reg.index()).and_then(|info| info.name.as_ref()) {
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

        let known = |reg: VirtReg| Some((self.function.virts.get(reg.index())?, self.survey.defined[reg.index()]));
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
