//! Builds an explanation. Rows are named by id here; their labels, lines and places are filled in afterwards.

use crate::ir::{BlockId, Function, InstId};
use crate::records::{
    Arrow, ArrowKind, Bits, Fate, Inline, Part, Plot, Queue, QueueEntry, RowKey, RowRef, Scene, Section, Severity, Text,
};

/// Running text from any mix of strings, numbers, [`code`], instructions, blocks, options and other text:
/// `text![user, " reads ", code("$vgpr1"), ", which ", load, " writes."]`.
macro_rules! text {
    ($($piece:expr),* $(,)?) => {{
        let mut text = $crate::records::Text::new();
        $($crate::explain::Phrase::append_to($piece, &mut text);)*
        text
    }};
}
pub(crate) use text;

/// What can stand in [`text!`].
pub trait Phrase {
    fn append_to(self, text: &mut Text);
}

impl Phrase for &str {
    fn append_to(self, text: &mut Text) {
        match text.last_mut() {
            Some(Inline::Words(words)) => *words += self,
            _ => text.push(Inline::Words(self.to_owned())),
        }
    }
}

macro_rules! phrase {
    ($($type:ty),* => |$value:ident| $as:expr) => {$(
        impl Phrase for $type {
            fn append_to(self, text: &mut Text) {
                let $value = self;
                $as.append_to(text);
            }
        }
    )*};
}

phrase!(String, &String => |words| words.as_str());
phrase!(u32, u64, usize, i32, i64 => |number| number.to_string());
phrase!(InstId, BlockId, RowKey => |id| Inline::Row(reference(id)));

impl Phrase for Inline {
    fn append_to(self, text: &mut Text) {
        match self {
            Self::Words(words) => words.append_to(text),
            other => text.push(other),
        }
    }
}

impl Phrase for Text {
    fn append_to(self, text: &mut Text) {
        self.into_iter().for_each(|inline| inline.append_to(text));
    }
}

impl<T: Phrase> Phrase for Option<T> {
    fn append_to(self, text: &mut Text) {
        if let Some(phrase) = self {
            phrase.append_to(text);
        }
    }
}

pub fn code(text: impl Into<String>) -> Inline {
    Inline::Code(text.into())
}

/// With nothing to mark code or links.
pub fn plain(text: &[Inline]) -> String {
    text.iter().map(Inline::to_string).collect()
}

/// With code in backquotes, and each row as `` `DS_READ_B32` at line 8 ``.
pub fn backquoted(text: &[Inline]) -> String {
    let piece = |inline: &Inline| match inline {
        Inline::Words(words) | Inline::Manual { words, .. } => words.clone(),
        Inline::Row(RowRef { label, line: Some(line), .. }) => format!("`{label}` at line {line}"),
        Inline::Code(code) | Inline::Row(RowRef { label: code, .. }) => format!("`{code}`"),
    };
    text.iter().map(piece).collect()
}

/// Words that link to a page of the manual, such as `hardware.md#flat`.
pub fn manual(words: &str, page: &str) -> Inline {
    Inline::Manual { words: words.to_owned(), page: page.to_owned() }
}

/// "a", "a and b", "a, b and c".
pub fn listed(items: impl IntoIterator<Item = impl Phrase>) -> Text {
    fn join(items: &mut dyn Iterator<Item = Text>) -> Text {
        let (mut text, mut items) = (Text::new(), items.peekable());
        while let Some(item) = items.next() {
            if !text.is_empty() {
                (if items.peek().is_some() { ", " } else { " and " }).append_to(&mut text);
            }
            item.append_to(&mut text);
        }
        text
    }
    join(&mut items.into_iter().map(|item| text![item]))
}

/// The last item of a list that leaves this many out.
pub fn and_more(left_out: usize) -> Option<Text> {
    (left_out > 0).then(|| text!["and ", left_out, " more"])
}

/// The one copy of the code that collects a list's items.
fn texts(items: &mut dyn Iterator<Item = Text>) -> Vec<Text> {
    items.collect()
}

/// A phrase with a capital and a full stop.
pub fn sentence(phrase: &str) -> String {
    let mut sentence = format!("{phrase}.");
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentence
}

/// "1 load", "2 loads".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn reference(row: impl Into<RowKey>) -> RowRef {
    RowRef { key: row.into(), ..RowRef::default() }
}

impl QueueEntry {
    pub(crate) fn new(inst: Option<InstId>, label: impl Into<String>, fate: Fate) -> Self {
        Self { row: inst.map(reference), label: label.into(), fate }
    }
}

