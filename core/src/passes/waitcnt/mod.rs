//! `si-insert-waitcnts`: makes each instruction wait for the memory operations that it depends on.
//!
//! A memory instruction raises a counter when it issues and lowers it when it has finished; the hardware checks no
//! register. A wait stalls until a counter is at most N. Where a counter's operations finish in order, that proves all
//! but the N youngest to be done. Where they do not, only 0 proves anything.
//!
//! The pass walks through a block with [`brackets`], which give each operation on a counter a score, in issue order,
//! and keep for each register the score of the newest operation that involves it. For each instruction:
//!
//! 1. [`requirements`] finds what must have finished. A register's count is the number of younger operations.
//! 2. [`generator`] merges that with the waits already there, and [`placement`] makes the edits.
//! 3. [`update`] enters what the instruction itself sets in flight.
//!
//! What is in flight at the end of a block is merged into the [`state`] of each successor, which is visited again if
//! that calls for stricter waits. Blocks are swept in reverse post-order until nothing changes. Like llc, the pass
//! edits on every visit, and later visits take its earlier waits as given. So a wait can be stricter than the final
//! state needs, and a soft wait is deleted before any back edge has been followed.
//!
//! | In LLVM's `SIInsertWaitcnts.cpp` | Here |
//! |---|---|
//! | `InstCounterType`, `Waitcnt` | `target::Counter`, `target::Wait` |
//! | `WaitcntBrackets`, its `merge` and `determineWait` | [`brackets`], [`state`] and [`needs`] |
//! | `HardwareLimits`, `WaitEventMaskForInst` | [`model`], which holds all that differs between generations |
//! | `insertWaitcntInBlock` | [`block`] |
//! | `generateWaitcntInstBefore`, `insertForcedWaitAfter` | [`requirements`], [`lds_dma`], [`scalar_loads`] |
//! | `WaitcntGenerator` | [`generator`] decides, [`placement`] edits |
//! | `WaitEventType`, `updateEventWaitcntAfter`, `updateByEvent` | [`events`], [`update`] |
//! | `isPreheaderToFlush`, `shouldFlushVmCnt` | [`preheader`] |
//! | the rest of `run` | [`boundaries`] |

mod block;
mod boundaries;
mod brackets;
mod events;
mod generator;
mod history;
mod inst_ref;
mod lds_dma;
mod location;
mod model;
mod needs;
mod placement;
mod preheader;
mod reason;
pub mod recompute;
mod requirements;
mod scalar_loads;
mod state;
mod update;
mod vccz;
mod wait_opcode;

pub use events::WaitEvent;
pub use reason::{
    Backlog, Cause, Decision, Demand, Dependence, DependenceKind, Limit, Operation, Overlap, Reason, Release, Rule,
};
pub use wait_opcode::WaitOpcode;

use super::Context;
use crate::analysis::{Cfg, Sweeps};
use crate::ir::{BlockId, Editor};
use crate::target::Feature;
use block::Visitor;
use brackets::WaitcntBrackets;
use location::Locations;
use model::Model;
use placement::Placer;
use preheader::Preheaders;
use state::PackedState;

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    if editor.block_count() == 0 {
        return;
    }
    let model = Model::new(editor, context);
    let locations = Locations::new(editor, &model);
    let cfg = Cfg::new(editor);
    let mut visitor = Visitor {
        brackets: WaitcntBrackets::new(&model, &locations, editor.explains()),
        placer: Placer::new(context.subtarget),
        scalar_loads: Default::default(),
        preheaders: Preheaders::new(&cfg),
        releases: Default::default(),
        phi_inputs: if editor.virts().is_empty() { Default::default() } else { block::phi_inputs(editor) },
    };
    let mut incoming: Vec<_> = editor.blocks().map(|_| None).collect();
    if !editor.is_entry_function() {
        boundaries::wait_on_entry(editor, &visitor.brackets, &mut visitor.placer);
        visitor.brackets.assume_unknown_stores();
        incoming[0] = Some(Box::new(visitor.brackets.leave(BlockId::ENTRY).pack()));
    }
    sweep(editor, &cfg, &mut visitor, incoming);

    if model.has(Feature::ScalarStores) {
        boundaries::flush_scalar_stores(editor);
    }
    if model.expert_mode {
        boundaries::switch_expert_mode(editor, &cfg);
    }
    visitor.releases.insert(editor, &model);
}

/// Visits blocks until their incoming states are stable. A block with no state has had nothing in flight on any edge.
fn sweep(editor: &mut Editor<Reason>, cfg: &Cfg, visitor: &mut Visitor, mut incoming: Vec<Option<Box<PackedState>>>) {
    let order = cfg.reverse_post_order();
    let mut sweeps = Sweeps::new(order.len());
    while let Some(rank) = sweeps.pop() {
        let block = order[rank];
        visitor.brackets.enter(incoming[block.index()].as_ref().map(|packed| packed.unpack()));
        visitor.visit(editor, block);
        let outgoing = visitor.brackets.leave(block);
        if outgoing.pending == 0 {
            continue;
        }
        for successor in editor.successors(block) {
            let known = &mut incoming[successor.index()];
            let mut merged = known.as_ref().map(|packed| packed.unpack());
            let changed = merged.as_mut().is_none_or(|state| state.merge(outgoing));
            *known = Some(Box::new(merged.as_ref().unwrap_or(outgoing).pack()));
            if changed && let Some(rank) = cfg.rank(successor) {
                sweeps.revisit(rank);
            }
        }
    }
}
