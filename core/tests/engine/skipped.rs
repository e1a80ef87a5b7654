//! Text that may be code is read, or reported at its line. No verdict is clean and complete without it.

use mirx_core::explore::{Diagnostic, FileAudit, LlcCommand, Severity};

/// Line 7 reads what line 6 loads.
pub const RACY_MIR: &str = "\
---
name: racy
machineFunctionInfo: { isEntryFunction: true }
body: |
  bb.0:
    $vgpr12 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    $vgpr3 = V_MOV_B32_e32 $vgpr12, implicit $exec
    S_ENDPGM 0
...
";

/// Line 3 reads what line 2 loads.
const RACY_ASSEMBLY: &str = "racy:\n\tds_read_b32 v1, v0\n\tv_mov_b32_e32 v2, v1\n\ts_endpgm\n";

const RACY_BLOCKS: &str = "\
bb.0:
  successors: %bb.2
  $vgpr12 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
  S_BRANCH %bb.2

bb.1:
  S_ENDPGM 0

bb.2:
  $vgpr3 = V_MOV_B32_e32 $vgpr12, implicit $exec
  S_ENDPGM 0
";

pub fn audit(text: &str) -> FileAudit {
    LlcCommand::parse(&["-mcpu=gfx942"]).unwrap().audit(text)
}

pub fn line_of(diagnostic: &Diagnostic) -> u32 {
    diagnostic.location.map_or(0, |at| at.line)
}

fn races(text: &str) -> Vec<u32> {
    let findings = audit(text).findings.into_iter();
    findings.filter(|it| it.severity == Severity::Error && it.wait.is_some()).map(|it| it.line).collect()
}

fn gaps(text: &str) -> Vec<u32> {
    audit(text).diagnostics.iter().filter(|it| it.is_gap).map(line_of).collect()
}

#[track_caller]
fn assert_gap(text: &str, line: u32, words: &str) {
    let FileAudit { diagnostics, complete, .. } = audit(text);
    let is_it = |it: &Diagnostic| it.is_gap && line_of(it) == line && it.message.contains(words);
    assert!(!complete && diagnostics.iter().any(is_it), "{text}\n{diagnostics:#?}");
}

fn marked(mark: &str, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}

#[test]
fn a_fence_in_a_comment_is_part_of_the_comment() {
    let text = format!("/* Call it so:\n```\ns_nop 1\n```\n*/\n{RACY_ASSEMBLY}");
    assert_eq!((races(&text), gaps(&text)), (vec![8], vec![]));
    assert_eq!(races(&format!("From src/*.s:\n```\n{text}```\n")), [10]);
}

#[test]
fn code_outside_a_fence_or_a_quote_is_a_gap_and_prose_is_not() {
    assert_gap(&format!("```\ns_endpgm\n```\n{RACY_ASSEMBLY}"), 5, "outside the Markdown fence");
    assert_gap(&format!("S_WAITCNT 0\n```\n{RACY_MIR}```\n"), 1, "outside the Markdown fence");
    assert_gap(&format!("{}\n- v_mov_b32 v3, v1\n", marked("> ", RACY_ASSEMBLY)), 6, "outside the block quote");
    assert_gap(&format!("S_MADE_UP 1\n{RACY_MIR}"), 1, "above the start");
    assert_gap("store i32 0, ptr %p\ndefine void @f() {\n  ret void\n}\n", 1, "above the start");
    let prose =
        format!("Is an S_WAITCNT missing?\n```sh\nclang -S a.cl\n```\ngives\n```\n{RACY_ASSEMBLY}```\nA bug?\n");
    assert_eq!((races(&prose), gaps(&prose)), (vec![9], vec![]));
}

#[test]
fn code_on_the_line_of_a_fence_is_read() {
    assert_eq!(races("```ds_read_b32 v1, v0\nv_mov_b32 v2, v1```\n"), [2]);
}

#[test]
fn several_fences_are_one_text_and_that_is_said() {
    let text = "```\nds_read_b32 v1, v0\n```\nand then\n```\nv_mov_b32 v2, v1\n```\n";
    assert_eq!(races(text), [6]);
    assert!(audit(text).diagnostics.iter().any(|it| line_of(it) == 6 && it.message.contains("going on")));
}

#[test]
fn a_jump_in_line_numbers_is_a_gap() {
    assert_gap("7: s_nop 0\n8: s_nop 0\n9: s_nop 0\n31: s_nop 0\n32: s_endpgm\n", 4, "from 9 to 31");
}

#[test]
fn a_patch_is_read_by_its_new_side() {
    let assembly = marked(" ", RACY_ASSEMBLY).replace(" \tv_mov", "-\ts_waitcnt lgkmcnt(0)\n \tv_mov");
    let mir = marked(" ", RACY_MIR).replace("     $vgpr3", "-    S_WAITCNT 0\n+    $vgpr3");
    let new_file = format!("diff --git a/k b/k\n--- /dev/null\n+++ b/k\n@@ -0,0 +1,9 @@\n{}", marked("+", RACY_MIR));
    let whole_file = format!("--- a/k.s\n+++ b/k.s\n@@ -1,5 +1,4 @@\n{assembly}");
    for (patch, race) in [(assembly, 4), (mir, 8), (new_file, 11), (whole_file, 7)] {
        assert_eq!((races(&patch), gaps(&patch)), (vec![race], vec![]), "{patch}");
        assert!(audit(&patch).diagnostics.iter().any(|note| note.message.contains("new side")));
    }
}

