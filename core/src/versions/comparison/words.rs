//! What is said of a comparison: as a whole, and of each wait that changed.

use super::logs::{LogPair, Outcome};
use super::side::Fault;
use super::{Comparison, Side};
use crate::diff::ChangedWait;
use crate::explain::{Doc, code, counted, inst_name, listed, plain, sentence, text};
use crate::ir::InstId;
use crate::pipeline::Basis;
use crate::records::{self, ComparedPass, RowKey, RowRef, Severity, Strictness, Text, WaitChange};
use crate::syntax::dump::History;

/// How many waits changed, and which way.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Tally {
    stricter: usize,
    weaker: usize,
    mixed: usize,
    /// Nops and waits for the ALUs, which the others leave out.
    for_hazards: usize,
}

impl Tally {
    pub fn of(waits: &[ChangedWait]) -> Self {
        let count = |wanted| waits.iter().filter(|wait| !wait.is_for_hazards() && wait.strictness == wanted).count();
        Self {
            stricter: count(Strictness::Stricter),
            weaker: count(Strictness::Weaker),
            mixed: count(Strictness::Mixed),
            for_hazards: waits.iter().filter(|wait| wait.is_for_hazards()).count(),
        }
    }

    fn has_waits(self) -> bool {
        self.stricter + self.weaker + self.mixed > 0
    }

    /// "2 waits are stricter and 1 wait is weaker".
    fn phrase(self) -> String {
        let part = |count: usize, noun: &str, how: &str| {
            (count > 0).then(|| format!("{} {} {how}", counted(count, noun), if count == 1 { "is" } else { "are" }))
        };
        let parts = [
            (!self.has_waits()).then(|| "no wait for memory differs".to_owned()),
            part(self.stricter, "wait", "stricter"),
            part(self.weaker, "wait", "weaker"),
            part(self.mixed, "wait", "both stricter and weaker"),
            part(self.for_hazards, "nop or ALU wait", "changed"),
        ];
        plain(&listed(parts.into_iter().flatten()))
    }
}

type Find<'a> = &'a dyn Fn(RowKey) -> Option<RowRef>;

impl Comparison {
    /// `logs` are those that the two sides are dumps of, and `pass` the one that they follow, unless they are the last.
    pub fn record(
        &self,
        logs: Option<(&LogPair, [&History; 2])>,
        pass: Option<&str>,
        find: Find,
    ) -> records::Comparison {
        let (mut doc, mut record) = (Doc::default(), records::Comparison::default());
        let Some(sides @ [first, second]) = self.both() else {
            let name = self.sides.iter().flatten().map(|side| side.name.as_str()).collect::<String>();
            doc.headline(text!["Only ", name, " has this function."]);
            return records::Comparison { summary: doc.section, ..record };
        };
        let when = pass.map(|pass| text![", after ", code(pass)]);
        doc.headline(text![
            "From ",
            &first.name,
            " to ",
            &second.name,
            when,
            ": ",
            Tally::of(&self.waits).phrase(),
            "."
        ]);
        if let Some((pair, histories)) = logs {
            turning_points(&mut doc, &mut record, pair, pair.outcomes(histories, second.subtarget()));
        }
        audits(&mut doc, sides);
        if self.renamed > 0 {
            let count = counted(self.renamed as usize, "instruction");
            doc.say(text!["In ", count, ", only registers are renamed, which is not counted as a change."]);
        }
        let gpus = sides.map(|side| side.subtarget().gpu().name());
        if gpus[0] != gpus[1] {
            let words =
                text!["The two are for ", gpus[0], " and ", gpus[1], ", whose counters may count other things."];
            doc.callout(Severity::Warning, words);
        } else if second.machine.run.target.basis == Basis::Default && second.function().assembly.is_none() {
            doc.callout(Severity::Warning, text!["Nothing names the GPU, so the waits are decoded for ", gpus[1], "."]);
        }
        let waits = self.waits.iter().filter_map(|wait| change(sides, wait, find)).collect();
        records::Comparison { summary: doc.section, waits, ..record }
    }

    /// `None` unless the row is a wait that changed.
    pub fn headline(&self, key: RowKey) -> Option<Text> {
        let (sides, wait) = (self.both()?, &self.waits[*self.by_row.get(&key)?]);
        let [old, new] = counts(sides, wait).map(code);
        let (lead, names) = (sentence(&wait.strictness.to_string()), sides.map(|side| &side.name));
        let lead = lead.trim_end_matches('.');
        Some(match &wait.runs {
            [Some(first), Some(second)] if old == new => {
                let count = counted(first.preceding.abs_diff(second.preceding) as usize, "operation");
                let way = if second.preceding > first.preceding { " moved above it." } else { " moved below it." };
                text![lead, ": it is ", new, " in both, but in ", names[1], ", ", count, " on its counters", way]
            }
            _ => text![lead, ": ", old, " in ", names[0], ", ", new, " in ", names[1], "."],
        })
    }

