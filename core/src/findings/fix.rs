//! Turns a missing wait into an edit of the user's text.

use std::ops::Range;

use super::Checked;
use super::offsets::Locator;
use crate::audit::{Finding, Kind, MissingWait, Step};
use crate::explain::inst_text;
use crate::ir::{Distances, Inst, InstId, Operand, Span, UseKind};
use crate::records::Fix;
use crate::syntax::asm;
use crate::target::{Opcode, PhysReg, Role, Wait};

/// `None` where no edit of the input would do: the wait is missing between instructions that a pass inserted or moved.
pub fn edit(checked: &Checked, found: &Finding, text: &Locator) -> Option<Fix> {
    let Kind::MissingWait(missing) = &found.kind else { return None };
    let step = &checked.audit.program[found.step];
    if !is_in_reach(checked, step, missing) {
        return None;
    }
    match &step.statement {
        Some(statement) if statement.0 > 0 => inside_inline_asm(checked, step.inst, statement.0, missing.fix, text),
        _ => tighten(checked, step.inst, missing.fix, text).or_else(|| insert(checked, step.inst, missing.fix, text)),
    }
}

/// A wait that is written before the step comes before what the passes insert there.
fn is_in_reach(checked: &Checked, step: &Step, missing: &MissingWait) -> bool {
    let function = checked.function;
    let earlier = std::iter::successors(function.prev(step.inst), |&id| function.prev(id));
    let mut inserted = earlier.take_while(|&id| !checked.is_written(id));
    let producer = missing.producer.map(|producer| checked.audit.program[producer].inst);
    let is_wait = |id: InstId| function[id].guaranteed_wait(checked.subtarget).is_some();
    let is_drained = missing.fix.iter().all(|(_, count)| count == 0);
    checked.keeps_order
        && checked.is_written(step.inst)
        && inserted.all(|id| is_wait(id) || (is_drained && Some(id) != producer))
}

/// One line of the input, with its margin and its comment.
struct Line<'a> {
    number: u32,
    text: &'a str,
    ending: &'a str,
}

impl<'a> Line<'a> {
    fn find(text: &'a Locator, number: u32) -> Option<Self> {
        let start = text.locate(&Span { line: number, columns: Some(0..0) })?.start_byte as usize;
        let rest = &text.text()[start..];
        let (line, after) = rest.split_at(rest.find(['\n', '\r']).unwrap_or(rest.len()));
        Some(Self { number, text: line, ending: if after.starts_with("\r\n") { "\r\n" } else { "\n" } })
    }

    fn replace(&self, text: &Locator, bytes: Range<usize>, replacement: String, title: String) -> Option<Fix> {
        let column = |at: usize| self.text[..at].chars().count() as u32;
        let span = Span { line: self.number, columns: Some(column(bytes.start)..column(bytes.end)) };
        Some(Fix { title, location: text.locate(&span)?, replacement })
    }

    /// The bytes of its instruction. In MIR that is all but the margin, which may hold a line number or a slot index.
    fn code(&self, inst: &Inst) -> Range<usize> {
        let spelling = inst.rare.as_ref().and_then(|rare| rare.spelling.as_deref());
        if let Some((start, code)) = spelling.and_then(|code| Some((self.text.find(code)?, code))) {
            return start..start + code.len();
        }
        let code = self.text.trim_start_matches(is_margin);
        let code =
            code.strip_prefix('B').filter(|rest| rest.starts_with(char::is_whitespace)).map_or(code, str::trim_start);
        self.text.len() - code.len()..self.text.trim_end().len().max(self.text.len() - code.len())
    }
}

fn is_margin(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_digit() || ">|│:)→".contains(c)
}

/// A wait instruction in the language of the input.
fn spell(checked: &Checked, (opcode, immediate): (Opcode, i64)) -> String {
    let null = opcode.operand_index(Role::Sdst).map(|_| Operand::read(PhysReg::SGPR_NULL));
    inst_text(&checked.printer, &Inst::new(opcode, null.into_iter().chain([Operand::Imm(immediate)])))
}

/// Makes the wait directly before `at` stricter, if it can hold the counts.
fn tighten(checked: &Checked, at: InstId, fix: Wait, text: &Locator) -> Option<Fix> {
    let before = &checked.input[checked.input.prev(at)?];
    // Another use of a macro's wait may need it stricter than this one does.
    if before.expansion().is_some() {
        return None;
    }
    let wait = before.guaranteed_wait(checked.subtarget)?.combine(fix);
    let [instruction] = asm::wait_instructions(wait, checked.subtarget)[..] else { return None };
    let line = Line::find(text, before.line).filter(|_| instruction.0 == before.opcode)?;
    let title = format!("Change the wait to {}", wait.spelling(checked.subtarget));
    line.replace(text, line.code(before), spell(checked, instruction), title)
}

fn insert(checked: &Checked, at: InstId, fix: Wait, text: &Locator) -> Option<Fix> {
    let origin = checked.input[at].expansion();
    let is_included = origin.is_some_and(|origin| origin.place.file.is_some());
    if is_included || checked.input.assembly.is_some_and(|assembly| assembly.distances != Distances::Named) {
        return None;
    }
    let line = Line::find(text, origin.map_or(checked.input[at].line, |origin| origin.place.line))?;
    let start = line.code(&checked.input[at]).start;
    // The new line takes the old one's margin, but a label stays with the wait alone.
    let margin =
        Some(&line.text[..start]).filter(|margin| checked.input.assembly.is_none() || margin.chars().all(is_margin));
    let waits = asm::wait_instructions(fix, checked.subtarget).into_iter();
    let replacement = waits.map(|wait| [&spell(checked, wait), line.ending, margin.unwrap_or("\t")].concat()).collect();
    let reach = match origin.map(|origin| &origin.within.kind) {
        Some(UseKind::Macro(name)) => format!(" in the body of {name}, for all its uses"),
        Some(UseKind::Repeat(directive)) => format!(" in each round of the {directive}"),
        Some(UseKind::Include) | None => String::new(),
    };
    line.replace(text, start..start, replacement, title(checked, fix) + &reach)
}

/// MIR writes the line breaks of inline asm as `\0A`.
fn inside_inline_asm(checked: &Checked, at: InstId, statement: usize, fix: Wait, text: &Locator) -> Option<Fix> {
    const BREAK: &str = "\\0A";
    let line = Line::find(text, checked.input[at].line)?;
    let start = line.text.match_indices(BREAK).nth(statement - 1)?.0 + BREAK.len();
    let waits = asm::wait_instructions(fix, checked.subtarget).into_iter();
    let replacement = waits.map(|(opcode, count)| asm::spell_wait(opcode, count, checked.subtarget) + BREAK).collect();
    line.replace(text, start..start, replacement, title(checked, fix))
}

fn title(checked: &Checked, fix: Wait) -> String {
    format!("Wait for {}", fix.spelling(checked.subtarget))
}
