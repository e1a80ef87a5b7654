//! The pairs of SGPRs that are tracked at one point, the writes of them that are pending, and where both come from.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::hazards::{Hazard, SALU_SGPR_READ, VALU_SGPR_READ, VALU_VCC_READ, is_mask_candidate, is_vcc};
use crate::ir::{Inst, InstId, RegOperand};
use crate::target::{Bank, DepCtr, PhysReg, Prop};

const PAIRS: usize = 64;

bitflags::bitflags! {
    /// Kinds of write, each with its own field of `s_wait_alu`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Pending: u8 {
        const SALU = 1;
        const VALU = 1 << 1;
        const VALU_VCC = 1 << 2;
    }
}

impl Pending {
    pub fn fields(self) -> impl Iterator<Item = DepCtr> {
        let all = [(Self::SALU, DepCtr::SA_SDST), (Self::VALU, DepCtr::VA_SDST), (Self::VALU_VCC, DepCtr::VA_VCC)];
        all.into_iter().filter(move |&(kind, _)| self.contains(kind)).map(|(_, field)| field)
    }

    fn hazard(self) -> &'static Hazard {
        match self {
            Self::SALU => &SALU_SGPR_READ,
            Self::VALU => &VALU_SGPR_READ,
            _ => &VALU_VCC_READ,
        }
    }
}

/// Why a pair is tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracker {
    Read(InstId),
    Call(InstId),
    Caller,
}

/// A write that nothing has waited for.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    kind: Pending,
    pub reg: PhysReg,
    pub producer: InstId,
    pub tracker: Tracker,
}

impl Cause {
    pub fn hazard(&self) -> &'static Hazard {
        self.kind.hazard()
    }
}

/// All that decides a wait. The sets have a bit for each pair or register, by its encoding.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Facts {
    tracked: u64,
    salu_writes: u128,
    valu_writes: u128,
    vcc_writes: Pending,
    /// Whether a FLAT or scratch instruction has run since the last wait that it kept from a cull.
    pub may_load_nearby: bool,
}

#[derive(Clone)]
pub struct State {
    pub facts: Facts,
    /// Only if reasons are kept.
    origins: Option<Origins>,
}

/// For each fact, an instruction that makes it true on some path.
#[derive(Clone)]
struct Origins {
    trackers: Rc<[Tracker; PAIRS]>,
    writes: Vec<Cause>,
}

/// A register as llc numbers it.
#[derive(Clone, Copy)]
struct Sgpr {
    reg: PhysReg,
    pair: usize,
    bits: u128,
}

impl Sgpr {
    fn new(reg: PhysReg) -> Option<Self> {
        const ENCODINGS: [(PhysReg, u32); 5] = [
            (PhysReg::VCC, 106),
            (PhysReg::XNACK_MASK, 104),
            (PhysReg::TBA, 108),
            (PhysReg::TMA, 110),
            (PhysReg::FLAT_SCR, 0),
        ];
        // The encodings of the trap temporaries and of `$flat_scr` depend on the GPU. llc takes them for `$sgpr0`.
        let number = match reg.bank() {
            Bank::Sgpr => reg.index(),
            Bank::Ttmp => 0,
            _ => {
                let &(whole, first) = ENCODINGS.iter().find(|(whole, _)| whole.contains(reg))?;
                if first == 0 { 0 } else { first + u32::from(reg.units().start - whole.units().start) / 2 }
            }
        };
        Some(Self { reg, pair: number as usize / 2, bits: ((1 << (reg.bits() / 32)) - 1) << number })
    }

    /// An implicit `$vcc` counts only if the opcode declares one.
    fn all_among<'a>(inst: &Inst, operands: impl Iterator<Item = &'a RegOperand>) -> SmallVec<[Self; 4]> {
        let declares_vcc =
            || inst.opcode.implicit_uses().iter().chain(inst.opcode.implicit_defs()).any(|&reg| is_vcc(reg));
        let mut all = SmallVec::<[Self; 4]>::new();
        for operand in
            operands.filter(|operand| is_mask_candidate(operand) && (!operand.is_implicit() || declares_vcc()))
        {
            let reg = operand.reg.phys().filter(|&reg| all.iter().all(|seen| seen.reg != reg));
            all.extend(reg.and_then(Self::new));
        }
        all
    }
}

impl State {
    pub fn new(explains: bool) -> Self {
        let origins = explains.then(|| Origins { trackers: Rc::new([Tracker::Caller; PAIRS]), writes: Vec::new() });
        Self { facts: Facts::default(), origins }
    }

    pub fn tracked_pairs(&self) -> u32 {
        self.facts.tracked.count_ones()
    }

    /// Returns how many pairs were tracked.
    pub fn cull(&mut self) -> u32 {
        std::mem::take(&mut self.facts.tracked).count_ones()
    }

    pub fn track_all(&mut self, tracker: Tracker) {
        (0..PAIRS).for_each(|pair| self.track(pair, tracker));
    }

