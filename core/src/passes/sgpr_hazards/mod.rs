//! `amdgpu-wait-sgpr-hazards`: waits for writes of scalar registers on gfx12.0. In LLVM it is
//! `AMDGPUWaitSGPRHazards.cpp`.
//!
//! Once a VALU instruction has read a pair of SGPRs, the pair is *tracked*: a later read of it may miss a write that is
//! still under way. A forward data flow finds, at each block, the pairs that are tracked and the writes of them that
//! nothing has waited for. A last walk then puts `s_wait_alu` before each read of such a write, and before each call
//! and return. A callee starts with every pair tracked, and so does the code after a call.
//!
//! A run of `ds_nop` *culls* the tracked pairs. Attributes of the function can ask for that at calls and returns, and
//! at waits for memory.
//!
//! | Here | In LLVM |
//! |---|---|
//! | `state.rs` | `HazardState`, `processOperand` |
//! | `Walk::block` | `runOnMachineBasicBlock` |
//! | `solve` | the work list of `run` |

mod state;

use super::Context;
use crate::analysis::Cfg;
use crate::hazards::SALU_SGPR_READ;
use crate::hazards::class::{awaits_sgpr_writes, drains};
use crate::hazards::recognizer::shift_getpc_offsets;
use crate::ir::{BlockId, Diagnostic, Editor, Function, Inst, InstId, Operand, Position, Span};
use crate::target::{DepCtr, Prop, Subtarget, op};
pub use state::{Cause, Tracker};
use state::{Pending, State};

/// llc's analysis need not settle on a cycle that nothing leads to. Compiled code takes a few visits.
const MAX_VISITS_PER_BLOCK: usize = 500;
const DEFAULT_CULL_THRESHOLD: u32 = 8;

#[derive(Clone, Debug)]
pub enum Reason {
    /// On the wait, new or strengthened. At a boundary, the consumer is a call or return.
    Waits { consumer: InstId, is_boundary: bool, causes: Vec<Cause> },
    /// A `ds_nop` before this instruction, which forgets so many tracked pairs.
    Culls { before: InstId, pairs: u32 },
    /// An offset from `s_getpc_b64` grew by the size of this wait.
    MovedBy(InstId),
}

struct Walk<'a> {
    subtarget: &'a Subtarget,
    /// How many `ds_nop` in a row cull.
    cull_length: u32,
    culls_at_boundaries: bool,
    /// How many pairs must be tracked for a cull at a wait for memory, if the function asks for those.
    cull_threshold: Option<u32>,
}

/// What must be inserted before an instruction.
enum Need {
    Cull { pairs: u32 },
    Wait { pending: Pending, is_boundary: bool, causes: Vec<Cause> },
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let attribute = |name| context.attribute(editor, name);
    let number = |name| attribute(name).and_then(|value| value.parse::<u32>().ok());
    if !SALU_SGPR_READ.gpus.include(context.subtarget) || number("amdgpu-sgpr-hazard-wait") == Some(0) {
        return;
    }
    let threshold = number("amdgpu-sgpr-hazard-mem-wait-cull-threshold").unwrap_or(DEFAULT_CULL_THRESHOLD);
    let walk = Walk {
        subtarget: context.subtarget,
        cull_length: if context.subtarget.is_wave32() { 4 } else { 8 },
        culls_at_boundaries: attribute("amdgpu-sgpr-hazard-boundary-cull").is_some(),
        cull_threshold: attribute("amdgpu-sgpr-hazard-mem-wait-cull").map(|_| threshold),
    };
    // llc goes by the calling convention here, and not by `isEntryFunction`.
    let convention = context.calling_convention(editor).unwrap_or("").trim_start_matches("amdgpu_");
    let is_entry = matches!(convention, "kernel" | "spir_kernel" | "cs" | "vs" | "ls" | "hs" | "es" | "gs" | "ps");

    let empty = State::new(editor.explains());
    let mut entries = vec![empty.clone(); editor.block_count()];
    if let Some(entry) = entries.first_mut()
        && !is_entry
        && !walk.culls_at_boundaries
    {
        entry.track_all(Tracker::Caller);
    }
    if let Some(block) = walk.solve(editor, &mut entries, &empty) {
        let message = "the search for SGPR hazards did not settle here, so waits may be missing";
        editor.report(Diagnostic::warning(Span::line(editor[block].line), message));
    }
    for (block, mut state) in editor.blocks().zip(entries) {
        let mut needs = Vec::new();
        walk.block(editor, block, &mut state, &mut |id, need| needs.push((id, need)));
        for (id, need) in needs {
            walk.insert(editor, id, need);
        }
    }
}

