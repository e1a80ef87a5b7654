//! Marks the reads of physical registers that llc 22's verifier would find undefined, and fixes reserved ones.
//!
//! Older releases reserved more registers, such as the scratch wave offset, and did not always verify what they read.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::Budget;
use crate::ir::{Function, Inst, InstId, Operand, RegFlags};
use crate::target::{PhysReg, RegMask};

/// Returns whether any read was marked `undef`.
pub fn mark_undefined_reads(function: &mut Function, fields: &str, budget: &Budget) -> bool {
    // Once the frame is laid out, callee-saved registers are live everywhere.
    let has_frame = function.properties.is_true("frameInfo.isCalleeSavedInfoValid")
        || fields.contains("calleeSavedRegisters:")
        || fields.contains("callee-saved-register: '$");
    if !function.properties.is_true("tracksRegLiveness") || has_frame {
        return false;
    }
    let set_aside = named_in_function_info(fields);
    let is_reserved = |reg: PhysReg| budget.reserves(reg) || set_aside.iter().any(|other| other.overlaps(reg));
    let mut is_changed = false;
    for block in function.blocks() {
        let mut live = Live::default();
        function[block].live_ins.iter().for_each(|live_in| live.insert(live_in.reg));
        let heads: Vec<InstId> = function.insts(block).filter(|&id| !function[id].in_bundle).collect();
        for head in heads {
            let bundle: Vec<InstId> = function.bundle(head).filter(|&id| !function[id].is_debug()).collect();
            for &id in &bundle {
                is_changed |= mark(&mut function[id], |reg| live.has_part_of(reg) || is_reserved(reg));
            }
            live.step(bundle.iter().map(|&id| &function[id]));
        }
    }
    is_changed
}

/// A reserved register may not be `renamable`. Returns whether any was.
pub fn fix_reserved_registers(function: &mut Function, budget: &Budget) -> bool {
    let mut is_changed = false;
    for id in function.all_insts().collect::<Vec<_>>() {
        for operand in function[id].regs_mut().filter(|operand| operand.flags.contains(RegFlags::RENAMABLE)) {
            if operand.reg.phys().is_some_and(|reg| budget.reserves(reg)) {
                operand.flags -= RegFlags::RENAMABLE;
                is_changed = true;
            }
        }
    }
    is_changed
}

fn mark(inst: &mut Inst, is_defined: impl Fn(PhysReg) -> bool) -> bool {
    let mut is_changed = false;
    let implicit = inst.uses().filter(|used| used.is_implicit()).filter_map(|used| used.reg.phys());
    let mut implicit: SmallVec<[PhysReg; 8]> = implicit.collect();
    implicit.sort_unstable();
    implicit.dedup();
    for index in 0..inst.operands.len() {
        let read = inst.operands[index].reg().filter(|operand| operand.reads()).and_then(|operand| operand.reg.phys());
        let Some(reg) = read.filter(|&reg| !is_defined(reg)) else { continue };
        // An implicit use of a wider register answers for its parts.
        let is_covered = implicit.iter().any(|&wider| wider != reg && wider.contains(reg));
        if !is_covered && let Some(operand) = inst.operands[index].reg_mut() {
            operand.flags |= RegFlags::UNDEF;
            is_changed = true;
        }
    }
    is_changed
}

/// The registers that `machineFunctionInfo` sets aside. Those of `argumentInfo`, which stand in braces, are not.
fn named_in_function_info(fields: &str) -> Vec<PhysReg> {
    let info = fields.lines().skip_while(|line| !line.starts_with("machineFunctionInfo:")).skip(1);
    let lines = info.take_while(|line| line.starts_with(' ')).filter(|line| !line.contains("reg:"));
    let names = lines.flat_map(|line| line.split('$').skip(1));
    names.filter_map(|rest| Some(PhysReg::leading(rest.as_bytes())?.0)).collect()
}

#[derive(Default)]
struct Live {
    units: FxHashSet<u16>,
    /// A tuple stays live for the verifier until it is killed as a whole.
    tuples: FxHashSet<PhysReg>,
}

impl Live {
    fn has_part_of(&self, reg: PhysReg) -> bool {
        reg.units().any(|unit| self.units.contains(&unit)) || self.tuples.contains(&reg)
    }

    fn insert(&mut self, reg: PhysReg) {
        self.units.extend(reg.units());
        self.tuples.extend((reg.dwords() > 1).then_some(reg));
    }

    fn remove(&mut self, reg: PhysReg) {
        reg.units().for_each(|unit| _ = self.units.remove(&unit));
        self.tuples.remove(&reg);
    }

    /// Kills take effect after a whole bundle, and then its definitions.
    fn step<'a>(&mut self, bundle: impl Iterator<Item = &'a Inst> + Clone) {
        let operands = bundle.flat_map(|inst| &inst.operands);
        for operand in operands.clone() {
            match operand {
                Operand::Reg(operand) if operand.flags.intersects(RegFlags::KILLED | RegFlags::DEAD) => {
                    operand.reg.phys().into_iter().for_each(|reg| self.remove(reg));
                }
                Operand::RegMask(name) => {
                    let Some(mask) = RegMask::named(name) else { continue };
                    self.units.retain(|&unit| PhysReg::of_unit(unit).is_none_or(|half| mask.preserves(half)));
                    self.tuples.retain(|&reg| mask.preserves(reg));
                }
                _ => {}
            }
        }
        let defs = operands.filter_map(Operand::reg).filter(|operand| operand.is_def() && !operand.is_dead());
        defs.filter_map(|def| def.reg.phys()).for_each(|reg| self.insert(reg));
    }
}
