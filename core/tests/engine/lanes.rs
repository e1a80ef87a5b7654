//! The stepper's masks, and the branches that they decide. Expected lanes follow from the ISA.

use mirx_core::explore::{Explorer, Frame, Severity, Wave};
use mirx_random::{Module, Options};

use crate::explorer::plain;
use crate::wave::{as_written, explorer, labels};

const ALL: u64 = u64::MAX;
const EXAMPLE: &str = include_str!("../../../static/examples/lanes.s");

fn lanes_where(holds: impl Fn(u64) -> bool) -> u64 {
    (0..64).filter(|&lane| holds(lane)).map(|lane| 1 << lane).sum()
}

fn at(explorer: &Explorer, script: &str) -> Wave {
    explorer.wave(false, script).unwrap()
}

/// The lanes that are on in a mask that is shown, and those that are unknown.
fn mask(wave: &Wave, name: &str) -> (u64, u64) {
    let masks = &wave.lanes.as_ref().unwrap().masks;
    let found = masks.iter().find(|mask| mask.name == name).unwrap_or_else(|| panic!("no {name} in {masks:?}"));
    (found.on, found.unknown)
}

/// Each value that `exec` takes while the wave plays by itself, and where that stops.
fn played(explorer: &Explorer, start: &str) -> (Vec<u64>, Wave) {
    let next = |wave: &Wave| Some(at(explorer, wave.play.as_ref()?));
    let waves: Vec<_> = std::iter::successors(Some(at(explorer, start)), next).collect();
    let mut masks: Vec<_> = waves.iter().map(|wave| wave.lanes.as_ref().unwrap().masks[0].on).collect();
    masks.dedup();
    (masks, waves[waves.len() - 1].clone())
}

fn pick(explorer: &Explorer, wave: &Wave, lanes: u64) -> Wave {
    at(explorer, &wave.lanes.as_ref().unwrap().choice.as_ref().unwrap().pick(lanes))
}

#[test]
fn exec_follows_if_else_the_join_and_a_divergent_loop() {
    let explorer = as_written(EXAMPLE, "gfx942");
    let x = |id| if id < 20 { id & 3 } else { id >> 4 };
    let trips = [1, 2, 3].map(|trip| lanes_where(|id| x(id) >= trip));
    let (masks, stopped) = played(&explorer, "");
    assert_eq!(masks, [ALL, 0xf_ffff, !0xf_ffff, ALL, trips[0], trips[1], trips[2], 0, ALL]);
    assert!(plain(&stopped.status).starts_with("v_cmp_lt_i32 at line 30 makes vcc of values that are not known"));

    let saved = at(&explorer, "s3");
    assert_eq!([mask(&saved, "vcc"), mask(&saved, "s[2:3]")], [(0xf_ffff, 0), (ALL, 0)]);
    assert_eq!(saved.lanes.as_ref().unwrap().masks[0].changed, !0xf_ffff);
    assert!(plain(&saved.status).starts_with("exec now has lanes 0–19."));
}

#[test]
fn the_second_wave_has_the_next_work_items() {
    let explorer = as_written(EXAMPLE, "gfx942");
    assert_eq!(at(&explorer, "s3").second_wave.as_deref(), Some("s3w1w0"));
    let second = at(&explorer, "s3w1s4");
    assert_eq!(
        (mask(&second, "exec"), second.lanes.as_ref().unwrap().other_exec.as_ref().unwrap().on),
        ((0, 0), 0xf_ffff)
    );
    assert!(plain(&second.status).ends_with("exec has no lane, so the wave goes to else."));
}

