//! Tells code from the prose round it, so that no repair drops code in silence.

use super::Line;
use crate::ir::Diagnostic;
use crate::target::{Mnemonic, Opcode};

/// Whether a line is a label, an instruction or a directive, in any form. Marks such as a bullet may come first.
pub fn is_code(line: &str) -> bool {
    if line.trim_ascii_start().starts_with([';', '#', '/']) {
        return false;
    }
    let code = line.trim_start_matches(|c: char| !c.is_alphabetic() && !matches!(c, '$' | '%' | '.'));
    is_mir(line) || is_mir(code) || is_assembly(code) || is_llvm_ir(code)
}

/// Whether a line is a block's label or an instruction of MIR, or of a dump.
pub fn is_mir(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace().skip_while(|word| is_slot_index(word)).peekable();
    let Some(&first) = words.peek() else { return false };
    if let Some(number) = first.strip_prefix("bb.") {
        return number.starts_with(|c: char| c.is_ascii_digit());
    }
    let is_flag = |word: &&str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let defines = words.clone().find(|word| !is_flag(word)).is_some_and(|word| word.starts_with(['$', '%']));
    if defines {
        let opcode = words.skip_while(|&word| word != "=").skip(1).find(|word| !is_flag(word));
        return opcode.is_some_and(|word| word.starts_with(|c: char| c.is_ascii_uppercase()));
    }
    // Prose can be all lower case up to an opcode, so only the flags of an instruction with no result are passed over.
    let mut words = words.skip_while(|word| word.starts_with("frame-") || matches!(*word, "nofpexcept" | "nomerge"));
    let Some(opcode) = words.next().filter(|word| word.starts_with(|c: char| c.is_ascii_uppercase())) else {
        return false;
    };
    let has_operand = words.next().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == '$'));
    Opcode::named(opcode).is_some() || opcode.contains('_') && !opcode.contains(['.', '=', ':']) && has_operand
}

/// The word that a comment starts with, if a colon ends it: `GFX9-NEXT`.
pub fn directive_name(line: &str) -> Option<&str> {
    let comment = line.trim_ascii_start().strip_prefix([';', '#', '/'])?.trim_start_matches([';', '#', '/', ' ', '\t']);
    let (name, rest) = comment.split_at(comment.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')?);
    (!name.is_empty() && (rest.starts_with(':') || rest.starts_with("{LITERAL}:"))).then_some(name)
}

/// Whether a line is a CHECK line that expects code.
pub fn checks_code(line: &str) -> bool {
    directive_name(line).is_some() && line.split_once(':').is_some_and(|(_, pattern)| is_code(pattern))
}

/// Whether a line stands for some that are left out: `...`, `[...]`, `… 40 lines …`, `<snip>` and the like.
pub fn is_elision(code: &str) -> bool {
    let code = code.trim_start_matches(['[', '(', '<', ' ']);
    ["..", ". .", "…", "⋮", "snip", "truncated"].iter().any(|start| code.starts_with(start))
}

fn is_slot_index(word: &str) -> bool {
    word.strip_suffix('B').is_some_and(|digits| digits.parse::<u32>().is_ok())
}

fn is_assembly(code: &str) -> bool {
    let mut words = code.split_ascii_whitespace().skip_while(|word| word.ends_with(':'));
    let (Some(first), second) = (words.next(), words.next()) else { return false };
    let is_register = |word: &str| {
        let Some(number) = word.strip_prefix(['v', 's', 'a']) else { return false };
        number.starts_with('[') || number.strip_suffix(',').is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    let is_directive = first.strip_prefix('.').is_some_and(|name| {
        name.starts_with(|c: char| c.is_ascii_lowercase()) && !name.contains(['/', '.']) && second.is_some()
    });
    // `export` is also a word of English and of the shell.
    let is_instruction = Mnemonic::named(first.trim_end_matches('`')).is_some() && code.contains(['_', ',']);
    is_directive || is_instruction && first != "export" || second.is_some_and(is_register) && code.contains([',', '_'])
}

fn is_llvm_ir(code: &str) -> bool {
    code.starts_with('%') && code.contains(" = ")
        || code.starts_with("define ") && code.contains('@')
        || ["store ", "call ", "br "].iter().any(|start| code.starts_with(start)) && code.contains(['%', '@'])
}

/// The gap for a run of lines that a repair drops, if there is code in it. `place` says where the run is.
pub fn skipped(lines: &[Line], place: &str, remedy: &str) -> Option<Diagnostic> {
    let mut code = lines.iter().filter(|line| is_code(line.text));
    let first = code.next()?;
    let extent = code.next_back().map(|last| format!(", up to line {}", last.number)).unwrap_or_default();
    Some(Diagnostic::gap(
        first.whole(),
        format!("this looks like code, but is {place} and is skipped{extent}; {remedy}"),
    ))
}
