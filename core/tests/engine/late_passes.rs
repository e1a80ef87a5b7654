//! What the passes on lane masks, branches, modes and clauses say, and how blocks that they add are shown.

use mirx_core::explore::{Change, Explorer, Frame, Input, Latencies, RowKind, Settings};
use mirx_random::{Module, Options};

use crate::explorer::{all_rows, text_of};
use crate::reasons::assert_says;

const EXEC: &str = "si-optimize-exec-masking";
const MODE: &str = "si-mode-register";
const CLAUSES: &str = "si-insert-hard-clauses";
const BRANCH: &str = "si-late-branch-lowering";
const PEEPHOLE: &str = "si-pre-emit-peephole";

const EXITS: &str = include_str!("../files/late_branch/exits.mir");
const EXECZ: &str = include_str!("../files/peephole/execz.mir");
const INDEX_MODE: &str = include_str!("../files/peephole/index_mode.mir");
const SAVE_EXEC: &str = include_str!("../files/exec_mask_post_ra/save_exec.mir");

fn settings(function: &str, passes: &[&str]) -> Settings {
    let mut settings = Settings::default();
    settings.function = Some(function.to_owned());
    settings.passes = Some(passes.iter().map(ToString::to_string).collect());
    settings
}

/// On the GPU of the file's first RUN line.
fn explore(text: &str, function: &str, passes: &[&str]) -> Explorer {
    let mut explorer = Explorer::new(Input::new(text));
    let report = explorer.run(&settings(function, passes));
    assert_eq!(report.functions[report.function.unwrap() as usize].name, function);
    explorer
}

#[test]
fn each_decision_is_explained() {
    let clauses = include_str!("../files/hard_clauses/clauses.mir");
    let rounding = include_str!("../files/mode_register/rounding.mir");
    let vcc = include_str!("../files/peephole/vcc.mir");
    let unpack = include_str!("../files/peephole/unpack.mir");
    let cmpx = include_str!("../files/exec_mask_post_ra/cmpx.mir");
    for (text, pass, function, row, expected) in [
        (clauses, CLAUSES, "bases", "S_CLAUSE", "its base register differs"),
        (clauses, CLAUSES, "limited", "$vgpr4", "the greatest length allowed"),
        (rounding, MODE, "join", "S_SETREG", "leaves it set to round towards -infinity"),
        (rounding, MODE, "written", "S_SETREG_IMM32", "the rounding mode is unknown"),
        (EXITS, BRANCH, "no_exports", "EXP_DONE", "before gfx10"),
        (EXITS, BRANCH, "split", "S_CBRANCH_SCC0", "what followed it is now bb.3"),
        (EXITS, BRANCH, "split", "bb.3:", "is a new block"),
        (EXECZ, PEEPHOLE, "cheap", "S_CBRANCH", "takes only 1 cycle"),
        (EXECZ, PEEPHOLE, "costly", "S_CBRANCH", "pays for up to 9 cycles"),
        (EXECZ, PEEPHOLE, "lane_access", "S_CBRANCH", "whether or not it is on"),
        (vcc, PEEPHOLE, "exec_written", "S_CBRANCH", "writes $exec in between"),
        (INDEX_MODE, PEEPHOLE, "debug_value", "S_SET_GPR_IDX_ON", "Without debug instructions"),
        (unpack, PEEPHOLE, "clobbers", "V_PK_MUL", "would overwrite a source"),
        (SAVE_EXEC, EXEC, "reads_exec", "S_AND_B32", "must still see the old $exec_lo"),
        (SAVE_EXEC, EXEC, "live_out", "S_AND_B32", "$sgpr1 is live into bb.1"),
        (cmpx, EXEC, "result_read", "V_CMP", "also reads $sgpr2"),
        (cmpx, EXEC, "source_written", "S_AND_SAVEEXEC", "overwrites a source"),
    ] {
        assert_says(&explore(text, function, &[pass]), row, expected);
    }
}

