//! Gives a value a phi at the join of each region that it leaves, as `LCSSA` and `StructurizeCFG::rebuildSSA` do.
//!
//! After a branch, the phi is undefined for the lanes that went round, which never use it. After a loop, it stands for
//! each lane's value in the round in which that lane left.

use rustc_hash::FxHashMap;

use super::{Editor, InsertPoint, Regions};
use crate::ir::BlockId;
use crate::llvm_ir::{Instruction, Value, ValueId};
use crate::passes::select::Reason;

pub fn run(editor: &mut Editor, regions: &Regions) {
    // Regions are numbered as they are entered, so those inside one follow it.
    let mut ends: Vec<_> = (1..=regions.all.len()).collect();
    for (index, region) in regions.all.iter().enumerate().rev() {
        region.parent.iter().for_each(|&parent| ends[parent] = ends[parent].max(ends[index]));
    }
    let holds = |region: usize, block: BlockId| {
        regions.innermost[block.index()].is_some_and(|inner| (region..ends[region]).contains(&inner))
    };
    let homes = editor.function.homes();
    let mut phis = FxHashMap::default();
    // As in llc 20, a join's phis are in the order of their values, but those of later blocks come first.
    let mut uses = Vec::new();
    let mut places = vec![0; homes.len()];
    for (place, (block, id)) in editor.function.insts().enumerate() {
        places[id.index()] = place;
        let inst = &editor.function[id];
        let operands = inst.operands.iter().enumerate();
        uses.extend(operands.filter_map(|(index, it)| Some((it.id()?, id, index, inst.place_of_use(index, block)))));
    }
    let start = |used: ValueId| places[editor.function[homes[used.index()]].insts[0].index()];
    uses.sort_by_key(|&(used, ..)| (start(used), std::cmp::Reverse(places[used.index()])));
    for (used, user, index, place) in uses {
        let (mut value, ty) = (Value::Of(used), editor.function[used].ty);
        let around =
            std::iter::successors(regions.innermost[homes[used.index()].index()], |&it| regions.all[it].parent);
        for left in around.take_while(|&region| !holds(region, place)) {
            let region = regions.all[left];
            value = *phis.entry((used, left)).or_insert_with(|| {
                let skipped = (!region.is_loop).then_some((Value::Undef(ty), region.before));
                let phi = Instruction::phi(ty, [(value, region.last)].into_iter().chain(skipped));
                let phi = editor.insert(region.join, InsertPoint::At(0), phi, used, Reason::Escapes);
                if region.is_loop {
                    editor.name(phi, &format!("{}.lcssa", editor.function[used].name.as_deref().unwrap_or("")));
                }
                phi
            });
        }
        // Writing to an instruction copies it from the earlier versions.
        if value != Value::Of(used) {
            editor.function[user].operands[index] = value;
        }
    }
}
