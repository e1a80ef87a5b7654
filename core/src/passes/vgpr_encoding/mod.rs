//! `amdgpu-lower-vgpr-encoding`: supplies the high bits of VGPRs above 255, which gfx1250's operands have no room for.
//!
//! `S_SET_VGPR_MSB` sets two bits for each of three sources and the result, until the next one. They are 0 at the start
//! of every block, at calls and at inline asm. It is derived from LLVM's `AMDGPULowerVGPREncoding.cpp`.
//!
//! One walk compares what each instruction needs (`mode`; LLVM's `computeMode`) with what is in force. If a setting
//! for it would change only fields unused since the last one, that one is amended. Otherwise a new one is inserted
//! (`setMode`), outside a hard clause or counted into it (`handleClause`), and above any barriers (`handleCoissue`).
//! The bits are part of the MODE register, and `S_SETREG_IMM32_B32` overwrites them whichever part of it is asked for,
//! so its immediate must carry them (`handleSetregMode`).

mod mode;

pub use mode::Vgprs;

use super::Context;
use super::instr_info::is_barrier;
use crate::ir::{BlockId, Editor, Inst, InstId, Operand, Position};
use crate::target::{Feature, Hwreg, MsbField, Prop, Role, op};
use mode::{Mode, vgprs_of};

/// Where the high bits are in the MODE register. The result's come first there.
pub const MODE_SHIFT: u32 = 12;
const MODE_MASK: i64 = (u8::MAX as i64) << MODE_SHIFT;

/// The low bits of `S_CLAUSE`'s immediate are one less than its length.
const CLAUSE_LENGTH_MASK: i64 = 63;
const MAX_CLAUSE_LENGTH: i64 = 63;
/// The bits that cut a clause into groups.
const CLAUSE_BREAKS_MASK: i64 = 0xf00;

#[derive(Clone, Debug)]
pub enum Reason {
    /// On the instruction that sets the bits.
    Set { need: Need, place: Place },
    /// An earlier setting also serves this need, with fields that it had left unused.
    Amended(Need),
    /// A note on an instruction with a VGPR above 255.
    Served { vgprs: Vgprs, setter: InstId },
    /// `S_SETREG_IMM32_B32` now has the bits in force in the unused part of its immediate.
    Carried,
    /// It follows an `S_SETREG_IMM32_B32` that overwrites the bits.
    Restored { setreg: InstId },
    /// On an `S_CLAUSE`, which now holds a setting for this instruction.
    ClauseLengthened(Need),
    /// On an `S_CLAUSE` with groups, none of which may start with a setting.
    ClauseDropped(Need),
}

#[derive(Clone, Copy, Debug)]
pub enum Need {
    Operands(InstId, Vgprs),
    /// A branch, a return, a call or inline asm, which expects 0.
    Zero(InstId),
    /// The block falls through, and the next expects 0.
    BlockEnd,
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Adjacent,
    /// A clause cannot start with it.
    BeforeClause(InstId),
    /// Above the barrier instructions that precede its user, and above `passed`. LLVM goes one instruction too far.
    AboveBarriers {
        passed: InstId,
        /// It changes bits that `passed` uses.
        breaks_it: bool,
    },
}

struct Clause {
    id: InstId,
    length: i64,
    left: i64,
    has_breaks: bool,
}

struct Lowering<'a, 'b> {
    editor: &'a mut Editor<'b, Reason>,
    mode: Mode,
    /// The block's last setting, if it can be amended.
    setter: Option<InstId>,
    /// The last instruction that wrote the bits.
    in_force: Option<InstId>,
    clause: Option<Clause>,
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    if !context.subtarget.has(Feature::AddressableVgprs1024) {
        return;
    }
    let setreg_overwrites = context.subtarget.has(Feature::SetregVgprMsbFixup);
    let mut lowering = Lowering { editor, mode: Mode::default(), setter: None, in_force: None, clause: None };
    for block in lowering.editor.blocks() {
        lowering.lower_block(block, setreg_overwrites);
    }
}

/// A setting as the MODE register holds it.
fn in_mode_register(mode: Mode) -> i64 {
    i64::from(mode.encode().rotate_left(MsbField::WIDTH)) << MODE_SHIFT
}

fn set_vgpr_msb(old: Mode, new: Mode) -> Inst {
    Inst::new(op::S_SET_VGPR_MSB, [Operand::Imm(i64::from(old.encode()) << u8::BITS | i64::from(new.encode()))])
}

/// Writes a setting into an `S_SET_VGPR_MSB` or an `S_SETREG_IMM32_B32`.
fn store(inst: &mut Inst, mode: Mode) {
    let old = inst.first_imm().unwrap_or(0);
    if inst.opcode == op::S_SET_VGPR_MSB {
        inst.set_imm(Role::Simm16, old & !i64::from(u8::MAX) | i64::from(mode.encode()));
    } else {
        inst.set_imm(Role::Imm, old & !MODE_MASK | in_mode_register(mode));
    }
}

/// Of inline asm. Its clobbers do not count.
fn names_vgpr(inst: &Inst) -> bool {
    let mut named = inst.regs().take_while(|operand| !operand.is_implicit());
    named.any(|operand| operand.reg.phys().is_some_and(|reg| reg.vgpr_msb().is_some()))
}

