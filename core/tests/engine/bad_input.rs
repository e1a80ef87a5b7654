//! Bad input gets a message at its place, hides nothing else, and never makes the engine panic.

use mirx_core::explore::{LlcCommand, MAX_INPUT_BYTES, Output, Severity, Test, Verdict};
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
fn input_past_the_size_limit_is_refused() {
    let output = run(&["-run-pass=none"], &" ".repeat(MAX_INPUT_BYTES + 1));
    assert!(output.diagnostics[0].message.contains("64 MiB"));
}

#[test]
fn text_that_is_far_denser_than_code_is_refused() {
    let functions: String = (0..50_000).map(|number| format!("k{number}:\ns_endpgm\n")).collect();
    let dump = "# Machine code for function f: NoVRegs\nbb.0:\n";
    for (start, line, count) in [("s_nop 0\n", "x\n", 400_000), (dump, "x\n", 150_000), (&functions, "", 0)] {
        let diagnostics =
            run(&["-mcpu=gfx942", "-run-pass=none"], &(start.to_owned() + &line.repeat(count))).diagnostics;
        assert!(matches!(&diagnostics[..], [error] if error.message.contains("too much memory")), "{diagnostics:?}");
    }
    let spacious = format!("s_endpgm{}", "\n".repeat(400_000));
    assert!(run(&["-mcpu=gfx942", "-run-pass=none"], &spacious).text == spacious);
}

#[test]
fn fields_with_countless_values_or_long_keys_are_refused() {
    let long_key = format!("frameInfo:\n  {}:\n    a: 1\n    b: 2", "k".repeat(300));
    for fields in [format!("calleeSavedRegisters: [{}]", "a,".repeat(30_000)), long_key] {
        let diagnostics = run(&["-run-pass=none"], &format!("name: f\n{fields}\nbody: |\n  bb.0:\n")).diagnostics;
        assert!(
            diagnostics.iter().any(|it| it.is_error() && it.message.contains("far more values")),
            "{diagnostics:?}"
        );
    }
}

#[test]
fn each_reader_takes_deep_nesting_and_refuses_deeper() {
    let nested =
        |open: &str, inner: &str, close: &str, depth| [&open.repeat(depth), inner, &close.repeat(depth)].concat();
    let step_through = |ty: &str| format!("  getelementptr {ty}, ptr %p, i32 1\n");
    let function = |body: &str| format!("define void @f(ptr %p) {{\n{body}  ret void\n}}\n");
    let texts = |depth| {
        let types: String = (0..depth).map(|n| format!("%t{} = type [1 x %t{n}]\n", n + 1)).collect();
        let each_type: String = (0..=depth).map(|n| step_through(&format!("%t{n}"))).collect();
        [
            with_line(&format!("DBG_VALUE $noreg, $noreg, !1, !DIExpression{}", nested("(", "", ")", depth))),
            format!("name: f\nconstants: {}\nbody: |\n  bb.0:\n", nested("[", "", "]", depth)),
            format!("16B  DBG_VALUE $noreg, $noreg, !1, !DIExpression{}", nested("(", "", ")", depth)),
            format!("s_waitcnt vmcnt{}", nested("(", "1", ")", depth)),
            format!("x = {}\ns_endpgm", nested("(", "1", ")", depth)),
            function(&step_through(&nested("[1 x ", "i8", "]", depth))),
            function("") + "!0 = " + &nested("!{", "", "}", depth),
            format!("%t0 = type i8\n{types}{}", function(&each_type)),
        ]
    };
    let error = |text: &str| {
        let flags =
            ["-mcpu=gfx900", if text.contains("define") { "-stop-after=finalize-isel" } else { "-run-pass=none" }];
        run(&flags, text).diagnostics.into_iter().find(|it| it.is_error()).map(|it| it.message)
    };
    for (deep, deeper) in texts(250).into_iter().zip(texts(260)) {
        assert_eq!(error(&deep), None, "{deep}");
        assert!(error(&deeper).is_some_and(|it| it.contains("256") || it.contains("recursion")), "{deeper}");
    }
    for (open, close) in [("{{", "}}"), ("[[#", "]]")] {
        let check = |depth| {
            let test = format!("RUN: FileCheck %s < %s\nCHECK: {open}{}{close}", nested("(", "1", ")", depth));
            Test::new(&test).run_all().remove(0).checks.remove(0)
        };
        assert_eq!(check(250).verdict, Verdict::Passed);
        assert!(check(260).message.contains("256"));
    }
}

