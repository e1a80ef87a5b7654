//! Turns one instruction into [`Effect`]s. Those of the two ALUs are in `scalar.rs` and `vector.rs`.

use super::effect::{Effect, Exact, Place, Wide, ZERO};
use crate::analysis::values::Code;
use crate::analysis::values::action::{Action, Formula, Slot, Source};
use crate::analysis::values::lower::{Lowering, writes_by_index};
use crate::analysis::values::number::Arithmetic;
use crate::ir::{Function, Inst, Operand};
use crate::target::{Feature, Opcode, PhysReg, Prop, SubReg, Subtarget, op};

pub struct Builder<'a> {
    pub inst: &'a Inst,
    pub subtarget: &'a Subtarget,
    pub function: &'a Function,
    pub effects: &'a mut Vec<Effect>,
    spares: u32,
}

impl<'a> Builder<'a> {
    pub fn new(inst: &'a Inst, code: &Code<'a>, effects: &'a mut Vec<Effect>) -> Self {
        Self { inst, subtarget: code.subtarget, function: code.function, effects, spares: 0 }
    }

    pub fn lower(mut self) {
        let inst = self.inst;
        let is_indexed = writes_by_index(inst);
        if inst.has(Prop::CALL) {
            return self.effects.push(Effect::Call);
        } else if inst.is_unknown() || (is_indexed && inst.has(Prop::SOP1)) {
            return self.effects.push(Effect::Action(Action::ForgetAll));
        } else if is_indexed {
            self.effects.push(Effect::ForgetVectors);
        } else if inst.opcode == op::BUNDLE || inst.opcode == op::KILL {
            return;
        }
        let start = self.effects.len();
        let followed = match inst.opcode {
            _ if is_indexed => None,
            op::COPY | op::REG_SEQUENCE | op::V_MOV_B64_PSEUDO | op::V_MOV_B64_e32 => self.copies(),
            op::AV_MOV_B32_IMM_PSEUDO | op::AV_MOV_B64_IMM_PSEUDO => self.copies(),
            _ if inst.has(Prop::SALU) => self.scalar(),
            _ if inst.has(Prop::VALU) => self.vector(),
            _ => None,
        };
        if followed.is_none() {
            self.effects.truncate(start);
        }
        let written: Vec<Slot> = self.effects[start..].iter().filter_map(Effect::result).collect();
        for def in inst.defs() {
            // LLVM also puts `implicit-def` on a move to say that a larger register is live.
            let is_own = |reg| inst.opcode.implicit_defs().iter().any(|own| own.overlaps(reg));
            let is_remark = followed.is_some() && def.is_implicit() && !def.reg.phys().is_some_and(is_own);
            let physical = def.reg.phys().map(|reg| (Slot::of(reg), reg.bits()));
            let place = physical.or_else(|| Place::of(def, self.function).map(|place| (place.slot, place.bits)));
            if let Some((first, bits)) = place.filter(|(slot, _)| !is_remark && !written.contains(slot)) {
                self.effects.push(Effect::Forget { first, dwords: bits.div_ceil(32), is_masked: self.obeys_exec() });
            }
        }
    }

    fn obeys_exec(&self) -> bool {
        let inst = self.inst;
        let writes_all = inst.has(Prop::MAI | Prop::WMMA | Prop::SWMMAC) || inst.opcode == op::V_SET_INACTIVE_B32;
        let reads_exec = inst.opcode.implicit_uses().contains(&PhysReg::EXEC);
        inst.opcode == op::IMPLICIT_DEF || (reads_exec && !writes_all)
    }

    fn copies(&mut self) -> Option<()> {
        let to = self.place(self.inst.operands.first()?)?;
        if self.inst.opcode != op::REG_SEQUENCE {
            return self.copy(to, self.inst.operands.get(1)?);
        }
        self.inst.operands[1..].chunks(2).try_for_each(|part| {
            let index = match part.get(1)? {
                Operand::Other(name) => SubReg::named(name.strip_prefix("%subreg.")?)?,
                number => SubReg::from_id(number.imm()?.try_into().ok()?)?,
            };
            self.copy(to.part(index)?, &part[0])
        })
    }

    pub fn copy(&mut self, to: Place, from: &Operand) -> Option<()> {
        if to.bits == 16 {
            let value = self.half(from);
            self.set_half(to, value, Source::Slot(to.slot));
            return Some(());
        }
        let source = self.source(from);
        let fits =
            self.place(from).is_none_or(|from| from.bits == to.bits && (to.slot.is_vector() || !from.slot.is_vector()));
        if !fits || !to.bits.is_multiple_of(32) {
            return None;
        }
        if self.is_mask(to) {
            let mask = self.mask(from);
            self.set_mask(to.slot, Formula::Copy(mask));
            return Some(());
        }
        let mut dwords: Vec<u32> = (0..to.bits / 32).collect();
        // Tuples may overlap.
        if source.slot().is_some_and(|from| from < to.slot) {
            dwords.reverse();
        }
        for dword in dwords {
            let part = source.slot().map(|slot| Source::Slot(slot.plus(dword)));
            let part = part.or_else(|| self.wide(from).get(dword as usize).copied()).unwrap_or(Source::Unknown);
            self.set(to.slot.plus(dword), Formula::Copy(part));
        }
        Some(())
    }

