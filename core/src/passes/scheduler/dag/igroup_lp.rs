//! The edges that `SCHED_BARRIER`, `SCHED_GROUP_BARRIER` and `IGLP_OPT` ask for, as in `AMDGPUIGroupLP.cpp`.
//!
//! A `SCHED_BARRIER` stops every kind of instruction that its mask leaves out. A `SCHED_GROUP_BARRIER` claims a number
//! of instructions of some kinds from above it, and the groups with one sync id form a pipeline: each runs before the
//! next. As in the greedy `PipelineSolver`, each instruction joins the first group where it misses the fewest edges.

use super::{ScheduleDag, dense_map_groups};
use crate::ir::Inst;
use crate::passes::scheduler::reason::Dependence;
use crate::passes::scheduler::region::immediate;
use crate::target::{Prop, op};

bitflags::bitflags! {
    /// The kinds of instruction, as in a directive's mask.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct SchedGroupMask: i64 {
        const ALU = 1;
        const VALU = 1 << 1;
        const SALU = 1 << 2;
        const MFMA = 1 << 3;
        const VMEM = 1 << 4;
        const VMEM_READ = 1 << 5;
        const VMEM_WRITE = 1 << 6;
        const DS = 1 << 7;
        const DS_READ = 1 << 8;
        const DS_WRITE = 1 << 9;
        const TRANS = 1 << 10;
    }
}

/// Whether this directive switches off, in its region, all the edges that only keep instructions together.
pub fn overrides_clusters(inst: &Inst) -> bool {
    matches!(inst.opcode, op::SCHED_GROUP_BARRIER | op::IGLP_OPT)
}

/// Of `IGLP_OPT`'s strategies, 0 (`MFMASmallGemmOpt`) and 3 (`MFMAExpSimpleInterleaveOpt`) are modelled.
pub fn is_modelled(inst: &Inst) -> bool {
    inst.opcode != op::IGLP_OPT || matches!(immediate(inst, 0), 0 | 3)
}

fn is_mfma_or_wmma(inst: &Inst) -> bool {
    inst.has(Prop::MAI | Prop::WMMA | Prop::SWMMAC)
        && !matches!(inst.opcode, op::V_ACCVGPR_READ_B32_e64 | op::V_ACCVGPR_WRITE_B32_e64)
}

impl SchedGroupMask {
    fn admits(self, inst: &Inst) -> bool {
        let asks = |kind, is: bool| is && self.contains(kind);
        let (matrix, trans) = (is_mfma_or_wmma(inst), inst.has(Prop::TRANS));
        let (loads, stores) = (inst.may_load(), inst.may_store());

        if inst.has(Prop::META) {
            false
        } else if asks(Self::ALU, matrix || trans || inst.has(Prop::VALU | Prop::SALU))
            || asks(Self::VALU, inst.has(Prop::VALU) && !matrix && !trans)
            || asks(Self::SALU, inst.has(Prop::SALU))
        {
            !loads && !stores
        } else {
            let moves = |any, read, write| self.contains(any) || asks(read, loads) || asks(write, stores);
            asks(Self::MFMA, matrix)
                || asks(Self::TRANS, trans)
                || inst.has(Prop::VMEM) && moves(Self::VMEM, Self::VMEM_READ, Self::VMEM_WRITE)
                || inst.has(Prop::DS) && moves(Self::DS, Self::DS_READ, Self::DS_WRITE)
        }
    }

    /// The kinds that a `SCHED_BARRIER` with this mask stops.
    fn inverted(self) -> Self {
        let families = [
            (Self::ALU, Self::VALU | Self::SALU | Self::MFMA | Self::TRANS),
            (Self::VMEM, Self::VMEM_READ | Self::VMEM_WRITE),
            (Self::DS, Self::DS_READ | Self::DS_WRITE),
        ];
        families.into_iter().fold(!self, |inverted, (general, parts)| match self {
            _ if self.contains(general) => inverted - parts,
            _ if self.intersects(parts) => inverted - general,
            _ => inverted,
        })
    }
}

struct SchedGroup {
    mask: SchedGroupMask,
    size: usize,
    /// Its `SCHED_GROUP_BARRIER`. With none, it may claim from the whole region.
    directive: Option<usize>,
    members: Vec<usize>,
}

