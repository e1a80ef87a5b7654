//! Explains the stages that lead from LLVM IR to MIR, and follows an instruction and its tags from one to the other.

use super::Selection;
use crate::explain::{Doc, Index, code, counted, listed, manual, reference, text};
use crate::ir::{self, InstId, Metadata};
use crate::llvm_ir::{Facts, Op, Value, ValueId};
use crate::passes::select::{Lack, Purpose, Reason};
use crate::records::{Arrow, ArrowKind, Change, RowKey, Text};
use crate::syntax::llvm_ir::Printer;

/// The most rows that one list names.
const MOST_LISTED: usize = 200;

/// What one of the selection's stages says of a row.
pub fn explain(doc: &mut Doc, selection: &Selection, stage: usize, key: RowKey, change: Change) {
    if stage + 1 == Selection::STAGES {
        return selected(doc, selection, key, change);
    }
    let (after, printer) = (selection.function(stage + 1), selection.printer(stage + 1));
    let Some(id) = selection.value(stage + 1, key) else { return };
    let reason_for = |id: ValueId| selection.reason(stage, id);
    let is_new = id.index() >= selection.function(stage).values.len();
    let made_for = if is_new { after[id].origin } else { None };
    if let Some(reason) = reason_for(id) {
        let (headline, more) = words(reason, selection, &printer, made_for);
        doc.headline(headline);
        if !more.is_empty() {
            doc.say(text![more]);
        }
        if stage == 0 && change == Change::Removed {
            let made = selection.replacements(id).map(|made| (selection.key(made), Text::new()));
            point_at(doc, key, "It is replaced by", made);
        }
    } else if let Some(origin) = made_for
        && let Some(reason) = reason_for(origin)
    {
        let role = match &after[id].op {
            Op::Load(access) if access.ordering.is_none() && reason != Reason::MayBePrivate => {
                "A first guess at the word, for "
            }
            Op::CmpXchg(_) => "Writes the word if it still holds the guess, for ",
            Op::Phi => "The value so far, for ",
            _ => "Part of what replaces ",
        };
        doc.headline(text![role, selection.key(origin), "."]);
        doc.say(words(reason, selection, &printer, None).0);
    } else if change == Change::Rewritten {
        let was = selection.function(stage);
        doc.headline(match was[id].operands == after[id].operands && was[id].blocks == after[id].blocks {
            true if after[id].op == Op::Branch => text!["Marked as uniform: all active lanes take it together."],
            true => text!["Keeps only the promises that an equal instruction makes too."],
            false => text!["Names what now stands for one of its operands."],
        });
    }
}

