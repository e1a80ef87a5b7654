//! The diff that is shown: some stages of one function, and what can be said of their rows.

mod place_names;
mod renumbered;
mod uses;
mod written;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use rustc_hash::FxHashSet;

use self::place_names::Places;
use super::comparison::Comparison;
use super::listing::immediate;
use super::machine::Machine;
use super::selection::{self, Selection};
use super::texts::Texts;
use crate::diff::{Builder, Diff, Entry, Line, Versions, Written};
use crate::explain::{Doc, bits, code, immediate_of, plain, respell, text};
use crate::records::{Change, Explanation, Frame, RowKey, RowRef, Step};

/// The versions of one function.
pub enum Code {
    /// Made by our own passes.
    Machine(Box<Machine>),
    /// Given as text, with no reasons.
    Texts(Texts),
}

impl Code {
    pub fn entries(&self, version: usize) -> Cow<'_, [Entry]> {
        match self {
            Self::Machine(machine) => match (&machine.selection, machine.own(version)) {
                (Some(selection), Some(own)) => {
                    selection.interleave(machine.run.before(own), machine.entries(own)).into()
                }
                (Some(selection), None) => selection.entries(version).into(),
                (None, _) => machine.entries(version).into(),
            },
            Self::Texts(texts) => texts.versions[version].entries().into(),
        }
    }

    pub fn line(&self, version: usize, key: RowKey) -> Option<Line> {
        match self {
            Self::Machine(machine) => match machine.selection_of(version, key) {
                Some(selection) => selection.line(version, key),
                None => machine.line(machine.own(version)?, key),
            },
            Self::Texts(texts) => texts.line(version, key),
        }
    }

    /// Whether a version is known to be the one before it again.
    pub fn repeats(&self, version: usize) -> bool {
        let Some(stage) = version.checked_sub(1) else { return false };
        match self {
            Self::Machine(machine) => machine.own(stage).is_some_and(|own| machine.run.stages[own].is_idle),
            Self::Texts(texts) => texts.edits[stage].is_none(),
        }
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        if let Self::Texts(texts) = self { texts.comparison.as_deref() } else { None }
    }

    pub fn diff(&self, stages: Range<usize>) -> Diff {
        let mut diff = Builder::new(&self.entries(stages.start));
        for stage in stages {
            match self {
                Self::Machine(machine) => {
                    let edits = machine.own(stage).map(|own| machine.edits(own));
                    let edits = edits.or_else(|| Some(machine.selection.as_ref()?.edits(stage))).unwrap_or_default();
                    // A scheduler's picks are steps even if they move nothing.
                    if self.repeats(stage + 1) && edits.order.is_empty() {
                        diff.push_unchanged();
                    } else {
                        diff.push(&self.entries(stage + 1), &edits);
                    }
                    if stage + 1 == Selection::STAGES && machine.selection.is_some() {
                        diff.forget_passing_rows();
                    }
                }
                Self::Texts(texts) => match &texts.edits[stage] {
                    Some(edits) => diff.push(&self.entries(stage + 1), edits),
                    None => diff.push_unchanged(),
                },
            }
        }
        // Of a hundred passes' temporaries there would be no end, while a soft wait's fate is worth seeing.
        if let Self::Texts(_) = self {
            diff.forget_passing_rows();
        }
        diff.finish()
    }
}

/// Some stages of a [`Code`], as a diff.
pub struct Window {
    pub stages: Range<usize>,
    pub diff: Diff,
    pub places: Places,
    pub matches: RefCell<Matches>,
    /// Only a frame with folds or uses needs these, and finding them takes an audit.
    flagged: OnceCell<FxHashSet<RowKey>>,
}

/// The last search, and the places of the rows that it found.
#[derive(Default)]
pub struct Matches {
    pub text: String,
    pub played: u32,
    pub places: Vec<u32>,
}

impl Window {
    pub fn new(code: &Code, stages: Range<usize>) -> Self {
        let diff = code.diff(stages.clone());
        Self { diff, stages, places: Places::default(), matches: RefCell::default(), flagged: OnceCell::new() }
    }
}

/// A [`Window`] with all that it refers to.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub code: &'a Code,
    /// The id of each stage of `code`.
    pub ids: &'a [String],
    pub window: &'a Window,
}

