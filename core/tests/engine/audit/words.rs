//! What findings say, and when many are one.

use super::audit;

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
    let after =
        |load: &str, wait: &str| format!("{load}\nflat_store_dword v[8:9], v0\ns_waitcnt {wait}\nv_mov_b32 v2, v1");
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
