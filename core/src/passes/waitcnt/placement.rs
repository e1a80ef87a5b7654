//! Carries out the plan for one gap, and logs each edit with the decision behind it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::form::Form;
use super::needs::Needs;
use super::plan::{Existing, Plan, Step};
use super::reason::{Backlog, Cause, Decision, Demand, Hazard, Reason};
use super::scoreboard::Scoreboard;
use crate::ir::{BlockId, Editor, Inst, InstId, Position};
use crate::target::{Prop, Role, Wait};

/// The place before an instruction, or the end of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gap {
    pub block: BlockId,
    pub next: Option<InstId>,
}

impl Gap {
    pub fn position(self) -> Position {
        self.next.map_or(Position::End(self.block), Position::Before)
    }
}

/// What explanations must remember from one visit of a gap to the next.
#[derive(Default)]
pub struct Placer {
    /// The latest decision that each wait carries.
    decisions: FxHashMap<InstId, Arc<Decision>>,
    /// The soft waits that have lost a count, with all that they asked for.
    weakened: FxHashMap<Gap, Vec<(InstId, Wait)>>,
}

impl Placer {
    /// Makes the waits in a gap cover `needs`. Returns whether it inserted any.
    #[inline]
    pub fn place(
        &mut self,
        editor: &mut Editor<Reason>,
        board: &mut Scoreboard,
        gap: Gap,
        existing: &[Existing],
        needs: Needs,
    ) -> bool {
        // Most gaps call for nothing.
        let is_due = !needs.counts.is_empty() || !existing.is_empty() || self.weakened.contains_key(&gap);
        is_due && self.plan_and_apply(editor, board, gap, existing, needs)
    }

    fn plan_and_apply(
        &mut self,
        editor: &mut Editor<Reason>,
        board: &mut Scoreboard,
        gap: Gap,
        existing: &[Existing],
        mut needs: Needs,
    ) -> bool {
        let backlogs = board.backlogs();
        let before_interpolation = gap.next.is_some_and(|next| editor[next].has(Prop::VINTERP));
        let steps = Plan::make(board, &mut needs, existing, before_interpolation);
        let decision = editor.explains().then(|| {
            self.add_existing(editor, board, existing, &mut needs.demands);
            Arc::new(Decision { block: gap.block, demands: needs.demands, backlogs })
        });
        let located_at = std::iter::successors(gap.next, |&id| editor.next(id)).find(|&id| !editor[id].is_debug());
        let carriers = self.apply(editor, board, gap, &steps, located_at, decision.as_ref());
        if let Some(decision) = &decision {
            self.review_weakened(editor, board, gap, existing, &carriers, &decision.backlogs);
        }
        steps.iter().any(|step| matches!(step, Step::Insert(..)))
    }

    /// Applies steps that are already planned. New waits take the debug location of `located_at`. Returns the
    /// instructions that wait now.
    pub fn apply(
        &mut self,
        editor: &mut Editor<Reason>,
        board: &Scoreboard,
        gap: Gap,
        steps: &[Step],
        located_at: Option<InstId>,
        decision: Option<&Arc<Decision>>,
    ) -> SmallVec<[InstId; 4]> {
        let decided = || Arc::clone(decision.expect("reasons are only asked for when the editor explains"));
        let reason = || Reason::Wait(decided());
        let mut carriers = SmallVec::new();
        for &step in steps {
            match step {
                Step::Keep(id, immediate) => {
                    if editor[id].opcode.is_soft_wait() || editor[id].imm(Role::Simm16) != Some(immediate) {
                        editor.rewrite(id, |wait| set_count(wait, Role::Simm16, immediate), reason);
                    } else {
                        editor.note(id, reason);
                    }
                    carriers.push(id);
                }
                Step::Insert(form, immediate) => {
                    let mut wait = form.build(immediate);
                    wait.debug_location = located_at.and_then(|id| editor[id].debug_location.clone());
                    carriers.push(editor.insert(gap.position(), wait, reason));
                }
                Step::Interpolate(count) => {
                    let is_weaker = |&id: &InstId| editor[id].imm(Role::Waitexp).is_some_and(|old| old > count.into());
                    if let Some(id) = gap.next.filter(is_weaker) {
                        editor.rewrite(id, |inst| set_count(inst, Role::Waitexp, count.into()), reason);
                        carriers.push(id);
                    }
                }
                Step::Remove(_) => {}
            }
        }
        for &step in steps {
            let Step::Remove(id) = step else { continue };
            let heir = decision.and_then(|decision| heir(editor, board, decision, id, &carriers));
            editor.remove(id, || {
                heir.map_or(Reason::Needless(decided()), |into| Reason::Merged { into, decision: decided() })
            });
        }
        if let Some(decision) = decision {
            self.decisions.extend(carriers.iter().map(|&id| (id, Arc::clone(decision))));
        }
        carriers
    }

