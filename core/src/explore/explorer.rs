//! The object that a front end keeps: it holds one input, and answers for one function at a time.

use crate::records::*;
use crate::versions::debug_check;
use crate::workspace::Workspace;

/// One input, and the diff that the last [`run`](Self::run) made of it. It stays on the thread that made it.
///
/// ```
/// use mirx_core::explore::{Change, Explorer, Frame, Input, Settings};
///
/// let mut explorer = Explorer::new(Input::new("bb.0:\n  S_SETPC_B64_return undef $sgpr30_sgpr31"));
/// let report = explorer.run(&Settings::default());
/// assert_eq!(report.counts.inserted, 1);
/// let rows = explorer.rows(Frame::default(), 0, 50).rows;
/// let wait = rows.iter().find(|row| row.change == Change::Inserted).unwrap();
/// assert_eq!(wait.wait.as_deref(), Some("vmcnt(0) expcnt(0) lgkmcnt(0)"));
/// ```
pub struct Explorer(pub(super) Workspace);

impl Explorer {
    /// Reads the input. What is wrong with it is in the report of each run.
    pub fn new(input: Input) -> Self {
        Self(Workspace::new(input))
    }

    /// Runs the passes on one function. The other methods then answer for this run.
    pub fn run(&mut self, settings: &Settings) -> Report {
        self.0.run(settings)
    }

    /// [`run`](Self::run) without what is the same for every function: the list of functions, and the notes and
    /// diagnostics of reading. It is cheap enough to ask of every function.
    pub fn run_briefly(&mut self, settings: &Settings) -> Report {
        self.0.run_briefly(settings)
    }

    /// At most `count` rows of a frame, from index `start` on.
    pub fn rows(&self, frame: Frame, start: u32, count: u32) -> Rows {
        self.0.rows(frame, start, count)
    }

    /// The row that the input has at this line, if it is in the function that is shown.
    pub fn row_at_line(&self, line: u32) -> Option<RowKey> {
        self.0.view()?.row_at_line(line)
    }

    /// Why a row is as it is after all the shown passes. The frame only gives the indices of the rows that it names.
    pub fn explain(&self, frame: Frame, key: RowKey) -> Option<Explanation> {
        self.0.view()?.explanation(frame, key, false)
    }

    /// [`explain`](Self::explain) with only the headlines and arrows, which is cheap enough to ask of every row.
    pub fn explain_briefly(&self, frame: Frame, key: RowKey) -> Option<Explanation> {
        self.0.view()?.explanation(frame, key, true)
    }

    /// Checks that debug instructions do not change the code that the last run made. `None` if it ran no passes of its
    /// own, as for a timeline. The frame only gives the indices of the rows that are named.
    pub fn check_debug(&self, frame: Frame) -> Option<DebugCheck> {
        Some(debug_check::check(self.0.view()?, self.0.machine()?, frame))
    }
}
