//! `si-pre-emit-peephole`: four unrelated clean-ups just before hazards are resolved.
//!
//! The blocks are renumbered. Then, for each block in layout order:
//!
//! 1. `vcc_branch`: a branch on `$vcc` is simplified if `$vcc` is `$exec` and a constant, or a compare's result.
//! 2. `execz_branch`: an `S_CBRANCH_EXECZ` goes if the code that it skips is cheap, and harmless with no lane on.
//! 3. `index_mode`: two like regions of VGPR index mode that lie close together become one.
//! 4. `unpack`: packed arithmetic in the shadow of an MFMA is split, since only unpacked arithmetic issues there.
//!
//! Each also logs what kept it from an edit. In LLVM's `SIPreEmitPeephole.cpp` they are `optimizeVccBranch`,
//! `removeExeczBranch`, `optimizeSetGPR` and `collectUnpackingCandidates`.

mod execz_branch;
mod index_mode;
mod unpack;
mod vcc_branch;

pub use execz_branch::{Cost, Effect, ExeczObstacle};
pub use index_mode::{INDEX_MODE_REACH, IndexObstacle};
pub use unpack::{Shadow, UnpackObstacle};
pub use vcc_branch::{Outcome, VCC_REACH, VccFold, VccObstacle};

use super::Context;
use crate::ir::{Editor, InstId};
use crate::target::{Feature, Model, op};

#[derive(Clone, Copy, Debug)]
pub enum Reason {
    /// `$exec` became the first source of the `S_AND`.
    Commuted,
    /// The `S_AND` with `$exec` is removed: the compare's result has no bit for a lane that is off.
    AndAfterCompare {
        compare: InstId,
    },
    /// On the branch, the `S_AND`, the move of the constant and the branches that can no longer be reached.
    VccFolded(VccFold),
    /// On the branch and on the `S_AND`.
    VccKept {
        and: InstId,
        obstacle: VccObstacle,
    },
    ExeczRemoved(Cost),
    /// On the branch, and on the instruction that keeps it.
    ExeczKept {
        branch: InstId,
        obstacle: ExeczObstacle,
    },
    /// On the second `S_SET_GPR_IDX_ON` and on the `S_SET_GPR_IDX_OFF`s before it.
    IndexModeMerged {
        first: InstId,
        second: InstId,
    },
    IndexModeKept {
        first: InstId,
        obstacle: IndexObstacle,
    },
    /// On the packed instruction and on its two halves.
    Unpacked {
        packed: InstId,
        shadow: Shadow,
    },
    KeptPacked {
        mfma: InstId,
        obstacle: UnpackObstacle,
    },
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let subtarget = context.subtarget;
    let model = Model::of(subtarget.gpu());
    editor.renumber_blocks();
    for block in editor.blocks() {
        if let Some(branch) = editor.first_terminator(block) {
            match editor[branch].opcode {
                op::S_CBRANCH_VCCZ | op::S_CBRANCH_VCCNZ => vcc_branch::simplify(editor, subtarget, block, branch),
                op::S_CBRANCH_EXECZ => execz_branch::remove(editor, model, block, branch),
                _ => {}
            }
        }
        if subtarget.has(Feature::VgprIndexMode) {
            index_mode::merge(editor, block);
        }
    }
    if subtarget.has(Feature::Gfx940Insts) {
        editor.blocks().for_each(|block| unpack::unpack(editor, model, block));
    }
}
