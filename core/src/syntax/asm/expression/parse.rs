//! Reads an expression by precedence climbing, and folds what is known as it goes.

use super::literal::{Literal, literal};
use super::symbols::Symbols;
use super::tree::{Binary, Expression, Node, Unary, call};
use super::{Error, is_name_byte};
use crate::syntax::{MAX_NESTING, too_deep};

const FUNCTIONS: [&str; 6] = ["max", "or", "alignto", "extrasgprs", "totalnumvgprs", "occupancy"];

/// Each comes before those that are a prefix of it.
const SPECIFIERS: [&str; 9] =
    ["gotpcrel32@lo", "gotpcrel32@hi", "gotpcrel", "rel32@lo", "rel32@hi", "rel64", "abs32@lo", "abs32@hi", "abs64"];

/// The expression that `text` starts with, after any spaces, and the rest.
pub fn parse<'t>(text: &'t str, symbols: &Symbols) -> Result<(Expression, &'t str), Error> {
    let mut parser = Parser { rest: text, symbols };
    Ok((parser.expression(0)?, parser.rest))
}

/// As [`parse`], but stops at the first binary operator outside brackets, as is needed between the bars of `|x|`.
pub fn parse_primary<'t>(text: &'t str, symbols: &Symbols) -> Result<(Expression, &'t str), Error> {
    let mut parser = Parser { rest: text, symbols };
    Ok((parser.primary(0)?, parser.rest))
}

struct Parser<'t, 's> {
    rest: &'t str,
    symbols: &'s Symbols,
}

