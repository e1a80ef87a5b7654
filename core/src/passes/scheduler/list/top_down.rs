//! List scheduling after register allocation, from the top only: `ScheduleDAGMI::schedule` and `PostGenericScheduler`.

use super::boundary::{ISSUE, SchedBoundary};
use crate::hazards::Recognizer;
use crate::ir::InstId;
use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::order::InstOrder;
use crate::passes::scheduler::reason::{Comparison, Heuristic, Issue, Side};
use crate::passes::scheduler::region::Region;
use crate::passes::scheduler::report::{self, first_listed};
use crate::target::Model;

/// In order of priority.
const HEURISTICS: [Heuristic; 6] = [
    Heuristic::Stall,
    Heuristic::Cluster,
    Heuristic::ResourceReduce,
    Heuristic::DepthReduce,
    Heuristic::PathReduce,
    Heuristic::NodeOrder,
];

/// Also gives, if explanations are wanted, each instruction's pick, in order.
pub fn schedule(
    dag: &ScheduleDag,
    region: &Region,
    model: Option<&'static Model>,
    hazards: Recognizer,
    explain: bool,
) -> (InstOrder, Vec<(InstId, Issue)>) {
    let (depths, heights) = dag.depths_and_heights();
    let mut zone = SchedBoundary::new(dag, model, Side::Top, &depths, &heights).with_hazards(hazards);
    (0..dag.exit).for_each(|node| zone.release_if_root(dag, node));

    let (mut order, mut issues) = (InstOrder::new(region), Vec::new());
    let mut constraints = if explain { report::constraints(dag) } else { Vec::new() };
    for number in 1..=dag.exit as u32 {
        let earliest = zone.cycle;
        zone.refresh(dag);
        let Some(node) = zone.available.iter().copied().min_by_key(|&node| costs(dag, &zone, node)) else { break };
        let issue = explain.then(|| describe(dag, &zone, model, node, number));
        order.place(node, Side::Top);
        zone.remove(node);
        let cycle = zone.bump_node(dag, node);
        zone.release_after(dag, node, |next| next == dag.exit);
        if let Some(issue) = issue {
            let constraints = std::mem::take(&mut constraints[node]);
            issues.push((dag.nodes[node].id, Issue { cycle, stall: cycle - earliest, constraints, ..issue }));
        }
    }
    (order, issues)
}

/// The unit that holds up the schedule so far, if one does.
fn overloaded_unit(zone: &SchedBoundary) -> Option<usize> {
    (zone.is_resource_limited && zone.critical_unit != ISSUE).then_some(zone.critical_unit)
}

/// Under each of [`HEURISTICS`].
fn costs(dag: &ScheduleDag, zone: &SchedBoundary, node: usize) -> [i64; HEURISTICS.len()] {
    HEURISTICS.map(|heuristic| match heuristic {
        Heuristic::ResourceReduce => dag.nodes[node].cycles_on(overloaded_unit(zone)).into(),
        _ => zone.cost(dag, heuristic, node),
    })
}

/// What a pick was chosen from. The cycle and the constraints are filled in once it has issued.
fn describe(dag: &ScheduleDag, zone: &SchedBoundary, model: Option<&Model>, node: usize, number: u32) -> Issue {
    let others = zone.available.iter().filter(|&&other| other != node);
    let rivals = first_listed(others.map(|&rival| (costs(dag, zone, rival), rival)));
    let own = costs(dag, zone, node);
    let compare = |&(other, rival): &([i64; HEURISTICS.len()], usize)| {
        let deciding = (0..own.len()).find(|&at| own[at] != other[at]);
        Comparison {
            rival: dag.nodes[rival].id,
            rival_side: Side::Top,
            heuristic: deciding.map(|at| HEURISTICS[at]),
            costs: deciding.map_or([0; 2], |at| [own[at], other[at]]),
            excess: [None; 2],
            unit: model.zip(overloaded_unit(zone)).map(|(model, unit)| model.units[unit].name),
        }
    };
    let held = first_listed(zone.pending.iter().map(|&other| (other, ())));
    Issue {
        number,
        rivals: rivals.iter().map(compare).collect(),
        ready: zone.available.len(),
        pending: zone.pending.len(),
        held: held.iter().map(|&(other, ())| (dag.nodes[other].id, zone.hold(dag, other))).collect(),
        dual_partner: dag.dual_partner(node).map(|partner| dag.nodes[partner].id),
        ..Issue::default()
    }
}
