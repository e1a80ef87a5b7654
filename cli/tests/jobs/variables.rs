//! `mirx diff --variable`.

use crate::{LOADS, mirx};

const WEIGH: &str = include_str!("../../../core/tests/logs/weigh.log");

#[test]
fn the_pass_that_lost_a_variable_is_named() {
    let done = mirx("diff --variable gain", WEIGH);
    assert!(done.out.contains("to virtregrewriter#3, drops gain.") && done.code == 0, "{done:?}");
    assert!(done.out.contains("  livedebugvars      set aside"), "{done:?}");
}

#[test]
fn a_variable_that_is_not_there_gets_the_choices() {
    for (input, hint) in [(WEIGH, "data, gain, lane, sample, scaled"), (LOADS, "compile with -g")] {
        let done = mirx("diff --variable other", input);
        assert!(done.code == 2 && done.err.contains(hint), "{done:?}");
    }
}
