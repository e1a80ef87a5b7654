//! The stages that lead from LLVM IR to MIR, as versions of a diff.
//!
//! The IR's rows stay listed after selection, each above the machine instructions that were made from it.

pub mod words;

use std::rc::Rc;

use crate::diff::{Edits, Entry, Language, Line};
use crate::explain::Index;
use crate::ir::{self, BlockId, InstId};
use crate::llvm_ir::{self, Function, ValueId};
use crate::passes::select::{Reason, Stage};
use crate::pipeline::{self, Trace};
use crate::records::{Pass, RowKey, RowKind};
use crate::syntax::Source;
use crate::syntax::llvm_ir::{Numbering, Printer, Slots};

pub struct Selection {
    /// The MIR, and the shown function's place in it.
    pub source: Rc<Source>,
    index: usize,
    pub trace: Trace,
    /// One numbering for every version, so that a new value does not rename the others.
    slots: Slots,
    unchanged: Numbering,
    /// The machine block of each IR block that is left at the end.
    blocks: Vec<Option<BlockId>>,
    /// For each stage that rewrites the IR, where its log speaks of each instruction.
    logs: Vec<Index>,
    /// What the first stage made for each instruction.
    replacements: Index,
}

impl Selection {
    /// Selection is the last of them.
    pub const STAGES: usize = Stage::ALL.len() + 1;

    pub fn new(source: Rc<Source>, index: usize, trace: Trace) -> Self {
        let mut slots = Slots::default();
        trace.versions.iter().for_each(|version| slots.extend(version));
        let mut blocks = vec![None; trace.versions.iter().map(|version| version.blocks.len()).max().unwrap_or(0)];
        let last = trace.versions.last().into_iter().flat_map(|last| &last.layout);
        last.zip(0..).for_each(|(block, place)| blocks[block.index()] = Some(BlockId(place)));
        let logs = trace.logs.iter().map(|log| Index::new(log.iter().map(|(id, _)| id.0).zip(0..).collect())).collect();
        let expanded = &trace.versions[1];
        let replacements = expanded.insts().filter_map(|(_, made)| Some((expanded[made].origin?.0, made.0)));
        let replacements = Index::new(replacements.collect());
        Self { source, index, trace, slots, unchanged: Numbering::default(), blocks, logs, replacements }
    }

    pub fn passes() -> Vec<Pass> {
        let titles = [
            "Replaces the atomics that the GPU lacks",
            "Folds, shares and sinks computations",
            "Turns divergent branches into masks of lanes",
            "Selects machine instructions",
        ];
        let pass = |(id, title): (&str, &str)| Pass {
            id: id.to_owned(),
            title: title.to_owned(),
            enabled: true,
            has_reasons: true,
            agreement: pipeline::agreement(id),
            ..Pass::default()
        };
        Stage::ALL.map(Stage::name).into_iter().chain(["finalize-isel"]).zip(titles).map(pass).collect()
    }

    /// The function as selection made it.
    pub fn selected(&self) -> &ir::Function {
        &self.source.functions[self.index]
    }

    /// The IR of a version. It does not change after the last stage that rewrites it.
    pub fn function(&self, version: usize) -> &Function {
        &self.trace.versions[version.min(Stage::ALL.len())]
    }