    pub fn place(&self, operand: &Operand) -> Option<Place> {
        Place::of(operand.reg()?, self.function)
    }

    pub fn is_mask(&self, place: Place) -> bool {
        !place.slot.is_vector() && place.bits == self.subtarget.wave_size()
    }

    /// A place that is read, unless its contents are undefined.
    fn read(&self, operand: &Operand) -> Option<Place> {
        Place::of(operand.reg().filter(|operand| !operand.is_undef())?, self.function)
    }

    /// The lowest 32 bits of an operand.
    pub fn source(&self, operand: &Operand) -> Source {
        let register = self.read(operand).filter(|place| place.bits >= 32).map(|place| Source::Slot(place.slot));
        register.or(operand.imm().map(|value| Source::Constant(value as u32))).unwrap_or(Source::Unknown)
    }

    /// An operand of 16 bits, with anything above them.
    pub fn half(&mut self, operand: &Operand) -> Source {
        match self.read(operand).filter(|place| place.bits == 16) {
            Some(Place { slot, is_high, .. }) => {
                self.apply(Arithmetic::ShiftRight, Source::Slot(slot), Source::Constant(16 * u32::from(is_high)))
            }
            None => self.source(operand),
        }
    }

    /// An operand of 64 bits.
    pub fn wide(&self, operand: &Operand) -> Wide {
        const LEAST_INLINE: i64 = -16;
        let has_wide_literal = self.subtarget.has(Feature::Gfx1250Insts)
            || matches!(self.inst.opcode, op::S_MOV_B64_IMM_PSEUDO | op::V_MOV_B64_PSEUDO);
        let upper = match (operand.imm(), self.read(operand)) {
            // Whether the sign of a 32-bit literal is extended depends on the opcode and the GPU.
            (Some(value), _) if !has_wide_literal && (i64::from(i32::MIN)..LEAST_INLINE).contains(&value) => {
                Source::Unknown
            }
            (Some(value), _) => Source::Constant((value >> 32) as u32),
            (_, Some(place)) if place.bits >= 64 => Source::Slot(place.slot.next()),
            _ => Source::Unknown,
        };
        [self.source(operand), upper]
    }

    /// An operand of the wave's size. As a source, a constant stands for both halves.
    pub fn mask(&mut self, operand: &Operand) -> Source {
        let [lower, upper] = self.wide(operand);
        if self.subtarget.is_wave32() || operand.imm().is_none() || lower == upper {
            return lower;
        }
        let pair = self.spare();
        self.set(pair.next(), Formula::Copy(upper));
        self.set(pair, Formula::Copy(lower))
    }

    pub fn spare(&mut self) -> Slot {
        self.spares += 1;
        Slot::spare(self.spares - 1)
    }

    pub fn set(&mut self, to: Slot, formula: Formula) -> Source {
        self.effects.push(Effect::Action(Action::Set { to, is_mask: false, formula }));
        Source::Slot(to)
    }

    pub fn set_mask(&mut self, to: Slot, formula: Formula) -> Source {
        self.effects.push(Effect::Action(Action::Set { to, is_mask: true, formula }));
        Source::Slot(to)
    }

    /// Writes 16 bits. The other half of the slot is taken from `rest`.
    pub fn set_half(&mut self, to: Place, value: Source, rest: Source) {
        let shift = 16 * u32::from(to.is_high);
        let value = self.apply(Arithmetic::And, value, Source::Constant(0xffff));
        let value = self.apply(Arithmetic::ShiftLeft, value, Source::Constant(shift));
        let rest = self.apply(Arithmetic::And, rest, Source::Constant(!(0xffff << shift)));
        self.set(to.slot, Formula::Apply(Arithmetic::Or, value, rest));
    }

    pub fn apply(&mut self, operation: Arithmetic, a: Source, b: Source) -> Source {
        let to = self.spare();
        self.set(to, Formula::Apply(operation, a, b))
    }

    /// The sources that are left out are 0.
    pub fn exact(&mut self, function: Exact, sources: &[Wide]) -> Wide {
        let to = self.spare();
        let sources = std::array::from_fn(|index| sources.get(index).copied().unwrap_or([ZERO; 2]));
        self.effects.push(Effect::Exact(to, function, sources));
        [to, to.next()].map(Source::Slot)
    }

    pub fn set_wide(&mut self, to: Place, value: Wide) {
        for (dword, half) in (0..to.bits / 32).zip(value) {
            self.set(to.slot.plus(dword), Formula::Copy(half));
        }
    }

    /// Lowers as for every other scope. A trace's workgroup has one dimension, so the ids above x are 0.
    pub fn shared(
        &mut self,
        opcode: Opcode,
        sources: [Source; 3],
        lower: &dyn Fn(&mut Lowering) -> Option<()>,
    ) -> Option<()> {
        let (inst, subtarget, mut actions) = (self.inst, self.subtarget, Vec::new());
        lower(&mut Lowering { inst, opcode, sources, subtarget, has_packed_ids: false, actions: &mut actions })?;
        self.effects.extend(actions.into_iter().map(Effect::Action));
        Some(())
    }
}
