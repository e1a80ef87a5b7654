//! The model of time. Expected cycles follow from LLVM's `SISchedule.td` and the stated latencies: on gfx942 an
//! instruction issues in 4, a 32x32x8 MFMA holds its unit for 32, vector memory takes 400 and LDS 40.

use mirx_core::explore::{Explorer, FunctionLoops, Input, Latencies, LlcCommand, Loop, Settings, Timeline};

use crate::explorer::plain;

fn function(gpu: &str, text: &str) -> FunctionLoops {
    let mut file = LlcCommand::parse(&["-mcpu", gpu]).unwrap().loops(text, Latencies::default());
    assert!(!file.diagnostics.iter().any(|said| said.is_error()), "{:?}", file.diagnostics);
    file.functions.remove(0)
}

/// The loop round `body`, which starts at line 2 on gfx942.
fn repeated(body: &str) -> Loop {
    function("gfx942", &format!(".L1:\n{body}\ns_cbranch_scc0 .L1\ns_endpgm")).loops.remove(0)
}

fn stalls(each: &Loop) -> Vec<(u32, u64)> {
    each.waits.iter().map(|wait| (wait.row.line.unwrap(), wait.stall)).collect()
}

fn advice(each: &Loop) -> Vec<String> {
    each.waits.iter().filter_map(|wait| wait.advice.as_deref().map(plain)).collect()
}

fn timelines(text: &str, passes: &str) -> Vec<Timeline> {
    let mut explorer = Explorer::new(Input::new(text));
    let mut settings = Settings::default();
    settings.flags = Some(vec!["-mcpu=gfx942".to_owned(), format!("-run-pass={passes}")]);
    explorer.run(&settings);
    explorer.timelines(true, "", Latencies::default())
}

fn kernel(body: &str) -> String {
    format!("name: k\nmachineFunctionInfo: {{ isEntryFunction: true }}\nbody: |\n  bb.0:\n{body}    S_ENDPGM 0\n")
}

fn products(count: u32) -> String {
    let product =
        |n| format!("v_mfma_f32_32x32x8_f16 a[{0}:{1}], v[8:9], v[10:11], a[{0}:{1}]\n", n % 4 * 16, n % 4 * 16 + 15);
    (0..count).map(product).collect()
}

#[test]
fn products_hide_as_much_of_a_load_as_they_take() {
    let body = |count| {
        format!("global_load_dword v2, v[0:1], off\n{}s_waitcnt vmcnt(0)\nds_write_b32 v3, v2", products(count))
    };
    let hidden = repeated(&body(16));
    assert_eq!((hidden.cycles, stalls(&hidden)), (16 * 32, vec![(19, 0)]));
    assert_eq!((&*hidden.mix[0].name, hidden.mix[0].amount), ("matrix", 16));
    // The fourth product issues 4 + 3 * 32 after the load, and the wait 4 later.
    let shown = repeated(&body(4));
    assert_eq!((shown.cycles, stalls(&shown)), (412, vec![(7, 400 - 104)]));
    assert_eq!(shown.time.iter().map(|share| share.amount).sum::<u64>(), shown.cycles);
    assert_eq!(timelines(&format!("{}\ns_endpgm", body(16)), "none")[0].stalled, 0);
}

#[test]
fn waits_and_nops_are_ranked_with_their_causes() {
    let each = repeated(
        "ds_read_b32 v4, v3\ns_waitcnt lgkmcnt(0)\nv_readfirstlane_b32 s4, v4\ns_nop 4\n\
         global_load_dword v2, v0, s[4:5]\ns_waitcnt vmcnt(0)\nv_add_f32 v5, v5, v2",
    );
    assert_eq!(stalls(&each), [(7, 396), (3, 36), (5, 20)]);
    let causes: Vec<_> = each.waits.iter().map(|wait| plain(&wait.cause)).collect();
    assert!(
        causes[0].contains("global_load_dword (line 6), issued 4 cycles earlier. v_add_f32 (line 8)"),
        "{causes:?}"
    );
    assert!(causes[2].contains("needs 5 wait states after v_readfirstlane_b32 (line 4)"), "{causes:?}");
    assert_eq!(advice(&each), [""; 0]);
}

