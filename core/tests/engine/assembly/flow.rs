//! Where control goes: labels, counts of words, and sections.

use mirx_core::explore::{Explorer, Input, Settings};

use super::{check_races, command};

/// A load whose wait the branch may skip.
fn skipping(branch: &str, label: &str) -> String {
    format!("k:\nds_read_b32 v1, v0\n{branch}\ns_waitcnt lgkmcnt(0)\n{label}\nv_mov_b32 v2, v1 ; race\ns_endpgm\n")
}

#[test]
fn a_label_may_have_any_name() {
    for name in ["done", "lds", "off", "glc", "gds", "$end", "\"a b\""] {
        check_races("", &skipping(&format!("s_cbranch_scc1 {name}"), &format!("{name} :")));
    }
    check_races("", &skipping("1: s_cbranch_scc1 1f", "1:"));
    check_races("", &skipping("target = there\ns_cbranch_scc1 target", "there:"));
}

#[test]
fn a_label_that_two_functions_have_is_the_functions_own() {
    let far = format!("j:\ns_cbranch_scc1 BB1\n{}BB1:\ns_endpgm\n", "s_nop 0\n".repeat(9));
    check_races("", &format!("{}{far}", skipping("s_cbranch_scc1 BB1", "BB1:")));
    assert!(!command("").audit("BB1:\ns_cbranch_scc1 BB1\nBB1:\ns_endpgm\n").complete);
}

#[test]
fn a_label_that_a_branch_names_starts_a_function_only_if_nothing_else_leads_there() {
    let spin = "top:\nv_mov_b32 v2, v1 ; race\nds_read_b32 v1, v0\ns_cbranch_scc1 top\ns_endpgm\n";
    for (before, names) in [
        ("", &["fragment"][..]),
        ("s_nop 0\n", &["fragment"]),
        ("k:\n", &["k"]),
        ("k:\ns_nop 0\n", &["k"]),
        ("k:\ns_endpgm\n", &["k", "top"]),
    ] {
        let text = format!("{before}{spin}");
        let functions = Explorer::new(Input::new(&text)).run(&Settings::default()).functions;
        assert_eq!(functions.iter().map(|function| &function.name).collect::<Vec<_>>(), names, "{text}");
        check_races("", &text);
    }
}

#[test]
fn code_goes_on_where_its_section_does() {
    check_races(
        "",
        "k:\nds_read_b32 v1, v0\n.section .text.cold,\"ax\"\ns_waitcnt lgkmcnt(0)\ns_endpgm\n.previous\n\
         v_mov_b32 v2, v1 ; race\ns_endpgm\n",
    );
}

#[test]
fn a_branch_may_count_words() {
    check_races("", &skipping("s_cbranch_scc1 1", ""));
    // The literal makes the move two words long.
    check_races("", &skipping("s_cbranch_scc1 3\nv_mov_b32 v9, 1000", ""));
    check_races("", "k:\ns_nop 0\nv_mov_b32 v2, v1 ; race\nds_read_b32 v1, v0\ns_cbranch_scc1 65532\ns_endpgm\n");
    for lost in ["s_cbranch_scc1 1\nv_mov_b32 v9, 1000", "s_cbranch_scc1 1\n.p2align 6"] {
        assert!(!command("").audit(&skipping(lost, "")).complete, "{lost}");
    }
}

#[test]
fn the_distance_between_labels_is_known() {
    let text = "a:\ns_nop 0\nv_mov_b32 v9, 1000\n.long 0\nb:\n.if b - a == 16 && . - a == 16\ns_endpgm\n.endif";
    assert!(command("").expand(text).text.contains("s_endpgm"));
}

#[test]
fn the_high_bits_of_vgprs_hold_along_each_path() {
    let load = "k:\ns_set_vgpr_msb 0x40\nglobal_load_b32 v2, v[0:1], off\ns_set_vgpr_msb 0x4001\n";
    let (flags, tail) = ("-mcpu=gfx1250", "a:\nv_mov_b32 v3, v2 ; race\ns_endpgm\n");
    check_races(flags, &format!("{load}s_cbranch_scc1 a\ns_set_vgpr_msb 0x100\nv_mov_b32 v3, v2\ns_endpgm\n{tail}"));
    assert!(!command(flags).audit(&format!("{load}s_cbranch_scc1 a\ns_set_vgpr_msb 0x100\n{tail}")).complete);
}

#[test]
fn a_long_jump_is_followed_whichever_sign_its_distance_has() {
    let jump = "s_getpc_b64 s[4:5]\ns_add_i32 s6, far, 4\ns_cmp_ge_i32 s6, 0\ns_cbranch_scc1 ahead\ns_abs_i32 s6, s6\n\
                s_sub_u32 s4, s4, s6\ns_subb_u32 s5, s5, 0\ns_setpc_b64 s[4:5]\nahead:\ns_add_u32 s4, s4, s6\n\
                s_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]";
    check_races("", &skipping(jump, "far:"));
}
