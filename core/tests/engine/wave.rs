//! The wave stepper. Expected counts and cycles follow from the ISA's rules and the stated latencies.

use mirx_core::explore::{Explorer, Frame, Input, Latencies, Settings, Severity, Wave};
use mirx_random::{Module, Options};

use crate::explorer::plain;

fn explorer(text: &str, flags: &[&str]) -> Explorer {
    let mut explorer = Explorer::new(Input::new(text));
    let mut settings = Settings::default();
    settings.flags = Some(flags.iter().map(|&flag| flag.to_owned()).collect());
    settings.preview_virtual = true;
    explorer.run(&settings);
    explorer
}

fn labels(wave: &Wave) -> Vec<&str> {
    wave.queues.iter().flat_map(|queue| &queue.operations).map(|operation| &*operation.label).collect()
}

const TWO_LOADS: &str = "
global_load_dword v2, v[0:1], off
global_load_dword v3, v[0:1], off offset:4
s_waitcnt vmcnt(1)
v_add_u32 v4, v2, v3
s_endpgm";

#[test]
fn vector_loads_finish_in_order_and_a_wait_stalls_until_they_have() {
    let explorer = explorer(TWO_LOADS, &["-mcpu=gfx942", "-run-pass=none"]);
    let stalled = explorer.wave(false, "s2").unwrap();
    assert!(stalled.is_stalled);
    assert_eq!((labels(&stalled), stalled.queues[0].limit), (vec!["v2", "v3"], Some(1)));
    let can_finish: Vec<_> = stalled.queues[0].operations.iter().map(|each| each.finish.is_some()).collect();
    assert_eq!(can_finish, [true, false]);
    // The younger load cannot overtake, so that move and those after it are dropped.
    assert_eq!(explorer.wave(false, "s2f1s").unwrap(), stalled);

    let raced = explorer.wave(false, stalled.run.as_ref().unwrap()).unwrap();
    assert_eq!(raced.unwritten, ["v3"]);
    assert!(plain(&raced.collisions[0].1).contains("read the old value of v3"));
}

#[test]
fn a_full_counter_stalls_the_next_operation() {
    let reads: String = (1..=16).map(|n| format!("ds_read_b32 v{n}, v0\n")).collect();
    let wave = explorer(&reads, &["-mcpu=gfx942", "-run-pass=none"]).wave(false, "s15").unwrap();
    assert!(plain(&wave.status).contains("lgkmcnt is full at 15"));
}

#[test]
fn the_user_picks_the_way_and_goes_round_a_loop() {
    let text = "top:\nglobal_load_dword v2, v[0:1], off\ns_cbranch_scc1 top\ns_endpgm";
    let explorer = explorer(text, &["-mcpu=gfx942", "-run-pass=none"]);
    let branch = explorer.wave(false, "s").unwrap();
    assert_eq!((branch.step, branch.ways.len()), (None, 2));
    let (_, again) =
        branch.ways.iter().find(|(block, _)| block == "top again").unwrap_or_else(|| panic!("{:?}", branch.ways));
    assert_eq!(labels(&explorer.wave(false, &format!("{again}s")).unwrap()), ["v2", "v2"]);
}

#[test]
fn virtual_registers_are_tracked_too() {
    let text = "name: f\nmachineFunctionInfo: { isEntryFunction: true }\nbody: |\n  bb.0:
    %0:vgpr_32 = GLOBAL_LOAD_DWORD undef %1:vreg_64, 0, 0, implicit $exec
    %2:vgpr_32 = V_MOV_B32_e32 %0, implicit $exec";
    let explorer = explorer(text, &["-mcpu=gfx942", "-run-pass=si-insert-waitcnts"]);
    assert!(plain(&explorer.wave(false, "s2").unwrap().collisions[0].1).contains("old value of %0"));
    assert!(explorer.wave(true, "s").unwrap().is_stalled);
}

#[test]
fn the_timeline_counts_stalls_with_and_without_waits() {
    let explorer = explorer(TWO_LOADS, &["-mcpu=gfx942", "-run-pass=none"]);
    let [timeline] = &explorer.timelines(false, "", Latencies::default())[..] else { panic!("no pass ran") };
    // The loads issue at 0 and 4 and end at 400 and 404. The wait holds from 8 to 400, and itself takes until 404.
    assert_eq!((timeline.stalled, timeline.cycles), (392, 412));
}

/// The audit reasons over all paths at once; the stepper must be able to show each of its errors on one.
#[test]
fn every_audit_error_in_random_code_can_be_replayed() {
    let mut replayed = 0;
    for seed in 0..60 {
        let module = Module::random(seed, 1, &Options::allocated());
        let flags = module.gpu.flags();
        let flags: Vec<&str> = flags.iter().map(AsRef::as_ref).chain(["-run-pass=none"]).collect();
        let explorer = explorer(&module.to_string(), &flags);
        let findings = explorer.audit(Frame::default()).input.unwrap().listed;
        for finding in findings.iter().filter(|finding| finding.severity == Severity::Error).take(5) {
            let script = explorer.replay(false, finding.row.key);
            let wave = explorer.wave(false, &script.unwrap_or_else(|| panic!("seed {seed}: {}", finding.message)));
            assert!(wave.unwrap().collisions.iter().any(|(severity, _)| *severity == Severity::Error), "seed {seed}");
            replayed += 1;
        }
    }
    assert!(replayed > 100);
}
