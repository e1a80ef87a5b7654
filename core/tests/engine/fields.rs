//! The YAML keys and values of a function. Those that are refused here, llc 22 refuses too.

use mirx_core::explore::{LlcCommand, Output, Severity};

use crate::skipped::{RACY_MIR, audit, line_of};

/// The fields start at line 3.
fn run(fields: &str) -> Output {
    let text = format!("---\nname: f\n{fields}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n");
    LlcCommand::parse(&["-mcpu=gfx942", "-run-pass=si-insert-waitcnts"]).unwrap().run(&text)
}

#[test]
fn a_wrong_key_or_value_is_an_error_at_its_line() {
    let cases = [
        ("tracksRegLivness: true", 3, "did you mean `tracksRegLiveness`?"),
        ("frameInfo:\n  hasCalls: true\nlivins: []", 5, "did you mean `liveins`?"),
        ("machineFunctionInfo:\n  isentryfunction: true", 4, "did you mean `isEntryFunction`?"),
        ("machineFunctionInfo:\n  mode:\n    iee: true", 5, "did you mean `ieee`?"),
        ("machineFunctionInfo:\n  argumentInfo:\n    queuePtr: { rge: '$sgpr0_sgpr1' }", 5, "did you mean `reg`?"),
        ("stack:\n  - { id: 0, size: 4 }\n  - { id: 1, szie: 4 }", 5, "did you mean `size`?"),
        ("isEntryFunction: true", 3, "belongs under `machineFunctionInfo`"),
        ("frameInfo:\n  isEntryFunction: true", 4, "belongs under `machineFunctionInfo`"),
        ("machineFunctionInfo:\n  isEntryFunction: ture", 4, "`true` or `false`, not `ture`"),
        ("machineFunctionInfo: true", 3, "takes keys"),
        ("frameInfo:\n  stackSize: -4", 4, "from 0 up"),
        ("stack:\n  - { id: 0, type: spill }", 4, "`spill-slot`"),
        ("liveins:\n  reg: '$vgpr0'", 3, "a list of items"),
        ("isSSA: true\nisSSA: false", 4, "twice"),
        ("frameInfo:\n  hasCalls: true\nframeInfo:\n  stackSize: 4", 5, "twice"),
    ];
    for (fields, line, words) in cases {
        let Output { text, diagnostics, .. } = run(fields);
        let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).collect();
        assert!(
            matches!(errors[..], [it] if line_of(it) == line && it.message.contains(words)),
            "{fields}: {errors:?}"
        );
        assert_eq!(text, "");
    }
}

#[test]
fn a_key_that_is_close_to_none_is_a_warning_and_is_kept() {
    let cases = [
        "futureProperty: true",
        "frameInfo:\n  hasCalls: false\nfutureProperty:\n  - { anything: 1 }",
        "registers:\n  - { id: 0, class: vgpr_32, futureProperty: 1 }\n  - { id: 1, class: vgpr_32, futureProperty: 2 }",
    ];
    for fields in cases {
        let Output { text, diagnostics, .. } = run(fields);
        assert!(matches!(&diagnostics[..], [it] if it.severity == Severity::Warning && !it.is_gap), "{diagnostics:?}");
        assert!(diagnostics[0].message.contains("`futureProperty`") && text.contains(fields), "{text}");
    }
}

#[test]
fn keys_of_old_releases_are_known() {
    let stack = "stack:\n  - { id: 0, size: 4, stack-id: 1, di-variable: '' }";
    let info = "machineFunctionInfo:\n  scratchWaveOffsetReg: '$sgpr4'\n  mode:\n    fp32-denormals: true";
    assert_eq!(run(&format!("hasEHCatchret: false\nframeInfo:\n  savePoint: ''\n{stack}\n{info}")).diagnostics, []);
}

/// Only a function that is called starts with a wait.
#[test]
fn each_spelling_of_a_boolean_counts() {
    for (value, waits) in [("yes", false), ("On", false), ("no", true)] {
        let output = run(&format!("machineFunctionInfo:\n  isEntryFunction: {value}"));
        assert_eq!(output.text.contains("S_WAITCNT 0"), waits, "{value}");
    }
}

#[test]
fn a_function_without_a_body_is_not_clean() {
    let (fields, _) = RACY_MIR.split_once("body").unwrap();
    for (text, line) in [(RACY_MIR.replace("body: |\n", ""), 4), (fields.to_owned(), 2)] {
        let audit = audit(&text);
        assert!(!audit.complete);
        assert!(audit.diagnostics.iter().any(|it| line_of(it) == line && it.message.contains("`body:")), "{text}");
    }
}
