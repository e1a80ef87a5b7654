//! The liveness flags that a new order changes, as `LiveIntervals::handleMove` and `adjustLaneLiveness` do.

use rustc_hash::FxHashMap;

use super::reason::Reason;
use super::region::{DownwardTracker, Item, Region, Tracked};
use crate::ir::{Editor, InstId, Reg, RegFlags, RegOperand};
use crate::target::LaneMask;

/// `earlier` is the region's old order, and `moved` tells of each item that was moved whether that was upwards.
pub fn update(editor: &mut Editor<Reason>, region: &Region, earlier: &[Item], moved: &FxHashMap<InstId, bool>) {
    let (mut has_kills, mut has_subreg_defs) = (false, false);
    for operand in earlier.iter().flat_map(|item| editor[item.id].regs()) {
        has_kills |= operand.flags.contains(RegFlags::KILLED);
        has_subreg_defs |= is_subreg_def(operand);
    }
    if has_kills {
        drop_kills(editor, region, earlier, moved);
    }
    if has_subreg_defs {
        mark_subreg_defs(editor, region, moved);
    }
}

fn is_subreg_def(operand: &RegOperand) -> bool {
    operand.is_def() && (operand.sub.is_some() || operand.is_undef())
}

/// LLVM drops every `killed` of an instruction that moves, or that another reader moves past.
fn drop_kills(editor: &mut Editor<Reason>, region: &Region, earlier: &[Item], moved: &FxHashMap<InstId, bool>) {
    // For each `RegRef`: the lanes that its instruction is the last to read.
    let last_reads = |order: &[Item]| {
        let (mut downward, mut lanes) = (DownwardTracker::new(region), vec![0 as LaneMask; region.refs.len()]);
        for item in order {
            let live = downward.pass_item(item);
            for (at, reg_ref) in item.refs.clone().zip(region.refs(item)) {
                lanes[at as usize] = reg_ref.reads & (reg_ref.writes | !live[reg_ref.slot as usize]);
            }
        }
        lanes
    };
    let (old, new) = (last_reads(earlier), last_reads(&region.items));
    for item in region.scheduled() {
        if moved.contains_key(&item.id) || item.refs.clone().any(|at| old[at as usize] & !new[at as usize] != 0) {
            for index in 0..editor[item.id].operands.len() {
                editor.set_liveness(item.id, index, RegFlags::KILLED, false);
            }
        }
    }
}

/// The definition of a sub-register is `undef` if no other lane is live across it.
fn mark_subreg_defs(editor: &mut Editor<Reason>, region: &Region, moved: &FxHashMap<InstId, bool>) {
    let mut downward = DownwardTracker::new(region);
    for item in region.scheduled() {
        let live = downward.pass_item(item);
        for index in 0..editor[item.id].operands.len() {
            let operand = editor[item.id].operands[index].reg().filter(|operand| is_subreg_def(operand));
            let Some(&RegOperand { reg: Reg::Virt(reg), sub, .. }) = operand else { continue };
            let reg_ref = region.refs(item).iter().find(|it| region.regs[it.slot as usize].reg == Tracked::Virt(reg));
            let is_alone = reg_ref.is_some_and(|reg_ref| live[reg_ref.slot as usize] & !reg_ref.writes == 0);
            editor.set_liveness(item.id, index, RegFlags::UNDEF, is_alone && sub.is_some());
            if !is_alone && moved.get(&item.id) == Some(&true) {
                editor.set_liveness(item.id, index, RegFlags::DEAD, false);
            }
        }
    }
}
