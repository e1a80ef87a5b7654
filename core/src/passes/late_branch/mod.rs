//! `si-late-branch-lowering`: turns the last control-flow pseudos into branches.
//!
//! 1. An `S_BRANCH` to the next block goes, and a chain call becomes a write of `$exec` and a tail call (`chain_call`).
//! 2. Each `SI_EARLY_TERMINATE_SCC0` becomes a branch to one new block that ends the wave (`early_exit`). If code
//!    follows it, its block is split there, and `live_ins` lists what the second half needs.
//! 3. A shader's epilog is appended to its code, so an `SI_RETURN_TO_EPILOG` that is not last jumps to a new, empty
//!    last block.
//!
//! LLVM's is `SILateBranchLowering.cpp`: `expandChainCall`, `earlyTerm` and `generateEndPgm`.

mod chain_call;
mod early_exit;
mod live_ins;

use super::Context;
use crate::ir::{BlockId, Editor, InstId, Operand};
use crate::target::op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A branch to the next block is removed.
    FallsThrough,
    /// On the call and on what is inserted before it.
    ChainCall { call: InstId, step: ChainStep },
    /// The pseudo became a branch to the block that `end` ends.
    EarlyExit { end: InstId, splits: bool },
    /// A geometry shader does not end early, so the pseudo is removed.
    NoEarlyExit,
    /// An instruction of the block that ends the wave, which `first` and any later pseudos lead to.
    ExitBlock { first: InstId, step: ExitStep },
    /// The return became a jump to the end of the function.
    JumpsToEpilog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChainStep {
    SetExec,
    AllocateVgprs,
    SelectCallee,
    SelectExec,
    Jump,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStep {
    ClearExec,
    /// `is_declared`: the shader is set up to export. If not, the GPU demands an export all the same.
    Export {
        is_declared: bool,
    },
    End,
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let (mut early_exits, mut returns) = (Vec::new(), Vec::new());
    for block in editor.blocks() {
        for id in editor.heads(block).collect::<Vec<_>>() {
            match editor[id].opcode {
                op::S_BRANCH => remove_fallthrough(editor, block, id),
                op::SI_CS_CHAIN_TC_W32
                | op::SI_CS_CHAIN_TC_W64
                | op::SI_CS_CHAIN_TC_W32_DVGPR
                | op::SI_CS_CHAIN_TC_W64_DVGPR => chain_call::expand(editor, context.subtarget, id),
                op::SI_EARLY_TERMINATE_SCC0 => early_exits.push(id),
                op::SI_RETURN_TO_EPILOG => returns.push(id),
                _ => {}
            }
        }
    }
    early_exit::lower(editor, context, &early_exits);
    lower_returns(editor, &returns);
}

fn remove_fallthrough(editor: &mut Editor<Reason>, block: BlockId, branch: InstId) {
    let target = editor[branch].operands.first().and_then(Operand::block);
    if target.is_some() && target == editor.next_block(block) {
        editor.remove(branch, || Reason::FallsThrough);
    }
}

fn lower_returns(editor: &mut Editor<Reason>, returns: &[InstId]) {
    let very_last = editor.blocks().next_back().and_then(|block| editor.last(block));
    let Some(&first) = returns.first() else { return };
    if Some(first) == very_last {
        return;
    }
    let end = editor.append_block(first);
    for &id in returns {
        let Some(block) = editor.block_of(id) else { continue };
        editor.rewrite(id, |inst| inst.rebuild(op::S_BRANCH, [Operand::Block(end)]), || Reason::JumpsToEpilog);
        editor.add_successor(block, end, id);
    }
}
