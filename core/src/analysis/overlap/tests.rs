//! Two accesses overlap here if llc's scheduler keeps their order, though the later one is a load that it wants first.

use super::*;

const STORE: &str = "GLOBAL_STORE_DWORD %0, %2, 0, 0, implicit $exec :: (store (s32), addrspace 1)";
const SPILL: &str = "SCRATCH_STORE_DWORD %2, %2, 0, 0, implicit $exec, implicit $flat_scr :: (store (s32) into";
const RELOAD: &str = "%3 = SCRATCH_LOAD_DWORD %4, 0, 0, implicit $exec, implicit $flat_scr :: (load (s32) from";

fn overlap(first: &str, second: &str) -> bool {
    let text = format!(
        "--- |
  define void @f(ptr addrspace(5) %p) {{ ret void }}
...
---
name: f
stack:
  - {{ id: 0, size: 4 }}
  - {{ id: 1, size: 8, type: spill-slot }}
fixedStack:
  - {{ id: 0, size: 4 }}
  - {{ id: 1, size: 4, offset: 4 }}
body: |
  bb.0:
    %0:vreg_64 = IMPLICIT_DEF
    %1:vreg_64 = IMPLICIT_DEF
    %2:vgpr_32 = IMPLICIT_DEF
    %3:vgpr_32 = IMPLICIT_DEF
    %4:vgpr_32 = IMPLICIT_DEF
    {first}
    {second}
...
"
    );
    let function = crate::syntax::read(&text).functions.remove(0);
    let ids: Vec<_> = function.all_insts().collect();
    Access::new(&function, ids[5]).may_alias(&Access::new(&function, ids[6]), |_, _| false)
}

fn load(base: &str, offset: i32, flags: &str) -> String {
    format!("%3 = GLOBAL_LOAD_DWORD {base}, {offset}, 0, implicit $exec :: ({flags}load (s32), addrspace 1)")
}

#[test]
fn offsets_tell_only_from_the_same_base() {
    let overlaps = [("%0", 4), ("%0", -4), ("%0", 2), ("%1", 4)].map(|(base, at)| overlap(STORE, &load(base, at, "")));
    assert_eq!(overlaps, [false, false, true, true]);
}

#[test]
fn offsets_do_not_free_a_volatile_access() {
    assert!(overlap(STORE, &load("%0", 4, "volatile ")));
}

#[test]
fn lds_is_apart_from_global_memory_but_not_from_flat() {
    let write = "DS_WRITE_B32_gfx9 %2, %2, 0, 0, implicit $exec :: (store (s32), addrspace 3)";
    assert!(!overlap(write, &load("%0", 0, "")));
    assert!(overlap(write, "%3 = FLAT_LOAD_DWORD %0, 0, 0, implicit $exec, implicit $flat_scr :: (load (s32))"));
}

#[test]
fn no_pointer_of_the_ir_reaches_a_spill_slot() {
    let overlaps =
        [["%stack.1", "%ir.p"], ["%stack.0", "%ir.p"], ["%stack.1", "%stack.1"], ["%stack.1", "%stack.1 + 4"]].map(
            |[to, from]| overlap(&format!("{SPILL} {to}, addrspace 5)"), &format!("{RELOAD} {from}, addrspace 5)")),
        );
    assert_eq!(overlaps, [false, true, true, false]);
}
