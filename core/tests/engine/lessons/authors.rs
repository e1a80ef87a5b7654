//! What a lesson's author is told, and goals that no built-in lesson has.

use mirx_core::explore::{LessonPart, check_lesson};

use super::{Lesson, Lines, all, lesson};

/// The fences open at lines 10, 100 and 200 of the file.
fn check(lesson: &Lesson) -> Result<(), (u32, bool, String)> {
    let part = |line, text: &str| LessonPart { line, text: text.to_owned() };
    check_lesson(&part(10, &lesson.start), &part(100, &lesson.goals), Some(&part(200, &lesson.solution)))
        .map_err(|fault| (fault.line, fault.is_fatal, fault.message))
}

#[test]
fn each_solution_passes_and_no_starting_text_does() {
    for lesson in all() {
        assert_eq!(check(&lesson), Ok(()), "in {}", lesson.name);
    }
}

#[test]
fn a_fault_of_a_lesson_is_named_at_its_line() {
    let good = lesson("counting");
    let has = |lesson: Lesson, line, is_fatal, words: &str| {
        let fault = check(&lesson).unwrap_err();
        assert!((fault.0, fault.1) == (line, is_fatal) && fault.2.contains(words), "{fault:?}");
    };
    let with_goals = |goals: &str| Lesson { goals: goals.to_owned(), ..good.clone() };
    has(with_goals("safe\n\nweekest\n"), 103, true, "`weekest` is an unknown goal");
    for goal in [
        "cycles",
        "cycles few",
        "shows",
        "shows , then s_nop",
        "at-most s_nop",
        "lanes 9-64 v_mul",
        "lanes 3-2 v_mul",
        "lanes 0",
        "safe now",
        "same-code s_nop",
    ] {
        has(with_goals(goal), 101, true, "needs");
    }
    has(with_goals("\n"), 100, true, "there is no goal");
    has(with_goals("safe\n"), 10, false, "already meets every goal");
    has(Lesson { start: good.start.changed("v_mul_f32", "v_mull"), ..good.clone() }, 16, true, "`v_mull v5, v2, v2`");
    has(Lesson { start: "\n".to_owned(), ..good.clone() }, 10, true, "no code");
    has(Lesson { start: "s_nop 0\n".repeat(501), ..good.clone() }, 10, true, "at most 500 instructions");
    has(Lesson { start: good.start.without("gfx942"), ..good.clone() }, 10, false, "names no GPU");
    has(Lesson { solution: good.start.clone(), ..good.clone() }, 102, false, "the one at line 205 is stricter");
    // A link can hold a lesson that was never checked.
    with_goals("weekest").refuses(&good.solution, "The lesson itself has a fault");
    with_goals("").refuses(&good.solution, "The lesson itself has a fault");
}

fn exercise(start: &str, goals: &str) -> Lesson {
    Lesson { name: String::new(), start: start.to_owned(), goals: goals.to_owned(), solution: String::new() }
}

#[test]
fn a_goal_names_whole_operands_and_any_part_of_a_mnemonic() {
    let text = "; gfx942\ns_load_dword s10, s[0:1], 64\ns_waitcnt vmcnt(3) lgkmcnt(0)\nv_mov_b32 v10, s10\ns_endpgm\n";
    for goal in ["load_dword s10, s[0:1], 0x40", "V_MOV_B32 v10,s10", "s_waitcnt lgkmcnt(0) vmcnt(3) then v_mov"] {
        exercise(text, &format!("keeps {goal}")).accepts(text);
    }
    for goal in ["v_mov_b32 v1", "s1", "32", "vmcnt(0)", "v_mov then s_load"] {
        exercise(text, &format!("keeps {goal}")).refuses(text, "The text still has");
    }
}

#[test]
fn a_wait_may_be_hoisted_out_of_a_loop() {
    let start = "; gfx942\ns_load_dword s4, s[0:1], 0\n.loop:\nv_add_f32 v1, v1, v1\nv_add_f32 v1, s4, v1\n\
                 s_cbranch_scc1 .loop\ns_endpgm\n";
    let lesson = exercise(start, "safe\nweakest\nsame-code");
    lesson.accepts(&start.with_before(".loop:", "s_waitcnt lgkmcnt(0)"));
    lesson.accepts(&start.with_before("v1, s4", "s_waitcnt lgkmcnt(0)"));
    lesson.refuses(&start.with_before("v1, v1, v1", "s_waitcnt lgkmcnt(0)"), "too early");
}

/// llc numbers registers by first mention, so the move exchanges their numbers.
#[test]
fn numbered_registers_may_be_reordered() {
    let start = "# RUN: llc -mcpu=gfx900 -run-pass=none %s\nname: f\nbody: |\n  bb.0:\n    %0:sreg_32 = S_MOV_B32 1\n    \
                 %1:sreg_32 = S_MOV_B32 2\n    %2:sreg_32 = S_SUB_U32 %0, %1, implicit-def $scc\n    S_ENDPGM 0\n";
    let lesson = exercise(start, "same-dataflow");
    lesson.accepts(&start.moved_before("B32 2", "B32 1"));
    lesson.refuses(&start.moved_before("B32 2", "B32 1").changed("%0, %1", "%1, %0"), "line 7 was");
}

/// The ISA gives each pair the same result, or else not.
#[test]
fn another_encoding_or_order_of_sources_is_the_same_instruction_only_if_it_does_the_same() {
    let cases = [
        ("gfx942", "v_add_f32 v1, v2, v3", "v_add_f32_e64 v1, v3, v2", true),
        ("gfx942", "v_sub_u32 v1, v2, v3", "v_subrev_u32 v1, v3, v2", true),
        ("gfx942", "v_cmp_gt_u32 vcc, 8, v0", "v_cmp_lt_u32_e64 vcc, v0, 8", true),
        ("gfx1030", "v_cndmask_b32 v1, v2, v3, vcc_lo", "v_cndmask_b32_e64 v1, v2, v3, vcc_lo", true),
        ("gfx942", "v_fma_f32 v1, -v2, v3, v4", "v_fma_f32 v1, v3, -v2, v4", true),
        ("gfx942", "s_and_b64 exec, exec, vcc", "s_and_b64 exec, vcc, exec", true),
        ("gfx942", "v_sub_u32 v1, v2, v3", "v_sub_u32 v1, v3, v2", false),
        ("gfx942", "v_add_f32 v1, v2, v3", "v_add_f32_e64 v1, v2, v3 clamp", false),
        ("gfx942", "v_add_f32_e64 v1, -v2, v3", "v_add_f32_e64 v1, -v3, v2", false),
        ("gfx942", "v_cmp_gt_u32 vcc, 8, v0", "v_cmp_gt_u32_e64 s[0:1], 8, v0", false),
        ("gfx942", "v_fma_f32 v1, v2, v3, v4", "v_fma_f32 v1, v4, v3, v2", false),
        ("gfx942", "v_lshl_add_u32 v1, v2, v3, v4", "v_lshl_add_u32 v1, v3, v2, v4", false),
        ("gfx942", "s_min_u32 s0, s1, s2", "s_min_u32 s0, s2, s1", false),
    ];
    for (gpu, given, answer, is_same) in cases {
        let text = |code| format!("; {gpu}\n{code}\ns_endpgm\n");
        let faults = exercise(&text(given), "same-code").faults(&text(answer));
        assert!(faults.iter().all(|fault| fault.starts_with("The other instructions are unchanged")), "{faults:?}");
        assert_eq!(faults.is_empty(), is_same, "{answer}");
    }
}
