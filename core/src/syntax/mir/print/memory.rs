//! Prints a memory operand.

use super::{Printer, write_metadata, write_number};
use crate::ir::{AddressSpace, MemOperand, MemSize, Pointer};
use crate::syntax::mir::memory::FLAGS;
use crate::syntax::mir::operand::write_offset;

impl Printer<'_> {
    pub(super) fn memory_operand(&self, memory: &MemOperand, out: &mut String) {
        out.push('(');
        for (name, _) in FLAGS.iter().filter(|(_, flag)| memory.flags.contains(*flag)) {
            out.extend([name, " "]);
        }
        if let Some(scope) = &memory.scope {
            out.extend(["syncscope(\"", scope, "\") "]);
        }
        for ordering in [memory.ordering, memory.failure_ordering].into_iter().flatten() {
            out.extend([ordering.name(), " "]);
        }
        match &memory.size {
            MemSize::Unknown => out.push_str("unknown-size"),
            MemSize::Bytes(bytes) => write_number(out, *bytes),
            MemSize::Type { name, .. } => out.extend(["(", name, ")"]),
        }
        if memory.pointer.is_some() || memory.offset != 0 {
            out.push_str(match (memory.is_load(), memory.is_store()) {
                (true, true) => " on ",
                (true, false) => " from ",
                _ => " into ",
            });
            match &memory.pointer {
                Some(Pointer::Value(name)) => out.extend(["%ir.", name]),
                Some(Pointer::Global(name)) => out.extend(["@", name]),
                Some(Pointer::Constant(constant)) => out.extend(["`", constant, "`"]),
                Some(Pointer::Frame(index)) => self.frame_index(*index, out),
                Some(Pointer::Pseudo(name)) => out.push_str(name),
                None => out.push_str("unknown-address"),
            }
            write_offset(out, memory.offset);
        }
        if memory.bytes().is_none_or(|bytes| bytes != 0 && bytes != memory.align()) {
            out.push_str(", align ");
            write_number(out, memory.align());
        }
        if memory.base_align > memory.align() {
            out.push_str(", basealign ");
            write_number(out, memory.base_align);
        }
        for (kind, node) in &memory.metadata {
            out.extend([", !", kind, " "]);
            write_metadata(out, node);
        }
        if memory.address_space != AddressSpace::FLAT {
            out.push_str(", addrspace ");
            write_number(out, memory.address_space.0);
        }
        out.push(')');
    }
}
