//! Whether to wait before a loop rather than inside it.
//!
//! A loop that reads a value loaded before it needs a wait at that use. If the loop itself issues operations on the
//! same counter, that wait would stall for them on every trip. Unless the loop has to wait for its own loads anyway,
//! one wait in the preheader is cheaper.

use rustc_hash::FxHashMap;

use super::brackets::WaitcntBrackets;
use super::inst_ref::InstRef;
use super::location::{Location, Locations};
use super::model::Trait;
use super::needs::Needs;
use super::reason::Rule;
use crate::analysis::{Cfg, LoopId, Loops, Packed};
use crate::ir::{BlockId, Function, InstId};
use crate::target::{Counter, Feature, Prop, op};

/// An instruction's place in reverse post-order: its block's rank, then its position.
type Order = (u32, u32);

#[derive(Clone, Copy, Default)]
struct Usage {
    last_read: Option<(Order, InstId)>,
    loaded: bool,
    first_lds_load: Option<Order>,
}

/// What a loop, its inner loops included, does with memory and vector registers. As in llc, bundles are opaque.
#[derive(Default)]
struct LoopUsage {
    registers: FxHashMap<Location, Usage>,
    loads: bool,
    stores: bool,
    /// A store to LDS with no barrier after it in its block.
    stores_to_lds: bool,
}

/// What is kept of a [`LoopUsage`].
struct Summary {
    loads: bool,
    stores: bool,
    reads_own_loads: bool,
    /// It has no store to LDS, and reads none of its own loads from there.
    only_prefetches_lds: bool,
    /// In order, each location that it reads, with the [`Order`] and the instruction of the last read.
    last_reads: Packed<4>,
}

impl LoopUsage {
    fn record(&mut self, location: Location, new: Usage) {
        let usage = self.registers.entry(location).or_default();
        usage.last_read = usage.last_read.max(new.last_read);
        usage.loaded |= new.loaded;
        usage.first_lds_load = usage.first_lds_load.into_iter().chain(new.first_lds_load).min();
    }

    fn add_block(&mut self, function: &Function, locations: &Locations, block: BlockId, rank: u32) {
        let mut stores_to_lds = false;
        for (position, id) in (0..).zip(function.insts(block)) {
            let inst = InstRef::new(function, id);
            if inst.in_bundle || inst.is_debug() {
                continue;
            }
            let loaded = inst.may_access_vmem() && inst.is(Prop::MAY_LOAD);
            let loads_lds = inst.is(Prop::DS) && inst.is(Prop::MAY_LOAD) && !inst.is(Prop::MAY_STORE);
            self.loads |= loaded;
            self.stores |= inst.may_access_vmem() && inst.is(Prop::MAY_STORE);
            stores_to_lds =
                inst.opcode != op::S_BARRIER && (stores_to_lds || inst.is(Prop::DS) && inst.is(Prop::MAY_STORE));
            let order = (rank, position);
            for operand in inst.regs().filter(|operand| operand.is_use() || loaded || loads_lds) {
                let interval = locations.named(operand);
                let usage = match operand.is_use() {
                    true => Usage { last_read: Some((order, id)), ..Usage::default() },
                    false => Usage { last_read: None, loaded, first_lds_load: loads_lds.then_some(order) },
                };
                if interval.is_vector {
                    interval.parts.for_each(|part| self.record(part, usage));
                }
            }
        }
        self.stores_to_lds |= stores_to_lds;
    }

    fn add_inner(&mut self, mut inner: Self) {
        if inner.registers.len() > self.registers.len() {
            std::mem::swap(self, &mut inner);
        }
        inner.registers.iter().for_each(|(&location, &usage)| self.record(location, usage));
        self.loads |= inner.loads;
        self.stores |= inner.stores;
        self.stores_to_lds |= inner.stores_to_lds;
    }

    fn summary(&self) -> Summary {
        let row = |(&location, usage): (&Location, &Usage)| {
            usage.last_read.map(|((rank, position), reader)| [location, rank, position, reader.0])
        };
        let mut last_reads: Vec<_> = self.registers.iter().filter_map(row).collect();
        last_reads.sort_unstable();
        Summary {
            loads: self.loads,
            stores: self.stores,
            reads_own_loads: self.reads_own_loads(),
            only_prefetches_lds: !self.stores_to_lds && !self.reads_own_lds_loads(),
            last_reads: Packed::new(&last_reads),
        }
    }

    fn reads_own_loads(&self) -> bool {
        self.registers.values().any(|usage| usage.loaded && usage.last_read.is_some())
    }

    /// A value that is only read on the next trip is a prefetch, and does not count.
    fn reads_own_lds_loads(&self) -> bool {
        let is_read_later =
            |usage: &Usage| usage.first_lds_load.zip(usage.last_read).is_some_and(|(load, read)| load < read.0);
        self.registers.values().any(is_read_later)
    }
}

/// The reason, if there is one, to wait in a preheader for all vector loads, and for all of LDS.
#[derive(Clone, Copy, Default)]
struct FlushFlags {
    vm_cnt: Option<Rule>,
    ds_cnt: Option<Rule>,
}

