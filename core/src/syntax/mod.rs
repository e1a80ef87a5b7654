//! Text in and out. [`read`] repairs pasted text, works out its form, and hands it to that form's reader.

pub mod asm;
mod density;
pub mod dump;
mod foreign;
pub mod llvm_ir;
pub mod locations;
pub mod mir;
pub mod paste;
mod source;

pub use source::{Form, Piece, Source, Unread};

use crate::ir::{Diagnostic, Span};

/// The most text that is read, in bytes.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

/// The deepest nesting of brackets or YAML that is read.
pub const MAX_NESTING: usize = 256;

/// The most messages of one kind that reading gives. A text that is not code at all has one for each line.
const MAX_DIAGNOSTICS: usize = 1000;

/// Reads as much of `text` as it can. What it cannot read is in the result's diagnostics.
pub fn read(text: &str) -> Source {
    read_in(text, &asm::Environment::default())
}

/// As [`read`], with what assembly needs besides its text. Assembly gets no pieces, so it cannot be printed again.
pub fn read_in(text: &str, environment: &asm::Environment) -> Source {
    read_with(text, |lines| asm::read_functions(lines, text, environment), read_mir)
}

/// As [`read`], but of assembly only the form and the repairs are found, since its meaning depends on the flags.
pub fn read_unless_assembly(text: &str) -> Source {
    read_with(text, |_| Source { form: Form::Assembly, ..Source::default() }, read_mir)
}

fn read_mir(lines: &[paste::Line]) -> Source {
    read_as_code(lines, Form::Mir, |lines| mir::read(lines, mir::Numbering::AsLlc))
}

/// For a reader that keeps each line as code.
fn read_as_code(lines: &[paste::Line], form: Form, read: fn(&[paste::Line]) -> Source) -> Source {
    match density::room(lines, density::LINE + density::CODE) {
        Ok(_) => read(lines),
        Err(error) => Source::refused(form, error),
    }
}

/// As [`read`], with the caller's own ways of reading the lines if they turn out to be assembly or MIR.
pub fn read_with(
    text: &str,
    read_assembly: impl FnOnce(&[paste::Line]) -> Source,
    read_mir: impl FnOnce(&[paste::Line]) -> Source,
) -> Source {
    read_lines(text, |lines| {
        if let Err(error) = density::room(lines, density::LINE) {
            Source::refused(Form::Mir, error)
        } else if asm::detect(lines) {
            read_assembly(lines)
        } else if dump::detect(lines) {
            read_as_code(lines, Form::Dump, dump::read)
        } else if llvm_ir::detect(lines) {
            read_as_code(lines, Form::LlvmIr, llvm_ir::read)
        } else if let Some(error) = foreign::source(lines) {
            Source::refused(Form::Mir, error)
        } else {
            read_mir(lines)
        }
    })
}

/// Whether some line is of those that only MIR, a dump or LLVM IR has.
pub fn is_compiler_text(lines: &[paste::Line]) -> bool {
    const STARTS: [&str; 5] = ["--- |", "bb.0", "target triple", "# Machine code for", "# *** IR Dump"];
    lines.iter().map(paste::Line::code).any(|code| {
        STARTS.iter().any(|start| code.starts_with(start))
            || llvm_ir::starts_function(code)
            || (code.starts_with("body:") && code.ends_with('|'))
    })
}

/// Repairs the text, hands its lines to `read`, and puts the diagnostics of both in order.
pub fn read_lines(text: &str, read: impl FnOnce(&[paste::Line]) -> Source) -> Source {
    if let Some(error) = foreign::binary(text) {
        return Source::refused(Form::Mir, error);
    }
    if text.len() > MAX_INPUT_BYTES {
        let message = format!("the input is over {} MiB; cut it down to the functions you need", MAX_INPUT_BYTES >> 20);
        return Source::refused(Form::Mir, Diagnostic::error(Span::default(), message));
    }
    let plain = paste::Plain::new(text);
    let paste::Repaired { lines, mut repairs, mut diagnostics, .. } = plain.repair();
    let mut source = read(&lines);
    if let Some(log) = &mut source.log {
        log.gaps.extend_from_slice(&diagnostics);
        log.gaps.iter_mut().for_each(|gap| plain.restore(&mut gap.span));
        shorten(&mut log.gaps);
    }
    source.diagnostics.append(&mut diagnostics);
    source.diagnostics.iter_mut().for_each(|diagnostic| plain.restore(&mut diagnostic.span));
    repairs.append(&mut source.repairs);
    source.repairs = repairs;
    source.diagnostics.sort_by_key(|diagnostic| diagnostic.span.line);
    source.mark_gaps();
    shorten(&mut source.diagnostics);
    source
}

/// Gaps are counted apart from other warnings. If some are dropped, the message that says so is a gap itself.
fn shorten(diagnostics: &mut Vec<Diagnostic>) {
    let (total, mut counts, mut drops_gap) = (diagnostics.len(), [[0; 2]; 3], false);
    diagnostics.retain(|diagnostic| {
        let count = &mut counts[diagnostic.severity as usize][usize::from(diagnostic.is_gap)];
        *count += 1;
        drops_gap |= *count > MAX_DIAGNOSTICS && diagnostic.is_gap;
        *count <= MAX_DIAGNOSTICS
    });
    if let more @ 1.. = total - diagnostics.len() {
        let message = format!("only the first {MAX_DIAGNOSTICS} messages of each kind are kept; there are {more} more");
        let summary = if drops_gap { Diagnostic::gap } else { Diagnostic::note };
        diagnostics.insert(0, summary(Span::default(), message));
    }
}

fn too_deep() -> String {
    format!("nested more than {MAX_NESTING} levels deep")
}

/// As much of a word as a message quotes.
fn quotable(word: &str) -> &str {
    const MOST_BYTES: usize = 40;
    &word[..word.floor_char_boundary(MOST_BYTES)]
}
