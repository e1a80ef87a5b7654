//! The audit's findings as records, with their sentences, their fixes and their places in the text.

pub mod debug_values;
mod fix;
pub mod gaps;
mod hazards;
pub mod offsets;
pub mod question;
pub mod recorder;
mod words;
pub mod written;

use rustc_hash::FxHashSet;

use self::offsets::Locator;
use crate::audit;
use crate::explain::{Doc, backquoted, block_name, inst_name, register_name};
use crate::ir::{Function, InstId, Span};
use crate::llvm_ir::Facts;
use crate::pipeline::{Run, Trait};
use crate::records::{Diagnostic, Finding, Findings, Inline, OriginLine, RowKey, RowRef, Severity, SourceLine};
use crate::syntax::locations;
use crate::syntax::mir::Printer;
use crate::target::{PhysReg, Subtarget};

const NEVER_CHECKED: &str = "Races between waves are checked only in LDS: at barriers, and elsewhere if the addresses are known. Global memory, and waves that take turns through flags, are not.";
const NO_HAZARDS: &str = "Hazards were checked only for inline asm, since llc's last passes mend the others.";
const NO_FENCES: &str = "Memory ordering was not checked: that needs the soft waits which si-memory-legalizer leaves.";

/// The audit of one stage of a run.
pub struct Checked<'a> {
    pub function: &'a Function,
    /// The function as the text has it.
    input: &'a Function,
    subtarget: &'a Subtarget,
    printer: Printer<'a>,
    pub audit: &'a audit::Audit,
    pub knows_fences: bool,
    /// Whether no hazard was left out because llc has yet to mend it.
    pub knows_hazards: bool,
    /// Whether the instructions are still in the text's order, so that a wait can be placed by editing the text.
    keeps_order: bool,
}

impl<'a> Checked<'a> {
    /// Of the function before `stage`. The error says why there is none.
    pub fn new(run: &'a Run, stage: usize) -> Result<Self, String> {
        let (function, subtarget) = (run.before(stage), &run.target.subtarget);
        let audit = run.audit(stage).ok_or_else(|| {
            format!(
                "{} was not checked: it has virtual registers, and waits are placed after allocation.",
                function.name
            )
        })?;
        let ran = |wanted| run.stages[..stage].iter().any(|stage| stage.pass.has(wanted));
        let knows_fences = audit.has_fences || ran(Trait::LowersFences);
        let knows_hazards = !run.hazard_setting(stage).leaves_some_to_llc(subtarget);
        let keeps_order = !ran(Trait::Reorders) && (stage == 0 || function.assembly.is_none());
        let printer = Printer::new(function, subtarget);
        Ok(Self { function, input: &run.input, subtarget, printer, audit, knows_fences, knows_hazards, keeps_order })
    }

    fn is_written(&self, id: InstId) -> bool {
        id.index() < self.input.id_count()
    }

    fn register(&self, reg: PhysReg) -> String {
        register_name(&self.printer, reg.into(), None)
    }

    /// A reference that needs no diff.
    fn row(&self, key: RowKey) -> Option<RowRef> {
        let (label, line) = match key.heading() {
            Some((block, _)) => {
                let block = self.function.block_with_key(block)?;
                (block_name(self.function, block), self.function[block].line)
            }
            None => (inst_name(&self.function[InstId(key.0)], self.subtarget), self.function[InstId(key.0)].line),
        };
        Some(RowRef { key, label, line: Some(line), index: None, source: None })
    }

    /// As [`Self::row`], with the source line of an instruction.
    pub fn located_row(&self, ir: &Facts, key: RowKey) -> Option<RowRef> {
        let place = if key.heading().is_some() { None } else { locations::of_inst(ir, self.function, InstId(key.0)) };
        Some(RowRef { source: place.map(SourceLine::new), ..self.row(key)? })
    }

    pub fn record(
        &self,
        found: &audit::Finding,
        brief: bool,
        text: &Locator,
        find: &dyn Fn(RowKey) -> Option<RowRef>,
    ) -> Finding {
        let mut doc = Doc { brief, ..Doc::default() };
        let summary = words::explain(&mut doc, self, found);
        let find = |key| find(key).or_else(|| self.row(key));
        doc.identify_blocks(self.function);
        doc.resolve(&find);
        let row = |step| find(self.audit.program[step].inst.into());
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
            producer: found.producer().and_then(row),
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
    pub fn findings(
        &self,
        diagnostics: &[&Diagnostic],
        text: &Locator,
        find: &dyn Fn(RowKey) -> Option<RowRef>,
    ) -> Findings {
        let unknown = self.audit.findings.iter().filter(|found| found.is_gap());
        let unknown: FxHashSet<u32> = unknown.map(|found| self.line_of(found)).collect();
        let gaps = gaps::fold_repeats(gaps::not_among(diagnostics.iter().copied(), &unknown));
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

    pub fn line_of(&self, found: &audit::Finding) -> u32 {
        self.function[self.audit.program[found.step].inst].line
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

/// Sentences on what even a complete audit leaves out.
pub fn not_checked(knows_fences: bool, knows_hazards: bool) -> impl Iterator<Item = String> {
    let sentences = [(!knows_fences).then_some(NO_FENCES), (!knows_hazards).then_some(NO_HAZARDS), Some(NEVER_CHECKED)];
    sentences.into_iter().flatten().map(str::to_owned)
}
