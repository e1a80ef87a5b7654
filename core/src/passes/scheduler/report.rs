//! The notes that explain a schedule. None of this runs unless explanations are wanted.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dag::{Edge, ScheduleDag};
use super::function_info::FunctionInfo;
use super::order::is_anchored;
use super::reason::{
    Attempt, Constraints, Link, Links, Pick, Placement, Profile, Reason, RegUsage, RegionOutcome, Side,
};
use super::region::{Item, Region};
use super::steering::steering;
use crate::ir::{Editor, InstId};

/// How many of an instruction's dependences in each direction, or of its rivals, are kept.
const LISTED: usize = 12;

/// The [`LISTED`] items with the lowest ranks, in order. Of equal ones, the earlier comes first.
pub fn first_listed<R: Ord, T>(ranked: impl Iterator<Item = (R, T)>) -> Vec<(R, T)> {
    let mut listed: Vec<(R, T)> = Vec::new();
    for (rank, item) in ranked {
        let place = listed.iter().rposition(|(other, _)| *other <= rank).map_or(0, |before| before + 1);
        if place < LISTED {
            listed.truncate(LISTED - 1);
            listed.insert(place, (rank, item));
        }
    }
    listed
}

/// What has been tried with a region.
#[derive(Default)]
pub struct History {
    attempts: Vec<Attempt>,
    /// Of the last attempt that was kept.
    picks: Vec<(InstId, Pick)>,
    /// In that attempt, or if there is none, in the first. By node.
    constraints: Vec<Constraints>,
    /// The instruction of each of those nodes.
    ids: Vec<InstId>,
}

impl History {
    pub fn add(&mut self, attempt: Attempt, dag: &ScheduleDag, picks: Vec<(InstId, Pick)>) {
        self.attempts.push(attempt);
        if attempt.reverted.is_none() {
            self.picks = picks;
        } else if !self.constraints.is_empty() {
            return;
        }
        self.constraints = constraints(dag);
        self.ids = dag.nodes[..dag.exit].iter().map(|node| node.id).collect();
    }

    pub fn write_notes(self, editor: &mut Editor<Reason>, region: &Region, profile: &Arc<Profile>) {
        let Self { attempts, picks, constraints, ids } = self;
        let nodes: FxHashMap<InstId, u32> = ids.into_iter().zip(0..).collect();
        let mut unpicked: FxHashSet<_> = region.scheduled().map(|item| item.id).collect();
        let picked = picks.iter().zip(0..).map(|(&(id, _), pick)| (id, Some(pick)));
        let mut order: Vec<_> = picked.filter(|(id, _)| unpicked.remove(id)).collect();
        order.extend(region.scheduled().filter(|item| unpicked.contains(&item.id)).map(|item| (item.id, None)));
        let outcome = Arc::new(RegionOutcome { attempts, profile: Arc::clone(profile), picks, constraints });
        for (id, pick) in order {
            let placement = Placement { region: Arc::clone(&outcome), pick, node: nodes.get(&id).copied() };
            editor.note(id, || Reason::Placed(placement));
        }
        note_unscheduled(editor, &region.items);
    }
}

/// By node.
pub fn constraints(dag: &ScheduleDag) -> Vec<Constraints> {
    let of = |(node, steering)| Constraints {
        preds: links(dag, node, Side::Bottom),
        succs: links(dag, node, Side::Top),
        steering,
    };
    steering(dag).into_iter().enumerate().map(of).collect()
}

/// The edges of a node that lead away from one end of the region.
fn links(dag: &ScheduleDag, node: usize, side: Side) -> Links {
    let id = dag.nodes[node].id;
    let rank = |link: &Link| (!link.kind.is_data(), link.kind.is_artificial(), link.other.0.abs_diff(id.0));
    let link = |edge: Edge| {
        Some(Link { other: dag.nodes.get(side.far_end(&edge))?.id, kind: edge.kind, latency: edge.latency })
    };
    let mut count = 0;
    let all = dag.edges_from(node, side).filter_map(link).inspect(|_| count += 1);
    let listed: Box<[_]> = first_listed(all.map(|link| (rank(&link), link))).iter().map(|&(_, link)| link).collect();
    Links { left_out: count - listed.len(), listed }
}

/// For each block, the pressure at each of its instructions.
pub fn usages(regions: &[Region], info: &FunctionInfo) -> Vec<Vec<(InstId, RegUsage)>> {
    let of_block = |regions: &[Region]| {
        let mut usages = Vec::new();
        for region in regions.iter().rev() {
            region.walk(region.items.iter().chain(&region.exit), |item, pressure| {
                usages.push((item.id, info.usage(&pressure)))
            });
        }
        usages
    };
    regions.chunk_by(|one, other| one.block == other.block).map(of_block).collect()
}

/// For each block. `before` is what [`usages`] gave at the start, and `waves` the occupancy aimed at in the end.
pub fn profiles(
    before: Vec<Vec<(InstId, RegUsage)>>,
    regions: &[Region],
    info: &FunctionInfo,
    waves: u32,
) -> Vec<Arc<Profile>> {
    let capacity = &info.budget.capacity;
    let (sgpr_limit, vgpr_limit) = (capacity.max_sgprs_at(waves, true), capacity.max_vgprs_at(waves));
    let profile = |(before, after)| Arc::new(Profile { before, after, waves, sgpr_limit, vgpr_limit });
    before.into_iter().zip(usages(regions, info)).map(profile).collect()
}

/// Notes what became of a region's debug instructions. `items` are in their new order.
pub fn note_unscheduled(editor: &mut Editor<Reason>, items: &[Item]) {
    let mut anchor = None;
    for item in items {
        if is_anchored(&editor[item.id]) {
            editor.note(item.id, || Reason::Anchored { anchor });
            continue;
        }
        anchor = Some(item.id);
        if !item.is_scheduled {
            editor.note(item.id, || Reason::Unanchored);
        }
    }
}
