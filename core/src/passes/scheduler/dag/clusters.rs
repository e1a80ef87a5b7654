//! The mutations that keep instructions together: `BaseMemOpClusterMutation`, and `AMDGPUMacroFusion.cpp`.

use super::{Edge, ScheduleDag, dense_map_groups};
use crate::analysis::overlap::Address;
use crate::analysis::pointers::Pointers;
use crate::passes::instr_info::have_same_base;
use crate::passes::scheduler::function_info::FunctionInfo;
use crate::passes::scheduler::reason::{Dependence, Side};
use crate::target::{Generation, Role, op};

/// From this product of accesses and nodes on, LLVM does not search the graph for paths between accesses.
const FAST_CLUSTER_THRESHOLD: usize = 1_001_000;

type MemOp = (usize, Address);

/// A cluster as far as one of its members.
#[derive(Clone, Copy)]
struct Cluster {
    id: u32,
    length: u32,
    bytes: u32,
}

impl<'a> ScheduleDag<'a> {
    pub(super) fn cluster_mem_ops(&mut self, info: &FunctionInfo, pointers: &Pointers<'a>) {
        self.cluster(info, pointers, true);
        if info.subtarget.generation() >= Generation::Gfx11 {
            self.cluster(info, pointers, false);
        }
    }

    fn cluster(&mut self, info: &FunctionInfo, pointers: &Pointers<'a>, loads: bool) {
        let all = self.nodes[..self.exit].iter().map(|node| &node.access).enumerate();
        let wanted = all.filter(|(_, access)| if loads { access.loads } else { access.stores });
        let accesses: Vec<MemOp> =
            wanted.filter_map(|(node, access)| Some((node, access.address.as_deref()?.clone()))).collect();
        if accesses.len() < 2 {
            return;
        }
        if accesses.len().saturating_mul(self.exit) < FAST_CLUSTER_THRESHOLD {
            return self.cluster_neighbours(info, pointers, accesses, loads, false);
        }
        // Accesses that are ordered after the same instruction are taken to be independent of each other.
        let orders = |edge: &Edge| {
            !edge.kind.is_data() && !edge.kind.is_artificial() && (loads || self.nodes[edge.from].access.stores)
        };
        let keyed = accesses.into_iter().map(|access| {
            let chain_pred = self.preds(access.0).find(orders).map_or(self.exit, |edge| edge.from);
            (chain_pred as u32, access)
        });
        for group in dense_map_groups(keyed) {
            self.cluster_neighbours(info, pointers, group, loads, true);
        }
    }

    /// Sorts by address, and tries to join each access to the next free one that does not depend on it.
    fn cluster_neighbours(
        &mut self,
        info: &FunctionInfo,
        pointers: &Pointers<'a>,
        mut accesses: Vec<MemOp>,
        loads: bool,
        independent: bool,
    ) {
        accesses.sort_by(|(_, one), (_, other)| {
            let bases = one.bases.iter().map(|base| base.rank()).cmp(other.bases.iter().map(|base| base.rank()));
            bases.then(one.offset.cmp(&other.offset))
        });
        // For each access, the cluster that it has joined as the successor of an earlier access.
        let mut joined: Vec<Option<Cluster>> = vec![None; accesses.len()];
        for (at, &(one, ref address)) in accesses.iter().enumerate() {
            let is_free = |&next: &usize| {
                let other = accesses[next].0;
                joined[next].is_none() && (independent || !self.reaches(one, other) && !self.reaches(other, one))
            };
            let Some(next) = (at + 1..accesses.len()).find(is_free) else { continue };
            let alone = Cluster { id: cluster_number(one, loads), length: 1, bytes: address.bytes };
            let Cluster { id, length, bytes } = joined[at].unwrap_or(alone);
            let (other, ref other_address) = accesses[next];
            let (length, bytes) = (length + 1, bytes + other_address.bytes);
            let fits = (bytes / length).div_ceil(4) * length <= info.cluster_dwords;
            let (first, second) = (one.min(other), one.max(other));
            let based = |node: usize, address: &Address| (self.nodes[node].inst, address.bases.first().copied());
            if !fits
                || !have_same_base(pointers, based(one, address), based(other, other_address))
                || !self.try_add_edge(first, second, Dependence::Cluster)
            {
                continue;
            }
            // Nothing should come between them: not what uses the first load, nor what feeds the second store.
            if loads {
                self.copy_edges(first, second, Side::Top);
            } else {
                self.copy_edges(second, first, Side::Bottom);
            }
            joined[next] = Some(Cluster { id, length, bytes });
            (self.clusters[one], self.clusters[other]) = (Some(id), Some(id));
        }
    }

    /// Puts the definition of a carry or a select mask just before its use. The mask is then likely to get `$vcc`,
    /// which allows a shorter encoding.
    pub(super) fn fuse_macro_ops(&mut self) {
        for second in 0..self.exit {
            let inst = self.nodes[second].inst;
            if !matches!(
                inst.opcode,
                op::V_ADDC_U32_e64 | op::V_SUBB_U32_e64 | op::V_SUBBREV_U32_e64 | op::V_CNDMASK_B32_e64
            ) {
                continue;
            }
            let Some(mask) = inst.reg(Role::Src2).map(|mask| mask.reg) else { continue };

            for first in self.strong_neighbours(second, Side::Bottom) {
                let is_taken = self.clusters[first].is_some();
                if !is_taken && self.nodes[first].inst.defines_reg(mask) && self.fuse(first, second) {
                    break;
                }
            }
        }
    }

    /// `fuseInstructionPair`: makes a cluster of two nodes, and keeps what they read and feed from coming between them.
    pub(super) fn fuse(&mut self, first: usize, second: usize) -> bool {
        if !self.try_add_edge(first, second, Dependence::Cluster) {
            return false;
        }
        let cluster = Some(cluster_number(second, true));
        (self.clusters[first], self.clusters[second]) = (cluster, cluster);
        for edge in self.links[second].preds.iter().filter_map(|link| link.position()) {
            if self.edges[edge].from == first {
                self.edges[edge].latency = 0;
            }
        }
        for user in self.strong_neighbours(first, Side::Top) {
            if user != self.exit {
                self.try_add_edge(second, user, Dependence::Artificial);
            }
        }
        for input in self.strong_neighbours(second, Side::Bottom) {
            self.try_add_edge(input, first, Dependence::Artificial);
        }
        true
    }

    /// The far ends of the edges that are neither weak nor anti or output dependences.
    fn strong_neighbours(&self, node: usize, side: Side) -> Vec<usize> {
        let is_strong =
            |edge: &Edge| !matches!(edge.kind, Dependence::Cluster | Dependence::Anti(_) | Dependence::Output(_));
        self.edges_from(node, side).filter(is_strong).map(|edge| side.far_end(&edge)).collect()
    }
}

/// A unique number for a cluster. A node starts at most two clusters: one of stores, and one of another kind.
fn cluster_number(node: usize, is_other: bool) -> u32 {
    2 * node as u32 + u32::from(is_other)
}
