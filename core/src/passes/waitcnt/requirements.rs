//! What must have finished before an instruction may issue, and right after it.

use super::events::Event;
use super::lds;
use super::location::{NEWEST_GDS, SCC};
use super::model::Trait;
use super::needs::Needs;
use super::reason::{Cause, Hazard, Rule};
use super::scalar_loads::ScalarLoads;
use super::scoreboard::Scoreboard;
use super::site::{ReturnPath, Site};
use crate::ir::{Function, InstId, Operand, RegOperand};
use crate::target::{Counter, Feature, Opcode, PhysReg, Prop, Role, op};

const VECTOR_LOADS: u16 = Counter::Load.bit() | Counter::Sample.bit() | Counter::Bvh.bit();
const MESSAGE_GS_DONE: i64 = 3;

/// Whether the instruction goes back to a caller, which must find nothing in flight but stores.
pub fn returns(opcode: Opcode) -> bool {
    matches!(opcode, op::SI_RETURN | op::SI_RETURN_TO_EPILOG | op::SI_WHOLE_WAVE_FUNC_RETURN | op::S_SETPC_B64_return)
}

pub fn ends_wave(opcode: Opcode) -> bool {
    matches!(opcode, op::S_ENDPGM | op::S_ENDPGM_SAVED)
}

pub fn before(board: &mut Scoreboard, scalar_loads: &mut ScalarLoads, function: &Function, site: Site) -> Needs {
    let model = board.model;
    let mut needs = Needs::NONE;
    match site.opcode {
        opcode if returns(opcode) => {
            // A cache invalidation counts as a load, but has no result for the caller to meet.
            let only_invalidates = model.is(Trait::SPLIT_COUNTERS) && !board.is_pending(Event::VectorAccess);
            let counters = model.everything(false).filter(|&counter| counter != Counter::Load || !only_invalidates);
            needs.drain(board, counters, Rule::Return);
        }
        opcode if ends_wave(opcode) => {}
        op::S_SENDMSG | op::S_SENDMSGHALT
            if model.is(Trait::GS_DONE) && site.first_imm().is_some_and(|message| message & 15 == MESSAGE_GS_DONE) =>
        {
            needs.drain(board, [Counter::Load], Rule::GsDone);
        }
        Opcode::UNKNOWN => needs.drain(board, model.everything(true), Rule::UnknownOpcode),
        op::S_BARRIER_WAIT => settle_barrier_state(board, function, site),
        _ if site.is(Prop::CALL) => call(board, &mut needs, site),
        _ => {
            by_kind(board, &mut needs, site);
            scalar_loads.require(board, &mut needs, function, site);
            lds::require(board, &mut needs, function, site);
            operands(board, &mut needs, site);
        }
    }
    if needs.counts.is_empty() {
        return needs;
    }
    needs.drop_needless(board);
    if site.is(Prop::VALU) {
        // Between VALU instructions the hardware checks, even in expert mode.
        needs.release(Counter::VaVdst);
    }
    if needs.counts.has(Counter::X) && site.is(Prop::VMEM) && !site.is(Prop::BUFFER_INV) {
        // Vector addresses are translated in order, so this access is itself the wait.
        board.wait_on(Counter::X, needs.counts[Counter::X]);
        needs.release(Counter::X);
    }
    needs
}

pub fn after(board: &Scoreboard, site: Site) -> Needs {
    let mut needs = Needs::NONE;
    if board.model.has(Feature::PreciseMemory) && site.is(Prop::MAY_LOAD_OR_STORE) {
        let stores = site.is(Prop::MAY_STORE) && !site.is(Prop::ATOMIC_RET);
        needs.drain(board, board.model.everything(stores), Rule::PreciseMemory(site.id));
    }
    if site.opcode.is_always_gds() {
        needs.drain(board, [Counter::Ds], Rule::AfterGds(site.id));
    }
    if !needs.counts.is_empty() {
        needs.drop_needless(board);
    }
    needs
}

/// The callee waits for everything first, so only the registers that the call itself uses matter.
fn call(board: &Scoreboard, needs: &mut Needs, site: Site) {
    let Some(target) = site.operand(Role::Src0).or(site.operands.first()).and_then(Operand::reg) else { return };
    let return_address = site.reg(Role::Dst).map(|reg| (reg, Hazard::ReturnAddress(*reg)));
    for (reg, hazard) in [(target, Hazard::CallTarget(*target))].into_iter().chain(return_address) {
        for part in board.locations.of(reg).parts {
            needs.depend(board, part, board.model.scalar, site.id, hazard);
        }
    }
}

/// Waiting at a barrier proves that the signal on the same barrier has written `$scc`.
fn settle_barrier_state(board: &mut Scoreboard, function: &Function, wait: Site) {
    let Some(signal) = board.state.scc_writer.map(|id| Site::new(function, id)) else { return };
    if signal.opcode == op::S_BARRIER_SIGNAL_ISFIRST_IMM && signal.first_imm() == wait.first_imm() {
        if board.state.pending & board.model.events_on(Counter::Km) == Event::BarrierState.bit() {
            board.retire_all(Counter::Km);
        }
        board.forget(Event::BarrierState);
        board.state.scc_writer = None;
    }
}

