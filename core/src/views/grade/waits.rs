//! Judges the waits and nops of an answer, by the audit.
//!
//! A count is the weakest if the very next instruction needs it: with one more, the audit finds that instruction at
//! risk. That rules out a wait which is needless, too strict or early. A wait that is wrong can make a later one that
//! is right look needless, so only the first fault is named.

use super::fault::{Fault, Guard};
use super::statement::is_nop;
use crate::analysis::{Cfg, Loops};
use crate::audit::lds::RaceKind;
use crate::audit::written::set_count;
use crate::audit::{Audit, Finding, Kind};
use crate::findings::Checked;
use crate::ir::{Editor, Function, Inst, InstId, Operand, Severity};
use crate::pipeline::Run;
use crate::target::{Counter, Prop, Subtarget, op};

/// The result of a run, with its audit.
struct Audited<'a> {
    run: &'a Run,
    function: &'a Function,
    subtarget: &'a Subtarget,
    audit: &'a Audit,
}

fn risks(audit: &Audit) -> impl Iterator<Item = &Finding> {
    audit.findings.iter().filter(|finding| finding.severity() > Severity::Note)
}

pub fn check_safe(run: &Run) -> Result<(), Fault> {
    let audited = Audited::new(run)?;
    risks(audited.audit).next().map_or(Ok(()), |finding| Err(audited.blame(finding)))
}

pub fn check_weakest(run: &Run) -> Result<(), Fault> {
    let audited = Audited::new(run)?;
    if risks(audited.audit).next().is_some() {
        return Err(Fault::NotYetSafe);
    }
    let function = audited.function;
    let insts: Vec<InstId> = function.all_insts().collect();
    for (at, stretch) in insts.split_inclusive(|&id| audited.does_work(&function[id])).enumerate() {
        // The calling convention asks for the waits that a called function starts with.
        if at > 0 || !audited.audit.program.has_caller() {
            audited.check_stretch(stretch)?;
        }
    }
    Ok(())
}

impl<'a> Audited<'a> {
    fn new(run: &'a Run) -> Result<Self, Fault> {
        let Checked { function, audit, .. } = Checked::new(run, run.stages.len()).map_err(Fault::NotAudited)?;
        Ok(Self { run, function, subtarget: &run.target.subtarget, audit })
    }

    fn does_work(&self, inst: &Inst) -> bool {
        !(inst.guaranteed_wait(self.subtarget).is_some() || is_nop(inst) || inst.is_debug() || inst.has(Prop::META))
    }

    /// The waits and nops directly before an instruction of a block, latest first.
    fn guards(&self, id: InstId) -> impl Iterator<Item = InstId> {
        self.function.insts_before(id).take_while(|&id| !self.does_work(&self.function[id]))
    }

    fn blame(&self, finding: &Finding) -> Fault {
        let inst = self.audit.program[finding.step].inst;
        let producer = finding.producer().map(|step| self.audit.program[step].inst);
        let stream = match &finding.kind {
            Kind::MissingWait(missing) => missing.stream,
            Kind::Lds(race) if race.youngest().kind != RaceKind::NoBarrier => race.youngest().stream,
            Kind::Lds(_) => return Fault::NoBarrier { inst, other: producer },
            Kind::Hazard(_) => {
                let nop = self.guards(inst).find(|&id| is_nop(&self.function[id]));
                return Fault::Hazard { inst, producer, nop };
            }
            _ => return Fault::NotChecked(inst),
        };
        let counter = stream.counter(self.subtarget);
        let counts = |id: &InstId| self.function[*id].guaranteed_wait(self.subtarget).is_some_and(|it| it.has(counter));
        // Any other wait has a counter to itself, and may well be right.
        let is_shared = |id: &InstId| self.function[*id].opcode == op::S_WAITCNT;
        let too_weak = self.guards(inst).find(counts).map(Guard::TooWeak);
        let guard = too_weak.or_else(|| self.guards(inst).find(is_shared).map(Guard::LacksCounter));
        Fault::InFlight { inst, producer, guard }
    }

