//! Why a loop stalls, and what to try, in words. `core/tests/loops/` has a kernel for each piece of advice.

use crate::audit::StepId;
use crate::audit::hardware::Stream;
use crate::explain::{block_name, code, counted, decoded, immediate_of, inst_name, manual, text};
use crate::hazards::Conflict;
use crate::ir::{BlockId, InstId};
use crate::records::{Inline, RowRef, SourceLine, Text};
use crate::syntax::locations;
use crate::target::{Counter, op};
use crate::timing::{Advice, Delay, Need, Operation, Purpose, StallCause, Timed};

pub struct Words<'a> {
    timed: &'a Timed<'a>,
}

impl<'a> Words<'a> {
    pub fn new(timed: &'a Timed<'a>) -> Self {
        Self { timed }
    }

    fn source(&self, id: InstId) -> Option<SourceLine> {
        locations::of_inst(self.timed.ir, self.timed.function, id).map(SourceLine::new)
    }

    fn row_of(&self, id: InstId) -> RowRef {
        let inst = &self.timed.function[id];
        let label = inst_name(inst, self.timed.subtarget);
        RowRef { key: id.into(), label, line: Some(inst.line), index: None, source: self.source(id) }
    }

    pub fn row(&self, step: StepId) -> RowRef {
        let label = inst_name(self.timed.inst(step), self.timed.subtarget);
        RowRef { label, ..self.row_of(self.timed.program[step].inst) }
    }

    /// The branch back belongs to the loop's own statement.
    pub fn header(&self, header: BlockId, trip: &[StepId]) -> RowRef {
        let Timed { function, program, .. } = self.timed;
        RowRef {
            key: function.block_key(header).into(),
            label: block_name(function, header),
            line: Some(function[header].line),
            index: None,
            source: trip.iter().rev().find_map(|&step| self.source(program[step].inst)),
        }
    }

    fn link(&self, step: StepId) -> Inline {
        Inline::Row(self.row(step))
    }

    /// `s_waitcnt vmcnt(0)`, in MIR too.
    pub fn text(&self, step: StepId) -> String {
        let (inst, subtarget) = (self.timed.inst(step), self.timed.subtarget);
        let operand = match inst.opcode {
            op::S_NOP | op::S_WAIT_ASYNCCNT | op::S_WAIT_TENSORCNT => inst.first_imm().map(|count| count.to_string()),
            _ => immediate_of(inst).and_then(|wait| decoded(wait, subtarget)),
        };
        [inst_name(inst, subtarget)].into_iter().chain(operand).collect::<Vec<_>>().join(" ")
    }

    fn count(&self, counter: Counter, count: u32) -> Inline {
        code(format!("{}({count})", counter.name(self.timed.subtarget)))
    }

    pub fn nop(&self, hazard: Option<Conflict>) -> Text {
        let Some(Conflict { hazard, producer, consumer, needed, .. }) = hazard else {
            return text!["No hazard that LLVM mends with ", code("s_nop"), " needs it on this path."];
        };
        let link = |id| Inline::Row(self.row_of(id));
        let after = producer.map_or_else(|| text![" before it"], |producer| text![" after ", link(producer)]);
        let rule = manual(hazard.name, "hazards.md#the-rules");
        text![link(consumer), " needs ", counted(needed as usize, "wait state"), after, ", by rule ", rule, "."]
    }

    pub fn cause(&self, delay: &Delay, need: Option<&Need>) -> Text {
        let purpose = |awaited| need.map(|need| text![" ", self.purpose(need, awaited)]);
        let Some(stall) = delay.stall else {
            return match need.and_then(|need| need.retired.first()) {
                Some(youngest) => text![self.link(youngest.step), " is done by then.", purpose(youngest.step)],
                None => text!["After the first trip, it has nothing to wait for."],
            };
        };
        let awaited = text![self.link(stall.producer), ", issued ", counted(stall.lead as usize, "cycle"), " earlier."];
        let counter = code(stall.counter.name(self.timed.subtarget));
        match stall.cause {
            StallCause::Wait => text!["Waits for ", awaited, purpose(stall.producer)],
            StallCause::FullCounter => text![counter, " is full until the end of ", awaited],
            StallCause::MissingWait => text!["It has no wait, and is timed as if it waited for ", awaited],
        }
    }

