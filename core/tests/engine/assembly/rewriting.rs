//! Recomputing the waits keeps the user's text wherever that can show them.

use super::{command, including, races};

const RECOMPUTE: &str = "-run-pass=si-insert-waitcnts";

const MACROS: &str = "\
.macro ADD x
  v_add_f32 v0, \\x, v0
.endm
.macro FETCH_AND_ADD x
  ds_read_b32 \\x, v1
  ADD \\x
.endm
";

fn recomputed(text: &str) -> String {
    let output = command(RECOMPUTE).run(text).text;
    let found = command("").audit(&output);
    assert!(found.complete && races(&found).is_empty(), "{output}");
    output
}

#[test]
fn a_use_stays_if_the_wait_can_stand_before_it_and_is_expanded_if_not() {
    let text = format!("{MACROS}k:\n  ds_read_b32 v4, v1\n  ADD v4\n  FETCH_AND_ADD v5\n  s_endpgm\n");
    assert_eq!(command("-run-pass=none").run(&text).text, text);
    let wait = "  s_waitcnt lgkmcnt(0)";
    let expected = format!(
        "{MACROS}k:\n  ds_read_b32 v4, v1\n{wait}\n  ADD v4\n;   FETCH_AND_ADD v5\n  ds_read_b32 v5, v1\n{wait}\n  \
         v_add_f32 v0, v5, v0\n  s_endpgm\n"
    );
    assert_eq!(recomputed(&text), expected);
}

#[test]
fn labels_that_count_the_uses_stay_apart() {
    let text = ".macro SPIN x\nl\\@:\nds_read_b32 v4, v1\nv_mov_b32 v0, \\x\ns_cbranch_scc1 l\\@\n.endm\n\
                k:\nSPIN v4\ns_barrier\nSPIN 0\ns_endpgm\n";
    let output = recomputed(text);
    assert!(output.contains("\nl0:\n") && output.contains("\nl1:\n"), "{output}");
}

#[test]
fn an_include_that_is_expanded_takes_the_uses_of_its_macros_with_it() {
    let included = format!("{MACROS}k:\nFETCH_AND_ADD v4\n");
    let output = including(&[("a.inc", &included)], RECOMPUTE).run(".include \"a.inc\"\nADD v9\ns_endpgm\n").text;
    let found = command("").audit(&output);
    assert!(found.complete && races(&found).is_empty() && output.contains("v0, v9, v0"), "{output}");
}

#[test]
fn a_label_or_a_comment_on_the_line_of_a_wait_outlives_the_wait() {
    let output =
        recomputed("k:\ns_nop 0\nhere: s_waitcnt lgkmcnt(0)\ns_waitcnt lgkmcnt(0) /* not\nneeded */\ns_endpgm\n");
    assert!(output.contains("\nhere:\n") && output.contains("needed"), "{output}");
}

#[test]
fn a_branch_that_counts_words_gets_its_new_count() {
    let text = |branch: u16, wait: &str, back: i16| {
        format!(
            "k:\ns_cbranch_scc0 {branch}\nds_read_b32 v1, v0\n{wait}v_mov_b32 v2, v1\ns_cbranch_scc1 {back}\ns_endpgm\n"
        )
    };
    assert_eq!(recomputed(&text(4, "", -4)), text(5, "s_waitcnt lgkmcnt(0)\n", -5));
}

#[test]
fn no_wait_is_written_among_jumps_whose_numbers_were_not_followed() {
    for jump in ["s_cbranch_scc0 900", "s_call_b64 s[4:5], 3", "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, 24"] {
        let text = format!("k:\n{jump}\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n");
        let output = command(RECOMPUTE).run(&text);
        assert!(output.text == text && output.diagnostics.iter().any(|said| said.is_gap), "{output:?}");
        assert!(command("").audit(&text).findings.iter().all(|finding| finding.fix.is_none()));
    }
}
