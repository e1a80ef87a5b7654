//! Assembly: a compiler's output, a kernel written with macros, a disassembler's listing, or a few pasted lines.
//!
//! `listing` sets aside what is known to be no code, `expand` follows the macro language, `scan` reads each statement that
//! this gives, and `functions` cuts the instructions into functions and blocks. Each instruction gets an opcode and the
//! operands that it has in MIR, so that the audit and the wait pass work on it, and keeps its spelling and its origin.

mod bind;
mod emit;
mod entry;
mod environment;
mod expand;
mod expression;
mod functions;
mod guesses;
mod hints;
mod inline;
pub mod instruction;
mod jumps;
mod line;
mod listing;
mod passages;
mod preload;
mod print;
mod report;
mod resources;
mod scan;
mod symbol_names;
mod vgpr_msb;
mod waits;
mod write;

use std::cell::RefCell;

pub use bind::bind;
pub use emit::{Emitted, Emitter, branch_targets, emit};
pub use environment::{Environment, Include, Missing};
pub use expression::{Symbols, evaluate, signed_integer};
pub use guesses::Guesses;
pub use hints::{Assumption, typical_gpus};
pub use inline::inline_statements;
pub use instruction::spell_register;
pub use line::without_comments;
pub use passages::Passage;
pub use print::{label, spell, spell_values};
pub use symbol_names::UnnamedGlobals;
pub use waits::{instructions as wait_instructions, spell as spell_wait};
pub use write::{Edited, write_file};

use self::expand::{Expander, File};
use self::listing::Listing;
use self::passages::Passages;
use self::scan::{Purpose, Scanned};
use super::paste::Line;
use super::{Form, Source};
use crate::ir::{Diagnostic, Function, Span, Text};

/// Whether some line is assembly, and none is of those that only MIR, a dump or LLVM IR has.
pub fn detect(lines: &[Line]) -> bool {
    /// A text may get all its instructions from macros, includes or words.
    const DIRECTIVES: [&str; 7] = [".amdgcn_target", ".amdhsa_kernel", ".include", ".macro", ".rept", ".irp", ".long"];
    let is_assembly = |line: &Line| {
        let word = expression::split_name(line::Splitter::default().split(line.text).code).0;
        DIRECTIVES.contains(&word) || instruction::mnemonic_of(word).is_some_and(|_| !is_mir_opcode(line, word))
    };
    // Mesa's logs name a shader as MIR names a function.
    let has_name = || lines.iter().any(|line| line.code().starts_with("name: ")) && !listing::is_log(lines);
    !super::is_compiler_text(lines) && !has_name() && lines.iter().any(is_assembly)
}

/// Assembly may be in capitals, but `S_ENDPGM 0` is MIR. Only a register written as in assembly tells them apart.
fn is_mir_opcode(line: &Line, word: &str) -> bool {
    let is_register = |operand: &str| {
        operand.strip_prefix(['v', 's']).is_some_and(|rest| rest.starts_with(|c: char| c == '[' || c.is_ascii_digit()))
    };
    word.bytes().any(|byte| byte.is_ascii_uppercase()) && !line.text.split([' ', '\t', ',']).any(is_register)
}

/// `whole` is the text before its repair, since the prose round a fence may name the GPU.
pub fn read(lines: &[Line], whole: &str, environment: &Environment) -> Source {
    read_for(Purpose::Rewrite, lines, whole, environment, &[]).unwrap_or_else(refused)
}

/// As [`read`], but without the pieces from which the text is printed again.
pub fn read_functions(lines: &[Line], whole: &str, environment: &Environment) -> Source {
    read_for(Purpose::Functions, lines, whole, environment, &[]).unwrap_or_else(refused)
}

fn refused(error: Diagnostic) -> Source {
    Source::refused(Form::Assembly, error)
}

/// `earlier` is what the same text gave for another GPU.
fn read_for(
    purpose: Purpose,
    lines: &[Line],
    whole: &str,
    environment: &Environment,
    earlier: &[Function],
) -> Result<Source, Diagnostic> {
    let lines = lines.split_last().filter(|(last, _)| last.text.is_empty()).map_or(lines, |(_, others)| others);
    let (mut scanned, assumption) = scan(lines, whole, environment, purpose, earlier)?;
    let mut source = take_messages(&mut scanned);
    let stated = resources::stated(&scanned);
    let passages = (purpose == Purpose::Rewrite).then(|| Passages::new(lines, &mut scanned));
    functions::cut(scanned, passages, &assumption, &mut source)?;
    for function in &mut source.functions {
        for (key, value) in stated.get(&function.name).into_iter().flatten() {
            function.properties.set(key, &value.to_string());
        }
    }
    if source.functions.is_empty() && !source.diagnostics.iter().any(Diagnostic::is_error) {
        let message = "this assembly has no instruction that can be read; paste a function";
        source.diagnostics.push(Diagnostic::error(Span::default(), message));
    }
    source.guesses = assumption.families.map(|families| Guesses::new(whole, environment, families, &source.functions));
    Ok(source)
}

/// Writes the text with no macro, conditional or include left. The result has no functions.
pub fn expand(lines: &[Line], whole: &str, environment: &Environment, out: &mut String) -> Source {
    match scan(lines, whole, environment, Purpose::Expand, &[]) {
        Ok((mut scanned, assumption)) => {
            *out = std::mem::take(&mut scanned.expansion);
            Source { assumption: assumption.families.is_some().then_some(assumption), ..take_messages(&mut scanned) }
        }
        Err(error) => refused(error),
    }
}

/// The files that the text includes, as far as `find` has them.
pub fn includes(
    lines: &[Line],
    whole: &str,
    environment: &Environment,
    find: &dyn Fn(&str) -> Option<Text>,
) -> Vec<Include> {
    let file = File::new(lines, &|_| true);
    let symbols = environment.predefined(Assumption::new(&file.code, whole, environment).gpu);
    let found = RefCell::new(Vec::new());
    let find = |name: &str| {
        find(name).inspect(|text| found.borrow_mut().push(Include { name: name.into(), text: text.clone() }))
    };
    let mut expander = Expander::new(lines, file, symbols, &find).without_trial();
    while expander.next_statement().is_some() {}
    found.take()
}

fn scan(
    lines: &[Line],
    whole: &str,
    environment: &Environment,
    purpose: Purpose,
    earlier: &[Function],
) -> Result<(Scanned, Assumption), Diagnostic> {
    let listing = Listing::new(lines);
    let file = File::new(lines, &|position| listing.is_read[position]);
    let assumption = Assumption::new(&file.code, whole, environment);
    let input = scan::Input { lines, listing: &listing, environment, purpose, earlier };
    let mut scanned = scan::scan(&input, file, &assumption)?;
    scanned.diagnostics.extend(listing.notes);
    Ok((scanned, assumption))
}

fn take_messages(scanned: &mut Scanned) -> Source {
    let (diagnostics, missing) = (std::mem::take(&mut scanned.diagnostics), std::mem::take(&mut scanned.missing));
    Source { form: Form::Assembly, diagnostics, missing, ..Source::default() }
}
