//! Numeric substitutions: `[[#%x,NAME:OTHER + 1]]`, of which the format, the name and the expression are each optional.

use super::format::Format;
use super::variables::{Declarations, Values, split_name};
use super::{Mistake, Why};
use crate::syntax::MAX_NESTING;

type Operator = fn(i128, i128) -> Option<i128>;

#[derive(Clone, Debug)]
enum Term {
    Constant(i128),
    Variable(String),
    Apply(Operator),
}

/// An expression, in postfix order.
#[derive(Clone, Debug)]
pub struct Expression(Vec<Term>);

impl Expression {
    pub fn evaluate(&self, values: &Values) -> Result<i128, Why> {
        let mut stack = Vec::new();
        for term in &self.0 {
            let value = match term {
                Term::Constant(value) => Some(*value),
                Term::Variable(name) => Some(values.number(name)?),
                Term::Apply(operator) => stack.pop().zip(stack.pop()).and_then(|(right, left)| operator(left, right)),
            };
            stack.push(value.ok_or(Why::OutOfRange)?);
        }
        stack.pop().ok_or(Why::OutOfRange)
    }
}

/// The parts of `[[#...]]`.
pub struct Substitution {
    pub format: Format,
    pub defines: Option<String>,
    pub value: Option<Expression>,
}

impl Substitution {
    /// `line` is the value of `@LINE`; there is none on the command line.
    pub fn parse(source: &str, line: Option<usize>, declared: &mut Declarations) -> Result<Self, Mistake> {
        let bad = Mistake::Numeric;
        let (explicit, min_digits, source) = match source.split_once(',').filter(|(spec, _)| !spec.contains('(')) {
            Some((spec, rest)) => {
                let format = spec.trim().strip_prefix('%').and_then(Format::parse);
                let (explicit, min_digits) = format.ok_or(bad("the format is not like %u, %d, %x, %X or %#.8x"))?;
                (explicit, min_digits, rest)
            }
            None => (None, 0, source),
        };
        let (name, source) = source.split_once(':').map_or((None, source), |(name, rest)| (Some(name.trim()), rest));
        let source = source.trim();

        let mut parser = Parser { rest: source, line, declared, terms: Vec::new(), formats: Vec::new() };
        if !source.is_empty() {
            parser.eat("==");
            parser.sum(0)?;
            if !parser.rest.trim().is_empty() {
                return Err(bad("only + and - may stand between operands"));
            }
        }
        let Parser { terms, formats, .. } = parser;
        if explicit.is_none() && formats.windows(2).any(|pair| pair[0] != pair[1]) {
            return Err(bad("its variables differ in format, so it needs one of its own"));
        }
        let format = explicit.or(formats.first().copied()).unwrap_or(Format::unsigned(min_digits));
        if let Some(name) = name {
            declared.define_number(name, format, line)?;
        }
        Ok(Self { format, defines: name.map(str::to_owned), value: (!terms.is_empty()).then_some(Expression(terms)) })
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: Option<usize>,
    declared: &'a mut Declarations,
    terms: Vec<Term>,
    /// Those of the variables met.
    formats: Vec<Format>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str, otherwise: &'static str) -> Result<(), Mistake> {
        if self.eat(token) { Ok(()) } else { Err(Mistake::Numeric(otherwise)) }
    }

    fn sum(&mut self, depth: usize) -> Result<(), Mistake> {
        if depth > MAX_NESTING {
            return Err(Mistake::Numeric("parentheses are nested more than 256 deep"));
        }
        self.operand(depth)?;
        loop {
            let operator: Operator = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                return Ok(());
            };
            self.operand(depth)?;
            self.terms.push(Term::Apply(operator));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<(), Mistake> {
        if self.eat("(") {
            self.sum(depth + 1)?;
            return self.expect(")", "a `(` has no `)`");
        }
        let term = if self.eat("@LINE") {
            self.formats.push(Format::default());
            self.line.map_or(Term::Variable("@LINE".into()), |line| Term::Constant(line as i128))
        } else if let Some((name, rest)) = split_name(self.rest.trim_start()) {
            self.rest = rest;
            if self.eat("(") {
                return self.call(name, depth + 1);
            }
            self.formats.push(self.declared.use_number(name, self.line)?);
            Term::Variable(name.into())
        } else {
            Term::Constant(self.constant().ok_or(Mistake::Numeric("an operand is missing or is not a number"))?)
        };
        self.terms.push(term);
        Ok(())
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<(), Mistake> {
        let operator: Operator = match name {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |a, b| Some(a.min(b)),
            "max" => |a, b| Some(a.max(b)),
            _ => return Err(Mistake::Numeric("the functions are add, sub, mul, div, min and max")),
        };
        for closer in [",", ")"] {
            self.sum(depth)?;
            self.expect(closer, "a function takes two arguments")?;
        }
        self.terms.push(Term::Apply(operator));
        Ok(())
    }

    fn constant(&mut self) -> Option<i128> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let text = self.rest.trim_start();
        let (radix, text) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &text[2..]),
            [b'0', b'b' | b'B', ..] => (2, &text[2..]),
            [b'0', b'o', ..] => (8, &text[2..]),
            [b'0', ..] => (8, text),
            _ => (10, text),
        };
        self.rest = text.trim_start_matches(|c: char| c.is_digit(radix));
        Some(sign * i128::from_str_radix(&text[..text.len() - self.rest.len()], radix).ok()?)
    }
}
