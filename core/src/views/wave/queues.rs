//! A wave's counters, each as the queue of its operations in flight.
//!
//! What a caller may have left is one entry, and is listed only while it matters: the next instruction waits for it, or
//! the last one raced with it.

use super::words::Words;
use crate::audit::stepper::{Move, Operation, Wave};
use crate::records::{WaveOperation, WaveQueue};
use crate::target::Counter;

/// A queue for each counter that the function uses, or that has something to show. `then` gives the script with more moves.
pub fn queues(wave: &Wave, words: &Words, then: &dyn Fn(Vec<Move>) -> String) -> Vec<WaveQueue> {
    let tokens = wave.program.all_steps().flat_map(|step| &step.effects.tokens);
    let used = tokens.fold(0, |used, token| used | token.stream.counter(wave.subtarget).bit());
    let listed = |counter: Counter| {
        let queue = queue(wave, counter, words, then);
        (used & counter.bit() != 0 || !queue.operations.is_empty()).then_some(queue)
    };
    Counter::WAITCNT.into_iter().chain([Counter::Async, Counter::Tensor]).filter_map(listed).collect()
}

fn queue(wave: &Wave, counter: Counter, words: &Words, then: &dyn Fn(Vec<Move>) -> String) -> WaveQueue {
    let count = wave.count(counter);
    let limits = wave.next().into_iter().flat_map(|step| wave.limits(step));
    let binding = limits.filter(|stall| stall.counter == counter && (!stall.is_full || count > stall.limit));
    let limit = binding.map(|stall| stall.limit).min();

    let (callers, own): (Vec<&Operation>, Vec<_>) =
        wave.in_flight.iter().filter(|it| it.counter == counter).partition(|it| it.producer.is_none());
    let has_raced = wave.collisions.iter().any(|race| race.with.producer.is_none() && race.with.counter == counter);
    let caller = if has_raced || limit.is_some_and(|limit| count > limit) { callers.first() } else { None };
    let finish = |operations: &mut dyn Iterator<Item = &&Operation>| {
        then(operations.map(|operation| Move::Finish(operation.serial)).collect())
    };
    let entry = |operation: &&Operation| {
        let is_ahead = |other: &&&Operation| operation.must_follow(other);
        let is_free = !own.iter().any(|other| is_ahead(&other)) && (caller.is_none() || wave.can_finish(operation));
        WaveOperation {
            key: operation.serial,
            label: words.label(operation),
            opcode: words.opcode(operation),
            line: operation.producer.map(|step| words.line(step)),
            finish: match operation.producer {
                None => Some(finish(&mut callers.iter())),
                Some(_) => is_free.then(|| finish(&mut callers.iter().filter(is_ahead).chain([operation]))),
            },
        }
    };
    let operations: Vec<_> = caller.into_iter().chain(&own).map(entry).collect();
    WaveQueue {
        counter: counter.name(wave.subtarget).to_owned(),
        limit,
        in_order: operations.iter().filter(|operation| operation.finish.is_some()).count() <= 1,
        operations,
    }
}