/// A headline and a paragraph. `origin` is what a new instruction was made for.
fn words(reason: Reason, selection: &Selection, printer: &Printer, origin: Option<ValueId>) -> (Text, &'static str) {
    let (headline, more) = match reason {
        Reason::Equals(Value::Of(id)) if selection.function(Selection::STAGES).arguments.contains(&id) => {
            return (text!["Removed: it equals ", code(printer.value(Value::Of(id))), "."], "");
        }
        Reason::Equals(Value::Of(id)) => return (text!["Removed: it equals ", selection.key(id), "."], ""),
        Reason::Equals(value) => return (text!["Removed: it is always ", code(printer.value(value)), "."], ""),
        Reason::Sunk(block) => {
            return (text!["Sinks to ", selection.label(block), ", as nothing needs it earlier."], "");
        }
        Reason::Steers(block) => return (text!["True for the lanes that go on to ", selection.label(block), "."], ""),
        Reason::Carried => {
            return (text!["Carries a value of ", origin.map(|id| selection.key(id)), " through a new join."], "");
        }
        Reason::Escapes => {
            let more = "Lanes leave a loop in different rounds, and each must keep the value of its own last one.";
            return (text!["Brings ", origin.map(|id| selection.key(id)), " out of its loop or branch."], more);
        }
        Reason::KnownSpace => {
            ("Uses the address that the flat one was cast from.", "A flat access must wait on two counters.")
        }
        Reason::Idempotent => (
            "The atomic changes nothing and releases nothing, so it becomes an atomic load.",
            "With `release` or stronger it would stay: a load cannot release.",
        ),
        Reason::AddsZero => (
            "The atomic changes nothing, but must release, so it adds 0.",
            "At system scope the memory may be across PCIe, which can only add, swap, and compare and swap.",
        ),
        Reason::Widened => (
            "The GPU has no atomic this narrow, so it is done on the whole 32-bit word.",
            "The operand is shifted into place, and filled with bits that leave the other bytes as they are.",
        ),
        Reason::SwapLoop(lack) => (
            match lack {
                Lack::Width => "The GPU has no atomic this narrow, so it becomes a compare-and-swap loop on the word.",
                Lack::Operation => "The GPU has no atomic for this operation, so it becomes a compare-and-swap loop.",
                Lack::Bus => "At system scope a minimum or maximum may have to cross PCIe, so it becomes a loop.",
            },
            "The loop computes the new value from a guess at the old one, and goes round again if the guess was wrong. \
             Every round pays for the ordering's waits and cache operations.",
        ),
        Reason::NarrowSwap => (
            "The GPU has no compare-and-swap this narrow, so it is done on the whole 32-bit word.",
            "The word's other bytes are guessed. If it is they that make the swap fail, it is tried again.",
        ),
        Reason::MayBePrivate => (
            "A flat address may be in scratch memory, where a 64-bit atomic does not work, so it is tested first.",
            "Use a global or LDS pointer, or rule scratch memory out with `!noalias.addrspace`.",
        ),
        Reason::Unused => ("Removed: nothing uses it.", ""),
        Reason::Unreachable => ("Removed: nothing leads to its block.", ""),
        Reason::WritesBack => ("Removed: memory holds that value already.", ""),
        Reason::ConstantBranch => ("The branch can go only one way.", ""),
        Reason::EmptyBlock => ("A block that only branches on is skipped.", ""),
        Reason::OneReturn => ("All lanes return together, from one block.", ""),
        Reason::Cases => ("A `switch` becomes comparisons and two-way branches.", ""),
        Reason::Rerouted => (
            "The branch is reshaped, so that the lanes that it parts meet again in one block.",
            "A wave has one program counter. It runs each side in turn, with the other side's lanes switched off.",
        ),
        Reason::Negated => ("Negated: a region is entered, and a loop is left, when the condition is true.", ""),
        Reason::Uniform => ("All active lanes agree on this branch, so the wave simply jumps.", ""),
        Reason::If => (
            "Lanes may disagree here: those that go round the region are switched off.",
            "The condition depends on an argument, an atomic, a call or a flat load, which differ from lane to lane.",
        ),
        Reason::Else => ("Exchanges the lanes that ran the first side with those that waited.", ""),
        Reason::Break => ("Gathers the lanes that are done with the loop.", ""),
        Reason::Loop => ("Switches off the lanes that are done, and goes round while any is left.", ""),
        Reason::Rejoin => ("The lanes that were switched off for the region before are switched on again.", ""),
    };
    (text![headline], more)
}

/// Why selection made a machine instruction.
fn selected(doc: &mut Doc, selection: &Selection, key: RowKey, change: Change) {
    let Some(&(origin, purpose)) = selection.trace.origins.get(key.0 as usize) else {
        match change {
            Change::Rewritten => doc.headline(text!["The block becomes a block of machine code."]),
            Change::Inserted => doc.headline(text!["Machine code lists a block's successors, and what is live in it."]),
            _ => {}
        }
        return;
    };
    let role = match purpose {
        Purpose::Operation => "Does the work",
        Purpose::Constant => "A constant",
        Purpose::Receive => "Takes a value from its register in the calling convention",
        Purpose::Pass => "Part of the calling convention",
        Purpose::Export => "Hands a value to other blocks",
        Purpose::Split => "Takes part of a wider value",
        Purpose::Join => "Joins 32-bit registers into a wider one",
        Purpose::ToVector => "Moves a scalar to where only a VGPR will do",
        Purpose::LaneMask => "Keeps a boolean as a mask with one bit for each lane",
        Purpose::LdsLimit => "Lets LDS instructions reach all of LDS",
        Purpose::Leftover => "A leftover that llc removes later",
    };
    doc.headline(text![role, origin.map(|id| text![", for ", selection.key(id)]), "."]);
    let ends = origin.map(|id| (reference(selection.key(id)), reference(key)));
    doc.arrows.extend(ends.map(|(from, to)| Arrow { from, to, kind: ArrowKind::Data, label: "its source".into() }));
}

