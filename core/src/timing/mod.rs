//! A model of one wave's time, which the timeline and the loops share. `docs/loops.md` gives its units and its limits.
//!
//! The wave issues in order. An instruction issues once its waits are met, its operands are ready and its units are
//! free. What that takes in the ALUs comes from LLVM's machine model, and each kind of memory has one fixed latency.
//! Where a wait is missing, the wave stalls as if it were there, so that code from before the wait pass can be compared
//! with code from after it. Other waves, caches and bandwidth are left out.

mod advice;
mod clock;
mod needs;
mod nops;
mod route;
mod steady;
mod trips;

pub use advice::{Advice, Adviser};
pub use clock::{Clock, Hindrance};
pub use needs::{Need, Needs, Operation, Purpose};
pub use nops::{Nops, is_nop};
pub use route::{complete_route, follow_route};
pub use steady::{Delay, SteadyState};
pub use trips::{Trip, Trips};

use crate::analysis::alias::are_declared_apart;
use crate::audit::hardware::{Access, Hold, Place, Stream, Token, Touch};
use crate::audit::{Program, StepId};
use crate::ir::{AddressSpace, BlockId, Function, Inst};
use crate::llvm_ir::Facts;
use crate::records::Latencies;
use crate::target::{Counter, Generation, Model, Prop, Subtarget, op};

/// Before gfx10, 64 lanes pass through a SIMD of 16, and LLVM's model counts those four cycles as one.
const CYCLES_OF_A_PASS: u16 = 4;

/// A function under some latencies.
pub struct Timed<'a> {
    pub function: &'a Function,
    pub subtarget: &'a Subtarget,
    pub program: Program,
    pub ir: &'a Facts,
    /// The cycles that one cycle of LLVM's model takes.
    pub issue: u16,
    latencies: Latencies,
    model: Option<&'static Model>,
    /// Whether its waits say which loads into LDS an access depends on. Addresses are not known, so otherwise an access
    /// is taken to depend on all of them.
    pub has_lds_waits: bool,
}

impl<'a> Timed<'a> {
    pub fn new(function: &'a Function, subtarget: &'a Subtarget, ir: &'a Facts, latencies: Latencies) -> Self {
        let program = Program::new(function, subtarget, &[]);
        let mut steps = function.blocks().flat_map(|block| program.steps(block)).map(|step| &program[step]);
        let counts_loads = |(counter, _)| matches!(counter, Counter::Load | Counter::Async | Counter::Tensor);
        let has_lds_waits = steps.any(|step| step.effects.wait.iter().any(counts_loads));
        let usual = if subtarget.generation() < Generation::Gfx10 { CYCLES_OF_A_PASS } else { 1 };
        let (issue, model) = (latencies.issue.unwrap_or(usual), Model::of(subtarget.gpu()));
        Self { function, subtarget, program, ir, issue, latencies, model, has_lds_waits }
    }

    /// The instruction of a step, which may be inside inline asm.
    pub fn inst(&self, step: StepId) -> &Inst {
        self.program[step].instruction(self.function)
    }

    /// The steps of some blocks that become machine code.
    pub fn steps(&self, blocks: &[BlockId]) -> Vec<StepId> {
        let is_code = |inst: &Inst| !inst.has(Prop::META) && inst.opcode != op::BUNDLE && !inst.is_inline_asm();
        blocks.iter().flat_map(|&block| self.program.steps(block)).filter(|&step| is_code(self.inst(step))).collect()
    }

    fn latency(&self, stream: Stream) -> u64 {
        u64::from(match stream.counter(self.subtarget) {
            _ if !stream.stage_of().is_empty() => self.issue,
            Counter::Ds if matches!(stream, Stream::Lds | Stream::Gds) => self.latencies.lds,
            Counter::Ds | Counter::Km => self.latencies.scalar_memory,
            Counter::Exp => self.latencies.lds,
            _ => self.latencies.vector_memory,
        })
    }

    /// Whether `user` touches a register that an operation of `producer` holds.
    fn needs_register(&self, user: StepId, producer: StepId, token: &Token) -> bool {
        let effects = &self.program[user].effects;
        let lands_later = token.port.is_some() && effects.tokens.iter().any(|own| own.port == token.port);
        let conflicts = |touch: &Touch| match (token.hold, touch.access) {
            (Hold::Read, Access::Read) => false,
            (Hold::Write, Access::Write) if lands_later => false,
            _ => token.places.iter().any(|place| place.reg().is_some() && place.overlaps(touch.place)),
        };
        // The hardware model knows only physical registers.
        let has_result = token.hold == Hold::Write && token.stream.stage_of().is_empty();
        let mut results = self.inst(producer).defs().filter(|result| has_result && result.reg.virt().is_some());
        effects.touches.iter().any(conflicts)
            || results.any(|result| self.inst(user).uses().any(|used| clock::reads(used, result)))
    }

    /// Whether `producer` loads into LDS, and nothing says that `user` accesses another part of it.
    fn may_need_lds(&self, user: StepId, producer: StepId) -> bool {
        let accesses_lds = || self.program[user].effects.touches.iter().any(|touch| touch.place == Place::Lds);
        let are_apart = || {
            let written = self.inst(producer).memory.iter().find(|access| access.address_space == AddressSpace::LOCAL);
            let both = written.zip(self.inst(user).memory.first());
            both.is_some_and(|(written, access)| are_declared_apart(self.ir, written, access))
        };
        self.inst(producer).opcode.loads_into_lds() && accesses_lds() && !are_apart()
    }
}
