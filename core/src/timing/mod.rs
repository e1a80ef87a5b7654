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
pub use clock::{Clock, StallCause};
pub use needs::{Need, Needs, Operation, Purpose};
pub use nops::{Nops, is_nop};
pub use route::{complete_route, follow_route};
pub use steady::{Delay, SteadyState};
pub use trips::{Trip, Trips};

use crate::analysis::alias::are_declared_apart;
use crate::audit::hardware::{Access, Hold, Place, Stream, Token, Touch, reads};
use crate::audit::{Program, StepId};
use crate::ir::{AddressSpace, BlockId, Function, Inst};
use crate::llvm_ir::Facts;
use crate::records::Latencies;
use crate::target::{Counter, Generation, Model, Subtarget};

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
    pub has_virtual_registers: bool,
    /// Whether its waits say which loads into LDS an access depends on. Addresses are not known, so otherwise an access
    /// is taken to depend on all of them.
    pub has_lds_waits: bool,
}

impl<'a> Timed<'a> {
    pub fn new(function: &'a Function, subtarget: &'a Subtarget, ir: &'a Facts, latencies: Latencies) -> Self {
        let program = Program::new(function, subtarget, &[]);
        let counts_loads = |(counter, _)| matches!(counter, Counter::Load | Counter::Async | Counter::Tensor);
        let has_lds_waits = program.all_steps().any(|step| step.effects.wait.iter().any(counts_loads));
        let usual = if subtarget.generation() < Generation::Gfx10 { CYCLES_OF_A_PASS } else { 1 };
        let (issue, model) = (latencies.issue.unwrap_or(usual), Model::of(subtarget.gpu()));
        let has_virtual_registers = function.has_virtual_registers();
        Self { function, subtarget, program, ir, issue, latencies, model, has_virtual_registers, has_lds_waits }
    }

    /// The instruction of a step, which may be inside inline asm.
    pub fn inst(&self, step: StepId) -> &Inst {
        self.program[step].instruction(self.function)
    }

    /// The steps of some blocks that become machine code.
    pub fn steps(&self, blocks: &[BlockId]) -> Vec<StepId> {
        let steps = blocks.iter().flat_map(|&block| self.program.steps(block));
        steps.filter(|&step| self.program[step].issued(self.function).is_some()).collect()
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
        let lands_later = || token.port.is_some() && effects.tokens.iter().any(|own| own.port == token.port);
        let conflicts = |touch: &Touch| match (token.hold, touch.access) {
            (Hold::Read, Access::Read) => false,
            (Hold::Write, Access::Write) => !lands_later(),
            _ => true,
        };
        let is_touched = |&held: &Place| effects.touches.iter().any(|it| held.overlaps(it.place) && conflicts(it));
        // The hardware model knows only physical registers.
        let reads_virtual_result = || {
            let mut results = self.inst(producer).defs().filter(|result| result.reg.virt().is_some());
            results.any(|result| self.inst(user).uses().any(|used| reads(used, result)))
        };
        token.places.iter().filter(|held| held.reg().is_some()).any(is_touched)
            || (self.has_virtual_registers && token.has_results() && reads_virtual_result())
    }

    fn accesses_lds(&self, step: StepId) -> bool {
        self.program[step].effects.touches.iter().any(|touch| touch.place == Place::Lds)
    }

    /// Whether `producer` loads into LDS, and nothing says that `user` accesses another part of it.
    fn may_need_lds(&self, user: StepId, producer: StepId) -> bool {
        let are_apart = || {
            let written = self.inst(producer).memory.iter().find(|access| access.address_space == AddressSpace::LOCAL);
            let both = written.zip(self.inst(user).memory.first());
            both.is_some_and(|(written, access)| are_declared_apart(self.ir, written, access))
        };
        self.accesses_lds(user) && self.inst(producer).opcode.loads_into_lds() && !are_apart()
    }
}
