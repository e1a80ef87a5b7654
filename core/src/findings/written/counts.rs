//! The sentences and figures for the counts of a written wait.

use crate::audit::Kind;
use crate::audit::hardware::{Access, Hold};
use crate::audit::lds::RaceKind;
use crate::audit::written::{Count, Dependent, Operation};
use crate::explain::{Doc, code, counted, listed, text};
use crate::findings::Checked;
use crate::findings::words::rules::Caveat;
use crate::ir::InstId;
use crate::records::{ArrowKind, Fate, Inline, Queue, QueueEntry, Severity, Text};
use crate::target::Wait;

/// More instructions than this are only counted.
const NAMED: usize = 4;
/// How many operations of a queue, or blocks of a path, are drawn.
const DRAWN: usize = 24;

pub fn explain(doc: &mut Doc, checked: &Checked, wait: InstId, counts: &[Count]) {
    // The count that matters most gives the headline.
    let mut ranked: Vec<_> = counts.iter().collect();
    ranked.sort_by_cached_key(|count| {
        (count.unserved.is_none(), count.largest.is_none(), count.largest != Some(count.written))
    });
    for count in ranked {
        let writer = Writer { checked, count };
        if let Some(unserved) = &count.unserved {
            writer.too_weak(doc, unserved);
        }
        match (count.dependents.first(), count.largest) {
            (Some(first), Some(largest)) => writer.needed(doc, first, largest),
            _ if count.unserved.is_some() => {}
            _ => writer.needless(doc, wait),
        }
        for dependent in count.unserved.iter().chain(count.dependents.iter().take(NAMED)) {
            if let Some(producer) = dependent.producer {
                let to = if producer == dependent.consumer { wait } else { dependent.consumer };
                doc.arrow(producer, to, ArrowKind::Wait, writer.contested(dependent).unwrap_or_default());
            }
        }
    }
    let has_slack = counts.iter().any(|count| count.unserved.is_none() && count.largest != Some(count.written));
    if has_slack && checked.count(Severity::Error) > 0 {
        doc.say(text!["The audit has an error in this function. Mend that before you weaken a wait."]);
    }
}

/// Adds each count's queue and path, and the others that need it.
pub fn draw(doc: &mut Doc, checked: &Checked, counts: &[Count]) {
    for count in counts {
        let writer = Writer { checked, count };
        if !count.in_flight.is_empty() {
            doc.queue(writer.queue());
        }
        let first = count.unserved.as_ref().or(count.dependents.first());
        if let Some(first) = first.filter(|first| (2..=DRAWN).contains(&first.path.len())) {
            doc.path("The path that sets the count", first.path.iter().copied());
        }
        let others = count.dependents.iter().take(NAMED).skip(1).map(|dependent| writer.dependence(dependent));
        let more = count.dependents.len().saturating_sub(NAMED);
        let more = (more > 0).then(|| text![counted(more, "more instruction"), "."]);
        doc.list(format!("Also served on {}", writer.name()), others.chain(more));
    }
}

struct Writer<'a> {
    checked: &'a Checked<'a>,
    count: &'a Count,
}

