//! A log of dumps as a pipeline of LLVM's own passes.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::assembly;
use super::listing::Tracker;
use super::log_values::{Dumped, harms};
use super::rerun::{Rerun, Side, Unexplained, pair_rows};
use super::texts::Texts;
use crate::diff::{Language, Line, opcode};
use crate::explain::backquoted;
use crate::findings::debug_values::remark_in_dump;
use crate::ir::{Diagnostic, InstId};
use crate::pipeline::{self, Options, numbered, unnumbered};
use crate::records::{Pass, RowKey, RowKind};
use crate::syntax::asm::Emitter;
use crate::syntax::dump::{Banner, Body, Dump, History, LineKind, Log, Statement, without_comment};
use crate::syntax::mir;
use crate::target::Subtarget;

pub struct Timeline<'a> {
    history: &'a History,
    steps: Vec<Step<'a>>,
    pub texts: Texts,
    pub passes: Vec<Pass>,
}

struct Step<'a> {
    /// The dumps before and after it.
    bodies: [&'a Body; 2],
    /// Whether a banner says which pass it is.
    is_named: bool,
}

impl<'a> Timeline<'a> {
    pub fn new(history: &'a History) -> Self {
        let mut tracker = Tracker::default();
        let mut timeline = Self { history, steps: Vec::new(), texts: Texts::default(), passes: Vec::new() };
        let mut uses = FxHashMap::default();
        let mut previous: Option<(&Dump, &Body)> = None;
        for dump in &history.dumps {
            let Some((earlier, old)) = previous else {
                if let Some(body) = &dump.body {
                    timeline.texts.versions.push(tracker.follow(rows(body)).0);
                    previous = Some((dump, body));
                }
                continue;
            };
            let new = dump.body.as_ref().unwrap_or(old);
            previous = Some((dump, new));
            let changed = !is_same(old, new);
            let Some((name, title)) = pass_between(earlier.banner.as_ref(), dump.banner.as_ref(), changed) else {
                continue;
            };
            let count: &mut usize = uses.entry(name.clone()).or_default();
            *count += 1;
            let id = numbered(&name, *count);
            timeline.passes.push(Pass { id, title, enabled: true, changed, ..Pass::default() });
            let is_named = dump.banner.as_ref().is_some_and(|it| !it.is_before)
                || earlier.banner.as_ref().is_some_and(|it| it.is_before);
            timeline.steps.push(Step { bodies: [old, new], is_named });
            if changed {
                let (listing, edits) = tracker.follow(rows(new));
                timeline.texts.push(listing, Some(edits));
            } else {
                timeline.texts.push(Rc::clone(tracker.last()), None);
            }
            if new.is_machine_code && !old.is_machine_code {
                timeline.texts.first_machine_version = timeline.passes.len();
            }
        }
        timeline
    }

    pub fn can_show_assembly(&self) -> bool {
        self.texts.subtarget.is_some() && self.history.bodies().any(is_allocated)
    }

    /// Prints each dump that is allocated as assembly.
    pub fn show_assembly(&mut self, log: &Log) {
        let bodies = self.steps.iter().take(1).map(|step| step.bodies[0]);
        for (version, body) in bodies.chain(self.steps.iter().map(|step| step.bodies[1])).enumerate() {
            let lines = match self.texts.assembly.last() {
                Some(last) if self.texts.edits[version - 1].is_none() && !last.is_empty() => Rc::clone(last),
                _ => Rc::new(self.assembly_of(log, version, body).unwrap_or_default()),
            };
            self.texts.assembly.push(lines);
        }
    }

    fn assembly_of(&self, log: &Log, version: usize, body: &Body) -> Option<FxHashMap<RowKey, Line>> {
        let (Some(subtarget), true) = (&self.texts.subtarget, is_allocated(body)) else { return None };
        let mut source = log.read(&[(self.history, body)]);
        let mut function = source.functions.pop()?;
        mir::bind(&mut function, subtarget, &mut Vec::new());
        let emitter = Emitter { function: &function, subtarget, ir: &source.ir };
        let line = |(key, own): (RowKey, RowKey)| {
            let mut line = self.texts.given_line(version, key)?;
            match own.heading() {
                Some((block, _)) => {
                    line.text = emitter.label(function.block_with_key(block)?, true);
                    line.language = Language::Assembly;
                }
                None => assembly::rewrite(&mut line, &emitter, &function[InstId(own.0)]),
            }
            Some((key, line))
        };
        pair_rows(&self.texts.versions[version], &function)?.into_iter().map(line).collect()
    }

