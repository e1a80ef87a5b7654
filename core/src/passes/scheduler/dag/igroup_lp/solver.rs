//! Fills the groups of pipelines. Each instruction in turn joins the first group where it misses the fewest edges.

use super::SchedGroup;
use super::reach::{Closure, Cone};
use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::reason::{Dependence, Side};

impl SchedGroup {
    /// Whether a node is of its kind and within its reach.
    pub fn could_take(&self, dag: &ScheduleDag, node: usize) -> bool {
        !(self.has_barrier && node > self.directive) && dag.matches_mask(node, self.mask)
    }

    fn barrier(&self) -> Option<usize> {
        self.has_barrier.then_some(self.directive)
    }

    fn nodes(&self) -> impl Iterator<Item = usize> {
        self.barrier().into_iter().chain(self.members.iter().copied())
    }
}

/// The edges that a node would miss in one group after another, as they would close a cycle: those from the earlier
/// members that it leads to, and those to the later members that lead to it once the earlier ones do.
struct MissedEdges {
    place: usize,
    count: usize,
    descendants: Cone,
    ancestors: Cone,
    /// By place.
    ancestors_in_group: Vec<usize>,
}

/// The groups of one pipeline as they are filled.
struct Pipeline<'a> {
    groups: &'a mut [SchedGroup],
    /// By node.
    places: Vec<Option<usize>>,
}

impl MissedEdges {
    fn new(dag: &ScheduleDag, node: usize, pipeline: &Pipeline) -> Self {
        let mut missed = Self {
            place: 0,
            count: 0,
            descendants: Cone::of(dag, Side::Top, node),
            ancestors: Cone::empty(dag, Side::Bottom),
            ancestors_in_group: vec![0; pipeline.groups.len()],
        };
        missed.add_ancestor(dag, node, pipeline);
        missed
    }

    fn add_ancestor(&mut self, dag: &ScheduleDag, node: usize, pipeline: &Pipeline) {
        for place in self.ancestors.add(dag, node).into_iter().filter_map(|node| pipeline.places[node]) {
            self.ancestors_in_group[place] += 1;
            self.count += usize::from(place > self.place);
        }
    }

    /// Places must be asked about in order.
    fn count_at(&mut self, dag: &ScheduleDag, place: usize, pipeline: &Pipeline) -> usize {
        while self.place < place {
            for &member in &pipeline.groups[self.place].members {
                if self.descendants.contains(member) {
                    self.count += 1;
                } else {
                    self.add_ancestor(dag, member, pipeline);
                }
            }
            self.place += 1;
            self.count -= self.ancestors_in_group[self.place];
        }
        self.count
    }
}

impl ScheduleDag<'_> {
    /// The groups of each pipeline are in the order in which they should run.
    pub(super) fn solve(&mut self, pipelines: &mut [Vec<SchedGroup>], is_bottom_up: bool) {
        let kept = self.edges.len();
        let has_rules = pipelines.iter().flatten().any(|group| !group.rules.is_empty());
        for groups in pipelines.iter_mut() {
            let mut pipeline = Pipeline { groups, places: vec![None; self.exit + 1] };
            for node in 0..self.exit {
                if let Some(place) = self.best_place(node, &mut pipeline) {
                    self.link(node, place, pipeline.groups, has_rules);
                    pipeline.groups[place].members.push(node);
                    pipeline.places[node] = Some(place);
                }
            }
        }
        // The edges so far only served to weigh the choices.
        self.truncate_edges(kept);
        self.order_groups(pipelines, is_bottom_up);
    }

    fn order_groups(&mut self, pipelines: &[Vec<SchedGroup>], is_bottom_up: bool) {
        let mut closure = Closure::new(self, pipelines.iter().flatten().flat_map(SchedGroup::nodes).collect());
        let mut put_before = |group: &SchedGroup, later: usize| {
            for &member in group.members.iter().filter(|&&member| closure.add_edge(member, later)) {
                self.push_directive_edge(member, later);
            }
        };
        for groups in pipelines {
            let mut as_made: Vec<_> = groups.iter().filter(|group| group.has_barrier).collect();
            if is_bottom_up {
                as_made.reverse();
            }
            as_made.into_iter().for_each(|group| put_before(group, group.directive));
        }
        for groups in pipelines {
            for (at, earlier) in groups.iter().enumerate().filter(|(_, group)| !group.members.is_empty()) {
                groups[at + 1..].iter().flat_map(SchedGroup::nodes).for_each(|later| put_before(earlier, later));
            }
        }
        self.rank_all();
    }

    fn best_place(&mut self, node: usize, pipeline: &mut Pipeline) -> Option<usize> {
        let (mut missed_edges, mut best) = (None, None);
        for place in 0..pipeline.groups.len() {
            let group = &pipeline.groups[place];
            if group.members.len() >= group.size
                || !group.could_take(self, node)
                || !self.passes_rules(node, place, pipeline.groups)
            {
                continue;
            }
            let missed_edges = missed_edges.get_or_insert_with(|| MissedEdges::new(self, node, pipeline));
            let missed = missed_edges.count_at(self, place, pipeline);
            if best.is_none_or(|(_, fewest)| missed < fewest) {
                best = Some((place, missed));
            }
            if missed == 0 {
                break;
            }
        }
        best.map(|(place, _)| place)
    }

    fn passes_rules(&mut self, node: usize, place: usize, groups: &mut [SchedGroup]) -> bool {
        let mut rules = std::mem::take(&mut groups[place].rules);
        let passes = rules.iter_mut().all(|rule| rule.admits(self, node, &groups[..=place]));
        groups[place].rules = rules;
        passes
    }

    /// Adds provisional edges between a member of group `place` and each other member with no path either way.
    fn link(&mut self, node: usize, place: usize, groups: &[SchedGroup], has_rules: bool) {
        let [mut ancestors, mut descendants] = [Side::Bottom, Side::Top].map(|side| Cone::of(self, side, node));
        let mut earlier: Vec<_> = groups[..place].iter().flat_map(|group| &group.members).collect();
        // Rules see LLVM's very edges. Without them only the paths matter, and the nearest members make those of few.
        if !has_rules {
            earlier.reverse();
        }
        for &member in earlier {
            if !descendants.contains(member) && !ancestors.add(self, member).is_empty() {
                self.try_add_edge(member, node, Dependence::Artificial);
            }
        }
        for &member in groups[place + 1..].iter().flat_map(|group| &group.members) {
            if !ancestors.contains(member) && !descendants.add(self, member).is_empty() {
                self.try_add_edge(node, member, Dependence::Artificial);
            }
        }
    }
}
