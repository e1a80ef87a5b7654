//! The sentences on hazards and on long nops.

use super::words::{Writer, draw_path, like_this};
use crate::audit::StepId;
use crate::audit::hazards::{Doubt, LongNop, TooClose};
use crate::explain::hazards::rule::{self, amount, verb};
use crate::explain::{Doc, code, text};
use crate::hazards::{Caution, Pattern, Remedy, Unit, passes};
use crate::ir::Inst;
use crate::records::{ArrowKind, Text};
use crate::syntax::asm;
use crate::target::{DepCtr, Subtarget, op};

/// How many of a warning's later places are listed.
const LISTED: usize = 20;

impl Writer<'_> {
    /// Returns the anchor in `docs/hardware.md`, and what to insert.
    pub fn hazard(&self, doc: &mut Doc, found: &TooClose) -> (&'static str, Option<String>) {
        let fix = spell_fix(&found.fix, self.subtarget);
        let remedy = match (&fix, found.hazard.remedy) {
            (Some(fix), Remedy::Nop | Remedy::VNop) => text!["add ", code(fix)],
            (Some(fix), _) => text!["it needs ", code(fix)],
            (None, Remedy::ExportPriority) => text!["add ", code("s_setprio 0"), " and a pause after it"],
            (None, _) => text!["the amount must be in another register"],
        };
        let repeats = found.repeats.len();
        let more = like_this(repeats as u32);
        doc.headline(text![self.too_close(found), "; ", found.doubt.map(condition), remedy, more, "."]);
        if !doc.brief {
            self.hazard_details(doc, found);
        }
        let is_expert = matches!(found.hazard.pattern, Pattern::ExpertMode);
        (if is_expert { "expert-scheduling" } else { "hazards" }, fix)
    }

    fn too_close(&self, found: &TooClose) -> Text {
        let TooClose { hazard, needed, present, .. } = *found;
        let reg = found.reg.map(|reg| code(self.checked.register(reg)));
        let Some(producer) = found.producer.map(|producer| self.mention(Some(producer))) else {
            return text!["This is ", hazard.consumer.name];
        };
        let counts_distance = needed > 0 && hazard.remedy.fields().is_empty();
        let gap = match present {
            _ if !counts_distance => "after ".to_owned(),
            0 if hazard.unit == Unit::WaitStates => "directly after ".to_owned(),
            _ => format!("only {} after ", amount(present, hazard.unit)),
        };
        let pair = match (hazard.pattern, found.link) {
            (Pattern::Clause, _) if reg.is_some() => {
                return text!["This joins ", producer, " in a clause that both reads and loads ", reg];
            }
            (Pattern::Clause, _) => return text!["This store joins the clause of ", producer],
            (Pattern::AfterValuRead | Pattern::NotRewritten, _) => {
                let is_read = found.reg.is_some_and(|reg| self.inst(self.at).uses_phys(reg));
                let reads = if is_read { "This reads " } else { "The code that runs next may read " };
                text![reads, reg, " while ", producer, " may still be writing it"]
            }
            (_, Some(link)) => {
                text!["This ", verb(link.consumer), " ", reg, " ", gap, producer, " ", verb(link.producer), " it"]
            }
            (_, None) => text!["This comes ", gap, producer],
        };
        let is_expert = matches!(hazard.pattern, Pattern::ExpertMode) && found.doubt != Some(Doubt::ExpertMode);
        let lack = counts_distance.then(|| format!(", and needs {} between", amount(needed, hazard.unit)));
        text![pair, lack, is_expert.then_some(", in expert scheduling mode")]
    }

    pub fn hazard_details(&self, doc: &mut Doc, found: &TooClose) {
        rule::state(doc, found.hazard, found.case, found.link, found.needed);
        if let Some(doubt) = found.doubt {
            doc.say(text![reason(doubt)]);
        }
        if let Some(producer) = found.producer {
            if found.case.is_some_and(|case| case.depends_on_passes()) {
                let passes = passes(self.inst(producer), self.subtarget);
                doc.say(text![
                    "The distance depends on the matrix unit's passes: ",
                    self.mention(Some(producer)),
                    " takes ",
                    passes,
                    "."
                ]);
            }
            if found.counts_fixes && found.present > 0 {
                doc.say(text!["The distance includes what the findings before this one add."]);
            }
            let program = &self.checked.audit.program;
            if [producer, self.at].iter().any(|&step| program[step].statement.is_some()) {
                doc.say(text!["llc does not look inside inline asm, so no pass mends this."]);
            }
            let label = found.reg.map_or_else(|| found.hazard.name.to_owned(), |reg| self.checked.register(reg));
            self.hazard_arrow(doc, (producer, self.at), label);
            draw_path(doc, found.path(self.checked.audit));
        }
        let title = if found.repeats.len() > LISTED { "The next places like this" } else { "The places like this" };
        doc.list(title, found.repeats.iter().take(LISTED).map(|&step| self.mention(Some(step))));
    }

    fn hazard_arrow(&self, doc: &mut Doc, (producer, consumer): (StepId, StepId), label: String) {
        let program = &self.checked.audit.program;
        doc.arrow(program[producer].inst, program[consumer].inst, ArrowKind::Order, label);
    }

    /// Returns the anchor in `docs/hardware.md`, and the shortest nop that is still safe.
    pub fn long_nop(&self, doc: &mut Doc, nop: &LongNop) -> (&'static str, Option<String>) {
        let spell = |wait_states: u32| format!("s_nop {}", wait_states - 1);
        let shortest = (nop.needed > 0).then(|| spell(nop.needed));
        doc.headline(match &shortest {
            Some(shortest) => {
                text![code(spell(nop.written)), " is longer than needed: ", code(shortest), " is enough."]
            }
            None => text![code(spell(nop.written)), " is needed by no hazard that the audit knows."],
        });
        if let Some((producer, consumer)) = nop.pair {
            let (first, second) = (self.mention(Some(producer)), self.mention(Some(consumer)));
            doc.say(text![second, " needs ", amount(nop.needed, Unit::WaitStates), " of it, to follow ", first, "."]);
            self.hazard_arrow(doc, (producer, consumer), amount(nop.needed, Unit::WaitStates));
        }
        doc.say(text![
            "A nop must stay if it is there for timing, for another GPU, or for code that is not in this text."
        ]);
        ("long-nops", Some(shortest.unwrap_or_else(|| "none".to_owned())))
    }
}

