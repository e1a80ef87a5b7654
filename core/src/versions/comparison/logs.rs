//! One function in two logs, pass by pass. Passes are paired by name and in order, since releases have other passes.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::words::Tally;
use crate::diff::{Role, TextRow, changed_waits, common_subsequence, match_strangers};
use crate::pipeline::{self, Trait, numbered};
use crate::records::{Pass, RowKind};
use crate::syntax::dump::{Body, History};
use crate::target::Subtarget;
use crate::versions::listing::{instruction, text_rows};
use crate::versions::pass_log::{is_same, pass_between, rows};

pub struct LogPair {
    /// Those of both logs, on machine code.
    pub passes: Vec<Pass>,
    /// For each of them, the latest dump of each log.
    dumps: Vec<[usize; 2]>,
    /// For each of them, whether both logs have it.
    are_shared: Vec<bool>,
    /// For each log, the dump that the wait pass made, if it has that pass.
    with_waits: [Option<usize>; 2],
    outcomes: OnceCell<Vec<Outcome>>,
}

/// How the two logs compare after a pass.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Outcome {
    pub code_differs: bool,
    pub waits: Tally,
}

/// A pass of one log.
struct Step {
    name: String,
    title: String,
    /// The place in the history of the dump that has its result.
    dump: usize,
    changed: bool,
}

fn steps(history: &History) -> Vec<Step> {
    let (mut steps, mut banner) = (Vec::new(), None);
    let mut latest: Option<(usize, &Body)> = None;
    for (at, dump) in history.dumps.iter().enumerate() {
        let new = dump.body.as_ref().filter(|&body| latest.is_none_or(|(_, old)| !is_same(old, body)));
        latest = new.map(|body| (at, body)).or(latest);
        let pass = pass_between(std::mem::replace(&mut banner, dump.banner.as_ref()), banner, new.is_some());
        if let (Some((name, title)), Some((dump, Body { is_machine_code: true, .. }))) = (pass, latest) {
            steps.push(Step { name, title, dump, changed: new.is_some() });
        }
    }
    steps
}

impl LogPair {
    /// `None` unless both have machine code. `names` are those of the logs.
    pub fn new(histories: [&History; 2], names: [&str; 2]) -> Option<Self> {
        let steps = histories.map(steps);
        let places_waits = |step: &&Step| pipeline::Pass::named(&step.name).is_ok_and(|it| it.has(Trait::PlacesWaits));
        let with_waits = steps.each_ref().map(|steps| steps.iter().find(places_waits).map(|step| step.dump));
        let mut pair = Self {
            passes: Vec::new(),
            dumps: Vec::new(),
            are_shared: Vec::new(),
            with_waits,
            outcomes: OnceCell::new(),
        };
        let mut latest = [steps[0].first()?.dump, steps[1].first()?.dump];
        let mut uses = FxHashMap::default();
        let by_name = steps.each_ref().map(|steps| steps.iter().map(|step| step.name.as_str()).collect::<Vec<_>>());
        let aligned = aligned(&by_name[0], &by_name[1]);
        // A log that starts earlier has nothing to be compared with until the other starts.
        let starts = [0, 1].map(|side| aligned.iter().position(|places| places[side].is_some()));
        for places in &aligned[starts[0].max(starts[1])?..] {
            let both = [0, 1].map(|side| places[side].map(|at| &steps[side][at]));
            latest = [0, 1].map(|side| places[side].map_or(latest[side], |at| steps[side][at].dump));
            let (step, title) = match both {
                [Some(step), Some(_)] => (step, step.title.clone()),
                [Some(step), None] => (step, format!("{}; only in {}", step.title, names[0])),
                [None, Some(step)] => (step, format!("{}; only in {}", step.title, names[1])),
                [None, None] => continue,
            };
            let count: &mut usize = uses.entry(step.name.clone()).or_default();
            *count += 1;
            let changed = both.iter().flatten().any(|step| step.changed);
            pair.passes.push(Pass {
                id: numbered(&step.name, *count),
                title,
                enabled: true,
                changed,
                ..Pass::default()
            });
            pair.dumps.push(latest);
            pair.are_shared.push(both.iter().all(Option::is_some));
        }
        Some(pair)
    }

