//! What findings say, when many are one, and that the wait pass and the stepper give the same account.

use mirx_core::explore::{Explorer, Frame, Input, Settings};

use super::audit;
use crate::comparisons::words;
use crate::explorer::{plain, with_flags};
use crate::reasons::{assert_says as assert_says_of, explore_on};

fn messages(gpu: &str, text: &str) -> Vec<String> {
    audit(&format!("-mcpu={gpu}"), text).findings.into_iter().map(|finding| finding.message).collect()
}

#[track_caller]
fn assert_says(gpu: &str, text: &str, words: &[&str]) {
    let said = messages(gpu, text);
    assert!(matches!(&said[..], [only] if words.iter().all(|words| only.contains(words))), "{said:?}");
}

#[test]
fn each_flat_warning_names_the_memory_that_makes_it_race() {
    let after = |load: &str, wait: &str| {
        format!("{load}\ns_nop 0\nflat_store_dword v[8:9], v0\ns_waitcnt {wait}\nv_mov_b32 v2, v1")
    };
    for gpu in ["gfx803", "gfx942"] {
        assert_says(gpu, &after("ds_read_b32 v1, v0", "lgkmcnt(1)"), &["goes to global memory"]);
        assert_says(gpu, &after("buffer_load_dword v1, off, s[0:3], 0", "vmcnt(1)"), &["reaches LDS"]);
    }
}

#[test]
fn the_half_that_an_instruction_names_is_the_one_in_the_message() {
    let load = "global_load_d16_b16 v1, v[8:9], off\n";
    assert_says("gfx1100", &format!("{load}v_mov_b16 v1.h, 0"), &["`v1.h` is written", "the other half, `v1.l`"]);
    assert_says("gfx1100", &format!("{load}v_mov_b16 v2.l, v1.h"), &["`v1.h` is read", "the other half, `v1.l`"]);
    assert_says("gfx1100", &format!("{load}v_mov_b16 v1.h, v1.l"), &["`v1.l` is read", "writing it"]);
}

#[test]
fn an_accumulator_is_read() {
    assert_says("gfx942", "ds_read_b32 v1, v0\nv_fmac_f32 v1, v2, v3", &["`v1` is read"]);
}

#[test]
fn a_register_that_a_symbol_names_is_shown_with_its_value() {
    let says_values = |source: &str| {
        let text = format!(".set tile, 8\nds_read_b32 v9, v0\nv_add_u32 v1, v2, {source}\n");
        words(&audit("-mcpu=gfx942", &text).findings[0].section).contains("this is v_add_u32_e32 v1, v2, v9")
    };
    assert_eq!(["v[tile+1]", "v9"].map(says_values), [true, false]);
}

#[test]
fn a_store_to_lds_is_no_atomic() {
    let mut explorer = Explorer::new(Input::new("; gfx942\nds_write_b32 v0, v1\nds_add_u32 v0, v1\n"));
    explorer.run(&Settings::default());
    let facts = [2, 3].map(|line| explorer.describe(explorer.use_or_row_at_line(line).unwrap()).unwrap());
    assert!(facts[0].starts_with("LDS store") && facts[1].starts_with("LDS atomic"), "{facts:?}");
}

#[test]
fn a_nop_that_lacks_its_operand_is_explained_as_one_wait_state() {
    let dump = "# Machine code for function k: NoVRegs\n\nbb.0:\n  S_NOP \n  S_ENDPGM 0\n\n# End machine code for function k.\n";
    let mut explorer = Explorer::new(Input::new(dump));
    explorer.run(&with_flags("-mcpu=gfx942 -run-pass=none"));
    let why = explorer.explain(Frame::default(), explorer.row_at_line(4).unwrap()).unwrap();
    assert!(why.sections.iter().any(|section| words(section).contains("gives 1 wait state")), "{why:?}");
}

#[test]
fn the_old_wait_on_gfx12_is_said_to_wait_for_everything() {
    let text = "ds_load_b32 v1, v0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1";
    assert_says("gfx1201", text, &["waits for everything", "`s_wait_dscnt 0x0` would do"]);
}

#[test]
fn a_disputed_rule_is_called_so() {
    let text = "global_store_b32 v[8:9], v1, off\ns_cbranch_execz .Lend\nv_mov_b32 v1, 0\n.Lend: s_endpgm";
    assert_says("gfx1250", text, &["not taken", "disputed"]);
}

