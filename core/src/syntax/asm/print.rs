//! Prints assembly: every line as it was written, but for the waits that a pass has changed.

use std::borrow::Cow;
use std::ops::Range;

use super::waits;
use crate::ir::{BlockId, Function, Inst, InstId};
use crate::sort::Sorted;
use crate::syntax::paste::Line;
use crate::target::{Prop, Role, Subtarget};

/// What a passage of the text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Block(BlockId),
    Inst(InstId),
}

/// A line of the input, or the part of one before or from its instruction.
#[derive(Clone, Debug)]
pub struct Passage {
    text: String,
    anchor: Option<Anchor>,
}

impl Passage {
    /// `anchors` give a position among `lines`, and the byte of that line where they start.
    pub(super) fn cut(lines: &[Line], range: Range<usize>, mut anchors: Vec<(usize, usize, Anchor)>) -> Vec<Self> {
        anchors.order_by_key(|&(line, start, _)| (line, start));
        let mut anchors = anchors.into_iter().peekable();
        let mut passages = Vec::with_capacity(range.len());
        for index in range {
            let (mut text, mut anchor) = (Cow::Borrowed(lines[index].text), None);
            while let Some((_, start, next)) = anchors.next_if(|&(line, ..)| line <= index) {
                if let (Some(Anchor::Block(_)), Anchor::Inst(_)) = (anchor, next) {
                    let (label, code) = lines[index].text.split_at_checked(start).unwrap_or_default();
                    passages.push(Self { text: label.trim_ascii_end().to_owned(), anchor });
                    text = format!("\t{code}").into();
                }
                anchor = Some(next);
            }
            passages.push(Self { text: text.into_owned(), anchor });
        }
        passages
    }
}

/// The immediate of an instruction that holds a wait.
pub(super) fn count_of(inst: &Inst) -> Option<i64> {
    match inst.opcode {
        opcode if waits::is_wait(opcode.hardened()) => inst.operands.iter().find_map(|operand| operand.imm()),
        opcode if opcode.has(Prop::VINTERP) => inst.imm(Role::Waitexp),
        _ => None,
    }
}

/// The instruction as it was written, unless a pass made it or changed its wait.
pub fn spell<'a>(inst: &'a Inst, subtarget: &Subtarget) -> Cow<'a, str> {
    let written = inst.rare.as_ref().and_then(|rare| Some((rare.spelling.as_deref()?, rare.spelled_count)));
    match (written, count_of(inst)) {
        (Some((text, spelled)), count) if spelled == count || spelled.is_none() => text.into(),
        (Some((text, _)), Some(count)) if inst.has(Prop::VINTERP) => {
            let others = text.split(' ').filter(|word| !word.starts_with("wait_exp:"));
            format!("{} wait_exp:{count}", others.collect::<Vec<_>>().join(" ")).into()
        }
        (_, Some(count)) => waits::spell(inst.opcode, count, subtarget).into(),
        (_, None) => {
            let numbers: Vec<_> = inst.operands.iter().filter_map(|operand| Some(operand.imm()?.to_string())).collect();
            format!("{} {}", inst.opcode.name().to_ascii_lowercase(), numbers.join(", ")).trim_end().to_owned().into()
        }
    }
}

/// A block's label. One that has none is shown as llc's comments show it.
pub fn label(function: &Function, block: BlockId) -> String {
    function[block].name.as_ref().map_or_else(|| format!("; %bb.{}:", block.0), |name| format!("{name}:"))
}

/// Writes lines that belong to no function.
pub fn write_verbatim(passages: &[Passage], out: &mut String) {
    out.extend(passages.iter().flat_map(|passage| [passage.text.as_str(), "\n"]));
}

pub fn write_function(function: &Function, passages: &[Passage], subtarget: &Subtarget, out: &mut String) {
    let is_inst = |passage: &&Passage| matches!(passage.anchor, Some(Anchor::Inst(_)));
    let written = passages.iter().filter(is_inst).count();
    let indent = passages
        .iter()
        .find(is_inst)
        .map_or("", |passage| &passage.text[..passage.text.len() - passage.text.trim_ascii_start().len()]);
    // Each added instruction, with the block and the written instruction that it comes before.
    let (mut added, mut waiting) = (Vec::new(), Vec::new());
    for block in function.blocks() {
        for id in function.insts(block).map(Some).chain([None]) {
            match id.filter(|id| id.index() >= written) {
                Some(id) => waiting.push(id),
                None => added.extend(waiting.drain(..).map(|new| (new, block, id))),
            }
        }
    }
    let mut added = added.into_iter().peekable();
    for passage in passages {
        let is_due = |&(_, block, before): &(InstId, BlockId, Option<InstId>)| match passage.anchor {
            Some(Anchor::Block(next)) => block < next,
            Some(Anchor::Inst(own)) => before == Some(own) || Some(block) < function.block_of(own),
            None => false,
        };
        while let Some((id, ..)) = added.next_if(is_due) {
            out.extend([indent, &spell(&function[id], subtarget), "\n"]);
        }
        match passage.anchor {
            Some(Anchor::Inst(id)) if function.block_of(id).is_none() => {}
            Some(Anchor::Inst(id)) if let Cow::Owned(changed) = spell(&function[id], subtarget) => {
                out.extend([indent, &changed, "\n"]);
            }
            _ => out.extend([&passage.text, "\n"]),
        }
    }
    added.for_each(|(id, ..)| out.extend([indent, &spell(&function[id], subtarget), "\n"]));
}
