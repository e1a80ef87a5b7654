//! The scenes of a scheduler's pick: the lists that it was chosen from, and the debug values that go with it.

use super::{Doc, Subject, counted, listed, reference, text};
use crate::ir::InstId;
use crate::passes::scheduler::{Issue, Pick, ReadyList, Reason, Side};
use crate::records::{Arrow, ArrowKind, Change, EntryState, Scene, SceneEntry, SceneKind, SceneQueue, Text};

/// A list shows at most this many instructions.
const SHOWN: usize = ReadyList::LISTED;
/// More debug instructions than this are only counted.
const NAMED: usize = 2;

/// Instructions that depend on nothing more.
struct List {
    name: &'static str,
    /// The first of them, each with whether it can issue now.
    listed: Vec<(InstId, bool)>,
    count: usize,
    has_pick: bool,
}

/// Before allocation, each end of the region has a list.
pub fn from_both_ends(doc: &mut Doc, it: &Subject<Reason>, pick: &Pick) {
    let lists = [(Side::Top, "ready at top"), (Side::Bottom, "ready at bottom")].map(|(side, name)| {
        let ready = &pick.ready[side as usize];
        let listed = (0..).zip(&ready.listed).map(|(at, &id)| (id, at < ready.available)).collect();
        List { name, listed, count: (ready.available + ready.pending) as usize, has_pick: side == pick.side }
    });
    let [top, bottom] = &lists;
    let choice =
        text![counted(top.count, "candidate"), " for the top of the region, and ", bottom.count, " for the bottom"];
    tell(doc, it, text!["Pick ", pick.number, " has ", choice, "."], &lists);
}

pub fn from_the_top(doc: &mut Doc, it: &Subject<Reason>, issue: &Issue) {
    let mut ready: Vec<_> = issue.rivals.iter().map(|other| other.rival).chain([it.id]).collect();
    // Their order of merit would give the pick away.
    ready.sort_unstable();
    let held = issue.held.iter().map(|&(id, _)| (id, false)).collect();
    let lists = [
        List {
            name: "ready",
            listed: ready.into_iter().map(|id| (id, true)).collect(),
            count: issue.ready,
            has_pick: true,
        },
        List { name: "held back", listed: held, count: issue.pending, has_pick: false },
    ];
    let choice = text![counted(issue.ready, "candidate"), " for cycle ", issue.cycle];
    tell(doc, it, text!["Pick ", issue.number, " has ", choice, "."], &lists);
}

/// A pick that moves nothing has one scene.
fn tell(doc: &mut Doc, it: &Subject<Reason>, choice: Text, lists: &[List]) {
    let scene = |kind, caption| {
        let queues: Vec<_> = lists.iter().map(|list| queue(it, list, kind == SceneKind::Edit)).collect();
        let marks = queues.iter().flat_map(|queue| &queue.entries).filter_map(|entry| entry.row.clone()).collect();
        Scene { queues, marks, ..Scene::new(kind, it.id, caption) }
    };
    let followers = if it.change == Change::Moved { followers(it) } else { Vec::new() };
    let company = match followers.len() {
        0 => None,
        1 => Some(text![" ", followers[0], " travels with it."]),
        2..=NAMED => Some(text![" ", listed(followers.iter().copied()), " travel with it."]),
        count => Some(text![" ", counted(count, "debug instruction"), " travel with it."]),
    };
    let hook = |&id| Arrow { from: reference(it.id), to: reference(id), kind: ArrowKind::Anchor, label: String::new() };
    let arrows: Vec<_> = followers.iter().take(SHOWN).map(hook).collect();
    if it.change != Change::Same {
        doc.scenes.push(Scene { arrows: arrows.clone(), ..scene(SceneKind::Cause, choice) });
    }
    doc.scenes.push(Scene { arrows, ..scene(SceneKind::Edit, text![doc.section.headline.clone(), company]) });
}

fn queue(it: &Subject<Reason>, list: &List, is_picked: bool) -> SceneQueue {
    let mut shown: Vec<_> = list.listed.iter().copied().take(SHOWN).collect();
    if list.has_pick && shown.iter().all(|&(id, _)| id != it.id) {
        shown.truncate(SHOWN - 1);
        shown.push((it.id, true));
    }
    let entry = |&(id, can_issue): &(InstId, bool)| {
        let state = match can_issue {
            _ if is_picked && list.has_pick && id == it.id => EntryState::Picked,
            true => EntryState::Stays,
            false => EntryState::Pending,
        };
        SceneEntry::of(it, id, state)
    };
    let rest = list.count.saturating_sub(shown.len());
    let more = (rest > 0).then(|| SceneEntry::without_row(format!("{rest} more"), EntryState::Stays));
    let entries = shown.iter().map(entry).chain(more).collect();
    SceneQueue { name: list.name.to_owned(), count: Some(list.count as u32), entries, ..SceneQueue::default() }
}

/// The debug instructions that are put back behind the pick.
fn followers(it: &Subject<Reason>) -> Vec<InstId> {
    let is_anchored = |&id: &InstId| {
        it.entries_of(id).any(|entry| matches!(entry.reason, Reason::Anchored { anchor } if anchor == Some(it.id)))
    };
    it.after.insts_after(it.id).skip_while(|&id| it.after[id].in_bundle).take_while(is_anchored).collect()
}
