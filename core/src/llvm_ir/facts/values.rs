//! The values of a function by name, and the address spaces of those that are pointers.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::scan::{list_items, name_at};
use super::{Facts, IrFunction};
use crate::ir::{AddressSpace, Pointer};

#[derive(Debug)]
pub(super) enum Value {
    Parameter(Range<usize>),
    /// The text after `=`.
    Instruction(Range<usize>),
}

impl<'a> IrFunction<'a> {
    fn value(self, name: &str) -> Option<&'a Value> {
        let range = |part: &str| {
            let start = part.as_ptr().addr() - self.facts.text.as_ptr().addr();
            start..start + part.len()
        };
        let values = self.definition.values.get_or_init(|| {
            let body = self.body();
            let mut values = FxHashMap::default();
            values.reserve(memchr::memchr_iter(b'\n', body.as_bytes()).count());
            let mut unnamed = 0..;
            for parameter in self.parameters() {
                let last = parameter.rsplit_once(" %").map(|(_, name)| name_at(name).0);
                let name = last.filter(|name| name.parse::<u32>().is_err()).map(str::to_owned);
                let name = name.unwrap_or_else(|| unnamed.next().unwrap_or(0u32).to_string());
                values.insert(name, Value::Parameter(range(parameter)));
            }
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', body.as_bytes()).chain([body.len()]) {
                let line = &body[std::mem::replace(&mut start, end + 1)..end];
                let Some(rest) = line.trim_ascii_start().strip_prefix('%') else { continue };
                let (name, length) = name_at(rest);
                if let Some(instruction) = rest[length..].trim_ascii_start().strip_prefix('=') {
                    values.insert(name.to_owned(), Value::Instruction(range(instruction.trim_ascii())));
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
    match ty.rfind("addrspace(") {
        Some(at) if ty.ends_with(')') => first_space(&ty[at..]).unwrap_or_default(),
        _ => AddressSpace::default(),
    }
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
    fn tabs_and_combining_accents_are_read() {
        let module = "target\ttriple = \"amdgcn\"\ndefine\tvoid @e\u{301}()\t#0 {\n\tret void\n}\t\n\
                      attributes\t#0\t= {\toptnone\t\"target-cpu\"=\"gfx942\" }\n";
        let facts = Facts::new(module.into());
        let function = facts.function("e\u{301}").unwrap();
        assert_eq!((facts.triple(), function.attribute("target-cpu")), (Some("amdgcn"), Some("gfx942")));
        assert!(function.has_keyword("optnone"));
    }

    #[test]
    fn attributes_come_from_groups() {
        let facts = Facts::new(MODULE.into());
        let kernel = facts.function("k").unwrap();
        assert_eq!(kernel.calling_convention(), Some("amdgpu_kernel"));
        assert_eq!(["target-cpu", "bare", "gfx942"].map(|key| kernel.attribute(key)), [Some("gfx942"), Some(""), None]);
    }
}