impl Walk<'_> {
    /// Finds the state at each block's start, and returns a block at which it did not settle, if any. More tracked
    /// pairs can mean fewer pending writes, so the result depends on the order of visits, which is llc's.
    fn solve(&self, function: &Function, entries: &mut [State], empty: &State) -> Option<BlockId> {
        let cfg = Cfg::new(function);
        let mut exits = vec![empty.clone(); entries.len()];
        let mut stack: Vec<_> = function.blocks().rev().collect();
        let mut is_stacked = vec![true; entries.len()];
        let mut visits = vec![0; entries.len()];
        let mut unsettled = None;
        while let Some(block) = stack.pop() {
            is_stacked[block.index()] = false;
            visits[block.index()] += 1;
            let mut state = entries[block.index()].clone();
            self.block(function, block, &mut state, &mut |_, _| {});
            if state.facts == exits[block.index()].facts {
                continue;
            }
            if visits[block.index()] > MAX_VISITS_PER_BLOCK {
                unsettled = Some(block);
                continue;
            }
            for successor in function.successors(block) {
                let entry = &mut entries[successor.index()];
                let before = entry.facts;
                if cfg.predecessors(successor).len() == 1 && successor != BlockId::ENTRY {
                    entry.clone_from(&state);
                } else {
                    entry.merge(&state);
                }
                if entry.facts != before && !std::mem::replace(&mut is_stacked[successor.index()], true) {
                    stack.push(successor);
                }
            }
            exits[block.index()] = state;
        }
        unsettled
    }

    /// Takes `state` through a block, as if all that it needs were inserted.
    fn block(&self, function: &Function, block: BlockId, state: &mut State, need: &mut dyn FnMut(InstId, Need)) {
        let mut ds_nops = 0;
        for id in function.insts(block) {
            let inst = &function[id];
            if inst.has(Prop::META) {
                continue;
            }
            ds_nops = if inst.opcode == op::DS_NOP { ds_nops + 1 } else { 0 };
            if ds_nops >= self.cull_length {
                state.cull();
            }
            state.facts.may_load_nearby |= inst.has(Prop::FLAT) && !inst.has(Prop::FLAT_GLOBAL);

            if awaits_sgpr_writes(inst) {
                state.complete(Pending::all());
            } else if inst.opcode == op::S_WAITCNT_DEPCTR {
                let drained = Pending::all().iter().filter(|kind| kind.fields().all(|field| drains(inst, field)));
                state.complete(drained.collect());
            } else if self.culls_at_wait(inst, state) {
                need(id, Need::Cull { pairs: state.cull() });
            } else if inst.has(Prop::SALU | Prop::VALU) {
                self.alu(id, inst, state, need);
            }
        }
    }

    /// A cull hides behind a wait for memory, unless that may be for LDS or scratch, which answer too soon.
    fn culls_at_wait(&self, inst: &Inst, state: &mut State) -> bool {
        let drains_loads = matches!(inst.opcode, op::S_WAIT_LOADCNT | op::S_WAIT_SAMPLECNT | op::S_WAIT_BVHCNT)
            && inst.first_imm() == Some(0);
        if !drains_loads || self.cull_threshold.is_none_or(|threshold| state.tracked_pairs() < threshold) {
            return false;
        }
        inst.opcode != op::S_WAIT_LOADCNT || !std::mem::take(&mut state.facts.may_load_nearby)
    }

    fn alu(&self, id: InstId, inst: &Inst, state: &mut State, need: &mut dyn FnMut(InstId, Need)) {
        let is_boundary = inst.has(Prop::CALL | Prop::RETURN | Prop::INDIRECT_BRANCH)
            && !matches!(inst.opcode, op::S_ENDPGM | op::S_ENDPGM_SAVED);
        let (pending, causes) = if is_boundary { state.all_pending() } else { state.read(id, inst) };
        if is_boundary && self.culls_at_boundaries && state.tracked_pairs() > 0 {
            need(id, Need::Cull { pairs: state.cull() });
        }
        if !pending.is_empty() {
            state.complete(pending);
            need(id, Need::Wait { pending, is_boundary, causes });
        }
        if inst.has(Prop::CALL) && !self.culls_at_boundaries {
            state.track_all(Tracker::Call(id));
        }
        state.write(id, inst);
    }

    fn insert(&self, editor: &mut Editor<Reason>, consumer: InstId, need: Need) {
        let (pending, reason) = match need {
            Need::Cull { pairs } => {
                for _ in 0..self.cull_length {
                    let nop = Inst::new(op::DS_NOP, []).derived_from(consumer, &editor[consumer]);
                    editor.insert(Position::Before(consumer), nop, || Reason::Culls { before: consumer, pairs });
                }
                return;
            }
            Need::Wait { pending, is_boundary, causes } => (pending, Reason::Waits { consumer, is_boundary, causes }),
        };
        let fields: Vec<_> = pending.fields().collect();
        let immediate = DepCtr::draining(&fields, self.subtarget);
        let previous = editor.insts_before(consumer).find(|&id| !editor[id].is_debug());
        if let Some(wait) = previous.filter(|&id| editor[id].opcode == op::S_WAITCNT_DEPCTR)
            && let Some(&Operand::Imm(own)) = editor[wait].operands.first()
        {
            let both = DepCtr::combined(own, immediate, self.subtarget);
            editor.rewrite(wait, |inst| inst.operands[0] = Operand::Imm(both), || reason);
        } else {
            let wait =
                Inst::new(op::S_WAITCNT_DEPCTR, [Operand::Imm(immediate)]).derived_from(consumer, &editor[consumer]);
            let wait = editor.insert(Position::Before(consumer), wait, || reason);
            shift_getpc_offsets(editor, wait, || Reason::MovedBy(wait));
        }
    }
}
