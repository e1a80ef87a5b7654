//! MIR: YAML documents, of which the first may be an IR module and each other is a function with a `body`.

mod bind;
mod body;
mod cursor;
mod documents;
mod fields;
mod indent;
mod inline_asm;
mod inst;
mod memory;
mod mnemonics;
mod names;
mod operand;
mod parallel;
mod print;
mod print_memory;
mod roles;
mod shortcuts;
mod successors;
mod yaml;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

pub use bind::bind;
pub use body::BodyReader;
pub use print::{Printer, Survey};

use super::paste::{Line, Repair};
use super::{Piece, Source, Unread};
use crate::ir::{Diagnostic, Function, Severity, Span};
use crate::llvm_ir::Facts;
use documents::FunctionText;

/// What becomes of the numbers of virtual registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// By first mention, as when llc reads MIR.
    AsLlc,
    /// Kept, since a dump is read beside others that use the same numbers.
    AsWritten,
}

pub fn read(lines: &[Line], numbering: Numbering) -> Source {
    let (mut source, functions) = read_each(lines, numbering, |_, function, fields| (function, fields));
    for (function, fields) in functions {
        source.pieces.push(Piece::Function { index: source.functions.len(), fields });
        source.functions.push(function);
    }
    source
}

/// Hands each function that has no error to `each`, with its YAML fields, and keeps only what that returns.
/// The source holds all else. The functions of a large file are shared among the processor's cores.
pub fn read_each<T: Send>(
    lines: &[Line],
    numbering: Numbering,
    each: impl Fn(&Source, Function, String) -> T + Sync,
) -> (Source, Vec<T>) {
    let mut source = Source::default();
    let documents = documents::split(lines, &mut source);
    if let Some(module) = documents.module {
        read_module(module, &mut source);
    }
    let named_waits = survey(&documents.functions, &mut source.ir);
    let readings = parallel::map(&documents.functions, FunctionText::size, |text| {
        let header = indent::Header::new(&text.fields);
        let (restored, mut diagnostics) = (header.restored, Vec::new());
        let (mut function, fields) = read_function(text, header, numbering, &source.ir, &mut diagnostics);
        function.dialect.named_waits = named_waits;
        let place = Unread { name: function.name.clone(), line: function.line };
        let is_whole = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
        (is_whole.then(|| each(&source, function, fields)), place, diagnostics, restored)
    });

    source.repairs.extend(readings.iter().any(|&(.., restored)| restored).then_some(Repair::Indentation));
    let mut names = FxHashSet::default();
    let mut results = Vec::new();
    for (mut result, place, diagnostics, _) in readings {
        source.diagnostics.extend(diagnostics);
        if !place.name.is_empty() && !names.insert(place.name.clone()) {
            let message = format!("there is already a function named `{}`; rename one", place.name);
            source.diagnostics.push(Diagnostic::error(Span::line(place.line), message));
            result = None;
        }
        match result {
            Some(result) => results.push(result),
            None => source.unread.push(place),
        }
    }
    (source, results)
}

/// Gathers what one function's text means for the others: the metadata that it defines and the scopes that it
/// names. Returns whether any writes its waits with names, since a function with no wait yet cannot show that.
fn survey(functions: &[FunctionText], ir: &mut Facts) -> bool {
    let (scope, wait) = (Finder::new("syncscope(\""), Finder::new("S_WAIT"));
    let findings = parallel::map(functions, FunctionText::size, |text| {
        let (mut scopes, mut named_waits) = (Vec::new(), false);
        // Few lines have a byte of either word, and one search is quicker than two.
        for line in text.body.iter().filter(|line| memchr::memchr2(b'"', b'W', line.text.as_bytes()).is_some()) {
            let after = |finder: &Finder| {
                let at = finder.find(line.text.as_bytes()).filter(|&at| !line.text[..at].contains([';', '#']))?;
                Some(&line.text[at + finder.needle().len()..])
            };
            if let Some(rest) = after(&scope) {
                scopes.extend(rest.split("syncscope(\"").filter_map(|rest| rest.split('"').next()));
            }
            let operand = after(&wait).and_then(|rest| rest.split_once([' ', '\t']));
            named_waits |= operand.is_some_and(|(_, operand)| operand.trim_start().starts_with('.'));
        }
        (scopes, named_waits, text.fields.iter().any(|line| line.text.ends_with("machineMetadataNodes:")))
    });
    for (text, (scopes, _, has_nodes)) in functions.iter().zip(&findings) {
        if *has_nodes {
            let header = indent::Header::new(&text.fields);
            for (number, node) in fields::read(&header, &mut Vec::new()).metadata_nodes() {
                ir.define_node(number, node);
            }
        }
        ir.mention_scopes(scopes.iter().map(|&scope| scope.into()));
    }
    findings.iter().any(|&(_, named_waits, _)| named_waits)
}

fn read_module(lines: &[Line], source: &mut Source) {
    let margin = lines.iter().filter(|line| !line.text.is_empty()).map(Line::indent).min().unwrap_or(0);
    let size = lines.iter().map(|line| line.text.len() + 3).sum::<usize>();
    let mut text = String::with_capacity(size + 16);
    text.push_str("--- |\n");
    for line in lines {
        text.push_str("  ");
        text.push_str(line.text.get(margin..).unwrap_or(""));
        text.push('\n');
    }
    text.push_str("...\n");
    source.ir = Facts::new(text);
    source.pieces.push(Piece::Module);
}

/// Returns the function, and its YAML fields with the numbers that reading has changed.
fn read_function(
    text: &FunctionText,
    header: indent::Header,
    numbering: Numbering,
    ir: &Facts,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Function, String) {
    let fields = fields::read(&header, diagnostics);
    let mut reader = BodyReader::new(fields.function(text.line, diagnostics), ir, text.body);
    fields.declare(&mut reader);
    reader.read();
    if numbering == Numbering::AsWritten {
        for (number, &reg) in &reader.names.numbered {
            reader.function[reg].name = Some(number.to_string().into());
        }
        return (reader.finish(diagnostics), header.text);
    }
    let fields = fields::renumber(header.text, &reader.names);
    (reader.finish(diagnostics), fields)
}
