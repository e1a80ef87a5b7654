//! A register or a constant, with the modifiers that are written round it: `-|v1|`, `sext(v2)`, `lit(1.0)`.

use super::constant::Constant;
use super::cursor::Cursor;
use super::{Result, register};
use crate::ir::LiteralWidth;
use crate::syntax::asm::expression::{self, Expression, Literal};
use crate::target::syntax::Kind;
use crate::target::{Feature, PhysReg};

bitflags::bitflags! {
    /// The immediate that comes before a source in MIR.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SourceModifiers: i64 {
        const NEG = 1;
        const ABS = 1 << 1;
        /// Packed instructions have no `abs`.
        const NEG_HI = Self::ABS.bits();
        const OP_SEL = 1 << 2;
        const OP_SEL_HI = 1 << 3;
        /// On the first source of an instruction that is not packed.
        const RESULT_OP_SEL = Self::OP_SEL_HI.bits();
        const SEXT = 1 << 4;
    }
}

#[derive(Debug)]
pub enum Term {
    Register(PhysReg),
    Constant(Constant),
    /// Its value is not known yet.
    Symbolic(Expression),
}

#[derive(Debug)]
pub struct Value {
    pub term: Term,
    pub kind: Kind,
    pub modifiers: SourceModifiers,
    pub forced: Option<LiteralWidth>,
}

impl Value {
    pub fn register(reg: PhysReg) -> Self {
        Self {
            term: Term::Register(reg),
            kind: register::kind_of(reg),
            modifiers: SourceModifiers::empty(),
            forced: None,
        }
    }
}

/// llc writes `v0@rel32@lo` for a global that is named like a register, though llvm-mc refuses that.
pub fn read_register(cursor: &mut Cursor) -> Result<Option<PhysReg>> {
    let before = *cursor;
    let reg = register::read(cursor)?;
    if reg.is_some() && cursor.sees(b'@') {
        *cursor = before;
        return Ok(None);
    }
    Ok(reg)
}

pub fn read(cursor: &mut Cursor) -> Result<Value> {
    if let Some(reg) = read_register(cursor)? {
        return Ok(Value::register(reg));
    }
    let start = cursor.position();
    let mut modifiers = SourceModifiers::empty();
    let mut open = 0;
    let mut opens = |cursor: &mut Cursor, name| {
        let is_there = cursor.eat_with(name, b'(');
        open += usize::from(is_there);
        is_there
    };
    if opens(cursor, "sext") {
        modifiers = SourceModifiers::SEXT;
    } else {
        modifiers.set(SourceModifiers::NEG, eat_negation(cursor)? || opens(cursor, "neg"));
        modifiers.set(SourceModifiers::ABS, opens(cursor, "abs"));
    }
    let forced = forced_width(cursor, &mut opens)?;
    // Inside `sext`, as between bars, the assembler takes `lit` and lets the constant be inline all the same.
    let forced = if modifiers == SourceModifiers::SEXT { None } else { forced };
    let has_bars = !modifiers.intersects(SourceModifiers::ABS | SourceModifiers::SEXT) && cursor.eat(b'|');

    let has_inner_literal = has_bars && cursor.eat_with("lit", b'(');
    let term = term(cursor, has_bars)?;
    if has_inner_literal {
        cursor.expect(b')')?;
    }
    if has_bars {
        cursor.expect(b'|')?;
        modifiers |= SourceModifiers::ABS;
    }
    for _ in 0..open {
        cursor.expect(b')')?;
    }
    let kind = match &term {
        Term::Constant(constant) => constant.kind(forced.is_some(), cursor.machine),
        _ if forced.is_some() => return Err(cursor.error_since(start, "`lit` takes a number that is known here")),
        Term::Register(reg) => register::kind_of(*reg),
        Term::Symbolic(_) if modifiers.is_empty() => Kind::Symbol,
        Term::Symbolic(_) => return Err(cursor.error_since(start, "a modifier needs a value that is known here")),
    };
    Ok(Value { term, kind, modifiers, forced })
}

/// A minus is `neg` before a register or an absolute value. Before anything else it belongs to the number.
fn eat_negation(cursor: &mut Cursor) -> Result<bool> {
    let mut ahead = *cursor;
    if !ahead.eat(b'-') {
        return Ok(false);
    } else if ahead.sees(b'-') {
        return Err(cursor.error("two minus signs are ambiguous; write `neg(...)` for the modifier"));
    }
    let is_modifier = register::is_next(&ahead) || ahead.sees(b'|') || ahead.peek_word() == "abs";
    if is_modifier {
        *cursor = ahead;
    }
    Ok(is_modifier)
}

fn forced_width(
    cursor: &mut Cursor,
    opens: &mut impl FnMut(&mut Cursor, &'static str) -> bool,
) -> Result<Option<LiteralWidth>> {
    let before = *cursor;
    if opens(cursor, "lit64") {
        let exists = cursor.machine.subtarget.has(Feature::BitLiterals64);
        return if exists { Ok(Some(LiteralWidth::Bits64)) } else { Err(before.lacking()) };
    }
    Ok(opens(cursor, "lit").then_some(LiteralWidth::Bits32))
}

fn term(cursor: &mut Cursor, is_between_bars: bool) -> Result<Term> {
    if let Some(reg) = read_register(cursor)? {
        return Ok(Term::Register(reg));
    }
    let mut ahead = *cursor;
    let sign = if ahead.eat(b'-') { -1.0 } else { 1.0 };
    if let Ok(Some((Literal::Real(value), rest))) = expression::literal(ahead.rest) {
        cursor.resume(rest);
        return Ok(Term::Constant(Constant::Real(sign * value)));
    }
    let parse = if is_between_bars { expression::parse_primary } else { expression::parse };
    let (expression, rest) = parse(cursor.rest, cursor.symbols).map_err(|error| cursor.located(error))?;
    cursor.resume(rest);
    Ok(match cursor.symbols.resolve(&expression) {
        Some(value) => Term::Constant(Constant::Integer(value)),
        None => Term::Symbolic(expression),
    })
}
