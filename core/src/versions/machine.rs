//! A run of our own passes as the versions of a diff. Rows are keyed by the ids of instructions and blocks.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::assembly::{self, Labels};
use super::block_edits;
use super::selection::{self, Selection};
use crate::audit::Program;
use crate::diff::{Edits, Entry, Language, Line};
use crate::explain::{Doc, Index, decoded, immediate_of, inst_text};
use crate::findings::{Checked, debug_values, question, written};
use crate::ir::{Action, BlockId, Diagnostic, Function, Inst, InstId};
use crate::pipeline::{Basis, Options, Pass, Run, Stage, Surroundings, Trait, run_function};
use crate::records::{Change, RowKey, RowKind};
use crate::syntax::asm::Emitter;
use crate::syntax::mir::{Printer, Survey};
use crate::syntax::{Source, locations};
use crate::target::WaitLayout;

pub struct Machine {
    /// For LLVM IR, what it was compiled to.
    pub source: Rc<Source>,
    /// The function's place in `source`.
    pub index: usize,
    pub run: Run,
    pub options: Options,
    pub debug: debug_values::Trail,
    /// How the run's input came from LLVM IR. Its stages come before the passes.
    pub selection: Option<Selection>,
    /// By version.
    surveys: Vec<Survey>,
    programs: Vec<OnceCell<Program>>,
    costs: Vec<OnceCell<Index>>,
    language: Language,
    /// Set if MIR is shown as assembly.
    labels: Option<Labels>,
}

/// The lines that head a block, as numbered by [`RowKey::heading`].
pub(super) const SUCCESSORS: u32 = 1;
pub(super) const LIVE_INS: u32 = 2;

impl Machine {
    /// Runs the passes on one of the source's functions.
    pub fn new(source: &Rc<Source>, index: usize, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let run = run_function(source, &source.functions[index], &options)?;
        let versions = 0..=run.stages.len();
        let mut labels = (options.shows_assembly && assembly::suits(&run.input)).then(Labels::default);
        if let Some(labels) = &mut labels {
            versions.clone().for_each(|version| labels.add(run.before(version)));
        }
        let is_assembly = run.input.assembly.is_some() || labels.is_some();
        Ok(Self {
            source: Rc::clone(source),
            index,
            debug: debug_values::Trail::new(&run),
            selection: None,
            surveys: versions.clone().map(|version| Survey::new(run.before(version))).collect(),
            programs: versions.clone().map(|_| OnceCell::new()).collect(),
            costs: versions.map(|_| OnceCell::new()).collect(),
            language: if is_assembly { Language::Assembly } else { Language::Mir },
            labels,
            run,
            options,
        })
    }

    /// The function before it was bound to a GPU.
    pub fn as_read(&self) -> &Function {
        &self.source.functions[self.index]
    }

    pub fn is_shown_as_assembly(&self) -> bool {
        self.labels.is_some()
    }

