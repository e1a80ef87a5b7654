//! Removes what has no effect before `S_ENDPGM`.
//!
//! A wave's registers die with it, so an instruction that only writes registers is useless there, whoever reads them.
//! The sweep goes up from the end and stops at the first instruction with another effect. If it empties a block, it
//! goes on into each predecessor that has no other successor.

use super::{OptimizeExecMasking, Reason};
use crate::ir::{BlockId, Function, InstId, MemFlags, Operand};
use crate::target::{Prop, op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndObstacle {
    Store,
    Call,
    /// Control does not fall through it.
    ControlFlow,
    SideEffects,
    VolatileLoad,
    AtomicLoad,
    /// A load that might be either of those, for all that LLVM knows.
    LoadWithoutMemoryOperand,
    UnknownOpcode,
    /// A conditional or indirect branch that ends a block with one successor.
    Branch,
    /// The last instruction, or first branch, of a block that can also lead elsewhere.
    OtherSuccessor,
    /// `S_ENDPGM` itself has implicit operands.
    ImplicitOperands,
    /// It stands after `S_ENDPGM`, so the block is not recognised.
    AfterEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub at: InstId,
    pub obstacle: EndObstacle,
}

impl OptimizeExecMasking<'_, '_> {
    pub(super) fn sweep_program_end(&mut self, block: BlockId) {
        let function: &Function = self.editor;
        let last_real = function.heads_rev(block).find(|&id| !function[id].is_debug());
        let Some(end) = last_real.filter(|&id| function[id].opcode == op::S_ENDPGM) else { return };
        if let Some(at) = function.last(block).filter(|&last| function[last].is_debug()) {
            return self.note_stop(end, Stop { at, obstacle: EndObstacle::AfterEnd });
        }
        if function[end].operands.iter().any(Operand::is_implicit) {
            return self.note_stop(end, Stop { at: end, obstacle: EndObstacle::ImplicitOperands });
        }

        let mut work = vec![block];
        while let Some(block) = work.pop() {
            let (dead, stop) = dead_tail(self.editor, block);
            for id in dead {
                self.intervals.remove_at_end(id);
                self.editor.remove(id, || Reason::Unobserved { end, stop });
            }
            if let Some(stop) = stop {
                self.note_stop(end, stop);
                continue;
            }
            for &predecessor in self.cfg.predecessors(block) {
                if self.editor[predecessor].successors.len() == 1 {
                    work.push(predecessor);
                } else if let Some(at) = super::find_terminator(self.editor, predecessor, |inst| inst.has(Prop::BRANCH))
                    .or(self.editor.last(predecessor))
                {
                    self.note_stop(end, Stop { at, obstacle: EndObstacle::OtherSuccessor });
                }
            }
        }
    }

    fn note_stop(&mut self, end: InstId, stop: Stop) {
        self.editor.note(stop.at, || Reason::Stopped { end, stop });
        if stop.at != end {
            self.editor.note(end, || Reason::Stopped { end, stop });
        }
    }
}

/// The instructions that can go from the end of a block, last first, and what stands above them.
fn dead_tail(function: &Function, block: BlockId) -> (Vec<InstId>, Option<Stop>) {
    let mut heads = function.heads_rev(block).peekable();
    if let Some(&last) = heads.peek() {
        let has = |props| function.bundle_has(last, props);
        let always_jumps = has(Prop::BRANCH) && has(Prop::BARRIER) && !has(Prop::INDIRECT_BRANCH);
        if always_jumps || function[last].opcode == op::S_ENDPGM {
            heads.next();
        } else if has(Prop::BRANCH) {
            return (Vec::new(), Some(Stop { at: last, obstacle: EndObstacle::Branch }));
        }
    }
    let mut dead = Vec::new();
    for head in heads.filter(|&id| !function[id].is_debug()) {
        if let Some(obstacle) = effect(function, head) {
            return (dead, Some(Stop { at: head, obstacle }));
        }
        dead.extend(function.bundle(head));
    }
    (dead, None)
}

/// What an instruction, or a bundle, does besides writing registers.
fn effect(function: &Function, head: InstId) -> Option<EndObstacle> {
    let (inst, has) = (&function[head], |props| function.bundle_has(head, props));
    let loads = inst.may_load() || has(Prop::MAY_LOAD);
    let is_volatile = inst.memory.iter().any(|memory| memory.flags.contains(MemFlags::VOLATILE));
    let tests = [
        (inst.is_unknown(), EndObstacle::UnknownOpcode),
        (has(Prop::CALL), EndObstacle::Call),
        (has(Prop::BARRIER), EndObstacle::ControlFlow),
        (inst.has_side_effects() || has(Prop::SIDE_EFFECTS), EndObstacle::SideEffects),
        (inst.may_store() || has(Prop::MAY_STORE), EndObstacle::Store),
        (loads && inst.memory.is_empty(), EndObstacle::LoadWithoutMemoryOperand),
        (loads && is_volatile, EndObstacle::VolatileLoad),
        (loads && inst.memory.iter().any(|memory| memory.is_ordered()), EndObstacle::AtomicLoad),
    ];
    tests.into_iter().find_map(|(applies, obstacle)| applies.then_some(obstacle))
}