#[test]
fn the_user_picks_what_a_compare_of_unknowns_gives() {
    let text = "v_cmp_gt_u32 vcc, 8, v0\ns_mov_b64 exec, vcc\nv_cmp_lt_f32 s[4:5], v1, v2
        s_and_saveexec_b64 s[0:1], s[4:5]\ns_andn2_b64 exec, s[0:1], s[4:5]\ns_cbranch_execz out\ns_nop 0\nout:\ns_endpgm";
    let explorer = as_written(text, "gfx942");
    let asked = at(&explorer, at(&explorer, "").run.as_ref().unwrap());
    assert_eq!((asked.moves, mask(&asked, "s[4:5]"), &asked.play), (3, (0, 0xff), &None));
    // A lane that is off cannot be picked.
    let picked = pick(&explorer, &asked, 0xf0f);
    assert_eq!(mask(&picked, "s[4:5]"), (0xf, 0));
    assert_eq!(played(&explorer, picked.step.as_ref().unwrap()).0, [0xf, 0xf0]);
    assert_eq!(at(&explorer, &picked.back.unwrap()), asked);

    // Without a pick the lanes stay unknown, and so does the branch. Its way then tells that none is on.
    let open = at(&explorer, "s5");
    assert_eq!((mask(&open, "exec"), &open.step, open.ways.len()), ((0, 0xff), &None, 2));
    let out = open.ways.iter().find(|way| way.0 == "out").unwrap();
    assert_eq!(mask(&at(&explorer, &out.1), "exec"), (0, 0));
}

#[test]
fn a_mask_that_is_given_is_asked_for_where_it_is_needed() {
    let explorer = as_written(include_str!("../../../static/examples/vanished-branch.mir"), "gfx942");
    let start = at(&explorer, "");
    assert!(plain(&start.status).contains("needs $sgpr2_sgpr3, which is not known"));
    let none = pick(&explorer, &start, 0);
    assert!(plain(&at(&explorer, &none.step.unwrap()).status).ends_with("goes to bb.2."));
}

#[test]
fn only_a_kernel_has_ids_in_v0() {
    let body = "v_cmp_gt_u32 vcc, 8, v0\ns_and_b64 exec, exec, vcc\n";
    let called = as_written(&format!("f:\ns_waitcnt 0\n{body}s_setpc_b64 s[30:31]"), "gfx942");
    assert_eq!(mask(&played(&called, "").1, "vcc"), (0, ALL));
    let mir = include_str!("../../../static/examples/dead-exec.mir");
    assert_eq!(played(&as_written(mir, "gfx900"), "").0, [ALL, 0xffff, ALL]);
    let shader = format!(
        "--- |\n  define amdgpu_ps void @early_exit() {{ ret void }}\n...\n{}",
        &mir[mir.find("---").unwrap()..]
    );
    assert_eq!(mask(&played(&as_written(&shader, "gfx900"), "").1, "%2"), (0, ALL));
}

#[test]
fn a_copy_of_exec_and_a_terminator_are_followed_in_wave32() {
    let explorer = as_written(include_str!("../../../static/examples/save-exec.mir"), "gfx1030");
    let (masks, end) = played(&explorer, "");
    assert_eq!((masks, end.lanes.unwrap().count), (vec![0xffff_ffff, 0xffff_fffe, 0xffff_ffff], 32));
}

