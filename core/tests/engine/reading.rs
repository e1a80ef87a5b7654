//! Reading a long function: search, changes, the outline, and other spellings of registers.

use mirx_core::explore::{
    Change, Direction, Explorer, Frame, Input, Landmark, Row, RowKey, Settings, Sought, Uses, short_tuples,
};

use crate::explorer::{all_rows, text_of, with_flags};

const WAITS: &str = "-mcpu=gfx942 -run-pass=si-insert-waitcnts";

/// llc 22 puts `vmcnt(0)` before line 13, and `lgkmcnt(0)` before line 17.
const NEST: &str = "\
---
name: nest
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr50 = V_MOV_B32_e32 0, implicit $exec
  bb.1:
    $vgpr4_vgpr5 = GLOBAL_LOAD_DWORDX2 $vgpr0_vgpr1, 0, 0, implicit $exec
    S_SLEEP 1
  bb.2:
    $vgpr6 = DS_READ_B32_gfx9 $vgpr2, 0, 0, implicit $exec
    $vgpr7 = V_NOT_B32_e32 $vgpr5, implicit $exec
    S_SLEEP 2
    S_SLEEP 3
    S_SLEEP 4
    $vgpr8 = V_BFREV_B32_e32 $vgpr6, implicit $exec
    S_CBRANCH_SCC1 %bb.2, implicit undef $scc
  bb.3:
    S_CBRANCH_SCC0 %bb.1, implicit undef $scc
  bb.4:
    S_ENDPGM 0
...
";

const MACROS: &str = "\
.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"
.set base, 8
.macro PAD n
  s_sleep \\n
  s_setprio 1
.endm
k:
  PAD 7
  v_not_b32 v[base+1], v0
  PAD 9
  s_endpgm
";

fn run(text: &str, settings: &Settings) -> Explorer {
    let mut explorer = Explorer::new(Input::new(text));
    assert_eq!(explorer.run(settings).error, None);
    explorer
}

fn row(explorer: &Explorer, key: RowKey) -> Row {
    let rows = explorer.rows(Frame::default().with_uses(Uses::Open), 0, u32::MAX).rows;
    rows.into_iter().find(|row| row.key == key).unwrap()
}

/// The rows that going from one to the next leads through, until it comes round.
fn tour(explorer: &Explorer, frame: Frame, sought: &Sought, direction: Direction) -> Vec<Row> {
    let first = explorer.seek(frame, sought, None, direction);
    let next = |from: &RowKey| explorer.seek(frame, sought, Some(*from), direction).map(|found| found.row);
    let count = first.map_or(0, |found| found.count as usize);
    let keys: Vec<_> = std::iter::successors(first.map(|found| found.row), next).take(count + 1).collect();
    assert_eq!(keys.first(), keys.last());
    keys[..count].iter().map(|&key| row(explorer, key)).collect()
}

fn matches(explorer: &Explorer, text: &str) -> Vec<Row> {
    let frame = Frame::new(None, Some(0)).with_uses(Uses::Folded);
    tour(explorer, frame, &Sought::Text(text.to_owned()), Direction::Next)
}

fn lines(explorer: &Explorer, text: &str) -> Vec<u32> {
    matches(explorer, text).iter().map(|row| row.line.unwrap()).collect()
}

fn said(landmarks: &[Landmark]) -> Vec<String> {
    landmarks.iter().map(|it| format!("{}{}: {}", " ".repeat(it.depth as usize), it.label, it.detail)).collect()
}

#[test]
fn a_register_is_found_however_it_is_typed_and_shown() {
    for assembly in [false, true] {
        let mut settings = with_flags(WAITS);
        settings.assembly = assembly;
        let explorer = run(NEST, &settings);
        for text in ["v5", "$vgpr5", "v[4:5]", "$vgpr4_vgpr5"] {
            assert_eq!(lines(&explorer, text), [9, 13], "{text}");
        }
    }
}

#[test]
fn text_is_found_in_any_case_and_in_all_that_a_row_may_show() {
    let explorer = run(NEST, &with_flags(WAITS));
    assert_eq!(lines(&explorer, "s_sleep"), [10, 14, 15, 16]);
    assert_eq!(lines(&explorer, "v[4:5] = global"), [9]);
    assert_eq!(matches(&explorer, "lgkmcnt").iter().map(text_of).collect::<Vec<_>>(), ["S_WAITCNT 49279"]);
    assert!(matches(&explorer, "s_barrier").is_empty() && matches(&explorer, " ").is_empty());
    // The search is of the step that is shown.
    let waits = Sought::Text("S_WAITCNT".to_owned());
    let counts = [0, 1, 2].map(|step| tour(&explorer, Frame::new(Some(step), None), &waits, Direction::Next).len());
    assert_eq!(counts, [0, 1, 2]);
}

