//! A loop's time once it has settled.
//!
//! Trips need not be alike: a loop that keeps four loads in flight stalls on every fourth. So the loop runs until the
//! clock starts a trip as it started an earlier one, and the figures are the mean of the trips between those two.

use super::clock::Stall;
use super::{Clock, Timed, is_nop};
use crate::audit::StepId;

/// Enough to fill the deepest counter, and to go round it more than once.
const MOST_TRIPS: usize = 256;
/// A long loop gets fewer, since its trips differ only near their starts.
const MOST_STEPS: usize = 250_000;
const FEWEST_TRIPS: usize = 4;

/// What one step of the trip costs by standing still.
#[derive(Clone, Copy, Default)]
pub struct Delay {
    /// Its stall, or all the cycles of a nop.
    pub cycles: u64,
    /// The longest stall that it had in any trip.
    pub stall: Option<Stall>,
}

/// In cycles for each trip.
#[derive(Default)]
pub struct SteadyState {
    pub cycles: u64,
    /// Of all but nops.
    pub issuing: u64,
    pub for_units: u64,
    pub for_operands: u64,
    /// One for each step of the trip.
    pub delays: Vec<Delay>,
}

impl SteadyState {
    pub fn of(timed: &Timed, trip: &[StepId]) -> Self {
        let mut clock = Clock::new(timed);
        let mut starts: Vec<u64> = Vec::new();
        let most_trips = (MOST_STEPS / trip.len().max(1)).clamp(FEWEST_TRIPS, MOST_TRIPS);
        let period = loop {
            let start = clock.fingerprint();
            match starts.iter().position(|&earlier| earlier == start) {
                Some(earlier) => break starts.len() - earlier,
                None if starts.len() == most_trips => break most_trips,
                None => starts.push(start),
            }
            trip.iter().for_each(|&step| _ = clock.issue(step));
        };

        let mut state = Self { delays: vec![Delay::default(); trip.len()], ..Self::default() };
        let start = clock.now;
        for _ in 0..period {
            for (&step, delay) in trip.iter().zip(&mut state.delays) {
                let issue = clock.issue(step);
                let stalled = issue.stall.map_or(0, |stall| stall.cycles);
                let idle = if is_nop(timed.inst(step)) { issue.cycles } else { 0 };
                delay.cycles += stalled + idle;
                if stalled > delay.stall.map_or(0, |longest| longest.cycles) {
                    delay.stall = issue.stall;
                }
                state.issuing += issue.cycles - idle;
                state.for_units += issue.for_unit;
                state.for_operands += issue.for_operand;
            }
        }
        state.cycles = clock.now - start;
        let totals = [&mut state.cycles, &mut state.issuing, &mut state.for_units, &mut state.for_operands];
        for total in totals.into_iter().chain(state.delays.iter_mut().map(|delay| &mut delay.cycles)) {
            *total = (*total + period as u64 / 2) / period as u64;
        }
        state
    }
}
