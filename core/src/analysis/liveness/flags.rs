//! What merely computing live intervals does to the MIR that llc prints.
//!
//! - `killed` goes from every virtual register, and from each physical register that overlaps a unit whose range is
//!   computed. At the start those are the units that are live into the entry block and not reserved.
//! - A definition of a virtual register that nothing reads becomes `dead`. The flag is never taken off.
//! - A definition of a sub-register that no value reaches becomes `undef`.
//! - A register with a dead definition is split into its unrelated parts.

use super::calc::LiveRangeCalc;
use super::operands::{Accesses, RegOperands, View};
use super::range::LiveRange;
use super::split::{self, Renamed};
use super::table::Packer;
use crate::analysis::{Budget, Cfg};
use crate::ir::{BlockId, Editor, InstId, Reg, RegFlags, RegOperand, VirtReg};
use crate::target::PhysReg;

/// Makes all of these changes, and gives the operands after them. A pass that needs live intervals in LLVM calls this
/// first.
pub fn refresh_flags<R>(editor: &mut Editor<R>, cfg: &Cfg, budget: &Budget, reason: fn(Renamed) -> R) -> RegOperands {
    let mut computed = vec![false; PhysReg::UNIT_COUNT];
    let is_entered = |&block: &BlockId| {
        block == BlockId::ENTRY || editor[block].attributes.iter().any(|word| &**word == "landing-pad")
    };
    for live_in in editor.blocks().filter(is_entered).flat_map(|block| &editor[block].live_ins) {
        for unit in live_in.reg.units().filter(|&unit| !budget.reserves_unit(unit)) {
            computed[usize::from(unit)] = true;
        }
    }
    drop_kills(editor, |reg| reg.phys().is_none_or(|reg| reg.units().any(|unit| computed[usize::from(unit)])));

    let mentions = RegOperands::new(editor);
    let mut flow = LiveRangeCalc::new(editor, cfg);
    let (mut packer, mut doubtful) = (Packer::new(editor, &mut flow), Vec::new());
    for reg in mentions.virts() {
        let accesses = mentions.accesses(editor, reg, View::Whole);
        if !is_plainly_used(cfg, &accesses) {
            packer.add(reg, &accesses);
            doubtful.push((reg, accesses));
        }
    }
    let (liveness, virts) = (packer.finish(), editor.virts().len());
    for (reg, accesses) in doubtful {
        let blocks = accesses.chunk_by(|one, next| one.place.block == next.place.block);
        let range = LiveRange::with_edges(blocks.map(|run| liveness.at(run[0].place.block, reg)).collect(), accesses);
        if let Some(dead) = mark(editor, reg, &range)
            && !range.has_one_write()
        {
            let range = LiveRange::new(editor, &mut flow, range.accesses);
            split::separate(editor, (cfg, &mentions), (reg, &range), dead, reason);
        }
    }
    if editor.virts().len() == virts { mentions } else { RegOperands::new(editor) }
}

/// Takes `killed` off every operand whose register is chosen. LLVM does so when it first needs a unit's live range.
pub fn drop_kills<R>(editor: &mut Editor<R>, chosen: impl Fn(Reg) -> bool) {
    for block in editor.blocks() {
        let mut next = editor.first(block);
        while let Some(id) = next {
            if !editor[id].is_debug() {
                let is_chosen = |operand: &RegOperand| operand.flags.contains(RegFlags::KILLED) && chosen(operand.reg);
                set_where(editor, id, is_chosen, RegFlags::KILLED, false);
            }
            next = editor.next(id);
        }
    }
}

/// Adds the `dead` and `undef` flags of one register, as LLVM does when it computes an interval anew after an edit.
pub fn mark_definitions<R>(editor: &mut Editor<R>, mentions: &RegOperands, flow: &mut LiveRangeCalc, reg: VirtReg) {
    let accesses = mentions.accesses(editor, reg, View::Whole);
    if !is_plainly_used(flow.cfg, &accesses) {
        let range = LiveRange::new(editor, flow, accesses);
        mark(editor, reg, &range);
    }
}

/// Whether the register is written once and then read, as most are. Its flags can then be left without solving.
fn is_plainly_used(cfg: &Cfg, accesses: &Accesses) -> bool {
    let mut writes = accesses.iter().filter(|access| access.writes != 0);
    let Some(write) = writes.next() else { return true };
    let follows = |block: BlockId| cfg.rank(write.place.block).is_some_and(|rank| cfg.rank(block) > Some(rank));
    let is_read = accesses.iter().any(|access| {
        access.place.block == write.place.block && access.place > write.place || follows(access.place.block)
    });
    write.reads == 0 && writes.next().is_none() && is_read
}

/// Returns a dead definition, if there is one.
fn mark<R>(editor: &mut Editor<R>, reg: VirtReg, range: &LiveRange) -> Option<InstId> {
    let defines = |operand: &RegOperand| operand.is_def() && operand.reg == Reg::Virt(reg);
    let mut dead = None;
    for (_, place) in range.writes() {
        if !range.is_live_before(place) {
            set_where(editor, place.head, |operand| defines(operand) && operand.sub.is_some(), RegFlags::UNDEF, true);
        }
        if !range.is_live_after(place) {
            set_where(editor, place.head, defines, RegFlags::DEAD, true);
            dead.get_or_insert(place.head);
        }
    }
    dead
}

fn set_where<R>(editor: &mut Editor<R>, id: InstId, chosen: impl Fn(&RegOperand) -> bool, flag: RegFlags, value: bool) {
    for index in 0..editor[id].operands.len() {
        if editor[id].operands[index].reg().is_some_and(&chosen) {
            editor.set_liveness(id, index, flag, value);
        }
    }
}
