//! Compiles a module of LLVM IR, so that the passes can take it as they take MIR.

use std::rc::Rc;

use super::gpu::assumed_gpu;
use super::{Basis, Options, Target};
use crate::ir::{self, Diagnostic, Span};
use crate::llvm_ir::{Facts, Function, Item, Module, ValueId};
use crate::passes::select::{self, Log, Purpose, Reason, Stage};
use crate::syntax::llvm_ir::{Numbering, print_module};
use crate::syntax::{Form, Piece, Source, Unread};

/// How one function came from IR to MIR.
pub struct Trace {
    /// The function before each stage, and after the last.
    pub versions: Vec<Function>,
    pub logs: Vec<Log>,
    /// By the id of each machine instruction.
    pub origins: Vec<(Option<ValueId>, Purpose)>,
}

pub struct Compiled {
    /// The MIR. Its functions are those that could be compiled.
    pub source: Source,
    /// One for each of those functions, if they were asked for.
    pub traces: Vec<Rc<Trace>>,
}

/// For a whole file with no reasons kept: `source` as machine code, and its diagnostics with a note on each repair
/// and on a GPU that was assumed.
pub fn machine_code(mut source: Source, options: &Options) -> (Source, Vec<Diagnostic>) {
    if let Some(module) = &source.code {
        source = compile(&source, module, options, false).source;
    }
    let notes = source.repairs.iter().map(|repair| Diagnostic::note(Span::default(), repair.to_string()));
    let diagnostics = notes.chain(assumed_gpu(&source, options)).chain(source.diagnostics.drain(..)).collect();
    (source, diagnostics)
}

/// `module` is `source`'s. Without `explain`, the result is to be printed: it then names its GPU, as llc's does.
pub fn compile(source: &Source, module: &Module, options: &Options, explain: bool) -> Compiled {
    let mut module = module.clone();
    let (repairs, unread, diagnostics) = (source.repairs.clone(), source.unread.clone(), source.diagnostics.clone());
    let mut result = Source { form: Form::LlvmIr, repairs, unread, diagnostics, ..Source::default() };
    let mut prepared = Vec::new();
    for (place, item) in module.items.clone().into_iter().enumerate() {
        let Item::Function(index, declaration) = item else { continue };
        let mut function = std::mem::take(&mut module.functions[index]);
        let header = ir::Function::new(&*function.name, function.line);
        let target = Target::choose(source, &header, options, &mut result.diagnostics);
        let trace = target.and_then(|target| {
            let trace = rewrite(&mut function, &mut module, &target, explain, &mut result.diagnostics);
            Some((target, trace.map_err(|error| result.diagnostics.push(error)).ok()?))
        });
        match trace {
            Some((target, trace)) => {
                if !explain && target.basis == Basis::Flag {
                    function.add_attribute(&format!("\"target-cpu\"=\"{}\"", target.subtarget.gpu()));
                }
                prepared.push((index, target, trace));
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
    let mut traces = Vec::new();
    for (index, target, trace) in prepared {
        let function = std::mem::take(&mut module.functions[index]);
        match select::select(&function, &numbering, &target.subtarget) {
            Ok(selection) => {
                result.pieces.push(Piece::Function { index: result.functions.len(), fields: selection.fields });
                result.functions.push(selection.function);
                traces.push(Rc::new(Trace { origins: selection.origins, ..trace }));
            }
            Err(error) => {
                result.diagnostics.push(error);
                result.unread.push(Unread { name: function.name.to_string(), line: function.line, assembly: None });
            }
        }
    }
    result.diagnostics.sort_by_key(|diagnostic| diagnostic.span.line);
    Compiled { source: result, traces }
}

/// Runs the stages that rewrite the IR.
fn rewrite(
    function: &mut Function,
    module: &mut Module,
    target: &Target,
    explain: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Trace, Diagnostic> {
    let mut trace = Trace { versions: Vec::new(), logs: Vec::new(), origins: Vec::new() };
    for stage in Stage::ALL {
        trace.versions.extend(explain.then(|| function.clone()));
        trace.logs.push(stage.run(function, module, &target.subtarget)?);
    }
    trace.versions.extend(explain.then(|| function.clone()));
    let is_computed = |branch: ValueId| function[branch].operands.iter().any(|condition| condition.id().is_some());
    if let Some(&(branch, _)) = trace.logs.iter().flatten().find(|it| it.1 == Reason::Uniform && is_computed(it.0)) {
        let message = "all lanes agree on this branch; llc computes its condition in SGPRs, and mirx in VGPRs";
        diagnostics.push(Diagnostic::warning(Span::line(function[branch].line), message));
    }
    Ok(trace)
}
