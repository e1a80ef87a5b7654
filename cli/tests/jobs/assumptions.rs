//! Without flags, each command says what it assumed.

use crate::{LOADS, mirx};

#[test]
fn the_gpu_that_assembly_is_read_for_is_named() {
    for command in ["audit", "expand", "loops", "run -run-pass=si-insert-waitcnts"] {
        let said = |text: &str| mirx(command, text).err;
        assert!(said("; gfx90a\ns_waitcnt vmcnt(0)\n").contains("gfx90a, which the text mentions"), "{command}");
        assert!(said("s_wait_loadcnt 0\n").contains("gfx1201, a guess by its mnemonics"), "{command}");
        assert!(!mirx(&format!("{command} -mcpu=gfx90a"), "s_waitcnt vmcnt(0)\n").err.contains("read for"));
    }
}

#[test]
fn a_comment_that_the_code_contradicts_gets_a_warning() {
    let text = "; gfx942\ns_wait_loadcnt 0\ns_endpgm\n";
    for command in ["audit", "diff", "expand"] {
        let done = mirx(command, text);
        assert!(done.err.contains("warning: the text mentions gfx942, which lacks"), "{command}: {done:?}");
    }
    assert_eq!(mirx("audit --strict", text).code, 1);
}

#[test]
fn a_run_line_that_plays_no_part_is_pointed_out() {
    let test = format!("# RUN: llc -mcpu=gfx900 -run-pass=si-insert-waitcnts %s -o -\n{LOADS}");
    for command in ["audit", "diff", "loops"] {
        assert!(mirx(command, &test).err.contains("the RUN line at line 1 is not used"), "{command}");
        assert!(!mirx(&format!("{command} -mcpu=gfx900"), &test).err.contains("RUN line"), "{command}");
    }
}
