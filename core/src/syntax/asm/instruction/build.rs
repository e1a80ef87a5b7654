//! Makes the instruction of a form whose slots are filled: MIR's opcode, with every operand that MIR gives it.

use std::ops::Range;

use smallvec::SmallVec;

use super::matcher::Placement;
use super::statement::{Content, Item, Statement};
use super::value::{SourceModifiers, Term, Value};
use super::{Machine, Parsed, constant, named, register};
use crate::ir::{ForcedLiteral, Inst, LiteralWidth, Operand, Reg};
use crate::target::syntax::{Element, Elements, Form, Format, Named, Slot, Takes, Trait, Wrappers};
use crate::target::{Feature, PhysReg, Prop, Role};

/// The sources that lists such as `op_sel` speak of, each with the operand that holds its modifiers.
pub const SOURCES: [(Role, Role); 3] =
    [(Role::Src0, Role::Src0Modifiers), (Role::Src1, Role::Src1Modifiers), (Role::Src2, Role::Src2Modifiers)];

/// An instruction, with the text that it came from.
pub struct Built<'a> {
    pub statement: &'a Statement<'a>,
    pub machine: Machine<'a>,
    pub form: &'static Form,
    placement: Placement,
    pub inst: Inst,
    /// The constants that are not inline.
    pub literals: SmallVec<[Literal; 2]>,
}

pub struct Literal {
    pub operand: usize,
    pub format: Format,
    pub is_wide: bool,
    /// It is written with `lit`, and perhaps is a literal only for that reason.
    pub is_forced: bool,
    pub could_be_inline: bool,
}

pub fn build<'a>(statement: &'a Statement<'a>, form: &'static Form, placement: Placement) -> Built<'a> {
    let (opcode, machine) = (form.opcode, statement.machine);
    let blanks =
        opcode.operands().iter().map(|it| if it.is_register { Operand::read(Reg::None) } else { Operand::Imm(0) });
    let mut built =
        Built { statement, machine, form, placement, inst: Inst::new(opcode, blanks), literals: SmallVec::new() };
    for (index, slot) in form.slots().iter().enumerate() {
        built.fill(slot, built.item(index));
    }
    if opcode.has(Prop::EXP) {
        built.enable_exports();
    }
    built.narrow_data();
    built.fill_unwritten();
    for (index, slot) in form.slots().iter().enumerate() {
        if let Takes::List { name, elements } = slot.takes {
            built.spread(name, elements, built.item(index).and_then(Item::number));
        }
    }
    for operand in built.inst.regs_mut().filter(|it| it.is_implicit() && it.reg == PhysReg::VCC.into()) {
        operand.reg = machine.subtarget.vcc().into();
    }
    built
}

impl<'a> Built<'a> {
    fn item(&self, slot: usize) -> Option<&'a Item<'a>> {
        self.placement[slot].map(|position| &self.statement.items[usize::from(position)])
    }

    /// The slots that the text fills, each with its item.
    pub fn filled(&self) -> impl Iterator<Item = (&'static Slot, &'a Item<'a>)> {
        self.form.slots().iter().enumerate().filter_map(|(index, slot)| Some((slot, self.item(index)?)))
    }

    fn is_written(&self, operand: usize) -> bool {
        self.filled().any(|(slot, _)| slot.operand.map(usize::from) == Some(operand))
    }

    /// The value of a modifier as it is written, and where.
    pub fn written(&self, name: Named) -> Option<(i64, Range<usize>)> {
        self.filled().find_map(|(slot, item)| match item.content {
            Content::Named(_, value) if slot.name()?.spelled_as() == name => Some((value, item.bytes.clone())),
            _ => None,
        })
    }

    /// Where an operand is written, or else the mnemonic.
    pub fn bytes_at(&self, operand: Option<usize>) -> Range<usize> {
        let found = self.filled().find(|(slot, _)| operand.is_some() && slot.operand.map(usize::from) == operand);
        found.map_or(self.statement.word.clone(), |(_, item)| item.bytes.clone())
    }

    pub fn phys(&self, role: Role) -> Option<PhysReg> {
        self.inst.reg(role)?.reg.phys()
    }

    /// The registers of an image's address, from gfx10 on.
    pub fn addresses(&self) -> impl Iterator<Item = PhysReg> + Clone {
        let operands = &self.inst.operands[self.inst.position(Role::Vaddr0).unwrap_or(self.inst.operands.len())..];
        operands.iter().map_while(|operand| operand.reg()?.reg.phys().filter(|reg| reg.is_vector()))
    }

