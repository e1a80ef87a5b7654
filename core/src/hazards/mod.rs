//! The hazards: pairs of instructions that the hardware does not keep apart by itself. See `docs/hazards.md`.
//!
//! Each is a row of [`all`]. It names a producer, a later consumer, the registers that they share, how far apart they
//! must be, and what to insert if they are not. A row holds for MIR and for assembly alike, and says nothing of how to
//! search for it.
//!
//! [`Recognizer`] is llc's way to search, with its shortcuts. Whoever asks what is safe must read the rows alone, those
//! of [`beyond_passes`] too, and mind where a row is only a [`Caution`].

pub mod caution;
pub mod class;
mod forwarding;
mod gpus;
mod link;
pub mod recognizer;
mod table;

pub use caution::Caution;
pub use class::Class;
pub use forwarding::{Forwarding, Verdict};
pub use gpus::Gpus;
pub use link::{File, Link, Part, Shared, is_mask_candidate, is_sgpr, is_vcc};
pub use recognizer::{Conflict, Recognizer};
pub use table::{SALU_SGPR_READ, VALU_SGPR_READ, VALU_VCC_READ, all, beyond_passes};

use smallvec::SmallVec;

use crate::analysis::timing::{latency_of, matrix_variant};
use crate::ir::Inst;
use crate::target::{DepCtr, Generation, Model, PhysReg, Prop, Role, Subtarget, op};

#[derive(Clone, Copy, Debug)]
pub struct Hazard {
    /// Unique, and listed in `docs/hazards.md`.
    pub name: &'static str,
    pub gpus: Gpus,
    pub producer: Class,
    pub consumer: Class,
    /// Any one of these makes the hazard. With none, the two need share no register.
    pub shared: &'static [Link],
    pub pattern: Pattern,
    pub distance: Distance,
    pub unit: Unit,
    /// One such instruction between the two ends the hazard at any distance.
    pub cleared_by: Class,
    pub remedy: Remedy,
    /// The function of LLVM 22.1 that states it. Empty if none does.
    pub source: &'static str,
    /// Who else states it. Empty if it rests on LLVM alone.
    pub confirmed_by: &'static str,
}

/// What else must hold, beyond the two classes and a shared register.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Pair,
    /// The consumer needs the remedy whatever comes before it.
    Alone,
    /// Both name the same register of `s_setreg` and `s_getreg`.
    SameHardwareRegister,
    /// An instruction of this class lies between the two.
    Across(Class),
    /// Fewer than this many transcendentals lie between the two.
    FewerTranscendentals(u32),
    /// Some part of the register is not written between the two.
    NotRewritten,
    /// The two are in one unbroken run of their class, in which a register is both written and read. A page fault
    /// replays the whole run.
    Clause,
    /// See [`Forwarding`].
    PartialForwarding,
    /// A VALU instruction has read the register, or the other of its pair, at some time before the producer.
    AfterValuRead,
    /// The wave is in expert scheduling mode. Only instructions that finish in order with the producer add to the
    /// distance, and a wait for no more than that distance ends the hazard.
    ExpertMode,
}

/// How much must lie between producer and consumer.
#[derive(Clone, Copy, Debug)]
pub enum Distance {
    /// No distance is enough.
    Unlimited,
    Fixed(u32),
    /// The first case that fits decides. If none does, there is no hazard.
    ByCase(&'static [Case]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// One for each instruction, and `n + 1` for `s_nop n`.
    WaitStates,
    Valus,
    /// ALU instructions that write a scalar register.
    SgprWrites,
}

/// A line within a row, for narrower classes.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub gpus: Gpus,
    pub producer: Class,
    pub consumer: Class,
    pub when: When,
    /// For a producer that takes 2, 4, 8 and 16 passes.
    pub by_passes: [u32; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Always,
    /// The consumer names exactly the producer's result, and not a part of it or more.
    SameTuple,
    OtherOpcode,
}

/// What is inserted before the consumer, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// `s_nop`, for the wait states that are missing.
    Nop,
    /// One `v_nop` for each VALU instruction that is missing.
    VNop,
    /// A `v_mov_b32` of a register to itself, where the hardware would drop a `v_nop`.
    VMov,
    /// `s_mov_b32 null, 0`.
    SMovNull,
    /// `s_waitcnt_vscnt null, 0`.
    WaitStores,
    /// `s_wait_alu`, with these fields zero.
    WaitAlu(&'static [DepCtr]),
    WaitAluAfter(DepCtr),
    WaitAluAround(DepCtr),
    /// `s_wait_alu 0`.
    WaitIdle,
    /// The consumer's own `wait_vdst` allows no more VALU instructions in flight than lie between the two.
    OwnWaitVdst,
    /// The consumer's own `wait_vm_vsrc` is zero.
    OwnWaitVsrc,
    /// The shift takes its amount from another register.
    MoveShiftAmount,
    /// The shader runs at a raised priority, and lowers it for a moment after its exports.
    ExportPriority,
}

impl Hazard {
    /// The consumer's registers that a producer must touch.
    pub fn watched(&self, consumer: &Inst) -> SmallVec<[Shared; 8]> {
        let mut watched = SmallVec::new();
        for link in self.shared {
            link.for_each_register(consumer, |reg| watched.push(Shared { link, reg }));
        }
        watched
    }

