//! Remembers what pieces of a body's text mean. Most operands and live-ins recur many times in a function, and looking
//! one up is quicker than reading it.

use rustc_hash::FxHashMap;

use super::BodyReader;
use super::cursor::{Cursor, Parsed};
use crate::ir::{LiveIn, Operand, RegFlags, RegOperand};

/// Longer pieces are not looked up, so that no line is searched again and again.
const LONGEST: usize = 400;

#[derive(Default)]
pub struct Recall<'a> {
    defs: FxHashMap<&'a [u8], RegOperand>,
    operands: FxHashMap<&'a [u8], RegOperand>,
    live_ins: FxHashMap<&'a [u8], LiveIn>,
}

/// The text from here up to either of two bytes, or to the end of the line. Empty if that is too far.
#[inline]
fn piece<'a>(cursor: &mut Cursor<'a>, one: u8, other: u8) -> &'a [u8] {
    cursor.peek();
    let rest = &cursor.line.text.as_bytes()[cursor.at..];
    match memchr::memchr2(one, other, &rest[..rest.len().min(LONGEST)]) {
        Some(end) => &rest[..end],
        None if rest.len() <= LONGEST => rest,
        None => &[],
    }
}

/// A meaning is kept only if reading it took the whole piece and no more, so that nothing else had a say in it.
fn took_just(piece: &[u8], start: usize, cursor: &mut Cursor) -> bool {
    cursor.start() == start + piece.len()
}

impl<'a> BodyReader<'a> {
    /// A register before `=`.
    pub(super) fn recalled_def(&mut self, cursor: &mut Cursor<'a>) -> Parsed<RegOperand> {
        if cursor.peek() == Some(b'%') {
            return self.register_operand(cursor, RegFlags::DEF);
        }
        let (piece, start) = (piece(cursor, b',', b'='), cursor.at);
        if let Some(&def) = self.recall.defs.get(piece) {
            cursor.at += piece.len();
            return Ok(def);
        }
        let def = self.register_operand(cursor, RegFlags::DEF)?;
        if took_just(piece, start, cursor) {
            self.recall.defs.insert(piece, def);
        }
        Ok(def)
    }

    pub(super) fn recalled_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        // Numbers are quick to read, and virtual registers seldom recur.
        if !matches!(cursor.peek(), Some(b'$' | b'a'..=b'z')) {
            return self.operand(cursor);
        }
        let (piece, start) = (piece(cursor, b',', b':'), cursor.at);
        if let Some(&reg) = self.recall.operands.get(piece)
            // One colon would start a class.
            && matches!(cursor.line.text.as_bytes()[start + piece.len()..], [] | [b',', ..] | [b':', b':', ..])
        {
            cursor.at += piece.len();
            return Ok(Operand::Reg(reg));
        }
        let operand = self.operand(cursor)?;
        if let Operand::Reg(reg) = operand
            && took_just(piece, start, cursor)
        {
            self.recall.operands.insert(piece, reg);
        }
        Ok(operand)
    }

    pub(super) fn recalled_live_in(&mut self, cursor: &mut Cursor<'a>) -> Parsed<LiveIn> {
        let (piece, start) = (piece(cursor, b',', b','), cursor.at);
        if let Some(&live_in) = self.recall.live_ins.get(piece) {
            cursor.at += piece.len();
            return Ok(live_in);
        }
        let live_in = self.live_in(cursor)?;
        if took_just(piece, start, cursor) {
            self.recall.live_ins.insert(piece, live_in);
        }
        Ok(live_in)
    }
}
