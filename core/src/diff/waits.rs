//! Pairs the waits of two versions of a function, and finds those that changed.
//!
//! Waits look alike, so their text says little about which is which. Waits that follow each other are taken as one
//! *run*, and runs are paired in rounds: in a block whose waits are all the same, in order; then by the instruction
//! that they stand before; then in order within a block, by their counts and at last by their counters.

use rustc_hash::FxHashMap;

use super::matching::hash;
use super::sequence::common_subsequence;
use super::stall::Stall;
use crate::records::{RowKind, Strictness};
use crate::target::{Counter, Opcode, Prop, Subtarget};

/// What a row is to the waits round it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Label,
    Stall(Stall),
    /// With a [bit](Counter::bit) for each counter that it may raise.
    Instruction(u16),
    /// What emits no code.
    Ignored,
}

impl Role {
    /// `instruction` is its opcode and its first immediate.
    pub fn new(kind: RowKind, instruction: Option<(Opcode, i64)>, subtarget: &Subtarget) -> Self {
        match (kind, instruction) {
            (RowKind::Label, _) => Self::Label,
            (RowKind::Instruction, None) => Self::Instruction(0),
            (RowKind::Instruction, Some((opcode, immediate))) => match Stall::new(opcode, immediate, subtarget) {
                Some(stall) => Self::Stall(stall),
                None if opcode.has(Prop::META) => Self::Ignored,
                None => Self::Instruction(raised(opcode, subtarget)),
            },
            _ => Self::Ignored,
        }
    }
}

/// The main counter of a memory instruction.
fn raised(opcode: Opcode, subtarget: &Subtarget) -> u16 {
    let if_there = |counter: Counter, other: Counter| if counter.exists(subtarget) { counter } else { other }.bit();
    if opcode.has(Prop::SMRD) {
        if_there(Counter::Km, Counter::Ds)
    } else if opcode.has(Prop::DS) {
        Counter::Ds.bit()
    } else if !opcode.has(Prop::VM_CNT) {
        0
    } else if opcode.has(Prop::IMAGE_SAMPLER) {
        if_there(Counter::Sample, Counter::Load)
    } else if opcode.has(Prop::MAY_LOAD) && !opcode.has(Prop::ATOMIC_NO_RET) {
        Counter::Load.bit()
    } else {
        if_there(Counter::Store, Counter::Load)
    }
}

/// Waits with no instruction between them. Those for hazards make runs of their own.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub rows: Vec<usize>,
    pub stall: Stall,
    /// The instruction that follows in its block.
    pub next: Option<usize>,
    /// The same for two blocks that are paired, and for all that are not.
    block: Option<usize>,
    /// How many operations on its counters come before it, of those that both versions have in its block.
    pub preceding: u32,
}

/// A wait that differs. One version may lack it.
#[derive(Clone, Debug)]
pub struct ChangedWait {
    pub runs: [Option<Run>; 2],
    pub strictness: Strictness,
}

impl ChangedWait {
    pub fn stalls(&self) -> [Stall; 2] {
        self.runs.each_ref().map(|run| run.as_ref().map(|run| run.stall).unwrap_or_default())
    }

    /// The run that stands for it, with its version: the later one, if that has it.
    pub fn shown(&self) -> Option<(usize, &Run)> {
        [1, 0].into_iter().find_map(|side| Some((side, self.runs[side].as_ref()?)))
    }

    pub fn is_for_hazards(&self) -> bool {
        self.stalls().iter().any(Stall::is_for_hazards)
    }
}

