//! llc's search of the table, which its hazard pass and its scheduler after allocation share: `GCNHazardRecognizer`.
//!
//! Both ask how many wait states an instruction lacks. The scheduler asks it of the instructions that it has emitted so
//! far, which the recognizer remembers. The pass asks it of the paths through the function, which it brings along as a
//! [`Past`]. Soft clauses are always judged by what was emitted, so in layout order.
//!
//! | Here | In LLVM |
//! |---|---|
//! | [`Recognizer::conflict`] | `getHazardType` |
//! | [`Recognizer::wait_states`] | `PreEmitNoopsCommon` |
//! | `nearest.rs` | `getWaitStatesSince` |
//! | `departures.rs` | the ways in which its `check` functions differ from the rows |

mod departures;
mod getpc;
mod nearest;

use std::collections::VecDeque;

use departures::Departures;
pub use getpc::shift_getpc_offsets;
pub use nearest::{Past, Question, Step};

use super::class::{INDEXED_BY_M0, MESSAGE_OR_GDS};
use super::{Case, Class, File, Hazard, Link, Part, Pattern, Remedy, Shared, Unit, all};
use crate::ir::{Function, Inst, InstId};
use crate::target::{Bank, PhysReg, Prop, Subtarget, op};

/// How many cycles llc remembers, in a function without and with AGPRs.
const LOOK_AHEAD: usize = 5;
const LOOK_AHEAD_WITH_AGPRS: usize = 19;

/// A hazard that was found.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub hazard: &'static Hazard,
    pub case: Option<&'static Case>,
    /// `None` for a row that has none.
    pub producer: Option<InstId>,
    pub consumer: InstId,
    pub shared: Option<Shared>,
    /// In the row's unit. Both are 0 where no distance is enough.
    pub needed: u32,
    pub present: u32,
    /// What lies between the two, latest first, as far as it is known.
    pub between: Vec<InstId>,
    /// The instruction whose kind gave `needed`, where llc takes another than the producer.
    pub measured_by: Option<InstId>,
}

impl Conflict {
    pub fn new(hazard: &'static Hazard, consumer: InstId) -> Self {
        let (case, producer, shared, measured_by) = (None, None, None, None);
        Self { hazard, case, producer, consumer, shared, needed: 0, present: 0, between: Vec::new(), measured_by }
    }

    pub fn register(&self) -> Option<PhysReg> {
        self.shared.map(|shared| shared.reg)
    }

    pub fn missing(&self) -> u32 {
        self.needed.saturating_sub(self.present)
    }
}

/// A row as llc searches for it.
#[derive(Clone, Copy)]
pub struct Rule {
    pub hazard: &'static Hazard,
    /// Tells it from the recognizer's other rules.
    pub number: usize,
    departures: Departures,
    limit: u32,
    /// The most that it asks for, if it counts wait states.
    wait_states: Option<u32>,
}

#[derive(Clone)]
pub struct Recognizer<'a> {
    subtarget: &'a Subtarget,
    /// The rows that can occur in this function: those that `s_nop` mends, and the others.
    nop_rules: Vec<Rule>,
    other_rules: Vec<Rule>,
    /// The last cycles, latest first. `None` is an idle one.
    emitted: VecDeque<Option<InstId>>,
    look_ahead: usize,
    /// What issues in this cycle.
    current: Option<InstId>,
}

impl<'a> Recognizer<'a> {
    pub fn new(function: &Function, subtarget: &'a Subtarget) -> Self {
        let insts: Vec<_> = function.all_insts().map(|id| (&function[id], function[id].opcode.props())).collect();
        let props = insts.iter().fold(Prop::empty(), |all, &(_, props)| all | props);
        let can_occur = |hazard: &&Hazard| {
            // A direct load's `wait_vdst` is set also when there is nothing to wait for.
            let may_have_producer = hazard.producer.may_be_among(props) || hazard.remedy == Remedy::OwnWaitVdst;
            hazard.gpus.include(subtarget) && may_have_producer && hazard.consumer.may_be_among(props)
        };
        let rule = |(number, hazard): (usize, &'static Hazard)| {
            let (departures, reach) = (Departures::of(hazard), hazard.reach());
            let wait_states = if hazard.unit == Unit::WaitStates { reach } else { None };
            Rule { hazard, number, departures, limit: departures.limit.or(reach).unwrap_or(u32::MAX), wait_states }
        };
        let (mut nop_rules, other_rules): (Vec<_>, _) =
            all().filter(can_occur).enumerate().map(rule).partition(|rule| rule.hazard.remedy == Remedy::Nop);
        // Most rows are about rare instructions, and no remedy inserts one of those.
        let has_member =
            |class: &Class| insts.iter().any(|&(inst, props)| class.may_be_among(props) && class.has(inst, subtarget));
        nop_rules.retain(|rule| has_member(&rule.hazard.consumer) && has_member(&rule.hazard.producer));
        let has_agprs = PhysReg::new(Bank::Agpr, 0, 1).is_some_and(|first| is_used(function, first));
        let look_ahead = if has_agprs { LOOK_AHEAD_WITH_AGPRS } else { LOOK_AHEAD };
        Self { subtarget, nop_rules, other_rules, emitted: VecDeque::new(), look_ahead, current: None }
    }

    /// The rows with another remedy than `s_nop`, in the order in which llc applies them.
    pub fn other_rules(&self) -> &[Rule] {
        &self.other_rules
    }

    pub fn has_hazard(&self, function: &Function, id: InstId) -> bool {
        self.conflict(function, id).is_some()
    }