#[test]
fn a_search_sees_into_closed_uses_and_through_symbols() {
    let explorer = run(MACROS, &Settings::default());
    let texts = |text| matches(&explorer, text).iter().map(text_of).collect::<Vec<_>>();
    assert_eq!(texts("sleep"), ["s_sleep 7", "s_sleep 9"]);
    assert_eq!(texts("pad"), ["PAD 7", "PAD 9"]);
    assert_eq!(lines(&explorer, "v9"), [9]);
}

#[test]
fn a_row_that_is_gone_to_leaves_its_fold_until_folding_is_switched_off() {
    let cases = [
        (NEST, with_flags(WAITS), "S_SLEEP 3"),
        (MACROS, Settings::default(), "s_sleep 9"),
        (MACROS, Settings::default(), "PAD 7"),
    ];
    for (text, settings, sought) in cases {
        let mut explorer = run(text, &settings);
        let (folded, key) = (Frame::new(None, Some(0)).with_uses(Uses::Folded), matches(&explorer, sought)[0].key);
        let is_listed = |explorer: &Explorer| explorer.rows(folded, 0, u32::MAX).rows.iter().any(|row| row.key == key);
        assert!(!is_listed(&explorer), "{sought}");
        explorer.uncover(key);
        explorer.unfold(folded, Some(key));
        assert!(is_listed(&explorer), "{sought}");
        explorer.unfold(Frame::default(), None);
        assert!(!is_listed(&explorer), "{sought}");
    }
}

#[test]
fn changes_are_visited_in_runs_from_wherever_the_reader_is() {
    let explorer = run(NEST, &with_flags(WAITS));
    let waits = |direction| -> Vec<_> {
        tour(&explorer, Frame::default(), &Sought::Changes, direction).into_iter().filter_map(|row| row.wait).collect()
    };
    assert_eq!(waits(Direction::Next), ["vmcnt(0)", "lgkmcnt(0)"]);
    assert_eq!(waits(Direction::Previous), ["lgkmcnt(0)", "vmcnt(0)"]);
    let from = |direction| explorer.seek(Frame::default(), &Sought::Changes, explorer.row_at_line(15), direction);
    assert_eq!([Direction::Previous, Direction::Next].map(|way| from(way).unwrap().index), [0, 1]);

    let mut input = Input::new(NEST);
    input.other = Some(NEST.replace("    S_SLEEP 2\n    S_SLEEP 3\n    S_SLEEP 4\n", ""));
    let mut compared = Explorer::new(input);
    assert_eq!(compared.run(&with_flags(WAITS)).counts.removed, 3);
    let runs = tour(&compared, Frame::default(), &Sought::Changes, Direction::Next);
    assert_eq!(runs.iter().map(text_of).collect::<Vec<_>>(), ["S_SLEEP 2"]);
}

#[test]
fn the_outline_has_nested_loops_and_each_wait() {
    let outline = run(NEST, &with_flags(WAITS)).outline();
    assert_eq!(said(&outline.loops), ["bb.1: 12 instructions, 2 waits", " bb.2: 9 instructions, 2 waits"]);
    assert_eq!(outline.loops.iter().map(|it| it.line).collect::<Vec<_>>(), [Some(8), Some(11)]);
    let waits = ["vmcnt(0): before V_NOT_B32_e32 in loop bb.2", "lgkmcnt(0): before V_BFREV_B32_e32 in loop bb.2"];
    assert_eq!(said(&outline.waits), waits);
    assert!(outline.waits.iter().all(|wait| wait.change == Change::Inserted && wait.line.is_none()));
}

