//! What a wave is doing, in words.

use super::Course;
use crate::analysis::values::{Question, Way};
use crate::audit::StepId;
use crate::audit::hardware::{Access, Hold};
use crate::audit::lds::{Conflict, RaceKind};
use crate::audit::stepper::{Collision, Operation, Status, Wave, Workgroup};
use crate::explain::{block_name, code, inst_name, register_name, respell, text};
use crate::ir::{BlockId, Reg, RegFlags, RegOperand};
use crate::records::{Severity, Text, WaveLanes};
use crate::syntax::mir::Printer;
use crate::target::PhysReg;

pub struct Words<'a> {
    wave: &'a Wave<'a>,
    /// If there are two waves: this one's number, and the other's.
    numbers: Option<(u32, u32)>,
    printer: Printer<'a>,
    /// Whether the code is MIR that is shown as assembly.
    respells: bool,
}

impl<'a> Words<'a> {
    pub(super) fn new(course: &Course<'a>, group: &'a Workgroup<'a>) -> Self {
        let numbers = group.other().map(|(other, _)| (group.turn as u32, other as u32));
        let (printer, respells) = (course.machine.printer(course.version), course.machine.is_shown_as_assembly());
        Self { wave: group.wave(), numbers, printer, respells }
    }

    pub fn register(&self, reg: Reg) -> String {
        self.operand(RegOperand::new(reg, RegFlags::empty()))
    }

    pub fn operand(&self, operand: RegOperand) -> String {
        let name = register_name(&self.printer, operand.reg, operand.sub);
        if self.respells { respell::registers(&name) } else { name }
    }

    pub fn line(&self, step: StepId) -> u32 {
        self.wave.function[self.wave.program[step].inst].line
    }

    /// `DS_READ_B32` at line 8.
    pub fn step(&self, step: StepId) -> Text {
        text![code(inst_name(self.wave.inst(step), self.wave.subtarget)), " at line ", self.line(step)]
    }

    fn producer(&self, operation: &Operation) -> Text {
        operation.producer.map_or_else(|| text!["An operation of the caller"], |step| self.step(step))
    }

    pub fn opcode(&self, operation: &Operation) -> String {
        operation
            .producer
            .map_or_else(|| "caller".to_owned(), |step| inst_name(self.wave.inst(step), self.wave.subtarget))
    }

    /// The registers that an operation has yet to write.
    pub fn results(&self, operation: &Operation) -> Vec<String> {
        let written = if operation.token.hold == Hold::Write { self.wave.registers(operation) } else { Vec::new() };
        written.into_iter().map(|reg| self.register(reg)).collect()
    }

    pub fn label(&self, operation: &Operation) -> String {
        self.results(operation).into_iter().next().unwrap_or_else(|| self.opcode(operation))
    }

    pub fn block(&self, block: BlockId) -> String {
        let name = block_name(self.wave.function, block);
        if self.wave.route.contains(&block) { format!("{name} again") } else { name }
    }

    pub fn status(&self, lanes: Option<&WaveLanes>) -> Text {
        let wave = self.wave;
        let finished = wave.finished.last().map(|done| {
            if done.producer.is_none() {
                return text!["What the caller left in flight has finished. "];
            }
            let result = self.results(done).first().map(|reg| text![", and wrote ", code(reg)]);
            text![self.producer(done), " has finished", result, ". "]
        });
        let name = |block| code(block_name(wave.function, block));
        let overruled =
            wave.overruled.map(|block| text!["By its values, the wave would have gone to ", name(block), ". "]);
        let question = wave.question().filter(|question| question.steers);
        let changed = match (lanes, &finished, question) {
            (Some(lanes), None, None) => lanes.masks.iter().find(|mask| mask.changed != 0),
            _ => None,
        };
        let changed = changed.map(|mask| text![code(&mask.name), " now has ", &*mask.description, ". "]);
        let now = match wave.status() {
            _ if let Some(question) = question => self.question(question),
            Status::Stalled(stall) if !stall.is_full && wave.waits_for_caller() => {
                text!["Stalled: the wave waits for what its caller may have left in flight."]
            }
            Status::Stalled(stall) => {
                let (name, count) = (code(stall.counter.name(wave.subtarget)), wave.count(stall.counter));
                if stall.is_full {
                    text!["Stalled: ", name, " is full at ", count, ", so the next operation cannot issue."]
                } else {
                    text!["Stalled: ", name, " is ", count, ", and the wave waits until it is ", stall.limit, "."]
                }
            }
            Status::AtBarrier => {
                let (own, other) = self.numbers.unwrap_or_default();
                text!["Wave ", own, " waits at the barrier until wave ", other, " has signalled it, or has ended."]
            }
            Status::Ready(_) if self.numbers.is_some() && wave.is_at_barrier() => {
                text!["The barrier is open, so the wave can pass it."]
            }
            Status::Ready(step) if !wave.program[step].effects.wait.is_empty() => {
                text!["The counters are low enough, so the wave can pass the wait."]
            }
            Status::Ready(step) => text!["Next: ", self.step(step), "."],
            Status::Choosing if let Some((_, way)) = wave.known_way() => self.known_way(way),
            Status::Choosing => text!["A branch on a value that is not known. Pick the way that the wave takes."],
            Status::Ended => text!["The wave has reached the end."],
        };
        text![overruled, finished, changed, now]
    }

