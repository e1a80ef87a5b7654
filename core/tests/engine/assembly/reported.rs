//! Each line is read, known to be irrelevant, or reported.

use mirx_core::explore::Severity;

use super::{check_races, command, gaps, races};

#[test]
fn what_is_not_read_is_a_gap_at_each_place() {
    for (code, words) in [
        ("#if 0", "clang -E"),
        ("#define N 4", "preprocessor"),
        ("#include \"a.h\"", "preprocessor"),
        (".fetch 1, 2", "no directive"),
        ("FETCH 1, 2", "no macro"),
        ("and then", "no instruction"),
        (".long 0xdc508000, 0x01040000", "llvm-objdump"),
        (".fill 2, 4, 0x7e000280", "llvm-objdump"),
        ("...", "left out"),
        ("s_cbranch_scc0 .Lelsewhere", "not in the text"),
        (".endif", "no `.if`"),
        (".endm", "outside"),
        (".set N", "expected"),
        (".include \"lost.inc\"", "not found"),
        (".amdgcn_target \"amdgcn-amd-amdhsa--gfx9999\"", "gfx9999"),
    ] {
        let found = command("").audit(&format!("k:\ns_nop 0\n{code}\nv_nop\n{code}\ns_endpgm\n"));
        let lines: Vec<_> =
            gaps(&found).into_iter().filter(|(_, said)| said.contains(words)).map(|(at, _)| at).collect();
        assert!(lines == [3, 5] && !found.complete, "{code}: {:?}", gaps(&found));
    }
}

#[test]
fn what_is_left_open_is_reported_where_it_opens() {
    for opening in ["/* later", ".macro m", ".rept 2", ".irp a, 1", ".if 0", ".if 1", ".amdgpu_metadata"] {
        let found = command("").audit(&format!("k:\ns_nop 0\n{opening}\nv_nop\ns_endpgm\n"));
        assert_eq!(gaps(&found).first().map(|gap| gap.0), Some(3), "{opening}: {:?}", gaps(&found));
    }
}

#[test]
fn code_that_a_comment_or_metadata_swallows_is_not_passed_over() {
    let kernel = "k:\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n";
    let unclosed = command("").audit(&format!("s_endpgm\n$ cat build/*.s\n{kernel}"));
    assert_eq!((races(&unclosed), unclosed.complete), (vec![5], false));
    for text in [
        format!("s_endpgm\n$ cat build/*.s\n{kernel}/* done */\n"),
        format!("s_endpgm\n.amdgpu_metadata\n{kernel}.amdgpu_metadata\n.end_amdgpu_metadata\n"),
    ] {
        assert!(!command("").audit(&text).complete, "{text}");
    }
}

#[test]
fn a_kernel_of_words_comes_with_the_command_that_disassembles_it() {
    let found = command("").audit("k:\n.long 0x7e000280\n.long 0xbf810000\n");
    assert!(gaps(&found).iter().any(|(line, said)| *line == 2 && said.contains("-mcpu=gfx942 -filetype=obj")));
}

#[test]
fn a_function_of_which_nothing_is_known_or_that_is_cut_off_is_reported() {
    for text in
        ["a:\ns_endpgm\nb:\npushq %rbp\nretq\n", "a:\ns_endpgm\nb:\nv_new_op v0\n", ".type a,@function\na:\nv_nop\n"]
    {
        assert!(!command("").audit(text).complete, "{text}");
    }
}

#[test]
fn data_padding_and_comments_are_no_gaps() {
    check_races(
        "",
        "# if the tile is full\n.globl k\nk:\nds_read_b32 v1, v0\n.p2align 6\n.pushsection .rodata\ntable: .long 1, 2\n\
         .ascii \"; /* (\"\n.popsection\nv_mov_b32 v2, v1 ; race\ns_endpgm\n.Lfunc_end0:\n.p2alignl 6, 3214868480\n\
         .fill 48, 4, 3214868480\n.type t,@object\nt: .long 7\n",
    );
}

fn notes(text: &str, words: &str) -> usize {
    let said = command("").audit(text).diagnostics;
    said.iter().filter(|said| said.severity == Severity::Note && said.message.contains(words)).count()
}

