//! Rewrites MIR of any LLVM release so that llc 22 reads it, and says what llc 22 will still refuse.
//!
//! The reader has already given old opcodes and operands today's meaning. Here they get today's spelling too:
//! [`code`], [`classes`] and [`liveness`] in a function's body, [`fields`] in its YAML, and [`module`] in the embedded IR.
//! llc runs its machine verifier on whatever it reads, so [`verifier`] then looks for what that would report.

mod classes;
mod code;
mod fields;
mod liveness;
mod module;
pub mod prune;
mod verifier;

use self::prune::{forget_ir, names_in, with_missing_symbols, without_spare_definitions};
use crate::analysis::Budget;
use crate::explain::{listed, plain};
use crate::ir::{BlockId, Function, InstId, Operand, Pointer};
use crate::pipeline::{Options, Target};
use crate::syntax::{Piece, Source, mir};
use crate::target::Subtarget;
use classes::Classes;

/// A part of the text that had to be rewritten.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    RegisterNames,
    Opcodes,
    OperandLists,
    ImplicitOperands,
    NamedImmediates,
    RegisterMasks,
    RegisterClasses,
    Types,
    Flags,
    /// `(load 4)` and typed pointers, which llc 22 reads but prints otherwise.
    MemoryOperands,
    UndefinedReads,
    MmraTags,
    Fields,
    Module,
    SpareDefinitions,
    MissingIr,
}

/// A set, in the order of [`Change`].
#[derive(Default)]
pub struct Changes(Vec<Change>);

impl Changes {
    fn insert(&mut self, change: Change) {
        if let Err(at) = self.0.binary_search(&change) {
            self.0.insert(at, change);
        }
    }

    fn insert_if(&mut self, is_made: bool, change: Change) {
        if is_made {
            self.insert(change);
        }
    }

    pub fn contains(&self, change: Change) -> bool {
        self.0.contains(&change)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// "opcodes, types and flags".
    pub fn listed(&self) -> String {
        plain(&listed(self.0.iter().map(|change| change.noun()).collect::<Vec<_>>()))
    }
}

impl Change {
    fn noun(self) -> &'static str {
        match self {
            Self::RegisterNames => "register names",
            Self::Opcodes => "opcodes",
            Self::OperandLists => "operand lists",
            Self::ImplicitOperands => "implicit operands",
            Self::NamedImmediates => "named immediates",
            Self::RegisterMasks => "register masks",
            Self::RegisterClasses => "register classes",
            Self::Types => "types",
            Self::Flags => "flags",
            Self::MemoryOperands => "memory operands",
            Self::UndefinedReads => "reads of undefined registers",
            Self::MmraTags => "mmra tags",
            Self::Fields => "YAML fields",
            Self::Module => "IR module",
            Self::SpareDefinitions => "IR functions that have no MIR",
            Self::MissingIr => "references to missing IR",
        }
    }
}

/// The first thing in a function that llc 22 will refuse, and that no rewriting mends.
pub struct Refusal {
    pub function: String,
    pub line: u32,
    /// In lower case with no final stop.
    pub reason: String,
}

pub struct Rewritten {
    pub text: String,
    /// If there are none, llc 22 reads the text as it was.
    pub changes: Changes,
    pub refusals: Vec<Refusal>,
}

/// `source` must be MIR. A function whose GPU is unknown is left out.
pub fn rewrite(source: &Source, options: &Options) -> Rewritten {
    let mut rewriter = Rewriter::new(source, options);
    let (mut documents, mut refusals) = (String::new(), Vec::new());
    for (function, fields) in documents_of(source) {
        let Some(document) = rewriter.document(function, fields) else { continue };
        let mut printer = mir::Printer::new(&document.function, &document.subtarget);
        printer.states_classes = true;
        printer.document(&document.fields, &mut documents);
        refusals.extend(document.refusal);
    }
    let Rewriter { mut module, mut changes, .. } = rewriter;
    if !module.is_empty() || names_in(&documents).any(|name| name.starts_with('@')) {
        let whole = with_missing_symbols(&module, source, &documents);
        changes.insert_if(whole != module, Change::MissingIr);
        module = whole;
    }
    Rewritten { text: module + &documents.replace("\n  \n", "\n\n"), changes, refusals }
}