    /// One log's dump after a pass, and whether the wait pass is yet to run on it.
    pub fn dump<'a>(&self, history: &'a History, side: usize, pass: usize) -> Option<(&'a Body, bool)> {
        let dump = self.dumps.get(pass)?[side];
        Some((history.dumps[dump].body.as_ref()?, self.with_waits[side].is_some_and(|first| dump < first)))
    }

    /// One for each pass. It goes by the text of the dumps, so that one which cannot be read does not stop it.
    pub(super) fn outcomes(&self, histories: [&History; 2], subtarget: &Subtarget) -> &[Outcome] {
        self.outcomes.get_or_init(|| {
            let (mut outcomes, mut outcome) = (Vec::new(), Outcome::default());
            let mut codes: [Code; 2] = Default::default();
            for (pass, dumps) in self.dumps.iter().enumerate() {
                let is_new = |side: usize| pass == 0 || self.dumps[pass - 1][side] != dumps[side];
                for side in [0, 1].into_iter().filter(|&side| is_new(side)) {
                    let body = self.dump(histories[side], side, pass);
                    codes[side] = body.map(|(body, _)| Code::new(body, subtarget)).unwrap_or_default();
                }
                if is_new(0) || is_new(1) {
                    outcome = Outcome::new(&codes, subtarget);
                }
                outcomes.push(outcome);
            }
            // After a pass of its own, one log may only be ahead of the other. What counts is what is left once they meet.
            let mut next_shared = 0;
            for pass in 1..outcomes.len() {
                if next_shared < pass {
                    next_shared = (pass..outcomes.len()).find(|&at| self.are_shared[at]).unwrap_or(outcomes.len() - 1);
                }
                if outcomes[pass] != outcomes[next_shared] {
                    outcomes[pass] = outcomes[pass - 1];
                }
            }
            outcomes
        })
    }
}

/// The places of both lists, in one order. Like names share an entry.
fn aligned(first: &[&str], second: &[&str]) -> Vec<[Option<usize>; 2]> {
    let (mut aligned, mut from) = (Vec::new(), (0, 0));
    for (old, new) in common_subsequence(first, second).into_iter().chain([(first.len(), second.len())]) {
        aligned.extend((from.0..old).map(|old| [Some(old), None]));
        aligned.extend((from.1..new).map(|new| [None, Some(new)]));
        aligned.extend((old < first.len()).then_some([Some(old), Some(new)]));
        from = (old + 1, new + 1);
    }
    aligned
}

/// The labels and instructions of one dump.
#[derive(Default)]
struct Code {
    rows: Vec<TextRow>,
    roles: Vec<Role>,
}

impl Code {
    fn new(body: &Body, subtarget: &Subtarget) -> Self {
        let mut lines = rows(body);
        lines.retain(|(kind, _)| matches!(kind, RowKind::Label | RowKind::Instruction));
        let roles = lines.iter().map(|(kind, line)| Role::new(*kind, instruction(line), subtarget)).collect();
        Self { rows: text_rows(&lines), roles }
    }
}

impl Outcome {
    fn new([old, new]: &[Code; 2], subtarget: &Subtarget) -> Self {
        let code_differs = !old.rows.iter().map(|row| row.meaning).eq(new.rows.iter().map(|row| row.meaning));
        if !code_differs || !old.roles.iter().chain(&new.roles).any(|role| matches!(role, Role::Stall(_))) {
            return Self { code_differs, ..Self::default() };
        }
        let waits = changed_waits([&old.roles, &new.roles], &mut match_strangers(&old.rows, &new.rows), subtarget);
        Self { code_differs, waits: Tally::of(&waits) }
    }
}
