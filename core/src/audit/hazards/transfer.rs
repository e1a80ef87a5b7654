//! What one instruction does to the open hazards.

use super::finding::wait_alu;
use super::rules::{Rule, Shape};
use super::state::{Key, Open, State, dwords_within};
use super::{Doubt, Search, TooClose, counted};
use crate::audit::{Finding, Kind, StepId};
use crate::hazards::class::hardware_register;
use crate::hazards::{Distance, Hazard, Link, Part, Pattern, Remedy, Unit, caution, longest_nop};
use crate::ir::Inst;
use crate::target::{DepCtr, PhysReg, Prop, Role, op};

impl Search<'_> {
    pub(super) fn advance(&self, step: StepId, inst: &Inst, state: &mut State, findings: &mut Vec<Finding>) {
        if !state.open.is_empty() {
            self.wait_for_alus(inst, &mut state.open);
            self.wait_for_memory(step, &mut state.open);
            self.check(step, inst, &mut state.open, findings);
        }
        let shorter = if inst.opcode == op::S_NOP { self.long_nop(step, &state.open) } else { None };
        findings.extend(shorter.map(|nop| Finding { step, kind: Kind::LongNop(nop) }));
        // A later nop has nothing to spare that this one has given up.
        self.pass(inst, shorter.map_or_else(|| self.wait_states(inst), |nop| nop.needed), &mut state.open);
        self.follow_mode(inst, state);
        self.open_pairs(step, inst, state);
        self.open_scalar(step, inst, state);
        if inst.has(Prop::CALL) || inst.is_unknown() {
            state.open.clear();
        }
    }

    /// The hardware reads only the low bits of a nop's immediate.
    pub(super) fn wait_states(&self, inst: &Inst) -> u32 {
        if inst.opcode == op::S_NOP { (inst.wait_states() - 1) % longest_nop(self.subtarget) + 1 } else { 1 }
    }

    pub(super) fn rule(&self, open: &Open) -> Rule {
        self.rules.all[usize::from(open.key.rule)]
    }

    /// An `s_wait_alu`, or the like fields of a direct load.
    fn wait_for_alus(&self, inst: &Inst, open: &mut Vec<Open>) {
        let immediate = match inst.first_imm() {
            Some(immediate) if inst.opcode == op::S_WAITCNT_DEPCTR => immediate,
            _ if inst.has(Prop::LDSDIR) => {
                let own = DepCtr::VA_VDST.set(-1, inst.imm(Role::Waitvdst).unwrap_or(0) as u32);
                if inst.imm(Role::Waitvsrc) == Some(0) { DepCtr::VM_VSRC.set(own, 0) } else { own }
            }
            _ => return,
        };
        open.retain(|open| {
            let Rule { hazard, shape } = self.rule(open);
            let enough = if shape == Shape::Counted { open.distance } else { 0 };
            let fields = hazard.remedy.fields();
            fields.is_empty() || fields.iter().any(|field| field.get(immediate) > enough)
        });
    }

    /// Reports what `inst` is too close to: the errors, and of the warnings that their fixes leave, the worst.
    fn check(&self, step: StepId, inst: &Inst, open: &mut Vec<Open>, findings: &mut Vec<Finding>) {
        // Whether llc or the author mends it, what is sure in itself will be mended.
        let is_sure = |hit: &TooClose| matches!(hit.doubt, None | Some(Doubt::LaterPass));
        loop {
            let hits: Vec<_> = self.hits(step, inst, open).collect();
            let worst = hits.iter().max_by_key(|(_, hit)| (hit.doubt.is_none(), is_sure(hit), hit.missing()));
            let Some((index, found)) = worst.cloned() else { return };
            let mut found = found.with_fix(inst, self.subtarget);
            for (_, other) in hits.iter().filter(|(_, other)| other.doubt == found.doubt) {
                self.merge_waits(&mut found.fix, &other.clone().with_fix(inst, self.subtarget).fix);
            }
            if !is_sure(&found) {
                // What is in doubt for this consumer alone may be an error for the next.
                for &(index, _) in hits.iter().rev() {
                    if open[index].key.doubt.is_some() {
                        open.remove(index);
                    }
                }
                return self.report(step, found, findings);
            }
            // After nops, another consumer may need a longer distance still.
            if !matches!(found.hazard.remedy, Remedy::Nop | Remedy::VNop) {
                open.remove(index);
            }
            for fix in &found.fix {
                self.wait_for_alus(fix, open);
                self.pass(fix, self.wait_states(fix), open);
            }
            open.iter_mut().for_each(|open| open.counts_fixes = true);
            self.report(step, found, findings);
        }
    }

    /// One `s_wait_alu` can wait on several counters.
    fn merge_waits(&self, fix: &mut [Inst], other: &[Inst]) {
        if let ([own], [other]) = (fix, other)
            && [own.opcode, other.opcode] == [op::S_WAITCNT_DEPCTR; 2]
            && let Some((first, second)) = own.first_imm().zip(other.first_imm())
        {
            *own = wait_alu(DepCtr::combined(first, second, self.subtarget));
        }
    }

    /// The open hazards, by their places, that `inst` is too close to. They have no fix yet.
    pub(super) fn hits(&self, step: StepId, inst: &Inst, open: &[Open]) -> impl Iterator<Item = (usize, TooClose)> {
        let may_consume = self.rules.roles(inst.opcode).may_consume;
        let candidates = open.iter().enumerate().filter(move |(_, open)| may_consume >> open.key.rule & 1 != 0);
        candidates.filter_map(move |(index, open)| Some((index, self.hit(step, inst, open)?)))
    }

    fn hit(&self, step: StepId, inst: &Inst, open: &Open) -> Option<TooClose> {
        let Rule { hazard, shape } = self.rule(open);
        let link = hazard.shared.get(usize::from(open.key.link));
        let (mut doubt, mut reg) = (open.key.doubt, None);
        if shape == Shape::Scalar {
            (reg, doubt) = self.scalar_read(inst, open)?;
        } else if let Some(link) = link {
            reg = Some(shared_register(link, open, inst)?);
        }
        let producer = self.inst(open.producer);
        let fits = match hazard.pattern {
            Pattern::SameHardwareRegister => hardware_register(inst) == Some(open.key.detail),
            Pattern::Across(_) => open.key.detail > 0,
            Pattern::ExpertMode => !counted::keeps_order(hazard, producer, inst, self.subtarget),
            _ => true,
        };
        if !fits || (shape != Shape::Scalar && !hazard.consumer.has(inst, self.subtarget)) {
            return None;
        }
        let (case, needed, present) = match hazard.distance {
            Distance::Unlimited => (None, 0, 0),
            Distance::Fixed(needed) => (None, needed, open.distance),
            Distance::ByCase(cases) => {
                let case = cases.iter().find(|case| case.fits(producer, inst, reg, self.subtarget))?;
                (Some(case), case.distance(producer, self.subtarget), open.distance)
            }
        };
        let is_far = present >= needed && !matches!(hazard.distance, Distance::Unlimited);
        if is_far || caution::is_needless(hazard, inst, open.key.reg) {
            return None;
        }
        let caution = caution::of_pair(hazard, (producer, inst), open.key.reg, open.distance, self.subtarget);
        let found = TooClose {
            case,
            link,
            reg: reg.into_iter().chain(open.key.reg).min_by_key(|reg| reg.bits()),
            needed,
            present,
            counts_fixes: open.counts_fixes,
            doubt: caution.map(Doubt::Caution).or(doubt),
            trail: open.trail,
            ..TooClose::new(hazard, Some(open.producer))
        };
        Some(TooClose { doubt: found.doubt.or(self.doubt_of_stage(step, &found)), ..found })
    }

    /// Puts `inst`, which gives so many wait states, between the open hazards and their consumers.
    pub(super) fn pass(&self, inst: &Inst, wait_states: u32, open: &mut Vec<Open>) {
        let may_produce = self.rules.roles(inst.opcode).may_produce;
        open.retain_mut(|open| {
            let Rule { hazard, shape } = self.rule(open);
            let count = match (shape, hazard.unit) {
                (Shape::Scalar, _) => (inst.has(Prop::SALU) && !inst.has(Prop::SOPP)).into(),
                (Shape::Counted, _) => self.count_after(open, inst),
                (_, Unit::WaitStates) => wait_states,
                (_, unit) => unit.of(inst),
            };
            open.distance = open.distance.saturating_add(count);
            if open.distance >= open.key.reach || hazard.cleared_by.has(inst, self.subtarget) {
                return false;
            }
            if open.key.doubt.is_none() {
                open.key.doubt = caution::of_between(hazard, inst, open.key.reg, self.subtarget).map(Doubt::Caution);
            }
            match hazard.pattern {
                Pattern::Across(class) => open.key.detail |= u32::from(class.has(inst, self.subtarget)),
                Pattern::FewerTranscendentals(limit) => {
                    open.key.detail += u32::from(inst.has(Prop::TRANS));
                    return open.key.detail < limit;
                }
                _ => {}
            }
            may_produce >> open.key.rule & 1 == 0 || !self.is_replaced(open, inst)
        });
    }

    /// A consumer depends on the last producer of each part of a register, which may need less than an earlier one.
    fn is_replaced(&self, open: &mut Open, inst: &Inst) -> bool {
        let Rule { hazard, shape } = self.rule(open);
        let (Some(own), Some(link)) = (open.key.reg, hazard.shared.get(usize::from(open.key.link))) else {
            return false;
        };
        let keeps_order = match shape {
            Shape::Counted => link.producer == Part::Results,
            _ => hazard.remedy == Remedy::Nop && matches!(hazard.distance, Distance::ByCase(_)),
        };
        if keeps_order && names(inst, own) && hazard.producer.has(inst, self.subtarget) {
            for reg in link.produced(inst).filter(|reg| reg.bits() >= own.bits().min(32)) {
                open.key.dwords &= !dwords_within(own, reg);
            }
        }
        open.key.dwords == 0
    }

    fn open_pairs(&self, step: StepId, inst: &Inst, state: &mut State) {
        let mut rules = self.rules.roles(inst.opcode).may_produce;
        while rules != 0 {
            let index = rules.trailing_zeros() as usize;
            rules &= rules - 1;
            let hazard = self.rules.all[index].hazard;
            let mut key = self.key(index, step, None);
            match hazard.pattern {
                _ if !hazard.producer.has(inst, self.subtarget) => continue,
                Pattern::ExpertMode if state.mode == counted::Mode::Normal => continue,
                Pattern::ExpertMode => {
                    key.doubt = (state.mode == counted::Mode::Unknown).then_some(Doubt::ExpertMode);
                    key.detail = self.counters_of(step);
                }
                Pattern::SameHardwareRegister => {
                    key.detail = hardware_register(inst).unwrap_or(u32::MAX);
                }
                _ => {}
            }
            key.reach = self.reach(hazard, inst);
            if hazard.shared.is_empty() {
                state.open(key, step);
            } else if key.reach == 0 {
                continue;
            }
            for (place, link) in (0..).zip(hazard.shared) {
                for reg in link.produced(inst).filter(|reg| !reg.overlaps(PhysReg::SGPR_NULL)) {
                    state.open(Key { link: place, reg: Some(reg), dwords: dwords_within(reg, reg), ..key }, step);
                }
            }
        }
    }

    /// For a hazard that holds at any distance.
    pub(super) fn key(&self, rule: usize, producer: StepId, reg: Option<PhysReg>) -> Key {
        Key {
            rule: rule as u8,
            link: 0,
            reg,
            opcode: self.inst(producer).opcode,
            is_inline_asm: self.program[producer].statement.is_some(),
            dwords: u32::MAX,
            reach: u32::MAX,
            detail: 0,
            doubt: None,
        }
    }

    /// The most that any consumer of this producer needs.
    fn reach(&self, hazard: &Hazard, producer: &Inst) -> u32 {
        let Distance::ByCase(cases) = hazard.distance else { return hazard.reach().unwrap_or(u32::MAX) };
        let gpu = self.subtarget;
        let fitting = cases.iter().filter(|case| case.gpus.include(gpu) && case.producer.has(producer, gpu));
        fitting.map(|case| case.distance(producer, gpu)).max().unwrap_or(0)
    }
}

fn names(inst: &Inst, reg: PhysReg) -> bool {
    inst.regs().any(|operand| operand.reg.overlaps(reg.into()))
}

/// The consumer's register that meets the producer's.
fn shared_register(link: &Link, open: &Open, consumer: &Inst) -> Option<PhysReg> {
    let own = open.key.reg?;
    let meets = |reg: PhysReg| dwords_within(own, reg) & open.key.dwords != 0;
    let is_named = !matches!(link.consumer, Part::Needs(_) | Part::NeedsSgpr(_) | Part::Overwrites(_));
    if is_named && !names(consumer, own) {
        return None;
    }
    let mut shared = None;
    link.for_each_register(consumer, |reg| {
        if meets(reg) && (link.producer != Part::UnequalResult || reg != own) {
            shared.get_or_insert(reg);
        }
    });
    shared
}
