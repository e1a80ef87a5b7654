//! Text in and out. [`read`] repairs pasted text, works out its form, and hands it to that form's reader.

pub mod asm;
pub mod dump;
pub mod llvm_ir;
pub mod mir;
pub mod paste;
mod source;

pub use source::{Form, Piece, Source, Unread};

use crate::ir::{Diagnostic, Span};
use crate::sort::Sorted;

/// The most text that is read, in bytes.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

/// The deepest nesting of brackets or YAML that is read.
pub const MAX_NESTING: usize = 256;

/// The most messages of one severity that reading gives. A text that is not code at all has one for each line.
const MAX_DIAGNOSTICS: usize = 1000;

/// Reads as much of `text` as it can. What it cannot read is in the result's diagnostics.
pub fn read(text: &str) -> Source {
    read_with(text, |lines| mir::read(lines, mir::Numbering::AsLlc))
}

/// As [`read`], with the caller's own way of reading the lines if they turn out to be MIR.
pub fn read_with(text: &str, read_mir: impl FnOnce(&[paste::Line]) -> Source) -> Source {
    if text.len() > MAX_INPUT_BYTES {
        let message = format!("the input is over {} MiB; cut it down to the functions you need", MAX_INPUT_BYTES >> 20);
        return Source::refused(Form::Mir, Diagnostic::error(Span::default(), message));
    }
    let plain = paste::Plain::new(text);
    let paste::Repaired { lines, mut repairs } = plain.repair();
    let mut source = if asm::detect(&lines) {
        asm::read(&lines, text)
    } else if dump::detect(&lines) {
        dump::read(&lines)
    } else if llvm_ir::detect(&lines) {
        llvm_ir::read(&lines)
    } else {
        read_mir(&lines)
    };
    repairs.append(&mut source.repairs);
    source.repairs = repairs;
    source.diagnostics.order_by_key(|diagnostic| diagnostic.span.line);
    source.mark_gaps();
    shorten(&mut source.diagnostics);
    source
}

fn shorten(diagnostics: &mut Vec<Diagnostic>) {
    let (total, mut counts) = (diagnostics.len(), [0; 3]);
    diagnostics.retain(|diagnostic| {
        counts[diagnostic.severity as usize] += 1;
        counts[diagnostic.severity as usize] <= MAX_DIAGNOSTICS
    });
    if let more @ 1.. = total - diagnostics.len() {
        let message = format!("only the first {MAX_DIAGNOSTICS} messages of each kind are kept; there are {more} more");
        diagnostics.insert(0, Diagnostic::note(Span::default(), message));
    }
}

/// The error that refuses the whole input for a bracket at `span`.
fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("nested more than {MAX_NESTING} levels deep"))
}
