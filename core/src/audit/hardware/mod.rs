//! What the hardware does with each instruction, as far as waits are concerned. `docs/hardware.md` gives the sources.
//!
//! An instruction first stalls for its [`Effects::wait`], then touches its operands, then leaves [`Token`]s in flight.
//! A token adds one to a counter until it retires, and until then it holds some [`Place`]s. Tokens of one ordered
//! [`Stream`] retire in the order of issue; nothing else is ordered. This model knows nothing of paths or of checking.

mod operands;
mod stream;
mod tokens;

use smallvec::SmallVec;

use crate::ir::{Function, Inst, InstId};
use crate::target::{Bank, Counter, Generation, Opcode, PhysReg, Prop, Role, Subtarget, Wait, op};
pub use operands::reads;
pub use stream::{Port, Stream};
pub use tokens::left_by_caller;

/// Something that an operation in flight can hold, and that a later instruction can touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Reg(PhysReg),
    /// The half of a VGPR beside this one. On gfx11 and gfx12 a 16-bit load of either half can disturb the other.
    OtherHalf(PhysReg),
    /// Every VGPR and AGPR.
    VectorRegs,
    /// Every SGPR.
    ScalarRegs,
    /// The contents of LDS, at any address.
    Lds,
    /// The effect on memory of whatever this counter counts. Only a fence touches it.
    Memory(Counter),
    /// The same, for loads into LDS alone.
    LdsLoads,
}

impl Place {
    /// The register that the instruction names.
    pub fn reg(self) -> Option<PhysReg> {
        if let Self::Reg(reg) | Self::OtherHalf(reg) = self { Some(reg) } else { None }
    }

    pub fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (Self::Reg(one), Self::Reg(other)) => one.overlaps(other),
            (Self::Reg(reg), place) | (place, Self::Reg(reg)) => match place {
                Self::OtherHalf(half) => {
                    (reg.bank(), reg.index(), reg.bits()) == (half.bank(), half.index(), half.bits()) && reg != half
                }
                Self::VectorRegs => reg.is_vector(),
                Self::ScalarRegs => reg.bank() == Bank::Sgpr,
                _ => false,
            },
            _ => self == other,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    /// The function returns, and its caller may do anything with the place.
    Return,
    /// A fence asked, by this soft wait, for the operations to be complete here.
    Fence(InstId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    pub place: Place,
    pub access: Access,
}

/// A fact that the text lacks, and without which a missing wait is only possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doubt {
    /// Whether a FLAT access reaches LDS.
    Flat,
    /// Whether a FLAT access stays in memory, so that its count as an LDS access comes back early.
    FlatInMemory,
    /// Whether two accesses to LDS overlap.
    LdsAddress,
    /// Whether memory instructions are replayed after a page fault.
    Replay,
    /// That too, and whether a branch that is not taken waits for addresses to be translated.
    UntakenBranch,
    /// Before gfx10, whether a sample and a load write their registers in order.
    SamplerOrder,
    /// Whether 16-bit loads of two kinds disturb each other in one register.
    Halves,
    /// Whether the barrier that is waited for is the one that answers in SCC.
    BarrierId,
    /// What the caller left in flight, or waits for.
    Caller,
    /// What a callee that does not follow LLVM's calling convention waits for.
    Callee,
    /// What an instruction that is not known does.
    Unknown,
    /// Whether the path can run. There were too many to follow their values.
    Path,
}

impl Doubt {
    /// The streams that a step with this doubt may have drained, or not.
    pub fn may_drain(self, stream: Stream) -> bool {
        match self {
            Self::UntakenBranch => matches!(stream, Stream::VectorAddress | Stream::ScalarAddress),
            Self::BarrierId => stream == Stream::Barrier(None),
            Self::Callee => !stream.outlives_calls(),
            _ => false,
        }
    }

    /// A branch that is taken does wait for addresses to be translated.
    pub fn outlives_jumps(doubt: Option<Self>) -> bool {
        doubt != Some(Self::UntakenBranch)
    }
}

/// One count of one operation in flight.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

impl Token {
    /// Whether it is the count that holds its instruction's results.
    pub fn has_results(&self) -> bool {
        self.hold == Hold::Write && self.stream.stage_of().is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    pub wait: Wait,
    /// Streams that are emptied here, without a wait on their counter.
    pub drains: Vec<Stream>,
    /// Set if it may drain some more streams, [depending on this](Doubt::may_drain).
    pub may_drain: Option<Doubt>,
    pub touches: SmallVec<[Touch; 4]>,
    pub tokens: Vec<Token>,
    /// Set if the touches are a guess.
    pub doubt: Option<Doubt>,
    /// It is a call, and the callee's first act is to wait for all but stores.
    pub calls: bool,
    /// It is gfx12's `s_waitcnt`, which waits for everything, whatever its operand says.
    pub ignores_operand: bool,
}

impl Effects {
    pub fn of(inst: &Inst, subtarget: &Subtarget) -> Self {
        if inst.has(Prop::META) || inst.opcode == op::BUNDLE {
            return Self::default();
        }
        let mut effects = Self {
            wait: wait_of(inst, subtarget),
            drains: drains_of(inst, subtarget),
            may_drain: doubtful_drain_of(inst, subtarget),
            touches: operands::touches(inst, subtarget),
            tokens: tokens::issued_by(inst, subtarget),
            doubt: inst.is_unknown().then_some(Doubt::Unknown),
            calls: inst.has(Prop::CALL),
            ignores_operand: ignores_operand(inst, subtarget),
        };
        if inst.has(Prop::RETURN) && !inst.has(Prop::CALL) && !ends_program(inst) {
            effects.returns();
        }
        effects
    }

