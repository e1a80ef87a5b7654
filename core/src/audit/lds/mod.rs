//! Races on LDS: within a wave, with its loads into LDS; and between waves, round a barrier.
//!
//! The function is [unfolded](graph) by what its registers hold in all the waves of a workgroup, which gives each access
//! a [footprint]. Each access is then [followed](search) with its age, as a claim on a register is. It is *exposed* if
//! it is in flight when the wave signals a barrier, and stays so until the wave passes a barrier that it signalled with
//! the access complete. Other waves are taken to run the code that this one runs meanwhile, so each access there that
//! conflicts with an exposed one is a [`Conflict`].
//!
//! **Imprecision.** Where a branch on a work-item's id may bring waves to different barriers, any access of the function
//! counts. Every barrier is taken to join all waves. Waves that synchronise through memory are not recognised.

mod footprint;
mod graph;
mod pairs;
mod search;

use rustc_hash::FxHashSet;

use self::footprint::Workgroup;
use self::search::Search;
use super::folding::{FEW_WARNINGS, fold, tells_global_from_flat};
use super::hardware::{Stream, is_generic_flat};
use super::{Finding, Kind, Program, ROOM_FOR_PATHS, Step, StepId};
use crate::analysis::values::{Code, Flow, Fuel, Scope};
use crate::analysis::{LARGEST_GROUP, Trail, Trails};
use crate::ir::{AddressSpace, Function, Inst, Severity};
use crate::target::{Prop, Subtarget, Wait};
pub use graph::{Direction, direction_of};
pub use pairs::{Encounter, Pairs};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RaceKind {
    /// The first access is in flight at a barrier, after which another wave makes the second.
    Barrier,
    /// The wave makes the second access while its own transfer is in flight.
    OwnWave,
    /// Two waves make them, with no barrier between.
    NoBarrier,
}

/// Two accesses that may meet, of which one writes.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub kind: RaceKind,
    /// The barrier, or else the second access.
    pub at: StepId,
    pub first: StepId,
    pub direction: Direction,
    pub stream: Stream,
    /// At that step, how many operations are sure to retire after the first access.
    pub younger: u32,
    /// `None` is code outside the function.
    pub second: Option<StepId>,
    /// A byte at which they are shown to meet.
    pub address: Option<u32>,
    /// From the first access to the second.
    pub trail: Trail,
}

impl Conflict {
    pub fn is_transfer(&self) -> bool {
        self.stream != Stream::Lds
    }

    pub fn severity(&self) -> Severity {
        if self.address.is_some() && self.kind != RaceKind::NoBarrier { Severity::Error } else { Severity::Warning }
    }

    pub fn wait(&self, subtarget: &Subtarget) -> Wait {
        Wait::on(self.stream.counter(subtarget), self.younger)
    }
}

/// The conflicts at one step that are equally sure.
#[derive(Clone, Debug)]
pub struct Race {
    /// One for each first access, the youngest first.
    pub conflicts: Vec<Conflict>,
    /// The weakest wait that ends them all. Empty where a wait is no remedy, or would be a guess.
    pub fix: Wait,
    /// How many later findings of the kind are left out.
    pub repeats: u32,
    /// The size of the workgroup in which the addresses meet.
    pub work_items: u32,
}

impl Race {
    pub fn youngest(&self) -> &Conflict {
        &self.conflicts[0]
    }

    pub fn severity(&self) -> Severity {
        self.youngest().severity()
    }

