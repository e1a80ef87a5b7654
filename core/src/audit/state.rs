//! The state of the analysis at one point: what may be in flight, and how it moves past one step.

use super::hardware::{Access, Doubt, Effects, Hold, Place, Port, Stream, Token, Touch};
use super::path::Trail;
use super::program::StepId;
use crate::target::{Counter, Subtarget, Wait};

/// Operations that are alike in all of this race with the same instructions, so only the youngest is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub place: Place,
    pub hold: Hold,
    pub stream: Stream,
    pub port: Option<Port>,
    pub doubt: Option<Doubt>,
    /// In the search for slack: the wait that retired it, without which it would still be in flight.
    pub retired_by: Option<(StepId, Counter)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pending {
    pub claim: Claim,
    /// How many operations of its stream are sure to retire after it. It is 0 in a stream with no order.
    pub age: u8,
    /// For each stream that its own is a stage of: how many operations were issued there from this one on.
    pub later_stages: [u8; 2],
    /// With `retired_by`: the largest count at which that wait still retires it.
    pub retired_at: u8,
    /// `None` is the caller.
    pub producer: Option<StepId>,
    pub trail: Trail,
}

impl Pending {
    /// Takes in the same claim from another path, and says whether that made it worse.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let before = (self.age, self.later_stages, self.retired_at);
        if other.age < self.age {
            (self.age, self.producer, self.trail) = (other.age, other.producer, other.trail);
        }
        self.later_stages = [0, 1].map(|stage| self.later_stages[stage].min(other.later_stages[stage]));
        self.retired_at = self.retired_at.min(other.retired_at);
        before != (self.age, self.later_stages, self.retired_at)
    }

    /// The counter by which `wait` retires it, and the largest count that would.
    pub fn retired_by(&self, wait: &Wait, subtarget: &Subtarget) -> Option<(Counter, u8)> {
        let stream = self.claim.stream;
        let stages = stream.stage_of().iter().zip(self.later_stages).filter_map(|(&whole, issued)| {
            Some((whole, if whole.is_ordered() { issued.checked_sub(1)? } else { issued.checked_sub(1).and(Some(0))? }))
        });
        [(stream, self.age)].into_iter().chain(stages).find_map(|(stream, largest)| {
            let counter = stream.waitcnt_counter(subtarget)?;
            (wait.get(counter)? <= u32::from(largest)).then(|| (counter, largest.min(capacity(stream, subtarget) - 1)))
        })
    }

    /// Whether so many younger operations were issued that the counter cannot hold this one too.
    pub fn is_pushed_out(&self, subtarget: &Subtarget) -> bool {
        self.age >= capacity(self.claim.stream, subtarget)
    }

    /// The first touch of a step that races with it, and what that depends on.
    fn conflict(&self, effects: &Effects) -> Option<(Touch, Option<Doubt>)> {
        let claim = &self.claim;
        let clashes = |touch: &&Touch| match (claim.hold, touch.access) {
            (Hold::Read, Access::Read) => false,
            // A message shares its counter with memory, but is nothing that a fence orders.
            (_, Access::Fence(_)) if claim.stream == Stream::Message => false,
            _ => touch.place.overlaps(claim.place),
        };
        let race = |touch: &Touch| {
            let ways =
                || effects.tokens.iter().filter(|token| touch.access == Access::Write && token.writes(touch.place));
            let follows = |token: &Token| match claim.stream {
                Stream::VectorAddress => token.stream != Stream::Lds || token.doubt.is_some(),
                _ => claim.port.is_some() && token.port == claim.port,
            };
            let mut doubt = claim.doubt.or(effects.doubt);
            if ways().next().is_some() {
                doubt = doubt.or(ways().filter(|token| !follows(token)).map(|token| token.doubt).min()?);
            }
            Some((*touch, if claim.place == Place::Lds { Some(Doubt::LdsAddress) } else { doubt }))
        };
        effects.touches.iter().filter(clashes).filter_map(race).min_by_key(|(_, doubt)| *doubt)
    }
}

