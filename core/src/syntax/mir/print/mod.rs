//! Prints a function's body as llc does, in the dialect that it came in. Single rows of assembly print as assembly.

mod inst;
mod memory;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::successors;
use crate::ir::{BlockId, FrameIndex, Function, Metadata, Text};
use crate::syntax::asm;
use crate::target::{LaneMask, Subtarget};

pub struct Printer<'a> {
    function: &'a Function,
    subtarget: &'a Subtarget,
    survey: Cow<'a, Survey>,
    /// Leave out the successors that a reader would guess, as `-simplify-mir` does.
    pub simplify: bool,
    /// State the class at definitions after the opcode too, so that the text needs no `registers` list.
    pub states_classes: bool,
}

fn write_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// `0x`, then `width` of the 16 `digits`.
fn write_hex(out: &mut String, value: u64, width: usize, digits: &[u8; 16]) {
    let significant = (u64::BITS - value.leading_zeros()).div_ceil(4) as usize;
    let zeros_end = out.len() + 2 + width - significant;
    out.push_str("0x0000000000000000");
    out.truncate(zeros_end);
    for place in (0..significant).rev() {
        // The mask tells the compiler that the character is one byte long.
        out.push(char::from(digits[(value >> (4 * place)) as usize & 15] & 0x7f));
    }
}

fn write_metadata(out: &mut String, node: &Metadata) {
    match node {
        Metadata::Numbered(number) => {
            out.push('!');
            write_number(out, *number);
        }
        Metadata::Inline(text) => out.push_str(text),
    }
}

/// What printing one instruction needs to know of the whole function. Keep it to make many printers cheaply.
#[derive(Clone)]
pub struct Survey {
    /// Whether each virtual register has a definition. Its class is printed there, or else at every use.
    defined: Vec<bool>,
    stack_names: FxHashMap<FrameIndex, Text>,
}

impl Survey {
    pub fn new(function: &Function) -> Self {
        let mut defined = vec![false; function.virts().len()];
        if !defined.is_empty() {
            for reg in function.all_insts().flat_map(|id| function[id].defs()).filter_map(|def| def.reg.virt()) {
                defined[reg.index()] = true;
            }
        }
        let named = function.stack.iter().filter_map(|object| Some((object.index, object.name.clone()?)));
        Self { defined, stack_names: named.collect() }
    }
}

impl<'a> Printer<'a> {
    pub fn new(function: &'a Function, subtarget: &'a Subtarget) -> Self {
        Self { function, subtarget, survey: Cow::Owned(Survey::new(function)), simplify: false, states_classes: false }
    }

    pub fn with(function: &'a Function, subtarget: &'a Subtarget, survey: &'a Survey) -> Self {
        Self { function, subtarget, survey: Cow::Borrowed(survey), simplify: false, states_classes: false }
    }

    /// The whole YAML document. `fields` are those that go before the body.
    pub fn document(&self, fields: &str, out: &mut String) {
        out.extend(["---\n", fields, "body:             |\n"]);
        for block in self.function.blocks() {
            out.push_str(if block == BlockId::ENTRY { "  " } else { "  \n  " });
            self.label(block, out);
            out.push('\n');
            let after_label = out.len();
            if let Some(successors) = self.successors(block) {
                out.extend(["    ", &successors, "\n"]);
            }
            if !self.function[block].live_ins.is_empty() {
                out.push_str("    ");
                self.live_ins(block, out);
                out.push('\n');
            }
            if out.len() > after_label && self.function.first(block).is_some() {
                out.push_str("  \n");
            }
            for id in self.function.insts(block) {
                let inst = &self.function[id];
                out.push_str("    ");
                if inst.in_bundle {
                    out.push_str("  ");
                }
                self.inst(inst, out);
                let continues = self.function.next(id).is_some_and(|next| self.function[next].in_bundle);
                match (inst.in_bundle, continues) {
                    (false, true) => out.push_str(" {\n"),
                    (true, false) => out.push_str("\n    }\n"),
                    _ => out.push('\n'),
                }
            }
        }
        out.push_str("...\n");
    }

    /// `bb.1.name (align 4):`
    pub fn label(&self, id: BlockId, out: &mut String) {
        if self.function.assembly.is_some() {
            return out.push_str(&asm::label(self.function, id));
        }
        let block = &self.function[id];
        out.push_str("bb.");
        write_number(out, self.function.block_number(id));
        if let Some(name) = &block.name {
            out.extend([".", name]);
        }
        if !block.attributes.is_empty() {
            out.extend([" (", &block.attributes.join(", "), ")"]);
        }
        out.push(':');
    }

    /// The `successors:` line, if llc prints one.
    pub fn successors(&self, block: BlockId) -> Option<String> {
        if !self.lists_successors(block) {
            return None;
        }
        let (listed, implied) = (&self.function[block].successors, self.implies_probabilities(block));
        let mut line = String::with_capacity(16 + 24 * listed.len());
        line.push_str("successors:");
        for (index, probability) in self.function[block].probabilities().enumerate() {
            line.push_str(if index == 0 { " %bb." } else { ", %bb." });
            write_number(&mut line, self.function.block_number(listed[index].block));
            if !implied {
                line.push('(');
                write_hex(&mut line, probability.into(), 8, b"0123456789abcdef");
                line.push(')');
            }
        }
        Some(line)
    }

    /// Whether a block has a `successors:` line.
    pub fn lists_successors(&self, block: BlockId) -> bool {
        !self.implies_probabilities(block)
            || self.function.successors(block).ne(successors::guess(self.function, block))
    }

    fn implies_probabilities(&self, block: BlockId) -> bool {
        let listed = &self.function[block].successors;
        let even = listed.first().is_none_or(|first| listed.iter().all(|next| next.probability == first.probability));
        // Equal shares that needed rounding do not count as even.
        listed.is_empty() || self.simplify && even && listed.len().is_power_of_two()
    }

    /// The `liveins:` line of a block that has some.
    pub fn live_ins(&self, block: BlockId, out: &mut String) {
        out.push_str("liveins:");
        for live_in in &self.function[block].live_ins {
            out.push(' ');
            self.phys(live_in.reg, out);
            if live_in.lanes != LaneMask::MAX {
                out.push(':');
                write_hex(out, live_in.lanes, 16, b"0123456789ABCDEF");
            }
            out.push(',');
        }
        out.pop();
    }
}
