//! The scenes on the way to an edit, in which operations enter their queues.
//!
//! Between two waits a queue only grows, so taking the newest operations off it gives the queue at each instruction.

use std::iter::successors;
use std::ptr;

use super::{Walk, is_edited};
use crate::explain::waits::carried_by;
use crate::explain::waits::queues::InFlight;
use crate::explain::{Doc, code, counted, listed, reference, text};
use crate::ir::{BlockId, InstId};
use crate::records::{Change, EntryState, RowKey, Scene, SceneKind, Text};
use crate::target::{Counter, Prop};

/// The instructions that issue on the way to one wait share this many scenes at most.
const ISSUE_SCENES: usize = 4;

/// Where a walk begins.
#[derive(Clone, Copy)]
enum Start {
    Block,
    /// At a wait or a call, whose effect nothing has shown.
    After(InstId),
    /// Where the pass made an edit.
    Edit,
}

impl Walk<'_> {
    /// The instructions since the walk's start, last first.
    fn stretch(&self) -> (Vec<InstId>, Start) {
        let Self { it, decision, .. } = *self;
        let later = successors(it.before.block_of(it.id).map(|_| it.id), |&id| it.before.next(id));
        let stop = [it.id].into_iter().chain(later).find(|&id| it.after.block_of(id).is_some());
        let last = stop.map_or_else(|| it.after.last(decision.block), |stop| it.after.prev(stop));
        let mut insts = Vec::new();
        for id in successors(last, |&id| it.after.prev(id)) {
            match carried_by(it, id) {
                Some(other) if ptr::eq(other, decision) => continue,
                Some(_) if is_edited(it, id) && !it.after[id].has(Prop::VINTERP) => return (insts, Start::Edit),
                Some(_) => return (insts, Start::After(id)),
                None if it.after[id].has(Prop::CALL | Prop::VINTERP) => return (insts, Start::After(id)),
                None => insts.push(id),
            }
            if self.survey.after_deleted.contains(&id) {
                return (insts, Start::Edit);
            }
        }
        (insts, Start::Block)
    }

    /// The scenes in which operations enter their queues.
    pub(super) fn approach(&self, doc: &mut Doc) {
        let (stretch, start) = self.stretch();
        // For each queue, where in the stretch its newest operations issue. Older ones may be of an earlier trip.
        let places_of = |queue: &InFlight| -> Vec<usize> {
            let mut rest = stretch.iter().enumerate();
            queue.operations().map_while(|new| Some(rest.find(|&(_, &id)| id == new.inst)?.0)).collect()
        };
        let places: Vec<_> = self.queues.iter().map(places_of).collect();
        let mut issuers = places.concat();
        issuers.sort_unstable();
        issuers.dedup();
        issuers.reverse();
        // The queues before the instructions below this place have issued.
        let until = |place: usize| -> Vec<InFlight> {
            let later = |places: &[usize]| places.iter().filter(|&&other| other < place).count();
            self.queues.iter().zip(&places).map(|(queue, places)| queue.without_newest(later(places))).collect()
        };

        if self.queues.iter().zip(&places).any(|(queue, places)| self.has_lost_oldest(queue, places.len())) {
            let last = stretch[*issuers.last().expect("a queue that has lost operations has others")];
            let caption = text![
                "Operations issue one after another. After ",
                last,
                ", ",
                self.levels(&self.queues, " is at "),
                "."
            ];
            let draw = |queue: &InFlight| queue.draw(self.it, &|_, _| EntryState::Enters);
            let queues = self.queues.iter().map(draw).collect();
            return doc.scenes.push(Scene { queues, ..Scene::new(SceneKind::Issue, last, caption) });
        }
        let mut before = until(usize::MAX);
        doc.scenes.extend(self.arrival(start, &before));
        for group in issuers.chunks(issuers.len().div_ceil(ISSUE_SCENES).max(1)) {
            let after = until(group[group.len() - 1]);
            let insts: Vec<_> = group.iter().map(|&place| stretch[place]).collect();
            doc.scenes.push(self.issue(&insts, &before, &after));
            before = after;
        }
    }

    /// Whether the stretch may have issued more on a counter than the decision lists. A full expcnt drops its oldest.
    fn has_lost_oldest(&self, queue: &InFlight, issued: usize) -> bool {
        let is_full =
            queue.counter == Counter::Exp && queue.count() == Some(Counter::Exp.max(self.it.context.subtarget));
        let is_cut = issued == queue.operations().count() && queue.count().is_some_and(|count| count as usize > issued);
        issued > 0 && (is_full || is_cut)
    }

    /// "`vmcnt` is at 3 and `lgkmcnt` is at 1", of the queues that are not empty.
    fn levels(&self, queues: &[InFlight], verb: &str) -> Text {
        let level = |queue: &InFlight| {
            let name = code(queue.counter.name(self.it.context.subtarget));
            queue.count().filter(|&count| count > 0).map(|count| text![name, verb, count])
        };
        listed(queues.iter().filter_map(level))
    }

    fn arrival(&self, start: Start, queues: &[InFlight]) -> Option<Scene> {
        let levels = self.levels(queues, " at ");
        if levels.is_empty() {
            return None;
        }
        let block = self.decision.block;
        let (row, caption): (RowKey, _) = match start {
            Start::Edit => return None,
            Start::After(id) => (id.into(), text!["The walk goes on after ", id, ", which leaves ", levels, "."]),
            Start::Block => (block.into(), text![self.way_in(block), levels, "."]),
        };
        let queues: Vec<_> = queues.iter().map(|queue| queue.draw(self.it, &|_, _| EntryState::Enters)).collect();
        let marks = queues.iter().flat_map(|queue| &queue.entries).filter_map(|entry| entry.row.clone()).collect();
        Some(Scene { queues, marks, ..Scene::new(SceneKind::Arrival, row, caption) })
    }

    fn way_in(&self, block: BlockId) -> Text {
        let cfg = &self.survey.cfg;
        let is_loop = cfg.predecessors(block).iter().any(|&other| cfg.rank(other) >= cfg.rank(block));
        match cfg.predecessors(block) {
            _ if is_loop && self.it.change == Change::Removed => {
                text![block, " heads a loop. On its first visit the pass has seen no back edge, and starts with "]
            }
            _ if is_loop => {
                text![block, " heads a loop. The pass merges the way in with the back edge, and starts with "]
            }
            [_, _, ..] => text!["Paths join at ", block, ". The pass assumes the longest queues, and starts with "],
            _ => text!["Operations stay in flight from block to block: ", block, " starts with "],
        }
    }

    fn issue(&self, insts: &[InstId], before: &[InFlight], after: &[InFlight]) -> Scene {
        let (it, last) = (self.it, insts[insts.len() - 1]);
        let (mut queues, mut rises) = (Vec::new(), Vec::new());
        for (before, after) in before.iter().zip(after) {
            let new = after.operations().count() - before.operations().count();
            queues.push(after.draw(it, &|age, _| if age < new { EntryState::Enters } else { EntryState::Stays }));
            if new > 0 {
                let level = after.count().map(|count| text![" to ", count]);
                rises.push(text![code(after.counter.name(it.context.subtarget)), " rises", level]);
            }
        }
        let result = it.after[last].defs().find(|result| !result.is_implicit());
        let subject = match result {
            _ if insts.len() > 1 => text![counted(insts.len(), "instruction"), " issue"],
            Some(result) if it.after[last].may_load() => text![last, " starts to load ", it.operand(result)],
            _ => text![last, " issues"],
        };
        let marks = insts.iter().map(|&id| reference(id)).collect();
        Scene { queues, marks, ..Scene::new(SceneKind::Issue, last, text![subject, ": ", listed(rises), "."]) }
    }
}
