//! Reads types: those of values, and the wider range that `getelementptr` may step through.

use std::rc::Rc;

use super::Reader;
use super::tokens::{Read, bare};
use crate::ir::AddressSpace;
use crate::llvm_ir::Type;
use crate::syntax::{MAX_NESTING, too_deep};

/// Where things are in a value in memory.
#[derive(Default)]
pub struct Layout {
    pub size: u64,
    align: u64,
    /// How many levels of types lie below it.
    height: usize,
    /// Of an array or a vector.
    pub element: Option<Rc<Layout>>,
    /// Of a structure, with their offsets.
    pub fields: Vec<(u64, Rc<Layout>)>,
}

/// `%name = type ...`
#[derive(Clone)]
pub struct Named {
    /// The token after `type`.
    pub start: usize,
    /// What came of reading it, once something has used it.
    pub layout: Option<Read<Rc<Layout>>>,
}

fn integer_bits(word: &str) -> Option<u32> {
    word.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0)
}

fn float_bits(word: &str) -> Option<u32> {
    [("half", 16), ("bfloat", 16), ("float", 32), ("double", 64)].iter().find(|it| it.0 == word).map(|it| it.1)
}

pub fn starts_type(word: &str) -> bool {
    matches!(word, "void" | "ptr" | "<" | "{" | "[" | "fp128" | "target" | "metadata" | "token")
        || word.starts_with('%')
        || integer_bits(word).or(float_bits(word)).is_some()
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align.max(1)).unwrap_or(0)
}

impl Reader<'_> {
    fn address_space(&mut self) -> Read<AddressSpace> {
        if !self.tokens.eat("addrspace") {
            return Ok(AddressSpace::FLAT);
        }
        self.tokens.expect("(")?;
        let space = self.tokens.read("an address space", |text| text.parse().ok())?;
        self.tokens.expect(")")?;
        Ok(AddressSpace(space))
    }

    /// An integer or a pointer.
    pub(super) fn scalar_type(&mut self) -> Read<Type> {
        let (start, word) = (self.tokens.at, self.tokens.peek());
        if !starts_type(word) || word == "void" {
            return Err(self.tokens.expected("a type"));
        }
        self.tokens.skip();
        let space = self.address_space()?;
        let is_typed_pointer = self.tokens.eat("*");
        match integer_bits(word) {
            Some(bits @ ..=64) if !is_typed_pointer => Ok(Type::Int(bits)),
            _ if word == "ptr" && matches!(space, AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::LOCAL) => {
                Ok(Type::Ptr(space))
            }
            _ => Err(self.tokens.unsupported(start, &format!("the type `{}`", self.tokens.since(start)))),
        }
    }

    /// A scalar, or the pair that `cmpxchg` returns.
    pub(super) fn value_type(&mut self) -> Read<Type> {
        let start = self.tokens.at;
        if self.tokens.eat("{") {
            let first = self.scalar_type()?;
            if [",", "i1", "}"].iter().all(|word| self.tokens.eat(word)) {
                return Ok(first.paired());
            }
            self.tokens.at = start;
        }
        self.scalar_type()
    }

    pub(super) fn result_type(&mut self) -> Read<Type> {
        if self.tokens.eat("void") { Ok(Type::Void) } else { self.scalar_type() }
    }

    /// After the `<`: the length, and the bits of an element.
    pub(super) fn vector_type(&mut self) -> Read<(u32, u32)> {
        let length = self.tokens.read("a length", |text| text.parse().ok())?;
        self.tokens.expect("x")?;
        let bits = self.element_bits()?;
        self.tokens.expect(">")?;
        Ok((length, bits))
    }

    fn element_bits(&mut self) -> Read<u32> {
        if self.tokens.eat("ptr") {
            return Ok(Type::Ptr(self.address_space()?).bits());
        }
        self.tokens.read("a type", |word| integer_bits(word).or(float_bits(word)))
    }

    pub(super) fn layout(&mut self, depth: usize) -> Read<Rc<Layout>> {
        let start = self.tokens.at;
        if depth > MAX_NESTING {
            return Err(self.tokens.error(start, too_deep()));
        }
        let scalar = |bits: u32, most: u64| {
            let bytes = u64::from(bits.div_ceil(8));
            let align = bytes.next_power_of_two().min(most);
            Layout { size: round_up(bytes, align), align, ..Layout::default() }
        };
        let layout = match (self.tokens.take(), self.tokens.peek()) {
            (name, _) if name.starts_with('%') => return self.named_layout(start, depth),
            ("[", _) => {
                let length = self.tokens.number()?;
                self.tokens.expect("x")?;
                let element = self.layout(depth + 1)?;
                self.tokens.expect("]")?;
                let (size, align) = (element.size.wrapping_mul(length), element.align);
                Layout { size, align, height: element.height + 1, element: Some(element), fields: Vec::new() }
            }
            (open @ "{", _) | (open @ "<", "{") => {
                let is_packed = open == "<" && self.tokens.eat("{");
                let mut whole = Layout { align: 1, ..Layout::default() };
                while !self.tokens.eat("}") {
                    if !whole.fields.is_empty() {
                        self.tokens.expect(",")?;
                    }
                    let field = self.layout(depth + 1)?;
                    let align = if is_packed { 1 } else { field.align };
                    let offset = round_up(whole.size, align);
                    (whole.size, whole.align) = (offset.wrapping_add(field.size), whole.align.max(align));
                    whole.height = whole.height.max(field.height + 1);
                    whole.fields.push((offset, field));
                }
                if is_packed {
                    self.tokens.expect(">")?;
                }
                Layout { size: round_up(whole.size, whole.align), ..whole }
            }
            ("<", _) => {
                let (length, bits) = self.vector_type()?;
                Layout { element: Some(scalar(bits, 8).into()), ..scalar(length.saturating_mul(bits), u64::MAX) }
            }
            _ => {
                self.tokens.at = start;
                scalar(self.element_bits()?, 8)
            }
        };
        // A named type that was read before adds its levels without adding to `depth`.
        if layout.height > MAX_NESTING { Err(self.tokens.error(start, too_deep())) } else { Ok(layout.into()) }
    }

    fn named_layout(&mut self, token: usize, depth: usize) -> Read<Rc<Layout>> {
        let name = bare(self.tokens.get(token));
        let Some(Named { start, layout: known }) = self.types.get(name).cloned() else {
            return Err(self.tokens.error(token, format!("the type `%{name}` is not defined")));
        };
        self.tokens.at = start;
        let layout = known.unwrap_or_else(|| self.layout(depth + 1));
        self.tokens.at = token + 1;
        self.types.insert(name, Named { start, layout: Some(layout.clone()) });
        layout
    }
}
