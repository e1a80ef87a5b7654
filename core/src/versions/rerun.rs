//! Reasons for a pass in a log of dumps, which has none of its own.
//!
//! Where mirx has the pass, it runs it on the dump before. If that gives the dump after, its reasons hold for llc.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::listing::{Listing, immediate};
use super::machine::Machine;
use crate::diff::{Language, opcode};
use crate::explain::{Doc, immediate_of};
use crate::ir::Function;
use crate::pipeline::{Options, Pass, Trait};
use crate::records::{Change, RowKey, RowKind};
use crate::syntax::Source;
use crate::target::{Subtarget, WaitLayout};

pub struct Rerun {
    machine: Machine,
    /// From the keys of the dumps' rows to those of our own run, and back.
    ours: FxHashMap<RowKey, RowKey>,
    theirs: FxHashMap<RowKey, RowKey>,
}

impl Rerun {
    /// `source` is the dump that `before` lists. `None` unless the pass turns it into `after`.
    pub fn new(source: Source, pass: Pass, options: &Options, before: &Listing, after: &Listing) -> Option<Self> {
        let options = Options { passes: Some(vec![pass]), preview_virtual: false, alias_info: true, ..options.clone() };
        source.functions.first()?;
        let machine = Machine::new(&Rc::new(source), 0, options).ok()?;
        let (run, subtarget) = (&machine.run, &machine.run.target.subtarget);
        let (old, new) = (pair_rows(before, &run.input, subtarget)?, pair_rows(after, run.result(), subtarget)?);
        let (mut ours, mut theirs) = (FxHashMap::default(), FxHashMap::default());
        for &(their_key, our_key) in old.iter().chain(&new) {
            // Equal opcodes do not show that a scheduler put the same instruction in each place.
            if ours.insert(their_key, our_key).is_some_and(|other| other != our_key) && pass.has(Trait::Reorders) {
                return None;
            }
            theirs.insert(our_key, their_key);
        }
        let keeps_rows = !pass.has(Trait::Reorders) || ours.len() == new.len();
        keeps_rows.then_some(Self { machine, ours, theirs })
    }

    pub fn explain(&self, doc: &mut Doc, key: RowKey, change: Change) {
        let Some(&ours) = self.ours.get(&key) else { return };
        self.machine.explain(doc, 0, ours, change);
        doc.rekey(&|key| self.theirs.get(&key).copied());
    }

    pub fn is_noted(&self, key: RowKey) -> bool {
        self.ours.get(&key).is_some_and(|&ours| self.machine.is_noted(0, ours))
    }
}

/// The key of each row with that of its block or instruction, if both have the same opcodes and waits.
fn pair_rows(listing: &Listing, function: &Function, subtarget: &Subtarget) -> Option<Vec<(RowKey, RowKey)>> {
    let mut rows = listing.entries().iter().filter(|entry| entry.kind != RowKind::Detail).map(|entry| entry.key);
    let mut pairs = Vec::new();
    for block in function.blocks() {
        pairs.push((rows.next()?, function.block_key(block).into()));
        for id in function.insts(block) {
            let (key, inst) = (rows.next()?, &function[id]);
            let line = listing.line(key)?;
            let same_wait = WaitLayout::of(inst.opcode, subtarget).is_none() || immediate(line) == immediate_of(inst);
            if opcode(&line.text, Language::Mir) != Some(&inst.opcode.name()) || !same_wait {
                return None;
            }
            pairs.push((key, id.into()));
        }
    }
    rows.next().is_none().then_some(pairs)
}
