use super::subtarget;
use crate::target::{Counter, DepCtr, Wait, WaitLayout, op};

/// The immediates are those that `llvm-mc -show-encoding` gives for `s_waitcnt`.
#[test]
fn waits_are_read_spelled_and_written() {
    let cases = [
        ("gfx600", op::S_WAITCNT, 0x0071, "vmcnt(1) lgkmcnt(0)"),
        ("gfx900", op::S_WAITCNT, 0xc07f, "lgkmcnt(0)"),
        ("gfx900", op::S_WAITCNT_soft, 0x8f28, "vmcnt(40) expcnt(2)"),
        ("gfx1010", op::S_WAITCNT, 0xe17f, "lgkmcnt(33)"),
        ("gfx1100", op::S_WAITCNT, 0xa211, "vmcnt(40) expcnt(1) lgkmcnt(33)"),
        ("gfx1100", op::S_WAITCNT, 0xfff7, ""),
        ("gfx1100", op::S_WAITCNT_VSCNT_soft, 2, "vscnt(2)"),
        ("gfx1200", op::S_WAIT_LOADCNT_DSCNT, 0x0102, "loadcnt(1) dscnt(2)"),
        ("gfx1200", op::S_WAIT_STORECNT_DSCNT, 0x0300, "storecnt(3) dscnt(0)"),
        ("gfx1250", op::S_WAIT_XCNT, 4, "xcnt(4)"),
    ];
    for (gpu, opcode, immediate, spelling) in cases {
        let subtarget = subtarget(gpu, "");
        let wait = Wait::of(opcode, immediate, &subtarget).unwrap();
        assert_eq!(wait.spelling(&subtarget), spelling);
        assert_eq!(WaitLayout::of(opcode, &subtarget).unwrap().encode(wait, &subtarget), immediate, "{spelling}");
    }
    assert_eq!(Wait::of(op::S_WAITCNT_DEPCTR, 0, &subtarget("gfx1100", "")), None);
}

#[test]
fn combining_keeps_the_lower_count() {
    let wait = Wait::on(Counter::Load, 3).combine(Wait::on(Counter::Ds, 1)).combine(Wait::on(Counter::Load, 5));
    assert_eq!(wait.iter().collect::<Vec<_>>(), [(Counter::Load, 3), (Counter::Ds, 1)]);
}

/// As `llvm-mc` encodes `s_waitcnt_depctr depctr_vm_vsrc(0)` and `depctr_va_vdst(3)`.
#[test]
fn dependence_waits_start_from_idle_fields() {
    assert_eq!(DepCtr::VM_VSRC.set(DepCtr::idle(&subtarget("gfx1010", "")), 0), 0xff03);
    assert_eq!(DepCtr::VA_VDST.set(DepCtr::idle(&subtarget("gfx1200", "")), 3), 0x3f9f);
    assert_eq!(DepCtr::VA_VDST.get(0x3f9f), 3);
}