#[test]
fn a_short_test_cannot_grow_without_bound() {
    let doubled_file = "RUN: cat %s > %t\n".to_owned() + &"RUN: cat %t %t > %t\n".repeat(40);
    let names: String = (0..40).map(|n| format!("DEFINE: %{{{}}} = %{{{n}}} %{{{n}}}\n", n + 1)).collect();
    for (test, cause) in [(doubled_file, "too much text"), (names + "RUN: cat %{40}\n", "DEFINEs")] {
        let last = Test::new(&test).run_all().pop().unwrap();
        assert!(last.verdict == Verdict::Skipped && last.summary().contains(cause), "{last:?}");
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let output = run(&["-run-pass=none"], &format!("define void @f() {{\n  ret void\n}}\n{}", "oops\n".repeat(1500)));
    assert_eq!(output.diagnostics.iter().filter(|it| it.message.contains("oops")).count(), 1000);
    assert!(output.diagnostics.iter().any(|note| note.message.contains("500 more")));
}

proptest! {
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

#[test]
fn what_is_no_machine_code_is_named_with_a_command() {
    let utf16: Vec<u8> = "\u{feff}s_endpgm\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str, &str); 10] = [
        (b"\x7fELF\x02\x01\x01\x40\x04\0\0\0\0\0\0\0\x01\0\xe0\0", "ELF code object", "llvm-objdump -d"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x01\0\x3e\0", "ELF file", "llvm-objdump --offloading"),
        (b"__CLANG_OFFLOAD_BUNDLE__\x02\0\0\0", "offload bundle", "clang-offload-bundler --unbundle"),
        (b"CCOB\x03\0\x01\0", "offload bundle", "clang-offload-bundler --unbundle"),
        (b"BC\xc0\xde\x35\x14\0\0", "bitcode", "llvm-dis"),
        (&utf16, "UTF-16", "iconv"),
        (b"\x1f\x8b\x08\0\0\0", "binary file", "mirx reads"),
        (b"__global__ void k(int *p) {\n  int i = p[0] % 2;\n}\n", "HIP source", "--cuda-device-only"),
        (b"kernel void k(global int *p) { *p = 1; }\n", "OpenCL source", "clang -x cl"),
        (b"int twice(int x) {\n  return 2 * x;\n}\n", "C++ source", "clang -x c++"),
    ];
    for (bytes, kind, command) in cases {
        let diagnostics = run(&["-run-pass=none"], &String::from_utf8_lossy(bytes)).diagnostics;
        let names_it = |message: &str| message.contains(kind) && message.contains(command);
        assert!(diagnostics.iter().any(|it| it.is_error() && names_it(&it.message)), "{kind}: {diagnostics:?}");
    }
}

#[test]
fn spellings_from_after_llvm_22_are_read_and_kept() {
    let lds_load = "GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 0, 0, 0, implicit $m0, implicit $exec";
    for line in ["$vgpr4 = lr-split COPY $vgpr5", lds_load] {
        let output = run(&["-mcpu=gfx942", "-run-pass=none"], &with_line(line));
        assert!(output.diagnostics.is_empty() && output.text.contains(line), "{output:?}");
    }
}

#[test]
fn a_target_id_sets_its_features() {
    let options = |flags: &[&str]| format!("{:?}", LlcCommand::parse(flags).unwrap());
    assert_eq!(options(&["-mcpu=gfx942:sramecc+:xnack-"]), options(&["-mcpu=gfx942", "-mattr=+sramecc,-xnack"]));
    assert_eq!(options(&["-mattr=+xnack", "-mcpu=gfx942:xnack-"]), options(&["-mcpu=gfx942", "-mattr=-xnack,+xnack"]));
    assert!(LlcCommand::parse(&["-mcpu=gfx942:xnack"]).unwrap_err().to_string().contains("`xnack-`"));
}
