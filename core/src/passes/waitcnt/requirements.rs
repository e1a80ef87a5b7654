//! What must have finished before an instruction may issue, and right after it.

use super::brackets::WaitcntBrackets;
use super::events::WaitEvent;
use super::inst_ref::{InstRef, VmemTypes};
use super::lds_dma;
use super::location::{NEWEST_GDS, SCC};
use super::model::Trait;
use super::needs::Needs;
use super::reason::{Cause, DependenceKind, Rule};
use super::scalar_loads::ScalarLoads;
use crate::ir::{Function, InstId, Operand, RegOperand};
use crate::target::{Counter, Feature, Opcode, PhysReg, Prop, Role, op};

const VECTOR_LOADS: u16 = Counter::Load.bit() | Counter::Sample.bit() | Counter::Bvh.bit();
const CACHE_INVALIDATES: [Opcode; 5] =
    [op::BUFFER_WBINVL1, op::BUFFER_WBINVL1_SC, op::BUFFER_WBINVL1_VOL, op::BUFFER_GL0_INV, op::BUFFER_GL1_INV];
const MESSAGE_ID_MASK: i64 = 15;
const MESSAGE_GS_DONE: i64 = 3;

/// Whether the instruction goes back to a caller, which must find nothing in flight but stores.
pub fn returns(opcode: Opcode) -> bool {
    matches!(opcode, op::SI_RETURN | op::SI_RETURN_TO_EPILOG | op::SI_WHOLE_WAVE_FUNC_RETURN | op::S_SETPC_B64_return)
}

pub fn ends_wave(opcode: Opcode) -> bool {
    matches!(opcode, op::S_ENDPGM | op::S_ENDPGM_SAVED)
}

fn is_gs_done(inst: InstRef) -> bool {
    matches!(inst.opcode, op::S_SENDMSG | op::S_SENDMSGHALT)
        && inst.first_imm().is_some_and(|message| message & MESSAGE_ID_MASK == MESSAGE_GS_DONE)
}

pub fn before(brackets: &mut WaitcntBrackets, loads: &mut ScalarLoads, function: &Function, inst: InstRef) -> Needs {
    let model = brackets.model;
    let mut needs = Needs::NONE;
    match inst.opcode {
        opcode if returns(opcode) => {
            // A cache invalidation counts as a load, but writes no register that the caller could read.
            let only_invalidates = model.is(Trait::EXTENDED_WAIT_COUNTS) && !brackets.has_event(WaitEvent::VmemAccess);
            let counters =
                model.all_zero_counters(false).filter(|&counter| counter != Counter::Load || !only_invalidates);
            needs.drain(brackets, counters, Rule::Return);
        }
        opcode if ends_wave(opcode) => {}
        _ if is_gs_done(inst) && model.is(Trait::GS_DONE) => needs.drain(brackets, [Counter::Load], Rule::GsDone),
        Opcode::UNKNOWN => needs.drain(brackets, model.all_zero_counters(true), Rule::UnknownOpcode),
        op::S_BARRIER_WAIT => clear_scc_write(brackets, function, inst),
        _ if inst.is(Prop::CALL) => call(brackets, &mut needs, inst),
        _ => {
            by_kind(brackets, &mut needs, inst);
            loads.require(brackets, &mut needs, function, inst);
            lds_dma::require(brackets, &mut needs, function, inst);
            operands(brackets, &mut needs, inst);
        }
    }
    if needs.wait.is_empty() {
        return needs;
    }
    needs.simplify(brackets);
    if inst.is(Prop::VALU) {
        // The hardware checks dependences between VALU instructions, even in expert mode.
        needs.release(Counter::VaVdst);
    }
    if needs.wait.has(Counter::X) && inst.is(Prop::VMEM) && !inst.is(Prop::BUFFER_INV) {
        // Vector addresses are translated in order, so this access is itself the wait.
        brackets.apply_count(Counter::X, needs.wait[Counter::X]);
        needs.release(Counter::X);
    }
    needs
}

