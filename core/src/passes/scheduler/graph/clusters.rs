//! Edges that keep instructions together: accesses to neighbouring memory, and a condition with its use.

use rustc_hash::FxHashMap;

use super::{Edge, Graph, hash_order};
use crate::analysis::overlap::Address;
use crate::analysis::pointers::{Pointers, Value};
use crate::ir::{Reg, RegOperand};
use crate::passes::scheduler::reason::{Dependence, Side};
use crate::passes::scheduler::setting::Setting;
use crate::sort::Sorted;
use crate::target::{Generation, Role, op};

/// From this product of accesses and nodes on, LLVM does not search the graph for paths between accesses.
const LARGE: usize = 1_001_000;

type Access = (usize, Address);

impl<'a> Graph<'a> {
    pub(super) fn cluster_accesses(&mut self, setting: &Setting, pointers: &Pointers<'a>) {
        self.cluster(setting, pointers, true);
        if setting.subtarget.generation() >= Generation::Gfx11 {
            self.cluster(setting, pointers, false);
        }
    }

    fn cluster(&mut self, setting: &Setting, pointers: &Pointers<'a>, loads: bool) {
        let all = self.nodes[..self.exit].iter().map(|node| &node.access).enumerate();
        let wanted = all.filter(|(_, access)| if loads { access.loads } else { access.stores });
        let accesses: Vec<Access> = wanted.filter_map(|(node, access)| Some((node, access.address.clone()?))).collect();
        if accesses.len() < 2 {
            return;
        }
        if accesses.len().saturating_mul(self.exit) < LARGE {
            return self.cluster_neighbours(setting, pointers, accesses, loads, false);
        }
        // Accesses that are ordered after the same instruction are taken to be independent of each other.
        let orders = |edge: &Edge| {
            !edge.kind.is_data() && !edge.kind.is_artificial() && (loads || self.nodes[edge.from].access.stores)
        };
        let mut groups: FxHashMap<u32, Vec<Access>> = FxHashMap::default();
        let mut keys = Vec::new();
        for access in accesses {
            let key = self.above(access.0).find(orders).map_or(self.exit, |edge| edge.from) as u32;
            let group = groups.entry(key).or_default();
            keys.extend(group.is_empty().then_some(key));
            group.push(access);
        }
        for group in hash_order(keys.into_iter()).iter().filter_map(|key| groups.remove(key)) {
            self.cluster_neighbours(setting, pointers, group, loads, true);
        }
    }

    /// Sorts by address, and tries to join each access to the next free one that does not depend on it.
    fn cluster_neighbours(
        &mut self,
        setting: &Setting,
        pointers: &Pointers<'a>,
        mut accesses: Vec<Access>,
        loads: bool,
        independent: bool,
    ) {
        accesses.order_by(|(_, one), (_, other)| {
            let bases = one.bases.iter().map(|base| base.rank()).cmp(other.bases.iter().map(|base| base.rank()));
            bases.then(one.offset.cmp(&other.offset))
        });
        // For an access that has been joined to an earlier one: the cluster, its length so far, and its bytes.
        let mut joined: Vec<Option<(u32, u32, u32)>> = vec![None; accesses.len()];
        for (at, &(one, ref address)) in accesses.iter().enumerate() {
            let is_free = |&next: &usize| {
                let other = accesses[next].0;
                joined[next].is_none() && (independent || !self.reaches(one, other) && !self.reaches(other, one))
            };
            let Some(next) = (at + 1..accesses.len()).find(is_free) else { continue };
            let (cluster, length, bytes) = joined[at].unwrap_or((cluster_number(one, loads), 1, address.bytes));
            let (other, length, bytes) = (accesses[next].0, length + 1, bytes + accesses[next].1.bytes);
            let fits = (bytes / length).div_ceil(4) * length <= setting.cluster_dwords;
            let (first, second) = (one.min(other), one.max(other));
            if !fits
                || !self.share_base(pointers, &accesses[at], &accesses[next])
                || !self.constrain(first, second, Dependence::Cluster)
            {
                continue;
            }
            // Nothing should come between them: not what uses the first load, nor what feeds the second store.
            if loads {
                self.share_edges(first, second, Side::Top);
            } else {
                self.share_edges(second, first, Side::Bottom);
            }
            joined[next] = Some((cluster, length, bytes));
            (self.clusters[one], self.clusters[other]) = (Some(cluster), Some(cluster));
        }
    }

    fn share_base(&self, pointers: &Pointers<'a>, (one, a): &Access, (other, b): &Access) -> bool {
        let object = |node: usize| match &self.nodes[node].inst.memory[..] {
            [memory] => {
                let value = Value::of(memory.pointer.as_ref()?)?;
                Some((memory.address_space, pointers.underlying_object(value)?))
            }
            _ => None,
        };
        match (a.bases.first(), b.bases.first()) {
            (Some(a), Some(b)) => a == b || object(*one).is_some_and(|found| Some(found) == object(*other)),
            (a, b) => a == b,
        }
    }

    /// Puts the definition of a carry or a select mask just before its use. The mask is then likely to get `$vcc`,
    /// which allows a shorter encoding.
    pub(super) fn fuse_conditions(&mut self) {
        for second in 0..self.exit {
            let inst = self.nodes[second].inst;
            if !matches!(
                inst.opcode,
                op::V_ADDC_U32_e64 | op::V_SUBB_U32_e64 | op::V_SUBBREV_U32_e64 | op::V_CNDMASK_B32_e64
            ) {
                continue;
            }
            let Some(mask) = inst.reg(Role::Src2).map(|mask| mask.reg) else { continue };
            let is_mask = |def: &RegOperand| match (def.reg, mask) {
                (Reg::Phys(whole), Reg::Phys(part)) => whole.contains(part),
                (reg, mask) => reg == mask,
            };
            let inputs: Vec<_> = self.above(second).filter(binds).map(|edge| edge.from).collect();
            for &first in &inputs {
                let is_taken = self.clusters[first].is_some();
                if !is_taken && self.nodes[first].inst.defs().any(is_mask) && self.fuse(first, second, &inputs) {
                    break;
                }
            }
        }
    }

    fn fuse(&mut self, first: usize, second: usize, inputs: &[usize]) -> bool {
        if !self.constrain(first, second, Dependence::Cluster) {
            return false;
        }
        let cluster = Some(cluster_number(second, true));
        (self.clusters[first], self.clusters[second]) = (cluster, cluster);
        for edge in self.between(first, second).collect::<Vec<_>>() {
            self.edges[edge].latency = 0;
        }
        let users: Vec<_> = self.below(first).filter(binds).map(|edge| edge.to).filter(|&to| to != self.exit).collect();
        for user in users {
            self.constrain(second, user, Dependence::Together);
        }
        for &input in inputs {
            self.constrain(input, first, Dependence::Together);
        }
        true
    }
}

/// A number that no other cluster has: a node starts at most one of stores, and one of anything else.
fn cluster_number(node: usize, is_other: bool) -> u32 {
    2 * node as u32 + u32::from(is_other)
}

/// Whether an edge is more than a wish, and more than the reuse of a register.
fn binds(edge: &Edge) -> bool {
    !matches!(edge.kind, Dependence::Cluster | Dependence::Anti(_) | Dependence::Output(_))
}
