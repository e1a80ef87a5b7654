//! Reads a memory operand: `(flags load ordering (type) from pointer + offset, align N, ...)`.

use super::BodyReader;
use super::cursor::{Cursor, Parsed};
use crate::ir::{AddressSpace, MemFlags, MemOperand, MemSize, Metadata, Ordering, Pointer};

/// In the order in which llc prints them.
pub const FLAGS: [(&str, MemFlags); 10] = [
    ("volatile", MemFlags::VOLATILE),
    ("non-temporal", MemFlags::NON_TEMPORAL),
    ("dereferenceable", MemFlags::DEREFERENCEABLE),
    ("invariant", MemFlags::INVARIANT),
    ("\"amdgpu-noclobber\"", MemFlags::NO_CLOBBER),
    ("\"amdgpu-last-use\"", MemFlags::LAST_USE),
    ("\"amdgpu-cooperative\"", MemFlags::COOPERATIVE),
    ("\"amdgpu-thread-private\"", MemFlags::THREAD_PRIVATE),
    ("load", MemFlags::LOAD),
    ("store", MemFlags::STORE),
];

/// In the order in which llc prints them.
const METADATA: [&str; 6] = ["tbaa", "alias.scope", "noalias", "noalias.addrspace", "range", "mem.cache_hint"];

impl<'a> BodyReader<'a> {
    pub(super) fn memory_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<MemOperand> {
        let mut memory = MemOperand::default();
        cursor.expect("(")?;
        while let Some((_, flag)) = FLAGS.iter().find(|(name, _)| cursor.eat(name)) {
            memory.flags |= *flag;
        }
        if !memory.is_load() && !memory.is_store() {
            return Err(cursor.expected("`load` or `store`"));
        }
        if cursor.eat("syncscope(") {
            memory.scope = Some(cursor.string()?).filter(|name| !name.is_empty()).map(|name| self.names.intern(name));
            cursor.expect(")")?;
        }
        for ordering in [&mut memory.ordering, &mut memory.failure_ordering] {
            *ordering = Ordering::named(cursor.peek_word()).filter(|found| cursor.attached(found.name()));
        }
        memory.size = self.size(cursor)?;
        memory.base_align = memory.bytes().and_then(u64::checked_next_power_of_two).unwrap_or(1);
        if matches!(cursor.peek_word(), "from" | "into" | "on") {
            cursor.word();
            memory.pointer = self.pointer(cursor)?;
            memory.offset = cursor.offset()?;
        }

        let mut address_space = None;
        while cursor.eat(",") {
            if cursor.eat_word("align") || cursor.eat_word("basealign") {
                let start = cursor.start();
                memory.base_align = cursor.number()?;
                if !memory.base_align.is_power_of_two() {
                    return Err(cursor.error(start, "an alignment must be a power of two"));
                }
            } else if cursor.eat_word("addrspace") {
                address_space = Some(AddressSpace(cursor.number()?));
            } else {
                let kind = cursor.eat("!").then(|| METADATA.into_iter().find(|kind| cursor.eat_word(kind))).flatten();
                let kind = kind.ok_or_else(|| cursor.expected("`align`, `addrspace` or metadata such as `!tbaa`"))?;
                attach(&mut memory, kind, self.metadata(cursor)?);
            }
        }
        cursor.expect(")")?;
        memory.address_space = address_space.or_else(|| self.space_of(memory.pointer.as_ref()?)).unwrap_or_default();
        Ok(memory)
    }

    fn space_of(&self, pointer: &Pointer) -> Option<AddressSpace> {
        match pointer {
            Pointer::Frame(_) => Some(AddressSpace::PRIVATE),
            Pointer::Pseudo(name) if &**name == "stack" => Some(AddressSpace::PRIVATE),
            Pointer::Pseudo(name) if name.starts_with("custom") => None,
            Pointer::Pseudo(_) => Some(AddressSpace::CONSTANT),
            _ => self.ir.address_space(&self.function.name, pointer),
        }
    }

    fn size(&mut self, cursor: &mut Cursor<'a>) -> Parsed<MemSize> {
        if cursor.eat_word("unknown-size") {
            return Ok(MemSize::Unknown);
        }
        if cursor.peek() != Some(b'(') {
            return cursor.number().map(MemSize::Bytes).map_err(|_| cursor.expected("a size, such as `(s32)`"));
        }
        let start = cursor.at;
        let name = cursor.bracketed(b'(', b')')?.trim();
        let bits = type_bits(name).ok_or_else(|| cursor.error(start, "expected a type, such as `(s32)` or `(p1)`"))?;
        Ok(MemSize::Type { name: self.names.intern(name), bytes: bits.div_ceil(8) })
    }

    fn pointer(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Option<Pointer>> {
        let start = cursor.start();
        Ok(Some(match cursor.peek() {
            Some(b'%') if cursor.attached("%ir.") => Pointer::Value(cursor.name()?.into()),
            Some(b'%') => Pointer::Frame(self.frame_index(cursor)?),
            Some(b'@') if cursor.attached("@") => Pointer::Global(self.names.intern(cursor.name()?)),
            Some(b'`') => Pointer::Constant(self.names.intern(cursor.string()?)),
            _ if cursor.eat_word("unknown-address") => return Ok(None),
            _ => {
                match cursor.peek_word() {
                    "stack" | "got" | "jump-table" | "constant-pool" => _ = cursor.word(),
                    word @ ("custom" | "call-entry") => {
                        cursor.attached(word);
                        _ = cursor.eat("@") || cursor.eat("&");
                        cursor.name()?;
                    }
                    _ => return Err(cursor.expected("a pointer, such as `%ir.name` or `%stack.0`")),
                }
                Pointer::Pseudo(self.names.intern(cursor.since(start)))
            }
        }))
    }
}

/// Keeps the nodes in llc's order. Of two of a kind, llc keeps the last.
fn attach(memory: &mut MemOperand, kind: &'static str, node: Metadata) {
    let rank = |kind: &str| METADATA.iter().position(|known| *known == kind);
    memory.metadata.retain(|(other, _)| *other != kind);
    let place = memory.metadata.partition_point(|(other, _)| rank(other) < rank(kind));
    memory.metadata.insert(place, (kind, node));
}

/// The size of `s32`, `p1` or `<4 x s16>`; later releases also write `i32`, `f32` and `bf16`.
fn type_bits(name: &str) -> Option<u64> {
    let vector = name.strip_prefix('<').and_then(|inside| inside.strip_suffix('>')?.split_once(" x "));
    let (count, element) = vector.unwrap_or(("1", name));
    let number = element.trim_start_matches(['s', 'i', 'b', 'f', 'p']).parse::<u64>().ok()?;
    let bits = if element.starts_with('p') { pointer_bits(AddressSpace(number.try_into().ok()?)) } else { number };
    bits.checked_mul(count.parse().ok()?)
}

fn pointer_bits(space: AddressSpace) -> u64 {
    match space {
        AddressSpace::REGION | AddressSpace::LOCAL | AddressSpace::PRIVATE | AddressSpace::CONSTANT_32BIT => 32,
        AddressSpace::BUFFER_RESOURCE => 128,
        AddressSpace::BUFFER_FAT_POINTER => 160,
        AddressSpace::BUFFER_STRIDED_POINTER => 192,
        _ => 64,
    }
}
