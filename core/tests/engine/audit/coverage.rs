//! What is skipped or not understood is part of the result.

use mirx_core::explore::{FileAudit, Severity};

use super::{audit, errors};

/// A text with one missing wait.
struct Racy {
    text: &'static str,
    /// The first line of its code, counted from 0.
    first: usize,
    /// The code at risk, up to its last register.
    consumer: &'static str,
}

const RACY: [Racy; 4] = [
    Racy {
        text: ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"
first:
  s_endpgm
second:
  s_mov_b32 s4, 0
  global_load_dword v1, v0, s[0:1]
  s_cbranch_scc1 .Lover
  s_waitcnt vmcnt(0)
.Lover:
  v_add_f32_e32 v2, v1, v3
  s_endpgm
",
        first: 1,
        consumer: "v_add_f32_e32 v2, v1, v3",
    },
    Racy {
        text: ".macro accumulate sum, x
  v_add_f32_e32 v[\\sum], v[\\x], v[\\sum]
.endm
k:
  ds_read_b32 v1, v0
.if 1
  accumulate 2, 1
.endif
  s_endpgm
",
        first: 0,
        consumer: "accumulate 2, 1",
    },
    Racy {
        text: "---
name: k
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr1 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec

  bb.1:
    $vgpr2 = V_ADD_F32_e32 $vgpr3, $vgpr1, implicit $mode, implicit $exec
    S_ENDPGM 0
...
",
        first: 1,
        consumer: "$vgpr3, $vgpr1",
    },
    Racy {
        text: "# *** IR Dump After SI Memory Legalizer (si-memory-legalizer) ***:
# Machine code for function k: NoPHIs, NoVRegs

bb.0:
  S_WAITCNT 0
  $vgpr1 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec
  $vgpr2 = V_ADD_F32_e32 $vgpr3, $vgpr1, implicit $mode, implicit $exec
  S_ENDPGM 0

# End machine code for function k.
",
        first: 3,
        consumer: "$vgpr3, $vgpr1",
    },
];

/// What strays into pasted code, and what opens something that is never closed.
const JUNK: [&str; 34] = [
    "junk",
    "Thanks, that worked for me.",
    "$ cat build/*.s",
    "/* to do",
    "*/",
    "```",
    "```asm",
    "\"",
    "> quoted",
    "+ added",
    "- removed",
    "<<<<<<< HEAD",
    "=======",
    "@@ -1,3 +1,4 @@",
    "#if 0",
    "#define v1 v9",
    ".if 0",
    ".else",
    ".rept 0",
    ".macro m",
    ".endm",
    ".amdgpu_metadata",
    ".amd_kernel_code_t",
    ".long 0xbf8c0f70",
    ".unheard_of 1",
    "...",
    "---",
    "--- |",
    "name: other",
    "key: |",
    "body: |",
    "}",
    "# End machine code for function k.",
    "\u{fffd}\u{0}",
];

fn is_clean_and_complete(audit: &FileAudit) -> bool {
    audit.complete && errors(audit).next().is_none()
}

#[test]
fn each_text_has_its_race_and_is_read_whole() {
    for racy in RACY {
        let audit = audit("-mcpu=gfx942", racy.text);
        assert!(audit.complete && errors(&audit).count() == 1, "{}{audit:#?}", racy.text);
    }
}

#[test]
fn no_line_of_junk_hides_a_race() {
    let mut hidden = Vec::new();
    for racy in RACY {
        let lines: Vec<_> = racy.text.lines().collect();
        for (at, junk) in (racy.first..=lines.len()).flat_map(|at| JUNK.map(|junk| (at, junk))) {
            // Here it makes a valid program, in which the use is not assembled.
            if junk == ".else" && lines[..at].last() == Some(&".if 1") {
                continue;
            }
            for indent in ["", "    "] {
                let text = format!("{}\n{indent}{junk}\n{}\n", lines[..at].join("\n"), lines[at..].join("\n"));
                hidden.extend(is_clean_and_complete(&audit("-mcpu=gfx942", &text)).then_some(text));
            }
        }
    }
    assert!(hidden.is_empty(), "{} texts, such as:\n{}", hidden.len(), hidden[..hidden.len().min(5)].join("\n=====\n"));
}

#[test]
fn no_cut_is_clean_and_complete_unless_a_program_without_the_race_remains() {
    let mut hidden = Vec::new();
    for racy in RACY {
        let start = racy.text.split_inclusive('\n').take(racy.first).map(str::len).sum();
        let race_ends = racy.text.find(racy.consumer).unwrap() + racy.consumer.len();
        for end in start..racy.text.len() {
            let (text, rest) = racy.text.split_at(end);
            let last_line = text.rsplit('\n').next().unwrap().trim();
            let is_program = last_line.is_empty() || rest.starts_with('\n');
            if is_clean_and_complete(&audit("-mcpu=gfx942", text)) && (end >= race_ends || !is_program) {
                hidden.push(last_line);
            }
        }
    }
    assert!(hidden.is_empty(), "cut after: {hidden:#?}");
}

#[test]
fn what_may_be_a_macro_is_not_taken_for_prose() {
    let is_complete = |line: &str| audit("-mcpu=gfx942", &format!("{line}\nv_not_b32_e32 v2, v1\n")).complete;
    assert_eq!(["fetch v1", "fetch", "fetch(1)", "this fails for me"].map(is_complete), [false, false, false, true]);
}

#[test]
fn each_place_that_is_skipped_is_a_finding() {
    let text = "k:\n  ds_read_b32 v1, v0\n  what now?\n  s_waitcnt lgkmcnt(0)\n  what now?\n  s_endpgm\n";
    let audit = audit("-mcpu=gfx942", text);
    let found: Vec<_> = audit.findings.iter().map(|it| (it.line, it.function.as_str(), it.rule.as_str())).collect();
    // No note calls the wait needless: the line after it may be what reads v1.
    assert_eq!(found, [(3, "k", "skipped-text"), (5, "k", "skipped-text")]);
    assert!(!audit.complete);
}

#[test]
fn a_function_that_cannot_be_audited_is_a_finding() {
    let audit = audit("-mcpu=gfx942", "name: early\nbody: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n");
    let [finding] = &audit.findings[..] else { panic!("{audit:?}") };
    assert_eq!((finding.severity, finding.line, audit.complete), (Severity::Warning, 1, false));
    assert!(finding.message.contains("virtual registers") && audit.not_checked[0].contains("virtual registers"));
}
