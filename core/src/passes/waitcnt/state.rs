//! What is in flight at one point, in the sparse form that is kept for each block, and how paths are joined.

use smallvec::SmallVec;

use super::events::{Event, EventSet};
use super::history::Provenance;
use super::location::{Location, SCC};
use super::site::ReturnPath;
use crate::ir::InstId;
use crate::sort::Sorted;
use crate::target::Counter;

/// Each counter numbers its operations from 1 as they issue. Those after `retired`, up to `issued`, may be in flight.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub retired: u32,
    pub issued: u32,
}

impl Window {
    pub fn len(self) -> u32 {
        self.issued - self.retired
    }

    /// How many operations are younger than this one, if it may be in flight.
    pub fn age(self, number: u32) -> Option<u32> {
        (number > self.retired).then(|| self.issued - number)
    }
}

/// What holds up one location.
#[derive(Clone, Copy)]
pub struct Holds {
    pub location: Location,
    /// On each counter, the number of the newest operation that involves it; 0 for none.
    pub numbers: [u32; Counter::NUM_TRACKED],
    /// The paths of the loads into it since it was last waited for. As in llc, only that wait clears them.
    pub paths: ReturnPath,
}

impl Holds {
    pub fn none(location: Location) -> Self {
        Self { location, numbers: [0; Counter::NUM_TRACKED], paths: ReturnPath::empty() }
    }
}

#[derive(Clone, Default)]
pub struct State {
    pub windows: [Window; Counter::NUM_TRACKED],
    /// The kinds of operation issued since their counter was last waited down to 0.
    pub pending: EventSet,
    pub holds: Vec<Holds>,
    /// The barrier instruction that will write `$scc`, if all paths agree on one.
    pub scc_writer: Option<InstId>,
    /// The first store to each LDS object. As in llc, a join keeps the list of the path that came first.
    pub lds_writers: Vec<InstId>,
    pub provenance: Option<Box<Provenance>>,
}

impl State {
    pub fn window(&self, counter: Counter) -> Window {
        self.windows[counter.index()]
    }

    /// Drops what has retired and sorts the rest, as [`Self::join`] needs it. llc reads the number of
    /// `$scc` even after that has retired.
    pub fn compact(&mut self) {
        let windows = self.windows;
        let in_flight =
            |holds: &Holds| holds.numbers.iter().zip(windows).any(|(&number, window)| number > window.retired);
        self.holds.retain(|holds| !holds.paths.is_empty() || in_flight(holds) || holds.location == SCC);
        self.holds.order_by_key(|holds| holds.location);
    }

    /// Widens this state to cover another path: each location keeps its youngest operation. Returns whether some wait
    /// may have to be stricter. More operations in flight are, alone, no such change, which is why loops converge.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut stricter = other.pending & !self.pending != 0;
        let barrier = Event::BarrierState.bit();
        if other.pending & barrier != 0 {
            let agrees = self.pending & barrier == 0 || self.scc_writer == other.scc_writer;
            self.scc_writer = other.scc_writer.filter(|_| agrees);
        }
        let mut provenance = self.provenance.as_deref_mut().zip(other.provenance.as_deref());
        if let Some((ours, theirs)) = &mut provenance {
            let longer = |counter: Counter| other.window(counter).len() > self.windows[counter.index()].len();
            ours.join(theirs, other.pending & !self.pending, longer);
        }
        self.pending |= other.pending;

        let before = self.windows;
        for (window, theirs) in self.windows.iter_mut().zip(other.windows) {
            window.issued = window.retired + window.len().max(theirs.len());
        }
        let busy: SmallVec<[usize; Counter::NUM_TRACKED]> =
            (0..Counter::NUM_TRACKED).filter(|&index| self.windows[index].len() > 0).collect();
        let room = Vec::with_capacity(self.holds.len().max(other.holds.len()));
        let old = std::mem::replace(&mut self.holds, room);
        let (mut ours, mut theirs) = (&old[..], &other.holds[..]);
        let next_location = |list: &[Holds]| list.first().map_or(Location::MAX, |holds| holds.location);
        while !ours.is_empty() || !theirs.is_empty() {
            let none = Holds::none(next_location(ours).min(next_location(theirs)));
            let (known, incoming) = (take_or(&mut ours, &none), take_or(&mut theirs, &none));
            stricter |= !known.paths.contains(incoming.paths);
            let mut holds = Holds { paths: known.paths | incoming.paths, ..none };
            for &index in &busy {
                let mut age = before[index].age(known.numbers[index]);
                if let Some(younger) = other.windows[index].age(incoming.numbers[index])
                    && age.is_none_or(|age| younger < age)
                {
                    (age, stricter) = (Some(younger), true);
                    if let Some((ours, theirs)) = &mut provenance {
                        ours.adopt(theirs, holds.location, Counter::TRACKED[index]);
                    }
                }
                holds.numbers[index] = age.map_or(0, |age| self.windows[index].issued - age);
            }
            self.holds.push(holds);
        }
        stricter
    }
}

/// Takes the first of a sorted list if it is for the location of `none`.
fn take_or<'a, 'list: 'a>(list: &mut &'list [Holds], none: &'a Holds) -> &'a Holds {
    match list.first() {
        Some(first) if first.location == none.location => {
            *list = &list[1..];
            first
        }
        _ => none,
    }
}
