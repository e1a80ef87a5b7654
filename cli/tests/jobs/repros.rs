//! `mirx reduce` and `mirx lit`.

use crate::{LOADS, mirx};

const FLAGS: &str = "-mcpu=gfx900 -run-pass=si-insert-waitcnts";

#[test]
fn a_wait_is_reduced_and_becomes_a_test() {
    let padded = LOADS.replace("    S_ENDPGM", "    $vgpr5 = V_NOT_B32_e32 7, implicit $exec\n    S_ENDPGM");
    let reduced = mirx(&format!("reduce {FLAGS} --line 9"), &padded);
    assert_eq!(reduced.out.matches("GLOBAL_LOAD_DWORD").count(), 2, "{reduced:?}");
    assert!(!reduced.out.contains("V_NOT_B32"), "{reduced:?}");

    // The RUN line of the one gives the other its flags.
    let test = mirx("lit", &reduced.out);
    assert!(test.out.contains("-mcpu=gfx900") && test.out.contains("CHECK-NEXT:   S_WAITCNT 3953"), "{test:?}");
    assert!(mirx("test -", &test.out).out.ends_with("1 passed, 0 failed, 0 skipped\n"));
}

/// llc 22 tightens the written `vmcnt(2)`.
#[test]
fn the_line_after_a_wait_that_changes_stands_for_it() {
    let padded = "    $vgpr5 = V_NOT_B32_e32 7, implicit $exec\n    S_WAITCNT 3954\n    $vgpr4";
    let reduced = mirx(&format!("reduce {FLAGS} --line 11"), &LOADS.replace("    $vgpr4", padded));
    assert!(reduced.out.contains("S_WAITCNT 3954") && !reduced.out.contains("V_NOT_B32"), "{reduced:?}");
}

#[test]
fn a_finding_in_assembly_is_reduced() {
    let code = "global_load_dword v2, v[0:1], off\nv_mov_b32 v9, 0\nv_mov_b32 v3, v2\ns_endpgm\n";
    let reduced = mirx("reduce -mcpu=gfx900 --line 3", code);
    assert!(!reduced.out.contains("v9") && reduced.out.contains("v3, v2"), "{reduced:?}");
    assert_eq!(mirx("audit -mcpu=gfx900", &reduced.out).code, 1);
}

#[test]
fn what_cannot_be_reduced_or_exported_is_refused_with_the_reason() {
    for (line, input, code, reason) in [
        (format!("reduce {FLAGS} --line 7"), LOADS, 1, "Line 7 has no audit finding"),
        (format!("reduce {FLAGS} --line 70"), LOADS, 2, "no instruction at line 70"),
        ("lit -mcpu=gfx900".to_owned(), "s_nop 0\ns_endpgm\n", 1, "needs MIR"),
        (format!("lit {FLAGS}"), &LOADS.replace("$vgpr4", "$$"), 1, "<stdin>:9"),
    ] {
        let done = mirx(&line, input);
        assert!(done.code == code && done.out.is_empty() && done.err.contains(reason), "{line}: {done:?}");
    }
}
