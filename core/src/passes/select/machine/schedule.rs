//! Puts a block's nodes in order, from the last one up, as the `source` scheduler of `ScheduleDAGRRList.cpp` does.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dag::{Dag, Id, Op};

/// Of the nodes whose users are all placed, the greatest goes next. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    ir_order: u32,
    registers: Reverse<u32>,
    read_at: u32,
    operands: Reverse<usize>,
    ready_at: Reverse<u32>,
    depth: u32,
    queued: Reverse<u32>,
    node: usize,
}

#[derive(Clone, Default)]
struct SUnit {
    /// The nodes that it reads, and then those that it only follows.
    preds: Vec<Id>,
    operands: usize,
    unplaced_users: u32,
    /// Its Sethi-Ullman number: how many registers computing it takes.
    need: u32,
    /// The longest chain of nodes that leads to it.
    depth: u32,
    /// When the last of its readers was placed, and when the last node that waits for it was.
    read_at: u32,
    ready_at: u32,
}

pub fn order(dag: &Dag, end: Id) -> Vec<Id> {
    let (nodes, uses) = dag.live(end);
    let mut units = vec![SUnit::default(); dag.nodes.len()];
    for &id in &nodes {
        let mut unit = SUnit::default();
        for &arg in dag[id].args.iter().filter(|&&arg| !matches!(dag[arg].op, Op::Fixed(_))) {
            if !unit.preds.contains(&arg) {
                unit.preds.push(arg);
            }
        }
        let needs = || unit.preds.iter().map(|arg| units[arg.0].need);
        let most = needs().max().unwrap_or(1);
        unit.need = most + (needs().filter(|&need| need == most).count() as u32).saturating_sub(1);
        unit.operands = unit.preds.len();
        unit.preds.extend(&dag[id].chain);
        unit.depth = unit.preds.iter().map(|pred| units[pred.0].depth + 1).max().unwrap_or(0);
        unit.preds.iter().for_each(|pred| units[pred.0].unplaced_users += 1);
        units[id.0] = unit;
    }
    let mut queue = BinaryHeap::new();
    let (mut placed, mut queued) = (Vec::new(), 0);
    let mut next = Some(end);
    while let Some(id) = next {
        placed.push(id);
        let now = placed.len() as u32;
        // A copy to another block's register costs nothing, so its operand counts as read just after it.
        let read_at = if matches!(dag[id].op, Op::CopyToReg(_)) { 1 } else { now };
        for (index, pred) in std::mem::take(&mut units[id.0].preds).into_iter().enumerate() {
            let is_read = index < units[id.0].operands;
            let unit = &mut units[pred.0];
            unit.read_at = unit.read_at.max(if is_read { read_at } else { 0 });
            unit.ready_at = now;
            unit.unplaced_users -= 1;
            if unit.unplaced_users > 0 {
                continue;
            }
            // Copies and leaves stay next to their users, and a node with no result next to its operands.
            let need = match dag[pred].op {
                Op::CopyToReg(_) => 0,
                _ if unit.operands == 0 && uses[pred.0] > 0 => 0,
                _ if unit.operands > 0 && uses[pred.0] == 0 => u32::MAX,
                _ => unit.need,
            };
            queue.push(Priority {
                // Constants have the order 0, and go as soon as they can.
                ir_order: dag[pred].order.checked_sub(1).unwrap_or(u32::MAX),
                registers: Reverse(need),
                read_at: unit.read_at,
                operands: Reverse(unit.operands),
                ready_at: Reverse(unit.ready_at),
                depth: unit.depth,
                queued: Reverse(queued),
                node: pred.0,
            });
            queued += 1;
        }
        next = queue.pop().map(|best| Id(best.node));
    }
    placed.reverse();
    placed
}
