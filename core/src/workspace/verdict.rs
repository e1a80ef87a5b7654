//! Goes through every function, a few at a time, so that a verdict speaks for the whole input.

use super::file::File;
use super::reading::Readings;
use super::session::Session;
use crate::explain::counted;
use crate::findings::Checked;
use crate::records::{Coverage, FileVerdict, Form, FunctionVerdict, OnlyIn, Severity, Summary};
use crate::versions::debug_check::first_differing_pass;

/// The functions that have been gone through with the present settings.
#[derive(Default)]
pub struct Survey {
    as_written: bool,
    functions: Vec<FunctionVerdict>,
    question: Option<String>,
}

impl Survey {
    /// See [`Explorer::verdict`](crate::explore::Explorer::verdict).
    pub fn go_on(
        &mut self,
        texts: &Readings,
        file: &File,
        shown: &Session,
        as_written: bool,
        is_late: &dyn Fn() -> bool,
    ) -> Result<FileVerdict, u32> {
        if file.form == Form::Timeline {
            return Ok(FileVerdict::default());
        }
        if self.as_written != as_written {
            *self = Self { as_written, ..Self::default() };
        }
        let listed = &file.main.catalog.listed;
        for (at, function) in listed.iter().enumerate().skip(self.functions.len()) {
            if shown.report.function == Some(at as u32) {
                self.add(&function.info.name, shown);
            } else {
                self.add(&function.info.name, &Session::new(texts, file, Some(at)));
            }
            if self.functions.len() < listed.len() && is_late() {
                return Err(self.functions.len() as u32);
            }
        }
        Ok(self.verdict(file.form, file.diagnostics.iter().any(|diagnostic| diagnostic.is_gap)))
    }

    fn add(&mut self, name: &str, session: &Session) {
        let mut verdict = FunctionVerdict {
            name: name.to_owned(),
            changes: session.changes,
            only_in: session.only_in,
            ..FunctionVerdict::default()
        };
        if session.view().is_none() {
            verdict.coverage = Coverage::Unread;
        } else if session.report.is_incomplete {
            verdict.coverage = Coverage::Partial;
        }
        if let Some(comparison) = session.view().and_then(|view| view.code.comparison()) {
            (verdict.changed_waits, verdict.has_renamed) = (comparison.wait_count(), comparison.renamed > 0);
            if let Some(side) = &comparison.sides[usize::from(!self.as_written)] {
                add_audit(&mut verdict, side.checked().ok());
            }
        }
        if let Some(machine) = session.machine() {
            verdict.depends_on_debug = first_differing_pass(machine).is_some();
            let version = if self.as_written { 0 } else { machine.run.stages.len() };
            add_audit(&mut verdict, Checked::new(&machine.run, version).ok());
            self.question = self.question.take().or_else(|| machine.gpu_question());
        }
        self.functions.push(verdict);
    }

    fn verdict(&self, form: Form, has_gap: bool) -> FileVerdict {
        let all = Functions { functions: &self.functions, has_gap };
        FileVerdict {
            functions: self.functions.clone(),
            audit: all.audit(),
            changes: all.changes(form),
            debug: all.debug(),
            question: self.question.clone(),
        }
    }
}

/// `None` is a function that the audit does not take.
fn add_audit(verdict: &mut FunctionVerdict, checked: Option<Checked>) {
    match checked {
        Some(checked) => {
            (verdict.errors, verdict.warnings) = (checked.count(Severity::Error), checked.count(Severity::Warning));
            if !checked.is_complete() {
                verdict.coverage = Coverage::Partial;
            }
        }
        None if verdict.coverage == Coverage::Whole => verdict.coverage = Coverage::NotAudited,
        None => {}
    }
}

/// Puts the verdicts on all functions into words.
struct Functions<'a> {
    functions: &'a [FunctionVerdict],
    /// Whether reading left anything out, in a function or outside all of them.
    has_gap: bool,
}

impl Functions<'_> {
    fn those(&self, test: &dyn Fn(&FunctionVerdict) -> bool) -> Vec<u32> {
        (0..).zip(self.functions).filter(|(_, function)| test(function)).map(|(at, _)| at).collect()
    }

    /// "2 of 7 functions", or "7 functions" if that is all of them.
    fn share(&self, count: usize) -> String {
        let all = counted(self.functions.len(), "function");
        if count == self.functions.len() { all } else { format!("{count} of {all}") }
    }

    /// Adds to a summary what was left out, which rules out a tick.
    fn qualified(&self, mut summary: Summary, is_left_out: fn(Coverage) -> bool) -> Summary {
        let left_out = self.those(&|function| is_left_out(function.coverage));
        let why = match left_out.len() {
            0 if !self.has_gap => return summary,
            0 => "some of the text was not read".to_owned(),
            count => format!("{} not wholly checked", self.share(count)),
        };
        if summary.functions.is_empty() {
            summary.phrase = format!("incomplete: {why}");
        } else {
            summary.phrase += &format!("; incomplete: {why}");
        }
        summary.severity = summary.severity.max(Some(Severity::Warning));
        let is_of_note = |at: &u32| [&summary.functions, &left_out].iter().any(|list| list.binary_search(at).is_ok());
        summary.functions = (0..self.functions.len() as u32).filter(is_of_note).collect();
        summary
    }

    fn audit(&self) -> Summary {
        let functions = self.those(&|function| function.errors > 0);
        let errors: u32 = self.functions.iter().map(|function| function.errors).sum();
        let phrase = match errors {
            0 => format!("no error in {}", self.share(self.functions.len())),
            _ => format!("{} in {}", counted(errors as usize, "error"), self.share(functions.len())),
        };
        let severity = (errors > 0).then_some(Severity::Error);
        self.qualified(Summary { phrase, severity, functions }, |coverage| coverage != Coverage::Whole)
    }

    fn changes(&self, form: Form) -> Summary {
        let functions = self.those(&FunctionVerdict::has_change);
        let noun = if form == Form::Comparison { "difference" } else { "change" };
        let mut phrase = match functions.len() {
            0 => format!("no {noun} in {}", self.share(self.functions.len())),
            count => format!("{noun}s in {}", self.share(count)),
        };
        if functions.is_empty() && self.functions.iter().any(|function| function.has_renamed) {
            phrase += ", but for renamed registers";
        }
        for (side, text) in [(OnlyIn::First, "first"), (OnlyIn::Second, "second")] {
            if let count @ 1.. = self.those(&|function| function.only_in == Some(side)).len() {
                phrase += &format!(", {count} only in the {text} text");
            }
        }
        self.qualified(Summary { phrase, severity: None, functions }, is_not_wholly_read)
    }

    fn debug(&self) -> Summary {
        let functions = self.those(&|function| function.depends_on_debug);
        let phrase = match functions.len() {
            0 => format!("debug instructions change no code in {}", self.share(self.functions.len())),
            count => format!("debug instructions change the code in {}", self.share(count)),
        };
        let severity = (!functions.is_empty()).then_some(Severity::Error);
        self.qualified(Summary { phrase, severity, functions }, is_not_wholly_read)
    }
}

fn is_not_wholly_read(coverage: Coverage) -> bool {
    matches!(coverage, Coverage::Partial | Coverage::Unread)
}
