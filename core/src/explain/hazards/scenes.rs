//! The scenes of a hazard: its two instructions, the distance between them, and the nop that makes up what is lacking.

use super::rule::amount;
use super::{It, pair};
use crate::explain::{Doc, text};
use crate::hazards::{Conflict, Remedy};
use crate::ir::Entry;
use crate::passes::hazard_rec::Reason;
use crate::records::{EntryState, Scene, SceneEntry, SceneKind, SceneQueue};

pub fn tell(doc: &mut Doc, it: &It, conflict: &Conflict) {
    if !matches!(conflict.hazard.remedy, Remedy::Nop | Remedy::VNop) {
        return doc.cause(conflict.consumer, text![pair(it, conflict), ", and the hardware does not keep them apart."]);
    }
    let Conflict { consumer, needed, present, hazard, .. } = *conflict;
    // A long distance takes several nops, and each is a step.
    let is_same = |entry: &&Entry<Reason>| match &entry.reason {
        Reason::Mends(other) => other.consumer == consumer && other.hazard.name == hazard.name,
        _ => false,
    };
    let own = it.index.of(it.id.0).next().unwrap_or(0) as usize;
    let earlier = it.log[..own].iter().rev().take_while(is_same);
    let before = needed.min(present + earlier.map(|entry| hazard.unit.of(&it.after[entry.inst])).sum::<u32>());
    let after = needed.min(before + hazard.unit.of(it.inst()));
    let distance = |filled: u32| {
        let state = |at| match at {
            _ if at <= before => EntryState::Stays,
            _ if at <= filled => EntryState::Enters,
            _ => EntryState::Pending,
        };
        let entries = (1..=needed).map(|at| SceneEntry::without_row(at.to_string(), state(at))).collect();
        vec![SceneQueue { name: "distance".to_owned(), count: Some(filled), entries, ..SceneQueue::default() }]
    };
    let needs = amount(needed, hazard.unit);
    let cause = text![pair(it, conflict), ": that needs ", &needs, " and has ", before, "."];
    let edit = text![it.id, " adds ", after - before, ", which makes ", after, " of ", needs, "."];
    let (cause, edit) = (Scene::new(SceneKind::Cause, consumer, cause), Scene::new(SceneKind::Edit, it.id, edit));
    for (scene, filled) in [(cause, before), (edit, after)] {
        doc.scenes.push(Scene { queues: distance(filled), arrows: doc.arrows.clone(), ..scene });
    }
}
