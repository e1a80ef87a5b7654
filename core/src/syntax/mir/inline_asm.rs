//! The operands of inline asm: its text, a word of effects, then groups that each start with a flag word.
//!
//! A flag word has the group's kind in bits 0-2 and its number of operands in bits 3-15. Bits 16-30 are the group
//! that it is tied to if bit 31 is set; else a memory constraint, or a register class plus one.

use std::fmt::Write;

use super::BodyReader;
use super::cursor::{Cursor, Parsed};
use crate::ir::{Inst, Operand};
use crate::target::RegClass;

const EFFECTS: [(&str, i64); 6] = [
    ("sideeffect", Inst::ASM_SIDE_EFFECTS),
    ("mayload", Inst::ASM_MAY_LOAD),
    ("maystore", Inst::ASM_MAY_STORE),
    ("isconvergent", 32),
    ("alignstack", 2),
    ("unwind", 64),
];
const INTEL_DIALECT: i64 = 4;
const KINDS: [&str; 8] = ["", "reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "func"];
const CONSTRAINTS: [&str; 7] = ["", "es", "i", "k", "m", "o", "v"];
const TIED: u32 = 1 << 31;
const FOLDABLE: u32 = 1 << 30;

/// Writes the effects (at `index` 1) or a flag word. Returns how many operands belong to it.
pub fn write_flags(out: &mut String, index: usize, value: i64, named: bool) -> usize {
    let (words, count) = if index == 1 { (effects(value), 0) } else { (group(value as u32), (value as u16) >> 3) };
    if named {
        out.push_str(&words);
    } else {
        _ = write!(out, "{value} /* {words} */");
    }
    count.into()
}

fn effects(value: i64) -> String {
    let set = EFFECTS.iter().filter(|(_, bit)| value & bit != 0).map(|(name, _)| *name);
    set.chain([if value & INTEL_DIALECT == 0 { "attdialect" } else { "inteldialect" }]).collect::<Vec<_>>().join(" ")
}

fn group(flags: u32) -> String {
    let kind = KINDS[flags as usize % 8];
    let mut words = kind.to_owned();
    let detail = (flags & !TIED & !FOLDABLE) >> 16;
    if flags & TIED != 0 {
        _ = write!(words, " tiedto:${detail}");
    } else if kind == "mem" {
        words.extend([":", CONSTRAINTS.get(detail as usize).unwrap_or(&"?")]);
    } else if kind != "imm"
        && let Some(class) = detail.checked_sub(1).and_then(RegClass::from_id)
    {
        words.extend([":", class.llvm_name()]);
    }
    if flags & FOLDABLE != 0 && kind.starts_with("reg") {
        words.push_str(" foldable");
    }
    words
}

impl<'a> BodyReader<'a> {
    /// An operand of inline asm, where later releases write the flag words as names.
    pub(super) fn asm_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let effect = |word: &str| match word {
            "attdialect" => Some(0),
            "inteldialect" => Some(INTEL_DIALECT),
            _ => EFFECTS.iter().find(|(name, _)| *name == word).map(|(_, bit)| *bit),
        };
        let mut effects = None;
        while let Some(bit) = effect(cursor.peek_word()) {
            cursor.word();
            effects = Some(effects.unwrap_or(0) | bit);
        }
        let word = cursor.peek_word();
        let kind = KINDS.iter().position(|kind| *kind == word).filter(|&kind| kind > 0);
        let value = match (effects, kind) {
            (Some(effects), _) => effects,
            (None, Some(kind)) => named_group(cursor, kind as u32)?.into(),
            (None, None) => return self.operand(cursor),
        };
        self.function.dialect.named_asm_flags = true;
        Ok(Operand::Imm(value))
    }
}

/// `regdef:VGPR_32` or `reguse tiedto:$0`. A group written this way has one operand.
fn named_group(cursor: &mut Cursor, kind: u32) -> Parsed<u32> {
    cursor.word();
    let mut flags = kind | 1 << 3;
    if cursor.attached(":") {
        let (start, name) = (cursor.at, cursor.word());
        let constraint = CONSTRAINTS.iter().position(|known| *known == name).map(|code| code as u32);
        let detail = constraint.or_else(|| RegClass::named(&name.to_ascii_lowercase()).map(|class| class.id() + 1));
        flags |= detail.ok_or_else(|| cursor.error(start, format!("LLVM 22 has no register class `{name}`")))? << 16;
    }
    if cursor.eat("tiedto:$") {
        flags = flags & 0xffff | TIED | u32::from(cursor.number::<u8>()?) << 16;
    }
    Ok(if cursor.eat_word("foldable") { flags | FOLDABLE } else { flags })
}

/// Undoes MIR's `\0A` and `\\`.
pub fn unescape(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let code = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(before.bytes().chain([code.unwrap_or(b'\\')]));
        rest = if code.is_some() { &after[2..] } else { after.strip_prefix('\\').unwrap_or(after) };
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn write_symbol(out: &mut String, name: &str) {
    let is_plain = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    if is_plain {
        return out.push_str(name);
    }
    out.push('"');
    for byte in name.bytes() {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte.into()),
            _ => _ = write!(out, "\\{byte:02X}"),
        }
    }
    out.push('"');
}
