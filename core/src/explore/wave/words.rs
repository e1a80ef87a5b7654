//! What a wave is doing, in words.

use crate::audit::StepId;
use crate::audit::hardware::{Access, Hold, Stream};
use crate::audit::stepper::{Collision, Operation, Queue, Status, Wave};
use crate::explore::audit::inst_name;
use crate::explore::machine::block_name;
use crate::explore::{Inline, Severity, Text};
use crate::ir::{BlockId, Reg};
use crate::syntax::mir::Printer;

pub struct Words<'a> {
    wave: &'a Wave<'a>,
    printer: Printer<'a>,
}

/// Running text in which backquotes mark code. Opcodes and registers have none of their own.
fn marked(text: &str) -> Text {
    let pieces = text.split('`').enumerate().filter(|(_, piece)| !piece.is_empty());
    pieces
        .map(|(at, piece)| if at % 2 == 0 { Inline::Words(piece.into()) } else { Inline::Code(piece.into()) })
        .collect()
}

impl<'a> Words<'a> {
    pub fn new(wave: &'a Wave<'a>) -> Self {
        Self { wave, printer: Printer::new(wave.function, wave.subtarget) }
    }

    pub fn register(&self, reg: Reg) -> String {
        let mut name = String::new();
        self.printer.register(reg, None, &mut name);
        name
    }

    pub fn line(&self, step: StepId) -> u32 {
        self.wave.function[self.wave.program[step].inst].line
    }

    /// `DS_READ_B32` at line 8.
    pub fn step(&self, step: StepId) -> String {
        format!("`{}` at line {}", inst_name(self.wave.inst(step), self.wave.subtarget), self.line(step))
    }

    fn producer(&self, operation: &Operation) -> String {
        operation.producer.map_or_else(|| "An operation of the caller".to_owned(), |step| self.step(step))
    }

    pub fn opcode(&self, operation: &Operation) -> String {
        operation
            .producer
            .map_or_else(|| "caller".to_owned(), |step| inst_name(self.wave.inst(step), self.wave.subtarget))
    }

    /// The registers that an operation has yet to write.
    pub fn results(&self, operation: &Operation) -> Vec<String> {
        let written = self.wave.registers(operation).into_iter().filter(|_| operation.token.hold == Hold::Write);
        written.map(|reg| self.register(reg)).collect()
    }

    pub fn label(&self, operation: &Operation) -> String {
        self.results(operation).into_iter().next().unwrap_or_else(|| self.opcode(operation))
    }

    pub fn queue(&self, queue: Queue) -> &'static str {
        match queue {
            Queue::Counter(counter) => counter.name(self.wave.subtarget),
            Queue::Own(Stream::Tensor) => "tensorcnt",
            Queue::Own(_) => "asynccnt",
        }
    }

    pub fn block(&self, block: BlockId) -> String {
        let name = block_name(self.wave.function, block);
        if self.wave.route.contains(&block) { format!("{name} again") } else { name }
    }

    pub fn status(&self) -> Text {
        let wave = self.wave;
        let mut text = String::new();
        if let Some(done) = wave.finished.last() {
            let result = self.results(done).first().map(|reg| format!(", and wrote `{reg}`"));
            text = format!("{} has finished{}. ", self.producer(done), result.unwrap_or_default());
        }
        text += &match wave.status() {
            Status::Stalled(_, stall) => {
                let (name, count) = (self.queue(stall.queue), wave.count(stall.queue));
                if stall.is_full {
                    format!("Stalled: `{name}` is full at {count}, so the next operation cannot issue.")
                } else {
                    format!("Stalled: `{name}` is {count}, and the wave waits until it is {}.", stall.limit)
                }
            }
            Status::Ready(step) if wave.limits(step).any(|stall| !stall.is_full) => {
                "The counters are low enough, so the wave can pass the wait.".to_owned()
            }
            Status::Ready(step) => format!("Next: {}.", self.step(step)),
            Status::Choosing => "A branch. Pick the way that the wave takes.".to_owned(),
            Status::Ended => "The wave has reached the end.".to_owned(),
        };
        marked(&text)
    }

    pub fn collision(&self, collision: &Collision) -> (Severity, Text) {
        let Collision { step, with, register, access, doubt } = collision;
        let what = register.map_or_else(|| "memory".to_owned(), |reg| format!("`{}`", self.register(reg)));
        let deed = match (access, with.token.hold) {
            (Access::Fence(_), _) => "ran past a fence's demand".to_owned(),
            (Access::Return, _) => "returned".to_owned(),
            (Access::Read, _) => format!("read the old value of {what}"),
            (Access::Write, Hold::Write) => format!("wrote {what}, which will be overwritten"),
            (Access::Write, Hold::Read) => format!("overwrote {what} before it was read"),
        };
        let (severity, kind) =
            if doubt.is_none() { (Severity::Error, "Race") } else { (Severity::Warning, "Possible race") };
        (severity, marked(&format!("{kind}: {} {deed}. {} is still in flight.", self.step(*step), self.producer(with))))
    }
}
