//! Makes control flow fit for a wave, whose lanes share one program counter.
//!
//! [`structure`] reshapes the graph until it is made of two forms alone, nested in each other: a branch round one
//! region, and a loop that is left only at its end. [`divergence`] finds the branches on which lanes may disagree.
//! [`annotate`] gives each of those the intrinsics that switch lanes off and on again. [`escapes`] gives a phi to each
//! value that leaves its region.

mod annotate;
mod divergence;
mod escapes;
mod exits;
mod structure;

use super::{Log, Reason, llc20};
use crate::ir::{BlockId, Diagnostic};
use crate::llvm_ir::{Function, Instruction, Nodes, Op, Type, Value, ValueId};
use crate::target::Subtarget;

/// A part of the graph that a lane may skip, or stay in for longer than other lanes.
#[derive(Clone, Copy)]
struct Region {
    is_loop: bool,
    /// The block whose branch enters it.
    before: BlockId,
    first: BlockId,
    last: BlockId,
    /// Where its lanes meet the others again.
    join: BlockId,
    parent: Option<usize>,
}

impl Region {
    /// The block whose branch decides which lanes are inside.
    fn branch_block(&self) -> BlockId {
        if self.is_loop { self.last } else { self.before }
    }
}

/// Regions in the order in which they are entered, and the innermost one of each block.
struct Regions {
    all: Vec<Region>,
    innermost: Vec<Option<usize>>,
}

pub fn run(function: &mut Function, nodes: &mut Nodes, subtarget: &Subtarget, log: &mut Log) -> Result<(), Diagnostic> {
    let mut editor = Editor { function, log };
    let regions = structure::run(&mut editor)?;
    escapes::run(&mut editor, &regions);
    let divergent = divergence::find(editor.function, &regions);
    let mask = Type::Mask(subtarget.wave_size());
    annotate::run(&mut editor, &regions, &divergent, mask);
    llc20::mark_uniform(editor.function, &divergent, nodes);
    Ok(())
}

struct Editor<'a> {
    function: &'a mut Function,
    log: &'a mut Log,
}

/// Where in its block a new instruction goes.
#[derive(Clone, Copy)]
enum InsertPoint {
    At(usize),
    AfterPhis,
    BeforeBranch,
}

impl Editor<'_> {
    /// Makes an instruction for `origin`, and leaves it out of any block.
    fn make(&mut self, inst: Instruction, origin: ValueId, reason: Reason) -> ValueId {
        let id = self.function.add(Instruction { origin: Some(origin), line: self.function[origin].line, ..inst });
        self.log.push((id, reason));
        id
    }

    fn insert(
        &mut self,
        block: BlockId,
        point: InsertPoint,
        inst: Instruction,
        origin: ValueId,
        reason: Reason,
    ) -> Value {
        let id = self.make(inst, origin, reason);
        let insts = &self.function[block].insts;
        let index = match point {
            InsertPoint::At(index) => index,
            InsertPoint::AfterPhis => insts.partition_point(|&id| self.function[id].op == Op::Phi),
            InsertPoint::BeforeBranch => insts.len() - 1,
        };
        self.function[block].insts.insert(index, id);
        Value::Of(id)
    }

    fn name(&mut self, value: Value, name: &str) {
        if let Some(id) = value.id() {
            self.function[id].name = self.function.names.claim(name);
        }
    }
}
