//! Removes an `S_CBRANCH_EXECZ` over code that may as well run with no lane on.
//!
//! Without the branch, a wave that would have taken it runs the skipped code instead, and every other wave saves the
//! cycle of a branch not taken. The edges' probabilities weigh the two.

use super::Reason;
use crate::analysis::timing::{bundle_latency, inst_latency};
use crate::ir::{BlockId, Editor, Function, InstId, Operand, Successor};
use crate::passes::instr_info::is_barrier;
use crate::target::{Model, Opcode, PhysReg, Prop, op};

const NOT_TAKEN_CYCLES: u64 = 1;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// How many instructions were counted, and the sum of their latencies.
    pub insts: u32,
    pub cycles: u64,
    pub taken_cycles: u64,
    /// The probability that the branch is not taken, as a share of [`Successor::CERTAIN`].
    pub not_taken: u32,
}

impl Cost {
    /// The most cycles for which removing the branch pays. `None` if it is never taken.
    pub fn limit(&self) -> Option<u64> {
        let taken = u64::from(Successor::CERTAIN.saturating_sub(self.not_taken));
        Some(self.taken_cycles + (u64::from(self.not_taken) * NOT_TAKEN_CYCLES).checked_div(taken)?)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExeczObstacle {
    /// The GPU has no machine model to give costs.
    NoModel,
    /// Something other than an `S_BRANCH` follows it.
    Followed(InstId),
    Backward,
    Unsafe(InstId, Effect),
    /// The cost up to and with this instruction.
    Costly(InstId, Cost),
}

/// Why an instruction must be skipped when no lane is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    ConditionalBranch,
    Jump,
    ScalarStore,
    Return,
    /// A message, an export, a trap or the like.
    Io,
    Call,
    InlineAsm,
    Barrier,
    ModeChange,
    LaneAccess,
    Wait,
    /// LLVM takes one cycle off a bundle's latency, and for an empty one that wraps round to billions.
    EmptyBundle,
    Unknown,
}

pub(super) fn remove(editor: &mut Editor<Reason>, model: Option<&'static Model>, block: BlockId, branch: InstId) {
    let Some(target) = branch_target(editor, branch) else { return };
    match skipped_cost(editor, model, block, branch, target) {
        Ok(cost) => {
            editor.remove(branch, || Reason::ExeczRemoved(cost));
            editor.remove_successor(block, target, branch);
        }
        Err(obstacle) => {
            editor.note(branch, || Reason::ExeczKept { branch, obstacle });
            if let ExeczObstacle::Unsafe(at, _) | ExeczObstacle::Costly(at, _) = obstacle {
                editor.note(at, || Reason::ExeczKept { branch, obstacle });
            }
        }
    }
}

fn branch_target(function: &Function, branch: InstId) -> Option<BlockId> {
    function[branch].operands.first().and_then(Operand::block)
}

fn skipped_cost(
    function: &Function,
    model: Option<&'static Model>,
    block: BlockId,
    branch: InstId,
    target: BlockId,
) -> Result<Cost, ExeczObstacle> {
    model.ok_or(ExeczObstacle::NoModel)?;
    let otherwise = match function.heads_after(branch).next() {
        None => function.next_block(block),
        Some(next) if function[next].opcode == op::S_BRANCH => branch_target(function, next),
        Some(next) => return Err(ExeczObstacle::Followed(next)),
    };
    let otherwise = match otherwise {
        Some(otherwise) if target > block => otherwise,
        _ => return Err(ExeczObstacle::Backward),
    };
    let mut edges = function.successors(block).zip(function[block].probabilities());
    let not_taken = edges.find(|&(successor, _)| successor == otherwise).map_or(0, |(_, probability)| probability);
    let taken_cycles = inst_latency(function, model, &function[branch]).into();
    let mut cost = Cost { insts: 0, cycles: 0, taken_cycles, not_taken };

    let onwards = std::iter::successors(Some(otherwise), |&block| function.next_block(block));
    for skipped in onwards.take_while(|&skipped| skipped != target) {
        for id in function.heads(skipped).filter(|&id| !function[id].has(Prop::META)) {
            if let Some(effect) = effect_without_lanes(function, skipped, id) {
                return Err(ExeczObstacle::Unsafe(id, effect));
            }
            if function[id].opcode == op::BUNDLE && function.bundle(id).count() == 1 && cost.limit().is_some() {
                return Err(ExeczObstacle::Unsafe(id, Effect::EmptyBundle));
            }
            cost.insts += 1;
            cost.cycles += u64::from(match function[id].opcode {
                op::BUNDLE => bundle_latency(function, model, id),
                _ => inst_latency(function, model, &function[id]),
            });
            if cost.limit().is_some_and(|limit| cost.cycles > limit) {
                return Err(ExeczObstacle::Costly(id, cost));
            }
        }
    }
    Ok(cost)
}

/// Of a bundle, LLVM sees only the branches, calls and returns within.
fn effect_without_lanes(function: &Function, block: BlockId, id: InstId) -> Option<Effect> {
    let (inst, has) = (&function[id], |props| function.bundle_has(id, props));
    if has(Prop::BRANCH) && !has(Prop::INDIRECT_BRANCH) {
        if !has(Prop::BARRIER) {
            return Some(Effect::ConditionalBranch);
        }
        if branch_target(function, id) != function.next_block(block) {
            return Some(Effect::Jump);
        }
    }
    match inst.opcode {
        Opcode::UNKNOWN => Some(Effect::Unknown),
        _ if inst.has(Prop::SMRD) && inst.may_store() => Some(Effect::ScalarStore),
        _ if has(Prop::RETURN) => Some(Effect::Return),
        _ if has(Prop::CALL) => Some(Effect::Call),
        _ if inst.is_inline_asm() => Some(Effect::InlineAsm),
        _ if inst.has(Prop::EXP) => Some(Effect::Io),
        op::S_SENDMSG | op::S_SENDMSGHALT | op::DS_ORDERED_COUNT | op::S_TRAP | op::S_WAIT_EVENT => Some(Effect::Io),
        op::V_READFIRSTLANE_B32 | op::V_READLANE_B32 | op::V_WRITELANE_B32 => Some(Effect::LaneAccess),
        op::SI_RESTORE_S32_FROM_VGPR | op::SI_SPILL_S32_TO_VGPR => Some(Effect::LaneAccess),
        opcode if is_barrier(opcode) => Some(Effect::Barrier),
        opcode if opcode.implicit_defs().contains(&PhysReg::MODE) => Some(Effect::ModeChange),
        opcode => is_waitcnt(opcode).then_some(Effect::Wait),
    }
}

fn is_waitcnt(opcode: Opcode) -> bool {
    const WAITS: [Opcode; 15] = [
        op::S_WAITCNT,
        op::S_WAITCNT_VSCNT,
        op::S_WAITCNT_VMCNT,
        op::S_WAITCNT_EXPCNT,
        op::S_WAITCNT_LGKMCNT,
        op::S_WAIT_LOADCNT,
        op::S_WAIT_LOADCNT_DSCNT,
        op::S_WAIT_STORECNT,
        op::S_WAIT_STORECNT_DSCNT,
        op::S_WAIT_SAMPLECNT,
        op::S_WAIT_BVHCNT,
        op::S_WAIT_EXPCNT,
        op::S_WAIT_DSCNT,
        op::S_WAIT_KMCNT,
        op::S_WAIT_IDLE,
    ];
    WAITS.contains(&opcode.hardened())
}
