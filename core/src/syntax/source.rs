//! What a reader returns.

use rustc_hash::FxHashSet;

use super::paste::Repair;
use super::{asm, dump};
use crate::ir::{Assembly, Diagnostic, Function};
use crate::llvm_ir::{Facts, Module};
use crate::target::Subtarget;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Mir,
    /// What llc prints between passes.
    Dump,
    Assembly,
    LlvmIr,
}

/// A function with an error. No pass runs on it, since the result would mislead.
#[derive(Clone, Debug)]
pub struct Unread {
    pub name: String,
    pub line: u32,
    /// What assembly says of its GPU.
    pub assembly: Option<Assembly>,
}

/// A part of the printed file.
#[derive(Clone, Debug)]
pub enum Piece {
    /// The embedded IR, as [`Source::ir`] holds it.
    Module,
    /// A function, by its place in [`Source::functions`], with the YAML fields that go before its body.
    Function { index: usize, fields: String },
    /// A function that was compiled from LLVM IR for this GPU. Its fields follow from its code.
    Selected { index: usize, subtarget: Subtarget },
    /// Lines of assembly, and the function that they hold.
    Assembly { index: Option<usize>, passages: Vec<asm::Passage> },
}

#[derive(Debug, Default)]
pub struct Source {
    pub form: Form,
    pub functions: Vec<Function>,
    pub unread: Vec<Unread>,
    pub ir: Facts,
    pub pieces: Vec<Piece>,
    /// For dumps: all of them. `functions` has only the last of each function.
    pub log: Option<dump::Log>,
    /// For LLVM IR, which has no `functions` until it is compiled.
    pub code: Option<Module>,
    pub repairs: Vec<Repair>,
    /// For assembly: the files and symbols that it needs and was not given.
    pub missing: Vec<asm::Missing>,
    /// For assembly whose GPU is not named.
    pub guesses: Option<asm::Guesses>,
    /// Of [`asm::expand`], if neither a flag nor a directive names the GPU.
    pub assumption: Option<asm::Assumption>,
    /// In order of line.
    pub diagnostics: Vec<Diagnostic>,
}

impl Source {
    /// A text of which nothing is read.
    pub fn refused(form: Form, error: Diagnostic) -> Self {
        Self { form, diagnostics: vec![error], ..Self::default() }
    }

    /// Marks each function that has a gap between its first line and the next function's. A gap above the first
    /// function may bear on any of them.
    pub(super) fn mark_gaps(&mut self) {
        let mut starts: Vec<u32> = self.functions.iter().map(|function| function.line).collect();
        starts.extend(self.unread.iter().map(|unread| unread.line));
        starts.sort_unstable();
        let owner = |line: u32| starts[..starts.partition_point(|&start| start <= line)].last().copied();
        let gaps = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_gap);
        let owners: FxHashSet<Option<u32>> = gaps.map(|gap| owner(gap.span.line)).collect();
        for function in &mut self.functions {
            function.has_gap |= owners.contains(&Some(function.line)) || owners.contains(&None);
        }
    }
}
