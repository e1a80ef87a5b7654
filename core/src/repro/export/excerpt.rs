//! Writes one function as a file of its own.
//!
//! How much of the IR module and of the YAML fields a function needs is found by trial: each envelope, from the
//! smallest up, is written, read back and run, until one still shows what it should.

use std::borrow::Cow;

use super::assembly::AssemblyFile;
use crate::ir::{Function, InstId};
use crate::passes::select;
use crate::pipeline::{Options, Run, run_function};
use crate::syntax::{self, Piece, Source, mir};
use crate::target::Subtarget;
use crate::upgrade::prune::{self, OwnBody};
use crate::workspace::plan::shell_words;

/// What is needed to write a function of `source`, and to run it again.
pub struct Excerpt {
    pub subtarget: Subtarget,
    /// llc's flags, for the RUN line.
    pub flags: Vec<String>,
    pub options: Options,
    /// The user's choice of GPU overrides an attribute.
    pub is_retargeted: bool,
    /// The input, if it is assembly.
    pub assembly: Option<AssemblyFile>,
}

pub struct Written {
    pub text: String,
    /// For each instruction, its line in the input and its line in `text`.
    pub lines: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Module {
    None,
    Pruned(OwnBody),
    Whole,
}

impl Excerpt {
    /// The smallest text of which `holds` is true. In the run that it is given, instructions have their input lines.
    /// Without `may_drop_fields`, the function keeps its YAML fields, and its IR if it has any.
    pub fn write(
        &self,
        source: &Source,
        function: &Function,
        may_drop_fields: bool,
        holds: &dyn Fn(&Run) -> bool,
    ) -> Option<Written> {
        if let Some(file) = &self.assembly {
            return self.confirm(self.with_assembler_line(&file.reduced(function, &self.subtarget)), function, holds);
        }
        let own = |index: usize| Some(&source.functions[index]).filter(|read| read.name == function.name);
        let fields = &source.pieces.iter().find_map(|piece| match piece {
            Piece::Function { index, fields } => own(*index).map(|_| Cow::from(fields)),
            Piece::Selected { index, subtarget } => Some(select::fields(own(*index)?, subtarget).into()),
            _ => None,
        })?;
        let mut printer = mir::Printer::new(function, &self.subtarget);
        printer.simplify = may_drop_fields;
        printer.states_classes = true;
        let document = |fields: &str| {
            let mut document = String::new();
            printer.document(fields, &mut document);
            document.replace("\n  \n", "\n\n")
        };
        let full = document(&kept_fields(fields, function));
        let least = document(&least_fields(fields, function));
        let needs_fields = ["%stack.", "%fixed-stack.", "%const.", "%jump-table.", "ADJCALLSTACK"];
        let may_use_least = may_drop_fields && !needs_fields.iter().any(|word| least.contains(word));

        let has_ir = source.ir.function(&function.name).is_some();
        for document in may_use_least.then_some(&least).into_iter().chain([&full]) {
            let needs_body = document.contains("%ir")
                || function.blocks().any(|block| function[block].name.is_some())
                || document.contains("\nstack:") && function.stack.iter().any(|object| object.name.is_some());
            let may_shed_ir = !has_ir || may_drop_fields && !needs_body;
            let modules = [
                (Module::None, may_shed_ir && prune::names_in(document).next().is_none()),
                (Module::Pruned(OwnBody::Stub), may_shed_ir),
                (Module::Pruned(OwnBody::Keep), has_ir),
                (Module::Whole, has_ir),
            ];
            for (kind, _) in modules.into_iter().filter(|&(_, applies)| applies) {
                let module = match kind {
                    Module::None => String::new(),
                    Module::Pruned(own_body) => prune::module(&source.ir, function, document, own_body),
                    Module::Whole => source.ir.module().to_owned(),
                };
                let module = if self.is_retargeted { prune::without_target(&module) } else { module };
                let text = format!("# RUN: llc {} %s -o -\n{module}{}", words(&self.flags), self.readable(document));
                if let Some(written) = self.confirm(text, function, holds) {
                    return Some(written);
                }
            }
        }
        None
    }