impl Token {
    fn writes(&self, place: Place) -> bool {
        self.hold == Hold::Write && self.places.contains(&place)
    }
}

/// The most operations that a stream's counter holds.
fn capacity(stream: Stream, subtarget: &Subtarget) -> u8 {
    stream.waitcnt_counter(subtarget).map_or(u8::MAX, |counter| counter.max(subtarget) as u8)
}

/// A step touches what an operation in flight holds.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub pending: Pending,
    pub touch: Touch,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, Default)]
pub struct Flight(pub Vec<Pending>);

impl Flight {
    pub fn add(&mut self, pending: Pending) {
        match self.0.iter_mut().find(|known| known.claim == pending.claim) {
            Some(known) if pending.age <= known.age => {
                let older = std::mem::replace(known, pending);
                known.absorb(&older);
            }
            Some(known) => _ = known.absorb(&pending),
            None => self.0.push(pending),
        }
    }

    /// Everything that holds a step up but its own wait: what it drains, and room on the counters that it raises.
    pub fn stall(&mut self, effects: &Effects, subtarget: &Subtarget) {
        for &(stream, count) in &effects.drains {
            self.0.retain(|pending| pending.claim.stream != stream || u32::from(pending.age) < count);
        }
        for token in effects.tokens.iter().filter(|token| token.overtakes != Some(Doubt::Unknown)) {
            let (counter, full) = (token.stream.waitcnt_counter(subtarget), capacity(token.stream, subtarget));
            for pending in self.0.iter_mut().filter(|pending| counter.is_some() && pending.age == full - 1) {
                pending.age += u8::from(pending.claim.stream.waitcnt_counter(subtarget) == counter);
            }
        }
    }

    /// Shows each race of a step to `keep`, which says whether the operation stays in the state.
    pub fn touch(&mut self, effects: &Effects, mut keep: impl FnMut(Hit) -> bool) {
        if !effects.touches.is_empty() {
            self.0.retain(|&pending| {
                pending.conflict(effects).is_none_or(|(touch, doubt)| keep(Hit { pending, touch, doubt }))
            });
        }
        if effects.calls {
            self.0.retain(|pending| pending.claim.stream.outlives_calls());
        }
    }

    pub fn issue(&mut self, tokens: &[Token], producer: Option<StepId>, subtarget: &Subtarget) {
        for token in tokens.iter().filter(|token| token.stream.is_ordered()) {
            self.age(token, subtarget);
        }
        for token in tokens {
            for &place in &token.places {
                let Token { stream, hold, port, doubt, .. } = *token;
                let claim = Claim { place, hold, stream, port, doubt, retired_by: None };
                self.add(Pending { claim, age: 0, later_stages: [0; 2], retired_at: 0, producer, trail: Trail::START });
            }
        }
        for token in tokens.iter().filter(|token| token.overtakes.is_none()) {
            for pending in &mut self.0 {
                if let Some(stage) = pending.claim.stream.stage_of().iter().position(|&whole| whole == token.stream) {
                    pending.later_stages[stage] =
                        capacity(token.stream, subtarget).min(pending.later_stages[stage] + 1);
                }
            }
        }
    }

    /// One more operation follows those of the token's stream. If it may overtake them, each is kept twice: as it is if
    /// order holds, and, with that doubt, as it is if not.
    fn age(&mut self, token: &Token, subtarget: &Subtarget) {
        let mut overtaken = Vec::new();
        let full = capacity(token.stream, subtarget);
        for pending in self.0.iter_mut().filter(|pending| pending.claim.stream == token.stream && pending.age < full) {
            if token.overtakes.is_some() {
                if pending.claim.doubt.is_some() || pending.claim.retired_by.is_some() {
                    continue;
                }
                overtaken.push(Pending { claim: Claim { doubt: token.overtakes, ..pending.claim }, ..*pending });
            }
            pending.age += 1;
        }
        overtaken.into_iter().for_each(|pending| self.add(pending));
    }
}