#[test]
fn loads_of_several_trips_overlap_in_the_steady_state() {
    // A load issues 12 after the wait that the load of four trips before has passed.
    assert_eq!(repeated("global_load_dword v2, v[0:1], off\ns_waitcnt vmcnt(3)").cycles, (400 + 8) / 4);
    // With no wait, only the counter's 63 places hold the stores back.
    let stores = function("gfx1030", ".L1:\nglobal_store_dword v[0:1], v2, off\ns_cbranch_scc0 .L1").loops.remove(0);
    assert_eq!(stores.cycles, 400 / 63);
    assert!(plain(&stores.waits[0].cause).contains("vscnt is full"));
}

#[test]
fn every_loop_is_listed_and_takes_its_costliest_path() {
    let text = "s_cbranch_scc0 .Lsecond\n.Lfirst:\ns_nop 0\n.Lsecond:\ns_cbranch_scc0 .Lfirst
        .Louter:\ns_cbranch_vccz .Lcheap\n.Linner:\ns_cbranch_execz .Lnext\ns_nop 7\ns_branch .Linner
        .Lcheap:\ns_nop 0\n.Lnext:\ns_cbranch_scc0 .Louter\ns_endpgm";
    let loops = function("gfx942", text).loops;
    let cycles: Vec<_> = loops.iter().map(|each| each.cycles).collect();
    // The last is the cycle with two entries.
    assert_eq!(cycles, [4 + 40 + 4 + 4, 40, 8]);
    assert_eq!((&*loops[0].header.label, loops[0].header.line), (".Louter", Some(6)));
    assert!(loops[0].notes[0].contains("leaves out 1 block"), "{:?}", loops[0].notes);
}

#[test]
fn a_nest_that_is_too_deep_to_time_is_said_to_be() {
    let headers: String = (0..500).map(|n| format!(".L{n}:\ns_nop 0\n")).collect();
    let latches: String = (0..500).rev().map(|n| format!("s_cbranch_scc0 .L{n}\n")).collect();
    let nest = function("gfx942", &(headers + &latches));
    assert!(!nest.complete && nest.notes[0].contains(&format!("{} outer loops", 500 - nest.loops.len())));
    assert!(!function("gfx942", ".L1:\nv_unheard_of v1\ns_cbranch_scc0 .L1").complete);
}

#[test]
fn a_list_that_is_too_long_keeps_the_costliest_and_says_so() {
    // The innermost loop's nops are listed again for each loop round it.
    let headers: String = (0..20).map(|n| format!(".L{n}:\nv_mov_b32 v1, 0\n")).collect();
    let latches: String = (0..20).rev().map(|n| format!("s_cbranch_scc0 .L{n}\n")).collect();
    let nest = function("gfx1030", &format!("{headers}{}s_nop 7\n{latches}s_endpgm", "s_nop 0\n".repeat(1600)));
    let last = nest.loops.last().unwrap();
    assert!(!nest.complete && nest.notes[0].contains(&format!("leaves out {} cheaper loop", 20 - nest.loops.len())));
    assert_eq!((&*nest.loops[0].header.label, nest.loops[0].waits.len()), (".L0", 1601));
    assert!(last.notes.concat().contains(&format!("leaves out {} shorter waits", 1601 - last.waits.len())));
    assert_eq!(last.waits[0].text, "s_nop 7");
}

#[test]
fn a_scalar_load_is_not_said_to_be_for_the_reader_of_a_later_value() {
    let names_reader = |between: &str| {
        let body = "ds_read_b32 v1, v0\nds_read_b32 v2, v0 offset:4\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v1";
        let after = format!("{between}\nv_mov_b32 v4, s4\ns_endpgm");
        let text = format!("s_load_dword s4, s[0:1], 0\n.L1:\n{body}\ns_cbranch_scc0 .L1\n{after}");
        advice(&function("gfx942", &text).loops[0])[0].contains("It is for v_mov_b32")
    };
    assert_eq!(["", "s_mov_b32 s4, 0"].map(names_reader), [true, false]);
}

#[test]
fn a_scalar_load_before_the_loop_is_blamed_only_for_the_wait_that_it_changes() {
    let text = |before: &str, first_use: &str| {
        let body =
            format!("ds_read_b32 v1, v0\nds_read_b32 v2, v0 offset:4\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, {first_use}");
        let text = format!("s_load_dword s4, s[0:1], 0\n{before}\n.L1:\n{body}\ns_cbranch_scc0 .L1\ns_endpgm");
        advice(&function("gfx942", &text).loops[0])
    };
    assert!(text("", "v1")[0].contains("scalar load s_load_dword (line 1)"));
    assert_eq!(text("", "v2"), [""; 0]);
    assert_eq!(text("s_waitcnt lgkmcnt(0)", "v1"), [""; 0]);
}

