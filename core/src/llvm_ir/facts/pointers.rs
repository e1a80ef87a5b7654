//! Pointers in the IR: their address space, and the object that they point into.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::scan::{list_items, name_at, parenthesized};
use super::{Facts, IrFunction};
use crate::ir::{AddressSpace, Pointer};

#[derive(Debug)]
pub(super) enum Value {
    Parameter(Range<usize>),
    /// The text after `=`.
    Instruction(Range<usize>),
}

/// What a pointer is derived from, looking through `getelementptr` and casts. Names have no sigil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object<'a> {
    Global(&'a str),
    Alloca(&'a str),
    Parameter {
        name: &'a str,
        noalias: bool,
    },
    /// The result of any other instruction, such as a load, a call or a `phi`.
    Value(&'a str),
    /// `poison`, `null` or another constant, as written.
    Constant(&'a str),
}

/// LLVM gives up the search for an underlying object after this many steps.
const SEARCH_DEPTH: usize = 10;

impl<'a> IrFunction<'a> {
    fn value(self, name: &str) -> Option<&'a Value> {
        let range = |part: &str| {
            let start = part.as_ptr().addr() - self.facts.text.as_ptr().addr();
            start..start + part.len()
        };
        let values = self.definition.values.get_or_init(|| {
            let mut values = FxHashMap::default();
            let mut unnamed = 0..;
            for parameter in self.parameters() {
                let last = parameter.rsplit_once(" %").map(|(_, name)| name_at(name).0);
                let name = last.filter(|name| name.parse::<u32>().is_err()).map(str::to_owned);
                let name = name.unwrap_or_else(|| unnamed.next().unwrap_or(0u32).to_string());
                values.insert(name, Value::Parameter(range(parameter)));
            }
            for line in self.text(&self.definition.body).lines() {
                let Some(rest) = line.trim_start().strip_prefix('%') else { continue };
                let (name, length) = name_at(rest);
                if let Some(instruction) = rest[length..].trim_start().strip_prefix('=') {
                    values.insert(name.to_owned(), Value::Instruction(range(instruction.trim())));
                }
            }
            values
        });
        values.get(name.trim_matches('"'))
    }

    /// The instruction that defines a value, after its `=`.
    pub fn instruction(self, name: &str) -> Option<&'a str> {
        match self.value(name)? {
            Value::Instruction(range) => Some(self.text(range)),
            Value::Parameter(_) => None,
        }
    }

    /// The parameter with this name, as written.
    pub fn parameter(self, name: &str) -> Option<&'a str> {
        match self.value(name)? {
            Value::Parameter(range) => Some(self.text(range)),
            Value::Instruction(_) => None,
        }
    }

    fn address_space(self, name: &str) -> Option<AddressSpace> {
        let instruction = match self.value(name)? {
            Value::Parameter(range) => return Some(space_of_type(self.text(range))),
            Value::Instruction(range) => self.text(range),
        };
        let (opcode, operands) = instruction.split_once(' ')?;
        let item = |index| list_items(operands).nth(index);
        Some(match opcode {
            "alloca" => first_space(operands).unwrap_or(AddressSpace::PRIVATE),
            "getelementptr" | "select" | "atomicrmw" => space_of_type(item(1)?),
            "bitcast" | "addrspacecast" | "inttoptr" => space_of_type(item(0)?.rsplit_once(" to ")?.1),
            _ => space_of_type(item(0)?),
        })
    }
}

impl Facts {
    /// The address space of a memory operand's pointer in this function, if the module tells.
    pub fn address_space(&self, function: &str, pointer: &Pointer) -> Option<AddressSpace> {
        match pointer {
            Pointer::Value(name) => self.function(function)?.address_space(name),
            Pointer::Global(name) => {
                let qualifiers = self.global(name)?.split("global ").next()?.split("constant ").next()?;
                Some(first_space(qualifiers).unwrap_or_default())
            }
            Pointer::Constant(constant) => Some(space_of_type(constant)),
            Pointer::Frame(_) | Pointer::Pseudo(_) => None,
        }
    }

    /// The object that a memory operand's pointer points into; `None` if it is no IR value, or not in the module.
    pub fn underlying_object<'a>(&'a self, function: &str, pointer: &'a Pointer) -> Option<Object<'a>> {
        let mut object = match pointer {
            Pointer::Value(name) => Object::Value(name.trim_matches('"')),
            Pointer::Global(name) => Object::Global(name.trim_matches('"')),
            Pointer::Constant(constant) => operand(constant),
            Pointer::Frame(_) | Pointer::Pseudo(_) => return None,
        };
        for step in 0..=SEARCH_DEPTH {
            let Object::Value(name) = object else { break };
            let function = self.function(function)?;
            let instruction = match function.value(name)? {
                Value::Instruction(range) => function.text(range),
                Value::Parameter(range) => {
                    let noalias = function.text(range).split(' ').any(|word| word == "noalias");
                    return Some(Object::Parameter { name, noalias });
                }
            };
            let (opcode, operands) = instruction.split_once(' ')?;
            object = match opcode {
                "alloca" => Object::Alloca(name),
                _ if step == SEARCH_DEPTH => break,
                "getelementptr" => operand(list_items(operands).nth(1)?),
                "bitcast" | "addrspacecast" => operand(operands.rsplit_once(" to ")?.0),
                _ => break,
            };
        }
        Some(object)
    }
}

