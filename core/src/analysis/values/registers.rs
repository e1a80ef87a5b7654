//! What is known of all the registers at one point, and how two such states compare.

use super::action::{Slot, Slots, Source};
use super::lanes::{Condition, Lanes};
use super::number::{Number, Order};
use super::value::Value;

/// How two SGPRs are known to compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Relation {
    pub a: Slot,
    pub order: Order,
    pub b: Slot,
    pub is_signed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Registers {
    /// Sorted. A register that is absent is unknown.
    known: Vec<(Slot, Value)>,
    pub(super) relations: Vec<Relation>,
    /// The wave has no lane outside this mask.
    pub(super) existing: Lanes,
    /// The wave has a lane in this mask.
    pub(super) inhabited: Lanes,
}

impl Registers {
    pub(super) fn with_exec(exec: Lanes) -> Self {
        let known = vec![(Slot::EXEC, Value::of_lanes(exec))];
        Self { known, relations: Vec::new(), existing: Lanes::ALL, inhabited: Lanes::ALL }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.known.shrink_to_fit();
    }

    pub(super) fn get(&self, slot: Slot) -> Option<&Value> {
        self.position(slot).ok().map(|index| &self.known[index].1)
    }

    fn position(&self, slot: Slot) -> Result<usize, usize> {
        self.known.binary_search_by_key(&slot, |(slot, _)| *slot)
    }

    pub(super) fn slots(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.known.iter().map(|(slot, _)| *slot)
    }

    /// Replaces what is known of a register, whose contents stay the same.
    pub(super) fn describe(&mut self, slot: Slot, value: Value) {
        let is_unknown = value.number == Number::unknown() && (slot.is_vector() || value.lanes == Lanes::UNKNOWN);
        match self.position(slot) {
            Ok(index) if is_unknown => _ = self.known.remove(index),
            Ok(index) => self.known[index].1 = value,
            Err(_) if is_unknown => {}
            Err(index) => self.known.insert(index, (slot, value)),
        }
    }

    /// The value in the lanes that are active.
    pub fn read(&self, source: Source) -> Value {
        match source {
            Source::Constant(value) => Number::constant(value).into(),
            Source::Slot(slot) => {
                let holds = |value: &&Value| !slot.is_vector() || value.lanes.includes(self.active());
                self.get(slot).filter(holds).cloned().unwrap_or_else(Value::unknown)
            }
            Source::Unknown => Value::unknown(),
        }
    }

    pub(super) fn lanes(&self, slot: Slot) -> Lanes {
        self.get(slot).map_or(Lanes::UNKNOWN, |value| value.lanes)
    }

    fn active(&self) -> Lanes {
        self.lanes(Slot::EXEC) & self.existing
    }

    /// Whether every lane that was on at the function's entry is sure to be on.
    pub fn has_all_lanes_on(&self) -> bool {
        self.lanes(Slot::EXEC).includes(Lanes::ENTRY)
    }

    pub(super) fn is_inhabited(&self, lanes: Lanes) -> bool {
        [Lanes::ENTRY, self.inhabited].into_iter().any(|inhabited| lanes.includes(inhabited & self.existing))
    }

    /// Remembers which lanes are on, for [`Self::is_apart_from_mark`].
    pub fn mark_active_lanes(&mut self) {
        self.describe(Slot::MARK, Value::of_lanes(self.lanes(Slot::EXEC)));
    }

    pub fn is_apart_from_mark(&self) -> bool {
        (self.active() & self.lanes(Slot::MARK)).is_empty()
    }

    pub fn includes_mark(&self) -> bool {
        self.lanes(Slot::EXEC).includes(self.lanes(Slot::MARK))
    }

    fn depends_on(&self, condition: Condition) -> bool {
        self.known.iter().any(|(_, value)| value.lanes.depends_on(condition))
    }

    fn forget_condition(&mut self, condition: Condition) {
        self.known.iter_mut().for_each(|(_, value)| value.lanes = value.lanes.without(condition));
        self.existing = self.existing.without(condition).at_most();
        self.inhabited = self.inhabited.without(condition).at_most();
        if self.inhabited.includes(Lanes::ENTRY) {
            self.inhabited = Lanes::ALL;
        }
    }

    /// Makes a mask exact, by a new condition that stands for what is not known of it.
    pub(super) fn name(&mut self, slot: Slot) {
        if self.lanes(slot).is_exact() {
            return;
        }
        let cost = |&condition: &Condition| {
            let vital = [Slot::MARK, Slot::EXEC].map(|slot| self.lanes(slot).depends_on(condition));
            (vital, self.depends_on(condition))
        };
        if let Some(condition) = Condition::reusable().min_by_key(cost) {
            self.forget_condition(condition);
            self.describe(slot, Value { lanes: self.lanes(slot).named(condition), ..self.read(Source::Slot(slot)) });
        }
    }

    /// Forgets what nothing will ask for, so that states which differ only in that become equal.
    pub(super) fn keep_only(&mut self, live: &Slots) {
        let active = self.active();
        self.known.retain(|(slot, value)| live.contains(*slot) && (!slot.is_vector() || value.lanes.includes(active)));
        self.relations.retain(|relation| live.contains(relation.a) && live.contains(relation.b));
        if (self.existing, self.inhabited) != (Lanes::ALL, Lanes::ALL) {
            for condition in Condition::reusable() {
                if !self.depends_on(condition) {
                    self.forget_condition(condition);
                }
            }
        }
    }

    /// Keeps only the masks of these registers.
    pub(super) fn forget_numbers(&mut self, slots: &Slots) {
        for slot in self.slots().filter(|&slot| slots.contains(slot)).collect::<Vec<_>>() {
            self.describe(slot, Value::of_lanes(self.lanes(slot)));
        }
        self.relations.retain(|relation| !slots.contains(relation.a) && !slots.contains(relation.b));
    }

    /// Whether every wave that `other` describes fits this description too.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.existing.includes(other.existing)
            && self.inhabited.includes(other.inhabited)
            && self.relations.iter().all(|relation| other.relations.contains(relation))
            && self.known.iter().all(|(slot, own)| own.covers(other.get(*slot).unwrap_or(&Value::unknown())))
    }

    /// Forgets each number that does not cover the one in `other`, so that doing this again and again soon ends.
    pub(super) fn widen(&mut self, other: &Self) {
        for (slot, own) in std::mem::take(&mut self.known) {
            if let Some(theirs) = other.get(slot) {
                let joined = own.join(theirs);
                let is_stable = own.number.covers(&theirs.number);
                self.describe(slot, Value { number: if is_stable { own.number } else { Number::unknown() }, ..joined });
            }
        }
        self.relations.retain(|relation| other.relations.contains(relation));
        (self.existing, self.inhabited) = (self.existing | other.existing, self.inhabited | other.inhabited);
    }
}
