//! Turns what a gap needs into instructions: the waits that are there are reused or dropped, and new ones cover the rest.
//!
//! A hard wait is never weakened. A soft wait is the legalizer's worst case, so it loses each count that is already met.

use smallvec::SmallVec;

use super::form::Form;
use super::location::ALL_LDS;
use super::model::Trait;
use super::needs::Needs;
use super::reason::Hazard;
use super::scoreboard::Scoreboard;
use crate::ir::InstId;
use crate::target::{Counter, Wait};

/// A wait that stands in the gap.
#[derive(Clone, Copy)]
pub enum Existing {
    Wait(Written),
    /// `S_WAITCNT_lds_direct`: the legalizer asks that loads into LDS finish, however many there are.
    LdsRelease(InstId),
}

#[derive(Clone, Copy)]
pub struct Written {
    pub id: InstId,
    pub form: Form,
    pub immediate: i64,
    /// Whether the pass may weaken it.
    pub soft: bool,
}

#[derive(Clone, Copy)]
pub enum Step {
    /// The wait stays, as a hard one with this immediate.
    Keep(InstId, i64),
    Remove(InstId),
    Insert(Form, i64),
    /// The next instruction's own wait field must be at most this.
    Interpolate(u32),
}

/// Each step is applied to the scoreboard as it is planned.
pub struct Plan<'b, 'a> {
    board: &'b mut Scoreboard<'a>,
    /// Its counts are those that no step has covered yet.
    needs: &'b mut Needs,
    /// The first wait of each form, which the later ones merge into.
    candidates: SmallVec<[Written; 4]>,
    steps: SmallVec<[Step; 4]>,
}

impl<'b, 'a> Plan<'b, 'a> {
    pub fn make(
        board: &'b mut Scoreboard<'a>,
        needs: &'b mut Needs,
        existing: &[Existing],
        before_interpolation: bool,
    ) -> SmallVec<[Step; 4]> {
        let split = board.model.is(Trait::SPLIT_COUNTERS);
        let mut plan = Self { board, needs, candidates: SmallVec::new(), steps: SmallVec::new() };
        match (existing, split) {
            ([], _) => {}
            (_, false) => plan.reuse_shared(existing),
            (_, true) => plan.reuse_split(existing),
        }
        if before_interpolation && plan.needs.counts.has(Counter::Exp) {
            plan.steps.push(Step::Interpolate(plan.needs.counts[Counter::Exp]));
            plan.cover([Counter::Exp]);
        }
        if split {
            plan.insert_split()
        } else {
            plan.insert_shared()
        }
        plan.board.wait(plan.needs.counts);
        plan.steps
    }

    fn cover(&mut self, counters: impl IntoIterator<Item = Counter>) {
        for counter in counters {
            self.board.wait_on(counter, self.needs.counts[counter]);
            self.needs.counts.set(counter, None);
        }
    }

    fn wants_any(&self, form: Form) -> bool {
        form.counters().any(|counter| self.needs.counts.has(counter))
    }

    fn wants_all(&self, form: Form) -> bool {
        form.counters().all(|counter| self.needs.counts.has(counter))
    }

    fn candidate(&self, form: Form) -> Option<Written> {
        self.candidates.iter().copied().find(|wait| wait.form == form)
    }

    /// Gives the first wait of a form what is needed, or else removes it.
    fn settle(&mut self, form: Form, keep: bool) {
        let Some(wait) = self.candidate(form) else { return };
        let immediate = form.encode(self.needs.counts, Some(wait.immediate), self.board.model.subtarget);
        if keep {
            self.cover(form.counters());
        }
        let stays = keep && !form.is_idle(immediate, self.board.model.subtarget);
        self.steps.push(if stays { Step::Keep(wait.id, immediate) } else { Step::Remove(wait.id) });
    }

