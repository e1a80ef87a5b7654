//! Allocated MIR on its way to assembly: the passes that it gets, how it is shown, and what llc does that mirx lacks.

use mirx_core::explore::{
    Change, Explorer, Frame, Input, LlcCommand, Permalink, Report, RowKind, Settings, Test, Verdict,
};
use mirx_random::{Module, Options};

use crate::explorer::{all_rows, plain, text_of, with_flags};
use crate::reasons::assert_says;

const NORM: &str = include_str!("../../../static/examples/to-assembly.mir");
const SAVE_EXEC: &str = include_str!("../../../static/examples/save-exec.mir");
const INDEX_MODE: &str = include_str!("../files/peephole/index_mode.mir");
const TO_THE_END: &str = "-start-before=si-memory-legalizer";

/// What llc 22 prints for `NORM`.
const NORM_ASSEMBLY: &str = "\
; %bb.0:
s_clause 0x1
global_load_b32 v1, v0, s[0:1]
global_load_b32 v2, v0, s[0:1] offset:4
s_waitcnt vmcnt(1)
v_mul_f32_e32 v1, v1, v1
s_waitcnt vmcnt(0)
s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
v_fmac_f32_e32 v1, v2, v2
v_rsq_f32_e32 v1, v1
s_waitcnt_depctr depctr_va_vdst(0)
v_mul_f32_e32 v1, v1, v2
global_store_b32 v0, v1, s[0:1]
s_endpgm";

fn explore(text: &str, flags: &str, adjust: impl FnOnce(&mut Settings)) -> (Explorer, Report) {
    let mut settings = with_flags(flags);
    adjust(&mut settings);
    let mut explorer = Explorer::new(Input::new(text));
    let report = explorer.run(&settings);
    (explorer, report)
}

fn as_assembly(text: &str, flags: &str) -> (Explorer, Report) {
    explore(text, flags, |settings| (settings.assembly, settings.late_passes) = (true, true))
}

fn enabled(report: &Report) -> Vec<&str> {
    report.passes.iter().filter(|pass| pass.enabled).map(|pass| pass.id.as_str()).collect()
}

fn result_of(explorer: &Explorer) -> Vec<String> {
    all_rows(explorer).iter().filter(|row| row.change != Change::Removed).map(text_of).collect()
}

#[test]
fn allocated_mir_gets_the_passes_that_give_llcs_assembly() {
    let (explorer, report) = as_assembly(NORM, "-mcpu=gfx1100");
    let mut rows = result_of(&explorer);
    assert_eq!(rows.remove(1), "; BUNDLE");
    assert_eq!(rows.join("\n"), NORM_ASSEMBLY);
    assert!(report.can_show_assembly && report.lacking.is_empty());
    assert_eq!(explorer.output().replace('\t', ""), format!("norm:\n{NORM_ASSEMBLY}\n"));
}

#[test]
fn a_pass_that_has_run_does_not_run_again() {
    let late = |text: &str| explore(text, "-mcpu=gfx1100", |settings| settings.late_passes = true);
    let report = late(&late(NORM).0.output()).1;
    assert_eq!(report.counts.total(), 0, "{:?}", enabled(&report));
    assert!(!enabled(&report).contains(&"si-optimize-exec-masking"));
    assert_eq!(enabled(&late(SAVE_EXEC).1)[0], "si-optimize-exec-masking");
}

#[test]
fn the_late_passes_run_only_where_they_are_wanted() {
    assert_eq!(enabled(&explore(NORM, "-mcpu=gfx1100", |_| {}).1), ["si-insert-waitcnts"]);
    let mut link = Permalink::default();
    (link.settings.assembly, link.settings.late_passes) = (true, true);
    assert_eq!(Permalink::decode(&link.encode()), Ok(link));
}

#[test]
fn debug_check_covers_the_late_passes() {
    let (explorer, _) = explore(INDEX_MODE, "-mcpu=gfx900", |settings| {
        (settings.function, settings.late_passes) = (Some("debug_value".into()), true);
    });
    assert_eq!(explorer.check_debug(Frame::default()).unwrap().differs_from.as_deref(), Some("si-pre-emit-peephole"));
}

#[test]
fn reasons_and_findings_speak_assembly_too() {
    let (explorer, _) = as_assembly(NORM, "-mcpu=gfx1100");
    assert_says(&explorer, "vmcnt(0)", "v_fmac_f32_e32 (line 15)");
    assert_says(&explorer, "vmcnt(0)", " v2");
    let finding = explorer.audit(Frame::default()).input.unwrap().listed.remove(0);
    let said = plain(&finding.section.headline);
    assert!(said.starts_with("v1 is read") && !said.contains('$'), "{said}");
    assert!(finding.fix.unwrap().replacement.starts_with("S_WAITCNT "), "the text is still MIR");
}

