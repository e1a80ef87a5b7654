//! Moves a trace past one effect.

use super::effect::{Effect, Wide};
use super::{Mask, Numbers, Trace};
use crate::analysis::values::action::{Action, Formula, Slot, Source, Test};
use crate::analysis::values::execute::lanes_below;
use crate::analysis::values::number::{Number, Order};
use crate::ir::Operand;

impl Trace<'_> {
    pub(super) fn execute(&mut self, effect: &Effect) {
        match *effect {
            Effect::Action(action @ Action::Set { to, is_mask, formula }) => {
                let is_wide = is_mask && self.size() == 64;
                let upper = is_wide.then(|| self.value(formula, 1, false));
                let differs = action.reads(false).any(|slot| self.differs(Source::Slot(slot)));
                self.write(to, self.value(formula, 0, differs));
                if let Some(upper) = upper {
                    self.write(to.next(), upper);
                }
            }
            Effect::Action(Action::Test(test)) => {
                let scc = self.answer(test).map_or_else(Number::unknown, |answer| Number::constant(answer.into()));
                self.store(Slot::SCC, [scc].into());
            }
            Effect::Action(Action::ForgetAll) => self.forget(&|_| true),
            Effect::Action(_) => {}
            Effect::Exact(to, function, sources) => {
                let lanes =
                    if sources.as_flattened().iter().any(|&source| self.differs(source)) { self.size() } else { 1 };
                let result = |lane| {
                    let [a, b, c] = sources.map(|source| self.read_wide(source, lane));
                    Some(function(a?, b?, c?))
                };
                let results: Vec<Option<u64>> = (0..lanes).map(result).collect();
                for (to, shift) in [(to, 0), (to.next(), 32)] {
                    self.store(to, results.iter().map(|all| number(all.map(|all| (all >> shift) as u32))).collect());
                }
            }
            Effect::Spread { to, mask } => {
                let mask = self.mask_of([0, 1].map(|half| self.read(dword(mask, half), 0)));
                let spread = |lane| number(mask.is_on(lane).map(|is_on| u32::from(is_on).wrapping_neg()));
                self.store(to, (0..self.size()).map(spread).collect());
            }
            Effect::Gather { to, of, .. } => {
                let (exec, mut mask) = (self.exec(), Mask { on: 0, unknown: 0 });
                for lane in 0..self.size() {
                    match (exec.is_on(lane), self.read(of, lane).value()) {
                        (Some(false), _) | (_, Some(0)) => {}
                        (Some(true), Some(_)) => mask.on |= 1 << lane,
                        _ => mask.unknown |= 1 << lane,
                    }
                }
                self.set_mask(to, mask);
            }
            Effect::ReadLane { to, of, lane } => self.write(to, [self.in_lane(of, self.lane(lane))].into()),
            Effect::WriteLane { to, value, lane } => {
                let (written, value) = (self.lane(lane), self.read(value, 0));
                let after = |lane| match written {
                    Some(written) if written == lane => value,
                    Some(_) => self.read(Source::Slot(to), lane),
                    None => value.join(&self.read(Source::Slot(to), lane)),
                };
                self.store(to, (0..self.size()).map(after).collect());
            }
            Effect::Overwrite { to, value } => self.store(to, self.value(Formula::Copy(value), 0, self.differs(value))),
            Effect::Forget { first, dwords, is_masked } => {
                for slot in (0..dwords).map(|dword| first.plus(dword)) {
                    if is_masked && slot.is_vector() && self.get(Source::Slot(slot)).is_some() {
                        self.write(slot, [Number::unknown()].into());
                    } else if let Ok(index) = self.position(slot) {
                        self.store(slot, [Number::unknown()].into());
                        self.registers.remove(index);
                    }
                }
            }
            Effect::ForgetVectors => self.forget(&Slot::is_vector),
            Effect::Call => {
                let operands = self.last.and_then(|at| self.plan.inst(at)).map_or(&[][..], |inst| &inst.operands);
                // The calling conventions all keep `exec`. Assembly does not say that it follows one.
                let convention = operands.iter().find(|operand| matches!(operand, Operand::RegMask(_)));
                let is_kept = |slot: Slot, convention: &Operand| {
                    slot.lower() == Slot::EXEC || slot.register().is_some_and(|reg| !convention.clobbers(reg))
                };
                self.forget(&|slot| !slot.is_virtual() && !convention.is_some_and(|it| is_kept(slot, it)));
            }
        }
    }

    /// A formula of the lower or the upper dword of its sources. `differs` says that one of them goes by the lane.
    fn value(&self, formula: Formula, half: u32, differs: bool) -> Numbers {
        match formula {
            Formula::LanesBelow { is_upper } => {
                (0..self.size() as u32).map(|lane| Number::constant(lanes_below(lane, is_upper))).collect()
            }
            Formula::FirstLane(of) => {
                // With no lane on, it is lane 0.
                let exec = self.exec();
                let first = (exec.on | exec.unknown).trailing_zeros() as usize % 64;
                [self.in_lane(of, exec.is_on(first).is_some().then_some(first))].into()
            }
            _ => {
                let part = |source| if source == Source::Slot(Slot::SCC) { source } else { dword(source, half) };
                let in_lane = |lane| formula.value(&|source| self.read(part(source), lane).into()).number;
                (0..if differs { self.size() } else { 1 }).map(in_lane).collect()
            }
        }
    }

    /// What a test gives, if only one answer is possible.
    pub(super) fn answer(&self, test: Test) -> Option<bool> {
        let can_be = |answer: bool| {
            let compares = |a, order: Order, b, is_signed| {
                let order = if answer { order } else { !order };
                self.read(a, 0).where_order(order, &self.read(b, 0), is_signed).is_some()
            };
            match test {
                Test::Compare { a, order, b, is_signed } => compares(a, order, b, is_signed),
                Test::Bit { of, mask, is_set } => self.read(of, 0).where_bits(mask, is_set == answer).is_some(),
                Test::NonZero { of, is_mask: false } => {
                    compares(Source::Slot(of), Order::GREATER, Source::Constant(0), false)
                }
                Test::NonZero { of, .. } => {
                    let Mask { on, unknown } = self.mask(of);
                    if answer { on | unknown != 0 } else { on == 0 }
                }
            }
        };
        (can_be(true) != can_be(false)).then(|| can_be(true))
    }

    fn position(&self, slot: Slot) -> Result<usize, usize> {
        self.registers.binary_search_by_key(&slot, |(slot, _)| *slot)
    }

    pub(super) fn get(&self, source: Source) -> Option<&Numbers> {
        Some(&self.registers[self.position(source.slot()?).ok()?].1)
    }

    fn differs(&self, source: Source) -> bool {
        self.get(source).is_some_and(|numbers| numbers.len() > 1)
    }

    pub(super) fn read(&self, source: Source, lane: usize) -> Number {
        match source {
            Source::Constant(value) => Number::constant(value),
            _ => self.get(source).map_or_else(Number::unknown, |numbers| numbers[lane % numbers.len()]),
        }
    }

    fn read_wide(&self, [lower, upper]: Wide, lane: usize) -> Option<u64> {
        Some(u64::from(self.read(lower, lane).value()?) | u64::from(self.read(upper, lane).value()?) << 32)
    }

    fn lane(&self, selector: Source) -> Option<usize> {
        self.read(selector, 0).value().map(|lane| lane as usize % self.size())
    }

    /// The number in a lane, which may not be known.
    fn in_lane(&self, source: Source, lane: Option<usize>) -> Number {
        let lane = lane.or((!self.differs(source)).then_some(0));
        lane.map_or_else(Number::unknown, |lane| self.read(source, lane))
    }

    pub(super) fn mask(&self, slot: Slot) -> Mask {
        self.mask_of([slot, slot.next()].map(|half| self.read(Source::Slot(half), 0)))
    }

    pub(super) fn mask_of(&self, halves: [Number; 2]) -> Mask {
        let [lower, upper] = halves.map(|half| half.known_bits());
        let join =
            |lower: u32, upper: u32| (u64::from(lower) | u64::from(upper) << 32) & u64::MAX >> (64 - self.size());
        Mask { on: join(lower.1, upper.1), unknown: join(!(lower.0 | lower.1), !(upper.0 | upper.1)) }
    }

    pub(super) fn set_mask(&mut self, to: Slot, Mask { on, unknown }: Mask) {
        for half in 0..self.size() as u32 / 32 {
            let [zeros, ones] = [!(on | unknown), on].map(|bits| (bits >> (32 * half)) as u32);
            self.store(to.plus(half), [Number::with_bits(zeros, ones)].into());
        }
    }

    /// A vector register is written in its active lanes alone.
    fn write(&mut self, to: Slot, new: Numbers) {
        let exec = self.exec();
        if !to.is_vector() || exec.on.count_ones() as usize == self.size() {
            return self.store(to, new);
        }
        let blend = |lane: usize| {
            let (old, new) = (self.read(Source::Slot(to), lane), new[lane % new.len()]);
            exec.is_on(lane).map_or_else(|| old.join(&new), |is_on| if is_on { new } else { old })
        };
        self.store(to, (0..self.size()).map(blend).collect());
    }

    pub(super) fn store(&mut self, to: Slot, mut numbers: Numbers) {
        if numbers.len() > 1 && numbers.iter().all(|number| *number == numbers[0]) {
            numbers = numbers[..1].into();
        }
        if !to.is_vector() {
            self.replaced.push((to, self.read(Source::Slot(to), 0)));
        }
        match self.position(to) {
            Ok(index) => self.registers[index].1 = numbers,
            Err(index) => self.registers.insert(index, (to, numbers)),
        }
    }

    fn forget(&mut self, is_lost: &dyn Fn(Slot) -> bool) {
        if is_lost(Slot::EXEC) {
            self.set_mask(Slot::EXEC, Mask { on: 0, unknown: u64::MAX });
        }
        self.registers.retain(|(slot, _)| !is_lost(*slot));
    }
}

fn number(value: Option<u32>) -> Number {
    value.map_or_else(Number::unknown, Number::constant)
}

/// The lower or the upper half of a mask. A constant stands for both.
fn dword(source: Source, half: u32) -> Source {
    source.slot().map_or(source, |slot| Source::Slot(slot.plus(half)))
}