    /// Finds reasons for each pass that changed something, or else why there are none.
    pub fn rerun(&mut self, log: &Log, options: &Options) {
        for (stage, pass) in self.passes.iter_mut().enumerate().filter(|(_, pass)| pass.changed) {
            let Step { bodies, is_named } = self.steps[stage];
            let side = |at: usize| Side {
                source: log.read(&[(self.history, bodies[at])]),
                listing: &self.texts.versions[stage + at],
            };
            let rerun = match pipeline::Pass::in_log(unnumbered(&pass.id)) {
                _ if !is_named => Err(Unexplained::Unnamed),
                None => Err(Unexplained::NotOurs),
                Some(_) if self.texts.subtarget.is_none() => Err(Unexplained::NoGpu),
                Some(ours) => Rerun::new(ours, options, side(0), side(1)).map(Box::new),
            };
            pass.has_reasons = rerun.is_ok();
            pass.why_no_reasons = rerun.as_ref().err().map(|why| backquoted(&why.words()));
            self.texts.reruns[stage] = Some(rerun);
        }
    }

    /// Finds the debug values that the passes harmed, and returns the warnings.
    pub fn check_debug_values(&mut self, log: &Log, subtarget: &Subtarget) -> Vec<Diagnostic> {
        let mut latest = None;
        for (stage, pass) in self.passes.iter().enumerate().filter(|(_, pass)| pass.changed) {
            let bodies = self.steps[stage].bodies;
            let read =
                |at: usize| Dumped::new(log.read(&[(self.history, bodies[at])]), &self.texts.versions[stage + at]);
            if !bodies.into_iter().all(has_debug_values) {
                latest = None;
                continue;
            }
            let before = latest.take().or_else(|| read(0));
            latest = read(1);
            if let (Some(before), Some(after)) = (&before, &latest) {
                self.texts.harmed.extend(harms(stage, &pass.id, [before, after], subtarget));
            }
        }
        self.texts.harmed.iter().map(|harmed| harmed.diagnostic.clone()).collect()
    }
}

pub fn has_debug_values(body: &Body) -> bool {
    body.is_machine_code && body.text.contains("DBG_VALUE")
}

/// Whether the header of a dump says that no virtual register is left.
fn is_allocated(body: &Body) -> bool {
    body.text.lines().next().is_some_and(|header| header.contains("NoVRegs"))
}

/// The name and title of what ran between two dumps. `None` if nothing is known to have.
pub(super) fn pass_between(
    earlier: Option<&Banner>,
    later: Option<&Banner>,
    changed: bool,
) -> Option<(String, String)> {
    let name = |banner: &Banner| banner.name.clone().unwrap_or_else(|| banner.title.clone());
    match (earlier, later) {
        (_, Some(pass)) if !pass.is_before => Some((name(pass), pass.title.clone())),
        (Some(pass), _) if pass.is_before => {
            Some((name(pass), format!("{}, and any pass before the next dump", pass.title)))
        }
        (_, Some(next)) if changed => {
            Some((format!("before {}", name(next)), "Passes that the log does not dump".to_owned()))
        }
        (_, Some(_)) => None,
        (_, None) => Some(("dump".to_owned(), "The next dump, whose pass is not named".to_owned())),
    }
}

pub(super) fn is_same(old: &Body, new: &Body) -> bool {
    let code = |body| Body::statements(body).filter(|it| it.kind != LineKind::Preamble).map(|it| it.line.text);
    old.text == new.text || code(old).eq(code(new))
}

pub(super) fn rows(body: &Body) -> Vec<(RowKind, Line)> {
    let language = if body.is_machine_code { Language::Mir } else { Language::LlvmIr };
    let row = |Statement { kind, line, in_bundle }| {
        let is_debug =
            || opcode(line.text, language).is_some_and(|name| name.starts_with("DBG_") || name.starts_with("#dbg_"));
        let (kind, text) = match kind {
            LineKind::Preamble => return None,
            LineKind::Label => (RowKind::Label, without_comment(line.text).trim_end_matches(" {")),
            LineKind::Successors | LineKind::LiveIns => (RowKind::Detail, without_comment(line.text)),
            LineKind::Instruction if is_debug() => (RowKind::Debug, line.text),
            LineKind::Instruction => (RowKind::Instruction, line.text.trim_end_matches(" {")),
        };
        let indent = u8::from(kind != RowKind::Label) + u8::from(in_bundle);
        let remark = (kind == RowKind::Debug).then(|| remark_in_dump(text)).flatten().map(Into::into);
        Some((kind, Line { indent, remark, line: Some(line.number), ..Line::new(text, language) }))
    };
    body.statements().filter_map(row).collect()
}
