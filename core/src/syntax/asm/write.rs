//! Writes assembly out again: every line as it was written, but for the waits that a pass has changed.

use std::borrow::Cow;
use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::split_name;
use super::jumps::Distance;
use super::passages::{Anchor, Group, Part, Passage};
use super::print::as_written;
use crate::ir::{BlockId, Diagnostic, Distances, Function, InstId, Operand, Span};
use crate::target::{Role, Subtarget};

/// Some of the input's passages, and what has become of them.
pub struct Edited<'a> {
    passages: &'a [Passage],
    /// By the position of the passage that they go before.
    inserted: FxHashMap<usize, Vec<String>>,
    /// `None` removes the passage.
    replaced: FxHashMap<usize, Option<String>>,
}

impl<'a> Edited<'a> {
    pub fn unchanged(passages: &'a [Passage]) -> Self {
        Self { passages, inserted: FxHashMap::default(), replaced: FxHashMap::default() }
    }

    /// Fails if the changes would make a jump miss its target.
    pub fn new(function: &Function, passages: &'a [Passage], subtarget: &Subtarget) -> Result<Self, Diagnostic> {
        let is_inst = |passage: &&Passage| matches!(passage.anchor, Some(Anchor::Inst { .. }));
        let written = passages.iter().filter(is_inst).count();
        let first = passages.iter().find(is_inst).map_or("", |passage| &passage.text);
        let indent = &first[..first.len() - first.trim_ascii_start().len()];
        let line = |text: &str| format!("{indent}{text}");

        let mut edited = Self::unchanged(passages);
        let mut added = additions(function, written).into_iter().peekable();
        let counts = LazyCell::new(|| Counts::new(function));
        // What ends a block goes straight after its last instruction, since the labels further on belong to the next.
        let mut after_last = 0;
        for (position, passage) in passages.iter().enumerate() {
            let (block, own) = match passage.anchor {
                Some(Anchor::Block(block)) => (Some(block), None),
                Some(Anchor::Inst { id, .. }) => (function.block_of(id), Some(id)),
                None => continue,
            };
            while let Some(new) = added.next_if(|new| Some(new.block) < block || (own.is_some() && new.before == own)) {
                let at = if new.before.is_some() { position } else { after_last };
                edited.inserted.entry(at).or_default().push(line(&as_written(&function[new.id], subtarget)));
            }
            after_last = position + 1;
            let Some(Anchor::Inst { id, distance }) = passage.anchor else { continue };
            if block.is_none() {
                edited.replaced.insert(position, None);
                continue;
            }
            let text = as_written(&function[id], subtarget);
            if let Some(words) = distance.and_then(|written| counts.new_words(function, id, written)) {
                edited.replaced.insert(position, Some(line(&format!("{} {words}", split_name(&text).0))));
            } else if let Cow::Owned(changed) = text {
                edited.replaced.insert(position, Some(line(&changed)));
            }
        }
        for new in added {
            edited.inserted.entry(after_last).or_default().push(line(&as_written(&function[new.id], subtarget)));
        }
        let moves_code = !edited.inserted.is_empty() || edited.replaced.values().any(Option::is_none);
        if moves_code && function.assembly.is_some_and(|assembly| assembly.distances == Distances::Unknown) {
            let message = "this function is left as it is: it jumps by numbers that were not followed, and new waits \
                           would move their targets; give those labels";
            return Err(Diagnostic::error(Span::line(function.line), message));
        }
        Ok(edited)
    }

    /// The groups whose lines cannot show the changes.
    fn changed_groups(&self) -> impl Iterator<Item = Group> {
        let group_at = |position: usize, is_insertion: bool| match self.passages.get(position)?.part {
            Part::Statement { group, is_first } if !(is_first && is_insertion) => Some(group),
            _ => None,
        };
        let around_insertions = self.inserted.keys().filter_map(move |&position| group_at(position, true));
        around_insertions.chain(self.replaced.keys().filter_map(move |&position| group_at(position, false)))
    }

    /// The lines of an expanded group stay as comments.
    fn write(&self, is_expanded: &dyn Fn(Group) -> bool, out: &mut String) {
        let insert = |position: usize, out: &mut String| {
            out.extend(self.inserted.get(&position).into_iter().flatten().flat_map(|text| [text, "\n"]));
        };
        for (position, passage) in self.passages.iter().enumerate() {
            match passage.part {
                Part::Statement { group, .. } if !is_expanded(group) => {}
                Part::Lines(group) => {
                    insert(position, out);
                    if !is_expanded(group) {
                        self.first_statements(position, group).for_each(|position| insert(position, out));
                        out.extend([&passage.text, "\n"]);
                    } else if !group.is_lossless {
                        out.extend(passage.text.split('\n').flat_map(|line| ["; ", line, "\n"]));
                    }
                }
                Part::Plain | Part::Statement { .. } => {
                    insert(position, out);
                    let text = self.replaced.get(&position).map_or(Some(&passage.text), Option::as_ref);
                    out.extend(text.into_iter().flat_map(|text| [text, "\n"]));
                }
            }
        }
        insert(self.passages.len(), out);
    }

    /// The positions of those statements of a group before which only assignments come.
    fn first_statements(&self, lines: usize, group: Group) -> impl Iterator<Item = usize> {
        (lines + 1..self.passages.len())
            .take_while(move |&at| self.passages[at].part == Part::Statement { group, is_first: true })
    }
}

/// An instruction that a pass added.
struct Addition {
    id: InstId,
    block: BlockId,
    /// The written instruction that it comes before, unless it ends its block.
    before: Option<InstId>,
}

fn additions(function: &Function, written: usize) -> Vec<Addition> {
    let (mut added, mut waiting) = (Vec::new(), Vec::new());
    for block in function.blocks() {
        for before in function.insts(block).map(Some).chain([None]) {
            match before.filter(|id| id.index() >= written) {
                Some(id) => waiting.push(id),
                None => added.extend(waiting.drain(..).map(|id| Addition { id, block, before })),
            }
        }
    }
    added
}

/// How many instructions come before each instruction and each block, as the function is now.
struct Counts {
    before_inst: FxHashMap<InstId, i64>,
    before_block: Vec<i64>,
}

impl Counts {
    fn new(function: &Function) -> Self {
        let mut counts = Self { before_inst: FxHashMap::default(), before_block: Vec::new() };
        for block in function.blocks() {
            let start = counts.before_inst.len() as i64;
            counts.before_block.push(start);
            counts.before_inst.extend(function.insts(block).zip(start..));
        }
        counts
    }

    /// The branch's distance in words, if it has changed. Passes add and remove only waits, each of which is one word.
    fn new_words(&self, function: &Function, branch: InstId, written: Distance) -> Option<i64> {
        let Operand::Block(target) = function[branch].operand(Role::Simm16)? else { return None };
        let change = self.before_block[target.index()] - self.before_inst[&branch] - i64::from(written.instructions);
        (change != 0).then_some(i64::from(written.words) + change)
    }
}

/// Writes a whole file. A use of a macro is written expanded where a change falls inside it.
pub fn write_file(pieces: &[Edited]) -> String {
    let mut out = String::new();
    let changed: Vec<Group> = pieces.iter().flat_map(Edited::changed_groups).collect();
    let expands_all = changed.iter().any(|group| group.is_entangled);
    let changed: FxHashSet<u32> = changed.iter().map(|group| group.id).collect();
    for piece in pieces {
        piece.write(&|group| changed.contains(&group.id) || (expands_all && group.is_macro_language), &mut out);
    }
    out
}
