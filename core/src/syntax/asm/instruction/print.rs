//! Prints an instruction as llvm-mc does, whether it was read from assembly or from allocated MIR.

use std::fmt::Write;

use super::build::place_of;
use super::register;
use super::value::SourceModifiers;
use super::{Machine, constant, named};
use crate::ir::{BlockId, Inst, Operand};
use crate::target::syntax::{
    Class, Dialect, Dialects, Element, Elements, Form, Format, Kind, Mnemonic, Named, Slot, Takes, Trait, Wrappers,
};
use crate::target::{ADDRESSABLE_VGPRS, Bank, Opcode, PhysReg, Prop, Role, Subtarget, op};

/// `None` for what is no machine instruction: a pseudo such as `COPY`, or one with a virtual register. An instruction
/// that only other GPUs have is printed as the nearest of them prints it.
pub fn print_inst(inst: &Inst, subtarget: &Subtarget, block_label: &dyn Fn(BlockId) -> String) -> Option<String> {
    let opcode = lowered(inst);
    let forms = Mnemonic::printing(opcode);
    // Some forms leave out what the printer always writes, such as `vcc`.
    let fullest = |dialect| {
        let own = forms.clone().filter(|(_, form)| form.dialects.contains(dialect) && suits_half(inst, form));
        own.min_by_key(|(_, form)| (form.opcode != opcode, std::cmp::Reverse(form.slots().len())))
    };
    let mut machine = Machine { subtarget, dialect: Dialect::of(subtarget) };
    let (mnemonic, form) = fullest(machine.dialect).or_else(|| {
        let suitable = forms.clone().filter(|(_, form)| suits_half(inst, form));
        let others: Dialects = suitable.map(|(_, form)| form.dialects).collect();
        let mut others = Dialect::other_modes(subtarget).into_iter().chain(others.nearest(subtarget));
        others.find_map(|dialect| fullest(dialect).inspect(|_| machine = Machine::speaking(dialect)))
    })?;
    let is_aligned =
        form.opcode == opcode && opcode == inst.opcode && inst.rare.iter().all(|rare| rare.slots.is_none());
    let out = String::with_capacity(64);
    let mut printer = Printer { inst, form, is_aligned, machine, block_label, out, separator: " " };
    printer.out.extend([mnemonic.name(), form.printed_ending().text()]);
    for slot in form.slots() {
        printer.slot(slot)?;
    }
    Some(printer.out)
}

/// The pseudos that the tables do not connect with the instruction that they become.
fn lowered(inst: &Inst) -> Opcode {
    let writes_high_half = || data_of(inst).is_some_and(register::is_high_half);
    match inst.opcode {
        op::S_SETPC_B64_return | op::SI_TCRETURN | op::SI_TCRETURN_GFX | op::SI_TCRETURN_CHAIN => op::S_SETPC_B64,
        op::V_MOV_B32_indirect_read | op::V_MOV_B32_indirect_write => op::V_MOV_B32_e32,
        op::SI_CALL => op::S_SWAPPC_B64,
        op::V_FMA_MIX_F16_t16 if writes_high_half() => op::V_FMA_MIXHI_F16,
        op::V_FMA_MIX_F16_t16 => op::V_FMA_MIXLO_F16,
        opcode => opcode,
    }
}

fn data_of(inst: &Inst) -> Option<PhysReg> {
    [Role::Vdata, Role::Vdst, Role::Data0].into_iter().find_map(|role| inst.reg(role))?.reg.phys()
}

/// A 16-bit load or store of MIR becomes the instruction for the half that it names.
fn suits_half(inst: &Inst, form: &Form) -> bool {
    let is_for_half = form.has(Trait::LowHalf) || form.has(Trait::HighHalf);
    let half = if is_for_half { data_of(inst).filter(|&reg| register::is_half(reg)) } else { None };
    half.is_none_or(|half| register::is_high_half(half) == form.has(Trait::HighHalf))
}