/// `origin` gives, for each row of the second version, its index in the first. It is corrected for the waits.
pub fn changed_waits(roles: [&[Role]; 2], origin: &mut [Option<usize>], subtarget: &Subtarget) -> Vec<ChangedWait> {
    let mut successor = vec![None; roles[0].len()];
    for (new, old) in origin.iter_mut().enumerate() {
        let is_stall = |role: Role| matches!(role, Role::Stall(_));
        old.take_if(|&mut old| is_stall(roles[0][old]) || is_stall(roles[1][new]));
        if let Some(old) = *old {
            successor[old] = Some(new);
        }
    }
    // Each block goes by the index of its label in the first version.
    let blocks = [blocks(roles[0], &|old| successor[old].map(|_| old)), blocks(roles[1], &|new| origin[new])];
    let shared: [Vec<bool>; 2] = [
        (0..roles[0].len()).map(|old| successor[old].is_some_and(|new| blocks[1][new] == blocks[0][old])).collect(),
        (0..roles[1].len()).map(|new| origin[new].is_some_and(|old| blocks[0][old] == blocks[1][new])).collect(),
    ];

    let mut changed = Vec::new();
    for for_hazards in [false, true] {
        let sides = [0, 1].map(|side| runs(roles[side], &blocks[side], &shared[side], for_hazards, subtarget));
        for runs in pair(sides, origin) {
            if let [Some(old), Some(new)] = &runs {
                pair_rows(roles, [old, new], origin);
            }
            let mut wait = ChangedWait { runs, strictness: Strictness::Same };
            let [old, new] = wait.stalls();
            wait.strictness = match (new.compared_with(old, subtarget), &wait.runs) {
                // With the same count, a wait covers more when it follows more.
                (Strictness::Same, [Some(old), Some(new)]) if new.preceding > old.preceding => Strictness::Stricter,
                (Strictness::Same, [Some(old), Some(new)]) if new.preceding < old.preceding => Strictness::Weaker,
                (Strictness::Same, _) => continue,
                (strictness, _) => strictness,
            };
            changed.push(wait);
        }
    }
    changed
}

fn blocks(roles: &[Role], name: &dyn Fn(usize) -> Option<usize>) -> Vec<Option<usize>> {
    let mut block = None;
    let of = |(at, role): (usize, &Role)| {
        if *role == Role::Label {
            block = name(at);
        }
        block
    };
    roles.iter().enumerate().map(of).collect()
}

fn runs(roles: &[Role], blocks: &[Option<usize>], shared: &[bool], for_hazards: bool, gpu: &Subtarget) -> Vec<Run> {
    let (mut runs, mut is_open) = (Vec::<Run>::new(), false);
    let mut issued = [0; Counter::WAITCNT.len()];
    for (at, &role) in roles.iter().enumerate() {
        match role {
            Role::Stall(stall) if stall.is_for_hazards() == for_hazards => {
                if !std::mem::replace(&mut is_open, true) {
                    runs.push(Run { block: blocks[at], ..Run::default() });
                }
                let Some(run) = runs.last_mut() else { continue };
                run.rows.push(at);
                run.stall = run.stall.then(stall, gpu);
                run.preceding = run.stall.wait.iter().filter_map(|(counter, _)| issued.get(counter.index())).sum();
            }
            Role::Instruction(raised) => {
                if let (true, Some(run)) = (std::mem::take(&mut is_open), runs.last_mut()) {
                    run.next = Some(at);
                }
                let counters = Counter::WAITCNT.into_iter().filter(|counter| raised & counter.bit() != 0);
                counters.for_each(|counter| issued[counter.index()] += u32::from(shared[at]));
            }
            Role::Label => (is_open, issued) = (false, Default::default()),
            Role::Stall(_) | Role::Ignored => {}
        }
    }
    runs
}

