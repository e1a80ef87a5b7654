//! Runs passes: on one function with every reason kept, or on a whole file as fast as it can.

use super::{Options, Pass, PassLog, Target};
use crate::ir::{Diagnostic, Function, Severity, Span};
use crate::passes::Context;
use crate::sort::Sorted;
use crate::syntax::{self, Piece, Source, asm, mir};

/// The result of one pass. Instructions have the same ids in every stage.
pub struct Stage {
    pub pass: Pass,
    /// The function after the pass.
    pub function: Function,
    pub log: PassLog,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Run {
    pub target: Target,
    /// The function before any pass.
    pub input: Function,
    pub stages: Vec<Stage>,
    /// What came up before the first pass.
    pub diagnostics: Vec<Diagnostic>,
}

impl Run {
    /// The function before this stage; with the number of stages, the result.
    pub fn before(&self, stage: usize) -> &Function {
        stage.checked_sub(1).and_then(|previous| self.stages.get(previous)).map_or(&self.input, |stage| &stage.function)
    }

    pub fn result(&self) -> &Function {
        self.before(self.stages.len())
    }
}

/// What `mirx run` prints.
pub struct Output {
    /// The functions that have no error.
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl Output {
    fn append(&mut self, part: Self) {
        self.text.push_str(&part.text);
        self.diagnostics.extend(part.diagnostics);
    }

    pub fn failed(&self) -> bool {
        has_error(&self.diagnostics)
    }
}

fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

/// Chooses the function's GPU and finishes reading it. `None` comes with an error in `diagnostics`.
fn prepare(
    source: &Source,
    function: &mut Function,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Target> {
    let first = diagnostics.len();
    let target = Target::choose(source, function, options, diagnostics)?;
    function.dialect.named_waits |= target.triple.as_ref().is_some_and(|triple| triple.is_after_22());
    if function.assembly.is_none() {
        mir::bind(function, &target.subtarget, diagnostics);
    } else if let Some(pass) = options.passes().iter().find(|&&pass| pass != Pass::Waitcnt) {
        let message = format!("{} needs MIR; only {} runs on assembly", pass.name(), Pass::Waitcnt.name());
        diagnostics.push(Diagnostic::error(Span::default(), message));
    } else {
        asm::bind(function, &target.subtarget, diagnostics);
    }
    (!has_error(&diagnostics[first..])).then_some(target)
}

impl Target {
    pub fn context<'a>(&'a self, source: &'a Source, options: &Options) -> Context<'a> {
        let Options { preview_virtual, alias_info, expert_scheduling, .. } = *options;
        Context { subtarget: &self.subtarget, ir: &source.ir, preview_virtual, alias_info, expert_scheduling }
    }
}

/// Runs the passes on a copy of `function`, which is one of `source`'s or made from one.
pub fn run_function(source: &Source, function: &Function, options: &Options) -> Result<Run, Vec<Diagnostic>> {
    let mut input = function.clone();
    let mut diagnostics = Vec::new();
    let Some(target) = prepare(source, &mut input, options, &mut diagnostics) else { return Err(diagnostics) };
    let mut run = Run { target, input, stages: Vec::new(), diagnostics };
    for &pass in options.passes() {
        let mut function = run.result().clone();
        let (log, diagnostics) = pass.run(&mut function, &run.target.context(source, options), true);
        run.stages.push(Stage { pass, function, log, diagnostics });
    }
    Ok(run)
}

/// Reads `text`, runs the passes on each function, and prints the result as llc does.
pub fn run_text(text: &str, options: &Options) -> Output {
    // MIR is handled a function at a time, so that a large file's instructions are never all in memory.
    let mut printed = Vec::new();
    let source = syntax::read_with(text, |lines| {
        let (source, outputs) = mir::read_each(lines, mir::Numbering::AsLlc, |source, function, fields| {
            print_function(source, function, options, |function, target, out| {
                write_mir(function, &fields, target, options, out);
            })
        });
        printed = outputs;
        source
    });
    print(source, options, printed)
}

/// Prints `source`, followed by functions that are `printed` already.
fn print(source: Source, options: &Options, printed: Vec<Output>) -> Output {
    let (mut source, diagnostics) = super::machine_code(source, options);
    let text = String::with_capacity(printed.iter().fold(source.ir.module().len(), |sum, part| sum + part.text.len()));
    let mut output = Output { text, diagnostics };
    let mut functions = std::mem::take(&mut source.functions);
    let mut take = |index: usize| std::mem::take(&mut functions[index]);
    for piece in &source.pieces {
        match piece {
            Piece::Module => output.text.push_str(source.ir.module()),
            Piece::Function { index, fields } => {
                output.append(print_function(&source, take(*index), options, |function, target, out| {
                    write_mir(function, fields, target, options, out);
                }));
            }
            Piece::Assembly { index: None, passages } => asm::write_verbatim(passages, &mut output.text),
            Piece::Assembly { index: Some(index), passages } => {
                output.append(print_function(&source, take(*index), options, |function, target, out| {
                    asm::write_function(function, passages, &target.subtarget, out);
                }));
            }
        }
    }
    printed.into_iter().for_each(|part| output.append(part));
    output.diagnostics.order_by_key(|diagnostic| diagnostic.span.line);
    output.diagnostics.dedup();
    output
}

fn print_function(
    source: &Source,
    mut function: Function,
    options: &Options,
    write: impl FnOnce(&Function, &Target, &mut String),
) -> Output {
    let mut output = Output { text: String::with_capacity(128 * function.id_count()), diagnostics: Vec::new() };
    if let Some(target) = prepare(source, &mut function, options, &mut output.diagnostics) {
        for pass in options.passes() {
            output.diagnostics.extend(pass.run(&mut function, &target.context(source, options), false).1);
        }
        write(&function, &target, &mut output.text);
    }
    output
}

fn write_mir(function: &Function, fields: &str, target: &Target, options: &Options, out: &mut String) {
    let mut printer = mir::Printer::new(function, &target.subtarget);
    printer.simplify = options.simplify_mir;
    printer.document(fields, out);
}
