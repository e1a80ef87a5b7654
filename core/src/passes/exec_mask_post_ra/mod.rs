//! `si-optimize-exec-masking`: fuses the code that masks lanes, once registers are allocated.
//!
//! Control flow is lowered to separate copies and logical operations, so that spills can go between them, and those
//! that write `$exec` are terminators, so that spills stay above them. Neither is needed any longer. In each block:
//!
//! 1. `terminators`: the `_term` pseudos become plain instructions.
//! 2. `save_exec`: a copy of `$exec`, an operation on it and a copy back become one `S_*_SAVEEXEC`.
//!
//! Then the last write of `$exec` in each block, if it is near the end, may be fused further:
//!
//! 3. `else_mask`: `S_OR_SAVEEXEC` and `S_XOR` become `S_ANDN2_SAVEEXEC`.
//! 4. `cmpx`: from gfx10.3 on, a compare and `S_AND_SAVEEXEC` become a move and `V_CMPX`.
//!
//! Each step also logs its near misses. In LLVM's `SIOptimizeExecMasking.cpp` they are `fixTerminators`,
//! `optimizeExecSequence`, `optimizeOrSaveexecXorSequences` and `optimizeVCMPSaveExecSequence`.

mod cmpx;
mod else_mask;
mod save_exec;
mod terminators;

pub use cmpx::{COMPARE_REACH, CmpxObstacle};
pub use save_exec::{COPY_FROM_EXEC_REACH, SaveExecObstacle, Sequence};
pub use terminators::is_due;

use super::Context;
use crate::ir::{BlockId, Editor, Function, InstId, Reg};
use crate::target::PhysReg;

/// How many instructions from a block's end are searched for its last write of `$exec`.
/// Debug instructions do not count.
pub const LAST_WRITE_REACH: usize = 10;

#[derive(Clone, Copy, Debug)]
pub enum Reason {
    NoLongerTerminator,
    /// On its instructions, and on those that now read `$exec` in place of the operation's result.
    SaveExec(Sequence),
    NoSaveExec(Sequence, SaveExecObstacle),
    /// On both instructions.
    ElseFused {
        or: InstId,
        xor: InstId,
    },
    /// `between` parts the two.
    ElseKept {
        or: InstId,
        xor: InstId,
        between: InstId,
    },
    /// On the compare, on the `S_AND_SAVEEXEC` that becomes a move, and on the `V_CMPX`.
    Cmpx {
        compare: InstId,
        save: InstId,
    },
    NoCmpx {
        compare: InstId,
        save: InstId,
        obstacle: CmpxObstacle,
    },
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    if context.skips_optimization(editor) {
        return;
    }
    let subtarget = context.subtarget;
    for block in editor.blocks() {
        let Some(start) = terminators::demote(editor, block) else { continue };
        if save_exec::fuse(editor, subtarget, block, start).is_break() {
            break;
        }
    }

    let mut compares = cmpx::Fusion::new(context);
    for block in editor.blocks() {
        let Some((write, is_near_end)) = last_write(editor, block, subtarget.exec()) else { continue };
        if is_near_end {
            else_mask::fuse(editor, subtarget, write);
        }
        compares.fuse(editor, block, write, is_near_end);
    }
    compares.clear_kills(editor);
}

fn last_write(function: &Function, block: BlockId, exec: PhysReg) -> Option<(InstId, bool)> {
    let mut code = function.heads_rev(block).filter(|&id| !function[id].is_debug()).zip(0..);
    code.find(|&(id, _)| function[id].modifies_reg(exec)).map(|(id, distance)| (id, distance < LAST_WRITE_REACH))
}

/// The successor that lists exactly this register as a live-in.
fn live_into(function: &Function, block: BlockId, reg: Reg) -> Option<BlockId> {
    function.successors(block).find(|&next| function[next].live_ins.iter().any(|live| Reg::Phys(live.reg) == reg))
}

/// The instructions strictly between two of one block, in order.
fn between(function: &Function, first: InstId, last: InstId) -> impl Iterator<Item = InstId> + Clone {
    function.heads_after(first).take_while(move |&id| id != last)
}
