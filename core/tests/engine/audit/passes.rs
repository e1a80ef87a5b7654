//! The audit as the judge of the passes, and the wait pass on assembly.

use mirx_core::explore::{Change, Explorer, Finding, Frame, Input, Settings};
use mirx_random::{Family, Module, Options};

use super::{audit, command, errors, races};

const BOTH: &str = "-run-pass=si-memory-legalizer,si-insert-waitcnts";

/// The body starts at line 6.
fn kernel(body: &str) -> String {
    let body: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    format!("---\nname: k\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n{body}...\n")
}

#[test]
fn no_register_races_after_the_wait_pass() {
    // The pass does not look into inline asm.
    let options = Options { without: vec![Family::InlineAsm], ..Options::allocated() };
    let (mut before, mut wrong) = (0, Vec::new());
    for seed in 0..1500 {
        let module = Module::random(seed, 1, &options);
        let (text, flags) = (module.to_string(), module.gpu.flags().join(" "));
        before += errors(&audit(&flags, &text)).count();
        let after = audit(&format!("{flags} {BOTH}"), &text);
        assert!(!after.diagnostics.iter().any(|said| said.is_error()), "seed {seed}: {:?}", after.diagnostics);
        // What llc gets wrong, the pass gets wrong too. Each of these has a test of its own below, but for the
        // release of VGPRs, whose SCC nothing reads.
        let miscounts = text.contains("GLOBAL_LOAD_LDS") || text.contains("SCRATCH_LOAD_LDS");
        let is_llcs = |error: &&Finding| {
            let after = |start| error.producer.as_ref().is_some_and(|producer| producer.label.starts_with(start));
            let overtakes =
                after("FLAT_") && error.row.label.starts_with("IMAGE_") && error.rule == "overwriting-a-result";
            error.rule == "fences" || (miscounts && after("DS_")) || overtakes || error.row.label == "S_ALLOC_VGPR"
        };
        // The wait pass is not meant to order the waves of a workgroup.
        let races = errors(&after).filter(|error| !is_llcs(error) && !error.is_hazard() && error.rule != "barriers");
        wrong.extend(races.map(|error| format!("seed {seed}, {flags}, line {}: {}", error.line, error.message)));
    }
    assert!(before > 1000, "the functions need too few waits to test anything");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_fence_that_loses_its_wait_to_a_loop_is_an_error() {
    let text = kernel(
        "bb.0:
         bb.1:
         ATOMIC_FENCE 5, 3
         S_BARRIER
         GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr0, 0, 0, implicit $exec :: (store (s32), addrspace 1)
         S_CBRANCH_VCCNZ %bb.1, implicit $vcc
         bb.2:
         S_ENDPGM 0",
    );
    for (gpu, wait) in [("gfx1030", "vscnt(0)"), ("gfx1201", "storecnt(0)")] {
        let flags = format!("-mcpu={gpu} {BOTH}");
        let found = audit(&flags, &text);
        let [error] = errors(&found).collect::<Vec<_>>()[..] else { panic!("{found:?}") };
        assert_eq!((error.line, error.rule.as_str(), error.wait.as_deref()), (9, "fences", Some(wait)));
        assert_eq!(races(&flags, &error.fix.as_ref().unwrap().apply(&text).unwrap()), []);
        assert_eq!(races(&format!("-mcpu={gpu} -run-pass=si-memory-legalizer"), &text), []);
        assert!(!found.not_checked.iter().any(|what| what.contains("ordering")));
    }
    assert!(audit("-mcpu=gfx1030", &text).not_checked.iter().any(|what| what.contains("ordering")));
}

#[test]
fn a_write_back_that_nothing_waits_for_is_an_error_that_no_edit_fixes() {
    let text = kernel(
        "bb.0:
         GLOBAL_ATOMIC_ADD $vgpr2_vgpr3, $vgpr0, 0, 0, implicit $exec :: (load store release (s32), addrspace 1)
         S_ENDPGM 0",
    );
    for gpu in ["gfx90a", "gfx950"] {
        let found = audit(&format!("-mcpu={gpu} {BOTH}"), &text);
        let [error] = errors(&found).collect::<Vec<_>>()[..] else { panic!("{found:?}") };
        assert_eq!(
            (error.line, error.producer.as_ref().unwrap().label.as_str(), &error.fix),
            (7, "BUFFER_WBL2", &None)
        );
    }
}

#[test]
fn a_load_into_lds_that_llc_counts_as_an_lds_access_leaves_a_race() {
    let text = kernel(
        "bb.0:
         $vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec
         GLOBAL_LOAD_LDS_DWORD $vgpr2_vgpr3, 0, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 1), (store (s32), addrspace 3)
         $vgpr4 = V_MOV_B32_e32 $vgpr1, implicit $exec
         S_ENDPGM 0",
    );
    assert_eq!(races("-mcpu=gfx950 -run-pass=si-insert-waitcnts", &text), [(9, "lgkmcnt(0)".to_owned())]);
}

