//! What an instruction sets in flight, and which registers must wait for that.

use super::brackets::WaitcntBrackets;
use super::events::WaitEvent;
use super::inst_ref::{InstRef, VmemTypes};
use super::location::{ALL_LDS, NEWEST_FLAT, NEWEST_GDS, SCC};
use super::model::{Model, Trait};
use crate::analysis::alias::alias_metadata;
use crate::ir::{AddressSpace, Function, MemOperand, Operand, RegOperand};
use crate::target::{Counter, Feature, Prop, Role, Wait, export, op};

/// Enters an instruction's operations in the brackets.
pub fn update_after(brackets: &mut WaitcntBrackets, function: &Function, inst: InstRef) {
    let model = brackets.model;
    let mut updater = EventUpdater { brackets, model, function, inst };
    if model.expert_mode {
        updater.register_dependency();
    }
    if inst.is(Prop::DS) && inst.is(Prop::LGKM_CNT) {
        updater.data_share();
    } else if inst.is(Prop::VMEM) {
        updater.vector_memory();
    } else if inst.is(Prop::SMRD) {
        updater.with_results(WaitEvent::SmemAccess);
        updater.address_translation(WaitEvent::SmemGroup);
    } else {
        updater.non_memory();
    }
}

struct EventUpdater<'b, 'a> {
    brackets: &'b mut WaitcntBrackets<'a>,
    model: &'a Model<'a>,
    function: &'b Function,
    inst: InstRef<'b>,
}

impl EventUpdater<'_, '_> {
    /// Issues an operation, and gives its score to the vector registers among `operands`.
    fn with_operands(&mut self, event: WaitEvent, operands: &mut dyn Iterator<Item = &RegOperand>) {
        let counter = self.brackets.add_event(event, self.inst.id);
        for operand in operands {
            let interval = self.brackets.locations.of(operand);
            if interval.is_vector {
                self.brackets.set_score(interval.parts, counter);
            }
        }
    }

    /// Issues an operation that will write the instruction's results, and LDS if it stores there. Implicit results do
    /// not count: on memory instructions they only keep a larger register live.
    fn with_results(&mut self, event: WaitEvent) {
        let inst = self.inst;
        let counter = self.brackets.add_event(event, inst.id);
        let is_vector_load = Counter::VMEM_READS.contains(&counter);
        let mut vmem_types = if is_vector_load { inst.vmem_type().unwrap_or_default() } else { VmemTypes::empty() };
        if inst.has_point_sample_accel(self.model) {
            vmem_types |= VmemTypes::NOSAMPLER;
        }
        for result in inst.defs().filter(|operand| !operand.is_implicit()) {
            let interval = self.brackets.locations.of(result);
            if interval.is_vector || !is_vector_load {
                self.brackets.set_score(interval.parts.clone(), counter);
                self.brackets.add_vmem_types(interval.parts, vmem_types);
            }
        }
        if inst.is(Prop::MAY_STORE) && (inst.is(Prop::DS) || inst.opcode.may_write_lds_through_dma()) {
            self.brackets.set_score(ALL_LDS..ALL_LDS + 1, counter);
            if let Some(object) = self.lds_object().map(|index| self.brackets.locations.lds_object(index)) {
                self.brackets.set_score(object..object + 1, counter);
            }
        }
    }

    /// LDS variables are merged into one before instruction selection, so only alias scopes still tell them apart.
    fn lds_object(&mut self) -> Option<usize> {
        let stores_to_lds = |access: &&MemOperand| access.is_store() && access.address_space == AddressSpace::LOCAL;
        let store = self.inst.memory.iter().find(stores_to_lds)?;
        store.attached("alias.scope")?;
        let writers = &mut self.brackets.state.lds_writers;
        let known = writers.iter().position(|&writer| {
            let mut stores = self.function[writer].memory.iter().filter(|access| access.is_store());
            stores.any(|other| alias_metadata(other).eq(alias_metadata(store)))
        });
        known.or_else(|| {
            writers.push(self.inst.id);
            Some(writers.len() - 1)
        })
    }

    fn address_translation(&mut self, event: WaitEvent) {
        if !self.model.has(Feature::WaitXcnt) {
            return;
        }
        // The hardware itself finishes the translations of one kind before it starts on the other.
        let other = if event == WaitEvent::VmemGroup { WaitEvent::SmemGroup } else { WaitEvent::VmemGroup };
        if self.brackets.has_event(other) {
            self.brackets.retire_all(Counter::X);
            self.brackets.forget(other);
        }
        let counter = self.brackets.add_event(event, self.inst.id);
        for source in self.inst.uses() {
            self.brackets.set_score(self.brackets.locations.of(source).parts, counter);
        }
    }

    fn data_share(&mut self) {
        let inst = self.inst;
        if !inst.is_gds() {
            return self.with_results(WaitEvent::LdsAccess);
        }
        self.with_results(WaitEvent::GdsAccess);
        self.brackets.set_score(NEWEST_GDS..NEWEST_GDS + 1, Counter::Ds);
        if !inst.is(Prop::MAY_LOAD_OR_STORE) {
            return self.with_operands(WaitEvent::GdsGprLock, &mut inst.uses());
        }
        let roles = if inst.is(Prop::MAY_STORE) { &[Role::Addr, Role::Data0, Role::Data1][..] } else { &[Role::Addr] };
        self.with_operands(WaitEvent::GdsGprLock, &mut roles.iter().filter_map(|&role| inst.reg(role)));
    }

