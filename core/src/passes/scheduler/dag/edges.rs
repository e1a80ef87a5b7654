//! The edges of the graph, and the search for paths that keeps it free of cycles.

use smallvec::SmallVec;

use super::ScheduleDag;
use crate::passes::scheduler::reason::{Dependence, Side};

/// LLVM's `SDep`.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: Dependence,
    pub latency: u32,
}

/// One end of an edge: its position in [`ScheduleDag::edges`]. Directives join nearly every two nodes, and a store
/// hundreds of accesses. Those edges have no record there: the link holds their form, and the node at the other end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link(u32);

/// The kind and the latency of an edge that has no record. No mutation changes them.
#[derive(Clone, Copy)]
enum Form {
    Directive = 1,
    Memory,
    /// From a store to a load, which waits a cycle.
    StoreToLoad,
}

impl Link {
    /// The bits above these hold the [`Form`], or 0.
    const INDEX_BITS: u32 = 30;

    fn unrecorded(form: Form, far_end: usize) -> Self {
        Self((form as u32) << Self::INDEX_BITS | far_end as u32)
    }

    fn form(self) -> Option<Form> {
        [None, Some(Form::Directive), Some(Form::Memory), Some(Form::StoreToLoad)]
            [(self.0 >> Self::INDEX_BITS) as usize]
    }

    fn index(self) -> usize {
        (self.0 & ((1 << Self::INDEX_BITS) - 1)) as usize
    }

    pub fn position(self) -> Option<usize> {
        self.form().is_none().then(|| self.index())
    }
}

#[derive(Default)]
pub(super) struct Links {
    pub preds: SmallVec<[Link; 4]>,
    succs: SmallVec<[Link; 4]>,
}

impl Links {
    fn on(&self, side: Side) -> &[Link] {
        if side == Side::Top { &self.succs } else { &self.preds }
    }
}

