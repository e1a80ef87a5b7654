//! Runs the passes again without the debug instructions, and compares the code. It should never differ.

use super::machine::Machine;
use super::window::View;
use crate::diff::common_subsequence;
use crate::explain::{Doc, code, counted, inst_text, listed, text};
use crate::ir::{BlockKey, Function, Inst, InstId};
use crate::pipeline::{Run, run_function};
use crate::records::{DebugCheck, Frame, Text};
use crate::syntax::mir::Printer;

/// More differing lines than this are only counted.
const MAX_LINES: usize = 200;

/// The frame only gives the indices of the rows that are named.
pub fn check(view: View, machine: &Machine, frame: Frame) -> DebugCheck {
    let mut doc = Doc::default();
    let comparison = Comparison::of(machine);
    let differs_from = comparison.as_ref().and_then(Comparison::first_differing_pass);
    match &comparison {
        _ if machine.run.stages.is_empty() => doc.headline(text!["No pass ran, so there is nothing to compare."]),
        None => doc.headline(text!["The function has no debug instructions for ", passes(&machine.run), " to see."]),
        Some(comparison) => verdict(&mut doc, comparison, differs_from),
    }
    doc.resolve(&|key| view.reference(frame, key));
    DebugCheck { differs_from: differs_from.map(str::to_owned), section: doc.section }
}

/// The name of the first pass that makes other code without the debug instructions, if the results differ.
pub fn first_differing_pass(machine: &Machine) -> Option<&'static str> {
    Comparison::of(machine)?.first_differing_pass()
}

/// The same passes, run on a function with and without its debug instructions.
struct Comparison<'a> {
    with: &'a Run,
    without: Run,
    debug_instructions: usize,
}

impl<'a> Comparison<'a> {
    /// `None` if there is no debug instruction.
    fn of(machine: &'a Machine) -> Option<Self> {
        let with = &machine.run;
        let debug_instructions = with.input.all_insts().filter(|&id| with.input[id].is_debug()).count();
        if debug_instructions == 0 {
            return None;
        }
        let without = run_function(&machine.source, &with.input.without_debug(), &machine.options).ok()?;
        Some(Self { with, without, debug_instructions })
    }

    fn differences(&self, version: usize) -> Vec<(BlockKey, Text)> {
        differences([self.with, &self.without], version)
    }

    fn first_differing_pass(&self) -> Option<&'static str> {
        let stages = &self.with.stages;
        if self.differences(stages.len()).is_empty() {
            return None;
        }
        (0..stages.len()).find(|stage| !self.differences(stage + 1).is_empty()).map(|stage| stages[stage].pass.name())
    }
}

fn passes(run: &Run) -> Text {
    listed(run.stages.iter().map(|stage| code(stage.pass.name())))
}

fn verdict(doc: &mut Doc, comparison: &Comparison, pass: Option<&str>) {
    let (debug, ran) = (counted(comparison.debug_instructions, "debug instruction"), passes(comparison.with));
    let Some(pass) = pass else {
        return doc.headline(text!["After ", ran, ", the code is the same without its ", debug, "."]);
    };
    doc.headline(text!["The code differs without its ", debug, ", from ", code(pass), " on."]);
    doc.say(text!["The check ran ", ran, "."]);
    let differences = comparison.differences(comparison.with.stages.len());
    for block in differences[..differences.len().min(MAX_LINES)].chunk_by(|a, b| a.0 == b.0) {
        let (result, key) = (comparison.with.result(), block[0].0);
        let number = result.block_with_key(key).map_or(key.0, |block| result.block_number(block));
        doc.list(format!("In bb.{number}"), block.iter().map(|(_, line)| line.clone()));
    }
    if differences.len() > MAX_LINES {
        doc.say(text![counted(differences.len() - MAX_LINES, "more line"), " differ."]);
    }
}

/// The lines that only one of the runs has in this version.
fn differences(runs: [&Run; 2], version: usize) -> Vec<(BlockKey, Text)> {
    let printers = runs.map(|run| Printer::new(run.before(version), &run.target.subtarget));
    let mut found = Vec::new();
    // A debug instruction can make a pass split a block, so either run may have more.
    let [one, other] = runs.map(|run| run.before(version).block_count() as u32);
    for block in (0..one.max(other)).map(BlockKey) {
        let [with, without] = [0, 1].map(|side| lines(runs[side].before(version), &printers[side], block));
        let texts = [&with, &without].map(|lines| lines.iter().map(|line| line.1.as_str()).collect::<Vec<_>>());
        let common = common_subsequence(&texts[0], &texts[1]);
        let mut next = (0, 0);
        for (left, right) in common.into_iter().chain([(with.len(), without.len())]) {
            found.extend(
                with[next.0..left]
                    .iter()
                    .map(|(id, line)| (block, text!["Only with debug instructions, ", *id, ": ", code(line)])),
            );
            found.extend(without[next.1..right].iter().map(|(_, line)| (block, text!["Only without: ", code(line)])));
            next = (left + 1, right + 1);
        }
    }
    found
}

/// A block's real instructions, without what emits no code: liveness flags and debug locations.
fn lines(function: &Function, printer: &Printer, block: BlockKey) -> Vec<(InstId, String)> {
    let line = |id: InstId| (id, inst_text(printer, &Inst { debug_location: None, ..function[id].without_liveness() }));
    let insts = function.block_with_key(block).into_iter().flat_map(|block| function.insts(block));
    insts.filter(|&id| !function[id].is_debug()).map(line).collect()
}
