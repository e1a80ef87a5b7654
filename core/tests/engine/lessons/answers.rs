//! What students write. Each other spelling of a right answer is one that llvm-mc 22 or llc 22 takes.

use super::{Lines, all, lesson};

#[test]
fn any_spelling_of_the_same_instructions_is_the_same_answer() {
    let first = lesson("why-waits");
    for (old, new) in [
        ("s_waitcnt vmcnt(0)", "S_WAITCNT vmcnt(0)"),
        ("s_waitcnt vmcnt(0)", "s_waitcnt 0xf70"),
        ("s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(1-1) & lgkmcnt(15) // late"),
        ("s_waitcnt vmcnt(0)", ".macro loaded\ns_waitcnt vmcnt(0)\n.endm\nloaded"),
        ("v3, 7", "v3,7"),
        ("v_mov_b32 v3, 7", "V_MOV_B32_e32\tv[3:3], 0x7"),
        ("v_mov_b32 v3, 7", "seven = 3 + 4\nv_mov_b32 v3, seven"),
        ("v2, v[0:1], off", "v2, [v0, v1], off offset:0"),
        ("s_endpgm", "done: s_endpgm 0"),
        ("; gfx942\n", ""),
    ] {
        first.accepts(&first.solution.changed(old, new));
    }
    let (joins, split) = (lesson("joins"), lesson("split-counters"));
    joins.accepts(&joins.solution.replace(".join", ".Lboth"));
    split.accepts(&split.solution.without("s_wait_dscnt 0").changed("s_wait_loadcnt 0", "s_wait_loadcnt_dscnt 0"));
    let (stores, calls) = (lesson("stores"), lesson("calls"));
    stores.accepts(&stores.solution.changed("s_waitcnt vmcnt(1)", "s_waitcnt_vmcnt null, 1"));
    calls.accepts(&calls.solution.changed("vmcnt(0) expcnt(0) lgkmcnt(0)", "0"));
}

#[test]
fn line_ends_and_indentation_change_nothing() {
    for lesson in all() {
        lesson.accepts(&format!("\u{feff}{}", lesson.solution.replace('\n', "\r\n")));
        lesson.accepts(&lesson.solution.lines().flat_map(|line| [line.trim_start(), "\n"]).collect::<String>());
    }
}

#[test]
fn names_of_virtual_registers_and_liveness_flags_are_spelling() {
    let mask = lesson("exec-mask");
    mask.accepts(&mask.solution.replace("%all", "%7").replace("%lane", "%id"));
    mask.accepts(&mask.solution.changed("DWORD %all,", "DWORD killed %all,"));
    mask.accepts(
        &mask.solution.changed("implicit-def $exec, implicit-def $scc", "implicit-def dead $scc, implicit-def $exec"),
    );
    // With the names exchanged, the text reads right and the wrong store has moved.
    let exchanged = mask.solution.changed("%some:vreg_64", "%t").changed("%all:vreg_64", "%some:vreg_64");
    mask.refuses(&exchanged.changed("%t ", "%all:vreg_64 "), "Every lane stores");

    let (debug, tags) = (lesson("debug-values"), lesson("tags"));
    debug.accepts(&debug.solution.replace("%doubled", "%twice"));
    tags.accepts(&tags.solution.replace("%data", "%payload").replace("!1", "!7"));
}

