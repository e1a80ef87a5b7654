//! Reads and runs a lesson's text or an answer, and refuses one that is not wholly understood.

use super::fault::Unread;
use crate::analysis::Cfg;
use crate::ir::{Function, InstId};
use crate::records::{Input, Report, Settings};
use crate::target::{PhysReg, Prop};
use crate::versions::machine::Machine;
use crate::workspace::Workspace;

/// Grading compares each pair of instructions, and audits the function again for each wait.
pub const MOST_INSTRUCTIONS: usize = 500;
/// How many characters of a line a message repeats.
const LONGEST_QUOTE: usize = 80;

pub struct Attempt<'a> {
    text: &'a str,
    /// It has a machine.
    workspace: Workspace,
    pub report: Report,
}

impl<'a> Attempt<'a> {
    pub fn start(text: &'a str) -> Result<Self, Unread> {
        Self::run(text, Settings::default())
    }

    /// Runs an answer as this text was run.
    pub fn answer<'b>(&self, text: &'b str) -> Result<Attempt<'b>, Unread> {
        let run_line = self.workspace.texts.test.script.runs.first();
        let passes = self.report.passes.iter().filter(|pass| pass.enabled && pass.can_toggle);
        let settings = Settings {
            flags: Some(run_line.and_then(|run| run.llc_flags()).unwrap_or_default()),
            gpu: self.report.gpu.as_ref().map(|gpu| gpu.name.clone()),
            passes: Some(passes.map(|pass| pass.id.clone()).collect()),
            ..Settings::default()
        };
        let answer = Attempt::run(text, settings)?;
        let (given, written) = (self.machine(), answer.machine());
        // Such as an instruction that this GPU lacks, or words after the end that are passed over.
        let mut remarks = written.source.diagnostics.iter().filter(|said| said.span.line > 0);
        if let Some(new) = remarks.find(|new| given.source.diagnostics.iter().all(|old| old.message != new.message)) {
            return Err(Unread::at(text, new.span.line, new.message.clone()));
        }
        if answer.report.form != self.report.form {
            return Err(Unread::OtherForm);
        }
        let frame = |machine: &Machine| (machine.run.input.is_entry_function(), entry_live_ins(&machine.run.input));
        if given.run.target.subtarget != written.run.target.subtarget || frame(given) != frame(written) {
            return Err(Unread::OtherFrame);
        }
        match (never_runs(&given.run.input), never_runs(&written.run.input)) {
            (None, Some(id)) => Err(Unread::NeverRuns(written.run.input[id].line)),
            _ => Ok(answer),
        }
    }

    fn run(text: &'a str, settings: Settings) -> Result<Self, Unread> {
        let mut workspace = Workspace::new(Input::new(text));
        // As the page runs it, so that the result is what the diff shows.
        let report = workspace.run(&Settings { preview_virtual: true, late_passes: true, ..settings });
        if text.trim().is_empty() {
            return Err(Unread::NoCode);
        }
        if let Some(gap) = report.diagnostics.iter().find(|diagnostic| diagnostic.is_gap) {
            return Err(Unread::at(text, gap.location.map_or(0, |at| at.line), gap.message.clone()));
        }
        if let Some(second) = report.functions.get(1) {
            return Err(Unread::SecondFunction(second.line));
        }
        let input = &workspace.machine().ok_or(Unread::NoCode)?.run.input;
        if let Some(unknown) = input.all_insts().find(|&id| input[id].is_unknown()) {
            return Err(Unread::at(text, input[unknown].line, "LLVM 22 has no such instruction".to_owned()));
        }
        if input.id_count() > MOST_INSTRUCTIONS {
            return Err(Unread::TooLong);
        }
        Ok(Self { text, workspace, report })
    }

    pub fn machine(&self) -> &Machine {
        self.workspace.machine().expect("a text with no function is refused")
    }

    /// The line that an instruction was read from.
    pub fn quote(&self, id: InstId) -> String {
        quote(self.text, self.machine().run.input[id].line)
    }
}

/// A line, for between backquotes.
pub fn quote(text: &str, line: u32) -> String {
    let line = text.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default().trim().replace('`', "'");
    line.char_indices().nth(LONGEST_QUOTE).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// The units of the registers that are live on entry.
fn entry_live_ins(function: &Function) -> Vec<u16> {
    let live_ins = function.blocks().take(1).flat_map(|entry| &function[entry].live_ins);
    let mut units: Vec<_> = live_ins.map(|live_in| live_in.reg).flat_map(PhysReg::units).collect();
    units.sort_unstable();
    units.dedup();
    units
}

/// The first instruction that no path reaches.
fn never_runs(function: &Function) -> Option<InstId> {
    let cfg = Cfg::new(function);
    function.blocks().find_map(|block| match cfg.rank(block) {
        Some(_) => function.insts(block).skip_while(|&id| !function[id].has(Prop::BARRIER | Prop::RETURN)).nth(1),
        None => function.first(block),
    })
}
