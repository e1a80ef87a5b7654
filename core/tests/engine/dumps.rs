//! llc's own dumps, singly and as timelines.

use mirx_core::explore::{Change, Explorer, Form, Frame, Inline, Input, LlcCommand, Report, RowKind, Settings};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::explorer::{all_rows, text_of, with_flags};
use crate::reasons::assert_says;

const BEFORE: &str = include_str!("../logs/before.log");
const AFTER: &str = include_str!("../logs/after.log");
const PASSES: &str = include_str!("../logs/passes.log");
const CHANGED: &str = include_str!("../logs/changed.log");
const HAZARD: &str = include_str!("../logs/hazard.log");
const LLVM_6: &str = include_str!("../logs/llvm-6.log");

fn run(text: &str, pass: &str) -> String {
    let output = LlcCommand::parse(&["-mcpu=gfx1100", "-run-pass", pass]).unwrap().run(text);
    assert!(!output.diagnostics.iter().any(|diagnostic| diagnostic.is_error()), "{:?}", output.diagnostics);
    output.text
}

fn timeline(log: &str, flags: &str, only: Option<&str>) -> (Explorer, Report) {
    let mut explorer = Explorer::new(Input::new(log));
    let mut settings = with_flags(flags);
    settings.only = only.map(str::to_owned);
    let report = explorer.run(&settings);
    assert_eq!(report.form, Form::Timeline);
    (explorer, report)
}

fn summary(report: &Report) -> Vec<String> {
    report.passes.iter().map(|pass| format!("{} {}", pass.id, pass.counts.unwrap()).trim().to_owned()).collect()
}

#[test]
fn the_wait_pass_turns_the_dump_before_into_the_dump_after() {
    assert_eq!(run(BEFORE, "si-insert-waitcnts"), run(AFTER, "none"));
    assert_ne!(run(BEFORE, "none"), run(AFTER, "none"));
}

#[test]
fn what_a_dump_is_printed_as_reads_back_the_same() {
    for log in [BEFORE, PASSES, CHANGED, LLVM_6] {
        let printed = run(log, "none");
        assert_eq!(run(&printed, "none"), printed);
    }
}

#[test]
fn a_kernel_is_told_from_a_function_and_that_is_said() {
    let printed = run(BEFORE, "none");
    let entries: Vec<_> = printed.lines().filter_map(|line| line.trim().strip_prefix("isEntryFunction: ")).collect();
    assert_eq!(entries, ["true", "false"]);
    let report = Explorer::new(Input::new(BEFORE)).run(&Settings::default());
    assert_eq!(report.form, Form::Dump);
    assert!(report.diagnostics.iter().any(|note| note.message.contains("it returns to a caller")));
}

#[test]
fn functions_without_names_stay_apart() {
    let log = BEFORE.replace("function k", "function ").replace("function f", "function ");
    assert_eq!(run(&log, "none").matches("name:            ''").count(), 2);
    let report = Explorer::new(Input::new(log)).run(&Settings::default());
    assert_eq!(report.functions.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["(unnamed 1)", "(unnamed 2)"]);
}

#[test]
fn a_few_lines_with_slot_indexes_are_a_dump() {
    let excerpt = "48B\t  $vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0, implicit $exec\n64B\t  S_ENDPGM 0, implicit $vgpr0\n";
    let with_header = format!("# Machine code for function f: NoPHIs\n...\n{excerpt}");
    assert!(run(&with_header, "none").contains("DS_READ_B32_gfx9"));
    assert!(run(excerpt, "none").contains("    $vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0, implicit $exec\n"));
}

#[test]
fn a_bundle_ends_at_its_brace() {
    let dump = "16B  BUNDLE debug-location !1; a.c:1:1 {\n    S_NOP 1\n    S_NOP 2\n  }\n32B  S_NOP 3\n";
    assert!(run(dump, "none").contains("!1 {\n      S_NOP 1\n      S_NOP 2\n    }\n    S_NOP 3\n"));
}