    /// Metadata keeps the numbers that it has in the input.
    pub fn printer(&self, version: usize) -> Printer<'_> {
        Printer { function: self.function(version), slots: &self.slots, numbering: &self.unchanged }
    }

    /// The row of an instruction. That of an argument is the function's header.
    pub fn key(&self, id: ValueId) -> RowKey {
        let is_argument = matches!(self.function(Self::STAGES)[id].op, llvm_ir::Op::Argument(_));
        if is_argument { RowKey::IR_HEADER } else { RowKey::of_ir_value(id) }
    }

    pub fn label(&self, block: BlockId) -> RowKey {
        self.blocks[block.index()].map_or(RowKey::of_ir_block(block), RowKey::from)
    }

    /// The instruction that a row is, if this version has or had it.
    pub fn value(&self, version: usize, key: RowKey) -> Option<ValueId> {
        let id = key.ir_value()?;
        (id.index() < self.function(version).values.len()).then_some(id)
    }

    /// Whether it is a row of the IR in this version, rather than one of MIR.
    pub fn owns(&self, version: usize, key: RowKey) -> bool {
        key.is_of_ir() || version < Self::STAGES
    }

    pub fn entries(&self, version: usize) -> Vec<Entry> {
        let function = self.function(version);
        let mut entries = vec![Entry { key: RowKey::IR_HEADER, kind: RowKind::Detail }];
        for &block in &function.layout {
            entries.push(Entry { key: self.label(block), kind: RowKind::Label });
            entries.extend(
                function[block].insts.iter().map(|&id| Entry { key: self.key(id), kind: RowKind::Instruction }),
            );
        }
        entries
    }

    /// The IR instruction that a machine instruction was made from, through any that a pass made it for.
    fn origin(&self, function: &ir::Function, id: InstId) -> Option<ValueId> {
        let mut chain = std::iter::successors(Some(id), |&id| function[id].origin);
        chain.find_map(|id| self.trace.origins.get(id.index()))?.0
    }

    /// That IR instruction, then the one that it was made for, and so on.
    pub fn ancestors(&self, function: &ir::Function, id: InstId) -> impl Iterator<Item = ValueId> {
        std::iter::successors(self.origin(function, id), |&it| self.function(Self::STAGES)[it].origin)
    }

    /// For each row of the IR, the machine instructions that came of it: first those that `function` no longer has.
    pub fn costs(&self, function: &ir::Function) -> Index {
        let gone = self.selected().all_insts().filter(|&id| function.block_of(id).is_none());
        let mut pairs = Vec::new();
        for id in gone.chain(function.all_insts()) {
            pairs.extend(self.ancestors(function, id).map(|ancestor| (self.key(ancestor).0, id.0)));
        }
        Index::new(pairs)
    }

    /// The last reason that a stage gives for an instruction.
    pub fn reason(&self, stage: usize, id: ValueId) -> Option<Reason> {
        Some(self.trace.logs[stage][self.logs[stage].of(id.0).next_back()? as usize].1)
    }

    pub fn replacements(&self, id: ValueId) -> impl Iterator<Item = ValueId> {
        self.replacements.of(id.0).map(ValueId)
    }

    /// Puts the IR's rows among those of a version of the MIR.
    pub fn interleave(&self, function: &ir::Function, machine: Vec<Entry>) -> Vec<Entry> {
        let last = self.function(Self::STAGES);
        let mut entries = vec![Entry { key: RowKey::IR_HEADER, kind: RowKind::Detail }];
        let rows = |ids: &[ValueId]| {
            ids.iter().map(|&id| Entry { key: self.key(id), kind: RowKind::Instruction }).collect::<Vec<_>>()
        };
        let mut places = vec![None; last.values.len()];
        for (block, group) in last.layout.iter().zip(machine.chunk_by(|_, next| next.kind != RowKind::Label)) {
            let insts = &last[*block].insts;
            insts.iter().zip(1..).for_each(|(id, place)| places[id.index()] = Some((block, place)));
            let mut listed = 0;
            for entry in group {
                let origin =
                    (entry.key.heading().is_none()).then(|| self.origin(function, InstId(entry.key.0))).flatten();
                if let Some((home, until)) = origin.and_then(|id| places[id.index()])
                    && home == block
                    && until > listed
                {
                    entries.extend(rows(&insts[std::mem::replace(&mut listed, until)..until]));
                }
                entries.push(*entry);
            }
            entries.extend(rows(&insts[listed..]));
        }
        entries
    }

    pub fn edits(&self, stage: usize) -> Edits {
        let mut edits = Edits::default();
        let (before, after) = (self.function(stage), self.function(stage + 1));
        let Some(log) = self.trace.logs.get(stage) else {
            edits.rewritten.extend(self.blocks.iter().flatten().map(|&block| RowKey::from(block)));
            return edits;
        };
        let printers = [self.printer(stage), self.printer(stage + 1)];
        let differs =
            |id: ValueId| before[id] != after[id] && printers[0].instruction(id) != printers[1].instruction(id);
        let kept = after.insts().map(|(_, id)| id).filter(|id| id.index() < before.values.len());
        edits.rewritten.extend(kept.filter(|&id| differs(id)).map(|id| self.key(id)));
        edits
            .moved
            .extend(log.iter().filter(|(_, reason)| matches!(reason, Reason::Sunk(_))).map(|&(id, _)| self.key(id)));
        edits
    }

    fn block(&self, version: usize, key: RowKey) -> Option<BlockId> {
        let block = match key.heading() {
            Some((machine, _)) => *self.function(Self::STAGES).layout.get(machine.0 as usize)?,
            None => key.ir_block()?,
        };
        (block.index() < self.function(version).blocks.len()).then_some(block)
    }

    pub fn input_line(&self, version: usize, key: RowKey) -> Option<u32> {
        let function = self.function(version);
        let of_value = self.value(version, key).map(|id| function[id].line);
        of_value
            .or_else(|| self.block(version, key).map(|block| function[block].line))
            .or((key == RowKey::IR_HEADER).then_some(function.line))
    }

    pub fn line(&self, version: usize, key: RowKey) -> Option<Line> {
        let (printer, line) = (self.printer(version), Some(self.input_line(version, key)?));
        let (text, indent, is_input) = match (self.value(version, key), self.block(version, key)) {
            (Some(id), _) => (printer.instruction(id), 1, printer.function[id].origin.is_none()),
            (_, Some(block)) => (printer.label(block), 0, block.index() < self.function(0).blocks.len()),
            _ => (printer.header().trim_end_matches(" {").to_owned(), 0, true),
        };
        Some(Line { line, indent, is_input, ..Line::new(text, Language::LlvmIr) })
    }
}
