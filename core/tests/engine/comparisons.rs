//! Two texts, and two logs: the waits that changed, and the registers that were only renamed.

use mirx_core::explore::{Change, Comparison, Explorer, Frame, Input, Part, Report, Section, Severity};

use crate::explorer::{all_rows, text_of, with_flags};

const LLC_19: &str = include_str!("../logs/staged-19.log");
const LLC_22: &str = include_str!("../logs/staged-22.log");

fn compare(texts: [&str; 2], flags: &str, only: Option<&str>) -> (Explorer, Report, Comparison) {
    let mut input = Input::new(texts[0]);
    input.other = Some(texts[1].to_owned());
    let (mut explorer, mut settings) = (Explorer::new(input), with_flags(flags));
    (settings.only, settings.names) = (only.map(str::to_owned), Some(["old", "new"].map(str::to_owned)));
    let report = explorer.run(&settings);
    let comparison = explorer.comparison(Frame::default()).unwrap_or_else(|| panic!("{:?}", report.diagnostics));
    (explorer, report, comparison)
}

/// Of two pieces of assembly, with `|` between instructions.
fn of_code(gpu: &str, codes: [&str; 2]) -> (Explorer, Report, Comparison) {
    let [first, second] = codes.map(|code| code.replace(" | ", "\n") + "\ns_endpgm\n");
    compare([&first, &second], &format!("-mcpu={gpu}"), None)
}

fn changes(comparison: &Comparison) -> Vec<String> {
    comparison.waits.iter().map(|wait| format!("{}: {}", wait.strictness, wait.counts.join(" > "))).collect()
}

pub fn words(section: &Section) -> String {
    let texts = section.parts.iter().filter_map(|part| match part {
        Part::Paragraph(text) | Part::Callout(_, text) => Some(text),
        _ => None,
    });
    let texts = [&section.headline].into_iter().chain(texts);
    texts.map(|text| text.iter().map(ToString::to_string).collect::<String>()).collect::<Vec<_>>().join(" ")
}

const LOADS: &str = "global_load_dword v2, v[0:1], off | global_load_dword v3, v[0:1], off offset:4";
const USES: [&str; 2] = ["v_not_b32 v4, v2", "v_bfrev_b32 v5, v3"];

#[test]
fn each_changed_wait_is_stricter_or_weaker() {
    let code = |first: &str, second: &str| format!("{LOADS} | {first} | {} | {second} | {}", USES[0], USES[1]);
    let usual = code("s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)");
    for (first, second, expected) in [
        ("s_waitcnt 0xf71", "s_waitcnt vmcnt(0)", &[][..]),
        ("s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(0)", &["stricter: vmcnt(1) > vmcnt(0)"]),
        ("s_waitcnt vmcnt(0)", "", &["stricter: vmcnt(1) > vmcnt(0)", "weaker: vmcnt(0) > no wait"]),
        ("s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(0)", &["stricter and weaker: vmcnt(1) > lgkmcnt(0)"]),
        ("s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0) | s_nop 2", &["stricter: no wait > 3 wait states"]),
    ] {
        assert_eq!(changes(&of_code("gfx942", [&usual, &code(first, second)]).2), expected, "{first}; {second}");
    }
}

#[test]
fn waits_in_a_row_count_as_one() {
    let code = |waits| format!("global_load_b32 v2, v[0:1], off | ds_load_b32 v3, v0 | {waits} | v_add_f32 v2, v2, v3");
    let (joined, split) = (code("s_wait_loadcnt_dscnt 0"), code("s_wait_dscnt 0 | s_wait_loadcnt 0"));
    assert_eq!(changes(&of_code("gfx1200", [&joined, &split]).2), [""; 0]);
}

#[test]
fn the_same_count_is_weaker_once_a_load_has_moved_below_it() {
    let (first, second) = LOADS.split_once(" | ").unwrap();
    let sunk = format!("{first} | s_waitcnt vmcnt(0) | {second} | {}", USES[1]);
    let (.., comparison) = of_code("gfx942", [&format!("{LOADS} | s_waitcnt vmcnt(0) | {}", USES[1]), &sunk]);
    assert_eq!(changes(&comparison), ["weaker: vmcnt(0) > vmcnt(0)"]);
    assert!(words(&comparison.summary).contains("In old the audit finds no error. In new it finds 1 error."));
}

