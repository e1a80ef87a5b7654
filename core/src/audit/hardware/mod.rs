//! What the hardware does with each instruction, as far as waits are concerned. `docs/hardware.md` gives the sources.
//!
//! An instruction first stalls for its [`Effects::wait`], then touches its operands, then leaves [`Token`]s in flight.
//! A token adds one to a counter until it retires, and until then it holds some [`Place`]s. Tokens of one ordered
//! [`Stream`] retire in the order of issue; nothing else is ordered. This model knows nothing of paths or of checking.

mod operands;
mod stream;
mod tokens;

use smallvec::SmallVec;

use crate::ir::{Inst, InstId};
use crate::target::{Bank, Counter, Generation, Opcode, PhysReg, Prop, Role, Subtarget, Wait, op};
pub use stream::{Port, Stream};
pub use tokens::left_by_caller;

/// Something that an operation in flight can hold, and that a later instruction can touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Reg(PhysReg),
    /// Every VGPR and AGPR.
    VectorRegs,
    /// Every SGPR.
    ScalarRegs,
    /// The contents of LDS. Addresses are not known.
    Lds,
    /// The effect on memory of whatever this counter counts. Only a fence touches it.
    Memory(Counter),
    /// The same, for loads into LDS alone.
    LdsLoads,
}

impl Place {
    pub fn reg(self) -> Option<PhysReg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    pub fn overlaps(self, other: Self) -> bool {
        match (self.min(other), self.max(other)) {
            (Self::Reg(one), Self::Reg(other)) => one.overlaps(other),
            (Self::Reg(reg), Self::VectorRegs) => reg.is_vector(),
            (Self::Reg(reg), Self::ScalarRegs) => reg.bank() == Bank::Sgpr,
            (one, other) => one == other,
        }
    }
}

/// What an operation in flight has yet to do with a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hold {
    /// Nothing may touch the place meanwhile.
    Write,
    /// Nothing may overwrite it meanwhile.
    Read,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// The function returns, and its caller may do anything with the place.
    Return,
    /// A fence asked, by this soft wait, for the operations to be complete here.
    Fence(InstId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub place: Place,
    pub access: Access,
}

/// A fact that the text lacks, and without which a missing wait is only possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doubt {
    /// Whether a FLAT access reaches LDS.
    Flat,
    /// Whether two accesses to LDS overlap.
    LdsAddress,
    /// Whether memory instructions are replayed after a page fault.
    Replay,
    /// What the caller left in flight.
    Caller,
    /// What an instruction that is not known does.
    Unknown,
}

/// One count of one operation in flight.
#[derive(Clone, Debug)]
pub struct Token {
    pub stream: Stream,
    pub hold: Hold,
    pub places: SmallVec<[Place; 3]>,
    /// The path by which it writes its registers, if writes on that path stay in order.
    pub port: Option<Port>,
    /// Why it may not hold its places after all.
    pub doubt: Option<Doubt>,
    /// Why it may retire before older tokens of its stream.
    pub overtakes: Option<Doubt>,
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub wait: Wait,
    /// Streams that fall to a count here, without a wait on their counter.
    pub drains: Vec<(Stream, u32)>,
    pub touches: SmallVec<[Touch; 4]>,
    pub tokens: Vec<Token>,
    /// Set if the touches are a guess.
    pub doubt: Option<Doubt>,
    /// It is a call, and the callee's first act is to wait for all but stores.
    pub calls: bool,
}

impl Effects {
    pub fn of(inst: &Inst, subtarget: &Subtarget) -> Self {
        if inst.has(Prop::META) || inst.opcode == op::BUNDLE {
            return Self::default();
        }
        let mut effects = Self {
            wait: wait_of(inst, subtarget),
            drains: drains_of(inst, subtarget),
            touches: operands::touches(inst, subtarget),
            tokens: tokens::issued_by(inst, subtarget),
            doubt: inst.is_unknown().then_some(Doubt::Unknown),
            calls: inst.has(Prop::CALL),
        };
        // `S_ENDPGM` and its variants are the returns in the SOPP format. They have no caller.
        if inst.has(Prop::RETURN) && !inst.has(Prop::CALL | Prop::SOPP) {
            let places = [Place::VectorRegs, Place::ScalarRegs];
            effects.touches.extend(places.map(|place| Touch { place, access: Access::Return }));
        }
        effects
    }

    pub fn waits_or_drains(&self) -> bool {
        !self.wait.is_empty() || !self.drains.is_empty()
    }
}

fn wait_of(inst: &Inst, subtarget: &Subtarget) -> Wait {
    // gfx12 keeps the old wait, but ignores its operand.
    let is_legacy = inst.opcode == op::S_WAITCNT && subtarget.generation() >= Generation::Gfx12;
    if inst.opcode == op::S_WAIT_IDLE || is_legacy {
        return Counter::all_on(subtarget).fold(Wait::NONE, |wait, counter| wait.combine(Wait::on(counter, 0)));
    }
    if inst.has(Prop::VINTERP) {
        let count = inst.imm(Role::Waitexp).and_then(|count| u32::try_from(count).ok());
        let count = count.filter(|&count| count < Counter::Exp.max(subtarget));
        return count.map_or(Wait::NONE, |count| Wait::on(Counter::Exp, count));
    }
    inst.guaranteed_wait(subtarget).unwrap_or(Wait::NONE)
}

fn drains_of(inst: &Inst, subtarget: &Subtarget) -> Vec<(Stream, u32)> {
    let count = || inst.imm(Role::Simm16).unwrap_or(0) as u32;
    let mut drains = match inst.opcode {
        op::S_WAIT_ASYNCCNT => vec![(Stream::Async, count())],
        op::S_WAIT_TENSORCNT => vec![(Stream::Tensor, count())],
        op::S_BARRIER_WAIT => vec![(Stream::Barrier, 0)],
        _ => Vec::new(),
    };
    if Counter::X.exists(subtarget) {
        let everything = drains_addresses(inst.opcode);
        if everything || inst.has(Prop::SMRD) {
            drains.push((Stream::VectorAddress, 0));
        }
        if everything || inst.has(Prop::VMEM) {
            drains.push((Stream::ScalarAddress, 0));
        }
    }
    drains
}

fn drains_addresses(opcode: Opcode) -> bool {
    let is_split_barrier = opcode == op::S_BARRIER_WAIT || opcode.is_barrier_start() && opcode != op::S_BARRIER;
    opcode.has(Prop::BRANCH | Prop::CALL | Prop::RETURN | Prop::TRAP) || is_split_barrier || opcode.is_send_message()
}
