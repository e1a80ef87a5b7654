//! What is in flight at one point, in the sparse form that is kept for each block, and how paths are joined.

use super::events::{Event, EventSet};
use super::gauge::Gauge;
use super::history::Provenance;
use super::location::{Location, SCC};
use super::site::ReturnPath;
use crate::ir::InstId;
use crate::sort::Sorted;

/// Each gauge numbers its operations from 1 as they issue. Those after `retired`, up to `issued`, may be in flight.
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
    /// On each gauge, the number of the newest operation that involves it; 0 for none.
    pub numbers: [u32; Gauge::COUNT],
    /// The paths of the loads into it since it was last waited for. As in llc, only that wait clears them.
    pub paths: ReturnPath,
}

impl Holds {
    pub fn none(location: Location) -> Self {
        Self { location, numbers: [0; Gauge::COUNT], paths: ReturnPath::empty() }
    }
}

#[derive(Clone, Default)]
pub struct State {
    pub windows: [Window; Gauge::COUNT],
    /// The kinds of operation issued since their gauge was last waited down to 0.
    pub pending: EventSet,
    pub holds: Vec<Holds>,
    /// The barrier instruction that will write `$scc`, if all paths agree on one.
    pub scc_writer: Option<InstId>,
    /// The first store to each LDS object. As in llc, a join keeps the list of the path that came first.
    pub lds_writers: Vec<InstId>,
    pub provenance: Option<Box<Provenance>>,
}

impl State {
    pub fn window(&self, gauge: Gauge) -> Window {
        self.windows[gauge.index()]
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
            let longer = |gauge: Gauge| other.window(gauge).len() > self.windows[gauge.index()].len();
            ours.join(theirs, other.pending & !self.pending, longer);
        }
        self.pending |= other.pending;

        let before = self.windows;
        for (window, theirs) in self.windows.iter_mut().zip(other.windows) {
            window.issued = window.retired + window.len().max(theirs.len());
        }
        let mut ours = std::mem::take(&mut self.holds).into_iter().peekable();
        let mut theirs = other.holds.iter().copied().peekable();
        while let Some(location) = [ours.peek(), theirs.peek()].into_iter().flatten().map(|holds| holds.location).min()
        {
            let mut holds = ours.next_if(|holds| holds.location == location).unwrap_or(Holds::none(location));
            let incoming = theirs.next_if(|holds| holds.location == location).unwrap_or(Holds::none(location));
            stricter |= !holds.paths.contains(incoming.paths);
            holds.paths |= incoming.paths;
            for (index, number) in holds.numbers.iter_mut().enumerate() {
                let mut age = before[index].age(*number);
                if let Some(younger) = other.windows[index].age(incoming.numbers[index])
                    && age.is_none_or(|age| younger < age)
                {
                    (age, stricter) = (Some(younger), true);
                    if let Some((ours, theirs)) = &mut provenance {
                        ours.adopt(theirs, location, Gauge::ALL[index]);
                    }
                }
                *number = age.map_or(0, |age| self.windows[index].issued - age);
            }
            self.holds.push(holds);
        }
        stricter
    }
}