#[test]
fn what_a_patch_leaves_out_is_a_gap() {
    let hunk = |line: u32| format!("@@ -{line},3 +{line},4 @@ k:\n+\ts_nop 1\n \ts_nop 2\n \ts_nop 3\n \ts_nop 4\n");
    let patch = hunk(10) + &hunk(40);
    assert_gap(&patch, 1, "lines 1 to 9");
    assert_gap(&patch, 6, "lines 14 to 39");
    assert_gap(&patch, 10, "what follows");
    assert_gap("@@ -0,0 +1,9 @@\n+s_nop 0\n", 2, "cut off");
}

#[test]
fn lit_s_mark_is_a_comment_beside_other_code() {
    let text = format!("# | $vgpr0 = COPY $vgpr1 | a copy |\n{RACY_MIR}");
    assert_eq!((races(&text), gaps(&text)), (vec![8], vec![]));
    assert_gap(&(marked("# | ", RACY_ASSEMBLY) + "# `---data was truncated--------\n"), 5, "lit cut");
}

#[test]
fn what_the_reader_of_mir_does_not_understand_is_a_gap() {
    let cases = [
        ("V_MADE_UP $vgpr1", "no opcode"),
        ("ASYNCMARK", "asynchronous"),
        ("WAIT_ASYNCMARK 1", "asynchronous"),
        ("GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 0, 0, 1, implicit $m0, implicit $exec", "no known form"),
        ("S_WAITCNT 0, 1, 2", "no known form"),
        ("$vgpr0 = COPY", "one source"),
        ("$vgpr0 = V_MOV_B32_e32 madeup($vgpr12), implicit $exec", "no operand `madeup"),
        ("$vgpr0 = V_CNDMASK_B32_e32 0, $vgpr1, implicit $exec", "lacks `implicit $vcc`"),
        ("/* S_NOP 0", "not closed"),
        ("successors:", "right after"),
    ];
    for (line, words) in cases {
        assert_gap(&RACY_MIR.replace("    $vgpr3", &format!("    {line}\n    $vgpr3")), 7, words);
    }
    assert_gap(&RACY_MIR.replace("...", "... S_NOP 0"), 9, "after this marker");
    assert_gap(&RACY_MIR.replace("body: |", "body: S_NOP 0"), 4, "`body: |`");
    assert_gap(&RACY_MIR.replace("---", "--- |"), 4, "inside the IR module");
    assert_gap(&RACY_BLOCKS.replace("successors: %bb.2", "successors: %bb.1"), 4, "not among");
}

#[test]
fn a_gap_outlasts_a_flood_of_other_warnings() {
    let warning = |n: u32| format!("    %{n}:no_such_class = IMPLICIT_DEF\n");
    let function = |n: u32| format!("---\nname: f{n}\nbody: |\n  bb.0:\n{}", String::from_iter((0..110).map(warning)));
    let text = String::from_iter((0..11).map(function)) + "    V_MADE_UP\n";
    assert_gap(&text, text.lines().count() as u32, "V_MADE_UP");
}

/// The racy blocks as MIR, as a bare body and as a dump.
fn racy_forms() -> [String; 3] {
    let fields = "---\nname: racy\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n";
    let header = "# *** IR Dump Before A Pass (a-pass) ***:\n# Machine code for function racy: NoVRegs\n\n";
    [
        format!("{fields}{}...\n", marked("  ", RACY_BLOCKS)),
        RACY_BLOCKS.to_owned(),
        format!("{header}{RACY_BLOCKS}\n# End machine code for function racy.\n"),
    ]
}

fn is_clean(text: &str) -> bool {
    let audit = audit(text);
    audit.complete && audit.findings.iter().all(|finding| finding.severity != Severity::Error)
}

#[test]
fn no_line_of_junk_hides_a_race() {
    const JUNK: [&str; 24] = [
        "some words",
        "TODO",
        "...",
        "[...]",
        "---",
        "--- |",
        "```",
        "/*",
        "\"",
        "{",
        "}",
        "name: other",
        "body: |",
        "stack:",
        "alignment: 4",
        "key: value",
        "successors:",
        "bb.",
        "<<<<<<< HEAD",
        "@@ -1,2 +1,2 @@",
        "+ S_NOP 0",
        "define void @f() {",
        "# End machine code for function racy.",
        "# *** IR Dump After A Pass (a-pass) ***:",
    ];
    let mut clean = Vec::new();
    for text in racy_forms() {
        assert_eq!(races(&text).len(), 1, "{text}");
        let starts = text.match_indices('\n').map(|(at, _)| at + 1).chain([0]);
        for (at, junk) in starts.flat_map(|at| JUNK.map(|junk| (at, junk))) {
            let damaged = format!("{}{junk}\n{}", &text[..at], &text[at..]);
            if is_clean(&damaged) {
                clean.push(damaged);
            }
        }
    }
    assert!(clean.is_empty(), "{}", clean.join("\n========\n"));
}

#[test]
fn a_cut_inside_the_racing_instruction_is_not_clean() {
    let (start, end) = (RACY_MIR.find("$vgpr3").unwrap(), RACY_MIR.find("S_ENDPGM").unwrap());
    for at in start + 1..end {
        assert!(!is_clean(&RACY_MIR[..at]), "{}", &RACY_MIR[..at]);
    }
}

#[test]
fn a_dump_that_is_cut_anywhere_is_not_clean() {
    let [.., dump] = racy_forms();
    for at in 0..dump.len() {
        assert!(!is_clean(&dump[..at]), "{}", &dump[..at]);
    }
    assert_gap(&dump.replace("bb.1:", "...\nbb.1:"), 9, "left out");
    assert_gap(&format!("  S_NOP 0\n\n# End machine code for function f.\n{dump}"), 3, "start is cut off");
    assert_gap(&format!("{dump}  S_NOP 0\n"), 17, "in no dump");
}
