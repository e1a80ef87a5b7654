//! Following a variable through the passes, and the warnings about the debug values of a log.

use mirx_core::explore::{Explorer, Frame, Input, LlcCommand, Presence, Report, VariableTrail};

use crate::comparisons::words;
use crate::explorer::with_flags;

const WEIGH: &str = include_str!("../logs/weigh.log");

fn open(text: &str, flags: &str) -> (Explorer, Report) {
    let mut explorer = Explorer::new(Input::new(text));
    let report = explorer.run(&with_flags(flags));
    (explorer, report)
}

fn strip(trail: &VariableTrail) -> Vec<String> {
    trail.stretches.iter().map(|it| format!("{}: {}", it.pass.as_deref().unwrap_or("-"), it.locations)).collect()
}

/// Each body has `|` between its instructions, and follows the pass `p0`, `p1` and so on.
fn log(bodies: &[&str]) -> String {
    let dump = |(at, body): (usize, &&str)| {
        let code = body.replace(" | ", "\n  ").replace("<x>", "$noreg, !\"x\", !DIExpression()");
        format!(
            "# *** IR Dump After Pass {at} (p{at}) ***:\n# Machine code for function f: IsSSA\n\nbb.0:\n  {code}\n  \
             S_ENDPGM 0\n\n# End machine code for function f.\n\n"
        )
    };
    bodies.iter().enumerate().map(dump).collect()
}

#[test]
fn the_allocator_sets_debug_values_aside_and_is_blamed_only_for_those_that_stay_away() {
    let (explorer, report) = open(WEIGH, "-mcpu=gfx942");
    let names =
        ["data, weigh.cl:1", "gain, weigh.cl:1", "lane, weigh.cl:2", "sample, weigh.cl:3", "scaled, weigh.cl:4"];
    assert_eq!(explorer.variables(), names);
    assert_eq!(report.diagnostics, []);
    let [_, gain, lane, _, scaled] = names.map(|name| explorer.follow_variable(Frame::default(), name).unwrap());

    let expected = ["-: %0", "register-coalescer: %16.sub0", "livedebugvars: set aside", "virtregrewriter#3: $vgpr0"];
    assert_eq!((strip(&lane), lane.dropped_by), (expected.map(str::to_owned).into(), None));
    assert_eq!(gain.dropped_by.as_deref(), Some("virtregrewriter#3"));
    assert!(
        words(&gain.summary).starts_with("Register allocation, from livedebugvars to virtregrewriter#3, drops gain.")
    );
    assert_eq!((scaled.dropped_by, scaled.stretches[0].presence), (None, Presence::Lost));
    assert_eq!(explorer.follow_variable(Frame::default(), "other"), None);
}

const DEFINED: &str = "%1:sreg_32 = S_MOV_B32 7 | DBG_VALUE %1:sreg_32, <x> | S_NOP 0, implicit %1:sreg_32";

#[test]
fn each_way_to_drop_a_variable_is_named() {
    for (dropped, how) in [
        ("DBG_VALUE %1:sreg_32, <x> | S_NOP 0", "The definition of %1 is gone"),
        (&DEFINED.replace("VALUE %1:sreg_32", "VALUE $noreg"), "is set to $noreg"),
        (&DEFINED.replace("VALUE %1", "VALUE undef %1"), "%1 is marked undef"),
        ("%1:sreg_32 = S_MOV_B32 7 | S_NOP 0, implicit %1:sreg_32", "is removed"),
    ] {
        let (explorer, _) = open(&log(&[DEFINED, DEFINED, dropped, dropped]), "");
        let trail = explorer.follow_variable(Frame::default(), "x").unwrap();
        assert_eq!(strip(&trail), ["-: %1", "p2: no location"]);
        let said = words(&trail.summary);
        assert!(said.starts_with("p2 drops x.") && said.contains(how), "{said}");
        assert_eq!(trail.values.len(), 1);
    }
}

#[test]
fn a_variable_that_loses_one_of_its_values_is_kept_with_a_warning() {
    let both = format!(
        "{DEFINED} | DBG_VALUE_LIST !\"x\", !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1), %1:sreg_32, 4"
    );
    let (explorer, _) = open(&log(&[&both, &both.replace("), %1:sreg_32", "), $noreg")]), "");
    let trail = explorer.follow_variable(Frame::default(), "x").unwrap();
    assert_eq!(strip(&trail), ["-: %1, %1 with 4", "p1: %1 (1 value without)"]);
    assert!(trail.dropped_by.is_none() && words(&trail.summary).contains("p1 takes the location from some"));
}

#[test]
fn the_passes_of_a_log_get_the_warnings_about_debug_values() {
    let [define, describe, read] = [0, 1, 2].map(|at| DEFINED.split(" | ").nth(at).unwrap());
    let constant = "DBG_VALUE 3, <x>";
    for (before, after, warning) in [
        (DEFINED.to_owned(), format!("{describe} | S_NOP 0"), "naming `%1`, which has no definition left"),
        (DEFINED.to_owned(), format!("{describe} | {define} | {read}"), "before the definition of `%1`"),
        (
            format!("{DEFINED} | {constant}"),
            format!("{define} | {constant} | {describe} | {read}"),
            "after the variable's next value",
        ),
    ] {
        let text = log(&[&before, &after]);
        let said = open(&text, "-mcpu=gfx942").1.diagnostics;
        assert!(
            matches!(&said[..], [it] if it.message.starts_with("p1 leaves") && it.message.contains(warning)),
            "{said:?}"
        );
        let audit = LlcCommand::parse(&["-mcpu=gfx942"]).unwrap().audit(&text);
        assert!(audit.findings.iter().any(|finding| finding.message.contains(warning)), "{:?}", audit.findings);
    }
}

#[test]
fn a_variable_is_followed_through_our_own_passes_too() {
    let mir = "bb.0:\n  %0:sreg_32 = S_MOV_B32 7\n  DBG_VALUE %0, $noreg, !5, !DIExpression()\n  S_ENDPGM 0\n";
    let (explorer, _) = open(mir, "-mcpu=gfx942 -run-pass=si-optimize-exec-masking-pre-ra");
    assert_eq!(explorer.variables(), ["!5"]);
    let trail = explorer.follow_variable(Frame::default(), "!5").unwrap();
    assert_eq!(trail.dropped_by.as_deref(), Some("si-optimize-exec-masking-pre-ra"));
}
