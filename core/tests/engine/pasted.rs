//! Text as people really save and paste it gives the same result as clean text.

use mirx_core::explore::{LlcCommand, Output};

const CLEAN: &str = "\
# Größe: one load, and a use of it
--- |
  define amdgpu_kernel void @first(ptr addrspace(1) %in) #0 {
    ret void
  }
  attributes #0 = { \"target-cpu\"=\"gfx1100\" }
...
---
name: first
alignment: 4
liveins:
  - { reg: '$vgpr0_vgpr1' }
stack:
  - { id: 0, size: 4,
      alignment: 4 }
  - id: 1
    size: 8
    alignment: 4
machineFunctionInfo:
  argumentInfo:
    workItemIDX: { reg: '$vgpr0' }
  mode:
    ieee: true
  isEntryFunction: true
body: |
  bb.0:
    liveins: $vgpr0_vgpr1

    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (load (s32) from %ir.in)
    $vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec
    S_ENDPGM 0
...
";

fn run(text: &str) -> Output {
    LlcCommand::parse(&["-run-pass=si-insert-waitcnts"]).unwrap().run(text)
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().zip(1..).map(|(line, number)| change(number, line) + "\n").collect()
}

/// Each damaged form of `text`, with a word of the note that should name its repair.
fn damaged(text: &str) -> Vec<(String, Option<&'static str>)> {
    let flat = each_line(text, |_, line| line.trim_start().into());
    let column = each_line(text, |number, _| number.to_string());
    vec![
        (text.replace('\n', "\r\n"), None),
        (text.replace('\n', "\r"), None),
        (format!("\u{feff}{text}"), None),
        (text.trim_end().into(), None),
        (each_line(text, |_, line| format!("{line}  \t")), None),
        (each_line(text, |_, line| format!("    {line}")), None),
        (text.replace("  ", "\t"), Some("indentation")),
        (text.replace(' ', "\u{a0}"), Some("non-breaking")),
        (format!("See this:\n```yaml\n{text}```\nThanks!"), Some("fence")),
        (each_line(&format!("```\n{text}```"), |_, line| format!("> {line}")), Some("quotation")),
        (format!("“{text}”"), Some("quotation")),
        (each_line(text, |number, line| format!("{number:>4}\t{line}")), Some("line numbers")),
        (each_line(text, |number, line| format!("{:>3} | {line}", number + 95)), Some("line numbers")),
        (each_line(text, |number, line| format!("{number}:{line}")), Some("line numbers")),
        (each_line(text, |_, line| format!("| {line} |")), Some("separators")),
        (format!("kernel.mir\n32 lines\n{column}|\n{flat}|\n"), Some("column")),
        (format!("kernel.mir\n\n{}", flat.replace('\n', "\n|\n|\n")), Some("title")),
        (flat, Some("indentation")),
    ]
}

#[test]
fn damage_changes_nothing_but_the_notes() {
    let clean = run(CLEAN);
    // `vmcnt(0)` on gfx1100, and no entry wait: the attribute and `isEntryFunction` were both read.
    assert_eq!(clean.text.matches("S_WAITCNT").count(), 1);
    assert!(clean.text.contains("S_WAITCNT 1015\n"));
    assert_eq!(clean.diagnostics, []);
    // The IR is kept as written, so its indentation may be gone.
    let essence = |text: &str| {
        let (module, functions) = text.split_once("...\n").unwrap();
        (module.split_whitespace().collect::<String>(), functions.to_owned())
    };
    for (text, repair) in damaged(CLEAN) {
        let output = run(&text);
        let notes: Vec<_> = output.diagnostics.iter().map(|note| &note.message).collect();
        assert_eq!(essence(&output.text), essence(&clean.text), "{text}\n{notes:?}");
        assert!(
            repair.map_or(notes.is_empty(), |word| notes.iter().any(|note| note.contains(word))),
            "{text}\n{notes:?}"
        );
    }
}

#[test]
fn errors_point_into_the_text_as_it_was_given() {
    for (text, _) in damaged(&CLEAN.replace("$vgpr2, implicit", "$vgrp2, implicit")) {
        let output = run(&text);
        let error = output.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).expect(&text);
        let at = error.location.unwrap();
        assert_eq!(text.get(at.start_byte as usize..at.end_byte as usize), Some("$vgrp2"), "{text}");
    }
}

#[test]
fn a_bare_body_is_one_function() {
    let output = run("$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0\n$sgpr1 = S_MOV_B32 $sgpr0\n");
    assert!(output.text.contains("name: pasted\n"));
    assert!(output.text.contains("S_WAITCNT 127\n    $sgpr1 = S_MOV_B32"));
    assert!(output.diagnostics[0].message.contains("bare body"));
}
