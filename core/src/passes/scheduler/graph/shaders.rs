//! Edges around the instructions by which a wave talks to the rest of the GPU: exports, fences and barriers.

use rustc_hash::FxHashMap;

use super::{Edge, Graph};
use crate::ir::InstId;
use crate::passes::scheduler::reason::Dependence;
use crate::passes::scheduler::region::{Item, immediate};
use crate::passes::scheduler::setting::Setting;
use crate::sort::Sorted;
use crate::target::{Prop, Role, op};

/// What a fence is taken to wait for a load, so that other work is put in between.
const FENCE_LATENCY: u32 = 2000;
/// The same between signalling a barrier and waiting for it.
const SIGNAL_LATENCY: u32 = 16;
/// The targets `pos0` to `pos4`.
const POSITIONS: std::ops::RangeInclusive<i64> = 12..=16;

impl Graph<'_> {
    fn is_export(&self, node: usize) -> bool {
        self.nodes.get(node).is_some_and(|node| node.inst.has(Prop::EXP))
    }

    /// Nothing needs to wait for an export. They go out as one run, positions first.
    pub(super) fn chain_exports(&mut self) {
        let mut exports: Vec<_> = (0..self.exit).filter(|&node| self.is_export(node)).collect();
        self.note_severed(&exports);
        for &export in &exports {
            self.bypass_exports(export);
            for follower in self.below(export).map(|edge| edge.to).collect::<Vec<_>>() {
                self.bypass_exports(follower);
            }
        }
        exports.order_by_key(|&node| {
            !self.nodes[node].inst.imm(Role::Tgt).is_some_and(|target| POSITIONS.contains(&target))
        });
        for pair in exports.windows(2) {
            let inputs =
                self.above(pair[1]).filter(|edge| edge.kind != Dependence::Cluster && !self.is_export(edge.from));
            for input in inputs.collect::<Vec<_>>() {
                self.constrain(input.from, exports[0], Dependence::Together);
            }
            self.constrain(pair[0], pair[1], Dependence::Barrier);
            self.constrain(pair[0], pair[1], Dependence::Cluster);
        }
    }

    /// A node inherits the barriers above only one export, so two in a row cut the order of what is round them.
    fn note_severed(&mut self, exports: &[usize]) {
        let (mut passed, mut severed): (Vec<usize>, _) = (Vec::new(), Vec::new());
        // How many of `passed` are above the latest two in a row.
        let mut cut_off = 0;
        let is_barrier = |edge: &Edge| edge.kind == Dependence::Barrier;
        for &export in exports {
            let above = self.above(export).filter(is_barrier).map(|edge| edge.from);
            let count = passed.len();
            passed.extend(above.filter(|&node| !self.is_export(node)));
            if passed.len() == count {
                cut_off = count;
            }
            for to in self.below(export).filter(is_barrier).map(|edge| edge.to).filter(|&node| !self.is_export(node)) {
                let later = &self.nodes[to].access;
                let conflicts = |&&from: &&usize| {
                    let earlier = &self.nodes[from].access;
                    earlier.is_ordered() || later.is_ordered() || earlier.may_alias(later, |_, _| false)
                };
                severed.extend(passed[..cut_off].iter().filter(conflicts).map(|&from| (from, to)));
            }
        }
        self.severed = severed;
    }

    /// The first node that this order wrongly moves up across a run of exports.
    pub fn first_offender(&self, order: &[Item]) -> Option<InstId> {
        self.severed.first()?;
        let places: FxHashMap<_, _> = order.iter().map(|item| item.id).zip(0..).collect();
        let pairs = self.severed.iter().map(|&(from, to)| (self.nodes[from].id, self.nodes[to].id));
        pairs.filter(|(from, to)| places.get(to) < places.get(from)).map(|(_, to)| to).next()
    }

    /// Frees a node from the exports above it, but not from the barriers above those.
    fn bypass_exports(&mut self, node: usize) {
        let edges = self.links[node].above.iter().map(|&edge| edge as usize);
        let is_from_export =
            |&edge: &usize| self.edges[edge].kind == Dependence::Barrier && self.is_export(self.edges[edge].from);
        let from_exports: Vec<_> = edges.filter(is_from_export).collect();
        let further = from_exports.iter().flat_map(|&edge| self.above(self.edges[edge].from));
        let barriers: Vec<_> =
            further.filter(|edge| edge.kind == Dependence::Barrier && !self.is_export(edge.from)).collect();
        from_exports.into_iter().for_each(|edge| self.remove(edge));
        if !self.is_export(node) {
            for barrier in barriers {
                self.constrain(barrier.from, node, Dependence::Barrier);
            }
        }
    }

    pub(super) fn stretch_barriers(&mut self, setting: &Setting) {
        for (node, links) in self.nodes[..self.exit].iter().zip(&self.links) {
            let is_fence = node.inst.opcode == op::ATOMIC_FENCE && !setting.is_within_wave(immediate(node.inst, 1));
            if !is_fence && node.inst.opcode != op::S_BARRIER_WAIT {
                continue;
            }
            for &edge in &links.above {
                let edge = &mut self.edges[edge as usize];
                let earlier = &self.nodes[edge.from];
                edge.latency += match earlier.inst.opcode {
                    _ if is_fence
                        && edge.kind == Dependence::Barrier
                        && earlier.access.loads
                        && !earlier.access.stores =>
                    {
                        FENCE_LATENCY
                    }
                    _ if is_fence => 0,
                    op::S_BARRIER
                    | op::S_BARRIER_SIGNAL_IMM
                    | op::S_BARRIER_SIGNAL_M0
                    | op::S_BARRIER_SIGNAL_ISFIRST_IMM
                    | op::S_BARRIER_SIGNAL_ISFIRST_M0 => SIGNAL_LATENCY,
                    _ => 0,
                };
            }
        }
    }
}
