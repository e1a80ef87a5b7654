//! What fences asked for, read off the soft waits of an earlier stage.

use super::hardware::{Access, Place, Touch};
use crate::ir::{BlockId, Function, InstId};
use crate::target::{Counter, Prop, Subtarget, WaitLayout, op};

/// The demand of one soft wait. It outlives the wait, which the wait pass may weaken or remove.
#[derive(Clone, Debug)]
pub struct Fence {
    pub wait: InstId,
    pub block: BlockId,
    /// The first instruction after it that does something. `None` is the end of the block.
    pub guarded: Option<InstId>,
    places: Vec<Place>,
}

impl Fence {
    pub fn all_in(stage: &Function, subtarget: &Subtarget) -> Vec<Self> {
        let is_request = |id: InstId| stage[id].opcode.is_soft_wait() || stage[id].opcode == op::S_WAITCNT_lds_direct;
        let mut fences = Vec::new();
        for block in stage.blocks().filter(|&block| stage.insts(block).any(is_request)) {
            let mut guarded = None;
            for id in stage.insts_rev(block) {
                let inst = &stage[id];
                let places = if inst.opcode == op::S_WAITCNT_lds_direct {
                    vec![Place::LdsLoads]
                } else if inst.opcode.is_soft_wait() {
                    let counts = inst.guaranteed_wait(subtarget).unwrap_or_default().iter();
                    let complete = counts.filter(|&(counter, count)| count == 0 && counter != Counter::X);
                    complete.map(|(counter, _)| Place::Memory(counter)).collect()
                } else {
                    let idle = inst.has(Prop::META) || inst.opcode == op::BUNDLE;
                    if !idle && WaitLayout::of(inst.opcode, subtarget).is_none() {
                        guarded = Some(id);
                    }
                    continue;
                };
                fences.push(Self { wait: id, block, guarded, places });
            }
        }
        fences
    }

    pub(super) fn touches(&self) -> impl Iterator<Item = Touch> {
        self.places.iter().map(|&place| Touch { place, access: Access::Fence(self.wait) })
    }
}
