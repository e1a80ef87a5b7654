//! `si-optimize-exec-masking-pre-ra`: four clean-ups around lane masks, before register allocation.
//!
//! The pass first computes live intervals, which changes liveness flags. Then, for each block in layout order (in
//! parentheses, the part of LLVM's `SIOptimizeExecMaskingPreRA.cpp`):
//!
//! 1. [`else_branch`] (`optimizeElseBranch`): the `S_AND` with `$exec` in an else block goes, if `$exec` is unchanged.
//! 2. [`vcnd_vcmp`] (`optimizeVcndVcmpPair`): a branch mask negated by `V_CNDMASK` and `V_CMP` becomes `S_ANDN2`.
//! 3. [`program_end`] (in `run`): in a block without successors, what has no effect before `S_ENDPGM` goes, up through
//!    the blocks that lead nowhere else.
//! 4. [`exec_copy`] (in `run`): in any other block, a late copy of `$exec` with a single reader is folded into it.
//!
//! Last, [`intervals`] (`LiveIntervals`, `RecalcRegs`) updates the flags of the registers that lost a reader. Each step
//! also logs why it did not apply to code that nearly matched.

mod else_branch;
mod exec_copy;
mod intervals;
mod program_end;
mod scalar_negation;
mod vcnd_vcmp;

pub use else_branch::{ElseBlock, ElseObstacle};
pub use exec_copy::{CopyObstacle, SCAN_LIMIT};
pub use program_end::{EndObstacle, Stop};
pub use scalar_negation::ScalarNegation;
pub use vcnd_vcmp::{Negation, NegationObstacle};

use super::Context;
use crate::analysis::liveness::{self, Renamed};
use crate::analysis::{Budget, Cfg};
use crate::ir::{BlockId, Diagnostic, Editor, Function, Inst, InstId, Span};
use crate::target::{Prop, Subtarget};
use intervals::LiveIntervals;

#[derive(Clone, Debug)]
pub enum Reason {
    Renamed(Renamed),
    /// Removed: the wave reaches `end` before anything can observe it. `stop` is where the sweep of its block ended.
    Unobserved {
        end: InstId,
        stop: Option<Stop>,
    },
    /// The sweep up from `end` went no further. Noted on the obstacle and on `end`.
    Stopped {
        end: InstId,
        stop: Stop,
    },
    /// On the `S_AND` that is rewritten, and on the compare and the select if they are removed.
    Negated(Negation),
    /// The compare or the select outlives the fold.
    StillRead {
        negation: Negation,
        reader: Option<InstId>,
    },
    NotNegated(Negation, NegationObstacle),
    ScalarNegation(ScalarNegation),
    ElseFolded(ElseBlock),
    ElseKept(ElseBlock, ElseObstacle),
    /// On the copy, and on each instruction that named its result.
    CopyFolded {
        copy: InstId,
        reader: InstId,
    },
    CopyKept(CopyObstacle),
}

struct OptimizeExecMasking<'a, 'f> {
    editor: &'a mut Editor<'f, Reason>,
    subtarget: &'a Subtarget,

    cfg: &'a Cfg,
    intervals: LiveIntervals<'a>,
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let subtarget = context.subtarget;
    let cfg = Cfg::new(editor);
    let budget = Budget::new(editor, subtarget, context.ir);
    let mentions = liveness::refresh_flags(editor, &cfg, &budget, Reason::Renamed);
    if context.skips_optimization(editor) {
        let message = "the function is `optnone`, so si-optimize-exec-masking-pre-ra only updates liveness flags";
        return editor.report(Diagnostic::note(Span::line(editor.line), message));
    }

    let intervals = LiveIntervals::new(editor, mentions, &cfg, &budget);

    let mut pass = OptimizeExecMasking { editor, subtarget, cfg: &cfg, intervals };
    for block in pass.editor.blocks() {
        pass.optimize_else_branch(block);
        pass.optimize_vcnd_vcmp_pair(block);
        scalar_negation::note(pass.editor, block);
        if pass.editor[block].successors.is_empty() {
            pass.sweep_program_end(block);
        }
        pass.fold_exec_copy(block);
    }
    pass.intervals.finish(pass.editor);
}

/// The earliest of a block's terminators that `wanted` accepts.
fn find_terminator(function: &Function, block: BlockId, wanted: impl Fn(&Inst) -> bool) -> Option<InstId> {
    let ends_block = |&id: &InstId| function[id].is_debug() || function.bundle_has(id, Prop::TERMINATOR);
    function.heads_rev(block).take_while(ends_block).filter(|&id| wanted(&function[id])).last()
}
