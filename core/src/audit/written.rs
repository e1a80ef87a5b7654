//! What one written wait is good for. The audit itself answers: it is asked again with that wait weakened, and each new
//! finding is an instruction that needs it. So this account cannot disagree with the audit's findings.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::fixpoint::solve;
use super::hardware::Stream;
use super::missing_waits::advance;
use super::state::State;
use super::{Audit, Finding, Kind, MissingWait, Need, Program, Slack, StepId};
use crate::analysis::Trails;
use crate::ir::{BlockId, Function, InstId, Operand, Severity};
use crate::target::{Counter, PhysReg, Subtarget, Wait, WaitLayout};

/// The account of one count of a wait.
pub struct Count {
    pub counter: Counter,
    pub written: u32,
    /// What may be in flight on the counter just before the wait, on any path. The oldest comes first.
    pub in_flight: Vec<Operation>,
    /// The largest count with no new finding. `None` if nothing needs the wait on this counter.
    pub largest: Option<u32>,
    /// Whether a note of the audit suggests `largest`.
    pub has_note: bool,
    /// Those that set `largest` come first.
    pub dependents: Vec<Dependent>,
    /// An instruction for which this is the last wait on the counter, and too weak.
    pub unserved: Option<Dependent>,
}

#[derive(Clone, Copy)]
pub struct Operation {
    /// `None` is the caller.
    pub inst: Option<InstId>,
    pub stream: Stream,
    /// How many operations are sure to finish after it.
    pub younger: u32,
    pub reg: Option<PhysReg>,
}

/// An instruction that must not run while an operation is in flight.
pub struct Dependent {
    pub consumer: InstId,
    /// `None` is the caller.
    pub producer: Option<InstId>,
    /// The finding that it would be.
    pub kind: Kind,
    pub path: Vec<BlockId>,
}

/// Audits a function with other counts in one wait.
pub struct Trials<'a> {
    /// Each other wait is as weak as the audit's notes allow, so that of two waits for one result, one is needed.
    function: Function,
    subtarget: &'a Subtarget,
    audit_of: &'a dyn Fn(&Function) -> Option<Audit>,
    audit: &'a Audit,
    wait: StepId,
    known: FxHashSet<Race>,
}

/// What tells one finding from another across trials.
#[derive(PartialEq, Eq, Hash)]
struct Race {
    consumer: StepId,
    producer: Option<StepId>,
    fix: Option<Wait>,
    severity: u8,
}

/// `None` for a note that only says that something could be weaker.
fn race(finding: &Finding) -> Option<Race> {
    let (fix, severity) = (finding.missing_wait(), finding.severity());
    let race = Race { consumer: finding.step, producer: finding.producer(), fix, severity: severity as u8 };
    (severity > Severity::Note || matches!(finding.kind, Kind::Capacity(_))).then_some(race)
}

impl<'a> Trials<'a> {
    /// `audit` is that of `function`, and `wait` one of its steps.
    pub fn new(
        function: &Function,
        subtarget: &'a Subtarget,
        audit_of: &'a dyn Fn(&Function) -> Option<Audit>,
        audit: &'a Audit,
        wait: StepId,
    ) -> Self {
        let mut function = function.clone();
        for finding in audit.findings.iter().filter(|finding| finding.step != wait) {
            let step = &audit.program[finding.step];
            let (Kind::Slack(slack), None) = (&finding.kind, &step.statement) else { continue };
            for slack in slack {
                set_count(&mut function, step.inst, slack.counter, slack.need.count(), subtarget);
            }
        }
        let known = audit.findings.iter().filter_map(race).collect();
        Self { function, subtarget, audit_of, audit, wait, known }
    }

    pub fn count(&mut self, counter: Counter, written: u32) -> Count {
        let mut dependents = self.dependents(counter, None);
        let mut largest = None;
        if !dependents.is_empty() {
            let (mut safe, mut racy, mut strictest) = (written, counter.max(self.subtarget), Vec::new());
            // Most waits are exact, so the next count is tried first.
            let mut trial = written + 1;
            while trial < racy {
                match self.dependents(counter, Some(trial)) {
                    found if found.is_empty() => safe = trial,
                    found => (racy, strictest) = (trial, found),
                }
                trial = (safe + racy).div_ceil(2);
            }
            dependents.retain(|dependent| strictest.iter().all(|first| first.consumer != dependent.consumer));
            dependents.splice(..0, strictest);
            largest = Some(safe);
        }
        self.set(counter, Some(written));
        let in_flight = in_flight(&self.audit.program, self.wait, counter, self.subtarget);
        let has_note = self.audit.findings.iter().any(|finding| {
            let is_about_counter =
                |slack: &Slack| slack.counter == counter && largest.map(Need::Count) == Some(slack.need);
            finding.step == self.wait
                && matches!(&finding.kind, Kind::Slack(slack) if slack.iter().any(is_about_counter))
        });
        Count {
            counter,
            written,
            unserved: self.unserved(counter, &in_flight),
            in_flight,
            largest,
            has_note,
            dependents,
        }
    }

