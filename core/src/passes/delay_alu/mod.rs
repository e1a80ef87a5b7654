//! `amdgpu-insert-delay-alu`: tells the hardware which ALU instructions read a result that is not yet ready.
//!
//! From gfx11 on, such an instruction stalls the ALU for all waves, unless an `S_DELAY_ALU` before it lets another wave
//! run instead. The code is right without it. It is derived from LLVM's `AMDGPUInsertDelayAlu.cpp`.
//!
//! 1. Each instruction is taken to issue in one cycle. `state` (LLVM's `DelayState`) follows, for each register, how
//!    many cycles its result still needs and how far back its writer is. A join takes the worst of its paths, and
//!    blocks are visited until nothing changes.
//! 2. A last walk puts an `S_DELAY_ALU` before each reader of an unfinished result (`emitDelayAlu`). One has room for
//!    two dependences, so a single dependence joins the last one if that has room and is near enough.

mod state;

use super::Context;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Diagnostic, Editor, Function, Inst, InstId, Operand, Position, Span};
use crate::target::{Delay, DelayField, Generation, PhysReg, Prop, op};
use state::{DelayState, Walk};

/// LLVM sets no limit, but its states need not settle: a wait for an SGPR can make them alternate.
const MAX_VISITS: u32 = 64;

#[derive(Clone, Debug)]
pub enum Reason {
    /// On an `S_DELAY_ALU`, once for each instruction that it delays, and as a note on that instruction.
    Delayed { delay: InstId, reader: InstId, dependences: Dependences },
    /// A note on a reader inside a bundle, where nothing is inserted.
    InBundle(Dependences),
}

/// An unfinished result that an instruction reads.
#[derive(Clone, Copy, Debug)]
pub struct Dependence {
    pub delay: Delay,
    pub writer: InstId,
    pub reg: PhysReg,
    pub cycles_left: u8,
}

/// The nearest unfinished result of each kind.
#[derive(Clone, Debug, Default)]
pub struct Dependences {
    /// At most two.
    pub encoded: Vec<Dependence>,
    /// A VALU result that is older than the transcendental one, and so finishes first.
    pub covered: Option<Dependence>,
    /// A scalar result for which the immediate has no room.
    pub dropped: Option<Dependence>,
}

/// The last `S_DELAY_ALU`, while it has room for a second dependence.
#[derive(Clone, Copy)]
struct Open {
    id: InstId,
    /// The machine instructions that have followed it.
    skip: usize,
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    if context.subtarget.generation() < Generation::Gfx11 || context.skips_optimization(editor) {
        return;
    }
    let cfg = Cfg::new(editor);
    let (exits, is_settled) = settle(editor, &cfg, context);
    if !is_settled {
        let message = "the delays round a loop never settle, so llc may not finish on this function";
        editor.report(Diagnostic::warning(Span::line(editor.line), message));
    }
    for block in editor.blocks() {
        insert_delays(editor, block, Walk::new(context.subtarget, entry_state(&cfg, &exits, block)));
    }
}

fn entry_state(cfg: &Cfg, exits: &[DelayState], block: BlockId) -> DelayState {
    let mut state = DelayState::default();
    cfg.predecessors(block).iter().for_each(|predecessor| state.merge(&exits[predecessor.index()]));
    state
}

/// The state at the end of each block, and whether that is a fixed point.
fn settle(function: &Function, cfg: &Cfg, context: &Context) -> (Vec<DelayState>, bool) {
    let count = function.block_count();
    let (mut exits, mut visits) = (vec![DelayState::default(); count], vec![0; count]);
    let (mut stack, mut is_queued): (Vec<_>, _) = (function.blocks().rev().collect(), vec![true; count]);
    let mut is_settled = true;
    while let Some(block) = stack.pop() {
        is_queued[block.index()] = false;
        let mut walk = Walk::new(context.subtarget, entry_state(cfg, &exits, block));
        function.insts(block).for_each(|id| _ = walk.pass(function, id));
        if walk.state.has_same_delays(&exits[block.index()]) {
            continue;
        }
        exits[block.index()] = walk.state;
        visits[block.index()] += 1;
        if visits[block.index()] > MAX_VISITS {
            is_settled = false;
            continue;
        }
        let unqueued = |next: &BlockId| !std::mem::replace(&mut is_queued[next.index()], true);
        stack.extend(function.successors(block).filter(unqueued));
    }
    (exits, is_settled)
}

fn insert_delays(editor: &mut Editor<Reason>, block: BlockId, mut walk: Walk) {
    let mut open: Option<Open> = None;
    let mut next = editor.first(block);
    while let Some(id) = next {
        next = editor.next(id);
        let dependences = walk.pass(editor, id).dependences();
        if !dependences.encoded.is_empty() {
            if editor[id].in_bundle {
                editor.note(id, || Reason::InBundle(dependences));
            } else {
                open = encode(editor, id, &dependences, open);
            }
        }
        if let Some(open) = &mut open {
            open.skip += usize::from(is_machine_code(&editor[id]));
        }
    }
}

fn is_machine_code(inst: &Inst) -> bool {
    inst.opcode != op::BUNDLE && !inst.has(Prop::META)
}

/// Delays `reader`, and gives the `S_DELAY_ALU` that then has room.
fn encode(editor: &mut Editor<Reason>, reader: InstId, dependences: &Dependences, open: Option<Open>) -> Option<Open> {
    let reason = |delay| Reason::Delayed { delay, reader, dependences: dependences.clone() };
    let near = open.filter(|open| open.skip < DelayField::SKIP.values.len());
    if let ([only], Some(Open { id, skip })) = (&dependences.encoded[..], near) {
        let second = (skip as i64) << DelayField::SKIP.shift | only.delay.code() << DelayField::SECOND.shift;
        let immediate = editor[id].first_imm().unwrap_or(0) | second;
        editor.rewrite(id, |inst| inst.operands[0] = Operand::Imm(immediate), || reason(id));
        editor.note(reader, || reason(id));
        return None;
    }
    let fields = dependences.encoded.iter().zip([DelayField::FIRST, DelayField::SECOND]);
    let immediate = fields.map(|(dependence, field)| dependence.delay.code() << field.shift).sum();
    let inst = Inst { origin: Some(reader), ..Inst::new(op::S_DELAY_ALU, [Operand::Imm(immediate)]) };
    let id = InstId(editor.id_count() as u32);
    editor.insert(Position::Before(reader), inst, || reason(id));
    editor.note(reader, || reason(id));
    (dependences.encoded.len() == 1).then_some(Open { id, skip: 0 })
}