#[test]
fn a_changed_wait_is_explained_and_audited_on_both_sides() {
    let code = |wait| format!("{LOADS} | {wait} | {}", USES[1]);
    for unsafe_wait in ["s_waitcnt vmcnt(1)", ""] {
        let (explorer, _, comparison) = of_code("gfx942", [&code("s_waitcnt vmcnt(0)"), &code(unsafe_wait)]);
        assert_eq!(comparison.waits[0].faults, [None, Some(Severity::Error)]);
        let sections = explorer.explain(Frame::default(), comparison.waits[0].row.key).unwrap().sections;
        let [change, old, new] = [0, 1, 2].map(|at| words(&sections[at]));
        assert!(change.starts_with("Weaker: vmcnt(0) in old, "), "{change}");
        assert!(old.starts_with("In old: ") && old.contains("(line 4)") && old.contains("finds no error"), "{old}");
        assert!(new.starts_with("In new: ") && new.contains("(line 2)"), "{new}");
        let audit = explorer.audit(Frame::default());
        assert_eq!([audit.input, audit.result].map(|findings| findings.unwrap().errors), [0, 1]);
    }
}

#[test]
fn only_registers_that_hold_the_same_values_are_renamed() {
    let base = "v_not_b32 v2, v0 | v_bfrev_b32 v3, v1 | v_sub_u32 v4, v2, v3 | ds_write_b32 v0, v4";
    let in_loop = |first: &str, next: &str| {
        format!(
            "v_mov_b32 {first}, 0 | L: | ds_write_b32 v0, {first} | v_not_b32 {next}, v1 | ds_write_b8 v0, {next} | s_cbranch_scc1 L"
        )
    };
    for (old, new, changed) in [
        (base, &*base.replace("v2", "v9").replace("v4", "v2"), &[][..]),
        // The operands change places.
        (base, &base.replace("v2, v3", "v3, v2"), &["v_sub"]),
        // The reader is left with the old register.
        (base, &base.replace("v_not_b32 v2", "v_not_b32 v9"), &["v_not"]),
        // Another argument.
        (base, &base.replace("v3, v1", "v3, v7"), &["v_bfr"]),
        // A result that nothing here reads.
        ("v_not_b32 v2, v0", "v_not_b32 v3, v0", &["v_not"]),
        (&in_loop("v2", "v2"), &in_loop("v5", "v5"), &[]),
        // The next trip no longer gets the value.
        (&in_loop("v2", "v2"), &in_loop("v2", "v5"), &["v_not", "ds_wr"]),
    ] {
        let (explorer, ..) = of_code("gfx942", [old, new]);
        let rows = all_rows(&explorer);
        let listed: Vec<_> = rows.iter().filter(|row| row.change != Change::Same).map(text_of).collect();
        assert_eq!(listed.iter().map(|text| &text[..5]).collect::<Vec<_>>(), changed, "{new}");
        assert!(!changed.is_empty() || rows.iter().any(|row| row.is_renamed), "{new}");
    }
}

/// LLVM 22's legalizer has a release wait for the loads into LDS, which tightens the kernel's own `vmcnt(1)`.
#[test]
fn two_logs_name_the_first_pass_at_which_the_waits_differ() {
    let (_, report, last) = compare([LLC_19, LLC_22], "", None);
    assert_eq!(last.first_difference.as_deref(), Some("si-memory-legalizer"));
    assert_eq!(changes(&last), ["stricter: vmcnt(1) > vmcnt(0)"]);
    let passes: Vec<_> = last.passes.iter().map(|pass| pass.id.as_str()).collect();
    assert_eq!(passes, ["finalize-isel", "si-memory-legalizer"]);
    let only_in_22 = report.passes.iter().find(|pass| pass.id == "amdgpu-wait-sgpr-hazards").unwrap();
    assert!(only_in_22.title.ends_with("only in new"));
    assert_eq!(changes(&compare([LLC_22, LLC_19], "", None).2), ["weaker: vmcnt(0) > vmcnt(1)"]);

    let (_, report, legalized) = compare([LLC_19, LLC_22], "", Some("si-memory-legalizer"));
    assert_eq!(report.only.as_deref(), Some("si-memory-legalizer"));
    assert_eq!(changes(&legalized), ["stricter: vmcnt(1) lgkmcnt(0) > vmcnt(1) lgkmcnt(0) lds_direct"]);
    assert!(words(&legalized.summary).contains("the wait pass is yet to run"));
    assert_eq!(changes(&compare([LLC_19, LLC_22], "", Some("machine-scheduler")).2), [""; 0]);
}

#[test]
fn a_log_does_not_differ_from_itself() {
    let (_, report, comparison) = compare([LLC_22, &LLC_22.replace('\n', "\r\n")], "", None);
    assert_eq!((comparison.first_difference, comparison.waits.len(), report.counts.total()), (None, 0, 0));
    assert_eq!(comparison.passes[0].outcome, "the code is the same");
}

#[test]
fn a_log_may_be_cut_off_anywhere() {
    let ends = LLC_22.match_indices('\n').map(|(at, _)| at).step_by(17);
    for end in ends {
        let mut input = Input::new(LLC_19);
        input.other = Some(LLC_22[..end].to_owned());
        let mut explorer = Explorer::new(input);
        let report = explorer.run(&with_flags(""));
        assert!(explorer.comparison(Frame::default()).is_some() || !report.diagnostics.is_empty(), "at {end}");
    }
}
