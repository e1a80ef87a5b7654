//! `postmisched`: reorders instructions once more, now that they have their registers, to hide latency and hazards.
//!
//! It is derived from LLVM's `PostGenericScheduler` and `GCNPostScheduleDAGMILive`, and shares its regions, its graph
//! and its `SchedBoundary` with the scheduler before allocation. There is no pressure to weigh, and so one attempt.
//!
//! | Module | Job | In LLVM |
//! |---|---|---|
//! | `dag::dual_issue` | Pairs what can issue together | `VOPDPairingMutation` |
//! | `list::top_down` | Fills a region from the top with the best ready instruction | `PostGenericScheduler` |
//! | `crate::hazards` | Holds back what would need an `S_NOP` after an earlier pick | `GCNHazardRecognizer` |
//! | `kills` | Marks the last reads anew | `fixupKills` |

mod kills;

use super::dag::{Phase, ScheduleDag, overrides_clusters};
use super::function_info::FunctionInfo;
use super::list::top_down;
use super::reason::Reason;
use super::region::{self, Region};
use super::{LOST_ORDER, order, report, warn_of_directives};
use crate::hazards::Recognizer;
use crate::ir::{Diagnostic, Editor, Function, Span};
use crate::passes::Context;
use crate::progress::{Milestone, Nth};
use crate::target::Model;
use kills::Kills;

/// The function attribute that chooses the end from which regions are filled.
const DIRECTION: &str = "amdgpu-post-ra-direction";

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    // A GPU's machine model switches this pass on, and the `generic` ones have none.
    if Model::of(context.subtarget.gpu()).is_none() || context.skips_optimization(editor) {
        return;
    }
    if let Some(direction @ ("bottomup" | "bidirectional")) = context.attribute(editor, DIRECTION) {
        let message =
            format!("the direction `{direction}` is not modelled; `topdown` was used, so llc's order may differ");
        editor.report(Diagnostic::warning(Span::line(editor.line), message));
    }
    warn_of_directives(editor, true);

    let info = FunctionInfo::new(editor, context);
    let hazards = Recognizer::new(editor, context.subtarget);
    let mut kills = Kills::new(editor, &info);
    // LLVM drops its other mutations at the first region that has a group barrier or an `IGLP_OPT`, and takes them
    // back only at the end of the function.
    let mut clustered = true;
    for block in editor.blocks() {
        editor.monitor.reach(Milestone::Region(Nth::new(block.index(), editor.block_count())));
        for region in region::split(editor, block).iter().rev().filter(|region| region.items.len() > 1) {
            clustered &= !region.items.iter().any(|item| overrides_clusters(&editor[item.id]));
            schedule_region(editor, &info, &hazards, region, clustered);
        }
        kills.update(editor, block);
    }
}

fn schedule_region(
    editor: &mut Editor<Reason>,
    info: &FunctionInfo,
    hazards: &Recognizer,
    region: &Region,
    clustered: bool,
) {
    let (function, explain): (&Function, _) = (editor, editor.explains());
    let dag = ScheduleDag::new(function, info, region, Phase::PostRa, clustered);
    if let Some(error) = dag.refusal() {
        drop(dag);
        return editor.report(error);
    }
    let (mut order, issues) = top_down::schedule(&dag, region, info.model, hazards.clone(), explain);
    let items = order.items(function, region);
    let misordered = dag.first_misordered(&items);
    drop(dag);

    order::apply(editor, &region.items, &items);
    for (id, issue) in issues {
        editor.note(id, || Reason::Issued(Box::new(issue)));
    }
    report::note_unscheduled(editor, &items);
    region.scheduled().for_each(|item| kills::clear_stale(editor, item.id));
    if let Some(id) = misordered {
        editor.warn(id, LOST_ORDER);
    }
}
