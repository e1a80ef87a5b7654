//! The input's text, cut so that it can be written out again around the waits that a pass has changed.
//!
//! Most lines hold one statement or none, and are written as they are. The others form groups: the use of a macro, a
//! definition, a label with an instruction after it. A group has both its lines and the statements that they give, one
//! to a line. Those take the place of the lines if a change falls among them.

use super::jumps::Distance;
use super::scan::{Item, Role, Scanned};
use crate::ir::{BlockId, InstId};
use crate::syntax::Piece;
use crate::syntax::paste::Line;

/// What a passage of the text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Block(BlockId),
    /// `distance` is that of a branch which names no label.
    Inst {
        id: InstId,
        distance: Option<Distance>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Group {
    /// The position of its first line.
    pub id: u32,
    pub is_macro_language: bool,
    /// Whether other groups would read differently without its lines, so that all must be expanded if it is.
    pub is_entangled: bool,
    /// Whether its statements say all that its lines do, comments too.
    pub is_lossless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Plain,
    Lines(Group),
    /// `is_first` if only assignments come before it, so that what goes before it can go before the group.
    Statement {
        group: Group,
        is_first: bool,
    },
}

/// A line of the input, a run of lines with no statement, the lines of a group, or a statement that those give.
#[derive(Clone, Debug)]
pub struct Passage {
    pub(super) text: String,
    pub(super) part: Part,
    pub(super) anchor: Option<Anchor>,
}

/// The passages of the whole input.
pub(super) struct Passages {
    all: Vec<Passage>,
    /// The position of each item's passage.
    of_item: Vec<usize>,
}

impl Passages {
    /// Takes the items out of `scanned`.
    pub fn new(lines: &[Line], scanned: &mut Scanned) -> Self {
        let items = std::mem::take(&mut scanned.items);
        let count = lines.len().min(2 * items.len()).max(items.len() + 2 * scanned.constructs.len());
        let mut cut = Self { all: Vec::with_capacity(count), of_item: Vec::with_capacity(items.len()) };
        let mut constructs = scanned.constructs.iter().peekable();
        let mut start = 0;
        while start < lines.len() {
            let construct = constructs.next_if(|construct| construct.lines.start <= start);
            let items = &items[cut.of_item.len()..];
            let items = &items[..items.iter().take_while(|item| item.extent.start <= start).count()];
            let ends = items.iter().map(|item| item.extent.end).chain(construct.map(|construct| construct.lines.end));
            let own = &lines[start..ends.fold(start + 1, usize::max)];
            let is_plain = construct.is_none() && own.len() == 1 && items.len() <= 1;
            if is_plain
                && items.is_empty()
                && let Some(run) = cut.last_without_statement()
            {
                run.text.extend(["\n", own[0].text]);
            } else if is_plain {
                cut.of_item.extend(items.iter().map(|_| cut.all.len()));
                cut.push(own[0].text.to_owned(), Part::Plain);
            } else {
                let group = Group {
                    id: start as u32,
                    is_macro_language: construct.is_some(),
                    is_entangled: construct.is_some_and(|construct| construct.leaves_state || scanned.counts_uses),
                    is_lossless: construct.is_none() && own.len() == 1,
                };
                cut.push_group(group, own, items);
            }
            start += own.len();
        }
        cut
    }

    fn last_without_statement(&mut self) -> Option<&mut Passage> {
        let has_statement = self.of_item.last().is_some_and(|&position| position + 1 == self.all.len());
        self.all.last_mut().filter(|last| last.part == Part::Plain && !has_statement)
    }

    fn push(&mut self, text: String, part: Part) {
        self.all.push(Passage { text, part, anchor: None });
    }

    fn push_group(&mut self, group: Group, lines: &[Line], items: &[Item]) {
        let mut text = lines[0].text.to_owned();
        text.extend(lines[1..].iter().flat_map(|line| ["\n", line.text]));
        self.push(text, Part::Lines(group));
        let mut is_first = true;
        for (index, item) in items.iter().enumerate() {
            let text = match item.start {
                Some(start) if group.is_lossless && index + 1 == items.len() => {
                    format!("\t{}", &lines[0].text[start..])
                }
                _ => item.to_string(),
            };
            self.of_item.push(self.all.len());
            self.push(text, Part::Statement { group, is_first });
            is_first &= item.role == Role::Assignment;
        }
    }

    pub fn anchor(&mut self, item: usize, anchor: Anchor) {
        self.all[self.of_item[item]].anchor = Some(anchor);
    }

    /// Where a function starts that has `item` as its first: at the lines of that item's group, unless `earlier`, the
    /// last instruction before it, is in the same group.
    pub fn start_of(&self, item: usize, earlier: usize) -> usize {
        let position = self.of_item[item];
        let Part::Statement { group, .. } = self.all[position].part else { return position };
        let start = self.all[self.of_item[earlier].min(position)..position]
            .iter()
            .position(|passage| passage.part == Part::Lines(group));
        start.map_or(position, |offset| self.of_item[earlier] + offset)
    }

    /// One piece from each of these rising positions on, with the function that it holds.
    pub fn into_pieces(mut self, starts: &[(usize, Option<usize>)]) -> Vec<Piece> {
        // From the end, so that the first keeps the list and needs no copy.
        let piece = |&(start, index): &(usize, Option<usize>)| {
            let passages = if start == 0 { std::mem::take(&mut self.all) } else { self.all.split_off(start) };
            Piece::Assembly { index, passages }
        };
        let mut pieces: Vec<_> = starts.iter().rev().map(piece).collect();
        pieces.reverse();
        pieces
    }
}
