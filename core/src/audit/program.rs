//! A function as the audit sees it: blocks of steps, with inline asm taken apart and fences put back.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::{Index, Range};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::StepId;
use super::fence::Fence;
use super::hardware::{Doubt, Effects, left_by_caller};
use super::lds::Pairs;
use super::state::State;
use crate::analysis::values::Code;
use crate::analysis::{Cfg, Interner};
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
    pub effects: Rc<Effects>,
}

impl Step {
    /// It may be one inside inline asm.
    pub fn instruction<'a>(&'a self, function: &'a Function) -> &'a Inst {
        self.statement.as_ref().map_or(&function[self.inst], |statement| &statement.1)
    }

    /// Its instruction, if that becomes machine code.
    pub fn issued<'a>(&'a self, function: &'a Function) -> Option<&'a Inst> {
        let inst = self.instruction(function);
        let is_code = !inst.has(Prop::META) && !inst.is_inline_asm() && inst.opcode != op::BUNDLE;
        (is_code && self.kind != StepKind::Fence).then_some(inst)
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
    /// For each block, its steps and its successors.
    spans: Vec<Range<u32>>,
    successors: Vec<SmallVec<[BlockId; 2]>>,
    pub cfg: Cfg,
    order: Vec<BlockId>,
    ranks: Vec<u32>,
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

        let (mut steps, mut shared) = (Vec::with_capacity(function.id_count()), Interner::default());
        let mut spans = Vec::with_capacity(function.block_count());
        for block in function.blocks() {
            let start = steps.len() as u32;
            for id in function.insts(block).map(Some).chain([None]) {
                if let Some(fences) = demands.get(&(block, id)) {
                    let touches = fences.iter().flat_map(|fence| fence.touches()).collect();
                    let inst = id.or(function.last(block)).unwrap_or(fences[0].wait);
                    let effects = shared.intern(&Effects { touches, ..Effects::default() });
                    steps.push(Step { inst, block, statement: None, kind: StepKind::Fence, effects });
                }
                if let Some(id) = id {
                    lower(function, id, block, subtarget, &mut shared, &mut steps);
                }
            }
            spans.push(start..steps.len() as u32);
        }
        let successors = function.blocks().map(|block| function.successors(block).collect()).collect();

        // Assembly may reach a block by a computed jump. In MIR, a block that no edge reaches never runs.
        let cfg = Cfg::new(function);
        let others = function.blocks().filter(|&block| function.assembly.is_some() && cfg.rank(block).is_none());
        let order: Vec<BlockId> = cfg.reverse_post_order().iter().copied().chain(others).collect();
        let mut ranks = vec![order.len() as u32; function.block_count()];
        for (rank, block) in (0..).zip(&order) {
            ranks[block.index()] = rank;
        }

        let mut at_entry = State::default();
        if !function.is_entry_function() && !has_other_convention(function) {
            at_entry.issue(&left_by_caller(subtarget), None, subtarget);
        }
        Self { steps, spans, successors, cfg, order, ranks, at_entry, lds_pairs: OnceCell::new() }
    }

    /// The instruction of each step, for the analysis of values.
    pub fn code<'a>(&'a self, function: &'a Function, subtarget: &'a Subtarget) -> Code<'a> {
        let inst = |step: &'a Step| (step.kind != StepKind::Fence).then(|| step.instruction(function));
        let Self { steps, spans, cfg, order, ranks, .. } = self;
        let roots = order.iter().take(1).chain(&order[cfg.reverse_post_order().len()..]).copied().collect();
        Code { function, subtarget, insts: steps.iter().map(inst).collect(), blocks: spans, cfg, order, ranks, roots }
    }

    /// The accesses to LDS that may meet, which are sought once. `None` if the search goes past its bound.
    pub fn lds_pairs(&self, function: &Function, subtarget: &Subtarget) -> Option<&Pairs> {
        self.lds_pairs.get_or_init(|| Pairs::of(self, &self.code(function, subtarget))).as_ref()
    }

    pub fn block_count(&self) -> usize {
        self.spans.len()
    }

    /// The blocks that may run, those before their successors as far as loops allow.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// A block's place in that order. It is past the end for one that never runs.
    pub fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.index()] as usize
    }

    /// Whether an edge goes forward in that order. Any other closes a loop.
    pub fn leads_on(&self, from: BlockId, to: BlockId) -> bool {
        self.rank(from) < self.rank(to)
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block.index()]
    }

    /// The blocks after `from` on a shortest path of at least one edge, up to and with `goal`.
    pub fn way_between(&self, from: BlockId, goal: BlockId) -> Option<Vec<BlockId>> {
        let mut came_from: FxHashMap<BlockId, BlockId> = FxHashMap::default();
        let mut frontier = VecDeque::from([from]);
        while !came_from.contains_key(&goal) {
            let block = frontier.pop_front()?;
            for &next in self.successors(block) {
                came_from.entry(next).or_insert_with(|| {
                    frontier.push_back(next);
                    block
                });
            }
        }
        let earlier = |block: &BlockId| Some(came_from[block]).filter(|&earlier| earlier != from);
        let mut way: Vec<_> = std::iter::successors(Some(goal), earlier).collect();
        way.reverse();
        Some(way)
    }

    /// Whether the edge is a jump, and does not fall through.
    pub fn is_jump(from: BlockId, to: BlockId) -> bool {
        to.index() != from.index() + 1
    }

    /// Those of a block after `step`, or all with `None`.
    pub fn steps_after(&self, block: BlockId, step: Option<StepId>) -> impl Iterator<Item = StepId> + use<> {
        let all = &self.spans[block.index()];
        (step.map_or(all.start, |step| step.0 + 1)..all.end).map(StepId)
    }

    /// Those of a block before `step`, or all with `None`, latest first.
    pub fn steps_before(&self, block: BlockId, step: Option<StepId>) -> impl Iterator<Item = StepId> + use<> {
        let all = &self.spans[block.index()];
        (all.start..step.map_or(all.end, |step| step.0)).rev().map(StepId)
    }

    pub fn steps(&self, block: BlockId) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        self.spans[block.index()].clone().map(StepId)
    }

    /// The steps of the blocks that may run, in [their order](Self::order).
    pub fn steps_in_order(&self) -> impl Iterator<Item = StepId> {
        self.order.iter().flat_map(|&block| self.steps(block))
    }

    /// Every step, in the order of the layout.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter()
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

fn lower(
    function: &Function,
    id: InstId,
    block: BlockId,
    subtarget: &Subtarget,
    shared: &mut Interner<Effects>,
    steps: &mut Vec<Step>,
) {
    let mut step = |inst: &Inst, line: Option<usize>| {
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
        Step { inst: id, block, statement, kind, effects: shared.intern(&effects) }
    };
    // Inline asm that holds no instruction stands for a use of its operands.
    let statements = asm::inline_statements(&function[id], subtarget);
    if statements.is_empty() {
        steps.push(step(&function[id], None));
    }
    steps.extend(statements.iter().map(|(line, inst)| step(inst, Some(*line))));
}