pub fn after(brackets: &WaitcntBrackets, inst: InstRef) -> Needs {
    let mut needs = Needs::NONE;
    if brackets.model.has(Feature::PreciseMemory) && inst.is(Prop::MAY_LOAD_OR_STORE) {
        let stores = inst.is(Prop::MAY_STORE) && !inst.is(Prop::ATOMIC_RET);
        needs.drain(brackets, brackets.model.all_zero_counters(stores), Rule::PreciseMemory(inst.id));
    }
    if inst.opcode.is_always_gds() {
        needs.drain(brackets, [Counter::Ds], Rule::AfterGds(inst.id));
    }
    if !needs.wait.is_empty() {
        needs.simplify(brackets);
    }
    needs
}

/// The callee waits for everything first, so only the registers that the call itself uses matter.
fn call(brackets: &WaitcntBrackets, needs: &mut Needs, inst: InstRef) {
    let Some(target) = inst.operand(Role::Src0).or(inst.operands.first()).and_then(Operand::reg) else { return };
    let return_address = inst.reg(Role::Dst).map(|reg| (reg, DependenceKind::ReturnAddress(*reg)));
    for (reg, kind) in [(target, DependenceKind::CallTarget(*target))].into_iter().chain(return_address) {
        for part in brackets.locations.of(reg).parts {
            needs.determine_wait(brackets, part, brackets.model.scalar, inst.id, kind);
        }
    }
}

/// Waiting at a barrier proves that the signal on the same barrier has written `$scc`.
fn clear_scc_write(brackets: &mut WaitcntBrackets, function: &Function, wait: InstRef) {
    let Some(signal) = brackets.state.scc_writer.map(|id| InstRef::new(function, id)) else { return };
    if signal.opcode == op::S_BARRIER_SIGNAL_ISFIRST_IMM && signal.first_imm() == wait.first_imm() {
        if brackets.state.pending & brackets.model.events_on(Counter::Km) == WaitEvent::SccWrite.bit() {
            brackets.retire_all(Counter::Km);
        }
        brackets.forget(WaitEvent::SccWrite);
        brackets.state.scc_writer = None;
    }
}

fn by_kind(brackets: &WaitcntBrackets, needs: &mut Needs, inst: InstRef) {
    let model = brackets.model;
    match inst.opcode {
        opcode if CACHE_INVALIDATES.contains(&opcode) => needs.drain(brackets, [Counter::Load], Rule::CacheInvalidate),
        // A fault while the wave is at a barrier is only safe if the hardware can back off, or has itself waited.
        op::S_BARRIER if !model.has(Feature::AutoWaitcntBeforeBarrier) && !model.has(Feature::BackOffBarrier) => {
            needs.drain(brackets, model.all_zero_counters(true), Rule::Barrier);
        }
        _ if inst.branches_on_vccz()
            && model.is(Trait::SCALAR_LOADS_CORRUPT_VCCZ)
            && brackets.has_event(WaitEvent::SmemAccess) =>
        {
            needs.drain(brackets, [Counter::Ds], Rule::VcczBranch);
        }
        _ if inst.opcode.is_always_gds() => {
            needs.determine_wait(brackets, NEWEST_GDS, Counter::Ds, inst.id, DependenceKind::GdsOrder);
        }
        _ => {}
    }
    // These read `$exec` when they are granted, which may be long after they issue.
    let late_readers =
        [WaitEvent::ExpGprLock, WaitEvent::ExpParamAccess, WaitEvent::ExpPosAccess, WaitEvent::GdsGprLock];
    if brackets.has_pending(Counter::Exp)
        && let Some(event) = late_readers.into_iter().find(|&event| brackets.has_event(event))
        && inst.defines_phys(PhysReg::EXEC)
    {
        needs.drain(brackets, [Counter::Exp], Rule::ExecWrite(brackets.example(event)));
    }
}