impl ScheduleDag<'_> {
    pub(super) fn apply_igroup_lp(&mut self) {
        // The groups with their sync ids, from the bottom up.
        let mut groups = Vec::new();
        let mut add =
            |id: u32, mask, size, directive| groups.push((id, SchedGroup { mask, size, directive, members: vec![] }));
        let mut is_first = true;
        for node in (0..self.exit).rev() {
            let inst = self.nodes[node].inst;
            let mask = || SchedGroupMask::from_bits_truncate(immediate(inst, 0));
            match inst.opcode {
                op::SCHED_BARRIER => self.add_sched_barrier_edges(node, mask().inverted()),
                op::SCHED_GROUP_BARRIER => {
                    add(immediate(inst, 2) as u32, mask(), immediate(inst, 1) as u32 as usize, Some(node));
                }
                op::IGLP_OPT if is_first && is_modelled(inst) => {
                    let mfmas = self.nodes[..self.exit].iter().filter(|node| is_mfma_or_wmma(node.inst)).count();
                    let (filler, size) =
                        if immediate(inst, 0) == 0 { (SchedGroupMask::DS, 2) } else { (SchedGroupMask::TRANS, 1) };
                    for _ in 0..3 * mfmas {
                        add(0, filler, size, None);
                        add(0, SchedGroupMask::MFMA, 1, None);
                    }
                }
                op::IGLP_OPT => {}
                _ => continue,
            }
            is_first = false;
        }

        let mut pipelines = dense_map_groups(groups);
        pipelines.reverse();
        let kept = self.edges.len();
        for groups in &mut pipelines {
            groups.reverse();
            (0..self.exit).for_each(|node| self.assign(node, groups));
        }
        // The edges so far only served to weigh the choices. The real ones follow, group by group.
        self.truncate_edges(kept);
        if pipelines.iter().flatten().all(|group| group.members.is_empty()) {
            return;
        }
        for group in pipelines.iter().flat_map(|groups| groups.iter().rev()) {
            let Some(directive) = group.directive else { continue };
            for &member in &group.members {
                self.try_add_edge(member, directive, Dependence::Directive);
            }
        }
        for groups in &mut pipelines {
            groups.retain(|group| group.directive.is_some() || !group.members.is_empty());
            for (at, earlier) in groups.iter().enumerate() {
                for &later in groups[at + 1..].iter().flat_map(|group| group.directive.iter().chain(&group.members)) {
                    for &member in &earlier.members {
                        self.try_add_edge(member, later, Dependence::Directive);
                    }
                }
            }
        }
    }

    fn matches_mask(&self, node: usize, mask: SchedGroupMask) -> bool {
        let node = &self.nodes[node];
        let mut members = self.function.bundle(node.id).skip(1);
        if node.is_bundle() {
            members.all(|member| mask.admits(&self.function[member]))
        } else {
            mask.admits(node.inst)
        }
    }

    fn add_sched_barrier_edges(&mut self, barrier: usize, mask: SchedGroupMask) {
        for node in 0..self.exit {
            if self.matches_mask(node, mask) {
                self.try_add_edge(node.min(barrier), node.max(barrier), Dependence::Directive);
            }
        }
    }

    /// Gives a node to one of a pipeline's groups, which are now in program order.
    fn assign(&mut self, node: usize, groups: &mut [SchedGroup]) {
        let mut best: Option<(usize, usize)> = None;
        for (at, group) in groups.iter().enumerate() {
            if group.members.len() >= group.size
                || group.directive.is_some_and(|directive| node > directive)
                || !self.matches_mask(node, group.mask)
            {
                continue;
            }
            let kept = self.edges.len();
            let missed = self.link(node, at, groups);
            self.truncate_edges(kept);
            if best.is_none_or(|(_, fewest)| missed < fewest) {
                best = Some((at, missed));
            }
            if missed == 0 {
                break;
            }
        }
        if let Some((at, _)) = best {
            self.link(node, at, groups);
            groups[at].members.push(node);
        }
    }

    /// Adds the edges that a member of group `place` needs, and counts those that would close a cycle.
    fn link(&mut self, node: usize, place: usize, groups: &[SchedGroup]) -> usize {
        let mut missed = 0;
        for (at, group) in groups.iter().enumerate().filter(|(at, _)| *at != place) {
            for &member in &group.members {
                let (from, to) = if at < place { (member, node) } else { (node, member) };
                missed += usize::from(!self.reaches(from, to) && !self.try_add_edge(from, to, Dependence::Directive));
            }
        }
        missed
    }
}