impl Writer<'_> {
    fn name(&self) -> &'static str {
        self.count.counter.name(self.checked.subtarget)
    }

    /// `vmcnt(1)`.
    fn spelled(&self, count: u32) -> Inline {
        code(Wait::on(self.count.counter, count).spelling(self.checked.subtarget))
    }

    fn contested(&self, dependent: &Dependent) -> Option<String> {
        dependent.race()?.contested().map(|reg| self.checked.register(reg))
    }

    fn dependence(&self, dependent: &Dependent) -> Text {
        let Dependent { consumer, producer, kind, .. } = dependent;
        let producer = match *producer {
            Some(producer) if producer == *consumer => text!["its own previous run"],
            producer => mention(producer),
        };
        let Some(race) = dependent.race() else {
            let Kind::Lds(race) = kind else {
                return text![*consumer, " is safe only once ", producer, " is complete."];
            };
            let doubt = race.youngest().address.is_none().then_some(", if the addresses overlap");
            let verb = match race.youngest().kind {
                RaceKind::Barrier => " lets other waves touch LDS that ",
                RaceKind::OwnWave | RaceKind::NoBarrier => " touches LDS that ",
            };
            return text![*consumer, verb, producer, " may still be using", doubt, "."];
        };
        let reg = self.contested(dependent).map_or_else(|| text!["a register"], |reg| text![code(reg)]);
        let pending = if race.hold == Hold::Write { " may not have written yet" } else { " may not have read yet" };
        let relation = match race.touch.access {
            Access::Read => text![" reads ", reg, ", which ", producer, pending],
            Access::Write => text![" overwrites ", reg, ", which ", producer, pending],
            Access::Return => text![" hands ", reg, " to the caller, which ", producer, pending],
            _ => text![" orders memory, so ", producer, " must be complete"],
        };
        text![*consumer, relation, race.doubt.map(|doubt| text![", ", Caveat::of(doubt).condition]), "."]
    }

    fn too_weak(&self, doc: &mut Doc, unserved: &Dependent) {
        let verdict = if unserved.race().is_none_or(|race| race.doubt.is_some()) {
            " may be too weak: "
        } else {
            " is too weak: "
        };
        doc.headline(text![self.spelled(self.count.written), verdict, self.dependence(unserved)]);
        if let Some(operation) = self.operation(unserved) {
            doc.say(self.why(operation.younger, Some(operation)));
        }
    }

    fn needed(&self, doc: &mut Doc, first: &Dependent, largest: u32) {
        let written = self.count.written;
        doc.headline(text![self.spelled(written), ": ", self.dependence(first)]);
        if self.count.unserved.is_none() {
            let verdict = match self.count.has_note {
                true => " would be safe too. ",
                false => " would do for that, though the audit does not suggest it: the wait may do other work too. ",
            };
            let slack = (largest > written).then(|| text![self.spelled(largest), verdict]);
            doc.say(text![slack, self.why(largest, self.operation(first))]);
        }
    }

    fn operation(&self, dependent: &Dependent) -> Option<&Operation> {
        self.count.in_flight.iter().find(|operation| operation.inst == dependent.producer)
    }

    /// Why `largest` is the largest count that shows the operation to be complete.
    fn why(&self, largest: u32, operation: Option<&Operation>) -> Text {
        let (name, count) = (code(self.name()), self.spelled(largest));
        if operation.is_some_and(|operation| !operation.stream.is_ordered()) {
            return text![
                "Scalar memory operations finish in any order, so only ",
                count,
                " proves that this one has."
            ];
        } else if largest == 0 {
            return text!["No later operation on ", name, " is sure to finish after it, so it takes ", count, "."];
        } else if largest + 1 == self.count.counter.max(self.checked.subtarget) {
            return text![count, " is the weakest wait that ", name, " can count to."];
        }
        let is_younger =
            |other: &&Operation| other.younger < largest && operation.is_some_and(|it| it.stream == other.stream);
        let younger: Vec<_> = self.count.in_flight.iter().filter(is_younger).collect();
        let which =
            (younger.len() == largest as usize && younger.len() <= NAMED).then(|| text![": ", some_of(&younger)]);
        let later = counted(largest as usize, "later operation");
        text![name, " falls in issue order, and ", count, " leaves ", later, " in flight", which, "."]
    }

    fn needless(&self, doc: &mut Doc, wait: InstId) {
        let Count { written, in_flight, .. } = self.count;
        let awaited: Vec<_> = in_flight.iter().filter(|operation| operation.younger >= *written).collect();
        let outcome = match awaited[..] {
            [] if in_flight.is_empty() => text![" finds nothing in flight."],
            [] => text![" is sure of no operation: each may be among those that it leaves in flight."],
            _ if awaited.iter().any(|operation| operation.inst.is_none()) => {
                text![" waits for what the caller left in flight, as the calling convention asks."]
            }
            _ => text![" waits for ", some_of(&awaited), ". No register depends on that, but it may order memory."],
        };
        doc.headline(text![self.spelled(*written), outcome]);
        for operation in awaited.iter().rev().take(NAMED).filter_map(|operation| operation.inst) {
            doc.arrow(operation, wait, ArrowKind::Wait, self.name());
        }
    }

    fn queue(&self) -> Queue {
        let Count { written, in_flight, dependents, .. } = self.count;
        let in_order = in_flight.iter().all(|it| it.stream.is_ordered() && it.stream == in_flight[0].stream);
        let fate = |younger: u32| if younger < *written { Fate::InFlight } else { Fate::Drained };
        let more = |count: usize, younger| QueueEntry::new(None, format!("{count} more"), fate(younger));
        let (older, shown) = in_flight.split_at(in_flight.len().saturating_sub(DRAWN));
        let mut entries = Vec::from_iter(older.last().map(|last| more(older.len(), last.younger)));
        for (at, operation) in shown.iter().enumerate() {
            let is_needed = dependents.iter().any(|dependent| dependent.producer == operation.inst);
            let label = match operation.inst {
                Some(_) => operation.reg.map(|reg| self.checked.register(reg)).unwrap_or_default(),
                None => "the caller's".to_owned(),
            };
            entries.push(QueueEntry::new(
                operation.inst,
                label,
                if is_needed { Fate::Needed } else { fate(operation.younger) },
            ));
            // The audit forgets an operation once a later one holds the same places.
            let next = shown.get(at + 1).map_or(0, |next| next.younger + 1);
            if in_order && next < operation.younger {
                let cut = (*written).clamp(next, operation.younger);
                let stretches = [cut..operation.younger, next..cut].into_iter().filter(|ages| !ages.is_empty());
                entries.extend(stretches.map(|ages| more(ages.len(), ages.start)));
            }
        }
        Queue { counter: self.name().to_owned(), wait: Some(*written), in_order, entries }
    }
}

fn mention(operation: Option<InstId>) -> Text {
    operation.map_or_else(|| text!["an operation of the caller"], |inst| text![inst])
}

/// The youngest few, oldest first.
fn some_of(operations: &[&Operation]) -> Text {
    let (older, named) = operations.split_at(operations.len().saturating_sub(NAMED));
    let older = (!older.is_empty()).then(|| text![counted(older.len(), "older operation")]);
    listed(named.iter().map(|operation| mention(operation.inst)).chain(older))
}