#[test]
fn mir_gets_its_waits_and_only_a_load_that_the_loop_does_not_repeat_is_invariant() {
    let load = |n| format!("    $vgpr{n} = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec\n");
    let read = |n| format!("    $vgpr9 = V_MOV_B32_e32 $vgpr{n}, implicit $exec\n");
    let with = |first_use| {
        let body = [load(2), load(3), "  bb.1:\n".into(), read(first_use), read(2), load(2)].concat();
        function("gfx942", &kernel(&(body + "    S_CBRANCH_SCC1 %bb.1, implicit $scc\n  bb.2:\n"))).loops.remove(0)
    };
    assert_eq!(with(3).waits[0].text, "S_WAITCNT vmcnt(0)");
    assert!(advice(&with(3))[0].contains("invariant load GLOBAL_LOAD_DWORD (line 6)"));
    assert_eq!(advice(&with(2)), [""; 0]);
}

#[test]
fn resources_come_from_each_kernels_own_descriptor_and_metadata() {
    let kernel = |name, lds| {
        format!(
            "{name}:\nv_accvgpr_write_b32 a31, v65\ns_mov_b32 s9, 0\ns_endpgm\n.amdhsa_kernel {name}\n\
             .amdhsa_group_segment_fixed_size {lds}\n.end_amdhsa_kernel\n"
        )
    };
    let metadata = ".amdgpu_metadata\namdhsa.kernels:\n  - .symbol: 'small.kd'\n    .max_flat_workgroup_size: 1024
  - .max_flat_workgroup_size: 256\n    .symbol: large.kd\n.end_amdgpu_metadata\n";
    let text = [&kernel("small", "0"), &kernel("large", "2 * 16384"), metadata].concat();
    let file = LlcCommand::parse(&["-mcpu=gfx942"]).unwrap().loops(&text, Latencies::default());
    let said: Vec<_> = file.functions.iter().map(|it| it.resources.as_ref().unwrap().to_string()).collect();
    // 68 + 32 registers take 104 of 512. Two groups of four waves fit in 64 KiB, on four SIMDs.
    assert_eq!(
        said,
        [
            "66 VGPRs, 32 AGPRs, 10 SGPRs, 0 bytes of LDS. Occupancy: 4 of 8 waves for each SIMD, limited by VGPRs.",
            "66 VGPRs, 32 AGPRs, 10 SGPRs, 32768 bytes of LDS. Occupancy: 2 of 8 waves for each SIMD, limited by LDS.",
        ]
    );
}

#[test]
fn the_timeline_times_all_of_both_versions() {
    let pair = "    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec\n    $vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec\n";
    let both = timelines(&kernel(&pair.repeat(1500)), "si-insert-waitcnts");
    // Each wait adds its own issue, and nothing else.
    assert_eq!([both[0].cycles, both[1].cycles], [1500 * 404 + 4, 1500 * 408 + 4]);
    assert!(both[0].stalled == both[1].stalled && both[0].is_cut);
}

#[test]
fn the_timeline_goes_round_a_loop_that_a_branch_could_skip() {
    let text = "s_cbranch_scc0 .Ltest\ns_branch .Lend\n.Lend:\ns_endpgm\n.Lbody:\nglobal_load_dword v2, v[0:1], off
        s_waitcnt vmcnt(0)\n.Ltest:\ns_cbranch_scc0 .Lbody\ns_branch .Lend";
    assert_eq!(timelines(text, "none")[0].stalled, 396);
}

#[test]
fn an_access_to_lds_stalls_for_a_load_into_it_unless_the_waits_say_otherwise() {
    let (fetch, read) = ("global_load_lds_dword v[0:1], off\n", "ds_read_b32 v2, v3\n");
    // A load into LDS takes two issue slots.
    assert_eq!(timelines(&[fetch, read].concat(), "none")[0].stalled, 400 - 8);
    let double_buffered = [fetch, fetch, "s_waitcnt vmcnt(1)\n", fetch, read].concat();
    assert_eq!(timelines(&double_buffered, "none")[0].stalled, 400 - 2 * 8);
}