#[test]
fn virtual_registers_keep_their_numbers() {
    let dump = "16B  %7:sreg_32 = S_MOV_B32 0\n32B  S_ENDPGM 0, implicit %7:sreg_32\n";
    assert!(run(dump, "none").contains("    %7:sreg_32 = S_MOV_B32 0\n    S_ENDPGM 0, implicit %7\n"));
}

#[test]
fn an_error_points_into_the_dump() {
    let broken = PASSES.replace("S_ENDPGM 0", "S_ENDPGM $nonsense");
    let output = LlcCommand::parse(&["-run-pass=none"]).unwrap().run(&broken);
    let at = output.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).unwrap().location.unwrap();
    assert_eq!(&broken[at.start_byte as usize..at.end_byte as usize], "$nonsense");
}

#[test]
fn a_log_is_a_timeline_of_its_passes() {
    let (_, report) = timeline(PASSES, "-mcpu=gfx1100", None);
    let ids: Vec<_> = report.passes.iter().map(|pass| (pass.id.as_str(), pass.changed)).collect();
    let expected = [
        ("before machine-scheduler", true),
        ("machine-scheduler", true),
        ("si-wqm", false),
        ("before si-insert-waitcnts", true),
        ("si-insert-waitcnts", true),
    ];
    assert_eq!(ids, expected);
    assert_eq!(summary(&report)[4], "si-insert-waitcnts +2 −2 ~1");
}

#[test]
fn a_load_keeps_its_key_through_register_allocation() {
    let (explorer, _) = timeline(PASSES, "-mcpu=gfx1100", None);
    let load = |frame| {
        let rows = explorer.rows(frame, 0, u32::MAX).rows;
        rows.into_iter().find(|row| text_of(row).contains("GLOBAL_LOAD")).unwrap()
    };
    let (first, last) = (load(Frame::new(Some(0), None)), load(Frame::default()));
    assert!(text_of(&first).starts_with('%') && text_of(&last).contains("$vgpr0 ="));
    assert_eq!(first.key, last.key);
}

#[test]
fn a_pass_that_mirx_has_too_is_explained() {
    let (explorer, report) = timeline(PASSES, "-mcpu=gfx1100", Some("si-insert-waitcnts"));
    assert!(report.passes[4].has_reasons && !report.passes[3].has_reasons);
    let rows = all_rows(&explorer);
    let wait =
        rows.iter().find(|row| row.change == Change::Inserted && row.wait.as_deref() == Some("vmcnt(0)")).unwrap();
    let why = explorer.explain(Frame::default(), wait.key).unwrap();
    let load = &why.arrows[0].from;
    assert!(PASSES.lines().nth(load.line.unwrap() as usize - 1).unwrap().contains("GLOBAL_LOAD_DWORD_SADDR"));
    assert!(why.sections[0].headline.iter().any(|inline| matches!(inline, Inline::Row(_))));
}

#[test]
fn on_the_wrong_gpu_nothing_is_explained_and_on_none_nothing_is_decoded() {
    assert!(!timeline(PASSES, "-mcpu=gfx900", None).1.passes[4].has_reasons);
    assert!(all_rows(&timeline(PASSES, "", None).0).iter().all(|row| row.wait.is_none()));
}

#[test]
fn a_late_pass_is_explained_under_each_of_its_names() {
    for banner in [
        "Post RA hazard recognizer (post-RA-hazard-rec)",
        "Post RA hazard recognizer",
        "PostRAHazardRecognizerPass on tile",
    ] {
        let log = HAZARD.replace("Post RA hazard recognizer (post-RA-hazard-rec)", banner);
        let (explorer, report) = timeline(&log, "-mcpu=gfx942", None);
        assert_eq!((report.passes[0].has_reasons, &report.passes[0].why_no_reasons), (true, &None), "{banner}");
        assert_says(&explorer, "S_NOP 4", "wait states");
    }
}

