//! `post-RA-hazard-rec`: keeps apart the instructions that the hardware does not. In LLVM it is
//! `GCNHazardRecognizer.cpp`, driven by `PostRAHazardRecognizer.cpp`.
//!
//! The hazards are the rows of [`crate::hazards`]. Instructions are taken once, in layout order, each as a consumer:
//!
//! 1. For each row that `s_nop` mends, the paths that lead here are searched for the nearest producer. The row that
//!    lacks most wait states decides.
//! 2. Each other row is searched for in turn, and its remedy is inserted at once, so the next row sees it.
//! 3. The wait states of step 1 are inserted. The remedies of step 2 do not count towards them.
//!
//! A block that comes later in the layout is seen as it was, without the nops that it will get.
//!
//! | Here | In LLVM |
//! |---|---|
//! | `Pass::visit` | `PreEmitNoops`, `processBundle`, `runOnInstruction` |
//! | `paths.rs` | the walk over predecessors of `getWaitStatesSince` and `hasHazard` |
//! | `nearby.rs` | nothing: it spares the walks that cannot find a producer |
//! | `reaching.rs` | the conditions of the `fix` functions that count no wait states |
//! | `remedies.rs` | `fixHazards` |
//! | `shift.rs` | `fixShift64HighRegBug` |
//! | `priority.rs` | `fixRequiredExportPriority` |

mod nearby;
mod paths;
mod priority;
mod reaching;
mod remedies;
mod shift;

use rustc_hash::FxHashMap;

use super::Context;
use crate::hazards::class::{LDS_ACCESS, VMEM};
use crate::hazards::{Class, Conflict, Recognizer, longest_nop};
use crate::ir::{Editor, Inst, InstId, Operand, Position};
use crate::target::{PhysReg, Subtarget, op};
use paths::Paths;
use priority::Priority;
pub use priority::PriorityStep;
use reaching::Cleared;
pub use shift::ShiftStep;

/// In a bundle llc still uses the 3 bits that the immediate of `s_nop` once had.
const LONGEST_NOP_IN_BUNDLE: u32 = 8;

#[derive(Clone, Debug)]
pub enum Reason {
    Mends(Conflict),
    /// A direct load's `wait_vdst` was set. The conflict has no producer if none is near.
    WaitVdst {
        conflict: Conflict,
        transcendental: Option<InstId>,
    },
    /// A wait was removed, as this later one does its work.
    MergedInto(InstId),
    /// An offset from `s_getpc_b64` grew by the size of this wait.
    MovedBy(InstId),
    Shift {
        conflict: Conflict,
        step: ShiftStep,
    },
    Priority {
        conflict: Conflict,
        step: PriorityStep,
    },
}

struct Pass<'p, 'f> {
    editor: &'p mut Editor<'f, Reason>,
    subtarget: &'p Subtarget,
    recognizer: Recognizer<'p>,
    paths: Paths,
    cleared: Cleared,
    priority: Option<Priority>,
    is_used: FxHashMap<PhysReg, bool>,
    /// llc skips the hazards between LDS and VMEM unless it sees one of each outside all bundles.
    sees_lds_and_vmem: bool,
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let first_virtual = editor.all_insts().find(|&id| editor[id].regs().any(|operand| operand.reg.virt().is_some()));
    if let Some(first) = first_virtual {
        editor.warn(first, "hazards through virtual registers are not looked for; run this pass after allocation");
    }
    let is_unbundled =
        |class: &Class| editor.all_insts().any(|id| !editor[id].in_bundle && class.has(&editor[id], context.subtarget));
    let mut pass = Pass {
        sees_lds_and_vmem: [LDS_ACCESS, VMEM].iter().all(is_unbundled),
        subtarget: context.subtarget,
        recognizer: Recognizer::new(editor, context.subtarget),
        paths: Paths::new(editor, editor.explains()),
        cleared: Cleared::default(),
        priority: Priority::new(editor, context),
        is_used: FxHashMap::default(),
        editor,
    };
    for block in pass.editor.blocks() {
        let mut next = pass.editor.first(block);
        // llc looks inside a bundle only if a `BUNDLE` heads it.
        let mut has_header = false;
        while let Some(id) = next {
            let inst = &pass.editor[id];
            if !inst.in_bundle {
                has_header = inst.opcode == op::BUNDLE;
            }
            if has_header || !inst.in_bundle {
                pass.visit(id);
            }
            next = pass.editor.next(id);
        }
    }
    if let Some(id) = pass.paths.first_cut_short() {
        let message =
            "this function has too many paths to search them all; from here on, distant hazards may be missed";
        editor.warn(id, message);
    }
}

impl Pass<'_, '_> {
    fn visit(&mut self, id: InstId) {
        let conflict = self.recognizer.wait_states(self.editor, id, &mut self.paths);
        self.mend_others(id);
        let nops = conflict.as_ref().map_or(0, Conflict::missing);
        if let Some(conflict) = conflict {
            self.insert_nops(&conflict);
        }
        match &self.editor[id] {
            inst if inst.in_bundle => self.recognizer.record_in_bundle(id, nops),
            inst => self.recognizer.record(id, inst, nops),
        }
    }

    fn insert_nops(&mut self, conflict: &Conflict) {
        let is_bundled = self.editor[conflict.consumer].in_bundle;
        let longest = if is_bundled { LONGEST_NOP_IN_BUNDLE } else { longest_nop(self.subtarget) };
        let mut missing = conflict.missing();
        while missing > 0 {
            let wait_states = missing.min(longest);
            self.insert_before(conflict, Inst::new(op::S_NOP, [Operand::Imm(i64::from(wait_states) - 1)]));
            missing -= wait_states;
        }
    }

    fn insert_before(&mut self, conflict: &Conflict, inst: Inst) -> InstId {
        self.insert(Position::Before(conflict.consumer), conflict.consumer, inst, || Reason::Mends(conflict.clone()))
    }

    fn insert(&mut self, at: Position, origin: InstId, inst: Inst, reason: impl FnOnce() -> Reason) -> InstId {
        let inst = inst.derived_from(origin, &self.editor[origin]);
        self.editor.insert(at, inst, reason)
    }
}
