//! The operands that an opcode declares.

use super::{RegClass, Subtarget};

include!(concat!(env!("OUT_DIR"), "/operands.rs"));

/// What fits in an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    /// LLVM does not say.
    Any,
    Register,
    Immediate,
    /// A block or other code address.
    Label,
    /// A register or any constant.
    Source,
    /// A register or an inline constant.
    InlineSource,
    /// The immediate that holds a source's `neg`, `abs` and `op_sel` bits.
    Modifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandInfo {
    pub role: Option<Role>,
    pub kind: OperandType,
    /// Only a register fits.
    pub is_register: bool,
    /// On a use: the position of the result that must be the same register.
    pub tied_to: Option<u8>,
    pub early_clobber: bool,
    /// The type index of a generic opcode's operand. Operands with one index have one type.
    pub generic_type: Option<u8>,
    /// A position in `CLASSES_BY_MODE`.
    classes: u16,
}

impl OperandInfo {
    /// The registers that fit. For many operands this depends on the wave size and on the alignment of tuples.
    pub fn class(&self, subtarget: &Subtarget) -> Option<RegClass> {
        match CLASSES_BY_MODE[usize::from(self.classes)] {
            [always] => *always,
            by_mode => by_mode[subtarget.hardware_mode()],
        }
    }
}

/// The declared operands of one opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operands {
    signature: u16,
    start: u16,
    end: u16,
}

impl Operands {
    #[inline]
    pub(super) fn of_signature(signature: usize) -> Self {
        let span = SIGNATURES.get(signature);
        Self { signature: signature as u16, start: span.start as u16, end: span.end as u16 }
    }

    pub(super) fn num_defs(self) -> usize {
        DEF_COUNTS.get(self.signature.into())
    }

    pub fn len(self) -> usize {
        (self.end - self.start).into()
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<&'static OperandInfo> {
        (index < self.len()).then(|| Self::at(usize::from(self.start) + index))
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = &'static OperandInfo> + ExactSizeIterator + Clone {
        (usize::from(self.start)..usize::from(self.end)).map(Self::at)
    }

    #[inline]
    fn at(position: usize) -> &'static OperandInfo {
        &OPERANDS[SIGNATURE_OPERANDS.get(position)]
    }
}
