//! Turns a missing wait or a hazard into an edit of the user's text.

use std::ops::Range;

use super::offsets::Locator;
use super::{Checked, hazards};
use crate::audit::hazards::{TooClose, nops};
use crate::audit::{Finding, Kind, Step, StepId};
use crate::explain::inst_text;
use crate::hazards::longest_nop;
use crate::ir::{Distances, Function, Inst, InstId, Operand, Span, UseKind};
use crate::records::Fix;
use crate::syntax::asm;
use crate::target::{DepCtr, Opcode, PhysReg, Prop, Role, Wait, op};

/// What must stand before a step.
struct Remedy {
    code: Vec<Inst>,
    title: String,
}

/// `None` where no edit of the input would do: it would go between instructions that a pass inserted or moved.
pub fn edit(checked: &Checked, found: &Finding, text: &Locator) -> Option<Fix> {
    let step = &checked.audit.program[found.step];
    let wait = found.missing_wait().filter(|&wait| is_in_reach(checked, step, found.producer(), wait));
    let remedy = match (&found.kind, wait) {
        (Kind::Hazard(hazard), _) => hazard_remedy(checked, step, hazard)?,
        (_, wait) => Remedy {
            code: asm::wait_instructions(wait?, checked.subtarget).into_iter().map(wait_instruction).collect(),
            title: format!("Wait for {}", wait?.spelling(checked.subtarget)),
        },
    };
    match (&step.statement, wait) {
        (Some(statement), _) if statement.0 > 0 => inside_inline_asm(checked, step.inst, statement.0, remedy, text),
        (_, Some(wait)) => tighten(checked, step.inst, wait, text).or_else(|| insert(checked, step.inst, remedy, text)),
        _ => strengthen(checked, step.inst, &remedy, text).or_else(|| insert(checked, step.inst, remedy, text)),
    }
}

fn hazard_remedy(checked: &Checked, step: &Step, hazard: &TooClose) -> Option<Remedy> {
    let (function, subtarget) = (checked.function, checked.subtarget);
    let producer = hazard.producer.map_or(step.inst, |producer| checked.audit.program[producer].inst);
    let is_written = checked.is_written(step.inst) && checked.is_written(producer);
    if !checked.keeps_order || !is_written || function[step.inst].in_bundle || shifts_address(function, step.inst) {
        return None;
    }
    let code = match hazard.fix.first()?.opcode {
        // The hazard pass will count the new nop, and leave out its own.
        op::S_NOP => {
            let earlier = function.insts_before(step.inst);
            let inserted = earlier.take_while(|&id| !checked.is_written(id) && producer != step.inst);
            let own_nops = inserted.map(|id| &function[id]).filter(|inst| inst.opcode == op::S_NOP);
            nops(hazard.missing() + own_nops.map(Inst::wait_states).sum::<u32>(), subtarget)
        }
        _ => hazard.fix.clone(),
    };
    let action = if code[0].opcode == op::S_WAITCNT_DEPCTR { "Wait for" } else { "Insert" };
    Some(Remedy { title: format!("{action} {}", hazards::spell_fix(&code, subtarget)?), code })
}

/// Whether `at` adds to the result of an `s_getpc_b64` an offset that counts the bytes between the two.
fn shifts_address(function: &Function, at: InstId) -> bool {
    const LONGEST_SEQUENCE: usize = 6;
    let earlier = [at].into_iter().chain(function.insts_before(at)).take(LONGEST_SEQUENCE).map(|id| &function[id]);
    let mut sequence = earlier.take_while(|inst| inst.has(Prop::SALU) && !inst.has(Prop::CALL | Prop::BRANCH)).skip(1);
    sequence.any(|inst| inst.opcode == op::S_GETPC_B64)
}

