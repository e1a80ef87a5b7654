//! What the scheduling directives of a region came to, for the explanations.

use std::sync::Arc;

use thin_vec::ThinVec;

use super::dag::{SchedGroupMask, ScheduleDag};
use super::reason::Dependence;
use crate::ir::InstId;
use crate::target::op;

#[derive(Clone, Debug)]
pub struct Group {
    /// The `SCHED_GROUP_BARRIER` or `IGLP_OPT` that asks for it.
    pub directive: InstId,
    pub mask: SchedGroupMask,
    pub size: usize,
    pub sync_id: u32,
    /// Its place among the groups with that sync id, from 1, and their count.
    pub number: usize,
    pub of: usize,
    pub members: Vec<InstId>,
    /// For a `SCHED_GROUP_BARRIER` that is not filled: the instructions of its kind above it that other groups took.
    pub taken: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// Of a directive, the groups that it asks for. Of any other instruction, those that it is in.
    pub groups: ThinVec<Arc<Group>>,
    /// It is in a group, and only the order of groups puts it before or after some other member.
    pub is_forced: bool,
}

/// By node.
pub fn steering(dag: &ScheduleDag) -> Vec<Steering> {
    let mut all = vec![Steering::default(); dag.exit];
    if dag.pipelines.is_empty() {
        return all;
    }
    for groups in &dag.pipelines {
        for (number, group) in (1..).zip(groups) {
            let directive = &dag.nodes[group.directive];
            let is_unfilled = directive.inst.opcode == op::SCHED_GROUP_BARRIER && group.members.len() < group.size;
            let is_taken = |node: &usize| !group.members.contains(node) && group.could_take(dag, *node);
            let shared = Arc::new(Group {
                directive: directive.id,
                mask: group.mask,
                size: group.size,
                sync_id: group.sync_id,
                number,
                of: groups.len(),
                members: group.members.iter().map(|&member| dag.nodes[member].id).collect(),
                taken: if is_unfilled { (0..dag.exit).filter(is_taken).count() } else { 0 },
            });
            group.members.iter().chain([&group.directive]).for_each(|&node| all[node].groups.push(shared.clone()));
        }
    }
    let mut is_member = vec![false; dag.exit + 1];
    dag.pipelines.iter().flatten().flat_map(|group| &group.members).for_each(|&member| is_member[member] = true);
    for edge in (0..dag.exit).flat_map(|node| dag.succs(node)) {
        if edge.kind == Dependence::Directive && is_member[edge.from] && is_member[edge.to] {
            (all[edge.from].is_forced, all[edge.to].is_forced) = (true, true);
        }
    }
    all
}
