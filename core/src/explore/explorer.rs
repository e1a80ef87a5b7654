//! The object that a front end keeps: it holds one input, and answers for one function at a time.

use crate::lit::test::Test;
use crate::progress::Monitor;
use crate::records::*;
use crate::repro::export;
use crate::repro::reduce::{self, Reducer};
use crate::versions::debug_check;
use crate::views::{facts, gpus, graph, loops, variables, wave};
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
        Self::with_monitor(input, Monitor::default())
    }

    /// As [`new`](Self::new), and says from then on how far its work has come.
    #[doc(hidden)]
    pub fn with_monitor(input: Input, monitor: Monitor) -> Self {
        Self(Workspace::with_monitor(input, monitor))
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

    /// Shows only one of the enabled passes of the last run, by its place among them. Unlike a run, it makes no report.
    pub fn show_stage(&mut self, stage: usize) {
        if let Some(session) = &mut self.0.session {
            session.show_stage(Some(stage));
        }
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

    /// The waits that differ between two texts, and more of what a comparison leads with. `None` for one text, or if
    /// the function has an error. The frame only gives the indices of the rows that are named.
    pub fn comparison(&self, frame: Frame) -> Option<Comparison> {
        self.0.comparison(frame)
    }

    /// The variables that the shown function has debug values of, each as its name and its declaration: `x, a.cl:12`.
    pub fn variables(&self) -> Vec<String> {
        self.0.view().map(variables::names).unwrap_or_default()
    }

    /// Where one of the [`variables`](Self::variables) is after each pass. The frame only gives the indices of its rows.
    pub fn follow_variable(&self, frame: Frame, name: &str) -> Option<VariableTrail> {
        variables::follow(self.0.view()?, name, frame)
    }

    /// The input as a test for LLVM's own suite, of the last run's GPU and passes. The error is a sentence.
    pub fn lit_test(&self) -> Result<Export, String> {
        export::lit_test(&self.0)
    }

    /// The smallest input that is found to have the same wait, change or audit finding as this line of the shown
    /// function. Its RUN line names the GPU and the passes. The error is a sentence.
    pub fn reduce(&self, line: u32) -> Result<String, String> {
        reduce::at_line(&self.0, line)
    }
}

/// What only mirx's own page asks. Most are documented where they are handed on to.
#[doc(hidden)]
impl Explorer {
    /// Where a row is in a frame. `None` if it is yet to be inserted, or is folded away.
    pub fn index_of(&self, frame: Frame, key: RowKey) -> Option<u32> {
        let view = self.0.view()?;
        view.window.diff.index_of(&view, frame, key)
    }

    /// Opens or closes the use that a row of the kind [`RowKind::Use`] is, in frames with [`Uses::Folded`].
    pub fn set_open(&mut self, heading: RowKey, is_open: bool) {
        if let Some(view) = self.0.view() {
            view.window.diff.set_open(heading, is_open);
        }
    }

    /// Opens the uses that a row is listed under.
    pub fn uncover(&mut self, key: RowKey) {
        if let Some(view) = self.0.view() {
            view.uncover(key);
        }
    }

    /// The uses that were opened since the last run.
    pub fn opened(&self) -> Vec<RowKey> {
        self.0.view().map(|view| view.window.diff.opened()).unwrap_or_default()
    }

    /// As [`row_at_line`](Self::row_at_line), but the line of a use gives that and not its first instruction,
    /// and a CHECK line gives the row that it matched or failed at.
    pub fn use_or_row_at_line(&self, line: u32) -> Option<RowKey> {
        let view = self.0.view()?;
        view.heading_at_line(line).or_else(|| view.row_at_line(line)).or_else(|| self.0.row_checked_at(line))
    }

    /// The first wait that a comparison lists, or else the row of the first step that changes something.
    pub fn first_change(&self) -> Option<RowKey> {
        let view = self.0.view()?;
        let step = || Some(view.window.diff.steps().iter().find(|step| step.change != Change::Same)?.key);
        view.code.comparison().and_then(|comparison| comparison.first_wait()).or_else(step)
    }

    pub fn step(&self, number: u32, context: Option<u32>) -> Option<Step> {
        self.0.view()?.step(number, context)
    }

    pub fn find_row(&self, place: &Place) -> Option<RowKey> {
        self.0.view()?.find_row(place)
    }

    /// The number of the step at a place. The default place is step 0, the input.
    pub fn find_step(&self, place: &Place) -> Option<u32> {
        if *place == Place::default() { Some(0) } else { Some(self.0.view()?.find_step(place)? as u32 + 1) }
    }

    /// Every function after the passes of the last run, as `mirx run` prints it.
    pub fn output(&self) -> String {
        self.0.output()
    }

    pub fn test(&self) -> &Test {
        &self.0.texts.test
    }

    pub fn audit(&self, frame: Frame) -> Audit {
        self.0.audit(self.0.session.as_ref(), frame)
    }

    /// Runs and audits the functions that are left, until `is_late` says to stop. The error is how many are done; ask
    /// again to go on. With `as_written` the input is audited, and otherwise what the passes made of it,
    /// or the second text of a comparison.
    ///
    /// The verdict on a timeline has no function: its passes are not ours, and it is not audited.
    pub fn verdict(&mut self, as_written: bool, is_late: &dyn Fn() -> bool) -> Result<FileVerdict, u32> {
        self.0.verdict(as_written, is_late)
    }

    pub fn describe(&self, key: RowKey) -> Option<String> {
        facts::describe(self.0.machine()?, key)
    }

    pub fn graph(&self) -> Option<Graph> {
        self.0.machine().map(graph::graph)
    }

    pub fn compare_gpus(&self, other: &str) -> Result<GpuComparison, String> {
        gpus::compare_gpus(self.0.machine().ok_or("there is no function to compare")?, other)
    }

    pub fn wave(&self, after: bool, script: &str) -> Option<Wave> {
        Some(wave::wave(self.0.machine()?, after, script))
    }

    pub fn replay(&self, after: bool, row: RowKey) -> Option<String> {
        wave::replay(self.0.machine()?, after, row)
    }

    pub fn loops(&self, latencies: Latencies) -> Option<FunctionLoops> {
        self.0.machine().map(|machine| loops::of_run(&machine.run, &machine.source.ir, latencies))
    }

    pub fn function_with_costliest_loop(&self, latencies: Latencies, is_late: &dyn Fn() -> bool) -> Option<String> {
        loops::costliest_function(&self.0, latencies, is_late)
    }

    pub fn timelines(&self, after: bool, script: &str, latencies: Latencies) -> Vec<Timeline> {
        self.0.machine().map(|machine| wave::timelines(machine, after, script, latencies)).unwrap_or_default()
    }

    pub fn markdown(&mut self, report: &Report, selection: Option<RowKey>, link: Option<&str>) -> Export {
        export::markdown(&mut self.0, report, selection, link)
    }

    pub fn function_only(&self) -> Result<Extract, String> {
        export::function_only(&self.0)
    }

    pub fn reducer(&self, row: RowKey) -> Result<Reducer, String> {
        reduce::reducer(&self.0, row)
    }
}
