//! Mnemonics, their aliases, and the way back from an opcode to its forms.

use std::sync::{LazyLock, OnceLock};

use super::form::FORMS;
use super::{Dialect, Dialects, Ending, Families, Form, Named, Trait};
use crate::target::{Opcode, Prop};

include!(concat!(env!("OUT_DIR"), "/syntax_mnemonics.rs"));

/// A mnemonic that LLVM 22 knows on some GPU, without its ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mnemonic(u16);

/// The names that a mnemonic's forms have, in any dialect. To other mnemonics such a word is a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    names: u128,
    /// No form has a modifier before this position.
    pub first_modifier: usize,
    /// It accesses memory through the scalar cache, which keeps the older words for its policy.
    pub is_scalar: bool,
}

impl Vocabulary {
    pub fn has(&self, name: Named) -> bool {
        self.names >> name.spelled_as() as u8 & 1 != 0
    }

    /// Whether some operand is read by its position.
    pub fn has_special_operand(&self) -> bool {
        self.names.trailing_zeros() < Named::Off as u32
    }
}

/// What is worked out when a mnemonic is first used.
struct Summary {
    vocabulary: Vocabulary,
    families: Families,
}

impl Mnemonic {
    /// `name` is in lower case, and may have an ending.
    pub fn named(name: &str) -> Option<Self> {
        NAMES.find(Ending::split(name).0).map(|index| Self(index as u16))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u16).map(Self)
    }

    pub fn name(self) -> &'static str {
        NAMES.get(self.0.into())
    }

    /// Those of every dialect, in the order in which they are tried. A mere alias has none.
    pub fn forms(self) -> &'static [Form] {
        &FORMS[FORMS_OF.get(self.0.into())]
    }

    fn aliases(self) -> impl Iterator<Item = (Self, Dialects)> {
        let alias = |row| (Self(ALIAS_MEANINGS.get(row) as u16), Dialects::numbered(ALIAS_DIALECTS.get(row)));
        ALIASES_OF.get(self.0.into()).map(alias)
    }

    /// The mnemonic that it stands for in a dialect, if that has any form of it.
    pub fn meaning(self, dialect: Dialect) -> Option<Self> {
        let meant = self.aliases().find(|(_, dialects)| dialects.contains(dialect)).map_or(self, |(meant, _)| meant);
        meant.forms().iter().any(|form| form.dialects.contains(dialect)).then_some(meant)
    }

    /// The dialects that may know it, as a mnemonic or as an alias.
    pub fn dialects(self) -> Dialects {
        self.forms().iter().map(|form| form.dialects).chain(self.aliases().map(|(_, dialects)| dialects)).collect()
    }

    /// The families that print it, or for an alias those that take it.
    pub fn families(self) -> Families {
        self.summary().families
    }

    pub fn vocabulary(self) -> &'static Vocabulary {
        &self.summary().vocabulary
    }

    fn summary(self) -> &'static Summary {
        static SUMMARIES: LazyLock<Vec<OnceLock<Summary>>> =
            LazyLock::new(|| Mnemonic::all().map(|_| OnceLock::new()).collect());
        SUMMARIES[usize::from(self.0)].get_or_init(|| {
            let mut vocabulary =
                Vocabulary { names: 0, first_modifier: usize::MAX, is_scalar: self.opcode().has(Prop::SMRD) };
            for form in self.forms() {
                vocabulary.first_modifier = vocabulary.first_modifier.min(form.required_operands());
                for name in form.slots().iter().filter_map(|slot| slot.name()) {
                    vocabulary.names |= 1 << name.spelled_as() as u8;
                }
            }
            let printed = self.forms().iter().filter(|form| !form.has(Trait::Alias)).map(|form| form.dialects);
            let printed = printed.collect::<Dialects>().families();
            Summary { vocabulary, families: if printed.is_empty() { self.dialects().families() } else { printed } }
        })
    }

    /// One of its opcodes. They all agree in how they pass control on.
    pub fn opcode(self) -> Opcode {
        let mut forms = self.forms().iter().chain(self.aliases().flat_map(|(meant, _)| meant.forms()));
        forms.next().map_or(Opcode::UNKNOWN, |form| form.opcode)
    }

    /// The forms in which an opcode is printed, in any dialect: its own, then those of the opcodes that it is lowered to.
    pub fn printing(opcode: Opcode) -> impl Iterator<Item = (Self, &'static Form)> + Clone {
        static BY_OPCODE: LazyLock<Chains> = LazyLock::new(Chains::new);
        static SYNONYMS: LazyLock<Vec<(Opcode, u16)>> = LazyLock::new(|| {
            let mut index = 0;
            let mut step = |at| {
                index = (index + SYNONYM_STEPS.get(at)) & 0xffff;
                index
            };
            (0..SYNONYM_STEPS.len()).step_by(2).map(|at| (Opcode::at(step(at)), step(at + 1) as u16)).collect()
        });
        static OWNERS: LazyLock<Vec<u16>> = LazyLock::new(|| FORMS_OF.holders());
        let synonyms = rows_of(&SYNONYMS, opcode).map(Opcode::at);
        let rows = std::iter::once(opcode).chain(synonyms).flat_map(|opcode| BY_OPCODE.rows(opcode));
        rows.map(|row| (Self(OWNERS[row]), &FORMS[row]))
    }
}

/// The rows of `FORMS` in which each opcode is printed, as linked lists.
struct Chains {
    /// By opcode.
    first: Vec<Option<u16>>,
    /// By row.
    next: Vec<Option<u16>>,
}

impl Chains {
    fn new() -> Self {
        let (mut first, mut next) = (vec![None; Opcode::UNKNOWN.index() + 1], vec![None; FORMS.len()]);
        for (row, form) in FORMS.iter().enumerate().rev().filter(|(_, form)| !form.has(Trait::Alias)) {
            next[row] = first[form.opcode.index()].replace(row as u16);
        }
        Self { first, next }
    }

    fn rows(&self, opcode: Opcode) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(self.first[opcode.index()], |&row| self.next[usize::from(row)]).map(usize::from)
    }
}

fn rows_of(sorted: &'static [(Opcode, u16)], opcode: Opcode) -> impl Iterator<Item = usize> + Clone {
    let rows = &sorted[sorted.partition_point(|(own, _)| *own < opcode)..];
    rows.iter().take_while(move |(own, _)| *own == opcode).map(|(_, row)| usize::from(*row))
}
