//! Bad input gets a message at its place, hides nothing else, and never makes the engine panic.

use mirx_core::explore::{LlcCommand, MAX_INPUT_BYTES, Output, Severity};
use mirx_random::{Module, Options};
use proptest::prelude::*;

const ALL_PASSES: &str =
    "-run-pass=machine-scheduler,si-optimize-exec-masking-pre-ra,si-memory-legalizer,si-insert-waitcnts";

fn run(flags: &[&str], text: &str) -> Output {
    LlcCommand::parse(flags).unwrap().run(text)
}

/// A function whose fifth line is `line`, and a good one after it.
fn with_line(line: &str) -> String {
    format!(
        "---\nname: bad\nbody: |\n  bb.0:\n    {line}\n...\n---\nname: good\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
    )
}

#[test]
fn an_error_has_its_line_and_column_and_spares_other_functions() {
    let cases = [
        ("$vgpr0 = COPY $vgpr9999", 19, "unknown register `$vgpr9999`"),
        ("S_BRANCH %bb.7", 14, "no block `bb.7`"),
        ("$vgpr0 COPY $vgpr1", 12, "expected `=`"),
        ("S_NOP 0 1", 13, "expected `,`"),
        ("S_NOP 99999999999999999999999", 11, "out of range"),
        ("%0:vgpr_32 = COPY %0:sreg_32", 26, "`vgpr_32` before"),
        ("%0:vgpr_32 = COPY %1.sub99", 26, "sub-register index `sub99`"),
        ("S_NOP 0 :: (lode (s32))", 17, "`load` or `store`"),
        ("INLINEASM &\"open, 1", 16, "not closed"),
        ("BUNDLE {", 12, "bundle is not closed"),
        ("S_WAITCNT .Vmcnt_99", 5, "up to 63 on gfx900"),
    ];
    for (line, column, message) in cases {
        let output = run(&["-mcpu=gfx900", "-run-pass=none"], &with_line(line));
        let error = output.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).expect(line);
        assert!(error.message.contains(message), "{line}: {}", error.message);
        assert_eq!(error.location.map(|at| (at.line, at.column)), Some((5, column)), "{line}");
        assert!(output.text.contains("name: good") && !output.text.contains("name: bad"), "{line}");
    }
}

#[test]
fn an_unknown_opcode_is_a_warning_and_is_kept() {
    let output = run(
        &["-mcpu=gfx900", "-run-pass=si-insert-waitcnts"],
        &with_line("$vgpr0 = V_FROBNICATE_B32 1, implicit $exec"),
    );
    let warning = &output.diagnostics[0];
    assert_eq!((warning.severity, warning.location.unwrap().line), (Severity::Warning, 5));
    assert!(warning.message.contains("V_FROBNICATE_B32"));
    assert!(output.text.contains("$vgpr0 = V_FROBNICATE_B32 1, implicit $exec\n"));
}

#[test]
fn an_unknown_pass_or_gpu_lists_the_known_ones() {
    assert!(LlcCommand::parse(&["-run-pass", "greedy"]).unwrap_err().to_string().contains("si-insert-waitcnts"));
    assert!(LlcCommand::parse(&["--mcpu=gfx9000"]).unwrap_err().to_string().contains("gfx1250"));
}

#[test]
fn input_past_the_limits_is_refused() {
    let deep = "(".repeat(300);
    let too_deep =
        [with_line(&format!("DBG_VALUE !DIExpression{deep}")), format!("name: f\nstack: {}", "[".repeat(300))];
    for text in too_deep {
        let output = run(&["-run-pass=none"], &text);
        assert!(output.diagnostics[0].is_error() && !output.text.contains("DBG_VALUE"));
    }
    let output = run(&["-run-pass=none"], &" ".repeat(MAX_INPUT_BYTES + 1));
    assert!(output.diagnostics[0].message.contains("64 MiB"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Valid functions with words dropped, swapped or replaced. Most still read, so the passes see them too.
    #[test]
    fn mangled_functions_give_a_result_or_an_error(
        seed: u64,
        allocated: bool,
        edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index, u8)>(), 1..4),
    ) {
        let module = Module::random(seed, 1, &if allocated { Options::allocated() } else { Options::unallocated() });
        let text = module.to_string();
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
        for (at, from, how) in edits {
            let (at, from) = (at.index(words.len()), from.index(words.len()));
            words[at] = ["", words[from], words[from], "é ", "-1, ", "$noreg, ", "%0, ", "{\n"][usize::from(how % 8)];
        }
        let gpu = module.gpu.flags();
        let flags: Vec<&str> = gpu.iter().map(AsRef::as_ref).chain([ALL_PASSES, "--preview-virtual"]).collect();
        let output = run(&flags, &words.concat());
        prop_assert!(output.text.contains("body:") || output.diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
    }
}

#[test]
fn an_empty_file_does_not_pass_the_audit() {
    let audit = LlcCommand::parse(&["-mcpu=gfx942"]).unwrap().audit("");
    assert!(audit.diagnostics.iter().any(|error| error.is_error() && error.message.contains("no code")));
}

#[test]
fn a_long_chain_of_early_returns_is_refused() {
    let link = |n: u32| {
        let branch = format!("%c{n} = icmp eq i32 %x, {n}\n  br i1 %c{n}, label %r{n}, label %b{}", n + 1);
        format!("b{n}:\n  {branch}\nr{n}:\n  store i32 {n}, ptr %p\n  ret void\n")
    };
    let chain: String = (0..1000).map(link).collect();
    let text = format!("define void @f(i32 %x, ptr %p) {{\n{chain}b1000:\n  ret void\n}}\n");
    let output = run(&["-mcpu=gfx900", "-stop-after=finalize-isel"], &text);
    assert!(output.diagnostics[0].message.contains("over 256"), "{:?}", output.diagnostics);
}
