//! Runs passes on a whole file as fast as it can, and prints the result as llc does.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::runner::{has_error, prepare, run_pass};
use super::{Options, Target};
use crate::ir::{Diagnostic, Function, Span};
use crate::passes::select;
use crate::progress::{Milestone, Nth};
use crate::syntax::paste::Line;
use crate::syntax::{self, Piece, Source, asm, mir};

/// What `mirx run` prints.
#[derive(Default)]
pub struct Output {
    /// The functions that have no error.
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl Output {
    pub fn failed(&self) -> bool {
        has_error(&self.diagnostics)
    }
}

pub fn run_text(text: &str, options: &Options) -> Output {
    let mut printed = String::new();
    let diagnostics = stream_text(text, options, &mut |part| printed.push_str(part));
    Output { text: printed, diagnostics }
}

/// As [`run_text`], but hands the result to `print` part by part.
pub fn stream_text(text: &str, options: &Options, print: &mut dyn FnMut(&str)) -> Vec<Diagnostic> {
    options.monitor.start_reading(text);
    let mut unnamed = asm::UnnamedGlobals::default();
    // MIR is handled a function at a time, so that a large file's instructions are never all in memory.
    let (mut from_passes, mut has_mir) = (Vec::new(), false);
    let read_assembly = |lines: &[Line]| asm::read(lines, text, &options.environment());
    let source = syntax::read_with(text, read_assembly, |lines| {
        let file = mir::File::new(lines);
        print(if options.emits_assembly { "" } else { file.module() });
        // Threads take the functions out of order, so what counts is how many are done.
        let (done, count) = (AtomicUsize::new(0), file.function_count());
        let report = |done: usize| {
            if done < count {
                options.monitor.reach(Milestone::Function(Nth::new(done, count)));
            }
        };
        report(0);
        let run = |source: &Source, function, fields: String| {
            let output = run_mir(source, function, &fields, options);
            report(done.fetch_add(1, Ordering::Relaxed) + 1);
            output
        };
        file.read_each(mir::Numbering::AsLlc, run, |output| {
            has_mir = true;
            print(&if options.emits_assembly { unnamed.renumber(&output.text) } else { output.text.into() });
            from_passes.extend(output.diagnostics);
        })
    });
    let (mut source, mut diagnostics) = super::machine_code(source, options);
    if !has_mir && source.functions.is_empty() && !has_error(&diagnostics) {
        diagnostics.push(Diagnostic::error(Span::default(), "the input has no function"));
    }
    let mut functions = std::mem::take(&mut source.functions);
    let mut take = |index: usize| {
        options.monitor.reach(Milestone::Function(Nth::new(index, functions.len())));
        std::mem::take(&mut functions[index])
    };
    let mut assembly = Vec::new();
    for piece in &source.pieces {
        let mut output = Output::default();
        match piece {
            Piece::Module if options.emits_assembly => {}
            Piece::Module => print(source.ir.module()),
            Piece::Function { index, fields } => output = run_mir(&source, take(*index), fields, options),
            Piece::Selected { index, subtarget } => {
                let function = take(*index);
                let fields = select::fields(&function, subtarget);
                output = run_mir(&source, function, &fields, options);
            }
            Piece::Assembly { index: None, passages } => assembly.push(asm::Edited::unchanged(passages)),
            Piece::Assembly { index: Some(index), passages } => {
                let mut function = take(*index);
                let target = run_passes(&source, &mut function, options, &mut diagnostics);
                assembly.push(match target.map(|target| asm::Edited::new(&function, passages, &target.subtarget)) {
                    Some(Ok(edited)) => edited,
                    Some(Err(error)) => {
                        diagnostics.push(error);
                        asm::Edited::unchanged(passages)
                    }
                    None => asm::Edited::unchanged(passages),
                });
            }
        }
        print(&output.text);
        diagnostics.extend(output.diagnostics);
    }
    // A change in one function may make it necessary to expand the macros of another.
    print(&asm::write_file(&assembly));
    diagnostics.extend(from_passes);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.line);
    diagnostics.dedup();
    diagnostics
}

fn run_mir(source: &Source, mut function: Function, fields: &str, options: &Options) -> Output {
    let mut output = Output::default();
    let Some(target) = run_passes(source, &mut function, options, &mut output.diagnostics) else { return output };
    if options.emits_assembly {
        match asm::emit(&function, &target.subtarget, &source.ir, &mut output.diagnostics) {
            Ok(text) => output.text = text,
            Err(error) => output.diagnostics.push(error),
        }
    } else {
        let live_ins: usize = function.blocks().map(|block| function[block].live_ins.len()).sum();
        output.text.reserve(fields.len() + 128 * function.id_count() + 24 * live_ins);
        let mut printer = mir::Printer::new(&function, &target.subtarget);
        printer.simplify = options.simplify_mir;
        printer.document(fields, &mut output.text);
    }
    output
}

/// Runs the passes in place, and keeps no stage and no reason. `None` comes with an error.
pub fn run_passes(
    source: &Source,
    function: &mut Function,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Target> {
    let passes = options.passes_for(function);
    let target = prepare(source, function, options, diagnostics)?;
    for pass in passes {
        diagnostics.extend(run_pass(pass, function, &target.context(source, options), &options.monitor, false).1);
    }
    Some(target)
}
