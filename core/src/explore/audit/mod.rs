//! The audit's findings as records: for a whole file, and for the function that is shown.

mod file;
mod fix;
pub(super) mod gaps;
pub(super) mod question;
mod words;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

pub(super) use self::file::of_file;
use super::OriginLine;
use super::explorer::Session;
use super::inspect::{block_name, fences, inst_name};
use super::locate::Locator;
use super::machine::Machine;
use super::view::Code;
use super::{Audit, Diagnostic, Explorer, Finding, Findings, Frame, Inline, RowKey, RowRef, Severity};
use crate::audit::{self, Kind};
use crate::explain::{Doc, backquoted};
use crate::ir::{self, Function, InstId, Span};
use crate::pipeline::{Run, Trait};
use crate::syntax::mir::Printer;
use crate::target::Subtarget;

const HAS_ERROR: &str = "The text has an error. Mend that first.";
const NEVER_CHECKED: &str =
    "Races between waves, and the hazards that s_nop, s_delay_alu and s_wait_alu cover, are not checked.";
const SEVERAL_TEXTS: &str = "A timeline or a comparison is not audited. Paste one dump, or one text.";
const NO_FENCES: &str = "Memory ordering was not checked: that needs the soft waits which si-memory-legalizer leaves.";

/// The audit of one stage of a run.
pub(super) struct Checked<'a> {
    pub function: &'a Function,
    /// The function as the text has it.
    input: &'a Function,
    subtarget: &'a Subtarget,
    printer: Printer<'a>,
    pub audit: audit::Audit,
    knows_fences: bool,
    /// Whether the instructions are still in the text's order, so that a wait can be placed by editing the text.
    keeps_order: bool,
}

impl<'a> Checked<'a> {
    /// Of the function before `stage`. The error says why there is none.
    pub fn new(run: &'a Run, stage: usize) -> Result<Self, String> {
        let (function, subtarget) = (run.before(stage), &run.target.subtarget);
        let fences = fences(run, stage);
        let audit = audit::Audit::of(function, subtarget, &fences).ok_or_else(|| {
            format!(
                "{} was not checked: it has virtual registers, and waits are placed after allocation.",
                function.name
            )
        })?;
        let ran = |wanted| run.stages[..stage].iter().any(|stage| stage.pass.has(wanted));
        let knows_fences = !fences.is_empty() || ran(Trait::LowersFences);
        let keeps_order = !ran(Trait::Reorders) && (stage == 0 || function.assembly.is_none());
        let printer = Printer::new(function, subtarget);
        Ok(Self { function, input: &run.input, subtarget, printer, audit, knows_fences, keeps_order })
    }

    fn is_written(&self, id: InstId) -> bool {
        id.index() < self.input.id_count()
    }

    /// A reference that needs no diff.
    fn row(&self, key: RowKey) -> Option<RowRef> {
        let (label, line) = match key.heading() {
            Some((block, _)) => (block_name(self.function, block), self.function[block].line),
            None => (inst_name(&self.function[InstId(key.0)], self.subtarget), self.function[InstId(key.0)].line),
        };
        Some(RowRef { key, label, line: Some(line), index: None })
    }

    fn record(
        &self,
        found: &audit::Finding,
        brief: bool,
        text: &Locator,
        find: &dyn Fn(RowKey) -> Option<RowRef>,
    ) -> Finding {
        let mut doc = Doc { brief, ..Doc::default() };
        let summary = words::explain(&mut doc, self, found);
        let find = |key| find(key).or_else(|| self.row(key));
        doc.resolve(&find);
        let row = |step| find(self.audit.program[step].inst.into());
        let missing =
            if let Kind::MissingWait(missing) | Kind::Capacity(missing) = &found.kind { Some(missing) } else { None };
        let line = self.line_of(found);
        Finding {
            severity: found.severity().into(),
            rule: summary.rule.to_owned(),
            function: self.function.name.clone(),
            line,
            fix: if brief { None } else { fix::edit(self, found, text) },
            origin: OriginLine::chain(self.function[self.audit.program[found.step].inst].expansion()),
            location: text.locate(&Span::line(line)),
            row: row(found.step).unwrap_or_default(),
            message: message(&doc.section.headline),
            producer: missing.and_then(|missing| row(missing.producer?)),
            wait: summary.wait,
            section: doc.section,
            arrows: doc.arrows,
        }
    }

    pub fn count(&self, severity: Severity) -> u32 {
        self.audit.findings.iter().filter(|found| severity == found.severity().into()).count() as u32
    }

    pub fn is_complete(&self) -> bool {
        !self.function.has_gap && !self.audit.findings.iter().any(audit::Finding::is_gap)
    }

    /// The instruction at a line, or else the next one, or else the last.
    fn row_near(&self, line: u32) -> Option<RowKey> {
        let insts = || self.input.all_insts();
        insts().find(|&id| self.input[id].line >= line).or_else(|| insts().last()).map(RowKey::from)
    }

