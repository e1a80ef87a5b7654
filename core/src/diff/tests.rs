use proptest::prelude::*;

use super::*;
use crate::records::Frame;

/// One character for each row: a digit is a label, a capital is a debug row.
fn entries(rows: &str) -> Vec<Entry> {
    let kind = |c: char| match c {
        '0'..='9' => RowKind::Label,
        'A'..='Z' => RowKind::Debug,
        _ => RowKind::Instruction,
    };
    rows.chars().map(|c| Entry { key: RowKey(c as u32), kind: kind(c) }).collect()
}

struct Letters;

impl Versions for Letters {
    fn line(&self, _: usize, key: RowKey) -> Option<Line> {
        let text = char::from_u32(key.0)?.to_string();
        Some(Line::new(text, Language::Mir))
    }

    fn pass(&self, _: usize) -> &str {
        "pass"
    }

    fn is_flagged(&self, _: RowKey) -> bool {
        false
    }

    fn written(&self, _: RowKey) -> Written<'_> {
        Written::Directly
    }
}

fn builder(versions: &[&str]) -> Builder {
    let mut diff = Builder::new(&entries(versions[0]));
    versions[1..].iter().for_each(|version| diff.push(&entries(version), &Edits::default()));
    diff
}

fn diff(versions: &[&str]) -> Diff {
    builder(versions).finish()
}

fn shown(diff: &Diff, frame: Frame) -> String {
    let show = |row: crate::records::Row| {
        let sign = ["", "+", "-", "^", "~"][row.change as usize];
        format!("{sign}{}", row.tokens[0].text)
    };
    diff.rows(&Letters, frame, 0, u32::MAX).rows.into_iter().map(show).collect::<Vec<_>>().join(" ")
}

fn at(diff: &Diff, step: u32) -> String {
    shown(diff, Frame::new(Some(step), None))
}

#[test]
fn each_step_plays_one_edit() {
    let diff = diff(&["0abcd", "0adbw"]);
    assert_eq!(
        [0, 1, 2, 3].map(|step| at(&diff, step)),
        ["0 a b c d", "0 a ^d b c", "0 a ^d b c +w", "0 a ^d b -c +w"]
    );
    assert_eq!(diff.counts().to_string(), "+1 −1 ↕1");
}

#[test]
fn a_debug_row_travels_in_the_step_of_its_anchor() {
    let diff = diff(&["0abcXYZ", "0cXYZab"]);
    assert_eq!(diff.steps().len(), 1);
    assert_eq!(at(&diff, 1), "0 ^c ^X ^Y ^Z a b");
    let rows = diff.rows(&Letters, Frame::default(), 3, 1).rows;
    assert_eq!(rows[0].anchor, Some(RowKey('c' as u32)));
    assert_eq!(rows[0].moved_by, -2);
}

#[test]
fn instructions_cross_a_label_and_the_label_stays() {
    assert_eq!(shown(&diff(&["0abc1d", "01abcd"]), Frame::default()), "0 1 ^a ^b ^c d");
}

#[test]
fn picks_are_steps_even_when_nothing_moves() {
    let mut diff = Builder::new(&entries("0abc"));
    let order = entries("bac").iter().map(|entry| entry.key).collect();
    diff.push(&entries("0cab"), &Edits { order, are_picks: true, ..Edits::default() });
    let diff = diff.finish();
    assert_eq!(
        diff.steps().iter().map(|step| step.change).collect::<Vec<_>>(),
        [Change::Same, Change::Same, Change::Moved]
    );
    assert_eq!(diff.rows(&Letters, Frame::default(), 1, 1).rows[0].moved_by, -2);
}

#[test]
fn a_row_that_comes_and_goes_stays_listed_unless_forgotten() {
    let versions = ["0ab", "0awb", "0ab", "0abx"];
    assert_eq!(at(&diff(&versions), 3), "0 a -w b +x");
    let mut builder = builder(&versions);
    builder.forget_passing_rows();
    let diff = builder.finish();
    assert_eq!([at(&diff, 2), at(&diff, 3)], ["0 a -w b", "0 a b +x"]);
}

#[test]
fn folds_keep_the_label_and_the_context() {
    let diff = diff(&["0abcdefg", "0abcdwefg"]);
    let folded = Frame::new(None, Some(1));
    assert_eq!(shown(&diff, folded), "0 3 unchanged lines d +w e 2 unchanged lines");
    assert_eq!(['a', 'b', 'w'].map(|c| diff.index_of(&Letters, folded, RowKey(c as u32))), [None, None, Some(3)]);
}

fn matched(before: &[&str], after: &[&str]) -> Vec<Option<usize>> {
    let rows = |lines: &[&str]| -> Vec<_> {
        let kind = |line: &str| if line.starts_with("bb.") { RowKind::Label } else { RowKind::Instruction };
        lines.iter().map(|line| TextRow::new(line, kind(line), Language::Mir)).collect()
    };
    match_rows(&rows(before), &rows(after))
}

#[test]
fn instructions_are_followed_through_register_allocation() {
    let before = [
        "bb.0:",
        "%0:vgpr_32 = COPY $vgpr0",
        "%1:vgpr_32 = V_ADD_U32_e64 1, %0:vgpr_32",
        "%2:vgpr_32 = V_ADD_U32_e32 2, %1",
    ];
    let after = ["bb.0:", "renamable $vgpr0 = V_ADD_U32_e32 1, killed $vgpr0", "$vgpr1 = V_ADD_U32_e32 2, $vgpr0"];
    assert_eq!(matched(&before, &after), [Some(0), Some(2), Some(3)]);
}

#[test]
fn a_wait_elsewhere_is_another_wait() {
    let before = ["S_WAITCNT 0", "S_NOP 0", "S_WAITCNT_soft 7", "S_ENDPGM 0"];
    assert_eq!(
        matched(&before, &["S_NOP 0", "S_WAITCNT 3", "S_ENDPGM 0", "S_WAITCNT 9"]),
        [Some(1), Some(2), Some(3), None]
    );
}

#[test]
fn blocks_are_followed_through_renumbering() {
    let before = ["bb.0.entry:", "bb.1.dead:", "bb.2.exit:", "S_ENDPGM 0"];
    assert_eq!(matched(&before, &["bb.0.entry:", "bb.1.exit:", "S_ENDPGM 0"]), [Some(0), Some(2), Some(3)]);
}

proptest! {
    #[test]
    fn the_end_of_each_pass_shows_its_version(
        orders in prop::collection::vec(Just("01abcdefXYZ".chars().collect::<Vec<_>>()).prop_shuffle(), 2..5),
        spans in prop::collection::vec((0..3usize, 1..6usize), 11),
    ) {
        // Each row is in an unbroken run of versions, as ids are never used again.
        let is_in = |version: usize, row: char| {
            let (from, length) = spans["01abcdefXYZ".find(row).unwrap()];
            (from..from + length).contains(&version)
        };
        let versions: Vec<String> =
            orders.iter().enumerate().map(|(v, order)| order.iter().filter(|&&row| is_in(v, row)).collect()).collect();
        let diff = diff(&versions.iter().map(String::as_str).collect::<Vec<_>>());
        for (version, &end) in versions.iter().zip([0].iter().chain(&diff.stage_ends)) {
            let listed = at(&diff, end);
            let live: String = listed.split(' ').filter(|row| !row.starts_with('-')).filter_map(|row| row.chars().last()).collect();
            prop_assert_eq!(&live, version);
        }
    }
}