    fn set(&mut self, counter: Counter, count: Option<u32>) {
        set_count(&mut self.function, self.audit.program[self.wait].inst, counter, count, self.subtarget);
    }

    /// The findings that are new with this count.
    fn dependents(&mut self, counter: Counter, count: Option<u32>) -> Vec<Dependent> {
        self.set(counter, count);
        let Some(audit) = (self.audit_of)(&self.function) else { return Vec::new() };
        let new = audit.findings.iter().filter(|finding| race(finding).is_some_and(|race| !self.known.contains(&race)));
        new.map(|finding| Dependent::new(&audit, finding)).collect()
    }

    fn unserved(&self, counter: Counter, in_flight: &[Operation]) -> Option<Dependent> {
        let Audit { program, findings, .. } = self.audit;
        findings.iter().find_map(|finding| {
            finding.missing_wait()?.get(counter)?;
            let before: Vec<_> = match &finding.kind {
                Kind::MissingWait(missing) => self.audit.replay(finding.step, missing),
                _ => program.steps(program[finding.step].block).take_while(|&step| step < finding.step).collect(),
            };
            let waits = |step: &StepId| *step == self.wait || program[*step].effects.wait.has(counter);
            let is_ours = before.into_iter().rfind(waits) == Some(self.wait)
                && in_flight.iter().any(|it| it.inst == finding.producer().map(|step| program[step].inst));
            is_ours.then(|| Dependent::new(self.audit, finding))
        })
    }
}

impl Dependent {
    fn new(audit: &Audit, finding: &Finding) -> Self {
        let inst = |step: StepId| audit.program[step].inst;
        let path = if let Kind::MissingWait(missing) = &finding.kind { audit.path(missing) } else { Vec::new() };
        Self { consumer: inst(finding.step), producer: finding.producer().map(inst), kind: finding.kind.clone(), path }
    }

    /// `None` if it is no register that needs the wait.
    pub fn race(&self) -> Option<&MissingWait> {
        if let Kind::MissingWait(missing) | Kind::Capacity(missing) = &self.kind { Some(missing) } else { None }
    }
}

pub fn set_count(function: &mut Function, id: InstId, counter: Counter, count: Option<u32>, subtarget: &Subtarget) {
    let layout = WaitLayout::of(function[id].opcode, subtarget).unwrap_or(WaitLayout::Single(counter));
    if let Some(Operand::Imm(immediate)) = function[id].operands.iter_mut().find(|operand| operand.imm().is_some()) {
        let mut wait = layout.decode(*immediate);
        wait.set(counter, count);
        *immediate = layout.encode(wait, subtarget);
    }
}

fn in_flight(program: &Program, wait: StepId, counter: Counter, subtarget: &Subtarget) -> Vec<Operation> {
    let mut before = State::default();
    solve(program, &mut Trails::none(), &mut |block, state| {
        for step in program.steps(block) {
            if step == wait {
                before = state.clone();
            }
            advance(program, step, state, subtarget, &mut |_| {});
        }
    });
    let counted = before.0.iter().filter(|pending| pending.claim.stream.counter(subtarget) == counter);
    let mut operations: Vec<_> = counted
        .map(|pending| Operation {
            inst: pending.producer.map(|step| program[step].inst),
            stream: pending.claim.stream,
            younger: pending.age.into(),
            reg: pending.claim.place.reg(),
        })
        .collect();
    // An operation has a claim for each place, and perhaps for each doubt.
    operations.sort_by_key(|operation| (operation.inst, operation.reg.is_none(), Reverse(operation.younger)));
    operations.dedup_by_key(|operation| operation.inst);
    operations.sort_by_key(|operation| Reverse(operation.younger));
    operations
}