    /// Of a warning: what it rests on.
    fn cause(&self) -> Option<Cause> {
        match self.youngest() {
            Conflict { kind: RaceKind::NoBarrier, .. } => Some(Cause::NoBarrier),
            Conflict { address: Some(_), .. } => None,
            conflict if conflict.is_transfer() => Some(Cause::TransferAddress),
            _ => Some(Cause::Address),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Address,
    TransferAddress,
    NoBarrier,
}

pub fn find(program: &Program, code: &Code, trails: &mut Trails) -> Vec<Finding> {
    let Some(first) = first_access(code) else { return Vec::new() };
    let workgroup = workgroup_of(code);
    trails.make_room(ROOM_FOR_PATHS);
    match conflicts(program, code, workgroup, trails, None) {
        Some(conflicts) => races(conflicts, workgroup, code.subtarget),
        None => vec![Finding { step: first, kind: Kind::LdsNotChecked }],
    }
}

fn first_access(code: &Code) -> Option<StepId> {
    let is_access = |inst: &Option<&Inst>| inst.is_some_and(|inst| is_followed(inst, code.subtarget));
    code.insts.iter().position(is_access).map(|at| StepId(at as u32))
}

fn workgroup_of(code: &Code) -> Workgroup {
    let lanes = code.subtarget.wave_size();
    let stated = code.function.properties.number(Function::GROUP_SIZE);
    let at_most = stated.map_or(LARGEST_GROUP, |size| size.clamp(1, LARGEST_GROUP.into()) as u32);
    // A bound below the hardware's was asked for, so it is likely to be the size.
    Workgroup { lanes, at_most, presumed: if at_most < LARGEST_GROUP { at_most } else { 2 * lanes } }
}

fn conflicts(
    program: &Program,
    code: &Code,
    workgroup: Workgroup,
    trails: &mut Trails,
    pairs: Option<&mut Pairs>,
) -> Option<Vec<Conflict>> {
    let has_barrier = code.insts.iter().flatten().any(|inst| inst.opcode.is_barrier_start());
    let writes_or_transfers = |step: &Step| {
        let access = direction_of(step, step.instruction(code.function));
        access.is_some_and(|(direction, stream)| direction == Direction::Write || stream != Stream::Lds)
    };
    if !has_barrier && !program.all_steps().any(writes_or_transfers) {
        return Some(Vec::new());
    }
    let mut fuel = Fuel::for_instructions(code.insts.len());
    let flow = Flow::new(code, Scope::Workgroup { items: workgroup.at_most }, footprint::base_of, &mut fuel)?;
    let nodes = graph::unfold(program, code, &flow, workgroup, &mut fuel)?;
    let workgroup = fitted(workgroup, code.function, &nodes);
    let events = nodes.iter().flat_map(|node| &node.events);
    let everywhere = flow
        .parts_barriers()
        .then(|| events.filter_map(|event| Some((event.step, event.access.as_deref()?))).collect());
    let subtarget = code.subtarget;
    let mut search = Search {
        program,
        subtarget,
        nodes: &nodes,
        workgroup,
        has_barrier,
        everywhere,
        trails,
        fuel,
        conflicts: Vec::new(),
        pairs,
    };
    for (number, node) in nodes.iter().enumerate() {
        for (index, event) in node.events.iter().enumerate() {
            if let (Some(access), Some(inst)) = (&event.access, code.insts[event.step.0 as usize])
                && is_followed(inst, subtarget)
            {
                let (conflicts_before, trail_before) = (search.conflicts.len(), search.trails.newest());
                search.follow(number, index, access)?;
                if search.conflicts.len() == conflicts_before {
                    search.trails.forget_after(trail_before);
                }
            }
        }
    }
    Some(search.conflicts)
}

/// Leaves out the waves that would run off the end of the kernel's LDS. What even the first two touch beyond it is
/// dynamic LDS, which says nothing.
fn fitted(workgroup: Workgroup, function: &Function, nodes: &[graph::Node]) -> Workgroup {
    let size = function.properties.number(Function::LDS_SIZE).and_then(|size| u32::try_from(size).ok());
    let accesses = nodes.iter().flat_map(|node| &node.events).filter_map(|event| event.access.as_ref());
    let waves = accesses.filter_map(|access| access.footprint.first_wave_past(size?, workgroup));
    let at_most = waves.map(|waves| waves * workgroup.lanes).filter(|&items| items >= workgroup.presumed).min();
    Workgroup { at_most: at_most.unwrap_or(workgroup.at_most), ..workgroup }
}

/// Where compilers use FLAT instructions for all of memory, one is followed only if its memory operands say LDS.
fn is_followed(inst: &Inst, subtarget: &Subtarget) -> bool {
    let names_lds = inst.memory.iter().any(|memory| memory.address_space == AddressSpace::LOCAL);
    inst.has(Prop::DS)
        || inst.opcode.is_lds_dma()
        || (is_generic_flat(inst) && (names_lds || tells_global_from_flat(subtarget)))
}

fn races(mut conflicts: Vec<Conflict>, workgroup: Workgroup, subtarget: &Subtarget) -> Vec<Finding> {
    // What is shown to meet comes first. It makes what only may meet at the same step redundant.
    let group = |conflict: &Conflict| {
        (conflict.at, conflict.kind, conflict.address.is_none(), conflict.address.is_none() && conflict.is_transfer())
    };
    conflicts.sort_by_key(|conflict| (group(conflict), conflict.younger, std::cmp::Reverse(conflict.first)));
    let mut races: Vec<Race> = Vec::new();
    for same in conflicts.chunk_by(|a, b| group(a) == group(b)) {
        let mut listed = FxHashSet::default();
        let conflicts: Vec<Conflict> = same.iter().filter(|conflict| listed.insert(conflict.first)).copied().collect();
        let mut race = Race { conflicts, fix: Wait::NONE, repeats: 0, work_items: workgroup.presumed };
        // Which of several transfers an access needs is just what is not known, and waiting for all stalls a pipeline.
        let is_guess = race.cause() == Some(Cause::TransferAddress) && race.conflicts.len() > 1;
        if !is_guess && race.cause() != Some(Cause::NoBarrier) {
            race.fix = race.conflicts.iter().fold(Wait::NONE, |fix, conflict| fix.combine(conflict.wait(subtarget)));
        }
        let is_redundant =
            races.last().is_some_and(|last| last.youngest().at == race.youngest().at && last.cause().is_none());
        if !is_redundant {
            races.push(race);
        }
    }
    let finding = |race: Race| Finding { step: race.youngest().at, kind: Kind::Lds(Box::new(race)) };
    let mut findings = races.into_iter().map(finding).collect();
    for (cause, most) in [(Cause::Address, FEW_WARNINGS), (Cause::TransferAddress, 1), (Cause::NoBarrier, 1)] {
        fold(&mut findings, most, &|finding| matches!(&finding.kind, Kind::Lds(race) if race.cause() == Some(cause)));
    }
    findings
}
