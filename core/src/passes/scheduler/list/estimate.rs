//! The register pressure that the list scheduler believes in.
//!
//! It is not the true one, and to make LLVM's choices it has to be wrong in LLVM's ways. A register counts whole while
//! any lane of it is live. Registers that the region does not name do not count, nor do AGPRs and the `av_` classes.
//! Each end keeps its own idea of what is live, which starts from what a first walk up the region happens to notice. A
//! physical register's true liveness is known only if it is live into the function, or once an instruction that names
//! it has been moved; until then, its reads never end its life and its writes always start one.

use crate::passes::scheduler::graph::Graph;
use crate::passes::scheduler::pressure::File;
use crate::passes::scheduler::region::{Descent, Region, Touch, Tracked};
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
    /// How many times its weight to add to the cost, at the bottom, of an instruction that only reads it.
    discount: i32,
}

pub struct Estimate<'a> {
    /// By node.
    pub touches: Vec<&'a [Touch]>,
    /// By node: the change that placing it at the bottom would make if none of its inputs were live there. `None` if
    /// it has to be worked out each time.
    first_guess: Vec<Option<Counts>>,
    regs: Vec<State>,
    descent: Descent<'a>,
    pub top: Counts,
    pub bottom: Counts,
}

fn add(counts: &mut Counts, weight: Counts, times: i32) {
    *counts = [counts[0] + weight[0] * times, counts[1] + weight[1] * times];
}

impl State {
    fn defined(&self, touch: &Touch) -> LaneMask {
        match (touch.is_defined, self.is_known) {
            (false, _) => 0,
            (true, true) => touch.live_writes,
            (true, false) => touch.writes,
        }
    }

    /// A read claims all that is live of the register, and not just the lanes that it reads.
    fn used(&self, touch: &Touch, live_before: LaneMask) -> LaneMask {
        match (touch.is_used, self.is_known) {
            (false, _) => 0,
            (true, true) => live_before,
            (true, false) => 1,
        }
    }
}

impl<'a> Estimate<'a> {
    pub fn new(region: &'a Region, graph: &Graph, known_units: &[bool]) -> Self {
        let mut touches = Vec::with_capacity(graph.nodes.len());
        touches.extend(region.scheduled().chain(&region.exit).map(|item| region.touches(item)));
        let mut regs = vec![State::default(); region.regs.len()];
        for (state, reg) in regs.iter_mut().zip(&region.regs) {
            let weight = |file| reg.weight.filter(|weight| weight.file == file).map_or(0, |weight| weight.whole as i32);
            state.weight = [File::Sgpr, File::Vgpr].map(weight);
            state.is_virtual = matches!(reg.reg, Tracked::Virt(_));
            state.is_known = !matches!(reg.reg, Tracked::Unit(unit) if !known_units[usize::from(unit)]);
            state.true_bottom = reg.live_out;
        }

        let mut first_guess = vec![None; touches.len()];
        for (node, &touches) in touches.iter().enumerate().rev() {
            let mut change = Counts::default();
            for touch in touches {
                let reg = &mut regs[touch.slot as usize];
                let through = reg.true_bottom & !touch.writes;
                reg.true_bottom = through | touch.reads;
                let (defined, used) = (reg.defined(touch), reg.used(touch, reg.true_bottom));
                reg.bottom |= defined & !reg.top;
                reg.top &= !defined;
                if reg.top == 0 && used != 0 && reg.is_known {
                    reg.bottom |= through;
                }
                reg.top |= used;
                add(&mut change, reg.weight, i32::from(touch.is_used) - i32::from(defined != 0));
            }
            let mut explicit = graph.nodes[node].inst.regs().filter(|operand| !operand.is_implicit());
            let is_plain =
                !explicit.any(|operand| operand.reg.phys().is_some() || operand.is_def() && operand.sub.is_some());
            first_guess[node] = is_plain.then_some(change);
        }

        let (mut top, mut bottom) = Default::default();
        for (state, reg) in regs.iter_mut().zip(&region.regs) {
            add(&mut top, state.weight, i32::from(state.top != 0));
            add(&mut bottom, state.weight, i32::from(state.bottom != 0));
            state.discount = -i32::from(state.bottom != 0);
            state.true_bottom = reg.live_out;
        }
        let mut estimate = Self { touches, first_guess, regs, descent: Descent::new(region), top, bottom };
        if region.exit.is_some() {
            estimate.place_at_bottom(graph.exit);
        }
        estimate
    }

    /// Notes that an instruction has been moved, so that the liveness of its registers is known from now on.
    pub fn learn(&mut self, node: usize) {
        self.touches[node].iter().for_each(|touch| self.regs[touch.slot as usize].is_known = true);
    }

    pub fn if_at_top(&self, node: usize) -> Counts {
        let mut counts = self.top;
        for touch in self.touches[node] {
            let reg = &self.regs[touch.slot as usize];
            let ends = reg.top != 0 && reg.is_known && reg.top & !self.descent.last_reads(touch) == 0;
            let starts = reg.top == 0 && reg.defined(touch) != 0;
            add(&mut counts, reg.weight, i32::from(starts) - i32::from(ends));
        }
        counts
    }

    pub fn if_at_bottom(&self, node: usize) -> Counts {
        let mut counts = self.bottom;
        add(&mut counts, self.first_guess[node].unwrap_or_default(), 1);
        for touch in self.touches[node] {
            let reg = &self.regs[touch.slot as usize];
            let times = if self.first_guess[node].is_some() {
                if reg.is_virtual && touch.is_used && !touch.is_defined { reg.discount } else { 0 }
            } else {
                let (defined, used) = (reg.defined(touch), reg.used(touch, touch.reads));
                let ends = defined != 0 && reg.bottom != 0 && reg.bottom & (!defined | used) == 0;
                i32::from(reg.bottom == 0 && used != 0) - i32::from(ends)
            };
            add(&mut counts, reg.weight, times);
        }
        counts
    }

    pub fn place_at_top(&mut self, node: usize) {
        for touch in self.touches[node] {
            let reg = &mut self.regs[touch.slot as usize];
            let used = reg.used(touch, self.descent.live[touch.slot as usize]);
            let last = if reg.is_known { self.descent.last_reads(touch) } else { 0 };
            let (before, defined) = (reg.top, reg.defined(touch));
            let between = (before | used) & !last;
            let times = i32::from(before == 0 && used != 0) - i32::from(before != 0 && before & !last == 0)
                + i32::from(between == 0 && defined != 0);
            add(&mut self.top, reg.weight, times);
            reg.top = between | defined;
            self.descent.pass(touch);
        }
    }

    pub fn place_at_bottom(&mut self, node: usize) {
        for touch in self.touches[node] {
            let reg = &mut self.regs[touch.slot as usize];
            reg.true_bottom = reg.true_bottom & !touch.writes | touch.reads;
            let (defined, used) = (reg.defined(touch), reg.used(touch, reg.true_bottom));
            let between = reg.bottom & !defined;
            let (ends, starts) = (defined != 0 && between == 0, used != 0 && between == 0);
            // A definition that was not known to be live is taken to have been live all along.
            let surprises = defined & !reg.bottom != 0;
            add(&mut self.bottom, reg.weight, i32::from(surprises) + i32::from(starts) - i32::from(ends));
            reg.discount += i32::from(ends) - i32::from(starts);
            reg.bottom = between | used;
        }
    }
}
