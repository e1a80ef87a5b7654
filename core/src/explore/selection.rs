//! The stages that lead from LLVM IR to MIR, as versions of a diff.
//!
//! The IR's rows stay listed after selection, each above the machine instructions that were made from it.

use rustc_hash::FxHashMap;

use super::diff::{Edits, Entry, Language, Line};
use super::{Pass, RowKey, RowKind};
use crate::ir::{self, BlockId, InstId};
use crate::llvm_ir::{self, Function, ValueId};
use crate::passes::select::{Reason, Stage};
use crate::pipeline::{Compiled, Trace};
use crate::syntax::llvm_ir::{Numbering, Printer, Slots};

/// The top bits of the keys of IR instructions, and of the IR's other rows. Those of MIR's rows are lower.
const VALUE: u32 = 2 << 30;
const OTHER: u32 = 3 << 30;
const HEADER: RowKey = RowKey(u32::MAX - 1);

pub struct Selection {
    pub compiled: Compiled,
    /// The place of the shown function in `compiled`.
    index: usize,
    /// One numbering for every version, so that a new value does not rename the others.
    slots: Slots,
    unchanged: Numbering,
    /// The machine block of each IR block that is left at the end.
    blocks: FxHashMap<BlockId, BlockId>,
}

impl Selection {
    /// Selection is the last of them.
    pub const STAGES: usize = Stage::ALL.len() + 1;

    pub fn new(compiled: Compiled, index: usize) -> Self {
        let (mut slots, versions) = (Slots::default(), &compiled.traces[index].versions);
        versions.iter().for_each(|version| slots.extend(version));
        let blocks = versions.last().into_iter().flat_map(|last| last.layout.iter().copied().zip((0..).map(BlockId)));
        Self { blocks: blocks.collect(), compiled, index, slots, unchanged: Numbering::default() }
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
            agreement: super::plan::agreement(id),
            ..Pass::default()
        };
        Stage::ALL.map(Stage::name).into_iter().chain(["finalize-isel"]).zip(titles).map(pass).collect()
    }

    pub fn trace(&self) -> &Trace {
        &self.compiled.traces[self.index]
    }

    /// The function as selection made it.
    pub fn selected(&self) -> &ir::Function {
        &self.compiled.source.functions[self.index]
    }

    /// The IR of a version. It does not change after the last stage that rewrites it.
    pub fn function(&self, version: usize) -> &Function {
        &self.trace().versions[version.min(Stage::ALL.len())]
    }

    /// Metadata keeps the numbers that it has in the input.
    pub fn printer(&self, version: usize) -> Printer<'_> {
        Printer { function: self.function(version), slots: &self.slots, numbering: &self.unchanged }
    }

    /// The row of an instruction. That of an argument is the function's header.
    pub fn key(&self, id: ValueId) -> RowKey {
        let is_argument = matches!(self.function(Self::STAGES)[id].op, llvm_ir::Op::Argument(_));
        if is_argument { HEADER } else { RowKey(VALUE | id.0) }
    }

    pub fn label(&self, block: BlockId) -> RowKey {
        self.blocks.get(&block).map_or(RowKey(OTHER | block.0), |&machine| machine.into())
    }

    /// The instruction that a row is, if this version has or had it.
    pub fn value(&self, version: usize, key: RowKey) -> Option<ValueId> {
        let id = ValueId(key.0.checked_sub(VALUE)?);
        (id.index() < self.function(version).values.len()).then_some(id)
    }

    /// Whether it is a row of the IR in this version, rather than one of MIR.
    pub fn owns(&self, version: usize, key: RowKey) -> bool {
        key.0 >= VALUE || version < Self::STAGES
    }

    pub fn entries(&self, version: usize) -> Vec<Entry> {
        let function = self.function(version);
        let mut entries = vec![Entry { key: HEADER, kind: RowKind::Detail }];
        for &block in &function.layout {
            entries.push(Entry { key: self.label(block), kind: RowKind::Label });
            entries.extend(
                function[block].insts.iter().map(|&id| Entry { key: self.key(id), kind: RowKind::Instruction }),
            );
        }
        entries
    }

    /// The IR instruction that a machine instruction was made from, through any that a pass made it for.
    pub fn origin(&self, function: &ir::Function, id: InstId) -> Option<ValueId> {
        let mut chain = std::iter::successors(Some(id), |&id| function[id].origin);
        chain.find_map(|id| self.trace().origins.get(id.index()))?.0
    }

    /// Puts the IR's rows among those of a version of the MIR.
    pub fn interleave(&self, function: &ir::Function, machine: Vec<Entry>) -> Vec<Entry> {
        let last = self.function(Self::STAGES);
        let mut entries = vec![Entry { key: HEADER, kind: RowKind::Detail }];
        let rows = |ids: &[ValueId]| {
            ids.iter().map(|&id| Entry { key: self.key(id), kind: RowKind::Instruction }).collect::<Vec<_>>()
        };
        for (block, group) in last.layout.iter().zip(machine.chunk_by(|_, next| next.kind != RowKind::Label)) {
            let insts = &last[*block].insts;
            let places: FxHashMap<_, _> = insts.iter().zip(1..).collect();
            let mut listed = 0;
            for entry in group {
                let origin =
                    (entry.key.heading().is_none()).then(|| self.origin(function, InstId(entry.key.0))).flatten();
                if let Some(&until) = origin.and_then(|id| places.get(&id)).filter(|&&until| until > listed) {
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
        let Some(log) = self.trace().logs.get(stage) else {
            edits.rewritten.extend(self.blocks.values().map(|&block| RowKey::from(block)));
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
            Some((machine, _)) => *self.function(Self::STAGES).layout.get(machine.index())?,
            None => BlockId(key.0.checked_sub(OTHER)?),
        };
        (block.index() < self.function(version).blocks.len()).then_some(block)
    }

    pub fn input_line(&self, version: usize, key: RowKey) -> Option<u32> {
        let function = self.function(version);
        let of_value = self.value(version, key).map(|id| function[id].line);
        of_value
            .or_else(|| self.block(version, key).map(|block| function[block].line))
            .or((key == HEADER).then_some(function.line))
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
