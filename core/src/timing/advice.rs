//! The causes of a stall that the source code can remove.
//!
//! A loop has one copy of each wait, which must be right on the first trip too. So two of the causes are operations from
//! before the loop, which are long done when the wait stalls for others.

use std::cell::OnceCell;
use std::mem::discriminant;

use super::needs::controls_cache;
use super::{Need, Purpose, Timed, Trips};
use crate::audit::hardware::{Hold, Stream, is_generic_flat};
use crate::audit::{Pending, States, StepId, states_at_exits};
use crate::hazards::class::{MFMA, WMMA};
use crate::ir::{AddressSpace, BlockId, Inst};
use crate::target::{Counter, Feature, PhysReg};

/// Each names the instruction to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// A scalar load from before the loop shares the counter of LDS, and finishes in any order.
    ScalarLoad(StepId),
    /// The wait is there for a load from before the loop.
    InvariantLoad(StepId),
    /// An access by a generic pointer is counted twice, and in no order.
    Flat(StepId),
    /// An access to LDS waits for a load into LDS, though they may be to different buffers.
    LdsScope(StepId),
    /// A fence waits for this access to global memory, or for this write-back.
    WideFence(StepId),
    /// A fence before a barrier waits for a load into LDS that has only just been issued.
    FencedPrefetch(StepId),
    /// A load issues after so many matrix instructions, which could have hidden it.
    LateLoad(StepId, usize),
}

impl Advice {
    /// Whether it would be said in the same words, but for an instruction that is only an example.
    pub fn is_like(self, other: Self) -> bool {
        match self {
            Self::ScalarLoad(_) | Self::InvariantLoad(_) => self == other,
            _ => discriminant(&self) == discriminant(&other),
        }
    }
}

pub struct Adviser<'a> {
    timed: &'a Timed<'a>,
    trips: &'a Trips<'a>,
    /// What may be in flight at the end of each block.
    exits: OnceCell<States>,
    /// Those of the loop that was last asked about, with its header.
    earlier_loads: Option<(BlockId, Vec<EarlierLoad>)>,
}

/// A load that may be in flight when a loop is entered.
#[derive(Clone, Copy)]
struct EarlierLoad {
    step: StepId,
    reg: PhysReg,
    stream: Stream,
    /// The first load of a prefetch has its like in the loop.
    is_repeated: bool,
}

impl<'a> Adviser<'a> {
    pub fn new(timed: &'a Timed<'a>, trips: &'a Trips<'a>) -> Self {
        Self { timed, trips, exits: OnceCell::new(), earlier_loads: None }
    }

    /// For a wait that stalls.
    pub fn advise(&mut self, header: BlockId, trip: &[StepId], need: &Need) -> Option<Advice> {
        self.load_before_loop(header, trip, need)
            .or_else(|| self.wide_fence(need))
            .or_else(|| self.fenced_prefetch(trip, need))
            .or_else(|| self.lds_scope(trip, need))
            .or_else(|| self.flat(need))
            .or_else(|| self.late_load(trip, need))
    }

    fn wide_fence(&self, need: &Need) -> Option<Advice> {
        let inst = |step| self.timed.inst(step);
        // A fence for LDS alone still waits for the loads into LDS.
        let youngest = need.retired.first().filter(|it| !inst(it.step).opcode.loads_into_lds())?;
        let is_global = matches!(youngest.token.stream, Stream::Vector | Stream::Store | Stream::Sample | Stream::Bvh);
        let is_fence = matches!(need.purpose, Purpose::Order(_)) || controls_cache(inst(youngest.step));
        (is_global && is_fence && need.count == 0).then_some(Advice::WideFence(youngest.step))
    }

    /// If the wait retires all that the loop loads into LDS, there is no other buffer to read meanwhile.
    fn fenced_prefetch(&self, trip: &[StepId], need: &Need) -> Option<Advice> {
        let fills_lds = |step: StepId| self.timed.inst(step).opcode.loads_into_lds();
        let load = need.retired.first().filter(|it| fills_lds(it.step))?.step;
        let is_fence = matches!(need.purpose, Purpose::Order(_)) && need.count == 0 && need.counter == Counter::Load;
        let is_fresh = !since(trip, need, load).any(|step| self.timed.may_need_lds(step, load));
        let has_other = || trip.iter().any(|&step| fills_lds(step) && need.retired.iter().all(|it| it.step != step));
        (is_fence && is_fresh && has_other()).then_some(Advice::FencedPrefetch(load))
    }