    pub fn finish(self) -> Parsed {
        // The form's size counts a literal that it always has.
        let is_literal = |slot: &Slot| matches!(slot.takes, Takes::Value { format, .. } if format.is_literal());
        let is_counted = self.form.slots().iter().any(is_literal);
        let is_short = self.form.size() == 4;
        let has_room = is_short || (self.machine.subtarget.has(Feature::Vop3Literal) && !self.inst.has(Prop::DPP));
        let is_wide = |literal: &Literal| literal.is_wide && (is_short || literal.is_forced);
        let sizes = self.literals.iter().map(|literal| if is_wide(literal) { 8 } else { 4 });
        let literal = if has_room && !is_counted { sizes.max().unwrap_or(0) } else { 0 };
        // Before gfx12 each address of an image after the first takes a byte of further words.
        let addresses =
            if self.inst.has(Prop::MIMG) { self.addresses().skip(1).count().next_multiple_of(4) as u8 } else { 0 };
        Parsed { inst: self.inst, size: self.form.size() + literal + addresses, warning: None, is_wave64: false }
    }

    fn fill(&mut self, slot: &Slot, item: Option<&Item>) {
        match (slot.takes, slot.operand.map(usize::from), item.map(|item| &item.content)) {
            (Takes::Value { format, wrappers, .. }, Some(index), Some(Content::Value(value))) => {
                self.set_value(index, value, format, wrappers);
            }
            (Takes::Named(name), Some(index), _) => {
                let is_dpp8 = || self.form.opcode.operand_index(Role::Dpp8).is_some();
                let immediate = named::immediate(name, item.and_then(Item::number), is_dpp8);
                if index < self.form.opcode.operands().len() {
                    self.inst.operands[index] = Operand::Imm(immediate);
                } else if immediate != 0 {
                    self.inst.operands.insert(index, Operand::Imm(immediate));
                }
            }
            _ => {}
        }
    }

    fn set_register(&mut self, index: usize, reg: PhysReg) {
        let is_result = index < self.form.opcode.num_defs();
        self.inst.operands[index] = if is_result { Operand::def(reg) } else { Operand::read(reg) };
    }

    fn add_modifiers(&mut self, index: usize, modifiers: SourceModifiers) {
        if let Operand::Imm(bits) = &mut self.inst.operands[index] {
            *bits |= modifiers.bits();
        }
    }

    fn set_value(&mut self, index: usize, value: &Value, format: Format, wrappers: Wrappers) {
        let mut folded = value.modifiers;
        if wrappers != Wrappers::None {
            self.add_modifiers(index - 1, std::mem::take(&mut folded));
        }
        let has_wide_literals = self.machine.subtarget.has(Feature::BitLiterals64);
        let is_wide = match &value.term {
            Term::Register(reg) => return self.set_register(index, *reg),
            Term::Symbolic(expression) => {
                self.inst.operands[index] = Operand::Other(expression.to_string().into());
                format.is_64_bit()
            }
            Term::Constant(constant) => {
                let (abs, neg) = (folded.contains(SourceModifiers::ABS), folded.contains(SourceModifiers::NEG));
                let forced = if format.is_source() || format.is_literal() { value.forced } else { None };
                let holds_64_bits = self.form.size() == 4 || self.form.opcode.operand_index(Role::Imm).is_some();
                let immediate =
                    constant.folded(format, abs, neg).immediate(format, forced, holds_64_bits, self.machine);
                self.inst.operands[index] = Operand::Imm(immediate);
                match forced {
                    Some(width) => self.inst.rare_mut().forced_literals.push(ForcedLiteral { operand: index, width }),
                    None if constant::is_inline(immediate, format, self.machine) => return,
                    None => {}
                }
                constant::is_wide(immediate, format) || (format.is_64_bit() && forced.is_some())
            }
        };
        if format.is_source() || format.is_literal() {
            let (is_wide, is_forced) = (is_wide && has_wide_literals, value.forced.is_some());
            let is_high_half = format == Format::F64 && value.forced == Some(LiteralWidth::Bits32);
            let written = self.inst.operands[index].imm().map(|bits| if is_high_half { bits >> 32 } else { bits });
            let could_be_inline = written.is_some_and(|bits| constant::is_inline(bits, format, self.machine));
            self.literals.push(Literal { operand: index, format, is_wide, is_forced, could_be_inline });
        }
    }

