//! The audit of a whole file, with an account of all that it did not check.

use rustc_hash::FxHashSet;

use super::catalog::Catalog;
use crate::findings::offsets::Locator;
use crate::findings::recorder::Recorder;
use crate::findings::{Checked, debug_values, gaps, not_checked, question};
use crate::ir::{Diagnostic, Function, Severity, Span};
use crate::pipeline::{self, Options, Target};
use crate::progress::{Milestone, Nth};
use crate::records::{self, FileAudit};
use crate::syntax::Source;
use crate::versions::pass_log::{Timeline, has_debug_values};

const LAST_DUMPS: &str = "Of each function in the log, only the last dump was checked.";

/// Audits what the passes of `options` make of each function.
pub fn of_file(source: Source, text: &str, options: &Options) -> FileAudit {
    let (source, mut diagnostics) = pipeline::machine_code(source, options);
    let (mut result, locator) = (FileAudit::default(), Locator::new(text, false));
    let (mut knows_fences, mut knows_hazards) = (true, true);
    let skipped = |name: &str| format!("{name} was not checked: it has an error.");
    result.not_checked.extend(source.unread.iter().map(|unread| skipped(&unread.name)));
    // "No errors" must not be said of a file that turned out empty.
    if source.functions.is_empty() && diagnostics.iter().all(|known| known.severity != Severity::Error) {
        diagnostics.push(Diagnostic::error(Span::default(), "there is no code to audit"));
    }
    let (mut unknown_lines, mut recorder) = (FxHashSet::default(), Recorder::new(&locator, &source.ir));
    for (index, function) in source.functions.iter().enumerate() {
        options.monitor.reach(Milestone::Function(Nth::new(index, source.functions.len())));
        let run = match pipeline::run_function(&source, function, options) {
            Ok(run) => run,
            Err(errors) => {
                diagnostics.extend(errors);
                result.not_checked.push(skipped(&function.name));
                continue;
            }
        };
        diagnostics
            .extend(run.diagnostics.iter().chain(run.stages.iter().flat_map(|stage| &stage.diagnostics)).cloned());
        // The page shows these with the passes' other warnings.
        let lost = locator.diagnostics(&debug_values::Trail::new(&run).diagnostics(&source, &run));
        result.findings.extend(lost.iter().map(|lost| gaps::finding(lost, "debug-values", &function.name)));
        match Checked::new(&run, run.stages.len()) {
            Ok(checked) => {
                let found = &checked.audit.findings;
                result.findings.extend(recorder.records(&checked));
                unknown_lines.extend(found.iter().filter(|found| found.is_gap()).map(|found| checked.line_of(found)));
                result.question =
                    result.question.or_else(|| question::about_gpu(&source, function, options, &run, &checked));
                result.functions += 1;
                knows_fences &= checked.knows_fences;
                knows_hazards &= checked.knows_hazards;
            }
            Err(why) => {
                diagnostics.push(Diagnostic::gap(Span::line(function.line), why.trim_end_matches('.')));
                result.not_checked.push(why);
            }
        }
    }
    result.findings.extend(harms_in_log(&source, options, &locator));
    result.not_checked.extend(source.log.iter().filter(|log| log.is_timeline()).map(|_| LAST_DUMPS.to_owned()));
    result.not_checked.extend(not_checked(knows_fences, knows_hazards));
    result.diagnostics = locator.diagnostics(&diagnostics);
    result.complete = unknown_lines.is_empty() && !result.diagnostics.iter().any(|diagnostic| diagnostic.is_gap);

    let catalog = Catalog::of_source(&source);
    for gap in &gaps::fold_repeats(gaps::not_among(result.diagnostics.iter(), &unknown_lines)) {
        let function = gap.location.and_then(|at| catalog.at_line(at.line));
        let name = function.map_or("", |at| &catalog.listed[at].info.name);
        result.findings.push(gaps::finding(gap, gaps::RULE, name));
    }
    result.findings.sort_by_key(|finding| finding.line);
    result
}

/// The debug values that the passes of a log harmed.
fn harms_in_log(source: &Source, options: &Options, locator: &Locator) -> Vec<records::Finding> {
    let Some(log) = source.log.as_ref().filter(|log| log.is_timeline()) else { return Vec::new() };
    let mut findings = Vec::new();
    for history in log.functions.iter().filter(|history| history.bodies().any(has_debug_values)) {
        let function = Function::new(&history.name, 0);
        let Some(target) = Target::choose(source, &function, options, &mut Vec::new()) else { continue };
        let lost = locator.diagnostics(&Timeline::new(history).check_debug_values(log, &target.subtarget));
        findings.extend(lost.iter().map(|lost| gaps::finding(lost, "debug-values", &history.name)));
    }
    findings
}
