//! RUN lines, exports and reduction, through the public interface.

use mirx_core::explore::{Change, Explorer, Extract, Frame, Input, Report, Row, Settings, Severity, Test, Verdict};

use crate::explorer::{all_rows, text_of};

const RUN: &str = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-insert-waitcnts %s -o -";

/// llc waits for `vmcnt(1)`, which is 3953, before the `V_NOT`: the load at the loop's end is one iteration old.
const LOOP: &str = "
--- |
  @table = addrspace(1) global i32 0
  define amdgpu_kernel void @other() #1 {
    store i32 1, ptr addrspace(1) @table, !nontemporal !0
    ret void
  }
  define amdgpu_kernel void @looped(ptr addrspace(1) %p) #0 {
    ret void
  }
  attributes #0 = { nounwind }
  attributes #1 = { noinline }
  !0 = !{i32 1}
...
---
name: looped
tracksRegLiveness: true
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    liveins: $vgpr0_vgpr1, $vgpr2, $sgpr0
    $vgpr9 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec
    S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc
    S_CBRANCH_SCC1 %bb.3, implicit $scc
  bb.1:
    liveins: $vgpr0_vgpr1, $vgpr2, $sgpr0
    $vgpr4 = V_NOT_B32_e32 $vgpr2, implicit $exec
    $sgpr0 = S_ADD_U32 $sgpr0, -1, implicit-def $scc
  bb.2:
    liveins: $vgpr0_vgpr1, $sgpr0
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (load (s32) from %ir.p, addrspace 1)
    $vgpr5 = V_MOV_B32_e32 0, implicit $exec
    GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr5, 4, 0, implicit $exec
    S_CMP_LG_U32 $sgpr0, 0, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.3:
    S_ENDPGM 0
...
---
name: other
body: |
  bb.0:
    S_ENDPGM 0
...
";

fn explore(text: &str) -> (Explorer, Report) {
    let mut explorer = Explorer::new(Input::new(text));
    let report = explorer.run(&Settings::default());
    (explorer, report)
}

fn reduce(text: &str, around: &str) -> Extract {
    let (explorer, _) = explore(text);
    let row = all_rows(&explorer).into_iter().find(|row| text_of(row).contains(around)).unwrap();
    let mut reducer = explorer.reducer(row.key).unwrap();
    while !reducer.step().is_done {}
    reducer.result().unwrap()
}

#[test]
fn checks_are_judged_at_their_lines_in_a_paste() {
    let test = format!("{RUN} | FileCheck %s\n# CHECK: S_WAITCNT 3953\n# CHECK-NEXT: V_MOV\n# CHECK: S_ENDPGM{LOOP}");
    let numbers: String = (1..=test.lines().count()).map(|number| format!("{number}\n")).collect();
    let first = test.lines().count() as u32 + 1;
    let result = Test::new(&(numbers + &test)).run(0).unwrap();
    let verdicts: Vec<_> = result.checks.iter().map(|check| (check.line - first, check.verdict)).collect();
    assert_eq!(verdicts, [(1, Verdict::Passed), (2, Verdict::Failed), (3, Verdict::Skipped)]);
    assert!(result.checks[1].output.as_ref().unwrap().text.contains("V_NOT_B32_e32"));
}

#[test]
fn what_cannot_be_run_is_skipped_with_its_reason() {
    for (command, reason) in [
        ("llc -run-pass=greedy %s -o -", "greedy"),
        ("llc %s -o -", "assembly"),
        ("llc -run-pass=none %s -o - | sed s/a/b/", "`sed`"),
        ("llc -run-pass=none other.mir -o -", "`other.mir`"),
        ("llc -run-pass=none %s -o - || true", "`||`"),
        ("not llc -run-pass=none %s -o -", "verifier"),
        ("FileCheck %s < %t", "`%t`"),
    ] {
        let result = Test::new(&format!("# RUN: {command}{LOOP}")).run(0).unwrap();
        assert_eq!(result.verdict, Verdict::Skipped, "{command}");
        assert!(result.summary().contains(reason), "{command}: {}", result.summary());
    }
}

#[test]
fn an_exported_test_replaces_the_old_checks_and_notices_another_wait() {
    let (explorer, _) = explore(&format!("{RUN} | FileCheck -check-prefix=OLD %s\n# OLD: stale{LOOP}"));
    let test = explorer.lit_test().unwrap().text;
    assert!(!test.contains("stale") && test.contains("; CHECK-LABEL: name: other"), "{test}");
    let verdicts = |test: &str| Test::new(test).run_all().iter().map(|result| result.verdict).collect::<Vec<_>>();
    assert_eq!(verdicts(&test), [Verdict::Passed]);
    assert_eq!(verdicts(&test.replace("gfx900", "gfx1030")), [Verdict::Failed]);
}

#[test]
fn a_function_alone_keeps_only_the_ir_that_it_names() {
    let text = explore(&format!("{RUN}{LOOP}")).0.function_only().unwrap().text;
    assert!(["@looped(", "attributes #0", "%ir.p"].iter().all(|kept| text.contains(kept)), "{text}");
    assert!(!["other", "@table", "#1", "!0"].iter().any(|gone| text.contains(gone)), "{text}");
    assert!(explore(&text).0.output().contains("S_WAITCNT 3953"));
}

