//! The live-ins of the second half of a split block.
//!
//! llc prints them in the order of its `LivePhysRegs`: a list that holds each live register and all of its parts, and
//! that fills the place of a removed register with the last one. So the parts are kept here too, in LLVM's order.

use rustc_hash::FxHashMap;

use crate::analysis::Budget;
use crate::ir::{BlockId, Function, Inst, InstId, LiveIn, Operand};
use crate::target::{Bank, LaneMask, PhysReg, SubReg};

#[derive(Default)]
struct LivePhysRegs {
    list: Vec<PhysReg>,
    places: FxHashMap<PhysReg, usize>,
}

/// The widest registers that are live just before `at`, but for reserved ones.
pub(super) fn before(function: &Function, budget: &Budget, block: BlockId, at: InstId) -> Vec<LiveIn> {
    let mut live = LivePhysRegs::default();
    for &LiveIn { reg, lanes } in function.successors(block).flat_map(|successor| &function[successor].live_ins) {
        if lanes == LaneMask::MAX || reg.units().len() == 1 {
            live.add(reg);
        } else {
            parts(reg).into_iter().filter(|(index, _)| index.lanes() & lanes != 0).for_each(|(_, part)| live.add(part));
        }
    }
    for head in function.heads_rev(block).take_while(|&id| id != at).chain([at]) {
        live.step_backward(function.bundle(head).map(|id| &function[id]).filter(|inst| !inst.is_debug()));
    }
    // The high half of an AGPR is in none of LLVM's classes, so it is never reserved with the rest.
    let is_classless = |reg: PhysReg| reg.bank() == Bank::Agpr && reg.units().len() == 1 && reg.units().start % 2 == 1;
    live.list.retain(|&reg| is_classless(reg) || !budget.reserves(reg));
    let is_widest = |&reg: &PhysReg| !live.list.iter().any(|&wider| wider != reg && wider.contains(reg));
    live.list.iter().copied().filter(is_widest).map(|reg| LiveIn { reg, lanes: LaneMask::MAX }).collect()
}

impl LivePhysRegs {
    fn step_backward<'a>(&mut self, bundle: impl Iterator<Item = &'a Inst> + Clone) {
        for operand in bundle.clone().flat_map(|inst| &inst.operands) {
            match operand {
                Operand::Reg(def) if def.is_def() => {
                    def.reg.phys().into_iter().for_each(|reg| self.remove_aliases(reg))
                }
                Operand::RegMask(_) => self.remove_clobbered(operand),
                _ => {}
            }
        }
        let reads = bundle.flat_map(Inst::uses).filter(|operand| operand.reads());
        reads.filter_map(|operand| operand.reg.phys()).for_each(|reg| self.add(reg));
    }

    fn add(&mut self, reg: PhysReg) {
        if self.places.contains_key(&reg) {
            return;
        }
        for reg in std::iter::once(reg).chain(parts(reg).into_iter().map(|(_, part)| part)) {
            self.places.entry(reg).or_insert_with(|| {
                self.list.push(reg);
                self.list.len() - 1
            });
        }
    }

    fn remove(&mut self, reg: PhysReg) {
        let Some(at) = self.places.remove(&reg) else { return };
        self.list.swap_remove(at);
        if let Some(&moved) = self.list.get(at) {
            self.places.insert(moved, at);
        }
    }

    fn remove_aliases(&mut self, reg: PhysReg) {
        let mut aliases: Vec<_> = self.list.iter().copied().filter(|alias| alias.overlaps(reg)).collect();
        aliases.sort_by_key(|&alias| (alias == reg, llvm_rank(alias)));
        aliases.into_iter().for_each(|alias| self.remove(alias));
    }

    fn remove_clobbered(&mut self, mask: &Operand) {
        let mut at = 0;
        while let Some(&reg) = self.list.get(at) {
            if mask.clobbers(reg) {
                self.remove(reg);
            } else {
                at += 1;
            }
        }
    }
}

/// Each 32-bit part followed by its halves, and then the tuples within the register.
fn parts(reg: PhysReg) -> Vec<(SubReg, PhysReg)> {
    let (dword, half) = (32, 16);
    let offsets = (0..reg.dwords()).map(|index| index * dword);
    let singles = offsets.clone().flat_map(|offset| [(offset, dword), (offset, half), (offset + half, half)]);
    let spans = offsets.flat_map(|offset| (2..reg.dwords()).map(move |count| (offset, count * dword)));
    let mut tuples: Vec<_> = spans.filter_map(|(offset, bits)| SubReg::at(offset, bits)).collect();
    tuples.sort();
    let indices = singles.filter_map(|(offset, bits)| SubReg::at(offset, bits)).chain(tuples);
    indices.filter_map(|index| Some((index, reg.sub(index)?))).collect()
}

/// Sorts the registers of one bank as LLVM numbers them: 32-bit ones, high halves, low halves, and tuples by width.
/// Special registers go by name, with halves last.
fn llvm_rank(reg: PhysReg) -> (usize, u16, String) {
    let units = reg.units();
    if reg.bank() == Bank::Special {
        return (usize::from(units.len() == 1), 0, reg.to_string());
    }
    let group = match units.len() {
        2 => 0,
        1 if units.start % 2 == 1 => 1,
        1 => 2,
        tuple => tuple,
    };
    (group, units.start, String::new())
}
