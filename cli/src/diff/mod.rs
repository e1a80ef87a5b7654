//! `mirx diff`: what the passes do to each instruction, and why.

mod comparison;
mod review;
mod rows;
mod variable;

use std::collections::HashSet;
use std::io::{self, Write};

use mirx_core::explore::{Explorer, Form, Frame, LLVM_VERSION, Pass, Report, Settings, Severity, Uses};

use crate::draw::{self, BLUE, BOLD, DIM, MAGENTA, PLAIN, Painted};
use crate::subject::{Opened, Subject, function_at, no_instruction};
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
    /// Show every line, and all that macros expand to
    #[arg(long, conflicts_with = "context")]
    all: bool,
    /// Hide implicit operands, memory operands and debug locations
    #[arg(long)]
    hide_implicit: bool,
    /// Show allocated MIR as assembly
    #[arg(long)]
    assembly: bool,
    /// Where no pass is named, also run those on lane masks, modes, clauses, branches, hazards and delays that suit
    #[arg(long)]
    late_passes: bool,
    /// In place of the diff, run the passes with and without debug instructions, and show any code that differs
    #[arg(long, conflicts_with = "other")]
    check_debug: bool,
    /// In place of the diff, show where this variable of the source is after each pass, and which pass drops it
    #[arg(long, value_name = "NAME", conflicts_with_all = ["other", "check_debug", "line"])]
    variable: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let (texts, mut settings) = args.subject.read()?;
    (settings.assembly, settings.late_passes) = (args.assembly, args.late_passes || args.check_debug);
    let Opened { texts, mut settings, mut explorer, report, .. } = Opened::new(texts, settings)?;
    if report.form == Form::Mir {
        diagnostics::note_unused_run_line(&texts[0], settings.flags.as_deref().unwrap_or_default());
    }
    if args.check_debug && report.form == Form::Timeline {
        return Err(Failure::Usage(
            "--check-debug runs the passes, so it needs one dump of each function, not a log".to_owned(),
        ));
    }
    let names: Vec<_> = match settings.function.take() {
        Some(name) => vec![name],
        None => args.functions(&report),
    };
    if let Some(wanted) = &args.variable {
        let outcome = variable::run(&mut explorer, settings, names, wanted);
        diagnostics::report(&report.diagnostics, &texts);
        return diagnostics::outcome(&report.diagnostics).and(outcome);
    }
    let mut missing = args.line.clone();
    let mut found = report.diagnostics;
    let mut known: HashSet<_> = found.iter().cloned().collect();
    let mut debug_matters = false;
    files::print(|out| {
        if let Some(review) = explorer.review() {
            review::print(out, review)?;
            write!(out, "{}", if names.is_empty() { "" } else { "\n" })?;
        }
        for note in &report.notes {
            writeln!(out, "{}: {}", draw::severity(Severity::Note), Painted(PLAIN, note))?;
        }
        for (at, name) in names.into_iter().enumerate() {
            // The next function may take long.
            out.flush()?;
            settings.function = Some(name);
            let mut report = explorer.run_briefly(&settings);
            found.extend(report.diagnostics.drain(..).filter(|diagnostic| known.insert(diagnostic.clone())));
            missing.retain(|&line| explorer.row_at_line(line).is_none());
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
        if found.iter().any(|diagnostic| diagnostic.is_gap) {
            let message = "This result is incomplete: some code was skipped or not understood.";
            writeln!(out, "\n{}: {message}", draw::severity(Severity::Warning))?;
        }
        Ok(())
    })?;
    diagnostics::report(&found, &texts);
    diagnostics::outcome(&found)?;
    if debug_matters {
        return Err(Failure::Reported);
    }
    missing.first().map_or(Ok(()), |&line| Err(no_instruction(line)))
}

/// Names the function and its GPU. Returns whether there is more to show.
fn heading(out: &mut dyn Write, settings: &Settings, report: &Report) -> io::Result<bool> {
    let name = Painted(BOLD.underline(), settings.function.as_deref().unwrap_or_default());
    let (Some(gpu), None) = (&report.gpu, &report.error) else {
        writeln!(out, "{name}  {}", Painted(DIM, "has an error"))?;
        return Ok(false);
    };
    let why = Painted(DIM, format!("({})", gpu.why));
    writeln!(out, "{name}  {}, wave{} {why}", Painted(BOLD, &gpu.name), gpu.wave_size)?;
    Ok(true)
}

/// Returns whether debug instructions change the code.
fn check_debug(out: &mut dyn Write, explorer: &Explorer) -> io::Result<bool> {
    let Some(check) = explorer.check_debug(Frame::default()) else { return Ok(false) };
    writeln!(out, "{}", draw::section(&check.section, None).join("\n"))?;
    Ok(check.differs_from.is_some())
}