    /// Its own findings, and one for each gap in `diagnostics`.
    fn findings(
        &self,
        diagnostics: &[&Diagnostic],
        text: &Locator,
        find: &dyn Fn(RowKey) -> Option<RowRef>,
    ) -> Findings {
        let unknown = self.audit.findings.iter().filter(|found| found.is_gap());
        let unknown: FxHashSet<u32> = unknown.map(|found| self.line_of(found)).collect();
        let gaps: Vec<_> = gaps::not_among(diagnostics.iter().copied(), &unknown).collect();
        let (mut counts, mut listed) = (Vec::new(), Vec::new());
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let gaps = gaps.iter().filter(|gap| gap.severity == severity);
            counts.push(self.count(severity) + gaps.clone().count() as u32);
            let gaps = gaps.map(|gap| {
                let finding = gaps::finding(gap, gaps::RULE, &self.function.name);
                Finding { row: self.row_near(finding.line).and_then(find).unwrap_or_default(), ..finding }
            });
            let own = self.audit.findings.iter().filter(|found| severity == found.severity().into());
            let own = own.map(|found| self.record(found, false, text, find));
            listed.extend(gaps.chain(own).take(Findings::MAX_LISTED - listed.len()));
        }
        let complete = self.is_complete() && gaps.is_empty();
        Findings { errors: counts[0], warnings: counts[1], notes: counts[2], complete, listed }
    }

    fn line_of(&self, found: &audit::Finding) -> u32 {
        self.function[self.audit.program[found.step].inst].line
    }
}

/// The rows that have a finding, as written or in the result, or a warning of any other kind.
pub(super) fn flagged_rows(machine: &Machine) -> FxHashSet<RowKey> {
    let run = &machine.run;
    let mut rows = FxHashSet::default();
    for stage in [0].into_iter().chain((!run.stages.is_empty()).then_some(run.stages.len())) {
        let Ok(Checked { audit, .. }) = Checked::new(run, stage) else { continue };
        rows.extend(audit.findings.iter().map(|found| RowKey::from(audit.program[found.step].inst)));
    }
    let lost_values = machine.debug.diagnostics(&machine.source, run);
    let of_passes = run.stages.iter().flat_map(|stage| &stage.diagnostics);
    let said = machine.source.diagnostics.iter().chain(&run.diagnostics).chain(of_passes).chain(&lost_values);
    let serious = said.filter(|diagnostic| diagnostic.severity > ir::Severity::Note);
    let lines: BTreeSet<u32> = serious.map(|diagnostic| diagnostic.span.line).collect();
    // A line that was skipped has no row, so the next instruction stands for it.
    let mut previous = run.input.line;
    for id in run.input.all_insts() {
        let line = run.input[id].line;
        if lines.range(line.min(previous + 1)..=line).next().is_some() {
            rows.insert(id.into());
        }
        previous = line;
    }
    rows
}

/// In lower case with no final stop.
fn message(headline: &[Inline]) -> String {
    let mut message = backquoted(headline);
    if let Some(first) = message.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    message.trim_end_matches('.').to_owned()
}

impl Explorer {
    /// Audits the function that is shown, before the passes and after them. The frame only gives the indices of rows.
    #[doc(hidden)]
    pub fn audit(&self, frame: Frame) -> Audit {
        self.session.as_ref().map(|session| self.audit_of(session, frame)).unwrap_or_default()
    }

    pub(super) fn audit_of(&self, session: &Session, frame: Frame) -> Audit {
        let Some(view) = session.view() else {
            return Audit { not_checked: vec![HAS_ERROR.to_owned()], ..Audit::default() };
        };
        let Code::Machine(machine) = view.code else {
            return Audit { not_checked: vec![SEVERAL_TEXTS.to_owned()], ..Audit::default() };
        };
        let run = &machine.run;
        let (input, result) =
            (Checked::new(run, 0), (!run.stages.is_empty()).then(|| Checked::new(run, run.stages.len())));
        let diagnostics: Vec<_> = self.diagnostics_of(session).collect();
        let findings =
            |checked: &Checked| checked.findings(&diagnostics, &self.input.locator, &|key| view.reference(frame, key));
        let last = result.as_ref().unwrap_or(&input).as_ref();
        Audit {
            input: input.as_ref().ok().map(findings),
            result: result.as_ref().and_then(|result| result.as_ref().ok()).map(findings),
            not_checked: last
                .map_or_else(|why| vec![why.clone()], |checked| not_checked(checked.knows_fences).collect()),
        }
    }
}

fn not_checked(knows_fences: bool) -> impl Iterator<Item = String> {
    (!knows_fences).then_some(NO_FENCES).into_iter().chain([NEVER_CHECKED]).map(str::to_owned)
}
