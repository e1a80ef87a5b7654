//! Follows a debug instruction through the passes: its variable, what it follows, what it describes, and any harm.

use std::cell::OnceCell;
use std::ops::Range;

use crate::audit::debug::{self, DebugValue, DebugValues, Harm, Location, Source as Origin, Variable, Version};
use crate::explain::{Doc, backquoted, code, listed, register_name, text};
use crate::ir::{Diagnostic, Function, InstId, Reg, Span};
use crate::llvm_ir::Facts;
use crate::pipeline::Run;
use crate::records::{ArrowKind, Severity, Text};
use crate::syntax::Source;
use crate::syntax::dump::without_comment;
use crate::syntax::mir::{Printer, Survey};
use crate::target::{SubReg, Subtarget, op};

/// A few words to set beside a debug instruction: `x, kernel.cl:12`.
pub fn remark(source: &Source, function: &Function, id: InstId) -> Option<String> {
    Variable::of(&source.ir, &function[id]).map(label)
}

/// The same for a line of a dump, whose comment has the file and the line: `; kernel.cl:0 line no:12`.
pub fn remark_in_dump(text: &str) -> Option<String> {
    let name = text.split_once("!\"")?.1.split('"').next()?.to_owned();
    let comment = &text[without_comment(text).len()..];
    let line = comment.split_once("line no:").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
    let file = comment.trim_start_matches([';', ' ']).split_once(':').map(|(file, _)| file.to_owned());
    Some(label(Variable { name, file: file.filter(|file| file != "line no"), line, assigned_at: None }))
}

fn label(variable: Variable) -> String {
    declaration(&variable).map_or(variable.name.clone(), |place| format!("{}, {place}", variable.name))
}

fn declaration(variable: &Variable) -> Option<String> {
    let file = variable.file.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
    variable.line.map(|line| file.map_or(format!("source line {line}"), |file| format!("{file}:{line}")))
}

/// The debug values of one run, found when they are first asked for.
pub struct Trail {
    versions: Vec<OnceCell<DebugValues>>,
    stages: Vec<OnceCell<Vec<(InstId, Harm)>>>,
}

impl Trail {
    pub fn new(run: &Run) -> Self {
        let count = run.stages.len();
        Self { versions: (0..=count).map(|_| OnceCell::new()).collect(), stages: vec![OnceCell::new(); count] }
    }

    fn version<'a>(&'a self, run: &'a Run, version: usize) -> Version<'a> {
        let function = run.before(version);
        Version { function, values: self.versions[version].get_or_init(|| DebugValues::new(function)) }
    }

    fn harms(&self, source: &Source, run: &Run, stage: usize) -> &[(InstId, Harm)] {
        self.stages[stage]
            .get_or_init(|| debug::harms(self.version(run, stage), self.version(run, stage + 1), &source.ir))
    }

    /// The debug values that the passes harmed.
    pub fn diagnostics(&self, source: &Source, run: &Run) -> Vec<Diagnostic> {
        let of_stage = |stage: usize| {
            let function = run.before(stage + 1);
            self.harms(source, run, stage).iter().map(move |&(id, harm)| {
                let words = harmed_in(source, run, stage, id, harm, &|other| text!["line ", function[other].line]);
                Diagnostic::warning(Span::line(function[id].line), backquoted(&words))
            })
        };
        (0..run.stages.len()).filter(|&stage| !run.stages[stage].is_idle).flat_map(of_stage).collect()
    }

