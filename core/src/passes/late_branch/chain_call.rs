//! A chain call is a tail call that also gives `$exec` a value.
//!
//! With dynamic VGPRs it first asks for the callee's registers. If the hardware refuses, it goes to a fallback, with
//! the fallback's mask.

use super::{ChainStep, Reason};
use crate::ir::{Editor, Inst, InstId, Operand, Position};
use crate::target::{Role, Subtarget, op};

pub(super) fn expand(editor: &mut Editor<Reason>, subtarget: &Subtarget, call: InstId) {
    let inst = &editor[call];
    let (Some(setup), Some(first_extra)) = (setup(inst, subtarget), inst.position(Role::Exec)) else {
        return editor.warn(call, "this chain call lacks an operand, so it is left as it is");
    };
    let extras = first_extra..inst.opcode.operands().len().min(inst.operands.len());
    for (step, new) in setup {
        let new = new.derived_from(call, &editor[call]);
        editor.insert(Position::Before(call), new, || Reason::ChainCall { call, step });
    }
    let to_tail_call = |inst: &mut Inst| {
        inst.operands.drain(extras);
        inst.set_opcode(op::SI_TCRETURN_CHAIN);
    };
    editor.rewrite(call, to_tail_call, || Reason::ChainCall { call, step: ChainStep::Jump });
}

fn setup(call: &Inst, subtarget: &Subtarget) -> Option<Vec<(ChainStep, Inst)>> {
    // One register may serve twice, so no `killed` is carried over.
    let source = |role| call.operand(role).map(|it| it.reg().map_or_else(|| it.clone(), |reg| Operand::read(reg.reg)));
    let (ops, exec) = (subtarget.lane_mask_ops(), Operand::def(subtarget.exec()));
    if call.opcode.operand_index(Role::NumVgprs).is_none() {
        return Some(vec![(ChainStep::SetExec, Inst::new(ops.mov, [exec, source(Role::Exec)?]))]);
    }
    let callees = [Operand::def(call.reg(Role::Src0)?.reg), source(Role::Src0)?, source(Role::FallbackCallee)?];
    Some(vec![
        (ChainStep::AllocateVgprs, Inst::new(op::S_ALLOC_VGPR, [source(Role::NumVgprs)?])),
        (ChainStep::SelectCallee, Inst::new(op::S_CSELECT_B64, callees)),
        (ChainStep::SelectExec, Inst::new(ops.cselect, [exec, source(Role::Exec)?, source(Role::FallbackExec)?])),
    ])
}
