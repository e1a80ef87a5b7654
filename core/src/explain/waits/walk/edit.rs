//! The scenes at a wait: what needs it, the edit, and the drain.

use std::iter::successors;

use super::{Walk, setting};
use crate::explain::waits::queues::InFlight;
use crate::explain::waits::{Said, causes, outcome, spelled, stalls};
use crate::explain::{Doc, code, counted, listed, reference, text};
use crate::ir::InstId;
use crate::passes::waitcnt::{Cause, Decision, Demand, Limit, Operation, Rule};
use crate::records::{Arrow, ArrowKind, Change, EntryState, RowKey, Scene, SceneKind, SceneQueue, Text};
use crate::target::Wait;

/// A scene draws arrows from this many of the operations that are needed.
const ARROWS: usize = 4;

impl Walk<'_> {
    /// The queues at the wait, with the operations that these demands need, and with the line of a wait that is there.
    fn at_wait(&self, demands: &[&Demand], waited: Wait, has_drained: bool) -> Vec<SceneQueue> {
        let draw = |queue: &InFlight| {
            let is_needed = |operation: Option<Operation>| {
                demands.iter().filter(|demand| demand.counter == queue.counter).any(|demand| match &demand.cause {
                    Cause::Dependence(dependence) => operation == Some(dependence.trace.producer),
                    Cause::Rule(_) => true,
                    Cause::Existing { .. } => false,
                })
            };
            let state = |operation| if is_needed(operation) { EntryState::Needed } else { EntryState::Stays };
            // Of two trips' runs of one load, the older is drained with it but is not what is needed.
            let limit = setting(demands, queue.counter).map_or(waited[queue.counter], |demand| demand.count);
            let [drained, left] = queue.split(limit);
            let drained = drained.draw(self.it, &|_, one| if has_drained { EntryState::Leaves } else { state(one) });
            let mut drawn = left.draw(self.it, &|_, _| EntryState::Stays);
            drawn.cut = waited.has(queue.counter).then_some(drained.entries.len());
            drawn.entries.splice(..0, drained.entries);
            let count = if has_drained { left.count() } else { queue.count() };
            SceneQueue { count, is_unordered: !queue.is_in_order, ..drawn }
        };
        self.queues.iter().map(draw).collect()
    }

    pub(super) fn deletion(&self, doc: &mut Doc) {
        let (it, asked) = (self.it, stalls(self.it, self.it.id));
        let counts = (!asked.is_empty()).then(|| text![" for ", spelled(it, asked)]);
        let cause = text!["The pass comes to a wait", counts, ", and looks at what is in flight."];
        for (kind, caption) in [(SceneKind::Cause, cause), (SceneKind::Edit, doc.section.headline.clone())] {
            doc.scenes.push(Scene { queues: self.at_wait(&[], Wait::NONE, false), ..Scene::new(kind, it.id, caption) });
        }
    }

    /// One scene for each thing that sets a count. A rule is told with the first of the waits that it asks for.
    pub(super) fn causes(&self, doc: &mut Doc, waited: Wait, demands: &[&Demand], is_first: bool) {
        let it = self.it;
        let setters: Vec<_> = setters(waited, demands).collect();
        let (mut said, mut told) = (Said(Vec::new()), Vec::new());
        for &setter in setters.iter().filter(|setter| is_first || !matches!(setter.cause, Cause::Rule(_))) {
            let Some(sentence) = said.once(causes::sentence(it, setter)) else { continue };
            let is_told = |demand: &Demand| causes::sentence(it, demand) == sentence;
            let counters =
                setters.iter().filter(|other| is_told(other)).fold(0, |set, other| set | other.counter.bit());
            let new: Vec<_> = demands.iter().copied().filter(|demand| counters & demand.counter.bit() != 0).collect();
            told.extend(&new);
            let (arrows, queues) = (self.arrows(&new), self.at_wait(&told, Wait::NONE, false));
            let caption = text![sentence, way(self.decision, setter)];
            doc.scenes.push(Scene { arrows, queues, ..Scene::new(SceneKind::Cause, self.consumer(setter), caption) });
        }
    }

    pub(super) fn edit(&self, doc: &mut Doc, waited: Wait, demands: &[&Demand]) {
        let it = self.it;
        let mut reasons: Vec<(Wait, Text)> = Vec::new();
        for demand in setters(waited, demands) {
            let Some(reason) = count_reason(demand) else { continue };
            match reasons.iter_mut().find(|(_, other)| *other == reason) {
                Some((counts, _)) => counts.require(demand.counter, demand.count),
                None => reasons.push((Wait::on(demand.counter, demand.count), reason)),
            }
        }
        let lead = (it.change != Change::Inserted).then(|| text![outcome(it, waited), "."]);
        let reasons = reasons.into_iter().map(|(counts, reason)| text![spelled(it, counts), " ", reason, "."]);
        let sentences: Vec<_> = lead.into_iter().chain(reasons).collect();
        let caption = if sentences.is_empty() { doc.section.headline.clone() } else { sentences.join(&text![" "][..]) };
        let (arrows, queues) = (self.arrows(demands), self.at_wait(demands, waited, false));
        doc.scenes.push(Scene { arrows, queues, ..Scene::new(SceneKind::Edit, it.id, caption) });
    }

    pub(super) fn drain(&self, doc: &mut Doc, waited: Wait, demands: &[&Demand]) {
        let it = self.it;
        let falling = self.queues.iter().filter(|queue| queue.is_drained_by(waited[queue.counter]));
        let fall = |(at, queue): (usize, &InFlight)| {
            let verb = (at == 0).then_some(" is down");
            text![code(queue.counter.name(it.context.subtarget)), verb, " to ", waited[queue.counter]]
        };
        let falls = listed(falling.enumerate().map(fall));
        if !falls.is_empty() {
            let caption = text!["The wave stalls here until ", falls, "."];
            let queues = self.at_wait(demands, waited, true);
            doc.scenes.push(Scene { queues, ..Scene::new(SceneKind::Drain, it.id, caption) });
        }
    }

    /// A row that is there before the edit, at which to tell a demand.
    fn consumer(&self, demand: &Demand) -> RowKey {
        let it = self.it;
        let is_old = |id: &InstId| it.before.block_of(*id).is_some();
        let inst = match demand.cause {
            Cause::Dependence(ref dependence) if it.after.block_of(dependence.consumer).is_some() => {
                Some(dependence.consumer)
            }
            Cause::Rule(Rule::Entry) => None,
            Cause::Rule(Rule::PreciseMemory(access) | Rule::AfterGds(access)) => Some(access),
            _ => successors(Some(it.id), |&id| it.after.next(id)).find(is_old).or(it.before.last(self.decision.block)),
        };
        inst.map_or(self.decision.block.into(), RowKey::from)
    }

    fn arrows(&self, demands: &[&Demand]) -> Vec<Arrow> {
        let arrow = |demand: &&Demand| {
            let (from, to, label) = causes::arrow(self.it, demand)?;
            let to = to.map_or_else(|| self.consumer(demand), RowKey::from);
            Some(Arrow { from: reference(from), to: reference(to), kind: ArrowKind::Wait, label })
        };
        demands.iter().filter_map(arrow).filter(|arrow| arrow.from.key != arrow.to.key).take(ARROWS).collect()
    }
}

