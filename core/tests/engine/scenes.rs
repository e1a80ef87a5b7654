//! The scenes in which the page plays each step. The waits in these tests are llc 22's, and the queues follow from them.

use mirx_core::explore::{EntryState, Explorer, Frame, Input, Scene, SceneKind, SceneQueue, StepScenes, passes};

use crate::explorer::{plain, with_flags};
use crate::reasons::modules_for;

const WAITS: &str = "si-insert-waitcnts";
const KERNEL: &str = "machineFunctionInfo:\n  isEntryFunction: true\n";

fn all_steps(explorer: &Explorer) -> Vec<StepScenes> {
    (1..).map_while(|number| explorer.scenes(number, Frame::default())).collect()
}

fn play(gpu: &str, pass: &str, text: &str) -> Vec<StepScenes> {
    let mut explorer = Explorer::new(Input::new(text));
    let report = explorer.run(&with_flags(&format!("-mtriple=amdgcn -mcpu={gpu} -run-pass={pass}")));
    let steps = all_steps(&explorer);
    assert_eq!(steps.len(), report.steps as usize);
    steps
}

fn function(fields: &str, code: &[&str]) -> String {
    format!("name: f\n{fields}body: |\n  bb.0:\n    {}\n", code.join("\n    "))
}

fn load(register: u32) -> String {
    format!("$vgpr{register} = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec")
}

fn read(register: u32) -> String {
    format!("$vgpr99 = V_NOT_B32_e32 $vgpr{register}, implicit $exec")
}

/// `vmcnt=2 !$vgpr2 | +$vgpr3`, with `~` for a counter that keeps no order.
fn sketch(queue: &SceneQueue) -> String {
    let sign = |state| match state {
        EntryState::Enters => "+",
        EntryState::Stays => "",
        EntryState::Needed | EntryState::Picked => "!",
        EntryState::Pending => "?",
        EntryState::Leaves => "-",
    };
    let mut words: Vec<_> = queue.entries.iter().map(|entry| format!("{}{}", sign(entry.state), entry.label)).collect();
    queue.cut.into_iter().for_each(|cut| words.insert(cut, "|".to_owned()));
    let count = queue.count.map_or("any".to_owned(), |count| count.to_string());
    format!("{}{}{count} {}", queue.name, if queue.is_unordered { "~" } else { "=" }, words.join(" "))
}

/// Each scene's kind, and its queues that are not empty.
fn story(step: &StepScenes) -> Vec<String> {
    let scene = |scene: &Scene| {
        let queues: Vec<_> = scene.queues.iter().filter(|queue| !queue.entries.is_empty()).map(sketch).collect();
        format!("{:?}: {}", scene.kind, queues.join("; "))
    };
    step.scenes.iter().map(scene).collect()
}

#[track_caller]
fn assert_tells(step: &StepScenes, kind: SceneKind, expected: &str) {
    let captions = step.scenes.iter().filter(|scene| scene.kind == kind).map(|scene| plain(&scene.caption));
    let said = captions.collect::<Vec<_>>().join("\n");
    assert!(said.contains(expected), "`{expected}` is not in:\n{said}");
}

#[test]
fn loads_enter_and_the_queue_drains_to_the_count() {
    let steps = play("gfx900", WAITS, &function(KERNEL, &[&load(2), &load(3), &read(2), &load(4), &read(4)]));
    let first = [
        "Issue: vmcnt=1 +$vgpr2",
        "Issue: vmcnt=2 $vgpr2 +$vgpr3",
        "Cause: vmcnt=2 !$vgpr2 $vgpr3",
        "Edit: vmcnt=2 !$vgpr2 | $vgpr3",
        "Drain: vmcnt=1 -$vgpr2 | $vgpr3",
    ];
    assert_eq!(story(&steps[0]), first);
    let second = [
        "Issue: vmcnt=2 $vgpr3 +$vgpr4",
        "Cause: vmcnt=2 $vgpr3 !$vgpr4",
        "Edit: vmcnt=2 $vgpr3 !$vgpr4 |",
        "Drain: vmcnt=0 -$vgpr3 -$vgpr4 |",
    ];
    assert_eq!(story(&steps[1]), second);
    let rows: Vec<_> = steps[0].scenes.iter().map(|scene| (scene.row.label.as_str(), scene.row.index)).collect();
    let (load, wait) = ("GLOBAL_LOAD_DWORD", ("S_WAITCNT", Some(3)));
    assert_eq!(rows, [(load, Some(1)), (load, Some(2)), ("V_NOT_B32_e32", Some(3)), wait, wait]);
    assert_eq!(steps[0].scenes[2].arrows[0].label, "$vgpr2");
}

const SCALAR_LOAD: &str = "$sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0";
const LDS_READ: &str = "$vgpr5 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec";

#[test]
fn a_counter_that_keeps_no_order_drains_wholly() {
    let steps = play("gfx900", WAITS, &function(KERNEL, &[LDS_READ, SCALAR_LOAD, &read(5)]));
    assert_eq!(story(&steps[0])[3..], ["Edit: lgkmcnt~2 !$vgpr5 $sgpr2 |", "Drain: lgkmcnt~0 -$vgpr5 -$sgpr2 |"]);
    assert_tells(&steps[0], SceneKind::Edit, "scalar loads finish in any order");
}