    /// What the shown stages did to a debug instruction.
    pub fn explain(&self, doc: &mut Doc, source: &Source, run: &Run, stages: Range<usize>, id: InstId) {
        let [before, after] = [stages.start, stages.end].map(|version| self.version(run, version).values.get(id));
        let inst = &run.before(stages.end)[id];
        let kind = if inst.opcode == op::DBG_LABEL { "The label " } else { "A value of " };
        doc.headline(match Variable::of(&source.ir, inst) {
            Some(variable) => text![
                kind,
                code(&variable.name),
                declaration(&variable).map(|place| text![", declared at ", place]),
                variable
                    .assigned_at
                    .filter(|&line| Some(line) != variable.line)
                    .map(|line| text![", as of source line ", line]),
                "."
            ],
            None => text!["A debug instruction. The input does not name its variable."],
        });

        let state = |version: usize, value: Option<&DebugValue>| value.map(|value| standing(run, version, value));
        let (old, new) = (state(stages.start, before), state(stages.end, after));
        if old == new {
            doc.say(text!["It ", new, "."]);
        } else {
            let events = [("Before, it ", old), ("Now it ", new)];
            doc.story("Its place", events.into_iter().filter_map(|(when, state)| Some(text![when, state?, "."])));
        }
        for stage in stages.clone() {
            let harms = self.harms(source, run, stage);
            let later = &harms[harms.partition_point(|(other, _)| *other < id)..];
            for &(_, harm) in later.iter().take_while(|(other, _)| *other == id) {
                let words = harmed_in(source, run, stage, id, harm, &|other| text![other]);
                doc.callout(Severity::Warning, text![words, "."]);
            }
        }

        let Some(DebugValue { anchor, locations }) = after else { return };
        if let Some(anchor) = *anchor {
            doc.arrow(anchor, id, ArrowKind::Anchor, "");
        }
        for Location { operand, source } in locations {
            for &def in source.definitions().iter().filter(|&&def| Some(def) != *anchor) {
                let name = register(run.before(stages.end), &run.target.subtarget, operand.reg, operand.sub);
                doc.arrow(def, id, ArrowKind::Data, name);
            }
        }
    }
}

fn register(function: &Function, subtarget: &Subtarget, reg: Reg, sub: Option<SubReg>) -> String {
    // A survey costs a scan of the function, and naming a register needs none.
    let survey = Survey::new(&Function::default());
    register_name(&Printer::with(function, subtarget, &survey), reg, sub)
}

/// "follows X and describes %1, from Y".
fn standing(run: &Run, version: usize, value: &DebugValue) -> Text {
    let location = |Location { operand, source }: &Location| {
        let origin = match source {
            Origin::Incoming => text!["as it enters the block"],
            Origin::Ahead(def) => text!["before ", *def, " defines it"],
            Origin::Nowhere => text!["which has no definition"],
            Origin::Local(_) | Origin::Only(_) => text!["from ", listed(source.definitions().iter().copied())],
        };
        text![code(register(run.before(version), &run.target.subtarget, operand.reg, operand.sub)), " (", origin, ")"]
    };
    let place = value.anchor.map_or(text!["opens its block"], |anchor| text!["follows ", anchor]);
    let described = listed(value.locations.iter().map(location));
    text![place, (!described.is_empty()).then(|| text![" and describes ", described])]
}

/// What a pass made.
#[derive(Clone, Copy)]
pub struct Made<'a> {
    pub function: &'a Function,
    pub ir: &'a Facts,
    pub subtarget: &'a Subtarget,
}

fn harmed_in(source: &Source, run: &Run, stage: usize, id: InstId, harm: Harm, name: &dyn Fn(InstId) -> Text) -> Text {
    let after = Made { function: run.before(stage + 1), ir: &source.ir, subtarget: &run.target.subtarget };
    harmed(run.stages[stage].pass.name(), after, id, harm, name)
}

/// A sentence without its stop. `name` says how to point at another instruction.
pub fn harmed(pass: &str, after: Made, id: InstId, harm: Harm, name: &dyn Fn(InstId) -> Text) -> Text {
    let variable = Variable::of(after.ir, &after.function[id]).map(|variable| text![" of ", code(variable.name)]);
    let reg = |reg| code(register(after.function, after.subtarget, reg, None));
    let what = match harm {
        Harm::NoDefinition(named) => text!["naming ", reg(named), ", which has no definition left"],
        Harm::BeforeDefinition(named, def) => {
            text!["before the definition of ", reg(named), " that it describes, at ", name(def)]
        }
        Harm::OtherDefinition(named, def) => text!["after another definition of ", reg(named), ", at ", name(def)],
        Harm::LostDefinition(named, def) => text!["naming an older value of ", reg(named), " than that of ", name(def)],
        Harm::Swapped(later) => {
            text!["after the variable's next value, at ", name(later), ", so a debugger keeps the older one"]
        }
    };
    text![pass, " leaves this debug value", variable, " ", what]
}
