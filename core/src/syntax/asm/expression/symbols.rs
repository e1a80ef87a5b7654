//! The symbols as they stand at one line, and the values of expressions that name them.

use rustc_hash::FxHashMap;

use super::address::Address;
use super::tree::{Binary, Expression, Node, call};

#[derive(Clone, Debug)]
struct Symbol {
    /// What an expression means that named the symbol before it had a value.
    first: Expression,
    current: Expression,
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    named: FxHashMap<Box<str>, Symbol>,
    /// What `.` stands for.
    pub here: Option<Address>,
}

#[derive(Clone, Copy)]
enum Value {
    Number(i64),
    Address(Address),
}

impl Symbols {
    pub fn set(&mut self, name: &str, value: Expression) {
        match self.named.get_mut(name) {
            Some(symbol) => symbol.current = value,
            None => _ = self.named.insert(name.into(), Symbol { first: value.clone(), current: value }),
        }
    }

    /// Defines a label at [`here`](Self::here).
    pub fn set_label(&mut self, name: &str) {
        self.set(name, Expression::tree(Node::Place(self.here)));
    }

    pub fn value(&self, name: &str) -> Option<&Expression> {
        self.named.get(name).map(|symbol| &symbol.current)
    }

    /// The number that `expression` stands for by now, if it is one. The distance between two labels is.
    pub fn resolve(&self, expression: &Expression) -> Option<i64> {
        Walk::new(self, true).number(expression)
    }

    /// The place that `expression` stands for by now, if it is one.
    pub fn address(&self, expression: &Expression) -> Option<Address> {
        match Walk::new(self, true).value(expression)? {
            Value::Address(address) => Some(address),
            Value::Number(_) => None,
        }
    }

    /// As [`resolve`](Self::resolve), but without labels: the assembler encodes a distance as a literal, however small.
    pub(super) fn fold(&self, expression: &Expression) -> Option<i64> {
        expression.constant().or_else(|| Walk::new(self, false).number(expression))
    }

    /// The first symbol that `expression` needs and that has no value.
    pub fn first_undefined(&self, expression: &Expression) -> Option<String> {
        let mut walk = Walk::new(self, true);
        walk.value(expression);
        walk.undefined.map(str::to_owned)
    }
}

const MAX_STEPS: usize = 512;

/// One evaluation. Symbols may be defined in a circle, so its steps are counted.
struct Walk<'s> {
    symbols: &'s Symbols,
    follows_labels: bool,
    steps_left: usize,
    undefined: Option<&'s str>,
}

impl<'s> Walk<'s> {
    fn new(symbols: &'s Symbols, follows_labels: bool) -> Self {
        Self { symbols, follows_labels, steps_left: MAX_STEPS, undefined: None }
    }

    fn number(&mut self, expression: &'s Expression) -> Option<i64> {
        match self.value(expression)? {
            Value::Number(number) => Some(number),
            Value::Address(_) => None,
        }
    }

    fn value(&mut self, expression: &'s Expression) -> Option<Value> {
        let tree = match expression {
            Expression::Constant(value) => return Some(Value::Number(*value)),
            Expression::Tree(tree) => tree,
        };
        self.steps_left = self.steps_left.checked_sub(1)?;
        match &tree.node {
            Node::Symbol { value: Some(value), .. } => self.value(value),
            Node::Symbol { name, value: None } => {
                let Some(symbol) = self.symbols.named.get(name.as_str()) else {
                    self.undefined = Some(name);
                    return None;
                };
                self.value(&symbol.first)
            }
            Node::Place(address) if self.follows_labels => address.map(Value::Address),
            Node::Place(_) | Node::Relocation { .. } => None,
            Node::Unary(operator, operand) => Some(Value::Number(operator.apply(self.number(operand)?))),
            Node::Binary(operator, left, right) => combine(*operator, self.value(left)?, self.value(right)?),
            Node::Call(function, arguments) => {
                let arguments: Option<Vec<i64>> = arguments.iter().map(|argument| self.number(argument)).collect();
                call(function, &arguments?).map(Value::Number)
            }
        }
    }
}

fn combine(operator: Binary, left: Value, right: Value) -> Option<Value> {
    match (operator, left, right) {
        (_, Value::Number(a), Value::Number(b)) => operator.apply(a, b).map(Value::Number),
        (Binary::Add | Binary::Subtract, Value::Address(base), Value::Number(distance))
        | (Binary::Add, Value::Number(distance), Value::Address(base)) => {
            Some(Value::Address(Address { offset: operator.apply(base.offset, distance)?, ..base }))
        }
        (Binary::Subtract, Value::Address(a), Value::Address(b)) if a.fragment == b.fragment => {
            operator.apply(a.offset, b.offset).map(Value::Number)
        }
        _ => None,
    }
}
