//! Register classes.

use std::fmt;
use std::sync::LazyLock;

use super::packed::Names;
use super::reg_set::RegSet;
use super::{LaneMask, PhysReg};

include!(concat!(env!("OUT_DIR"), "/classes.rs"));

static LLVM_NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(NAME_TEXT));
static NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(NAME_TEXT.to_ascii_lowercase().leak()));

/// One of LLVM 22's classes, or a retired one, which keeps its name and acts as its nearest successor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegClass(pub(super) u16);

struct Class {
    bits: u16,
    sgpr: bool,
    vgpr: bool,
    agpr: bool,
    lanes: LaneMask,
    members: RegSet,
}

impl RegClass {
    /// Reads a name as MIR spells it: `vgpr_32`.
    pub fn named(name: &str) -> Option<Self> {
        NAMES.find(name).map(|index| Self(index as u16))
    }

    /// The class with this number in LLVM 22. Other versions number them differently.
    pub fn from_id(id: u32) -> Option<Self> {
        (id < CURRENT.into()).then_some(Self(id as u16))
    }

    /// LLVM 22's number for it, or for its successor.
    pub fn id(self) -> u32 {
        self.0.checked_sub(CURRENT).map_or(self.0.into(), |retired| SUCCESSORS.get(retired.into()) as u32)
    }

    pub fn name(self) -> &'static str {
        NAMES.get(self.0.into())
    }

    pub fn llvm_name(self) -> &'static str {
        LLVM_NAMES.get(self.0.into())
    }

    fn facts(self) -> &'static Class {
        &CLASSES[usize::from(self.0)]
    }

    pub fn bits(self) -> u32 {
        self.facts().bits.into()
    }

    /// Whether it holds scalar registers alone.
    pub fn is_sgpr(self) -> bool {
        self.facts().sgpr && !self.has_vgprs() && !self.has_agprs()
    }

    pub fn has_vgprs(self) -> bool {
        self.facts().vgpr
    }

    pub fn has_agprs(self) -> bool {
        self.facts().agpr
    }

    /// The lanes of a whole register of this class.
    pub fn lanes(self) -> LaneMask {
        self.facts().lanes
    }

    pub fn contains(self, reg: PhysReg) -> bool {
        self.facts().members.contains(reg)
    }
}

impl fmt::Debug for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