/// The demands that set the wait's counts.
fn setters<'a>(waited: Wait, demands: &[&'a Demand]) -> impl Iterator<Item = &'a Demand> {
    waited.iter().filter_map(|(counter, _)| setting(demands, counter))
}

/// Why a count is that number, in few enough words to be read as it plays. `counts::why` says it in full.
fn count_reason(demand: &Demand) -> Option<Text> {
    Some(match &demand.cause {
        Cause::Existing { .. } => return None,
        _ if demand.outdated => text!["is left from an earlier visit to the block"],
        Cause::Rule(_) if demand.count == 0 => text!["lets nothing stay in flight"],
        Cause::Rule(_) => text!["follows from that"],
        Cause::Dependence(dependence) => {
            let on_path = (!dependence.trace.path.is_empty()).then_some(" on some path");
            match &dependence.limit {
                Limit::Younger if demand.count == 0 => text!["is needed, since no operation is younger", on_path],
                Limit::Younger => {
                    text!["lets ", counted(demand.count as usize, "younger operation"), " stay in flight"]
                }
                Limit::Capacity => text!["is the weakest wait that the counter can hold"],
                Limit::Flat(_) => text!["is needed, since a FLAT access may finish out of order"],
                Limit::OutOfOrder(kinds) if kinds.iter().any(|kind| kind.event.is_scalar_memory()) => {
                    text!["is needed, since scalar loads finish in any order"]
                }
                Limit::OutOfOrder(_) => text!["is needed, since operations of different kinds keep no order"],
            }
        }
    })
}

/// Names the path that the queue is now drawn for, if the walk came by another.
fn way(decision: &Decision, demand: &Demand) -> Option<Text> {
    let Cause::Dependence(dependence) = &demand.cause else { return None };
    let trace = &dependence.trace;
    let (longest, &block) = (decision.backlog(demand.counter)?, trace.path.last()?);
    let is_other = longest.newest.get(trace.age as usize).is_some_and(|&listed| listed != trace.producer);
    (is_other && !demand.outdated).then(|| text![" The queue is shortest by way of ", block, "."])
}