    /// The instructions that are at risk after an edit.
    fn trial(&self, edit: &dyn Fn(&mut Function)) -> Vec<InstId> {
        let (mut function, last) = (self.function.clone(), self.run.stages.len());
        edit(&mut function);
        let audit = Audit::of(&function, self.subtarget, &self.run.fences(last), self.run.hazard_setting(last));
        audit.iter().flat_map(|audit| risks(audit).map(|finding| audit.program[finding.step].inst)).collect()
    }

    /// Some waits and nops, and then the instruction that they stand before, unless the code ends.
    fn check_stretch(&self, stretch: &[InstId]) -> Result<(), Fault> {
        let next = stretch.last().copied().filter(|&id| self.does_work(&self.function[id]));
        // What a pass inserted is not the student's.
        let written = || stretch.iter().copied().filter(|id| id.index() < self.run.input.id_count());
        let mut counts = Vec::new();
        for id in written() {
            match self.function[id].guaranteed_wait(self.subtarget) {
                Some(_) if self.ignores_operand(id) => return Err(Fault::OldWait(id)),
                Some(wait) if wait.is_empty() => return Err(Fault::Needless { wait: id, counter: None }),
                Some(wait) => counts.extend(wait.iter().map(|(counter, count)| (id, counter, count))),
                None => {}
            }
        }
        // Of two counts on one counter, the stricter makes the other look needless.
        counts.sort_by_key(|&(_, _, count)| count);
        counts.into_iter().try_for_each(|(wait, counter, count)| self.check_count(wait, counter, count, next))?;
        written().filter(|&id| is_nop(&self.function[id])).try_for_each(|nop| self.check_nop(nop))
    }

    fn ignores_operand(&self, wait: InstId) -> bool {
        let program = &self.audit.program;
        let mut steps = self.function.block_of(wait).into_iter().flat_map(|block| program.steps(block));
        steps.any(|step| program[step].inst == wait && program[step].effects.ignores_operand)
    }

    fn check_count(&self, wait: InstId, counter: Counter, count: u32, next: Option<InstId>) -> Result<(), Fault> {
        let at_risk = |count| self.trial(&|function| set_count(function, wait, counter, count, self.subtarget));
        let has_others = self.function[wait].guaranteed_wait(self.subtarget).is_some_and(|it| it.iter().count() > 1);
        let named = has_others.then(|| counter.name(self.subtarget));
        let without = at_risk(None);
        let (Some(next), false) = (next, without.is_empty()) else {
            return Err(Fault::Needless { wait, counter: named });
        };
        // A wait before a loop runs once, so it may serve any instruction.
        let is_hoisted = self.enters_loop(wait, next);
        let is_needed = |at_risk: &[InstId]| at_risk.iter().any(|&id| is_hoisted || id == next);
        if !is_needed(&without) {
            Err(Fault::Early { wait, counter: named, next })
        } else if !is_needed(&at_risk(Some(count + 1))) {
            Err(Fault::TooStrict { wait, counter: named, next })
        } else {
            Ok(())
        }
    }

    fn enters_loop(&self, from: InstId, to: InstId) -> bool {
        let loops = Loops::new(&Cfg::new(self.function));
        let entered = self.function.block_of(to).and_then(|block| loops.innermost(block));
        entered.zip(self.function.block_of(from)).is_some_and(|(entered, from)| !loops.contains(entered, from))
    }

    fn check_nop(&self, nop: InstId) -> Result<(), Fault> {
        if self.trial(&|function| Editor::new(function, false).remove(nop, || ())).is_empty() {
            return Err(Fault::NeedlessNop(nop));
        }
        let count = self.function[nop].first_imm().unwrap_or(0);
        if count > 0 && self.trial(&|function| function[nop].operands = vec![Operand::Imm(count - 1)]).is_empty() {
            return Err(Fault::LongNop(nop));
        }
        Ok(())
    }
}