impl ScheduleDag<'_> {
    /// A node's successor edges when scheduling from the top, and its predecessor edges from the bottom.
    pub fn edges_from(&self, node: usize, side: Side) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.links[node].on(side).iter().map(move |&link| self.edge(node, side, link))
    }

    /// `link` is one of `node`'s.
    fn edge(&self, node: usize, side: Side, link: Link) -> Edge {
        let (kind, latency) = match link.form() {
            None => return self.edges[link.index()],
            Some(Form::Directive) => (Dependence::Directive, 0),
            Some(Form::Memory) => (Dependence::Memory, 0),
            Some(Form::StoreToLoad) => (Dependence::Memory, 1),
        };
        let (from, to) = side.ends(node, link.index());
        Edge { from, to, kind, latency }
    }

    pub fn preds(&self, node: usize) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.edges_from(node, Side::Bottom)
    }

    pub fn succs(&self, node: usize) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.edges_from(node, Side::Top)
    }

    /// The far ends of [`Self::edges_from`].
    pub(super) fn neighbours(&self, node: usize, side: Side) -> impl Iterator<Item = usize> {
        self.edges_from(node, side).map(move |edge| side.far_end(&edge))
    }

    pub fn has_cluster_edges(&self) -> bool {
        self.edges.iter().any(|edge| edge.kind == Dependence::Cluster)
    }

    /// The edges that join two nodes.
    pub(super) fn between(&self, from: usize, to: usize) -> impl Iterator<Item = Edge> {
        let has_fewer_succs = self.links[from].succs.len() < self.links[to].preds.len();
        let (node, side) = if has_fewer_succs { (from, Side::Top) } else { (to, Side::Bottom) };
        self.edges_from(node, side).filter(move |edge| (edge.from, edge.to) == (from, to))
    }

    pub(super) fn push(&mut self, edge: Edge) {
        let link = Link(self.edges.len() as u32);
        self.links[edge.from].succs.push(link);
        self.links[edge.to].preds.push(link);
        self.edges.push(edge);
    }

    fn push_unrecorded(&mut self, from: usize, to: usize, form: Form) {
        // These links are most of a large graph, so their lists grow by a quarter, and do not double.
        let push = |links: &mut SmallVec<_>, link| {
            if links.len() == links.capacity() {
                links.reserve_exact(links.len() / 4 + 4);
            }
            links.push(link);
        };
        push(&mut self.links[from].succs, Link::unrecorded(form, to));
        push(&mut self.links[to].preds, Link::unrecorded(form, from));
    }

    pub(super) fn push_directive_edge(&mut self, from: usize, to: usize) {
        self.push_unrecorded(from, to, Form::Directive);
    }

    /// The link of such an edge, during the walk up the region, where the edges from one node are all added together.
    fn just_added(&self, from: usize, to: usize, kind: Dependence) -> Option<Link> {
        let recent = self.links[to].preds.iter().rev().map(|&link| (link, self.edge(to, Side::Bottom, link)));
        recent.take_while(|(_, edge)| edge.from == from).find(|(_, edge)| edge.kind == kind).map(|(link, _)| link)
    }

    /// Adds an edge during that walk. One that is already there keeps the longer latency.
    pub(super) fn add_dep(&mut self, from: usize, to: usize, kind: Dependence, latency: u32) {
        match self.just_added(from, to, kind).and_then(Link::position) {
            Some(edge) => self.edges[edge].latency = self.edges[edge].latency.max(latency),
            None => self.push(Edge { from, to, kind, latency }),
        }
    }

    /// The same for two accesses that may overlap.
    pub(super) fn add_memory_dep(&mut self, from: usize, to: usize) {
        if self.just_added(from, to, Dependence::Memory).is_none() {
            let form = if self.nodes[to].access.stores { Form::Memory } else { Form::StoreToLoad };
            self.push_unrecorded(from, to, form);
        }
    }

    /// Adds an edge with no latency, unless that would close a cycle. An artificial edge is left out where the two
    /// nodes are joined already.
    pub(super) fn try_add_edge(&mut self, from: usize, to: usize, kind: Dependence) -> bool {
        if !self.rank_before(from, to) {
            return false;
        }
        if !self.between(from, to).any(|edge| kind.is_artificial() || edge.kind == kind) {
            self.push(Edge { from, to, kind, latency: 0 });
        }
        true
    }

    /// Changes the topological order so that an edge can lead from one node to another. False if none can.
    pub(super) fn rank_before(&mut self, from: usize, to: usize) -> bool {
        if from == to || self.reaches(to, from) {
            return false;
        }
        if self.ranks[to] < self.ranks[from] {
            // The search that just failed has marked all that must move behind `from`.
            let (first, last) = (self.ranks[to], self.ranks[from]);
            let mut free = first;
            self.stack.clear();
            for rank in first..=last {
                let node = self.order[rank];
                if self.visits[node] == self.search {
                    self.stack.push(node);
                } else {
                    self.order[free] = node;
                    free += 1;
                }
            }
            self.order[free..=last].copy_from_slice(&self.stack);
            (first..=last).for_each(|rank| self.ranks[self.order[rank]] = rank);
        }
        true
    }

    /// Makes the topological order anew, after edges were added with no regard to it.
    pub(super) fn rank_all(&mut self) {
        let mut preds_left: Vec<_> = self.links.iter().map(|links| links.preds.len()).collect();
        let mut order: Vec<_> = (0..=self.exit).filter(|&node| preds_left[node] == 0).collect();
        for rank in 0..=self.exit {
            self.ranks[order[rank]] = rank;
            for next in self.neighbours(order[rank], Side::Top) {
                preds_left[next] -= 1;
                if preds_left[next] == 0 {
                    order.push(next);
                }
            }
        }
        self.order = order;
    }

    /// Gives `to` artificial edges to the successors of `from` (for the top), or from its predecessors (for the
    /// bottom).
    pub(super) fn copy_edges(&mut self, from: usize, to: usize, side: Side) {
        self.search += 1;
        let mut visits = std::mem::take(&mut self.visits);
        self.neighbours(to, side).for_each(|joined| visits[joined] = self.search);
        let others: Vec<_> = self.neighbours(from, side).filter(|&other| visits[other] != self.search).collect();
        self.visits = visits;
        for other in others {
            let (first, second) = side.ends(to, other);
            self.try_add_edge(first, second, Dependence::Artificial);
        }
    }

    /// Takes back every record but the first `count`. No directive's edge may have been added since.
    pub(super) fn truncate_edges(&mut self, count: usize) {
        for Edge { from, to, .. } in self.edges.drain(count..).rev() {
            self.links[from].succs.pop();
            self.links[to].preds.pop();
        }
    }

    pub(super) fn remove(&mut self, edge: usize) {
        let Edge { from, to, .. } = self.edges[edge];
        self.links[from].succs.retain(|link| link.position() != Some(edge));
        self.links[to].preds.retain(|link| link.position() != Some(edge));
    }

    /// Whether a path leads from one node to another.
    pub(super) fn reaches(&mut self, from: usize, to: usize) -> bool {
        if self.ranks[from] >= self.ranks[to] {
            return false;
        }
        self.search += 1;
        self.visits[from] = self.search;
        self.stack.clear();
        self.stack.push(from);
        while let Some(node) = self.stack.pop() {
            for link in &self.links[node].succs {
                let next = link.position().map_or(link.index(), |edge| self.edges[edge].to);
                if next == to {
                    return true;
                }
                if self.ranks[next] < self.ranks[to] && self.visits[next] != self.search {
                    self.visits[next] = self.search;
                    self.stack.push(next);
                }
            }
        }
        false
    }
}

impl Side {
    /// An edge's successor when scheduling from the top, and its predecessor from the bottom.
    pub(in crate::passes::scheduler) fn far_end(self, edge: &Edge) -> usize {
        if self == Self::Top { edge.to } else { edge.from }
    }

    /// The predecessor and the successor of an edge with these ends.
    pub(super) fn ends(self, near: usize, far: usize) -> (usize, usize) {
        if self == Self::Top { (near, far) } else { (far, near) }
    }

    pub(in crate::passes::scheduler) fn other(self) -> Self {
        if self == Self::Top { Self::Bottom } else { Self::Top }
    }
}
