//! `machine-scheduler`: reorders instructions to hide latency, without using so many registers that fewer waves fit.
//!
//! 1. Blocks are cut into regions at boundaries, such as calls and writes of `$exec` (`region`, `survey`).
//! 2. A region's dependences form a graph: through registers, through memory, and some that only steer (`graph`).
//! 3. A list scheduler fills the region from both ends. At each step it takes the best instruction that is ready, by
//!    register pressure first, then by stalls, clusters, the load on each unit and the critical path (`list`).
//! 4. Each debug value goes back behind the instruction that it followed (`lineup`).
//! 5. The true pressure of the new order decides whether it is kept, and later rounds try again where pressure limits
//!    the function's occupancy (`stages`, `sink`).
//!
//! The aim is llc's very order, so ties are broken as LLVM breaks them, and its estimates err where LLVM's do.

mod flags;
mod graph;
mod lineup;
mod list;
mod node;
mod pressure;
mod reason;
mod region;
mod report;
mod setting;
mod sink;
mod stages;
mod survey;
#[cfg(test)]
mod tests;

pub use pressure::File;
pub use reason::*;
pub use region::boundary;

use super::Context;
use crate::analysis::Cfg;
use crate::analysis::liveness::{drop_kills, refresh_flags};
use crate::ir::{Diagnostic, Editor, Span};
use setting::{STRATEGY, Setting};
use stages::Scheduler;

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let definition = context.ir.function(&editor.name);
    if editor.block_count() == 0 {
        return;
    }
    let setting = Setting::new(editor, context);
    let cfg = Cfg::new(editor);
    let mentions = refresh_flags(editor, &cfg, &setting.budget, Reason::Renamed);
    if definition.is_some_and(|definition| definition.has_keyword("optnone")) {
        return;
    }

    if let Some(name) =
        definition.and_then(|definition| definition.attribute(STRATEGY)).filter(|name| name.starts_with("iterative-"))
    {
        let message =
            format!("the strategy `{name}` is not modelled; the default one was used, so llc's order may differ");
        editor.report(Diagnostic::warning(Span::line(editor.line), message));
    }
    for id in editor.all_insts().filter(|&id| !graph::is_modelled(&editor[id])).collect::<Vec<_>>() {
        editor.warn(id, "only `IGLP_OPT` 0 and 3 are modelled; this one is ignored, so llc's order may differ");
    }

    let regions = survey::regions(editor, &cfg, &mentions, &setting.budget);
    let before = editor.explains().then(|| report::demands(&regions, &setting));
    let mut scheduler = Scheduler::new(editor, &setting, regions);
    scheduler.run();
    if let Some(before) = before {
        scheduler.write_notes(before);
    }
    let known = scheduler.known_units;
    drop_kills(editor, |reg| {
        reg.phys().is_some_and(|reg| !setting.budget.reserves(reg) && reg.units().any(|unit| known[usize::from(unit)]))
    });
}