/// Each run with its partner, if it has one, in the order of the code.
fn pair([old, new]: [Vec<Run>; 2], origin: &[Option<usize>]) -> Vec<[Option<Run>; 2]> {
    let mut pairing = Pairing { runs: [&old, &new], taken: vec![false; old.len()], partners: vec![None; new.len()] };
    pairing.pair_in_unchanged_blocks();
    let by_next: FxHashMap<_, _> = old.iter().enumerate().filter_map(|(at, run)| Some((run.next?, at))).collect();
    let at_same_place = |run: &Run| by_next.get(&origin[run.next?]?).copied();
    let shares_counter = |first: &Run, second: &Run| first.stall.counters() & second.stall.counters() != 0;
    let is_like = |&at: &usize, run: &Run| shares_counter(&old[at], run) || run.stall.is_for_hazards();
    pairing.pair_each(&|run| at_same_place(run).filter(|at| is_like(at, run)));
    pairing.pair_in_order(&hash);
    pairing.pair_in_order(&|stall| stall.counters().into());
    pairing.pair_each(&at_same_place);

    let Pairing { taken, partners, .. } = pairing;
    let mut old: Vec<_> = old.into_iter().map(Some).collect();
    let (mut pairs, mut gone) = (Vec::new(), (0..taken.len()).filter(|&at| !taken[at]).peekable());
    for (run, partner) in new.into_iter().zip(partners) {
        while let Some(at) = gone.next_if(|&at| Some(at) < partner) {
            pairs.push([old[at].take(), None]);
        }
        pairs.push([partner.and_then(|at| old[at].take()), Some(run)]);
    }
    pairs.extend(gone.map(|at| [old[at].take(), None]));
    pairs
}

struct Pairing<'a> {
    runs: [&'a [Run]; 2],
    /// For each run of the first version.
    taken: Vec<bool>,
    /// For each run of the second.
    partners: Vec<Option<usize>>,
}

impl Pairing<'_> {
    fn pair(&mut self, old: usize, new: usize) {
        if !self.taken[old] && self.partners[new].is_none() {
            (self.taken[old], self.partners[new]) = (true, Some(old));
        }
    }

    /// For each block, the runs of each version that have no partner yet.
    fn free(&self) -> Vec<[Vec<usize>; 2]> {
        let mut blocks: FxHashMap<_, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, runs) in self.runs.into_iter().enumerate() {
            let is_free = |&at: &usize| if side == 0 { !self.taken[at] } else { self.partners[at].is_none() };
            (0..runs.len()).filter(is_free).for_each(|at| blocks.entry(runs[at].block).or_default()[side].push(at));
        }
        blocks.into_values().collect()
    }

    fn pair_in_unchanged_blocks(&mut self) {
        for [old, new] in self.free() {
            if old.iter().map(|&at| self.runs[0][at].stall).eq(new.iter().map(|&at| self.runs[1][at].stall)) {
                old.into_iter().zip(new).for_each(|(old, new)| self.pair(old, new));
            }
        }
    }

    fn pair_each(&mut self, partner: &dyn Fn(&Run) -> Option<usize>) {
        for (new, run) in self.runs[1].iter().enumerate() {
            partner(run).into_iter().for_each(|old| self.pair(old, new));
        }
    }

    /// Pairs, within each block, runs that have the same evidence and keep their order.
    fn pair_in_order(&mut self, evidence: &dyn Fn(Stall) -> u64) {
        for free in self.free() {
            let keys =
                |side: usize| free[side].iter().map(|&at| evidence(self.runs[side][at].stall)).collect::<Vec<_>>();
            for (old, new) in common_subsequence(&keys(0), &keys(1)) {
                self.pair(free[0][old], free[1][new]);
            }
        }
    }
}

/// Within two runs, those on the same counters, and then the others in order.
fn pair_rows(roles: [&[Role]; 2], runs: [&Run; 2], origin: &mut [Option<usize>]) {
    let counters = |side: usize| {
        let of = |&row: &usize| if let Role::Stall(stall) = roles[side][row] { stall.counters().into() } else { 0 };
        runs[side].rows.iter().map(of).collect::<Vec<u64>>()
    };
    let ends = (runs[0].rows.len(), runs[1].rows.len());
    let mut from = (0, 0);
    for (old, new) in common_subsequence(&counters(0), &counters(1)).into_iter().chain([ends]) {
        let between = (from.0..old).zip(from.1..new).chain(((old, new) != ends).then_some((old, new)));
        between.for_each(|(old, new)| origin[runs[1].rows[new]] = Some(runs[0].rows[old]));
        from = (old + 1, new + 1);
    }
}
