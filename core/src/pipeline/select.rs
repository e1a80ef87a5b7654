//! Compiles a module of LLVM IR, so that the passes can take it as they take MIR.

use std::cell::RefCell;
use std::rc::Rc;

use super::gpu::assumed_gpu;
use super::{Basis, Options, Target};
use crate::ir::{self, Diagnostic, Span};
use crate::llvm_ir::{Facts, Function, Item, Module, Nodes, ValueId};
use crate::passes::select::{self, Log, Purpose, Reason, Stage};
use crate::syntax::llvm_ir::{Numbering, print_module};
use crate::syntax::{Form, Piece, Source, Unread};
use crate::target::Subtarget;

/// By the id of each machine instruction: the IR instruction that it was made from, and what for.
type Origins = Rc<[(Option<ValueId>, Purpose)]>;

/// How one function came from IR to MIR.
pub struct Trace {
    /// The function before each stage, and after the last.
    pub versions: Vec<Function>,
    pub logs: Vec<Log>,
    pub origins: Origins,
}

/// Makes the trace of a function when it is asked for, since those of all would outweigh their machine code.
pub struct Tracer {
    input: Rc<Source>,
    /// With the nodes that the stages added, which therefore get the same numbers again.
    nodes: RefCell<Nodes>,
    selected: Vec<Selected>,
}

struct Selected {
    /// Its place in [`Module::functions`].
    index: usize,
    subtarget: Subtarget,
    origins: Origins,
}

struct Compiled {
    /// The MIR. Its functions are those that could be compiled.
    source: Source,
    /// One for each of those functions.
    selected: Vec<Selected>,
    nodes: Nodes,
}

/// For a whole file with no reasons kept: `source` as machine code, and its diagnostics with a note on each repair
/// and on a GPU that was assumed.
pub fn machine_code(mut source: Source, options: &Options) -> (Source, Vec<Diagnostic>) {
    if let Some(module) = source.code.take() {
        source = compile(&source, module, options, true).source;
    }
    let notes = source.repairs.iter().map(|repair| Diagnostic::note(Span::default(), repair.to_string()));
    let diagnostics = notes.chain(assumed_gpu(&source, options)).chain(source.diagnostics.drain(..)).collect();
    (source, diagnostics)
}

/// For a file that is to be explained: its machine code, if it is LLVM IR.
pub fn traced_machine_code(input: &Rc<Source>, options: &Options) -> Option<(Source, Tracer)> {
    let Compiled { source, selected, nodes } = compile(input, input.code.clone()?, options, false);
    Some((source, Tracer { input: Rc::clone(input), nodes: RefCell::new(nodes), selected }))
}

impl Tracer {
    /// Of a function of the machine code, by its place there.
    pub fn trace(&self, function: usize) -> Trace {
        let Selected { index, subtarget, origins } = &self.selected[function];
        let mut function = self.input.code.as_ref().expect("the input is LLVM IR").functions[*index].clone();
        let (mut versions, mut logs) = (Vec::new(), Vec::new());
        for stage in Stage::ALL {
            versions.push(function.clone());
            let log = stage.run(&mut function, &mut self.nodes.borrow_mut(), subtarget);
            logs.push(log.expect("the function has been through this stage before"));
        }
        versions.push(function);
        Trace { versions, logs, origins: Rc::clone(origins) }
    }
}

/// `module` is `source`'s. A result that `is_printed` names its GPU, as llc's does.
fn compile(source: &Source, mut module: Module, options: &Options, is_printed: bool) -> Compiled {
    let (repairs, unread, diagnostics) = (source.repairs.clone(), source.unread.clone(), source.diagnostics.clone());
    let mut result = Source { form: Form::LlvmIr, repairs, unread, diagnostics, ..Source::default() };
    let mut prepared = Vec::new();
    for (place, item) in module.items.clone().into_iter().enumerate() {
        let Item::Function(index, declaration) = item else { continue };
        let mut function = std::mem::take(&mut module.functions[index]);
        let header = ir::Function::new(&*function.name, function.line);
        let target = Target::choose(source, &header, options, &mut result.diagnostics);
        let rewritten = target.and_then(|target| match rewrite(&mut function, &mut module.nodes, &target.subtarget) {
            Ok(warning) => {
                result.diagnostics.extend(warning);
                Some(target)
            }
            Err(error) => {
                result.diagnostics.push(error);
                None
            }
        });
        match rewritten {
            Some(target) => {
                if is_printed && target.basis == Basis::Flag {
                    function.add_attribute(&format!("\"target-cpu\"=\"{}\"", target.subtarget.gpu()));
                }
                prepared.push((index, target.subtarget));
            }
            None => {
                module.items[place] = Item::Text(declaration);
                result.unread.push(Unread { name: header.name, line: header.line, assembly: None });
            }
        }
        module.functions[index] = function;
    }
    if let (Some(triple), None) = (&options.triple, source.ir.triple()) {
        module.items.insert(0, Item::Text(format!("target triple = \"{}\"", triple.text).into()));
    }
    let numbering = Numbering::of(&module);
    result.ir = Facts::new(print_module(&module, &numbering));
    result.pieces.push(Piece::Module);
    let mut selected = Vec::new();
    for (index, subtarget) in prepared {
        let function = std::mem::take(&mut module.functions[index]);
        match select::select(&function, &numbering, &subtarget) {
            Ok(selection) => {
                result.pieces.push(Piece::Selected { index: result.functions.len(), subtarget: subtarget.clone() });
                result.functions.push(selection.function);
                selected.push(Selected { index, subtarget, origins: selection.origins.into() });
            }
            Err(error) => {
                result.diagnostics.push(error);
                result.unread.push(Unread { name: function.name.to_string(), line: function.line, assembly: None });
            }
        }
    }
    result.diagnostics.sort_by_key(|diagnostic| diagnostic.span.line);
    Compiled { source: result, selected, nodes: module.nodes }
}

/// Runs the stages that rewrite the IR. Returns a warning, if there is cause for one.
fn rewrite(
    function: &mut Function,
    nodes: &mut Nodes,
    subtarget: &Subtarget,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let mut uniform = Vec::new();
    for stage in Stage::ALL {
        uniform.extend(stage.run(function, nodes, subtarget)?.into_iter().filter(|it| it.1 == Reason::Uniform));
    }
    let mut branches = uniform.into_iter().map(|(branch, _)| &function[branch]);
    let computed = branches.find(|branch| branch.operands.iter().any(|condition| condition.id().is_some()));
    let message = "all lanes agree on this branch; llc computes its condition in SGPRs, and mirx in VGPRs";
    Ok(computed.map(|branch| Diagnostic::warning(Span::line(branch.line), message)))
}