    /// The same, without the repeats of a register.
    pub fn watched_once(&self, consumer: &Inst) -> SmallVec<[Shared; 8]> {
        let mut distinct = SmallVec::<[Shared; 8]>::new();
        for shared in self.watched(consumer) {
            if distinct.iter().all(|other| other.reg != shared.reg) {
                distinct.push(shared);
            }
        }
        distinct
    }

    /// The longest distance that it can ask for. `None` if there is no limit.
    pub fn reach(&self) -> Option<u32> {
        match self.distance {
            Distance::Unlimited => None,
            Distance::Fixed(distance) => Some(distance),
            Distance::ByCase(cases) => cases.iter().map(Case::reach).max(),
        }
    }
}

impl Remedy {
    /// The counters of `s_wait_alu` that it waits on, by itself or through the consumer's own field.
    pub fn fields(&self) -> &[DepCtr] {
        match self {
            Self::WaitAlu(fields) => fields,
            Self::WaitAluAfter(field) | Self::WaitAluAround(field) => std::slice::from_ref(field),
            Self::OwnWaitVdst => &[DepCtr::VA_VDST],
            Self::OwnWaitVsrc => &[DepCtr::VM_VSRC],
            _ => &[],
        }
    }
}

impl Case {
    /// `reg` is the consumer's.
    pub fn fits(&self, producer: &Inst, consumer: &Inst, reg: Option<PhysReg>, subtarget: &Subtarget) -> bool {
        let holds = match self.when {
            When::Always => true,
            When::SameTuple => producer.reg(Role::Vdst).and_then(|result| result.reg.phys()) == reg,
            When::OtherOpcode => producer.opcode != consumer.opcode,
        };
        holds
            && self.gpus.include(subtarget)
            && self.producer.has(producer, subtarget)
            && self.consumer.has(consumer, subtarget)
    }

    pub fn depends_on_passes(&self) -> bool {
        self.by_passes.iter().any(|&distance| distance != self.by_passes[0])
    }

    pub fn distance(&self, producer: &Inst, subtarget: &Subtarget) -> u32 {
        if !self.depends_on_passes() {
            return self.by_passes[0];
        }
        let column = [2, 4, 8].iter().position(|&column| column == passes(producer, subtarget));
        self.by_passes[column.unwrap_or(3)]
    }

    pub fn reach(&self) -> u32 {
        self.by_passes.into_iter().fold(0, u32::max)
    }
}

impl Unit {
    /// How much an instruction adds to a distance. Inline asm adds nothing, as it may be empty.
    pub fn of(self, inst: &Inst) -> u32 {
        match self {
            Self::WaitStates if inst.is_inline_asm() || inst.opcode == op::BUNDLE => 0,
            Self::WaitStates => inst.wait_states(),
            Self::Valus => inst.has(Prop::VALU).into(),
            Self::SgprWrites => {
                let writes_sgpr = inst.defs().filter_map(|def| def.reg.phys()).any(is_sgpr);
                u32::from(inst.has(Prop::SALU | Prop::VALU) && writes_sgpr)
            }
        }
    }
}

/// The most wait states that one `s_nop` gives. Its immediate has grown from 3 bits to 4 and to 7.
pub fn longest_nop(subtarget: &Subtarget) -> u32 {
    match subtarget.generation() {
        Generation::Gfx6 | Generation::Gfx7 => 8,
        Generation::Gfx12 => 128,
        _ => 16,
    }
}

/// How many passes a matrix instruction takes, which is its latency in the machine model.
pub fn passes(inst: &Inst, subtarget: &Subtarget) -> u32 {
    latency_of(inst, Model::of(subtarget.gpu()).and_then(|model| model.timing(inst.opcode, matrix_variant(inst))))
}