    fn vector_memory(&mut self) {
        let inst = self.inst;
        match inst.opcode {
            op::GLOBAL_INV => return self.with_results(WaitEvent::GlobalInvAccess),
            op::GLOBAL_WB | op::GLOBAL_WBINV => return self.with_results(WaitEvent::VmemWrite),
            _ if inst.is(Prop::BUFFER_INV) => return,
            _ => {}
        }
        let may_access_vmem = inst.may_access_vmem();
        if may_access_vmem {
            self.with_results(self.vector_event());
            self.address_translation(WaitEvent::VmemGroup);
        }
        if !inst.is(Prop::FLAT) {
            if self.model.is(Trait::STORES_HOLD_DATA) && inst.is(Prop::MAY_STORE | Prop::ATOMIC_RET) {
                let data = if inst.is(Prop::BUFFER | Prop::MIMG) { inst.operands.first() } else { None };
                self.with_operands(WaitEvent::VmwGprLock, &mut data.and_then(Operand::reg).into_iter());
            }
        } else if inst.may_access_lds(self.model) {
            self.with_results(WaitEvent::LdsAccess);
            // An LDS DMA accesses both memories. A flat address accesses one, so the other counter may fall early.
            if may_access_vmem && !inst.opcode.is_lds_dma() {
                self.brackets.set_score(NEWEST_FLAT..NEWEST_FLAT + 1, Counter::Load);
                self.brackets.set_score(NEWEST_FLAT..NEWEST_FLAT + 1, Counter::Ds);
            }
        }
    }

    fn vector_event(&self) -> WaitEvent {
        let inst = self.inst;
        let returns_nothing = inst.is(Prop::MAY_STORE) && (!inst.is(Prop::MAY_LOAD) || inst.is(Prop::ATOMIC_NO_RET));
        if returns_nothing && self.model.has(Feature::Vscnt) && !inst.opcode.may_write_lds_through_dma() {
            return if inst.may_access_scratch(self.model) { WaitEvent::ScratchWrite } else { WaitEvent::VmemWrite };
        }
        match inst.vmem_type() {
            _ if !self.model.is(Trait::EXTENDED_WAIT_COUNTS) => WaitEvent::VmemAccess,
            Some(VmemTypes::SAMPLER) => WaitEvent::VmemSamplerRead,
            Some(VmemTypes::BVH) => WaitEvent::VmemBvhRead,
            _ => WaitEvent::VmemAccess,
        }
    }

    fn non_memory(&mut self) {
        let inst = self.inst;
        if inst.is(Prop::CALL) {
            // The callee waits for everything on entry and before it returns, except for its stores.
            self.model.all_zero_counters(false).for_each(|counter| self.brackets.apply_count(counter, 0));
            self.brackets.assume_unknown_stores();
        } else if inst.is(Prop::LDSDIR) {
            self.with_operands(WaitEvent::ExpLdsAccess, &mut inst.reg(Role::Vdst).into_iter());
        } else if inst.is(Prop::VINTERP) {
            self.brackets.apply_count(Counter::Exp, inst.imm(Role::Waitexp).map_or(Wait::ANY, |count| count as u32));
        } else if inst.is(Prop::EXP) {
            let event = match inst.imm(Role::Tgt) {
                Some(export::POS0..=export::POS_LAST) => WaitEvent::ExpPosAccess,
                Some(export::PARAM0..=export::PARAM31) => WaitEvent::ExpParamAccess,
                _ => WaitEvent::ExpGprLock,
            };
            self.with_operands(event, &mut inst.regs());
        } else if inst.opcode.is_barrier_scc_write() {
            let counter = self.brackets.add_event(WaitEvent::SccWrite, inst.id);
            self.brackets.set_score(SCC..SCC + 1, counter);
            self.brackets.state.scc_writer = Some(inst.id);
        } else if inst.opcode.is_send_message() {
            self.with_results(WaitEvent::SqMessage);
        } else if inst.opcode.is_get_barrier_state() {
            self.with_results(WaitEvent::SmemAccess);
        }
    }

    /// In expert mode the hardware no longer checks VGPRs between the VALU and memory. The units keep no mutual order.
    fn register_dependency(&mut self) {
        let inst = self.inst;
        if inst.is(Prop::VALU) {
            let is_matrix = inst.is(Prop::WMMA | Prop::SWMMAC)
                && (inst.is(Prop::WMMA_XDL) || !self.model.has(Feature::Gfx1250Insts));
            let event = if is_matrix || inst.is(Prop::DOT) {
                WaitEvent::VgprXdlWrite
            } else if inst.is(Prop::TRANS) {
                WaitEvent::VgprTransWrite
            } else if inst.is(Prop::DPMACC) {
                WaitEvent::VgprDpmaccWrite
            } else {
                WaitEvent::VgprCsmaccWrite
            };
            self.with_operands(event, &mut inst.defs());
        } else if inst.is(Prop::FLAT) {
            self.with_operands(WaitEvent::VgprFlatRead, &mut inst.uses());
        } else if inst.is(Prop::DS) {
            self.with_operands(WaitEvent::VgprLdsRead, &mut inst.uses());
        } else if inst.is(Prop::VMEM) {
            self.with_operands(WaitEvent::VgprVmemRead, &mut inst.uses());
        }
    }
}
