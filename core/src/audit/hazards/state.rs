//! The hazards that are open at one point.

use super::counted::Mode;
use super::scalar::Marks;
use super::{Doubt, Search};
use crate::analysis::Trail;
use crate::audit::StepId;
use crate::target::{Opcode, PhysReg};

/// All that decides what becomes of an open hazard, but for its distance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    /// Places in the function's rules, and in the row's links.
    pub rule: u8,
    pub link: u8,
    /// The producer's.
    pub reg: Option<PhysReg>,
    pub opcode: Opcode,
    pub is_inline_asm: bool,
    /// A bit for each 32 bits of `reg` that no later producer has written.
    pub dwords: u32,
    /// The distance at which no consumer lacks anything.
    pub reach: u32,
    /// As the row's pattern asks: the hardware register, how many instructions of a class have passed, or the counters
    /// that show the producer to be done.
    pub detail: u32,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy)]
pub struct Open {
    pub key: Key,
    pub distance: u32,
    /// These three are of a path with that distance.
    pub producer: StepId,
    pub trail: Trail,
    pub counts_fixes: bool,
}

#[derive(Clone, Default)]
pub struct State {
    pub open: Vec<Open>,
    pub marks: Marks,
    pub mode: Mode,
}

impl State {
    pub fn at_entry(search: &Search) -> Self {
        let is_expert = search.setting.is_expert && !search.rules.sets_mode;
        let marks = if search.function.is_entry_function() { Marks::default() } else { search.left_by_others() };
        Self { open: Vec::new(), marks, mode: if is_expert { Mode::Expert } else { Mode::Normal } }
    }

    pub fn open(&mut self, key: Key, producer: StepId) {
        self.add(key, 0, || Open { key, distance: 0, producer, trail: Trail::START, counts_fixes: false });
    }

    /// Adds what `make` gives, unless the state has the same at no greater distance. Says whether it did.
    fn add(&mut self, key: Key, distance: u32, make: impl FnOnce() -> Open) -> bool {
        match self.open.iter_mut().find(|known| known.key == key) {
            Some(known) if known.distance <= distance => return false,
            Some(known) => *known = make(),
            None => self.open.push(make()),
        }
        true
    }

    /// Says whether it grew. `enter` extends a trail by the block that this state starts.
    pub fn join(&mut self, arriving: &Self, mut enter: impl FnMut(Trail) -> Trail) -> bool {
        let before = (self.marks, self.mode);
        self.marks.join(arriving.marks);
        self.mode = self.mode.max(arriving.mode);
        let mut grew = before != (self.marks, self.mode);
        for open in &arriving.open {
            grew |= self.add(open.key, open.distance, || Open { trail: enter(open.trail), ..*open });
        }
        // Each block keeps one.
        self.open.shrink_to_fit();
        grew
    }
}

/// A bit for each 32 bits of `own` that `other` overlaps.
pub fn dwords_within(own: PhysReg, other: PhysReg) -> u32 {
    let (own, other) = (own.units(), other.units());
    let (start, end) = (own.start.max(other.start), own.end.min(other.end));
    if start >= end {
        return 0;
    }
    let below = |dword: u16| ((1_u64 << dword) - 1) as u32;
    below((end - own.start).div_ceil(2)) & !below((start - own.start) / 2)
}
