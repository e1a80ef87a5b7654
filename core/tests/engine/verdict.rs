//! A verdict speaks for every function, whichever is shown.

use mirx_core::explore::{
    Change, Coverage, Explorer, FileVerdict, Frame, Include, Input, OnlyIn, RowKind, Settings, Severity,
};

use crate::explorer::all_rows;

const TARGET: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n";

/// Six lines. The first of its two loads is read after this count, so only 0 and 1 are safe.
fn kernel(name: &str, count: &str) -> String {
    format!(
        "{name}:
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[2:3]
  s_waitcnt vmcnt({count})
  v_not_b32_e32 v3, v1
  s_endpgm
"
    )
}

fn kernels(kernels: &[(&str, &str)]) -> String {
    kernels.iter().fold(TARGET.to_owned(), |text, (name, count)| text + &kernel(name, count))
}

fn mir(name: &str, code: &str) -> String {
    format!(
        "---\nname: {name}\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n    {code}\n    S_ENDPGM 0\n...\n"
    )
}

fn showing(function: &str) -> Settings {
    let mut settings = Settings::default();
    (settings.function, settings.gpu) = (Some(function.to_owned()), Some("gfx942".to_owned()));
    settings
}

fn judged(input: Input) -> (Explorer, FileVerdict) {
    let mut explorer = Explorer::new(input);
    explorer.run(&Settings::default());
    let verdict = explorer.verdict(false, &|| false).unwrap();
    (explorer, verdict)
}

fn compared(first: &str, second: &str) -> (Explorer, FileVerdict) {
    let mut input = Input::new(first);
    input.other = Some(second.to_owned());
    judged(input)
}

#[test]
fn an_error_in_the_third_function_is_the_verdict() {
    let (_, verdict) = judged(Input::new(kernels(&[("a", "1"), ("b", "1"), ("c", "2"), ("d", "1")])));
    assert_eq!(verdict.audit.phrase, "1 error in 1 of 4 functions");
    assert_eq!((verdict.audit.severity, &verdict.audit.functions[..]), (Some(Severity::Error), &[2][..]));
    assert_eq!(verdict.first_of_note().unwrap().name, "c");

    let (_, verdict) = judged(Input::new(kernels(&[("a", "1"), ("b", "1")])));
    assert_eq!((verdict.audit.phrase.as_str(), verdict.audit.severity), ("no error in 2 functions", None));
}

#[test]
fn the_work_can_be_done_a_function_at_a_time() {
    let text = kernels(&[("a", "1"), ("b", "2"), ("c", "1")]);
    let mut explorer = Explorer::new(Input::new(text.as_str()));
    explorer.run(&Settings::default());
    let answers = [(); 3].map(|()| explorer.verdict(false, &|| true));
    assert_eq!(answers, [Err(1), Err(2), Ok(judged(Input::new(text)).1)]);
}

#[test]
fn a_function_that_was_not_checked_rules_out_a_tick() {
    let fine = mir("fine", "S_NOP 0");
    for (other, coverage) in [
        (mir("other", "$vgpr0 = V_MOV_B32_e32 ("), Coverage::Unread),
        (mir("other", "%0:vgpr_32 = IMPLICIT_DEF\n    S_NOP 0, implicit %0"), Coverage::NotAudited),
        (mir("other", "$vgpr0 = V_NOT_AN_OPCODE 1"), Coverage::Partial),
    ] {
        let (_, verdict) = judged(Input::new(fine.clone() + &other));
        assert_eq!(verdict.functions[1].coverage, coverage);
        assert_eq!(verdict.audit.phrase, "incomplete: 1 of 2 functions not wholly checked");
        assert_eq!(verdict.audit.severity, Some(Severity::Warning));
    }
}

#[test]
fn a_function_with_an_error_has_that_error_and_its_gpu_in_place_of_a_diff() {
    let text = format!("# RUN: llc -mcpu=gfx942 %s\n{}", mir("f", "$vgpr0 = V_MOV_B32_e32 ("));
    let report = Explorer::new(Input::new(text)).run(&Settings::default());
    assert_eq!(report.error.unwrap().location.unwrap().line, 8);
    assert_eq!(report.gpu.unwrap().name, "gfx942");
    assert!(report.passes.iter().all(|pass| pass.counts.is_none()));
}

#[test]
fn a_comparison_lists_the_functions_of_both_texts() {
    let first = kernels(&[("same", "1"), ("gone", "1"), ("changed", "1")]);
    let (mut explorer, verdict) = compared(&first, &kernels(&[("new", "1"), ("same", "1"), ("changed", "0")]));
    let listed: Vec<_> =
        verdict.functions.iter().map(|it| (it.name.as_str(), it.only_in, it.changes.total())).collect();
    let expected =
        [("same", None, 0), ("gone", Some(OnlyIn::First), 5), ("changed", None, 1), ("new", Some(OnlyIn::Second), 5)];
    assert_eq!(listed, expected);
    assert_eq!(
        verdict.changes.phrase,
        "differences in 3 of 4 functions, 1 only in the first text, 1 only in the second text"
    );

    let report = explorer.run(&showing("new"));
    assert!(report.functions[3].in_other && report.error.is_none());
    assert!(all_rows(&explorer).iter().all(|row| row.change == Change::Inserted));
}