/// Code, and the `exec` that it leaves: the lanes that are on, and those that are unknown.
#[test]
fn instructions_give_the_masks_of_the_isa() {
    let cases = [
        ("gfx942", "v_cmpx_lt_i32 vcc, -1, v0\nv_cmpx_ge_u32 vcc, 3, v0\ns_not_b64 exec, vcc", (!0xf, 0)),
        ("gfx1030", "v_subrev_nc_u32 v1, 4, v0\nv_cmpx_gt_i32 0, v1", (0xf, 0)),
        ("gfx1030", "v_subrev_nc_u32 v1, 4, v0\nv_cmpx_gt_u32 2, v1", (0x30, 0)),
        ("gfx942", "s_mov_b64 exec, 0xffff", (0xffff, 0)),
        ("gfx942", "s_mov_b64 exec, -16", (!0xf, 0)),
        ("gfx942", "s_mov_b32 exec_hi, 1", (0x1_ffff_ffff, 0)),
        ("gfx942", "s_mov_b32 exec_lo, s9", (!0xffff_ffff, 0xffff_ffff)),
        ("gfx942", "s_bfm_b64 exec, 8, 30", (0xff << 30, 0)),
        ("gfx942", "s_lshr_b64 exec, -1, 24", (ALL >> 24, 0)),
        ("gfx942", "s_bfm_b64 exec, 8, 4\ns_ff1_i32_b64 s0, exec\ns_lshl_b64 exec, 1, s0", (0x10, 0)),
        ("gfx942", "s_bfm_b64 exec, 8, 4\nv_readfirstlane_b32 s0, v0\nv_cmpx_ne_u32 vcc, s0, v0", (0xfe0, 0)),
        ("gfx942", "v_subrev_co_u32 v1, vcc, 5, v0\ns_mov_b64 exec, vcc", (0x1f, 0)),
        ("gfx942", "v_add_co_u32 v1, vcc, -60, v0\ns_mov_b64 exec, vcc", (0xf << 60, 0)),
        // The third of the lanes that are on.
        (
            "gfx942",
            "s_bfm_b64 exec, 8, 31\nv_mbcnt_lo_u32_b32 v1, exec_lo, 0\nv_mbcnt_hi_u32_b32 v1, exec_hi, v1
            v_cmpx_eq_u32 vcc, 2, v1",
            (1 << 33, 0),
        ),
        // A load leaves the lanes that are off as they were.
        ("gfx942", "s_mov_b64 exec, 15\nds_read_b32 v0, v0\ns_mov_b64 exec, -1\nv_cmpx_gt_u32 vcc, 8, v0", (0xf0, 0xf)),
        ("gfx942", "v_cmp_gt_u32 vcc, 8, v0\nv_cndmask_b32 v1, v9, v0, vcc\nv_cmpx_gt_u32 vcc, 2, v1", (3, !0xff)),
        ("gfx942", "v_mov_b32_dpp v0, v0 row_shr:1\nv_cmpx_gt_u32 vcc, 8, v0", (0, ALL)),
        ("gfx942", "v_sub_u32_e64 v0, v0, 8 clamp\nv_cmpx_eq_u32 vcc, 0, v0", (0, ALL)),
        (
            "gfx1030",
            "v_writelane_b32 v9, 6, 3\ns_mov_b32 exec_lo, 0\nv_readlane_b32 s0, v9, 3\ns_mov_b32 exec_lo, s0",
            (6, 0),
        ),
        // Each half of a pair reads before the other writes.
        ("gfx1100", "v_dual_mov_b32 v0, 0 :: v_dual_and_b32 v1, 1, v0\nv_cmpx_ne_u32 v0, v1", (0xaaaa_aaaa, 0)),
        ("gfx942", "s_swappc_b64 s[30:31], s[4:5]", (0, ALL)),
    ];
    for (gpu, code, expected) in cases {
        let explorer = as_written(&format!("{code}\ns_cbranch_execz end\nend:\ns_endpgm"), gpu);
        let exec = &at(&explorer, &format!("s{}", code.lines().count())).lanes.unwrap().masks[0];
        assert_eq!((exec.on, exec.unknown), expected, "{code}");
    }
}

#[test]
fn a_counted_loop_takes_itself_and_can_be_left_early() {
    let text = "s_mov_b32 s0, 3\ntop:\ns_add_i32 s0, s0, -1\ns_cmp_lg_u32 s0, 0\ns_cbranch_scc1 top\ns_endpgm";
    let explorer = as_written(text, "gfx942");
    let start = at(&explorer, "");
    assert_eq!((at(&explorer, &start.run.unwrap()).moves, start.lanes), (11, None));
    let [(_, other_way)] = &at(&explorer, "s3").ways[..] else { panic!("one way is left") };
    assert!(plain(&at(&explorer, other_way).status).starts_with("By its values, the wave would have gone to top."));
}

#[test]
fn run_ends_in_a_loop_that_does_not() {
    let explorer = as_written("top:\ns_cbranch_execnz top\ns_endpgm", "gfx942");
    assert_eq!(at(&explorer, &at(&explorer, "").run.unwrap()).moves, 200);
    let last = at(&explorer, &"b0".repeat(30_000));
    assert_eq!((last.moves, last.step, last.run, last.play), (20_000, None, None, None));
}

