//! The order of a region's items while it is being scheduled, debug instructions included.
//!
//! A pick is moved next to the nodes placed at its end, if it is elsewhere. Debug instructions are stepped over, so
//! they stay wherever that leaves them. In the end each debug value goes back to the item that it followed.

use super::reason::{Reason, Side};
use super::region::{Item, Region};
use crate::ir::{Editor, Function, Inst};
use crate::target::op;

/// A circular linked list of a region's items, indexed by their old positions. The last index is the sentinel.
struct List {
    next: Vec<usize>,
    prev: Vec<usize>,
}

pub struct InstOrder {
    items: List,
    /// The same without the debug instructions, which pile up between the two ends.
    nodes: List,
    /// The position of each node of the graph.
    positions: Vec<usize>,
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

impl List {
    fn new(positions: impl Iterator<Item = usize>, end: usize) -> Self {
        let mut list = Self { next: (0..=end).collect(), prev: (0..=end).collect() };
        positions.for_each(|at| list.put_before(at, end));
        list
    }

    fn end(&self) -> usize {
        self.next.len() - 1
    }

    fn put_after(&mut self, at: usize, leader: usize) {
        self.put_before(at, self.next[leader]);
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
}

impl InstOrder {
    pub fn new(region: &Region) -> Self {
        let end = region.items.len();
        let positions: Vec<_> = (0..end).filter(|&at| region.items[at].is_scheduled).collect();
        let nodes = List::new(positions.iter().copied(), end);
        Self { items: List::new(0..end, end), top: nodes.next[end], bottom: end, nodes, positions, moved: Vec::new() }
    }

    /// Tells whether the node had to be moved.
    pub fn place(&mut self, node: usize, side: Side) -> bool {
        let at = self.positions[node];
        let (edge, is_there) = match side {
            Side::Top => (self.top, at == self.top),
            Side::Bottom => (self.bottom, at == self.nodes.prev[self.bottom]),
        };
        if at == self.top {
            self.top = self.nodes.next[at];
        }
        if !is_there {
            self.items.put_before(at, edge);
            self.nodes.put_before(at, edge);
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
        for list in [&mut self.items, &mut self.nodes] {
            match side {
                Side::Top => list.put_before(at, pick),
                Side::Bottom => list.put_after(at, pick),
            }
        }
        self.moved.push((at, side == Side::Bottom));
    }

    /// Goes back to the old order of the nodes. As in LLVM, that leaves labels at the end.
    pub fn revert(&mut self) {
        let mut last = self.nodes.end();
        for &at in &self.positions {
            if self.nodes.next[last] != at {
                self.moved.push((at, true));
            }
            self.items.put_after(at, last);
            self.nodes.put_after(at, last);
            last = at;
        }
    }

    /// Puts the debug values back, and gives the items in their present order.
    pub fn items(&mut self, function: &Function, region: &Region) -> Vec<Item> {
        let list = &mut self.items;
        for (at, _) in region.items.iter().enumerate().filter(|(_, item)| is_anchored(&function[item.id])) {
            list.put_after(at, at.checked_sub(1).unwrap_or(list.end()));
        }
        let order = std::iter::successors(Some(list.next[list.end()]), |&at| Some(list.next[at]));
        order.map_while(|at| region.items.get(at).cloned()).collect()
    }
}
