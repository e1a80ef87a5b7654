//! Moves the known values past one action.

use super::action::{Action, Formula, Slot, Source, Test};
use super::lanes::Lanes;
use super::number::{Arithmetic, Number, Order};
use super::registers::{Registers, Relation};
use super::value::Value;
use super::{Scope, Wave};

impl Wave {
    /// Does an action that has one outcome.
    pub(super) fn execute(self, registers: &mut Registers, action: &Action) {
        match *action {
            Action::ForgetAll => *registers = Registers::with_exec(Lanes::UNKNOWN),
            Action::Forget(reg) => Slot::all_of(reg).for_each(|slot| self.write(registers, slot, Value::unknown())),
            Action::Set { to, is_mask, formula } => self.set(registers, to, is_mask, formula),
            Action::Test(_) | Action::Split(_) | Action::Branch { .. } | Action::Keep(_) => return,
        }
        registers.name(Slot::EXEC);
    }

    pub(super) fn write(self, registers: &mut Registers, to: Slot, mut value: Value) {
        if to.is_vector() {
            value.lanes = registers.lanes(Slot::EXEC);
        } else if self.is_wave64() && to != to.lower() {
            let lower = registers.read(Source::Slot(to.lower()));
            registers.describe(to.lower(), Value { lanes: Lanes::UNKNOWN, ..lower });
        }
        registers.relations.retain(|relation| relation.a != to && relation.b != to);
        registers.describe(to, value);
    }

    fn set(self, registers: &mut Registers, to: Slot, is_mask: bool, formula: Formula) {
        let lanes = if is_mask { self.mask(registers, to, formula) } else { Lanes::UNKNOWN };
        let value = if is_mask && self.is_wave64() {
            self.write(registers, to.next(), Value::unknown());
            Value::unknown()
        } else {
            self.number(registers, formula)
        };
        let is_open = value.number.value().is_none() && !(is_mask && self.is_wave64());
        self.write(registers, to, Value { lanes, ..value });
        match formula {
            Formula::SomeActiveLanes => registers.name(to),
            Formula::Copy(Source::Slot(from)) if is_open && from != to && !to.is_vector() => {
                registers.relations.push(Relation { a: to, order: Order::EQUAL, b: from, is_signed: false });
            }
            _ => {}
        }
    }

    fn number(self, registers: &Registers, formula: Formula) -> Value {
        match formula {
            Formula::FirstLane(a) if registers.is_inhabited(registers.lanes(Slot::EXEC)) => {
                let value = registers.read(a);
                match value.by_item {
                    Some(items) if registers.has_all_lanes_on() => {
                        let first_of_wave = |item: usize| items[item - item % self.size as usize];
                        Value::of_items((0..items.len()).map(first_of_wave).collect())
                    }
                    _ => value.number.into(),
                }
            }
            Formula::LanesBelow { is_upper } => match self.scope {
                Scope::Workgroup { items } => {
                    Value::of_items((0..items).map(|item| lanes_below(item % self.size, is_upper)).collect())
                }
                Scope::Wave => Value::unknown(),
            },
            _ => formula.value(&|source| registers.read(source)),
        }
    }

    fn lanes_of(self, registers: &Registers, source: Source) -> Lanes {
        let is_whole = !self.is_wave64() || source.slot().is_none();
        match (registers.read(source).number.value(), source) {
            (Some(0), _) if is_whole => Lanes::NONE,
            (Some(u32::MAX), _) if is_whole => Lanes::ALL,
            (_, Source::Slot(slot)) => registers.lanes(slot),
            _ => Lanes::UNKNOWN,
        }
    }

    fn mask(self, registers: &mut Registers, to: Slot, formula: Formula) -> Lanes {
        if let (Slot::EXEC, Formula::Apply(_, a, b)) = (to, formula) {
            // The other arm of the `if` may take the rest of the same mask.
            for slot in [a, b].into_iter().filter_map(Source::slot) {
                if self.lanes_of(registers, Source::Slot(slot)) == Lanes::UNKNOWN {
                    registers.name(slot);
                }
            }
        }
        let lanes = |source| self.lanes_of(registers, source);
        match formula {
            Formula::Copy(a) => lanes(a),
            Formula::Apply(Arithmetic::And, a, b) => lanes(a) & lanes(b),
            Formula::Apply(Arithmetic::Or, a, b) => lanes(a) | lanes(b),
            Formula::Apply(Arithmetic::Xor, a, b) => lanes(a) ^ lanes(b),
            Formula::Select(a, b) => scc(&|source| registers.read(source))
                .map_or(lanes(a).join(lanes(b)), |is_set| lanes(if is_set { a } else { b })),
            Formula::SomeActiveLanes => registers.lanes(Slot::EXEC) & Lanes::UNKNOWN,
            _ => Lanes::UNKNOWN,
        }
    }