#[test]
fn the_verdict_on_a_comparison_audits_every_function() {
    let (mut explorer, verdict) = compared(&kernels(&[("a", "1"), ("b", "1")]), &kernels(&[("a", "1"), ("b", "2")]));
    assert_eq!(verdict.audit.phrase, "1 error in 1 of 2 functions");
    assert_eq!(explorer.verdict(true, &|| false).unwrap().audit.phrase, "no error in 2 functions");
}

#[test]
fn a_comparison_compares_values() {
    let with = |count: u32| format!("{TARGET}.set PF, {count}\n{}", kernel("k", "PF"));
    let (explorer, verdict) = compared(&with(1), &with(2));
    assert_eq!(verdict.functions[0].changes.rewritten, 1);
    let row = all_rows(&explorer).into_iter().find(|row| row.change == Change::Rewritten).unwrap();
    let text =
        |tokens: &[mirx_core::explore::Token]| tokens.iter().map(|token| token.text.as_str()).collect::<String>();
    assert_eq!([text(&row.was), text(&row.tokens)], ["s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(2)"]);

    assert_eq!(compared(&with(1), &kernels(&[("k", "1")])).1.functions[0].changes.total(), 0);
}

#[test]
fn the_output_is_the_same_whichever_function_is_shown() {
    let text = mir("plain", "S_NOP 0") + &mir("fenced", "ATOMIC_FENCE 4, 1");
    let outputs = ["plain", "fenced"].map(|function| {
        let mut explorer = Explorer::new(Input::new(text.as_str()));
        explorer.run(&showing(function));
        explorer.output()
    });
    assert_eq!(outputs[0], outputs[1]);
    assert!(!outputs[0].contains("ATOMIC_FENCE"), "{}", outputs[0]);
}

#[test]
fn folding_keeps_the_rows_of_findings() {
    let padding = "  s_nop 0\n".repeat(20);
    let text =
        format!("{TARGET}k:\n{padding}  ds_read_b32 v1, v0\n{padding}  v_not_b32_e32 v2, v1\n{padding}  s_endpgm\n");
    let rows = judged(Input::new(text)).0.rows(Frame::new(None, Some(1)), 0, 100).rows;
    let lines: Vec<_> =
        rows.iter().filter(|row| row.kind == RowKind::Instruction).map(|row| row.line.unwrap()).collect();
    assert_eq!(lines, [43, 44, 45]);
}

#[test]
fn markdown_has_the_findings_of_all_functions_and_counts_those_it_leaves_out() {
    let names: Vec<_> = (0..13).map(|number| format!("k{number}")).collect();
    let racy = names.iter().map(|name| (name.as_str(), "2"));
    let mut explorer = Explorer::new(Input::new(kernels(&[("fine", "1")].into_iter().chain(racy).collect::<Vec<_>>())));
    let report = explorer.run(&Settings::default());
    let text = explorer.markdown(&report, None, None).text;
    for expected in
        ["13 errors in 13 of 14 functions", "**Audit error in `k0`, line 12:**", "leaves out 3 more findings"]
    {
        assert!(text.contains(expected), "{expected}: {text}");
    }
}

#[test]
fn markdown_names_the_file_that_its_command_reads() {
    let mut explorer = Explorer::new(Input::new("define void @f() {\n  fence release\n  ret void\n}\n"));
    let report = explorer.run(&showing("f"));
    let text = explorer.markdown(&report, None, None).text;
    assert!(text.contains("save the input as `input.ll`") && text.contains(" input.ll -o -"), "{text}");
}

#[test]
fn markdown_has_the_included_files() {
    let mut input = Input::new(format!("{TARGET}.include \"body.inc\"\n"));
    input.includes.push(Include::new("body.inc", kernel("k", "1")));
    let mut explorer = Explorer::new(input);
    let report = explorer.run(&Settings::default());
    let text = explorer.markdown(&report, None, None).text;
    assert!(text.contains("`body.inc`:\n\n```text\nk:\n"), "{text}");
}

#[test]
fn assembly_with_an_error_is_still_assembly_for_its_gpu() {
    let report = Explorer::new(Input::new(format!("{TARGET}k:\n  v_add_f32_e32 v1, v2\n"))).run(&Settings::default());
    assert_eq!((report.error.is_some(), report.gpu.unwrap().name.as_str()), (true, "gfx942"));
    assert_eq!(report.passes.iter().map(|pass| pass.enabled).collect::<Vec<_>>(), [false]);
}