#[test]
fn a_block_keeps_its_row_when_another_is_inserted_before_it() {
    let labels = |passes: &[&str]| -> Vec<_> {
        let rows = all_rows(&explore(EXITS, "split", passes));
        assert!(rows.iter().all(|row| row.change != Change::Moved));
        rows.iter().filter(|row| row.kind == RowKind::Label).map(|row| (text_of(row), row.change)).collect()
    };
    let expect = |names: [&str; 4], third| {
        let changes = [Change::Same, Change::Inserted, third, Change::Inserted];
        names.map(str::to_owned).into_iter().zip(changes).collect::<Vec<_>>()
    };
    assert_eq!(labels(&[BRANCH]), expect(["bb.0:", "bb.3:", "bb.1:", "bb.2:"], Change::Same));
    assert_eq!(labels(&[BRANCH, PEEPHOLE]), expect(["bb.0:", "bb.1:", "bb.2:", "bb.3:"], Change::Rewritten));
}

#[test]
fn the_graph_and_the_wave_follow_new_blocks() {
    let explorer = explore(EXITS, "split", &[BRANCH]);
    let (graph, rows) = (explorer.graph().unwrap(), all_rows(&explorer));
    for block in &graph.blocks {
        let label = rows.iter().find(|row| row.key == block.row).unwrap();
        assert_eq!(text_of(label), format!("{}:", block.name));
    }
    let successors: Vec<_> = graph.blocks[0].successors.iter().map(|&at| &graph.blocks[at as usize].name).collect();
    assert_eq!(successors, ["bb.3", "bb.2"]);
    for after in [false, true] {
        let timelines = explorer.timelines(after, "", Latencies::default());
        assert_eq!(timelines.iter().map(|timeline| timeline.is_cut).collect::<Vec<_>>(), [false, false]);
    }
}

#[test]
fn a_removed_edge_is_a_change() {
    let explorer = explore(EXECZ, "cheap", &[PEEPHOLE]);
    let rows = all_rows(&explorer);
    assert_eq!(rows.iter().find(|row| row.kind == RowKind::Detail).unwrap().change, Change::Rewritten);
    assert_says(&explorer, "successors: %bb.1(", "no longer leads to bb.2");
}

#[test]
fn debug_check_names_the_pass_that_a_debug_instruction_upsets() {
    for (text, pass) in [(INDEX_MODE, PEEPHOLE), (SAVE_EXEC, EXEC)] {
        let check = explore(text, "debug_value", &[pass]).check_debug(Frame::default()).unwrap();
        assert_eq!(check.differs_from.as_deref(), Some(pass));
    }
}

#[test]
fn every_edit_of_random_code_has_a_reason() {
    let mut edits = 0;
    for module in (0..12).map(|seed| Module::for_late_passes(seed, 8, &Options::allocated())) {
        let mut explorer = Explorer::new(Input::new(module.to_string()));
        for function in &module.functions {
            let mut settings = settings(&function.name, &[EXEC, MODE, CLAUSES, BRANCH, PEEPHOLE]);
            settings.flags = Some(module.gpu.flags().to_vec());
            explorer.run(&settings);
            for row in all_rows(&explorer).iter().filter(|row| row.change != Change::Same) {
                for section in explorer.explain(Frame::default(), row.key).unwrap().sections {
                    let said = section.headline.last().unwrap().to_string();
                    assert_ne!(said, format!(" is {}.", row.change.name()), "{}\n{function}", text_of(row));
                }
                edits += 1;
            }
            assert!(explorer.graph().is_some() && explorer.check_debug(Frame::default()).is_some());
            assert_eq!(explorer.timelines(true, "", Latencies::default()).len(), 2);
        }
    }
    assert!(edits > 500, "only {edits} edits");
}

#[test]
fn a_negation_through_scc_is_a_near_miss() {
    let text = "---
name: scalar
body: |
  bb.0:
    S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc
    %0:sreg_32 = S_CSELECT_B32 1, 0, implicit $scc
    S_CMP_EQ_U32 %0, 0, implicit-def $scc
    S_CBRANCH_SCC0 %bb.0, implicit $scc
  bb.1:
    SI_RETURN
...
";
    assert_says(&explore(text, "scalar", &["si-optimize-exec-masking-pre-ra"]), "S_CSELECT", "only in its vector form");
}
