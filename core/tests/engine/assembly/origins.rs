//! Where a finding in a macro or an included file points.

use mirx_core::explore::{Explorer, Frame, Input, Settings};

use super::{command, including, races};

const LIBRARY: &str = ".macro ADD x\n  v_add_f32 v0, \\x, v0\n.endm\n.macro SUM x\n  s_nop 0\n  ADD \\x\n.endm\n";

#[test]
fn a_finding_points_to_the_outermost_use_and_names_the_way_there() {
    let text = ".include \"lib.inc\"\nk:\n  ds_read_b32 v4, v1\n  .rept 2\n    SUM v4\n  .endr\n  s_endpgm\n";
    let found = including(&[("lib.inc", LIBRARY)], "").audit(text);
    assert_eq!(races(&found), [5]);
    let chain: Vec<_> = found.findings[0].origin.iter().map(ToString::to_string).collect();
    assert_eq!(chain, ["lib.inc:2 in `ADD`", "lib.inc:6 in `SUM`", "line 5 in `.rept`", "line 4"]);
    assert_eq!(found.findings[0].fix, None, "a fix can only edit the input");
}

#[test]
fn a_message_of_the_reader_names_the_way_too() {
    let found = including(&[("a.inc", "s_nop 0\n.error \"too wide\"")], "").audit("s_nop 0\n.include \"a.inc\"\n");
    let error = found.diagnostics.iter().find(|said| said.is_error()).unwrap();
    assert!(error.message.ends_with("too wide (at a.inc:2, included at line 2)"), "{error:?}");
    assert_eq!((error.location.unwrap().line, error.origin.len()), (2, 2));
}

#[test]
fn a_fix_in_a_body_says_that_it_changes_every_use() {
    let text = format!("{LIBRARY}k:\n  ds_read_b32 v4, v1\n  SUM v4\n  s_endpgm\n");
    let fix = command("").audit(&text).findings[0].fix.clone().unwrap();
    assert!(fix.title.ends_with("in the body of ADD, for all its uses"), "{fix:?}");
    assert!(races(&command("").audit(&fix.apply(&text).unwrap())).is_empty());
}

#[test]
fn a_repeated_instruction_is_shown_with_its_values() {
    let mut explorer = Explorer::new(Input::new("i = 0\n.rept 2\nv_mov_b32 v[i], 0\ni = i + 1\n.endr\n"));
    explorer.run(&Settings::default());
    let rows = explorer.rows(Frame::default(), 0, 9).rows;
    let rows: String = rows.iter().flat_map(|row| &row.tokens).map(|token| token.text.as_str()).collect();
    assert!(rows.contains("v_mov_b32_e32 v0, 0") && rows.contains("v_mov_b32_e32 v1, 0"), "{rows}");
}
