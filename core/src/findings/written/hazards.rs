//! The account of a written `s_nop` or `s_wait_alu`. The audit of hazards is asked again with less of it, and each new
//! finding is a pair of instructions that needs it.

use rustc_hash::FxHashSet;

use crate::audit::hazards::{LongNop, Mending, Setting, TooClose};
use crate::audit::{Audit, Kind, StepId};
use crate::explain::hazards::rule::{amount, verb};
use crate::explain::{Doc, code, listed, text};
use crate::findings::Checked;
use crate::findings::hazards::{condition, spell_fix};
use crate::findings::words::Writer;
use crate::hazards::{Pattern, Unit};
use crate::ir::{Editor, Function, InstId, Operand};
use crate::records::{Part, Text};
use crate::syntax::mir::Printer;
use crate::target::{DepCtr, op};

/// How many other pairs are named.
const NAMED: usize = 4;

pub fn explain(doc: &mut Doc, checked: &Checked, setting: Setting, id: InstId) {
    // That the text has this instruction shows that hazards are its concern, whichever passes have run.
    let setting = Setting { hazard_rec: Mending::Done, sgpr_hazards: Mending::Done, ..setting };
    let mut trials = Trials { checked, setting, id, function: checked.function.clone(), known: FxHashSet::default() };
    // Each other nop is as short as the audit's notes allow, so that of two nops for one hazard, one is needed.
    for finding in &checked.audit.findings {
        let step = &checked.audit.program[finding.step];
        if let Kind::LongNop(LongNop { needed, .. }) = finding.kind
            && step.statement.is_none()
            && step.inst != id
        {
            set(&mut trials.function, step.inst, needed.checked_sub(1).map(i64::from));
        }
    }
    let immediate = checked.function[id].first_imm().unwrap_or(0);
    trials.known = trials.with(Some(immediate), |trial| pairs(trial.audit).collect::<FxHashSet<_>>());
    match checked.function[id].opcode {
        op::S_NOP => trials.nop(doc, checked.function[id].wait_states()),
        _ => trials.wait_alu(doc, immediate),
    }
}

struct Trials<'a> {
    checked: &'a Checked<'a>,
    setting: Setting,
    id: InstId,
    function: Function,
    /// What is too close with the instruction as it is written.
    known: FxHashSet<Pair>,
}

#[derive(PartialEq, Eq, Hash)]
struct Pair {
    consumer: InstId,
    rule: &'static str,
}

/// `None` takes the instruction out.
fn set(function: &mut Function, id: InstId, immediate: Option<i64>) {
    let Some(immediate) = immediate else { return Editor::new(function, false).remove(id, || ()) };
    // A line of a dump may lack its operand.
    let operands = &mut function[id].operands;
    operands.retain(|operand| operand.imm().is_none());
    operands.insert(0, Operand::Imm(immediate));
}

fn hazards(audit: &Audit) -> impl Iterator<Item = (StepId, &TooClose)> {
    audit
        .findings
        .iter()
        .filter_map(|found| if let Kind::Hazard(hazard) = &found.kind { Some((found.step, &**hazard)) } else { None })
}

/// Also those that a warning only counts.
fn pairs(audit: &Audit) -> impl Iterator<Item = Pair> {
    hazards(audit).flat_map(|(step, found)| {
        let steps = [step].into_iter().chain(found.repeats.iter().copied());
        steps.map(|step| Pair { consumer: audit.program[step].inst, rule: found.hazard.name })
    })
}

