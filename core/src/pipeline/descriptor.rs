//! What the rest of mirx knows of a pass: one row of a table, and a log whose kind of reason is hidden.

use std::any::Any;
use std::cell::OnceCell;

use crate::explain::{Doc, Index, Subject};
use crate::ir::{Action, Diagnostic, Editor, Function, InstId, Log};
use crate::passes::Context;
use crate::progress::Monitor;
use crate::records::Change;
use crate::syntax::mir::Printer;

pub struct Descriptor {
    /// As llc names it.
    pub name: &'static str,
    /// What a log that lacks `name` calls it: under the new pass manager, and in old releases.
    pub banners: [&'static str; 2],
    /// Its counterpart, in LLVM's `lib/Target/AMDGPU`.
    pub llvm_file: &'static str,
    /// What it does, in a few words.
    pub title: &'static str,
    /// Its stage: whether llc runs it before register allocation.
    pub is_before_allocation: bool,
    /// Whether llc has yet to run it on this MIR. It then runs unless passes are named.
    pub suits: fn(function: &Function, preview_virtual: bool) -> bool,
    /// The passes that change code which llc runs between the row before and this one. mirx lacks them.
    pub follows: &'static [&'static str],
    pub traits: &'static [Trait],
    pub on_mir: &'static dyn Runnable,
    /// With its title there.
    pub on_assembly: Option<(&'static str, &'static dyn Runnable)>,
}

impl Descriptor {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Its title and its code for this function. `None` if it cannot run on assembly.
    pub fn on(&self, function: &Function) -> Option<(&'static str, &'static dyn Runnable)> {
        if function.assembly.is_some() { self.on_assembly } else { Some((self.title, self.on_mir)) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// It only puts instructions in another order. Each of its notes is a pick, and a step of the animation.
    Reorders,
    /// It can run on what LLVM IR is compiled to, which still has phis.
    FollowsSelection,
    /// It leaves the soft waits from which the audit learns of fences.
    LowersFences,
    /// It takes `--preview-virtual` and `--alias-info`, and its notes on what is no wait are no decisions of its own.
    PlacesWaits,
}

/// A pass's code and its sentences, which share a kind of reason.
pub struct Engine<R> {
    pub run: fn(&mut Editor<R>, &Context),
    pub explain: fn(&mut Doc, &Subject<R>),
}

/// What a pass logged, and what it reported.
pub type Ran = (Box<dyn PassLog>, Vec<Diagnostic>);

pub trait Runnable: Sync {
    /// The log is empty unless `explain` is set.
    fn run(&self, function: &mut Function, context: &Context, monitor: &Monitor, explain: bool) -> Ran;
}

impl<R: 'static> Runnable for Engine<R> {
    fn run(&self, function: &mut Function, context: &Context, monitor: &Monitor, explain: bool) -> Ran {
        let mut editor = Editor::new(function, explain);
        editor.monitor = monitor.clone();
        (self.run)(&mut editor, context);
        let (log, diagnostics) = editor.finish();
        (Box::new(Reasons { log, explain: self.explain, index: OnceCell::new(), kept: OnceCell::new() }), diagnostics)
    }
}

/// The function on both sides of a pass.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub before: &'a Function,
    pub after: &'a Function,
    pub context: Context<'a>,
    /// For `after`.
    pub printer: &'a Printer<'a>,
}

/// All that one pass did.
pub trait PassLog {
    fn actions(&self) -> Vec<(InstId, Action)>;

    fn mentions(&self, id: InstId) -> bool;

    fn explain(&self, doc: &mut Doc, around: Surroundings, id: InstId, change: Change);

    /// The [`Log`], for whoever knows the pass's kind of reason.
    fn entries(&self) -> &dyn Any;
}

struct Reasons<R> {
    log: Log<R>,
    explain: fn(&mut Doc, &Subject<R>),
    index: OnceCell<Index>,
    kept: OnceCell<Box<dyn Any>>,
}

impl<R> Reasons<R> {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.log.iter().map(|entry| entry.inst.0).zip(0..).collect()))
    }
}

impl<R: 'static> PassLog for Reasons<R> {
    fn actions(&self) -> Vec<(InstId, Action)> {
        self.log.iter().map(|entry| (entry.inst, entry.action)).collect()
    }

    fn mentions(&self, id: InstId) -> bool {
        self.index().of(id.0).len() > 0
    }

    fn explain(&self, doc: &mut Doc, around: Surroundings, id: InstId, change: Change) {
        let Surroundings { before, after, context, printer } = around;
        if before.block_of(id).is_some() || after.block_of(id).is_some() {
            let (log, index, kept) = (&self.log, self.index(), &self.kept);
            (self.explain)(doc, &Subject { id, change, before, after, context, log, printer, index, kept });
        }
    }

    fn entries(&self) -> &dyn Any {
        &self.log
    }
}