#[test]
fn text_that_is_not_understood_never_passes_and_is_named() {
    let first = lesson("why-waits");
    first.refuses(&first.solution.changed("s_waitcnt", "s_waitcount"), "Line 5: `s_waitcount vmcnt(0)` cannot be read");
    // Each is beside the right wait, and llvm-mc refuses it or makes another instruction of it.
    for line in
        ["s_waitcount vmcnt(0)", "s_wait_loadcnt 0", "s_waitcnt vmcnt(", "wait here", ".long 0xbf810000", ".wait"]
    {
        first.refuses(&first.solution.with_before("v_add_u32", line), &format!("Line 6: `{line}` cannot be read"));
    }
    first.refuses(&format!("{}that is all\n", first.solution), "Line 10: `that is all` cannot be read");
    for answer in ["", " \n", "; nothing\n", "bb.0:\n  S_ENDPGM 0\n"] {
        assert_eq!(first.faults(answer).len(), 1, "for {answer:?}");
    }
    let fences = lesson("fences");
    fences.refuses(&fences.solution.with_before("S_BARRIER", "S_WAITCOUNT 0"), "Line 10: `S_WAITCOUNT 0`");
    let second = "---\nname: other\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
    fences.refuses(&format!("{}{second}", fences.solution), "a second function");
}

#[test]
fn an_answer_cannot_change_the_machine_that_it_runs_on() {
    let stores = lesson("stores");
    stores.refuses(&stores.start.changed("gfx1030", "gfx900"), "too weak");
    let fences = lesson("fences");
    fences.refuses(&fences.start.changed("si-memory-legalizer,", ""), "No cache is written back");
    fences.refuses(&fences.solution.changed("true", "false"), "attributes");
    let tags = lesson("tags");
    tags.refuses(&tags.start.changed("%value) {", "%value) \"target-features\"=\"+cumode\" {"), "features");
}

#[test]
fn the_wait_that_is_wrong_is_named_and_no_other() {
    let counting = lesson("counting");
    let stricter =
        "No wait is stricter than it needs to be: the one at line 5 is stricter than `v_mul_f32` at line 6 needs";
    assert_eq!(counting.faults(&counting.start), [stricter]);
    assert_eq!(counting.faults(&counting.start.changed("vmcnt(0)", "vmcnt(1)")), [stricter]);
    counting.refuses(&counting.start.changed("vmcnt(0)", "vmcnt(3)"), "the wait at line 5 is too weak");
    counting.refuses(&counting.solution.changed("vmcnt(0)", "vmcnt(1)"), "the wait at line 7 is too weak");
    assert!(counting.faults(&counting.solution.without("vmcnt(0)")).iter().all(|fault| !fault.contains("line 5")));

    let stores = lesson("stores");
    assert_eq!(stores.faults(&stores.solution.changed("vmcnt(1)", "vmcnt(0)")), [stricter]);
    stores.refuses(&stores.start, "the wait at line 5 is too weak");
    stores.refuses(&stores.solution.changed("vmcnt(0)", "vmcnt(1)"), "the wait at line 7 is too weak");

    let (scalar, loops, flat) = (lesson("scalar-loads"), lesson("loops"), lesson("flat"));
    scalar.refuses(&scalar.start.changed("lgkmcnt(1)", "lgkmcnt(0)"), "the one at line 6 is needless");
    loops.refuses(&loops.start.changed("vmcnt(0)", "vmcnt(1)"), "the one at line 9 is stricter");
    flat.refuses(&flat.start, "the wait at line 3 lacks a counter");
    let split = lesson("split-counters");
    split.refuses(&split.solution.with_before("v_mul_f32", "s_wait_dscnt 0"), "the one at line 7 is needless");
}

#[test]
fn one_early_wait_for_zero_is_not_the_weakest() {
    let first = lesson("why-waits");
    first.refuses(&first.solution.moved_before("s_waitcnt", "v_mov_b32"), "the one at line 4 comes too early");
    let joins = lesson("joins");
    let bare = joins.start.without("s_waitcnt");
    joins.refuses(&bare.with_before("offset:4", "s_waitcnt vmcnt(0)"), "the one at line 3 comes too early");
    joins.refuses(&bare.with_before("s_cmp_eq", "s_waitcnt vmcnt(1)"), "the one at line 4 comes too early");

    let overlap = lesson("overlap");
    let once = overlap.solution.without("vmcnt(1)").without("vmcnt(0)").changed("vmcnt(2)", "vmcnt(0)");
    overlap.refuses(&once, "the one at line 5 is stricter than `v_mul_f32` at line 6 needs");

    let split = lesson("split-counters");
    for all_at_once in ["s_wait_kmcnt 0\ns_wait_loadcnt_dscnt 0", "s_waitcnt 0"] {
        split.refuses(&split.start.with_before("v_mul_f32", all_at_once), "line 6");
    }
    split.refuses(&split.solution.moved_before("loadcnt", "v_mul_f32"), "the one at line 7 comes too early");
    split.refuses(&split.solution.moved_before("kmcnt", "v_mul_f32"), "the one at line 7 comes too early");
}

