//! Gives virtual registers classes that LLVM 22 has, and that its instructions take.
//!
//! Classes have been retired, and operands narrowed: `V_READFIRSTLANE_B32` once wrote any `sreg_32`, and may no longer
//! write `$m0`. Inline asm holds classes by number, and the numbers change with each release.

use rustc_hash::FxHashMap;

use super::{Change, Changes};
use crate::ir::{Function, InstId, Operand, Reg, RegOperand};
use crate::target::{Bank, PhysReg, RegClass, SubReg, Subtarget};

/// The named registers by which classes of one size differ.
const SPECIAL_MEMBERS: [&str; 9] =
    ["m0", "exec", "exec_lo", "exec_hi", "vcc", "vcc_lo", "flat_scr", "sgpr_null", "sgpr_null64"];
/// What the name of a class gains when it leaves some registers out, the fewest first.
const NARROWINGS: [&str; 7] = ["_xm0", "_xexec", "_xnull", "_xm0_xexec", "_xexec_xnull", "_align2", "_lo256"];

/// Inline asm's text and its extra flags come before the groups of operands.
const ASM_FIRST_GROUP: usize = 2;
// The parts of inline asm's flag word.
const ASM_KIND: i64 = 0b111;
const ASM_REGISTER_KINDS: std::ops::RangeInclusive<i64> = 1..=3;
const ASM_COUNT_SHIFT: u32 = 3;
const ASM_CLASS_SHIFT: u32 = 16;
const ASM_CLASS: i64 = 0x3fff << ASM_CLASS_SHIFT;
const ASM_TIED: i64 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question {
    class: RegClass,
    sub: Option<SubReg>,
    required: RegClass,
}

/// Remembers which classes lie within which.
#[derive(Default)]
pub struct Classes(FxHashMap<Question, bool>);

impl Classes {
    /// Whether each register of `class`, or this part of each, is in `required`.
    pub fn fits(&mut self, class: RegClass, sub: Option<SubReg>, required: RegClass) -> bool {
        *self.0.entry(Question { class, sub, required }).or_insert_with(|| {
            let mut parts = members(class).filter_map(|reg| sub.map_or(Some(reg), |sub| reg.sub(sub)));
            parts.all(|part| required.contains(part))
        })
    }

    pub fn rewrite(&mut self, function: &mut Function, subtarget: &Subtarget, changes: &mut Changes) {
        let mut is_changed = false;
        for class in function.virts_mut().iter_mut().filter_map(|info| info.class.as_mut()) {
            let today = successor(*class, subtarget);
            is_changed |= std::mem::replace(class, today) != today;
        }
        let ids: Vec<InstId> = function.all_insts().collect();
        for &id in &ids {
            for (index, info) in function[id].opcode.operands().iter().enumerate() {
                let operand = function[id].operands.get(index).and_then(Operand::reg).copied();
                if let Some((operand, required)) = operand.zip(info.class(subtarget)) {
                    is_changed |= self.narrow(function, operand, required);
                }
            }
        }
        for id in ids {
            is_changed |= function[id].is_inline_asm() && self.renumber_asm(function, id);
        }
        changes.insert_if(is_changed, Change::RegisterClasses);
    }

    fn narrow(&mut self, function: &mut Function, operand: RegOperand, required: RegClass) -> bool {
        let (Some(reg), false) = (operand.reg.virt(), operand.is_implicit()) else { return false };
        let Some(class) = function[reg].class.filter(|&class| !self.fits(class, operand.sub, required)) else {
            return false;
        };
        let names = NARROWINGS.iter().map(|suffix| format!("{}{suffix}", class.name()));
        let names = names.chain([format!("sgpr_{}", class.bits()), format!("ccr_sgpr_{}", class.bits())]);
        let narrower = names
            .filter_map(|name| RegClass::named(&name))
            .find(|&narrower| self.fits(narrower, None, class) && self.fits(narrower, operand.sub, required));
        function[reg].class = narrower.or(Some(class));
        narrower.is_some()
    }

    /// Where a group's class does not hold its register, the number is another release's.
    fn renumber_asm(&mut self, function: &mut Function, id: InstId) -> bool {
        let (mut index, mut is_changed) = (ASM_FIRST_GROUP, false);
        while let Some(word) = function[id].operands.get(index).and_then(Operand::imm) {
            let operand = function[id].operands.get(index + 1).and_then(Operand::reg).copied();
            let has_class = ASM_REGISTER_KINDS.contains(&(word & ASM_KIND)) && word & ASM_TIED == 0;
            if has_class
                && word & ASM_CLASS != 0
                && let Some(operand) = operand
            {
                let stated = RegClass::from_id(((word & ASM_CLASS) >> ASM_CLASS_SHIFT) as u32 - 1);
                let own = operand.reg.virt().and_then(|reg| function[reg].class);
                let holds = stated.is_some_and(|stated| match operand.reg {
                    Reg::Phys(reg) => stated.contains(reg),
                    _ => own.is_none_or(|own| self.fits(own, operand.sub, stated)),
                });
                if !holds {
                    let number = if operand.sub.is_some() { 0 } else { own.map_or(0, |own| own.id() + 1) };
                    function[id].operands[index] =
                        Operand::Imm(word & !ASM_CLASS | i64::from(number) << ASM_CLASS_SHIFT);
                    is_changed = true;
                }
            }
            index += 1 + usize::from(word as u16 >> ASM_COUNT_SHIFT);
        }
        is_changed
    }
}

fn members(class: RegClass) -> impl Iterator<Item = PhysReg> {
    let numbered = [Bank::Sgpr, Bank::Ttmp, Bank::Agpr, Bank::Vgpr].into_iter().flat_map(move |bank| {
        (0..bank.units().len() as u32 / 2).filter_map(move |index| PhysReg::new(bank, index, class.bits().div_ceil(32)))
    });
    numbered.chain(SPECIAL_MEMBERS.into_iter().filter_map(PhysReg::named)).filter(move |&reg| class.contains(reg))
}

/// The class that a virtual register has in LLVM 22.
fn successor(class: RegClass, subtarget: &Subtarget) -> RegClass {
    let renamed = match class.name() {
        "sreg_1" if subtarget.is_wave32() => RegClass::named("sreg_32"),
        "sreg_1_xexec" if subtarget.is_wave32() => RegClass::named("sreg_32_xm0_xexec"),
        // The wide classes that hold trap registers too are no longer allocated.
        name if name.starts_with("sreg_") && class.bits() > 64 => RegClass::named(&format!("sgpr_{}", class.bits())),
        _ => RegClass::from_id(class.id()),
    };
    renamed.unwrap_or(class)
}
