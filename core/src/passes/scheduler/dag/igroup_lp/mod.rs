//! The edges that `SCHED_BARRIER`, `SCHED_GROUP_BARRIER` and `IGLP_OPT` ask for, as in `AMDGPUIGroupLP.cpp`.
//!
//! A `SCHED_BARRIER` stops every kind of instruction that its mask leaves out. A `SCHED_GROUP_BARRIER` claims a number
//! of instructions of some kinds from above it, and the groups with one sync id form a pipeline: each runs before the
//! next. An `IGLP_OPT` stands for a whole pipeline, made to fit its region, whose groups may have rules besides.
//!
//! | Module | Job | In LLVM |
//! |---|---|---|
//! | `mask` | The kinds of instruction | `SchedGroupMask` |
//! | `rule` | What else a group asks of its members | `InstructionRule` |
//! | `solver` | Fills the groups, and orders them | `PipelineSolver`, greedy |
//! | `reach` | The paths that an edge would make a cycle of | `IsReachable`, `canAddEdge` |
//! | `single_wave` | `IGLP_OPT 1` | `MFMASmallGemmSingleWaveOpt` |
//! | `exp_interleave` | `IGLP_OPT 2` | `MFMAExpInterleaveOpt` |

mod exp_interleave;
mod mask;
mod reach;
mod rule;
mod single_wave;
mod solver;

pub use mask::SchedGroupMask;
pub use single_wave::LdsWrites;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{ScheduleDag, dense_map_groups};
use crate::ir::{Diagnostic, Inst, Span};
use crate::passes::scheduler::function_info::FunctionInfo;
use crate::passes::scheduler::reason::Side;
use crate::passes::scheduler::region::immediate;
use crate::target::op;
use mask::is_mfma_or_wmma;
use rule::Rule;

/// The operand of `IGLP_OPT`.
const SMALL_GEMM: i64 = 0;
const SINGLE_WAVE: i64 = 1;
const EXP_INTERLEAVE: i64 = 2;
const EXP_SIMPLE_INTERLEAVE: i64 = 3;

/// LLVM joins a masked barrier to every instruction that it stops, and each member of a group to every later one. The
/// order depends on each of those edges, so their number grows with the square of a region's size.
const MAX_DIRECTIVE_EDGES: u64 = 6_000_000;

/// `SchedulingPhase`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Initial,
    PreRaReentry,
    PostRa,
}

pub struct SchedGroup {
    pub mask: SchedGroupMask,
    pub size: usize,
    pub sync_id: u32,
    /// The node that asks for it.
    pub directive: usize,
    pub members: Vec<usize>,
    /// That of a `SCHED_GROUP_BARRIER` claims only from above it, and is ordered with it.
    has_barrier: bool,
    rules: Vec<Rule>,
}

/// The groups that an `IGLP_OPT` asks for, as they are made.
struct Plan {
    directive: usize,
    sync_id: u32,
    groups: Vec<SchedGroup>,
}

impl Plan {
    fn add(&mut self, mask: SchedGroupMask, size: usize, rules: Vec<Rule>) {
        let Self { directive, sync_id, .. } = *self;
        self.groups.push(SchedGroup { mask, size, sync_id, directive, members: Vec::new(), has_barrier: false, rules });
    }
}

/// Whether this directive switches off, in its region, all the edges that only keep instructions together.
pub fn overrides_clusters(inst: &Inst) -> bool {
    matches!(inst.opcode, op::SCHED_GROUP_BARRIER | op::IGLP_OPT)
}

/// Why llc's order may differ on account of this instruction, if it may.
pub fn caveat(inst: &Inst, is_allocated: bool) -> Option<&'static str> {
    match (inst.opcode, immediate(inst, 0)) {
        (op::IGLP_OPT, SINGLE_WAVE | EXP_INTERLEAVE) if is_allocated => Some(
            "llc's whole pipeline gives this strategy counts from before register allocation, which MIR does not hold; \
             this is the order of `-run-pass`, which has none",
        ),
        (op::IGLP_OPT, SMALL_GEMM..=EXP_SIMPLE_INTERLEAVE) => None,
        (op::IGLP_OPT, _) => Some("LLVM has only the strategies 0 to 3 of `IGLP_OPT`; this one is ignored"),
        _ => None,
    }
}

