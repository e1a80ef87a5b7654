//! Values of the embedded IR, read from its text as far as pointer arithmetic needs.

use smallvec::SmallVec;

use crate::ir::Pointer;
use crate::llvm_ir::Facts;
use crate::llvm_ir::facts::IrFunction;
use crate::llvm_ir::facts::scan::{list_items, name_at, parenthesized};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Local(&'a str),
    Global(&'a str),
    /// As written, without its type.
    Constant(&'a str),
}

/// An instruction or a constant expression.
pub struct Expression<'a> {
    pub opcode: &'a str,
    flags: &'a str,
    /// Without attached metadata. The first one starts with a type.
    pub items: SmallVec<[&'a str; 4]>,
}

const FLAGS: [&str; 7] = ["inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg"];
const CONSTANT_EXPRESSIONS: [&str; 5] = [" getelementptr ", " bitcast ", " addrspacecast ", " inttoptr ", " ptrtoint "];

impl<'a> Value<'a> {
    pub fn of(pointer: &'a Pointer) -> Option<Self> {
        match pointer {
            Pointer::Value(name) => Some(Self::Local(name.trim_matches('"'))),
            Pointer::Global(name) => Some(Self::Global(name.trim_matches('"'))),
            Pointer::Constant(text) => Some(Self::parse(text)),
            Pointer::Frame(_) | Pointer::Pseudo(_) => None,
        }
    }

    /// Reads the value that ends `text`, after any type and attributes.
    pub fn parse(text: &'a str) -> Self {
        let expression = || CONSTANT_EXPRESSIONS.iter().filter_map(|keyword| text.find(keyword)).min();
        let start = match text.as_bytes().last() {
            Some(b')') => expression().map(|space| space + 1),
            Some(b'"') => text.rfind("%\"").max(text.rfind("@\"")),
            _ => text.rfind(' ').map(|space| space + 1),
        };
        let word = &text[start.unwrap_or(0)..];
        match word.split_at_checked(1) {
            Some(("%", name)) => Self::Local(name_at(name).0),
            Some(("@", name)) => Self::Global(name_at(name).0),
            _ => Self::Constant(word),
        }
    }

    pub fn integer(self) -> Option<i64> {
        if let Self::Constant(text) = self { text.parse().ok() } else { None }
    }

    pub fn is_undefined(self) -> bool {
        matches!(self, Self::Constant("undef" | "poison"))
    }

    pub fn expression(self, function: Option<IrFunction<'a>>) -> Option<Expression<'a>> {
        let text = match self {
            Self::Local(name) => function?.instruction(name)?,
            Self::Constant(text) => text,
            Self::Global(_) => return None,
        };
        let text = ["tail ", "musttail ", "notail "].iter().find_map(|word| text.strip_prefix(word)).unwrap_or(text);
        let (opcode, rest) = text.split_once(' ')?;
        let flags = rest.split(' ').take_while(|word| FLAGS.contains(word)).map(|word| word.len() + 1).sum();
        let (flags, rest) = rest.split_at_checked(flags)?;
        let operands = if matches!(self, Self::Constant(_)) { parenthesized(rest)? } else { rest };
        Some(Expression { opcode, flags, items: list_items(operands).filter(|item| !item.starts_with('!')).collect() })
    }
}

impl<'a> Expression<'a> {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.split(' ').any(|word| word == flag)
    }

    pub fn operand(&self, index: usize) -> Option<Value<'a>> {
        self.items.get(index).map(|item| Value::parse(item))
    }

    /// What a cast converts.
    pub fn source(&self) -> Option<Value<'a>> {
        Some(Value::parse(self.items.first()?.rsplit_once(" to ")?.0))
    }

    /// The values that a `phi` or a `select` chooses from.
    pub fn choices(&self) -> Option<Vec<Value<'a>>> {
        let incoming =
            |item: &&'a str| list_items(parenthesized(&item[item.find("[ ").or(item.rfind('['))?..])?).next();
        match self.opcode {
            "phi" => self.items.iter().map(|item| incoming(item).map(Value::parse)).collect(),
            "select" => Some(vec![self.operand(1)?, self.operand(2)?]),
            _ => None,
        }
    }
}

/// The width of the integer type that starts `text`.
pub fn integer_bits(text: &str) -> Option<u32> {
    text.split(' ').next()?.strip_prefix('i')?.parse().ok().filter(|bits| (1..=64).contains(bits))
}

/// The width of offsets from the pointer whose type starts `text`.
pub fn index_bits(text: &str) -> u32 {
    let space = text.split(' ').nth(1).and_then(|word| word.strip_prefix("addrspace("));
    match space.and_then(|number| number.split(')').next()) {
        Some("2" | "3" | "5" | "6" | "7" | "9") => 32,
        Some("8") => 48,
        _ => 64,
    }
}

/// How a type lies in memory on AMDGPU.
pub struct Layout<'a> {
    pub bytes: u64,
    align: u64,
    pub parts: Parts<'a>,
}

pub enum Parts<'a> {
    None,
    Elements(&'a str),
    /// The type and the offset of each.
    Fields(Vec<(&'a str, u64)>),
}

impl<'a> Layout<'a> {
    /// Of the type that starts `text`. It gives up after looking at `fuel` types.
    pub fn of(facts: &'a Facts, text: &'a str, fuel: &mut u32) -> Option<Self> {
        *fuel = fuel.checked_sub(1)?;
        let whole = |bytes: u64, parts| {
            let align = bytes.checked_next_power_of_two()?;
            Some(Self { bytes: align, align, parts })
        };
        let (first, rest) = text.split_at_checked(1)?;
        match first {
            "%" => Self::of(facts, facts.named_type(name_at(rest).0)?, fuel),
            "{" => Self::structure(facts, parenthesized(text)?, false, fuel),
            "<" if rest.starts_with('{') => Self::structure(facts, parenthesized(rest)?, true, fuel),
            "[" | "<" => {
                let (count, element) = parenthesized(text)?.split_once(" x ")?;
                let Self { bytes, align, .. } = Self::of(facts, element, fuel)?;
                let (bytes, parts) = (bytes.checked_mul(count.trim().parse().ok()?)?, Parts::Elements(element));
                if first == "[" { Some(Self { bytes, align, parts }) } else { whole(bytes, parts) }
            }
            _ if text.ends_with('*') => None,
            _ => match text.split([' ', ',']).next()? {
                "half" | "bfloat" => whole(2, Parts::None),
                "float" => whole(4, Parts::None),
                "double" => whole(8, Parts::None),
                "ptr" if ["(7)", "(8)", "(9)"].iter().any(|space| text.contains(space)) => None,
                "ptr" => whole(u64::from(index_bits(text) / 8), Parts::None),
                word => whole(integer_bits(word)?.div_ceil(8).into(), Parts::None),
            },
        }
    }

    fn structure(facts: &'a Facts, fields: &'a str, is_packed: bool, fuel: &mut u32) -> Option<Self> {
        let (mut end, mut align, mut placed) = (0u64, 1, Vec::new());
        for field in list_items(fields) {
            let layout = Self::of(facts, field, fuel)?;
            let field_align = if is_packed { 1 } else { layout.align };
            let start = end.checked_next_multiple_of(field_align)?;
            placed.push((field, start));
            (end, align) = (start.checked_add(layout.bytes)?, align.max(field_align));
        }
        Some(Self { bytes: end.checked_next_multiple_of(align)?, align, parts: Parts::Fields(placed) })
    }
}
