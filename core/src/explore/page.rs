//! What only mirx's own page and terminal ask of an [`Explorer`]. Most is documented where it is handed on to.

use super::Explorer;
use crate::explain::{Doc, reference};
use crate::lit::test::Test;
use crate::progress::Monitor;
use crate::records::*;
use crate::repro::export;
use crate::repro::reduce::{self, Reducer};
use crate::views::reading::{outline, search, spelling};
use crate::views::{facts, gpus, graph, loops, variables, wave};
use crate::workspace::{Audited, Workspace};

#[doc(hidden)]
impl Explorer {
    /// As [`new`](Self::new), but tells `monitor` how far its work has come.
    pub fn with_monitor(input: Input, monitor: Monitor) -> Self {
        Self(Workspace::with_monitor(input, monitor))
    }

    /// Shows only one of the enabled passes of the last run, by its place among them. Unlike a run, it makes no report.
    pub fn show_stage(&mut self, stage: usize) {
        if let Some(session) = &mut self.0.session {
            session.show_stage(Some(stage));
        }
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
        self.0.audit(self.0.session.as_ref(), frame, Audited::Both)
    }

    /// As [`audit`](Self::audit), but where passes ran it leaves out the input, which often costs more than the result.
    pub fn audit_last(&self, frame: Frame) -> Audit {
        self.0.audit(self.0.session.as_ref(), frame, Audited::Last)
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

    /// The verdict of the last run on a patch, or on the CHECK lines of two versions of a test.
    pub fn review(&self) -> Option<&Review> {
        Some(&self.0.reviewed()?.review)
    }

    /// The CHECK lines of the first text and of the second.
    pub fn check_lines(&self) -> [Vec<CheckLine>; 2] {
        self.0.check_lines()
    }

    /// The function whose output the CHECK line at this line matched, or failed at.
    pub fn function_checked_at(&self, line: u32) -> Option<String> {
        Some(self.0.output_row(line)?.function)
    }

    /// The GPU to compare the last run with, until the user picks one.
    pub fn other_gpu(&self) -> Option<String> {
        Some(gpus::suggested(self.0.machine()?, &self.0.texts.test.script).to_owned())
    }

    /// The row to go to from another, or from the top. Rows that the frame hides count too.
    pub fn seek(&self, frame: Frame, sought: &Sought, from: Option<RowKey>, direction: Direction) -> Option<Found> {
        search::seek(&self.0, frame, sought, from, direction)
    }

    /// Whether the result of a function, by its place in the report, has a match of a search.
    pub fn has_match(&self, function: u32, text: &str) -> bool {
        search::is_in_function(&self.0, function as usize, text)
    }

    pub fn outline(&self) -> Outline {
        self.0.view().map(outline::outline).unwrap_or_default()
    }

    /// Has a frame list a row and its neighbours, if it folds them away. A frame with no folds forgets all such rows.
    pub fn unfold(&mut self, frame: Frame, key: Option<RowKey>) {
        if let Some(view) = self.0.view() {
            view.window.diff.unfold(&view, frame, key);
        }
    }

    /// The furthest column at which the opcode of a matrix instruction ends after a tuple. 0 if there is none.
    pub fn matrix_opcode_end(&self) -> u32 {
        self.0.view().map_or(0, spelling::matrix_opcode_end)
    }

    /// The scenes of a step, counted from 1. The frame only says how rows are listed, for their indices.
    pub fn scenes(&self, number: u32, frame: Frame) -> Option<StepScenes> {
        let view = self.0.view()?;
        let step = view.window.diff.steps().get(number.checked_sub(1)? as usize)?;
        let doc = view.reasons_in(Doc { brief: true, is_played: true, ..Doc::default() }, step.stage(), step.key);
        let mut scenes = doc.into_scenes(step.key, step.change);
        for scene in &mut scenes {
            let frame = Frame { step: Some(scene.kind.played(number)), ..frame };
            scene.for_each_row(&|row| *row = view.reference(frame, row.key).unwrap_or_else(|| reference(row.key)));
        }
        Some(StepScenes { row: step.key, change: step.change, scenes })
    }
}
