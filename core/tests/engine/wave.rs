//! The wave stepper. Expected counts and cycles follow from the ISA's rules and the stated latencies.

use mirx_core::explore::{Explorer, Frame, Input, Latencies, Settings, Severity, Wave};
use mirx_random::{Module, Options};

use crate::explorer::plain;

pub fn explorer(text: &str, flags: &[&str]) -> Explorer {
    let mut explorer = Explorer::new(Input::new(text));
    let mut settings = Settings::default();
    settings.flags = Some(flags.iter().map(|&flag| flag.to_owned()).collect());
    settings.preview_virtual = true;
    explorer.run(&settings);
    explorer
}

pub fn labels(wave: &Wave) -> Vec<&str> {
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

const EXCHANGE: &str = "v_lshlrev_b32 v5, 2, v0
v_xor_b32 v6, 0x100, v5
ds_write_b32 v5, v1
s_barrier
ds_read_b32 v2, v6
s_endpgm";
const PIPELINE: &str = include_str!("../../../static/examples/double-buffer.s");

pub fn as_written(text: &str, gpu: &str) -> Explorer {
    explorer(text, &[&format!("-mcpu={gpu}"), "-run-pass=none"])
}

fn races(wave: &Wave) -> Vec<String> {
    wave.collisions.iter().map(|(_, race)| plain(race)).collect()
}

/// The races of some walks of two waves, in which any move that the page offers may be made.
fn races_on_random_walks(explorer: &Explorer) -> Vec<String> {
    let (mut found, mut rng) = (Vec::new(), fastrand::Rng::with_seed(1));
    for _ in 0..12 {
        let mut wave = explorer.wave(false, "w1").unwrap();
        for _ in 0..90 {
            let queued = wave.queues.iter().chain(&wave.other_queues).flat_map(|queue| &queue.operations);
            let ways = wave.ways.iter().map(|(_, script)| script);
            let onward = [&wave.step, &wave.run, &wave.run].into_iter().flatten().chain(ways).chain(&wave.waves);
            let offered: Vec<&String> = onward.chain(queued.filter_map(|each| each.finish.as_ref())).collect();
            wave = explorer.wave(false, offered[rng.usize(..offered.len())]).unwrap();
            found.extend(races(&wave));
        }
    }
    found
}

#[test]
fn a_barrier_holds_a_wave_until_the_other_has_signalled_it() {
    let explorer = as_written(EXCHANGE, "gfx900");
    let at = |script| explorer.wave(false, script).unwrap();
    // One wave walks through, and a second can only start from before the barrier.
    assert!(plain(&at("s4").status).contains("Next: ds_read_b32"));
    assert_eq!(at("s5").second_wave.as_deref(), Some("s3w1w0"));
    assert_eq!(at("s5w1"), at("s5"));

    let held = at("w1w0s4");
    assert!(held.is_stalled && held.step.is_none());
    let raced = at("w1w0s4w1s5");
    assert_eq!(
        races(&raced),
        ["Race: wave 1's ds_read_b32 at line 5 read LDS. Wave 0's ds_write_b32 at line 3 is still in flight: \
          the barrier at line 4 did not wait for it."]
    );
    let before = explorer.wave(false, &raced.back.unwrap()).unwrap();
    let finished = before.other_queues[0].operations[0].finish.clone().unwrap();
    assert!(explorer.wave(false, &(finished + "s")).unwrap().collisions.is_empty());
    assert_eq!(as_written(TWO_LOADS, "gfx942").wave(false, "").unwrap().second_wave, None);
}

#[test]
fn a_split_barrier_holds_at_its_wait_and_a_wave_that_has_ended_holds_none() {
    let text = "s_cbranch_scc1 out\ns_barrier_signal -1\ns_nop 0\ns_barrier_wait -1\nout:\ns_endpgm";
    let explorer = as_written(text, "gfx1201");
    let at = |script: &str| explorer.wave(false, script).unwrap();
    let way =
        |script: &str, leaves: bool| at(script).ways.into_iter().find(|way| (way.0 == "out") == leaves).unwrap().1;
    let held = at(&(way("w1w0", false) + "s2"));
    assert!(held.is_stalled && held.listing.iter().any(|row| row.is_next && row.line == Some(4)));
    for leaves in [false, true] {
        let other = way(&held.waves[1], leaves);
        assert!(at(&format!("{other}w0")).is_stalled);
        assert!(!at(&format!("{other}sw0")).is_stalled);
    }
}

#[test]
fn each_race_in_lds_is_replayed_as_surely_as_the_audit_has_it_and_safe_code_has_none() {
    let (mut replayed, mut safe) = (0, 0);
    for case in include_str!("audit/lds.s").split(";; ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let explorer = as_written(text, title.split([' ', ':']).next().unwrap());
        let findings = explorer.audit(Frame::default()).input.unwrap().listed;
        if findings.is_empty() {
            assert_eq!(races_on_random_walks(&explorer), [""; 0], "{title}");
            safe += 1;
        }
        for finding in findings.iter().filter(|finding| finding.severity != Severity::Note) {
            assert!(finding.is_race(), "{title}");
            let script = explorer.replay(false, finding.row.key).unwrap_or_else(|| panic!("{title}"));
            let wave = explorer.wave(false, &script).unwrap();
            assert!(wave.collisions.iter().any(|(severity, _)| *severity == finding.severity), "{title}: {script}");
            assert_eq!(wave.waves.is_empty(), !finding.message.contains("another wave"), "{title}: {script}");
            replayed += 1;
        }
    }
    assert!(replayed >= 12 && safe >= 4);
}

#[test]
fn a_pipeline_races_only_with_the_load_of_the_buffer_that_is_read() {
    let weak = as_written(PIPELINE, "gfx942");
    let findings = weak.audit(Frame::default()).input.unwrap().listed;
    let [finding] = &findings[..] else { panic!("{findings:#?}") };
    assert_eq!((finding.severity, finding.wait.as_deref()), (Severity::Error, Some("vmcnt(1)")));
    let wave = weak.wave(false, &weak.replay(false, finding.row.key).unwrap()).unwrap();
    let [race] = &races(&wave)[..] else { panic!("{:?}", races(&wave)) };
    assert!(
        race.starts_with("Race: wave 1's ds_read_b32") && race.contains("Wave 0's global_load_lds_dword"),
        "{race}"
    );
    assert!(!races_on_random_walks(&weak).is_empty());
    assert_eq!(races_on_random_walks(&as_written(&PIPELINE.replace("vmcnt(2)", "vmcnt(1)"), "gfx942")), [""; 0]);
}

#[test]
fn two_waves_run_before_register_allocation_too() {
    let text = "name: f\nmachineFunctionInfo: { isEntryFunction: true }\nbody: |\n  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    DS_WRITE_B32_gfx9 %0, %0, 0, 0, implicit $exec
    S_BARRIER
    %1:vgpr_32 = DS_READ_B32_gfx9 %0, 0, 0, implicit $exec
    S_ENDPGM 0";
    let wave = as_written(text, "gfx942").wave(false, "w1w0s3w1s4").unwrap();
    assert!(races(&wave)[0].starts_with("Possible race: wave 1's DS_READ_B32_gfx9"));
}