#[test]
fn a_reduced_wait_keeps_its_count_its_producer_and_its_loop() {
    let Extract { text, selection, .. } = reduce(&format!("{RUN}{LOOP}"), "S_WAITCNT 3953");
    let (explorer, _) = explore(&text);
    let rows = all_rows(&explorer);
    let opcode =
        |row: &Row| text_of(row).split(' ').find(|word| word.starts_with(char::is_uppercase)).map(String::from);
    let opcodes: Vec<_> = rows.iter().filter_map(opcode).collect();
    assert_eq!(
        opcodes,
        ["S_WAITCNT", "V_NOT_B32_e32", "GLOBAL_LOAD_DWORD", "GLOBAL_STORE_DWORD", "S_BRANCH"],
        "{text}"
    );
    let wait = rows.iter().find(|row| row.change == Change::Inserted).unwrap();
    assert_eq!((wait.wait.as_deref(), explorer.find_row(&selection.unwrap())), (Some("vmcnt(1)"), Some(wait.key)));
    assert!(!text.contains("define"), "{text}");
}

#[test]
fn a_weak_wait_in_assembly_does_not_reduce_to_a_missing_one() {
    let assembly = "; RUN: llvm-mc -triple=amdgcn -mcpu=gfx942 %s
        kernel:
          s_load_dword s4, s[0:1], 0x0
          global_load_dword v2, v[0:1], off
          global_load_dword v3, v[0:1], off offset:4
          s_cbranch_scc1 .Lskip
          v_mov_b32 v7, 0
        .Lskip:
          s_waitcnt vmcnt(2)
          v_add_u32 v4, v2, v7
          s_endpgm";
    let text = reduce(assembly, "v_add_u32").text;
    let code: Vec<_> = text.lines().skip(2).filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(code, ["global_load_dword", "global_load_dword", "s_waitcnt", "v_add_u32", "s_endpgm"], "{text}");
}

/// The second kernel reads `v3` one wait too early. Its registers and its count come from the top of the file.
const WITH_SYMBOLS: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"
.set base, 2
.set unused, 7
second_load = base + 1 ; the next register
.macro never_used
  s_nop 0
.endm
first:
  s_nop unused
  .set pending, 1
  s_endpgm
second:
  .cfi_startproc
  global_load_dword v[base], v[0:1], off
  global_load_dword v[second_load], v[0:1], off offset:4
  v_mov_b32 v9, 0
  s_waitcnt vmcnt(pending)
  v_not_b32 v8, v[second_load]
  s_endpgm
  .cfi_endproc
";

fn explore_second(text: &str) -> Explorer {
    let (mut explorer, mut settings) = (Explorer::new(Input::new(text)), Settings::default());
    settings.function = Some("second".into());
    explorer.run(&settings);
    explorer
}

fn error_count(text: &str) -> usize {
    let findings = explore(text).0.audit(Frame::default()).input.unwrap().listed;
    findings.iter().filter(|finding| finding.severity == Severity::Error).count()
}

#[test]
fn a_kernel_alone_keeps_the_symbols_that_it_uses() {
    let text = explore_second(WITH_SYMBOLS).function_only().unwrap().text;
    let kept = [".amdgcn_target", ".set base, 2", "second_load = base + 1", ".set pending, 1", ".cfi_endproc"];
    assert!(kept.iter().all(|line| text.contains(line)), "{text}");
    assert!(!["unused", "never_used", "first"].iter().any(|gone| text.contains(gone)), "{text}");
    assert_eq!(error_count(&text), 1, "{text}");
}

#[test]
fn a_kernel_alone_keeps_its_macros_and_the_conditions_round_its_symbols() {
    let prelude = ".set wide, 0\n.if wide\n.set step, 8\n.else\n.set step, 4\n.endif\n\
                   .macro advance\n  s_add_u32 s0, s0, step\n.endm\n";
    let text = WITH_SYMBOLS.replace("v_mov_b32 v9, 0", "advance");
    let text = explore_second(&format!("{prelude}{text}")).function_only().unwrap().text;
    assert!(text.contains(prelude) && !text.contains("never_used"), "{text}");
}

#[test]
fn reduced_assembly_keeps_the_symbols_that_it_uses() {
    let explorer = explore_second(WITH_SYMBOLS);
    let row = all_rows(&explorer).into_iter().find(|row| text_of(row).contains("v_not_b32")).unwrap();
    let mut reducer = explorer.reducer(row.key).unwrap();
    while !reducer.step().is_done {}
    let text = reducer.result().unwrap().text;
    assert!(!text.contains("v_mov_b32") && !text.contains("unused"), "{text}");
    assert_eq!(error_count(&text), 1, "{text}");
}

#[test]
fn a_reduction_that_removed_nothing_says_so() {
    let smallest = reduce(&format!("{RUN}{LOOP}"), "S_WAITCNT 3953").text;
    let (explorer, _) = explore(&smallest);
    let wait = all_rows(&explorer).into_iter().find(|row| row.change == Change::Inserted).unwrap();
    let mut reducer = explorer.reducer(wait.key).unwrap();
    while !reducer.step().is_done {}
    assert!(reducer.result().unwrap_err().starts_with("Reduce removed nothing"));
}

#[test]
fn a_row_with_nothing_to_keep_is_refused() {
    let (explorer, _) = explore(&format!("{RUN}{LOOP}"));
    let row = all_rows(&explorer).into_iter().find(|row| text_of(row).contains("S_ADD_U32")).unwrap();
    assert!(explorer.reducer(row.key).is_err());
}

#[test]
fn a_report_shows_the_change_its_reason_and_the_command() {
    let (mut explorer, report) = explore(&format!("{RUN}{LOOP}"));
    let wait = all_rows(&explorer).into_iter().find(|row| row.change == Change::Inserted).unwrap();
    let text = explorer.markdown(&report, Some(wait.key), Some("https://example.org/#1x")).text;
    let parts = ["### `looped` on gfx900", "+   S_WAITCNT 3953  ; vmcnt(1)", "**Why**", "llc -mtriple", "name: looped"];
    assert!(parts.iter().all(|part| text.contains(part)) && text.contains("(<https://example.org/#1x>)"), "{text}");
}
