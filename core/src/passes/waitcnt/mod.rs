//! `si-insert-waitcnts`: makes each instruction wait for the memory operations that it depends on.
//!
//! A memory instruction raises a counter when it issues and lowers it when it has finished; the hardware checks no
//! register. A wait stalls until a counter is at most N. Where a counter's operations finish in order, that proves all
//! but the N youngest to be done. Where they do not, only 0 proves anything.
//!
//! The pass walks through a block with a [`scoreboard`] that numbers the operations on each counter and remembers the
//! newest that involves each register. For each instruction:
//!
//! 1. [`requirements`] finds what must have finished. A register's count is the number of operations younger than its own.
//! 2. [`plan`] merges that with the waits already there, and [`placement`] makes the edits.
//! 3. [`events`] enters what the instruction itself sets in flight.
//!
//! What is in flight at the end of a block is joined into the [`state`] of each successor, which is visited again if
//! that calls for stricter waits. Blocks are swept in reverse post-order until nothing changes. Like llc, the pass edits
//! on every visit, and later visits take its earlier waits as given. So a wait can be stricter than the final state
//! needs, and a soft wait is deleted before any back edge could speak for it.
//!
//! [`model`] holds all that differs between generations.

mod boundaries;
mod events;
mod form;
mod history;
mod lds;
mod location;
mod model;
mod needs;
mod placement;
mod plan;
mod preheader;
mod reason;
pub mod recompute;
mod requirements;
mod scalar_loads;
mod scoreboard;
mod site;
mod state;
mod vccz;
mod visit;

pub use events::Event;
pub use form::Form;
pub use reason::{
    Backlog, Cause, Decision, Demand, Dependence, Hazard, Limit, Operation, Overlap, Reason, Release, Rule,
};

use super::Context;
use crate::analysis::{Cfg, Sweeps};
use crate::ir::{BlockId, Diagnostic, Editor, Span};
use crate::target::Feature;
use location::Locations;
use model::Model;
use preheader::Preheaders;
use scoreboard::Scoreboard;
use site::Site;
use state::State;
use visit::Visitor;

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    if editor.block_count() == 0 {
        return;
    }
    label(editor, context);
    let model = Model::new(editor, context);
    let locations = Locations::new(editor, &model);
    let cfg = Cfg::new(editor);
    let mut visitor = Visitor {
        board: Scoreboard::new(&model, &locations, editor.explains()),
        placer: Default::default(),
        scalar_loads: Default::default(),
        preheaders: Preheaders::new(&cfg),
        releases: Default::default(),
        phi_inputs: if editor.virts.is_empty() { Default::default() } else { visit::phi_inputs(editor) },
    };
    let mut incoming = vec![None; editor.block_count()];
    if !editor.is_entry_function() {
        boundaries::wait_on_entry(editor, &visitor.board, &mut visitor.placer);
        visitor.board.assume_unknown_stores();
        incoming[0] = Some(visitor.board.leave(BlockId::ENTRY).clone());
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

/// Says where the result is not what `llc -run-pass` would give.
fn label(editor: &mut Editor<Reason>, context: &Context) {
    let first = |applies: bool, test: &dyn Fn(Site) -> bool| {
        let found = editor.all_insts().take_while(|_| applies).find(|&id| test(Site::new(editor, id)));
        found.map(|id| Span::line(editor[id].line))
    };
    let is_virtual = |site: Site| !site.is_debug() && site.regs().any(|operand| operand.reg.virt().is_some());
    let virtual_register = first(!editor.virts.is_empty(), &is_virtual);
    let lds_load = first(context.alias_info, &|site| site.opcode.may_write_lds_through_dma());
    if let Some(span) = virtual_register.clone().filter(|_| !context.preview_virtual) {
        let message = "the wait pass ignores virtual registers, since llc runs it after register allocation; \
                       use --preview-virtual to see the waits that they would need";
        editor.report(Diagnostic::warning(span, message));
    }
    // An explained result bears these labels in its heading.
    if editor.explains() {
        return;
    }
    if let Some(span) = virtual_register.filter(|_| context.preview_virtual) {
        let message = "these waits are a preview: llc places waits after register allocation, which may call for more";
        editor.report(Diagnostic::note(span, message));
    }
    if let Some(span) = lds_load {
        let message = "loads into LDS are told apart by alias information, which llc's -run-pass does not have";
        editor.report(Diagnostic::note(span, message));
    }
}

/// Visits blocks until their incoming states are stable. A block with no state has had nothing in flight on any edge.
fn sweep(editor: &mut Editor<Reason>, cfg: &Cfg, visitor: &mut Visitor, mut incoming: Vec<Option<State>>) {
    let order = cfg.reverse_post_order();
    let mut sweeps = Sweeps::new(order.len());
    while let Some(rank) = sweeps.pop() {
        let block = order[rank];
        visitor.board.enter(incoming[block.index()].as_ref());
        visitor.visit(editor, block);
        let outgoing = visitor.board.leave(block);
        for successor in editor.successors(block).filter(|_| outgoing.pending != 0) {
            let changed = match &mut incoming[successor.index()] {
                Some(state) => state.join(outgoing),
                none => none.replace(outgoing.clone()).is_none(),
            };
            if let Some(rank) = cfg.rank(successor).filter(|_| changed) {
                sweeps.revisit(rank);
            }
        }
    }
}