#[test]
fn assembly_a_comparison_and_a_log_have_outlines_too() {
    let kernel = "k:\n s_nop 0\n.Ltop:\n ds_read_b32 v1, v0\n s_waitcnt lgkmcnt(0)\n s_cbranch_scc1 .Ltop\n s_endpgm\n";
    let mut compared = Input::new(kernel.replace(" s_waitcnt lgkmcnt(0)\n", ""));
    compared.other = Some(kernel.to_owned());
    for input in [Input::new(kernel), compared] {
        let mut explorer = Explorer::new(input);
        explorer.run(&with_flags("-mcpu=gfx942"));
        let outline = explorer.outline();
        assert_eq!(said(&outline.loops), [".Ltop: 3 instructions, 1 wait"]);
        assert_eq!(said(&outline.waits), ["s_waitcnt lgkmcnt(0): before s_cbranch_scc1 in loop .Ltop"]);
        assert_eq!(outline.waits[0].line, Some(5));
    }

    let dump = |pass: &str, wait: &str| {
        format!(
            "# *** IR Dump After {pass} ({pass}) ***:\n# Machine code for function f: NoPHIs, NoVRegs\n\n\
             bb.0.entry:\n  successors: %bb.7(0x80000000); %bb.7(100.00%)\n\n  S_SLEEP 1\n\n\
             bb.7.body:\n  successors: %bb.7(0x7c000000), %bb.2(0x04000000)\n\n{wait}  S_CBRANCH_SCC1 %bb.7, implicit $scc\n\n\
             bb.2:\n  S_ENDPGM 0\n\n# End machine code for function f.\n\n"
        )
    };
    let outline = run(&(dump("one", "") + &dump("two", "  S_WAITCNT 49279\n")), &with_flags("-mcpu=gfx942")).outline();
    assert_eq!(said(&outline.loops), ["bb.7.body: 2 instructions, 1 wait"]);
    assert_eq!(said(&outline.waits), ["lgkmcnt(0): before S_CBRANCH_SCC1 in loop bb.7.body"]);
}

#[test]
fn only_tuples_are_written_short() {
    let line =
        "$agpr4_agpr5_agpr6_agpr7 = X $vgpr3, %sgpr2_sgpr3, $exec, $vcc, %5.sub0_sub1, $vgpr1_hi16, $vgpr1_vgpr3";
    assert_eq!(short_tuples(line), "a[4:7] = X $vgpr3, s[2:3], $exec, $vcc, %5.sub0_sub1, $vgpr1_hi16, $vgpr1_vgpr3");
}

#[test]
fn the_widest_result_of_a_matrix_instruction_says_how_far_its_opcode_is_pushed() {
    let tuple = |count: u32| format!("${}", (0..count).map(|it| format!("agpr{it}")).collect::<Vec<_>>().join("_"));
    let starts = [(4, "V_MFMA_F32_16X16X16F16_e64"), (16, "V_MFMA_F32_32X32X8F16_e64")];
    let starts = starts.map(|(count, opcode)| format!("early-clobber {} = {opcode}", tuple(count)));
    let mfma = |start| format!("  {start} $vgpr0_vgpr1, $vgpr2_vgpr3, 0, 0, 0, 0, implicit $mode, implicit $exec\n");
    let text = format!("bb.0:\n{}{}  S_ENDPGM 0\n", mfma(&starts[1]), mfma(&starts[0]));
    assert_eq!(run(&text, &with_flags(WAITS)).matrix_opcode_end() as usize, starts[1].len());
    assert_eq!(run(NEST, &with_flags(WAITS)).matrix_opcode_end(), 0);

    let mut input = Input::new(&*text);
    input.other = Some(text);
    let mut compared = Explorer::new(input);
    compared.run(&with_flags(WAITS));
    assert_eq!(compared.matrix_opcode_end() as usize, starts[1].len());
}

/// llc 22 prints `%0`, `%1`, `%named` and `%3`.
#[test]
fn a_renumbered_register_has_both_numbers_and_is_found_by_either() {
    let text = "bb.0:\n  %0:vgpr_32 = IMPLICIT_DEF\n  %103:vgpr_32 = COPY %0\n  %named:vgpr_32 = COPY %0\n  \
                %7:vgpr_32 = COPY %103\n  S_ENDPGM 0, implicit %7\n";
    let explorer = run(text, &with_flags("-mcpu=gfx942 -run-pass=none"));
    let both = |row: &Row| row.renumbered.iter().map(|it| format!("{} {}", it.shown, it.written)).collect::<Vec<_>>();
    let rows = all_rows(&explorer);
    assert_eq!(text_of(&rows[4]), "%3:vgpr_32 = COPY %1");
    assert_eq!(rows[1..5].iter().map(both).collect::<Vec<_>>(), [&[][..], &["%1 %103"], &[], &["%1 %103", "%3 %7"]]);
    assert_eq!([lines(&explorer, "%103"), lines(&explorer, "%1")], [[3, 5], [3, 5]]);
}
