//! The ALU results that are not yet ready, and what each instruction does to them.

use super::{Dependence, Dependences, is_machine_code};
use crate::analysis::timing::{fallback_latency, timing_of};
use crate::ir::{Function, Inst, InstId};
use crate::target::{Delay, DepCtr, Feature, Model, PhysReg, Prop, Subtarget, op};

/// `DelayType`: the pipelines whose results an `S_DELAY_ALU` can name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipeline {
    Valu,
    Trans,
    Salu,
}

impl Pipeline {
    const ALL: [Self; 3] = [Self::Valu, Self::Trans, Self::Salu];

    fn of(inst: &Inst, subtarget: &Subtarget) -> Option<Self> {
        if inst.has(Prop::TRANS) || inst.has(Prop::WMMA_XDL) && subtarget.has(Feature::Gfx1250Insts) {
            Some(Self::Trans)
        } else if inst.has(Prop::VALU) {
            Some(Self::Valu)
        } else {
            inst.has(Prop::SALU).then_some(Self::Salu)
        }
    }
}

/// One unfinished result.
#[derive(Clone, Copy)]
struct Pending {
    writer: InstId,
    reg: PhysReg,
    age: Age,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Age {
    cycles_left: u8,
    /// The instructions of each kind that have issued since, the writer included. Only the counts that can matter to
    /// the writer's pipeline are kept.
    valus: u8,
    transcendentals: u8,
}

impl Pending {
    /// The worst of both. The writer is the nearer one.
    fn merge(self, other: Self) -> Self {
        let nearness = |it: &Self| (it.age.transcendentals, it.age.valus, std::cmp::Reverse(it.age.cycles_left));
        let age = Age {
            cycles_left: self.age.cycles_left.max(other.age.cycles_left),
            valus: self.age.valus.min(other.age.valus),
            transcendentals: self.age.transcendentals.min(other.age.transcendentals),
        };
        Self { age, ..std::cmp::min_by_key(self, other, nearness) }
    }

    /// `None` once it is ready, or too far back to be named.
    fn advance(mut self, own: Pipeline, issued: Option<Pipeline>, cycles: u8) -> Option<Self> {
        let age = &mut self.age;
        age.cycles_left = age.cycles_left.saturating_sub(cycles);
        match (own, issued) {
            (Pipeline::Valu | Pipeline::Trans, Some(Pipeline::Valu)) => age.valus += 1,
            (Pipeline::Trans, Some(Pipeline::Trans)) => age.transcendentals += 1,
            _ => {}
        }
        let is_too_far = own == Pipeline::Valu && age.valus > Delay::MAX_VALU || age.transcendentals > Delay::MAX_TRANS;
        (age.cycles_left > 0 && !is_too_far).then_some(self)
    }

    fn dependence(self, delay: Delay) -> Dependence {
        Dependence { delay, writer: self.writer, reg: self.reg, cycles_left: self.age.cycles_left }
    }
}

/// By [`Pipeline`]. One register has several writers only after a join.
#[derive(Clone, Copy, Default)]
pub struct DelayInfo([Option<Pending>; 3]);

impl DelayInfo {
    fn merge(&mut self, other: &Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = own.iter().copied().chain(other).reduce(Pending::merge);
        }
    }

    fn valu_distance(&self) -> Option<u8> {
        self.0[Pipeline::Valu as usize].map(|valu| valu.age.valus)
    }

    pub fn dependences(self) -> Dependences {
        let [valu, trans, salu] = self.0;
        let mut found = Dependences::default();
        found.encoded.extend(trans.map(|trans| trans.dependence(Delay::Trans(trans.age.transcendentals))));
        if let Some(valu) = valu {
            let dependence = valu.dependence(Delay::Valu(valu.age.valus));
            if trans.is_some_and(|trans| trans.age.valus < valu.age.valus) {
                found.covered = Some(dependence);
            } else {
                found.encoded.push(dependence);
            }
        }
        let salu = salu.map(|salu| salu.dependence(Delay::Salu(salu.age.cycles_left)));
        if found.encoded.len() == 2 {
            found.dropped = salu;
        } else {
            found.encoded.extend(salu);
        }
        found
    }
}

/// The register units with an unfinished result, in order. Results finish soon, so there are few.
#[derive(Clone, Default)]
pub struct DelayState(Vec<(u16, DelayInfo)>);

impl DelayState {
    fn find(&self, unit: u16) -> Result<usize, usize> {
        self.0.binary_search_by_key(&unit, |&(unit, _)| unit)
    }

    fn entry(&mut self, unit: u16) -> &mut DelayInfo {
        let at = self.find(unit).unwrap_or_else(|at| {
            self.0.insert(at, (unit, DelayInfo::default()));
            at
        });
        &mut self.0[at].1
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(unit, info)| self.entry(*unit).merge(info));
    }

    /// Compares all but the writers, which only serve the explanations.
    pub fn has_same_delays(&self, other: &Self) -> bool {
        let ages = |&(unit, info): &(u16, DelayInfo)| (unit, info.0.map(|pending| pending.map(|pending| pending.age)));
        self.0.iter().map(ages).eq(other.0.iter().map(ages))
    }

    fn advance(&mut self, issued: Option<Pipeline>, cycles: u8) {
        self.0.retain_mut(|(_, info)| {
            for (pending, own) in info.0.iter_mut().zip(Pipeline::ALL) {
                *pending = pending.and_then(|pending| pending.advance(own, issued, cycles));
            }
            info.0.iter().any(Option::is_some)
        });
    }
}