#[test]
fn many_warnings_with_one_cause_are_one_finding() {
    let replayed = "global_store_b32 v[8:9], v1, off\nv_mov_b32 v1, 0\n";
    assert_eq!(messages("gfx1250", &replayed.repeat(3)).len(), 3);
    assert_says("gfx1250", &replayed.repeat(50), &["49 later places"]);

    let skipped = "s_nop 0\n.long 0x7e000280\n";
    assert_eq!(messages("gfx942", &skipped.repeat(3)).len(), 3);
    assert_says("gfx942", &skipped.repeat(50), &["49 later places", "at lines 4, 6, 8"]);
    assert_says("gfx942", &format!(".macro raw\n{skipped}.endm\n{}", "raw\n".repeat(9)), &["8 later places"]);
    assert!(!audit("-mcpu=gfx942", &skipped.repeat(50)).complete);
}

#[test]
fn a_wait_for_a_transfer_into_lds_can_be_written_for_the_user() {
    let text = "global_load_async_to_lds_b32 v1, v[8:9], off\nds_load_b32 v2, v1\n";
    let fixed = audit("-mcpu=gfx1250", text).findings[0].fix.as_ref().unwrap().apply(text).unwrap();
    assert!(fixed.contains("s_wait_asynccnt 0"), "{fixed}");
    let after = audit("-mcpu=gfx1250", &fixed);
    assert!(after.findings.is_empty(), "{:?}", after.findings);
}

fn after_the_wait_pass(gpu: &str, body: &[&str]) -> Explorer {
    let body: String = body.iter().map(|line| format!("    {line}\n")).collect();
    let text = format!("---\nname: k\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n{body}...\n");
    explore_on(gpu, &text, "k", "si-insert-waitcnts").0
}

#[test]
fn the_wait_pass_says_what_llvm_writes_and_what_is_safe() {
    let scalar = "$sgpr8 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 16, 0";
    let read = |reg: u32| format!("$vgpr{reg} = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec");
    let flat = "FLAT_STORE_DWORD $vgpr8_vgpr9, $vgpr0, 0, 0, implicit $exec, implicit $flat_scr";
    let user = "$vgpr7 = V_NOT_B32_e32 $vgpr4, implicit $exec";
    let (first, second, third) = (&*read(4), &*read(5), &*read(6));
    for (body, expected) in [
        (&[first, scalar, second, third, user][..], "lgkmcnt(2) would be safe"),
        (&[first, flat, second, user], "lgkmcnt(1) would be safe"),
        (&[first, scalar, user], "the hardware needs that too"),
        (&[first, scalar, second, "bb.1:", user], "The audit gives the largest safe count"),
    ] {
        let explorer = after_the_wait_pass("gfx942", body);
        assert_says_of(&explorer, "S_WAITCNT", "LLVM then stops counting");
        assert_says_of(&explorer, "S_WAITCNT", expected);
    }
}

#[test]
fn the_wait_pass_says_where_llvm_counts_too_many() {
    let export = |target: u32, reg: u32| {
        format!("EXP {target}, $vgpr{reg}, $vgpr{reg}, $vgpr{reg}, $vgpr{reg}, 0, 0, 15, implicit $exec")
    };
    let explorer =
        after_the_wait_pass("gfx1100", &[&export(21, 0), &export(0, 1), "$vgpr0 = V_MOV_B32_e32 0, implicit $exec"]);
    assert_says_of(&explorer, "S_WAITCNT", "With expcnt(1)");
    assert_says_of(&explorer, "S_WAITCNT", "so it needs expcnt(0)");
}

#[test]
fn the_wait_pass_does_not_say_that_two_halves_overlap() {
    let load = "$vgpr1_hi16 = GLOBAL_LOAD_SHORT_D16_t16 $vgpr8_vgpr9, 0, 0, implicit $exec";
    let explorer = after_the_wait_pass("gfx1100", &[load, "$vgpr1_lo16 = V_MOV_B16_t16_e64 0, 0, 0, implicit $exec"]);
    assert_says_of(&explorer, "S_WAITCNT", "shares a register with $vgpr1_hi16");
}

#[test]
fn the_stepper_calls_only_a_wait_a_wait() {
    let status = |first: &str| {
        let mut explorer = Explorer::new(Input::new(format!("; gfx1250\n{first}\ns_endpgm\n")));
        explorer.run(&Settings::default());
        plain(&explorer.wave(false, "").unwrap().status)
    };
    assert!(status("global_load_b32 v1, v[8:9], off").starts_with("Next: global_load_b32"));
    assert!(status("s_load_b32 s4, s[0:1], 0x0").starts_with("Next: s_load_b32"));
    assert!(status("s_wait_asynccnt 0x0").contains("can pass the wait"));
}
