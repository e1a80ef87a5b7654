//! The instructions inside MIR's `INLINEASM`, with its operands put in place of `$0`, `${1}` and so on.

use super::expression::{Symbols, split_name};
use super::instruction::{Parser, Tolerance, spell_register};
use super::line::{Splitter, without_comments};

use crate::ir::{Inst, Operand};
use crate::target::{Opcode, Subtarget};

/// Each instruction with its line in the text, from 0. Empty unless `inst` is inline asm.
pub fn inline_statements(inst: &Inst, subtarget: &Subtarget) -> Vec<(usize, Inst)> {
    let Some(text) = inline_text(inst) else { return Vec::new() };
    // The compiler has taken the text already, and may be a later one whose rules are looser.
    let (parser, symbols) = (Parser::new(subtarget, Tolerance::Listing), Symbols::default());
    let mut splitter = Splitter::default();
    let statement = |(index, line)| {
        let code = Some(splitter.split(line).code).filter(|code| !code.is_empty() && !code.starts_with('.'))?;
        let parsed = parser.parse(&without_comments(code), &symbols);
        let mut inner = parsed.map_or_else(|_| Inst::bare(Opcode::UNKNOWN, Vec::new()), |parsed| parsed.inst);
        inner.line = inst.line;
        inner.spelling = Some(code.into());
        inner.rare_mut().name = Some(split_name(code).0.into());
        Some((index, inner))
    };
    text.lines().enumerate().filter_map(statement).collect()
}

/// `None` unless `inst` is inline asm.
pub(super) fn inline_text(inst: &Inst) -> Option<String> {
    let (true, Some(Operand::Symbol(text))) = (inst.is_inline_asm(), inst.operands.first()) else { return None };
    Some(substitute(text, &arguments(inst)))
}

/// The text of each group of operands. A group starts with a word whose bits 3 to 15 count its operands.
fn arguments(inst: &Inst) -> Vec<String> {
    let mut operands = inst.operands.iter().skip(2);
    let mut arguments = Vec::new();
    while let Some(flags) = operands.next().and_then(Operand::imm) {
        let spell = |operand: &Operand| match operand {
            Operand::Reg(operand) => operand.reg.phys().map_or_else(|| "?".to_owned(), spell_register),
            Operand::Imm(value) => value.to_string(),
            _ => "?".to_owned(),
        };
        let group: Vec<_> = operands.by_ref().take(usize::from(flags as u16 >> 3)).map(spell).collect();
        arguments.push(if group.len() > 1 { format!("[{}]", group.join(",")) } else { group.concat() });
    }
    arguments
}

fn substitute(mut text: &str, arguments: &[String]) -> String {
    let mut out = String::new();
    while let Some((before, after)) = text.split_once('$') {
        let own = &after[..after.find('$').unwrap_or(after.len())];
        let (reference, rest) = match own.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
            Some((inside, _)) => (inside.split(':').next().unwrap_or(inside), &after[inside.len() + "{}".len()..]),
            None => after.split_at(after.bytes().take_while(u8::is_ascii_digit).count()),
        };
        let argument = reference.parse().ok().and_then(|index: usize| arguments.get(index));
        out.extend([before, argument.map_or("$", String::as_str)]);
        text = if reference.is_empty() { rest.strip_prefix('$').unwrap_or(rest) } else { rest };
    }
    out + text
}
