//! Dependences through registers: virtual ones lane by lane, physical ones unit by unit.
//!
//! The region is walked upwards. For each register the walk keeps the reads that still look for their definition, and
//! the nearest definitions below.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::ScheduleDag;
use crate::analysis::liveness::lanes_of;
use crate::analysis::timing::inst_latency;
use crate::ir::{Inst, Operand, Reg, RegOperand, VirtReg};
use crate::passes::scheduler::function_info::FunctionInfo;
use crate::passes::scheduler::reason::Dependence;
use crate::passes::scheduler::region::Region;
use crate::target::{LaneMask, Model, PhysReg, Prop};

pub struct RegisterDeps {
    model: Option<&'static Model>,
    virts: FxHashMap<VirtReg, Lanes>,
    /// Only the units that the region writes.
    units: FxHashMap<u16, Unit>,
}

#[derive(Default)]
struct Lanes {
    reads: SmallVec<[Read; 2]>,
    writes: SmallVec<[(usize, LaneMask); 1]>,
}

#[derive(Clone, Copy)]
struct Read {
    node: u32,
    operand: u32,
    /// The lanes for which no definition has been found: of this read, and of it or any before it in the list.
    wanted: LaneMask,
    wanted_so_far: LaneMask,
}

impl Lanes {
    fn add_read(&mut self, node: usize, operand: usize, wanted: LaneMask) {
        let wanted_so_far = wanted | self.reads.last().map_or(0, |last| last.wanted_so_far);
        self.reads.push(Read { node: node as u32, operand: operand as u32, wanted, wanted_so_far });
    }

    /// Visits the reads that want any of these lanes, and ends their search for them. `wanted_so_far` lets it skip the
    /// reads of other lanes, which may pile up.
    fn settle(&mut self, lanes: LaneMask, mut visit: impl FnMut(Read)) {
        let first = self.reads.partition_point(|read| read.wanted_so_far & lanes == 0);
        let mut kept = first;
        let mut wanted_so_far = self.reads[..first].last().map_or(0, |last| last.wanted_so_far);
        for at in first..self.reads.len() {
            let read = self.reads[at];
            if read.wanted & lanes != 0 {
                visit(read);
            }
            let wanted = read.wanted & !lanes;
            wanted_so_far |= wanted;
            self.reads[kept] = Read { wanted, wanted_so_far, ..read };
            kept += usize::from(wanted != 0);
        }
        self.reads.truncate(kept);
    }
}

#[derive(Default)]
struct Unit {
    /// The node and its operand. With no operand, the value is needed after the region.
    reads: SmallVec<[(usize, Option<usize>); 2]>,
    /// The nearest definition whose value is used, if any, and then the dead ones above it.
    writes: SmallVec<[(usize, RegOperand); 1]>,
}

fn register_operands(inst: &Inst) -> impl Iterator<Item = (usize, &RegOperand)> + Clone {
    inst.operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.reg()?)))
}

/// Whether the opcode has this operand, as opposed to one that was added to keep liveness right.
fn is_declared(inst: &Inst, index: usize, operand: &RegOperand) -> bool {
    let declared = if operand.is_def() { inst.opcode.implicit_defs() } else { inst.opcode.implicit_uses() };
    index < inst.opcode.operands().len() && !operand.is_implicit()
        || operand.reg.phys().is_some_and(|reg| declared.contains(&reg))
}