    fn lds_scope(&self, trip: &[StepId], need: &Need) -> Option<Advice> {
        let Purpose::Lds(user, load) = need.purpose else { return None };
        let has_scope = |step| {
            let mut accesses = self.timed.inst(step).memory.iter();
            accesses.any(|it| it.address_space == AddressSpace::LOCAL && it.attached("alias.scope").is_some())
        };
        // A wait that leaves a load in flight tells the buffers apart already, and so does an access that needs none.
        let tells_apart =
            need.count > 0 || since(trip, need, load.step).any(|step| self.timed.may_need_lds(step, load.step));
        let is_blind = need.counter == Counter::Load && !tells_apart && !(has_scope(user) && has_scope(load.step));
        is_blind.then_some(Advice::LdsScope(load.step))
    }

    fn flat(&self, need: &Need) -> Option<Advice> {
        let access = need.retired.iter().find(|it| is_generic_flat(self.timed.inst(it.step)))?;
        self.timed.subtarget.has(Feature::FlatGlobalInsts).then_some(Advice::Flat(access.step))
    }

    fn late_load(&self, trip: &[StepId], need: &Need) -> Option<Advice> {
        let Timed { program, subtarget, .. } = self.timed;
        let Purpose::Register(_, load) = need.purpose else { return None };
        if load.token.stream != Stream::Vector {
            return None;
        }
        // It may not pass a barrier, nor a wait for a load that may give its address.
        let is_obstacle = |step: StepId| {
            self.timed.inst(step).opcode.is_barrier_start() || program[step].effects.wait.has(need.counter)
        };
        let before_load = trip[..need.position].iter().rev().skip_while(|&&step| step != load.step);
        let passed = before_load.take_while(|&&step| !is_obstacle(step)).map(|&step| self.timed.inst(step));
        let products = passed.filter(|inst| MFMA.has(inst, subtarget) || WMMA.has(inst, subtarget)).count();
        (products > 0).then_some(Advice::LateLoad(load.step, products))
    }

    fn load_before_loop(&mut self, header: BlockId, trip: &[StepId], need: &Need) -> Option<Advice> {
        let timed = self.timed;
        let needed = match need.purpose {
            Purpose::Register(user, it) | Purpose::Lds(user, it) if Some(user) == need.guarded => Some(it.younger),
            Purpose::Order(step) if Some(step) == need.guarded => return None,
            _ => None,
        };
        let has_own_scalar = need.retired.iter().any(|it| it.token.stream == Stream::Scalar);
        if needed == Some(need.count) || has_own_scalar || !need.is_first {
            return None;
        }

        let user = timed.inst(need.guarded?);
        let loads = self.earlier_loads(header, trip).iter();
        let mut scalar = None;
        for load in loads.filter(|load| load.stream.counter(timed.subtarget) == need.counter) {
            if user.uses_phys(load.reg) && !load.is_repeated {
                return Some(Advice::InvariantLoad(load.step));
            } else if load.stream == Stream::Scalar && need.count == 0 && needed.is_some() {
                scalar = Some(Advice::ScalarLoad(load.step));
            }
        }
        scalar
    }

    fn earlier_loads(&mut self, header: BlockId, trip: &[StepId]) -> &[EarlierLoad] {
        let Self { timed, trips, exits, earlier_loads } = self;
        earlier_loads.take_if(|(known, _)| *known != header);
        let find = || {
            let exits = exits.get_or_init(|| states_at_exits(&timed.program, timed.subtarget));
            let mut is_loaded = vec![false; PhysReg::UNIT_COUNT];
            let results = trip.iter().map(|&step| timed.inst(step)).filter(|inst| inst.may_load()).flat_map(Inst::defs);
            for unit in results.filter_map(|result| result.reg.phys()).flat_map(PhysReg::units) {
                is_loaded[usize::from(unit)] = true;
            }
            let load = |Pending { claim, producer, .. }| {
                let (step, reg) = (producer?, claim.place.reg()?);
                let is_repeated = reg.units().any(|unit| is_loaded[usize::from(unit)]);
                (claim.hold == Hold::Write).then_some(EarlierLoad { step, reg, stream: claim.stream, is_repeated })
            };
            (header, trips.entries(header).flat_map(|block| exits.get(block).0).filter_map(load).collect())
        };
        &earlier_loads.get_or_insert_with(find).1
    }
}

/// The steps from a wait back to the last run of `earlier`.
fn since(trip: &[StepId], wait: &Need, earlier: StepId) -> impl Iterator<Item = StepId> {
    let (before, after) = trip.split_at(wait.position);
    after.iter().chain(before).rev().copied().take_while(move |&step| step != earlier)
}
