//! What an instruction does to a trace: its [`Action`]s, and what can only be followed with each lane's number at hand.

use crate::analysis::values::Code;
use crate::analysis::values::action::{Action, Formula, Slot, Source, Test};
use crate::analysis::values::lower::{Lowering, is_storage, writes_by_index};
use crate::analysis::values::number::Arithmetic;
use crate::ir::{Function, Inst, Operand, Reg, RegOperand};
use crate::target::{Feature, Opcode, PhysReg, Prop, SubReg, Subtarget, op};

/// The lower half of a 64-bit value, and the upper.
pub type Wide = [Source; 2];
/// A function that gives nothing unless all its sources are known.
pub type Exact = fn(u64, u64, u64) -> u64;

pub const ZERO: Source = Source::Constant(0);
pub const EXEC: Source = Source::Slot(Slot::EXEC);

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Action(Action),
    /// Sets a pair of temporaries.
    Exact(Slot, Exact, [Wide; 3]),
    /// Gives each lane all ones or 0, by its bit of a mask.
    Spread {
        to: Slot,
        mask: Source,
    },
    /// Sets a mask to the active lanes in which `of` is 1.
    Gather {
        to: Slot,
        of: Source,
        cause: Cause,
    },
    ReadLane {
        to: Slot,
        of: Source,
        lane: Source,
    },
    WriteLane {
        to: Slot,
        value: Source,
        lane: Source,
    },
    /// Sets a vector register in all its lanes, active or not.
    Overwrite {
        to: Slot,
        value: Source,
    },
    /// `is_masked` spares the lanes of a vector register that are off.
    Forget {
        first: Slot,
        dwords: u32,
        is_masked: bool,
    },
    ForgetVectors,
    /// Forgets what the call's register mask does not preserve.
    Call,
}

/// What decides a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Compare,
    /// It is the same for all lanes.
    Uniform,
    Carry,
}

/// A register, or a part of one.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: Slot,
    pub bits: u32,
    /// Whether it is the upper 16 bits of its slot.
    pub is_high: bool,
}

impl Place {
    pub fn of(operand: &RegOperand, function: &Function) -> Option<Self> {
        match operand.reg {
            Reg::Phys(reg) => is_storage(reg).then(|| Self {
                slot: Slot::of(reg),
                bits: reg.bits(),
                is_high: reg.units().start % 2 == 1,
            }),
            Reg::Virt(reg) => {
                let class = function[reg].class?;
                let whole = Self { slot: Slot::of_virtual(reg, !class.is_sgpr()), bits: class.bits(), is_high: false };
                operand.sub.map_or(Some(whole), |sub| whole.part(sub))
            }
            Reg::None => None,
        }
    }

    fn part(self, sub: SubReg) -> Option<Self> {
        let (offset, bits) = (sub.offset(), sub.bits());
        (offset + bits <= self.bits).then(|| Self {
            slot: self.slot.plus(offset / 32),
            bits,
            is_high: offset % 32 != 0,
        })
    }
}

/// Turns one instruction into effects.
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
        let is_followed = match inst.opcode {
            _ if is_indexed => None,
            op::COPY | op::REG_SEQUENCE | op::V_MOV_B64_PSEUDO | op::V_MOV_B64_e32 => self.copies(),
            op::AV_MOV_B32_IMM_PSEUDO | op::AV_MOV_B64_IMM_PSEUDO => self.copies(),
            _ if inst.has(Prop::SALU) => self.scalar(),
            _ if inst.has(Prop::VALU) => self.vector(),
            _ => None,
        };
        if is_followed.is_none() {
            self.effects.truncate(start);
        }
        let written: Vec<Slot> = self.effects[start..].iter().filter_map(Effect::result).collect();
        for def in inst.defs() {
            // LLVM also puts `implicit-def` on a move to say that a larger register is live.
            let is_own = |reg| inst.opcode.implicit_defs().iter().any(|own| own.overlaps(reg));
            let is_remark = is_followed.is_some() && def.is_implicit() && !def.reg.phys().is_some_and(is_own);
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
        (fits && to.bits.is_multiple_of(32)).then_some(())?;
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
        self.place(operand).filter(|_| operand.reg().is_some_and(|operand| !operand.is_undef()))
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

impl Effect {
    /// The first slot that it writes.
    pub fn result(&self) -> Option<Slot> {
        match *self {
            Self::Action(Action::Test(_)) => Some(Slot::SCC),
            Self::Action(Action::Set { to, .. })
            | Self::Exact(to, ..)
            | Self::Spread { to, .. }
            | Self::Gather { to, .. }
            | Self::ReadLane { to, .. }
            | Self::WriteLane { to, .. }
            | Self::Overwrite { to, .. }
            | Self::Forget { first: to, .. } => Some(to),
            Self::Action(_) | Self::ForgetVectors | Self::Call => None,
        }
    }

    /// Whether it compares lanes, sets `exec`, or branches on a mask.
    pub fn is_about_lanes(&self) -> bool {
        match self {
            Self::Gather { cause, .. } => *cause != Cause::Carry,
            Self::Action(Action::Branch { test: Test::NonZero { is_mask, .. }, .. }) => *is_mask,
            _ => self.result().map(Slot::lower) == Some(Slot::EXEC),
        }
    }

    /// The masks that it makes a mask of, bit by bit.
    pub fn masks_read(&self) -> impl Iterator<Item = Slot> + use<> {
        let sources = match *self {
            Self::Action(Action::Set { is_mask: true, formula, .. }) => match formula {
                Formula::Copy(a) => [a, ZERO],
                Formula::Select(a, b) | Formula::Apply(Arithmetic::And | Arithmetic::Or | Arithmetic::Xor, a, b) => {
                    [a, b]
                }
                _ => [ZERO; 2],
            },
            _ => [ZERO; 2],
        };
        sources.into_iter().filter_map(Source::slot).filter(|&slot| slot != Slot::EXEC)
    }

    /// The mask that it decides from something other than masks.
    pub fn decision(&self) -> Option<(Slot, Cause)> {
        match *self {
            Self::Gather { to, cause, .. } => Some((to, cause)),
            Self::Action(Action::Set { to, is_mask: true, formula: Formula::Select(a, b) }) => [a, b]
                .iter()
                .all(|source| matches!(source, Source::Constant(0 | u32::MAX)))
                .then_some((to, Cause::Uniform)),
            _ => None,
        }
    }
}
