//! What a reduction must keep. It is named by input lines, which instructions keep in every smaller function.

use std::mem::{Discriminant, discriminant};

use crate::audit::{Finding, Kind, StepKind};
use crate::findings::Checked;
use crate::ir::{Function, InstId, Operand, Severity};
use crate::passes::waitcnt::{Cause, Reason, Rule};
use crate::pipeline::Run;
use crate::target::{Opcode, Wait};

pub struct Symptom {
    /// For a change, the stage that makes it. For a finding, the stage that is yet to run.
    stage: usize,
    pub line: u32,
    pub facts: Facts,
}

#[derive(PartialEq)]
pub enum Facts {
    /// An instruction before and after a pass, and for a wait, what it waits for.
    Change {
        before: Option<Shape>,
        after: Option<Shape>,
        causes: Vec<Source>,
    },
    Finding {
        kind: Discriminant<Kind>,
        severity: Severity,
        opcode: Opcode,
        missing: Option<MissingWaitFacts>,
    },
}

/// An opcode, its immediates, and how many operands it has.
type Shape = (Opcode, Vec<i64>, usize);

#[derive(PartialEq)]
pub enum Source {
    Producer(u32),
    Rule(Discriminant<Rule>),
}

#[derive(PartialEq)]
pub struct MissingWaitFacts {
    producer: Option<u32>,
    fix: Wait,
    /// The last wait on the way that is on the right counter. Without it, a weak wait would reduce to a missing one.
    weak_wait: Option<u32>,
}

impl Symptom {
    /// Of the instruction: what is unsafe in the result, or else its last change, or else any other finding.
    pub fn of(run: &Run, id: InstId) -> Option<Self> {
        let last = run.stages.len();
        let finding = |stage, least| {
            let checked = Checked::new(run, stage).ok()?;
            let at_row = |found: &&Finding| checked.audit.program[found.step].inst == id && found.severity() >= least;
            let found = checked.audit.findings.iter().filter(at_row).max_by_key(|found| found.severity())?;
            Some(Self { stage, line: checked.function[id].line, facts: finding_facts(run, &checked, found) })
        };
        let change = |stage| {
            let facts = change_facts(run, stage, id)?;
            Some(Self { stage, line: run.before(stage + 1)[id].line, facts })
        };
        (finding(last, Severity::Warning))
            .or_else(|| (0..last).rev().find_map(change))
            .or_else(|| finding(last, Severity::Note))
            .or_else(|| finding(0, Severity::Note))
    }

    /// The instruction that shows it in this run.
    pub fn find(&self, run: &Run) -> Option<InstId> {
        if let Facts::Change { .. } = self.facts {
            let after = run.before(self.stage + 1);
            let mut ids = (0..after.id_count() as u32).map(InstId).filter(|&id| after[id].line == self.line);
            return ids.find(|&id| change_facts(run, self.stage, id).as_ref() == Some(&self.facts));
        }
        let checked = Checked::new(run, self.stage).ok()?;
        let inst = |found: &Finding| checked.audit.program[found.step].inst;
        let is_same = |found: &&Finding| {
            checked.function[inst(found)].line == self.line && finding_facts(run, &checked, found) == self.facts
        };
        checked.audit.findings.iter().find(is_same).map(inst)
    }
}

fn shape(function: &Function, id: InstId) -> Option<Shape> {
    function.block_of(id)?;
    let inst = &function[id];
    Some((inst.opcode, inst.operands.iter().filter_map(Operand::imm).collect(), inst.operands.len()))
}

fn change_facts(run: &Run, stage: usize, id: InstId) -> Option<Facts> {
    let function = run.before(stage + 1);
    let (before, after) = (shape(run.before(stage), id), shape(function, id));
    // A change of liveness flags alone is not shown as one.
    let bare = |function: &Function| function.block_of(id).map(|_| function[id].without_liveness());
    if bare(run.before(stage)) == bare(function) {
        return None;
    }
    let mut causes = Vec::new();
    if let Some(log) = run.stages[stage].log.entries().downcast_ref::<crate::ir::Log<Reason>>()
        && let Some(Reason::Wait(decision)) = log.iter().rfind(|entry| entry.inst == id).map(|entry| &entry.reason)
    {
        causes.extend(decision.demands.iter().filter_map(|demand| match &demand.cause {
            Cause::Dependence(dependence) => Some(Source::Producer(function[dependence.trace.producer.inst].line)),
            Cause::Rule(rule) => Some(Source::Rule(discriminant(rule))),
            _ => None,
        }));
    }
    Some(Facts::Change { before, after, causes })
}

fn finding_facts(run: &Run, checked: &Checked<'_>, found: &Finding) -> Facts {
    let (Checked { audit, function, .. }, subtarget) = (checked, &run.target.subtarget);
    let inst = |step| &function[audit.program[step].inst];
    let missing =
        if let Kind::MissingWait(missing) | Kind::Capacity(missing) = &found.kind { Some(missing) } else { None };
    let missing = missing.map(|missing| {
        let counts_the_same = |&step: &_| {
            let wait = inst(step).operands.iter().find_map(Operand::imm);
            let wait = wait.and_then(|immediate| Wait::of(inst(step).opcode, immediate, subtarget)).unwrap_or_default();
            audit.program[step].kind == StepKind::Wait
                && missing.fix.iter().any(|(counter, _)| wait.get(counter).is_some())
        };
        let weak_wait =
            audit.replay(found.step, missing).into_iter().rfind(counts_the_same).map(|step| inst(step).line);
        MissingWaitFacts { producer: missing.producer.map(|step| inst(step).line), fix: missing.fix, weak_wait }
    });
    Facts::Finding {
        kind: discriminant(&found.kind),
        severity: found.severity(),
        opcode: inst(found.step).opcode,
        missing,
    }
}
