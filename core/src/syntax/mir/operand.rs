//! Reads one operand.

use std::fmt::Write;

use super::BodyReader;
use super::cursor::{Cursor, Parsed};
use crate::ir::{Diagnostic, FrameIndex, Metadata, Operand, Reg, RegFlags, RegOperand};
use crate::target::{PhysReg, RegMask, SubReg};

/// The operands written `word(...)` that no pass looks into.
const BRACKETED: [&str; 9] = [
    "blockaddress",
    "dbg-instr-ref",
    "floatpred",
    "intpred",
    "intrinsic",
    "lanemask",
    "liveout",
    "shufflemask",
    "target-index",
];

impl Cursor<'_> {
    /// Takes one of the words that stand before a register. These are a third of all words, so they are matched in
    /// place, without first finding where the word ends.
    pub(super) fn register_flag(&mut self) -> Option<RegFlags> {
        macro_rules! first_of {
            ($($word:literal => $flags:expr),* $(,)?) => { $(if self.attached_word($word) { Some($flags) } else)* { None } };
        }
        match self.peek()? {
            b'k' => first_of!("killed" => RegFlags::KILLED),
            b'r' => first_of!("renamable" => RegFlags::RENAMABLE),
            b'u' => first_of!("undef" => RegFlags::UNDEF),
            b'e' => first_of!("early-clobber" => RegFlags::EARLY_CLOBBER),
            b'd' => first_of!("dead" => RegFlags::DEAD, "def" => RegFlags::DEF, "debug-use" => RegFlags::DEBUG_USE),
            b'i' => first_of!(
                "implicit" => RegFlags::IMPLICIT,
                "implicit-def" => RegFlags::IMPLICIT | RegFlags::DEF,
                "internal" => RegFlags::INTERNAL,
            ),
            _ => None,
        }
    }

    pub(super) fn starts_register(&mut self) -> bool {
        matches!(self.peek(), Some(b'$' | b'%')) || { *self }.register_flag().is_some() || { *self }.attached_word("_")
    }
}

