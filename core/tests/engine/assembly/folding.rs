//! The diff lists what assembly expands to under the uses that gave it.

use mirx_core::explore::{Explorer, Frame, Include, Input, Missing, Row, RowKey, Settings, Uses};

const MACROS: &str = include_str!("../../forms/macros.inc");

fn explore(text: &str, other: Option<&str>) -> Explorer {
    let kernel = |text| format!(".include \"lib/macros.inc\"\nk:\n{text}\ns_endpgm\n");
    let mut input = Input::new(kernel(text));
    input.other = other.map(kernel);
    input.includes = vec![Include::new("macros.inc", MACROS)];
    let (mut explorer, mut settings) = (Explorer::new(input), Settings::default());
    settings.gpu = Some("gfx942".into());
    explorer.run(&settings);
    explorer
}

fn folded() -> Frame {
    Frame::default().with_uses(Uses::Folded)
}

/// Each row after the label, with a dot for each level and a sign for a use.
fn listed(explorer: &Explorer, frame: Frame) -> Vec<String> {
    let show = |row: &Row| {
        let sign = row.expansion.map_or("", |expansion| if expansion.is_open { "v " } else { "> " });
        let text: String = row.tokens.iter().map(|token| &*token.text).collect();
        format!("{}{sign}{text}", ".".repeat(row.depth as usize))
    };
    explorer.rows(frame, 1, u32::MAX).rows.iter().map(show).collect()
}

fn key_at(explorer: &Explorer, frame: Frame, index: u32) -> RowKey {
    explorer.rows(frame, index, 1).rows[0].key
}

#[test]
fn a_use_is_closed_unless_it_has_a_finding() {
    let explorer = explore("PAD\nFETCH\tv1", None);
    let fetch = ["v FETCH v1", ".> PAD", ".ds_read_b32 v1, v0", ".v_not_b32_e32 v9, v1"];
    assert_eq!(listed(&explorer, folded()), [&["> PAD"], &fetch[..], &["s_endpgm"]].concat());
    assert_eq!(listed(&explorer, Frame::default()).len(), 7);
}

#[test]
fn a_note_does_not_open_a_use() {
    let explorer = explore(".macro IDLE\ns_waitcnt lgkmcnt(0)\ns_nop 7\n.endm\nIDLE", None);
    assert!(!explorer.audit(Frame::default()).input.unwrap().listed.is_empty());
    assert_eq!(listed(&explorer, folded()), ["> IDLE", "s_endpgm"]);
}

#[test]
fn a_closed_use_stands_for_its_rows_until_one_is_uncovered() {
    let mut explorer = explore(".rept 2\nPAD\n.endr", None);
    let last_sleep = key_at(&explorer, Frame::default(), 4);
    assert_eq!(listed(&explorer, folded()), ["> .rept 2", "s_endpgm"]);
    assert_eq!(explorer.index_of(folded(), last_sleep), Some(1));
    explorer.uncover(last_sleep);
    assert_eq!(
        listed(&explorer, folded()),
        ["v .rept 2", ".> PAD", ".v PAD", "..s_sleep 1", "..s_sleep 2", "s_endpgm"]
    );
    assert_eq!(explorer.index_of(folded(), last_sleep), Some(5));

    let (outer, inner) = (key_at(&explorer, folded(), 1), key_at(&explorer, folded(), 3));
    assert_eq!(explorer.find_row(&explorer.explain(folded(), inner).unwrap().place), Some(inner));
    explorer.set_open(outer, false);
    assert_eq!([outer, inner].map(|key| explorer.index_of(folded(), key)), [Some(1), Some(1)]);
}

#[test]
fn changes_only_keeps_the_uses_over_a_finding() {
    let explorer = explore("FETCH v1", None);
    let rows = listed(&explorer, Frame::new(None, Some(0)).with_uses(Uses::Folded));
    assert_eq!(rows, ["v FETCH v1", "2 unchanged lines", ".v_not_b32_e32 v9, v1", "s_endpgm"]);
}

#[test]
fn a_problem_opens_few_of_the_uses_at_its_line() {
    let explorer =
        explore(".macro ALL\ns_nop 0\nPAD\nODD\nPAD\n.endm\n.macro ODD\nv_what v0\ns_nop 3\n.endm\nALL", None);
    let uses: Vec<_> = listed(&explorer, folded()).into_iter().filter(|row| row.ends_with(['D', 'L'])).collect();
    assert_eq!(uses, ["v ALL", ".> PAD", ".v ODD", ".> PAD"]);
}

#[test]
fn a_comparison_lists_the_uses_of_the_second_text() {
    let explorer = explore("PAD", Some("PAD\n.rept 1\ns_barrier\n.endr"));
    assert_eq!(listed(&explorer, folded()), ["> PAD", "v .rept 1", ".s_barrier", "s_endpgm"]);
}

#[test]
fn a_given_symbol_adds_to_the_flags_of_the_run_line() {
    let run_line = "; RUN: llc -mcpu=gfx1030 --defsym=A=1 --defsym=B=1 %s";
    let text = format!("{run_line}\n.rept A + N\ns_nop 0\n.endr\n.ifdef B\ns_nop 1\n.endif\ns_endpgm\n");
    let (mut explorer, mut settings) = (Explorer::new(Input::new(text)), Settings::default());
    assert_eq!(explorer.run(&settings).missing, [Missing::Symbol("N".into())]);
    settings.symbols = [("N".into(), "0x2".into()), ("B".into(), String::new())].into();
    assert_eq!(explorer.run(&settings).gpu.unwrap().name, "gfx1030");
    assert_eq!(listed(&explorer, Frame::default()), ["s_nop 0", "s_nop 0", "s_nop 0", "s_endpgm"]);
    settings.symbols.insert("N".into(), "two".into());
    assert!(explorer.run(&settings).diagnostics[0].message.contains("`N` needs a number"));
}