#[test]
fn one_cause_gets_one_message() {
    assert_eq!(notes("a:\ns_endpgm\nb:\ns_endpgm\nc:\ns_endpgm\n", "entry function"), 1);
    for (text, cause) in [
        (".include \"lost.inc\"", "not found"),
        (".if 1\n.error \"too old\"\n.end\n.endif\ns_endpgm", "too old"),
        (".if 1\n.end\n.endif\ns_endpgm", "inside an `.if`"),
    ] {
        let found = command("").audit(text);
        assert!(matches!(gaps(&found)[..], [(_, said)] if said.contains(cause)), "{:?}", gaps(&found));
    }
}

#[test]
fn the_host_half_of_a_hip_program_is_passed_over_with_a_note() {
    let text = "# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx942\nk:\ns_endpgm\n\
                # __CLANG_OFFLOAD_BUNDLE____END__ hip-amdgcn-amd-amdhsa--gfx942\n\
                # __CLANG_OFFLOAD_BUNDLE____START__ host-x86_64-pc-linux-gnu-\nmain:\npushq %rbp\n.cfi_endproc\n\
                # __CLANG_OFFLOAD_BUNDLE____END__ host-x86_64-pc-linux-gnu-\n";
    check_races("", text);
    assert_eq!(notes(text, "host"), 1);
}

const MESA: &str = "\
shader: MESA_SHADER_COMPUTE
name: reduce
impl main {
    32    %0 = load_const (0x00000000)
}
After RA:
BB0
/* logical preds: / linear preds: / kind: uniform, top-level, */
 v1: %3:v[1] = ds_read_b32 %2:v[0]
 s_endpgm
Compute Shader
disasm:
BB0:
\tds_read_b32 v1, v0                                          ; d86c0000 01000000
\ts_cbranch_scc1 BB2                                          ; bf850001
BB1:
\ts_waitcnt lgkmcnt(0)                                        ; bf8cc07f
BB2:
\tv_mov_b32_e32 v2, v1                                        ; 7e040301 race
\ts_endpgm                                                    ; bf810000

Compute Shader:
*** SHADER STATS ***
SGPRs: 16
********************
";

#[test]
fn of_a_drivers_log_only_the_disassembly_is_read() {
    let twice = MESA.repeat(2);
    check_races("", &twice);
    assert_eq!((notes(&twice, "only the disassembly"), command("").audit(&twice).functions), (1, 2));
    assert!(!command("").audit(&MESA.replace("BB1:", "what is this")).complete);
    check_races(
        "",
        "shader main\n  asic(GFX9)\n  type(CS)\n\n  ds_read_b32   v1, v0   // 000000000000: D86C0000 01000000\n\
         label_0008:\n  v_mov_b32     v2, v1   // 000000000008: 7E040301 race\n  s_endpgm  // 00000000000C: BF810000\nend\n",
    );
}

#[test]
fn objdumps_header_and_relocations_are_no_code() {
    check_races(
        "",
        "exp-f32.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n0000000000000000 <k>:\n\
         \ts_getpc_b64 s[0:1]  // 000000000000: BE801C00\n\ts_add_u32 s0, s0, 0  // 000000000004: 8000FF00 00000000\n\
         \t\t0000000000000008:  R_AMDGPU_REL32_LO\ttable+0x4\n\ts_endpgm  // 00000000000C: BF810000\n",
    );
}

#[test]
fn an_operand_that_the_assembler_refuses_is_an_error_at_its_column_and_hides_no_other_function() {
    let text =
        "a:\nl: global_load_dwordx2 v0, v4, s[4:5]\ns_endpgm\nb:\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n";
    let found = command("").audit(text);
    let at = found.diagnostics.iter().find(|said| said.is_error()).and_then(|error| error.location).unwrap();
    assert_eq!((at.line, at.column, races(&found), found.functions), (2, 24, vec![6], 1));
}

#[test]
fn the_registers_of_an_unknown_instruction_still_count() {
    let found = command("").audit("ds_read_b32 v1, v0\nv_new_op v[2:3], -v1 clamp\n");
    assert!(found.findings.iter().any(|finding| finding.line == 2 && finding.wait.is_some()), "{found:?}");
}

#[test]
fn a_dual_instruction_that_only_a_later_assembler_takes_is_still_checked() {
    check_races("-mcpu=gfx1201", "ds_load_b32 v0, v9\nv_dual_mul_f32 v3, v0, v3 :: v_dual_mul_f32 v4, v0, v4 ; race\n");
}
