//! LLVM IR in the explorer: its stages, and the way from an instruction to its machine code and back.

use mirx_core::explore::{Change, Explorer, Form, Frame, Input, LlcCommand, Row, Settings, Severity};
use mirx_random::scale::{self, Code, Shape};

use crate::explorer::{all_rows, text_of};

const TAGGED: &str = include_str!("../../../static/examples/tagged-fence.ll");
const BYTE: &str = include_str!("../../../static/examples/byte-atomic.ll");

/// The rows that are marked when the IR instruction at this line is selected, but for those that are removed again.
fn made_from(source: &str, line: u32) -> Vec<String> {
    let mut explorer = Explorer::new(Input::new(source));
    explorer.run(&Settings::default());
    let explanation = explorer.explain(Frame::default(), explorer.row_at_line(line).unwrap()).unwrap();
    let is_marked = |row: &&Row| explanation.arrows.iter().any(|arrow| arrow.to.key == row.key);
    let rows = all_rows(&explorer);
    rows.iter().filter(is_marked).filter(|row| row.change != Change::Removed).map(text_of).collect()
}

#[test]
fn each_stage_is_a_step() {
    let report = Explorer::new(Input::new(BYTE)).run(&Settings::default());
    assert_eq!(report.form, Form::LlvmIr);
    let changed: Vec<_> = report.passes.iter().filter(|pass| pass.changed).map(|pass| pass.id.as_str()).collect();
    assert_eq!(
        changed,
        ["atomic-expand", "structurizecfg", "finalize-isel", "si-memory-legalizer", "si-insert-waitcnts"]
    );
}

#[test]
fn an_atomic_marks_its_loop_and_its_cache_operations() {
    let made = made_from(BYTE, 3);
    for opcode in ["GLOBAL_LOAD_DWORD", "GLOBAL_ATOMIC_CMPSWAP_RTN", "BUFFER_WBINVL1_VOL", "SI_LOOP", "SI_END_CF"] {
        assert!(made.iter().any(|row| row.contains(opcode)), "no {opcode} in {made:#?}");
    }
    assert!(!made.iter().any(|row| row.contains("SI_RETURN")));
}

#[test]
fn a_tag_spares_a_fence_the_wait_for_global_stores() {
    let waits_for_stores = |line| made_from(TAGGED, line).iter().any(|row| row.contains("S_WAITCNT_VSCNT"));
    assert_eq!([waits_for_stores(5), waits_for_stores(7)], [false, true]);
}

#[test]
fn an_error_has_its_line_and_column() {
    let source = "define i32 @f(i32 %x) {\n  %y = add i32 %x, %z\n  ret i32 %y\n}\n";
    let report = Explorer::new(Input::new(source)).run(&Settings::default());
    let found: Vec<_> =
        report.diagnostics.iter().map(|it| (it.severity, it.location.map(|at| (at.line, at.column)))).collect();
    assert_eq!(found, [(Severity::Error, Some((2, 20)))]);
}

#[test]
fn a_tree_of_branches_gets_phis_in_step_with_its_leaves() {
    let command = LlcCommand::parse(&["-mcpu=gfx900", "-stop-after=finalize-isel"].map(String::from)).unwrap();
    let phis = |size| command.run(&scale::input(Code::LlvmIr, Shape::Join, size)).text.matches(" = PHI ").count();
    let (few, many) = (phis(140), phis(1400));
    assert!(few > 0 && many <= 11 * few, "{few}, then {many}");
}

/// Any one word may be missing, or be another word of the module.
#[test]
fn damaged_modules_are_compiled_or_refused() {
    let (module, _) = mirx_random::llvm_ir::module(4, 1);
    let module = module + include_str!("../../../static/examples/divergent.ll");
    let words: Vec<_> = module.split_inclusive([' ', '\n']).collect();
    for index in (0..words.len()).step_by(7) {
        let other = [words[index * 31 % words.len()], ""][index % 2];
        let damaged = [&words[..index].concat(), other, &words[index + 1..].concat()].concat();
        let report = Explorer::new(Input::new(&damaged)).run(&Settings::default());
        assert!(report.steps > 0 || !report.diagnostics.is_empty(), "{damaged}");
    }
}
