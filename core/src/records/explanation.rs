//! An explanation is a small document. The page and the terminal draw it without knowing any pass.

use serde::{Deserialize, Serialize};

use super::{Place, RowRef, Severity};

/// Why a row is as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The row that is explained.
    pub row: RowRef,
    /// The row's name in a permalink.
    pub place: Place,
    /// One for each pass that has something to say, in order. May be empty.
    pub sections: Vec<Section>,
    /// To draw beside the diff.
    pub arrows: Vec<Arrow>,
    /// For a row that a macro or an include gave, the way from where it is written to the input.
    pub origin: Vec<super::OriginLine>,
}

/// What one pass, or the audit, has to say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// The [`Pass::id`](super::Pass::id) that speaks. `None` for facts about the instruction itself.
    pub pass: Option<String>,
    /// The answer in one line.
    pub headline: Text,
    /// What follows the headline, in order.
    pub parts: Vec<Part>,
}

/// Running text. It is never markup.
pub type Text = Vec<Inline>;

/// A piece of running text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Inline {
    /// Plain words.
    Words(String),
    /// An opcode, a register or the like, to be set as code.
    Code(String),
    /// Shown as its label and line; selects that row.
    Row(RowRef),
    /// Words that link to a page of the manual, such as `hardware.md#flat`.
    Manual {
        /// What is shown.
        words: String,
        /// A file of `docs/`, with its anchor.
        page: String,
    },
}

/// A paragraph, a list or a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Part {
    /// Running text.
    Paragraph(Text),
    /// A paragraph that must stand out.
    Callout(Severity, Text),
    /// Items in no particular order.
    List {
        /// Its heading.
        title: String,
        /// One text for each item.
        items: Vec<Text>,
    },
    /// Events in order, such as the life of a soft wait.
    Story {
        /// Its heading.
        title: String,
        /// One text for each event.
        events: Vec<Text>,
    },
    /// Blocks in the order that control passes through them. A block that comes again closes a loop.
    Path {
        /// Its heading.
        title: String,
        /// The label of each block.
        blocks: Vec<RowRef>,
    },
    /// The operations in flight on a counter.
    Queue(Queue),
    /// The fields of an immediate.
    Bits(Bits),
    /// Quantities along a block.
    Plot(Plot),
}

/// A relation between two rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arrow {
    /// The row at its tail.
    pub from: RowRef,
    /// The row at its head.
    pub to: RowRef,
    /// What it means.
    pub kind: ArrowKind,
    /// What passes along it, such as a register. May be empty.
    pub label: String,
}

/// What an [`Arrow`] says of its two rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ArrowKind {
    /// `from` is an operation in flight, and `to` waits for it.
    Wait,
    /// `to` uses a value that `from` defines.
    Data,
    /// `to` must stay after `from` for another reason.
    Order,
    /// `from` stops a change to `to`.
    Blocker,
    /// `to` is a debug instruction that travels with `from`.
    Anchor,
}

/// The operations in flight on one counter, oldest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Queue {
    /// As assembly spells it: `vmcnt`.
    pub counter: String,
    /// The count that is waited for, if any.
    pub wait: Option<u32>,
    /// Whether they are sure to finish in the order listed.
    pub in_order: bool,
    /// The operations.
    pub entries: Vec<QueueEntry>,
}

/// One operation in flight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct QueueEntry {
    /// `None` for what has no row, such as "12 more" or the caller's operations.
    pub row: Option<RowRef>,
    /// A word or two, such as the register that it writes.
    pub label: String,
    /// What the wait does to it.
    pub fate: Fate,
}

/// What a wait does to an operation in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    /// The wait is there for this one.
    Needed,
    /// It finishes too, though nothing asked for it.
    Drained,
    /// It may stay in flight.
    InFlight,
}

/// An immediate, cut into its bit fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bits {
    /// The whole immediate.
    pub value: u32,
    /// How many bits to draw.
    pub width: u32,
    /// The instruction as assembly spells it.
    pub assembly: String,
    /// From the highest bit down. Bits that no field covers are unused.
    pub fields: Vec<BitField>,
}

/// Adjacent bits with one meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BitField {
    /// Such as `vmcnt`.
    pub name: String,
    /// Its lowest bit.
    pub shift: u32,
    /// How many bits it has.
    pub width: u32,
    /// What it says, such as "1" or "no wait".
    pub meaning: String,
}

/// Quantities along a block, such as register pressure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plot {
    /// What is plotted, such as "VGPRs".
    pub title: String,
    /// One line under it, such as the peak and the occupancy.
    pub caption: String,
    /// Its curves.
    pub series: Vec<Series>,
    /// A level to draw across it, with its name.
    pub limit: Option<(String, u32)>,
}

/// One curve of a [`Plot`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// At most 256. For a longer block, each is the peak of a stretch.
    pub values: Vec<u32>,
    /// Where the explained row is, as an index into `values`.
    pub marker: Option<u32>,
}

/// Prints as plain text.
impl std::fmt::Display for Inline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Words(text) | Self::Code(text) | Self::Manual { words: text, .. } => f.write_str(text),
            Self::Row(row) => row.fmt(f),
        }
    }
}

/// What comes of running the passes with and without a function's debug instructions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DebugCheck {
    /// The [`Pass::id`](super::Pass::id) of the first pass whose code differs. `None` if the results are the same.
    pub differs_from: Option<String>,
    /// The verdict, and the code that differs.
    pub section: Section,
}
