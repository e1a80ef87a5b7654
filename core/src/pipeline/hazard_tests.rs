//! The hazard table against `tests/files/hazards`, whose CHECK lines show that llc makes the same edits.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::explain::{Doc, backquoted};
use crate::hazards::{self, Case, Conflict, Distance, Hazard, Recognizer};
use crate::ir::{Function, InstId, Log};
use crate::passes::{Context, hazard_rec, sgpr_hazards};
use crate::pipeline::{Options, Stage, Surroundings, run_function};
use crate::records::{Change, Part};
use crate::syntax;
use crate::syntax::mir::Printer;

/// Runs each function of a file as its RUN line says, and shows each stage with the function before it.
fn for_each_stage_of(text: &str, mut check: impl FnMut(&Function, &Stage, Context)) {
    let command = text.lines().find_map(|line| line.strip_prefix("# RUN: llc ")).unwrap();
    let flags: Vec<_> = command.split(' ').take_while(|&word| word != "%s").collect();
    let (options, _) = Options::parse(&flags).unwrap();
    let source = syntax::read(text);
    assert!(!source.functions.is_empty());
    for function in &source.functions {
        let run = run_function(&source, function, &options).unwrap();
        for (index, stage) in run.stages.iter().enumerate() {
            check(run.before(index), stage, run.target.context(&source, &options));
        }
    }
}

fn for_each_stage(mut check: impl FnMut(&Function, &Stage, Context)) {
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/hazards")).unwrap() {
        for_each_stage_of(&fs::read_to_string(file.unwrap().path()).unwrap(), &mut check);
    }
}

fn edits<R: 'static>(stage: &Stage) -> impl Iterator<Item = &R> {
    let log = stage.log.entries().downcast_ref::<Log<R>>().into_iter().flatten();
    log.map(|entry| &entry.reason)
}

fn conflict_of(reason: &hazard_rec::Reason) -> Option<&Conflict> {
    use hazard_rec::Reason::{Mends, MergedInto, MovedBy, Priority, Shift, WaitVdst};
    match reason {
        Mends(conflict) | WaitVdst { conflict, .. } | Shift { conflict, .. } | Priority { conflict, .. } => {
            Some(conflict)
        }
        MergedInto(_) | MovedBy(_) => None,
    }
}

fn label(hazard: &Hazard, case: Option<&Case>) -> String {
    let case = case
        .map(|case| format!(" on {}: {}, {}, {:?}", case.gpus.name, case.producer.name, case.consumer.name, case.when));
    format!("{}{}", hazard.name, case.unwrap_or_default())
}

fn explanation(before: &Function, stage: &Stage, context: Context, id: InstId, change: Change) -> Doc {
    let (after, mut doc) = (&stage.function, Doc::default());
    let printer = &Printer::new(after, context.subtarget);
    stage.log.explain(&mut doc, Surroundings { before, after, context, printer }, id, change);
    doc
}

#[test]
fn every_row_and_case_fires() {
    let mut silent = BTreeSet::new();
    for hazard in hazards::all() {
        match hazard.distance {
            Distance::ByCase(cases) => {
                silent.extend(cases.iter().filter(|case| case.reach() > 0).map(|case| label(hazard, Some(case))))
            }
            _ => assert!(silent.insert(label(hazard, None)), "two rows are called {}", hazard.name),
        }
    }
    for_each_stage(|_, stage, _| {
        for conflict in edits(stage).filter_map(conflict_of) {
            silent.remove(&label(conflict.hazard, conflict.case));
        }
        for reason in edits(stage) {
            let sgpr_hazards::Reason::Waits { causes, .. } = reason else { continue };
            silent.retain(|name| causes.iter().all(|cause| cause.hazard().name != name));
        }
    });
    assert!(silent.is_empty(), "{silent:#?}");
}

