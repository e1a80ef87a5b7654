//! The state of the analysis at one point: what may be in flight, and how it moves past one step.

use super::StepId;
use super::hardware::{Access, Doubt, Effects, Hold, Place, Port, Stream, Token, Touch};
use crate::analysis::Trail;
use crate::target::{Counter, Subtarget, Wait};

/// Operations that agree in all these fields conflict with the same instructions, so only the youngest is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    pub later_stages: [u8; Stream::MAX_WHOLES],
    /// With `retired_by`: the largest count at which that wait still retires it.
    pub retired_at: u8,
    /// `None` is the caller.
    pub producer: Option<StepId>,
    pub trail: Trail,
}

impl Pending {
    /// Merges the same claim from another path. Returns whether it now needs a stricter wait.
    pub fn merge(&mut self, other: &Self) -> bool {
        let before = (self.age, self.later_stages, self.retired_at);
        if other.age < self.age {
            (self.age, self.producer, self.trail) = (other.age, other.producer, other.trail);
        }
        self.later_stages = std::array::from_fn(|stage| self.later_stages[stage].min(other.later_stages[stage]));
        self.retired_at = self.retired_at.min(other.retired_at);
        before != (self.age, self.later_stages, self.retired_at)
    }

    /// The counter by which `wait` retires it, and the largest count that would.
    pub fn retired_by(&self, wait: &Wait, subtarget: &Subtarget) -> Option<(Counter, u8)> {
        // `younger` operations of the stream are sure to retire after this one.
        let retires = |stream: Stream, younger: u8| {
            let counter = stream.counter(subtarget);
            (wait.get(counter)? <= u32::from(younger)).then(|| (counter, younger.min(capacity(stream, subtarget) - 1)))
        };
        // An early stage is also over once its own operation, or a later one, is complete.
        let by_completion = |(&whole, issued): (&Stream, u8)| {
            let younger = issued.checked_sub(1)?;
            retires(whole, if whole.is_ordered() { younger } else { 0 })
        };
        let stream = self.claim.stream;
        retires(stream, self.age).or_else(|| stream.stage_of().iter().zip(self.later_stages).find_map(by_completion))
    }

    /// Whether so many younger operations were issued that the counter cannot hold this one too.
    pub fn is_pushed_out(&self, subtarget: &Subtarget) -> bool {
        self.age >= capacity(self.claim.stream, subtarget)
    }
}

impl Claim {
    /// The surest touch of a step that conflicts with this claim, and what that depends on. Of those that are as sure,
    /// a touch of the place itself comes before one of the other half, and a read before a write.
    fn conflict(&self, effects: &Effects) -> Option<(Touch, Option<Doubt>)> {
        let rank = |(touch, doubt): (Touch, Option<Doubt>)| {
            (doubt, matches!(touch.place, Place::OtherHalf(_)), touch.access != Access::Read)
        };
        let mut surest = None;
        for &touch in &effects.touches {
            if touch.place.overlaps(self.place)
                && self.forbids(touch)
                && let Some(found) = self.conflict_with(touch, effects)
                && surest.is_none_or(|known| rank(found) < rank(known))
            {
                surest = Some(found);
            }
        }
        surest
    }

    /// For a touch of its place.
    fn forbids(&self, touch: Touch) -> bool {
        match (self.hold, touch.access) {
            (Hold::Read, Access::Read) => false,
            (Hold::Read, _) if matches!(touch.place, Place::OtherHalf(_)) => false,
            // A message shares its counter with memory, but a fence does not order messages.
            (_, Access::Fence(_)) => self.stream != Stream::Message,
            _ => true,
        }
    }

    fn conflict_with(&self, touch: Touch, effects: &Effects) -> Option<(Touch, Option<Doubt>)> {
        let mut doubt = self.doubt.or(effects.doubt);
        let written = touch.place.reg().map_or(touch.place, Place::Reg);
        let mut writers = effects.tokens.iter().filter(|token| token.writes(written)).peekable();
        if touch.access == Access::Write && writers.peek().is_some() {
            // A load writes its result late, so it conflicts only if it may overtake this operation.
            doubt = doubt.or(writers.filter_map(|later| self.overtaken_by(later, touch.place)).min()?);
        }
        Some((touch, if self.place == Place::Lds { Some(Doubt::LdsAddress) } else { doubt }))
    }

    /// `None` if a later load of `place` is sure to leave this operation undisturbed, or else what that depends on.
    fn overtaken_by(&self, later: &Token, place: Place) -> Option<Option<Doubt>> {
        match (place, self.port, later.port) {
            (Place::OtherHalf(_), ..) => (later.stream != self.stream).then_some(Some(Doubt::Halves)),
            _ if self.stream == Stream::VectorAddress => {
                (later.stream == Stream::Lds && later.doubt.is_none()).then_some(None)
            }
            (_, Some(own), Some(other)) if own == other => None,
            (_, Some(Port::Vector), Some(Port::GcnSampler)) | (_, Some(Port::GcnSampler), Some(Port::Vector)) => {
                (self.hold == Hold::Write).then_some(Some(Doubt::SamplerOrder))
            }
            _ => Some(later.doubt),
        }
    }
}

