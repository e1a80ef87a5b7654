//! Takes the next line from the innermost body, and stops at the limits.

use super::file::CodeLine;
use super::limits::{Excess, MAX_MESSAGES, TRIAL_AFTER};
use super::{Current, Expander, State};
use crate::ir::Diagnostic;
use crate::syntax::asm::expression::too_deep_at;
use crate::syntax::asm::report::{Report, Site};
use crate::syntax::too_deep;

impl Expander<'_> {
    pub(super) fn next_line(&mut self) -> Option<Current> {
        while !self.state.has_ended && !self.is_refused() {
            if let Some(line) = self.state.rest_of_line.take().or_else(|| self.state.frames.next_line()) {
                let site = self.state.frames.site(&line);
                self.check_limits(&line, &site);
                if !line.text.is_empty() && !self.is_refused() {
                    return Some(Current { line, site });
                }
            } else if self.state.frames.is_at_top() {
                self.state.has_ended = true;
                self.report_unclosed(0);
            } else if let Some(ended) = self.state.frames.end_round() {
                if !ended.is_file && self.state.conditions.is_skipping() {
                    // An `.else` in the body may have turned off an `.if` that was open before it.
                    self.report_unclosed(ended.conditions.min(self.state.conditions.depth() - 1));
                } else if ended.conditions != self.state.conditions.depth() {
                    self.note_state();
                }
            }
        }
        None
    }

    fn report_unclosed(&mut self, depth: usize) {
        for site in self.state.conditions.close_to(depth) {
            self.report.say(Diagnostic::error, &site, "this has no `.endif`");
        }
    }

    fn check_limits(&mut self, line: &CodeLine, site: &Site) {
        if self.state.frames.room() == 0 {
            self.refuse(Excess::Size, site);
        } else if self.report.diagnostics.len() > MAX_MESSAGES {
            self.refuse(Excess::Messages, site);
        } else if let Some(at) = too_deep_at(&line.text).filter(|&at| !line.text[..at].contains('"')) {
            // The brackets in a string of data need not pair up.
            self.report.say_at(Diagnostic::error, site, at..at + 1, too_deep());
            self.excess = Some(Excess::Depth);
        } else if self.state.frames.spent > TRIAL_AFTER && !self.was_tried {
            self.try_rest(line);
        }
    }

    /// Expanding is quick, and reading instructions is not. So a text that will pass the limit is refused unread.
    fn try_rest(&mut self, line: &CodeLine) {
        self.was_tried = true;
        let state = State { rest_of_line: Some(line.clone()), ..self.state.clone() };
        let mut trial = Self { state, report: Report::new(self.lines), constructs: Vec::new(), ..*self };
        self.forecast = Some(std::iter::from_fn(|| trial.next_statement()).count());
        if trial.excess == Some(Excess::Size) {
            self.report.diagnostics.extend(trial.report.diagnostics.pop());
            self.excess = trial.excess;
        }
    }

    pub(super) fn refuse(&mut self, excess: Excess, site: &Site) {
        self.report.say(Diagnostic::error, site, excess.message());
        self.excess = Some(excess);
    }
}
