//! What is known of one register.

use std::rc::Rc;

use super::lanes::Lanes;
use super::number::{Arithmetic, Number};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// Holds in every lane.
    pub number: Number,
    /// The number in each work-item of the workgroup, if that is known and not the same in all.
    pub by_item: Option<Rc<[u32]>>,
    /// Of an SGPR, the mask that it is. Of a VGPR, the lanes in which the rest holds.
    pub(super) lanes: Lanes,
}

impl Value {
    pub fn unknown() -> Self {
        Number::unknown().into()
    }

    pub(super) fn of_items(items: Rc<[u32]>) -> Self {
        let number = Number::of_all(&items);
        Self { by_item: number.value().is_none().then_some(items), ..number.into() }
    }

    pub(super) fn of_lanes(lanes: Lanes) -> Self {
        Self { lanes, ..Self::unknown() }
    }

    pub(super) fn apply(&self, operation: Arithmetic, other: &Self) -> Self {
        let of = |a, b| operation.of(a, b);
        match (&self.by_item, self.number.value(), &other.by_item, other.number.value()) {
            (Some(a), _, Some(b), _) => Self::of_items(a.iter().zip(b.iter()).map(|(&a, &b)| of(a, b)).collect()),
            (Some(a), _, _, Some(b)) => Self::of_items(a.iter().map(|&a| of(a, b)).collect()),
            (_, Some(a), Some(b), _) => Self::of_items(b.iter().map(|&b| of(a, b)).collect()),
            _ => self.number.apply(operation, &other.number).into(),
        }
    }

    /// The function of `sources` whose truth table this is. The first source picks a half of the table.
    pub(super) fn look_up(table: u8, sources: &[Self]) -> Self {
        let Some((first, rest)) = sources.split_first() else {
            return Number::constant(if table & 1 == 0 { 0 } else { u32::MAX }).into();
        };
        let (clear, set) = (Self::look_up(table, rest), Self::look_up(table >> (1 << rest.len()), rest));
        let inverse = first.apply(Arithmetic::Xor, &Number::constant(u32::MAX).into());
        first.apply(Arithmetic::And, &set).apply(Arithmetic::Or, &inverse.apply(Arithmetic::And, &clear))
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        self.lanes.covers(other.lanes)
            && self.number.covers(&other.number)
            && (self.by_item.is_none() || self.by_item == other.by_item)
    }

    pub(super) fn join(&self, other: &Self) -> Self {
        Self {
            number: self.number.join(&other.number),
            by_item: if self.by_item == other.by_item { self.by_item.clone() } else { None },
            lanes: self.lanes.join(other.lanes),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self { number, by_item: None, lanes: Lanes::UNKNOWN }
    }
}
