//! What the audit says once it has done as much work as it may.

use mirx_core::explore::Severity;

use super::audit;

#[test]
fn a_path_that_was_not_followed_to_its_end_is_said_to_be_unconfirmed() {
    // Each store that may be skipped gives the loads one more age to be followed with.
    let loads: String = (10..50).map(|vgpr| format!("global_load_dword v{vgpr}, v[0:1], off\n")).collect();
    let skip = |n| format!("s_add_u32 s2, s2, s3\ns_cbranch_scc1 .L{n}\nglobal_store_dword v[0:1], v2, off\n.L{n}:\n");
    let reads: String = (10..50).map(|vgpr| format!("v_mov_b32 v3, v{vgpr}\n")).collect();
    let near = "ds_read_b32 v4, v0\nv_mov_b32 v3, v4\ns_endpgm\n";
    let audit =
        audit("-mcpu=gfx906 -mattr=-xnack", &[loads, (0..400).map(skip).collect(), reads, near.into()].concat());
    let (warnings, errors): (Vec<_>, Vec<_>) =
        audit.findings.iter().partition(|found| found.severity == Severity::Warning);
    let [warning] = warnings[..] else { panic!("{warnings:?}") };
    assert_eq!(warning.rule, "paths-that-cannot-run");
    // What was followed before the bound is still an error, and so is the read of LDS, which crosses no edge.
    assert!(errors.len() > 1 && errors.last().unwrap().rule == "lds");
    let others = format!("was not confirmed, it needs `vmcnt({})` ({} later", 40 - errors.len(), 40 - errors.len());
    assert!(warning.message.contains(&others), "{}", warning.message);
}

#[test]
fn lds_that_was_not_followed_to_its_end_makes_the_audit_incomplete() {
    let writes: String = (0..2500).map(|n| format!("ds_write_b32 v1, v2 offset:{}\n", 4 * n)).collect();
    let audit = audit("-mcpu=gfx906", &format!("v_mov_b32 v1, 0\n{writes}s_endpgm\n"));
    assert!(!audit.complete && audit.findings[0].message.contains("races in LDS are not checked"));
}

#[test]
fn a_list_that_is_too_long_counts_what_it_leaves_out_and_keeps_the_worst() {
    let needless = "s_waitcnt vmcnt(0)\n".repeat(14_000);
    let audit = audit("-mcpu=gfx942", &format!("{needless}v_rcp_f32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n"));
    let last = audit.findings.last().unwrap();
    assert_eq!((last.severity, last.line), (Severity::Error, 14_002));
    let left_out = format!("leaves out {} more findings", 14_001 - audit.findings.len());
    assert!(last.message.contains(&left_out), "{}", last.message);
}