impl Args {
    /// The functions that have the lines which were asked about, or else all.
    fn functions(&self, report: &Report) -> Vec<String> {
        let wanted: Vec<_> = self.line.iter().filter_map(|&line| function_at(report, line)).collect();
        let names = report.functions.iter().map(|function| function.name.clone());
        names.filter(|name| wanted.is_empty() || wanted.contains(&name.as_str())).collect()
    }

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
            return self.timeline(out, explorer, settings, report, &passes);
        }
        if let Some(compared) = explorer.comparison(frame()) {
            let explained = match (self.brief || !self.line.is_empty(), self.all) {
                (true, _) => 0,
                (false, true) => usize::MAX,
                (false, false) => comparison::MOST_EXPLAINED,
            };
            comparison::lead(out, explorer, &compared, settings.side_names(), explained)?;
            if report.counts.total() > 0 || report.is_incomplete {
                let counts = format!("{}{}", report.counts, if report.is_incomplete { " incomplete" } else { "" });
                writeln!(out, "\n{} {}", Painted(BLUE, "comparison"), Painted(BOLD, counts.trim()))?;
            }
            return self.rows(out, explorer, &[]);
        }
        if passes.is_empty() && report.form == Form::Assembly {
            let hint = "No pass runs. -run-pass=si-insert-waitcnts recomputes the waits, and `mirx audit` checks them.";
            writeln!(out, "{}", Painted(DIM, hint))?;
        } else if passes.is_empty() {
            writeln!(out, "{}", Painted(DIM, "No pass runs. Name some with -run-pass."))?;
        } else {
            writeln!(out, "{}", summaries(&passes, report))?;
        }
        if settings.only.is_none() {
            report.lacking.iter().try_for_each(|sentence| writeln!(out, "{}", draw::wrapped(DIM, sentence)))?;
        }
        if self.assembly && !report.can_show_assembly && report.form != Form::Assembly {
            writeln!(out, "{}", Painted(DIM, "It has virtual registers, so it cannot be shown as assembly."))?;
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
        report: &Report,
        passes: &[&Pass],
    ) -> io::Result<()> {
        let is_quiet = |pass: &Pass| pass.counts.is_none_or(|counts| counts.total() == 0) && settings.only.is_none();
        let mut next = 0;
        for group in passes.chunk_by(|a, b| is_quiet(a) && is_quiet(b)) {
            let stage = next;
            next += group.len();
            if is_quiet(group[0]) {
                let ids: Vec<_> = group
                    .iter()
                    .map(|pass| format!("{}{}", pass.id, if pass.changed { " (flags only)" } else { "" }))
                    .collect();
                writeln!(out, "\n{}", draw::wrapped(DIM, &format!("No change: {}", ids.join(", "))))?;
            } else {
                if settings.only.is_none() {
                    explorer.show_stage(stage);
                }
                writeln!(out, "\n{}  {}", summary(group[0], report), Painted(DIM, &group[0].title))?;
                if let Some(why) = &group[0].why_no_reasons {
                    writeln!(out, "{}", draw::wrapped(DIM, why))?;
                }
                self.rows(out, explorer, group)?;
            }
        }
        Ok(())
    }
}

/// All rows, under their uses. Which of those are closed depends on the reasons too.
fn frame() -> Frame {
    Frame::default().with_uses(Uses::Open)
}

/// The passes in one line. Of many, those that changed nothing are only named, below it.
fn summaries(passes: &[&Pass], report: &Report) -> String {
    const MOST_IN_FULL: usize = 4;
    let is_idle = |pass: &&Pass| !pass.changed && !report.is_incomplete && passes.len() > MOST_IN_FULL;
    let (idle, busy): (Vec<_>, Vec<_>) = passes.iter().copied().partition(is_idle);
    let mut lines = vec![busy.iter().map(|pass| summary(pass, report)).collect::<Vec<_>>().join("  ›  ")];
    if !idle.is_empty() {
        let ids: Vec<_> = idle.iter().map(|pass| pass.id.as_str()).collect();
        lines.push(draw::wrapped(DIM, &format!("No change: {}", ids.join(", "))));
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

fn summary(pass: &Pass, report: &Report) -> String {
    let counts = match pass.counts.filter(|counts| counts.total() > 0) {
        Some(counts) => Painted(BOLD, counts.to_string()),
        None if report.is_incomplete => Painted(BOLD, "incomplete".to_owned()),
        None => Painted(DIM, if pass.changed { "flags only" } else { "no change" }.to_owned()),
    };
    let beyond =
        pass.beyond_llc.as_ref().map(|how| format!(" {}", Painted(MAGENTA, format!("({how}: beyond llc -run-pass)"))));
    format!("{} {counts}{}", Painted(BLUE, &pass.id), beyond.unwrap_or_default())
}
