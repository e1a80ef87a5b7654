//! Recomputing the waits of assembly never takes away one that may be needed.

use super::command;

fn recomputed(gpu: &str, code: &str) -> String {
    command(&format!("-mcpu={gpu} -run-pass=si-insert-waitcnts")).run(code).text
}

#[test]
fn a_function_that_is_not_understood_keeps_its_waits() {
    for unknown in ["ACCUMULATE(v1)", "v_not_an_instruction v2, v1", ".long 0x7e040301", "#include \"use.inc\""] {
        let code = format!(
            "k:\n  ds_read_b32 v1, v0\n  s_waitcnt lgkmcnt(0)\n  {unknown}\n  s_waitcnt vmcnt(0)\n  s_endpgm\n"
        );
        let output = command("-mcpu=gfx942 -run-pass=si-insert-waitcnts").run(&code);
        let has_error = output.diagnostics.iter().any(|said| said.is_error());
        assert!(output.text == code || has_error, "{}", output.text);
        assert!(output.diagnostics.iter().any(|said| said.is_gap), "{unknown}");
    }
}

/// As llc 22 compiles `store volatile` and `load volatile`.
#[test]
fn the_wait_after_a_volatile_access_stays() {
    for (gpu, access, wait) in [
        ("gfx942", "global_store_dword v[0:1], v2, off sc0 sc1", "s_waitcnt vmcnt(0)"),
        ("gfx900", "global_store_dword v[0:1], v2, off", "s_waitcnt vmcnt(0)"),
        ("gfx900", "global_load_dword v2, v[0:1], off glc", "s_waitcnt vmcnt(0)"),
        ("gfx1030", "global_store_dword v[0:1], v2, off", "s_waitcnt_vscnt null, 0x0"),
        ("gfx1201", "global_load_b32 v2, v[0:1], off scope:SCOPE_SYS", "s_wait_loadcnt 0x0"),
    ] {
        let code = format!("k:\n  {access}\n  {wait}\n  s_mov_b32 s0, 0\n  s_endpgm\n");
        assert_eq!(recomputed(gpu, &code), code);
    }
}

#[test]
fn a_wait_stays_if_it_retires_a_store_on_some_path() {
    let code = |count: u32| {
        format!(
            "k:
  s_cbranch_scc1 .Ljoin
  global_store_dword v[0:1], v2, off
.Ljoin:
  global_load_dword v3, v[0:1], off
  s_waitcnt vmcnt({count})
  s_endpgm
"
        )
    };
    assert_eq!(recomputed("gfx900", &code(1)), code(1));
    assert!(!recomputed("gfx900", &code(2)).contains("s_waitcnt"));
}