    /// Gives each source its bit of a list. The half of a register says for itself which one `op_sel` selects.
    fn spread(&mut self, name: Named, elements: Elements, written: Option<i64>) {
        let is_all_ones = name == Named::OpSelHi && self.form.has(Trait::HighByDefault);
        let bits = written.unwrap_or(if is_all_ones { -1 } else { 0 });
        for (position, element) in elements.iter().enumerate() {
            let Some((operand, holder, bit)) = place_of(name, element) else { continue };
            let follows_halves = name == Named::OpSel && !self.inst.has(Prop::VINTERP);
            let half = self.phys(operand).filter(|&reg| follows_halves && register::is_half(reg));
            if (element != Element::Result || self.inst.position(operand).is_some())
                && half.map_or(bits >> position & 1 != 0, register::is_high_half)
                && let Some(index) = self.form.opcode.operand_index(holder)
            {
                self.add_modifiers(index, bit);
            }
        }
    }

    /// A compressed export has two registers, and names each of them twice.
    fn enable_exports(&mut self) {
        let sources = [Role::Src0, Role::Src1, Role::Src2, Role::Src3];
        let is_compressed = self.written(Named::Compr).is_some();
        if is_compressed && let Some(first) = self.inst.position(Role::Src0) {
            self.inst.operands.swap(first + 1, first + 2);
            self.inst.operands[first + 2..first + 4].fill(Operand::read(Reg::None));
        }
        let enabled = (0..).zip(sources).filter(|(_, role)| self.phys(*role).is_some());
        let mask = enabled.map(|(index, _)| if is_compressed { 3 << (2 * index) } else { 1 << index }).sum();
        self.inst.set_imm(Role::En, mask);
    }

    /// A 16-bit load or store touches only half of the register that it names.
    fn narrow_data(&mut self) {
        let is_high = self.form.has(Trait::HighHalf);
        let is_filled = self.inst.has(Prop::TIED_SOURCE_NOT_READ) && register::loads_fill_register(self.machine);
        if (is_high || self.form.has(Trait::LowHalf)) && !is_filled {
            for role in [Role::Vdst, Role::Vdata, Role::Data0] {
                let half = self.phys(role).and_then(|reg| register::half_of(reg, is_high));
                if let Some((index, half)) = self.inst.position(role).zip(half) {
                    self.set_register(index, half);
                }
            }
        }
    }

    /// Assembly writes only one of two operands that are tied, and leaves out a result's old value.
    fn fill_unwritten(&mut self) {
        let opcode = self.form.opcode;
        let phys = |inst: &Inst, index: usize| inst.operands[index].reg().and_then(|operand| operand.reg.phys());
        for (index, info) in opcode.operands().iter().enumerate() {
            let is_old_value = matches!(info.role, Some(Role::Old | Role::VdstIn)) && opcode.num_defs() > 0;
            let Some(result) = info.tied_to.map(usize::from).or(is_old_value.then_some(0)) else { continue };
            match (phys(&self.inst, result), phys(&self.inst, index)) {
                (Some(reg), None) if !self.is_written(index) => self.set_register(index, reg),
                (None, Some(reg)) => self.set_register(result, reg),
                _ => {}
            }
        }
        // On gfx8 a comparison with SDWA can only write `vcc`.
        if opcode.has(Prop::SDWA)
            && let Some(index) = opcode.operand_index(Role::Sdst)
            && phys(&self.inst, index).is_none()
        {
            self.set_register(index, PhysReg::VCC);
        }
    }
}

/// The operand that an element of a list speaks of, the operand that holds its bit, and that bit.
pub fn place_of(name: Named, element: Element) -> Option<(Role, Role, SourceModifiers)> {
    let bit = match name {
        Named::OpSel => SourceModifiers::OP_SEL,
        Named::OpSelHi => SourceModifiers::OP_SEL_HI,
        Named::NegLo => SourceModifiers::NEG,
        _ => SourceModifiers::NEG_HI,
    };
    match element {
        Element::Source(index) => Some((SOURCES[index].0, SOURCES[index].1, bit)),
        Element::Result => Some((Role::Vdst, Role::Src0Modifiers, SourceModifiers::RESULT_OP_SEL)),
        Element::Fixed(_) => None,
    }
}
