//! The list scheduler's estimate of register pressure: `RegPressureTracker` and `PressureDiff`.
//!
//! It is not the true one, and to make LLVM's choices it has to be wrong in LLVM's ways. A register counts whole while
//! any lane of it is live. Registers that the region does not name do not count, nor do AGPRs and the `av_` classes.
//! Each end keeps its own idea of what is live, which starts from what a first walk up the region happens to notice. A
//! physical register's true liveness is known only if it is live into the function, or once an instruction that names
//! it has been moved; until then, its reads never end its life and its writes always start one.

use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::pressure::RegKind;
use crate::passes::scheduler::region::{DownwardTracker, RegRef, Region, Tracked};
use crate::target::LaneMask;

/// For SGPRs, then for VGPRs.
pub type Counts = [i32; 2];

#[derive(Clone, Default)]
struct State {
    weight: Counts,
    is_virtual: bool,
    /// Its true liveness is known.
    is_known: bool,
    /// What each end takes to be live, and what truly is at the bottom end.
    top: LaneMask,
    bottom: LaneMask,
    true_bottom: LaneMask,
    /// `updatePressureDiffs`: the multiple of its weight to add to the diff of each instruction that only reads it.
    diff_correction: i32,
}

pub struct PressureTracker<'a> {
    /// By node.
    pub refs: Vec<&'a [RegRef]>,
    /// By node: the change that placing it at the bottom would make if none of its inputs were live there. `None` if
    /// it has to be worked out each time.
    pressure_diffs: Vec<Option<Counts>>,
    regs: Vec<State>,
    downward: DownwardTracker<'a>,
    pub top: Counts,
    pub bottom: Counts,
}

fn add(counts: &mut Counts, weight: Counts, times: i32) {
    *counts = [counts[0] + weight[0] * times, counts[1] + weight[1] * times];
}

impl State {
    fn defined(&self, reg_ref: &RegRef) -> LaneMask {
        match (reg_ref.is_defined, self.is_known) {
            (false, _) => 0,
            (true, true) => reg_ref.live_writes,
            (true, false) => reg_ref.writes,
        }
    }

    /// LLVM counts a use as one of all the live lanes of the register, not just of those that it reads.
    fn used(&self, reg_ref: &RegRef, live_before: LaneMask) -> LaneMask {
        match (reg_ref.is_used, self.is_known) {
            (false, _) => 0,
            (true, true) => live_before,
            (true, false) => 1,
        }
    }

    /// `getLastUsedLanes`. It misses a value that an `early-clobber` result replaces, as that ends a slot earlier.
    fn last_used(&self, reg_ref: &RegRef, downward: &DownwardTracker) -> LaneMask {
        if self.is_known && !reg_ref.is_written_early { downward.last_reads(reg_ref) } else { 0 }
    }
}

impl<'a> PressureTracker<'a> {
    pub fn new(region: &'a Region, dag: &ScheduleDag, known_units: &[bool]) -> Self {
        let refs: Vec<_> = region.scheduled().chain(&region.exit).map(|item| region.refs(item)).collect();
        let mut regs = vec![State::default(); region.regs.len()];
        for (state, reg) in regs.iter_mut().zip(&region.regs) {
            let weight = |kind| reg.weight.filter(|weight| weight.kind == kind).map_or(0, |weight| weight.whole as i32);
            state.weight = [RegKind::Sgpr, RegKind::Vgpr].map(weight);
            state.is_virtual = matches!(reg.reg, Tracked::Virt(_));
            state.is_known = !matches!(reg.reg, Tracked::Unit(unit) if !known_units[usize::from(unit)]);
            state.true_bottom = reg.live_out;
        }

        let mut pressure_diffs = vec![None; refs.len()];
        for (node, &refs) in refs.iter().enumerate().rev() {
            let mut change = Counts::default();
            for reg_ref in refs {
                let reg = &mut regs[reg_ref.slot as usize];
                let through = reg.true_bottom & !reg_ref.writes;
                reg.true_bottom = through | reg_ref.reads;
                let (defined, used) = (reg.defined(reg_ref), reg.used(reg_ref, reg.true_bottom));
                reg.bottom |= defined & !reg.top;
                reg.top &= !defined;
                if reg.top == 0 && used != 0 && reg.is_known {
                    reg.bottom |= through;
                }
                reg.top |= used;
                add(&mut change, reg.weight, i32::from(reg_ref.is_used) - i32::from(defined != 0));
            }
            let mut explicit = dag.nodes[node].inst.regs().filter(|operand| !operand.is_implicit());
            let is_plain =
                !explicit.any(|operand| operand.reg.phys().is_some() || operand.is_def() && operand.sub.is_some());
            pressure_diffs[node] = is_plain.then_some(change);
        }

        let (mut top, mut bottom) = Default::default();
        for (state, reg) in regs.iter_mut().zip(&region.regs) {
            add(&mut top, state.weight, i32::from(state.top != 0));
            add(&mut bottom, state.weight, i32::from(state.bottom != 0));
            state.diff_correction = -i32::from(state.bottom != 0);
            state.true_bottom = reg.live_out;
        }
        let mut tracker = Self { refs, pressure_diffs, regs, downward: DownwardTracker::new(region), top, bottom };
        if region.exit.is_some() {
            tracker.recede(dag.exit);
        }
        tracker
    }

