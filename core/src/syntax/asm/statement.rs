//! Cuts one instruction into its mnemonic, its fields and its modifiers.

use smallvec::SmallVec;

use super::expression::{Symbols, depth_after, evaluate, split_name};
use super::register::{self, Registers};
use crate::target::{Mnemonic, Prop, Words};

/// What stands in a field.
pub enum Value<'a> {
    Registers(Registers),
    Number(i64),
    Off,
    Other(&'a str),
}

pub struct Statement<'a> {
    pub mnemonic: Option<Mnemonic>,
    /// All that follows the mnemonic.
    pub rest: &'a str,
    pub values: SmallVec<[Value<'a>; 4]>,
    pub words: Words,
    /// The other modifiers, such as `glc` and `offset:16`, each with its value if it has one.
    pub modifiers: SmallVec<[(&'a str, &'a str); 2]>,
}

/// The mnemonic that `code` starts with. The assembler takes it in either case.
pub fn mnemonic_of(code: &str) -> Option<Mnemonic> {
    let name = split_name(code).0;
    Mnemonic::named(name).or_else(|| Mnemonic::named(&name.to_ascii_lowercase()))
}

impl<'a> Statement<'a> {
    pub fn parse(code: &'a str, symbols: &Symbols) -> Self {
        let (mnemonic, rest) = (mnemonic_of(code), split_name(code).1.trim_ascii());
        let words = mnemonic.map(|mnemonic| mnemonic.words).unwrap_or_default();
        let mut statement = Self { mnemonic, rest, values: SmallVec::new(), words, modifiers: SmallVec::new() };
        let is_export = mnemonic.is_some_and(|mnemonic| mnemonic.opcode().has(Prop::EXP));
        let takes_fields =
            mnemonic.is_none_or(|mnemonic| mnemonic.spellings.iter().any(|form| !form.fields.is_empty()));
        for (index, (word, starts_field)) in words_of(rest).enumerate() {
            if is_export && index == 0 {
                statement.modifiers.push(("tgt", word));
            } else {
                statement.add(word, starts_field && takes_fields, symbols);
            }
        }
        statement
    }

    /// Commas are optional, so a register is a field wherever it stands.
    fn add(&mut self, word: &'a str, starts_field: bool, symbols: &Symbols) {
        let (name, after) = split_name(word);
        if let Some(registers) = register::parse(word, symbols) {
            self.values.push(Value::Registers(registers));
        } else if word == "off" {
            self.values.push(Value::Off);
        } else if let Some(value) = after.strip_prefix(':') {
            self.words |= match name {
                "dst_sel" | "src0_sel" | "src1_sel" => Words::SDWA,
                "quad_perm" | "dpp8" => Words::DPP,
                _ if name.starts_with("row_") || name.starts_with("wave_") => Words::DPP,
                _ => Words::empty(),
            };
            self.modifiers.push((name, value));
        } else if let Some((_, known)) = Words::all().iter_names().find(|(known, _)| known.eq_ignore_ascii_case(word)) {
            self.words |= known;
        } else if (starts_field && word != "gds") || register::is_meant(word) {
            self.values.push(evaluate(word, symbols).map_or(Value::Other(word), Value::Number));
        } else {
            self.modifiers.push((word, ""));
        }
    }

    pub fn modifier(&self, name: &str) -> Option<&'a str> {
        self.modifiers.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    /// Whether its cache policy asks an atomic for the old value.
    pub fn asks_for_result(&self) -> bool {
        let by_hint = self.modifier("th").is_some_and(|hint| hint.contains("RETURN"));
        by_hint || self.modifier("glc").is_some() || self.modifier("sc0").is_some()
    }
}

/// The words between spaces and commas that are outside brackets, and whether each is the first of its field.
fn words_of(mut rest: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut is_first = true;
    std::iter::from_fn(move || {
        let start = rest.find(|c: char| c != ',' && !c.is_ascii_whitespace())?;
        let starts_field = std::mem::take(&mut is_first) || rest[..start].contains(',');
        let mut depth = 0;
        let ends = |byte: u8| {
            depth = depth_after(depth, byte);
            depth == 0 && (byte == b',' || byte.is_ascii_whitespace())
        };
        let end = rest[start..].bytes().position(ends).map_or(rest.len(), |length| start + length);
        let word = &rest[start..end];
        rest = &rest[end..];
        Some((word, starts_field))
    })
}