    /// What is known once a test has given this answer. `None` if it cannot.
    pub(super) fn assume(self, mut registers: Registers, test: Test, answer: bool) -> Option<Registers> {
        match test {
            Test::Compare { a, order, b, is_signed } => {
                compare(&mut registers, a, if answer { order } else { !order }, b, is_signed)?;
            }
            Test::Bit { of, mask, is_set } => {
                let number = registers.read(of).number.where_bits(mask, is_set == answer)?;
                narrow(&mut registers, of, number);
            }
            Test::NonZero { of, is_mask } => {
                let lanes = if is_mask { self.lanes_of(&registers, Source::Slot(of)) } else { Lanes::UNKNOWN };
                match answer {
                    true if (lanes & registers.existing).is_empty() => return None,
                    true if !lanes.at_most().includes(Lanes::ENTRY) => registers.inhabited = lanes.at_most(),
                    true => {}
                    false if registers.is_inhabited(lanes) => return None,
                    false => registers.existing = registers.existing & (!lanes).at_most(),
                }
                if !(is_mask && self.is_wave64()) {
                    let order = if answer { Order::GREATER } else { Order::EQUAL };
                    compare(&mut registers, Source::Slot(of), order, Source::Constant(0), false)?;
                }
            }
        }
        Some(registers)
    }
}

impl Formula {
    /// Its result, as far as that follows from its sources in the same lane.
    pub(super) fn value(self, read: &dyn Fn(Source) -> Value) -> Value {
        match self {
            Self::Copy(a) => read(a),
            Self::Apply(operation, a, b) => read(a).apply(operation, &read(b)),
            Self::Select(a, b) => match scc(read) {
                Some(is_set) => read(if is_set { a } else { b }),
                None => read(a).join(&read(b)),
            },
            Self::Either(a, b) => read(a).join(&read(b)),
            Self::Table(table, sources) => Value::look_up(table, &sources.map(read)),
            Self::FirstLane(_) | Self::SomeActiveLanes | Self::LanesBelow { .. } => Value::unknown(),
        }
    }
}

pub(super) fn lanes_below(lane: u32, is_upper: bool) -> u32 {
    if is_upper { lane.saturating_sub(u32::BITS) } else { lane.min(u32::BITS) }
}

fn scc(read: &dyn Fn(Source) -> Value) -> Option<bool> {
    let number = read(Source::Slot(Slot::SCC)).number;
    if number.value() == Some(0) { Some(false) } else { (!number.covers(&Number::constant(0))).then_some(true) }
}

fn compare(registers: &mut Registers, a: Source, mut order: Order, b: Source, is_signed: bool) -> Option<()> {
    let (first, second) = (registers.read(a).number, registers.read(b).number);
    if let (Source::Slot(a), Source::Slot(b), None, None) = (a, b, first.value(), second.value()) {
        for known in registers.relations.iter().filter(|known| [(a, b), (b, a)].contains(&(known.a, known.b))) {
            let ignores_sign = [Order::EQUAL, !Order::EQUAL].contains(&known.order);
            if ignores_sign || known.is_signed == is_signed {
                order &= if known.a == a { known.order } else { known.order.swapped() };
            }
        }
        let relation = Relation { a, order, b, is_signed };
        if !registers.relations.contains(&relation) {
            registers.relations.push(relation);
        }
    }
    let first = first.where_order(order, &second, is_signed)?;
    narrow(registers, b, second.where_order(order.swapped(), &first, is_signed)?);
    narrow(registers, a, first);
    Some(())
}

/// Tells a register, and its copies, more exactly.
fn narrow(registers: &mut Registers, source: Source, number: Number) {
    let Source::Slot(slot) = source else { return };
    let equal = registers.relations.iter().filter(|relation| relation.order == Order::EQUAL);
    let copies =
        equal.filter(|relation| relation.a == slot || relation.b == slot).flat_map(|relation| [relation.a, relation.b]);
    for slot in copies.chain([slot]).collect::<Vec<_>>() {
        let old = registers.read(Source::Slot(slot));
        if let Some(number) = old.number.where_order(Order::EQUAL, &number, false) {
            registers.describe(slot, Value { number, ..old });
        }
    }
}
