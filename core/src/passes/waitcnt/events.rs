//! What an instruction sets in flight, and which registers that holds up.

use super::location::{ALL_LDS, NEWEST_FLAT, NEWEST_GDS, SCC};
use super::model::{Model, Trait};
use super::scoreboard::Scoreboard;
use super::site::{ReturnPath, Site};
use crate::analysis::alias::alias_metadata;
use crate::ir::{AddressSpace, Function, MemOperand, Operand, RegOperand};
use crate::target::{Counter, Feature, Prop, Role, export, op};

/// A kind of operation. Operations of one kind finish in order, but for scalar memory; those of different kinds need
/// not, even on one counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A vector load. Also a store where there is no store counter, and a sample where there is no sample counter.
    VectorAccess,
    Sample,
    Bvh,
    /// `GLOBAL_INV`, which counts as a load and keeps its place among loads.
    Invalidate,
    Store,
    ScratchStore,
    Lds,
    Gds,
    ScalarAccess,
    Message,
    /// A barrier instruction that answers in `$scc`.
    BarrierState,
    Export,
    PositionExport,
    ParameterExport,
    /// A GDS operation, until it has read its registers.
    GdsData,
    /// A gfx6 store, until it has read its data.
    StoreData,
    /// A direct read of LDS for interpolation.
    ParameterLoad,
    /// An access until its address is translated. Up to then a fault may replay it, from the same registers.
    VectorAddress,
    ScalarAddress,
    CoreResult,
    DoubleResult,
    TranscendentalResult,
    MatrixResult,
    LdsSources,
    FlatSources,
    VectorSources,
}

pub type EventSet = u32;

impl Event {
    #[rustfmt::skip]
    pub const ALL: [Self; 26] = {
        use Event::*;
        [
            VectorAccess, Sample, Bvh, Invalidate, Store, ScratchStore, Lds, Gds, ScalarAccess, Message, BarrierState,
            Export, PositionExport, ParameterExport, GdsData, StoreData, ParameterLoad, VectorAddress, ScalarAddress,
            CoreResult, DoubleResult, TranscendentalResult, MatrixResult, LdsSources, FlatSources, VectorSources,
        ]
    };

    pub const fn bit(self) -> EventSet {
        1 << self as u32
    }
}

/// Enters an instruction's operations in the scoreboard.
pub fn issue(board: &mut Scoreboard, function: &Function, site: Site) {
    let model = board.model;
    let mut issuer = Issuer { board, model, function, site };
    if model.expert_mode {
        issuer.register_dependency();
    }
    if site.is(Prop::DS) && site.is(Prop::LGKM_CNT) {
        issuer.data_share();
    } else if site.is(Prop::VMEM) {
        issuer.vector_memory();
    } else if site.is(Prop::SMRD) {
        issuer.with_results(Event::ScalarAccess);
        issuer.address(Event::ScalarAddress);
    } else {
        issuer.other();
    }
}

struct Issuer<'b, 'a> {
    board: &'b mut Scoreboard<'a>,
    model: &'a Model<'a>,
    function: &'b Function,
    site: Site<'b>,
}

