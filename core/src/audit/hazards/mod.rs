//! Are the instructions far enough apart? It judges from the rows of [`crate::hazards`], along every path, and shares no
//! search with the passes.
//!
//! **Lattice.** A state holds the *open* hazards: a row, the register of a producer that has issued, and the least
//! distance since then on any path to here. At a join the lower distance wins.
//!
//! **Transfer**, for one step, in this order:
//! 1. Its waits close the hazards that they cover.
//! 2. If it is the consumer of an open hazard that lacks distance, that is a finding. The state goes on as if the fix
//!    of an error were there, so that one missing nop is one error. A warning's fix is not counted on.
//! 3. It adds to each distance, or closes the hazard.
//! 4. It opens the hazards whose producer it is.
//!
//! So each finding is too close on some path of the graph, and with all fixes no path has an error. Most hazards close
//! within 20 steps, and a block is visited again only if a loop brings a new one.
//!
//! Three kinds of row are no pair, and have a search of their own: `clause.rs`, `forwarding.rs` and `alone.rs`.
//!
//! **Imprecision.** Every path counts, also one that the branch conditions rule out. A call, or an instruction that is
//! not known, closes every hazard. The searches for long nops and for partial forwarding are bounded, which can only
//! hide findings.

mod alone;
mod clause;
mod counted;
mod finding;
mod forwarding;
mod llc;
mod nops;
mod rules;
mod scalar;
mod state;
mod transfer;

use super::finding::sort_by_step;
use super::folding::{distinct, fold};
use super::{FEW_WARNINGS, Finding, Kind, Program, ROOM_FOR_PATHS, StepId};
use crate::analysis::{Sweeps, Trails};
use crate::ir::{BlockId, Function, Inst, Severity};
use crate::target::Subtarget;
pub use finding::{Doubt, LongNop, TooClose, nops};
pub use llc::{Mending, Setting};
use rules::Rules;
use state::State;

struct Search<'a> {
    program: &'a Program,
    function: &'a Function,
    subtarget: &'a Subtarget,
    setting: Setting,
    rules: Rules,
}

pub(super) fn find(
    program: &Program,
    function: &Function,
    subtarget: &Subtarget,
    setting: Setting,
    trails: &mut Trails,
) -> Vec<Finding> {
    let mut search = Search { program, function, subtarget, setting, rules: Rules::default() };
    search.rules = Rules::new(&search);
    trails.make_room(ROOM_FOR_PATHS);
    let mut findings = search.pairs(trails);
    search.clauses(&mut findings);
    search.partial_forwarding(&mut findings);
    search.alone(&mut findings);
    sort_by_step(&mut findings);
    fold_warnings(&mut findings);
    // A fix may need the wait states that a nop has to spare, and so may code that was not understood.
    let has_error = findings.iter().any(|finding| finding.severity() == Severity::Error);
    if has_error || !function.is_understood() {
        findings.retain(|finding| !matches!(finding.kind, Kind::LongNop(_)));
    }
    findings
}

impl<'a> Search<'a> {
    fn inst(&self, step: StepId) -> &'a Inst {
        self.program[step].instruction(self.function)
    }

    /// The steps of a block that leave code, each with its instruction.
    fn code(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (StepId, &'a Inst)> {
        self.program.steps(block).filter_map(|step| Some((step, self.issued(step)?)))
    }

    /// `None` for a step that leaves no code.
    fn issued(&self, step: StepId) -> Option<&'a Inst> {
        self.program[step].issued(self.function)
    }

    fn pairs(&self, trails: &mut Trails) -> Vec<Finding> {
        let order = self.program.order();
        let mut starts = vec![State::default(); self.program.block_count()];
        if let Some(first) = starts.first_mut() {
            *first = State::at_entry(self);
        }
        let mut findings = vec![Vec::new(); order.len()];
        let mut sweeps = Sweeps::new(order.len());
        while let Some(rank) = sweeps.pop() {
            let block = order[rank];
            let mut state = starts[block.index()].clone();
            findings[rank].clear();
            self.code(block).for_each(|(step, inst)| self.advance(step, inst, &mut state, &mut findings[rank]));
            for &next in self.program.successors(block) {
                if starts[next.index()].join(&state, |trail| trails.extend(trail, next)) {
                    sweeps.revisit(self.program.rank(next));
                }
            }
        }
        findings.into_iter().flatten().collect()
    }
}

fn doubt_of(finding: &Finding) -> Option<Doubt> {
    if let Kind::Hazard(hazard) = &finding.kind { hazard.doubt } else { None }
}

/// Where many warnings have one doubt, keeps the first and lists the others in it.
fn fold_warnings(findings: &mut Vec<Finding>) {
    for doubt in distinct(findings.iter().filter_map(doubt_of)) {
        let has_doubt = |finding: &Finding| doubt_of(finding) == Some(doubt);
        let places = findings.iter().filter(|finding| has_doubt(finding)).count();
        if places > FEW_WARNINGS || doubt.is_harmless(places) {
            fold(findings, 1, &has_doubt);
        }
    }
}
