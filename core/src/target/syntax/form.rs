//! Forms: the ways in which an instruction may be written.

use std::sync::LazyLock;

use super::{Dialects, Elements, Format, Named, Slot, Takes, Wrappers};
use crate::target::Opcode;

include!(concat!(env!("OUT_DIR"), "/forms.rs"));

#[derive(Clone, Copy, Debug)]
pub struct Form {
    /// The opcode that MIR has for it.
    pub opcode: Opcode,
    pub dialects: Dialects,
    shape: u16,
    traits: u8,
}

/// The end of a mnemonic, which names an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    None,
    E32,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

impl Ending {
    /// Cuts the ending off a mnemonic.
    pub fn split(mnemonic: &str) -> (&str, Self) {
        let endings = [Self::E64Dpp, Self::E32, Self::E64, Self::Sdwa, Self::Dpp];
        let split = endings.into_iter().find_map(|ending| Some((mnemonic.strip_suffix(ending.text())?, ending)));
        split.unwrap_or((mnemonic, Self::None))
    }

    pub fn text(self) -> &'static str {
        ["", "_e32", "_e64", "_sdwa", "_dpp", "_e64_dpp"][self as usize]
    }
}

/// What the assembler knows of a form, and the opcode's properties do not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// The instruction is printed under another mnemonic.
    Alias,
    /// The longer encoding of dual instructions.
    Vopd3,
    IntegerClamp,
    /// `op_sel_hi` is all ones unless it is given.
    HighByDefault,
    /// It swaps its sources, as `v_subrev_f32` does.
    Reversed,
    /// Its `op_sel` holds `fi` and `bound_ctrl`.
    Permlane,
    ScalesOffset,
    /// DPP in the 64-bit ALU, which has only the broadcast within a row.
    DoubleDpp,
    /// Modifiers give the formats of its matrices, and with them the widths of its sources.
    SizedByFormat,
    /// The data is that half of the register that the text names.
    LowHalf,
    HighHalf,
    // What an image instruction's address holds.
    Coordinates,
    Lod,
    Gradients,
    G16,
    A16,
}

struct Traits {
    size: u8,
    ending: Ending,
    printed_ending: Ending,
    extra_addresses: u8,
    flags: u16,
}

/// In the order of their mnemonics.
pub(super) static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let mut opcode = 0;
    let form = |row: usize| {
        opcode = (opcode + OPCODE_STEPS.get(row)) & 0xffff;
        let dialects = Dialects::numbered(DIALECTS_OF.get(row));
        Form { opcode: Opcode::at(opcode), dialects, shape: SHAPE_OF.get(row) as u16, traits: TRAITS_OF.get(row) as u8 }
    };
    (0..SHAPE_OF.len()).map(form).collect()
});

impl Form {
    #[inline]
    pub fn slots(&self) -> &'static [Slot] {
        static ALL: LazyLock<Vec<Slot>> =
            LazyLock::new(|| (0..SHAPE_SLOTS.len()).map(|at| SLOTS[SHAPE_SLOTS.get(at)]).collect());
        &ALL[SHAPES.get(self.shape.into())]
    }

    /// How many items must come before its first modifier.
    pub fn required_operands(&self) -> usize {
        let required = self.slots().iter().filter(|slot| !slot.is_optional);
        required.take_while(|slot| !slot.name().is_some_and(Named::is_modifier)).count()
    }

    /// The text of a [`Takes::Word`].
    pub fn word(number: u8) -> &'static str {
        WORDS[usize::from(number)]
    }

    fn traits(&self) -> &'static Traits {
        &TRAITS[usize::from(self.traits)]
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits().flags >> wanted as u16 & 1 != 0
    }

    /// In bytes, without the literal of a source.
    pub fn size(&self) -> u8 {
        self.traits().size
    }

    /// Whether a mnemonic with this ending may mean this form.
    #[inline]
    pub fn suits(&self, ending: Ending) -> bool {
        ending == Ending::None || ending == self.traits().ending
    }

    pub fn printed_ending(&self) -> Ending {
        self.traits().printed_ending
    }

    /// The registers that an image's address has before its gradients: an offset, a bias, a value to compare with.
    pub fn extra_addresses(&self) -> u32 {
        self.traits().extra_addresses.into()
    }
}