#[test]
fn a_wait_for_stores_is_needless() {
    for (name, wait) in [
        ("stores", "s_waitcnt_vscnt null, 0"),
        ("joins", "s_waitcnt vmcnt(0)"),
        ("overlap", "s_waitcnt vmcnt(0)"),
        ("split-counters", "s_wait_storecnt 0"),
    ] {
        let lesson = lesson(name);
        lesson.refuses(&lesson.solution.with_before("s_endpgm", wait), "is needless");
    }
    let split = lesson("split-counters");
    let both = split.solution.changed("s_wait_dscnt 0", "s_wait_storecnt_dscnt 0");
    split.refuses(&both, "`storecnt` in the one at line 11 is needless");
}

#[test]
fn other_right_answers_pass() {
    let overlap = lesson("overlap");
    let reversed = overlap.solution.moved_before("offset:8", "dword v2,").without("vmcnt(0)");
    overlap.accepts(&reversed.changed("vmcnt(1)", "vmcnt(0)").changed("vmcnt(2)", "vmcnt(1)"));
    let mask = lesson("exec-mask");
    mask.accepts(&mask.solution.moved_before("DWORD %all", "S_AND_SAVEEXEC"));
    mask.accepts(&mask.solution.moved_before("%some:vreg_64", "V_CMP"));
    let (hazards, barriers) = (lesson("hazards"), lesson("barriers"));
    hazards.accepts(&hazards.solution.changed("s_nop 3", "s_nop 1").with_before("v_lshlrev", "s_nop 1"));
    barriers
        .accepts(&barriers.solution.changed("v_add_u32 v3, v3, v4\n    s_barrier", "s_barrier\nv_add_u32 v3, v3, v4"));
}

#[test]
fn a_broken_program_does_not_pass() {
    let fences = lesson("fences");
    fences.refuses(&fences.solution.without("DS_READ"), "is gone");
    fences.refuses(&fences.solution.moved_before("DS_READ", "S_BARRIER"), "must stay after `S_BARRIER` at line 11");
    fences.refuses(&fences.solution.moved_before("DS_READ", "FENCE 4"), "an acquire after it");
    fences.refuses(&fences.solution.changed("$vgpr2, 0", "$vgpr0, 0"), "line 12 was");

    let mask = lesson("exec-mask");
    mask.refuses(&mask.solution.moved_before("DWORD %all", "%all:vreg_64"), "must stay after `COPY` at line 11");
    mask.refuses(&mask.solution.moved_before("%lane:vgpr_32", "V_CMP"), "must stay after `COPY` at line 12");
    mask.refuses(&mask.solution.with_before("DWORD %all", "$exec = S_MOV_B64 3"), "`S_MOV_B64` at line 11 is not in");
    mask.refuses(&mask.solution.changed("e64 5,", "e64 9,"), "line 13 was");
    mask.refuses(&mask.solution.without("S_OR_B64"), "is gone");
    mask.refuses(&mask.solution.without("liveins"), "`liveins`");
    mask.refuses(&mask.solution.moved_before("DWORD %some", "V_CMP"), "must stay after");

    let debug = lesson("debug-values");
    debug.refuses(
        &debug
            .solution
            .moved_before("S_ENDPGM", "DBG_VALUE")
            .moved_before("%y:", "S_ENDPGM")
            .moved_before("%sum:", "S_ENDPGM"),
        "Line 26: this never runs",
    );
    debug.refuses(&debug.solution.changed("!DIExpression()", "!DIExpression(DW_OP_deref)"), "line 23 was");
    let wrong = "DBG_VALUE %y, $noreg, !4, !DIExpression(), debug-location !5";
    debug.refuses(&debug.solution.with_before("%sum:", wrong), "`DBG_VALUE` at line 25 is not in");

    let tags = lesson("tags");
    let data = "%value, ptr addrspace(3) %data";
    let flag_first = tags.solution.moved_before("store atomic", data).moved_before("fence", data);
    tags.refuses(&flag_first, "line 5 must stay after line 6");
    tags.refuses(&tags.solution.changed("%value, ptr addrspace(3) %data", "0, ptr addrspace(3) %data"), "as they were");

    let (joins, overlap) = (lesson("joins"), lesson("overlap"));
    joins.refuses(&joins.solution.moved_before("offset:12", "s_waitcnt"), "the other side of a branch");
    overlap.refuses(&overlap.solution.moved_before("global_store", "v5, v4, v4"), "must stay after `v_fmac_f32`");
}