impl RegisterDeps {
    pub fn new(dag: &ScheduleDag, info: &FunctionInfo, region: &Region) -> Self {
        let written = dag.nodes[..dag.exit].iter().flat_map(|node| node.inst.defs());
        let units = written.filter_map(|def| def.reg.phys()).filter(|&reg| !PhysReg::SGPR_NULL64.overlaps(reg));
        let virts = FxHashMap::with_capacity_and_hasher(region.regs.len(), FxBuildHasher);
        let mut registers = Self { model: info.model, virts, units: FxHashMap::default() };
        for unit in units.flat_map(PhysReg::units) {
            registers.units.entry(unit).or_default();
        }

        let exit = dag.nodes.get(dag.exit).map(|exit| exit.inst);
        for (index, operand) in exit.into_iter().flat_map(register_operands).filter(|(_, operand)| operand.is_use()) {
            match operand.reg {
                Reg::Phys(reg) => {
                    let index = exit.is_some_and(|exit| is_declared(exit, index, operand)).then_some(index);
                    registers.each_unit(reg, |unit| unit.reads.push((dag.exit, index)));
                }
                Reg::Virt(reg) if operand.reads() => {
                    let lanes = lanes_of(dag.function, reg, operand);
                    registers.virts.entry(reg).or_default().add_read(dag.exit, index, lanes);
                }
                _ => {}
            }
        }
        if !exit.is_some_and(|exit| exit.has(Prop::CALL | Prop::BARRIER)) {
            for live_in in dag.function.successors(region.block).flat_map(|next| &dag.function[next].live_ins) {
                registers.each_unit(live_in.reg, |unit| {
                    if unit.reads.is_empty() {
                        unit.reads.push((dag.exit, None));
                    }
                });
            }
        }
        registers
    }

    fn each_unit(&mut self, reg: PhysReg, mut visit: impl FnMut(&mut Unit)) {
        for unit in reg.units() {
            if let Some(unit) = self.units.get_mut(&unit) {
                visit(unit);
            }
        }
    }

    pub fn visit(&mut self, dag: &mut ScheduleDag, node: usize) {
        let inst = dag.nodes[node].inst;
        for (index, operand) in register_operands(inst).filter(|(_, operand)| operand.is_def()) {
            match operand.reg {
                Reg::Phys(reg) => self.add_phys_def_deps(dag, node, index, reg, operand),
                Reg::Virt(reg) => self.add_virt_def_deps(dag, node, index, reg, operand),
                Reg::None => {}
            }
        }
        for (index, operand) in register_operands(inst).filter(|(_, operand)| operand.is_use()) {
            match operand.reg {
                Reg::Phys(reg) => self.each_unit(reg, |unit| {
                    for (writer, def) in unit.writes.iter().filter(|(writer, _)| *writer != node) {
                        dag.add_dep(node, *writer, Dependence::Anti(def.reg), 0);
                    }
                    unit.reads.push((node, Some(index)));
                }),
                Reg::Virt(reg) if operand.reads() => {
                    let lanes = lanes_of(dag.function, reg, operand);
                    let known = self.virts.entry(reg).or_default();
                    known.add_read(node, index, lanes);
                    let later_defs = known.writes.iter().filter(|&&(_, written)| written & lanes != 0);
                    for &(writer, _) in later_defs.filter(|&&(writer, _)| writer != node) {
                        dag.add_dep(node, writer, Dependence::Anti(operand.reg), 0);
                    }
                }
                _ => {}
            }
        }

        // A result that nothing here reads should still be ready by the end.
        let latency = dag.nodes[node].latency;
        let has_result = dag.nodes[node].access.loads || inst.defs().any(|def| def.reg.virt().is_some());
        if latency > 1 && has_result && !dag.succs(node).any(|edge| edge.kind.is_data()) {
            dag.add_dep(node, dag.exit, Dependence::LiveOut, latency - 1);
        }
    }

