//! The audit's findings as records: for a whole file, and for the function that is shown.

mod fix;
mod question;
mod words;

use super::explain::{Doc, backquoted, debug};
use super::inspect::{block_name, fences, inst_name};
use super::locate::Locator;
use super::view::Code;
use super::{Audit, Explorer, FileAudit, Finding, Findings, Frame, Inline, RowKey, RowRef, Section, Severity};
use crate::audit::{self, Kind};
use crate::ir::{Diagnostic, Function, InstId, Span};
use crate::pipeline::{self, Options, Pass, Run};
use crate::syntax;
use crate::syntax::mir::Printer;
use crate::target::Subtarget;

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
        let ran = |pass| run.stages[..stage].iter().any(|stage| stage.pass == pass);
        let knows_fences = !fences.is_empty() || ran(Pass::Legalizer);
        let keeps_order = !ran(Pass::Scheduler) && (stage == 0 || function.assembly.is_none());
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
        let race = if let Kind::Race(race) | Kind::Capacity(race) = &found.kind { Some(race) } else { None };
        let line = self.function[self.audit.program[found.step].inst].line;
        Finding {
            severity: found.severity().into(),
            rule: summary.rule.to_owned(),
            function: self.function.name.clone(),
            line,
            fix: if brief { None } else { fix::edit(self, found, text) },
            location: text.locate(&Span::line(line)),
            row: row(found.step).unwrap_or_default(),
            message: message(&doc.section.headline),
            producer: race.and_then(|race| row(race.producer?)),
            wait: summary.wait,
            section: doc.section,
            arrows: doc.arrows,
        }
    }

    fn findings(&self, text: &Locator, find: &dyn Fn(RowKey) -> Option<RowRef>) -> Findings {
        let of = |severity| self.audit.findings.iter().filter(move |found| severity == found.severity().into());
        let worst_first = [Severity::Error, Severity::Warning, Severity::Note];
        let [errors, warnings, notes] = worst_first.map(|severity| of(severity).count() as u32);
        let listed = worst_first.into_iter().flat_map(of).take(Findings::MAX_LISTED);
        Findings {
            errors,
            warnings,
            notes,
            listed: listed.map(|found| self.record(found, false, text, find)).collect(),
        }
    }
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
        let Some(view) = self.view() else { return Audit::default() };
        let Code::Machine(machine) = view.code else {
            return Audit { not_checked: vec![SEVERAL_TEXTS.to_owned()], ..Audit::default() };
        };
        let run = &machine.run;
        let (input, result) =
            (Checked::new(run, 0), (!run.stages.is_empty()).then(|| Checked::new(run, run.stages.len())));
        let findings = |checked: &Checked| checked.findings(&self.input.locator, &|key| view.reference(frame, key));
        let last = result.as_ref().unwrap_or(&input).as_ref();
        // MIR has a default GPU, llc's, which the report already names.
        let assembly = Some(machine.as_read()).filter(|read| read.assembly.is_some());
        let options = Options { passes: None, ..machine.options.clone() };
        let ask = |(function, checked)| question::about_gpu(&machine.source, function, &options, run, checked);
        Audit {
            input: input.as_ref().ok().map(findings),
            result: result.as_ref().and_then(|result| result.as_ref().ok()).map(findings),
            not_checked: last
                .map_or_else(|why| vec![why.clone()], |checked| not_checked(checked.knows_fences).collect()),
            question: assembly.zip(input.as_ref().ok()).and_then(ask),
        }
    }
}

fn not_checked(knows_fences: bool) -> impl Iterator<Item = String> {
    (!knows_fences).then_some(NO_FENCES).into_iter().chain([NEVER_CHECKED]).map(str::to_owned)
}

/// The page shows these with the passes' other warnings; a file's audit lists them too.
fn debug_value(lost: Diagnostic, function: &Function, text: &Locator) -> Finding {
    Finding {
        severity: lost.severity.into(),
        rule: "debug-values".to_owned(),
        function: function.name.clone(),
        line: lost.span.line,
        location: text.locate(&lost.span),
        section: Section { headline: vec![Inline::Words(lost.message.clone())], ..Section::default() },
        message: lost.message,
        row: RowRef::default(),
        producer: None,
        wait: None,
        fix: None,
        arrows: Vec::new(),
    }
}

/// Audits what the passes of `options` make of each function.
pub(super) fn of_file(text: &str, options: &Options) -> FileAudit {
    let (source, mut diagnostics) = pipeline::machine_code(syntax::read(text), options);
    let (mut result, place, mut knows_fences) = (FileAudit::default(), Locator::new(text, false), true);
    let skipped = |name: &str| format!("{name} was not checked: it has an error.");
    result.not_checked.extend(source.unread.iter().map(|unread| skipped(&unread.name)));
    // "No errors" must not be said of a file that turned out empty.
    if source.functions.is_empty() && diagnostics.iter().all(|known| known.severity != crate::ir::Severity::Error) {
        diagnostics.push(Diagnostic::error(Span::default(), "there is no code to audit"));
    }
    for function in &source.functions {
        let run = match pipeline::run_function(&source, function, options) {
            Ok(run) => run,
            Err(errors) => {
                diagnostics.extend(errors);
                result.not_checked.push(skipped(&function.name));
                continue;
            }
        };
        diagnostics
            .extend(run.diagnostics.iter().chain(run.stages.iter().flat_map(|stage| &stage.diagnostics)).cloned());
        let lost = debug::Trail::new(&run).diagnostics(&source, &run);
        result.findings.extend(lost.into_iter().map(|lost| debug_value(lost, function, &place)));
        match Checked::new(&run, run.stages.len()) {
            Ok(checked) => {
                let found = checked.audit.findings.iter().enumerate();
                let record = |(at, found)| checked.record(found, at >= Findings::MAX_LISTED, &place, &|_| None);
                result.findings.extend(found.map(record));
                result.question =
                    result.question.or_else(|| question::about_gpu(&source, function, options, &run, &checked));
                knows_fences &= checked.knows_fences;
            }
            Err(why) => result.not_checked.push(why),
        }
    }
    result.not_checked.extend(not_checked(knows_fences));
    result.diagnostics = place.diagnostics(&diagnostics);
    result
}
