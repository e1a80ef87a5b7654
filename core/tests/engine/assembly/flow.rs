//! Where control goes: labels, counts of words, and sections.

use super::{check_races, command};

/// A load whose wait the branch may skip.
fn skipping(branch: &str, label: &str) -> String {
    format!("k:\nds_read_b32 v1, v0\n{branch}\ns_waitcnt lgkmcnt(0)\n{label}\nv_mov_b32 v2, v1 ; race\ns_endpgm\n")
}

#[test]
fn a_label_may_have_any_name() {
    for name in ["next", "$end"] {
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
fn code_goes_on_where_its_section_does() {
    check_races(
        "",
        "k:\nds_read_b32 v1, v0\n.section .text.cold,\"ax\"\ns_waitcnt lgkmcnt(0)\ns_endpgm\n.previous\n\
         v_mov_b32 v2, v1 ; race\ns_endpgm\n",
    );
}