impl<'a> BodyReader<'a> {
    pub(super) fn operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let start = cursor.start();
        match cursor.peek() {
            Some(b'$') if !self.function.dialect.percent_registers => {
                return self.register_operand(cursor, RegFlags::empty()).map(Operand::Reg);
            }
            Some(b'%') => return self.percent_operand(cursor),
            Some(b'-' | b'0'..=b'9') => {
                // Values from 2^63 up are the negative numbers with the same bits.
                let value: i128 = cursor.number()?;
                return Ok(Operand::Imm(value as i64));
            }
            Some(b'!') => return Ok(Operand::Metadata(Box::new(self.metadata(cursor)?))),
            Some(b'@') => return self.global(cursor, ""),
            Some(b'.') => return Ok(Operand::Mnemonic(self.names.intern(cursor.word()))),
            // Symbols had the `$` until registers took it.
            Some(b'&' | b'$') => {
                cursor.at += 1;
                let name = cursor.name()?;
                if cursor.offset()? == 0 {
                    return Ok(Operand::Symbol(super::inline_asm::unescape(name.trim_matches('"')).into()));
                }
            }
            Some(b'<') => _ = cursor.bracketed(b'<', b'>')?,
            _ => return self.keyword_operand(cursor),
        }
        Ok(self.other(cursor, start))
    }

    fn other(&mut self, cursor: &Cursor, start: usize) -> Operand {
        Operand::Other(self.names.intern(cursor.since(start).trim_end()))
    }

    fn percent_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let start = cursor.at;
        let rest = &cursor.line.text[start + 1..];
        if rest.starts_with(|c: char| c.is_ascii_digit()) {
            return self.register_operand(cursor, RegFlags::empty()).map(Operand::Reg);
        }
        match rest.split_once('.').map_or("", |(kind, _)| kind) {
            "bb" => self.block_reference(cursor).map(Operand::Block),
            "stack" | "fixed-stack" => self.frame_index(cursor).map(Operand::Frame),
            "subreg" => {
                cursor.attached("%subreg.");
                Ok(Operand::Imm(sub_register(cursor)?.id().into()))
            }
            "const" | "jump-table" | "ir-block" | "ir" => {
                cursor.attached("%");
                cursor.word();
                cursor.offset()?;
                Ok(self.other(cursor, start))
            }
            _ => self.register_operand(cursor, RegFlags::empty()).map(Operand::Reg),
        }
    }

    fn keyword_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let start = cursor.start();
        if cursor.starts_register() {
            return self.register_operand(cursor, RegFlags::empty()).map(Operand::Reg);
        }
        let word = cursor.peek_word();
        let is_type = matches!(word, "half" | "bfloat" | "float" | "double" | "fp128")
            || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        let is_mask = RegMask::named(word).is_some();
        let mut after = *cursor;
        after.attached(word);
        if word.is_empty() || !is_type && !is_mask && !word.starts_with("csr_") && after.peek() != Some(b'(') {
            return Err(cursor.expected("an operand"));
        }
        *cursor = after;
        if is_type {
            cursor.name()?;
            if cursor.attached("+") {
                cursor.word();
            }
        } else if cursor.peek() != Some(b'(') {
            if !is_mask {
                let message = format!("LLVM 22 has no register mask `{word}`; it is taken to preserve nothing");
                self.report(Diagnostic::warning(cursor.line.span(start..start + word.len()), message));
            }
            return Ok(Operand::RegMask(self.names.intern(word)));
        } else {
            cursor.bracketed(b'(', b')')?;
            match word {
                "CustomRegMask" => return Ok(Operand::RegMask(cursor.since(start).replace(",)", ")").into())),
                "target-flags" => {
                    let flags = format!("{} ", cursor.since(start));
                    match cursor.peek() {
                        Some(b'@') => return self.global(cursor, &flags),
                        _ if cursor.peek_word() == word => return Err(cursor.expected("an operand")),
                        _ => _ = self.operand(cursor)?,
                    }
                }
                _ if BRACKETED.contains(&word) => _ = cursor.offset()?,
                _ => {
                    let message = format!("LLVM 22 has no operand `{word}(...)`; passes do not look into it");
                    self.report(Diagnostic::gap(cursor.line.span(start..cursor.at), message));
                }
            }
        }
        Ok(self.other(cursor, start))
    }

    fn global(&mut self, cursor: &mut Cursor<'a>, flags: &str) -> Parsed<Operand> {
        cursor.expect("@")?;
        let mut text = format!("{flags}@{}", cursor.name()?);
        write_offset(&mut text, cursor.offset()?);
        Ok(Operand::Global(self.names.intern(&text)))
    }

    pub(super) fn frame_index(&mut self, cursor: &mut Cursor<'a>) -> Parsed<FrameIndex> {
        let start = cursor.start();
        let fixed = cursor.attached("%fixed-stack.");
        if !fixed {
            cursor.expect("%stack.")?;
        }
        let written = FrameIndex { fixed, id: cursor.number()? };
        if cursor.attached(".") {
            cursor.name()?;
        }
        match self.names.stack.get(&written) {
            Some(index) => Ok(*index),
            // A body that was pasted without its `stack:` list keeps its numbers.
            None if self.names.stack.is_empty() => Ok(written),
            None => Err(cursor.error(start, "this object is not in the function's `stack` or `fixedStack` list")),
        }
    }

    pub(super) fn metadata(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Metadata> {
        let start = cursor.start();
        cursor.expect("!")?;
        match cursor.peek() {
            Some(b'0'..=b'9') => return cursor.number().map(Metadata::Numbered),
            Some(b'{') => _ = cursor.bracketed(b'{', b'}')?,
            Some(b'"') => _ = cursor.string()?,
            _ => {
                cursor.name()?;
                cursor.bracketed(b'(', b')')?;
            }
        }
        Ok(Metadata::Inline(self.names.intern(cursor.since(start))))
    }

    pub(super) fn register(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Reg> {
        let start = cursor.start();
        let is_percent = cursor.attached("%");
        if !is_percent && !cursor.attached("$") {
            if !cursor.eat_word("_") {
                return Err(cursor.expected("a register"));
            }
            self.function.dialect.underscore = true;
            return Ok(Reg::None);
        }
        let name = cursor.register_name();
        if !is_percent || self.function.dialect.percent_registers {
            if let Some(reg) = PhysReg::named(name) {
                return Ok(reg.into());
            } else if name == "noreg" {
                return Ok(Reg::None);
            }
        }
        if !is_percent || name.is_empty() {
            return Err(cursor.error(start, format!("unknown register `{}`", cursor.since(start))));
        }
        Ok(self.virt(name).into())
    }

    /// `flags register.sub:class(type)`.
    pub(super) fn register_operand(&mut self, cursor: &mut Cursor<'a>, mut flags: RegFlags) -> Parsed<RegOperand> {
        while let Some(flag) = cursor.register_flag() {
            flags |= flag;
        }
        if !self.function.dialect.percent_registers {
            flags -= RegFlags::DEBUG_USE;
        }
        let start = cursor.start();
        let mut operand = RegOperand::new(self.register(cursor)?, flags);
        let needs_virt = |cursor: &Cursor, what: &str| {
            operand.reg.virt().ok_or_else(|| cursor.error(start, format!("only a virtual register can have {what}")))
        };
        if cursor.attached(".") {
            operand.sub = Some(sub_register(cursor)?);
            needs_virt(cursor, "a sub-register index")?;
        }
        if cursor.peek() == Some(b':') && !{ *cursor }.attached("::") {
            cursor.attached(":");
            let (start, class) = (cursor.start(), cursor.name()?);
            self.set_class(needs_virt(cursor, "a class")?, class, || cursor.line.span(start..cursor.at));
        }
        while cursor.peek() == Some(b'(') {
            if cursor.attached("(tied-def ") {
                operand.tied = Some(cursor.number()?);
                cursor.expect(")")?;
            } else {
                let ty = cursor.bracketed(b'(', b')')?;
                let reg = needs_virt(cursor, "a type")?;
                if self.function[reg].ty.is_none() {
                    self.function[reg].ty = Some(self.names.intern(ty.trim()));
                }
            }
        }
        Ok(operand)
    }
}

fn sub_register(cursor: &mut Cursor) -> Parsed<SubReg> {
    let (start, name) = (cursor.start(), cursor.register_name());
    SubReg::named(name).ok_or_else(|| cursor.error(start, format!("unknown sub-register index `{name}`")))
}

pub fn write_offset(out: &mut String, offset: i64) {
    if offset != 0 {
        _ = write!(out, " {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
    }
}
