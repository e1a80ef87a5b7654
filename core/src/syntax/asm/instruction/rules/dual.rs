//! The two halves of a dual instruction read their VGPRs at once, so those must be in different banks.

use super::super::build::Built;
use super::super::value::SourceModifiers;
use super::super::{ParseError, Result};
use crate::target::syntax::Trait;
use crate::target::{Feature, Generation, OperandType, PhysReg, Role};

/// The roles that each source can have in the first half and in the second.
const SOURCES: [[&[Role]; 2]; 3] = [
    [&[Role::Src0X], &[Role::Src0Y]],
    [&[Role::Vsrc1X], &[Role::Vsrc1Y]],
    [&[Role::Src2X, Role::Vsrc2X], &[Role::Src2Y, Role::Vsrc2Y]],
];

const BANKS: u32 = 4;

/// In the short encoding, the results and the third sources have only two banks.
const SHORT_BANKS: u32 = 2;

pub fn check(built: &Built) -> Result<()> {
    let is_long = built.form.has(Trait::Vopd3);
    if is_long {
        check_long_sources(built)?;
    }
    if let Some((x, y)) = built.phys(Role::VdstX).zip(built.phys(Role::VdstY)) {
        if x.overlaps(y) {
            return built.operand_error(Role::VdstY, "the two results must be different registers");
        } else if !is_long && x.shares_bank_with(y, SHORT_BANKS) {
            return built.operand_error(Role::VdstY, "one result must be an even register, and the other an odd one");
        }
    }
    // From gfx12 on the second of two moves reads through the port of the third source.
    let is_two_moves = SOURCES[1].iter().all(|roles| built.inst.position(roles[0]).is_none());
    if is_two_moves && built.machine.is_from(Generation::Gfx12) {
        return Ok(());
    }
    for number in 0..SOURCES.len() {
        let [Some((_, x)), Some((role, y))] = [0, 1].map(|half| source(built, number, half)) else { continue };
        let banks = if number == 2 && !is_long { SHORT_BANKS } else { BANKS };
        let is_read_once = x == y && built.gpu_has(Feature::Gfx1250Insts);
        if x.shares_bank_with(y, banks) && !is_read_once {
            let message =
                format!("source {number} of the two halves must be VGPRs whose numbers differ modulo {banks}");
            return built.operand_error(role, message);
        }
    }
    Ok(())
}

/// The VGPR that one half reads as a source. After the literal of `v_dual_fmamk_f32` comes its third source.
fn source(built: &Built, number: usize, half: usize) -> Option<(Role, PhysReg)> {
    let second = SOURCES[1][half][0];
    let before_second = built.inst.position(second).and_then(|index| built.inst.opcode.operands().get(index - 1));
    let roles = match number {
        1 | 2 if before_second.is_some_and(|info| info.kind == OperandType::Immediate) => SOURCES[3 - number][half],
        _ => SOURCES[number][half],
    };
    roles.iter().find_map(|&role| Some((role, built.phys(role).filter(|reg| reg.is_vector())?)))
}

fn check_long_sources(built: &Built) -> Result<()> {
    let error = |index, message| Err(ParseError::new(built.bytes_at(Some(index)), message));
    if let Some(literal) = built.literals.first() {
        return error(literal.operand, "this pair needs the long encoding, which has no literal");
    }
    for (index, (info, operand)) in built.inst.opcode.operands().iter().zip(&built.inst.operands).enumerate() {
        if info.kind == OperandType::Modifiers
            && operand.imm().is_some_and(|bits| bits & SourceModifiers::ABS.bits() != 0)
        {
            return error(index + 1, "a dual instruction has no `abs`");
        }
    }
    Ok(())
}