impl Lowering<'_, '_> {
    fn lower_block(&mut self, block: BlockId, setreg_overwrites: bool) {
        self.setter = None;
        for id in self.editor.insts(block).collect::<Vec<_>>() {
            let inst = &self.editor[id];
            match inst.opcode {
                _ if inst.has(Prop::META) => {}
                op::S_ENDPGM | op::S_ENDPGM_SAVED => self.mode = Mode::default(),
                _ if self.leaves_block(id) => self.require(Mode::ZERO, Position::Before(id), Need::Zero(id)),
                op::INLINEASM if names_vgpr(inst) => self.require(Mode::ZERO, Position::Before(id), Need::Zero(id)),
                op::INLINEASM => {}
                op::S_CLAUSE => {
                    let immediate = inst.first_imm().unwrap_or(0);
                    let (length, has_breaks) =
                        ((immediate & CLAUSE_LENGTH_MASK) + 1, immediate & CLAUSE_BREAKS_MASK != 0);
                    self.clause = Some(Clause { id, length, left: length, has_breaks });
                }
                op::S_SETREG_IMM32_B32 if setreg_overwrites => self.survive_setreg(id),
                _ => self.lower(id),
            }
        }
        self.require(Mode::ZERO, Position::End(block), Need::BlockEnd);
    }

    /// The head of a bundle answers for all of it.
    fn leaves_block(&self, id: InstId) -> bool {
        let members = if self.editor[id].in_bundle { 1 } else { usize::MAX };
        self.editor.bundle(id).take(members).any(|member| self.editor[member].has(Prop::TERMINATOR | Prop::CALL))
    }

    fn lower(&mut self, id: InstId) {
        let vgprs = vgprs_of(&self.editor[id]);
        let needed = Mode::needed_for(&vgprs);
        self.require(needed, Position::Before(id), Need::Operands(id, vgprs));
        if let Some(setter) = self.in_force
            && needed.encode() != 0
        {
            self.editor.note(id, || Reason::Served { vgprs, setter });
        }
        self.clause =
            self.clause.take().map(|clause| Clause { left: clause.left - 1, ..clause }).filter(|it| it.left > 0);
    }

    fn require(&mut self, needed: Mode, at: Position, need: Need) {
        let old = self.mode;
        self.mode = old.with(needed);
        if self.mode.encode() == old.encode() {
            return;
        }
        if let Some(setter) = self.setter
            && old.survives(needed)
        {
            let mode = self.mode;
            return self.editor.rewrite(setter, |inst| store(inst, mode), || Reason::Amended(need));
        }
        let (at, place) = self.fit_clause(at, need);
        let (at, place) = self.above_barriers(at, needed).unwrap_or((at, place));
        self.setter = Some(self.editor.insert(at, set_vgpr_msb(old, needed), || Reason::Set { need, place }));
        self.in_force = self.setter;
        self.mode = needed;
    }

    fn fit_clause(&mut self, at: Position, need: Need) -> (Position, Place) {
        let Some(clause) = &mut self.clause else { return (at, Place::Adjacent) };
        let (id, length) = (clause.id, clause.length);
        if clause.left == length {
            let head = self.editor.prev(id).unwrap_or(id);
            return (Position::Before(head), Place::BeforeClause(id));
        }
        if clause.has_breaks {
            self.editor.remove(id, || Reason::ClauseDropped(need));
            self.clause = None;
            return (at, Place::Adjacent);
        }
        // A clause that is full loses its last instruction instead.
        if length < MAX_CLAUSE_LENGTH {
            self.editor.rewrite(id, |inst| inst.set_imm(Role::Simm16, length), || Reason::ClauseLengthened(need));
        }
        clause.length += 1;
        (at, Place::Adjacent)
    }

    /// A setting cannot issue together with a barrier instruction just before it.
    fn above_barriers(&self, at: Position, needed: Mode) -> Option<(Position, Place)> {
        let Position::Before(user) = at else { return None };
        let is_barrier = |id: InstId| is_barrier(self.editor[id].opcode);
        let mut passed = self.editor.prev(user).filter(|&prev| is_barrier(prev))?;
        while is_barrier(passed)
            && let Some(prev) = self.editor.prev(passed)
        {
            passed = prev;
        }
        let breaks_it = !Mode::needed_for(&vgprs_of(&self.editor[passed])).survives(needed);
        Some((Position::Before(passed), Place::AboveBarriers { passed, breaks_it }))
    }

    fn survive_setreg(&mut self, id: InstId) {
        let (inst, mode) = (&self.editor[id], self.mode);
        let Some((value, target)) = inst.imm(Role::Imm).zip(inst.imm(Role::Simm16).map(Hwreg::decode)) else { return };
        if target.id != Hwreg::MODE {
            return;
        }
        let is_right = value & MODE_MASK == in_mode_register(mode);
        self.in_force = Some(id);
        if target.size <= MODE_SHIFT {
            self.setter = Some(id);
            if !is_right {
                self.editor.rewrite(id, |inst| store(inst, mode), || Reason::Carried);
            }
        } else if is_right {
            self.setter = None;
        } else {
            let restore = set_vgpr_msb(Mode::default(), mode).derived_from(id, inst);
            self.setter = Some(self.editor.insert(Position::After(id), restore, || Reason::Restored { setreg: id }));
            self.in_force = self.setter;
        }
    }
}
