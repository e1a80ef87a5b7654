//! The sentences of the audit.

mod lds;
pub(super) mod rules;

use self::rules::{Caveat, anchor, special_rule};
use super::Checked;
use crate::audit::hardware::{Access, Hold, Place, Stream};
use crate::audit::{Finding, Kind, MissingWait, Need, Slack, StepId};
use crate::explain::{Doc, code, counted, inst_name, listed, manual, text};
use crate::ir::{BlockId, Inst};
use crate::records::{ArrowKind, Fate, Queue, QueueEntry, Text};
use crate::syntax::asm;
use crate::target::{Bank, Counter, Subtarget, Wait};

/// How many operations of a queue, and how many blocks at each end of a path, are drawn.
const DRAWN: usize = 12;

/// What a program would want to know of a finding, besides its place.
pub struct Summary {
    pub rule: &'static str,
    pub wait: Option<String>,
}

pub fn explain(doc: &mut Doc, checked: &Checked, found: &Finding) -> Summary {
    let writer = Writer { checked, subtarget: checked.subtarget, at: found.step };
    let (rule, wait) = match &found.kind {
        Kind::MissingWait(missing) => (writer.missing_wait(doc, missing), Some(writer.fix(missing))),
        Kind::Capacity(missing) => (writer.capacity(doc, missing), Some(writer.fix(missing))),
        Kind::Slack(slack) if checked.audit.program[found.step].effects.ignores_operand => {
            ("the-old-wait-on-gfx12", Some(writer.old_wait(doc, slack)))
        }
        Kind::Slack(slack) => ("needless-waits", Some(writer.slack(doc, slack))),
        Kind::OtherConvention => {
            doc.headline(text!["This code does not follow LLVM's calling convention, so it is taken to find nothing in flight on entry, and what it leaves for its caller is not checked."]);
            doc.say(text!["LLVM keeps the return address in ", code("s[30:31]"), ", and has a callee wait on entry and before it returns. GCC and hand-written code have rules of their own."]);
            ("calls", None)
        }
        Kind::Lds(race) => writer.lds_race(doc, race),
        Kind::LdsNotChecked => {
            doc.headline(text![
                "This function has too many paths and accesses to follow, so races in LDS are not checked."
            ]);
            ("barriers", None)
        }
        Kind::Hazard(hazard) => writer.hazard(doc, hazard),
        Kind::LongNop(nop) => writer.long_nop(doc, nop),
        Kind::Unknown => {
            doc.headline(text![
                code(inst_name(writer.inst(found.step), checked.subtarget)),
                " is not known, so what it starts or waits for is not checked."
            ]);
            ("unknown-instructions", None)
        }
        Kind::HiddenBranch => {
            doc.headline(text!["This inline asm has a branch, but is checked as if it ran straight through."]);
            ("inline-asm", None)
        }
    };
    doc.say(text![manual("The rule and its source", &format!("hardware.md#{rule}")), "."]);
    Summary { rule, wait }
}

pub(super) struct Writer<'a> {
    pub checked: &'a Checked<'a>,
    pub subtarget: &'a Subtarget,
    pub at: StepId,
}

