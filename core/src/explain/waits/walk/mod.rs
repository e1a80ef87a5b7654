//! The scenes of the wait pass: its walk from the wait before, or from the top of the block, to one of its edits.
//!
//! All is told from the [`Decision`] that the edit carries, so it is what the pass knew on that visit to the block.

mod approach;
mod edit;

use std::ptr;

use rustc_hash::FxHashSet;

use super::queues::InFlight;
use super::{Waits, carried_by, existing, met, stalls};
use crate::analysis::Cfg;
use crate::explain::Doc;
use crate::ir::InstId;
use crate::passes::waitcnt::{Decision, Demand};
use crate::records::Change;
use crate::target::Counter;

/// What the walks through one function share.
struct Survey {
    cfg: Cfg,
    /// The counters that any wait finds this function's operations on. Every scene draws them, so none comes and goes.
    counters: u16,
    /// The instructions before which the pass deleted a wait.
    after_deleted: FxHashSet<InstId>,
}

struct Walk<'a> {
    it: &'a Waits<'a>,
    decision: &'a Decision,
    survey: &'a Survey,
    queues: Vec<InFlight>,
}

pub fn tell(doc: &mut Doc, it: &Waits) {
    let decision = carried_by(it, it.id).or_else(|| Some(existing::fate(it, it.id)?.0));
    let Some(decision) = decision else { return };
    let survey = it.kept(|| survey(it));
    let waited = stalls(it, it.id);
    let is_drawn = |counter: &Counter| survey.counters & counter.bit() != 0 || waited.has(*counter);
    let queues = Counter::TRACKED.into_iter().filter(is_drawn).map(|counter| InFlight::at(it, decision, counter));
    let mut walk = Walk { it, decision, survey, queues: queues.collect() };

    // One decision can make several edits, such as a wait for each counter on gfx12. The first tells the way there.
    let earlier = made_earlier(it, decision);
    let is_first = !earlier.iter().any(|&id| is_edited(it, id));
    if is_first {
        walk.approach(doc);
    }
    let is_deleted = it.change == Change::Removed;
    let demands = if is_deleted { Vec::new() } else { met(decision, waited) };
    for queue in &mut walk.queues {
        if let Some(demand) = setting(&demands, queue.counter) {
            queue.follow(decision, demand);
        }
        for &id in earlier.iter().filter(|&&id| it.after.block_of(id).is_some()) {
            [_, *queue] = queue.split(stalls(it, id)[queue.counter]);
        }
    }
    if is_deleted {
        return walk.deletion(doc);
    }
    walk.causes(doc, waited, &demands, is_first);
    walk.edit(doc, waited, &demands);
    walk.drain(doc, waited, &demands);
}

fn survey(it: &Waits) -> Survey {
    let mut survey = Survey { cfg: Cfg::new(it.after), counters: 0, after_deleted: FxHashSet::default() };
    for entry in it.log {
        let Some(decision) = entry.reason.decision() else { continue };
        let own = decision.backlogs.iter().filter(|backlog| !backlog.newest.is_empty());
        own.for_each(|backlog| survey.counters |= backlog.counter.bit());
    }
    let mut is_after_deleted = false;
    for id in it.before.all_insts() {
        if it.after.block_of(id).is_none() {
            is_after_deleted |= existing::fate(it, id).is_some();
        } else if std::mem::take(&mut is_after_deleted) && it.before.prev(id).is_some() {
            survey.after_deleted.insert(id);
        }
    }
    survey
}

/// The waits that the pass dealt with under the same decision, before this one.
fn made_earlier(it: &Waits, decision: &Decision) -> Vec<InstId> {
    let is_same = |at: &usize| it.log[*at].reason.decision().is_some_and(|other| ptr::eq(other, decision));
    let own = it.index.of(it.id.0).map(|at| at as usize).find(is_same).unwrap_or(0);
    (0..own).rev().take_while(is_same).map(|at| it.log[at].inst).collect()
}

fn is_edited(it: &Waits, id: InstId) -> bool {
    it.before.block_of(id).is_none() || it.after.block_of(id).is_none() || it.before[id] != it.after[id]
}

/// The demand that sets the count of a counter.
fn setting<'a>(demands: &[&'a Demand], counter: Counter) -> Option<&'a Demand> {
    demands.iter().copied().find(|demand| demand.counter == counter)
}