impl ScheduleDag<'_> {
    pub(super) fn apply_igroup_lp(&mut self, info: &FunctionInfo, phase: Phase) {
        if self.count_sched_barrier_edges() > MAX_DIRECTIVE_EDGES {
            self.is_too_dense = true;
            return;
        }
        let mut groups = Vec::new();
        // Directives are met from the bottom up, so groups run in the reverse of the order in which they are made,
        // unless a strategy makes them from the top down.
        let (mut is_lowest, mut is_bottom_up) = (true, true);
        for node in (0..self.exit).rev() {
            let inst = self.nodes[node].inst;
            match inst.opcode {
                op::SCHED_BARRIER => self.add_sched_barrier_edges(node, SchedGroupMask::of(inst).inverted()),
                op::SCHED_GROUP_BARRIER => groups.push(SchedGroup {
                    mask: SchedGroupMask::of(inst),
                    size: immediate(inst, 1) as u32 as usize,
                    sync_id: immediate(inst, 2) as u32,
                    directive: node,
                    members: Vec::new(),
                    has_barrier: true,
                    rules: Vec::new(),
                }),
                op::IGLP_OPT if is_lowest => {
                    let mut plan = Plan { directive: node, sync_id: 0, groups: Vec::new() };
                    is_bottom_up = self.plan_strategy(&mut plan, info, phase);
                    groups = plan.groups;
                }
                op::IGLP_OPT => {}
                _ => continue,
            }
            is_lowest = false;
        }
        if groups.is_empty() {
            return;
        }
        let mut pipelines = dense_map_groups(groups.into_iter().map(|group| (group.sync_id, group)));
        pipelines.reverse();
        if is_bottom_up {
            pipelines.iter_mut().for_each(|groups| groups.reverse());
        }
        let group_edges: u64 = pipelines.iter().map(|groups| self.most_edges_between(groups)).sum();
        self.is_too_dense = group_edges > MAX_DIRECTIVE_EDGES;
        if !self.is_too_dense {
            self.solve(&mut pipelines, is_bottom_up);
            self.pipelines = pipelines;
        }
    }

    /// Why the region cannot be scheduled, if it cannot.
    pub fn refusal(&self) -> Option<Diagnostic> {
        self.is_too_dense.then(|| {
            let message = format!(
                "the scheduling directives in the {} instructions from here on ask for over {} million edges, which is \
                 mirx's limit; they are left unscheduled. Split them with `SCHED_BARRIER 0`",
                self.exit,
                MAX_DIRECTIVE_EDGES / 1_000_000
            );
            Diagnostic::error(Span::line(self.nodes[0].inst.line), message)
        })
    }

    fn count_matching(&self, mask: SchedGroupMask) -> u64 {
        (0..self.exit).filter(|&node| self.matches_mask(node, mask)).count() as u64
    }

    fn count_sched_barrier_edges(&self) -> u64 {
        let mut by_mask = FxHashMap::default();
        let barriers = self.nodes_where(&|inst| inst.opcode == op::SCHED_BARRIER).into_iter();
        let masks = barriers.map(|node| SchedGroupMask::of(self.nodes[node].inst).inverted());
        masks.map(|mask| *by_mask.entry(mask.bits()).or_insert_with(|| self.count_matching(mask))).sum()
    }

    /// Each member has an edge to every later member and barrier.
    fn most_edges_between(&self, groups: &[SchedGroup]) -> u64 {
        let kinds = groups.iter().fold(SchedGroupMask::empty(), |kinds, group| kinds | group.mask);
        let members = self.count_matching(kinds).min(groups.iter().map(|group| group.size as u64).sum());
        let barriers = groups.iter().filter(|group| group.has_barrier).count() as u64;
        members * (members + barriers) / 2
    }

    /// Tells whether the groups were made from the bottom up.
    fn plan_strategy(&mut self, plan: &mut Plan, info: &FunctionInfo, phase: Phase) -> bool {
        let (filler, size) = match immediate(self.nodes[plan.directive].inst, 0) {
            SMALL_GEMM => (SchedGroupMask::DS, 2),
            EXP_SIMPLE_INTERLEAVE => (SchedGroupMask::TRANS, 1),
            SINGLE_WAVE => {
                if phase == Phase::Initial {
                    info.lds_writes.set(info.lds_writes.get().with_those_of(self));
                }
                single_wave::plan(self, plan, info.lds_writes.get());
                return false;
            }
            EXP_INTERLEAVE if phase == Phase::PostRa => return false,
            EXP_INTERLEAVE => {
                let Some(shape) = exp_interleave::Shape::of(self) else { return true };
                shape.plan(plan);
                return false;
            }
            _ => return true,
        };
        for _ in 0..3 * self.nodes_where(&is_mfma_or_wmma).len() {
            plan.add(filler, size, Vec::new());
            plan.add(SchedGroupMask::MFMA, 1, Vec::new());
        }
        true
    }

    fn nodes_where(&self, wanted: &dyn Fn(&Inst) -> bool) -> Vec<usize> {
        (0..self.exit).filter(|&node| wanted(self.nodes[node].inst)).collect()
    }

    /// Those of a node's [`neighbours`](Self::neighbours) that are wanted, once for each edge.
    fn neighbours_where(&self, node: usize, side: Side, wanted: &dyn Fn(&Inst) -> bool) -> Vec<usize> {
        self.neighbours(node, side).filter(|&other| self.nodes.get(other).is_some_and(|it| wanted(it.inst))).collect()
    }

    pub fn matches_mask(&self, node: usize, mask: SchedGroupMask) -> bool {
        let node = &self.nodes[node];
        let mut members = self.function.bundle(node.id).skip(1);
        if node.is_bundle() {
            members.all(|member| mask.admits(&self.function[member]))
        } else {
            mask.admits(node.inst)
        }
    }

    fn add_sched_barrier_edges(&mut self, barrier: usize, mask: SchedGroupMask) {
        let mut joined = FixedBitSet::with_capacity(self.exit + 1);
        [Side::Top, Side::Bottom].into_iter().for_each(|side| joined.extend(self.neighbours(barrier, side)));
        for node in (0..self.exit).filter(|&node| !joined.contains(node)) {
            let (from, to) = (node.min(barrier), node.max(barrier));
            if self.matches_mask(node, mask) && self.rank_before(from, to) {
                self.push_directive_edge(from, to);
            }
        }
    }
}