impl Writer<'_> {
    pub fn inst(&self, step: StepId) -> &Inst {
        self.checked.audit.program[step].instruction(self.checked.function)
    }

    pub fn mention(&self, producer: Option<StepId>) -> Text {
        let Some(id) = producer else { return text!["an operation of the caller"] };
        let step = &self.checked.audit.program[id];
        text![step.statement.as_ref().map(|_| text![code(inst_name(self.inst(id), self.subtarget)), " in "]), step.inst]
    }

    fn contested(&self, missing: &MissingWait) -> Option<String> {
        missing.contested().map(|reg| self.checked.register(reg))
    }

    fn counter_name(&self, stream: Stream) -> &'static str {
        stream.counter(self.subtarget).name(self.subtarget)
    }

    fn fix(&self, missing: &MissingWait) -> String {
        missing.fix.spelling(self.subtarget)
    }

    fn missing_wait(&self, doc: &mut Doc, missing: &MissingWait) -> &'static str {
        let (producer, reg) = (self.mention(missing.producer), self.contested(missing));
        let subject = || reg.as_ref().map_or_else(|| text!["a register"], |reg| text![code(reg)]);
        let doing = if missing.hold == Hold::Write { "may still be writing" } else { "may not yet have read" };
        let problem = match missing.touch.access {
            Access::Fence(_) => text!["A fence's wait is gone here, while ", producer, " may still be in flight"],
            Access::Return => text!["The function returns while ", producer, " ", doing, " ", subject()],
            access if let (Place::OtherHalf(_), Some(held)) = (missing.touch.place, missing.held.reg()) => {
                let (verb, held) =
                    (if access == Access::Read { " is read" } else { " is written" }, self.checked.register(held));
                text![subject(), verb, " while ", producer, " ", doing, " the other half, ", code(held)]
            }
            Access::Read => text![subject(), " is read while ", producer, " ", doing, " it"],
            Access::Write => text![subject(), " is overwritten while ", producer, " ", doing, " it"],
        };
        let condition = missing.doubt.map(|doubt| text![Caveat::of(doubt).condition, ", "]);
        doc.headline(text![
            problem,
            "; ",
            condition,
            "it needs ",
            code(self.fix(missing)),
            like_this(missing.repeats),
            "."
        ]);
        if !doc.brief {
            self.reasons(doc, missing);
            self.figures(doc, missing, reg.unwrap_or_default());
        }
        anchor(missing)
    }

    fn reasons(&self, doc: &mut Doc, missing: &MissingWait) {
        if let Access::Fence(wait) = missing.touch.access {
            let origin = self.checked.function[wait].origin.map(|origin| text![" for ", origin]);
            doc.say(text!["A soft wait", origin, " asked for these operations to be complete here, so that other waves see them in order. The wait pass removed or weakened it."]);
        }
        // Assembly may name the register by a symbol: `v[vgprValuC+4]`.
        let (inst, touched) = (self.inst(self.at), missing.touch.place.reg().filter(|reg| reg.bank() != Bank::Special));
        if let (Some(written), Some(reg)) = (&inst.spelling, touched)
            && !written.contains(&asm::spell_register(reg))
        {
            doc.say(text![
                "With values in place of its symbols, this is ",
                code(asm::spell_values(inst, self.subtarget)),
                "."
            ]);
        }
        if let Some(rule) = special_rule(missing) {
            doc.say(text![rule]);
        }
        let counter = code(self.counter_name(missing.stream));
        doc.say(match missing.younger {
            _ if !missing.stream.is_ordered() => {
                text![
                    "Scalar memory operations finish in any order, so only a count of 0 on ",
                    counter,
                    " shows that this one has."
                ]
            }
            0 => text!["No later operation is sure to finish after it, so ", counter, " must fall to 0."],
            younger => text![
                counted(younger as usize, "later operation"),
                " must finish after it, so it is complete once ",
                counter,
                " is at most ",
                younger,
                "."
            ],
        });
        if let Some(doubt) = missing.doubt {
            doc.say(text![Caveat::of(doubt).reason]);
        }
    }

    fn figures(&self, doc: &mut Doc, missing: &MissingWait, label: String) {
        let audit = self.checked.audit;
        if let Some(producer) = missing.producer {
            doc.arrow(audit.program[producer].inst, audit.program[self.at].inst, ArrowKind::Wait, label);
        }
        let path = audit.path(missing);
        if !path.is_empty() {
            draw_path(doc, path);
            doc.queue(self.queue(missing, missing.stream.counter(self.subtarget)));
        }
    }

    /// The operations on the producer's counter, from the producer on.
    fn queue(&self, missing: &MissingWait, counter: Counter) -> Queue {
        let audit = self.checked.audit;
        let count = missing.fix.get(counter);
        let mut entries =
            Vec::from_iter(missing.producer.is_none().then(|| QueueEntry::new(None, "the caller's", Fate::Needed)));
        let mut in_order = missing.stream.is_ordered();
        for step in audit.replay(self.at, missing).into_iter().map(|step| &audit.program[step]) {
            let mut tokens = step.effects.tokens.iter();
            let Some(token) = tokens.find(|token| token.stream.counter(self.subtarget) == counter) else { continue };
            let label = token.places.iter().find_map(|place| place.reg()).map(|reg| self.checked.register(reg));
            let fate = match count {
                _ if entries.is_empty() => Fate::Needed,
                Some(0) => Fate::Drained,
                _ => Fate::InFlight,
            };
            in_order &= token.stream == missing.stream;
            entries.push(QueueEntry::new(Some(step.inst), label.unwrap_or_default(), fate));
        }
        if let Some(fate) = entries.get(DRAWN + 1).map(|entry| entry.fate) {
            let more = entries.drain(DRAWN..).count();
            entries.push(QueueEntry::new(None, format!("{more} more"), fate));
        }
        Queue { counter: counter.name(self.subtarget).to_owned(), wait: count, in_order, entries }
    }

    fn capacity(&self, doc: &mut Doc, missing: &MissingWait) -> &'static str {
        let (counter, what) = (self.counter_name(missing.stream), self.contested(missing));
        doc.headline(text![
            "This relies on the counter's capacity: ",
            code(counter),
            " holds ",
            missing.younger,
            ", so ",
            self.mention(missing.producer),
            " has finished",
            what.as_ref().map(|reg| text![" with ", code(reg)]),
            ", though no wait says so",
            like_this(missing.repeats),
            "."
        ]);
        doc.say(text!["An operation that would overflow its counter stalls until an older one retires. A GPU with a deeper counter would race here; ", code(self.fix(missing)), " would be safe on any."]);
        if !doc.brief {
            self.figures(doc, missing, what.unwrap_or_default());
        }
        "counter-capacity"
    }

    /// Returns the weakest wait that is still safe.
    fn slack(&self, doc: &mut Doc, slack: &[Slack]) -> String {
        let mut weakest = self.checked.audit.program[self.at].effects.wait;
        let mut relaxed = Wait::NONE;
        for &Slack { counter, need, .. } in slack {
            weakest.set(counter, need.count());
            relaxed.set(counter, need.count());
        }
        let written = |is_meant: fn(Need) -> bool| {
            let counts = slack.iter().filter(|slack| is_meant(slack.need));
            let wait = counts.fold(Wait::NONE, |wait, slack| wait.combine(Wait::on(slack.counter, slack.written)));
            (!wait.is_empty()).then(|| code(wait.spelling(self.subtarget)))
        };
        let largest = code(relaxed.spelling(self.subtarget));
        let clauses = [
            written(|need| matches!(need, Need::Count(_))).map(|wait| {
                text![wait, " is stricter than the registers need: ", largest, " is the largest safe count"]
            }),
            written(|need| need == Need::NoRegister).map(|wait| text![wait, " is needed by no register"]),
            written(|need| need == Need::Idle).map(|wait| text![wait, " finds nothing in flight"]),
        ];
        doc.headline(text![listed(clauses.into_iter().flatten()), "; it may be there to order memory."]);
        doc.say(text!["The audit follows registers and LDS. A wait that belongs to a fence, a volatile access or a timing loop must stay."]);
        if weakest.is_empty() { "none".to_owned() } else { weakest.spelling(self.subtarget) }
    }

    /// Returns the wait that its operand asks for, with what the registers need besides.
    fn old_wait(&self, doc: &mut Doc, slack: &[Slack]) -> String {
        let inst = self.inst(self.at);
        let operand = inst.encoded_wait(self.subtarget).unwrap_or_default();
        let asked = |counter| match counter {
            Counter::Sample | Counter::Bvh => operand.get(Counter::Load),
            Counter::Km => operand.get(Counter::Ds),
            _ => operand.get(counter),
        };
        let mut meant = self.checked.audit.program[self.at].effects.wait;
        for &Slack { counter, need, .. } in slack {
            let count = match need {
                Need::Count(count) => Some(asked(counter).map_or(count, |asked| asked.min(count))),
                Need::NoRegister => asked(counter),
                Need::Idle => None,
            };
            meant.set(counter, count);
        }
        let waits = asm::wait_instructions(meant, self.subtarget).into_iter();
        let waits = waits.map(|(opcode, count)| code(asm::spell_wait(opcode, count, self.subtarget)));
        let advice = match meant.is_empty() {
            true => text!["nothing that it names is in flight"],
            false => text![listed(waits), " would do"],
        };
        let name = code(inst_name(inst, self.subtarget));
        doc.headline(text!["On gfx12, ", name, " ignores its operand and waits for everything; ", advice, "."]);
        doc.say(text!["That is safe, but also stalls for the loads that were meant to stay in flight. Each counter has a wait of its own."]);
        if meant.is_empty() { "none".to_owned() } else { meant.spelling(self.subtarget) }
    }
}

pub(super) fn like_this(repeats: u32) -> Option<String> {
    (repeats > 0).then(|| format!(" ({} like this)", counted(repeats as usize, "later place")))
}

pub(super) fn draw_path(doc: &mut Doc, mut path: Vec<BlockId>) {
    if path.len() > 2 * DRAWN {
        let skipped = path.drain(DRAWN..path.len() - DRAWN).count();
        doc.path(format!("A path that shows it, without {skipped} blocks in its middle"), path);
    } else if path.len() > 1 {
        doc.path("A path that shows it", path);
    }
}
