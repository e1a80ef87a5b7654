//! The program as a shell sees it: arguments, streams and exit codes.

mod jobs;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use mirx_core::explore::{MAX_INPUT_BYTES, Permalink};

const MIRX: &str = env!("CARGO_BIN_EXE_mirx");

/// On gfx900, llc 22 puts `S_WAITCNT 3953` before line 9.
const LOADS: &str = "\
---
name: loads
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    $vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec
    $vgpr4 = V_MOV_B32_e32 $vgpr2, implicit $exec
    S_ENDPGM 0
...
";

#[derive(Debug, PartialEq)]
struct Done {
    code: i32,
    out: String,
    err: String,
}

fn start(program: &Path, words: &[&str], input: &[u8]) -> Child {
    let mut command = Command::new(program);
    command.args(words).env_remove("CLICOLOR_FORCE").current_dir(env!("CARGO_TARGET_TMPDIR"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The program may refuse its arguments without reading.
    let _ = child.stdin.take().unwrap().write_all(input);
    child
}

fn finish(child: Child) -> Done {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Done { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn mirx(line: &str, input: &str) -> Done {
    finish(start(Path::new(MIRX), &line.split_whitespace().collect::<Vec<_>>(), input.as_bytes()))
}

/// A file in the folder that the program runs in.
fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

#[test]
fn a_patch_is_judged_by_its_check_lines() {
    let patch = include_str!("../../static/examples/test-patch.diff");
    let (shown, audited) = (mirx("diff", patch), mirx("audit", patch));
    assert!(shown.out.contains("weaker: lgkmcnt(0) → no wait") && shown.out.contains("1 new error"), "{shown:?}");
    assert_eq!((shown.code, audited.code), (0, 1));
}

#[test]
fn run_takes_each_spelling_of_llc() {
    let expected = mirx("run -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-insert-waitcnts - -o -", LOADS);
    assert!(expected.out.contains("    S_WAITCNT 3953\n    $vgpr4 = "), "{expected:?}");
    assert_eq!((expected.code, expected.err.as_str()), (0, ""));
    std::fs::write(scratch("spellings.txt"), LOADS).unwrap();
    for line in [
        "run --march amdgcn --mcpu gfx900 -run-pass si-insert-waitcnts -verify-machineinstrs",
        "run spellings.txt -o=- --run-pass=none,si-insert-waitcnts -mcpu=gfx900",
    ] {
        assert_eq!(mirx(line, LOADS), expected, "{line}");
    }
    assert_eq!(mirx("run -mcpu=gfx900 -run-pass=si-insert-waitcnts -o written.mir", LOADS).out, "");
    assert_eq!(std::fs::read_to_string(scratch("written.mir")).unwrap(), expected.out);
}

#[test]
fn by_the_name_llc_it_is_mirx_run() {
    let llc = scratch(&format!("llc{}", std::env::consts::EXE_SUFFIX));
    let _ = std::fs::remove_file(&llc);
    std::fs::hard_link(MIRX, &llc).unwrap();
    let done = finish(start(&llc, &["-mcpu=gfx900", "-run-pass=si-insert-waitcnts"], LOADS.as_bytes()));
    assert!(done.out.contains("S_WAITCNT 3953"), "{done:?}");
}

#[test]
fn bad_usage_exits_with_2_and_lists_the_choices() {
    for (line, choice) in [
        ("run -run-pass=nonsense", "si-insert-waitcnts"),
        ("run -mcpu=gfx1", "gfx942"),
        ("diff -mcpu gfx1", "gfx942"),
        ("diff --function other", "loads"),
        ("diff --only greedy", "si-insert-waitcnts"),
        ("share -nonsense", "-mattr"),
        ("diff --brif", "--brief"),
        ("nonsense", "mirx"),
    ] {
        let done = mirx(line, LOADS);
        assert!(done.code == 2 && done.err.contains(choice) && done.out.is_empty(), "{line}: {done:?}");
    }
}

#[test]
fn bad_input_exits_with_1_shows_its_line_and_spares_the_other_functions() {
    let input = format!("{LOADS}---\nname: broken\nbody: |\n  bb.0:\n    S_NOP $what\n...\n");
    for command in ["run -run-pass=none", "diff"] {
        let done = mirx(command, &input);
        assert_eq!(done.code, 1);
        assert!(done.out.contains("GLOBAL_LOAD_DWORD"), "{done:?}");
        assert!(done.err.contains("<stdin>:16:11") && done.err.contains("S_NOP $what\n"), "{done:?}");
        assert_eq!(done.err.matches("error").count(), 1, "{done:?}");
    }
    assert_eq!([mirx("run missing.mir", "").code, mirx("diff", "").code], [1, 1]);
}

#[test]
fn help_and_version_are_answered_wherever_they_stand() {
    let (help, version) = (mirx("run -mcpu=gfx900 -help", ""), mirx("run -mcpu=gfx900 --version", ""));
    assert!(help.code == 0 && help.out.contains("-run-pass"), "{help:?}");
    assert_eq!((version.code, version.out), (0, format!("mirx {}\n", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn a_line_picks_its_function() {
    let input = format!("{LOADS}{}", LOADS.replace("loads", "second"));
    let done = mirx("diff -mcpu=gfx900 -line 20", &input);
    assert!(done.code == 0 && done.out.starts_with("second") && done.out.contains("vmcnt(1)"), "{done:?}");
    let link = Permalink::decode(&mirx("share --line 20", &input).out).unwrap();
    assert_eq!((link.settings.function.as_deref(), link.selection.unwrap().line), (Some("second"), 20));
    let done = mirx("diff --line 99", &input);
    assert!(done.code == 2 && done.err.contains("line 99"), "{done:?}");
}

#[test]
fn the_audit_names_a_function_that_it_could_not_read() {
    let input = format!("{LOADS}---\nname: broken\nbody: |\n  bb.0:\n    S_NOP $what\n...\n");
    let done = mirx("audit -mcpu=gfx900 --format=json", &input);
    let json: serde_json::Value = serde_json::from_str(&done.out).unwrap();
    assert_eq!(
        (done.code, &json["findings"][0]["line"], &json["findings"][0]["severity"]),
        (1, &9.into(), &"error".into())
    );
    assert_eq!(json["not_checked"][0], "broken was not checked: it has an error.");
}

#[test]
fn an_error_in_a_long_line_has_its_column() {
    for (before, after) in [(3, 9000), (9000, 3)] {
        let input = format!("bb.0:\nS_NOP{}$what ;{}\n", " ".repeat(before), "é".repeat(after));
        let done = mirx("run -run-pass=none", &input);
        assert!(done.err.contains(&format!("<stdin>:2:{}\n", 6 + before)) && done.err.len() < 2000, "{done:?}");
    }
}

#[test]
fn a_warning_is_no_failure() {
    let done = mirx("run -run-pass=none", &LOADS.replace("S_ENDPGM", "S_INVENTED"));
    assert!(done.code == 0 && done.err.starts_with("warning"), "{done:?}");
}

#[test]
fn input_past_the_limit_is_refused() {
    let done = finish(start(Path::new(MIRX), &["run"], &vec![b'\n'; MAX_INPUT_BYTES + 1]));
    assert!(done.code == 1 && done.err.contains("64 MiB"), "{done:?}");
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let long = LOADS.replace("    S_ENDPGM 0\n", &"    S_NOP 0\n".repeat(20_000));
    for words in [["run", "-run-pass=none"], ["diff", "--all"]] {
        let mut child = start(Path::new(MIRX), &words, long.as_bytes());
        drop(child.stdout.take());
        assert_eq!(finish(child), Done { code: 0, out: String::new(), err: String::new() });
    }
}

#[test]
fn diff_draws_the_wait_its_arrow_and_its_bits() {
    let done = mirx("diff -mcpu gfx900 --hide-implicit -run-pass=si-insert-waitcnts", LOADS);
    for expected in [
        "loads  gfx900, wave64 (from -mcpu)\nsi-insert-waitcnts +1\n",
        "  7   ╭─  $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0\n",
        "    + │   S_WAITCNT 3953   vmcnt(1)\n",
        "  9   ╰▶  $vgpr4 = V_MOV_B32_e32 $vgpr2\n",
        "3953 =  00",
        "llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-insert-waitcnts input.mir -o -\n",
    ] {
        assert!(done.out.contains(expected), "no `{expected}` in\n{}", done.out);
    }
    assert!(!mirx("diff -mcpu=gfx900 --brief", LOADS).out.contains("3953 ="));
}

#[test]
fn diff_explains_the_last_wait_of_a_long_function_as_it_does_the_first() {
    const WAITS: usize = 4000;
    let (start, end) = (LOADS.find("    $vgpr2 =").unwrap(), LOADS.find("    S_ENDPGM").unwrap());
    let body = [&LOADS[start..end], "    S_WAITCNT 0\n"].concat().repeat(WAITS);
    let done = mirx("diff -mcpu=gfx900 -run-pass=si-insert-waitcnts", &LOADS.replace(&LOADS[start..end], &body));
    assert!(done.out.len() > 6 << 20, "only {} bytes, so all reasons were kept", done.out.len());
    assert_eq!(done.out.matches("3953 =  00").count(), WAITS);
}

#[test]
fn the_debug_check_passes_where_debug_values_change_nothing() {
    let input = LOADS.replace("    S_ENDPGM", "    DBG_VALUE $vgpr3, $noreg\n    S_ENDPGM");
    let done = mirx("diff -mcpu=gfx900 --check-debug", &input);
    assert!(done.code == 0 && done.out.contains("debug instruction") && !done.out.contains("V_MOV"), "{done:?}");
}

#[test]
fn diff_compares_two_files() {
    std::fs::write(scratch("patched.mir"), LOADS.replace(", 4, 0", ", 8, 0")).unwrap();
    let done = mirx("diff - patched.mir", LOADS);
    assert!(done.out.contains("  8  8 ~   $vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 8, 0"), "{}", done.out);
    assert!(done.out.contains("was   $vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0"), "{}", done.out);
}

#[test]
fn bytes_that_are_not_utf_8_refuse_nothing() {
    let run = |input: &[u8]| finish(start(Path::new(MIRX), &["run", "-mcpu=gfx900", "-run-pass=none"], input));
    assert_eq!(run(&[b"# caf\xe9\n", LOADS.as_bytes()].concat()), run(LOADS.as_bytes()));
    let refused = run(b"BC\xc0\xde\x35\x14\0\0");
    assert!(refused.code != 0 && refused.err.contains("llvm-dis"), "{refused:?}");
}

#[test]
fn text_from_the_input_cannot_drive_the_terminal() {
    std::fs::write(scratch("bell.mir"), LOADS.replace("loads", "'a\x07\x1b[2Jb'")).unwrap();
    let output = Command::new(MIRX).arg("diff").arg(scratch("bell.mir")).env("CLICOLOR_FORCE", "1").output().unwrap();
    let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(shown.contains("[2Jb") && !shown.contains("\x1b[2J") && !shown.contains('\x07'), "{shown:?}");
}

#[test]
fn share_links_to_the_same_input_and_flags() {
    let done = mirx("share --base-url https://example.org/mirx/#old -mcpu gfx900 --line 9 --function loads", LOADS);
    assert!(done.out.starts_with("https://example.org/mirx/#v1."), "{done:?}");
    let link = Permalink::decode(&done.out).unwrap();
    assert_eq!(link.input.text, LOADS);
    assert_eq!(link.settings.flags.unwrap(), ["-mcpu", "gfx900"]);
    assert_eq!((link.settings.function.as_deref(), link.selection.unwrap().line), (Some("loads"), 9));
}

#[test]
fn test_fails_only_for_a_failed_run_line() {
    let test = |check: &str| {
        let run = "# RUN: llc -mcpu=gfx900 -run-pass=si-insert-waitcnts %s -o - | FileCheck %s";
        mirx("test -", &format!("{run}\n# RUN: opt %s\n# CHECK: {check}\n{LOADS}"))
    };
    let (right, wrong) = (test("S_WAITCNT 3953"), test("S_WAITCNT 3952"));
    assert_eq!((right.code, right.out.lines().last()), (0, Some("1 passed, 0 failed, 1 skipped")));
    assert_eq!((wrong.code, wrong.out.lines().last()), (1, Some("0 passed, 1 failed, 1 skipped")));
    assert!(wrong.err.contains("<stdin>:3:") && wrong.err.contains("S_WAITCNT 3953"), "{}", wrong.err);
    assert_eq!(mirx("test -", LOADS).code, 1);
}

const SKIPS_A_LINE: &str = "k:\n  ds_read_b32 v1, v0\n  what now?\n  s_endpgm\n";

#[test]
fn an_audit_says_what_it_covers() {
    let skipped = mirx("audit -mcpu=gfx942", SKIPS_A_LINE);
    assert!(skipped.out.contains("0 errors, 1 warning, 0 notes.\nThe audit is incomplete"), "{skipped:?}");
    assert_eq!((skipped.code, mirx("audit -mcpu=gfx942 --strict", SKIPS_A_LINE).code), (0, 1));
    let json: serde_json::Value =
        serde_json::from_str(&mirx("audit -mcpu=gfx942 --format=json", SKIPS_A_LINE).out).unwrap();
    assert_eq!((&json["complete"], &json["findings"][0]["line"]), (&false.into(), &3.into()));

    let whole = mirx("audit -mcpu=gfx942 --strict", "a:\n  s_endpgm\nb:\n  s_endpgm\n");
    assert!(whole.code == 0 && whole.out.contains("no error in 2 functions"), "{whole:?}");
}

#[test]
fn a_diff_of_what_was_not_understood_is_not_called_no_change() {
    let done = mirx("diff -mcpu=gfx942 -run-pass=si-insert-waitcnts", SKIPS_A_LINE);
    assert!(done.out.contains("si-insert-waitcnts incomplete") && !done.out.contains("no change"), "{done:?}");
}

#[test]
fn a_function_with_an_error_is_not_called_unchanged() {
    let inputs = [
        "---\nname: f\nbody: |\n  bb.0:\n    S_NOP $what\n...\n",
        "f:\n  ds_read_b32 v0, v1\n  s_waitcnt lgkmcnt(\n  s_endpgm\n",
        "define i32 @f(i32 %x) {\n  ret i32 %what\n}\n",
    ];
    for input in inputs {
        for command in ["diff", "diff -mcpu=gfx900", "diff -mcpu=gfx900 --check-debug"] {
            let done = mirx(command, input);
            assert!(done.code == 1 && done.out.starts_with("f  has an error\n\nwarning"), "{command}: {done:?}");
        }
    }
}

#[test]
fn the_debug_check_names_its_passes() {
    let done =
        mirx("diff -mcpu=gfx900 --check-debug", &LOADS.replace("S_ENDPGM", "DBG_VALUE $vgpr4, $noreg\n    S_ENDPGM"));
    assert!(done.out.contains("After si-insert-waitcnts, si-mode-register,"), "{done:?}");
    assert!(done.out.contains("the code is the same"), "{done:?}");
}

#[test]
fn a_run_fails_without_a_function_and_then_leaves_its_output_alone() {
    for input in
        ["", "# only a comment\n", "--- |\n  declare void @f()\n...\n", &LOADS.replace("S_ENDPGM 0", "S_ENDPGM (")]
    {
        std::fs::write(scratch("kept.mir"), "precious").unwrap();
        let done = mirx("run -mcpu=gfx900 -run-pass=none -o kept.mir", input);
        assert_eq!((done.code, std::fs::read_to_string(scratch("kept.mir")).unwrap().as_str()), (1, "precious"));
    }
    assert_eq!(mirx("run -mcpu=gfx900 -run-pass=none -o kept.mir", LOADS).code, 0);
    assert!(std::fs::read_to_string(scratch("kept.mir")).unwrap().contains("S_ENDPGM 0"));
}

#[test]
fn each_command_that_reads_assembly_takes_includes_and_symbols() {
    std::fs::create_dir_all(scratch("library")).unwrap();
    std::fs::write(scratch("library/use.inc"), ".macro USE\nv_mov_b32 v2, v[N]\n.endm\n").unwrap();
    let text = ".include \"use.inc\"\nds_read_b32 v1, v0\nUSE\n";
    let with_flags = |verb: &str| mirx(&format!("{verb} -mcpu=gfx942 -I library --defsym N=1"), text);
    assert_eq!(with_flags("expand").out, ".set N, 1\n\tds_read_b32 v1, v0\n\tv_mov_b32_e32 v2, v1\n");
    assert!(with_flags("audit").out.contains("use.inc:2 in `USE` <- line 3"));
    assert!(with_flags("run -run-pass=si-insert-waitcnts").out.ends_with("s_waitcnt lgkmcnt(0)\nUSE\n"));
    assert!(with_flags("diff -run-pass=si-insert-waitcnts").out.contains("lgkmcnt(0)"));
    assert_eq!(Permalink::decode(&with_flags("share").out).unwrap().input.includes[0].name, "use.inc");

    let without = mirx("expand -mcpu=gfx942 --defsym=N=1 -I=elsewhere", text);
    assert!(without.code == 1 && without.err.contains("`use.inc` was not found"), "{without:?}");
}

#[test]
fn diff_lists_instructions_under_their_uses_and_opens_those_with_a_change() {
    let text = concat!(include_str!("../../core/tests/forms/macros.inc"), "k:\n  FETCH v1\n  PAD\n  s_endpgm\n");
    let rows = |flags: &str| {
        let done = mirx(&format!("diff -mcpu=gfx942 -run-pass=si-insert-waitcnts --brief {flags}"), text);
        let rows = done.out.lines().skip_while(|line| !line.ends_with("k:")).filter(|line| !line.contains('┃'));
        let is_word = |word: &&str| word.chars().any(|c| c.is_ascii_alphabetic() || "▸▾".contains(c));
        let start = |line: &str| line.split_whitespace().filter(is_word).take(2).collect::<Vec<_>>().join(" ");
        rows.map(start).collect::<Vec<_>>().join("; ")
    };
    let fetch = "ds_read_b32 v1,; s_waitcnt lgkmcnt(0); v_not_b32_e32 v9,";
    assert_eq!(rows(""), format!("k:; ▾ FETCH; ▸ PAD; {fetch}; ▸ PAD; s_endpgm"));
    assert_eq!(
        rows("--all"),
        format!("k:; ▾ FETCH; ▾ PAD; s_sleep; s_sleep; {fetch}; ▾ PAD; s_sleep; s_sleep; s_endpgm")
    );
}

#[test]
fn a_stretch_of_the_pipeline_ends_in_assembly_or_in_mir() {
    let run = |flags: &str| mirx(&format!("run -mcpu=gfx900 {flags}"), LOADS);
    assert!(run("-start-before=si-insert-waitcnts").out.contains("\ts_waitcnt vmcnt(1)\n\tv_mov_b32_e32 v4, v2\n"));
    assert!(!run("-start-after=si-insert-waitcnts").out.contains("s_waitcnt"));
    assert_eq!(
        run("-start-before=si-insert-waitcnts -stop-after=si-insert-waitcnts"),
        run("-run-pass=si-insert-waitcnts")
    );
    for refused in [
        "-start-before=machine-scheduler",
        "-stop-after=si-insert-waitcnts",
        "-start-after=si-insert-waitcnts -stop-before=si-memory-legalizer",
    ] {
        assert_eq!(run(refused).code, 2, "{refused}");
    }
}

#[test]
fn loops_ranks_the_loops_of_all_functions_and_takes_includes_symbols_and_latencies() {
    std::fs::create_dir_all(scratch("loops")).unwrap();
    let fetch = ".macro FETCH\nglobal_load_dword v2, v[0:1], off\ns_waitcnt vmcnt(0)\n.endm\n";
    std::fs::write(scratch("loops/fetch.inc"), fetch).unwrap();
    let text = ".include \"fetch.inc\"\nidle:\n.L1:\ns_nop PAUSE\ns_cbranch_scc0 .L1\ns_endpgm
busy:\n.L2:\ns_nop 0\nFETCH\ns_cbranch_scc0 .L2\ns_endpgm\n";
    let line = "loops -mcpu=gfx942 -I loops --defsym PAUSE=2 --cycles-vmem 100";
    let json: serde_json::Value = serde_json::from_str(&mirx(&format!("{line} --format=json"), text).out).unwrap();
    let figures = |each: &serde_json::Value| {
        let waits = each["waits"].as_array().unwrap().iter().map(|wait| format!(" {}:{}", wait["line"], wait["stall"]));
        format!("{} {}:{}{}", each["function"], each["line"], each["cycles"], waits.collect::<String>())
    };
    // Each instruction, and each wait state, takes 4 cycles.
    let loops: Vec<_> = json["loops"].as_array().unwrap().iter().map(figures).collect();
    assert_eq!(loops, ["\"busy\" 8:112 10:96 9:4", "\"idle\" 3:16 4:12"]);

    let done = mirx(&format!("{line} --function busy"), text);
    assert!(done.out.contains("Loop .L2 (line 8): 112 cycles a trip") && !done.out.contains("idle"), "{done:?}");
    assert_eq!([done.code, mirx(&format!("{line} --function none"), text).code, mirx("loops", "").code], [0, 2, 1]);
}

#[test]
fn diff_shows_the_late_passes_and_assembly_when_asked() {
    let tile = include_str!("../../static/examples/matrix-hazard.mir");
    assert!(!mirx("diff -mcpu=gfx942", tile).out.contains("S_NOP"));
    let out = mirx("diff -mcpu=gfx942 --late-passes --assembly", tile).out;
    assert!(out.contains("s_nop 4") && out.contains("v_exp_f32_e32 v4, v4") && !out.contains("$vgpr"), "{out}");
    assert!(mirx("diff -mcpu=gfx1100 -run-pass=postmisched,si-insert-waitcnts", LOADS).out.contains("gcn-create-vopd"));
}
