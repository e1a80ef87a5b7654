//! Carries out the plan for one insertion point, and logs each edit with the decision behind it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::brackets::WaitcntBrackets;
use super::generator::{Existing, Step, WaitcntGenerator};
use super::needs::Needs;
use super::reason::{Backlog, Cause, Decision, Demand, DependenceKind, Reason};
use super::wait_opcode::WaitOpcode;
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Position};
use crate::target::{Prop, Role, Subtarget, Wait};

/// The place before an instruction, or the end of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InsertPoint {
    pub block: BlockId,
    pub next: Option<InstId>,
}

impl InsertPoint {
    pub fn position(self) -> Position {
        self.next.map_or(Position::End(self.block), Position::Before)
    }
}

/// What explanations must remember from one visit of a point to the next.
pub struct Placer<'a> {
    subtarget: &'a Subtarget,
    /// The latest decision that each wait carries.
    decisions: FxHashMap<InstId, Arc<Decision>>,
    /// The soft waits that have lost a count, with all that they asked for.
    weakened: FxHashMap<InsertPoint, Vec<(InstId, Wait)>>,
}

impl<'a> Placer<'a> {
    pub fn new(subtarget: &'a Subtarget) -> Self {
        Self { subtarget, decisions: FxHashMap::default(), weakened: FxHashMap::default() }
    }

    /// Makes the waits at a point cover `needs`. Returns whether it inserted any.
    #[inline]
    pub fn place(
        &mut self,
        editor: &mut Editor<Reason>,
        brackets: &mut WaitcntBrackets,
        point: InsertPoint,
        existing: &[Existing],
        mut needs: Needs,
    ) -> bool {
        if needs.wait.is_empty() && existing.is_empty() && !self.weakened.contains_key(&point) {
            return false;
        }
        let backlogs = brackets.backlogs();
        let before_interpolation = point.next.is_some_and(|next| editor[next].has(Prop::VINTERP));
        let steps = WaitcntGenerator::make(brackets, &mut needs, existing, before_interpolation);
        let decision = editor.explains().then(|| {
            self.add_existing(editor, existing, &mut needs.demands);
            Arc::new(Decision { block: point.block, demands: needs.demands, backlogs })
        });
        let located_at = std::iter::successors(point.next, |&id| editor.next(id)).find(|&id| !editor[id].is_debug());
        let carriers = self.apply(editor, point, &steps, located_at, decision.as_ref());
        if let Some(decision) = &decision {
            self.review_weakened(editor, brackets, point, existing, &carriers, &decision.backlogs);
        }
        steps.iter().any(|step| matches!(step, Step::Insert(..)))
    }

    /// Applies steps that are already planned. New waits take the debug location of `located_at`. Returns the
    /// instructions that wait now.
    pub fn apply(
        &mut self,
        editor: &mut Editor<Reason>,
        point: InsertPoint,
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
                    let mut wait = Inst::wait(form.0, immediate);
                    wait.debug_location = located_at.and_then(|id| editor[id].debug_location.clone());
                    carriers.push(editor.insert(point.position(), wait, reason));
                }
                Step::Interpolate(count) => {
                    let is_weaker = |&id: &InstId| editor[id].imm(Role::Waitexp).is_some_and(|old| old > count.into());
                    if let Some(id) = point.next.filter(is_weaker) {
                        editor.rewrite(id, |inst| set_count(inst, Role::Waitexp, count.into()), reason);
                        carriers.push(id);
                    }
                }
                Step::Remove(_) => {}
            }
        }
        for &step in steps {
            let Step::Remove(id) = step else { continue };
            match decision.and_then(|decision| self.cover_of(editor, &decision.demands, id, &carriers)) {
                Some(into) => editor.remove(id, || Reason::Merged { into, decision: decided() }),
                None => editor.remove(id, || Reason::Needless(decided())),
            }
        }
        if let Some(decision) = decision {
            self.decisions.extend(carriers.iter().map(|&id| (id, Arc::clone(decision))));
        }
        carriers
    }

    /// The first of `waits` that now covers something that a removed wait asked for.
    fn cover_of(&self, function: &Function, demands: &[Demand], removed: InstId, waits: &[InstId]) -> Option<InstId> {
        let stalls = |id: InstId| WaitOpcode::stalls(&function[id], self.subtarget);
        let mut asked = stalls(removed);
        for demand in demands {
            if matches!(&demand.cause, Cause::Dependence(dependence) if dependence.consumer == removed) {
                asked.require(demand.counter, demand.count);
            }
        }
        waits.iter().copied().find(|&id| asked.iter().any(|(counter, count)| stalls(id)[counter] <= count))
    }

    /// Adds what the waits at the point ask for. One that the pass has handled before brings its earlier causes.
    fn add_existing(&self, editor: &Editor<Reason>, existing: &[Existing], demands: &mut Vec<Demand>) {
        let current = demands.len();
        for each in existing {
            let &Existing::Wait(wait) = each else { continue };
            let Some(earlier) = self.decisions.get(&wait.id) else {
                let cause = Cause::Existing { wait: wait.id, soft: editor[wait.id].opcode.is_soft_wait() };
                for (counter, count) in WaitOpcode::stalls(&editor[wait.id], self.subtarget).iter() {
                    demands.push(Demand { counter, count, cause: cause.clone(), outdated: false });
                }
                continue;
            };
            for old in earlier.demands.iter().filter(|old| wait.form.carries(old.counter)) {
                let same = |new: &Demand| new.counter == old.counter && new.count <= old.count;
                // A demand of the next instruction is outdated unless this visit made it again. Others still hold.
                let outdated = match &old.cause {
                    Cause::Existing { .. } => false,
                    Cause::Rule(rule) => rule.is_for_next(),
                    Cause::Dependence(dependence) => !matches!(dependence.kind, DependenceKind::LdsRelease),
                };
                let same_cause = |new: &Demand| match (&old.cause, &new.cause) {
                    (Cause::Existing { wait, .. }, Cause::Existing { wait: other, .. }) => wait == other,
                    (Cause::Rule(rule), Cause::Rule(other)) => rule == other,
                    _ => false,
                };
                let candidates = if outdated { &demands[..current] } else { &demands[..] };
                let renewed = candidates.iter().any(|new| same(new) && (outdated || same_cause(new)));
                if !renewed {
                    demands.push(Demand { outdated, ..old.clone() });
                }
            }
        }
    }

    /// The pass weakens a soft wait on its first visit, before it has followed any back edge, and never restores it.
    /// This notes where a later visit would have decided otherwise.
    fn review_weakened(
        &mut self,
        editor: &mut Editor<Reason>,
        brackets: &WaitcntBrackets,
        point: InsertPoint,
        existing: &[Existing],
        carriers: &[InstId],
        backlogs: &[Backlog],
    ) {
        let subtarget = self.subtarget;
        let waited =
            carriers.iter().map(|&id| WaitOpcode::stalls(&editor[id], subtarget)).fold(Wait::NONE, Wait::combine);
        for &(id, asked) in self.weakened.get(&point).into_iter().flatten() {
            let is_missed = |&&Backlog { counter, .. }: &&Backlog| {
                asked[counter] < brackets.in_flight(counter).min(waited[counter])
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
                self.weakened.entry(point).or_default().push((wait.id, asked.effective(subtarget)));
            }
        }
    }
}

fn set_count(inst: &mut Inst, role: Role, immediate: i64) {
    inst.opcode = inst.opcode.hardened();
    inst.set_imm(role, immediate);
    inst.spelling = None;
}
