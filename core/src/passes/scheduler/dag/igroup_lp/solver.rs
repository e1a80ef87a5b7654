//! Fills the groups of pipelines. Each instruction in turn joins the first group where it misses the fewest edges.

use super::SchedGroup;
use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::reason::Dependence;

impl SchedGroup {
    /// Whether a node is of its kind and within its reach.
    pub fn could_take(&self, dag: &ScheduleDag, node: usize) -> bool {
        !(self.has_barrier && node > self.directive) && dag.matches_mask(node, self.mask)
    }

    fn barrier(&self) -> Option<usize> {
        self.has_barrier.then_some(self.directive)
    }
}

impl ScheduleDag<'_> {
    /// The groups of each pipeline are in the order in which they should run.
    pub(super) fn solve(&mut self, pipelines: &mut [Vec<SchedGroup>], is_bottom_up: bool) {
        let kept = self.edges.len();
        for groups in pipelines.iter_mut() {
            (0..self.exit).for_each(|node| self.assign(node, groups));
        }
        // The edges so far only served to weigh the choices. The real ones follow, group by group.
        self.truncate_edges(kept);
        for groups in pipelines.iter() {
            let mut as_made: Vec<_> = groups.iter().filter(|group| group.has_barrier).collect();
            if is_bottom_up {
                as_made.reverse();
            }
            for group in as_made {
                for &member in &group.members {
                    self.try_add_edge(member, group.directive, Dependence::Directive);
                }
            }
        }
        for groups in pipelines.iter() {
            let groups: Vec<_> = groups.iter().filter(|group| group.has_barrier || !group.members.is_empty()).collect();
            for (at, earlier) in groups.iter().enumerate() {
                let nodes_of = |group: &&SchedGroup| group.barrier().into_iter().chain(group.members.clone());
                for later in groups[at + 1..].iter().flat_map(nodes_of) {
                    for &member in &earlier.members {
                        self.try_add_edge(member, later, Dependence::Directive);
                    }
                }
            }
        }
    }

    fn assign(&mut self, node: usize, groups: &mut [SchedGroup]) {
        let mut best: Option<(usize, usize)> = None;
        for at in 0..groups.len() {
            let group = &groups[at];
            if group.members.len() >= group.size
                || !group.could_take(self, node)
                || !self.passes_rules(node, at, groups)
            {
                continue;
            }
            let kept = self.edges.len();
            let missed = self.link(node, at, groups);
            self.truncate_edges(kept);
            if best.is_none_or(|(_, fewest)| missed < fewest) {
                best = Some((at, missed));
            }
            if missed == 0 {
                break;
            }
        }
        if let Some((at, _)) = best {
            self.link(node, at, groups);
            groups[at].members.push(node);
        }
    }

    fn passes_rules(&mut self, node: usize, place: usize, groups: &mut [SchedGroup]) -> bool {
        let mut rules = std::mem::take(&mut groups[place].rules);
        let passes = rules.iter_mut().all(|rule| rule.admits(self, node, &groups[..=place]));
        groups[place].rules = rules;
        passes
    }

    /// Adds the edges that a member of group `place` needs, and counts those that would close a cycle.
    fn link(&mut self, node: usize, place: usize, groups: &[SchedGroup]) -> usize {
        let mut missed = 0;
        for (at, group) in groups.iter().enumerate().filter(|(at, _)| *at != place) {
            for &member in &group.members {
                let (from, to) = if at < place { (member, node) } else { (node, member) };
                missed += usize::from(!self.reaches(from, to) && !self.try_add_edge(from, to, Dependence::Directive));
            }
        }
        missed
    }
}
