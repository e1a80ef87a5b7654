//! Waits, and how the immediates of wait instructions encode them.

use std::ops::Index;

use super::{Counter, Opcode, Subtarget, op};

/// LLVM's `Waitcnt`: for each counter, the count that it must fall to, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wait([u32; Counter::ALL.len()]);

impl Default for Wait {
    fn default() -> Self {
        Self::NONE
    }
}

/// Gives [`Wait::ANY`] for a counter that is not waited on, so that a lower count is always a stricter wait.
impl Index<Counter> for Wait {
    type Output = u32;

    fn index(&self, counter: Counter) -> &u32 {
        &self.0[counter.index()]
    }
}

impl Wait {
    pub const ANY: u32 = u32::MAX;
    pub const NONE: Self = Self([Self::ANY; Counter::ALL.len()]);

    /// A wait on one counter.
    pub fn on(counter: Counter, count: u32) -> Self {
        let mut wait = Self::NONE;
        wait.set(counter, Some(count));
        wait
    }

    /// What a hard or soft wait instruction waits for.
    pub fn of(opcode: Opcode, immediate: i64, subtarget: &Subtarget) -> Option<Self> {
        Some(WaitLayout::of(opcode, subtarget)?.decode(immediate).effective(subtarget))
    }

    /// Leaves out each count at or above its counter's maximum, which never stalls.
    #[must_use]
    pub fn effective(mut self, subtarget: &Subtarget) -> Self {
        for (counter, _) in self.iter().filter(|&(counter, count)| count >= counter.max(subtarget)) {
            self.set(counter, None);
        }
        self
    }

    pub fn has(&self, counter: Counter) -> bool {
        self[counter] != Self::ANY
    }

    pub fn get(&self, counter: Counter) -> Option<u32> {
        self.has(counter).then_some(self[counter])
    }

    pub fn set(&mut self, counter: Counter, count: Option<u32>) {
        self.0[counter.index()] = count.unwrap_or(Self::ANY);
    }

    /// Lowers one counter's count to `count`, unless it is lower already.
    pub fn require(&mut self, counter: Counter, count: u32) {
        self.0[counter.index()] = self[counter].min(count);
    }

    /// The weakest wait that satisfies both.
    #[must_use]
    pub fn combine(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index])))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(Self::ANY, |all, count| all & count) == Self::ANY
    }

    pub fn iter(self) -> impl Iterator<Item = (Counter, u32)> {
        Counter::ALL.into_iter().zip(self.0).filter(|&(_, count)| count != Self::ANY)
    }

    /// As assembly spells it: `vmcnt(1) lgkmcnt(0)`. Empty if it waits for nothing.
    pub fn spelling(&self, subtarget: &Subtarget) -> String {
        use Counter::*;
        let spell = |counter: Counter| Some(format!("{}({})", counter.name(subtarget), self.get(counter)?));
        let order = [Load, Store, Sample, Bvh, Exp, Ds, Km, X, VaVdst, VmVsrc, Async, Tensor];
        order.into_iter().filter_map(spell).collect::<Vec<_>>().join(" ")
    }
}

/// Some bits of an immediate, which hold some bits of one counter's count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitField {
    pub counter: Counter,
    /// Where the field starts in the immediate.
    pub shift: u32,
    pub width: u32,
    /// Where it starts in the count. This is 0 but for the two bits that gfx9 added to vmcnt.
    pub count_shift: u32,
}

const fn field(counter: Counter, shift: u32, width: u32) -> WaitField {
    WaitField { counter, shift, width, count_shift: 0 }
}

const VMCNT_HIGH: WaitField = WaitField { count_shift: 4, ..field(Counter::Load, 14, 2) };
const GFX6: &[WaitField] = &[field(Counter::Load, 0, 4), field(Counter::Exp, 4, 3), field(Counter::Ds, 8, 4)];
const GFX9: &[WaitField] = &[GFX6[0], GFX6[1], GFX6[2], VMCNT_HIGH];
const GFX10: &[WaitField] = &[GFX6[0], GFX6[1], field(Counter::Ds, 8, 6), VMCNT_HIGH];
const GFX11: &[WaitField] = &[field(Counter::Exp, 0, 3), field(Counter::Ds, 4, 6), field(Counter::Load, 10, 6)];
const LOAD_AND_DS: &[WaitField] = &[field(Counter::Ds, 0, 6), field(Counter::Load, 8, 6)];
const STORE_AND_DS: &[WaitField] = &[field(Counter::Ds, 0, 6), field(Counter::Store, 8, 6)];

