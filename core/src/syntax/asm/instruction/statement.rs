//! Cuts what follows a mnemonic into items: its operands and modifiers, in the order of the text.
//!
//! Commas between items are optional. A bare word is a modifier only where the mnemonic can have that modifier, so a
//! label may be called `done` or `lds`.

use std::ops::Range;

use super::cursor::Cursor;
use super::value::{self, Value};
use super::{Machine, Result, named, register};
use crate::syntax::asm::expression::Symbols;
use crate::target::syntax::{Form, Mnemonic, Named};
use crate::target::{Generation, Prop};

#[derive(Debug)]
pub enum Content<'a> {
    Value(Value),
    /// With the immediate that it stands for.
    Named(Named, i64),
    Word(&'a str),
}

#[derive(Debug)]
pub struct Item<'a> {
    pub content: Content<'a>,
    pub bytes: Range<usize>,
}

impl Item<'_> {
    /// The immediate of a named operand or a modifier.
    pub fn number(&self) -> Option<i64> {
        if let Content::Named(_, value) = self.content { Some(value) } else { None }
    }
}

pub struct Statement<'a> {
    pub code: &'a str,
    pub symbols: &'a Symbols,
    pub machine: Machine<'a>,
    pub mnemonic: Mnemonic,
    /// Where the mnemonic is in `code`.
    pub word: Range<usize>,
    pub items: Vec<Item<'a>>,
}

/// More than any form has slots.
const MOST_ITEMS: usize = 32;

/// The position of an image instruction's address.
const IMAGE_ADDRESS: usize = 1;

/// `form` is any of the mnemonic's forms: they agree on the operands that are read by their position.
pub fn read<'a>(mut cursor: Cursor<'a>, word: Range<usize>, mnemonic: Mnemonic, form: &Form) -> Result<Statement<'a>> {
    let Cursor { code, symbols, machine, .. } = cursor;
    let mut statement = Statement { code, symbols, machine, mnemonic, word, items: Vec::with_capacity(8) };
    while !cursor.is_at_end() && statement.items.len() < MOST_ITEMS {
        statement.read_item(&mut cursor, form)?;
        cursor.eat(b',');
    }
    Ok(statement)
}

impl<'a> Statement<'a> {
    fn push(&mut self, content: Content<'a>, start: usize, cursor: &Cursor) {
        self.items.push(Item { content, bytes: cursor.since(start) });
    }

    fn read_item(&mut self, cursor: &mut Cursor<'a>, form: &Form) -> Result<()> {
        let (start, position) = (cursor.position(), self.items.len());
        let vocabulary = self.mnemonic.vocabulary();
        if vocabulary.has_special_operand()
            && let Some(name) = form.slots().get(position).and_then(|slot| slot.name())
            && name < Named::Off
        {
            return self.read_special(cursor, name);
        }
        let expects_operand = self.expects_operand(form);
        let content = if let Some(rest) = cursor.rest.strip_prefix("::") {
            cursor.resume(rest);
            self.push(Content::Word("::"), start, cursor);
            let (start, second) = (cursor.position(), cursor.word());
            self.push(Content::Word(second), start, cursor);
            return Ok(());
        } else if position == IMAGE_ADDRESS && self.has_address_lists(form) && cursor.sees(b'[') {
            return self.read_addresses(cursor);
        } else if expects_operand && let Some(reg) = value::read_register(cursor)? {
            // Where a modifier may stand, `a16` and `scc` are modifiers.
            Content::Value(Value::register(reg))
        } else if cursor.peek_word() == "off" && (vocabulary.has(Named::Off) || form.opcode.has(Prop::EXP)) {
            cursor.word();
            Content::Named(Named::Off, 0)
        } else if let Some((name, value)) = named::read_modifier(cursor, vocabulary, expects_operand)? {
            Content::Named(name, value)
        } else {
            Content::Value(value::read(cursor)?)
        };
        self.push(content, start, cursor);
        Ok(())
    }

    /// Whether no form can have a modifier next.
    fn expects_operand(&self, form: &Form) -> bool {
        let needs_more = |form: &Form| self.items.len() < form.required_operands();
        let mut forms = self.mnemonic.forms().iter().filter(|form| form.dialects.contains(self.machine.dialect));
        self.items.len() < self.mnemonic.vocabulary().first_modifier || (needs_more(form) && forms.all(needs_more))
    }

    fn has_address_lists(&self, form: &Form) -> bool {
        self.machine.is_from(Generation::Gfx10) && form.opcode.has(Prop::MIMG | Prop::VIMAGE | Prop::VSAMPLE)
    }

    /// The registers of an image's address need not follow each other.
    fn read_addresses(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let start = cursor.position();
        cursor.expect(b'[')?;
        self.push(Content::Word("["), start, cursor);
        loop {
            let start = cursor.position();
            let reg = register::read(cursor)?.ok_or_else(|| cursor.error("a register is missing here"))?;
            self.push(Content::Value(Value::register(reg)), start, cursor);
            if self.items.len() >= MOST_ITEMS || !cursor.eat(b',') {
                break;
            }
        }
        let end = cursor.position();
        cursor.expect(b']')?;
        if self.items.len() == IMAGE_ADDRESS + 2 {
            // A list of one is that register.
            self.items.remove(IMAGE_ADDRESS);
        } else {
            self.push(Content::Word("]"), end, cursor);
        }
        Ok(())
    }

    fn read_special(&mut self, cursor: &mut Cursor<'a>, name: Named) -> Result<()> {
        let start = cursor.position();
        match name {
            Named::Attribute => {
                let (attribute, channel) = named::read_attribute(cursor)?;
                self.push(Content::Named(Named::Attribute, attribute), start, cursor);
                self.push(Content::Named(Named::Channel, channel), start, cursor);
            }
            Named::Format => self.read_format_and_offset(cursor)?,
            _ => {
                let value = named::read_operand(cursor, name)?;
                self.push(Content::Named(name, value), start, cursor);
            }
        }
        Ok(())
    }

    /// A buffer's format is written after the scalar offset, or in an older syntax before it.
    fn read_format_and_offset(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let (start, position) = (cursor.position(), self.items.len());
        let before = named::format::read_before_offset(cursor)?;
        self.push(Content::Named(Named::Format, before.unwrap_or(named::format::DEFAULT)), start, cursor);
        if before.is_some() {
            cursor.eat(b',');
        }
        if cursor.is_at_end() {
            return Ok(());
        }
        let start = cursor.position();
        let offset = value::read(cursor)?;
        self.push(Content::Value(offset), start, cursor);
        let mut ahead = *cursor;
        ahead.eat(b',');
        let start = ahead.position();
        if ahead.eat_with("format", b':') {
            let format = named::format::read(&mut ahead)?;
            if before.is_some() {
                return Err(ahead.error_since(start, "the format is given twice"));
            }
            self.items[position] = Item { content: Content::Named(Named::Format, format), bytes: ahead.since(start) };
            *cursor = ahead;
        }
        Ok(())
    }
}
