//! A model of one wave's time: each instruction takes the same few cycles, and each kind of memory a fixed latency.
//!
//! Other waves, caches and bandwidth are left out. Where a wait is missing, the wave stalls as if it were there, so
//! that code from before the wait pass can be compared with code from after it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Operation, Status, Wave};
use crate::audit::StepId;
use crate::audit::hardware::Stream;
use crate::ir::{BlockId, Function};
use crate::target::Prop;

/// In cycles.
#[derive(Clone, Copy)]
pub struct Latencies {
    pub issue: u32,
    pub vector: u32,
    pub scalar: u32,
    pub lds: u32,
}

impl Latencies {
    fn of(self, stream: Stream) -> u32 {
        match stream {
            _ if !stream.stage_of().is_empty() => self.issue,
            Stream::Vector | Stream::Store | Stream::Sample | Stream::UnorderedSample | Stream::Bvh => self.vector,
            Stream::Async | Stream::AsyncStore | Stream::Tensor => self.vector,
            Stream::Scalar | Stream::Message | Stream::Barrier(_) => self.scalar,
            _ => self.lds,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Flight,
    Stall,
    /// A stall at an instruction that has no wait to protect it.
    MissingWait,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub step: StepId,
    pub activity: Activity,
    pub start: u32,
    pub end: u32,
}

#[derive(Default)]
pub struct Timing {
    pub spans: Vec<Span>,
    /// When the last instruction has issued.
    pub cycles: u32,
    /// Whether the wave was still running after [`MAX_STEPS`].
    pub is_cut: bool,
}

pub const MAX_STEPS: usize = 2_000;

/// Carries a route on to the function's end, taking the edge that was taken least, so each loop repeats once.
pub fn complete_route(wave: &Wave, mut route: Vec<BlockId>) -> Vec<BlockId> {
    let mut taken: FxHashMap<(BlockId, BlockId), u32> = FxHashMap::default();
    for edge in route.windows(2) {
        *taken.entry((edge[0], edge[1])).or_default() += 1;
    }
    while let Some(&block) = route.last().filter(|_| route.len() < MAX_STEPS) {
        let times = |&&next: &&BlockId| (taken.get(&(block, next)).copied().unwrap_or(0), next);
        let Some(&next) = wave.program.successors(block).iter().min_by_key(times) else { break };
        *taken.entry((block, next)).or_default() += 1;
        route.push(next);
    }
    route
}

/// The route of `wave` that is most like `route`, which leads through another version of its function.
///
/// Where a pass has split a block or removed an edge, it takes the shortest way to the next block that both have.
pub fn follow_route(wave: &Wave, other: &Function, route: &[BlockId]) -> Vec<BlockId> {
    let mut own: Vec<BlockId> = Vec::new();
    for goal in route.iter().filter_map(|&block| wave.function.block_with_key(other.block_key(block))) {
        match own.last().map(|&from| way_between(wave, from, goal)) {
            None => own.push(goal),
            Some(Some(way)) => own.extend(way),
            Some(None) => break,
        }
    }
    complete_route(wave, own)
}

/// The blocks after `from`, up to and with `goal`.
fn way_between(wave: &Wave, from: BlockId, goal: BlockId) -> Option<Vec<BlockId>> {
    let mut came_from: FxHashMap<BlockId, BlockId> = FxHashMap::default();
    let mut frontier = VecDeque::from([from]);
    while !came_from.contains_key(&goal) {
        let block = frontier.pop_front()?;
        for &next in wave.program.successors(block) {
            came_from.entry(next).or_insert_with(|| {
                frontier.push_back(next);
                block
            });
        }
    }
    let earlier = |block: &BlockId| Some(came_from[block]).filter(|&earlier| earlier != from);
    let mut way: Vec<_> = std::iter::successors(Some(goal), earlier).collect();
    way.reverse();
    Some(way)
}

/// Times a new wave along `route`.
pub fn time(mut wave: Wave, route: &[BlockId], latencies: Latencies) -> Timing {
    // What a caller left is taken to be done by now.
    wave.in_flight.clear();
    let mut timing = Timing::default();
    let mut ends: FxHashMap<u32, u32> = FxHashMap::default();
    let mut steps = 0;
    while steps < MAX_STEPS {
        let now = timing.cycles;
        let end = |operation: &Operation| ends[&operation.serial];
        wave.in_flight.retain(|operation| end(operation) > now);
        let (step, delay) = match wave.status() {
            Status::Stalled(step, stall) => {
                let first = wave.in_flight.iter().filter(|operation| operation.counter == stall.counter).map(end).min();
                (step, first.zip(Some(Activity::Stall)))
            }
            Status::Ready(step) => {
                let sure = wave.collisions_at(step).into_iter().filter(|collision| collision.doubt.is_none());
                (step, sure.map(|collision| end(&collision.with)).max().zip(Some(Activity::MissingWait)))
            }
            Status::Choosing if let Some(&block) = route.get(wave.route.len()) => {
                wave.choose(block);
                continue;
            }
            Status::Choosing => break,
            Status::Ended => return timing,
        };
        if let Some((until, activity)) = delay {
            match timing.spans.last_mut().filter(|last| (last.step, last.activity, last.end) == (step, activity, now)) {
                Some(last) => last.end = until,
                None => timing.spans.push(Span { step, activity, start: now, end: until }),
            }
            timing.cycles = until;
            continue;
        }

        let first_new = wave.serials;
        wave.execute(step);
        let mut last_end = None;
        for (index, operation) in
            wave.in_flight.iter().enumerate().filter(|(_, operation)| operation.serial >= first_new)
        {
            let stream = operation.token.stream;
            let ahead =
                wave.in_flight[..index].iter().rfind(|other| other.token.stream == stream && stream.is_ordered());
            let end = (now + latencies.of(stream)).max(ahead.map_or(0, |ahead| ends[&ahead.serial]));
            ends.insert(operation.serial, end);
            last_end = last_end.max(Some(end));
        }
        timing.spans.extend(last_end.map(|end| Span { step, activity: Activity::Flight, start: now, end }));
        timing.cycles += if wave.inst(step).has(Prop::META) { 0 } else { latencies.issue };
        steps += 1;
    }
    timing.is_cut = true;
    timing
}