/// A wait that is written before the step comes before what the passes insert there.
fn is_in_reach(checked: &Checked, step: &Step, producer: Option<StepId>, wait: Wait) -> bool {
    let function = checked.function;
    let earlier = function.insts_before(step.inst);
    let mut inserted = earlier.take_while(|&id| !checked.is_written(id));
    let producer = producer.map(|producer| checked.audit.program[producer].inst);
    let is_wait = |id: InstId| function[id].guaranteed_wait(checked.subtarget).is_some();
    let is_drained = wait.iter().all(|(_, count)| count == 0);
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
        if let Some((start, code)) = inst.spelling.as_deref().and_then(|code| Some((self.text.find(code)?, code))) {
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

fn wait_instruction((opcode, immediate): (Opcode, i64)) -> Inst {
    let null = opcode.operand_index(Role::Sdst).map(|_| Operand::read(PhysReg::SGPR_NULL));
    Inst::new(opcode, null.into_iter().chain([Operand::Imm(immediate)]))
}

/// In the language of the input.
fn spell(checked: &Checked, inst: &Inst) -> String {
    match checked.input.assembly {
        Some(_) => asm::spell_values(inst, checked.subtarget).into_owned(),
        None => inst_text(&checked.printer, inst),
    }
}

/// The instruction directly before `at`, unless a macro gave it: another use may need more of it than this one does.
fn written_before<'a>(checked: &Checked<'a>, at: InstId) -> Option<&'a Inst> {
    Some(&checked.input[checked.input.prev(at)?]).filter(|before| before.expansion().is_none())
}

/// Adds to the `s_nop` or the `s_wait_alu` directly before `at`, if it can hold the remedy.
fn strengthen(checked: &Checked, at: InstId, remedy: &Remedy, text: &Locator) -> Option<Fix> {
    let (before, subtarget) = (written_before(checked, at)?, checked.subtarget);
    let ([added], [Operand::Imm(own)]) = (&remedy.code[..], &before.operands[..]) else { return None };
    let immediate = match added.opcode {
        opcode if opcode != before.opcode => return None,
        op::S_NOP => Some(own + i64::from(added.wait_states())).filter(|&sum| sum < longest_nop(subtarget).into())?,
        op::S_WAITCNT_DEPCTR => DepCtr::combined(*own, added.first_imm()?, subtarget),
        _ => return None,
    };
    let both = Inst::new(added.opcode, [Operand::Imm(immediate)]);
    let line = Line::find(text, before.line)?;
    let noun = if both.opcode == op::S_NOP { "nop" } else { "wait" };
    let title = format!("Change the {noun} to {}", hazards::spell_fix(std::slice::from_ref(&both), subtarget)?);
    line.replace(text, line.code(before), spell(checked, &both), title)
}

/// Makes the wait directly before `at` stricter, if it can hold the counts.
fn tighten(checked: &Checked, at: InstId, fix: Wait, text: &Locator) -> Option<Fix> {
    let before = written_before(checked, at)?;
    let wait = before.guaranteed_wait(checked.subtarget)?.combine(fix);
    let [instruction] = asm::wait_instructions(wait, checked.subtarget)[..] else { return None };
    let tighter = wait_instruction(instruction);
    if tighter.opcode != before.opcode {
        return None;
    }
    let line = Line::find(text, before.line)?;
    let title = format!("Change the wait to {}", wait.spelling(checked.subtarget));
    line.replace(text, line.code(before), spell(checked, &tighter), title)
}

fn insert(checked: &Checked, at: InstId, remedy: Remedy, text: &Locator) -> Option<Fix> {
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
    let lines = remedy.code.iter().map(|inst| [&spell(checked, inst), line.ending, margin.unwrap_or("\t")].concat());
    let reach = match origin.map(|origin| &origin.within.kind) {
        Some(UseKind::Macro(name)) => format!(" in the body of {name}, for all its uses"),
        Some(UseKind::Repeat(directive)) => format!(" in each round of the {directive}"),
        Some(UseKind::Include) | None => String::new(),
    };
    line.replace(text, start..start, lines.collect(), remedy.title + &reach)
}

/// MIR writes the line breaks of inline asm as `\0A`.
fn inside_inline_asm(checked: &Checked, at: InstId, statement: usize, remedy: Remedy, text: &Locator) -> Option<Fix> {
    const BREAK: &str = "\\0A";
    let line = Line::find(text, checked.input[at].line)?;
    let start = line.text.match_indices(BREAK).nth(statement - 1)?.0 + BREAK.len();
    let lines = remedy.code.iter().map(|inst| asm::spell_values(inst, checked.subtarget).into_owned() + BREAK);
    line.replace(text, start..start, lines.collect(), remedy.title)
}