/// How one wait instruction's immediate is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitLayout {
    /// Several counters share it.
    Packed(&'static [WaitField]),
    /// It is the count of one counter.
    Single(Counter),
}

impl WaitLayout {
    /// `None` unless `opcode` is a hard or soft wait on one of `Counter::WAITCNT`.
    pub fn of(opcode: Opcode, subtarget: &Subtarget) -> Option<Self> {
        Some(match opcode.hardened() {
            op::S_WAITCNT => Self::of_waitcnt(subtarget),
            op::S_WAIT_LOADCNT_DSCNT => Self::Packed(LOAD_AND_DS),
            op::S_WAIT_STORECNT_DSCNT => Self::Packed(STORE_AND_DS),
            op::S_WAITCNT_VMCNT => Self::Single(Counter::Load),
            op::S_WAITCNT_LGKMCNT => Self::Single(Counter::Ds),
            op::S_WAITCNT_EXPCNT => Self::Single(Counter::Exp),
            op::S_WAITCNT_VSCNT => Self::Single(Counter::Store),
            hard => Self::Single(Counter::WAITCNT.into_iter().find(|counter| counter.wait_opcode() == hard)?),
        })
    }

    /// That of `S_WAITCNT`.
    pub fn of_waitcnt(subtarget: &Subtarget) -> Self {
        Self::Packed(match subtarget.isa().major {
            ..=8 => GFX6,
            9 => GFX9,
            10 => GFX10,
            _ => GFX11,
        })
    }

    /// The bit fields, lowest first.
    pub fn fields(self, subtarget: &Subtarget) -> Vec<WaitField> {
        match self {
            Self::Packed(fields) => fields.to_vec(),
            Self::Single(counter) => vec![field(counter, 0, counter.width(subtarget))],
        }
    }

    /// Every count as written, also one at its maximum. LLVM's wait pass reads them so.
    pub fn decode(self, immediate: i64) -> Wait {
        let fields = match self {
            Self::Single(counter) => return Wait::on(counter, immediate as u32),
            Self::Packed(fields) => fields,
        };
        let mut wait = Wait::NONE;
        for field in fields {
            let bits = immediate as u32 >> field.shift & ((1 << field.width) - 1);
            wait.set(field.counter, Some(wait.get(field.counter).unwrap_or(0) | bits << field.count_shift));
        }
        wait
    }

    /// The immediate for the counters that this layout holds. One that `wait` leaves out gets its maximum.
    pub fn encode(self, wait: Wait, subtarget: &Subtarget) -> i64 {
        let count = |counter: Counter| wait.get(counter).unwrap_or(counter.max(subtarget));
        let place =
            |field: &WaitField| (count(field.counter) >> field.count_shift & ((1 << field.width) - 1)) << field.shift;
        match self {
            Self::Single(counter) => count(counter).into(),
            Self::Packed(fields) => fields.iter().map(place).sum::<u32>().into(),
        }
    }
}

impl Opcode {
    /// The hard wait that a soft one becomes; any other opcode is returned as it is.
    pub fn hardened(self) -> Self {
        match self {
            op::S_WAITCNT_soft => op::S_WAITCNT,
            op::S_WAITCNT_VSCNT_soft => op::S_WAITCNT_VSCNT,
            op::S_WAIT_LOADCNT_soft => op::S_WAIT_LOADCNT,
            op::S_WAIT_STORECNT_soft => op::S_WAIT_STORECNT,
            op::S_WAIT_SAMPLECNT_soft => op::S_WAIT_SAMPLECNT,
            op::S_WAIT_BVHCNT_soft => op::S_WAIT_BVHCNT,
            op::S_WAIT_DSCNT_soft => op::S_WAIT_DSCNT,
            op::S_WAIT_KMCNT_soft => op::S_WAIT_KMCNT,
            op::S_WAIT_XCNT_soft => op::S_WAIT_XCNT,
            other => other,
        }
    }

    /// Whether it is a wait that the wait pass may weaken or remove.
    pub fn is_soft_wait(self) -> bool {
        self.hardened() != self
    }
}