impl Issuer<'_, '_> {
    /// Issues an operation that holds the vector registers among these.
    fn holding<'r>(&mut self, event: Event, operands: impl IntoIterator<Item = &'r RegOperand>) {
        let counter = self.board.issue(event, self.site.id);
        for operand in operands {
            let footprint = self.board.locations.of(operand);
            if footprint.is_vector {
                self.board.hold(footprint.parts, counter);
            }
        }
    }

    /// Issues an operation that will write the instruction's results, and LDS if it stores there. Implicit results do
    /// not count: on memory instructions they only keep a larger register live.
    fn with_results(&mut self, event: Event) {
        let site = self.site;
        let counter = self.board.issue(event, site.id);
        let is_vector_load = Counter::VMEM_READS.contains(&counter);
        let mut paths = site.return_path().filter(|_| is_vector_load).unwrap_or_default();
        if site.may_bypass_sampler(self.model) {
            paths |= ReturnPath::PLAIN;
        }
        for result in site.defs().filter(|operand| !operand.is_implicit()) {
            let footprint = self.board.locations.of(result);
            if footprint.is_vector || !is_vector_load {
                self.board.hold(footprint.parts.clone(), counter);
                self.board.add_return_paths(footprint.parts, paths);
            }
        }
        if site.is(Prop::MAY_STORE) && (site.is(Prop::DS) || site.opcode.may_write_lds_through_dma()) {
            self.board.hold(ALL_LDS..ALL_LDS + 1, counter);
            if let Some(object) = self.lds_object().map(|index| self.board.locations.lds_object(index)) {
                self.board.hold(object..object + 1, counter);
            }
        }
    }

    /// LDS variables are merged into one before instruction selection, so only alias scopes still tell them apart.
    fn lds_object(&mut self) -> Option<usize> {
        let stores_to_lds = |access: &&MemOperand| access.is_store() && access.address_space == AddressSpace::LOCAL;
        let store = self.site.memory.iter().find(stores_to_lds)?;
        store.attached("alias.scope")?;
        let writers = &mut self.board.state.lds_writers;
        let known = writers.iter().position(|&writer| {
            let mut stores = self.function[writer].memory.iter().filter(|access| access.is_store());
            stores.any(|other| alias_metadata(other).eq(alias_metadata(store)))
        });
        known.or_else(|| {
            writers.push(self.site.id);
            Some(writers.len() - 1)
        })
    }

    fn address(&mut self, event: Event) {
        if !self.model.has(Feature::WaitXcnt) {
            return;
        }
        // The hardware itself finishes the translations of one kind before it starts on the other.
        let other = if event == Event::VectorAddress { Event::ScalarAddress } else { Event::VectorAddress };
        if self.board.is_pending(other) {
            self.board.retire_all(Counter::X);
            self.board.forget(other);
        }
        let counter = self.board.issue(event, self.site.id);
        for source in self.site.uses() {
            self.board.hold(self.board.locations.of(source).parts, counter);
        }
    }

    fn data_share(&mut self) {
        let site = self.site;
        if !site.is_gds() {
            return self.with_results(Event::Lds);
        }
        self.with_results(Event::Gds);
        self.board.hold(NEWEST_GDS..NEWEST_GDS + 1, Counter::Ds);
        if !site.is(Prop::MAY_LOAD_OR_STORE) {
            return self.holding(Event::GdsData, site.uses());
        }
        let roles = if site.is(Prop::MAY_STORE) { &[Role::Addr, Role::Data0, Role::Data1][..] } else { &[Role::Addr] };
        self.holding(Event::GdsData, roles.iter().filter_map(|&role| site.reg(role)));
    }

    fn vector_memory(&mut self) {
        let site = self.site;
        match site.opcode {
            op::GLOBAL_INV => return self.with_results(Event::Invalidate),
            op::GLOBAL_WB | op::GLOBAL_WBINV => return self.with_results(Event::Store),
            _ if site.is(Prop::BUFFER_INV) => return,
            _ => {}
        }
        let reaches_memory = site.reaches_memory();
        if reaches_memory {
            self.with_results(self.vector_event());
            self.address(Event::VectorAddress);
        }
        if !site.is(Prop::FLAT) {
            if self.model.is(Trait::STORES_HOLD_DATA) && site.is(Prop::MAY_STORE | Prop::ATOMIC_RET) {
                let data = site.operands.first().and_then(Operand::reg).filter(|_| site.is(Prop::BUFFER | Prop::MIMG));
                self.holding(Event::StoreData, data);
            }
        } else if site.reaches_lds(self.model) {
            self.with_results(Event::Lds);
            // A transfer reaches both memories, where a flat address reaches one and nobody knows which.
            if reaches_memory && !site.opcode.is_lds_dma() {
                self.board.hold(NEWEST_FLAT..NEWEST_FLAT + 1, Counter::Load);
                self.board.hold(NEWEST_FLAT..NEWEST_FLAT + 1, Counter::Ds);
            }
        }
    }

    fn vector_event(&self) -> Event {
        let site = self.site;
        let returns_nothing = site.is(Prop::MAY_STORE) && (!site.is(Prop::MAY_LOAD) || site.is(Prop::ATOMIC_NO_RET));
        if returns_nothing && self.model.has(Feature::Vscnt) && !site.opcode.may_write_lds_through_dma() {
            return if site.reaches_scratch(self.model) { Event::ScratchStore } else { Event::Store };
        }
        match site.return_path().filter(|_| self.model.is(Trait::SPLIT_COUNTERS)) {
            Some(ReturnPath::SAMPLER) => Event::Sample,
            Some(ReturnPath::BVH) => Event::Bvh,
            _ => Event::VectorAccess,
        }
    }

    fn other(&mut self) {
        let site = self.site;
        if site.is(Prop::CALL) {
            // The callee waits for everything on entry and before it returns, but for its stores.
            self.model.everything(false).for_each(|counter| self.board.wait_on(counter, 0));
            self.board.assume_unknown_stores();
        } else if site.is(Prop::LDSDIR) {
            self.holding(Event::ParameterLoad, site.reg(Role::Vdst));
        } else if site.is(Prop::VINTERP) {
            self.board.wait_on(Counter::Exp, site.imm(Role::Waitexp).unwrap_or(-1) as u32);
        } else if site.is(Prop::EXP) {
            let event = match site.imm(Role::Tgt) {
                Some(export::POS0..=export::POS_LAST) => Event::PositionExport,
                Some(export::PARAM0..=export::PARAM31) => Event::ParameterExport,
                _ => Event::Export,
            };
            self.holding(event, site.regs());
        } else if site.opcode.is_barrier_scc_write() {
            let counter = self.board.issue(Event::BarrierState, site.id);
            self.board.hold(SCC..SCC + 1, counter);
            self.board.state.scc_writer = Some(site.id);
        } else if site.opcode.is_send_message() {
            self.with_results(Event::Message);
        } else if site.opcode.is_get_barrier_state() {
            self.with_results(Event::ScalarAccess);
        }
    }

    /// In expert mode the hardware no longer checks VGPRs between the VALU and memory. Each unit works at its own pace.
    fn register_dependency(&mut self) {
        let site = self.site;
        if site.is(Prop::VALU) {
            let is_matrix = site.is(Prop::WMMA | Prop::SWMMAC)
                && (site.is(Prop::WMMA_XDL) || !self.model.has(Feature::Gfx1250Insts));
            let event = match () {
                () if is_matrix || site.is(Prop::DOT) => Event::MatrixResult,
                () if site.is(Prop::TRANS) => Event::TranscendentalResult,
                () if site.is(Prop::DPMACC) => Event::DoubleResult,
                () => Event::CoreResult,
            };
            self.holding(event, site.defs());
        } else if site.is(Prop::FLAT) {
            self.holding(Event::FlatSources, site.uses());
        } else if site.is(Prop::DS) {
            self.holding(Event::LdsSources, site.uses());
        } else if site.is(Prop::VMEM) {
            self.holding(Event::VectorSources, site.uses());
        }
    }
}