    /// Why the scheduler must hold an instruction back in this cycle.
    pub fn conflict(&self, function: &Function, id: InstId) -> Option<Conflict> {
        let coexecution = self.other_rules.iter().filter(|rule| rule.departures.first_case_only);
        let mut rules = self.nop_rules.iter().filter(|rule| !rule.departures.unknown_to_scheduler).chain(coexecution);
        rules.find_map(|rule| self.check(rule, function, id, &mut &self.emitted))
    }

    /// Of the hazards that `s_nop` mends, the one that lacks most wait states.
    pub fn wait_states(&self, function: &Function, id: InstId, past: &mut impl Past) -> Option<Conflict> {
        let inst = &function[id];
        let props = inst.opcode.props();
        let reads_m0 = || [INDEXED_BY_M0, MESSAGE_OR_GDS].iter().any(|class| class.has(inst, self.subtarget));
        let mut worst: Option<Conflict> = None;
        for rule in self.nop_rules.iter().filter(|rule| rule.hazard.consumer.may_be_among(props)) {
            if rule.departures.skipped_for_m0_readers && reads_m0() {
                continue;
            }
            if let Some(conflict) = self.check(rule, function, id, past)
                && worst.as_ref().is_none_or(|worst| conflict.missing() > worst.missing())
            {
                worst = Some(conflict);
            }
        }
        worst
    }

    #[inline]
    fn check(&self, rule: &Rule, function: &Function, consumer: InstId, past: &mut impl Past) -> Option<Conflict> {
        let inst = &function[consumer];
        if !rule.hazard.consumer.has(inst, self.subtarget) || inst.opcode == op::BUNDLE {
            return None;
        }
        match rule.hazard.pattern {
            Pattern::Clause => self.clause(rule.hazard, function, consumer),
            _ => Question { rule, function, subtarget: self.subtarget, consumer }.worst(past),
        }
    }

    /// A store may write what the clause has loaded, so it always starts a new one.
    fn clause(&self, hazard: &'static Hazard, function: &Function, consumer: InstId) -> Option<Conflict> {
        static REPLAYED: Link = Link { producer: Part::Writes, consumer: Part::Reads, file: File::Any };
        let earlier =
            self.emitted.iter().map_while(|&id| id.filter(|&id| hazard.producer.has(&function[id], self.subtarget)));
        let last_load = earlier.clone().find(|&id| function[id].defs().next().is_some())?;
        let conflict = |producer, shared| {
            let between = earlier.clone().collect();
            Conflict { producer: Some(producer), shared, needed: 1, between, ..Conflict::new(hazard, consumer) }
        };
        if function[consumer].may_store() {
            return Some(conflict(last_load, None));
        }
        let members = || std::iter::once(consumer).chain(earlier.clone());
        for writer in members() {
            for reg in Part::Writes.registers(&function[writer]) {
                if let Some(reader) = members().find(|&reader| function[reader].uses_phys(reg)) {
                    let other = [writer, reader].into_iter().find(|&id| id != consumer).unwrap_or(last_load);
                    return Some(conflict(other, Some(Shared { link: &REPLAYED, reg })));
                }
            }
        }
        None
    }

    /// Issues an instruction, or a whole bundle by its head, in this cycle.
    pub fn emit(&mut self, id: InstId) {
        self.current = Some(id);
    }

    /// Ends the cycle, which was idle unless something was emitted.
    pub fn advance_cycle(&mut self, function: &Function) {
        match self.current.take() {
            None => self.emitted.push_front(None),
            Some(head) if function[head].opcode == op::BUNDLE => {
                for id in function.bundle(head).skip(1) {
                    let conflict = self.wait_states(function, id, &mut &self.emitted);
                    self.record_in_bundle(id, conflict.map_or(0, |conflict| conflict.missing()));
                }
            }
            Some(id) => self.record(id, &function[id], 0),
        }
    }

    /// Remembers an instruction that issues after `nops` idle cycles.
    pub fn record(&mut self, id: InstId, inst: &Inst, nops: u32) {
        self.idle(nops);
        let cycles = if inst.is_inline_asm() { 1 } else { Unit::WaitStates.of(inst) };
        if cycles > 0 {
            self.emitted.push_front(Some(id));
            self.idle(cycles - 1);
            self.emitted.truncate(self.look_ahead);
        }
    }

    /// The same within a bundle, where llc gives every instruction one cycle.
    pub fn record_in_bundle(&mut self, id: InstId, nops: u32) {
        self.idle(nops);
        self.emitted.push_front(Some(id));
        self.emitted.truncate(self.look_ahead);
    }

    fn idle(&mut self, cycles: u32) {
        for _ in 0..self.look_ahead.min(cycles as usize) {
            self.emitted.push_front(None);
        }
    }
}

impl Past for &VecDeque<Option<InstId>> {
    fn walk(
        &mut self,
        _: &Function,
        _: InstId,
        mut visit: impl FnMut(&mut u32, Option<InstId>) -> Step,
    ) -> Vec<InstId> {
        let mut distance = 0;
        for &id in self.iter() {
            if visit(&mut distance, id) != Step::Continue {
                break;
            }
        }
        Vec::new()
    }
}

/// Whether any instruction names or clobbers a part of `reg`: LLVM's `isPhysRegUsed`.
pub fn is_used(function: &Function, reg: PhysReg) -> bool {
    let mut insts = function.all_insts().map(|id| &function[id]);
    insts.any(|inst| !inst.is_debug() && (inst.uses_phys(reg) || inst.modifies_reg(reg)))
}