/// One section of an explanation, and its arrows.
#[derive(Default)]
pub struct Doc {
    pub section: Section,
    pub arrows: Vec<Arrow>,
    /// Only the headline will be read, so whatever is costly, such as a plot, can be left out.
    pub brief: bool,
    /// The step is being played, so `scenes` will be read.
    pub is_played: bool,
    pub scenes: Vec<Scene>,
}

impl Doc {
    /// The answer in one line, which is also the caption of the row's step. A later headline becomes a paragraph.
    pub fn headline(&mut self, text: Text) {
        if self.section.headline.is_empty() {
            self.section.headline = text;
        } else {
            self.say(text);
        }
    }

    pub fn say(&mut self, text: Text) {
        self.section.parts.push(Part::Paragraph(text));
    }

    pub fn callout(&mut self, severity: Severity, text: Text) {
        self.section.parts.push(Part::Callout(severity, text));
    }

    /// For a decision that a debug instruction brought about.
    pub(super) fn debug_may_change_code(&mut self) {
        self.callout(Severity::Warning, text!["Without debug instructions, LLVM may generate other code here."]);
    }

    /// Adds nothing if there are no items.
    pub fn list(&mut self, title: impl Into<String>, items: impl IntoIterator<Item = Text>) {
        let items = texts(&mut items.into_iter());
        if !items.is_empty() {
            self.section.parts.push(Part::List { title: title.into(), items });
        }
    }

    pub fn story(&mut self, title: impl Into<String>, events: impl IntoIterator<Item = Text>) {
        self.section.parts.push(Part::Story { title: title.into(), events: texts(&mut events.into_iter()) });
    }

    pub fn path(&mut self, title: impl Into<String>, blocks: impl IntoIterator<Item = BlockId>) {
        let blocks = blocks.into_iter().map(reference).collect();
        self.section.parts.push(Part::Path { title: title.into(), blocks });
    }

    pub fn queue(&mut self, queue: Queue) {
        self.section.parts.push(Part::Queue(queue));
    }

    pub fn bits(&mut self, bits: Bits) {
        self.section.parts.push(Part::Bits(bits));
    }

    pub fn plot(&mut self, plot: Plot) {
        self.section.parts.push(Part::Plot(plot));
    }

    pub fn arrow(&mut self, from: InstId, to: InstId, kind: ArrowKind, label: impl Into<String>) {
        self.arrows.push(Arrow { from: reference(from), to: reference(to), kind, label: label.into() });
    }

    pub fn is_empty(&self) -> bool {
        self.section.headline.is_empty() && self.section.parts.is_empty()
    }

    /// Makes every reference name another row, or none.
    pub fn rekey(&mut self, map: &dyn Fn(RowKey) -> Option<RowKey>) {
        self.resolve(&|key| Some(reference(map(key).unwrap_or(RowKey::NO_ROW))));
    }

    /// Blocks are named by their places in `function`. This gives each the row that it has in every version.
    pub fn identify_blocks(&mut self, function: &Function) {
        let row =
            |place: u32| ((place as usize) < function.block_count()).then(|| function.block_key(BlockId(place)).into());
        self.resolve(&|key| row(key.heading()?.0.0).map(|row: RowKey| reference(row)));
    }

    /// Completes every reference to a row.
    pub fn resolve(&mut self, find: &dyn Fn(RowKey) -> Option<RowRef>) {
        let complete = |row: &mut RowRef| *row = find(row.key).unwrap_or_else(|| reference(row.key));
        let in_text = |text: &mut Text| {
            for inline in text {
                if let Inline::Row(row) = inline {
                    complete(row);
                }
            }
        };
        in_text(&mut self.section.headline);
        for part in &mut self.section.parts {
            match part {
                Part::Paragraph(text) | Part::Callout(_, text) => in_text(text),
                Part::List { items, .. } | Part::Story { events: items, .. } => items.iter_mut().for_each(in_text),
                Part::Path { blocks, .. } => blocks.iter_mut().for_each(complete),
                Part::Queue(queue) => {
                    queue.entries.iter_mut().filter_map(|entry| entry.row.as_mut()).for_each(complete)
                }
                Part::Bits(_) | Part::Plot(_) => {}
            }
        }
        self.arrows.iter_mut().flat_map(|arrow| [&mut arrow.from, &mut arrow.to]).for_each(complete);
        self.scenes.iter_mut().for_each(|scene| scene.for_each_row(&complete));
    }
}