impl Versions for View<'_> {
    fn line(&self, version: usize, key: RowKey) -> Option<Line> {
        self.code.line(self.absolute(version), key)
    }

    fn pass(&self, stage: usize) -> &str {
        &self.ids[self.absolute(stage)]
    }

    fn is_flagged(&self, key: RowKey) -> bool {
        let rows = || match self.code {
            Code::Machine(machine) => machine.flagged_rows(),
            Code::Texts(texts) => {
                let harmed = texts.harmed.iter().filter(|harmed| self.window.stages.contains(&harmed.stage));
                harmed
                    .map(|harmed| harmed.key)
                    .chain(texts.comparison.iter().flat_map(|it| it.changed_waits()))
                    .collect()
            }
        };
        self.window.flagged.get_or_init(rows).contains(&key)
    }

    fn written(&self, key: RowKey) -> Written<'_> {
        self.where_written(key)
    }
}

impl View<'_> {
    fn absolute(&self, version: usize) -> usize {
        self.window.stages.start + version
    }

    /// The versions that the passes on machine code lead through, whichever are shown. A comparison has none.
    pub fn machine_versions(&self) -> Range<usize> {
        let first = match self.code {
            Code::Machine(machine) if machine.selection.is_none() => 0,
            Code::Texts(texts) if texts.comparison.is_none() => texts.first_machine_version,
            _ => return 0..0,
        };
        first..self.ids.len() + 1
    }

    /// The row's line in the input, as a version has it. Unlike [`Versions::line`], this prints nothing.
    pub fn input_line(&self, version: usize, key: RowKey) -> Option<u32> {
        match self.code {
            Code::Machine(machine) => match machine.selection_of(self.absolute(version), key) {
                Some(selection) => selection.input_line(self.absolute(version), key),
                None => machine.input_line(machine.own(self.absolute(version))?, key),
            },
            Code::Texts(texts) => texts.versions[self.absolute(version)].line(key)?.line,
        }
    }

    pub fn is_noted(&self, key: RowKey) -> bool {
        self.window.stages.clone().any(|stage| match self.code {
            Code::Machine(machine) => machine.own(stage).is_some_and(|own| machine.is_noted(own, key)),
            Code::Texts(texts) => texts.rerun(stage).is_some_and(|rerun| rerun.is_noted(key)),
        })
    }

    pub fn reference(&self, frame: Frame, key: RowKey) -> Option<RowRef> {
        self.window.diff.reference(self, frame, key)
    }

    /// A step, counted from 1. `context` is that of the frame in which its row's index is wanted.
    pub fn step(&self, number: u32, context: Option<u32>) -> Option<Step> {
        let index = number.checked_sub(1)? as usize;
        let event = self.window.diff.steps().get(index)?;
        let frame = Frame::new(Some(number), context);
        let mut doc = self.reasons(event.stage(), event.key, true);
        doc.resolve(&|key| self.reference(frame, key));
        Some(Step {
            number,
            pass: self.pass(event.stage()).to_owned(),
            change: event.change,
            row: self.reference(frame, event.key)?,
            caption: plain(&doc.section.headline),
            place: self.place_of_step(index),
        })
    }

    /// Why a row is as it is after all the shown passes.
    pub fn explanation(&self, frame: Frame, key: RowKey, brief: bool) -> Option<Explanation> {
        if key.group().is_some() {
            return self.explain_heading(frame, key);
        }
        let mut explanation = Explanation {
            row: self.reference(frame, key)?,
            place: self.place_of_row(key)?,
            origin: self.origin_of_row(key),
            ..Explanation::default()
        };
        let reasons = (0..self.window.stages.len()).map(|stage| self.reasons(stage, key, brief));
        let mut details = (!brief).then(|| [self.account_of_wait(key), self.facts(key)]);
        details.iter_mut().flatten().for_each(|doc| self.respell(doc, self.window.stages.end));
        for mut doc in reasons.chain(details.into_iter().flatten()).filter(|doc: &Doc| !doc.is_empty()) {
            if brief {
                doc.section.parts.clear();
            }
            doc.resolve(&|key| self.reference(frame, key));
            explanation.sections.push(doc.section);
            explanation.arrows.append(&mut doc.arrows);
        }
        if !brief && let Some(comparison) = self.code.comparison() {
            let sides = comparison.explain_sides(key, &|key| self.reference(frame, key));
            // They follow what is said of the change, and come before the facts.
            let at = usize::from(explanation.sections.first().is_some_and(|section| section.pass.is_some()));
            for mut doc in sides.into_iter().rev() {
                explanation.sections.insert(at, doc.section);
                explanation.arrows.append(&mut doc.arrows);
            }
        }
        Some(explanation)
    }

    /// What one of the shown stages says of a row. Its references are not yet resolved.
    fn reasons(&self, stage: usize, key: RowKey, brief: bool) -> Doc {
        self.reasons_in(Doc { brief, ..Doc::default() }, stage, key)
    }

    /// The same, in a document that says what is wanted.
    pub fn reasons_in(&self, mut doc: Doc, stage: usize, key: RowKey) -> Doc {
        let event = self.window.diff.history(key).iter().find(|event| event.stage() == stage);
        let change = event.map_or(Change::Same, |event| event.change);
        doc.section.pass = Some(self.pass(stage).to_owned());
        match self.code {
            Code::Machine(machine) => match (machine.own(self.absolute(stage)), &machine.selection) {
                (Some(own), _) => machine.explain(&mut doc, own, key, change),
                (None, Some(selection)) => {
                    selection::words::explain(&mut doc, selection, self.absolute(stage), key, change)
                }
                (None, None) => {}
            },
            Code::Texts(_) if let Some(headline) = self.code.comparison().and_then(|it| it.headline(key)) => {
                doc.headline(headline)
            }
            Code::Texts(texts) if let Some(rerun) = texts.rerun(self.absolute(stage)) => {
                rerun.explain(&mut doc, key, change)
            }
            Code::Texts(texts) if change != Change::Same && !doc.brief => {
                let sides = [stage, stage + 1].map(|version| self.line(version, key).map(|line| line.text));
                if let [Some(old), Some(new)] = sides
                    && old != new
                {
                    doc.say(text!["Before, it was ", code(old), "."]);
                }
                if let Some(Err(why)) = &texts.reruns[self.absolute(stage)] {
                    doc.say(why.words());
                }
            }
            Code::Texts(_) => {}
        }
        if doc.section.headline.is_empty() && change != Change::Same {
            doc.headline(text![key, " is ", change.name(), "."]);
        }
        if let Code::Texts(texts) = self.code {
            texts.explain(&mut doc, self.absolute(stage), key);
        }
        self.respell(&mut doc, self.absolute(stage));
        doc
    }

    /// Puts what is said of a version into the words of assembly, if it is shown as that.
    fn respell(&self, doc: &mut Doc, version: usize) {
        let is_assembly = match self.code {
            Code::Machine(machine) => machine.is_shown_as_assembly(),
            Code::Texts(texts) => texts.assembly.get(version).is_some_and(|lines| !lines.is_empty()),
        };
        if is_assembly {
            respell::doc(doc);
        }
    }

    /// What can be said of a row whichever pass touched it: where a debug value stands, or what a wait's bits mean.
    fn facts(&self, key: RowKey) -> Doc {
        let mut doc = Doc::default();
        let last = self.window.stages.end;
        let wait = match self.code {
            Code::Machine(machine) => machine.own(last).and_then(|own| {
                machine.trace(&mut doc, own, key);
                let ((id, inst), subtarget) = (machine.inst(own, key)?, &machine.run.target.subtarget);
                if inst.is_debug() {
                    let first = machine.own(self.window.stages.start).unwrap_or(0);
                    machine.debug.explain(&mut doc, &machine.source, &machine.run, first..own, id);
                }
                Some((bits(immediate_of(inst)?, subtarget)?, subtarget))
            }),
            Code::Texts(texts) => texts.subtarget.as_ref().and_then(|subtarget| {
                let line = texts.versions[self.window.stages.start..=last].iter().rev().find_map(|it| it.line(key))?;
                Some((bits(immediate(line)?, subtarget)?, subtarget))
            }),
        };
        if let Some((bits, subtarget)) = wait {
            doc.headline(text!["Its immediate on ", subtarget.gpu().name()]);
            doc.bits(bits);
        }
        doc
    }
}