    fn is_tracked(&self, pair: usize) -> bool {
        self.facts.tracked & (1 << pair) != 0
    }

    fn track(&mut self, pair: usize, tracker: Tracker) {
        if !self.is_tracked(pair)
            && let Some(origins) = &mut self.origins
        {
            Rc::make_mut(&mut origins.trackers)[pair] = tracker;
        }
        self.facts.tracked |= 1 << pair;
    }

    pub fn complete(&mut self, kinds: Pending) {
        if kinds.contains(Pending::SALU) {
            self.facts.salu_writes = 0;
        }
        if kinds.contains(Pending::VALU) {
            self.facts.valu_writes = 0;
        }
        self.facts.vcc_writes -= kinds;
        if let Some(origins) = &mut self.origins {
            origins.writes.retain(|write| !kinds.contains(write.kind));
        }
    }

    fn complete_vcc(&mut self) {
        self.facts.vcc_writes = Pending::empty();
        if let Some(origins) = &mut self.origins {
            origins.writes.retain(|write| !is_vcc(write.reg));
        }
    }

    /// The kinds of write that are pending on these registers, `$vcc` aside.
    fn pending_on(&self, bits: u128) -> Pending {
        let mut pending = Pending::empty();
        pending.set(Pending::SALU, self.facts.salu_writes & bits != 0);
        pending.set(Pending::VALU, self.facts.valu_writes & bits != 0);
        pending
    }

    fn writes(&self) -> &[Cause] {
        self.origins.as_ref().map_or(&[], |origins| &origins.writes)
    }

    pub fn all_pending(&self) -> (Pending, Vec<Cause>) {
        (self.pending_on(u128::MAX) | self.facts.vcc_writes, self.writes().to_vec())
    }

    /// Takes an ALU instruction's reads, and returns the writes that it must wait for.
    pub fn read(&mut self, id: InstId, inst: &Inst) -> (Pending, Vec<Cause>) {
        let (mut pending, mut causes) = (Pending::empty(), Vec::new());
        for sgpr in Sgpr::all_among(inst, inst.uses()) {
            if !self.is_tracked(sgpr.pair) {
                if inst.has(Prop::VALU) {
                    self.track(sgpr.pair, Tracker::Read(id));
                }
                continue;
            }
            // The SALU waits for the VALU's writes by itself.
            if inst.has(Prop::SALU) && !is_vcc(sgpr.reg) {
                self.complete(Pending::VALU);
            } else if inst.has(Prop::SALU) && self.facts.vcc_writes.contains(Pending::VALU_VCC) {
                self.complete_vcc();
            }
            let kinds = if is_vcc(sgpr.reg) { self.facts.vcc_writes } else { self.pending_on(sgpr.bits) };
            pending |= kinds;
            let meets = |reg| {
                if is_vcc(sgpr.reg) { is_vcc(reg) } else { Sgpr::new(reg).is_some_and(|it| it.bits & sgpr.bits != 0) }
            };
            causes.extend(self.writes().iter().filter(|write| kinds.contains(write.kind) && meets(write.reg)));
        }
        (pending, causes)
    }

    pub fn write(&mut self, id: InstId, inst: &Inst) {
        for sgpr in Sgpr::all_among(inst, inst.defs()) {
            if !self.is_tracked(sgpr.pair) {
                continue;
            }
            let kind = match (inst.has(Prop::SALU), is_vcc(sgpr.reg)) {
                (true, _) => Pending::SALU,
                (false, false) => Pending::VALU,
                (false, true) => Pending::VALU_VCC,
            };
            if is_vcc(sgpr.reg) {
                self.complete_vcc();
                self.facts.vcc_writes = kind;
            } else if kind == Pending::SALU {
                self.facts.salu_writes |= sgpr.bits;
            } else {
                self.facts.valu_writes |= sgpr.bits;
            }
            if let Some(origins) = &mut self.origins {
                origins.writes.retain(|write| (write.kind, write.reg) != (kind, sgpr.reg));
                origins.writes.push(Cause { kind, reg: sgpr.reg, producer: id, tracker: origins.trackers[sgpr.pair] });
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if let Some(theirs) = &other.origins {
            for pair in (0..PAIRS).filter(|&pair| other.is_tracked(pair)) {
                self.track(pair, theirs.trackers[pair]);
            }
        }
        if let Some(origins) = &mut self.origins {
            for write in other.writes() {
                if origins.writes.iter().all(|own| (own.kind, own.reg) != (write.kind, write.reg)) {
                    origins.writes.push(*write);
                }
            }
        }
        let (own, other) = (&mut self.facts, other.facts);
        own.tracked |= other.tracked;
        own.salu_writes |= other.salu_writes;
        own.valu_writes |= other.valu_writes;
        own.vcc_writes |= other.vcc_writes;
        own.may_load_nearby |= other.may_load_nearby;
    }
}
