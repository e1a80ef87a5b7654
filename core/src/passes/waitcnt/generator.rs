//! Turns a needed wait into instructions. Existing waits are reused or dropped, and new ones cover the rest.
//!
//! A hard wait is never weakened. A soft wait is the legalizer's worst case, so it loses the counts that are met.

use smallvec::SmallVec;

use super::brackets::WaitcntBrackets;
use super::location::ALL_LDS;
use super::model::Trait;
use super::needs::Needs;
use super::reason::DependenceKind;
use super::wait_opcode::WaitOpcode;
use crate::ir::InstId;
use crate::target::{Counter, Wait};

/// A wait that is already there.
#[derive(Clone, Copy)]
pub enum Existing {
    Wait(Written),
    /// `S_WAITCNT_lds_direct`: the legalizer asks that loads into LDS finish, however many there are.
    LdsRelease(InstId),
}

#[derive(Clone, Copy)]
pub struct Written {
    pub id: InstId,
    pub form: WaitOpcode,
    pub immediate: i64,
    /// Whether the pass may weaken it.
    pub soft: bool,
}

#[derive(Clone, Copy)]
pub enum Step {
    /// The wait stays, as a hard one with this immediate.
    Keep(InstId, i64),
    Remove(InstId),
    Insert(WaitOpcode, i64),
    /// The next instruction's own wait field must be at most this.
    Interpolate(u32),
}

/// Both of LLVM's generators: `WaitcntGeneratorPreGFX12` and `WaitcntGeneratorGFX12Plus`. It plans the steps of
/// `applyPreexistingWaitcnt` and `createNewWaitcnt`, and applies each to the brackets.
pub struct WaitcntGenerator<'b, 'a> {
    brackets: &'b mut WaitcntBrackets<'a>,
    /// Its counts are those that no step has covered yet.
    needs: &'b mut Needs,
    /// The first wait of each form, which the later ones merge into.
    candidates: SmallVec<[Written; 4]>,
    steps: SmallVec<[Step; 4]>,
}

impl<'b, 'a> WaitcntGenerator<'b, 'a> {
    pub fn make(
        brackets: &'b mut WaitcntBrackets<'a>,
        needs: &'b mut Needs,
        existing: &[Existing],
        before_interpolation: bool,
    ) -> SmallVec<[Step; 4]> {
        let extended = brackets.model.is(Trait::EXTENDED_WAIT_COUNTS);
        let mut generator = Self { brackets, needs, candidates: SmallVec::new(), steps: SmallVec::new() };
        match (existing, extended) {
            ([], _) => {}
            (_, false) => generator.apply_preexisting_pre_gfx12(existing),
            (_, true) => generator.apply_preexisting_gfx12_plus(existing),
        }
        if before_interpolation && generator.needs.wait.has(Counter::Exp) {
            generator.steps.push(Step::Interpolate(generator.needs.wait[Counter::Exp]));
            generator.cover([Counter::Exp]);
        }
        if extended {
            generator.create_new_gfx12_plus();
        } else {
            generator.insert_wanted(WaitOpcode::PACKED);
            generator.insert_wanted(WaitOpcode::VSCNT);
        }
        generator.brackets.apply_wait(generator.needs.wait);
        generator.steps
    }

    fn cover(&mut self, counters: impl IntoIterator<Item = Counter>) {
        for counter in counters {
            self.brackets.apply_count(counter, self.needs.wait[counter]);
            self.needs.wait.set(counter, None);
        }
    }

    fn wants_all(&self, form: WaitOpcode) -> bool {
        form.counters().all(|counter| self.needs.wait.has(counter))
    }

    fn candidate(&self, form: WaitOpcode) -> Option<Written> {
        self.candidates.iter().copied().find(|wait| wait.form == form)
    }

    /// Gives the first wait of a form what is needed, or else removes it.
    fn update_or_remove(&mut self, form: WaitOpcode, keep: bool) {
        let Some(wait) = self.candidate(form) else { return };
        let immediate = form.encode(self.needs.wait, Some(wait.immediate), self.brackets.model.subtarget);
        if keep {
            self.cover(form.counters());
        }
        let stays = keep && !form.is_idle(immediate, self.brackets.model.subtarget);
        self.steps.push(if stays { Step::Keep(wait.id, immediate) } else { Step::Remove(wait.id) });
    }