/// llc 22 gives the same instructions, as MIR, `S_NOP 3` and `S_NOP 0`.
#[test]
fn nops_are_as_long_as_their_hazards() {
    let hazards = lesson("hazards");
    hazards.refuses(&hazards.solution.changed("s_nop 3", "s_nop 2"), "`s_nop` at line 6 is too short");
    hazards.refuses(&hazards.solution.changed("s_nop 3", "s_nop 4"), "`s_nop` at line 6 is longer");
    hazards.refuses(&hazards.solution.without("s_nop 0"), "`v_add_f32` at line 10 follows `v_sqrt_f32` at line 9");
    hazards.refuses(&hazards.solution.with_before("s5, v3", "s_nop 0"), "`s_nop` at line 4 is needless");
    hazards.refuses(&hazards.solution.changed("s_nop 0", "s_waitcnt lgkmcnt(0)"), "the one at line 10 is needless");
}

/// clang 22 puts the waits and the barriers of this sum where the solution has them.
#[test]
fn a_barrier_needs_its_wait_before_it() {
    let barriers = lesson("barriers");
    barriers.refuses(
        &barriers.solution.moved_before("s_waitcnt", "ds_read_b32"),
        "`s_barrier` at line 8 may run too early",
    );
    barriers.refuses(&barriers.start.with_before("s_barrier", "s_waitcnt lgkmcnt(0)"), "with no barrier between");
    barriers
        .refuses(&barriers.solution.with_before("global_store", "s_barrier"), "No barrier is needless: there are 4");
}

#[test]
fn any_way_to_the_right_lanes_passes() {
    let lanes = lesson("lanes");
    let (other_side, join) = ("s_xor_b64 exec, exec, s[4:5]", "s_or_b64 exec, exec, s[4:5]");
    lanes.accepts(&lanes.solution.changed(other_side, "s_andn2_b64 exec, s[4:5], vcc"));
    lanes.accepts(&lanes.solution.changed(other_side, "s_not_b64 exec, exec\ns_and_b64 exec, exec, s[4:5]"));
    lanes.accepts(&lanes.solution.changed(join, "s_mov_b64 exec, s[4:5]"));
    lanes.refuses(&lanes.start, "`v_mov_b32` at line 10 runs in lanes 0–15");
    lanes.refuses(&lanes.solution.changed(other_side, "s_not_b64 exec, exec"), "runs in lanes 16–63");
    lanes.refuses(&lanes.solution.changed(join, "s_mov_b64 exec, s[2:3]"), "runs in all lanes");
    lanes.refuses(&lanes.solution.changed(join, "s_or_b64 exec, exec, s[8:9]"), "depend on what is not known");
    lanes.refuses(&lanes.solution.changed(join, "s_bfm_b64 exec, 48, 0"), "from the masks that the code has");
}