/// Why llc 22 will not read this MIR as it stands, as a clause.
pub fn llc_obstacle(source: &Source, options: &Options) -> Option<String> {
    let mut rewriter = Rewriter::new(source, options);
    for (function, fields) in documents_of(source) {
        let document = rewriter.document(function, fields);
        if let Some(Refusal { line, reason, .. }) = document.and_then(|document| document.refusal) {
            return Some(format!("llc 22 will refuse line {line}: {reason}"));
        }
    }
    let mut changes = rewriter.changes;
    changes.0.retain(|&change| change != Change::MemoryOperands);
    (!changes.is_empty())
        .then(|| format!("llc 22 cannot take this text's {}, so give it the exported lit test", changes.listed()))
}

fn documents_of(source: &Source) -> impl Iterator<Item = (&Function, &str)> {
    source.pieces.iter().filter_map(|piece| match piece {
        Piece::Function { index, fields } => Some((&source.functions[*index], fields.as_str())),
        _ => None,
    })
}

struct Rewriter<'a> {
    source: &'a Source,
    options: &'a Options,
    module: String,
    classes: Classes,
    changes: Changes,
}

/// One function as LLVM 22 writes it.
struct Document {
    function: Function,
    fields: String,
    subtarget: Subtarget,
    refusal: Option<Refusal>,
}

impl<'a> Rewriter<'a> {
    fn new(source: &'a Source, options: &'a Options) -> Self {
        let current = module::rewrite(source.ir.module());
        let mut changes = Changes::default();
        changes.insert_if(current != source.ir.module(), Change::Module);
        let module = without_spare_definitions(&current, source);
        changes.insert_if(module != current, Change::SpareDefinitions);
        Self { source, options, module, classes: Classes::default(), changes }
    }

    fn document(&mut self, original: &Function, fields: &str) -> Option<Document> {
        let Self { source, options, classes, changes, .. } = self;
        let subtarget = Target::choose(source, original, options, &mut Vec::new())?.subtarget;
        let mut function = original.clone();
        let ir = source.ir.function(&function.name);
        if ir.is_none() && names_ir(&function, source) {
            changes.insert(Change::MissingIr);
            function = function.without_debug();
            forget_ir(&mut function);
        }
        let lacks_symbol =
            |id: InstId| function[id].operands.iter().any(|operand| matches!(operand, Operand::Global(_)));
        if ir.is_none() && (!source.ir.module().is_empty() || function.all_insts().any(lacks_symbol)) {
            changes.insert(Change::MissingIr);
        }
        // A stack object may only be named after an `alloca`, and those that `module` moves lose their names.
        for object in &mut function.stack {
            let is_alloca = |name: &str| ir.and_then(|ir| ir.instruction(name)).is_some_and(module::is_private_alloca);
            if object.name.take_if(|name| !is_alloca(name)).is_some() {
                changes.insert(Change::Fields);
            }
        }
        code::rewrite(&mut function, &subtarget, changes);
        classes.rewrite(&mut function, &subtarget, changes);
        let fields = fields::rewrite(fields, &function, changes);
        let budget = Budget::new(&function, &subtarget, &source.ir);
        changes.insert_if(liveness::mark_undefined_reads(&mut function, &fields, &budget), Change::UndefinedReads);
        changes.insert_if(liveness::fix_reserved_registers(&mut function, &budget), Change::Flags);
        let refusal = verifier::verify(&function, &subtarget, classes).err();
        Some(Document { function, fields, subtarget, refusal })
    }
}

/// Whether the code names a block or a value of its IR function, or metadata that the module lacks.
fn names_ir(function: &Function, source: &Source) -> bool {
    let names_block = |block: BlockId| {
        function[block].name.is_some() || function[block].attributes.iter().any(|text| text.contains("ir-block"))
    };
    let names_value = |id: InstId| {
        let inst = &function[id];
        let operands = inst.operands.iter().filter_map(|operand| match operand {
            Operand::Metadata(node) => Some(&**node),
            _ => None,
        });
        let attached = inst.memory.iter().flat_map(|memory| &memory.metadata).map(|(_, node)| node);
        operands.chain(attached).chain(&inst.debug_location).any(|node| source.ir.node(node).is_none())
            || inst.memory.iter().any(|memory| matches!(memory.pointer, Some(Pointer::Value(_) | Pointer::Global(_))))
    };
    function.blocks().any(names_block) || function.all_insts().any(names_value)
}
