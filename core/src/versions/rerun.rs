//! Reasons for a pass in a log of dumps, which has none of its own.
//!
//! Where mirx has the pass, it runs it on the dump before. If that gives the dump after, its reasons hold for llc.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::listing::Listing;
use super::machine::Machine;
use crate::diff::{Language, pieces};
use crate::explain::{Doc, code, inst_text, text};
use crate::ir::{Function, Inst, InstId, Operand, Reg};
use crate::pipeline::{Options, Pass, Trait};
use crate::records::{Change, LLVM_VERSION, RowKey, RowKind, Text};
use crate::syntax::{Source, mir};

pub struct Rerun {
    machine: Machine,
    /// From the keys of the dumps' rows to those of our own run, and back.
    ours: FxHashMap<RowKey, RowKey>,
    theirs: FxHashMap<RowKey, RowKey>,
}

/// One dump, as it was read and as it is listed.
pub struct Side<'a> {
    pub source: Source,
    pub listing: &'a Listing,
}

/// Why a step of a log has no reasons.
pub enum Unexplained {
    /// The log does not say what ran.
    Unnamed,
    NotOurs,
    NoGpu,
    /// A dump has an error, or code that is not understood.
    Unread,
    /// With the line of the later dump at which our result first differs, and our instruction there.
    Differs {
        pass: Pass,
        line: u32,
        ours: Option<String>,
    },
    /// The order is the same, but the dumps' rows were paired otherwise than our pass moved them.
    Unmatched,
}

impl Unexplained {
    pub fn words(&self) -> Text {
        let why = match self {
            Self::Unnamed => text!["the log does not say which passes ran here."],
            Self::NotOurs => text!["mirx does not have this pass."],
            Self::NoGpu => text!["the log does not name its GPU. Choose one, and mirx runs its own pass to find them."],
            Self::Unread => text!["mirx cannot read all of the dumps round this pass, so it cannot run its own."],
            Self::Unmatched => text!["the text of the dumps does not show which instruction went where."],
            Self::Differs { pass, line, ours } => text![
                "mirx's own pass gives another result, first at line ",
                *line,
                ours.as_ref().map(|ours| text![", where it has ", code(ours)]),
                ". The log may be for another GPU or another LLVM than ",
                LLVM_VERSION,
                ", or leave out a pass that ran. A dump also lacks ",
                lacking_in_dumps(*pass),
                "."
            ],
        };
        text!["No reasons: ", why]
    }
}

impl Rerun {
    pub fn new(pass: Pass, options: &Options, before: Side, mut after: Side) -> Result<Self, Unexplained> {
        let options = Options {
            passes: Some(vec![pass]),
            preview_virtual: false,
            alias_info: true,
            shows_assembly: false,
            ..options.clone()
        };
        let (Some(_), Some(dumped)) = (before.source.functions.first(), after.source.functions.first_mut()) else {
            return Err(Unexplained::Unread);
        };
        let machine = Machine::new(&Rc::new(before.source), 0, options).map_err(|_| Unexplained::Unread)?;
        let run = &machine.run;
        mir::bind(dumped, &run.target.subtarget, &mut Vec::new());
        if let Some((line, id)) = first_difference(run.result(), dumped) {
            let ours = id.map(|id| essentials(&machine, &run.result()[id]));
            return Err(if run.input.is_understood() {
                Unexplained::Differs { pass, line, ours }
            } else {
                Unexplained::Unread
            });
        }
        let old = pair_rows(before.listing, &run.input).ok_or(Unexplained::Unread)?;
        let new = pair_rows(after.listing, run.result()).ok_or(Unexplained::Unread)?;
        let ours: FxHashMap<_, _> = old.iter().chain(&new).copied().collect();
        if pass.has(Trait::Reorders) && ours.len() != new.len() {
            return Err(Unexplained::Unmatched);
        }
        let theirs = old.iter().chain(&new).map(|&(their_key, our_key)| (our_key, their_key)).collect();
        Ok(Self { machine, ours, theirs })
    }

    pub fn explain(&self, doc: &mut Doc, key: RowKey, change: Change) {
        let Some(&ours) = self.ours.get(&key) else { return };
        self.machine.explain(doc, 0, ours, change);
        doc.rekey(&|key| self.theirs.get(&key).copied());
    }

    pub fn is_noted(&self, key: RowKey) -> bool {
        self.ours.get(&key).is_some_and(|&ours| self.machine.is_noted(0, ours))
    }
}

/// What a pass goes by, and a dump does not show.
fn lacking_in_dumps(pass: Pass) -> &'static str {
    if pass.has(Trait::Reorders) {
        "the IR from which LLVM knows that two accesses do not overlap"
    } else if pass.has(Trait::LowersFences) {
        "the scope that a fence's number stands for"
    } else {
        "the function's attributes, unless the log has the whole IR module"
    }
}

/// The line of the dump where the two first differ, and our instruction there.
fn first_difference(result: &Function, dumped: &Function) -> Option<(u32, Option<InstId>)> {
    let (mut ours, mut theirs) = (result.all_insts(), dumped.all_insts());
    let mut line = dumped.line;
    loop {
        let (our, their) = (ours.next(), theirs.next());
        line = their.map_or(line, |id| dumped[id].line);
        match (our, their) {
            (None, None) => return None,
            (Some(our), Some(their)) if is_same((result, our), (dumped, their)) => {}
            _ => return Some((line, our)),
        }
    }
}

/// Without implicit operands and the like.
fn essentials(machine: &Machine, inst: &Inst) -> String {
    let text = inst_text(&machine.printer(1), inst);
    pieces(&text, Language::Mir).filter(|piece| piece.aside.is_none()).map(|piece| piece.text).collect()
}

/// Whether the opcodes and the explicit immediates and registers agree.
fn is_same((result, our): (&Function, InstId), (dumped, their): (&Function, InstId)) -> bool {
    let is_same_operand = |pair: (&Operand, &Operand)| match pair {
        (Operand::Reg(ours), Operand::Reg(theirs)) => match (ours.reg, theirs.reg) {
            // A dump does not show which number llc gives a new register, and ours has none.
            (Reg::Virt(ours), Reg::Virt(theirs)) => {
                result[ours].name.is_none() || result[ours].name == dumped[theirs].name
            }
            _ => ours.is_implicit() || ours.reg == theirs.reg,
        },
        (ours, theirs) => ours.imm() == theirs.imm(),
    };
    result.block_of(our) == dumped.block_of(their)
        && result[our].opcode == dumped[their].opcode
        && result[our].operands.iter().zip(&dumped[their].operands).all(is_same_operand)
}

/// The key of each row with that of its block or instruction. `None` unless there are as many of both.
pub(super) fn pair_rows(listing: &Listing, function: &Function) -> Option<Vec<(RowKey, RowKey)>> {
    let mut rows = listing.entries().iter().filter(|entry| entry.kind != RowKind::Detail).map(|entry| entry.key);
    let mut pairs = Vec::new();
    for block in function.blocks() {
        pairs.push((rows.next()?, function.block_key(block).into()));
        for id in function.insts(block) {
            pairs.push((rows.next()?, id.into()));
        }
    }
    rows.next().is_none().then_some(pairs)
}
