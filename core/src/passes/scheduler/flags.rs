//! The liveness flags that a new order changes.

use rustc_hash::FxHashMap;

use super::reason::Reason;
use super::region::{Item, Region, Tracked};
use crate::ir::{Editor, InstId, Reg, RegFlags};
use crate::target::LaneMask;

/// `earlier` is the region's old order, and `moved` tells of each item that was moved whether that was upwards.
pub fn update(editor: &mut Editor<Reason>, region: &Region, earlier: &[Item], moved: &FxHashMap<InstId, bool>) {
    // The lanes, by touch, that an instruction is the last to read.
    let last_reads = |item: &Item, live: &[LaneMask]| -> Vec<_> {
        region.touches(item).iter().map(|touch| touch.reads & (touch.writes | !live[touch.slot as usize])).collect()
    };
    let kills = |id: InstId| editor[id].regs().any(|operand| operand.flags.contains(RegFlags::KILLED));
    let mut killers = FxHashMap::default();
    if earlier.iter().any(|item| kills(item.id)) {
        region.walk(earlier.iter(), |item, _, live| {
            killers.extend(kills(item.id).then(|| (item.id, last_reads(item, live))))
        });
    }

    region.walk(region.items.iter(), |item, _, live| {
        // LLVM drops every `killed` of an instruction that moves, or that another reader moves past.
        let is_passed = |was: &Vec<LaneMask>| was.iter().zip(last_reads(item, live)).any(|(was, is)| was & !is != 0);
        let drops_kills = killers.get(&item.id).is_some_and(|was| moved.contains_key(&item.id) || is_passed(was));
        for index in 0..editor[item.id].operands.len() {
            let Some(&operand) = editor[item.id].operands[index].reg() else { continue };
            if drops_kills {
                editor.set_liveness(item.id, index, RegFlags::KILLED, false);
            }
            let (Reg::Virt(reg), true) =
                (operand.reg, operand.is_def() && (operand.sub.is_some() || operand.is_undef()))
            else {
                continue;
            };
            // The definition of a sub-register is `undef` if no other lane is live across it.
            let touch =
                region.touches(item).iter().find(|touch| region.regs[touch.slot as usize].reg == Tracked::Virt(reg));
            let is_alone = touch.is_some_and(|touch| live[touch.slot as usize] & !touch.writes == 0);
            editor.set_liveness(item.id, index, RegFlags::UNDEF, is_alone && operand.sub.is_some());
            if !is_alone && moved.get(&item.id) == Some(&true) {
                editor.set_liveness(item.id, index, RegFlags::DEAD, false);
            }
        }
    });
}
