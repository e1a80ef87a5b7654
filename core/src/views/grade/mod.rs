//! Judges a student's answer to a lesson's task. `docs/lessons.md` lists the goals.
//!
//! Both the lesson's text and the answer are read into instructions, and only those are compared, so spelling does not
//! count. An answer of which any part is not understood gets no other mark. A fault says where to look, but not what to
//! write.

mod alu;
mod attempt;
mod code;
mod fault;
mod goal;
mod lanes;
mod pattern;
mod registers;
mod statement;
mod waits;

use self::attempt::Attempt;
use self::code::Order;
use self::fault::{Fault, Unread};
use self::goal::{Goal, Test};
use self::statement::{Listing, Statement};
use super::wave::timelines;
use crate::records::{Latencies, LessonFault, LessonPart, Mark, Severity};

/// A mark for each line of `goals`. `answer` is run with the GPU, flags and passes of `start`, whatever it says itself.
pub fn grade(start: &str, answer: &str, goals: &str) -> Vec<Mark> {
    let refusal = |words| vec![Mark { is_met: false, words }];
    let of_lesson = |why: &str| refusal(format!("The lesson itself has a fault: {why}"));
    let goals = match Goal::parse_all(goals) {
        Ok(goals) => goals,
        Err((_, why)) => return of_lesson(&why),
    };
    match Attempt::start(start) {
        Ok(start) => marks(&start, answer, &goals).unwrap_or_else(|unread| refusal(unread.sentence())),
        Err(unread) => of_lesson(&unread.phrase()),
    }
}

/// The first thing that a lesson's author should mend.
pub fn check_lesson(start: &LessonPart, goals: &LessonPart, solution: Option<&LessonPart>) -> Result<(), LessonFault> {
    // With blank lines in place of the rest of the file, each message has the file's line numbers.
    let in_place = |part: &LessonPart| "\n".repeat(part.line as usize) + &part.text;
    let fatal = |line, message| LessonFault { line, message, is_fatal: true };
    let doubtful = |line, message| LessonFault { line, message, is_fatal: false };

    let (goals_text, start_text) = (in_place(goals), in_place(start));
    let parsed = Goal::parse_all(&goals_text).map_err(|(line, why)| fatal(line.unwrap_or(goals.line), why))?;
    let given = Attempt::start(&start_text).map_err(|it| fatal(it.line().unwrap_or(start.line), it.phrase()))?;
    if given.report.gpu.as_ref().is_none_or(|gpu| gpu.is_default) {
        let message = "the starting text names no GPU; give it a comment such as `; gfx942`, or a RUN line";
        return Err(doubtful(start.line, message.to_owned()));
    }
    if let Some(solution) = solution {
        let marks = marks(&given, &in_place(solution), &parsed)
            .map_err(|unread| doubtful(unread.line().unwrap_or(solution.line), unread.phrase()))?;
        if let Some((goal, mark)) = parsed.iter().zip(marks).find(|(_, mark)| !mark.is_met) {
            return Err(doubtful(goal.line, format!("the solution does not meet this goal. {}", mark.words)));
        }
    }
    if marks(&given, &start_text, &parsed).is_ok_and(|marks| marks.iter().all(|mark| mark.is_met)) {
        return Err(doubtful(start.line, "the starting text already meets every goal".to_owned()));
    }
    Ok(())
}

fn marks(start: &Attempt, answer: &str, goals: &[Goal]) -> Result<Vec<Mark>, Unread> {
    let answer = start.answer(answer)?;
    let names = registers::names(start.machine(), answer.machine());
    let given = Listing::new(start.machine(), 0, &registers::own_names(&start.machine().run.input));
    let written = Listing::new(answer.machine(), 0, &names);
    let result = Listing::new(answer.machine(), answer.machine().run.stages.len(), &names);
    let judge = Judge { answer: &answer, given, written, result };
    let mark = |goal: &Goal| {
        let verdict = judge.judge(&goal.test);
        let detail = verdict.as_ref().err().and_then(|fault| fault.phrase(start, &answer));
        let words = detail.map_or_else(|| goal.words.clone(), |detail| format!("{}: {detail}", goal.words));
        Mark { is_met: verdict.is_ok(), words }
    };
    Ok(goals.iter().map(mark).collect())
}

struct Judge<'a> {
    answer: &'a Attempt<'a>,
    /// The lesson's text.
    given: Listing<'a>,
    /// The answer, before the passes and after them.
    written: Listing<'a>,
    result: Listing<'a>,
}

impl Judge<'_> {
    fn judge(&self, test: &Test) -> Result<(), Fault> {
        let machine = self.answer.machine();
        let require = |is_met: bool, fault| if is_met { Ok(()) } else { Err(fault) };
        match test {
            Test::Safe => waits::check_safe(&machine.run),
            Test::Weakest => waits::check_weakest(&machine.run),
            Test::SameCode { but } => code::compare(&self.given, &self.written, Order::AsGiven, but),
            Test::SameDataflow { but } => code::compare(&self.given, &self.written, Order::Dependences, but),
            Test::Cycles(limit) => {
                let cycles = timelines(machine, true, "", Latencies::default()).last().map_or(0, |it| it.cycles);
                require(cycles <= *limit, Fault::Cycles(cycles))
            }
            Test::Lanes(wanted, pattern) => lanes::check(machine, &self.written, *wanted, pattern),
            Test::NoWarning => {
                let warning = self.answer.report.diagnostics.iter().find(|it| it.severity == Severity::Warning);
                warning.map_or(Ok(()), |warning| Err(Fault::Warning(warning.location.map(|at| at.line))))
            }
            Test::Shows(patterns) => require(self.result.has(patterns), Fault::Unmet),
            Test::Lacks(patterns) => require(!self.result.has(patterns), Fault::Unmet),
            Test::Keeps(patterns) => require(self.written.has(patterns), Fault::Unmet),
            Test::AtMost(limit, pattern) => {
                let matches = |statement: &&Statement| pattern.matches(statement);
                let count = self.written.statements.iter().filter(matches).count();
                require(count as u64 <= *limit, Fault::Count(count))
            }
        }
    }
}
