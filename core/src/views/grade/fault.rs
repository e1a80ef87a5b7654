//! What can be wrong with an answer, and the words for it.

use super::attempt::{Attempt, MOST_INSTRUCTIONS, quote};
use crate::explain::{inst_name, sentence};
use crate::ir::InstId;
use crate::views::wave::lanes_in_words;

/// Why a text is not graded at all.
pub enum Unread {
    /// The reader's message, with the number and the text of its line if it has one.
    Refused(Option<(u32, String)>, String),
    NoCode,
    SecondFunction(u32),
    TooLong,
    OtherForm,
    OtherFrame,
    NeverRuns(u32),
}

impl Unread {
    /// Line 0 is the text as a whole.
    pub fn at(text: &str, line: u32, message: String) -> Self {
        Self::Refused((line > 0).then(|| (line, quote(text, line))), message)
    }

    pub fn line(&self) -> Option<u32> {
        match self {
            Self::Refused(Some((line, _)), _) | Self::SecondFunction(line) | Self::NeverRuns(line) => Some(*line),
            _ => None,
        }
    }

    /// Without its line's number.
    pub fn phrase(&self) -> String {
        match self {
            Self::Refused(Some((_, text)), message) => format!("`{text}` cannot be read: {message}"),
            Self::Refused(None, message) => format!("the text cannot be read: {message}"),
            Self::NoCode => "the text cannot be read: there is no code".to_owned(),
            Self::SecondFunction(_) => "a second function starts here, and a lesson has one".to_owned(),
            Self::TooLong => format!("a lesson has at most {MOST_INSTRUCTIONS} instructions"),
            Self::OtherForm => "the text is not in the language of the lesson's".to_owned(),
            Self::OtherFrame => {
                "the function's attributes, its GPU's features or its `liveins` are not those of the lesson".to_owned()
            }
            Self::NeverRuns(_) => "this never runs, since no path leads to it".to_owned(),
        }
    }

    pub fn sentence(&self) -> String {
        self.line().map_or_else(|| sentence(&self.phrase()), |line| format!("Line {line}: {}", self.phrase()))
    }
}

/// Why a goal is not met. `was` is an instruction of the lesson's text, and any other is of the answer.
pub enum Fault {
    /// The goal's own words say all.
    Unmet,
    Cycles(u64),
    Count(usize),
    /// With its line.
    Warning(Option<u32>),
    /// `None` if they are not known.
    Lanes {
        inst: InstId,
        lanes: Option<u64>,
    },
    NotReached(InstId),

    Added(InstId),
    Missing(InstId),
    Changed {
        inst: InstId,
        was: InstId,
    },
    Overtakes {
        inst: InstId,
        passed: InstId,
    },
    CrossesBranch(InstId),

    NotAudited(String),
    NotChecked(InstId),
    /// A producer of `None` is the caller.
    InFlight {
        inst: InstId,
        producer: Option<InstId>,
        guard: Option<Guard>,
    },
    NoBarrier {
        inst: InstId,
        other: Option<InstId>,
    },
    Hazard {
        inst: InstId,
        producer: Option<InstId>,
        nop: Option<InstId>,
    },

    NotYetSafe,
    /// The counter is named if the wait has several.
    Needless {
        wait: InstId,
        counter: Option<&'static str>,
    },
    Early {
        wait: InstId,
        counter: Option<&'static str>,
        next: InstId,
    },
    TooStrict {
        wait: InstId,
        counter: Option<&'static str>,
        next: InstId,
    },
    OldWait(InstId),
    NeedlessNop(InstId),
    LongNop(InstId),
}

/// The wait directly before an instruction that runs too early.
#[derive(Clone, Copy)]
pub enum Guard {
    TooWeak(InstId),
    LacksCounter(InstId),
}

impl Fault {
    /// What follows the goal's words.
    pub fn phrase(&self, start: &Attempt, answer: &Attempt) -> Option<String> {
        let machine = answer.machine();
        let (function, subtarget) = (machine.run.result(), &machine.run.target.subtarget);
        let line = |id: InstId| function[id].line;
        // The student wrote no opcode in LLVM IR.
        let name = |id: InstId| match machine.selection {
            Some(_) => format!("line {}", line(id)),
            None => format!("`{}` at line {}", inst_name(&function[id], subtarget), line(id)),
        };
        let source = |id: Option<InstId>| id.map_or_else(|| "an operation of the caller".to_owned(), name);
        let count = |wait: InstId, counter: Option<&str>| {
            let part = counter.map(|counter| format!("`{counter}` in ")).unwrap_or_default();
            format!("{part}the one at line {}", line(wait))
        };
        Some(match *self {
            Self::Unmet | Self::Warning(None) => return None,
            Self::Cycles(cycles) => format!("it takes {cycles}"),
            Self::Count(count) => format!("there are {count}"),
            Self::Warning(Some(line)) => format!("see line {line}"),
            Self::Lanes { inst, lanes: Some(lanes) } => {
                format!("{} runs in {}", name(inst), lanes_in_words(lanes, subtarget.wave_size()))
            }
            Self::Lanes { inst, lanes: None } => format!("the lanes of {} depend on what is not known", name(inst)),
            Self::NotReached(inst) => format!("the wave is not known to reach {}", name(inst)),

            Self::Added(inst) => format!("{} is not in the lesson's text", name(inst)),
            Self::Missing(was) => format!("`{}` is gone", start.quote(was)),
            Self::Changed { inst, was } => format!("line {} was `{}`", line(inst), start.quote(was)),
            Self::Overtakes { inst, passed } => format!("{} must stay after {}", name(inst), name(passed)),
            Self::CrossesBranch(inst) => format!("{} is now on the other side of a branch or its label", name(inst)),

            Self::NotAudited(ref why) => why.clone(),
            Self::NotChecked(inst) => format!("{} could not be checked", name(inst)),
            Self::InFlight { inst, producer, guard } => {
                let race = format!("{} may run too early, while {} is in flight", name(inst), source(producer));
                match guard {
                    Some(Guard::TooWeak(wait)) => format!("the wait at line {} is too weak, so {race}", line(wait)),
                    Some(Guard::LacksCounter(wait)) => {
                        format!("the wait at line {} lacks a counter, so {race}", line(wait))
                    }
                    None => race,
                }
            }
            Self::NoBarrier { inst, other } => {
                format!(
                    "{} may touch the same bytes as {} in another wave, with no barrier between",
                    name(inst),
                    source(other)
                )
            }
            Self::Hazard { inst, producer, nop } => {
                let hazard = format!("{} follows {} too closely", name(inst), source(producer));
                nop.map_or_else(|| hazard.clone(), |nop| format!("{} is too short, so {hazard}", name(nop)))
            }

            Self::NotYetSafe => "make it safe first".to_owned(),
            Self::Needless { wait, counter } => format!("{} is needless", count(wait, counter)),
            Self::Early { wait, counter, next } => {
                format!("{} comes too early, since {} does not need it", count(wait, counter), name(next))
            }
            Self::TooStrict { wait, counter, next } => {
                format!("{} is stricter than {} needs", count(wait, counter), name(next))
            }
            Self::OldWait(wait) => format!("on this GPU {} waits for everything", name(wait)),
            Self::NeedlessNop(nop) => format!("{} is needless", name(nop)),
            Self::LongNop(nop) => format!("{} is longer than any hazard needs", name(nop)),
        })
    }
}
