//! The order of a region's items while it is being scheduled, debug instructions included.
//!
//! A pick is moved next to the nodes placed at its end, if it is elsewhere. Debug instructions are stepped over, so
//! they stay wherever that leaves them. In the end each debug value goes back to the item that it followed.

use super::reason::{Reason, Side};
use super::region::{Item, Region};
use crate::ir::{Editor, Function, Inst};
use crate::target::op;

/// A circular linked list of the region's items, indexed by their old positions. The last index is the sentinel.
pub struct InstOrder {
    next: Vec<usize>,
    prev: Vec<usize>,
    /// The position of each node of the graph, and whether each position has one.
    positions: Vec<usize>,
    is_node: Vec<bool>,
    /// The first node that is not placed, and the first that is placed at the bottom.
    top: usize,
    bottom: usize,
    /// The positions of the items that have been moved, each with whether that was upwards.
    pub moved: Vec<(usize, bool)>,
}

/// Whether a debug instruction travels with the one before it.
pub fn is_anchored(inst: &Inst) -> bool {
    matches!(inst.opcode, op::DBG_VALUE | op::DBG_VALUE_LIST | op::DBG_PHI)
}

/// Gives the function a region's new order.
pub fn apply(editor: &mut Editor<Reason>, old: &[Item], new: &[Item]) {
    if !old.iter().map(|item| item.id).eq(new.iter().map(|item| item.id)) {
        let [old, new] =
            [old, new].map(|items| items.iter().flat_map(|item| editor.bundle(item.id)).collect::<Vec<_>>());
        editor.reorder(&old, &new, |_| Reason::Reordered);
    }
}

impl InstOrder {
    pub fn new(region: &Region) -> Self {
        let end = region.items.len();
        let is_node: Vec<_> = region.items.iter().map(|item| item.is_scheduled).chain([true]).collect();
        let positions: Vec<_> = (0..end).filter(|&at| is_node[at]).collect();
        Self {
            next: (1..=end).chain([0]).collect(),
            prev: [end].into_iter().chain(0..end).collect(),
            top: positions.first().copied().unwrap_or(end),
            bottom: end,
            positions,
            is_node,
            moved: Vec::new(),
        }
    }

    fn end(&self) -> usize {
        self.next.len() - 1
    }

    /// The nearest node along `links`, past any debug instructions.
    fn node_beside(&self, links: &[usize], at: usize) -> usize {
        let mut at = links[at];
        while !self.is_node[at] {
            at = links[at];
        }
        at
    }

    fn put_before(&mut self, at: usize, follower: usize) {
        if at == follower {
            return;
        }
        let (prev, next) = (self.prev[at], self.next[at]);
        (self.next[prev], self.prev[next]) = (next, prev);
        let prev = self.prev[follower];
        (self.next[prev], self.prev[at], self.next[at], self.prev[follower]) = (at, prev, follower, at);
    }

    /// Tells whether the node had to be moved.
    pub fn place(&mut self, node: usize, side: Side) -> bool {
        let at = self.positions[node];
        let (edge, is_there) = match side {
            Side::Top => (self.top, at == self.top),
            Side::Bottom => (self.bottom, at == self.node_beside(&self.prev, self.bottom)),
        };
        if at == self.top {
            self.top = self.node_beside(&self.next, at);
        }
        if !is_there {
            self.put_before(at, edge);
            self.moved.push((at, side == Side::Top));
        }
        if side == Side::Bottom {
            self.bottom = at;
        }
        !is_there
    }

    /// Moves a node that was placed earlier at this end next to the latest pick.
    pub fn move_beside(&mut self, node: usize, pick: usize, side: Side) {
        let (at, pick) = (self.positions[node], self.positions[pick]);
        self.put_before(at, if side == Side::Top { pick } else { self.next[pick] });
        self.moved.push((at, side == Side::Bottom));
    }

    /// Goes back to the old order of the nodes. As in LLVM, that leaves labels at the end.
    pub fn revert(&mut self) {
        let (mut last, nodes) = (self.end(), std::mem::take(&mut self.positions));
        for at in nodes {
            if self.node_beside(&self.next, last) != at {
                self.moved.push((at, true));
            }
            self.put_before(at, self.next[last]);
            last = at;
        }
    }

    /// Puts the debug values back, and gives the items in their present order.
    pub fn items(&mut self, function: &Function, region: &Region) -> Vec<Item> {
        for (at, _) in region.items.iter().enumerate().filter(|(_, item)| is_anchored(&function[item.id])) {
            self.put_before(at, self.next[at.checked_sub(1).unwrap_or(self.end())]);
        }
        let order = std::iter::successors(Some(self.next[self.end()]), |&at| Some(self.next[at]));
        order.map_while(|at| region.items.get(at).cloned()).collect()
    }
}