    /// As [`Self::of`], but with what the assembly round the instruction says.
    pub fn within(function: &Function, inst: &Inst, subtarget: &Subtarget) -> Self {
        let mut effects = Self::of(inst, subtarget);
        let Some(assembly) = function.assembly else { return effects };
        let has_mode = matches!(subtarget.generation(), Generation::Gfx10 | Generation::Gfx11);
        if !assembly.is_memory_ordered && has_mode && inst.has(Prop::USES_SAMPLER | Prop::IMAGE_BVH) {
            let samples = effects.tokens.iter_mut().filter(|token| token.stream == Stream::Vector);
            samples.for_each(|token| token.stream = Stream::UnorderedSample);
        }
        if inst.calls_by_other_convention() {
            (effects.calls, effects.may_drain) = (false, Some(Doubt::Callee));
        }
        effects
    }

    /// Hands all registers back to the caller.
    pub fn returns(&mut self) {
        let places = [Place::VectorRegs, Place::ScalarRegs];
        self.touches.extend(places.map(|place| Touch { place, access: Access::Return }));
    }

    /// What an operation in flight depends on after this step, if it depended on `doubt` before.
    pub fn doubt_after(&self, stream: Stream, doubt: Option<Doubt>) -> Option<Doubt> {
        match self.may_drain {
            Some(new) if new.may_drain(stream) && matches!(doubt, None | Some(Doubt::Replay)) => Some(new),
            _ => doubt,
        }
    }
}

/// `S_ENDPGM` and its variants are the returns in the SOPP format. They have no caller.
pub fn ends_program(inst: &Inst) -> bool {
    inst.has(Prop::RETURN) && inst.has(Prop::SOPP)
}

/// Whether it is of the FLAT format, and its opcode does not say which memory it goes to.
pub fn is_generic_flat(inst: &Inst) -> bool {
    inst.has(Prop::FLAT) && !inst.has(Prop::SEGMENT_SPECIFIC_FLAT)
}

fn ignores_operand(inst: &Inst, subtarget: &Subtarget) -> bool {
    inst.opcode == op::S_WAITCNT && subtarget.generation() >= Generation::Gfx12
}

fn wait_of(inst: &Inst, subtarget: &Subtarget) -> Wait {
    if inst.opcode == op::S_WAIT_IDLE || ignores_operand(inst, subtarget) {
        return Counter::all_on(subtarget).fold(Wait::NONE, |wait, counter| wait.combine(Wait::on(counter, 0)));
    }
    let (counter, role) = match inst.opcode {
        op::S_WAIT_ASYNCCNT => (Counter::Async, Role::Simm16),
        op::S_WAIT_TENSORCNT => (Counter::Tensor, Role::Simm16),
        _ if inst.has(Prop::VINTERP) => (Counter::Exp, Role::Waitexp),
        _ => return inst.guaranteed_wait(subtarget).unwrap_or(Wait::NONE),
    };
    let count = inst.imm(role).and_then(|count| u32::try_from(count).ok());
    count.map_or(Wait::NONE, |count| Wait::on(counter, count).effective(subtarget))
}

/// The barrier that an instruction names. The numbers below 0 are those of the workgroup, the trap and the cluster.
fn barrier_of(inst: &Inst) -> Option<i8> {
    let names_it = matches!(inst.opcode, op::S_BARRIER_WAIT | op::S_BARRIER_SIGNAL_ISFIRST_IMM);
    if names_it { inst.first_imm().map(|number| number as i8) } else { None }
}

fn drains_of(inst: &Inst, subtarget: &Subtarget) -> Vec<Stream> {
    let mut drains = Vec::new();
    if inst.opcode == op::S_BARRIER_WAIT {
        drains.push(Stream::Barrier(barrier_of(inst)));
    }
    if Counter::X.exists(subtarget) {
        let everything = drains_addresses(inst.opcode);
        if everything || inst.has(Prop::SMRD) {
            drains.push(Stream::VectorAddress);
        }
        if everything || inst.has(Prop::VMEM) {
            drains.push(Stream::ScalarAddress);
        }
    }
    drains
}

fn doubtful_drain_of(inst: &Inst, subtarget: &Subtarget) -> Option<Doubt> {
    if inst.opcode == op::S_BARRIER_WAIT {
        // M0 cannot name a barrier whose number is below 0.
        return barrier_of(inst).is_some_and(|number| number >= 0).then_some(Doubt::BarrierId);
    }
    (is_conditional_branch(inst.opcode) && Counter::X.exists(subtarget)).then_some(Doubt::UntakenBranch)
}

fn is_conditional_branch(opcode: Opcode) -> bool {
    opcode.has(Prop::BRANCH) && !opcode.has(Prop::BARRIER)
}

fn drains_addresses(opcode: Opcode) -> bool {
    let is_split_barrier = opcode == op::S_BARRIER_WAIT || opcode.is_barrier_start() && opcode != op::S_BARRIER;
    let jumps = opcode.has(Prop::BRANCH | Prop::CALL | Prop::RETURN | Prop::TRAP) && !is_conditional_branch(opcode);
    jumps || is_split_barrier || opcode.is_send_message()
}
