//! How many instructions of each kind a trip runs.

use crate::audit::StepId;
use crate::hazards::class::ACC_MOVE;
use crate::ir::Inst;
use crate::records::Share;
use crate::target::{Prop, Subtarget, WaitLayout};
use crate::timing::{Timed, is_nop};

/// The first that an opcode has is its kind. Scratch stands apart, since in a loop it is often a spill.
const KINDS: [(Prop, &str); 9] = [
    (Prop::BRANCH.union(Prop::CALL), "branch"),
    (Prop::SMRD, "scalar memory"),
    (Prop::FLAT_SCRATCH, "scratch"),
    (Prop::VMEM, "vector memory"),
    (Prop::DS.union(Prop::LDSDIR), "LDS"),
    (Prop::MAI.union(Prop::WMMA).union(Prop::SWMMAC), "matrix"),
    (Prop::VALU, "VALU"),
    (Prop::SOPP, "other"),
    (Prop::SALU, "SALU"),
];

/// Most first.
pub fn of(timed: &Timed, trip: &[StepId]) -> Vec<Share> {
    let mut mix: Vec<Share> = Vec::new();
    for name in trip.iter().map(|&step| kind(timed.inst(step), timed.subtarget)) {
        match mix.iter_mut().find(|share| share.name == name) {
            Some(share) => share.amount += 1,
            None => mix.push(Share { name: name.to_owned(), amount: 1 }),
        }
    }
    mix.sort_by_cached_key(|share| std::cmp::Reverse(share.amount));
    mix
}

fn kind(inst: &Inst, subtarget: &Subtarget) -> &'static str {
    match inst.opcode {
        _ if is_nop(inst) => "nop",
        _ if ACC_MOVE.has(inst, subtarget) => "VALU",
        opcode if WaitLayout::of(opcode, subtarget).is_some() => "wait",
        opcode if opcode.is_barrier_start() => "barrier",
        opcode => KINDS.iter().find(|(props, _)| opcode.has(*props)).map_or("other", |(_, kind)| kind),
    }
}
