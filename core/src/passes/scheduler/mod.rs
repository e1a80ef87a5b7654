//! `machine-scheduler`: reorders instructions to hide latency, without using so many registers that fewer waves fit.
//!
//! It is derived from LLVM's `MachineScheduler.cpp`, `ScheduleDAGInstrs.cpp` and `GCNSchedStrategy.cpp`. The aim is
//! llc's very order, so ties are broken as LLVM breaks them, and its estimates err where LLVM's do.
//!
//! | Module | Job | In LLVM |
//! |---|---|---|
//! | `region` | Cuts blocks into regions, at calls and the like | `getSchedRegions`, `LiveIntervals` |
//! | `dag` | Builds and mutates a region's dependence graph | `ScheduleDAGInstrs`, `ScheduleDAGMutation` |
//! | `list` | Fills the region from both ends with the best ready instruction | `SchedBoundary`, `GCNSchedStrategy` |
//! | `order`, `flags` | Moves each pick, its debug values and its flags | `placeDebugValues`, `handleMove` |
//! | `stages` | Keeps or reverts an order, and retries where pressure is high | `GCNSchedStage`, `GCNRegPressure` |
//! | `remat` | Moves cheap definitions to their users | `PreRARematStage` |
//! | `post_ra` | The second entry point, `postmisched` | `PostGenericScheduler` |

mod dag;
mod flags;
mod function_info;
mod list;
mod node;
mod order;
pub mod post_ra;
mod pressure;
mod reason;
mod region;
mod remat;
mod report;
mod stages;
mod steering;

#[cfg(test)]
mod tests;

pub use dag::SchedGroupMask;
pub use pressure::RegKind;
pub use reason::*;
pub use region::boundary;
pub use steering::{Group, Steering};

use super::Context;
use crate::analysis::Cfg;
use crate::analysis::liveness::{drop_kills, refresh_flags};
use crate::ir::{Diagnostic, Editor, Span};
use function_info::{FunctionInfo, STRATEGY};
use stages::Scheduler;

const LOST_ORDER: &str = "llc moves this above a memory access or barrier that it depends on, having lost their order \
                          across the exports between them; mirx does the same, so the result may be wrong";

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    if editor.block_count() == 0 {
        return;
    }
    let info = FunctionInfo::new(editor, context);
    let cfg = Cfg::new(editor);
    let mentions = refresh_flags(editor, &cfg, &info.budget, Reason::Renamed);
    if context.skips_optimization(editor) {
        return;
    }

    if let Some(name) = context.attribute(editor, STRATEGY).filter(|name| name.starts_with("iterative-")) {
        let message =
            format!("the strategy `{name}` is not modelled; the default one was used, so llc's order may differ");
        editor.report(Diagnostic::warning(Span::line(editor.line), message));
    }
    warn_of_directives(editor, false);

    let regions = region::regions(editor, &cfg, &mentions, &info.budget);
    drop(mentions);
    let before = editor.explains().then(|| report::usages(&regions, &info));
    let mut scheduler = Scheduler::new(editor, &info, regions);
    scheduler.run();
    let Scheduler { regions, states, target_occupancy, known_units: known, .. } = scheduler;
    if let Some(before) = before {
        let profiles = report::profiles(before, &regions, &info, target_occupancy);
        for (region, state) in regions.iter().zip(states) {
            state.history.write_notes(editor, region, &profiles[region.block.index()]);
        }
    }
    drop_kills(editor, |reg| {
        reg.phys().is_some_and(|reg| !info.budget.reserves(reg) && reg.units().any(|unit| known[usize::from(unit)]))
    });
}

fn warn_of_directives(editor: &mut Editor<Reason>, is_allocated: bool) {
    let caveats = editor.all_insts().filter_map(|id| Some((id, dag::caveat(&editor[id], is_allocated)?)));
    for (id, caveat) in caveats.collect::<Vec<_>>() {
        editor.warn(id, caveat);
    }
}
