//! `mirx diff`: what the passes do to each instruction, and why.

use std::collections::HashSet;
use std::io::{self, Write};

use mirx_core::explore::{
    Arrow, ArrowKind, Change, Diagnostic, Explanation, Explorer, Form, Frame, LLVM_VERSION, Pass, Report, Row, RowKind,
    Section, Settings, Severity,
};

use crate::draw::{self, BLUE, BOLD, DIM, Gutter, MAGENTA, PLAIN, Painted};
use crate::subject::{Opened, Subject};
use crate::{Failure, Outcome, diagnostics, files};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Explain only the instructions at this input line, changed or not, and in full; may be repeated
    #[arg(long, value_name = "N")]
    line: Vec<u32>,
    /// Give each reason as one line
    #[arg(long)]
    brief: bool,
    /// Unchanged lines to show round each change
    #[arg(long, value_name = "N", default_value_t = 3)]
    context: usize,
    /// Show every line
    #[arg(long, conflicts_with = "context")]
    all: bool,
    /// Hide implicit operands, memory operands and debug locations
    #[arg(long)]
    hide_implicit: bool,
    /// In place of the diff, run the passes with and without debug instructions, and show any code that differs
    #[arg(long, conflicts_with = "other")]
    check_debug: bool,
}

pub fn run(args: &Args) -> Outcome {
    let mut settings = args.subject.settings()?;
    let Opened { texts, mut explorer, report } = args.subject.open(&settings)?;
    if args.check_debug && report.form == Form::Timeline {
        return Err(Failure::Usage(
            "--check-debug runs the passes, so it needs one dump of each function, not a log".to_owned(),
        ));
    }
    let names: Vec<_> = match settings.function.take() {
        Some(name) => vec![name],
        None => report.functions.iter().map(|function| function.name.clone()).collect(),
    };
    let mut found = report.diagnostics;
    let mut known: HashSet<_> = found.iter().cloned().collect();
    let mut debug_matters = false;
    files::print(|out| {
        for note in &report.notes {
            writeln!(out, "{}: {}", draw::severity(Severity::Note), Painted(PLAIN, note))?;
        }
        for (at, name) in names.into_iter().enumerate() {
            settings.function = Some(name);
            let mut report = explorer.run(&settings);
            found.extend(report.diagnostics.drain(..).filter(|diagnostic| known.insert(diagnostic.clone())));
            if at > 0 {
                writeln!(out)?;
            }
            if !heading(out, &settings, &report)? {
                continue;
            }
            if args.check_debug {
                debug_matters |= check_debug(out, &explorer)?;
            } else {
                args.function(out, &mut explorer, &settings, &report)?;
            }
        }
        Ok(())
    })?;
    diagnostics::report(&found, &texts.iter().collect::<Vec<_>>());
    if debug_matters || found.iter().any(Diagnostic::is_error) { Err(Failure::Reported) } else { Ok(()) }
}

/// Names the function and its GPU. Returns whether there is more to show.
fn heading(out: &mut dyn Write, settings: &Settings, report: &Report) -> io::Result<bool> {
    let name = Painted(BOLD.underline(), settings.function.as_deref().unwrap_or_default());
    match &report.gpu {
        Some(gpu) => {
            let why = Painted(DIM, format!("({})", gpu.why));
            writeln!(out, "{name}  {}, wave{} {why}", Painted(BOLD, &gpu.name), gpu.wave_size)?;
        }
        None => writeln!(out, "{name}  {}", Painted(DIM, "has an error"))?,
    }
    Ok(report.gpu.is_some())
}

/// Returns whether debug instructions change the code.
fn check_debug(out: &mut dyn Write, explorer: &Explorer) -> io::Result<bool> {
    let Some(check) = explorer.check_debug(Frame::default()) else { return Ok(false) };
    writeln!(out, "{}", draw::section(&check.section, None).join("\n"))?;
    Ok(check.differs_from.is_some())
}

impl Args {
    fn function(
        &self,
        out: &mut dyn Write,
        explorer: &mut Explorer,
        settings: &Settings,
        report: &Report,
    ) -> io::Result<()> {
        let passes = report
            .passes
            .iter()
            .filter(|pass| pass.enabled && settings.only.as_ref().is_none_or(|only| *only == pass.id));
        let passes: Vec<_> = passes.collect();
        if report.form == Form::Timeline {
            return self.timeline(out, explorer, settings, &passes);
        }
        if passes.is_empty() {
            writeln!(out, "{}", Painted(DIM, "No pass runs. Name some with -run-pass."))?;
        } else {
            writeln!(out, "{}", passes.iter().map(|pass| summary(pass)).collect::<Vec<_>>().join("  ›  "))?;
        }
        if !passes.is_empty() || self.all || !self.line.is_empty() {
            self.rows(out, explorer, &passes)?;
        }
        match &report.llc_command {
            Some(command) if report.form == Form::LlvmIr => {
                writeln!(out, "\n{}", Painted(DIM, format!("To confirm: {command}")))
            }
            Some(command) => {
                writeln!(out, "\n{}", Painted(DIM, format!("To confirm with LLVM {LLVM_VERSION}: {command}")))
            }
            None => Ok(()),
        }
    }