#[test]
fn a_flat_load_enters_two_queues() {
    let flat = "$vgpr2 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr";
    let steps = play("gfx900", WAITS, &function(KERNEL, &[flat, &read(2)]));
    assert_eq!(
        story(&steps[0])[..2],
        ["Issue: vmcnt=1 +$vgpr2; lgkmcnt=1 +$vgpr2", "Cause: vmcnt~1 !$vgpr2; lgkmcnt~1 !$vgpr2"]
    );
}

#[test]
fn split_waits_share_one_walk_and_each_drains_its_own_counter() {
    let sum = "$vgpr6 = V_ADD_U32_e32 $sgpr2, $vgpr2, implicit $exec";
    let steps = play("gfx1200", WAITS, &function(KERNEL, &[SCALAR_LOAD, &load(2), LDS_READ, sum]));
    assert_eq!(story(&steps[0]).last().unwrap(), "Drain: loadcnt=0 -$vgpr2 |; dscnt=1 $vgpr5; kmcnt~1 $sgpr2");
    let second = [
        "Cause: dscnt=1 $vgpr5; kmcnt~1 !$sgpr2",
        "Edit: dscnt=1 $vgpr5; kmcnt~1 !$sgpr2 |",
        "Drain: dscnt=1 $vgpr5; kmcnt~0 -$sgpr2 |",
    ];
    assert_eq!(story(&steps[1]), second);
}

#[test]
fn at_a_join_the_wait_is_for_the_path_with_the_fewest() {
    let branch = "S_CBRANCH_SCC1 %bb.2, implicit undef $scc\n  bb.1:";
    let steps = play("gfx900", WAITS, &function(KERNEL, &[&load(2), branch, &(load(3) + "\n  bb.2:"), &read(2)]));
    assert_eq!(story(&steps[0])[..2], ["Arrival: vmcnt=2 +$vgpr2 +$vgpr3", "Cause: vmcnt=1 !$vgpr2"]);
    assert_tells(&steps[0], SceneKind::Arrival, "Paths join at bb.2");
    assert_tells(&steps[0], SceneKind::Cause, "by way of bb.0");
}

#[test]
fn a_loop_starts_with_what_its_back_edge_brings() {
    let back = "S_CBRANCH_SCC1 %bb.1, implicit undef $scc\n  bb.2:";
    let code = ["S_NOP 0\n  bb.1:", &read(2), &load(2), &load(3), back, "S_ENDPGM 0"];
    let steps = play("gfx900", WAITS, &function(KERNEL, &code));
    assert_eq!(story(&steps[0])[0], "Arrival: vmcnt=2 +$vgpr2 +$vgpr3");
    assert_eq!(story(&steps[0])[3], "Drain: vmcnt=1 -$vgpr2 | $vgpr3");
    assert_tells(&steps[0], SceneKind::Arrival, "heads a loop");
}

#[test]
fn a_callee_drains_what_its_caller_left() {
    let steps = play("gfx900", WAITS, &function("", &["S_SETPC_B64_return undef $sgpr30_sgpr31"]));
    assert_tells(&steps[0], SceneKind::Cause, "The caller may have left operations in flight");
    let drain = "Drain: vmcnt=0 -any number |; lgkmcnt=0 -any number |; expcnt=0 -any number |";
    assert_eq!(story(&steps[0]).last().unwrap(), drain);

    // Each of gfx12's waits leaves the other counters as they are.
    let steps = play("gfx1200", WAITS, &function("", &[SCALAR_LOAD, "S_SETPC_B64_return undef $sgpr30_sgpr31"]));
    let second =
        ["Edit: expcnt=any !any number |; kmcnt=any any number", "Drain: expcnt=0 -any number |; kmcnt=any any number"];
    assert_eq!(story(&steps[1]), second);
}

#[test]
fn a_soft_wait_is_deleted_beside_an_empty_queue() {
    let steps = play("gfx900", WAITS, &function(KERNEL, &[LDS_READ, "S_WAITCNT_soft 3952", &read(0), &read(5)]));
    assert_eq!(story(&steps[0]), ["Issue: lgkmcnt=1 +$vgpr5", "Cause: lgkmcnt=1 $vgpr5", "Edit: lgkmcnt=1 $vgpr5"]);
    assert_eq!(story(&steps[1])[0], "Cause: lgkmcnt=1 !$vgpr5");
}

#[test]
fn a_long_way_to_a_wait_takes_few_scenes() {
    for (loads, cause) in [(12, "Cause: vmcnt=12 !$vgpr2 $vgpr3"), (40, "Cause: vmcnt=40 !$vgpr2 23 more")] {
        let mut code: Vec<_> = (2..2 + loads).map(|register| load(register) + &"\n    S_NOP 0".repeat(100)).collect();
        code.push(read(2));
        let story = story(&play("gfx900", WAITS, &function(KERNEL, &[&code.join("\n    ")]))[0]);
        assert!(story.len() <= 7 && story[story.len() - 3].starts_with(cause), "{story:#?}");
        assert!(story[story.len() - 1].starts_with(&format!("Drain: vmcnt={} -$vgpr2 |", loads - 1)), "{story:#?}");
    }
}

