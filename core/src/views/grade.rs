//! Judges a student's answer to a lesson's task. `docs/lessons.md` lists the goals.

use rustc_hash::FxHashMap;

use super::wave::timelines;
use crate::audit::Kind;
use crate::findings::Checked;
use crate::ir::{self, InstId};
use crate::records::{Input, Latencies, Mark, Report, Settings, Severity};
use crate::versions::machine::Machine;
use crate::workspace::Workspace;

/// A mark for each line of `goals`. `answer` is run with the GPU and the passes of `start`, whatever it says itself.
pub fn grade(start: &str, answer: &str, goals: &str) -> Vec<Mark> {
    let run = |text: &str, settings: &Settings| {
        let mut workspace = Workspace::new(Input::new(text));
        let report = workspace.run(settings);
        (workspace, report)
    };
    let (start, given) = run(start, &Settings::default());
    let passes = given.passes.into_iter().filter(|pass| pass.enabled && pass.can_toggle).map(|pass| pass.id).collect();
    let settings = Settings { gpu: given.gpu.map(|gpu| gpu.name), passes: Some(passes), ..Settings::default() };
    let (answer, report) = run(answer, &settings);

    let error = report.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    let (Some(start), Some(answer), None) = (start.machine(), answer.machine(), error) else {
        let why = error.map_or("there is no code", |error| &error.message);
        return vec![Mark { is_met: false, words: format!("The text cannot be read: {why}") }];
    };
    let mark = |line: &str| {
        let (goal, words) =
            line.split_once("=>").map_or((line, None), |(goal, words)| (goal.trim(), Some(words.trim())));
        let (name, argument) = goal.split_once(' ').unwrap_or((goal, ""));
        let (asked, fault) = judge(name, argument, &Attempt { machine: start }, &Attempt { machine: answer }, &report);
        let asked = words.map_or(asked, str::to_owned);
        let words = fault
            .as_ref()
            .filter(|fault| !fault.is_empty())
            .map_or_else(|| asked.clone(), |fault| format!("{asked}: {fault}"));
        Mark { is_met: fault.is_none(), words }
    };
    goals.lines().map(str::trim).filter(|line| !line.is_empty()).map(mark).collect()
}

/// What a goal asks, and what is wrong if it is not met. A fault says where to look, but not what to write.
fn judge(goal: &str, argument: &str, start: &Attempt, answer: &Attempt, report: &Report) -> (String, Option<String>) {
    let unless = |is_met: bool| (!is_met).then(String::new);
    let last = answer.machine.run.stages.len();
    let (asked, fault) = match goal {
        "safe" => ("Nothing is touched while it may be in flight", answer.missing_wait()),
        "weakest" => ("No wait is stricter than it needs to be", answer.slack()),
        "same-code" => ("The other instructions are unchanged", unless(start.code() == answer.code())),
        "same-dataflow" => ("The code still computes the same", unless(start.dataflow() == answer.dataflow())),
        "cycles" => {
            let cycles =
                timelines(answer.machine, true, "", Latencies::default()).last().map_or(0, |timeline| timeline.cycles);
            let is_met = argument.parse().is_ok_and(|limit: u64| cycles <= limit);
            return (
                format!("It takes at most {argument} cycles in the model"),
                (!is_met).then(|| format!("it takes {cycles}")),
            );
        }
        "no-warning" => {
            let warning = report.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Warning);
            let line = warning.map(|warning| warning.location.map_or(0, |at| at.line));
            ("There is no warning", line.map(|line| format!("see line {line}")))
        }
        "shows" => return (format!("The result has `{argument}`"), unless(answer.has(last, argument))),
        "lacks" => return (format!("The result has no `{argument}`"), unless(!answer.has(last, argument))),
        "keeps" => return (format!("The text still has `{argument}`"), unless(answer.has(0, argument))),
        _ => return (format!("The lesson has an unknown goal, `{goal}`"), unless(false)),
    };
    (asked.to_owned(), fault)
}

struct Attempt<'a> {
    machine: &'a Machine,
}

impl Attempt<'_> {
    /// The line of the audit's first finding of some kind in the result, or why there is no audit.
    fn finding(&self, is_wanted: impl Fn(&crate::audit::Finding) -> bool) -> Result<Option<u32>, String> {
        let checked = Checked::new(&self.machine.run, self.machine.run.stages.len())?;
        let found = checked.audit.findings.iter().find(|found| is_wanted(found));
        Ok(found.map(|found| checked.function[checked.audit.program[found.step].inst].line))
    }

    fn missing_wait(&self) -> Option<String> {
        let line = self.finding(|found| found.severity() > ir::Severity::Note);
        line.map_or_else(Some, |line| line.map(|line| format!("line {line} may run too early")))
    }

    fn slack(&self) -> Option<String> {
        let line = self.finding(|found| matches!(found.kind, Kind::Slack(_)));
        let fault = line.map_or_else(Some, |line| line.map(|line| format!("the one at line {line} is")));
        self.missing_wait().map(|_| "make it safe first".to_owned()).or(fault)
    }

    /// An instruction's text with its decoded wait, and with single spaces.
    fn text(&self, version: usize, id: InstId) -> String {
        let line = self.machine.line(version, id.into());
        let words = line.iter().flat_map(|line| line.text.split_whitespace().chain(line.wait.as_deref()));
        words.collect::<Vec<_>>().join(" ")
    }

    /// Whether the parts of `A then B` are found in instructions that come in this order.
    fn has(&self, version: usize, pattern: &str) -> bool {
        let mut texts = self.machine.run.before(version).all_insts().map(|id| self.text(version, id));
        pattern.split(" then ").all(|part| texts.any(|text| text.contains(part.trim())))
    }

    /// The input's instructions, but for waits and debug instructions.
    fn working(&self) -> impl Iterator<Item = InstId> {
        let run = &self.machine.run;
        run.input
            .all_insts()
            .filter(|&id| !run.input[id].is_debug() && run.input[id].guaranteed_wait(&run.target.subtarget).is_none())
    }

    fn code(&self) -> Vec<String> {
        self.working().map(|id| self.text(0, id)).collect()
    }

    /// Each instruction with those whose results it reads, in an order that does not depend on theirs.
    /// Memory and control flow count as one more register, which stores and terminators write.
    fn dataflow(&self) -> Vec<(String, Vec<Option<String>>)> {
        let input = &self.machine.run.input;
        let mut writers: FxHashMap<Option<u16>, String> = FxHashMap::default();
        let entry = |id: InstId| {
            let (inst, text) = (&input[id], self.text(0, id));
            let units = |is_def: bool| {
                let regs = inst.regs().filter(move |operand| operand.is_def() == is_def);
                regs.filter_map(|operand| operand.reg.phys()).flat_map(|reg| reg.units()).map(Some)
            };
            let orders = inst.may_store() || inst.has(crate::target::Prop::TERMINATOR);
            let reads = units(false).chain((orders || inst.may_load()).then_some(None));
            let sources = reads.map(|unit| writers.get(&unit).cloned()).collect();
            writers.extend(units(true).chain(orders.then_some(None)).map(|unit| (unit, text.clone())));
            (text, sources)
        };
        let mut entries: Vec<_> = self.working().map(entry).collect();
        entries.sort();
        entries
    }
}
