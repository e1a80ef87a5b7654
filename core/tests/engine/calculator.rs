//! The wait calculator reads what the assembler reads. The immediates are llvm-mc's.

use mirx_core::explore::calculate_wait;

fn answer(question: &str) -> String {
    format!("{:?}", calculate_wait(question).unwrap())
}

#[test]
fn it_takes_the_instructions_that_it_prints() {
    for question in ["s_wait_loadcnt 0x1", "s_waitcnt vmcnt(1)", "S_WAITCNT vmcnt(3 - 2)", "loadcnt(1)"] {
        assert_eq!(answer(question), answer("vmcnt(1)"), "{question}");
    }
    assert!(answer("vmcnt(1)").contains("3953"));
    assert_eq!(answer("s_waitcnt_vscnt null, 0x2"), answer("storecnt(2)"));
    assert_eq!(answer("s_wait_loadcnt_dscnt 0x102"), answer("vmcnt(1) & lgkmcnt(2)"));
    assert_eq!(answer("s_waitcnt 0xf71"), answer("3953"));
}

#[test]
fn it_refuses_what_the_assembler_refuses() {
    assert!(calculate_wait("vmcnt(-1)").unwrap_err().contains("`vmcnt(-1)` does not fit"));
    for question in ["", "-1", "65536", "vmcnt()", "count(1)", "s_nop 0", "s_wait_loadcnt"] {
        assert!(calculate_wait(question).is_err(), "{question}");
    }
}