#[test]
fn assembly_is_told_in_its_own_words() {
    let text = "k:\n  global_load_dwordx2 v[2:3], v[0:1], off\n  v_not_b32 v4, v2\n  s_endpgm\n";
    let steps = play("gfx900", WAITS, text);
    assert_eq!(story(steps.last().unwrap())[0], "Issue: vmcnt=1 +v[2:3]");
}

#[test]
fn a_removal_first_shows_what_made_the_code_dead() {
    let code = ["%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec", "S_ENDPGM 0"];
    let steps = play("gfx900", "si-optimize-exec-masking-pre-ra", &function(KERNEL, &code));
    assert_tells(&steps[0], SceneKind::Cause, "The wave ends at S_ENDPGM");
    assert_eq!(steps[0].scenes[0].marks[0].label, "S_ENDPGM");
}

#[test]
fn a_pick_shows_the_ready_list_and_takes_its_debug_value_along() {
    let code = [
        "%0:vgpr_32 = GLOBAL_LOAD_DWORD undef %9:vreg_64, 0, 0, implicit $exec :: (load (s32), addrspace 1)",
        "%1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec",
        "%2:vgpr_32 = V_BFREV_B32_e32 %1, implicit $exec",
        "%3:vgpr_32 = V_FFBH_U32_e32 %2, implicit $exec",
        "%4:vgpr_32 = DS_READ_B32_gfx9 undef %8:vgpr_32, 0, 0, implicit $exec :: (load (s32), addrspace 3)",
        "DBG_VALUE %4, $noreg",
        "S_ENDPGM 0, implicit %3, implicit %4",
    ];
    let physical =
        code.map(|line| line.replace("%9:vreg_64", "$vgpr8_vgpr9").replace(":vgpr_32", "").replace('%', "$vgpr"));
    for (pass, code) in [("machine-scheduler", code), ("postmisched", physical.each_ref().map(String::as_str))] {
        let steps = play("gfx900", pass, &function(KERNEL, &code));
        // Only the two loads depend on nothing.
        let ready = &steps[0].scenes[0].queues[0];
        let mut opcodes: Vec<_> = ready.entries.iter().map(|entry| &entry.row.as_ref().unwrap().label).collect();
        opcodes.sort();
        assert_eq!(opcodes, ["DS_READ_B32_gfx9", "GLOBAL_LOAD_DWORD"], "{pass}");
        let moved = steps.iter().find(|step| step.scenes.len() > 1).unwrap();
        assert_tells(moved, SceneKind::Edit, "DBG_VALUE (line 11) travels with it");
    }
}

#[test]
fn nops_fill_the_distance_of_a_hazard() {
    let code = ["$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec", "$sgpr4 = S_MOV_B32 0"];
    let load = "$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0, implicit $exec";
    let steps = play("gfx900", "post-RA-hazard-rec", &function(KERNEL, &[code[0], code[1], load]));
    assert_eq!(story(&steps[0]), ["Cause: distance=1 1 ?2 ?3 ?4 ?5", "Edit: distance=5 1 +2 +3 +4 +5"]);
}

#[test]
fn every_step_of_every_pass_can_be_played() {
    for pass in passes().iter().map(|pass| pass.name) {
        for module in modules_for(pass) {
            let mut explorer = Explorer::new(Input::new(module.to_string()));
            let mut settings = with_flags(&format!("{} -run-pass={pass}", module.gpu.flags().join(" ")));
            for function in module.functions.iter().take(5) {
                settings.function = Some(function.name.clone());
                explorer.run(&settings);
                for step in all_steps(&explorer) {
                    assert!(is_playable(&step), "{pass}: {step:#?}\n{function}");
                }
            }
        }
    }
}

fn is_playable(step: &StepScenes) -> bool {
    let is_whole = |scene: &Scene| {
        let entries = || scene.queues.iter().flat_map(|queue| &queue.entries);
        let has = |state| entries().any(|entry| entry.state == state);
        let moves = match scene.kind {
            SceneKind::Arrival | SceneKind::Issue => has(EntryState::Enters),
            SceneKind::Drain => has(EntryState::Leaves) && scene.queues.iter().all(only_drains_before_its_cut),
            SceneKind::Cause | SceneKind::Edit => true,
        };
        moves && scene.row.index.is_some() && plain(&scene.caption).ends_with('.')
    };
    let kinds = || step.scenes.iter().map(|scene| scene.kind);
    kinds().is_sorted()
        && kinds().filter(|&kind| kind == SceneKind::Edit).count() == 1
        && step.scenes.iter().all(is_whole)
}

fn only_drains_before_its_cut(queue: &SceneQueue) -> bool {
    queue
        .entries
        .iter()
        .enumerate()
        .all(|(at, entry)| (entry.state == EntryState::Leaves) == (at < queue.cut.unwrap_or(0)))
}