/// A walk down one block.
pub struct Walk<'a> {
    subtarget: &'a Subtarget,
    model: Option<&'static Model>,
    pub state: DelayState,
    /// The first unit of the last SGPR that a VALU instruction wrote.
    last_sgpr: Option<u16>,
}

impl<'a> Walk<'a> {
    pub fn new(subtarget: &'a Subtarget, state: DelayState) -> Self {
        Self { subtarget, model: Model::of(subtarget.gpu()), state, last_sgpr: None }
    }

    /// Issues an instruction, and gives the unfinished results that it reads.
    pub fn pass(&mut self, function: &Function, id: InstId) -> DelayInfo {
        let (inst, mut read) = (&function[id], DelayInfo::default());
        if !is_machine_code(inst) || inst.opcode == op::SI_RETURN_TO_EPILOG {
            return read;
        }
        let pipeline = Pipeline::of(inst, self.subtarget);
        if inst.has(Prop::SMRD) || inst.has(Prop::SALU) && inst.regs().next().is_some() {
            self.wait_for_sgpr_writes();
        }
        if waits_for_valu(inst) {
            // LLVM forgets the scalar results too.
            self.state.0.clear();
        } else if pipeline.is_some() {
            read = self.take_reads(inst);
            if inst.has(Prop::VALU) {
                let sgpr = results(inst).find(|reg| !reg.is_vector());
                self.last_sgpr = sgpr.map(|reg| reg.units().start).or(self.last_sgpr);
            }
        }
        if let Some(pipeline) = pipeline {
            self.add_results(function, id, pipeline);
        }
        self.state.advance(pipeline, u8::try_from(inst.wait_states()).unwrap_or(u8::MAX));
        read
    }

    /// The hardware holds a scalar instruction until the VALU has written its SGPRs. Older results are then ready too.
    fn wait_for_sgpr_writes(&mut self) {
        let Some(at) = self.last_sgpr.and_then(|unit| self.state.find(unit).ok()) else { return };
        if let Some(distance) = self.state.0[at].1.valu_distance() {
            self.state.0.retain(|(_, info)| info.valu_distance().is_none_or(|other| other < distance));
        }
        self.last_sgpr = None;
    }

    /// Only the first reader of a result is delayed. LLVM ignores implicit operands.
    fn take_reads(&mut self, inst: &Inst) -> DelayInfo {
        let mut read = DelayInfo::default();
        for (index, operand) in inst.operands.iter().enumerate() {
            let Some(operand) = operand.reg().filter(|operand| operand.is_use() && !operand.is_implicit()) else {
                continue;
            };
            // The tied source of a lane write only stands for the lanes that it keeps.
            if inst.opcode == op::V_WRITELANE_B32 && inst.tied_def(index).is_some() {
                continue;
            }
            for unit in operand.reg.phys().into_iter().flat_map(PhysReg::units) {
                if let Ok(at) = self.state.find(unit) {
                    read.merge(&self.state.0.remove(at).1);
                }
            }
        }
        read
    }

    fn add_results(&mut self, function: &Function, writer: InstId, pipeline: Pipeline) {
        let inst = &function[writer];
        let latencies = timing_of(function, self.model, inst).map_or(&[][..], |timing| timing.latencies);
        for (number, reg) in results(inst).enumerate() {
            let latency = latencies.get(number).copied().unwrap_or_else(|| fallback_latency(inst, inst.may_load()));
            // LLVM keeps the latency in a byte.
            let cycles_left = match pipeline {
                Pipeline::Salu => latency.min(u32::from(Delay::MAX_SALU) + 1) as u8,
                _ => latency as u8,
            };
            let age = Age { cycles_left, valus: 0, transcendentals: 0 };
            let mut info = DelayInfo::default();
            info.0[pipeline as usize] = Some(Pending { writer, reg, age });
            reg.units().for_each(|unit| *self.state.entry(unit) = info);
        }
    }
}

fn results(inst: &Inst) -> impl Iterator<Item = PhysReg> {
    inst.defs().filter(|def| !def.is_implicit()).filter_map(|def| def.reg.phys())
}

/// Whether the hardware holds it until every VALU instruction has written its VGPRs.
fn waits_for_valu(inst: &Inst) -> bool {
    match inst.opcode {
        op::S_SENDMSG_RTN_B32 | op::S_SENDMSG_RTN_B64 => true,
        op::S_WAITCNT_DEPCTR => inst.first_imm().is_some_and(|immediate| DepCtr::VA_VDST.get(immediate) == 0),
        _ => inst.has(Prop::DS | Prop::EXP | Prop::FLAT | Prop::MIMG | Prop::BUFFER),
    }
}
