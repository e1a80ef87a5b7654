//! Fixed sets of physical registers, stored as runs of evenly spaced registers of one width.

use super::PhysReg;

include!(concat!(env!("OUT_DIR"), "/sets.rs"));

/// A range of the runs in `RUNS`.
#[derive(Clone, Copy)]
pub(super) struct RegSet {
    start: u16,
    end: u16,
}

impl RegSet {
    pub(super) const fn new(start: u16, end: u16) -> Self {
        Self { start, end }
    }

    pub(super) fn contains(self, reg: PhysReg) -> bool {
        (self.start..self.end).any(|run| {
            let [special, units, first, step, count] = std::array::from_fn(|at| RUNS.get(5 * usize::from(run) + at));
            let offset = usize::from(reg.units().start).checked_sub(first);
            (special, units) == (reg.special_id(), reg.units().len())
                && offset.is_some_and(|offset| offset.is_multiple_of(step) && offset / step < count)
        })
    }
}