/// Whatever is offered can be played, and a pick leaves nothing open of what it was asked.
#[test]
fn random_code_full_of_masks_can_be_stepped() {
    let mut picks = 0;
    for seed in 0..60 {
        let module = match seed % 2 {
            0 => Module::with_masks(seed, 1, &Options::unallocated()),
            _ => Module::for_late_passes(seed, 1, &Options::allocated()),
        };
        let flags = module.gpu.flags();
        let flags: Vec<&str> = flags.iter().map(AsRef::as_ref).chain(["-run-pass=none"]).collect();
        let explorer = explorer(&module.to_string(), &flags);
        let mut wave = at(&explorer, "");
        for _ in 0..12 {
            let choice = wave.lanes.as_ref().and_then(|lanes| lanes.choice.clone());
            let way = wave.ways.first().map(|way| way.1.clone());
            let Some(script) = choice.as_ref().map(|choice| choice.pick(seed)).or(wave.run.clone()).or(way) else {
                break;
            };
            let next = at(&explorer, &script);
            assert!(next.moves > wave.moves, "seed {seed}");
            let masks = next.lanes.iter().flat_map(|lanes| &lanes.masks);
            for (choice, mask) in
                masks.filter_map(|mask| Some((choice.as_ref().filter(|it| it.mask == mask.name)?, mask)))
            {
                assert_eq!((mask.on & choice.open, mask.unknown & choice.open), (seed & choice.open, 0), "seed {seed}");
                picks += 1;
            }
            wave = next;
        }
    }
    assert!(picks > 20, "{picks}");
}

const SKIPPED_WAIT: &str = "global_load_dword v2, v[4:5], off
v_cmp_le_u32 vcc, 64, v0
s_cbranch_vccnz out
s_waitcnt vmcnt(0)
out:
v_mov_b32 v3, v2
s_endpgm";

/// Scripts from before values were followed name the way at every branch, and have no step there.
#[test]
fn a_released_script_means_the_same_where_a_branch_is_now_known() {
    let explorer = as_written(SKIPPED_WAIT, "gfx942");
    let ends = [at(&explorer, "s2b0s"), at(&explorer, "s2b1s")];
    assert_eq!(ends.each_ref().map(|wave| wave.moves), [4, 4]);
    assert_eq!(ends.iter().filter(|wave| !wave.collisions.is_empty()).count(), 1);
    assert_eq!(ends.iter().filter(|wave| plain(&wave.status).contains("has finished")).count(), 1);
    assert_eq!(at(&explorer, "s9"), at(&explorer, "s2"));
}

#[test]
fn a_race_replays_although_the_first_wave_would_go_another_way() {
    let explorer = as_written(SKIPPED_WAIT, "gfx942");
    let findings = explorer.audit(Frame::default()).input.unwrap().listed;
    let error = findings.iter().find(|finding| finding.severity == Severity::Error).unwrap();
    let wave = at(&explorer, &explorer.replay(false, error.row.key).unwrap());
    assert!(plain(&wave.collisions[0].1).contains("read the old value of v2"));
}

#[test]
fn the_callers_operations_are_listed_only_while_they_matter() {
    let text = "f:\ns_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\nds_read_b32 v1, v0\ns_setpc_b64 s[30:31]";
    let explorer = as_written(text, "gfx1030");
    let start = at(&explorer, "");
    assert_eq!(labels(&start), ["caller"; 3]);
    let drained = at(&explorer, start.step.as_ref().unwrap());
    // Its stores are still in flight, but nothing waits for them.
    assert_eq!((labels(&drained), drained.queues.len(), drained.is_stalled), (vec![], 1, false));
    assert_eq!(drained.back.as_deref(), Some(""));

    let bare = "name: f\nbody: |\n  bb.0:\n    S_NOP 0
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    $vgpr3 = V_MOV_B32_e32 $vgpr4, implicit $exec
    S_NOP 0\n    S_ENDPGM 0";
    let explorer = as_written(bare, "gfx942");
    assert_eq!(labels(&at(&explorer, "")), [""; 0]);
    let raced = at(&explorer, &at(&explorer, "").run.unwrap());
    assert!(raced.moves == 2 && labels(&raced).contains(&"caller"));
    // Run does not stop for it again. The load can be finished, and what is ahead of it goes unseen.
    let end = at(&explorer, &raced.run.unwrap());
    assert_eq!((labels(&end), &end.step), (vec!["$vgpr2"], &None));
    assert_eq!(labels(&at(&explorer, end.queues[0].operations[0].finish.as_ref().unwrap())), [""; 0]);
}
