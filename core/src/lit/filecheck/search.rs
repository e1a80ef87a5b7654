//! Finds a CHECK line's pattern as POSIX does: the leftmost match, of those the longest, and of those the one
//! whose earlier steps are longest.
//!
//! A pattern is a flat list of steps. From each start, a depth-first walk tries each step's ends from the
//! furthest to the nearest, so the first walk to reach an end is the one that POSIX prefers for it. A step is
//! entered once per position, unless a later back-reference makes its outcome depend on the way there.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::haystack::Haystack;
use super::regex::{Fuel, Regex};

/// What it costs to start a search, in steps.
const SETTING_OUT: usize = 16;
/// Bounds the memory of one walk.
const MAX_STATES: usize = 1 << 21;

pub enum Step<'a> {
    Text(Cow<'a, str>),
    Regex(&'a Regex),
    /// Whatever these earlier steps matched.
    Again(Range<usize>),
}

/// The search gave up: the pattern backtracks too much on this text.
pub struct TooCostly;

/// Where each step of the match begins, and then where the last one ends, counted from the start of `range`.
pub fn search(
    steps: &[Step<'_>],
    haystack: &Haystack,
    range: Range<usize>,
    fuel: &mut Fuel,
) -> Result<Option<Vec<usize>>, TooCostly> {
    let text = &haystack.text[range.clone()];
    let literals = steps.iter().filter_map(|step| if let Step::Text(text) = step { Some(&**text) } else { None });
    let clue = literals.clone().max_by_key(|literal| literal.len()).unwrap_or_default();
    fuel.burn(SETTING_OUT + steps.len()).and(fuel.scan(literals.map(str::len).sum())).ok_or(TooCostly)?;
    let finder = memmem::Finder::new(clue);
    let next_clue = |from: usize, fuel: &mut Fuel| {
        Ok(haystack.find(&finder, range.start + from..range.end, fuel)?.map(|at| at - range.start))
    };
    if let [Step::Text(_)] = steps {
        return Ok(next_clue(0, fuel)?.map(|at| vec![at, at + clue.len()]));
    }
    let crosses_lines = steps.iter().any(|step| match step {
        Step::Text(text) => text.contains('\n'),
        Step::Regex(regex) => regex.crosses_lines(),
        Step::Again(_) => false,
    });

    // A match holds the clue, so only the starts before a clue, and as a rule on its line, are worth a walk.
    let mut walk = Walk::new(steps, text, fuel);
    let mut from = 0;
    while let Some(clue_at) = next_clue(from, walk.fuel)? {
        if !crosses_lines && let Some(line_break) = memchr::memrchr(b'\n', &text[from..clue_at]) {
            from += line_break + 1;
        }
        for start in from..=clue_at {
            if let Some(marks) = walk.longest_from(start)? {
                return Ok(Some(marks));
            }
        }
        from = clue_at + 1;
    }
    Ok(None)
}

struct Walk<'a> {
    steps: &'a [Step<'a>],
    text: &'a [u8],
    /// For each step, whether a back-reference at or after it reads something before it.
    depends_on_path: Vec<bool>,
    entered: FxHashSet<(usize, usize)>,
    furthest_entered: usize,
    marks: Vec<usize>,
    pending: Vec<(usize, usize)>,
    fuel: &'a mut Fuel,
}

impl<'a> Walk<'a> {
    fn new(steps: &'a [Step<'a>], text: &'a [u8], fuel: &'a mut Fuel) -> Self {
        let mut depends_on_path = vec![false; steps.len()];
        let mut earliest_read = usize::MAX;
        for (index, step) in steps.iter().enumerate().rev() {
            if let Step::Again(read) = step {
                earliest_read = earliest_read.min(read.start);
            }
            depends_on_path[index] = earliest_read < index;
        }
        Self {
            steps,
            text,
            depends_on_path,
            entered: FxHashSet::default(),
            furthest_entered: 0,
            marks: vec![0; steps.len() + 1],
            pending: Vec::new(),
            fuel,
        }
    }

    fn longest_from(&mut self, start: usize) -> Result<Option<Vec<usize>>, TooCostly> {
        if start > self.furthest_entered && !self.entered.is_empty() {
            self.entered.clear();
            // Clearing takes as long as the table is large.
            self.entered.shrink_to(64);
        }
        let mut best: Option<Vec<usize>> = None;
        self.pending.push((0, start));
        while let Some((index, at)) = self.pending.pop() {
            if self.fuel.burn(1).is_none() || self.entered.len() + self.pending.len() >= MAX_STATES {
                return Err(TooCostly);
            }
            self.marks[index] = at;
            let literal = match self.steps.get(index) {
                None => {
                    if best.as_ref().is_none_or(|best| best[index] < at) {
                        self.fuel.scan(size_of_val(&*self.marks)).ok_or(TooCostly)?;
                        best = Some(self.marks.clone());
                    }
                    continue;
                }
                Some(Step::Regex(regex)) => {
                    if self.depends_on_path[index] || self.entered.insert((index, at)) {
                        self.furthest_entered = self.furthest_entered.max(at);
                        let ends = regex.ends(self.text, vec![at], self.fuel).ok_or(TooCostly)?;
                        self.pending.extend(ends.into_iter().map(|end| (index + 1, end)));
                    }
                    continue;
                }
                Some(Step::Text(text)) => text.as_bytes(),
                Some(Step::Again(read)) => &self.text[self.marks[read.start]..self.marks[read.end]],
            };
            self.fuel.scan(literal.len()).ok_or(TooCostly)?;
            if self.text[at..].starts_with(literal) {
                self.pending.push((index + 1, at + literal.len()));
            }
        }
        Ok(best)
    }
}
