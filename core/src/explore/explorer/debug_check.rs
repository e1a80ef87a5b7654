//! Runs the passes again without the debug instructions, and compares the code. It should never differ.

use super::Explorer;
use crate::explore::diff::common_subsequence;
use crate::explore::explain::{Doc, code, counted, text};
use crate::explore::inspect::{inst_text, without_debug, without_liveness};
use crate::explore::{DebugCheck, Frame, Text};
use crate::ir::{BlockId, Function, Inst, InstId};
use crate::pipeline::{Run, run_function};
use crate::syntax::mir::Printer;

/// More differing lines than this are only counted.
const MAX_LINES: usize = 200;

impl Explorer {
    /// Checks that debug instructions do not change the code that the last run made. `None` if it ran no passes of its
    /// own, as for a timeline. The frame only gives the indices of the rows that are named.
    pub fn check_debug(&self, frame: Frame) -> Option<DebugCheck> {
        let (view, machine) = (self.view()?, self.machine()?);
        let with = &machine.run;
        let (bare, count) = without_debug(&with.input);
        let mut doc = Doc::default();
        let mut differs_from = None;
        if count == 0 {
            doc.headline(text!["The function has no debug instructions."]);
        } else {
            let without = run_function(&machine.source, &bare, &machine.options).ok()?;
            let differences = |version| differences([with, &without], version);
            let last = differences(with.stages.len());
            let first = (0..with.stages.len()).find(|stage| !last.is_empty() && !differences(stage + 1).is_empty());
            differs_from = first.map(|stage| with.stages[stage].pass.name().to_owned());
            verdict(&mut doc, count, differs_from.as_deref(), last);
        }
        doc.resolve(&|key| view.reference(frame, key));
        Some(DebugCheck { differs_from, section: doc.section })
    }
}

fn verdict(doc: &mut Doc, count: usize, pass: Option<&str>, differences: Vec<(BlockId, Text)>) {
    let debug = counted(count, "debug instruction");
    let Some(pass) = pass else { return doc.headline(text!["The code is the same without its ", debug, "."]) };
    doc.headline(text!["The code differs without its ", debug, ", from ", code(pass), " on."]);
    for block in differences[..differences.len().min(MAX_LINES)].chunk_by(|a, b| a.0 == b.0) {
        doc.list(format!("In bb.{}", block[0].0.0), block.iter().map(|(_, line)| line.clone()));
    }
    if differences.len() > MAX_LINES {
        doc.say(text![counted(differences.len() - MAX_LINES, "more line"), " differ."]);
    }
}

/// The lines that only one of the runs has in this version.
fn differences(runs: [&Run; 2], version: usize) -> Vec<(BlockId, Text)> {
    let printers = runs.map(|run| Printer::new(run.before(version), &run.target.subtarget));
    let mut found = Vec::new();
    for block in runs[0].input.blocks() {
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
fn lines(function: &Function, printer: &Printer, block: BlockId) -> Vec<(InstId, String)> {
    let line = |id: InstId| (id, inst_text(printer, &Inst { debug_location: None, ..without_liveness(&function[id]) }));
    function.insts(block).filter(|&id| !function[id].is_debug()).map(line).collect()
}
