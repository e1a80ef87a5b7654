//! Puts a block's nodes in order, from the last one up.
//!
//! Of the nodes whose users are all placed, the one that is latest in the IR goes next. Ties go to the one that needs
//! the fewest registers, then to the one whose user was placed last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dag::{Dag, Id, Op};

#[derive(Clone, Default)]
struct Unit {
    /// The nodes that it reads, and then those that it only follows.
    before: Vec<Id>,
    operands: usize,
    unplaced_users: u32,
    /// How many registers computing it takes, by Sethi and Ullman.
    need: u32,
    /// The longest chain of nodes that leads to it.
    depth: u32,
    /// When the last of its readers was placed, and when the last node that waits for it was.
    read_at: u32,
    ready_at: u32,
}

pub fn order(dag: &Dag, end: Id) -> Vec<Id> {
    let (nodes, uses) = dag.live(end);
    let mut units = vec![Unit::default(); dag.nodes.len()];
    for &id in &nodes {
        let mut unit = Unit::default();
        for &arg in dag[id].args.iter().filter(|&&arg| !matches!(dag[arg].op, Op::Fixed(_))) {
            if !unit.before.contains(&arg) {
                unit.before.push(arg);
            }
        }
        let needs = || unit.before.iter().map(|arg| units[arg.0].need);
        let most = needs().max().unwrap_or(1);
        unit.need = most + (needs().filter(|&need| need == most).count() as u32).saturating_sub(1);
        unit.operands = unit.before.len();
        unit.before.extend(&dag[id].after);
        unit.depth = unit.before.iter().map(|before| units[before.0].depth + 1).max().unwrap_or(0);
        unit.before.iter().for_each(|before| units[before.0].unplaced_users += 1);
        units[id.0] = unit;
    }
    let mut queue = BinaryHeap::new();
    let (mut placed, mut queued) = (Vec::new(), 0);
    let mut next = Some(end);
    while let Some(id) = next {
        placed.push(id);
        let now = placed.len() as u32;
        // A copy to another block's register costs nothing, so its operand counts as read just after it.
        let read_at = if matches!(dag[id].op, Op::Write(_)) { 1 } else { now };
        for (index, before) in std::mem::take(&mut units[id.0].before).into_iter().enumerate() {
            let is_read = index < units[id.0].operands;
            let unit = &mut units[before.0];
            unit.read_at = unit.read_at.max(if is_read { read_at } else { 0 });
            unit.ready_at = now;
            unit.unplaced_users -= 1;
            if unit.unplaced_users > 0 {
                continue;
            }
            let need = match dag[before].op {
                Op::Write(_) => 0,
                _ if unit.operands == 0 && uses[before.0] > 0 => 0,
                _ if unit.operands > 0 && uses[before.0] == 0 => u32::MAX,
                _ => unit.need,
            };
            // Constants have the order 0, and go as soon as they can.
            let order = dag[before].order.wrapping_sub(1);
            let ties = (Reverse(unit.operands), Reverse(unit.ready_at), unit.depth, Reverse(queued));
            queue.push((order, Reverse(need), unit.read_at, ties, before.0));
            queued += 1;
        }
        next = queue.pop().map(|entry| Id(entry.4));
    }
    placed.reverse();
    placed
}
