//! Compares the parser and the printer with llvm-mc on random statements. `cargo xtask instructions` runs this.
//!
//! The two must agree on whether a statement is valid, and on the text and the size of one that is.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::super::{Parser, Tolerance, print_inst};
use super::random::Statements;
use crate::syntax::asm::expression::Symbols;
use crate::target::{Gpu, Os, Subtarget};

/// Each a GPU, and any features after a space.
const TARGETS: [&str; 20] = [
    "gfx600",
    "gfx700",
    "gfx803",
    "gfx810",
    "gfx900",
    "gfx906",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1010",
    "gfx1013",
    "gfx1030",
    "gfx1030 +wavefrontsize64",
    "gfx1100",
    "gfx1151 +wavefrontsize64",
    "gfx1201",
    "gfx1201 +wavefrontsize64,+real-true16",
    "gfx1250",
    "gfx1251 +real-true16",
];

/// The printed text with the size, or why the statement is refused.
type Answer = Result<(String, usize), String>;

/// Each statement takes this many lines of llvm-mc's input: a label, itself, and one that an error may swallow.
const LINES: usize = 3;

/// `None` for a statement on which llvm-mc crashes.
fn assemble(gpu: &str, features: &str, statements: &[String]) -> Vec<Option<Answer>> {
    let input: String = statements.iter().enumerate().map(|(index, text)| format!("at{index}:\n{text}\n\n")).collect();
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple=amdgcn", "-show-encoding", &format!("-mcpu={gpu}"), &format!("-mattr={features}")]);
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("llvm-mc-22 is installed");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    if !matches!(output.status.code(), Some(0 | 1)) {
        let (first, second) = statements.split_at(statements.len() / 2);
        let halves = || [first, second].into_iter().flat_map(|half| assemble(gpu, features, half)).collect();
        return if first.is_empty() { vec![None] } else { halves() };
    }

    let mut answers = vec![Some(Err("no output".to_owned())); statements.len()];
    let mut index = 0;
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some(number) = line.strip_prefix("at").and_then(|rest| rest.strip_suffix(':')) {
            index = number.parse().unwrap();
        } else if let Some((text, bytes)) = line.split_once("; encoding: ") {
            // llvm-mc takes some registers of the wrong class, and says so in a comment.
            let text: String =
                text.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, after)| after)).collect();
            answers[index] =
                Some(Ok((text.split_whitespace().collect::<Vec<_>>().join(" "), bytes.split(',').count())));
        }
    }
    for line in String::from_utf8_lossy(&output.stderr).lines() {
        if let Some((place, message)) = line.strip_prefix("<stdin>:").and_then(|rest| rest.split_once(": error: ")) {
            let number: usize = place.split(':').next().unwrap().parse().unwrap();
            answers[(number - 1) / LINES] = Some(Err(message.to_owned()));
        }
    }
    answers
}

fn own_answer(statement: &str, parser: &Parser, subtarget: &Subtarget) -> Answer {
    let parsed = parser.parse(statement, &Symbols::default()).map_err(|error| error.message)?;
    Ok((print_inst(&parsed.inst, subtarget, &|_| String::new()).unwrap_or_default(), parsed.size.into()))
}

/// The statements on which llvm-mc is at fault, and mirx does not follow it.
fn is_known_fault(statement: &str, theirs: &Answer, own: &Answer) -> bool {
    let statement = statement.to_ascii_lowercase();
    let says =
        |answer: &Answer, words: &str| answer.as_ref().map_or_else(|message| message, |(text, _)| text).contains(words);
    // It encodes its own number for a register such as `scc` as the number of a barrier.
    let takes_register_for_barrier = says(theirs, "barrier") && says(own, "does not fit");
    // In the long encoding of this half it compares the banks of the wrong operands.
    let confuses_banks = statement.contains("dot2acc_f32_bf16") && (says(theirs, "banks") || says(own, "modulo"));
    // It reads some operands by the syntax of another form of the mnemonic.
    let misreads_wrapper = (statement.contains("lit(") || statement.contains("sext("))
        && (says(theirs, "failed parsing operand") || says(theirs, "not a valid operand"));
    let misreads_mirror =
        statement.contains("_mirror") && !statement.contains("vcc") && says(own, " vcc") && theirs.is_err();
    let prints_vcc_between_bars = says(theirs, ", vcc|") || says(theirs, ", vcc_lo|");
    takes_register_for_barrier || confuses_banks || misreads_wrapper || misreads_mirror || prints_vcc_between_bars
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn random_statements_are_read_as_by_llvm_mc() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let count = setting("MIRX_STATEMENTS", 20_000) as usize;
    let mut rng = Rng::with_seed(setting("MIRX_SEED", 1));
    let (mut valid, mut refused, mut faults, mut mismatches) = (0, 0, 0, 0);
    for target in TARGETS {
        let (gpu, features) = target.split_once(' ').unwrap_or((target, ""));
        let subtarget = Subtarget::new(Gpu::named(gpu), Os::Unknown, features).0;
        let mut source = Statements::new(&mut rng, &subtarget);
        let statements: Vec<_> = (0..count.div_ceil(TARGETS.len())).map(|_| source.next()).collect();
        let parser = Parser::new(&subtarget, Tolerance::Exact);
        for (statement, answer) in statements.iter().zip(assemble(gpu, features, &statements)) {
            match (answer, own_answer(statement, &parser, &subtarget)) {
                (None, _) => faults += 1,
                (Some(Err(_)), Err(_)) => refused += 1,
                (Some(theirs), own) if theirs == own => valid += 1,
                (Some(theirs), own) if is_known_fault(statement, &theirs, &own) => faults += 1,
                (Some(theirs), own) => {
                    mismatches += 1;
                    println!("{target}: {statement}\n  llvm-mc: {theirs:?}\n  mirx:    {own:?}");
                }
            }
        }
    }
    println!(
        "{valid} valid, {refused} refused by both, {faults} crashes or known faults of llvm-mc, {mismatches} mismatches"
    );
    assert_eq!(mismatches, 0);
}
