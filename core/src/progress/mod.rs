//! Tells the caller how far long work has come. The engine has no clock, so the caller decides when to show it.

#![allow(missing_docs, reason = "the facade hides all of this")]

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// On less than these, a task is over before its name could be read.
const LONG_FUNCTION_INSTRUCTIONS: usize = 2000;
const LONG_TEXT_BYTES: usize = 1 << 18;

/// One of several, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nth {
    pub number: usize,
    pub count: usize,
}

impl Nth {
    /// `index` is counted from 0.
    pub fn new(index: usize, count: usize) -> Self {
        Self { number: index + 1, count }
    }
}

impl fmt::Display for Nth {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {}", self.number, self.count)
    }
}

/// What work turns to next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    RunLine(Nth),
    Function(Nth),
    /// A line of assembly is read, with all that it expands to.
    Line(Nth),
    /// A scheduler orders a region.
    Region(Nth),
    /// A row of the diff is explained.
    Row(Nth),
    /// A reduction has this many instructions left, of those at its start.
    Reduction(Nth),
    /// It may be the last milestone for a long time, since no count follows it.
    Task(Task),
}

/// It is named only for a long text or a long function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Reading,
    Pass(&'static str),
    Diff,
    Audit,
    Loops,
    /// The caller has the user's own llc compile the input.
    Llc,
}

impl fmt::Display for Milestone {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RunLine(nth) => write!(out, "RUN line {nth}"),
            Self::Function(nth) => write!(out, "function {nth}"),
            Self::Line(nth) => write!(out, "reading line {nth}"),
            Self::Region(nth) => write!(out, "scheduling region {nth}"),
            Self::Row(nth) => write!(out, "explaining row {nth}"),
            Self::Reduction(nth) => write!(out, "reducing, {nth} instructions left"),
            Self::Task(Task::Reading) => out.write_str("reading"),
            Self::Task(Task::Pass(name)) => write!(out, "running {name}"),
            Self::Task(Task::Diff) => out.write_str("comparing"),
            Self::Task(Task::Audit) => out.write_str("auditing"),
            Self::Task(Task::Loops) => out.write_str("timing loops"),
            Self::Task(Task::Llc) => out.write_str("running llc"),
        }
    }
}

/// The milestones that still hold: a RUN line, a function within it, and what is being done to that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Milestones {
    run_line: Option<Nth>,
    function: Option<Nth>,
    latest: Option<Milestone>,
}

impl Milestones {
    pub const NONE: Self = Self { run_line: None, function: None, latest: None };

    pub fn reach(&mut self, milestone: Milestone) {
        match milestone {
            Milestone::RunLine(nth) => *self = Self { run_line: Some(nth), ..Self::NONE },
            Milestone::Function(nth) => (self.function, self.latest) = (Some(nth), None),
            Milestone::Reduction(_) => *self = Self { latest: Some(milestone), ..Self::NONE },
            _ => self.latest = Some(milestone),
        }
    }
}

/// Prints as `function 3 of 7, running si-insert-waitcnts`. It may be empty.
impl fmt::Display for Milestones {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let of_several = |nth: Option<Nth>| nth.filter(|nth| nth.count > 1);
        let run_line = of_several(self.run_line).map(Milestone::RunLine);
        let function = of_several(self.function).map(Milestone::Function);
        let mut separator = "";
        for milestone in [run_line, function, self.latest].into_iter().flatten() {
            write!(out, "{separator}{milestone}")?;
            separator = ", ";
        }
        Ok(())
    }
}

/// Hears of each milestone, on whichever thread reaches it. The default is no one.
#[derive(Clone, Default)]
pub struct Monitor(Option<Arc<dyn Fn(Milestone) + Send + Sync + RefUnwindSafe>>);

impl Monitor {
    pub fn new(callback: impl Fn(Milestone) + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    pub fn reach(&self, milestone: Milestone) {
        if let Some(callback) = &self.0 {
            callback(milestone);
        }
    }

    pub(crate) fn start_reading(&self, text: &str) {
        if text.len() >= LONG_TEXT_BYTES {
            self.reach(Milestone::Task(Task::Reading));
        }
    }

    /// Starts a task on a function of this many instructions.
    pub(crate) fn start(&self, task: Task, instructions: usize) {
        if instructions >= LONG_FUNCTION_INSTRUCTIONS {
            self.reach(Milestone::Task(task));
        }
    }
}

/// Who listens changes no result, so it does not set two sets of options apart.
impl PartialEq for Monitor {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Monitor {}

impl fmt::Debug for Monitor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Monitor")
    }
}
