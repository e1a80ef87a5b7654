//! The reader has shortcuts for llc's own spacing. Other spacing gives the same result.

use mirx_core::explore::LlcCommand;
use proptest::prelude::*;

const REGISTERS: &str = "\\$(vgpr[0-9]{1,4}|sgpr[0-3]_sgpr[0-3]|agpr1_[av]gpr2|vgpr1_(lo|hi)16|vgpr0_vgpr1_lo16|\
                         ttmp0_vi|sgpr_null|exec|exec_lo|mode|modes|vcc|noreg)(\\.sub0|\\(tied-def 0\\)|-||||||||)";

/// The text and the messages.
fn read(body: &str) -> (String, Vec<String>) {
    let output = LlcCommand::parse(&["-run-pass=none"]).unwrap().run(&format!("name: f\nbody: |\n  bb.0:\n{body}"));
    (output.text, output.diagnostics.into_iter().map(|it| it.message).collect())
}

fn list(item: &str) -> impl Strategy<Value = String> + use<> {
    prop::collection::vec(prop::string::string_regex(item).unwrap(), 1..3).prop_map(|items| items.join(", "))
}

fn flagged() -> String {
    format!("((killed|renamable|dead|undef|implicit|implicit-def|internal) ){{0,2}}{REGISTERS}")
}

/// With a comment after each item, which no shortcut takes.
fn respaced(line: &str) -> String {
    format!("{line} /**/").replace(", ", " /**/, ").replace(" = ", " /**/= ").replace(" ::", " /**/::")
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn of_operands(
        defs in list(&flagged()),
        uses in list(&format!("{}|[0-9]{{1,2}}", flagged())),
        memory in "( :: \\(load \\(s32\\)\\))?",
    ) {
        let line = format!("    {defs} = KILL {uses}{memory}");
        prop_assert_eq!(read(&line), read(&respaced(&line)));
    }

    #[test]
    fn of_live_ins(live_ins in list(&format!("{REGISTERS}(:0x(0{{8}}|0{{12}}|F{{8}})[0-9A-Fa-g]{{3,9}})?"))) {
        let line = format!("    liveins: {live_ins}");
        prop_assert_eq!(read(&line), read(&respaced(&line)));
    }
}