#[test]
fn every_row_is_in_the_manual() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/hazards.md")).unwrap();
    for hazard in hazards::all().chain(hazards::beyond_passes()) {
        assert!(manual.contains(&format!("`{}`", hazard.name)), "{}", hazard.name);
    }
}

#[test]
fn every_edit_has_a_reason() {
    for_each_stage(|before, stage, context| {
        let after = &stage.function;
        for id in (0..after.id_count() as u32).map(InstId) {
            let change = match (before.block_of(id), after.block_of(id)) {
                (None, Some(_)) => Change::Inserted,
                (Some(_), None) => Change::Removed,
                (Some(_), Some(_)) if before[id] != after[id] => Change::Rewritten,
                _ => continue,
            };
            let doc = explanation(before, stage, context, id, change);
            assert!(!doc.section.headline.is_empty(), "{} in {} has no reason", after[id].opcode, after.name);
        }
    });
}

const LANE_SELECT: &str = "\
# RUN: llc -mcpu=gfx900 -run-pass=post-RA-hazard-rec %s
---
name: f
body: |
  bb.0:
    $sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec
    S_NOP 1
    $sgpr2 = S_MOV_B32 0
    $sgpr1 = V_READLANE_B32 $vgpr1, $sgpr0
...
";

#[test]
fn a_nop_names_its_pair_and_counts_what_lies_between() {
    for_each_stage_of(LANE_SELECT, |before, stage, context| {
        let doc = explanation(before, stage, context, InstId(4), Change::Inserted);
        let headline = backquoted(&doc.section.headline);
        assert!(
            headline.contains("reads `$sgpr0`") && headline.contains("needs 4 wait states and has 3"),
            "{headline}"
        );
        let arrows: Vec<_> = doc.arrows.iter().map(|arrow| (arrow.from.key, arrow.to.key)).collect();
        assert_eq!(arrows, [(InstId(0).into(), InstId(3).into())]);
        let Some(Part::List { items, .. }) = doc.section.parts.iter().find(|part| matches!(part, Part::List { .. }))
        else {
            panic!("nothing is counted");
        };
        let counts: Vec<_> = items.iter().map(|item| backquoted(&item[1..])).collect();
        assert_eq!(counts, [" counts 2, which makes 2", " counts 1, which makes 3"]);
    });
}

#[test]
fn the_scheduler_is_held_until_the_wait_states_have_passed() {
    for_each_stage_of(LANE_SELECT, |function, _, context| {
        let mut recognizer = Recognizer::new(function, context.subtarget);
        recognizer.emit(InstId(0));
        let held = (0..6).map(|_| {
            recognizer.advance_cycle(function);
            recognizer.conflict(function, InstId(3)).is_some()
        });
        assert_eq!(held.collect::<Vec<_>>(), [true, true, true, true, false, false]);
    });
}

/// Each write is in an arm of its own, so no earlier write ends its search before the entry.
#[test]
fn searches_that_reach_the_entry_are_not_repeated() {
    const ARMS: usize = 12_000;
    let arm = |index: usize| {
        let (branch, write, join) = (2 * index, 2 * index + 1, 2 * index + 2);
        format!(
            "  bb.{branch}:\n    S_CBRANCH_SCC1 %bb.{join}, implicit $scc\n  bb.{write}:\n    $sgpr0 = S_MOV_B32 0\n"
        )
    };
    let arms: String = (0..ARMS).map(arm).collect();
    let mask_reader = "$vgpr0 = V_CNDMASK_B32_e32 $vgpr0, $vgpr1, implicit $vcc, implicit $exec";
    let run = "# RUN: llc -mcpu=gfx1100 -mattr=+wavefrontsize64 -run-pass=post-RA-hazard-rec %s";
    let text = format!("{run}\n---\nname: f\nbody: |\n{arms}  bb.{}:\n    {mask_reader}\n...\n", 2 * ARMS);
    for_each_stage_of(&text, |_, stage, _| assert_eq!(stage.diagnostics, [], "the search ran out of steps"));
}
