//! Notes a near miss: a uniform condition that is negated by way of an SGPR, for which LLVM has no fold.
//!
//! ```text
//! %select = S_CSELECT_B32 1, 0, implicit $scc
//! S_CMP_LG_U32 %select, 1
//! S_CBRANCH_SCC0 or S_CBRANCH_SCC1
//! ```

use super::Reason;
use crate::ir::{BlockId, Editor, Function, InstId, Reg};
use crate::target::{PhysReg, Role, op};

#[derive(Clone, Copy, Debug)]
pub struct ScalarNegation {
    pub select: InstId,
    pub compare: InstId,
    pub branch: InstId,
}

pub(super) fn note(editor: &mut Editor<Reason>, block: BlockId) {
    if !editor.explains() {
        return;
    }
    let Some(chain) = find(editor, block) else { return };
    for id in [chain.select, chain.compare, chain.branch] {
        editor.note(id, || Reason::ScalarNegation(chain));
    }
}

fn find(function: &Function, block: BlockId) -> Option<ScalarNegation> {
    let writer = |reg: Reg, reader| function.heads_before(reader).find(|&id| function[id].modifies_reg(reg));
    let branch = function.first_terminator(block)?;
    if !matches!(function[branch].opcode, op::S_CBRANCH_SCC0 | op::S_CBRANCH_SCC1) {
        return None;
    }
    let compare = writer(PhysReg::SCC.into(), branch)?;
    let select = writer(function[compare].reg(Role::Src0)?.reg, compare)?;
    let sources = |id: InstId| (function[id].opcode, function[id].imm(Role::Src0), function[id].imm(Role::Src1));
    let negates = matches!(sources(compare), (op::S_CMP_LG_U32, _, Some(1)) | (op::S_CMP_EQ_U32, _, Some(0)));
    (negates && sources(select) == (op::S_CSELECT_B32, Some(1), Some(0))).then_some(ScalarNegation {
        select,
        compare,
        branch,
    })
}
