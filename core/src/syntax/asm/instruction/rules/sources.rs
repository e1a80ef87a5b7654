//! How many scalar values an instruction may read, and what its constants may be.

use smallvec::SmallVec;

use super::super::build::{Built, Literal};
use super::super::statement::Content;
use super::super::value::{Term, Value};
use super::super::{ParseError, Result};
use crate::ir::Operand;
use crate::target::syntax::{Format, Takes};
use crate::target::{Feature, Generation, PhysReg, Prop, Role, op};

const VECTOR_ALU: Prop = Prop::VOP1
    .union(Prop::VOP2)
    .union(Prop::VOPC)
    .union(Prop::VOP3)
    .union(Prop::VOP3P)
    .union(Prop::SDWA)
    .union(Prop::VOPD);

pub fn check(built: &Built) -> Result<()> {
    if built.inst.has(Prop::SOPP | Prop::SOPK) {
        check_targets(built)?;
    }
    if built.inst.has(Prop::VOP3) && !built.machine.is_from(Generation::Gfx8) {
        check_half_constants(built)?;
    }
    check_literals(built)?;
    if built.inst.has(VECTOR_ALU) { check_constant_bus(built) } else { Ok(()) }
}

fn check_targets(built: &Built) -> Result<()> {
    for (slot, item) in built.filled() {
        let (Takes::Value { format: Format::Label, .. }, Content::Value(Value { term, forced, .. })) =
            (slot.takes, &item.content)
        else {
            continue;
        };
        let is_valid = match (term, &built.inst.operands[usize::from(slot.operand.unwrap_or(0))]) {
            (Term::Symbolic(expression), _) => expression.symbol().is_some(),
            (_, operand) => operand.imm().is_some_and(|words| (-0x8000..=0xffff).contains(&words)),
        };
        if !is_valid || forced.is_some() {
            return Err(ParseError::new(
                item.bytes.clone(),
                "a jump takes a label, or a count of words that fits 16 bits",
            ));
        }
    }
    Ok(())
}

/// The 16-bit inline constants came with gfx8.
fn check_half_constants(built: &Built) -> Result<()> {
    for (slot, item) in built.filled() {
        if let (Takes::Value { format: Format::F16, .. }, Content::Value(value)) = (slot.takes, &item.content)
            && matches!(value.term, Term::Constant(_))
        {
            return Err(ParseError::new(item.bytes.clone(), "before gfx8 the long encoding takes no 16-bit constant"));
        }
    }
    Ok(())
}

/// The bits that follow the instruction, if they are known.
fn encoded(built: &Built, literal: &Literal) -> Option<u64> {
    let value = built.inst.operands[literal.operand].imm()? as u64;
    let is_mandatory = built.inst.opcode.operand_index(Role::Imm).is_some();
    Some(match literal.format {
        _ if literal.is_wide || (is_mandatory && literal.format.is_64_bit()) => value,
        Format::F64 => value >> 32,
        Format::I16 | Format::F16 | Format::Bf16 | Format::Literal16 => value & 0xffff,
        _ => value & 0xffff_ffff,
    })
}

fn check_literals(built: &Built) -> Result<()> {
    let mut others = built.literals.iter().filter(|literal| !literal.could_be_inline);
    let Some(first) = others.next() else { return Ok(()) };
    let error = |literal: &Literal, message| Err(ParseError::new(built.bytes_at(Some(literal.operand)), message));
    if built.inst.has(Prop::VOP3 | Prop::VOP3P) && !built.gpu_has(Feature::Vop3Literal) {
        return error(first, "before gfx10 the long encoding takes only inline constants, such as -16 to 64, or 1.0");
    }
    let is_short = built.form.size() == 4 || built.literals.iter().any(|literal| literal.format == Format::Literal64);
    let is_too_wide = |literal: &&Literal| {
        let value = built.inst.operands[literal.operand].imm();
        let fits = |value| i32::try_from(value).is_ok() || u32::try_from(value).is_ok();

        literal.is_wide && !is_short && !literal.is_forced && value.is_some_and(|value| !fits(value))
    };
    if let Some(wide) = built.literals.iter().find(is_too_wide) {
        return error(wide, "only the short encodings take a 64-bit literal");
    }
    let bits = encoded(built, first);
    match others.find(|other| bits.is_none() || encoded(built, other) != bits) {
        Some(other) => error(other, "an instruction has room for only one literal"),
        None => Ok(()),
    }
}

/// Scalar registers and literals reach the vector ALU over one narrow bus.
fn check_constant_bus(built: &Built) -> Result<()> {
    let inst = &built.inst;
    let is_wide_shift = matches!(
        inst.opcode,
        op::V_LSHLREV_B64_e64
            | op::V_LSHLREV_B64_pseudo_e32
            | op::V_LSHLREV_B64_pseudo_e64
            | op::V_LSHRREV_B64_e64
            | op::V_ASHRREV_I64_e64
    );
    let has_two = built.machine.is_from(Generation::Gfx10) && !is_wide_shift;
    let limit = if has_two { 2 } else { 1 };
    // The lane that `v_writelane_b32` picks by M0 does not take the bus.
    if inst.opcode == op::V_WRITELANE_B32 && built.phys(Role::Src1) == Some(PhysReg::M0) {
        return Ok(());
    }
    let is_on_bus = |reg: &&PhysReg| matches!(**reg, PhysReg::VCC | PhysReg::M0 | PhysReg::FLAT_SCR);
    let mut registers: SmallVec<[PhysReg; 4]> =
        inst.opcode.implicit_uses().iter().find(is_on_bus).copied().into_iter().collect();
    let mut last = None;
    for (index, (info, operand)) in inst.opcode.operands().iter().zip(&inst.operands).enumerate() {
        let is_source = matches!(
            info.role,
            Some(Role::Src0 | Role::Src1 | Role::Src2 | Role::Src0X | Role::Src0Y | Role::Vsrc2X | Role::Vsrc2Y)
        );
        if let Operand::Reg(operand) = operand
            && let Some(reg) = operand.reg.phys().filter(|reg| is_source && !reg.is_vector())
            && !matches!(reg, PhysReg::SGPR_NULL | PhysReg::LDS_DIRECT)
            && !registers.contains(&reg)
        {
            registers.push(reg);
            last = Some(index);
        }
    }
    // A literal that serves a 32-bit and a 64-bit operand crosses twice.
    let has_literal = |is_64_bit| built.literals.iter().any(|literal| literal.format.is_64_bit() == is_64_bit);
    if registers.len() + usize::from(has_literal(false)) + usize::from(has_literal(true)) <= limit {
        return Ok(());
    }
    let last = last.max(built.literals.last().map(|literal| literal.operand));
    let most = if has_two { "two scalar values" } else { "one scalar value" };
    let message = format!("this instruction can read only {most}: SGPRs, literals and an implicit `vcc` or `m0` count");
    Err(ParseError::new(built.bytes_at(last), message))
}