#[test]
fn a_step_without_reasons_says_why() {
    let nop = HAZARD.lines().position(|line| line.contains("S_NOP 1")).unwrap() + 1;
    let differs = format!("another result, first at line {nop}, where it has `S_NOP 1`");
    for (log, flags, expected) in [
        (HAZARD.to_owned(), "", "does not name its GPU"),
        (HAZARD.replace("(post-RA-hazard-rec)", "(branch-relaxation)"), "-mcpu=gfx942", "does not have this pass"),
        (HAZARD.replace("S_NOP 1", "S_NOP 2"), "-mcpu=gfx942", &differs),
        (HAZARD.replace("S_ENDPGM 0", "S_ENDPGM $nonsense"), "-mcpu=gfx942", "cannot read all of the dumps"),
    ] {
        let (explorer, report) = timeline(&log, flags, None);
        let why = report.passes[0].why_no_reasons.as_deref().unwrap_or_default();
        assert!(!report.passes[0].has_reasons && why.contains(expected), "{why}");
        assert_says(&explorer, "S_NOP", &expected.replace('`', ""));
    }
    let passes = timeline(PASSES, "-mcpu=gfx1100", None).1.passes;
    assert!(passes[3].why_no_reasons.as_ref().unwrap().contains("which passes ran"));
    assert_eq!(passes[2].why_no_reasons, None, "it changed nothing");
}

#[test]
fn a_patch_gives_both_of_its_sides() {
    assert_eq!(summary(&timeline(CHANGED, "", None).1), ["si-insert-waitcnts +2"]);
}

#[test]
fn llvm_6_names_passes_by_title() {
    let (explorer, report) = timeline(LLVM_6, "-mcpu=gfx900", None);
    let waits = LLVM_6.matches("S_WAITCNT").count();
    assert_eq!(summary(&report), [format!("SI insert wait instructions +{waits}")]);
    assert_eq!(all_rows(&explorer).iter().filter(|row| row.kind == RowKind::Label).count(), 3);
}

#[test]
fn no_pass_is_blamed_for_the_lines_that_a_cut_log_lacks() {
    let whole = summary(&timeline(PASSES, "", None).1);
    let (start, end) = (PASSES.rfind("# *** IR Dump").unwrap(), PASSES.rfind("# End machine code").unwrap());
    for at in (start + 1..end).step_by(23) {
        let (_, report) = timeline(&PASSES[..at], "", None);
        assert!(whole.starts_with(&summary(&report)), "{at}: {:?}", summary(&report));
        assert!(report.diagnostics.iter().any(|it| it.is_gap && it.message.contains("cut off")), "{at}");
        let audit = LlcCommand::parse(&["-mcpu=gfx1100"]).unwrap().audit(&PASSES[..at]);
        assert!(audit.diagnostics.iter().any(|it| it.is_gap && it.message.contains("cut off")), "{at}");
    }
}

#[test]
fn dumps_that_lack_only_their_last_line_still_make_a_timeline() {
    let log = PASSES.replace("# End machine code for function k.", "");
    assert_eq!(summary(&timeline(&log, "", None).1), summary(&timeline(PASSES, "", None).1));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_mangled_log_gives_rows_or_an_error(
        log in select(vec![BEFORE, PASSES, CHANGED, LLVM_6]),
        edits in vec((any::<Index>(), any::<Index>(), 0..4), 1..12),
    ) {
        let mut lines: Vec<_> = log.lines().collect();
        for (at, other, edit) in edits {
            let (at, other) = (at.index(lines.len()), other.index(lines.len()));
            match edit {
                0 => _ = lines.remove(at),
                1 => lines.insert(at, lines[other]),
                2 => lines[at] = &lines[at][..other % (lines[at].len() + 1)],
                _ => lines[at] = &lines[at][other % (lines[at].len() + 1)..],
            }
        }
        let mut explorer = Explorer::new(Input::new(lines.join("\n")));
        let report = explorer.run(&with_flags("-mcpu=gfx1100"));
        let rows = all_rows(&explorer);
        prop_assert!(!rows.is_empty() || report.diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
        prop_assert!(rows.iter().all(|row| explorer.explain(Frame::default(), row.key).is_some()));
        prop_assert!((1..=report.steps).all(|number| explorer.step(number, Some(2)).is_some()));
    }
}
