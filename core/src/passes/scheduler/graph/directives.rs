//! The edges that the programmer asks for, with `SCHED_BARRIER`, `SCHED_GROUP_BARRIER` and `IGLP_OPT`.
//!
//! A `SCHED_BARRIER` stops every kind of instruction that its mask leaves out. A `SCHED_GROUP_BARRIER` claims a number
//! of instructions of some kinds from above it, and the groups with one sync id form a pipeline: each runs before the
//! next. Instructions are dealt out from the top, each to the first group where it breaks the fewest of those orders.

use rustc_hash::FxHashMap;

use super::{Graph, hash_order};
use crate::ir::Inst;
use crate::passes::scheduler::reason::Dependence;
use crate::passes::scheduler::region::immediate;
use crate::target::{Prop, op};

bitflags::bitflags! {
    /// The kinds of instruction, as in a directive's mask.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Kinds: i64 {
        const ALU = 1;
        const VALU = 1 << 1;
        const SALU = 1 << 2;
        const MATRIX = 1 << 3;
        const VMEM = 1 << 4;
        const VMEM_READ = 1 << 5;
        const VMEM_WRITE = 1 << 6;
        const DS = 1 << 7;
        const DS_READ = 1 << 8;
        const DS_WRITE = 1 << 9;
        const TRANS = 1 << 10;
    }
}

/// Each general kind, with those that it covers.
const FAMILIES: [(Kinds, Kinds); 3] = [
    (Kinds::ALU, Kinds::VALU.union(Kinds::SALU).union(Kinds::MATRIX).union(Kinds::TRANS)),
    (Kinds::VMEM, Kinds::VMEM_READ.union(Kinds::VMEM_WRITE)),
    (Kinds::DS, Kinds::DS_READ.union(Kinds::DS_WRITE)),
];

/// Whether this directive switches off, in its region, all the edges that only keep instructions together.
pub fn overrides_clusters(inst: &Inst) -> bool {
    matches!(inst.opcode, op::SCHED_GROUP_BARRIER | op::IGLP_OPT)
}

/// Of the ready-made pipelines that `IGLP_OPT` names, 0 and 3 are modelled.
pub fn is_modelled(inst: &Inst) -> bool {
    inst.opcode != op::IGLP_OPT || matches!(immediate(inst, 0), 0 | 3)
}

fn is_matrix(inst: &Inst) -> bool {
    inst.has(Prop::MAI | Prop::WMMA | Prop::SWMMAC)
        && !matches!(inst.opcode, op::V_ACCVGPR_READ_B32_e64 | op::V_ACCVGPR_WRITE_B32_e64)
}

impl Kinds {
    fn admit(self, inst: &Inst) -> bool {
        let asks = |kind, is: bool| is && self.contains(kind);
        let (matrix, trans) = (is_matrix(inst), inst.has(Prop::TRANS));
        let (loads, stores) = (inst.may_load(), inst.may_store());
        let vmem = inst.has(Prop::MUBUF | Prop::MTBUF | Prop::MIMG | Prop::VIMAGE | Prop::VSAMPLE | Prop::FLAT);
        if inst.has(Prop::META) {
            false
        } else if asks(Self::ALU, matrix || trans || inst.has(Prop::VALU | Prop::SALU))
            || asks(Self::VALU, inst.has(Prop::VALU) && !matrix && !trans)
            || asks(Self::SALU, inst.has(Prop::SALU))
        {
            !loads && !stores
        } else {
            let moves = |any, read, write| self.contains(any) || asks(read, loads) || asks(write, stores);
            asks(Self::MATRIX, matrix)
                || asks(Self::TRANS, trans)
                || vmem && moves(Self::VMEM, Self::VMEM_READ, Self::VMEM_WRITE)
                || inst.has(Prop::DS) && moves(Self::DS, Self::DS_READ, Self::DS_WRITE)
        }
    }

    /// What may not cross a barrier that lets these pass.
    fn stopped(self) -> Self {
        FAMILIES.iter().fold(!self, |stopped, &(general, parts)| match self {
            _ if self.contains(general) => stopped - parts,
            _ if self.intersects(parts) => stopped - general,
            _ => stopped,
        })
    }
}

struct Group {
    kinds: Kinds,
    size: usize,
    /// Its `SCHED_GROUP_BARRIER`. With none, it may claim from the whole region.
    directive: Option<usize>,
    members: Vec<usize>,
}