    fn emitter(&self, version: usize) -> Emitter<'_> {
        Emitter { function: self.run.before(version), subtarget: &self.run.target.subtarget, ir: &self.source.ir }
    }

    /// Warns of the branches that llc would relax, if the result may be taken for its final code.
    pub fn far_branches(&self) -> Vec<Diagnostic> {
        let reaches_end = Pass::all().last().is_some_and(|last| self.options.passes().contains(&last));
        if self.is_shown_as_assembly() || (reaches_end && assembly::suits(&self.run.input)) {
            self.emitter(self.run.stages.len()).far_branches()
        } else {
            Vec::new()
        }
    }

    /// A version as the audit sees it, with what its fences demand once registers are allocated.
    pub fn program(&self, version: usize) -> &Program {
        self.programs[version].get_or_init(|| {
            let function = self.run.before(version);
            let fences = if function.has_virtual_registers() { Vec::new() } else { self.run.fences(version) };
            Program::new(function, &self.run.target.subtarget, &fences)
        })
    }

    /// The version or stage of `run` that is this one of the whole pipeline. `None` comes before `run`.
    pub fn own(&self, version: usize) -> Option<usize> {
        version.checked_sub(self.selection.as_ref().map_or(0, |_| Selection::STAGES))
    }

    /// The selection, if the row is one of LLVM IR in this version of the whole pipeline.
    pub fn selection_of(&self, version: usize, key: RowKey) -> Option<&Selection> {
        self.selection.as_ref().filter(|selection| selection.owns(version, key))
    }

    pub fn printer(&self, version: usize) -> Printer<'_> {
        Printer::with(self.run.before(version), &self.run.target.subtarget, &self.surveys[version])
    }

    pub fn entries(&self, version: usize) -> Vec<Entry> {
        let (function, printer) = (self.run.before(version), self.printer(version));
        let mut entries = Vec::with_capacity(function.id_count() + 3 * function.block_count());
        for block in function.blocks() {
            let label = RowKey::from(function.block_key(block));
            entries.push(Entry { key: label, kind: RowKind::Label });
            if self.language == Language::Mir {
                let detail = |heading| Entry { key: RowKey(label.0 + heading), kind: RowKind::Detail };
                entries.extend(printer.lists_successors(block).then(|| detail(SUCCESSORS)));
                entries.extend(function[block].live_ins.first().map(|_| detail(LIVE_INS)));
            }
            let kind = |id: InstId| if function[id].is_debug() { RowKind::Debug } else { RowKind::Instruction };
            entries.extend(function.insts(block).map(|id| Entry { key: id.into(), kind: kind(id) }));
        }
        entries
    }

    pub fn edits(&self, stage: usize) -> Edits {
        let (before, after) = (self.run.before(stage), self.run.before(stage + 1));
        let mut edits = Edits { are_picks: self.run.stages[stage].pass.has(Trait::Reorders), ..Edits::default() };
        let mut edges = block_edits::add(&mut edits, before, after);
        for (id, action) in self.run.stages[stage].log.actions() {
            let survives = before.block_of(id).is_some() && after.block_of(id).is_some();
            match action {
                Action::Rewrite if survives && !before.has_same(id, after) => edits.rewritten.push(id.into()),
                Action::Move => edits.moved.push(id.into()),
                _ => {}
            }
            // A scheduler's steps are its picks, which it logs as notes. Any other pass's steps are its edits.
            let is_pick = action == Action::Note && survives && !after[id].is_debug();
            let is_step = if edits.are_picks { is_pick } else { action != Action::Note };
            if is_step {
                edits.order.push(id.into());
                edits.order.extend(edges.remove(&id));
            }
        }
        edits
    }

    /// Whether a stage changed the text of any instruction that it kept.
    pub fn retouched(&self, stage: usize) -> bool {
        let (before, after) = (self.run.before(stage), self.run.before(stage + 1));
        !self.run.stages[stage].is_idle && before.all_insts().any(|id| !before.has_same(id, after))
    }

    /// The instruction that a row is, if this version has or had it.
    pub fn inst(&self, version: usize, key: RowKey) -> Option<(InstId, &Inst)> {
        let function = self.run.before(version);
        ((key.0 as usize) < function.id_count()).then(|| (InstId(key.0), &function[InstId(key.0)]))
    }

    fn block(&self, version: usize, key: RowKey) -> Option<(BlockId, u32)> {
        let (block, heading) = key.heading()?;
        Some((self.run.before(version).block_with_key(block)?, heading))
    }

    pub fn input_line(&self, version: usize, key: RowKey) -> Option<u32> {
        match self.block(version, key) {
            Some((block, _)) => Some(self.run.before(version)[block].line),
            None => Some(self.inst(version, key)?.1.line),
        }
    }

    pub fn line(&self, version: usize, key: RowKey) -> Option<Line> {
        let function = self.run.before(version);
        if let Some((block, heading)) = self.block(version, key) {
            return self.heading(version, block, heading);
        }
        let (id, inst) = self.inst(version, key)?;
        let text = inst_text(&self.printer(version), inst);
        let wait = immediate_of(inst).and_then(|wait| decoded(wait, &self.run.target.subtarget));
        let mut line = Line {
            indent: if self.selection.is_some() { 4 } else { 1 + u8::from(inst.in_bundle) },
            line: Some(inst.line).filter(|&line| line > 0),
            is_input: id.index() < self.run.input.id_count() && self.selection.is_none(),
            source: locations::of_inst(&self.source.ir, function, id),
            wait: wait.filter(|wait| !text.contains(wait)).map(Into::into),
            remark: inst.is_debug().then(|| debug_values::remark(&self.source, function, id)).flatten().map(Into::into),
            within: inst.expansion().map(|origin| Arc::clone(&origin.within)),
            ..Line::new(text, self.language)
        };
        if self.is_shown_as_assembly() {
            assembly::rewrite(&mut line, &self.emitter(version), inst);
        }
        Some(line)
    }

    fn heading(&self, version: usize, block: BlockId, heading: u32) -> Option<Line> {
        let printer = self.printer(version);
        let detail = |text| Line { indent: 1, ..Line::new(text, self.language) };
        match heading {
            SUCCESSORS => printer.successors(block).map(detail),
            LIVE_INS if self.run.before(version)[block].live_ins.is_empty() => None,
            LIVE_INS => {
                let mut text = String::new();
                printer.live_ins(block, &mut text);
                Some(detail(text))
            }
            _ => {
                let mut text = String::new();
                match &self.labels {
                    Some(labels) => text = labels.of(&self.emitter(version), block),
                    None => printer.label(block, &mut text),
                }
                let line = Some(self.run.before(version)[block].line).filter(|&line| line > 0);
                Some(Line { line, ..Line::new(text, self.language) })
            }
        }
    }

    /// Whether a stage logged a decision about the row, other than to pick it or to wait for its sake.
    pub fn is_noted(&self, stage: usize, key: RowKey) -> bool {
        let Some((id, inst)) = self.inst(stage + 1, key) else { return false };
        let Stage { pass, log, .. } = &self.run.stages[stage];
        let is_wait = || WaitLayout::of(inst.opcode, &self.run.target.subtarget).is_some();
        !pass.has(Trait::Reorders) && (!pass.has(Trait::PlacesWaits) || is_wait()) && log.mentions(id)
    }

    /// Asks for the GPU of assembly, if the audit of it as written depends on that. MIR has a default GPU, llc's, which
    /// the report already names.
    pub fn gpu_question(&self) -> Option<String> {
        let function = self.as_read();
        if function.assembly.is_none() || self.run.target.basis != Basis::Default {
            return None;
        }
        let options = Options { passes: Some(Vec::new()), ..self.options.clone() };
        question::about_gpu(&self.source, function, &options, &self.run, &Checked::new(&self.run, 0).ok()?)
    }

    /// Ties a row to the LLVM IR that it came from, or to the machine code that came of it.
    pub fn trace(&self, doc: &mut Doc, version: usize, key: RowKey) {
        let Some(selection) = &self.selection else { return };
        let function = self.run.before(version);
        let costs = self.costs[version].get_or_init(|| selection.costs(function));
        selection::words::trace(doc, selection, function, costs, key);
    }

    pub fn explain(&self, doc: &mut Doc, stage: usize, key: RowKey, change: Change) {
        let (before, after) = (self.run.before(stage), self.run.before(stage + 1));
        if let Some((id, _)) = self.inst(stage + 1, key) {
            self.explain_inst(doc, stage, id, change);
        } else if let (Some((block, heading)), true) = (self.block(stage + 1, key), change != Change::Same) {
            block_edits::explain(doc, before, after, block, heading);
        }
        doc.identify_blocks(after);
    }

    /// What a wait or a nop is good for, whoever wrote it. It adds nothing for any other row.
    pub fn explain_written(&self, doc: &mut Doc, version: usize, key: RowKey) {
        if let Some((id, _)) = self.inst(version, key) {
            written::explain(doc, &self.run, version, self.run.target.context(&self.source, &self.options), id);
        }
    }

    fn explain_inst(&self, doc: &mut Doc, stage: usize, id: InstId, change: Change) {
        let around = Surroundings {
            before: self.run.before(stage),
            after: self.run.before(stage + 1),
            context: self.run.target.context(&self.source, &self.options),
            printer: &self.printer(stage + 1),
        };
        self.run.stages[stage].log.explain(doc, around, id, change);
    }
}