/// As `s_nop 1`, `3 × v_nop` or `va_vdst(0)`.
pub fn spell_fix(fix: &[Inst], subtarget: &Subtarget) -> Option<String> {
    let first = fix.first()?;
    let spell = |inst| asm::spell_values(inst, subtarget);
    Some(match (first.opcode, first.first_imm()) {
        (op::S_WAITCNT_DEPCTR, Some(immediate)) => {
            let waits = DepCtr::all_on(subtarget).filter(|field| field.get(immediate) < field.max());
            waits.map(|field| format!("{}({})", field.name, field.get(immediate))).collect::<Vec<_>>().join(" ")
        }
        (op::V_NOP_e32, _) if fix.len() > 1 => format!("{} × {}", fix.len(), spell(first)),
        _ => fix.iter().map(spell).collect::<Vec<_>>().join("; "),
    })
}

/// To stand before the remedy.
pub fn condition(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Xnack => "if XNACK is on, ",
        Doubt::StoreAddress => "if XNACK is on and the addresses overlap, ",
        Doubt::ExpertMode => "if the wave is in expert scheduling mode, ",
        Doubt::OtherCounter => "unless a wait on another counter covers that, ",
        Doubt::OtherFunction => "depending on what a caller or callee does with it, ",
        Doubt::LaterPass => "unless llc has yet to mend hazards, ",
        Doubt::Allocation => "if the wave has no further VGPR, ",
        Doubt::Workaround => "to follow LLVM's workaround, ",
        Doubt::Caution(Caution::LaneMask | Caution::NotInIsa) => "by LLVM's rule, which is stricter than the ISA's, ",
        Doubt::Caution(Caution::Overwritten) => "by LLVM's rule, which overlooks the SALU's write since, ",
        Doubt::Caution(Caution::BrokenByMiopen) => "by LLVM's rule, which MIOpen's kernels break, ",
        Doubt::Caution(Caution::OverForAco) => "by LLVM's rule, which is stricter than ACO's, ",
        Doubt::Caution(Caution::AfterLlvm22) => "by a rule that LLVM added after release 22, ",
    }
}

fn reason(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Xnack => {
            "The text does not say whether XNACK is on. With xnack- in the target, or -mattr=-xnack, this is safe."
        }
        Doubt::StoreAddress => {
            "A replayed load would see what the store wrote. If they touch different memory, or XNACK is off, this is safe."
        }
        Doubt::ExpertMode => "SCHED_MODE is set from a register, so the text does not say which mode the wave is in.",
        Doubt::OtherCounter => {
            "A wait for memory lies between the two, and llc takes any such wait to be enough. It does not show that this instruction has finished."
        }
        Doubt::OtherFunction => {
            "The hazard needs a VALU read of the register before the write, and a read after it. One of them would be in another function. llc takes both to happen."
        }
        Doubt::LaterPass => {
            "This MIR has some nops or ALU waits, but does not say which passes it has been through. Add -run-pass=post-RA-hazard-rec,amdgpu-wait-sgpr-hazards to audit what llc makes of it."
        }
        Doubt::Allocation => "The code names no higher VGPR. If the kernel is given more than it names, this is safe.",
        Doubt::Workaround => "Nothing but LLVM states this rule, and it does not say when the hardware needs it.",
        Doubt::Caution(Caution::LaneMask) => {
            "AMD's manual asks for no wait state before a carry-in, and does not say whether the condition of a v_cndmask is one. hipBLASLt's and MIOpen's kernels do not wait before a lane mask."
        }
        Doubt::Caution(Caution::Overwritten) => {
            "A SALU instruction between the two overwrites the register. AMD's manual makes no exception for that, but hipBLASLt's kernels do not wait then."
        }
        Doubt::Caution(Caution::BrokenByMiopen) => {
            "Only LLVM is known to state this rule. AMD's own convolution kernels for gfx908 do not wait here."
        }
        Doubt::Caution(Caution::NotInIsa) => "AMD's manual has this rule only for other kinds of instruction.",
        Doubt::Caution(Caution::OverForAco) => {
            "By the account of Mesa's ACO, the hardware has waited for the first instruction by now."
        }
        Doubt::Caution(Caution::AfterLlvm22) => "llc 22 inserts nothing here. LLVM has since taken the rule in.",
    }
}
