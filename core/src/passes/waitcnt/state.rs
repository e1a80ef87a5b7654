//! What is in flight at one point, the packed form in which that is kept for each block, and how paths are merged.

use smallvec::SmallVec;

use super::events::{EventSet, WaitEvent};
use super::history::{PackedProvenance, Provenance};
use super::inst_ref::VmemTypes;
use super::location::{Location, SCC};
use crate::analysis::Packed;
use crate::ir::InstId;
use crate::target::Counter;

/// Each counter scores its operations from 1 as they issue. Those above `lower`, up to `upper`, may be in flight.
/// These are LLVM's `ScoreLBs` and `ScoreUBs`.
#[derive(Clone, Copy, Default)]
pub struct Bracket {
    pub lower: u32,
    pub upper: u32,
}

impl Bracket {
    pub fn len(self) -> u32 {
        self.upper - self.lower
    }

    /// How many operations are younger than this one, if it may be in flight.
    pub fn age(self, score: u32) -> Option<u32> {
        (score > self.lower).then(|| self.upper - score)
    }
}

/// The operations that one location may have to wait for.
#[derive(Clone, Copy)]
pub struct Entry {
    pub location: Location,
    /// On each counter, the score of the newest operation that involves it; 0 for none.
    pub scores: [u32; Counter::NUM_TRACKED],
    /// The types of the loads into it since it was last waited for. As in llc, only that wait clears them.
    pub vmem_types: VmemTypes,
}

impl Entry {
    pub fn none(location: Location) -> Self {
        Self { location, scores: [0; Counter::NUM_TRACKED], vmem_types: VmemTypes::empty() }
    }
}

#[derive(Clone, Default)]
pub struct State {
    pub bounds: [Bracket; Counter::NUM_TRACKED],
    /// The kinds of operation issued since their counter was last waited down to 0.
    pub pending: EventSet,
    pub entries: Vec<Entry>,
    /// The barrier instruction that will write `$scc`, if all paths agree on one.
    pub scc_writer: Option<InstId>,
    /// The first store to each LDS object. As in llc, a merge keeps the list of the path that came first.
    pub lds_writers: Vec<InstId>,
    pub provenance: Option<Box<Provenance>>,
}

/// Packing so few entries takes more time than their memory is worth.
const FEW_ENTRIES: usize = 32;

/// A [`State`] as it is kept for each block.
pub struct PackedState {
    /// Without its provenance, and without its entries unless they are few.
    rest: State,
    /// Each entry's location, its types of load, and its scores.
    entries: Packed<{ 2 + Counter::NUM_TRACKED }>,
    provenance: Option<Box<PackedProvenance>>,
}

impl PackedState {
    pub fn unpack(&self) -> State {
        let entry = |[location, types, scores @ ..]: [u32; 2 + Counter::NUM_TRACKED]| Entry {
            location,
            scores,
            vmem_types: VmemTypes::from_bits_retain(types as u8),
        };
        let mut state = self.rest.clone();
        state.entries.extend(self.entries.rows().into_iter().map(entry));
        state.provenance = self.provenance.as_ref().map(|packed| Box::new(packed.unpack()));
        state
    }
}

impl State {
    pub fn pack(&self) -> PackedState {
        let row = |entry: &Entry| {
            let mut row = [0; 2 + Counter::NUM_TRACKED];
            let [location, types, scores @ ..] = &mut row;
            (*location, *types, *scores) = (entry.location, entry.vmem_types.bits().into(), entry.scores);
            row
        };
        let all = &self.entries[..];
        let (plain, packed) = if all.len() <= FEW_ENTRIES { (all, &[][..]) } else { (&[][..], all) };
        PackedState {
            rest: Self { entries: plain.to_vec(), lds_writers: self.lds_writers.clone(), provenance: None, ..*self },
            entries: Packed::new(&packed.iter().map(row).collect::<Vec<_>>()),
            provenance: self.provenance.as_ref().map(|provenance| Box::new(provenance.pack())),
        }
    }

    pub fn bracket(&self, counter: Counter) -> Bracket {
        self.bounds[counter.index()]
    }

    /// Drops what has retired and sorts the rest, as [`Self::merge`] needs it. llc reads the score of
    /// `$scc` even after that has retired.
    pub fn compact(&mut self) {
        let bounds = self.bounds;
        let in_flight = |entry: &Entry| entry.scores.iter().zip(bounds).any(|(&score, bracket)| score > bracket.lower);
        self.entries.retain(|entry| !entry.vmem_types.is_empty() || in_flight(entry) || entry.location == SCC);
        self.entries.sort_unstable_by_key(|entry| entry.location);
    }

    /// Widens this state to cover another path: each location keeps its youngest operation. Returns whether some wait
    /// may have to be stricter. A wider bracket alone does not count as a change, so loops converge.
    pub fn merge(&mut self, other: &Self) -> bool {
        let mut stricter = other.pending & !self.pending != 0;
        let barrier = WaitEvent::SccWrite.bit();
        if other.pending & barrier != 0 {
            let agrees = self.pending & barrier == 0 || self.scc_writer == other.scc_writer;
            self.scc_writer = if agrees { other.scc_writer } else { None };
        }
        let mut provenance = self.provenance.as_deref_mut().zip(other.provenance.as_deref());
        if let Some((ours, theirs)) = &mut provenance {
            let longer = |counter: Counter| other.bracket(counter).len() > self.bounds[counter.index()].len();
            ours.merge(theirs, other.pending & !self.pending, longer);
        }
        self.pending |= other.pending;

        let before = self.bounds;
        for (bracket, theirs) in self.bounds.iter_mut().zip(other.bounds) {
            bracket.upper = bracket.lower + bracket.len().max(theirs.len());
        }
        let busy: SmallVec<[usize; Counter::NUM_TRACKED]> =
            (0..Counter::NUM_TRACKED).filter(|&index| self.bounds[index].len() > 0).collect();
        let room = Vec::with_capacity(self.entries.len().max(other.entries.len()));
        let old = std::mem::replace(&mut self.entries, room);
        let (mut ours, mut theirs) = (old.iter().peekable(), other.entries.iter().peekable());
        while let Some(location) = ours.peek().into_iter().chain(theirs.peek()).map(|entry| entry.location).min() {
            let none = Entry::none(location);
            let known = ours.next_if(|entry| entry.location == location).unwrap_or(&none);
            let incoming = theirs.next_if(|entry| entry.location == location).unwrap_or(&none);
            stricter |= !known.vmem_types.contains(incoming.vmem_types);
            let mut entry = Entry { vmem_types: known.vmem_types | incoming.vmem_types, ..none };
            for &index in &busy {
                let mut age = before[index].age(known.scores[index]);
                if let Some(younger) = other.bounds[index].age(incoming.scores[index])
                    && age.is_none_or(|age| younger < age)
                {
                    (age, stricter) = (Some(younger), true);
                    if let Some((ours, theirs)) = &mut provenance {
                        ours.adopt(theirs, entry.location, Counter::TRACKED[index]);
                    }
                }
                entry.scores[index] = age.map_or(0, |age| self.bounds[index].upper - age);
            }
            self.entries.push(entry);
        }
        stricter
    }
}
