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
mod print;
mod print_memory;
mod roles;
mod successors;

use rustc_hash::FxHashSet;

pub use bind::bind;
pub use body::BodyReader;
pub use print::{Printer, Survey};

use super::paste::{Line, Repair};
use super::{Piece, Source, Unread};
use crate::ir::{Diagnostic, Function, Severity, Span};
use crate::llvm_ir::Facts;
use documents::Document;

pub fn read(lines: &[Line]) -> Source {
    let mut source = Source::default();
    let mut names = FxHashSet::default();
    for document in documents::split(lines, &mut source) {
        match document {
            Document::Module(lines) => read_module(lines, &mut source),
            Document::Function { line, fields, body } => {
                let first = source.diagnostics.len();
                let (function, fields) = read_function(line, &fields, body, &mut source);
                if !function.name.is_empty() && !names.insert(function.name.clone()) {
                    let message = format!("there is already a function named `{}`; rename one", function.name);
                    source.diagnostics.push(Diagnostic::error(Span::line(function.line), message));
                }
                if source.diagnostics[first..].iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
                    source.unread.push(Unread { name: function.name, line: function.line });
                } else {
                    source.pieces.push(Piece::Function { index: source.functions.len(), fields });
                    source.functions.push(function);
                }
            }
        }
    }
    // A function with no wait yet cannot show its dialect, so it takes the file's.
    if source.functions.iter().any(|function| function.dialect.named_waits) {
        source.functions.iter_mut().for_each(|function| function.dialect.named_waits = true);
    }
    source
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
fn read_function(line: u32, header: &[Line], body: &[Line], source: &mut Source) -> (Function, String) {
    let header = indent::Header::new(header);
    if header.restored && !source.repairs.contains(&Repair::Indentation) {
        source.repairs.push(Repair::Indentation);
    }
    let fields = fields::read(&header, &mut source.diagnostics);
    for (number, node) in fields.metadata_nodes() {
        source.ir.define_node(number, node);
    }
    let mut reader = BodyReader::new(fields.function(line, &mut source.diagnostics), &source.ir, body);
    fields.declare(&mut reader);
    reader.read();
    let text = fields::renumber(header.text, &reader.names);
    let function = reader.finish(&mut source.diagnostics);
    let memory = function.all_insts().flat_map(|id| &function[id].memory);
    source.ir.mention_scopes(memory.filter_map(|memory| memory.scope.clone()));
    (function, text)
}
