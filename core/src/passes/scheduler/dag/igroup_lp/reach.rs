//! Paths in the graph, for the solver, which asks about nearly every two members and cannot afford a search for each.

use fixedbitset::FixedBitSet;

use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::reason::Side;

/// Some nodes with all their descendants (for the top), or with all their ancestors (for the bottom).
pub struct Cone {
    side: Side,
    nodes: FixedBitSet,
}

impl Cone {
    pub fn empty(dag: &ScheduleDag, side: Side) -> Self {
        Self { side, nodes: FixedBitSet::with_capacity(dag.exit + 1) }
    }

    pub fn of(dag: &ScheduleDag, side: Side, root: usize) -> Self {
        let mut cone = Self::empty(dag, side);
        cone.add(dag, root);
        cone
    }

    pub fn contains(&self, node: usize) -> bool {
        self.nodes.contains(node)
    }

    /// Returns the nodes that are new to it.
    pub fn add(&mut self, dag: &ScheduleDag, root: usize) -> Vec<usize> {
        let mut added = if self.nodes.put(root) { Vec::new() } else { vec![root] };
        let mut done = 0;
        while let Some(&node) = added.get(done) {
            added.extend(dag.neighbours(node, self.side).filter(|&next| !self.nodes.put(next)));
            done += 1;
        }
        added
    }
}

/// The transitive closure of the graph among some of its nodes. Each of them reaches itself.
pub struct Closure {
    /// By node: its number in the sets below.
    numbers: Vec<Option<usize>>,
    descendants: Vec<FixedBitSet>,
    ancestors: Vec<FixedBitSet>,
    successors: Vec<FixedBitSet>,
}

impl Closure {
    pub fn new(dag: &ScheduleDag, mut nodes: Vec<usize>) -> Self {
        nodes.sort_unstable();
        nodes.dedup();
        let mut numbers = vec![None; dag.exit + 1];
        nodes.iter().enumerate().for_each(|(number, &node)| numbers[node] = Some(number));
        let sets = || vec![FixedBitSet::with_capacity(nodes.len()); nodes.len()];
        let (mut descendants, mut ancestors, mut successors) = (sets(), sets(), sets());
        for (number, &node) in nodes.iter().enumerate() {
            successors[number].extend(dag.neighbours(node, Side::Top).filter_map(|next| numbers[next]));
            for reached in Cone::empty(dag, Side::Top).add(dag, node).into_iter().filter_map(|node| numbers[node]) {
                descendants[number].insert(reached);
                ancestors[reached].insert(number);
            }
        }
        Self { numbers, descendants, ancestors, successors }
    }

    /// Takes in an edge between two of its nodes. False if the edge is there already, or would close a cycle.
    pub fn add_edge(&mut self, from: usize, to: usize) -> bool {
        let (Some(from), Some(to)) = (self.numbers[from], self.numbers[to]) else { return false };
        if self.descendants[to].contains(from) || self.successors[from].put(to) {
            return false;
        }
        if !self.descendants[from].contains(to) {
            let (mut sources, mut targets) = (self.ancestors[from].clone(), self.descendants[to].clone());
            sources.difference_with(&self.ancestors[to]);
            targets.difference_with(&self.descendants[from]);
            sources.ones().for_each(|source| self.descendants[source].union_with(&targets));
            targets.ones().for_each(|target| self.ancestors[target].union_with(&sources));
        }
        true
    }
}
