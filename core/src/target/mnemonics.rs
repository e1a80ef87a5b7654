//! How assembly spells opcodes. One mnemonic has several spellings, which differ in their fields and words.
//!
//! The GPU matters little: a name of one generation is read on any, as the assembler reads most older names.

use std::sync::LazyLock;

use super::{Feature, Generation, Opcode, Subtarget};

include!(concat!(env!("OUT_DIR"), "/mnemonics.rs"));

bitflags::bitflags! {
    /// Groups of GPUs with one set of mnemonics. The table writes them as `6`, `8`, `9` and `a` to `d`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Families: u8 {
        /// With gfx7.
        const GFX6 = 1;
        const GFX8 = 1 << 1;
        const GFX9 = 1 << 2;
        const GFX10 = 1 << 3;
        const GFX11 = 1 << 4;
        const GFX12 = 1 << 5;
        const GFX1250 = 1 << 6;
    }

    /// The modifiers, and the endings of a mnemonic, that select an opcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Words: u16 {
        const ADDR64 = 1;
        const IDXEN = 1 << 1;
        const OFFEN = 1 << 2;
        const LDS = 1 << 3;
        const TFE = 1 << 4;
        const DONE = 1 << 5;
        const ROW_EN = 1 << 6;
        const E32 = 1 << 7;
        const E64 = 1 << 8;
        const DPP = 1 << 9;
        const SDWA = 1 << 10;
        /// Never written: the data is the low half of the register that the text names.
        const LO16 = 1 << 11;
        const HI16 = 1 << 12;
    }
}

impl Families {
    /// Those that have an opcode's instruction. `None` for what assembly has no name for, such as a pseudo.
    pub fn having(opcode: Opcode) -> Option<Self> {
        let rows = SPELLINGS.iter().enumerate().filter(|(_, spelling)| spelling.opcode == opcode);
        let mnemonics = ROWS.holders();
        let own = rows.flat_map(|(row, _)| &SPELLINGS[ROWS.get(mnemonics[row].into())]);
        own.map(|spelling| spelling.families).reduce(Self::union)
    }

    pub fn of(subtarget: &Subtarget) -> Self {
        match subtarget.generation() {
            Generation::Gfx6 | Generation::Gfx7 => Self::GFX6,
            Generation::Gfx8 => Self::GFX8,
            Generation::Gfx9 => Self::GFX9,
            Generation::Gfx10 => Self::GFX10,
            Generation::Gfx11 => Self::GFX11,
            Generation::Gfx12 if subtarget.has(Feature::Gfx1250Insts) => Self::GFX1250,
            Generation::Gfx12 => Self::GFX12,
        }
    }
}

/// What stands between two commas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// By its position among the opcode's operands.
    Operand(u8),
    /// The word `off`.
    Off,
    /// An implicit operand, such as `vcc`.
    Implicit,
}

#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    pub opcode: Opcode,
    /// Those that print the opcode so.
    pub families: Families,
    pub fields: &'static [Field],
    pub words: Words,
}

static SPELLINGS: LazyLock<Vec<Spelling>> = LazyLock::new(|| {
    let mut opcode = 0;
    let spelling = |row: usize| {
        opcode = (opcode + OPCODE_STEPS.get(row)) & 0xffff;
        let (fields, words) = FORMS[FORM_OF.get(row)];
        let families = Families::from_bits_retain(FAMILIES.get(row) as u8);
        Spelling { opcode: Opcode::at(opcode), families, fields, words }
    };
    (0..FORM_OF.len()).map(spelling).collect()
});

/// A mnemonic that LLVM 22 knows on some GPU.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic {
    /// Not empty.
    pub spellings: &'static [Spelling],
    /// What its ending said, such as `_e64`.
    pub words: Words,
}

impl Mnemonic {
    /// Half of a dual instruction is read as the plain instruction that it does.
    pub fn named(mut name: &str) -> Option<Self> {
        let mut words = Words::empty();
        for (ending, word) in [("_dpp", Words::DPP), ("_sdwa", Words::SDWA), ("_e32", Words::E32), ("_e64", Words::E64)]
        {
            if let Some(stem) = name.strip_suffix(ending) {
                (name, words) = (stem, words | word);
            }
        }
        let index = match name.strip_prefix("v_dual_") {
            Some(half) => NAMES.find(format!("v_{half}")),
            None => NAMES.find(name),
        };
        Some(Self { spellings: &SPELLINGS[ROWS.get(index?)], words })
    }

    pub fn families(self) -> Families {
        self.spellings.iter().map(|spelling| spelling.families).collect()
    }

    /// One of its opcodes. They all agree in how they pass control on.
    pub fn opcode(self) -> Opcode {
        self.spellings[0].opcode
    }
}