struct Printer<'a> {
    inst: &'a Inst,
    form: &'static Form,
    /// The instruction has the form's operands in the form's order, so none need be looked for by its role.
    is_aligned: bool,
    machine: Machine<'a>,
    block_label: &'a dyn Fn(BlockId) -> String,
    out: String,
    /// What comes before the next operand.
    separator: &'static str,
}

impl<'a> Printer<'a> {
    /// The role by which the form's operand `index` must be looked for.
    fn role(&self, index: usize) -> Option<Role> {
        let is_there = self.is_aligned && self.inst.operands.get(index).is_some_and(|operand| !operand.is_implicit());
        if is_there { None } else { self.form.opcode.operands().get(index)?.role }
    }

    /// The position in the instruction of the form's operand `index`. The two may have different opcodes.
    fn position(&self, index: usize) -> Option<usize> {
        let role = self.role(index);
        let is_named = |role| self.inst.opcode.operand_index(role).is_some();
        let names_operands = || self.inst.opcode.operands().iter().any(|info| info.role.is_some());
        match role {
            Some(role) if is_named(role) => self.inst.position(role),
            Some(_) if self.inst.has(Prop::VALU | Prop::DS | Prop::FLAT) && names_operands() => None,
            _ => Some(index).filter(|&index| self.inst.operands.get(index).is_some_and(|it| !it.is_implicit())),
        }
    }

    fn immediate(&self, slot: &Slot) -> Option<i64> {
        let index = usize::from(slot.operand?);
        match self.role(index) {
            Some(role) if self.inst.opcode.operand_index(role).is_some() => self.inst.imm(role),
            _ => self.inst.operands[self.position(index)?].imm(),
        }
    }

    fn modifiers(&self, index: usize) -> SourceModifiers {
        let bits = self.position(index).and_then(|position| self.inst.operands[position].imm());
        SourceModifiers::from_bits_retain(bits.unwrap_or(0))
    }

    fn start_operand(&mut self) {
        self.out.push_str(std::mem::replace(&mut self.separator, ", "));
    }

    fn slot(&mut self, slot: &Slot) -> Option<()> {
        match slot.takes {
            Takes::Value { class, format, wrappers } => {
                self.start_operand();
                let class = Class::all_in(self.machine.dialect)[usize::from(class)];
                match slot.operand.map(usize::from) {
                    Some(index) if self.inst.has(Prop::EXP) => self.export_source(index)?,
                    Some(index) => self.source(index, class, format, wrappers)?,
                    None => register::write(&mut self.out, register::specials(|kind| class.has(kind)).next()?),
                }
                let is_offset = || slot.operand.map(usize::from) == self.form.opcode.operand_index(Role::Soffset);
                if self.inst.has(Prop::MTBUF) && is_offset() {
                    named::format::write(&mut self.out, self.inst.imm(Role::Format)?, self.machine);
                }
            }
            Takes::Word(word) => {
                let word = Form::word(word);
                let (before, after) = match word {
                    "[" => (self.separator, ""),
                    "]" => ("", ", "),
                    _ => (" ", " "),
                };
                self.out.extend([before, word]);
                self.separator = after;
            }
            Takes::List { name, elements } => self.list(name, elements),
            Takes::Named(Named::Format) => {}
            Takes::Named(name) if name.is_modifier() => {
                // A word that only selects the opcode has no operand.
                let value = if slot.operand.is_some() { self.immediate(slot).unwrap_or(0) } else { 1 };
                named::write_modifier(&mut self.out, name, value, self.form, self.machine);
            }
            Takes::Named(name) => {
                let value = if name == Named::Off { 0 } else { self.immediate(slot)? };
                if name != Named::Channel && (name != Named::ExitCode || value != 0) {
                    self.start_operand();
                    self.separator = if name == Named::Target { " " } else { ", " };
                }
                named::write_operand(&mut self.out, name, value, self.machine);
            }
        }
        Some(())
    }

