//! The states that are kept apart at one point, so that what goes together stays together. Their number is bounded.

use super::Scope;
use super::action::Slot;
use super::number::Number;
use super::registers::Registers;
use super::value::Value;

/// A register with more values than this is a counter, rather than a flag or the address of one of a few buffers.
const FEW_VALUES: usize = 4;
/// How many changing bits of a counter are kept: `trip & 3` may pick a buffer.
const KEPT_BITS: u32 = FEW_VALUES.ilog2();
/// After so many overflows, all states become one.
const MAX_OVERFLOWS: u8 = 6;

#[derive(Clone, Default)]
pub struct Variants {
    states: Vec<Variant>,
    overflows: u8,
}

#[derive(Clone)]
struct Variant {
    registers: Registers,
    is_followed: bool,
}

impl Variants {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Registers> {
        self.states.iter().map(|variant| &variant.registers)
    }

    /// Those that have not been taken since they came or changed.
    pub fn take_new(&mut self) -> Vec<Registers> {
        let new = self.states.iter_mut().filter_map(|variant| {
            (!std::mem::replace(&mut variant.is_followed, true)).then(|| variant.registers.clone())
        });
        new.collect()
    }

    /// The position of the narrowest that covers `registers`.
    pub fn find(&self, registers: &Registers) -> Option<usize> {
        let covering = self.iter().enumerate().filter(|(_, known)| known.covers(registers));
        covering.reduce(|best, next| if best.1.covers(next.1) { next } else { best }).map(|(index, _)| index)
    }

    /// Says whether anything is new.
    pub fn add(&mut self, mut registers: Registers, scope: Scope) -> bool {
        // "The trip is odd" is kept beside "the trip is unknown", so that the next trip is known to be even.
        let keeps_narrower = scope != Scope::Wave && self.overflows == 0;
        if self.iter().any(|known| known.covers(&registers) && (!keeps_narrower || registers.covers(known))) {
            return false;
        }
        if self.overflows == MAX_OVERFLOWS {
            registers = self.states.drain(..).rfold(registers, |newer, mut older| {
                older.registers.widen(&newer);
                older.registers
            });
        }
        self.states.retain(|known| !registers.covers(&known.registers));
        // Most points have one state or two, and each point keeps its own.
        registers.shrink_to_fit();
        self.states.reserve_exact(1);
        self.states.push(Variant { registers, is_followed: false });
        if self.states.len() > scope.max_variants() {
            self.overflows += 1;
            while self.states.len() > scope.max_variants() / 2 {
                let Some(slot) = self.least_telling() else {
                    self.overflows = MAX_OVERFLOWS;
                    break;
                };
                self.blur(slot, scope);
            }
        }
        true
    }

    fn distinct(&self, slot: Slot) -> Vec<Option<&Value>> {
        let mut distinct = Vec::new();
        for value in self.iter().map(|registers| registers.get(slot)) {
            if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        distinct
    }

    /// Of the registers that differ: a counter, or else one that only a test has told something of, or else any.
    fn least_telling(&self) -> Option<Slot> {
        let mut slots: Vec<Slot> = self.iter().flat_map(Registers::slots).collect();
        slots.sort_unstable();
        slots.dedup();
        let ranked = slots.into_iter().filter_map(|slot| {
            let distinct = self.distinct(slot);
            let is_exact = |value: &Option<&Value>| {
                value.is_some_and(|value| value.number.value().is_some() || value.by_item.is_some())
            };
            let is_vague = !slot.is_vector() && !distinct.iter().all(is_exact);
            let many = distinct.len().saturating_sub(FEW_VALUES);
            (distinct.len() > 1).then_some(((many, is_vague, distinct.len()), slot))
        });
        ranked.max().map(|(_, slot)| slot)
    }

    /// Leaves a register fewer values, and drops the states that are then equal.
    fn blur(&mut self, slot: Slot, scope: Scope) {
        let distinct = self.distinct(slot);
        let all = distinct.iter().map(|value| value.cloned().unwrap_or_else(Value::unknown));
        let mut common = all.reduce(|all, next| all.join(&next)).unwrap_or_else(Value::unknown);
        let fixed_bits = common.number.known_low_bits();
        let is_counter = distinct.len() > FEW_VALUES && !slot.is_vector();
        if is_counter || self.overflows > MAX_OVERFLOWS / 2 {
            common.number = common.number.residue(fixed_bits);
        }
        let residue = |value: Option<&Value>| {
            value.map_or_else(Number::unknown, |value| value.number.residue(fixed_bits + KEPT_BITS))
        };
        let is_bare = distinct.iter().flatten().all(|value| value.number == residue(Some(value)));
        let keeps_residue = is_counter && scope != Scope::Wave && !is_bare;
        for mut variant in std::mem::take(&mut self.states) {
            let own = variant.registers.get(slot);
            let number = if keeps_residue { residue(own) } else { common.number };
            variant.registers.describe(slot, Value { number, ..common.clone() });
            if !self.iter().any(|known| *known == variant.registers) {
                self.states.push(Variant { is_followed: false, ..variant });
            }
        }
    }
}