/// Lists rows, and marks each of them.
fn point_at(doc: &mut Doc, from: RowKey, title: &str, rows: impl Iterator<Item = (RowKey, Text)>) {
    let rows: Vec<_> = rows.take(MOST_LISTED).collect();
    let arrow = |&(to, _): &(RowKey, Text)| Arrow {
        from: reference(from),
        to: reference(to),
        kind: ArrowKind::Data,
        label: "made from it".into(),
    };
    doc.arrows.extend(rows.iter().map(arrow));
    doc.list(title, rows.into_iter().map(|(key, note)| text![key, note]));
}

/// The tags of an `mmra` node, as `prefix:suffix`.
fn tags(facts: &Facts, node: &Metadata) -> Text {
    let elements = facts.elements(node);
    let is_tag = elements.iter().all(|element| matches!(element, Metadata::Inline(text) if text.starts_with("!\"")));
    let pairs = if is_tag { vec![elements] } else { elements.iter().map(|tag| facts.elements(tag)).collect() };
    let word = |part: &Metadata| facts.node(part).unwrap_or("").trim_matches(['!', '"']).to_owned();
    listed(pairs.iter().map(|pair| code(pair.iter().map(word).collect::<Vec<_>>().join(":"))))
}

/// Leads from an IR instruction to all the machine code of `function` that it costs, and from a tag back to the IR.
/// `costs` are the [`Selection::costs`] of that function.
pub fn trace(doc: &mut Doc, selection: &Selection, function: &ir::Function, costs: &Index, key: RowKey) {
    let (last, facts) = (selection.function(Selection::STAGES), &selection.source.ir);
    if selection.owns(Selection::STAGES, key) {
        let is_gone = |id: &InstId| function.block_of(*id).is_none();
        let made: Vec<_> = costs.of(key.0).map(InstId).collect();
        let count = made.iter().filter(|id| !is_gone(id)).count();
        doc.headline(text!["It costs ", counted(count, "machine instruction"), "."]);
        let tagged = selection.value(Selection::STAGES, key).and_then(|id| last[id].attached("mmra"));
        if let Some((old, new)) = tagged.zip(made.iter().find_map(|&id| function[id].mmra())) {
            let renamed = match new {
                Metadata::Numbered(new) if *new != old => {
                    Some(text![" In MIR that is ", code(format!("mmra !{new}")), "."])
                }
                _ => None,
            };
            doc.say(text![code(format!("!mmra !{old}")), " tags it ", tags(facts, new), ".", renamed]);
        }
        let note = |id: InstId| {
            let tagged = function[id].mmra().map(|node| text![", tagged ", tags(facts, node)]);
            let added = (id.index() >= selection.selected().id_count()).then_some(", added by a pass");
            text![tagged, added, is_gone(&id).then_some(", replaced by a pass")]
        };
        point_at(doc, key, "Made from it", made.iter().map(|&id| (id.into(), note(id))));
    } else if let Some(id) = Some(InstId(key.0)).filter(|id| id.index() < function.id_count())
        && let Some((node, written)) = function[id].mmra().zip(selection.ancestors(function, id).last())
    {
        let number = last[written].attached("mmra").map(|node| code(format!("!mmra !{node}")));
        doc.headline(text!["Tagged ", tags(facts, node), " by ", number, " at line ", last[written].line, "."]);
        doc.say(text!["See ", manual("what tags do", "ir.md#tags"), "."]);
    }
}
