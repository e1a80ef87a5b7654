//! The objects whose address a function gives away, by storing it, passing it on or turning it into a number.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::value::Value;
use super::{Kind, Pointers};
use crate::llvm_ir::facts::scan::name_at;

/// The names of those objects. It takes a walk over the whole function, so it is found on demand and kept.
#[derive(Default)]
pub struct Captures(OnceCell<FxHashSet<String>>);

/// These use an address, or derive another from it, but give none away.
const HARMLESS: [&str; 7] = ["load", "getelementptr", "bitcast", "addrspacecast", "phi", "select", "icmp"];
const HARMLESS_CALLS: [&str; 4] = ["@llvm.lifetime.", "@llvm.mem", "@llvm.dbg.", "#dbg_"];

impl<'a> Pointers<'a> {
    pub(super) fn is_captured(&self, object: Value<'a>) -> bool {
        let Value::Local(name) = object else { return true };
        self.captures.0.get_or_init(|| self.find_captures()).contains(name)
    }

    fn find_captures(&self) -> FxHashSet<String> {
        let mut open = Vec::new();
        for line in self.function.into_iter().flat_map(|function| function.body().lines()) {
            let inst = line.split_once(" = ").map_or(line, |(_, inst)| inst).trim_start();
            let opcode = inst.split(' ').next().unwrap_or_default();
            if HARMLESS.contains(&opcode) || HARMLESS_CALLS.iter().any(|callee| inst.contains(callee)) {
                continue;
            }
            // A store gives away its value, and not the address that it writes to.
            let given =
                if opcode == "store" { inst.rsplit_once(", ptr").map_or(inst, |(value, _)| value) } else { inst };
            if given.contains("ptr") || given.contains('*') {
                open.extend(given.split('%').skip(1).map(|rest| Value::Local(name_at(rest).0)));
            }
        }
        let mut captured = FxHashSet::default();
        while let Some(known) = open.pop().map(|pointer| self.known(pointer)) {
            if let Value::Local(name) = known.object
                && captured.insert(name.to_owned())
                && let Kind::Choice(choices) = &known.kind
            {
                open.extend(choices);
            }
        }
        captured
    }
}