pub struct Preheaders<'a> {
    cfg: &'a Cfg,
    loops: Option<Loops>,
    summaries: FxHashMap<LoopId, Summary>,
    /// As in llc, the first visit to a preheader decides.
    flush_flags: FxHashMap<BlockId, FlushFlags>,
}

impl<'a> Preheaders<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        Self { cfg, loops: None, summaries: FxHashMap::default(), flush_flags: FxHashMap::default() }
    }

    /// Adds what must be drained before `block` ends.
    pub fn require(&mut self, brackets: &WaitcntBrackets, needs: &mut Needs, function: &Function, block: BlockId) {
        let [successor] = function[block].successors[..] else { return };
        if !self.flush_flags.contains_key(&block) {
            let flags = self.decide(brackets, function, block, successor.block).unwrap_or_default();
            self.flush_flags.insert(block, flags);
        }
        let FlushFlags { vm_cnt, ds_cnt } = self.flush_flags[&block];
        for (rule, counters) in [(vm_cnt, &Counter::VMEM_READS[..]), (ds_cnt, &[Counter::Ds])] {
            if let Some(rule) = rule {
                needs.drain(brackets, counters.iter().copied().filter(|&counter| brackets.has_pending(counter)), rule);
            }
        }
    }

    fn decide(
        &mut self,
        brackets: &WaitcntBrackets,
        function: &Function,
        block: BlockId,
        header: BlockId,
    ) -> Option<FlushFlags> {
        let model = brackets.model;
        let loading =
            |location| Counter::VMEM_READS.into_iter().find(|&counter| brackets.age(location, counter).is_some());
        let from_lds = |location| {
            (model.is(Trait::EXTENDED_WAIT_COUNTS)
                && loading(location).is_none()
                && brackets.age(location, Counter::Ds).is_some())
            .then_some(Counter::Ds)
        };
        // Most blocks end with no load in flight, and need no loop analysis.
        brackets.state.entries.iter().find_map(|entry| loading(entry.location).or(from_lds(entry.location)))?;

        let id = self.loop_entered_from(function, block, header)?;
        let summary = self.summary(function, brackets.locations, id)?;
        let first_use = |pending: &dyn Fn(Location) -> Option<Counter>| {
            let uses = summary.last_reads.rows().into_iter().filter_map(|[location, rank, position, reader]| {
                Some((((rank, position), InstId(reader)), location, pending(location)?))
            });
            let ((_, user), location, counter) = uses.min_by_key(|&(read, location, _)| (read, location))?;
            Some(Rule::Preheader { header, user, producer: brackets.producer(location, counter).map(|load| load.inst) })
        };
        let would_stall = match summary.loads {
            true => model.has(Feature::VmemWriteVgprInOrder),
            false => summary.stores && !model.has(Feature::Vscnt),
        };
        let flushes_vm = would_stall && !summary.reads_own_loads;
        Some(FlushFlags {
            vm_cnt: if flushes_vm { first_use(&loading) } else { None },
            ds_cnt: if summary.only_prefetches_lds { first_use(&from_lds) } else { None },
        })
    }

    /// The loop with this header, if `block` is the only way into it.
    fn loop_entered_from(&mut self, function: &Function, block: BlockId, header: BlockId) -> Option<LoopId> {
        let entries = self.cfg.predecessors(header);
        // Only a back edge comes from later in the order.
        entries.iter().find(|&&latch| self.cfg.rank(latch) >= self.cfg.rank(header))?;
        let loops = self.loops.get_or_insert_with(|| Loops::new(self.cfg));
        let id = loops.innermost(header).filter(|&id| loops.header(id) == header)?;
        let is_sole_entry = entries.iter().all(|&entry| (entry == block) != loops.contains(id, entry));
        let returns = function.last(block).is_some_and(|last| function[last].has(Prop::RETURN));
        (is_sole_entry && !returns).then_some(id)
    }

    /// Summarises a whole nest at once, from the inside out, so that no block is read twice.
    fn summary(&mut self, function: &Function, locations: &Locations, id: LoopId) -> Option<&Summary> {
        let loops = self.loops.as_ref()?;
        if !self.summaries.contains_key(&id) {
            // Backwards, a loop's own blocks come straight after those of its inner loops.
            let mut open: FxHashMap<LoopId, LoopUsage> = FxHashMap::default();
            for own in loops.blocks(id).chunk_by(|&a, &b| loops.innermost(a) == loops.innermost(b)).rev() {
                let inner = loops.innermost(own[0])?;
                let mut usage = open.remove(&inner).unwrap_or_default();
                for &block in own {
                    usage.add_block(function, locations, block, self.cfg.rank(block)? as u32);
                }
                self.summaries.insert(inner, usage.summary());
                if let Some(outer) = loops.parent(inner) {
                    open.entry(outer).or_default().add_inner(usage);
                }
            }
        }
        self.summaries.get(&id)
    }
}