impl<'t> Parser<'t, '_> {
    fn fail<T>(&self, message: impl Into<String>) -> Result<T, Error> {
        Err(Error::new(self.rest, message))
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_ascii_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Result<(), Error> {
        if self.eat(mark) { Ok(()) } else { self.fail(format!("expected `{mark}`")) }
    }

    fn tree(&self, node: Node) -> Result<Expression, Error> {
        let tree = Expression::tree(node);
        if tree.depth() > 2 * MAX_NESTING {
            return self.fail(format!("this expression has more than {MAX_NESTING} terms whose value is not known"));
        }
        Ok(tree)
    }

    fn expression(&mut self, depth: usize) -> Result<Expression, Error> {
        let expression = self.binary(0, depth)?;
        self.with_specifier(expression)
    }

    /// Takes in the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8, depth: usize) -> Result<Expression, Error> {
        let mut left = self.primary(depth)?;
        while let Some(operator) = next_operator(self.rest).filter(|operator| operator.precedence() > floor) {
            self.rest = &self.rest.trim_ascii_start()[operator.mark().len()..];
            let right = self.binary(operator.precedence(), depth)?;
            left = match left.constant().zip(right.constant()).and_then(|(a, b)| operator.apply(a, b)) {
                Some(value) => Expression::Constant(value),
                None => self.tree(Node::Binary(operator, left, right))?,
            };
        }
        Ok(left)
    }

    fn primary(&mut self, depth: usize) -> Result<Expression, Error> {
        self.rest = self.rest.trim_ascii_start();
        if depth > MAX_NESTING {
            return self.fail(too_deep());
        }
        match self.rest.bytes().next() {
            Some(b'+') => self.unary(Unary::Plus, depth),
            Some(b'-') => self.unary(Unary::Minus, depth),
            Some(b'~') => self.unary(Unary::Not, depth),
            Some(b'!') => self.unary(Unary::LogicalNot, depth),
            Some(b'(') => self.bracketed(')', depth),
            Some(b'[') => self.bracketed(']', depth),
            Some(b'"') => {
                let Some((name, rest)) = self.rest[1..].split_once('"') else {
                    return self.fail("this string is not closed");
                };
                self.rest = rest;
                self.symbol(name)
            }
            _ => match literal(self.rest)? {
                Some((number, rest)) => self.number(number, rest),
                None => self.named(depth),
            },
        }
    }

    fn unary(&mut self, operator: Unary, depth: usize) -> Result<Expression, Error> {
        self.rest = &self.rest[1..];
        match self.primary(depth + 1)? {
            Expression::Constant(value) => Ok(Expression::Constant(operator.apply(value))),
            operand => self.tree(Node::Unary(operator, operand)),
        }
    }

    fn bracketed(&mut self, close: char, depth: usize) -> Result<Expression, Error> {
        self.rest = &self.rest[1..];
        let inside = self.expression(depth + 1)?;
        self.expect(close)?;
        Ok(inside)
    }

    /// In an expression a real number stands for its bits. `1b` and `1f` are the nearest `1:` behind and ahead.
    fn number(&mut self, number: Literal, rest: &'t str) -> Result<Expression, Error> {
        self.rest = rest;
        match (number, split_symbol(rest)) {
            (Literal::Integer(label), (direction @ ("b" | "f"), rest)) => {
                self.rest = rest;
                self.symbol(&format!("{label}{direction}"))
            }
            (Literal::Integer(value), _) => Ok(Expression::Constant(value)),
            (Literal::Real(value), _) => Ok(Expression::Constant(value.to_bits().cast_signed())),
        }
    }

    fn named(&mut self, depth: usize) -> Result<Expression, Error> {
        let (name, rest) = split_symbol(self.rest);
        if name.is_empty() || name == "$" || name.starts_with('?') {
            return self.fail("expected a number, a symbol or `(`");
        }
        self.rest = rest;
        if name == "." {
            return self.tree(Node::Place(self.symbols.here));
        }
        if rest.trim_ascii_start().starts_with('(')
            && let Some(function) = FUNCTIONS.into_iter().find(|function| *function == name)
        {
            return self.call(function, depth);
        }
        self.symbol(name)
    }

    fn symbol(&mut self, name: &str) -> Result<Expression, Error> {
        let value = self.symbols.value(name);
        let is_relocated = self.rest.starts_with('@');
        if !is_relocated && let Some(known) = value.and_then(|value| self.symbols.fold(value)) {
            return Ok(Expression::Constant(known));
        }
        // Trees are walked by recursion, so a long chain of symbols that wait for each other stays unknown.
        let kept = |value: &Expression| {
            if value.depth() < MAX_NESTING { value.clone() } else { Expression::tree(Node::Place(None)) }
        };
        let symbol = self.tree(Node::Symbol { name: name.to_owned(), value: value.map(kept) })?;
        self.with_specifier(symbol)
    }

    fn with_specifier(&mut self, target: Expression) -> Result<Expression, Error> {
        let Some(after) = self.rest.strip_prefix('@') else { return Ok(target) };
        let is_next = |name: &&str| after.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let Some(specifier) = SPECIFIERS.into_iter().find(is_next) else {
            return self.fail("expected a relocation such as `@rel32@lo`");
        };
        self.rest = &after[specifier.len()..];
        self.tree(Node::Relocation { target, specifier })
    }

    fn call(&mut self, function: &'static str, depth: usize) -> Result<Expression, Error> {
        self.expect('(')?;
        let mut arguments = vec![self.expression(depth + 1)?];
        while self.eat(',') {
            arguments.push(self.expression(depth + 1)?);
        }
        self.expect(')')?;
        let known: Option<Vec<i64>> = arguments.iter().map(Expression::constant).collect();
        match known.and_then(|known| call(function, &known)) {
            Some(value) => Ok(Expression::Constant(value)),
            None => self.tree(Node::Call(function, arguments)),
        }
    }
}

/// A symbol's name may also hold `?`, as mangled names do.
fn split_symbol(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_name_byte(byte) && byte != b'?').unwrap_or(text.len()))
}

fn next_operator(text: &str) -> Option<Binary> {
    Some(match text.trim_ascii_start().as_bytes() {
        [b'|', b'|', ..] => Binary::LogicalOr,
        [b'&', b'&', ..] => Binary::LogicalAnd,
        [b'=', b'=', ..] => Binary::Equal,
        [b'!', b'=', ..] | [b'<', b'>', ..] => Binary::NotEqual,
        [b'<', b'=', ..] => Binary::LessOrEqual,
        [b'>', b'=', ..] => Binary::GreaterOrEqual,
        [b'<', b'<', ..] => Binary::ShiftLeft,
        [b'>', b'>', ..] => Binary::ShiftRight,
        [b'<', ..] => Binary::Less,
        [b'>', ..] => Binary::Greater,
        [b'+', ..] => Binary::Add,
        [b'-', ..] => Binary::Subtract,
        [b'|', ..] => Binary::Or,
        [b'!', ..] => Binary::OrNot,
        [b'^', ..] => Binary::Xor,
        [b'&', ..] => Binary::And,
        [b'*', ..] => Binary::Multiply,
        [b'/', ..] => Binary::Divide,
        [b'%', ..] => Binary::Remainder,
        _ => return None,
    })
}