    fn question(&self, question: Question) -> Text {
        let (step, mask) =
            (self.wave.asker(&question).map(|step| self.step(step)), code(self.operand(question.register)));
        let cause = match question.writer {
            Some(_) => text![step, " makes ", mask, " of values that are not known."],
            None => text![step, " needs ", mask, ", which is not known."],
        };
        let request =
            if question.is_uniform { " It is the same in all lanes: pick all or none." } else { " Pick its lanes." };
        text![cause, request]
    }

    fn known_way(&self, Way { to, tested, is_zero }: Way) -> Text {
        let state = match (tested == PhysReg::SCC, is_zero) {
            (true, true) => " is 0",
            (true, false) => " is 1",
            (false, true) => " has no lane",
            (false, false) => " has a lane",
        };
        let block = code(block_name(self.wave.function, to));
        text!["Next: the branch. ", code(self.register(tested.into())), state, ", so the wave goes to ", block, "."]
    }

    pub fn collision(&self, collision: &Collision) -> (Severity, Text) {
        let Collision { step, with, register, access, doubt, lds } = collision;
        let (severity, kind) =
            if doubt.is_none() { (Severity::Error, "Race: ") } else { (Severity::Warning, "Possible race: ") };
        if let Some(conflict) = lds {
            return (severity, text![kind, self.lds_collision(collision, conflict)]);
        }
        let what = register.map_or_else(|| text!["memory"], |reg| text![code(self.register(reg))]);
        let verb = match (access, with.token.hold) {
            (Access::Fence(_), _) => text!["ran past a fence's demand"],
            (Access::Return, _) => text!["returned"],
            (Access::Read, _) => text!["read the old value of ", what],
            (Access::Write, Hold::Write) => text!["wrote ", what, ", which will be overwritten"],
            (Access::Write, Hold::Read) => text!["overwrote ", what, " before it was read"],
        };
        (severity, text![kind, self.step(*step), " ", verb, ". ", self.producer(with), " is still in flight."])
    }

    /// It names no address, since the audit's may be that of another trip of a loop.
    fn lds_collision(&self, collision: &Collision, conflict: &Conflict) -> Text {
        let verb = match (conflict.second, collision.access) {
            (None, _) => " leads to code that may touch LDS",
            (_, Access::Read) => " read LDS",
            _ => " wrote LDS",
        };
        let numbers = if collision.is_between_waves() { self.numbers } else { None };
        let own = numbers.map(|(own, _)| format!("wave {own}'s "));
        let other = numbers.map(|(_, other)| format!("Wave {other}'s "));
        let cause = match conflict.kind {
            RaceKind::Barrier => text![": the barrier at line ", self.line(conflict.at), " did not wait for it."],
            RaceKind::NoBarrier => text![", and no barrier lies between."],
            RaceKind::OwnWave => text!["."],
        };
        let is_unsure = conflict.address.is_none() && conflict.second.is_some();
        let caveat = is_unsure.then(|| text![" It is safe only if their addresses are apart."]);
        let first = text![other, self.step(conflict.first), " is still in flight", cause];
        text![own, self.step(collision.step), verb, ". ", first, caveat]
    }
}