    fn reuse_shared(&mut self, existing: &[Existing]) {
        for &each in existing {
            match each {
                Existing::LdsRelease(id) => {
                    self.needs.depend(self.board, ALL_LDS, Counter::Load, id, Hazard::LdsRelease);
                    self.steps.push(Step::Remove(id));
                }
                Existing::Wait(wait) => {
                    let mut asked = wait.form.decode(wait.immediate, self.board.model.subtarget);
                    if wait.soft {
                        self.board.drop_met(&mut asked);
                    }
                    self.needs.counts = self.needs.counts.combine(asked);
                    if self.candidate(wait.form).is_some() || wait.soft && !self.wants_any(wait.form) {
                        self.steps.push(Step::Remove(wait.id));
                    } else {
                        self.candidates.push(wait);
                    }
                }
            }
        }
        self.settle(Form::SHARED, true);
        self.settle(Form::VSCNT, true);
    }

    fn reuse_split(&mut self, existing: &[Existing]) {
        let subtarget = self.board.model.subtarget;
        let mut hard = Wait::NONE;
        for &each in existing {
            let wait = match each {
                Existing::Wait(wait) => wait,
                Existing::LdsRelease(id) => {
                    self.steps.push(Step::Remove(id));
                    continue;
                }
            };
            let counts = if wait.soft || wait.form == Form::DEPENDENCIES { &mut self.needs.counts } else { &mut hard };
            *counts = counts.combine(wait.form.decode(wait.immediate, subtarget));
            // A second `S_WAITCNT_DEPCTR` stays for the fields that the pass does not manage.
            let rest = wait.form.encode(Wait::NONE, Some(wait.immediate), subtarget);
            if self.candidate(wait.form).is_none() {
                self.candidates.push(wait);
            } else if wait.form == Form::DEPENDENCIES && !wait.form.is_idle(rest, subtarget) {
                self.steps.push(Step::Keep(wait.id, rest));
            } else {
                self.steps.push(Step::Remove(wait.id));
            }
        }
        let all = self.needs.counts.combine(hard);
        self.board.drop_implied(&mut self.needs.counts, all);
        self.board.drop_met(&mut self.needs.counts);
        self.needs.counts = self.needs.counts.combine(hard);

        for pair in [Form::LOAD_AND_DS, Form::STORE_AND_DS] {
            self.settle(pair, self.wants_all(pair));
        }
        // Two single waits that a new pair can replace make way for it.
        let pair = self.wanted_pair();
        for counter in Counter::WAITCNT {
            self.settle(
                Form::single(counter),
                self.needs.counts.has(counter) && !pair.is_some_and(|pair| pair.carries(counter)),
            );
        }
        self.settle(Form::DEPENDENCIES, true);
    }

    fn wanted_pair(&self) -> Option<Form> {
        [Form::LOAD_AND_DS, Form::STORE_AND_DS].into_iter().find(|&pair| self.wants_all(pair))
    }

    fn insert(&mut self, form: Form, counts: Wait) {
        self.steps.push(Step::Insert(form, form.encode(counts, None, self.board.model.subtarget)));
    }

    /// Inserts a wait for the form's counters; or, for a profiler, one wait for each operation that has to finish.
    fn insert_wanted(&mut self, form: Form) {
        let wanted = self.needs.counts.iter().filter(|&(counter, _)| form.carries(counter));
        let wanted: SmallVec<[_; 3]> = wanted.collect();
        if wanted.is_empty() {
            return;
        }
        if !self.board.model.waits_stepwise || wanted.iter().any(|&(counter, _)| !self.board.is_in_order(counter)) {
            return self.insert(form, self.needs.counts);
        }
        for (counter, count) in wanted {
            let highest = self.board.in_flight(counter).min(counter.max(self.board.model.subtarget).saturating_sub(1));
            for step in (count.saturating_add(1)..highest).rev().chain([count]) {
                self.insert(form, Wait::on(counter, step));
            }
        }
    }

    fn insert_shared(&mut self) {
        self.insert_wanted(Form::SHARED);
        self.insert_wanted(Form::VSCNT);
    }

    fn insert_split(&mut self) {
        let stepwise = self.board.model.waits_stepwise;
        let pair = self.wanted_pair().filter(|_| !stepwise);
        if let Some(pair) = pair {
            self.insert(pair, self.needs.counts);
        }
        for counter in Counter::WAITCNT {
            if self.needs.counts.has(counter) && !pair.is_some_and(|pair| pair.carries(counter)) {
                self.insert_wanted(Form::single(counter));
            }
        }
        // llc leaves this one out when it waits stepwise.
        if !stepwise {
            self.insert_wanted(Form::DEPENDENCIES);
        }
    }
}