#[test]
fn a_sample_that_llc_lets_overtake_a_flat_load_leaves_a_race() {
    let text = "flat_load_b32 v1, v[8:9]\nimage_sample v1, v2, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D";
    let found = races("-mcpu=gfx1100 -run-pass=si-insert-waitcnts", text);
    assert_eq!(found, [(2, "vmcnt(0)".to_owned())]);
}

#[test]
fn inline_asm_is_checked_and_fixed_inside() {
    let text = kernel(
        r#"bb.0:
           INLINEASM &"ds_read_b64 $0, $1 offset:$2\0A\09v_mov_b32 v9, v5\0As_load_dword s4, s[0:1], 0", 1, 10, def $vgpr4_vgpr5, 9, $vgpr0, 13, 16
           $sgpr5 = S_MOV_B32 $sgpr4
           S_ENDPGM 0"#,
    );
    let flags = "-mcpu=gfx942 -run-pass=si-insert-waitcnts";
    assert_eq!(races(flags, &text), [(7, "lgkmcnt(0)".to_owned()), (8, "lgkmcnt(0)".to_owned())]);
    let fixed = errors(&audit(flags, &text)).next().unwrap().fix.as_ref().unwrap().apply(&text).unwrap();
    assert!(fixed.contains(r"offset:$2\0As_waitcnt lgkmcnt(0)\0A\09v_mov_b32"), "{fixed}");
}

#[test]
fn memory_operands_say_where_a_flat_load_goes() {
    let warnings = |space: &str| {
        let load = format!("$vgpr0 = FLAT_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec :: (load (s32){space})");
        let text = kernel(&format!("bb.0:\n{load}\nS_WAITCNT 3952\n$vgpr1 = V_MOV_B32_e32 $vgpr0, implicit $exec"));
        audit("-mcpu=gfx803", &text).findings.into_iter().map(|finding| finding.rule).collect::<Vec<_>>()
    };
    assert_eq!(warnings(""), ["flat"]);
    assert_eq!(warnings(", addrspace 1"), [""; 0]);
}

#[test]
fn recomputed_waits_are_a_diff_against_the_users() {
    let lines = [
        ("global_load_dword v1, v[8:9], off", None),
        ("global_load_dword v2, v[8:9], off offset:4", None),
        ("global_load_dword v3, v[8:9], off offset:8", None),
        ("s_waitcnt vmcnt(0)", Some("s_waitcnt vmcnt(2)")),
        ("v_mov_b32 v4, v1", None),
        ("s_waitcnt vmcnt(1) ; stays", None),
        ("v_mov_b32 v4, v2", None),
        ("s_waitcnt lgkmcnt(0)", Some("")),
        ("v_mov_b32 v5, v4", None),
        ("", Some("s_waitcnt vmcnt(0)")),
        ("ds_write_b32 v0, v3", None),
        ("s_waitcnt lgkmcnt(0)", None),
        ("s_barrier", None),
        ("s_endpgm", None),
    ];
    let join = |lines: Vec<&str>| {
        lines.iter().filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")).collect::<String>()
    };
    let text = join(lines.iter().map(|line| line.0).collect());
    let flags = "-mcpu=gfx942 -run-pass=si-insert-waitcnts";
    assert_eq!(command(flags).run(&text).text, join(lines.iter().map(|line| line.1.unwrap_or(line.0)).collect()));

    let (mut explorer, mut settings) = (Explorer::new(Input::new(text)), Settings::default());
    settings.flags = Some(flags.split(' ').map(str::to_owned).collect());
    explorer.run(&settings);
    let changes = explorer.rows(Frame::default(), 0, 99).rows.into_iter().map(|row| row.change);
    assert_eq!(
        changes.filter(|&change| change != Change::Same).collect::<Vec<_>>(),
        [Change::Rewritten, Change::Removed, Change::Inserted]
    );
    let found = explorer.audit(Frame::default());
    let (input, result) = (found.input.unwrap(), found.result.unwrap());
    assert_eq!((input.errors, result.errors), (0, 0));
    assert_eq!((input.notes, result.notes), (2, 0), "the wait before the barrier is needed");
}

#[test]
fn recomputed_waits_keep_their_place_and_stay_out_of_clauses() {
    let text = |wait: &str| {
        let clause = "s_clause 0x1\nglobal_store_b32 v0, v2, s[0:1]\nglobal_store_b32 v0, v2, s[0:1] offset:4";
        format!(
            "global_load_b32 v1, v[8:9], off\ns_waitcnt vmcnt(0)\ns_waitcnt_vscnt null, 0x0\nds_load_b32 v2, v1\n{wait}{clause}\n"
        )
    };
    let (recompute, right) = (command("-mcpu=gfx1100 -run-pass=si-insert-waitcnts"), text("s_waitcnt lgkmcnt(0)\n"));
    assert_eq!(recompute.run(&right).text, right);
    assert_eq!(recompute.run(&text("")).text, right);
}
