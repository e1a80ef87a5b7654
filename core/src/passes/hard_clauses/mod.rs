//! `si-insert-hard-clauses`: from gfx10 on, marks runs of like memory instructions with `S_CLAUSE`, so that the
//! hardware issues each run without letting another wave in between.
//!
//! One walk over each block grows a clause while instructions have its [`ClauseType`] and the same base pointer as the
//! one before. `S_NOP` may stand inside a clause and counts towards its length; meta instructions do neither harm nor
//! count. A clause of two or more gets its `S_CLAUSE` and becomes a bundle.
//!
//! LLVM's is `SIInsertHardClauses.cpp`. `clause_type` is its `getHardClauseType`, and `Clause` its `ClauseInfo`.

mod clause_type;

pub use clause_type::{Access, ClauseType, Illegal};

use super::Context;
use super::instr_info::have_same_base;
use crate::analysis::overlap::Address;
use crate::analysis::pointers::{Captures, Pointers};
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Metadata, Operand, Position};
use crate::llvm_ir::Facts;
use crate::target::{Feature, Prop, op};

/// A run of memory instructions. With a length of 1 it is no clause.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    pub kind: ClauseType,
    pub first: InstId,
    pub last: InstId,
    /// With the `S_NOP`s between `first` and `last`.
    pub length: u32,
    /// Why `first` did not join the run just before it. `None` if there was none.
    pub began: Option<(InstId, Break)>,
}

/// Why an instruction cannot join the run before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Break {
    /// The run has the greatest length allowed.
    Full,
    Illegal(Illegal),
    OtherType(ClauseType),
    OtherBase,
}

/// On the `BUNDLE`, the `S_CLAUSE` and each member; also on a memory instruction that stays alone.
#[derive(Clone, Copy, Debug)]
pub struct Reason {
    pub clause: Clause,
    /// The instruction that ended the run. `None` at the end of the block.
    pub ended: Option<(InstId, Break)>,
}

struct Pass<'a, 'f> {
    editor: &'a mut Editor<'f, Reason>,
    context: &'a Context<'a>,
    captures: Captures,
    max_length: u32,
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let max_length = max_length(editor, context);
    if max_length > 1 && !context.skips_optimization(editor) {
        let mut pass = Pass { editor, context, captures: Captures::default(), max_length };
        for block in pass.editor.blocks() {
            for reason in pass.find_runs(block) {
                pass.emit(reason);
            }
        }
    }
}

fn max_length(function: &Function, context: &Context) -> u32 {
    let limits = [(Feature::MaxHardClauseLength63, 63), (Feature::MaxHardClauseLength32, 32)];
    let hardware = limits.into_iter().find(|&(feature, _)| context.subtarget.has(feature)).map_or(0, |(_, most)| most);
    // LLVM asks whether each pair may be clustered, and gives the pair's size as two dwords.
    if hardware == 0 || context.max_cluster_dwords(function) < 2 {
        return 0;
    }
    let limit = context.attribute(function, "amdgpu-hard-clause-length-limit").and_then(|limit| limit.parse().ok());
    limit.map_or(hardware, |limit: u32| limit.min(hardware))
}

impl Pass<'_, '_> {
    fn find_runs(&self, block: BlockId) -> Vec<Reason> {
        let function: &Function = self.editor;
        let pointers = Pointers::new(self.context.ir, &function.name, &self.captures);
        let mut runs = Vec::new();
        let mut open: Option<Clause> = None;
        let (mut base, mut trailing_nops) = (None, 0);
        for id in function.heads(block) {
            let inst = &function[id];
            if inst.has(Prop::META) || inst.opcode == op::S_NOP {
                trailing_nops += u32::from(inst.opcode == op::S_NOP);
                continue;
            }
            let member = ClauseType::of(inst, self.context.subtarget).and_then(|kind| {
                Ok((kind, Address::of(function, inst).ok_or(Illegal::NoAddress)?.bases.first().copied()))
            });
            let mut began = None;
            if let Some(clause) = &mut open {
                let obstacle = match member {
                    _ if clause.length == self.max_length => Break::Full,
                    Err(illegal) => Break::Illegal(illegal),
                    Ok((kind, _)) if kind != clause.kind => Break::OtherType(kind),
                    Ok((_, own)) if have_same_base(&pointers, (&function[clause.last], base), (inst, own)) => {
                        clause.length += 1 + std::mem::take(&mut trailing_nops);
                        (clause.last, base) = (id, own);
                        continue;
                    }
                    Ok(_) => Break::OtherBase,
                };
                runs.push(Reason { clause: *clause, ended: Some((id, obstacle)) });
                began = Some((clause.last, obstacle));
            }
            open = member.ok().map(|(kind, _)| Clause { kind, first: id, last: id, length: 1, began });
            (base, trailing_nops) = (member.ok().and_then(|(_, own)| own), 0);
        }
        runs.extend(open.map(|clause| Reason { clause, ended: None }));
        runs
    }

    fn emit(&mut self, reason: Reason) {
        let Clause { first, last, length, .. } = reason.clause;
        let mut members = vec![first];
        if first != last {
            members.extend(self.editor.heads_after(first).take_while(|&id| id != last).chain([last]));
            let clause = Inst { origin: Some(first), ..Inst::new(op::S_CLAUSE, [Operand::Imm(i64::from(length) - 1)]) };
            let clause = self.editor.insert(Position::Before(first), clause, || reason);
            let location = bundle_location(self.editor, self.context.ir, &members);
            self.editor.make_bundle(clause, last, location, || reason);
        }
        members.retain(|&id| !self.editor[id].is_debug());
        members.into_iter().for_each(|id| self.editor.note(id, || reason));
    }
}

/// The first debug location that has a line, or else the last that there is.
fn bundle_location(function: &Function, ir: &Facts, members: &[InstId]) -> Option<Metadata> {
    let mut locations = members.iter().filter_map(|&id| function[id].debug_location.as_ref());
    let with_line = locations.clone().find(|location| ir.field(location, "line") != Some("0"));
    with_line.or(locations.next_back()).cloned()
}