impl Token {
    fn claim(&self, place: Place) -> Claim {
        let Token { stream, hold, port, doubt, .. } = *self;
        Claim { place, hold, stream, port, doubt, retired_by: None }
    }

    /// Whether it makes the same claim anew.
    pub fn renews(&self, claim: &Claim) -> bool {
        self.places.iter().any(|&place| self.claim(place) == *claim)
    }

    fn writes(&self, place: Place) -> bool {
        self.hold == Hold::Write && self.places.contains(&place)
    }
}

/// The most operations that a stream's counter holds. An instruction of another GPU may raise one that this GPU lacks.
pub fn capacity(stream: Stream, subtarget: &Subtarget) -> u8 {
    let counter = stream.counter(subtarget);
    if counter.exists(subtarget) { counter.max(subtarget) as u8 } else { u8::MAX - 1 }
}

/// A step touches what an operation in flight holds.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub pending: Pending,
    pub touch: Touch,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, Default)]
pub struct State(pub Vec<Pending>);

impl State {
    pub fn add(&mut self, pending: Pending) {
        match self.0.iter_mut().find(|known| known.claim == pending.claim) {
            Some(known) if pending.age <= known.age => {
                let older = std::mem::replace(known, pending);
                known.merge(&older);
            }
            Some(known) => _ = known.merge(&pending),
            None => self.0.push(pending),
        }
    }

    /// Moves up to where a step issues its own operations. `keep` is as for [`Self::touch`].
    pub fn arrive(&mut self, effects: &Effects, subtarget: &Subtarget, keep: &mut dyn FnMut(Hit) -> bool) {
        if !effects.wait.is_empty() {
            self.0.retain(|pending| pending.retired_by(&effects.wait, subtarget).is_none());
        }
        self.stall(effects, subtarget);
        self.touch(effects, keep);
    }

    /// The stalls that no wait asks for: a step drains some streams, and needs room on each counter that it raises.
    pub fn stall(&mut self, effects: &Effects, subtarget: &Subtarget) {
        if !effects.drains.is_empty() {
            self.0.retain(|pending| !effects.drains.contains(&pending.claim.stream));
        }
        for token in effects.tokens.iter().filter(|token| token.overtakes != Some(Doubt::Unknown)) {
            let counter = token.stream.counter(subtarget);
            let oldest = capacity(token.stream, subtarget) - 1;
            let is_oldest =
                |pending: &Pending| pending.age == oldest && pending.claim.stream.counter(subtarget) == counter;
            self.0.iter_mut().filter(|pending| is_oldest(pending)).for_each(|pending| pending.age += 1);
        }
    }

    /// Shows each conflict of a step to `keep`, which says whether the operation stays in the state.
    pub fn touch(&mut self, effects: &Effects, keep: &mut dyn FnMut(Hit) -> bool) {
        if !effects.touches.is_empty() {
            self.0.retain(|pending| match pending.claim.conflict(effects) {
                Some((touch, doubt)) => keep(Hit { pending: *pending, touch, doubt }),
                None => true,
            });
        }
        if effects.calls {
            self.0.retain(|pending| pending.claim.stream.outlives_calls());
        }
        if effects.may_drain.is_some() {
            let after = |claim: &Claim| effects.doubt_after(claim.stream, claim.doubt);
            let doubted: Vec<_> =
                self.0.extract_if(.., |pending| after(&pending.claim) != pending.claim.doubt).collect();
            for pending in doubted {
                self.add(Pending { claim: Claim { doubt: after(&pending.claim), ..pending.claim }, ..pending });
            }
        }
    }

    pub fn issue(&mut self, tokens: &[Token], producer: Option<StepId>, subtarget: &Subtarget) {
        self.age(tokens, subtarget);
        for token in tokens {
            for &place in &token.places {
                let (claim, later_stages) = (token.claim(place), [0; Stream::MAX_WHOLES]);
                self.add(Pending { claim, age: 0, later_stages, retired_at: 0, producer, trail: Trail::START });
            }
        }
        self.count_stages(tokens, subtarget);
    }

    /// As [`Self::issue`], but the new operations are not followed.
    pub fn age_by(&mut self, tokens: &[Token], subtarget: &Subtarget) {
        self.age(tokens, subtarget);
        self.count_stages(tokens, subtarget);
    }

    fn age(&mut self, tokens: &[Token], subtarget: &Subtarget) {
        tokens.iter().filter(|token| token.stream.is_ordered()).for_each(|token| self.age_stream(token, subtarget));
    }

    fn count_stages(&mut self, tokens: &[Token], subtarget: &Subtarget) {
        for token in tokens.iter().filter(|token| token.overtakes.is_none()) {
            for pending in &mut self.0 {
                if let Some(stage) = pending.claim.stream.stage_of().iter().position(|&whole| whole == token.stream) {
                    pending.later_stages[stage] =
                        capacity(token.stream, subtarget).min(pending.later_stages[stage] + 1);
                }
            }
        }
    }

    /// Ages the operations of the token's stream by one. If the token may overtake them, each also leaves a copy that
    /// has its old age and the token's doubt.
    fn age_stream(&mut self, token: &Token, subtarget: &Subtarget) {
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
