//! The code round a wave, with what is in flight marked.

use super::Course;
use super::words::Words;
use crate::audit::StepId;
use crate::audit::hardware::Hold;
use crate::audit::stepper::{Wave, Workgroup};
use crate::diff::{Language, Line, essential_tokens};
use crate::ir::{BlockId, Reg};
use crate::records::{TokenKind, WaveRow};
use crate::syntax::asm;

/// How many rows are listed, and how many of them before the wave's place.
const ROWS: usize = 60;
const ROWS_BEFORE: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Label(BlockId),
    Step(StepId),
}

pub(super) fn rows(course: &Course, group: &Workgroup, words: &Words) -> Vec<WaveRow> {
    let wave = group.wave();
    let program = wave.program;
    let steps = |block| program.steps(block).filter(|&step| !wave.inst(step).is_debug()).map(Item::Step);
    let mut items: Vec<_> =
        wave.function.blocks().flat_map(|block| [Item::Label(block)].into_iter().chain(steps(block))).collect();
    // A fence's demand is a step on the row of the instruction that it guards.
    let same_row = |a: StepId, b: StepId| {
        a == b || program[a].inst == program[b].inst && program[a].statement.is_none() && program[b].statement.is_none()
    };
    items.dedup_by(|a, b| matches!((*a, *b), (Item::Step(a), Item::Step(b)) if same_row(a, b)));
    let is_at = |item: &Item, step: Option<StepId>| matches!((*item, step), (Item::Step(a), Some(b)) if same_row(a, b));
    let is_in_block =
        |item: &Item| matches!(item, Item::Step(step) if Some(&program[*step].block) == wave.route.last());
    let place = items.iter().position(|item| is_at(item, wave.next())).or_else(|| items.iter().rposition(is_in_block));

    let unwritten = wave.in_flight.iter().filter(|operation| operation.token.hold == Hold::Write);
    let unwritten: Vec<Reg> = unwritten.flat_map(|operation| wave.registers(operation)).collect();
    let row = |item: &Item| {
        let line = match *item {
            Item::Label(block) => course.machine.line(course.version, wave.function.block_key(block).into())?,
            Item::Step(step) if program[step].statement.is_some() => Line {
                line: Some(words.line(step)),
                ..Line::new(asm::spell(wave.inst(step), wave.subtarget), Language::Assembly)
            },
            Item::Step(step) => course.machine.line(course.version, program[step].inst.into())?,
        };
        let mut tokens = essential_tokens(&line.text, line.language);
        if let Item::Step(step) = *item {
            let is_unwritten = |reg: &Reg| unwritten.iter().any(|other| reg.overlaps(*other));
            let regs = wave.inst(step).regs().map(|operand| operand.reg).filter(is_unwritten);
            let names: Vec<_> = regs.map(|reg| words.register(reg)).collect();
            for token in tokens.iter_mut().filter(|token| token.kind == TokenKind::Register) {
                let whole =
                    if token.text.starts_with('%') { token.text.split(['.', ':']).next() } else { Some(&*token.text) };
                token.changed = names.iter().any(|name| Some(name.as_str()) == whole);
            }
        }
        let is_in_flight = |wave: &Wave| wave.in_flight.iter().any(|operation| is_at(item, operation.producer));
        let other_wave = group.other().and_then(|(number, other)| {
            if is_at(item, other.next()) {
                Some(format!("wave {number} is here"))
            } else {
                is_in_flight(other).then(|| format!("in flight in wave {number}"))
            }
        });
        Some(WaveRow {
            line: if line.is_input { line.line } else { None },
            is_label: matches!(item, Item::Label(_)),
            tokens,
            wait: line.wait.as_deref().map(String::from),
            is_next: is_at(item, wave.next()),
            is_in_flight: is_in_flight(wave),
            other_wave,
            has_raced: wave.collisions.iter().any(|collision| is_at(item, Some(collision.step))),
        })
    };
    // The window moves in jumps, so that the code stands still while the wave walks down it.
    let start = (place.unwrap_or(0) / ROWS_BEFORE * ROWS_BEFORE).saturating_sub(ROWS_BEFORE / 2);
    items.iter().skip(start).take(ROWS).filter_map(row).collect()
}