    /// llc 22 prints an implicit `$vcc_lo` in wave32 code, and `scavengeFI`, yet reads neither.
    pub fn readable(&self, mir: &str) -> String {
        let widen = |operand: &str| match operand.split_once("implicit") {
            Some((before, rest)) => [before, "implicit", &rest.replacen(" $vcc_lo", " $vcc", 1)].concat(),
            None => operand.to_owned(),
        };
        let line = |line: &str| match line.trim_start() {
            code if code.starts_with("scavengeFI:") => String::new(),
            code if self.subtarget.is_wave32() && !code.contains("INLINEASM") => {
                line.split_inclusive(", ").map(widen).collect()
            }
            _ => line.to_owned(),
        };
        mir.split_inclusive('\n').map(line).collect()
    }

    pub fn confirm(&self, text: String, function: &Function, holds: &dyn Fn(&Run) -> bool) -> Option<Written> {
        let source = syntax::read_in(&text, &self.options.environment());
        let [only] = &source.functions[..] else { return None };
        let mut copy = only.clone();
        let ids: Vec<InstId> = copy.all_insts().collect();
        if ids.len() != function.all_insts().count() {
            return None;
        }
        let relabel = |(id, own): (InstId, InstId)| {
            (function[own].line, std::mem::replace(&mut copy[id].line, function[own].line))
        };
        let lines = ids.into_iter().zip(function.all_insts()).map(relabel).collect();
        holds(&run_function(&source, &copy, &self.options).ok()?).then_some(Written { text, lines })
    }

    /// Puts a comment that presets the target before assembly.
    pub fn with_assembler_line(&self, code: &str) -> String {
        let target = self.flags.iter().filter(|flag| flag.starts_with("-mcpu") || flag.starts_with("-mattr")).cloned();
        let is_wide = !self.subtarget.is_wave32() && self.subtarget.gpu().isa().major >= 10;
        let flags: Vec<_> = target.chain(is_wide.then(|| "-mattr=+wavefrontsize64".into())).collect();
        // llvm-mc knows HSA's directives only under its triple.
        let triple = if code.contains("amdhsa") { "amdgcn-amd-amdhsa" } else { "amdgcn" };
        format!("; RUN: llvm-mc -triple={triple} {} %s\n{code}", words(&flags))
    }
}

/// Flags for a RUN line, which lit and then a shell will read.
pub fn words(flags: &[String]) -> String {
    shell_words(flags).replace(char::is_control, " ").replace('%', "%%")
}

/// All but the fields that count instructions, and liveness if the function no longer tracks it.
fn kept_fields(fields: &str, function: &Function) -> String {
    let mut is_kept = true;
    let keep = |line: &&str| {
        if line.starts_with(char::is_alphabetic)
            && let Some((key, _)) = line.split_once(':')
        {
            is_kept = match key {
                "callSites" | "debugValueSubstitutions" | "calledGlobals" => false,
                "tracksRegLiveness" => function.properties.is_true(key),
                _ => true,
            };
        }
        is_kept
    };
    fields.split_inclusive('\n').filter(keep).collect()
}

fn least_fields(fields: &str, function: &Function) -> String {
    let mut least = format!("{}\n", fields.lines().find(|line| line.starts_with("name:")).unwrap_or_default());
    let mut info = String::new();
    if function.is_entry_function() {
        info += "  isEntryFunction: true\n";
    }
    if function.properties.is_true("tracksRegLiveness") {
        least += "tracksRegLiveness: true\n";
        // These are reserved, so they can be read without being live.
        for key in ["scratchRSrcReg", "frameOffsetReg", "stackPtrOffsetReg"] {
            let reg = function.properties.get(&format!("machineFunctionInfo.{key}"));
            info.extend(reg.filter(|reg| reg.starts_with("$sgpr")).map(|reg| format!("  {key}: '{reg}'\n")));
        }
    }
    if info.is_empty() { least } else { least + "machineFunctionInfo:\n" + &info }
}
