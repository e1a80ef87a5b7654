//! Ends a wave whose lanes have all been killed.

use super::{ExitStep, Reason, live_ins};
use crate::analysis::Budget;
use crate::ir::{BlockId, Editor, Inst, InstId, Operand, Position, RegFlags, RegOperand};
use crate::llvm_ir::facts::IrFunction;
use crate::passes::Context;
use crate::target::{Generation, PhysReg, Prop, Subtarget, export, op};

pub(super) fn lower(editor: &mut Editor<Reason>, context: &Context, pseudos: &[InstId]) {
    let Some(&first) = pseudos.first() else { return };
    let shader = context.ir.function(&editor.name);
    let exit = editor.append_block(first);
    let mut end = first;
    for (step, inst) in exit_code(shader, context.subtarget) {
        let inst = Inst { origin: Some(first), ..inst };
        end = editor.insert(Position::End(exit), inst, || Reason::ExitBlock { first, step });
    }
    if context.calling_convention(editor) == Some("amdgpu_gs") {
        return pseudos.iter().for_each(|&id| editor.remove(id, || Reason::NoEarlyExit));
    }

    let budget = Budget::new(editor, context.subtarget, context.ir);
    // For each block, the one that was split off it.
    let mut tails: Vec<Option<BlockId>> = vec![None; editor.block_count() + pseudos.len()];
    let whole_blocks = editor.blocks();
    for &id in pseudos {
        let Some(block) = editor.block_of(id) else { continue };
        let splits = editor.next(id).is_some_and(|next| !editor.bundle_has(next, Prop::TERMINATOR));
        if splits {
            if !editor.is_entry_function() && editor.properties.is_true("frameInfo.isCalleeSavedInfoValid") {
                editor.warn(id, "llc also lists callee-saved registers in the `liveins` of the block after this");
            }
            let live_ins = live_ins::before(editor, &budget, block, id);
            tails[block.index()] = Some(editor.split_block(block, id, live_ins));
        }
        let to_branch = |inst: &mut Inst| inst.rebuild(op::S_CBRANCH_SCC0, [Operand::Block(exit)]);
        editor.rewrite(id, to_branch, || Reason::EarlyExit { end, splits });
        editor.add_successor(block, exit, id);
    }
    let with_tails = |block| std::iter::successors(Some(block), |block: &BlockId| tails[block.index()]);
    editor.reorder_blocks(&whole_blocks.flat_map(with_tails).collect::<Vec<_>>());
}

fn exit_code(shader: Option<IrFunction>, subtarget: &Subtarget) -> Vec<(ExitStep, Inst)> {
    let clear = Inst::new(subtarget.lane_mask_ops().mov, [Operand::def(subtarget.exec()), Operand::Imm(0)]);
    let mut code = vec![(ExitStep::ClearExec, clear)];
    if let Some(shader) = shader.filter(|shader| shader.calling_convention() == Some("amdgpu_ps")) {
        let is_set = |key| shader.attribute(key).and_then(|value| value.parse::<u64>().ok()).map(|value| value != 0);
        let has_color = is_set("amdgpu-color-export").unwrap_or(true);
        let is_declared = has_color || is_set("amdgpu-depth-export").unwrap_or(false);
        if is_declared || subtarget.generation() < Generation::Gfx10 {
            let target = match (subtarget.generation() < Generation::Gfx11, has_color) {
                (true, _) => export::NULL,
                (false, true) => export::MRT0,
                (false, false) => export::MRTZ,
            };
            code.push((ExitStep::Export { is_declared }, empty_export(target)));
        }
    }
    code.push((ExitStep::End, Inst::new(op::S_ENDPGM, [Operand::Imm(0)])));
    code
}

fn empty_export(target: i64) -> Inst {
    let unused = PhysReg::vgpr(0).map(|reg| Operand::Reg(RegOperand::new(reg, RegFlags::UNDEF)));
    let (valid_mask, compressed, channels) = (Operand::Imm(1), Operand::Imm(0), Operand::Imm(0));
    let sources = unused.into_iter().cycle().take(4);
    Inst::new(op::EXP_DONE, [Operand::Imm(target)].into_iter().chain(sources).chain([valid_mask, compressed, channels]))
}