#[test]
fn what_is_no_instruction_keeps_its_row() {
    let text = "bb.0:\n $vgpr0 = IMPLICIT_DEF\n $vgpr2_vgpr3 = COPY killed $sgpr0_sgpr1, implicit $exec\n \
                INLINEASM &\"s_nop 0\\0As_nop 1\", 1\n S_BRANCH %bb.0";
    let (explorer, _) = as_assembly(text, "-mcpu=gfx942 -run-pass=none");
    let expected = [".LBB0_0:", "; IMPLICIT_DEF v0", "COPY v[2:3], s[0:1]", "s_nop 0 ⏎ s_nop 1", "s_branch .LBB0_0"];
    assert_eq!(result_of(&explorer), expected);
    assert!(explorer.output().contains("= COPY"), "the function must not go missing");

    let (explorer, report) = as_assembly("bb.0:\n %0:sreg_32 = S_MOV_B32 0", "-run-pass=none");
    assert!(!report.can_show_assembly && result_of(&explorer)[1].contains("S_MOV_B32"));
}

#[test]
fn a_log_is_shown_as_assembly_once_it_is_allocated() {
    let (explorer, report) = as_assembly(include_str!("../logs/passes.log"), "-mcpu=gfx1100");
    let has_row = |frame, words| explorer.rows(frame, 0, u32::MAX).rows.iter().any(|row| text_of(row).contains(words));
    assert!(report.can_show_assembly && has_row(Frame::default(), "global_load_b32 v0"));
    assert!(has_row(Frame::new(Some(0), None), "GLOBAL_LOAD_DWORD"));
    assert_says(&as_assembly(include_str!("../logs/hazard.log"), "-mcpu=gfx942").0, "s_nop 4", "v_exp_f32_e32");
}

#[test]
fn random_code_has_the_same_edits_in_both_notations() {
    for module in (0..6).map(|seed| Module::for_late_passes(seed, 4, &Options::allocated())) {
        let (text, flags) = (module.to_string(), module.gpu.flags().join(" "));
        for function in &module.functions {
            let [mir, assembly] = [false, true].map(|assembly| {
                let (explorer, _) = explore(&text, &flags, |settings| {
                    (settings.assembly, settings.late_passes) = (assembly, true);
                    settings.function = Some(function.name.clone());
                });
                let rows = all_rows(&explorer).into_iter().filter(|row| row.kind != RowKind::Detail);
                let sections = |key| explorer.explain(Frame::default(), key).unwrap().sections.len();
                rows.map(|row| (row.key, row.change, sections(row.key))).collect::<Vec<_>>()
            });
            assert_eq!(mir, assembly, "{function}");
        }
    }
}

#[test]
fn a_pass_that_llc_has_between_two_of_ours_is_named() {
    let lacking = |passes| explore(NORM, &format!("-mcpu=gfx1100 -run-pass={passes}"), |_| {}).1.lacking;
    let sentence = "Between postmisched and si-insert-waitcnts, llc also runs block-placement and gcn-create-vopd, \
                    which mirx lacks.";
    assert_eq!(lacking("postmisched,si-insert-waitcnts"), [sentence]);
    assert!(lacking("si-memory-legalizer,amdgpu-insert-delay-alu,postmisched").is_empty());
    assert!(LlcCommand::parse(&["-start-after=postmisched"]).unwrap_err().to_string().contains("gcn-create-vopd"));
}

/// A branch holds a signed 16-bit count of words.
#[test]
fn a_branch_that_llc_would_relax_is_reported() {
    for (words, is_far) in [(32_760, false), (32_768, true)] {
        let skipped = "  $sgpr0 = S_MOV_B32 4660\n".repeat(words / 2);
        let text = format!("bb.0:\n  S_CBRANCH_SCC0 %bb.2, implicit $scc\nbb.1:\n{skipped}bb.2:\n  S_ENDPGM 0\n");
        let report = explore(&text, "-mcpu=gfx900 -run-pass=amdgpu-insert-delay-alu", |_| {}).1;
        let far = report.diagnostics.iter().filter(|it| it.message.contains("long jump"));
        assert_eq!(far.map(|it| it.location.unwrap().line).eq([2]), is_far);
    }
}

#[test]
fn a_test_of_what_mirx_does_not_print_is_skipped() {
    let verdict = |checks: &[&str]| {
        let checks: String = checks.iter().map(|check| format!("# CHECK{check}\n")).collect();
        let code = &NORM[NORM.find("---").unwrap()..];
        let test = Test::new(&format!("# RUN: llc -mcpu=gfx1100 {TO_THE_END} %s -o - | FileCheck %s\n{checks}{code}"));
        let result = test.run_all().remove(0);
        assert_eq!(test.run(0).unwrap().verdict, result.verdict);
        (result.verdict, result.reason.unwrap_or_default())
    };
    assert_eq!(verdict(&["-LABEL: {{^}}norm:", ": ; %bb.0:", ": s_clause 0x1", "-NOT: s_nop"]).0, Verdict::Passed);
    for check in [": .amdhsa_next_free_vgpr 3", ": NumVgprs: {{[0-9]+}}", ": norm: ; @norm", "-NOT: {{^}}.long"] {
        let (verdict, reason) = verdict(&[check]);
        assert!(verdict == Verdict::Skipped && reason.starts_with("line 2 checks a directive"), "{check}: {reason}");
    }
    assert_eq!(verdict(&[": s_clause 0x2 offset:4", ": ; NumVgprs: 3"]).0, Verdict::Failed);
}