fn operands(brackets: &mut WaitcntBrackets, needs: &mut Needs, inst: InstRef) {
    if brackets.state.entries.is_empty() {
        return;
    }
    for (index, operand) in inst.operands.iter().enumerate() {
        let Some(operand) = operand.reg() else { continue };
        let interval = brackets.locations.of(operand);
        if !interval.parts.clone().any(|part| brackets.entry(part).is_some()) {
            continue;
        }
        // On a memory instruction, an implicit VGPR only keeps a larger register live.
        let is_bookkeeping = interval.is_vector && operand.is_implicit() && inst.is(Prop::MAY_LOAD_OR_STORE);
        let is_unread = inst.is(Prop::TIED_SOURCE_NOT_READ) && inst.tied_def(index).is_some();
        if !is_bookkeeping && !is_unread {
            let overwrites_in_order = operand.is_def() && overwrites_in_order(brackets, inst, operand);
            register(brackets, needs, inst.id, operand, overwrites_in_order);
        }
    }
}

/// Whether the instruction is a load whose result is sure to arrive after those of earlier loads into the register.
fn overwrites_in_order(brackets: &WaitcntBrackets, inst: InstRef, result: &RegOperand) -> bool {
    let Some(own) = inst.vmem_type() else { return false };
    let earlier = brackets.locations.of(result).parts.filter_map(|part| brackets.entry(part));
    let earlier = earlier.fold(VmemTypes::empty(), |vmem_types, entry| vmem_types | entry.vmem_types);
    let is_same_type = own.contains(earlier)
        && (!inst.has_point_sample_accel(brackets.model) || VmemTypes::NOSAMPLER.contains(earlier));
    is_same_type && brackets.model.has(Feature::VmemWriteVgprInOrder)
}

/// A read waits for operations that write the register; a write also for those that still read it. With
/// `in_order`, the write is sure to land after earlier vector loads.
pub fn register(brackets: &mut WaitcntBrackets, needs: &mut Needs, user: InstId, operand: &RegOperand, in_order: bool) {
    let interval = brackets.locations.of(operand);
    let mut counters = if interval.is_vector {
        let loads = if in_order { 0 } else { VECTOR_LOADS };
        let exports =
            if operand.is_def() || brackets.has_event(WaitEvent::ExpLdsAccess) { Counter::Exp.bit() } else { 0 };
        loads | exports | Counter::Ds.bit() | Counter::VaVdst.bit()
    } else if interval.parts.start == SCC {
        Counter::Km.bit()
    } else {
        brackets.model.scalar.bit()
    };
    if operand.is_def() {
        counters |= Counter::X.bit() | Counter::VmVsrc.bit();
        if interval.parts.start == SCC {
            misread_scc(brackets, needs, user);
        }
    }
    for part in interval.parts {
        let Some(entry) = brackets.entry(part) else { continue };
        let clears_types = !in_order && !entry.vmem_types.is_empty();
        let mut remaining = counters & brackets.busy();
        while remaining != 0 {
            let counter = Counter::TRACKED[remaining.trailing_zeros() as usize];
            needs.determine_wait(brackets, part, counter, user, DependenceKind::Register(*operand));
            remaining &= remaining - 1;
        }
        if clears_types {
            brackets.clear_vmem_types(part);
        }
    }
}

/// llc keeps one score for `$scc`, from kmcnt, and checks a write against xcnt with that same score.
fn misread_scc(brackets: &WaitcntBrackets, needs: &mut Needs, writer: InstId) {
    let bracket = brackets.state.bracket(Counter::X);
    let score = brackets.entry(SCC).map(|entry| entry.scores[Counter::Km.index()]);
    if let Some(age) = score.filter(|&score| score <= bracket.upper).and_then(|score| bracket.age(score)) {
        let count = brackets.count_for(Counter::X, age);
        needs.wait.require(Counter::X, count);
        needs.record(brackets, Counter::X, count, Cause::Rule(Rule::MisreadScc(writer)));
    }
}
