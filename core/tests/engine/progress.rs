//! What a monitor hears of long work, and in which order.

use std::sync::{Arc, Mutex};

use mirx_core::explore::{Explorer, Input, Latencies, LlcCommand, Milestones, Monitor, Test};

use crate::explorer::with_flags;

const FLAGS: &str = "-mcpu=gfx900 -run-pass=si-memory-legalizer,si-insert-waitcnts";

/// Enough instructions for each task on them to be named.
const LONG: usize = 2000;

/// A load, its use at line 6, and so many nops.
fn function(name: &str, nops: usize) -> String {
    let load = "$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec";
    let (user, nops) = ("$vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec", "    S_NOP 0\n".repeat(nops));
    format!("---\nname: {name}\nbody: |\n  bb.0:\n    {load}\n    {user}\n{nops}    S_ENDPGM 0\n...\n")
}

fn short_and_long() -> String {
    function("short", 1) + &function("long", LONG)
}

fn llc(flags: &str, monitor: Monitor) -> LlcCommand {
    LlcCommand::parse(&flags.split(' ').collect::<Vec<_>>()).unwrap().with_monitor(monitor)
}

/// What a front end would show after each milestone, without repeats and blanks.
fn heard<T>(work: impl FnOnce(Monitor) -> T) -> Vec<String> {
    let shared = Arc::new(Mutex::new((Milestones::NONE, Vec::new())));
    let record = Arc::clone(&shared);
    work(Monitor::new(move |milestone| {
        let (milestones, shown) = &mut *record.lock().unwrap();
        milestones.reach(milestone);
        shown.push(milestones.to_string());
    }));
    let mut shown = std::mem::take(&mut shared.lock().unwrap().1);
    shown.retain(|words| !words.is_empty());
    shown.dedup();
    shown
}

const BOTH_FUNCTIONS: [&str; 4] = [
    "function 1 of 2",
    "function 2 of 2",
    "function 2 of 2, running si-memory-legalizer",
    "function 2 of 2, running si-insert-waitcnts",
];

#[test]
fn a_file_counts_its_functions_and_names_the_tasks_of_the_long_ones() {
    let text = short_and_long();
    assert_eq!(heard(|monitor| llc(FLAGS, monitor).run(&text)), BOTH_FUNCTIONS);
    let audit = heard(|monitor| llc(FLAGS, monitor).audit(&text));
    assert_eq!(audit, [&BOTH_FUNCTIONS[..], &["function 2 of 2, auditing"]].concat());
    let loops = heard(|monitor| llc(FLAGS, monitor).loops(&text, Latencies::default()));
    assert_eq!(loops, [&BOTH_FUNCTIONS[..], &["function 2 of 2, timing loops"]].concat());
}

#[test]
fn the_count_of_functions_that_threads_share_reaches_its_end() {
    let text: String = (0..60).map(|number| function(&format!("f{number}"), 100)).collect();
    let mut shown = heard(|monitor| llc(FLAGS, monitor).run(&text));
    shown.sort_by_key(|words| (words.len(), words.clone()));
    assert_eq!(shown, (1..=60).map(|number| format!("function {number} of 60")).collect::<Vec<_>>());
}

#[test]
fn an_explorer_reports_the_shown_function_and_then_those_of_the_verdict() {
    let shown = heard(|monitor| {
        let mut explorer = Explorer::with_monitor(Input::new(short_and_long()), monitor);
        explorer.run(&with_flags(FLAGS));
        explorer.verdict(false, &|| false)
    });
    assert_eq!(shown[..4], BOTH_FUNCTIONS);
    assert!(
        ["function 2 of 2, comparing", "function 2 of 2, auditing"].iter().all(|it| shown.contains(&it.to_string()))
    );
}

#[test]
fn long_assembly_is_read_line_by_line() {
    let text = "v_mov_b32 v0, v1 ; makes the text long\n".repeat(9000);
    let shown = heard(|monitor| llc("-mcpu=gfx900", monitor).expand(&text));
    let line = |words: &String| words.strip_prefix("reading line ")?.split(' ').next()?.parse::<usize>().ok();
    let lines: Option<Vec<usize>> = shown[1..].iter().map(line).collect();
    assert!(shown[0] == "reading" && lines.is_some_and(|lines| lines.len() > 1 && lines.is_sorted()), "{shown:?}");
}

#[test]
fn the_scheduler_counts_its_regions() {
    let block = |at: usize| format!("  bb.{at}:\n    %{at}0:sreg_32 = S_MOV_B32 0\n    %{at}1:sreg_32 = S_MOV_B32 1\n");
    let text = format!("name: f\ntracksRegLiveness: true\nbody: |\n{}{}    S_ENDPGM 0\n", block(1), block(2));
    let shown = heard(|monitor| llc("-mcpu=gfx900 -run-pass=machine-scheduler", monitor).run(&text));
    assert_eq!(shown, ["scheduling region 1 of 2", "scheduling region 2 of 2"]);
}

#[test]
fn a_test_counts_its_run_lines() {
    let text = format!("{}{}", format!("# RUN: llc {FLAGS} %s -o -\n").repeat(2), short_and_long());
    let shown = heard(|monitor| Test::new(&text).with_monitor(monitor).run_all());
    let of_line = |line| {
        [format!("RUN line {line} of 2")]
            .into_iter()
            .chain(BOTH_FUNCTIONS.map(|it| format!("RUN line {line} of 2, {it}")))
    };
    assert_eq!(shown, of_line(1).chain(of_line(2)).collect::<Vec<_>>());
}

#[test]
fn a_reduction_counts_down() {
    let shown = heard(|monitor| {
        let mut explorer = Explorer::with_monitor(Input::new(function("f", 20)), monitor);
        explorer.run(&with_flags(FLAGS));
        explorer.reduce(6).unwrap()
    });
    assert_eq!(shown.first().unwrap(), "reducing, 23 of 23 instructions left");
    assert_eq!(shown.last().unwrap(), "reducing, 3 of 23 instructions left");
}
