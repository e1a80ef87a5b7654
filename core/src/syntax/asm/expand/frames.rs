//! The stack of texts that are being read: the input at the bottom, and above it the includes and bodies that it led to.

use std::rc::Rc;
use std::sync::Arc;

use super::file::CodeLine;
use super::limits::{Excess, LINE_COST};
use super::substitute::Substitution;
use crate::ir::{Origin, Place, Text, Use, UseKind};
use crate::syntax::asm::line::without_comments;
use crate::syntax::asm::report::Site;
use crate::syntax::{MAX_INPUT_BYTES, MAX_NESTING};

/// Some lines of one file.
#[derive(Clone)]
pub struct Body {
    /// `None` is the input.
    pub file: Option<Text>,
    pub lines: Rc<Vec<CodeLine>>,
}

impl Body {
    /// What going through it once counts for, before its arguments are put in.
    pub fn cost(&self) -> usize {
        self.lines.iter().map(|line| line.text.len().max(LINE_COST)).sum()
    }
}

/// How often a body is gone through.
#[derive(Clone)]
pub enum Rounds {
    Count(u64),
    /// Once for each value of its one parameter.
    Values(Rc<[String]>),
}

#[derive(Clone)]
struct Frame {
    body: Body,
    next: usize,
    /// `None` for a file.
    substitution: Option<Substitution>,
    rounds: Rounds,
    /// `None` for the input.
    within: Option<Arc<Use>>,
    /// The position of the outermost use of a macro or an include, among the input's lines.
    outermost: Option<usize>,
    /// How many conditionals were open at its start.
    conditions: usize,
}

/// A body that has been gone through.
pub struct Ended {
    pub is_file: bool,
    pub conditions: usize,
}

#[derive(Clone)]
pub struct Frames {
    stack: Vec<Frame>,
    /// What the lines of all expansions have counted for.
    pub spent: usize,
    /// Whether a `\@` or a `\+` of a macro was replaced, so that the text of one use depends on the uses before it.
    pub has_counted: bool,
}

impl Frames {
    pub fn new(input: Body) -> Self {
        let rounds = Rounds::Count(1);
        let frame =
            Frame { body: input, next: 0, substitution: None, rounds, within: None, outermost: None, conditions: 0 };
        Self { stack: vec![frame], spent: 0, has_counted: false }
    }

    pub fn is_at_top(&self) -> bool {
        self.stack.len() == 1
    }

    pub fn room(&self) -> usize {
        MAX_INPUT_BYTES.saturating_sub(self.spent)
    }

    fn innermost(&self) -> &Frame {
        &self.stack[self.stack.len() - 1]
    }

    /// The file of the line that was read last.
    pub fn file(&self) -> Option<Text> {
        self.innermost().body.file.clone()
    }

    /// The input's line that was read last.
    pub fn top_line(&self) -> Option<&CodeLine> {
        let input = &self.stack[0];
        input.body.lines.get(input.next.checked_sub(1)?)
    }

    /// Of a line that was just read.
    pub fn site(&self, line: &CodeLine) -> Site {
        let frame = self.innermost();
        let origin = |within: &Arc<Use>| Origin {
            place: Place { file: frame.body.file.clone(), line: line.number },
            within: Arc::clone(within),
        };
        Site {
            line: frame.outermost.unwrap_or(line.position),
            start: if frame.outermost.is_none() { line.start } else { None },
            origin: frame.within.as_ref().map(origin),
        }
    }

    /// The innermost body's next line in this round, with its arguments put in.
    pub fn next_line(&mut self) -> Option<CodeLine> {
        let (room, is_at_top) = (self.room(), self.is_at_top());
        let frame = self.stack.last_mut()?;
        let mut line = frame.body.lines.get(frame.next)?.clone();
        frame.next += 1;
        let mut cost = line.text.len().max(LINE_COST);
        if let Some(substitution) = frame.substitution.as_ref().filter(|each| each.may_change(&line.text)) {
            let substituted = substitution.apply(&line.text, room);
            self.has_counted |= substituted.has_counter && substitution.macros_used.is_some();
            cost = cost.max(substituted.text.len());
            // An argument in quotes may bring a comment with it.
            (line.text, line.start) = (without_comments(&substituted.text).trim_ascii().into(), None);
        }
        self.spent += if is_at_top { 0 } else { cost };
        Some(line)
    }

    /// Starts the innermost body's next round, or else leaves it. The input is never left.
    pub fn end_round(&mut self) -> Option<Ended> {
        let frame = self.stack.last_mut()?;
        if let Some(substitution) = &mut frame.substitution {
            let round = substitution.own_count + 1;
            let has_more = match &frame.rounds {
                Rounds::Count(count) => round < *count,
                Rounds::Values(values) if let Some(value) = values.get(round as usize) => {
                    substitution.values[0].clone_from(value);
                    true
                }
                Rounds::Values(_) => false,
            };
            if has_more {
                (frame.next, substitution.own_count) = (0, round);
                return None;
            }
        }
        self.pop()
    }

    fn pop(&mut self) -> Option<Ended> {
        if self.is_at_top() {
            return None;
        }
        let frame = self.stack.pop()?;
        Some(Ended { is_file: frame.substitution.is_none(), conditions: frame.conditions })
    }

    /// Leaves the innermost macro or repetition, and the files that it has included.
    pub fn exit(&mut self) -> Option<Ended> {
        let innermost = self.stack.iter().rposition(|frame| frame.substitution.is_some())?;
        self.stack.truncate(innermost + 1);
        self.pop()
    }

    /// Goes on with `body`, because of the statement at `site`.
    pub fn enter(&mut self, entry: Entry, site: &Site, place: Place) -> Result<(), Excess> {
        if self.stack.len() > MAX_NESTING {
            return Err(Excess::Depth);
        }
        let Entry { kind, body, substitution, rounds, conditions } = entry;
        self.spent += substitution.iter().flat_map(|each| &each.values).map(|value| value.len() + 1).sum::<usize>();
        let is_repeat = matches!(kind, UseKind::Repeat(_));
        let outermost = self.innermost().outermost.or((!is_repeat).then_some(site.line));
        let outer = site.origin.as_ref().map(|origin| Arc::clone(&origin.within));
        let within = Some(Arc::new(Use { kind, place, outer }));
        self.stack.push(Frame { body, next: 0, substitution, rounds, within, outermost, conditions });
        Ok(())
    }
}

/// A body that is about to be gone through.
pub struct Entry {
    pub kind: UseKind,
    pub body: Body,
    /// For the first round. `None` for a file.
    pub substitution: Option<Substitution>,
    pub rounds: Rounds,
    pub conditions: usize,
}
