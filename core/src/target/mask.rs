//! The masks that say which registers survive a call.

use std::fmt;

use super::reg_set::RegSet;
use super::{Bank, PhysReg};

include!(concat!(env!("OUT_DIR"), "/masks.rs"));

/// One of LLVM 22's masks, or a retired one, which keeps its name and acts as its nearest successor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegMask(u8);

impl RegMask {
    pub fn named(name: &str) -> Option<Self> {
        MASKS.iter().position(|mask| mask.0 == name).map(|index| Self(index as u8))
    }

    /// The name of the mask that took the place of a retired one.
    pub fn successor_of(name: &str) -> Option<&'static str> {
        RETIRED.iter().find(|&&(retired, _)| retired == name).map(|&(_, successor)| successor)
    }

    pub fn name(self) -> &'static str {
        MASKS[usize::from(self.0)].0
    }

    /// Whether all of `reg` survives.
    pub fn preserves(self, reg: PhysReg) -> bool {
        let preserved = MASKS[usize::from(self.0)].1;
        if reg.bank() == Bank::Special {
            return preserved.contains(reg);
        }
        reg.units().filter_map(PhysReg::of_unit).all(|half| preserved.contains(half))
    }
}

impl fmt::Debug for RegMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
