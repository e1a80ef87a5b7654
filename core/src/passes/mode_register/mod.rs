//! `si-mode-register`: sets the rounding mode of 64-bit and 16-bit arithmetic wherever an instruction needs another.
//!
//! Most such instructions need round-to-nearest, in which a function starts. 16-bit interpolation needs round-to-zero,
//! and an `FPTRUNC_ROUND` pseudo names its own mode, and becomes a plain conversion.
//!
//! 1. `scan_block` switches the mode between a block's own instructions. It leaves open what the first of them needs.
//! 2. `flow` finds the mode in which each block is entered.
//! 3. Where that is not what the block needs first, one more `S_SETREG_IMM32_B32` goes in.
//!
//! These are the three phases of LLVM's `SIModeRegister.cpp`.

mod flow;
mod status;

pub use status::{Rounding, Status};

use super::Context;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Diagnostic, Editor, Inst, InstId, Operand, Position, Span};
use crate::target::{Hwreg, Role, op};

#[derive(Clone, Debug)]
pub enum Reason {
    /// A pseudo became a conversion, which rounds as the mode register says.
    Lowered(Rounding),
    /// On the `S_SETREG_IMM32_B32`, and on `user`, which it precedes.
    Switched { user: InstId, wanted: Status, from: Previous },
}

/// What the mode was before a switch.
#[derive(Clone, Debug)]
pub enum Previous {
    /// As this instruction of the same block needed or set it.
    Inst(InstId, Status),
    /// As each predecessor leaves it.
    Entry(Vec<(BlockId, Status)>),
}

/// An instruction that needs a mode other than the one that it finds.
#[derive(Clone, Copy)]
struct Switch {
    user: InstId,
    /// What LLVM takes the mode to be before it.
    base: Status,
    previous: Option<(InstId, Status)>,
}

#[derive(Default)]
struct BlockInfo {
    /// What it needs on entry, and the instruction that needs it.
    required: Status,
    first_user: Option<InstId>,
    /// What it has set by its end.
    change: Status,
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    if context.ir.function(&editor.name).is_some_and(|function| function.has_keyword("strictfp")) {
        let message = "the function is `strictfp`, so si-mode-register leaves the rounding mode to it";
        return editor.report(Diagnostic::note(Span::line(editor.line), message));
    }
    let blocks: Vec<_> = editor.blocks().map(|block| scan_block(editor, block)).collect();
    if blocks.iter().all(|info| info.required.mask == 0) {
        return;
    }
    let cfg = Cfg::new(editor);
    let changes: Vec<_> = blocks.iter().map(|info| info.change).collect();
    let (flows, has_ended) = flow::solve(editor, &cfg, &changes);
    if !has_ended {
        let message = "the search for each block's mode does not end, as on a loop that nothing leads to; llc may hang";
        editor.report(Diagnostic::warning(Span::line(editor.line), message));
    }
    for (block, info) in editor.blocks().zip(&blocks) {
        let Some(user) = info.first_user.or(editor.first(block)) else { continue };
        let exits = || cfg.predecessors(block).iter().map(|&from| (from, flows[from.index()].exit)).collect();
        insert_setregs(editor, user, flows[block.index()].entry, info.required, &|| Previous::Entry(exits()));
    }
}

fn scan_block(editor: &mut Editor<Reason>, block: BlockId) -> BlockInfo {
    let mut info = BlockInfo::default();
    let mut pending: Option<Switch> = None;
    // Whether the pending switch is the block's first, which the predecessors may make needless.
    let mut is_first = true;
    let mut previous = None;
    for id in editor.heads(block).collect::<Vec<_>>() {
        if let Some((mask, value)) = written_bits(&editor[id]) {
            if let Some(switch) = pending.take() {
                switch.insert(editor, info.change);
            }
            is_first &= value.is_none();
            let kept = Status::new(info.change.mask & !mask, info.change.mode);
            info.change = value.map_or(kept, |value| kept.merge(Status::new(mask, value)));
            previous = Some((id, info.change));
        }
        let Some(rounding) = Rounding::needed_by(&editor[id]) else { continue };
        lower_pseudo(editor, id, rounding);
        let wanted = Status::of(rounding);
        if !info.change.satisfies(wanted) {
            let next = Switch { user: id, base: info.change, previous };
            pending = Some(match pending {
                None => next,
                // The pending switch writes other bits, so it can write these as well.
                Some(switch) if switch.base.delta(info.change).mask & wanted.mask == 0 => switch,
                Some(switch) if std::mem::take(&mut is_first) => {
                    (info.first_user, info.required) = (Some(switch.user), info.change);
                    Switch { base: switch.base, ..next }
                }
                Some(switch) => {
                    switch.insert(editor, info.change);
                    next
                }
            });
            info.change = info.change.merge(wanted);
        }
        previous = Some((id, info.change));
    }
    if is_first {
        (info.first_user, info.required) = (pending.map(|switch| switch.user), info.change);
    } else if let Some(switch) = pending {
        switch.insert(editor, info.change);
    }
    info
}

/// The bits of the mode register that an `S_SETREG` writes, and their value if it is a constant.
fn written_bits(inst: &Inst) -> Option<(u32, Option<u32>)> {
    let value = match inst.opcode {
        op::S_SETREG_B32 | op::S_SETREG_B32_mode => None,
        op::S_SETREG_IMM32_B32 | op::S_SETREG_IMM32_B32_mode => inst.imm(Role::Imm),
        _ => return None,
    };
    let Hwreg { id, offset, size } = Hwreg::decode(inst.imm(Role::Simm16)?);
    (id == Hwreg::MODE).then(|| (low_bits(size) << offset, value.map(|value| (value as u32) << offset)))
}

fn low_bits(count: u32) -> u32 {
    u32::MAX >> (u32::BITS - count)
}

fn lower_pseudo(editor: &mut Editor<Reason>, id: InstId, rounding: Rounding) {
    let Some((conversion, mode)) = status::conversion_for(editor[id].opcode) else { return };
    let lower = |inst: &mut Inst| {
        inst.operands.remove(mode);
        inst.set_opcode(conversion);
    };
    editor.rewrite(id, lower, || Reason::Lowered(rounding));
}

impl Switch {
    fn insert(self, editor: &mut Editor<Reason>, wanted: Status) {
        let from = || self.previous.map_or(Previous::Entry(Vec::new()), |(id, status)| Previous::Inst(id, status));
        insert_setregs(editor, self.user, self.base, wanted, &from);
    }
}

/// Inserts one `S_SETREG_IMM32_B32` for each run of adjacent bits that `known` lacks.
fn insert_setregs(
    editor: &mut Editor<Reason>,
    user: InstId,
    known: Status,
    wanted: Status,
    from: &dyn Fn() -> Previous,
) {
    let reason = || Reason::Switched { user, wanted, from: from() };
    let mut missing = known.delta(wanted).mask;
    if missing != 0 {
        editor.note(user, reason);
    }
    while missing != 0 {
        let offset = missing.trailing_zeros();
        let size = (missing >> offset).trailing_ones();
        let value = wanted.mode >> offset & low_bits(size);
        let operands = [Operand::Imm(value.into()), Operand::Imm(Hwreg { id: Hwreg::MODE, offset, size }.encode())];
        let setreg = Inst { origin: Some(user), ..Inst::new(op::S_SETREG_IMM32_B32, operands) };
        editor.insert(Position::Before(user), setreg, reason);
        missing &= !(low_bits(size) << offset);
    }
}