    /// Adds what the waits in the gap ask for. One that the pass has handled before brings its earlier causes.
    fn add_existing(
        &self,
        editor: &Editor<Reason>,
        board: &Scoreboard,
        existing: &[Existing],
        demands: &mut Vec<Demand>,
    ) {
        let current = demands.len();
        for each in existing {
            let &Existing::Wait(wait) = each else { continue };
            let Some(earlier) = self.decisions.get(&wait.id) else {
                let cause = Cause::Existing { wait: wait.id, soft: editor[wait.id].opcode.is_soft_wait() };
                let asked = Form::stalls(&editor[wait.id], board.model.subtarget).iter();
                demands.extend(asked.map(|(counter, count)| Demand {
                    counter,
                    count,
                    cause: cause.clone(),
                    outdated: false,
                }));
                continue;
            };
            for old in earlier.demands.iter().filter(|old| wait.form.carries(old.counter)) {
                let same = |new: &Demand| new.counter == old.counter && new.count <= old.count;
                let (renewed, outdated) = match &old.cause {
                    Cause::Existing { wait, .. } => {
                        let is_it =
                            |new: &Demand| matches!(new.cause, Cause::Existing { wait: other, .. } if other == *wait);
                        (demands.iter().any(|new| same(new) && is_it(new)), false)
                    }
                    Cause::Rule(rule) if !rule.is_for_next() => {
                        let is_it = |new: &Demand| matches!(new.cause, Cause::Rule(other) if other == *rule);
                        (demands.iter().any(|new| same(new) && is_it(new)), false)
                    }
                    Cause::Dependence(dependence) if matches!(dependence.hazard, Hazard::LdsRelease) => (false, false),
                    _ => (demands[..current].iter().any(same), true),
                };
                if !renewed {
                    demands.push(Demand { outdated, ..old.clone() });
                }
            }
        }
    }

    /// The pass decides on a soft wait at its first visit, before it has followed any back edge, and for good. This
    /// notes where a later visit would have decided otherwise.
    fn review_weakened(
        &mut self,
        editor: &mut Editor<Reason>,
        board: &Scoreboard,
        gap: Gap,
        existing: &[Existing],
        carriers: &[InstId],
        backlogs: &[Backlog],
    ) {
        let subtarget = board.model.subtarget;
        let waited = carriers.iter().map(|&id| Form::stalls(&editor[id], subtarget)).fold(Wait::NONE, Wait::combine);
        for &(id, asked) in self.weakened.get(&gap).into_iter().flatten() {
            let is_missed = |backlog: &&Backlog| {
                asked[backlog.counter] < board.in_flight(backlog.counter).min(waited[backlog.counter])
            };
            let missed: Vec<Backlog> = backlogs.iter().filter(is_missed).cloned().collect();
            if !missed.is_empty() {
                editor.note(id, || Reason::DeletedTooEarly(missed));
            }
        }
        for each in existing {
            if let Existing::Wait(wait) = each
                && let asked = wait.form.decode(wait.immediate, subtarget)
                && wait.soft
                && asked.iter().any(|(counter, count)| count < waited[counter].min(counter.max(subtarget)))
            {
                self.weakened.entry(gap).or_default().push((wait.id, asked.effective(subtarget)));
            }
        }
    }
}

fn set_count(inst: &mut Inst, role: Role, immediate: i64) {
    inst.opcode = inst.opcode.hardened();
    inst.set_imm(role, immediate);
    if let Some(rare) = &mut inst.rare {
        rare.spelling = None;
    }
}

/// The first wait that now covers something that a removed one asked for.
fn heir(
    editor: &Editor<Reason>,
    board: &Scoreboard,
    decision: &Decision,
    removed: InstId,
    carriers: &[InstId],
) -> Option<InstId> {
    let subtarget = board.model.subtarget;
    let mut asked = Form::stalls(&editor[removed], subtarget);
    for demand in &decision.demands {
        if matches!(&demand.cause, Cause::Dependence(dependence) if dependence.consumer == removed) {
            asked.require(demand.counter, demand.count);
        }
    }
    carriers.iter().copied().find(|&carrier| {
        let waited = Form::stalls(&editor[carrier], subtarget);
        asked.iter().any(|(counter, count)| waited[counter] <= count)
    })
}
