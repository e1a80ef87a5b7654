//! Matches directives against a text.
//!
//! Labels are found first, and cut the text into sections that pass or fail apart. In a section a cursor moves
//! from match to match. `-NOT`s wait until the next match is known, and then search the gap before it. A run of
//! `-DAG`s matches in any order from the cursor, without overlap, and counts as one match. A section stops at its
//! first failure.

use std::collections::VecDeque;
use std::ops::Range;

use super::directive::{Directive, Kind};
use super::haystack::Haystack;
use super::pattern::Pattern;
use super::regex::Fuel;
use super::variables::Values;
use super::{Failure, Options, Verdict, Why};

pub struct Matcher<'a> {
    haystack: Haystack<'a>,
    line_breaks: Vec<usize>,
    directives: &'a [Directive],
    implicit_nots: &'a [Pattern],
    options: &'a Options,
    values: Values,
    fuel: Fuel,
    /// One for each directive, then one for each implicit `-NOT`.
    verdicts: Vec<Verdict>,
}

/// The failure is in the verdicts.
struct Stop;

impl<'a> Matcher<'a> {
    pub fn run(
        text: &'a str,
        directives: &'a [Directive],
        implicit_nots: &'a [Pattern],
        options: &'a Options,
        values: Values,
    ) -> Vec<Verdict> {
        let text = text.as_bytes();
        let line_breaks = memchr::memchr_iter(b'\n', text).collect();
        let verdicts = vec![Verdict::NotReached; directives.len() + implicit_nots.len()];
        let fuel = Fuel::for_text(text);
        let haystack = Haystack::new(text);
        let mut matcher = Self { haystack, line_breaks, directives, implicit_nots, options, values, fuel, verdicts };
        _ = matcher.sections();
        matcher.verdicts
    }

    fn sections(&mut self) -> Result<(), Stop> {
        let (mut first, mut start) = (0, 0);
        loop {
            let label = (first..self.directives.len()).find(|&index| self.directives[index].kind == Kind::Label);
            let end = match label {
                Some(label) => self.require(label, start..self.haystack.text.len())?.end,
                None => self.haystack.text.len(),
            };
            if first > 0 && self.options.scoped_variables {
                self.values.leave_scope();
            }
            _ = self.section(
                first..label.map_or(self.directives.len(), |label| label + 1),
                start..end,
                label.is_none(),
            );
            let Some(label) = label else { return Ok(()) };
            (first, start) = (label + 1, end);
        }
    }

    fn section(
        &mut self,
        directives: Range<usize>,
        Range { start, end }: Range<usize>,
        last: bool,
    ) -> Result<(), Stop> {
        let implicit = self.directives.len()..self.verdicts.len();
        let mut nots: Vec<usize> = implicit.clone().collect();
        let mut dags: VecDeque<Range<usize>> = VecDeque::new();
        let mut cursor = start;
        for index in directives {
            match self.directives[index].kind {
                Kind::Not => nots.push(index),
                Kind::Dag => {
                    self.place_dag(index, cursor..end, &mut dags)?;
                    if self.directives.get(index + 1).is_none_or(|next| next.kind != Kind::Dag) {
                        self.forbid(&mut nots, cursor..dags.iter().map(|dag| dag.start).min().unwrap_or(cursor))?;
                        cursor = dags.drain(..).map(|dag| dag.end).max().unwrap_or(cursor);
                    }
                }
                kind => {
                    let found = self.in_order(index, kind, cursor..end)?;
                    self.forbid(&mut nots, cursor..found.start)?;
                    nots.extend(implicit.clone());
                    cursor = found.end;
                }
            }
        }
        if last { self.forbid(&mut nots, cursor..end) } else { Ok(()) }
    }

    fn in_order(&mut self, index: usize, kind: Kind, range: Range<usize>) -> Result<Range<usize>, Stop> {
        let mut found = self.require(index, range.clone())?;
        let (before, at) = (self.line_of(range.start), self.line_of(found.start));
        match kind {
            Kind::Next | Kind::Empty if at != before + 1 => {
                Err(self.fail(index, Why::WrongLine { wanted: before + 1, found: at }))
            }
            Kind::Same if at != before => Err(self.fail(index, Why::WrongLine { wanted: before, found: at })),
            Kind::Times(wanted) => {
                for times in 1..wanted {
                    let Some(next) = self.find(index, found.end..range.end)? else {
                        return Err(self.fail(index, Why::TooFew { wanted, found: times, from: at }));
                    };
                    if next.end == found.end {
                        break;
                    }
                    found.end = next.end;
                }
                Ok(found)
            }
            _ => Ok(found),
        }
    }

    /// Adds the directive's first match that overlaps none in `taken`, which is kept in order.
    fn place_dag(
        &mut self,
        index: usize,
        mut range: Range<usize>,
        taken: &mut VecDeque<Range<usize>>,
    ) -> Result<(), Stop> {
        let mut next = 0;
        loop {
            let found = self.require(index, range.clone())?;
            // Unless matches may overlap, their ends are in order too.
            next = next.max(taken.partition_point(|other| other.end <= found.start));
            match taken.get(next) {
                Some(other) if other.start < found.end && !self.options.allow_dag_overlap => range.start = other.end,
                _ => {
                    taken.insert(next, found);
                    return Ok(());
                }
            }
            next += 1;
        }
    }

    fn forbid(&mut self, nots: &mut Vec<usize>, gap: Range<usize>) -> Result<(), Stop> {
        let mut outcome = Ok(());
        for index in nots.drain(..) {
            match self.find(index, gap.clone()) {
                Ok(Some(found)) => outcome = Err(self.fail(index, Why::Forbidden { found: self.line_of(found.start) })),
                Ok(None) => self.record(index, Verdict::Absent),
                Err(stop) => outcome = Err(stop),
            }
        }
        outcome
    }

    fn require(&mut self, index: usize, range: Range<usize>) -> Result<Range<usize>, Stop> {
        let Some(mut found) = self.find(index, range.clone())? else {
            let (from, to) = (self.line_of(range.start), self.line_of(range.end.saturating_sub(1).max(range.start)));
            let next_line = matches!(self.directives[index].kind, Kind::Next | Kind::Empty);
            let why = if next_line { Why::NotOnLine(from + 1) } else { Why::NotFound { from, to } };
            return Err(self.fail(index, why));
        };
        if self.directives[index].kind == Kind::Empty {
            found.start = found.end;
        }
        self.record(index, Verdict::Found(self.line_of(found.start)));
        Ok(found)
    }

    fn find(&mut self, index: usize, range: Range<usize>) -> Result<Option<Range<usize>>, Stop> {
        self.pattern(index)
            .find(&self.haystack, range, &mut self.values, &mut self.fuel)
            .map_err(|why| self.fail(index, why))
    }

    fn pattern(&self, index: usize) -> &'a Pattern {
        match self.directives.get(index) {
            Some(directive) => &directive.pattern,
            None => &self.implicit_nots[index - self.directives.len()],
        }
    }

    fn fail(&mut self, index: usize, why: Why) -> Stop {
        let bindings = self.pattern(index).bindings(&self.values);
        self.record(index, Verdict::Failed(Failure { why, bindings }));
        Stop
    }

    /// An implicit `-NOT` is tried in every gap; its first failure stands.
    fn record(&mut self, index: usize, verdict: Verdict) {
        if !matches!(self.verdicts[index], Verdict::Failed(_)) {
            self.verdicts[index] = verdict;
        }
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_breaks.partition_point(|&line_break| line_break < offset) + 1
    }
}