    /// What the wait is for, after a sentence on the operation `awaited`.
    fn purpose(&self, need: &Need, awaited: StepId) -> Text {
        let (user, needed) = match need.purpose {
            Purpose::Register(user, needed) => (self.link(user), needed),
            Purpose::Lds(user, _) => return text![self.link(user), " may access the LDS that it fills."],
            Purpose::Order(step) => return text!["It must be done before ", self.link(step), "."],
            Purpose::Unknown => return text!["No register needs it before the next wait."],
        };
        if needed.step == awaited {
            return text![user, " needs its registers."];
        }
        let is_unordered = |it: &&Operation| !it.token.stream.is_ordered() || it.token.overtakes.is_some();
        let reason = match need.retired.iter().find(is_unordered) {
            Some(unordered) => text![", but ", self.link(unordered.step), " may finish out of order."],
            None => text![", which is done at ", self.count(need.counter, needed.younger), "."],
        };
        text!["The first to depend on the wait, ", user, ", needs only ", self.link(needed.step), reason]
    }

    /// The next instruction in the layout to read a load's result. The load of a kernel's argument has no source line,
    /// so this is how to tell which one it is.
    fn first_reader(&self, load: StepId) -> Option<InstId> {
        let Timed { function, program, .. } = self.timed;
        let (load, block) = (program[load].inst, program[load].block);
        let result = function[load].defs().next()?.reg;
        let later_blocks =
            (block.0 + 1..function.block_count() as u32).flat_map(|block| function.insts(BlockId(block)));
        let mut onward = function.insts_after(load).chain(later_blocks).filter(|&id| !function[id].is_debug());
        let is_overwritten = |id: InstId| function[id].defs().any(|def| def.reg.contains(result));
        onward
            .find(|&id| function[id].reads_reg(result) || is_overwritten(id))
            .filter(|&id| function[id].reads_reg(result))
    }

    pub fn advice(&self, advice: Advice) -> Text {
        let use_before_loop = |load: StepId| {
            let is_scalar = self.timed.program[load].effects.tokens.iter().any(|token| token.stream == Stream::Scalar);
            let statement = format!("asm volatile(\"\" :: \"{}\"(value));", if is_scalar { 's' } else { 'v' });
            text![" Wait for it before the loop. In source code, use its value once there: ", code(statement)]
        };
        match advice {
            Advice::ScalarLoad(load) => text![
                "The count is 0 because the scalar load ",
                self.link(load),
                " may still be in flight on the first trip, and finishes in any order.",
                self.first_reader(load).map(|reader| text![" It is for ", Inline::Row(self.row_of(reader)), "."]),
                use_before_loop(load)
            ],
            Advice::InvariantLoad(load) => text![
                "The wait is there for the invariant load ",
                self.link(load),
                ", which runs once before the loop. On later trips it only drains the loop's own accesses.",
                use_before_loop(load)
            ],
            Advice::Flat(access) => text![
                self.link(access),
                " is a FLAT access: its pointer is generic, so it counts as global memory and as LDS, and a wait for it \
                 must cover both. If it is always global, say so in the pointer's type: ",
                code("__attribute__((address_space(1)))"),
                ", or 3 for LDS."
            ],
            Advice::LdsScope(load) => text![
                "Without alias scopes, LLVM cannot tell whether ",
                self.link(load),
                " fills the buffer that is read next. If it does not, make each buffer a ",
                code("__shared__"),
                " array of its own, which gives it a scope; in IR, add ",
                code("!alias.scope"),
                " and ",
                code("!noalias"),
                "."
            ],
            Advice::FencedPrefetch(load) => text![
                "A fence waits like this for every load into LDS, ",
                self.link(load),
                " too. If nothing reads its buffer before the next barrier, replace the fences and the barrier with ",
                code(r#"asm volatile("s_waitcnt vmcnt(N) lgkmcnt(0)\ns_barrier" ::: "memory");"#),
                " where N is the number of loads that may stay in flight."
            ],
            Advice::LateLoad(load, products) => text![
                self.link(load),
                " issues after ",
                counted(products, "matrix instruction"),
                " that could have hidden it. Move the loads to the top of the loop, which may take more registers. In \
                 source code, keep LLVM from sinking them with ",
                code("__builtin_amdgcn_sched_barrier(0);"),
                " after them."
            ],
            Advice::WideFence(access) => text![
                "A fence that orders global memory waits like this for ",
                self.link(access),
                ". If yours only hands over LDS within the work-group, narrow it: ",
                code("__builtin_amdgcn_fence(order, \"workgroup\", \"local\")"),
                "."
            ],
        }
    }
}