    fn source(&mut self, index: usize, class: Class, format: Format, wrappers: Wrappers) -> Option<()> {
        let position = self.position(index)?;
        let operand = &self.inst.operands[position];
        let forced = self.inst.rare.iter().flat_map(|rare| &rare.forced_literals).find(|it| it.operand == position);
        let modifiers = if wrappers == Wrappers::None { SourceModifiers::empty() } else { self.modifiers(index - 1) };
        let has = |modifier| modifiers.contains(modifier);
        let (before, after) = match (has(SourceModifiers::NEG), has(SourceModifiers::ABS)) {
            _ if wrappers == Wrappers::Integer && has(SourceModifiers::SEXT) => ("sext(", ")"),
            _ if wrappers == Wrappers::Integer => ("", ""),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // A minus would become part of the number.
            (true, false) if operand.imm().is_some() && forced.is_none() => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) => ("", ""),
        };
        self.out.push_str(before);
        match operand {
            Operand::Reg(operand) => {
                let reg = operand.reg.phys()?;
                self.register(if class.has(Kind::Half) { reg } else { register::whole_of(reg) });
            }
            Operand::Imm(value) => {
                constant::write(&mut self.out, *value, format, forced.map(|it| it.width), self.machine)
            }
            Operand::Block(block) => self.out.push_str(&(self.block_label)(*block)),
            Operand::Global(text) => self.out.push_str(&relocation(text)?),
            Operand::Symbol(text) | Operand::Other(text) => self.out.push_str(text),
            _ => return None,
        }
        self.out.push_str(after);
        Some(())
    }

    /// Like llc, this names a VGPR above 255 by its low bits, and whole in a comment.
    fn register(&mut self, reg: PhysReg) {
        let is_high = reg.bank() == Bank::Vgpr && reg.index() >= ADDRESSABLE_VGPRS;
        if is_high && let Some(low) = register::moved(reg, reg.index() % ADDRESSABLE_VGPRS) {
            _ = write!(self.out, "{} /*{}*/", register::spell(low), register::spell(reg));
        } else {
            register::write(&mut self.out, reg);
        }
    }

    fn export_source(&mut self, index: usize) -> Option<()> {
        let first = self.inst.position(Role::Src0)?;
        let number = index - self.form.opcode.operand_index(Role::Src0)?;
        let held_in = if self.inst.imm(Role::Compr)? != 0 { number / 2 } else { number };
        if self.inst.imm(Role::En)? >> number & 1 == 0 {
            self.out.push_str("off");
        } else {
            self.register(self.inst.operands.get(first + held_in)?.reg()?.reg.phys()?);
        }
        Some(())
    }

    fn list(&mut self, name: Named, elements: Elements) {
        let is_set = |element| match place_of(name, element) {
            Some((_, holder, bit)) => self.inst.imm(holder).is_some_and(|bits| bits & bit.bits() != 0),
            None => element == Element::Fixed(true),
        };
        let default = name == Named::OpSelHi && self.form.opcode.has(Prop::PACKED);
        if elements.iter().any(|element| is_set(element) != default) {
            let bits: Vec<_> = elements.iter().map(|element| if is_set(element) { "1" } else { "0" }).collect();
            _ = write!(self.out, " {}:[{}]", named::keyword(name), bits.join(","));
        }
    }
}

/// MIR's `target-flags(amdgpu-rel32-lo) @f + 4` is `f@rel32@lo+4`.
fn relocation(global: &str) -> Option<String> {
    let (flags, symbol) = global.split_once('@')?;
    let flags = flags.trim_ascii().trim_start_matches("target-flags(amdgpu-").trim_end_matches(')');
    let flags = flags.replace("gotprel", "gotpcrel");
    let specifier: String = flags.split('-').filter(|part| !part.is_empty()).flat_map(|part| ["@", part]).collect();
    let end = if symbol.starts_with('"') { symbol.rfind('"')? + 1 } else { symbol.find(' ').unwrap_or(symbol.len()) };
    let (name, offset) = symbol.split_at(end);
    Some(format!("{name}{specifier}{}", offset.replace(' ', "")))
}