    /// A hundred passes in one diff cannot be read without playing it, so each has its own.
    fn timeline(
        &self,
        out: &mut dyn Write,
        explorer: &mut Explorer,
        settings: &Settings,
        passes: &[&Pass],
    ) -> io::Result<()> {
        let is_quiet = |pass: &Pass| pass.counts.is_none_or(|counts| counts.total() == 0) && settings.only.is_none();
        let mut settings = settings.clone();
        for group in passes.chunk_by(|a, b| is_quiet(a) && is_quiet(b)) {
            if is_quiet(group[0]) {
                let ids: Vec<_> = group
                    .iter()
                    .map(|pass| format!("{}{}", pass.id, if pass.changed { " (flags only)" } else { "" }))
                    .collect();
                writeln!(out, "\n{}", draw::wrapped(DIM, &format!("No change: {}", ids.join(", "))))?;
            } else {
                writeln!(out, "\n{}  {}", summary(group[0]), Painted(DIM, &group[0].title))?;
                settings.only = Some(group[0].id.clone());
                explorer.run(&settings);
                self.rows(out, explorer, group)?;
            }
        }
        Ok(())
    }

    fn why(&self, explorer: &Explorer, row: &Row, passes: &[&Pass]) -> Option<Explanation> {
        let frame = Frame::default();
        match row.change {
            _ if row.line.is_some_and(|line| self.line.contains(&line)) => explorer.explain(frame, row.key),
            _ if !self.line.is_empty() => None,
            _ if !passes.iter().any(|pass| pass.has_reasons) => None,
            Change::Same if !row.noted => None,
            _ if self.brief || (row.change == Change::Moved && row.kind != RowKind::Debug) => {
                explorer.explain_briefly(frame, row.key)
            }
            _ => explorer.explain(frame, row.key),
        }
    }

    fn rows(&self, out: &mut dyn Write, explorer: &Explorer, passes: &[&Pass]) -> io::Result<()> {
        let rows = explorer.rows(Frame::default(), 0, u32::MAX).rows;
        let mut arrows = Vec::new();
        // A move has an arrow for each dependence, which is too many unless one instruction was asked about.
        let is_drawn =
            |arrow: &&Arrow| !self.line.is_empty() || matches!(arrow.kind, ArrowKind::Wait | ArrowKind::Blocker);
        let ends = |arrow: &Arrow| Some((arrow.from.index? as usize, arrow.to.index? as usize));
        let drawn = |section: &Section| {
            let lead = section.pass.as_deref().filter(|_| passes.len() > 1).map(|pass| Painted(BLUE, pass));
            draw::section(section, lead)
        };
        let reason = |row| {
            let why = self.why(explorer, row, passes)?;
            arrows.extend(why.arrows.iter().filter(is_drawn).filter_map(ends));
            Some(why.sections.iter().flat_map(drawn).collect())
        };
        let mut reasons: Vec<Option<Vec<String>>> = rows.iter().map(reason).collect();
        let is_wanted = |at: usize| {
            reasons[at].is_some()
                || (self.line.is_empty() && (rows[at].change != Change::Same || rows[at].flags_changed))
        };
        let shown = self.shown(&rows, is_wanted, &arrows);
        if !shown.contains(&true) {
            return Ok(());
        }

        let mut listing = draw::Listing::new(&rows);
        let mut line_of = vec![0; rows.len()];
        let mut at = 0;
        for run in shown.chunk_by(|a, b| a == b) {
            if !run[0] {
                listing.fold(run.len());
            }
            for at in (at..at + run.len()).filter(|_| run[0]) {
                line_of[at] = listing.row(&rows[at], self.hide_implicit);
                listing.aside(reasons[at].take().unwrap_or_default());
            }
            at += run.len();
        }
        writeln!(out)?;
        listing.write(out, &Gutter::new(arrows.into_iter().map(|(from, to)| (line_of[from], line_of[to])).collect()))
    }

    /// The wanted rows with their context, the ends of the arrows, and the label of each block that has any of those.
    fn shown(&self, rows: &[Row], is_wanted: impl Fn(usize) -> bool, arrows: &[(usize, usize)]) -> Vec<bool> {
        let mut shown = vec![self.all; rows.len()];
        let mut filled = 0;
        for at in (0..rows.len()).filter(|&at| is_wanted(at)) {
            let end = at.saturating_add(self.context).saturating_add(1).min(rows.len());
            shown[at.saturating_sub(self.context).max(filled)..end].fill(true);
            filled = end;
        }
        arrows.iter().flat_map(|&(from, to)| [from, to]).for_each(|end| shown[end] = true);
        let mut needs_label = false;
        for at in (0..rows.len()).rev() {
            needs_label |= shown[at];
            if rows[at].kind == RowKind::Label {
                shown[at] = std::mem::take(&mut needs_label);
            }
        }
        // A fold of one line would save nothing.
        for at in 1..rows.len() {
            shown[at] |= shown[at - 1] && shown.get(at + 1).is_none_or(|&next| next);
        }
        shown
    }
}

fn summary(pass: &Pass) -> String {
    let counts = match pass.counts.filter(|counts| counts.total() > 0) {
        Some(counts) => Painted(BOLD, counts.to_string()),
        None => Painted(DIM, if pass.changed { "flags only" } else { "no change" }.to_owned()),
    };
    let beyond =
        pass.beyond_llc.as_ref().map(|how| format!(" {}", Painted(MAGENTA, format!("({how}: beyond llc -run-pass)"))));
    format!("{} {counts}{}", Painted(BLUE, &pass.id), beyond.unwrap_or_default())
}