impl Trials<'_> {
    /// Shows `look` the audit of the function with another immediate in the instruction. `None` takes it out.
    fn with<T: Default>(&self, immediate: Option<i64>, look: impl FnOnce(&Checked) -> T) -> T {
        let (mut function, subtarget) = (self.function.clone(), self.checked.subtarget);
        set(&mut function, self.id, immediate);
        let Some(audit) = Audit::of(&function, subtarget, &[], self.setting) else { return T::default() };
        look(&Checked {
            function: &function,
            printer: Printer::new(&function, subtarget),
            audit: &audit,
            ..*self.checked
        })
    }

    fn is_enough(&self, immediate: Option<i64>) -> bool {
        self.with(immediate, |trial| pairs(trial.audit).all(|pair| self.known.contains(&pair)))
    }

    /// Explains what is too close with this immediate. `lead` opens the sentence on the first pair, and `outcome` ends it.
    fn tell(&self, doc: &mut Doc, immediate: Option<i64>, lead: Text, outcome: &dyn Fn(&TooClose) -> Text) {
        self.with(immediate, |trial| {
            let is_new = |step: StepId, found: &TooClose| {
                !self.known.contains(&Pair { consumer: trial.audit.program[step].inst, rule: found.hazard.name })
            };
            let mut new = hazards(trial.audit).filter(|&(step, found)| is_new(step, found));
            let writer = |at| Writer { checked: trial, subtarget: trial.subtarget, at };
            let Some((step, first)) = new.next() else {
                let folded = pairs(trial.audit).filter(|pair| !self.known.contains(pair)).take(NAMED);
                let consumers = listed(folded.map(|pair| pair.consumer));
                return doc.headline(text![
                    lead,
                    consumers,
                    " may need it, under the same doubt as a warning of the audit."
                ]);
            };
            doc.headline(text![lead, pair(&writer(step), first), outcome(first), "."]);
            writer(step).hazard_details(doc, first);
            doc.list("Also served", new.take(NAMED).map(|(step, found)| text![pair(&writer(step), found), "."]));
        });
    }

    fn nop(&self, doc: &mut Doc, written: u32) {
        let giving = |wait_states: u32| wait_states.checked_sub(1).map(i64::from);
        let spelled = |wait_states: u32| code(format!("s_nop {}", wait_states - 1));
        let lead = text![spelled(written), " gives ", amount(written, Unit::WaitStates)];
        if self.is_enough(None) {
            return self.needless(doc, lead, Some(i64::from(written) - 1));
        }
        // Most nops are exact, so one less is tried first.
        let (mut short, mut enough, mut trial) = (0, written, written - 1);
        while trial > short {
            if self.is_enough(giving(trial)) {
                enough = trial;
            } else {
                short = trial;
            }
            trial = (short + enough) / 2;
        }
        let outcome = |found: &TooClose| match found.present.checked_sub(short) {
            Some(others) if found.needed > 0 && !matches!(found.hazard.pattern, Pattern::Clause) => {
                text![". That needs ", found.needed, ", and the other code between gives ", others]
            }
            _ => Text::new(),
        };
        self.tell(doc, giving(short), text![lead, ": "], &outcome);
        if enough < written && self.checked.is_complete() {
            doc.section.parts.insert(0, Part::Paragraph(text![spelled(enough), " would be enough."]));
        }
    }

    fn wait_alu(&self, doc: &mut Doc, immediate: i64) {
        let fields = DepCtr::all_on(self.checked.subtarget).filter(|field| field.get(immediate) < field.max());
        let without = |field: &DepCtr| Some(field.set(immediate, field.max()));
        let spelled = |field: DepCtr| code(format!("{}({})", field.name, field.get(immediate)));
        let (idle, needed): (Vec<_>, Vec<_>) = fields.partition(|field| self.is_enough(without(field)));
        for field in &needed {
            let outcome = |found: &TooClose| match spell_fix(&found.fix, self.checked.subtarget) {
                Some(fix) => text![", so it needs ", code(fix)],
                None => Text::new(),
            };
            self.tell(doc, without(field), text![spelled(*field), ": "], &outcome);
        }
        if !idle.is_empty() {
            self.needless(doc, text!["It waits for ", listed(idle.into_iter().map(spelled))], Some(immediate));
        } else if needed.is_empty() {
            doc.headline(text!["It waits for nothing: each of its fields is at its maximum."]);
        }
    }

    /// Taking it out adds no finding. It may still be too little for one that is there.
    fn needless(&self, doc: &mut Doc, lead: Text, immediate: Option<i64>) {
        let open = self.with(immediate, |trial| {
            let inst = |step: StepId| trial.audit.program[step].inst;
            let lies_between = |(step, found): &(StepId, &TooClose)| {
                let Some(producer) = found.producer.map(inst) else { return false };
                let above = [inst(*step)].into_iter().chain(trial.function.insts_before(inst(*step)));
                above.take_while(|&id| id != producer).any(|id| id == self.id)
            };
            let (step, found) = hazards(trial.audit).find(lies_between)?;
            let writer = Writer { checked: trial, subtarget: trial.subtarget, at: step };
            let lacks = spell_fix(&found.fix, trial.subtarget).map(|fix| text![", and still needs ", code(fix)]);
            doc.headline(text![lead.clone(), ", which is too little: ", pair(&writer, found), lacks, "."]);
            writer.hazard_details(doc, found);
            Some(())
        });
        if open.is_none() {
            doc.headline(text![lead, ", but no hazard that the audit knows needs that."]);
            doc.say(text![
                "It may be there for timing or for another GPU. LLVM also adds some where it cannot rule a hazard out."
            ]);
        }
    }
}

/// "X reads `v1`, which Y writes".
fn pair(writer: &Writer, found: &TooClose) -> Text {
    let (consumer, reg) = (writer.mention(Some(writer.at)), found.reg.map(|reg| code(writer.checked.register(reg))));
    let relation = match (found.producer.map(|producer| writer.mention(Some(producer))), found.link) {
        (None, _) => text![" is ", found.hazard.consumer.name],
        (Some(producer), _) if matches!(found.hazard.pattern, Pattern::Clause) => {
            text![" would join the clause of ", producer]
        }
        (Some(producer), Some(link)) if reg.is_some() => {
            text![" ", verb(link.consumer), " ", reg, ", which ", producer, " ", verb(link.producer)]
        }
        (Some(producer), _) => text![" follows ", producer],
    };
    text![found.doubt.map(condition), consumer, relation]
}
