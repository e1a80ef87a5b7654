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
use crate::ir::{Diagnostic, Function, Span};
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
    let file = File::new(lines);
    let mut functions = Vec::with_capacity(file.function_count());
    let mut pieces = Vec::from_iter((!file.module().is_empty()).then_some(Piece::Module));
    let keep = |(function, fields)| {
        pieces.push(Piece::Function { index: functions.len(), fields });
        functions.push(function);
    };
    let source = file.read_each(numbering, |_, function, fields| (function, fields), keep);
    Source { functions, pieces, ..source }
}

/// A file whose functions are found, but not yet read.
pub struct File<'s, 'a> {
    source: Source,
    functions: Vec<FunctionText<'s, 'a>>,
}

impl<'s, 'a> File<'s, 'a> {
    pub fn new(lines: &'s [Line<'a>]) -> Self {
        let mut source = Source::default();
        let documents = documents::split(lines, &mut source);
        source.ir = documents.module.map(read_module).unwrap_or_default();
        Self { source, functions: documents.functions }
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// The document of embedded IR; empty if there is none.
    pub fn module(&self) -> &str {
        self.source.ir.module()
    }

    /// Hands each function that has no error to `work`, with its YAML fields, and the results to `take`, in order.
    /// The source holds all else, and no pieces. The functions of a large file are shared among the processor's cores.
    pub fn read_each<T: Send>(
        self,
        numbering: Numbering,
        work: impl Fn(&Source, Function, String) -> T + Sync,
        mut take: impl FnMut(T),
    ) -> Source {
        let Self { mut source, functions } = self;
        let named_waits = survey(&functions, &mut source.ir);
        let read = |text: &FunctionText| {
            let header = indent::Header::new(&text.fields);
            let (is_restored, mut diagnostics) = (header.restored, text.diagnostics.clone());
            let (mut function, fields) = read_function(text, header, numbering, &source.ir, &mut diagnostics);
            function.dialect.named_waits = named_waits;
            function.number = functions.partition_point(|earlier| earlier.line < text.line) as u32;
            let place = Unread { name: function.name.clone(), line: function.line, assembly: None };
            let is_whole = !diagnostics.iter().any(Diagnostic::is_error);
            Outcome { result: is_whole.then(|| work(&source, function, fields)), place, diagnostics, is_restored }
        };
        let (mut names, mut unread, mut found) = (FxHashSet::default(), Vec::new(), Vec::new());
        let mut any_restored = false;
        parallel::each(
            &functions,
            FunctionText::size,
            read,
            |Outcome { mut result, place, diagnostics, is_restored }| {
                found.extend(diagnostics);
                any_restored |= is_restored;
                if !place.name.is_empty() && !names.insert(place.name.clone()) {
                    let message = format!("there is already a function named `{}`; rename one", place.name);
                    found.push(Diagnostic::error(Span::line(place.line), message));
                    result = None;
                }
                match result {
                    Some(result) => take(result),
                    None => unread.push(place),
                }
            },
        );
        source.repairs.extend(any_restored.then_some(Repair::Indentation));
        source.diagnostics.extend(found);
        Source { unread, ..source }
    }
}

/// What came of reading one function, and of the work on it.
struct Outcome<T> {
    /// `None` if it has an error.
    result: Option<T>,
    place: Unread,
    diagnostics: Vec<Diagnostic>,
    /// Whether its fields had lost their indentation.
    is_restored: bool,
}

/// Gathers what one function's text means for the others: the metadata that it defines and the scopes that it
/// names. Returns whether any writes its waits with names, since a function with no wait yet cannot show that.
fn survey(functions: &[FunctionText], ir: &mut Facts) -> bool {
    let (scope, wait) = (Finder::new("syncscope(\""), Finder::new("S_WAIT"));
    let mut named_waits = false;
    for text in functions {
        if text.fields.iter().any(|line| line.text.ends_with("machineMetadataNodes:")) {
            let header = indent::Header::new(&text.fields);
            for (number, node) in fields::read(&header, &mut Vec::new()).metadata_nodes() {
                ir.define_node(number, node);
            }
        }
        // Few lines have a byte of either word, and one search is quicker than two.
        for line in text.body.iter().filter(|line| memchr::memchr2(b'"', b'W', line.text.as_bytes()).is_some()) {
            let after = |finder: &Finder| {
                let at = finder.find(line.text.as_bytes()).filter(|&at| !line.text[..at].contains([';', '#']))?;
                Some(&line.text[at + finder.needle().len()..])
            };
            if let Some(rest) = after(&scope) {
                ir.mention_scopes(rest.split("syncscope(\"").filter_map(|rest| Some(rest.split('"').next()?.into())));
            }
            let operand = after(&wait).and_then(|rest| rest.split_once([' ', '\t']));
            named_waits |= operand.is_some_and(|(_, operand)| operand.trim_start().starts_with('.'));
        }
    }
    named_waits
}

fn read_module(lines: &[Line]) -> Facts {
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
    Facts::new(text)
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
