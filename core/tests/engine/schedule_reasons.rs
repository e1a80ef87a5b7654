//! What the schedulers say of their picks and of the directives that steer them.

use mirx_core::explore::{Frame, LlcCommand};
use mirx_random::kernels::{GROUP_BARRIERS, MASKED_BARRIER, steered};

use crate::reasons::{assert_says, explore_on};

#[test]
fn a_pick_after_allocation_says_what_was_ready_and_what_decided() {
    let text = include_str!("../files/schedule_post_ra/order.mir");
    for (function, row, expected) in [
        ("latency", "$vgpr6 = GLOBAL_LOAD", "it is in a cluster with the last pick"),
        ("latency", "DBG_VALUE", "it goes back behind"),
        ("hazard", "$vgpr3 = V_MOV", "it needs 5 more wait states after"),
        ("last_reads", "$vgpr3 = V_XOR", "killed is dropped from $vgpr40"),
    ] {
        assert_says(&explore_on("gfx900", text, function, "postmisched").0, row, expected);
    }
    let pairs = include_str!("../files/schedule_post_ra/dual-issue.mir");
    assert_says(&explore_on("gfx1100", pairs, "banks", "postmisched").0, "V_SUB_F32", "one dual instruction");
}

#[test]
fn a_group_says_what_it_asked_for_and_what_it_found() {
    let text = "name: groups\nbody: |\n  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
    %2:vgpr_32 = DS_READ_B32_gfx9 undef %3:vgpr_32, 0, 0, implicit $exec :: (load (s32), addrspace 3)
    SCHED_GROUP_BARRIER 2, 1, 0
    SCHED_GROUP_BARRIER 256, 16, 0
    SCHED_GROUP_BARRIER 2, 2, 0
    SCHED_BARRIER 12
    S_ENDPGM 0, implicit %0, implicit %1, implicit %2\n";
    let (explorer, _) = explore_on("gfx942", text, "groups", "machine-scheduler");
    assert_says(&explorer, "SCHED_GROUP_BARRIER 256", "16 LDS reads asked for, 1 found");
    assert_says(&explorer, "SCHED_GROUP_BARRIER 256", "no more of that kind above it");
    assert_says(&explorer, "SCHED_GROUP_BARRIER 2, 2", "other groups took 1 of that kind");
    assert_says(&explorer, "DS_READ", "group 2 of 3 (16 LDS reads");
    assert_says(&explorer, "SCHED_BARRIER", "lets SALU instructions and matrix products pass");

    let text = include_str!("../files/scheduler/iglp-single-wave.mir");
    let (explorer, _) = explore_on("gfx942", text, "gemm", "machine-scheduler");
    assert_says(&explorer, "IGLP_OPT", "a GEMM with one wave");
    assert_says(&explorer, "DS_WRITE", "it is the turn of its group");
}

#[test]
fn a_region_whose_directives_need_too_many_edges_is_refused() {
    let llc = LlcCommand::parse(&["-mcpu=gfx942", "-run-pass=machine-scheduler"]).unwrap();
    for (instructions, directives) in [(4_200, GROUP_BARRIERS), (9_000, MASKED_BARRIER)] {
        assert_eq!(llc.run(&steered(instructions / 20, directives)).diagnostics, []);
        let found = llc.run(&steered(instructions, directives)).diagnostics;
        let [refusal] = &found[..] else { panic!("{found:?}") };
        assert!(refusal.is_error() && refusal.message.contains("Split them with `SCHED_BARRIER 0`"), "{refusal:?}");
    }
}

#[test]
fn a_debug_value_that_changes_the_schedule_is_named() {
    let (explorer, _) =
        explore_on("gfx900", include_str!("../files/scheduler/lone-debug.mir"), "with", "machine-scheduler");
    assert_says(&explorer, "S_NOP 1", "lowers the occupancy that the other regions aim at");
    assert_eq!(explorer.check_debug(Frame::default()).unwrap().differs_from.as_deref(), Some("machine-scheduler"));
}

/// Each constant is live into every region up to its user's, which is the last.
#[test]
fn sinking_that_takes_too_many_steps_is_given_up() {
    let run = |count: usize| {
        let constants: String = (0..count).map(|at| format!("  %{at}:vgpr_32 = IMPLICIT_DEF\n")).collect();
        let regions = "  SCHED_BARRIER 0\n  S_NOP 0\n".repeat(count);
        let users: String = (0..count).map(|at| format!("  KILL %{at}\n")).collect();
        let llc = LlcCommand::parse(&["-mcpu=gfx900", "-run-pass=machine-scheduler"]).unwrap();
        let output = llc.run(&format!("name: f\nbody: |\n bb.0:\n{constants}{regions}{users}"));
        (output.text.rfind("IMPLICIT_DEF") > output.text.rfind("SCHED_BARRIER"), output.diagnostics)
    };
    assert_eq!(run(300), (true, Vec::new()));
    let (has_sunk, found) = run(2_600);
    assert!(!has_sunk && found.len() == 1 && found[0].message.contains("none is sunk"), "{found:?}");
}
