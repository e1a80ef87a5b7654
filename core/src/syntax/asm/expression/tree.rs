//! Expressions and their operators, and how llvm-mc prints them.

use std::fmt;
use std::rc::Rc;

use super::address::Address;
use super::is_name_char;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    Constant(i64),
    /// One whose value was not known when it was read.
    Tree(Rc<Tree>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Tree {
    pub(super) node: Node,
    /// Counted through the values that its symbols stand for.
    depth: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Node {
    /// `value` is what the symbol stood for at the time. Without one, the first value that it gets will count.
    Symbol {
        name: String,
        value: Option<Expression>,
    },
    /// Where a label is, if that is known.
    Place(Option<Address>),
    /// As in `table@rel32@lo`: only the linker knows the value.
    Relocation {
        target: Expression,
        specifier: &'static str,
    },
    Unary(Unary, Expression),
    Binary(Binary, Expression, Expression),
    Call(&'static str, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unary {
    Plus,
    Minus,
    Not,
    LogicalNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    LogicalOr,
    LogicalAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Or,
    OrNot,
    Xor,
    And,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
}

impl Unary {
    pub fn apply(self, value: i64) -> i64 {
        match self {
            Self::Plus => value,
            Self::Minus => value.wrapping_neg(),
            Self::Not => !value,
            Self::LogicalNot => i64::from(value == 0),
        }
    }

    fn mark(self) -> char {
        match self {
            Self::Plus => '+',
            Self::Minus => '-',
            Self::Not => '~',
            Self::LogicalNot => '!',
        }
    }
}

impl Binary {
    /// GNU's precedence, in which the bitwise operators bind more tightly than `+`.
    pub fn precedence(self) -> u8 {
        match self {
            Self::LogicalOr => 1,
            Self::LogicalAnd => 2,
            Self::Equal | Self::NotEqual | Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => 3,
            Self::Add | Self::Subtract => 4,
            Self::Or | Self::OrNot | Self::Xor | Self::And => 5,
            Self::Multiply | Self::Divide | Self::Remainder | Self::ShiftLeft | Self::ShiftRight => 6,
        }
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::LogicalOr => "||",
            Self::LogicalAnd => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Or => "|",
            Self::OrNot => "!",
            Self::Xor => "^",
            Self::And => "&",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
        }
    }

    /// A comparison that holds is -1, while `&&` and `||` give 1. `>>` shifts in zeros. `None` is a division by zero.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let truth = |holds: bool| -i64::from(holds);
        Some(match self {
            Self::LogicalOr => i64::from(a != 0 || b != 0),
            Self::LogicalAnd => i64::from(a != 0 && b != 0),
            Self::Equal => truth(a == b),
            Self::NotEqual => truth(a != b),
            Self::Less => truth(a < b),
            Self::LessOrEqual => truth(a <= b),
            Self::Greater => truth(a > b),
            Self::GreaterOrEqual => truth(a >= b),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Or => a | b,
            Self::OrNot => a | !b,
            Self::Xor => a ^ b,
            Self::And => a & b,
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == 0 => return None,
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.cast_unsigned().wrapping_shr(b as u32).cast_signed(),
        })
    }
}

/// The value of one of AMDGPU's functions. The others count registers for a kernel's descriptor, and stay unknown.
pub(super) fn call(function: &str, arguments: &[i64]) -> Option<i64> {
    match (function, arguments) {
        ("max", _) => arguments.iter().copied().max(),
        ("or", _) => arguments.iter().copied().reduce(|a, b| a | b),
        ("alignto", [value, step]) => {
            value.cast_unsigned().checked_next_multiple_of(step.cast_unsigned()).map(u64::cast_signed)
        }
        _ => None,
    }
}

impl Expression {
    pub(super) fn tree(node: Node) -> Self {
        let below = match &node {
            Node::Symbol { value, .. } => value.as_ref().map_or(0, Self::depth),
            Node::Place(_) => 0,
            Node::Relocation { target: operand, .. } | Node::Unary(_, operand) => operand.depth(),
            Node::Binary(_, left, right) => left.depth().max(right.depth()),
            Node::Call(_, arguments) => arguments.iter().map(Self::depth).max().unwrap_or(0),
        };
        Self::Tree(Rc::new(Tree { node, depth: below + 1 }))
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Constant(_) => 1,
            Self::Tree(tree) => tree.depth,
        }
    }

    pub fn constant(&self) -> Option<i64> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Tree(_) => None,
        }
    }

    /// The name, if the expression is a symbol and no more.
    pub fn symbol(&self) -> Option<&str> {
        match self {
            Self::Tree(tree) if let Node::Symbol { name, .. } = &tree.node => Some(name),
            _ => None,
        }
    }

    fn write(&self, out: &mut fmt::Formatter, brackets: Brackets) -> fmt::Result {
        let tree = match self {
            Self::Constant(value) => return write!(out, "{value}"),
            Self::Tree(tree) => tree,
        };
        match &tree.node {
            Node::Symbol { name, .. } if name.chars().all(is_name_char) => out.write_str(name),
            Node::Symbol { name, .. } => write!(out, "\"{name}\""),
            Node::Place(_) => out.write_str("."),
            Node::Relocation { target, specifier } => {
                target.write(out, Brackets::Always)?;
                write!(out, "@{specifier}")
            }
            Node::Unary(operator, operand) => {
                write!(out, "{}", operator.mark())?;
                operand.write(out, Brackets::Always)
            }
            Node::Binary(operator, left, right) => {
                let is_sum = matches!(operator, Binary::Add | Binary::Subtract);
                if brackets == Brackets::Always || (brackets == Brackets::UnlessSum && !is_sum) {
                    return write!(out, "({self})");
                }
                left.write(out, if is_sum { Brackets::UnlessSum } else { Brackets::Always })?;
                if !(*operator == Binary::Add && matches!(right, Self::Constant(..0))) {
                    out.write_str(operator.mark())?;
                }
                right.write(out, Brackets::Always)
            }
            Node::Call(function, arguments) => {
                let arguments: Vec<String> = arguments.iter().map(Self::to_string).collect();
                write!(out, "{function}({})", arguments.join(", "))
            }
        }
    }
}

/// When a binary expression is put in brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Brackets {
    Never,
    UnlessSum,
    Always,
}

impl fmt::Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write(out, Brackets::Never)
    }
}
