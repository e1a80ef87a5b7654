//! What is said of a wait or a nop that the text has. What LLVM would write is llc 22's, for the same code as MIR.

use mirx_core::explore::{Explanation, Explorer, Frame, Input, LlcCommand};

use crate::comparisons;
use crate::explorer::with_flags;

fn kernel(gpu: &str, body: &str) -> String {
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--{gpu}\"\nk:\n{body}\ns_endpgm\n")
}

/// The explanation of the last line that has `needle`.
fn why(text: &str, needle: &str) -> Explanation {
    let mut explorer = Explorer::new(Input::new(text));
    explorer.run(&with_flags("-mcpu=gfx942"));
    let line = text[..text.rfind(needle).unwrap()].matches('\n').count() as u32 + 1;
    explorer.explain(Frame::default(), explorer.row_at_line(line).unwrap()).unwrap()
}

fn words(why: &Explanation) -> String {
    why.sections.iter().map(|section| comparisons::words(section) + "\n").collect()
}

#[track_caller]
fn assert_says(why: &Explanation, phrases: &[&str]) {
    let words = words(why);
    phrases.iter().for_each(|phrase| assert!(words.contains(phrase), "no `{phrase}` in:\n{words}"));
}

fn arrows(why: &Explanation) -> Vec<(u32, u32)> {
    why.arrows.iter().map(|arrow| (arrow.from.line.unwrap(), arrow.to.line.unwrap())).collect()
}

const READS: &str = "ds_read_b32 v1, v0\nds_read_b32 v2, v0 offset:4";

#[test]
fn an_exact_wait_names_who_needs_it_and_what_may_stay_in_flight() {
    let why = why(&kernel("gfx942", &format!("{READS}\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v3, v1")), "s_waitcnt");
    let need = "lgkmcnt(1): v_mov_b32 (line 6) reads v1, which ds_read_b32 (line 3) may not have written yet";
    assert_says(&why, &[need, "leaves 1 later operation in flight: ds_read_b32 (line 4)", "LLVM would write the same"]);
    assert_eq!(arrows(&why), [(3, 6)]);
}

#[test]
fn what_is_safe_and_what_llvm_writes_are_one_account_that_agrees_with_the_audit() {
    let text =
        kernel("gfx942", &format!("s_load_dword s4, s[0:1], 0\n{READS}\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v1"));
    let said = ["lgkmcnt(1) would be safe", "LLVM would write lgkmcnt(0)", "s_load_dword (line 3)"];
    assert_says(&why(&text, "s_waitcnt"), &said);
    let audit = LlcCommand::parse(&[""; 0]).unwrap().audit(&text);
    assert!(audit.findings.iter().any(|finding| finding.wait.as_deref() == Some("lgkmcnt(1)")), "{audit:?}");
}

#[test]
fn a_wait_that_is_too_weak_says_so() {
    let why = why(&kernel("gfx942", &format!("{READS}\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v3, v2")), "s_waitcnt");
    assert_says(&why, &["lgkmcnt(1) is too weak", "it takes lgkmcnt(0)", "LLVM would write lgkmcnt(0)"]);
    assert_eq!(arrows(&why), [(4, 6)]);
}

#[test]
fn of_two_waits_for_one_result_the_first_is_needed() {
    let text = kernel(
        "gfx942",
        "ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0) ; first\ns_mov_b32 s0, 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v1",
    );
    assert_says(&why(&text, "first"), &["v_mov_b32 (line 7) reads v1"]);
    assert_says(&why(&text, "s_waitcnt"), &["finds nothing in flight"]);
}

#[test]
fn a_wait_for_a_store_names_the_store() {
    let why = why(&kernel("gfx942", "global_store_dword v0, v1, s[0:1]\ns_waitcnt vmcnt(0)"), "s_waitcnt");
    assert_says(&why, &["waits for global_store_dword (line 3)", "may order memory", "would write no wait here"]);
    assert_eq!(arrows(&why), [(3, 4)]);
}

#[test]
fn a_wait_before_a_barrier_names_the_barrier() {
    let body =
        "v_lshlrev_b32 v1, 2, v0\nds_write_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_barrier\nds_read_b32 v2, v1 offset:256";
    let why = why(&kernel("gfx942", body), "s_waitcnt");
    assert_says(&why, &["s_barrier (line 6) lets other waves touch LDS that ds_write_b32 (line 4)", "from a fence"]);
}

#[test]
fn no_count_is_called_safe_beside_code_that_was_not_read() {
    let why = why(
        &kernel("gfx942", &format!("{READS}\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v1\n.long 0x7e060302")),
        "s_waitcnt",
    );
    assert!(!words(&why).contains("would be safe"), "{}", words(&why));
    assert_says(&why, &["not understood"]);
}

/// The ISA asks for 5 wait states between a VALU write of an SGPR and a vector memory instruction that reads it.
#[test]
fn a_nop_names_its_hazard_and_counts_the_wait_states() {
    let with = |nop: u32| {
        let body =
            format!("v_readfirstlane_b32 s4, v0\ns_mov_b32 s9, 0\ns_nop {nop}\nglobal_load_dword v1, v0, s[4:5]");
        why(&kernel("gfx942", &body), "s_nop")
    };
    assert_says(&with(3), &["s_nop 3 gives 4 wait states: global_load_dword (line 6)", "needs 5", "between gives 1"]);
    assert_eq!(arrows(&with(3)), [(3, 6)]);
    assert_says(&with(7), &["s_nop 3 would be enough"]);
    assert_says(&with(1), &["too little", "still needs s_nop 1"]);
    assert_says(&why(&kernel("gfx942", "s_nop 2"), "s_nop"), &["no hazard that the audit knows"]);
}

#[test]
fn a_wait_for_the_alu_names_its_hazard() {
    let body = "v_exp_f32 v1, v0\ns_waitcnt_depctr 0xfff\nv_add_f32 v2, v1, v1";
    let why = why(&kernel("gfx1100", body), "s_waitcnt_depctr");
    assert_says(&why, &["va_vdst(0): v_add_f32 (line 5) reads v1, which v_exp_f32 (line 3) writes"]);
}

#[test]
fn a_wait_in_a_log_has_an_account_though_no_pass_of_ours_made_it() {
    let dump = |pass: &str, wait: &str| {
        format!(
            "# *** IR Dump After A pass ({pass}) ***:\n# Machine code for function k: NoPHIs, NoVRegs\n\nbb.0:\n  \
             $vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec\n{wait}  $vgpr2 = V_NOT_B32_e32 $vgpr1, implicit $exec\n  \
             S_ENDPGM 0\n\n# End machine code for function k.\n\n"
        )
    };
    let why = why(&(dump("first", "") + &dump("second", "  S_WAITCNT 49279\n")), "S_WAITCNT");
    assert_says(&why, &["lgkmcnt(0): V_NOT_B32_e32", "reads $vgpr1", "LLVM would write the same"]);
    assert!(why.arrows.iter().any(|arrow| arrow.from.index.is_some() && arrow.to.index.is_some()));
}
