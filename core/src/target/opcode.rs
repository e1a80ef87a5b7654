//! Opcodes: their names, properties and implicit operands.

use std::fmt;
use std::sync::LazyLock;

use super::spelling::stem_and_suffix;
use super::{Operands, PhysReg, Prop, Role};

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

/// A constant for every pseudo and generic opcode, under LLVM's name. Encoded and image opcodes have none.
#[allow(dead_code, non_upper_case_globals)]
pub mod op {
    use super::Opcode;

    include!(concat!(env!("OUT_DIR"), "/op.rs"));
}

/// One of LLVM 22's AMDGPU opcodes. The order is not LLVM's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(u16);

struct Behaviour {
    props: u128,
    /// Positions in `IMPLICIT`.
    defs: u8,
    uses: u8,
    sched_class: u8,
}

impl Opcode {
    /// Stands for a name that is not in the table. It takes any operands, and may do anything.
    pub const UNKNOWN: Self = Self(KNOWN);

    pub fn named(name: &str) -> Option<Self> {
        let (stem, suffix) = stem_and_suffix(name);
        let family = WITH_STEM.get(STEMS.find(stem)?);
        let suffix = if suffix.is_empty() { 0 } else { SUFFIXES.find(suffix)? };
        SUFFIX_OF.search(family, suffix).map(|index| Self(index as u16))
    }

    /// The inverse of `index`.
    pub(super) fn at(index: usize) -> Self {
        Self(index as u16)
    }

    /// Its position in tables that have a row for each opcode. `UNKNOWN` comes last.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Allocates: where speed matters, use `write_name`.
    pub fn name(self) -> String {
        self.name_parts().concat()
    }

    pub fn write_name(&self, out: &mut String) {
        out.extend(self.name_parts());
    }

    fn name_parts(self) -> [&'static str; 2] {
        if self == Self::UNKNOWN {
            return ["UNKNOWN", ""];
        }
        static STEM_OF: LazyLock<Vec<u16>> = LazyLock::new(|| WITH_STEM.holders());
        [STEMS.get(STEM_OF[self.index()].into()), SUFFIXES.get(SUFFIX_OF.get(self.index()))]
    }

    #[inline]
    fn behaviour(self) -> &'static Behaviour {
        &BEHAVIOURS[BEHAVIOUR_OF.get(self.index())]
    }

    #[inline]
    pub fn props(self) -> Prop {
        Prop::from_bits_retain(self.behaviour().props)
    }

    /// Whether it has any of `props`.
    #[inline]
    pub fn has(self, props: Prop) -> bool {
        self.props().intersects(props)
    }

    /// LLVM's number for its scheduling class, which each machine model gives a meaning. 0 is none.
    pub fn sched_class(self) -> u8 {
        self.behaviour().sched_class
    }

    /// As LLVM declares them: `$vcc`, even where wave32 code has `$vcc_lo`.
    pub fn implicit_defs(self) -> &'static [PhysReg] {
        IMPLICIT[usize::from(self.behaviour().defs)]
    }

    pub fn implicit_uses(self) -> &'static [PhysReg] {
        IMPLICIT[usize::from(self.behaviour().uses)]
    }

    /// The explicit operands that it declares, results first.
    #[inline]
    pub fn operands(self) -> Operands {
        Operands::of_signature(SIGNATURE_OF.get(self.index()))
    }

    pub fn num_defs(self) -> usize {
        self.operands().num_defs()
    }

    pub fn operand_index(self, role: Role) -> Option<usize> {
        self.operands().iter().position(|operand| operand.role == Some(role))
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name_parts().iter().try_for_each(|part| f.write_str(part))
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