    /// Notes that an instruction has been moved, so that the liveness of its registers is known from now on.
    pub fn note_moved(&mut self, node: usize) {
        self.refs[node].iter().for_each(|reg_ref| self.regs[reg_ref.slot as usize].is_known = true);
    }

    pub fn downward_pressure(&self, node: usize) -> Counts {
        let mut counts = self.top;
        for reg_ref in self.refs[node] {
            let reg = &self.regs[reg_ref.slot as usize];
            let ends = reg.top != 0 && reg.top & !reg.last_used(reg_ref, &self.downward) == 0;
            let starts = reg.top == 0 && reg.defined(reg_ref) != 0;
            add(&mut counts, reg.weight, i32::from(starts) - i32::from(ends));
        }
        counts
    }

    pub fn upward_pressure(&self, node: usize) -> Counts {
        let mut counts = self.bottom;
        add(&mut counts, self.pressure_diffs[node].unwrap_or_default(), 1);
        for reg_ref in self.refs[node] {
            let reg = &self.regs[reg_ref.slot as usize];
            let times = if self.pressure_diffs[node].is_some() {
                if reg.is_virtual && reg_ref.is_used && !reg_ref.is_defined { reg.diff_correction } else { 0 }
            } else {
                let (defined, used) = (reg.defined(reg_ref), reg.used(reg_ref, reg_ref.reads));
                let ends = defined != 0 && reg.bottom != 0 && reg.bottom & (!defined | used) == 0;
                i32::from(reg.bottom == 0 && used != 0) - i32::from(ends)
            };
            add(&mut counts, reg.weight, times);
        }
        counts
    }

    pub fn advance(&mut self, node: usize) {
        for reg_ref in self.refs[node] {
            let reg = &mut self.regs[reg_ref.slot as usize];
            let used = reg.used(reg_ref, self.downward.live[reg_ref.slot as usize]);
            let last = reg.last_used(reg_ref, &self.downward);
            let (before, defined) = (reg.top, reg.defined(reg_ref));
            let between = (before | used) & !last;
            let times = i32::from(before == 0 && used != 0) - i32::from(before != 0 && before & !last == 0)
                + i32::from(between == 0 && defined != 0);
            add(&mut self.top, reg.weight, times);
            reg.top = between | defined;
            self.downward.pass(reg_ref);
        }
    }

    pub fn recede(&mut self, node: usize) {
        for reg_ref in self.refs[node] {
            let reg = &mut self.regs[reg_ref.slot as usize];
            reg.true_bottom = reg.true_bottom & !reg_ref.writes | reg_ref.reads;
            let (defined, used) = (reg.defined(reg_ref), reg.used(reg_ref, reg.true_bottom));
            let between = reg.bottom & !defined;
            let (ends, starts) = (defined != 0 && between == 0, used != 0 && between == 0);
            // A definition that was not known to be live is taken to have been live all along.
            let is_new_live_out = defined & !reg.bottom != 0;
            add(&mut self.bottom, reg.weight, i32::from(is_new_live_out) + i32::from(starts) - i32::from(ends));
            reg.diff_correction += i32::from(ends) - i32::from(starts);
            reg.bottom = between | used;
        }
    }
}