fn by_kind(board: &Scoreboard, needs: &mut Needs, site: Site) {
    let model = board.model;
    match site.opcode {
        op::BUFFER_WBINVL1
        | op::BUFFER_WBINVL1_SC
        | op::BUFFER_WBINVL1_VOL
        | op::BUFFER_GL0_INV
        | op::BUFFER_GL1_INV => {
            needs.drain(board, [Counter::Load], Rule::CacheInvalidate);
        }
        // A fault while the wave is at a barrier is only safe if the hardware can back off, or has itself waited.
        op::S_BARRIER if !model.has(Feature::AutoWaitcntBeforeBarrier) && !model.has(Feature::BackOffBarrier) => {
            needs.drain(board, model.everything(true), Rule::Barrier);
        }
        _ if site.branches_on_vccz()
            && model.is(Trait::SCALAR_LOADS_CORRUPT_VCCZ)
            && board.is_pending(Event::ScalarAccess) =>
        {
            needs.drain(board, [Counter::Ds], Rule::VcczBranch);
        }
        _ if site.opcode.is_always_gds() => {
            if let Some(age) = board.age(NEWEST_GDS, Counter::Ds) {
                let count = age.min(Counter::Ds.max(model.subtarget) - 1);
                needs.depend_with(board, NEWEST_GDS, Counter::Ds, count, site.id, Hazard::GdsOrder);
            }
        }
        _ => {}
    }
    // These read `$exec` when they are granted, which may be long after they issue.
    let late_readers = [Event::Export, Event::ParameterExport, Event::PositionExport, Event::GdsData];
    if board.has_pending(Counter::Exp)
        && let Some(event) = late_readers.into_iter().find(|&event| board.is_pending(event))
        && site.defines_phys(PhysReg::EXEC)
    {
        needs.drain(board, [Counter::Exp], Rule::ExecWrite(board.witness(event)));
    }
}

fn operands(board: &mut Scoreboard, needs: &mut Needs, site: Site) {
    if board.state.holds.is_empty() {
        return;
    }
    for (index, operand) in site.operands.iter().enumerate() {
        let Some(operand) = operand.reg() else { continue };
        let footprint = board.locations.of(operand);
        if !footprint.parts.clone().any(|part| board.holds(part).is_some()) {
            continue;
        }
        // On a memory instruction, an implicit VGPR only keeps a larger register live.
        let is_bookkeeping = footprint.is_vector && operand.is_implicit() && site.is(Prop::MAY_LOAD_OR_STORE);
        let is_unread = site.is(Prop::TIED_SOURCE_NOT_READ) && site.tied_def(index).is_some();
        if !is_bookkeeping && !is_unread {
            let overwrites_in_order = operand.is_def() && overwrites_in_order(board, site, operand);
            register(board, needs, site.id, operand, overwrites_in_order);
        }
    }
}

/// Whether the instruction is a load whose result is sure to arrive after those of earlier loads into the register.
fn overwrites_in_order(board: &Scoreboard, site: Site, result: &RegOperand) -> bool {
    let Some(path) = site.return_path().filter(|_| board.model.has(Feature::VmemWriteVgprInOrder)) else {
        return false;
    };
    let earlier = board.locations.of(result).parts.filter_map(|part| board.holds(part));
    let earlier = earlier.fold(ReturnPath::empty(), |paths, holds| paths | holds.paths);
    path.contains(earlier) && (!site.may_bypass_sampler(board.model) || ReturnPath::PLAIN.contains(earlier))
}

/// A read waits for operations that write the register; a write also for those that still read it.
pub fn register(board: &mut Scoreboard, needs: &mut Needs, user: InstId, operand: &RegOperand, after_loads: bool) {
    let footprint = board.locations.of(operand);
    let mut counters = if footprint.is_vector {
        let loads = if after_loads { 0 } else { VECTOR_LOADS };
        let exports = if operand.is_def() || board.is_pending(Event::ParameterLoad) { Counter::Exp.bit() } else { 0 };
        loads | exports | Counter::Ds.bit() | Counter::VaVdst.bit()
    } else if footprint.parts.start == SCC {
        Counter::Km.bit()
    } else {
        board.model.scalar.bit()
    };
    if operand.is_def() {
        counters |= Counter::X.bit() | Counter::VmVsrc.bit();
        if footprint.parts.start == SCC {
            misread_scc(board, needs, user);
        }
    }
    for part in footprint.parts {
        let Some(holds) = board.holds(part) else { continue };
        let clears_paths = !after_loads && !holds.paths.is_empty();
        let mut remaining = counters & board.busy();
        while remaining != 0 {
            let counter = Counter::TRACKED[remaining.trailing_zeros() as usize];
            needs.depend(board, part, counter, user, Hazard::Register(*operand));
            remaining &= remaining - 1;
        }
        if clears_paths {
            board.clear_return_paths(part);
        }
    }
}

/// llc keeps one number for `$scc`, from kmcnt, and checks a write against xcnt with that same number.
fn misread_scc(board: &Scoreboard, needs: &mut Needs, writer: InstId) {
    let window = board.state.window(Counter::X);
    let number = board.holds(SCC).map(|holds| holds.numbers[Counter::Km.index()]);
    if let Some(age) = number.filter(|&number| number <= window.issued).and_then(|number| window.age(number)) {
        let count = board.count_for(Counter::X, age);
        needs.counts.require(Counter::X, count);
        needs.record(board, Counter::X, count, Cause::Rule(Rule::MisreadScc(writer)));
    }
}