    /// For a wait, what it is good for on each side, and what the audit says there. The references are resolved.
    pub fn explain_sides(&self, key: RowKey, find: Find) -> Vec<Doc> {
        let changed = self.both().zip(self.by_row.get(&key).map(|&number| &self.waits[number]));
        let of_side = |(at, side): (usize, &Option<Side>)| {
            let (side, mut doc) = (side.as_ref()?, Doc::default());
            let run = changed.and_then(|(_, wait)| wait.runs[at].as_ref());
            let own = side.row(key).or(run.map(|run| run.rows[0])).and_then(|row| side.id(row));
            match (own, run) {
                (Some(id), _) if !side.lacks_waits => side.machine.explain_written(&mut doc, 0, id.into()),
                (_, Some(run)) => doc.headline(text!["It asks for ", code(run.stall.spelling(side.subtarget())), "."]),
                (None, None) if changed.is_some() => doc.headline(text!["There is no such wait here."]),
                _ => {}
            }
            if doc.is_empty() {
                return None;
            }
            doc.section.headline = text!["In ", &side.name, ": ", std::mem::take(&mut doc.section.headline)];
            if let Some((sides, wait)) = changed {
                match (fault(sides, wait, at), side.audit()) {
                    (Some(fault), _) => doc.callout(fault.severity, fault.headline.clone()),
                    (None, Err(why)) => doc.say(text!["It is not audited, as ", why, "."]),
                    (None, Ok(audit)) if !audit.is_complete => doc.say(text!["The audit is incomplete."]),
                    (None, Ok(audit)) if audit.errors + audit.warnings == 0 => {
                        doc.say(text!["The audit finds no error."])
                    }
                    (None, Ok(_)) => doc.say(text!["The audit has findings, but traces none of them to this place."]),
                }
            }
            doc.resolve(&|own| side.reference(own, find));
            Some(doc)
        };
        let mut docs: Vec<_> = self.sides.iter().enumerate().filter_map(of_side).collect();
        // Both sides would draw much the same arrows.
        if let [first, second] = &mut docs[..] {
            first.arrows.retain(|_| second.arrows.is_empty());
        }
        docs
    }
}

fn turning_points(doc: &mut Doc, record: &mut records::Comparison, pair: &LogPair, outcomes: &[Outcome]) {
    let first = |test: fn(&Outcome) -> bool| outcomes.iter().position(test).map(|at| pair.passes[at].id.clone());
    record.first_difference = first(|it| it.waits.has_waits()).or_else(|| first(|it| it.waits.for_hazards > 0));
    doc.say(match &record.first_difference {
        Some(pass) if Some(pass) == pair.passes.first().map(|pass| &pass.id) => {
            text!["The waits differ already after ", code(pass), ", where the logs start."]
        }
        Some(pass) => text!["The waits first differ after ", code(pass), "."],
        None => text!["The waits are the same after each of the ", pair.passes.len(), " passes."],
    });
    for (at, outcome) in outcomes.iter().enumerate().filter(|&(at, it)| at == 0 || outcomes[at - 1] != *it) {
        let outcome = match outcome {
            Outcome { code_differs: false, .. } => "the code is the same".to_owned(),
            Outcome { waits, .. } if *waits == Tally::default() => "the code differs, but no wait does".to_owned(),
            Outcome { waits, .. } => waits.phrase(),
        };
        record.passes.push(ComparedPass { id: pair.passes[at].id.clone(), outcome });
    }
}

fn audits(doc: &mut Doc, sides: [&Side; 2]) {
    let phrase = |side: &Side| match side.audit() {
        Err(why) => format!("does not apply, as {why}"),
        Ok(audit) => {
            let found = [(audit.errors, "error"), (audit.warnings, "warning")].into_iter().filter(|it| it.0 > 0);
            let found = plain(&listed(found.map(|(count, noun)| counted(count as usize, noun))));
            match (audit.is_complete, found.is_empty()) {
                (true, true) => "finds no error".to_owned(),
                (true, false) => format!("finds {found}"),
                (false, true) => "is incomplete".to_owned(),
                (false, false) => format!("is incomplete, and finds {found}"),
            }
        }
    };
    let ([first, second], names) = (sides.map(phrase), sides.map(|side| &side.name));
    let words: Text = match first == second {
        true => text!["On both sides, the audit ", first, "."],
        false => text!["In ", names[0], " the audit ", first, ". In ", names[1], " it ", second, "."],
    };
    let audits = || sides.into_iter().filter_map(|side| side.audit().ok());
    if audits().any(|audit| audit.errors > 0) {
        doc.callout(Severity::Error, words);
    } else if audits().any(|audit| audit.warnings > 0 || !audit.is_complete) {
        doc.callout(Severity::Warning, words);
    } else {
        doc.say(words);
    }
}

fn counts(sides: [&Side; 2], wait: &ChangedWait) -> [String; 2] {
    [0, 1].map(|side| wait.stalls()[side].spelling(sides[side].subtarget()))
}

/// The instruction that the wait stands before on one side, or would if that side had it.
fn next(sides: [&Side; 2], wait: &ChangedWait, side: usize) -> Option<InstId> {
    sides[side].id(match &wait.runs[side] {
        Some(run) => run.next.unwrap_or(run.rows[0]),
        None => sides[side].row(sides[1 - side].key(wait.runs[1 - side].as_ref()?.next?))?,
    })
}

fn fault<'a>(sides: [&'a Side; 2], wait: &ChangedWait, side: usize) -> Option<&'a Fault> {
    let [old, new] = wait.stalls();
    sides[side].audit().ok()?.fault_before(next(sides, wait, side)?, old.counters() | new.counters())
}

fn change(sides: [&Side; 2], wait: &ChangedWait, find: Find) -> Option<WaitChange> {
    let (side, run) = wait.shown().map(|(side, run)| (sides[side], run))?;
    let line = |at: usize| Some(sides[at].function()[sides[at].id(wait.runs[at].as_ref()?.rows[0])?].line);
    Some(WaitChange {
        row: find(side.key(run.rows[0]))?,
        strictness: wait.strictness,
        counts: counts(sides, wait),
        lines: [0, 1].map(line),
        next: run.next.and_then(|row| side.id(row)).map(|id| inst_name(&side.function()[id], side.subtarget())),
        faults: [0, 1].map(|at| fault(sides, wait, at).map(|fault| fault.severity)),
    })
}
