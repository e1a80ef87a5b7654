//! A function as the audit sees it: blocks of steps, with inline asm taken apart and fences put back.

use std::cell::OnceCell;
use std::ops::{Index, Range};

use rustc_hash::FxHashMap;

use super::StepId;
use super::fence::Fence;
use super::hardware::{Doubt, Effects, left_by_caller};
use super::lds::Pairs;
use super::state::State;
use crate::analysis::Cfg;
use crate::analysis::values::Code;
use crate::ir::{BlockId, Function, Inst, InstId};
use crate::syntax::asm;
use crate::target::{Prop, Subtarget, WaitLayout, op};

#[derive(Clone, Debug)]
pub struct Step {
    pub inst: InstId,
    pub block: BlockId,
    /// Inside inline asm: the line of its text, from 0, and the instruction there.
    pub statement: Option<Box<(usize, Inst)>>,
    pub kind: StepKind,
    pub effects: Effects,
}

impl Step {
    /// It may be one inside inline asm.
    pub fn instruction<'a>(&'a self, function: &'a Function) -> &'a Inst {
        self.statement.as_ref().map_or(&function[self.inst], |statement| &statement.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Plain,
    /// A hard wait instruction, which does nothing else.
    Wait,
    /// What a fence demands, which is no instruction.
    Fence,
    Unknown,
    /// A branch inside inline asm, which is not followed.
    HiddenBranch,
}

pub struct Program {
    steps: Vec<Step>,
    blocks: Vec<(Range<u32>, Vec<BlockId>)>,
    order: Vec<BlockId>,
    /// How many of those the entry leads to.
    reachable: usize,
    at_entry: State,
    lds_pairs: OnceCell<Option<Pairs>>,
}

impl Program {
    pub fn new(function: &Function, subtarget: &Subtarget, fences: &[Fence]) -> Self {
        let mut demands: FxHashMap<(BlockId, Option<InstId>), Vec<&Fence>> = FxHashMap::default();
        for fence in fences {
            let guarded = fence.guarded.and_then(|id| Some((function.block_of(id)?, Some(id))));
            demands.entry(guarded.unwrap_or((fence.block, None))).or_default().push(fence);
        }

        let mut steps = Vec::with_capacity(function.id_count());
        let mut blocks = Vec::with_capacity(function.block_count());
        for block in function.blocks() {
            let start = steps.len() as u32;
            for id in function.insts(block).map(Some).chain([None]) {
                if let Some(fences) = demands.get(&(block, id)) {
                    let touches = fences.iter().flat_map(|fence| fence.touches()).collect();
                    let inst = id.or(function.last(block)).unwrap_or(fences[0].wait);
                    let effects = Effects { touches, ..Effects::default() };
                    steps.push(Step { inst, block, statement: None, kind: StepKind::Fence, effects });
                }
                if let Some(id) = id {
                    lower(function, id, block, subtarget, &mut steps);
                }
            }
            blocks.push((start..steps.len() as u32, function.successors(block).collect()));
        }

        // Assembly may reach a block by a computed jump. In MIR, a block that no edge reaches never runs.
        let cfg = Cfg::new(function);
        let others = function.blocks().filter(|&block| function.assembly.is_some() && cfg.rank(block).is_none());
        let order = cfg.reverse_post_order().iter().copied().chain(others).collect();

        let mut at_entry = State::default();
        if !function.is_entry_function() && !has_other_convention(function) {
            at_entry.issue(&left_by_caller(subtarget), None, subtarget);
        }
        Self { steps, blocks, order, reachable: cfg.reverse_post_order().len(), at_entry, lds_pairs: OnceCell::new() }
    }

    /// The instruction of each step, for the analysis of values.
    pub fn code<'a>(&'a self, function: &'a Function, subtarget: &'a Subtarget) -> Code<'a> {
        let inst = |step: &'a Step| (step.kind != StepKind::Fence).then(|| step.instruction(function));
        let blocks = self.blocks.iter().map(|(steps, _)| steps.clone()).collect();
        let roots = self.order.iter().take(1).chain(&self.order[self.reachable..]).copied().collect();
        Code { function, subtarget, insts: self.steps.iter().map(inst).collect(), blocks, order: &self.order, roots }
    }

    /// The accesses to LDS that may meet, which are sought once. `None` if the search goes past its bound.
    pub fn lds_pairs(&self, function: &Function, subtarget: &Subtarget) -> Option<&Pairs> {
        self.lds_pairs.get_or_init(|| Pairs::of(self, &self.code(function, subtarget))).as_ref()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks that may run, those before their successors as far as loops allow.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[block.index()].1
    }

    /// Whether the edge is a jump, and does not fall through.
    pub fn is_jump(from: BlockId, to: BlockId) -> bool {
        to.index() != from.index() + 1
    }

    /// Those of a block after `step`, or all with `None`.
    pub fn steps_after(&self, block: BlockId, step: Option<StepId>) -> impl Iterator<Item = StepId> + use<> {
        let all = &self.blocks[block.index()].0;
        (step.map_or(all.start, |step| step.0 + 1)..all.end).map(StepId)
    }

    /// Those of a block before `step`, or all with `None`, latest first.
    pub fn steps_before(&self, block: BlockId, step: Option<StepId>) -> impl Iterator<Item = StepId> + use<> {
        let all = &self.blocks[block.index()].0;
        (all.start..step.map_or(all.end, |step| step.0)).rev().map(StepId)
    }

    pub fn steps(&self, block: BlockId) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        self.blocks[block.index()].0.clone().map(StepId)
    }

    /// Whether a caller may have left operations in flight, as LLVM's calling convention allows.
    pub fn has_caller(&self) -> bool {
        !self.at_entry.0.is_empty()
    }

    pub fn at_entry(&self) -> &State {
        &self.at_entry
    }
}

impl Index<StepId> for Program {
    type Output = Step;

    fn index(&self, id: StepId) -> &Step {
        &self.steps[id.0 as usize]
    }
}

fn has_other_convention(function: &Function) -> bool {
    function.assembly.is_some_and(|assembly| assembly.has_other_convention)
}

fn lower(function: &Function, id: InstId, block: BlockId, subtarget: &Subtarget, steps: &mut Vec<Step>) {
    let step = |inst: &Inst, line: Option<usize>| {
        let kind = match inst.opcode {
            _ if inst.is_unknown() => StepKind::Unknown,
            _ if line.is_some() && inst.has(Prop::BRANCH) => StepKind::HiddenBranch,
            opcode if !opcode.is_soft_wait() && WaitLayout::of(opcode, subtarget).is_some() => StepKind::Wait,
            _ => StepKind::Plain,
        };
        let statement = line.map(|line| Box::new((line, inst.clone())));
        let mut effects = Effects::within(function, inst, subtarget);
        if inst.opcode == op::S_SETPC_B64 && has_other_convention(function) && function[block].successors.is_empty() {
            effects.returns();
            effects.doubt = Some(Doubt::Caller);
        }
        Step { inst: id, block, statement, kind, effects }
    };
    // Inline asm that holds no instruction stands for a use of its operands.
    let statements = asm::inline_statements(&function[id], subtarget);
    if statements.is_empty() {
        steps.push(step(&function[id], None));
    }
    steps.extend(statements.iter().map(|(line, inst)| step(inst, Some(*line))));
}