/// The value in `type value`, looking into constant expressions.
fn operand(mut typed: &str) -> Object<'_> {
    for _ in 0..SEARCH_DEPTH {
        let value = typed[type_end(typed)..].trim_start();
        let inside = value.find('(').and_then(|open| parenthesized(&value[open..]));
        let base = match value.split([' ', '(']).next() {
            Some("getelementptr") => inside.and_then(|inside| list_items(inside).nth(1)),
            Some("bitcast" | "addrspacecast") => inside.and_then(|inside| Some(inside.rsplit_once(" to ")?.0)),
            _ => None,
        };
        match (base, value.split_at_checked(1)) {
            (Some(base), _) => typed = base,
            (_, Some(("@", name))) => return Object::Global(name_at(name).0),
            (_, Some(("%", name))) => return Object::Value(name_at(name).0),
            _ => break,
        }
    }
    Object::Constant(typed)
}

/// Where the first pointer type in `text` ends: `ptr addrspace(1)`, or `i32 addrspace(1)*` before LLVM 15.
fn type_end(text: &str) -> usize {
    let is_word = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"%@._".contains(byte));
    let opaque = text
        .match_indices("ptr")
        .map(|(at, _)| at)
        .find(|&at| !is_word(text.as_bytes().get(at.wrapping_sub(1))) && !is_word(text.as_bytes().get(at + 3)));
    let mut end = match (opaque, text.find('*')) {
        (Some(at), _) => at + 3,
        (None, Some(star)) => star + 1,
        (None, None) => return 0,
    };
    loop {
        let rest = text[end..].trim_start();
        let suffix = if rest.starts_with("addrspace(") { rest.find(')') } else { rest.starts_with('*').then_some(0) };
        let Some(last) = suffix else { return end };
        end = text.len() - rest.len() + last + 1;
    }
}

fn space_of_type(text: &str) -> AddressSpace {
    let ty = &text[..type_end(text)];
    let ty = ty.strip_suffix('*').unwrap_or(ty).trim_end();
    ty.rfind("addrspace(").filter(|_| ty.ends_with(')')).and_then(|at| first_space(&ty[at..])).unwrap_or_default()
}

fn first_space(text: &str) -> Option<AddressSpace> {
    text.split_once("addrspace(")?.1.split(')').next()?.trim().parse().ok().map(AddressSpace)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = r#"
        @tile = internal addrspace(3) global [64 x ptr addrspace(1)] poison
        define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr %any, i32 addrspace(4)* %old) #0 {
          %slot = alloca i32, align 4, addrspace(5)
          %next = getelementptr inbounds i32, ptr addrspace(1) %in, i64 1
          %cast = addrspacecast ptr addrspace(1) %next to ptr
          %cell = getelementptr i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 4), i32 4
          %read = load ptr addrspace(1), ptr addrspace(3) %cell
          ret void
        }
        attributes #0 = { nounwind "bare" "target-cpu"="gfx942" }
    "#;

    #[test]
    fn address_spaces_come_from_types() {
        let facts = Facts::new(MODULE.into());
        let space = |name: &str| facts.address_space("k", &Pointer::Value(name.into())).unwrap().0;
        assert_eq!(["in", "any", "old", "slot", "next", "cast", "cell", "read"].map(space), [1, 0, 4, 5, 1, 0, 3, 1]);
        assert_eq!(facts.address_space("k", &Pointer::Global("tile".into())), Some(AddressSpace::LOCAL));
    }

    #[test]
    fn objects_are_found_through_casts_and_offsets() {
        let facts = Facts::new(MODULE.into());
        let check = |name: &str, object| {
            assert_eq!(facts.underlying_object("k", &Pointer::Value(name.into())), Some(object));
        };
        check("cast", Object::Parameter { name: "in", noalias: true });
        check("cell", Object::Global("tile"));
        check("slot", Object::Alloca("slot"));
        check("read", Object::Value("read"));
    }

    #[test]
    fn attributes_come_from_groups() {
        let facts = Facts::new(MODULE.into());
        let kernel = facts.function("k").unwrap();
        assert_eq!(kernel.calling_convention(), Some("amdgpu_kernel"));
        assert_eq!(["target-cpu", "bare", "gfx942"].map(|key| kernel.attribute(key)), [Some("gfx942"), Some(""), None]);
    }
}
