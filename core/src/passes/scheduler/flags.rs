//! The liveness flags that a new order changes.

use rustc_hash::FxHashMap;

use super::reason::Reason;
use super::region::{Descent, Item, Region, Tracked};
use crate::ir::{Editor, InstId, Reg, RegFlags, RegOperand};
use crate::target::LaneMask;

/// `earlier` is the region's old order, and `moved` tells of each item that was moved whether that was upwards.
pub fn update(editor: &mut Editor<Reason>, region: &Region, earlier: &[Item], moved: &FxHashMap<InstId, bool>) {
    let (mut has_kills, mut has_parts) = (false, false);
    for item in earlier {
        for operand in editor[item.id].regs() {
            has_kills |= is_kill(operand);
            has_parts |= writes_part(operand);
        }
    }
    if has_kills {
        drop_kills(editor, region, earlier, moved);
    }
    if has_parts {
        mark_parts(editor, region, moved);
    }
}

fn is_kill(operand: &RegOperand) -> bool {
    operand.flags.contains(RegFlags::KILLED)
}

fn writes_part(operand: &RegOperand) -> bool {
    operand.is_def() && (operand.sub.is_some() || operand.is_undef())
}

/// LLVM drops every `killed` of an instruction that moves, or that another reader moves past.
fn drop_kills(editor: &mut Editor<Reason>, region: &Region, earlier: &[Item], moved: &FxHashMap<InstId, bool>) {
    // By touch: the lanes that its instruction is the last to read.
    let last_reads = |order: &[Item]| {
        let (mut descent, mut lanes) = (Descent::new(region), vec![0 as LaneMask; region.touches.len()]);
        for item in order {
            let live = descent.pass_item(item);
            for (at, touch) in item.touches.clone().zip(region.touches(item)) {
                lanes[at as usize] = touch.reads & (touch.writes | !live[touch.slot as usize]);
            }
        }
        lanes
    };
    let (was, is) = (last_reads(earlier), last_reads(&region.items));
    for item in region.scheduled() {
        if moved.contains_key(&item.id) || item.touches.clone().any(|at| was[at as usize] & !is[at as usize] != 0) {
            for index in 0..editor[item.id].operands.len() {
                editor.set_liveness(item.id, index, RegFlags::KILLED, false);
            }
        }
    }
}

/// The definition of a sub-register is `undef` if no other lane is live across it.
fn mark_parts(editor: &mut Editor<Reason>, region: &Region, moved: &FxHashMap<InstId, bool>) {
    let mut descent = Descent::new(region);
    for item in region.scheduled() {
        let live = descent.pass_item(item);
        for index in 0..editor[item.id].operands.len() {
            let operand = editor[item.id].operands[index].reg().filter(|operand| writes_part(operand));
            let Some(&RegOperand { reg: Reg::Virt(reg), sub, .. }) = operand else { continue };
            let touch =
                region.touches(item).iter().find(|touch| region.regs[touch.slot as usize].reg == Tracked::Virt(reg));
            let is_alone = touch.is_some_and(|touch| live[touch.slot as usize] & !touch.writes == 0);
            editor.set_liveness(item.id, index, RegFlags::UNDEF, is_alone && sub.is_some());
            if !is_alone && moved.get(&item.id) == Some(&true) {
                editor.set_liveness(item.id, index, RegFlags::DEAD, false);
            }
        }
    }
}