impl Graph<'_> {
    pub(super) fn obey_directives(&mut self) {
        // Each pipeline lists its groups from the bottom up.
        let mut pipelines: FxHashMap<u32, Vec<Group>> = FxHashMap::default();
        let mut ids = Vec::new();
        let mut add = |id: u32, kinds, size, directive| {
            let groups = pipelines.entry(id).or_default();
            ids.extend(groups.is_empty().then_some(id));
            groups.push(Group { kinds, size, directive, members: Vec::new() });
        };
        let mut is_first = true;
        for node in (0..self.exit).rev() {
            let inst = self.nodes[node].inst;
            let kinds = || Kinds::from_bits_truncate(immediate(inst, 0));
            match inst.opcode {
                op::SCHED_BARRIER => self.stop_at(node, kinds().stopped()),
                op::SCHED_GROUP_BARRIER => {
                    add(immediate(inst, 2) as u32, kinds(), immediate(inst, 1) as u32 as usize, Some(node));
                }
                op::IGLP_OPT if is_first && is_modelled(inst) => {
                    let products = self.nodes[..self.exit].iter().filter(|node| is_matrix(node.inst)).count();
                    let (filler, size) = if immediate(inst, 0) == 0 { (Kinds::DS, 2) } else { (Kinds::TRANS, 1) };
                    for _ in 0..3 * products {
                        add(0, filler, size, None);
                        add(0, Kinds::MATRIX, 1, None);
                    }
                }
                op::IGLP_OPT => {}
                _ => continue,
            }
            is_first = false;
        }
        if ids.is_empty() {
            return;
        }

        let mut pipelines: Vec<_> =
            hash_order(ids.into_iter()).iter().rev().filter_map(|id| pipelines.remove(id)).collect();
        let kept = self.edges.len();
        for groups in &mut pipelines {
            groups.reverse();
            (0..self.exit).for_each(|node| self.deal(node, groups));
        }
        // The edges so far only served to weigh the choices. The real ones follow, group by group.
        self.keep_first(kept);
        if pipelines.iter().flatten().all(|group| group.members.is_empty()) {
            return;
        }
        for group in pipelines.iter().flat_map(|groups| groups.iter().rev()) {
            for (&member, directive) in group.members.iter().zip(group.directive.into_iter().cycle()) {
                self.constrain(member, directive, Dependence::Directive);
            }
        }
        for groups in &mut pipelines {
            groups.retain(|group| group.directive.is_some() || !group.members.is_empty());
            for (at, earlier) in groups.iter().enumerate() {
                for &later in groups[at + 1..].iter().flat_map(|group| group.directive.iter().chain(&group.members)) {
                    for &member in &earlier.members {
                        self.constrain(member, later, Dependence::Directive);
                    }
                }
            }
        }
    }

    fn is_of(&self, node: usize, kinds: Kinds) -> bool {
        let node = &self.nodes[node];
        let mut members = self.function.bundle(node.id).skip(1);
        if node.is_bundle() {
            members.all(|member| kinds.admit(&self.function[member]))
        } else {
            kinds.admit(node.inst)
        }
    }

    fn stop_at(&mut self, barrier: usize, kinds: Kinds) {
        for node in 0..self.exit {
            if self.is_of(node, kinds) {
                self.constrain(node.min(barrier), node.max(barrier), Dependence::Directive);
            }
        }
    }

    /// Gives a node to one of a pipeline's groups, which are now in program order.
    fn deal(&mut self, node: usize, groups: &mut [Group]) {
        let mut best: Option<(usize, usize)> = None;
        for (at, group) in groups.iter().enumerate() {
            if group.members.len() >= group.size
                || group.directive.is_some_and(|below| node > below)
                || !self.is_of(node, group.kinds)
            {
                continue;
            }
            let kept = self.edges.len();
            let broken = self.fit(node, at, groups);
            self.keep_first(kept);
            if best.is_none_or(|(_, fewest)| broken < fewest) {
                best = Some((at, broken));
            }
            if broken == 0 {
                break;
            }
        }
        if let Some((at, _)) = best {
            self.fit(node, at, groups);
            groups[at].members.push(node);
        }
    }

    /// Orders a node as a member of group `place`, and counts the orders that cannot be had.
    fn fit(&mut self, node: usize, place: usize, groups: &[Group]) -> usize {
        let mut broken = 0;
        for (at, group) in groups.iter().enumerate().filter(|(at, _)| *at != place) {
            for &member in &group.members {
                let (from, to) = if at < place { (member, node) } else { (node, member) };
                broken += usize::from(!self.reaches(from, to) && !self.constrain(from, to, Dependence::Directive));
            }
        }
        broken
    }
}