    fn apply_preexisting_pre_gfx12(&mut self, existing: &[Existing]) {
        for &each in existing {
            match each {
                Existing::LdsRelease(id) => {
                    self.needs.determine_wait(self.brackets, ALL_LDS, Counter::Load, id, DependenceKind::LdsRelease);
                    self.steps.push(Step::Remove(id));
                }
                Existing::Wait(wait) => {
                    let mut asked = wait.form.decode(wait.immediate, self.brackets.model.subtarget);
                    if wait.soft {
                        self.brackets.simplify_wait(&mut asked);
                    }
                    self.needs.wait = self.needs.wait.combine(asked);
                    let is_wanted = wait.form.counters().any(|counter| self.needs.wait.has(counter));
                    if self.candidate(wait.form).is_some() || wait.soft && !is_wanted {
                        self.steps.push(Step::Remove(wait.id));
                    } else {
                        self.candidates.push(wait);
                    }
                }
            }
        }
        self.update_or_remove(WaitOpcode::PACKED, true);
        self.update_or_remove(WaitOpcode::VSCNT, true);
    }

    fn apply_preexisting_gfx12_plus(&mut self, existing: &[Existing]) {
        let subtarget = self.brackets.model.subtarget;
        let mut hard = Wait::NONE;
        for &each in existing {
            let wait = match each {
                Existing::Wait(wait) => wait,
                Existing::LdsRelease(id) => {
                    self.steps.push(Step::Remove(id));
                    continue;
                }
            };
            let counts = if wait.soft || wait.form == WaitOpcode::DEPCTR { &mut self.needs.wait } else { &mut hard };
            *counts = counts.combine(wait.form.decode(wait.immediate, subtarget));
            // A second `S_WAITCNT_DEPCTR` stays for the fields that the pass does not manage.
            let rest = wait.form.encode(Wait::NONE, Some(wait.immediate), subtarget);
            if self.candidate(wait.form).is_none() {
                self.candidates.push(wait);
            } else if wait.form == WaitOpcode::DEPCTR && !wait.form.is_idle(rest, subtarget) {
                self.steps.push(Step::Keep(wait.id, rest));
            } else {
                self.steps.push(Step::Remove(wait.id));
            }
        }
        let all = self.needs.wait.combine(hard);
        self.brackets.simplify_implied(&mut self.needs.wait, all);
        self.brackets.simplify_wait(&mut self.needs.wait);
        self.needs.wait = self.needs.wait.combine(hard);

        for pair in [WaitOpcode::LOAD_AND_DS, WaitOpcode::STORE_AND_DS] {
            self.update_or_remove(pair, self.wants_all(pair));
        }
        // Single waits are removed if a new combined wait will cover their counters.
        let pair = self.wanted_pair();
        for counter in Counter::WAITCNT {
            let keep = self.needs.wait.has(counter) && !pair.is_some_and(|pair| pair.carries(counter));
            self.update_or_remove(WaitOpcode::single(counter), keep);
        }
        self.update_or_remove(WaitOpcode::DEPCTR, true);
    }

    fn wanted_pair(&self) -> Option<WaitOpcode> {
        [WaitOpcode::LOAD_AND_DS, WaitOpcode::STORE_AND_DS].into_iter().find(|&pair| self.wants_all(pair))
    }

    fn insert(&mut self, form: WaitOpcode, counts: Wait) {
        self.steps.push(Step::Insert(form, form.encode(counts, None, self.brackets.model.subtarget)));
    }

    /// Inserts a wait for the form's counters; or, for a profiler, one wait for each operation that has to finish.
    fn insert_wanted(&mut self, form: WaitOpcode) {
        let wanted = self.needs.wait.iter().filter(|&(counter, _)| form.carries(counter));
        let wanted: SmallVec<[_; 3]> = wanted.collect();
        if wanted.is_empty() {
            return;
        }
        let model = self.brackets.model;
        if !model.expands_for_profiling || wanted.iter().any(|&(counter, _)| !self.brackets.is_in_order(counter)) {
            return self.insert(form, self.needs.wait);
        }
        for (counter, count) in wanted {
            let highest = self.brackets.in_flight(counter).min(counter.max(model.subtarget).saturating_sub(1));
            for step in (count.saturating_add(1)..highest).rev().chain([count]) {
                self.insert(form, Wait::on(counter, step));
            }
        }
    }

    fn create_new_gfx12_plus(&mut self) {
        let expands = self.brackets.model.expands_for_profiling;
        let pair = if expands { None } else { self.wanted_pair() };
        if let Some(pair) = pair {
            self.insert(pair, self.needs.wait);
        }
        for counter in Counter::WAITCNT {
            if !pair.is_some_and(|pair| pair.carries(counter)) {
                self.insert_wanted(WaitOpcode::single(counter));
            }
        }
        // llc leaves this one out when it expands waits for profiling.
        if !expands {
            self.insert_wanted(WaitOpcode::DEPCTR);
        }
    }
}
