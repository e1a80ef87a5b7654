//! Reading the input and running the passes. Every other query is about the last run.

use js_sys::Date;
use mirx_core::explore::{DebugCheck, Explorer, FileVerdict, Frame, Place, Report, RowKey, Rows, Settings};
use serde::{Deserialize, Serialize};

use super::{Reveal, Window};
use crate::{Query, Source, Text};

/// Where the reader is, in terms of one run.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    /// How many steps have been played. `None` is all of them.
    pub step: Option<u32>,
    pub row: Option<RowKey>,
}

/// Where the reader is, in terms of the input, which outlive a run.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub step: Option<Place>,
    pub selection: Option<Place>,
}

impl Cursor {
    pub(super) fn bookmark(self, explorer: &Explorer) -> Bookmark {
        Bookmark {
            step: self.step.map(|number| explorer.step(number, None).map(|step| step.place).unwrap_or_default()),
            selection: self.row.and_then(|row| explorer.explain_briefly(Frame::default(), row)).map(|why| why.place),
        }
    }
}

/// Where to put the cursor after a run.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    #[default]
    Nowhere,
    /// On the row that had this key in the run before.
    Keep(RowKey),
    Bookmark(Bookmark),
    Line(u32),
    FirstChange,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// `None` if the worker has read it already.
    pub source: Option<Source>,
    pub settings: Settings,
    pub aim: Aim,
    /// Whether the uses that the reader has opened stay open, since the function is the same.
    pub keeps_uses_open: bool,
    /// What the page expects to ask next, but for the row to reveal, which is the cursor's. Answering it at once lets
    /// the diff follow a keystroke one frame sooner.
    pub window: Option<Window>,
}

/// A [`Window`] with its answer.
pub type Foreseen = (Window, (u32, Rows));

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub report: Report,
    pub cursor: Cursor,
    pub foreseen: Option<Foreseen>,
    /// How many columns the diff needs to show the opcode of each matrix instruction after a tuple in full.
    pub matrix_opcode_end: u32,
}

impl Query for Run {
    type Answer = Outcome;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        let bookmark = match &self.aim {
            Aim::Keep(row) => Cursor { step: None, row: Some(*row) }.bookmark(explorer),
            Aim::Bookmark(bookmark) => bookmark.clone(),
            Aim::Nowhere | Aim::Line(_) | Aim::FirstChange => Bookmark::default(),
        };
        let opened = if self.keeps_uses_open { explorer.opened() } else { Vec::new() };
        if let Some(source) = self.source {
            *explorer = crate::worker::explorer(source.into());
        }
        let report = explorer.run(&self.settings);
        opened.into_iter().for_each(|heading| explorer.set_open(heading, true));
        let row = match self.aim {
            Aim::Line(line) => explorer.use_or_row_at_line(line),
            Aim::FirstChange => explorer.first_change(),
            Aim::Nowhere | Aim::Keep(_) | Aim::Bookmark(_) => {
                bookmark.selection.and_then(|place| explorer.find_row(&place))
            }
        };
        let step = bookmark.step.and_then(|place| explorer.find_step(&place)).filter(|&step| step < report.steps);
        let window = self.window.map(|window| Window { reveal: row.map(Reveal::Row), ..window });
        let foreseen = window.map(|window| (window, window.answer(explorer)));
        Outcome { report, cursor: Cursor { step, row }, foreseen, matrix_opcode_end: explorer.matrix_opcode_end() }
    }
}

/// Goes on through the functions for a moment. Until there is a verdict, the answer is how many are done.
#[derive(Serialize, Deserialize)]
pub struct Judge {
    /// Whether to audit the text, rather than what the passes made of it.
    pub as_written: bool,
}

impl Query for Judge {
    type Answer = Result<FileVerdict, u32>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        /// A keystroke may have to wait this long, and for the function that is then under way.
        const SLICE_MS: f64 = 25.0;
        let deadline = Date::now() + SLICE_MS;
        explorer.verdict(self.as_written, &|| Date::now() >= deadline)
    }
}

/// The whole result, as `mirx run` prints it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Output;

impl Query for Output {
    type Answer = Text;

    fn answer(self, explorer: &mut Explorer) -> Text {
        Text(explorer.output().into())
    }
}

/// Runs the passes again without the debug instructions.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckDebug;

impl Query for CheckDebug {
    type Answer = Option<DebugCheck>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.check_debug(Frame::default())
    }
}
