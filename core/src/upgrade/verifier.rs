//! The rules of llc's MIR parser and machine verifier that code of other releases is known to break.
//!
//! This is no whole verifier: it reports only what llc is sure to refuse.

use super::Refusal;
use super::classes::Classes;
use crate::explain::{inst_name, register_name};
use crate::ir::{Function, Inst, Operand, Reg, RegOperand};
use crate::syntax::mir::Printer;
use crate::target::{Opcode, OperandInfo, OperandType, PhysReg, Prop, RegMask, Subtarget, op};

/// The registers that the reader knows from older releases.
const RETIRED_REGISTERS: [&str; 5] = [
    "scratch_wave_offset_reg",
    "src_shared_base_hi",
    "src_shared_limit_hi",
    "src_private_base_hi",
    "src_private_limit_hi",
];
const REGISTER_BANKS: [&str; 5] = ["_", "sgpr", "vgpr", "agpr", "vcc"];

pub fn verify(function: &Function, subtarget: &Subtarget, classes: &mut Classes) -> Result<(), Refusal> {
    let retired = RETIRED_REGISTERS.into_iter().filter_map(PhysReg::named).collect();
    let mut verifier = Verifier { function, subtarget, classes, retired };
    for (block, id) in function.blocks().flat_map(|block| function.insts(block).map(move |id| (block, id))) {
        let inst = &function[id];
        let refusal = |reason| Refusal { function: function.name.clone(), line: inst.line, reason };
        verifier.inst(inst).map_err(refusal)?;
        let target = inst.operands.first().and_then(Operand::block);
        if inst.has(Prop::SOPP)
            && target.is_some_and(|target| function.successors(block).all(|successor| successor != target))
        {
            return Err(refusal("this branch's target is not among its block's `successors`".to_owned()));
        }
    }
    Ok(())
}

struct Verifier<'a> {
    function: &'a Function,
    subtarget: &'a Subtarget,
    classes: &'a mut Classes,
    retired: Vec<PhysReg>,
}

impl Verifier<'_> {
    fn inst(&mut self, inst: &Inst) -> Result<(), String> {
        let opcode = inst.opcode;
        if opcode == Opcode::UNKNOWN {
            return Err(format!("it has no opcode `{}`", inst_name(inst, self.subtarget)));
        }
        inst.operands.iter().try_for_each(|operand| self.is_known(operand))?;
        let is_explicit = |operand: &&Operand| !operand.is_implicit() && !matches!(operand, Operand::RegMask(_));
        let (written, declared) = (inst.operands.iter().filter(is_explicit).count(), opcode.operands().len());
        if written < declared || written > declared && !inst.has(Prop::VARIADIC) {
            return Err(format!("`{opcode}` has {declared} explicit operands there, not {written}"));
        }
        if opcode == op::REG_SEQUENCE
            && (written.is_multiple_of(2) || inst.operands.get(2).is_some_and(|it| it.imm().is_none()))
        {
            return Err(format!("`{opcode}` needs a sub-register index after each register"));
        }
        for (index, (operand, info)) in inst.operands.iter().zip(opcode.operands().iter()).enumerate() {
            self.fits(operand, info).map_err(|wanted| format!("operand {index} of `{opcode}` must be {wanted}"))?;
        }
        Ok(())
    }

    fn is_known(&self, operand: &Operand) -> Result<(), String> {
        match operand {
            Operand::RegMask(name) if !name.contains('(') && RegMask::named(name).is_none() => {
                Err(format!("it has no register mask `{name}`"))
            }
            Operand::Frame(index) if self.function.stack.iter().all(|object| object.index != *index) => {
                Err("the function's `stack` list lacks this object".to_owned())
            }
            Operand::Reg(RegOperand { reg: Reg::Phys(reg), .. }) if self.retired.contains(reg) => {
                Err(format!("it has no register `${reg}`"))
            }
            &Operand::Reg(RegOperand { reg: Reg::Virt(reg), .. }) if self.function[reg].class.is_none() => {
                match (&self.function[reg].bank, &self.function[reg].ty) {
                    (Some(name), _) if !REGISTER_BANKS.contains(&&**name) => {
                        Err(format!("it has no register class `{name}`"))
                    }
                    (None, None) => {
                        let name = register_name(&Printer::new(self.function, self.subtarget), reg.into(), None);
                        Err(format!("`{name}` has no register class"))
                    }
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// The error is what the operand must be.
    fn fits(&mut self, operand: &Operand, info: &OperandInfo) -> Result<(), String> {
        let is_immediate = matches!(info.kind, OperandType::Immediate | OperandType::Modifiers);
        let (operand, required) = match (operand, info.class(self.subtarget)) {
            (Operand::Reg(_), None) if is_immediate => return Err("an immediate".to_owned()),
            (Operand::Imm(_), _) if info.kind == OperandType::Register => return Err("a register".to_owned()),
            (Operand::Reg(operand), Some(required)) => (operand, required),
            _ => return Ok(()),
        };
        let fits = match operand.reg {
            Reg::Phys(reg) => required.contains(reg),
            Reg::Virt(reg) => {
                self.function[reg].class.is_none_or(|class| self.classes.fits(class, operand.sub, required))
            }
            Reg::None => true,
        };
        if fits { Ok(()) } else { Err(format!("of the class `{}`", required.name())) }
    }
}
