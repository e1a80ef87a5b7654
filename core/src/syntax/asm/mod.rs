//! Assembly: a compiler's output, a disassembler's listing, or a few pasted lines.
//!
//! Each instruction gets an opcode and the operands that it has in MIR, so that the audit and the wait pass work on it,
//! and keeps its spelling. The text is read without knowing the GPU; [`bind`] does the little that depends on it.

mod bind;
mod decode;
mod expression;
mod functions;
mod hints;
mod inline;
mod jumps;
mod line;
mod print;
mod register;
mod scan;
mod statement;
mod waits;

pub use bind::bind;
pub use hints::typical_gpus;
pub use inline::inline_statements;
pub use print::{Passage, label, spell, write_function, write_verbatim};
pub use register::spell as spell_register;
pub use waits::{instructions as wait_instructions, spell as spell_wait};

use super::paste::Line;
use super::{Form, Piece, Source};
use crate::ir::{Diagnostic, Span};
use crate::target::Mnemonic;

/// Whether some line is assembly, and none is of those that only MIR, a dump or LLVM IR has.
pub fn detect(lines: &[Line]) -> bool {
    const OTHERS: [&str; 6] = ["--- |", "name: ", "bb.0", "target triple", "# Machine code for", "# *** IR Dump"];
    let is_other = |code: &str| {
        OTHERS.iter().any(|start| code.starts_with(start))
            || super::llvm_ir::starts_function(code)
            || (code.starts_with("body:") && code.ends_with('|'))
    };
    let mut splitter = line::Splitter::default();
    let is_assembly = |line: &Line| {
        let word = expression::split_name(splitter.split(line.text).code).0;
        word == ".amdgcn_target" || Mnemonic::named(word).is_some()
    };
    !lines.iter().any(|line| is_other(line.code())) && lines.iter().any(is_assembly)
}

/// `whole` is the text before its repair, since the prose round a fence may name the GPU.
pub fn read(lines: &[Line], whole: &str) -> Source {
    let lines = lines.split_last().filter(|(last, _)| last.text.is_empty()).map_or(lines, |(_, others)| others);
    let mut scanned = match scan::scan(lines) {
        Ok(scanned) => scanned,
        Err(error) => return Source::refused(Form::Assembly, error),
    };
    let mut source =
        Source { form: Form::Assembly, diagnostics: std::mem::take(&mut scanned.diagnostics), ..Source::default() };
    let cutter = functions::Cutter {
        lines,
        scanned: &scanned,
        targets: jumps::targets(&scanned),
        mentioned: hints::sole_mention(whole),
    };
    for extent in cutter.extents() {
        source.pieces.push(match cutter.function(&extent, &mut source.diagnostics) {
            Some((function, passages)) => {
                source.functions.push(function);
                Piece::Assembly { index: Some(source.functions.len() - 1), passages }
            }
            None => Piece::Assembly { index: None, passages: cutter.verbatim(&extent) },
        });
    }
    if source.functions.is_empty() {
        source
            .diagnostics
            .push(Diagnostic::error(Span::default(), "this assembly has no instruction; paste a function"));
    }
    source
}