    fn add_phys_def_deps(&mut self, dag: &mut ScheduleDag, node: usize, index: usize, reg: PhysReg, def: &RegOperand) {
        self.each_unit(reg, |unit| {
            // Two dead definitions may swap.
            let conflicts = unit.writes.iter().take_while(|(_, later)| !def.is_dead() || !later.is_dead());
            for (writer, later) in conflicts.filter(|(writer, _)| *writer != node) {
                dag.add_dep(node, *writer, Dependence::Output(later.reg), 1);
            }
        });
        let (model, is_real) = (self.model, is_declared(dag.nodes[node].inst, index, def));
        self.each_unit(reg, |unit| {
            for (reader, at) in unit.reads.drain(..).filter(|(reader, _)| *reader != node) {
                let read = at.and_then(|at| Some((at, dag.nodes[reader].inst.operands[at].reg()?)));
                let Some((at, read)) = read else {
                    let latency = if is_real { dag.nodes[node].latency_to(index, None) } else { 0 };
                    dag.add_dep(node, reader, Dependence::LiveOut, latency);
                    continue;
                };
                // Wave32 code has `$vcc_lo` where the opcode declares `$vcc`.
                let is_real =
                    is_real && is_declared(dag.nodes[reader].inst, at, read) || read.reg == PhysReg::VCC_LO.into();
                let latency = data_latency(dag, model, (node, index), (reader, at), read.reg, is_real);
                dag.add_dep(node, reader, Dependence::Data(read.reg), latency);
            }
            if !def.is_dead() {
                unit.writes.clear();
            }
            unit.writes.push((node, *def));
        });
    }

    fn add_virt_def_deps(&mut self, dag: &mut ScheduleDag, node: usize, index: usize, reg: VirtReg, def: &RegOperand) {
        let (function, model) = (dag.function, self.model);
        let lanes = lanes_of(function, reg, def);
        let known = self.virts.entry(reg).or_default();
        if !def.is_dead() {
            // The lanes whose readers look no further up: with `undef`, all that this instruction leaves unwritten.
            let settled = if def.sub.is_none() {
                LaneMask::MAX
            } else if def.is_undef() {
                let later = dag.nodes[node].inst.operands[index + 1..].iter().filter_map(Operand::reg);
                let others = later.filter(|other| other.is_def() && other.reg == def.reg);
                !others.fold(0, |all, other| all | lanes_of(function, reg, other))
            } else {
                lanes
            };
            known.settle(settled, |read| {
                if read.wanted & lanes != 0 {
                    let (reader, at) = (read.node as usize, read.operand as usize);
                    let latency = data_latency(dag, model, (node, index), (reader, at), def.reg, true);
                    dag.add_dep(node, reader, Dependence::Data(def.reg), latency);
                }
            });
        }

        let mut unclaimed = lanes;
        for at in 0..known.writes.len() {
            let (writer, written) = known.writes[at];
            unclaimed &= !written;
            if written & lanes != 0 && writer != node {
                dag.add_dep(node, writer, Dependence::Output(def.reg), 1);
                known.writes[at] = (node, written & lanes);
                if written & !lanes != 0 {
                    known.writes.push((writer, written & !lanes));
                }
            }
        }
        if unclaimed != 0 {
            known.writes.push((node, unclaimed));
        }
    }
}

/// From a definition to a read, each given as a node and an operand. In a bundle, the members between them hide a
/// cycle each.
fn data_latency(
    dag: &ScheduleDag,
    model: Option<&'static Model>,
    (writer, def): (usize, usize),
    (reader, read): (usize, usize),
    reg: Reg,
    is_real: bool,
) -> u32 {
    let (function, writer, reader) = (dag.function, &dag.nodes[writer], &dag.nodes[reader]);
    let names = |operand: &RegOperand| operand.reg.overlaps(reg);
    if writer.is_bundle() {
        function.bundle(writer.id).skip(1).map(|member| &function[member]).fold(0, |left, member| {
            if member.defs().any(names) { inst_latency(function, model, member) } else { left.saturating_sub(1) }
        })
    } else if reader.is_bundle() {
        let hidden = function.bundle(reader.id).skip(1).take_while(|&member| !function[member].uses().any(names));
        writer.latency.saturating_sub(hidden.count() as u32)
    } else if is_real {
        writer.latency_to(def, Some((reader, read)))
    } else {
        0
    }
}
