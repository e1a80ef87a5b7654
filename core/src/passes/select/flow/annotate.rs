//! `SIAnnotateControlFlow`: gives each divergent region the intrinsics that manage the mask of active lanes.
//!
//! `if` switches off the lanes that go round a region, and returns them. `else` exchanges them with those that went
//! in. `if.break` gathers the lanes that are done with a loop, and `loop` switches them off and goes round while any
//! is left. `end.cf` switches lanes on again.

use rustc_hash::FxHashMap;

use super::{Editor, InsertPoint, Region, Regions};
use crate::ir::BlockId;
use crate::llvm_ir::{Function, Instruction, Intrinsic, Op, Type, Value, ValueId};
use crate::passes::select::Reason;

pub fn run(editor: &mut Editor, regions: &Regions, divergent: &[bool], mask: Type) {
    // The lanes that wait at each join, and the region that they wait for.
    let mut waiting: FxHashMap<BlockId, (Value, &Region)> = FxHashMap::default();
    let (users, homes) = (editor.function.users(), editor.function.homes());
    for region in &regions.all {
        let (block, branch) = (region.branch_block(), editor.function.terminator(region.branch_block()));
        if !divergent[branch.index()] {
            editor.log.push((branch, Reason::Uniform));
            continue;
        }
        let condition = editor.function[branch].operands[0];
        let add = |editor: &mut Editor, op, ty, operands: &[Value], reason| {
            editor.insert(block, InsertPoint::BeforeBranch, Instruction::new(op, ty, operands), branch, reason)
        };
        let (condition, lanes) = if region.is_loop {
            let first_round = Instruction::phi(mask, [(Value::Const(mask, 0), region.before)]);
            let earlier = editor.insert(region.first, InsertPoint::At(0), first_round, branch, Reason::Break);
            editor.name(earlier, "phi.broken");
            let done = add(editor, Op::Intrinsic(Intrinsic::IfBreak), mask, &[condition, earlier], Reason::Break);
            if let Some(phi) = earlier.id() {
                editor.function[phi].set_incoming([(done, block), (Value::Const(mask, 0), region.before)]);
            }
            let all_done = add(editor, Op::Intrinsic(Intrinsic::Loop), Type::BOOL, &[done], Reason::Loop);
            let function = &*editor.function;
            let is_from_last = |&&phi: &&ValueId| {
                function[phi].operands[0].id().is_some_and(|it| homes.get(it.index()) == Some(&block))
            };
            let point = InsertPoint::At(function.phis(region.join).iter().take_while(is_from_last).count());
            let phi = Instruction::phi(mask, [(done, block)]);
            let lanes = editor.insert(region.join, point, phi, branch, Reason::Rejoin);
            editor.name(lanes, ".lcssa");
            (all_done, lanes)
        } else {
            let other_side = waiting.get(&block).filter(|(_, earlier)| is_else(editor.function, condition, earlier));
            let (intrinsic, operand, reason) = match other_side {
                Some(&(lanes, _)) => (Intrinsic::Else, lanes, Reason::Else),
                None => (Intrinsic::If, condition, Reason::If),
            };
            if intrinsic == Intrinsic::Else {
                waiting.remove(&block);
                editor.function[block].insts.retain(|&id| Value::Of(id) != condition || users[id.index()].len() > 1);
            }
            let both = add(editor, Op::Intrinsic(intrinsic), Type::MaskPair(mask.bits()), &[operand], reason);
            let is_entered = add(editor, Op::Extract(0), Type::BOOL, &[both], reason);
            (is_entered, add(editor, Op::Extract(1), mask, &[both], reason))
        };
        editor.function[branch].operands[0] = condition;
        editor.log.push((branch, if region.is_loop { Reason::Loop } else { Reason::If }));
        waiting.insert(region.join, (lanes, region));
    }
    for block in editor.function.layout.clone() {
        if let Some((lanes, region)) = waiting.remove(&block) {
            let end = Instruction::new(Op::Intrinsic(Intrinsic::EndCf), Type::Void, &[lanes]);
            let branch = editor.function.terminator(region.branch_block());
            editor.insert(block, InsertPoint::AfterPhis, end, branch, Reason::Rejoin);
        }
    }
}

/// Whether the join of `earlier` only branches, and `condition` holds for just the lanes that went round `earlier`.
fn is_else(function: &Function, condition: Value, earlier: &Region) -> bool {
    let phis = function.phis(earlier.join);
    let went_round = |phi: ValueId| {
        function[phi].incoming().all(|(value, from)| value == Value::int(Type::BOOL, (from == earlier.before).into()))
    };
    let is_bare = phis.len() + 1 == function[earlier.join].insts.len();
    !earlier.is_loop && is_bare && condition.id().is_some_and(|id| phis.contains(&id) && went_round(id))
}
