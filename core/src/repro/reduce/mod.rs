//! Shrinks a function while a change or an audit finding remains.
//!
//! [`search`] cuts away parts of a [`sketch`] of the function. [`build`] makes each sketch into valid code, on
//! which the passes run, and [`symptom`] says whether the cut may stay. Only the result is written as text.

mod build;
mod search;
mod sketch;
mod symptom;

use std::rc::Rc;

use super::export::{Excerpt, excerpt_of, shown};
use crate::diff::Stall;
use crate::ir::{Function, InstId};
use crate::pipeline::{Options, Run, run_function};
use crate::progress::{Milestone, Monitor, Nth};
use crate::records::{Extract, Place, Progress, RowKey};
use crate::syntax::Source;
use crate::versions::machine::Machine;
use crate::workspace::Workspace;
use build::build;
use search::Search;
use symptom::{Facts, Symptom};

/// A reduction under way. It does nothing between calls of [`step`](Self::step), so to cancel it, drop it.
pub struct Reducer {
    trial: Trial,
    search: Search,
    progress: Progress,
}

/// All that judges a smaller function.
struct Trial {
    source: Rc<Source>,
    /// The function's place in `source`.
    index: usize,
    options: Options,
    excerpt: Excerpt,
    symptom: Symptom,
}

/// Starts to shrink the shown function around a row: one that a pass inserted, removed or rewrote, such as a
/// wait, or one with an audit finding. The error is a sentence.
pub fn reducer(workspace: &Workspace, row: RowKey) -> Result<Reducer, String> {
    let (machine, function) = shown(workspace)?;
    let symptom = machine.inst(machine.run.stages.len(), row).and_then(|(id, _)| Symptom::of(&machine.run, id));
    let symptom = symptom.ok_or(
        "Select a row that a pass inserted, removed or rewrote, such as a wait, or one with an audit finding.",
    )?;
    let instructions = function.all_insts().count() as u32;
    let what = if let Facts::Change { .. } = symptom.facts { "change" } else { "finding" };
    let goal = format!("the {what} at line {}", symptom.line);
    let trial = Trial {
        source: Rc::clone(&machine.source),
        index: machine.index,
        // The milestones of each trial would hide those of the reduction.
        options: Options { monitor: Monitor::default(), ..machine.options.clone() },
        excerpt: excerpt_of(workspace, machine, machine.options.passes()),
        symptom,
    };
    let progress = Progress { goal, instructions, at_start: instructions, trials: 0, is_done: false };
    Ok(Reducer { search: Search::new(function), trial, progress })
}

/// Reduces to the end, around what a pass put before the instruction at a line, or else around that instruction, or
/// else around a wait that is written just before it.
pub fn at_line(workspace: &Workspace, line: u32) -> Result<String, String> {
    let (Machine { run, .. }, _) = shown(workspace)?;
    let result = run.result();
    let inserted = result.all_insts().filter(|id| id.index() >= run.input.id_count() && result[*id].line == line);
    let written = run.input.all_insts().filter(|&id| run.input[id].line == line);
    let above: Vec<InstId> = run.input.all_insts().take_while(|&id| run.input[id].line < line).collect();
    let waits = above.into_iter().rev().take_while(|&id| Stall::of(&run.input[id], &run.target.subtarget).is_some());
    let mut reducer =
        inserted.chain(written).chain(waits).find_map(|id| reducer(workspace, id.into()).ok()).ok_or_else(|| {
            format!("Line {line} has no audit finding, and no pass inserts, removes or rewrites anything there.")
        })?;
    while let &Progress { is_done: false, instructions, at_start, .. } = reducer.step() {
        let left = Nth { number: instructions as usize, count: at_start as usize };
        workspace.texts.monitor.reach(Milestone::Reduction(left));
    }
    Ok(reducer.result()?.text)
}

impl Reducer {
    /// Makes one trial, which costs about as much as a run on what is left of the function.
    pub fn step(&mut self) -> &Progress {
        let Self { trial, search, progress } = self;
        if !progress.is_done {
            progress.is_done = !search.step(trial.original(), |sketch| {
                progress.trials += 1;
                let kept = build(sketch, trial.original()).filter(|function| trial.keeps_symptom(function));
                kept.inspect(|function| progress.instructions = function.id_count() as u32).is_some()
            });
        }
        progress
    }

    /// The smallest input so far. Its RUN line names the GPU and the passes. The error is a sentence, which
    /// may be that no instruction could be removed.
    pub fn result(&self) -> Result<Extract, String> {
        let Trial { source, excerpt, symptom, .. } = &self.trial;
        let Progress { goal, instructions, at_start, is_done, .. } = &self.progress;
        let smallest = build(&self.search.best, self.trial.original());
        let write = |function| excerpt.write(source, function, true, &|run| symptom.find(run).is_some());
        let written = smallest.as_ref().and_then(write);
        let written = written.ok_or_else(|| format!("Once the function is cut out of its file, {goal} is gone."))?;
        if instructions >= at_start {
            let why = if *is_done { format!("{goal} needs every instruction") } else { "it was stopped first".into() };
            return Err(format!("Reduce removed nothing: {why}. The text is unchanged."));
        }
        let line = written.lines.iter().find(|&&(old, _)| old == symptom.line).map(|&(_, new)| new);
        let selection = line
            .zip(smallest.and_then(|function| self.trial.place(&function)))
            .map(|(line, place)| Place { line, ..place });
        Ok(Extract { text: written.text, selection })
    }
}

impl Trial {
    fn original(&self) -> &Function {
        &self.source.functions[self.index]
    }

    fn run(&self, function: &Function) -> Option<Run> {
        run_function(&self.source, function, &self.options).ok()
    }

    fn keeps_symptom(&self, function: &Function) -> bool {
        let shows = |run: &Run| self.symptom.find(run).is_some();
        // Assembly does not state all that is read into it, such as being a kernel, so there the text must be tried.
        match function.assembly {
            Some(_) => self.excerpt.write(&self.source, function, true, &shows).is_some(),
            None => self.run(function).is_some_and(|run| shows(&run)),
        }
    }

    /// The symptom's row, by its line in the input.
    fn place(&self, function: &Function) -> Option<Place> {
        let run = self.run(function)?;
        let id = self.symptom.find(&run)?;
        let Some(stage) = (0..run.stages.len()).rfind(|&stage| id.index() >= run.before(stage).id_count()) else {
            return Some(Place { pass: None, line: self.symptom.line, ..Place::default() });
        };
        let (first_new, after) = (InstId(run.before(stage).id_count() as u32), run.before(stage + 1));
        let siblings =
            after.all_insts().filter(|other| other.0 >= first_new.0 && after[*other].line == self.symptom.line);
        let nth = siblings.take_while(|&other| other != id).count() as u32;
        Some(Place { pass: Some(run.stages[stage].pass.name().into()), line: self.symptom.line, nth, use_depth: 0 })
    }
}
